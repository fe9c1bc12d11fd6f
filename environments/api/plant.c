/* The public lanes of a plant, which are a team of runs by another name. */
#include "environments/api/steered.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/names.h"
#include "environments/runtime/team.h"
#include "environments/start/start.h"

#include <orrery/limits.h>
#include <orrery/plant.h>

orr_team *orr_plant_team_at_rest(const orr_plant *plant) {
    orr_team *team = orr_plant_team(plant);
    if (!team->advancing)
        orr_team_rest(team);
    return team;
}

/* NULL if there is no such lane. */
static orr_env *root_of(const orr_plant *plant, uint32_t lane) {
    return lane < orr_plant_team(plant)->count ? &orr_plant_team_at_rest(plant)->runs[lane].timeline.root
                                               : NULL;
}

bool orr_lane_blame(uint32_t lane, const GError *problems, GError **error) {
    size_t count = 0;
    const orr_problem *problem = orr_error_problems(problems, &count);
    for (size_t i = 0; i < count; i++)
        orr_error_add(error, problems->code, problem[i].place, "lane %u: %s", lane, problem[i].text);
    return false;
}

static bool all_are_well(const orr_team *team, GError **error) {
    bool well = true;
    for (uint32_t lane = 0; lane < team->count; lane++)
        if (team->runs[lane].timeline.failure)
            well = orr_lane_blame(lane, team->runs[lane].timeline.failure, error);
    return well;
}

bool orr_plant_is_idle(const orr_plant *plant, GError **error) {
    return !orr_plant_team(plant)->advancing ||
           orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "the plant is running");
}

orr_plant *orr_plant_new(orr_model *model, uint32_t lanes, const orr_env_options *options, GError **error) {
    if (!model) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "there is no model to start");
        return NULL;
    }
    if (lanes < 1 || lanes > ORR_MAX_LANES) {
        orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE, "a plant has 1 to %d lanes, not %u", ORR_MAX_LANES,
                      lanes);
        return NULL;
    }
    orr_env_options given = options ? *options : (orr_env_options){0};
    g_autoptr(orr_team) team = orr_team_new_steered(model, lanes, &given, error);
    if (!team)
        return NULL;
    team->options.ends_are_final = true;
    g_autofree orr_run_keys *keys = g_new(orr_run_keys, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++)
        keys[lane] =
            orr_run_keys_of(model, given.has_seed ? given.seed : model->facts.seed, given.run + lane);
    return orr_team_start_steered(team, keys, &given, error) && all_are_well(team, error)
               ? (orr_plant *)g_steal_pointer(&team)
               : NULL;
}

orr_plant *orr_plant_fork(const orr_plant *plant, GError **error) {
    if (!orr_plant_is_idle(plant, error))
        return NULL;
    const orr_team *team = orr_plant_team_at_rest(plant);
    orr_team *fork = orr_team_fork(team, &team->options, error);
    if (fork) {
        fork->options.data = fork;
        orr_team_set_cancel(fork, NULL);
    }
    return (orr_plant *)fork;
}

void orr_plant_free(orr_plant *plant) {
    orr_team_free(orr_plant_team(plant));
}

bool orr_plant_run(orr_plant *plant, double until, GError **error) {
    orr_team *team = orr_plant_team(plant);
    if (!orr_plant_is_idle(plant, error))
        return false;
    double now = orr_plant_time(plant);
    if (!(orr_timeline_snap(&team->runs->timeline, until) >= now))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "cannot run until %g, as the time is %g",
                             until, now);
    orr_team_coast(team, until);
    return all_are_well(team, error);
}

uint32_t orr_plant_lanes(const orr_plant *plant) {
    return orr_plant_team(plant)->count;
}

/* A lane that has failed or stopped is behind the others. */
double orr_plant_time(const orr_plant *plant) {
    if (orr_plant_team(plant)->coasting)
        return orr_plant_team(plant)->coasted_to;
    double latest = 0;
    for (uint32_t lane = 0; lane < orr_plant_team(plant)->count; lane++)
        latest = MAX(latest, orr_run_time(&orr_plant_team(plant)->runs[lane]));
    return latest;
}

orr_run_status orr_plant_status(const orr_plant *plant, uint32_t lane) {
    const orr_team *team = orr_plant_team(plant);
    return lane < team->count ? orr_run_status_of(&team->runs[lane]) : ORR_RUN_FAILED;
}

orr_kernel orr_plant_kernel(const orr_plant *plant) {
    const orr_team *team = orr_plant_team(plant);
    bool compiled =
        team->engine ? orr_engine_backend(team->engine) == ORR_BACKEND_COMPILED : team->runs->work.compiled;
    return compiled ? ORR_KERNEL_COMPILED : ORR_KERNEL_INTERPRETED;
}

bool orr_plant_change(orr_plant *plant, const orr_change *change, const uint32_t *lanes, size_t count,
                      GError **error) {
    for (size_t i = 0; lanes && i < count; i++)
        if (!root_of(plant, lanes[i]))
            return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "there is no lane %u; the last is %u",
                                 lanes[i], orr_plant_team(plant)->count - 1);
    bool changed = true;
    for (size_t i = 0; i < (lanes ? count : orr_plant_team(plant)->count); i++)
        changed &= orr_env_change(root_of(plant, lanes ? lanes[i] : i), change, error);
    return changed;
}

double orr_plant_read(orr_plant *plant, uint32_t lane, const char *name) {
    orr_env *root = root_of(plant, lane);
    uint32_t cell = 0;
    return root && orr_run_find(root, name, &cell, NULL) ? orr_env_read(root, name) : NAN;
}

bool orr_plant_figures(orr_plant *plant, uint32_t lane, const char *name, orr_figures *figures) {
    return root_of(plant, lane) && orr_env_figures(root_of(plant, lane), name, figures);
}

double *orr_plant_take_rows(orr_plant *plant, uint32_t lane, size_t *row_count) {
    *row_count = 0;
    return root_of(plant, lane) ? orr_env_take_rows(root_of(plant, lane), row_count) : NULL;
}
