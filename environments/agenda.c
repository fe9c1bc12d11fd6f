#include "environments/agenda.h"

#include <gsl/gsl_sort.h>
#include <orrery/limits.h>

typedef ORR_ARRAY(const orr_formula *) formula_list;

/* The runs that something applies to. */
typedef struct {
    double *numbers; /* NULL for all */
    size_t count;
} lane_set;

typedef struct {
    const orr_symbol *symbol;
    bool capacity;
    const orr_formula *value;
} initial;

typedef struct {
    const orr_symbol *resource;
    formula_list pairs; /* a time, then a capacity */
    const orr_formula *period;
} shift_plan;

typedef struct {
    uint32_t scope;
    const orr_symbol *target;
    orr_action action;
    const orr_formula *at, *value, *over;
    const char *origin;
    lane_set lanes;
} intervention;

typedef struct {
    const orr_symbol *process;
    formula_list times;
    double *arrivals; /* or, from a table, rising times that are scheduled one at a time */
    size_t arrival_count;
    const orr_formula *count;
    int priority;
    lane_set lanes;
} start_plan;

typedef struct {
    uint32_t test, kind;
} trigger;

struct orr_agenda {
    ORR_ARRAY(initial) initials;
    ORR_ARRAY(shift_plan) shifts;
    ORR_ARRAY(intervention) interventions;
    ORR_ARRAY(start_plan) starts;
    ORR_ARRAY(trigger) triggers;
};

static void agenda_free(void *data) {
    orr_agenda *agenda = data;
    ORR_EACH(plan, &agenda->shifts)
        g_free(plan->pairs.at);
    ORR_EACH(plan, &agenda->starts)
        g_free(plan->times.at);
    g_free(agenda->initials.at);
    g_free(agenda->shifts.at);
    g_free(agenda->interventions.at);
    g_free(agenda->starts.at);
    g_free(agenda->triggers.at);
    g_free(agenda);
}

void orr_agenda_init(orr_compiler *compiler) {
    compiler->model->agenda = orr_model_own(compiler->model, g_new0(orr_agenda, 1), agenda_free);
}

static void set_initial(orr_run *run, const initial *of, double value) {
    const orr_symbol *symbol = of->symbol;
    orr_env *env = orr_timeline_env(&run->line, symbol->scope);
    if (symbol->kind == ORR_SYMBOL_RESOURCE)
        orr_resource_set_capacity(env, (orr_resource){symbol->index}, value);
    else if (of->capacity)
        (symbol->kind == ORR_SYMBOL_TANK ? orr_tank_set_capacity
                                         : orr_store_set_capacity)(&run->line, symbol->index, value);
    else if (symbol->kind != ORR_SYMBOL_TANK)
        orr_cell_set(&run->line, symbol->cell, value);
    else if (!orr_tank_try_change(env, (orr_tank){symbol->index}, value))
        orr_timeline_fail(&run->line, ORR_ERROR_SCENARIO, of->value->place,
                          "the initial level of '%s' must lie between 0 and its capacity", symbol->name);
}

void orr_agenda_add_initial(orr_compiler *compiler, const orr_symbol *symbol, bool capacity,
                            const orr_formula *value) {
    initial each = {symbol, capacity, value};
    double constant = 0;
    if (orr_ir_is_constant(compiler->model->ir, value->value, &constant))
        set_initial(compiler->model->prototype, &each, constant);
    else
        *orr_array_push(&compiler->model->agenda->initials) = each;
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

static lane_set compile_lanes(orr_compiler *compiler, uint32_t scope, const orr_spec *owner) {
    const orr_spec *listed = orr_spec_get(owner, "lanes");
    if (!listed)
        return (lane_set){0};
    double runs = INFINITY;
    if (!orr_scope_key(compiler->model, 0, "precision"))
        orr_compile_constant(compiler, 0, orr_scope_key(compiler->model, 0, "runs"), &runs);
    lane_set lanes = {orr_model_own(compiler->model, g_new0(double, orr_spec_length(listed) + 1), g_free)};
    ORR_EACH_LISTED(item, listed) {
        double *number = &lanes.numbers[lanes.count++];
        if (orr_compile_constant(compiler, scope, item, number) &&
            !(*number >= 0 && *number < runs && *number == floor(*number)))
            orr_reject(compiler, item, "there is no run %s; runs are numbered from 0", orr_spec_text(item));
    }
    return lanes;
}

void orr_agenda_add_shifts(orr_compiler *compiler, const orr_symbol *resource) {
    const char *name = orr_symbol_short_name(compiler->model, resource);
    shift_plan plan = {resource, .period = compile_span(compiler, resource->scope, name, 0,
                                                        orr_spec_get(resource->spec, "repeat"))};
    ORR_SPEC_EACH(pair, orr_spec_get(resource->spec, "schedule")) {
        if (orr_spec_kind_of(pair) != ORR_SPEC_LIST || orr_spec_length(pair) != 2) {
            orr_reject(compiler, pair, "a schedule is a list of pairs: [[time, capacity], ...]");
            continue;
        }
        ORR_SPEC_EACH(text, pair) {
            const orr_formula *formula =
                compile_span(compiler, resource->scope, name, plan.pairs.length, text);
            *orr_array_push(&plan.pairs) = formula;
        }
    }
    if (plan.pairs.length)
        *orr_array_push(&compiler->model->agenda->shifts) = plan;
    else if (plan.period)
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
                                        const orr_spec *spec) {
    const orr_spec *target = orr_spec_get(spec, "target");
    if (orr_spec_says(spec, "action", "start"))
        return orr_compiler_find(compiler, context->scope, orr_spec_text(target), orr_spec_place(target),
                                 ORR_KIND(PROCESS));
    orr_ref named = orr_compile_assignee(compiler, context, orr_spec_text(target), orr_spec_place(target));
    double number = 0;
    if (named == ORR_NO_REF)
        return NULL;
    if (orr_ir_is_constant(compiler->model->ir, named, &number) && number >= 0)
        return compiler->model->symbols.at[(uint32_t)number];
    orr_reject(compiler, target, "an intervention's target must be the same in every run");
    return NULL;
}

void orr_agenda_add_intervention(orr_compiler *compiler, uint32_t scope, const orr_spec *spec,
                                 uint32_t position) {
    check_profile(compiler, spec);
    const orr_spec *target = orr_spec_get(spec, "target");
    g_autofree char *site =
        g_strdup_printf("%s.intervention.%u", target ? orr_spec_text(target) : "", position);
    const orr_context context = {scope, .site = site};
    const char *origin = orr_spec_text(orr_spec_get(spec, "origin"));
    intervention made = {
        .scope = scope,
        .target = compile_target(compiler, &context, spec),
        .action = orr_spec_says(spec, "action", "shift") ? ORR_SHIFT : ORR_SET,
        .at = compile_span(compiler, scope, site, 0, orr_spec_get(spec, "at")),
        .value = orr_compile_formula(compiler, &context, orr_spec_get(spec, "value")),
        .over = compile_span(compiler, scope, site, 0, orr_spec_get(spec, "over")),
        .origin = origin ? origin : "intervention",
        .lanes = compile_lanes(compiler, scope, spec),
    };
    if (orr_spec_says(spec, "action", "scale"))
        made.action = ORR_SCALE;
    *orr_array_push(&compiler->model->agenda->interventions) = made;
}

static void compile_arrivals(orr_compiler *compiler, start_plan *plan, const orr_spec *column) {
    const double *times = orr_spec_numbers(column, &plan->arrival_count);
    if (!plan->arrival_count)
        return;
    plan->arrivals =
        orr_model_own(compiler->model, g_memdup2(times, plan->arrival_count * sizeof *times), g_free);
    gsl_sort(plan->arrivals, 1, plan->arrival_count);
    if (!(plan->arrivals[0] >= 0))
        orr_reject(compiler, column, "the first start, at %g, comes before time 0", plan->arrivals[0]);
}

void orr_agenda_add_starts(orr_compiler *compiler, const orr_symbol *process) {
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
    start_plan plan = {process, .count = compile_span(compiler, process->scope, name, 0, count),
                       .priority = (int)priority,
                       .lanes = compile_lanes(compiler, process->scope, process->spec)};
    compile_arrivals(compiler, &plan, start);
    ORR_EACH_LISTED(time, start) {
        const orr_formula *formula = compile_span(compiler, process->scope, name, plan.times.length, time);
        *orr_array_push(&plan.times) = formula;
    }
    *orr_array_push(&compiler->model->agenda->starts) = plan;
}

void orr_agenda_add_trigger(orr_compiler *compiler, uint32_t scope, const orr_spec *spec, uint32_t kind) {
    uint32_t test = orr_compile_condition(compiler, &(orr_context){scope}, orr_spec_get(spec, "when"));
    *orr_array_push(&compiler->model->agenda->triggers) = (trigger){test, kind};
}

void orr_agenda_initialise(orr_run *run) {
    ORR_EACH(each, &run->model->agenda->initials)
        set_initial(run, each, orr_formula_value(run, each->value, NULL));
}

static bool applies(lane_set lanes, const orr_run *run) {
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.numbers[i] == (double)run->keys.number)
            return true;
    return !lanes.numbers;
}

static double span_value(orr_run *run, const orr_formula *formula, double fallback) {
    double value = formula ? orr_formula_value(run, formula, NULL) : fallback;
    if (!formula || value >= 0)
        return value;
    orr_timeline_fail(&run->line, ORR_ERROR_RUN, formula->place, "this came to %g, but must be 0 or more",
                      value);
    return fallback;
}

static void launch_shifts(orr_run *run, const shift_plan *plan) {
    size_t count = plan->pairs.length / 2;
    g_autofree orr_sample *shifts = g_new(orr_sample, count);
    for (size_t i = 0; i < count; i++) {
        shifts[i].time = span_value(run, plan->pairs.at[2 * i], 0);
        shifts[i].value = span_value(run, plan->pairs.at[2 * i + 1], 0);
    }
    orr_resource_schedule(orr_timeline_env(&run->line, plan->resource->scope),
                          (orr_resource){plan->resource->index}, shifts, count,
                          span_value(run, plan->period, 0));
}

/* Each instance draws its own start time. */
static void start_instances(orr_run *run, const start_plan *plan, const orr_formula *delay) {
    double count = span_value(run, plan->count, 1);
    if (count != floor(count) || count > ORR_MAX_PROCESSES) {
        orr_timeline_fail(&run->line, ORR_ERROR_LIMIT, plan->count->place,
                          "'count' must be a whole number up to %d, not %g", ORR_MAX_PROCESSES, count);
        return;
    }
    for (uint32_t i = 0; i < (uint32_t)count && !run->line.failure; i++)
        orr_kind_start_at(&run->line, plan->process->index, NULL,
                          orr_timeline_now(&run->line) + span_value(run, delay, 0), plan->priority);
}

static void post_arrival(orr_run *run, const start_plan *plan, size_t index) {
    orr_tag tag = {ORR_POSTED_ARRIVAL, (uint32_t)(plan - run->model->agenda->starts.at)};
    if (index < plan->arrival_count)
        orr_timeline_post(orr_timeline_env(&run->line, plan->process->scope), tag, (double)index,
                          run->origin + plan->arrivals[index], plan->priority);
}

void orr_agenda_launch(orr_run *run, const bool *moved) {
    const orr_agenda *agenda = run->model->agenda;
    ORR_EACH(plan, &agenda->shifts)
        launch_shifts(run, plan);
    ORR_EACH(each, &agenda->interventions)
        if (applies(each->lanes, run))
            orr_timeline_post(orr_timeline_env(&run->line, each->scope),
                              (orr_tag){ORR_POSTED_INTERVENTION, (uint32_t)(each - agenda->interventions.at)},
                              0, run->origin + span_value(run, each->at, 0), 0);
    ORR_EACH(plan, &agenda->starts) {
        if (!applies(plan->lanes, run) || (moved && moved[plan->process->index]))
            continue;
        ORR_EACH(time, &plan->times)
            start_instances(run, plan, *time);
        post_arrival(run, plan, 0);
    }
    ORR_EACH(each, &agenda->triggers)
        orr_trigger_arm(run, each->test, each->kind);
}

static void intervene(orr_run *run, const intervention *each) {
    if (each->target->kind == ORR_SYMBOL_PROCESS) {
        orr_kind_start(&run->line, each->target->index, NULL);
        return;
    }
    double amount = orr_formula_value(run, each->value, NULL);
    orr_run_assign_logged(run, each->target, each->action, amount, span_value(run, each->over, 0),
                          each->origin);
}

void orr_agenda_fire(orr_run *run, orr_tag event, double value) {
    const orr_agenda *agenda = run->model->agenda;
    if (event.kind == ORR_POSTED_INTERVENTION) {
        intervene(run, &agenda->interventions.at[event.id]);
    } else if (value >= 0 && value < (double)agenda->starts.at[event.id].arrival_count) {
        start_instances(run, &agenda->starts.at[event.id], NULL);
        post_arrival(run, &agenda->starts.at[event.id], (size_t)value + 1);
    }
}

bool orr_agenda_accepts(const orr_model *model, orr_tag event) {
    return (event.kind == ORR_POSTED_INTERVENTION && event.id < model->agenda->interventions.length) ||
           (event.kind == ORR_POSTED_ARRIVAL && event.id < model->agenda->starts.length);
}
