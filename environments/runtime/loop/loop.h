/* The main loop. */
#pragma once

#include "environments/runtime/run.h"

/* Advances every run as orr_env_run() does. */
void orr_team_advance(orr_team *team, double until);
/* Advances a team of one through its next event. */
void orr_run_step(orr_run *run);
