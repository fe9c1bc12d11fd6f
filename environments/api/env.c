/* The public calls on a whole tree, which is a team of one run. */
#include "core/memory.h"
#include "environments/api/steered.h"
#include "environments/model/outputs.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/names.h"
#include "environments/runtime/results.h"
#include "environments/runtime/team.h"
#include "environments/start/start.h"

#include <orrery/limits.h>

static void keep_row(void *data, uint32_t lane, double time, const double *values) {
    orr_run *run = orr_team_run(data, lane);
    size_t count = run->model->facts.series_count, length = run->rows.length;
    if (length + count >= ORR_MAX_KEPT_VALUES ||
        (length + count >= run->rows.capacity && !orr_memory_allows_growth(length * sizeof(double)))) {
        orr_timeline_fail(&run->timeline, ORR_ERROR_LIMIT, ORR_NOWHERE,
                          "the kept rows have reached %zu values; take them more often", length);
        return;
    }
    orr_array_resize(&run->rows, length + 1 + count);
    run->rows.at[length] = time;
    for (size_t i = 0; i < count; i++)
        run->rows.at[length + 1 + i] = values[i];
}

orr_team *orr_team_new_steered(orr_model *model, uint32_t lanes, const orr_env_options *options,
                               GError **error) {
    orr_team_options how = {.kernel = options->kernel,
                            .warmup = model->warmup,
                            .row = options->keep_rows ? keep_row : NULL,
                            .steered = true};
    orr_team *team = orr_team_new(model, lanes, &how, error);
    if (team)
        team->options.data = team;
    return team;
}

orr_team *orr_team_new_for_env(orr_model *model, const orr_env_options *options, GError **error) {
    orr_team *team = orr_team_new_steered(model, 1, options, error);
    if (team)
        team->owned_by_env = true;
    return team;
}

void orr_team_set_cancel(orr_team *team, const volatile int *cancel) {
    team->options.cancel = team->options.halt = (const int *)cancel;
}

bool orr_team_start_steered(orr_team *team, const orr_run_keys *keys, const orr_env_options *options,
                            GError **error) {
    orr_team_set_cancel(team, options->cancel);
    orr_team_start(team, keys, team->lanes);
    bool halted = orr_run_is_halted(team->runs, error);
    orr_team_set_cancel(team, NULL);
    return !halted;
}

static orr_env *start(orr_model *model, const orr_env_options *options, orr_run_keys keys, GError **error) {
    g_autoptr(orr_team) team = orr_team_new_for_env(model, options, error);
    if (!team || !orr_team_start_steered(team, &keys, options, error))
        return NULL;
    orr_error_merge(error, team->runs->timeline.failure);
    return team->runs->timeline.failure ? NULL : &g_steal_pointer(&team)->runs->timeline.root;
}

orr_env *orr_env_start(orr_model *model, const orr_env_options *options, GError **error) {
    if (!model) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "there is no model to start");
        return NULL;
    }
    orr_env_options given = options ? *options : (orr_env_options){0};
    return start(model, &given,
                 orr_run_keys_of(model, given.has_seed ? given.seed : model->facts.seed, given.run), error);
}

static orr_env *start_empty(uint64_t seed) {
    g_autoptr(orr_spec) nothing = orr_spec_new();
    g_autoptr(orr_model) model = orr_model_new(nothing, NULL);
    return orr_env_start(model, &(orr_env_options){.has_seed = true, .seed = seed}, NULL);
}

orr_env *orr_env_new(void) {
    return start_empty(0);
}

orr_env *orr_env_nest(orr_env *outer, orr_model *model, GError **error) {
    orr_stream *keys = orr_env_stream(outer, orr_random_named(outer, "#nested"));
    uint64_t seed = orr_stream_bits(keys);
    return model ? orr_env_start(model, &(orr_env_options){.has_seed = true, .seed = seed}, error)
                 : start_empty(seed);
}

void orr_env_free(orr_env *env) {
    if (!env)
        return;
    orr_team *team = orr_run_of(env)->team;
    if (team->advancing)
        orr_env_fail(env, ORR_ERROR_MISUSE, "an environment cannot be freed while it runs");
    else if (env->index || !team->owned_by_env)
        orr_env_fail(env, ORR_ERROR_MISUSE,
                     "only a root that the program made can be freed; a child is removed");
    else
        orr_team_free(team);
}

bool orr_run_may_advance(const orr_run *run, GError **error) {
    return (run->team->owned_by_env && !run->team->advancing) ||
           orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                         "this environment is being run already; fork it, or nest another, to look ahead");
}

static orr_run_status outcome(const orr_run *run, GError **error) {
    orr_error_merge(error, run->timeline.failure);
    return orr_run_status_of(run);
}

orr_run_status orr_env_run(orr_env *env, double until, GError **error) {
    orr_run *run = orr_run_of(env);
    if (!orr_run_may_advance(run, error))
        return ORR_RUN_FAILED;
    if (!(orr_timeline_snap(&run->timeline, until) >= orr_run_time(run))) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "cannot run until %g, as the time is %g", until,
                      orr_run_time(run));
        return ORR_RUN_FAILED;
    }
    orr_team_advance(run->team, until);
    return outcome(run, error);
}

orr_run_status orr_env_step(orr_env *env, GError **error) {
    orr_run *run = orr_run_of(env);
    if (!orr_run_may_advance(run, error))
        return ORR_RUN_FAILED;
    orr_run_step(run);
    return outcome(run, error);
}

orr_env *orr_env_fork(const orr_env *env, GError **error) {
    const orr_run *original = orr_run_of(env);
    if (!orr_runs_may_copy(original, 1, error))
        return NULL;
    const orr_team_options *how = &original->team->options;
    orr_env_options options = {.kernel = how->kernel, .keep_rows = how->row == keep_row};
    g_autoptr(orr_team) team = orr_team_new_for_env(original->model, &options, error);
    if (!team || !orr_run_copy(team->runs, original, error))
        return NULL;
    orr_timeline_catch_up(&team->runs->timeline, &original->timeline);
    return &g_steal_pointer(&team)->runs->timeline.root;
}

void orr_env_rekey(orr_env *env, uint64_t key) {
    orr_run_rekey(orr_run_of(env), key);
}

static bool is_worked_out(const orr_symbol *symbol) {
    return (ORR_KIND(EQUATION) | ORR_KIND(SETTING) | ORR_KIND(RESULT)) & 1U << symbol->kind;
}

bool orr_symbol_has_value(const orr_symbol *symbol, GError **error) {
    return is_worked_out(symbol) || symbol->cell != ORR_NO_INDEX ||
           orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "'%s' is %s, which has no value", symbol->name,
                         orr_symbol_noun(symbol->kind));
}

double orr_symbol_read(orr_run *run, const orr_symbol *symbol) {
    if (!is_worked_out(symbol))
        return symbol->cell ? orr_cell_read(&run->timeline, symbol->cell) : orr_run_time(run);
    orr_run_refuse_tracking(run, symbol->name);
    if (symbol->kind == ORR_SYMBOL_SETTING)
        return orr_engine_parameter(run->engine, run->lane, symbol->index);
    g_autoptr(orr_memo) memo = NULL;
    return (symbol->kind == ORR_SYMBOL_RESULT ? orr_result_value : orr_equation_value)(run, symbol, &memo);
}

double orr_env_read(orr_env *env, const char *name) {
    orr_run *run = orr_run_of(env);
    g_autoptr(GError) error = NULL;
    uint32_t cell = 0;
    if (g_strcmp0(name, "time") == 0)
        return orr_env_time(env);
    const orr_symbol *symbol = orr_run_find(env, name, &cell, &error);
    if (cell)
        return orr_cell_read(&run->timeline, cell);
    if (symbol && orr_symbol_has_value(symbol, &error))
        return orr_symbol_read(run, symbol);
    orr_run_fail_with(run, error);
    return NAN;
}

bool orr_env_figures(orr_env *env, const char *name, orr_figures *figures) {
    g_autoptr(orr_memo) memo = NULL;
    uint32_t cell = 0;
    const orr_symbol *symbol = orr_run_find(env, name, &cell, NULL);
    if (symbol)
        return orr_symbol_figures(orr_run_of(env), symbol, &memo, figures);
    if (!cell || orr_cell_role_of(env->timeline, cell) == ORR_CELL_PLAIN)
        return orr_continuous_figures(
            orr_run_of(env), &(orr_symbol){.kind = ORR_SYMBOL_CONTINUOUS, .cell = cell}, &memo, figures);
    *figures = orr_variable_figures(env, (orr_variable){cell});
    return true;
}

void orr_env_restart_statistics(orr_env *env) {
    orr_run_restart_statistics(orr_run_of(env));
}

double *orr_env_take_rows(orr_env *env, size_t *row_count) {
    orr_run *run = orr_run_of(env);
    *row_count = run->rows.length / (1 + run->model->facts.series_count);
    run->rows.length = run->rows.capacity = 0;
    return g_steal_pointer(&run->rows.at);
}

orr_work orr_env_work(const orr_env *env) {
    return orr_run_work(orr_run_of(env));
}
