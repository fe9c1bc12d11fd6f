#include "environments/runtime/loop/teams.h"

#include "core/memory.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/lanes.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/loop/hooks.h"
#include "environments/runtime/loop/launch.h"
#include "environments/runtime/ticks.h"

/* In operator steps, a burst is some hundredths of a second and a tick has this overhead. */
enum { BURST_WORK = 1 << 27, TICK_WORK = 64 };
/* Runs without a plant. Many keep vectors full as the quick ones finish, but events visit each in turn. */
enum { SOLVER_TILE = 128, EVENTFUL_SOLVER_TILE = 32 };

uint32_t orr_model_tile(const orr_model *model) {
    bool has_processes = orr_kind_count(model->timeline) > 1;
    if (model->plant)
        return orr_plan_tile(model->plant->plan, has_processes);
    uint32_t tile = has_processes ? EVENTFUL_SOLVER_TILE : SOLVER_TILE;
    return orr_model_suits_lanes(model, tile) && model->facts.duration < INFINITY ? tile : 1;
}

orr_team *orr_team_new(orr_model *model, uint32_t lanes, const orr_team_options *options, GError **error) {
    g_autoptr(orr_team) team = g_try_malloc0(sizeof(orr_team) + lanes * sizeof(orr_run));
    if (!team) {
        orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE, "no memory for %u runs at once", lanes);
        return NULL;
    }
    team->model = orr_model_ref(model);
    team->options = *options;
    orr_engine_options chosen = orr_team_engine_options(options);
    if (model->plant && !(team->engine = orr_engine_new(model->plant->plan, lanes, &chosen, error)))
        return NULL;
    team->row = options->row ? g_new(double, model->facts.series_count) : NULL;
    team->needed = g_new(int64_t, lanes);
    team->lanes = lanes;
    if (model->plant)
        team->longest_burst = 1 + BURST_WORK / ((int64_t)lanes * model->plant->operators.length + TICK_WORK);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        orr_run *run = &team->runs[lane];
        run->timeline.root.timeline = &run->timeline;
        run->model = model;
        run->team = team;
        run->engine = team->engine;
        run->lane = lane;
    }
    return g_steal_pointer(&team);
}

void orr_team_free(orr_team *team) {
    if (!team)
        return;
    for (uint32_t lane = 0; lane < team->lanes; lane++) {
        orr_state_clear(&orr_run_layout, &team->runs[lane]);
        g_free(team->runs[lane].rows.at);
    }
    orr_lanes_free(team->solver_lanes);
    orr_workspace_clear(&team->workspace);
    g_clear_pointer(&team->engine, orr_engine_free);
    orr_model_unref(team->model);
    g_free(team->row);
    g_free(team->needed);
    g_free(team);
}

void orr_team_restart(orr_team *team, uint32_t count, double start) {
    team->count = count;
    if (!team->engine)
        return;
    orr_engine_restart(team->engine, orr_tick_at(team->model, start));
    for (uint32_t lane = count; lane < team->lanes; lane++)
        orr_engine_freeze(team->engine, lane);
}

void orr_run_copy_prototype(orr_run *run) {
    orr_run prototype = {.timeline = *run->model->timeline};
    prototype.timeline.hooks = &orr_run_hooks;
    orr_state_copy(&orr_run_layout, run, &prototype);
}

/* Gives the noise key to every stream but those that draw by the parameter key throughout. */
static void key_noise(orr_run *run) {
    const GArray *kept = run->model->parameter_streams;
    unsigned count = kept ? kept->len : 0;
    g_autofree orr_stream *states = g_new(orr_stream, count);
    for (unsigned i = 0; i < count; i++)
        states[i] = *orr_env_stream(&run->timeline.root, g_array_index(kept, orr_random, i));
    orr_timeline_rekey(&run->timeline, orr_random_run_key(run->keys.seed, run->keys.noise_key));
    for (unsigned i = 0; i < count; i++)
        *orr_env_stream(&run->timeline.root, g_array_index(kept, orr_random, i)) = states[i];
}

/* Whatever is fixed for the run is drawn under its parameter key. */
void orr_run_reset(orr_run *run, const orr_run_keys *keys, double start) {
    orr_run_copy_prototype(run);
    run->keys = *keys;
    run->lane_use = (orr_lane_use){0};
    run->status = ORR_RUN_PAUSED;
    run->solver_due = run->warmup = INFINITY;
    if (start != 0)
        orr_timeline_set_time(&run->timeline, start);
    orr_timeline_rekey(&run->timeline, orr_random_run_key(keys->seed, keys->parameter_key));
    for (uint32_t i = 0; i < run->model->swept_count; i++)
        if (run->model->swept_cells[i])
            orr_cell_set(&run->timeline, run->model->swept_cells[i], keys->swept[i]);
    orr_launch_set_initials(run);
    orr_continuous_prepare(run);
    if (run->engine)
        orr_coupling_reset(run);
    if (keys->noise_key != keys->parameter_key)
        key_noise(run);
}

void orr_run_attach_plant(orr_run *run) {
    if (!run->engine)
        return;
    orr_coupling_rearm(run);
    if (run->status != ORR_RUN_PAUSED && !orr_team_revives(run->team))
        orr_engine_freeze(run->engine, run->lane);
}

size_t orr_run_bytes(const orr_run *run) {
    orr_continuous_unload((orr_run *)run);
    return orr_state_bytes(&orr_run_layout, run) +
           (run->engine ? orr_engine_lane_bytes(run->engine, run->lane) : 0);
}

/* Small arrays take up to twice their size. */
bool orr_runs_may_copy(const orr_run *runs, uint32_t count, GError **error) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        bytes += orr_run_bytes(&runs[i]);
    return orr_memory_require(2 * bytes, "for a copy", error);
}

bool orr_run_copy(orr_run *to, const orr_run *from, GError **error) {
    orr_continuous_unload((orr_run *)from);
    if (to->engine && !orr_engine_copy_lane(to->engine, to->lane, from->engine, from->lane, error))
        return false;
    orr_state_copy(&orr_run_layout, to, from);
    to->team->count++;
    orr_run_attach_plant(to);
    return true;
}

orr_team *orr_team_fork(const orr_team *team, const orr_team_options *options, GError **error) {
    if (!orr_runs_may_copy(team->runs, team->count, error))
        return NULL;
    g_autoptr(orr_team) fork = orr_team_new(team->model, team->count, options, error);
    for (uint32_t lane = 0; fork && lane < team->count; lane++)
        if (!orr_run_copy(&fork->runs[lane], &team->runs[lane], error))
            return NULL;
    return g_steal_pointer(&fork);
}
