/* The calls that may take long, made so that Ctrl-C pauses them. Python runs a signal's handler only between
 * calls, so each of these then returns early, and is called again unless that handler raises. */
#pragma once

#include <orrery/orrery.h>
#include <orrery/truth.h>

/* These follow the values of orr_run_status. */
enum { PY_MET = ORR_RUN_DRY + 1, PY_INTERRUPTED };

/* If interrupted, these three give NULL and no error. */
orr_activities *py_env_plan_ahead(orr_env *env, double until, GError **error);
orr_env *py_env_start(orr_model *model, orr_env_options *options, GError **error);
orr_plant *py_plant_new(orr_model *model, uint32_t lanes, orr_env_options *options, GError **error);

/* `condition` may be NULL. */
int py_env_run(orr_env *env, double until, const char *condition, GError **error);
int py_env_step(orr_env *env, GError **error);
/* It gives ORR_RUN_PAUSED unless it failed or was interrupted. `met` is used only with a `condition`. */
int py_plant_run(orr_plant *plant, double until, const char *condition, double *met, GError **error);
