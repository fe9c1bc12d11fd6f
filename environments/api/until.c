/* The public calls that run until a condition. A model never changes, so the condition is compiled as the
 * only test of a model of its own, which has the same cells. */
#include "environments/api/steered.h"
#include "environments/model/arrays.h"
#include "environments/model/conditions/conditions.h"
#include "environments/model/continuous/dynamics.h"
#include "environments/model/sets.h"
#include "environments/runtime/team.h"
#include "environments/runtime/ticks.h"

#include <orrery/steer.h>

enum {
    READABLE = ORR_KIND(PARAMETER) | ORR_KIND(VARIABLE) | ORR_KIND(READING) | ORR_KIND(SIGNAL) |
               ORR_KIND(CONTINUOUS) | ORR_KIND(EQUATION),
};

typedef struct {
    const orr_model *model;
    orr_ir *ir;
} reading;

static orr_ref import_value(const reading *self, const orr_symbol *symbol) {
    orr_ref value = ORR_NO_REF;
    if (symbol && READABLE & 1U << symbol->kind && symbol->value != ORR_NO_REF)
        orr_ir_import(self->ir, self->model->ir, &symbol->value, 1, NULL, NULL, &value);
    return value;
}

static orr_ref resolve(void *data, const char *name) {
    const reading *self = data;
    return g_str_equal(name, "time") ? orr_ir_load(self->ir, ORR_SPACE_CELL, 0)
                                     : import_value(self, orr_model_find(self->model, 0, name));
}

static const orr_dimensions *find_array(void *data, const char *name) {
    const orr_symbol *head = orr_model_find(((const reading *)data)->model, 0, name);
    return head && head->array ? &head->array->dimensions : NULL;
}

static orr_ref find_member(void *data, const orr_dimensions *array, uint32_t position) {
    return import_value(data, ((const orr_symbol_array *)array)->elements[position]);
}

static bool find_label(void *data, const char *name, orr_label *label) {
    return orr_model_find_label(((const reading *)data)->model, 0, name, label);
}

static void offer(void *data, orr_nearest *nearest) {
    orr_nearest_offer(nearest, "time");
    orr_offer_names(((const reading *)data)->model, 0, READABLE, nearest);
}

static orr_model *new_side_model(const orr_model *model, const char *condition) {
    orr_model *side = orr_model_new_empty(orr_spec_new_text(condition ? condition : ""));
    orr_spec_locate(side->source, (orr_place){g_intern_static_string("until"), 1, 1}, ORR_NOWHERE);
    ORR_EACH(symbol, &model->by_cell)
        *orr_array_push(&side->by_cell) = *symbol;
    side->continuous = orr_model_own(side, g_new0(struct orr_continuous_model, 1), g_free);
    side->continuous->rhs_set =
        (orr_rhs_set){side->ir, &side->program_cache, model->continuous->rhs_set.motion, model};
    orr_model_own(side, &side->continuous->rhs_set, (GDestroyNotify)orr_rhs_set_clear);
    return side;
}

static orr_model *compile_condition(const orr_model *model, const char *condition, GError **error) {
    g_autoptr(orr_model) side = new_side_model(model, condition);
    g_autoptr(GError) problems = NULL;
    orr_compiler compiler = {side, &problems};
    const orr_spec *text = side->source;
    orr_expr_scope scope = {.ir = side->ir,
                            .data = &(reading){model, side->ir},
                            .resolve = resolve,
                            .offer = offer,
                            .array = find_array,
                            .member = find_member,
                            .label = find_label};
    orr_ref truth = orr_expr_parse(&scope, orr_spec_text(text), orr_spec_place(text), &problems);
    if (truth != ORR_NO_REF && orr_ir_node(side->ir, truth)->type != ORR_TYPE_BOOL)
        orr_reject(&compiler, text, "'%s' is a number, and not a condition; compare it with something",
                   condition);
    if (!problems)
        orr_condition_new(&compiler, truth, text);
    orr_error_merge(error, problems);
    return problems ? NULL : g_steal_pointer(&side);
}

orr_run_status orr_env_run_until(orr_env *env, const char *condition, double until, bool *met,
                                 GError **error) {
    orr_run *run = orr_run_of(env);
    *met = false;
    g_autoptr(orr_model) side =
        orr_run_may_advance(run, error) ? compile_condition(run->model, condition, error) : NULL;
    if (!side)
        return ORR_RUN_FAILED;
    uint32_t watcher = orr_condition_await(run, side);
    orr_run_status status = orr_env_run(env, until, error);
    *met = status && run->team->awaited_holds;
    orr_condition_end_await(run, watcher);
    return status;
}

/* The earliest time at which lanes can pause, with the instant at `time` behind them. */
static double pause_after(const orr_model *model, double time) {
    enum { CLEAR_OF_ROUNDING = 16 };
    double after = time + CLEAR_OF_ROUNDING * orr_rounding(time) + DBL_MIN;
    return model->facts.dt > 0 ? ceil(after / model->facts.dt) * model->facts.dt : after;
}

/* Runs a fork of a lane. If that meets the condition, it sets `*met` and brings `*until` forward. A failure
 * of the run is left for the lane itself to meet. */
static bool look_ahead(orr_run *lane, const orr_model *side, double *until, double *met, GError **error) {
    g_autoptr(orr_env) fork = orr_env_fork(&lane->timeline.root, error);
    if (!fork)
        return false;
    orr_run *run = orr_run_of(fork);
    run->team->options.row = NULL;
    orr_team_set_cancel(run->team, lane->team->options.cancel);
    uint32_t watcher = orr_condition_await(run, side);
    bool holds_now = run->team->awaited_holds;
    if (holds_now || (orr_env_run(fork, *until, NULL) && run->team->awaited_holds)) {
        *met = orr_run_time(run);
        *until = holds_now ? *met : fmin(*until, pause_after(run->model, *met));
    }
    orr_condition_end_await(run, watcher);
    return true;
}

bool orr_plant_run_until(orr_plant *plant, const char *condition, double until, double *met, GError **error) {
    orr_team *team = orr_plant_team_at_rest(plant);
    g_autoptr(orr_model) side =
        orr_plant_is_idle(plant, error) ? compile_condition(team->model, condition, error) : NULL;
    if (!side)
        return false;
    if (until == INFINITY && team->model->facts.duration == INFINITY)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "the model has no duration; give a time at which to stop waiting");
    double began = orr_plant_time(plant);
    for (uint32_t lane = 0; lane < team->count; lane++)
        met[lane] = NAN;
    for (orr_run *run = team->runs; run < team->runs + team->count; run++)
        if (orr_run_is_live(run) && !orr_run_is_halted(run, NULL) &&
            !look_ahead(run, side, &until, &met[run->lane], error))
            return false;
    bool well = orr_run_is_halted(team->runs, NULL) || orr_plant_run(plant, until, error);
    double now = orr_plant_time(plant);
    for (uint32_t lane = 0; lane < team->count; lane++)
        if (met[lane] > now || (met[lane] == now && now > began))
            met[lane] = NAN;
    return well;
}
