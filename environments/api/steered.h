/* Teams that a program steers through the public API. */
#pragma once

#include "environments/runtime/run.h"

orr_team *orr_team_new_steered(orr_model *model, uint32_t lanes, const orr_env_options *options,
                               GError **error);
/* A team of one run, whose root environment owns it. */
orr_team *orr_team_new_for_env(orr_model *model, const orr_env_options *options, GError **error);
