/* Whether the values that are set from outside, or swept, change the model. */
#pragma once

#include "sweep.h"

typedef struct orr_effects orr_effects;

/* Lists the names that a raw description sweeps, and those that orr_scenario_set() has given it. */
orr_effects *orr_effects_new(const orr_spec *raw, const orr_sweep *sweep);
void orr_effects_free(orr_effects *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_effects, orr_effects_free)

/* Strikes off those that have an effect on one point of the sweep, which has no problems. */
void orr_effects_try(orr_effects *self, const orr_spec *point);
/* Adds a problem, with its cause, for each that is left. */
bool orr_effects_report(const orr_effects *self, GError **error);
