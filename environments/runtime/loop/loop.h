/* The main loop. */
#pragma once

#include "environments/runtime/run.h"

/* Advances every run as orr_env_run() does. */
void orr_team_advance(orr_team *team, double until);
/* The same, but if it ends on a tick the advance is left open, so that the next costs nothing for a run with
 * no events. Runs then stay in their solver lanes, and their clocks lag. */
void orr_team_coast(orr_team *team, double until);
/* Closes an open advance, as anything but reading and assigning values must first. */
void orr_team_rest(orr_team *team);
/* Brings one run's clock to the end of an open advance. */
void orr_run_catch_up(orr_run *run);
/* Advances a team of one through its next event. */
void orr_run_step(orr_run *run);
