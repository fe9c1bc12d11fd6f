# The scopes of one island share a law, and the error still points to the rate that has the jump.
# refuse: chattering 'brake.v' chatter_in_a_child.yaml:9
duration: 10
environments:
  cart:
    continuous: {x: {initial: 0, rate: brake.v}}
  brake:
    continuous:
      v: {initial: 1, rate: "-1 - 2 * floor(v / 2) - cart.x / 10"}
