#include "environments/start/start.h"

#include "environments/runtime/coupling.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/results.h"
#include "environments/runtime/team.h"
#include "environments/start/coarse_start.h"
#include "environments/start/steady/steady.h"

void orr_runs_settle(orr_run *runs, uint32_t count) {
    for (orr_run *run = runs; run < runs + count; run++)
        if (run->engine && run->model->steady && !run->timeline.failure)
            orr_coupling_feed(run);
    if (runs->model->steady)
        orr_steady_start(runs, count);
    for (orr_run *run = runs; run < runs + count; run++)
        if (run->engine && run->model->scatters && !run->timeline.failure)
            orr_engine_scatter(run->engine, run->lane);
}

/* What is left of `init` for a run that has settled with its team, or that has a hand-over. */
static void initialise(orr_run *run, orr_start_list *starts) {
    g_autoptr(GError) error = NULL;
    if (run->model->coarse && !run->timeline.failure)
        orr_coarse_start(run, starts, &error);
    if (!run->timeline.failure)
        run->timeline.failure = g_steal_pointer(&error);
    if (!run->timeline.failure)
        orr_continuous_start(run);
}

/* Resets a run that could not start, with other parameters. Returns false if it needs or gets no more. */
static bool redraw(orr_run *run, unsigned *attempts) {
    if (!run->timeline.failure || !run->model->facts.drawn_count || ++*attempts > run->model->redraws ||
        orr_run_is_halted(run, NULL))
        return false;
    orr_run_keys keys = run->keys;
    keys.parameter_key = orr_random_derive(keys.parameter_key, orr_random_hash("redraw"));
    orr_run_reset(run, &keys, orr_run_time(run));
    if (!run->model->coarse)
        orr_runs_settle(run, 1);
    return true;
}

/* Only the plant, and the continuous variables that have a `guess`, move. */
static void burn_in(orr_team *team, double until) {
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        unsigned attempts = 0;
        do
            initialise(run, NULL);
        while (redraw(run, &attempts));
        orr_continuous_hold(run, true);
    }
    const int *cancel = team->options.cancel;
    team->options.cancel = team->options.halt; /* a run cannot be saved until it is launched */
    team->burning_in = true;
    orr_team_advance(team, until);
    team->options.cancel = cancel;
    team->burning_in = false;
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        orr_continuous_hold(run, false);
        orr_run_restart_statistics(run);
        run->work.settle_steps = run->work.steps;
        run->work.steps = 0;
    }
}

static void launch(orr_run *run, double origin) {
    const orr_team_options *options = &run->team->options;
    orr_start_list starts = {0};
    unsigned attempts = 0;
    do {
        starts.length = 0;
        orr_launch_list_starts(run, &starts);
        if (run->model->burn_in == 0)
            initialise(run, &starts);
    } while (run->model->burn_in == 0 && redraw(run, &attempts));
    run->origin = run->idle_period.since = origin;
    run->warmup = options->warmup > 0 ? options->warmup : INFINITY;
    if (options->starting)
        options->starting(options->data, run->lane, &run->timeline.root);
    if (!run->timeline.failure)
        orr_launch(run, &starts);
    g_free(starts.at);
}

static void begin_team(orr_team *team, double origin) {
    if (!team->model->coarse)
        orr_runs_settle(team->runs, team->count);
    if (team->model->burn_in > 0)
        burn_in(team, origin);
    for (orr_run *run = team->runs; run < team->runs + team->count; run++)
        launch(run, origin);
}

static void reset_team(orr_team *team, const orr_run_keys *keys, uint32_t count, double origin) {
    double start = origin - team->model->burn_in;
    orr_team_restart(team, count, start);
    for (uint32_t lane = 0; lane < count; lane++)
        orr_run_reset(&team->runs[lane], &keys[lane], start);
}

/* Runs that share no engine, steady start or burn-in start one by one, so that each takes back the memory
 * that it has just freed. */
void orr_team_start(orr_team *team, const orr_run_keys *keys, uint32_t count) {
    if (team->engine || team->model->steady || team->model->burn_in > 0) {
        reset_team(team, keys, count, 0);
        return begin_team(team, 0);
    }
    orr_team_restart(team, count, 0);
    for (uint32_t lane = 0; lane < count; lane++) {
        orr_run_reset(&team->runs[lane], &keys[lane], 0);
        launch(&team->runs[lane], 0);
    }
}

orr_team *orr_team_start_auxiliary(orr_model *model, const orr_run_keys *keys, double origin,
                                   const orr_run *served, GError **error) {
    orr_team *team = orr_team_new(model, 1, &(orr_team_options){.steered = true}, error);
    if (!team)
        return NULL;
    reset_team(team, keys, 1, origin);
    team->runs->origin = origin;
    team->options.cancel = team->options.halt = served->team->options.halt;
    begin_team(team, origin);
    return team;
}
