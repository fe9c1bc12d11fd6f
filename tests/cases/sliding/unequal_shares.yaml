# The tanks spill alike until time 3. Then the timer depends on how their spills overlap, which nothing says.
# refuse: timer ambiguous 'a' 'b' 3
duration: 9
continuous:
  a: {initial: 0.5, rate: "1 - if(a >= 1, 2, 0)"}
  b: {initial: 0.5, rate: "1 - 0.1 * max(time - 3, 0) - if(b >= 1, 2, 0)"}
  timer: {initial: 0, rate: "if(max(a, b) >= 1, 1, 0)"}
