/* Starting a run has three stages. A reset gives it its parameters, initial values and capacities. Then comes
 * the model's `init`. The launch adds its processes, triggers, schedules and interventions. */
#pragma once

#include "environments/runtime/run.h"

/* Compiles a raw description, which it takes, together with its steady or coarse start. */
orr_model *orr_model_compile(orr_spec *source, GError **error);

/* Starts `count` new runs, at most one for each lane, reusing the memory of the last ones. A run that cannot
 * start has failed. */
void orr_team_start(orr_team *team, const orr_run_keys *keys, uint32_t count);
/* A new team of one started run, which serves the start of another and stops when that is halted. Its clock
 * is at `origin`, from which its `start` and `at` times count. */
orr_team *orr_team_start_auxiliary(orr_model *model, const orr_run_keys *keys, double origin,
                                   const orr_run *served, GError **error);
/* Does the steady start, if the model has one, and then draws the states of the random sources. */
void orr_runs_settle(orr_run *runs, uint32_t count);
