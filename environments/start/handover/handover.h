/* Starting a run from a coarse model: `init: {coarse: {model, until, map, drop, processes}}`. */
#pragma once

#include "environments/model/agenda.h"

/* NULL without `init.coarse.model`. The model owns the result. */
struct orr_coarse *orr_coarse_new(orr_compiler *compiler);

/* Whether the model takes that state from a warm-up, and so must not settle it. `owner` is its operator; a
 * continuous variable is its own. */
bool orr_coarse_keeps(const orr_model *model, const char *name, const char *owner);

/* Runs the coarse model up to the time of `fine`, which has been reset, hands its state over, and settles the
 * rest. Withdraws those of `starts` that the coarse model has already made. */
bool orr_coarse_start(orr_run *fine, orr_start_list *starts, GError **error);
