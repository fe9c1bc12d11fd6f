# M/M/1 with Poisson breakdowns, against Avi-Itzhak and Naor (1963). A job's completion time C has mean 1.2 and
# second moment 2 * 1.2^2 + 0.1 * 8 = 3.68. Under the busy clock the time in the system is that of M/G/1,
# 1.2 + 0.5 * 3.68 / (2 * 0.4) = 3.5. The calendar clock adds the repair that an arrival finds: 2 / 6.
# expect: worn.flow.mean = 3.5 +- 0.1
# expect: aged.flow.mean = 3.8333 +- 0.1
# expect: worn.mill.down.mean = 0.1 +- 0.003
# expect: aged.mill.down_share.mean = 0.16667 +- 0.003
# expect: aged.mill.utilization.mean = 0.5 +- 0.005
duration: 500000
environments:
  worn:
    resources: {mill: {failures: {up: exponential(10), down: exponential(2), clock: busy}}}
    processes: &shop
      door: {start: 0, steps: [loop: [wait: exponential(2), spawn: job]]}
      job: {locals: {since: time}, steps: [request: mill, wait: exponential(1), tally: {flow: time - since}]}
  aged:
    resources: {mill: {failures: {up: exponential(10), down: exponential(2)}}}
    processes: *shop
