/* The lines of the trace that begin a transition, a task or a fault. */
#pragma once

#include "environments/runtime/run.h"

/* The number of the plant's tick that first sees a change that is made now; NaN without a plant. */
double orr_run_next_tick(const orr_run *run);

/* Traces the `event` of a `spawn`. It lasts for the local of `process` that the event names, whose value is
 * among `locals`, or else for `duration`. */
void orr_run_announce(orr_run *run, const orr_spec *event, const char *origin, const orr_spec *process,
                      const double *locals, double duration);
