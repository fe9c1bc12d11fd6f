/* Sweep points that differ only in numbers which do not shape the model share one. Each such number is then a
 * parameter that a run is given as it starts, as a drawn one is. */
#pragma once

#include "environments/experiment/design.h"

/* Gives a model and a leader to each point that can share. The others are left without. It fails only if a
 * point that it compiles has a problem of its own. */
bool orr_share_models(orr_design *design, GError **error);
