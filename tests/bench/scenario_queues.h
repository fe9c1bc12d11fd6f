/* The `mm1`, `mmc` and `hold` workloads from scenario text. */
#pragma once

#include "bench.h"

bench_function bench_mm1_scenario, bench_mmc_scenario, bench_hold_scenario;
