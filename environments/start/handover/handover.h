/* What the steady start must know of a hand-over. */
#pragma once

#include "environments/model/model.h"

/* Whether the model takes that state from a warm-up, and so must not settle it. `owner` is its operator; a
 * continuous variable is its own. */
bool orr_coarse_keeps(const orr_model *model, const char *name, const char *owner);
