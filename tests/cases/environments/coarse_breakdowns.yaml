# The coarse run ends 1 into a repair of 3, with 2 of 5 done. The job goes on at 2, and its unit fails again at 4.
# The other job moves by a rule, from one call into another of the same name, whose new local takes its `with`.
# expect: done.mean = 8
# expect: size.mean = 5
# expect: mill.down.mean = 0.5
# expect: packed.mean = 1
# expect: boxes.mean = 47
duration: 10
init:
  coarse:
    until: 3
    processes: {packer: {}}
    model:
      resources: &r {mill: {failures: {up: 2, down: 3, clock: busy}}}
      processes:
        job: &job {start: 0, steps: [call: {process: cut, with: {lasts: 5}}, tally: {done: time}]}
        cut: &cut {locals: {lasts: 0}, steps: [request: mill, wait: lasts, tally: {size: lasts}, release: mill]}
        packer: {start: 0, steps: [call: {process: pack, with: {n: 4}}]}
        pack: {locals: {n: 0}, steps: [wait: n]}
resources: *r
processes:
  job: *job
  cut: *cut
  packer: {start: 0, locals: {spare: 7}, steps: [call: {process: pack, with: {extra: spare}}]}
  pack: {locals: {extra: 0, n: 0}, steps: [wait: n, tally: {packed: time, boxes: 10 * n + extra}]}
