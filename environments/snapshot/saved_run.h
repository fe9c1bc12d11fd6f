/* The saved form of runs. */
#pragma once

#include "environments/runtime/run.h"

/* A value that is keyed by name, and not floating; NULL if the run is too large. */
GVariant *orr_run_save(const orr_run *run, GError **error);
/* Makes the team go on from runs that orr_run_save() saved at one time. */
bool orr_team_load(orr_team *team, GVariant *const *saved, uint32_t count, const orr_code *code,
                   GError **error);
