/* Starting a run from a coarse model: `init: {coarse: {model, until, map, drop, processes}}`. */
#pragma once

#include "environments/model.h"

/* NULL without `init.coarse.model`. The model owns the result. */
struct orr_coarse *orr_coarse_new(orr_compiler *compiler);

/* Runs the coarse model up to the time of `fine`, which has been reset, and hands its state over. Sets
 * `moved_kinds[kind]` for each kind of process that must not start again. */
bool orr_coarse_start(orr_run *fine, bool *moved_kinds, GError **error);
