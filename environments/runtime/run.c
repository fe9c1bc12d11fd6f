/* A run's state, its hooks into the timeline, and how it starts. */
#include "environments/model/agenda.h"
#include "environments/model/steps/steps.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/idle_period.h"
#include "environments/runtime/team.h"
#include "environments/start/handover/handover.h"
#include "environments/start/steady/steady.h"

static const orr_layout keys_layout = {ORR_RECORD(orr_run_keys, ORR_FIELD(orr_run_keys, seed, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, number, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, noise_key, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, parameter_key, orr_u64_layout))};

static const orr_layout landing_layout = {ORR_RECORD(
    orr_landing, ORR_FIELD(orr_landing, tick, orr_f64_layout), ORR_FIELD(orr_landing, set, orr_u8_layout))};

const orr_layout orr_work_layout = {ORR_RECORD(
    orr_work, ORR_FIELD(orr_work, events, orr_u64_layout), ORR_FIELD(orr_work, ode_steps, orr_u64_layout),
    ORR_FIELD(orr_work, steps, orr_u64_layout), ORR_FIELD(orr_work, settle_steps, orr_u64_layout),
    ORR_FIELD(orr_work, coarse_steps, orr_u64_layout), ORR_FIELD(orr_work, coarse_events, orr_u64_layout),
    ORR_FIELD(orr_work, coarse_time, orr_f64_layout), ORR_FIELD(orr_work, residual, orr_f64_layout),
    ORR_FIELD(orr_work, moved_states, orr_u64_layout), ORR_FIELD(orr_work, moved_processes, orr_u64_layout))};

const orr_layout orr_run_layout = {ORR_RECORD(
    orr_run, ORR_FIELD_UNSAVED(orr_run, timeline, orr_timeline_layout),
    ORR_FIELD(orr_run, continuous, orr_continuous_layout),
    ORR_FIELD(orr_run, conditions, orr_conditions_layout),
    ORR_FIELD_ARRAY(orr_run, changes, orr_pending_layout), ORR_FIELD_ARRAY(orr_run, ramps, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_run, landings, landing_layout), ORR_FIELD_ARRAY(orr_run, populations, orr_u32_layout),
    ORR_FIELD(orr_run, keys, keys_layout), ORR_FIELD(orr_run, work, orr_work_layout),
    ORR_FIELD(orr_run, origin, orr_f64_layout), ORR_FIELD(orr_run, solver_due, orr_f64_layout),
    ORR_FIELD(orr_run, next_row, orr_u64_layout),
    ORR_FIELD_AS("lull", orr_run, idle_period, orr_idle_period_layout),
    ORR_FIELD(orr_run, warmup, orr_f64_layout), ORR_FIELD(orr_run, in_instant, orr_u8_layout),
    ORR_FIELD(orr_run, status, orr_u8_layout))};

static void tell(orr_timeline *timeline, orr_tag watcher) {
    (watcher.kind == ORR_WATCHER_CONTINUOUS ? orr_continuous_notice
                                            : orr_condition_notice)((orr_run *)timeline, watcher.id);
}

static void fire(orr_timeline *timeline, orr_tag event, double value) {
    if (event.kind == ORR_POSTED_CHANGE)
        orr_change_fire((orr_run *)timeline, event.id);
    else
        orr_agenda_fire((orr_run *)timeline, event, value);
}

static void pause_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_pause : orr_condition_pause)((orr_run *)timeline, wait.id);
}

static void resume_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_resume : orr_condition_resume)((orr_run *)timeline, wait.id);
}

static void withdraw_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_withdraw : orr_condition_withdraw)((orr_run *)timeline, wait.id);
}

static char *describe_wait(const orr_timeline *timeline, orr_tag wait) {
    return (wait.kind == ORR_WAIT_WORK ? orr_work_describe
                                       : orr_condition_describe)((const orr_run *)timeline, wait.id);
}

static void removed(orr_timeline *timeline, uint32_t env) {
    orr_run *run = (orr_run *)timeline;
    if (env < run->model->scopes.length) {
        if (orr_spec_length(orr_scope_key(run->model, env, "operators")))
            orr_timeline_fail(timeline, ORR_ERROR_MISUSE, ORR_NOWHERE,
                              "'%s' cannot be removed, as its operators are part of the compiled plant",
                              run->model->scopes.at[env].name);
        orr_triggers_disarm(run, env);
    }
    orr_continuous_forget(run, env);
}

void orr_run_refuse_tracking(orr_run *run, const char *name) {
    if (run->timeline.question)
        orr_env_fail(&run->timeline.root, ORR_ERROR_MISUSE, "%s is not told when '%s' changes; %s",
                     run->timeline.tracking ? "ORR_UNTIL" : "ORR_GET_IF", name,
                     run->timeline.tracking ? "use ORR_WORK with an `until`, or a trigger"
                                            : "read it into the frame before the get");
}

static double pull(orr_timeline *timeline, uint32_t cell) {
    orr_run *run = (orr_run *)timeline;
    const orr_symbol *symbol = cell < run->model->by_cell.length ? run->model->by_cell.at[cell] : NULL;
    if (!symbol || symbol->kind != ORR_SYMBOL_PARAMETER)
        orr_run_refuse_tracking(run, symbol ? symbol->name : orr_name_of(timeline, ORR_NAME_CELL, cell));
    return orr_run_read(run, cell);
}

static bool assign(orr_timeline *timeline, uint32_t cell, double value) {
    return orr_continuous_assign((orr_run *)timeline, cell, value);
}

const orr_hooks orr_run_hooks = {tell,          fire,          pause_wait,        resume_wait,
                                 withdraw_wait, describe_wait, orr_run_accepts,   removed,
                                 pull,          assign,        orr_steps_foresee, orr_steps_regained};

void orr_run_fail_with(orr_run *run, const GError *error) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    if (count)
        orr_timeline_fail(&run->timeline, (orr_error_code)error->code, problems->place, "%s", problems->text);
}

/* Whatever is fixed for the run is drawn under its parameter key. */
void orr_run_reset(orr_run *run, const orr_run_keys *keys, double start) {
    orr_state_copy(&orr_run_layout, run, run->model->prototype);
    run->keys = *keys;
    run->lane_use = (orr_lane_use){0};
    run->status = ORR_RUN_PAUSED;
    run->solver_due = run->warmup = INFINITY;
    if (start != 0)
        orr_timeline_set_time(&run->timeline, start);
    orr_timeline_rekey(&run->timeline, orr_random_run_key(keys->seed, keys->parameter_key));
    orr_agenda_initialise(run);
    orr_continuous_prepare(run);
    if (run->engine)
        orr_coupling_reset(run);
    if (keys->noise_key != keys->parameter_key)
        orr_timeline_rekey(&run->timeline, orr_random_run_key(keys->seed, keys->noise_key));
}

void orr_run_settle(orr_run *run, GError **error) {
    if (run->model->steady) {
        if (run->engine)
            orr_coupling_feed(run);
        orr_steady_start(run, error);
    }
    if (run->engine && run->model->scatters)
        orr_engine_scatter(run->engine, run->lane);
}

static void initialise(orr_run *run, orr_start_list *starts) {
    if (run->timeline.failure)
        return;
    GError *error = NULL;
    if (run->model->coarse)
        orr_coarse_start(run, starts, &error);
    else
        orr_run_settle(run, &error);
    if (error && run->timeline.failure)
        g_error_free(error);
    else if (error)
        run->timeline.failure = error;
    if (!run->timeline.failure)
        orr_continuous_start(run);
}

/* Only the plant, and the continuous variables that have a `guess`, move. */
static void burn_in(orr_team *team, double until) {
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        initialise(run, NULL);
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
    orr_agenda_list_starts(run, &starts);
    if (run->model->burn_in == 0)
        initialise(run, &starts);
    run->origin = run->idle_period.since = origin;
    run->warmup = options->warmup > 0 ? options->warmup : INFINITY;
    if (options->starting)
        options->starting(options->data, run->lane, &run->timeline.root);
    if (!run->timeline.failure)
        orr_agenda_launch(run, &starts);
    g_free(starts.at);
}

static void begin_team(orr_team *team, double origin) {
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

void orr_team_start(orr_team *team, const orr_run_keys *keys, uint32_t count) {
    reset_team(team, keys, count, 0);
    begin_team(team, 0);
}

orr_run *orr_run_new(orr_model *model, const orr_run_keys *keys, double start, GError **error) {
    orr_team *team = orr_team_new_for_env(model, &(orr_env_options){0}, error);
    if (!team)
        return NULL;
    team->options.warmup = 0;
    reset_team(team, keys, 1, start);
    team->runs->origin = start;
    return team->runs;
}

void orr_run_serve(orr_run *run, const orr_run *served) {
    run->team->options.cancel = run->team->options.halt = served->team->options.halt;
}

bool orr_run_is_halted(const orr_run *run, GError **error) {
    const int *halt = run->team->options.halt;
    return halt && __atomic_load_n(halt, __ATOMIC_RELAXED) &&
           !orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE, "the start was interrupted");
}

void orr_run_begin(orr_run *run) {
    begin_team(run->team, run->origin);
}

orr_run_status orr_run_status_of(const orr_run *run) {
    return run->timeline.failure ? ORR_RUN_FAILED : run->status;
}

const GError *orr_run_failure(const orr_run *run) {
    return run->timeline.failure;
}

double orr_run_time(const orr_run *run) {
    return orr_timeline_now(&run->timeline);
}

orr_work orr_run_work(const orr_run *run) {
    orr_work work = run->work;
    work.events = run->timeline.events;
    work.ode_steps = orr_continuous_steps(run);
    return work;
}
