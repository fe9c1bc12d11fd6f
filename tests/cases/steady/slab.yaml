# Ten thousand linear states.
# expect: centre@0 = 900.08 +- 0.01
include: ../../bench/workloads/slab.yaml
parameters: {N: 100}
