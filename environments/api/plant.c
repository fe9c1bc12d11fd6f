/* The public lanes of a plant, which are a team of runs by another name. */
#include "environments/api/steered.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/names.h"
#include "environments/runtime/team.h"
#include "environments/start/start.h"

#include <orrery/limits.h>
#include <orrery/plant.h>

static orr_team *team_of(const orr_plant *plant) {
    return (orr_team *)plant;
}

/* NULL if there is no such lane. */
static orr_env *root_of(const orr_plant *plant, uint32_t lane) {
    return lane < team_of(plant)->count ? &team_of(plant)->runs[lane].timeline.root : NULL;
}

static bool all_are_well(const orr_team *team, GError **error) {
    bool well = true;
    for (uint32_t lane = 0; lane < team->count; lane++) {
        const GError *failure = orr_run_failure(&team->runs[lane]);
        if (failure)
            well = orr_error_add(error, failure->code, ORR_NOWHERE, "lane %u: %s", lane, failure->message);
    }
    return well;
}

static bool is_idle(const orr_plant *plant, GError **error) {
    return !team_of(plant)->advancing ||
           orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "the plant is running");
}

orr_plant *orr_plant_new(orr_model *model, uint32_t lanes, const orr_env_options *options, GError **error) {
    if (!model || !model->plant) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "a plant needs a model that has operators");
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
    g_autofree orr_run_keys *keys = g_new(orr_run_keys, lanes);
    for (uint32_t lane = 0; lane < lanes; lane++)
        keys[lane] =
            orr_run_keys_of(model, given.has_seed ? given.seed : model->facts.seed, given.run + lane);
    orr_team_start(team, keys, lanes);
    return all_are_well(team, error) ? (orr_plant *)g_steal_pointer(&team) : NULL;
}

orr_plant *orr_plant_fork(const orr_plant *plant, GError **error) {
    orr_team *fork =
        is_idle(plant, error) ? orr_team_fork(team_of(plant), &team_of(plant)->options, error) : NULL;
    if (fork)
        fork->options.data = fork;
    return (orr_plant *)fork;
}

void orr_plant_free(orr_plant *plant) {
    orr_team_free(team_of(plant));
}

bool orr_plant_run(orr_plant *plant, double until, GError **error) {
    orr_team *team = team_of(plant);
    if (!is_idle(plant, error))
        return false;
    double now = orr_plant_time(plant);
    if (!(orr_timeline_snap(&team->runs->timeline, until) >= now))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "cannot run until %g, as the time is %g",
                             until, now);
    orr_team_advance(team, until);
    return all_are_well(team, error);
}

/* A lane that has failed or stopped is behind the others. */
double orr_plant_time(const orr_plant *plant) {
    double latest = 0;
    for (uint32_t lane = 0; lane < team_of(plant)->count; lane++)
        latest = MAX(latest, orr_run_time(&team_of(plant)->runs[lane]));
    return latest;
}

orr_kernel orr_plant_kernel(const orr_plant *plant) {
    bool compiled = orr_engine_backend(team_of(plant)->engine) == ORR_BACKEND_COMPILED;
    return compiled ? ORR_KERNEL_COMPILED : ORR_KERNEL_INTERPRETED;
}

bool orr_plant_change(orr_plant *plant, const orr_change *change, const uint32_t *lanes, size_t count,
                      GError **error) {
    for (size_t i = 0; lanes && i < count; i++)
        if (!root_of(plant, lanes[i]))
            return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "there is no lane %u; the last is %u",
                                 lanes[i], team_of(plant)->count - 1);
    bool changed = true;
    for (size_t i = 0; i < (lanes ? count : team_of(plant)->count); i++)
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
