# A process samples a reading that is missing from time 5 on; the samples at 0.5 to 4.5 count.
# expect: sample.count = 5
# expect: sample.mean = 4
duration: 10
operators:
  - {id: now, op: clock}
  - {id: reading, op: gate, inputs: {u: now, open: now < 5}}
processes:
  sampler:
    start: 0.5
    steps: [loop: [tally: {sample: 2 * reading}, wait: 1]]
