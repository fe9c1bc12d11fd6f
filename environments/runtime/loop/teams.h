/* Making, resetting, copying and freeing teams and their runs. */
#pragma once

#include "environments/runtime/run.h"
#include "environments/runtime/team_options.h"

/* How many runs make a good team. */
uint32_t orr_model_tile(const orr_model *model);

orr_team *orr_team_new(orr_model *model, uint32_t lanes, const orr_team_options *options, GError **error);
void orr_team_free(orr_team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_team, orr_team_free)
/* A copy of the team with all its runs, with other options. */
orr_team *orr_team_fork(const orr_team *team, const orr_team_options *options, GError **error);
/* Restarts the team's engine for `count` runs from `start`, and freezes its other lanes. */
void orr_team_restart(orr_team *team, uint32_t count, double start);

/* Gives a run the state of the model's prototype. */
void orr_run_copy_prototype(orr_run *run);
/* Does that, and then gives the run its keys, its time and its initial values. */
void orr_run_reset(orr_run *run, const orr_run_keys *keys, double start);
/* Makes the next unused lane of a team a copy of a run of the same model. */
bool orr_run_copy(orr_run *to, const orr_run *from, GError **error);
/* Makes a run that was copied or loaded ready to advance. */
void orr_run_attach_plant(orr_run *run);
/* About how much memory a copy takes. */
size_t orr_run_bytes(const orr_run *run);
/* Whether there is memory for copies of these runs. */
bool orr_runs_may_copy(const orr_run *runs, uint32_t count, GError **error);
