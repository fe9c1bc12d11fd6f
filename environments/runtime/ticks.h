/* Ticks are the multiples of the finest `dt`, on which the plant steps. */
#pragma once

#include "environments/model/model.h"

#include <float.h>

/* How far apart two times may be, and still be the same but for rounding. */
static inline double orr_rounding(double time) {
    return isfinite(time) ? 4 * DBL_EPSILON * fabs(time) : 0;
}

#define ORR_NEVER (INT64_C(1) << 62) /* as a tick or a row */

/* The first tick at or after a time. */
static inline int64_t orr_tick_at(const orr_model *model, double time) {
    double tick = ceil((time - orr_rounding(time)) / model->facts.dt);
    return fabs(tick) < (double)ORR_NEVER ? (int64_t)tick : ORR_NEVER;
}
