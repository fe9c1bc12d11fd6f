/* The continuous variables of a team's runs, stepped together in vector lanes, and the kernel of their rates.
 * A run is loaded into its lane when that pays, and stored as soon as anything asks for its network. */
#pragma once

#include "environments/runtime/team.h"
#include "ode/lanes/lanes.h"

/* Whether teams of this many runs have lanes. */
bool orr_model_suits_lanes(const orr_model *model, uint32_t runs);
/* If they are of use, and it has none yet. */
void orr_team_make_lanes(orr_team *team);

/* In place of orr_continuous_commit(), if the run can be loaded now and that seems worth it. Returns whether
 * it was. */
bool orr_run_enter_lane(orr_run *run);
/* Has the kernels of the solvers' programs built when that repays, and takes them when they are ready. */
void orr_team_review_rates(orr_team *team);

/* Steps the loaded runs towards a time, as orr_lanes_advance() does, and stores those that are stuck, which
 * the team must then visit. Returns whether the others have got there. */
bool orr_team_step_lanes(orr_team *team, double horizon, bool eager);
/* Before the engine's next tick: gives the plant the continuous variables that it samples. Returns the tick
 * that a burst from there must not reach. */
int64_t orr_team_sample_lanes(orr_team *team, int64_t end);
/* After a burst: gives the lanes their signals. A run for which that may flip a condition is stored, and must
 * be told of them itself; its `needed` is then the tick that has just run. Returns whether any is. */
bool orr_team_follow_lanes(orr_team *team);
