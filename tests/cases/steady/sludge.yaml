# BSM1 from rough guesses, against its published steady state.
# expect: R5.C[SNH]@0 = 1.7333315 +- 1e-6
# expect: R5.C[SNO]@0 = 10.415220 +- 1e-5
# expect: clarifier.Z[0][TSS]@0 = 12.49695 +- 1e-5
# expect: clarifier.Z[9][TSS]@0 = 6393.984 +- 0.002
include: ../../../examples/sludge_plant.yaml
