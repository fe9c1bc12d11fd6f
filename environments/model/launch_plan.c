#include "environments/model/launch_plan.h"

#include "environments/model/expression.h"
#include "environments/model/tables.h"
#include <orrery/limits.h>

static void launch_plan_free(void *data) {
    orr_launch_plan *launch = data;
    ORR_EACH(plan, &launch->shifts)
        g_free(plan->pairs.at);
    ORR_EACH(plan, &launch->starts)
        g_free(plan->times.at);
    g_free(launch->initials.at);
    g_free(launch->shifts.at);
    g_free(launch->interventions.at);
    g_free(launch->starts.at);
    g_free(launch->triggers.at);
    g_free(launch);
}

void orr_launch_plan_init(orr_compiler *compiler) {
    compiler->model->launch = orr_model_own(compiler->model, g_new0(orr_launch_plan, 1), launch_plan_free);
}

void orr_initial_apply(const orr_initial *of, orr_timeline *timeline, double value) {
    const orr_symbol *symbol = of->symbol;
    orr_env *env = orr_timeline_env(timeline, symbol->scope);
    if (symbol->kind == ORR_SYMBOL_RESOURCE)
        orr_resource_set_capacity(env, (orr_resource){symbol->index}, value);
    else if (of->capacity)
        (symbol->kind == ORR_SYMBOL_TANK ? orr_tank_set_capacity
                                         : orr_store_set_capacity)(timeline, symbol->index, value);
    else if (symbol->kind != ORR_SYMBOL_TANK)
        orr_cell_set(timeline, symbol->cell, value);
    else if (!orr_tank_try_change(env, (orr_tank){symbol->index}, value))
        orr_timeline_fail(timeline, ORR_ERROR_SCENARIO, of->value->place,
                          "the initial level of '%s' must lie between 0 and its capacity", symbol->name);
}

void orr_launch_plan_add_initial(orr_compiler *compiler, const orr_symbol *symbol, bool capacity,
                                 const orr_formula *value) {
    orr_initial each = {symbol, capacity, value};
    double constant = 0;
    if (orr_ir_is_constant(compiler->model->ir, value->value, &constant))
        orr_initial_apply(&each, compiler->model->timeline, constant);
    else
        *orr_array_push(&compiler->model->launch->initials) = each;
}

/* A time or a length, which is fixed for a run and cannot be negative. */
static const orr_formula *compile_span(orr_compiler *compiler, uint32_t scope, const char *owner,
                                       uint32_t position, const orr_spec *text) {
    g_autofree char *site =
        g_strdup_printf("%s.%s.%u", owner, orr_spec_key(text) ? orr_spec_key(text) : "item", position);
    const orr_formula *formula = orr_compile_fixed(compiler, scope, site, text);
    double value = 0;
    if (formula && orr_ir_is_constant(compiler->model->ir, formula->value, &value) && !(value >= 0))
        orr_reject(compiler, text, "'%s' must be 0 or more", orr_spec_text(text));
    return formula;
}

static orr_lane_set compile_lanes(orr_compiler *compiler, uint32_t scope, const orr_spec *owner) {
    const orr_spec *listed = orr_spec_get(owner, "lanes");
    if (!listed)
        return (orr_lane_set){0};
    const orr_model *model = compiler->model;
    double runs = model->runs > 0 && !orr_scope_key(model, 0, "precision") ? model->runs : INFINITY;
    orr_lane_set lanes = {
        orr_model_own(compiler->model, g_new0(double, orr_spec_length(listed) + 1), g_free)};
    ORR_EACH_LISTED(item, listed) {
        double *number = &lanes.numbers[lanes.count++];
        if (orr_compile_constant(compiler, scope, item, number) &&
            !(*number >= 0 && *number < runs && *number == floor(*number)))
            orr_reject(compiler, item, "there is no run %s; runs are numbered from 0", orr_spec_text(item));
    }
    return lanes;
}

static bool is_zero(const orr_model *model, const orr_formula *formula) {
    double value = 0;
    return !formula || (orr_ir_is_constant(model->ir, formula->value, &value) && value == 0);
}

/* A repeating schedule begins as its last shift left it. NULL if the schedule does not say. */
static const orr_formula *capacity_at_start(const orr_model *model, const orr_shift_plan *plan) {
    if (!plan->pairs.length)
        return NULL;
    if (is_zero(model, plan->pairs.at[0]))
        return plan->pairs.at[1];
    return is_zero(model, plan->period) ? NULL : plan->pairs.at[plan->pairs.length - 1];
}

static void compile_pairs(orr_compiler *compiler, orr_shift_plan *plan, const orr_spec *schedule) {
    const char *name = orr_symbol_short_name(compiler->model, plan->resource);
    const char *wanted = "a schedule is a list of pairs, [[time, capacity], ...], or {table: name}";
    if (schedule && orr_spec_kind_of(schedule) != ORR_SPEC_LIST &&
        !orr_spec_says(plan->resource->spec, "schedule", "")) {
        orr_reject(compiler, schedule, "%s", wanted);
        return;
    }
    ORR_SPEC_EACH(pair, schedule) {
        if (orr_spec_kind_of(pair) != ORR_SPEC_LIST || orr_spec_length(pair) != 2) {
            orr_reject(compiler, pair, "%s", wanted);
            continue;
        }
        ORR_SPEC_EACH(text, pair) {
            const orr_formula *formula =
                compile_span(compiler, plan->resource->scope, name, plan->pairs.length, text);
            *orr_array_push(&plan->pairs) = formula;
        }
    }
}

static const orr_formula *constant_at(orr_compiler *compiler, double value, const orr_spec *written) {
    return orr_formula_new(compiler, orr_ir_constant(compiler->model->ir, value), orr_spec_place(written));
}

static int compare_times(const void *a, const void *b, void *times) {
    double first = ((const double *)times)[*(const uint32_t *)a];
    double second = ((const double *)times)[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

/* The positions of the times, from the earliest; ties keep their order. */
static uint32_t *in_order(const double *times, size_t count) {
    uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, compare_times, (void *)times);
    return order;
}

/* A repeating rota may begin at any hour, and a last row that only closes its cycle is left out. One that
 * does not repeat begins as its rows from before time 0 left it. */
static void compile_rota(orr_compiler *compiler, orr_shift_plan *plan, const orr_spec *schedule) {
    const orr_symbol *owner = NULL;
    const orr_table *rota = orr_compile_curve(compiler, plan->resource->scope, schedule, &owner);
    if (!rota)
        return;
    if (!rota->has_y || !rota->sorted || !rota->nonnegative) {
        orr_reject(compiler, schedule,
                   "a rota needs rising times as its x, and capacities of 0 or more as its y");
        return;
    }
    if (!plan->period && rota->period)
        plan->period = constant_at(compiler, rota->period, schedule);
    double period = 0, span = rota->x[rota->count - 1] - rota->x[0];
    bool wraps = plan->period && orr_ir_is_constant(compiler->model->ir, plan->period->value, &period) &&
                 period > 0 && span <= period;
    size_t count = rota->count - (wraps && span == period);
    g_autofree double *times = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        times[i] = wraps ? rota->x[i] - period * floor(rota->x[i] / period) : fmax(rota->x[i], 0);
    g_autofree uint32_t *order = in_order(times, count);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && times[order[i + 1]] == times[order[i]])
            continue;
        *orr_array_push(&plan->pairs) = constant_at(compiler, times[order[i]], schedule);
        *orr_array_push(&plan->pairs) = constant_at(compiler, rota->y[order[i]], schedule);
    }
}

void orr_launch_plan_add_shifts(orr_compiler *compiler, const orr_symbol *resource) {
    const char *name = orr_symbol_short_name(compiler->model, resource);
    const orr_spec *schedule = orr_spec_get(resource->spec, "schedule");
    orr_shift_plan plan = {resource, .period = compile_span(compiler, resource->scope, name, 0,
                                                            orr_spec_get(resource->spec, "repeat"))};
    bool is_rota = orr_spec_get(schedule, "table") && orr_spec_length(schedule) == 1;
    (is_rota ? compile_rota : compile_pairs)(compiler, &plan, schedule);
    const orr_formula *first = *compiler->error ? NULL : capacity_at_start(compiler->model, &plan);
    if (first && !orr_spec_get(resource->spec, "capacity"))
        orr_launch_plan_add_initial(compiler, resource, true, first);
    if (plan.pairs.length)
        *orr_array_push(&compiler->model->launch->shifts) = plan;
    else if (plan.period && !is_rota)
        orr_reject(compiler, resource->spec, "'%s' has repeat but no schedule to repeat", name);
}

static void check_profile(orr_compiler *compiler, const orr_spec *spec) {
    const orr_spec *over = orr_spec_get(spec, "over");
    if (orr_spec_says(spec, "profile", "ramp") && !over)
        orr_reject(compiler, spec, "a ramp needs its length; add 'over'");
    if (orr_spec_says(spec, "profile", "step") && over)
        orr_reject(compiler, over, "a step takes no time; write 'profile: ramp', or remove 'over'");
    if (!orr_spec_says(spec, "action", "start") && !orr_spec_get(spec, "value"))
        orr_reject(compiler, spec, "an intervention needs a 'value'");
    if (orr_spec_says(spec, "action", "start") && (over || orr_spec_get(spec, "value")))
        orr_reject(compiler, spec, "starting a process takes no 'value' or 'over'");
}

/* What an intervention changes or starts; NULL after a problem. */
static const orr_symbol *compile_target(orr_compiler *compiler, const orr_context *context,
                                        const orr_spec *spec, const char *name) {
    const orr_spec *target = orr_spec_get(spec, "target");
    if (orr_spec_says(spec, "action", "start"))
        return orr_compiler_find(compiler, context->scope, name, orr_spec_place(target), ORR_KIND(PROCESS));
    orr_ref named = orr_compile_assignee(compiler, context, name, orr_spec_place(target));
    double number = 0;
    if (named == ORR_NO_REF)
        return NULL;
    if (orr_ir_is_constant(compiler->model->ir, named, &number) && number >= 0)
        return compiler->model->symbols.at[(uint32_t)number];
    orr_reject(compiler, target, "an intervention's target must be the same in every run");
    return NULL;
}

const orr_symbol *orr_launch_plan_add_intervention(orr_compiler *compiler, uint32_t scope,
                                                   const orr_spec *spec, const char *target,
                                                   uint32_t position) {
    check_profile(compiler, spec);
    g_autofree char *site = g_strdup_printf("%s.intervention.%u", target ?: "", position);
    const orr_context context = {scope, .site = site};
    const char *origin = orr_spec_text(orr_spec_get(spec, "origin"));
    orr_intervention made = {
        .scope = scope,
        .target = compile_target(compiler, &context, spec, target),
        .action = orr_spec_says(spec, "action", "shift") ? ORR_SHIFT : ORR_SET,
        .at = compile_span(compiler, scope, site, 0, orr_spec_get(spec, "at")),
        .value = orr_compile_formula(compiler, &context, orr_spec_get(spec, "value")),
        .over = compile_span(compiler, scope, site, 0, orr_spec_get(spec, "over")),
        .origin = origin ? origin : "intervention",
        .id = orr_spec_text(orr_spec_get(spec, "id")),
        .lanes = compile_lanes(compiler, scope, spec),
    };
    if (orr_spec_says(spec, "action", "scale"))
        made.action = ORR_SCALE;
    *orr_array_push(&compiler->model->launch->interventions) = made;
    return made.target;
}

/* Those before time 0 start nothing. */
static void list_arrivals(orr_model *model, orr_start_plan *plan, const double *times, size_t count) {
    plan->rows = orr_model_own(model, in_order(times, count), g_free);
    plan->arrivals = orr_model_own(model, g_new(double, count), g_free);
    for (size_t i = 0; i < count; i++) {
        plan->rows[plan->arrival_count] = plan->rows[i];
        plan->arrivals[plan->arrival_count] = times[plan->rows[i]];
        plan->arrival_count += times[plan->rows[i]] >= 0;
    }
}

static void compile_numbers(orr_compiler *compiler, orr_start_plan *plan, const orr_spec *column) {
    size_t count = 0;
    const double *times = orr_spec_numbers(column, &count);
    if (count)
        list_arrivals(compiler->model, plan, times, count);
    if (plan->arrival_count < count)
        orr_reject(compiler, column, "a start comes before time 0");
}

static void compile_table(orr_compiler *compiler, orr_start_plan *plan, const orr_spec *start) {
    const orr_symbol *table = NULL;
    if (!orr_compile_curve(compiler, plan->process->scope, start, &table))
        return;
    size_t count = 0;
    const double *times = orr_spec_numbers(orr_spec_get(table->spec, "x"), &count);
    list_arrivals(compiler->model, plan, times, count);
    const orr_spec *locals = orr_spec_get(plan->process->spec, "locals");
    const double **columns = orr_model_take(compiler->model, const double *, orr_spec_length(locals) + 1);
    ORR_SPEC_EACH(local, locals)
        if ((columns[plan->local_count++] = orr_compile_column(compiler, table, local)))
            plan->columns = columns;
}

void orr_launch_plan_add_starts(orr_compiler *compiler, const orr_symbol *process) {
    const orr_spec *start = orr_spec_get(process->spec, "start"),
                   *count = orr_spec_get(process->spec, "count");
    const char *name = orr_symbol_short_name(compiler->model, process);
    if (!start) {
        if (count)
            orr_reject(compiler, count,
                       "'count' says how many start, but '%s' has no 'start'; add 'start: 0'", name);
        return;
    }
    double priority = 0;
    const orr_spec *given = orr_spec_get(process->spec, "priority");
    if (orr_compile_constant(compiler, process->scope, given, &priority) &&
        !(priority >= ORR_MIN_PRIORITY && priority <= ORR_MAX_PRIORITY && priority == floor(priority))) {
        orr_reject(compiler, given, "a priority is a whole number from %d to %d", ORR_MIN_PRIORITY,
                   ORR_MAX_PRIORITY);
        return;
    }
    orr_start_plan plan = {process, .count = compile_span(compiler, process->scope, name, 0, count),
                           .priority = (int)priority,
                           .lanes = compile_lanes(compiler, process->scope, process->spec)};
    bool is_table = orr_spec_kind_of(start) == ORR_SPEC_MAP;
    (is_table ? compile_table : compile_numbers)(compiler, &plan, start);
    ORR_EACH_LISTED(time, is_table ? NULL : start) {
        const orr_formula *formula = compile_span(compiler, process->scope, name, plan.times.length, time);
        *orr_array_push(&plan.times) = formula;
    }
    *orr_array_push(&compiler->model->launch->starts) = plan;
}
