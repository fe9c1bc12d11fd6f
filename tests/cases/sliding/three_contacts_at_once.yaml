# The blocks stop at time 3.6234, where only all three contacts together can hold them. No two slides can do that, so the
# run must end, and not creep on.
# refuse: near 3.623
duration: 12
continuous:
  x: {initial: 2.2, rate: "u"}
  y: {initial: 0, rate: "w"}
  u: {initial: 0, rate: "-x - 1.78 * (x - y) - 0.97 * sign(u - w) - 0.21 * sign(u)"}
  w: {initial: 0, rate: "1.78 * (x - y) + 0.97 * sign(u - w) - 0.27 * sign(w)"}
