/* The public calls that read and set by handles, each of which is a symbol by another name. */
#include "environments/api/steered.h"
#include "environments/runtime/changes.h"
#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/names.h"

#include <orrery/steer.h>

static const orr_symbol clock_symbol = {"time", ORR_SYMBOL_READING};

const orr_getter *orr_model_getter(const orr_model *model, const char *name, GError **error) {
    const orr_symbol *symbol =
        g_strcmp0(name, "time") ? orr_model_require(model, 0, name, error) : &clock_symbol;
    return symbol && orr_symbol_has_value(symbol, error) ? (const orr_getter *)symbol : NULL;
}

const orr_setter *orr_model_setter(const orr_model *model, const char *name, GError **error) {
    const orr_symbol *symbol = orr_model_require(model, 0, name, error);
    return symbol && orr_symbol_may_be_set(model, 0, name, symbol, error) ? (const orr_setter *)symbol : NULL;
}

orr_model *orr_env_model(const orr_env *env) {
    return orr_run_of(env)->model;
}

orr_model *orr_plant_model(const orr_plant *plant) {
    return orr_plant_team(plant)->model;
}

static const orr_symbol *symbol_of(const orr_model *model, const void *handle, GError **error) {
    const orr_symbol *symbol = handle;
    if (symbol == &clock_symbol ||
        (symbol && symbol->number < model->symbols.length && model->symbols.at[symbol->number] == symbol))
        return symbol;
    orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "the handle is none, or is of another model");
    return NULL;
}

static const orr_symbol *symbol_in_run(orr_run *run, const void *handle) {
    g_autoptr(GError) error = NULL;
    const orr_symbol *symbol = symbol_of(run->model, handle, &error);
    if (!symbol)
        orr_run_fail_with(run, error);
    return symbol;
}

double orr_env_get(orr_env *env, const orr_getter *getter) {
    const orr_symbol *symbol = symbol_in_run(orr_run_of(env), getter);
    return symbol ? orr_symbol_read(orr_run_of(env), symbol) : NAN;
}

bool orr_env_set(orr_env *env, const orr_setter *setter, double value, GError **error) {
    orr_run *run = orr_run_of(env);
    const orr_symbol *symbol = symbol_in_run(run, setter);
    if (!symbol)
        orr_error_merge(error, run->timeline.failure);
    return symbol && orr_run_change(run, symbol, &(orr_change){.value = value}, error);
}

/* Reads a continuous variable of all runs at once, if all are in their solver lanes. */
static bool sample_lanes(const orr_team *team, const orr_symbol *symbol, double *values) {
    if (symbol->kind != ORR_SYMBOL_CONTINUOUS || team->loaded < team->count)
        return false;
    const orr_link *variable = orr_network_variable(&team->runs->continuous.flow.at->network, symbol->cell);
    if (!variable)
        return false;
    enum { VECTOR = 8 };
    double *row = g_aligned_alloc0(team->lanes / VECTOR + 1, sizeof(double[VECTOR]), sizeof(double[VECTOR]));
    orr_lanes_sample(team->solver_lanes, variable, team->coasted_to, row);
    memcpy(values, row, team->count * sizeof *row);
    g_aligned_free(row);
    return true;
}

bool orr_plant_get(orr_plant *plant, const orr_getter *getter, double *values, GError **error) {
    orr_team *team = orr_plant_team(plant);
    const orr_symbol *symbol = symbol_of(team->model, getter, error);
    if (!symbol || !orr_plant_is_idle(plant, error))
        return false;
    if (symbol->kind == ORR_SYMBOL_SIGNAL && !symbol->setting) {
        for (uint32_t lane = 0; lane < team->count; lane++)
            values[lane] = orr_engine_signal(team->engine, lane, symbol->index);
    } else if (!sample_lanes(team, symbol, values)) {
        for (uint32_t lane = 0; lane < team->count; lane++) {
            orr_run_catch_up(&team->runs[lane]);
            values[lane] = orr_symbol_read(&team->runs[lane], symbol);
        }
    }
    return true;
}

bool orr_plant_set(orr_plant *plant, const orr_setter *setter, const double *values, GError **error) {
    orr_team *team = orr_plant_team(plant);
    const orr_symbol *symbol = symbol_of(team->model, setter, error);
    if (!symbol || !orr_plant_is_idle(plant, error))
        return false;
    if (!team->model->checks && orr_team_set_unseen(team, symbol, values))
        return true;
    bool all_set = true;
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        if (!orr_run_is_live(run))
            continue;
        orr_run_catch_up(run);
        team->needed[run->lane] = INT64_MIN;
        g_autoptr(GError) problem = NULL;
        if (!orr_run_change(run, symbol, &(orr_change){.value = values[run->lane]}, &problem))
            all_set = orr_lane_blame(run->lane, problem, error);
    }
    return all_set;
}

void orr_env_set_cancel(orr_env *env, const volatile int *cancel) {
    orr_team_set_cancel(orr_run_of(env)->team, cancel);
}

void orr_plant_set_cancel(orr_plant *plant, const volatile int *cancel) {
    orr_team_set_cancel(orr_plant_team(plant), cancel);
}
