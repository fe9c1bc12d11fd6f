/* Starting a run from a run of a coarse model. */
#pragma once

#include "environments/runtime/loop/launch.h"

/* Runs the coarse model up to the time of `fine`, which has been reset, hands its state over, and settles the
 * rest. Withdraws those of `starts` that the coarse model has already made. */
bool orr_coarse_start(orr_run *fine, orr_start_list *starts, GError **error);

/* How long a model takes to forget how it started, by a pilot run. NaN on error. */
double orr_warm_up_length(orr_model *model, const orr_run_keys *keys, const orr_run *served, orr_place place,
                          GError **error);
