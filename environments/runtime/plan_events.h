/* The lines of the trace that begin a transition, a task or a fault. */
#pragma once

#include "environments/runtime/run.h"

/* The number of the plant's tick that first sees a change that is made now; NaN without a plant. */
double orr_run_next_tick(const orr_run *run);

/* Notes and traces the `event` of a `spawn`. It lasts for the local of `process` that the event names, whose
 * value is among `locals`, or else for `duration`. */
void orr_run_announce(orr_run *run, const orr_spec *event, const char *origin, const orr_spec *process,
                      const double *locals, double duration);
/* Traces each that is under way as if it began now, with the time that it has left and the origin
 * "continued". */
void orr_run_restate_activities(orr_run *run);
