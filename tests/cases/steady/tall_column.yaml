# Eight hundred states settle by the short cut alone, with no plain stepping.
# expect: C.xD@0 = 0.9891117 +- 1e-7
# expect: C.xB@0 = 0.0108883 +- 1e-7
# expect: work settle_steps <= 100
include: ../../bench/workloads/tall_column.yaml
