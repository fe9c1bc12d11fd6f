# Results read figures after the warm-up, of names that are not recorded too, and each other in any order.
# expect: seen_after.final = 6
# expect: area.final = 42
# expect: middle.final = 7 +- 0.2
# expect: top.final = 9
# expect: of_signal.final = 6.5
# expect: of_source.final = 2
# expect: total.final = 56
# expect: cell[1].share.final = 4
# expect: seen.count = 6
duration: 10
warmup: 4
output: {signals: [held]}
variables: {held: 1}
continuous: {x: {initial: 0, rate: 1}}
equations: {twice: 2 * x}
operators: [{id: now, op: clock}, {id: source, op: ou, mean: 2, std: 0, tau: 1}]
statistics: {seen: {histogram: {lo: 0, hi: 10, bins: 2}}}
processes: {p: {start: 0, steps: [loop: [tally: {seen: time}, wait: 1]]}}
environments:
  cell: {count: 2, variables: {load: 4}, results: {share: load.mean * held}}
results:
  total: area + seen_after + sum(cell[*].share)
  seen_after: seen.count
  area: twice.mean * (time - 4) / 2
  middle: quantile(x, 0.5)
  top: quantile(seen, 1)
  of_signal: now.mean
  of_source: source.mean
