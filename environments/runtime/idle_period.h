/* How a run with no duration ends once no event is pending. */
#pragma once

#include "environments/runtime/run.h"

extern const orr_layout orr_idle_period_layout;

/* The run is dry if nothing awaits a signal or a continuous variable, and fails if they have been awaited in
 * vain for too long. Otherwise this gives the time at which to ask again, or INFINITY. */
double orr_idle_period_extend(orr_run *run);
