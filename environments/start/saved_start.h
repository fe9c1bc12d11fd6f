/* `init: {from: SNAPSHOT}`, which is a hand-over from a coarse model that has already run. */
#pragma once

#include "environments/runtime/team.h"

/* Rewrites `init.from` as `init.coarse`, with the snapshot's scenario as its `model` and the run as its
 * `state`. The source then needs the file no more. */
bool orr_saved_start_inline(orr_spec *source, GError **error);
/* What `--set` or a sweep gives a value keeps that one, rather than the saved run's. */
void orr_saved_start_spare_settings(const orr_model *model);
/* A team of the one run that such a `state` holds. */
orr_team *orr_saved_start_load(orr_model *model, const orr_spec *state, GError **error);
