# The time in which `slow` would double is more than a double can hold; the first step must still be finite.
# expect: slow.final = 60
# expect: follower.final = 30
duration: 1h
continuous:
  slow: {initial: 60, rate: (0.5 - follower) / 1e308}
  follower: {initial: 30, rate: (slow / 2 - follower) / 0.5}
