/* For tests that run what a scenario describes. */
#pragma once

#include "helpers.h"
#include <math.h>
#include <orrery/env.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

/* Makes a unit's sensor exact. */
#define QUIET "sensor.noise: 0, sensor.quantum: 0"

orr_env *started_run(const char *text, uint64_t run);
static inline orr_env *started(const char *text) {
    return started_run(text, 0);
}
/* Runs on until just after the tick at `time`. */
double value_at(orr_env *env, double time, const char *name);
/* The statistics of a recorded name from `from` to `to`. */
orr_figures figures_between(orr_env *env, double from, double to, const char *name);

#define assert_at(env, time, name, wanted, margin)                                                           \
    ck_assert_double_eq_tol(value_at(env, time, name), wanted, margin)
