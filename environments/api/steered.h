/* Teams that a program steers through the public API. */
#pragma once

#include "environments/runtime/run.h"

#include <orrery/plant.h>

orr_team *orr_team_new_steered(orr_model *model, uint32_t lanes, const orr_env_options *options,
                               GError **error);
/* A team of one run, whose root environment owns it. */
orr_team *orr_team_new_for_env(orr_model *model, const orr_env_options *options, GError **error);

static inline orr_team *orr_plant_team(const orr_plant *plant) {
    return (orr_team *)plant;
}

/* The same, for a call that looks into its runs. */
orr_team *orr_plant_team_at_rest(const orr_plant *plant);

void orr_team_set_cancel(orr_team *team, const volatile int *cancel);
/* Starts a steered team's runs. False if the options' `cancel` cut that short. */
bool orr_team_start_steered(orr_team *team, const orr_run_keys *keys, const orr_env_options *options,
                            GError **error);

/* Each of these gives the reason for a false in `error`. */

bool orr_run_may_advance(const orr_run *run, GError **error);
bool orr_plant_is_idle(const orr_plant *plant, GError **error);
bool orr_symbol_has_value(const orr_symbol *symbol, GError **error);
/* Adds the problems of a lane, with its number. It is always false. */
bool orr_lane_blame(uint32_t lane, const GError *problems, GError **error);

/* The value now of a symbol that has one. */
double orr_symbol_read(orr_run *run, const orr_symbol *symbol);
