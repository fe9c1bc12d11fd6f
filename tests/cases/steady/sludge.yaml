# BSM1 from rough guesses, against its published steady state.
# expect: R5.SNH@0 = 1.7333315 +- 1e-6
# expect: R5.SNO@0 = 10.415220 +- 1e-5
# expect: settler.layer[9].TSS@0 = 6393.984 +- 0.002
include: ../../bench/workloads/sludge_steady.yaml
