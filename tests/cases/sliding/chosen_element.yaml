# A comparison of the element that a subscript or `max` chooses slides with the same comparison written outright.
# From time 0.5, the inflow of 1 or 0.2 balances the outflow of 0 or 2, so 5/7 flows in.
# expect: used.final = 6.571428571 +- 1e-7
# expect: used_by_highest.final = 6.571428571 +- 1e-7
# expect: L[0].final = 1 +- 1e-9
duration: 9
variables: {chosen: 0}
equations: {feed: "if(L[chosen] >= 1, 0.2, 1)"}
continuous:
  L: {over: {i: 2}, initial: 0.5, rate: "if(i == chosen, feed, 0) - if(L[i] >= 1, 2, 0)"}
  used: {initial: 0, rate: feed}
  used_by_highest: {initial: 0, rate: "if(max(L[*]) >= 1, 0.2, 1)"}
