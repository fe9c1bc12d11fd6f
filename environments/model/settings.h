/* The keys that concern a whole tree: its duration, steps, seed, start and the keys of its runs. */
#pragma once

#include "environments/model/model.h"

/* Needs only the parameters to have been declared. */
void orr_settings_compile(orr_compiler *compiler);
/* Whether the model starts from rest. */
bool orr_settings_start_steady(const orr_model *model);
