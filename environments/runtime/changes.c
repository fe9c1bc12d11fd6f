/* Sets, shifts, scales and ramps whatever can be assigned. A variable ramps along a line that the timeline
 * keeps, and an operator's parameter from tick to tick. An event on each tick brings a ramp to those who
 * cannot follow it themselves: the plant and monitors for a variable, and the watchers of a parameter's cell.
 */
#include "environments/runtime/changes.h"
#include "core/math.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/checks.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/names.h"
#include "environments/runtime/plan_events.h"
#include "environments/runtime/team.h"
#include "environments/runtime/values.h"

enum { LEAST_RAMP_STEPS = 100 };

const orr_layout orr_pending_layout = {
    ORR_RECORD(orr_pending, ORR_FIELD_UNSAVED(orr_pending, symbol, orr_u32_layout),
               ORR_FIELD(orr_pending, cell, orr_u32_layout), ORR_FIELD(orr_pending, action, orr_u8_layout),
               ORR_FIELD(orr_pending, live, orr_u8_layout), ORR_FIELD(orr_pending, ramping, orr_u8_layout),
               ORR_FIELD(orr_pending, value, orr_f64_layout), ORR_FIELD(orr_pending, over, orr_f64_layout),
               ORR_FIELD(orr_pending, from, orr_f64_layout), ORR_FIELD(orr_pending, start, orr_f64_layout),
               ORR_FIELD_UNSAVED(orr_pending, next, orr_u32_layout))};

static const orr_symbol *assigned(const orr_symbol *target) {
    return target->setting ? target->setting : target;
}

static double value_of(orr_run *run, const orr_symbol *target) {
    return target->kind == ORR_SYMBOL_SETTING ? orr_engine_parameter(run->engine, run->lane, target->index)
                                              : orr_run_pull(run, target->cell);
}

static bool is_pending(const orr_run *run, uint32_t parameter) {
    return parameter < run->effective_ticks.length && run->effective_ticks.at[parameter].set &&
           (double)orr_engine_tick(run->engine) <= run->effective_ticks.at[parameter].tick;
}

double orr_run_read(orr_run *run, uint32_t cell) {
    double output = orr_run_pull(run, cell);
    const orr_symbol *symbol = cell < run->model->by_cell.length ? run->model->by_cell.at[cell] : NULL;
    if (!symbol || !symbol->setting)
        return output;
    const orr_plant_part *plant = run->model->plant;
    const orr_graph_parameter *parameters = plant->graph->parameters.at;
    uint32_t value = symbol->setting->index, force = value + 1; /* a schedule's only other parameter */
    if (force == plant->settings.length || parameters[force].owner != parameters[value].owner)
        return is_pending(run, value) ? value_of(run, symbol->setting) : output;
    if (!(is_pending(run, value) || is_pending(run, force)) || plant->settings.at[value].live ||
        plant->settings.at[force].live)
        return output;
    double forced = orr_engine_parameter(run->engine, run->lane, force);
    return isnan(forced) ? value_of(run, symbol->setting) : forced;
}

static orr_effective_tick effective_tick_of(const orr_run *run, const orr_symbol *setting) {
    const orr_graph *graph = run->model->plant->graph;
    uint32_t period = orr_graph_turn(graph, graph->parameters.at[setting->index].owner).period;
    return (orr_effective_tick){(double)orr_engine_tick(run->engine) + period - 1, true};
}

static inline void keep_effective_tick(orr_run *run, const orr_symbol *setting,
                                       orr_effective_tick effective) {
    if (setting->index >= run->effective_ticks.length)
        orr_array_resize(&run->effective_ticks, setting->index + 1);
    run->effective_ticks.at[setting->index] = effective;
}

static void note_effective_tick(orr_run *run, const orr_symbol *setting) {
    keep_effective_tick(run, setting, effective_tick_of(run, setting));
    orr_conditions_reconsider(run);
}

static void write_value(orr_run *run, const orr_symbol *target, double value) {
    if (target->kind == ORR_SYMBOL_SETTING) {
        orr_engine_set_parameter(run->engine, run->lane, target->index, value);
        orr_coupling_check(run);
    }
    if (target->kind == ORR_SYMBOL_CONTINUOUS)
        orr_continuous_assign(run, target->cell, value);
    else if (target->cell != ORR_NO_INDEX)
        orr_cell_set(&run->timeline, target->cell, value);
}

/* A variable that was made during the run has no symbol in the model. */
static orr_symbol stand_in(const orr_run *run, uint32_t cell) {
    bool is_variable = orr_cell_role_of(&run->timeline, cell) == ORR_CELL_VARIABLE;
    return (orr_symbol){orr_name_of(&run->timeline, ORR_NAME_CELL, cell),
                        is_variable ? ORR_SYMBOL_VARIABLE : ORR_SYMBOL_CONTINUOUS, ORR_NO_INDEX,
                        .cell = cell};
}

/* The other events of its time see a ramp after it has moved. */
static void post(orr_run *run, const orr_symbol *target, uint32_t id, double time) {
    orr_timeline_post(orr_timeline_env(&run->timeline, target->scope), (orr_tag){ORR_POSTED_CHANGE, id}, 0,
                      time, run->changes.at[id].ramping ? ORR_MAX_PRIORITY : 0);
}

/* Element 0 heads the chain of spare records, and is never used itself. */
static uint32_t add_pending(orr_run *run, const orr_symbol *target, orr_pending pending) {
    if (!run->changes.length)
        orr_array_resize(&run->changes, 1);
    uint32_t id = run->changes.at[0].next;
    if (id)
        run->changes.at[0].next = run->changes.at[id].next;
    else
        id = (uint32_t)(orr_array_push(&run->changes) - run->changes.at);
    pending.symbol = target->number;
    pending.cell = target->cell;
    pending.live = true;
    run->changes.at[id] = pending;
    return id;
}

static void retire(orr_run *run, uint32_t id) {
    run->changes.at[id] = (orr_pending){.next = run->changes.at[0].next};
    run->changes.at[0].next = id;
}

static uint32_t ramp_of(const orr_run *run, uint32_t cell) {
    return cell < run->ramps.length ? run->ramps.at[cell] : 0;
}

/* With no plant, a power of ten keeps round times on the ramp. */
static double next_tick(const orr_run *run, double over) {
    double step = run->engine ? run->model->facts.dt : orr_pow(10, floor(orr_log10(over / LEAST_RAMP_STEPS)));
    double tick = (floor(orr_run_time(run) / step + 1e-6) + 1) * step;
    return tick > orr_run_time(run) ? tick : INFINITY;
}

static bool has_arrived(const orr_pending *ramp, double elapsed) {
    return elapsed >= ramp->over * (1 - 1e-12);
}

static double ramp_value(const orr_pending *ramp, double elapsed) {
    return has_arrived(ramp, elapsed) ? ramp->value
                                      : ramp->from + (ramp->value - ramp->from) * (elapsed / ramp->over);
}

/* What a change starts from. A parameter's takes effect on the next tick, so that is where its ramp has got
 * to. */
static double value_held(orr_run *run, const orr_symbol *target) {
    uint32_t id = target->kind == ORR_SYMBOL_SETTING ? ramp_of(run, target->cell) : 0;
    if (!id)
        return value_of(run, target);
    double dt = run->model->facts.dt, first_tick = rint(run->changes.at[id].start / dt);
    return ramp_value(&run->changes.at[id], ((double)orr_engine_tick(run->engine) - first_tick) * dt);
}

orr_ramp_goal orr_run_heading(orr_run *run, const orr_symbol *target) {
    target = assigned(target);
    double now = orr_run_time(run), to = value_held(run, target), left = 0;
    uint32_t id = ramp_of(run, target->cell);
    if (target->kind != ORR_SYMBOL_SETTING) {
        const orr_ramp *ramp = orr_ramp_of(orr_timeline_ramps(&run->timeline), target->cell);
        return ramp ? (orr_ramp_goal){ramp->to, fmax(ramp->end, now)} : (orr_ramp_goal){to, now};
    }
    if (id) {
        const orr_pending *ramp = &run->changes.at[id];
        left = ramp->start + ramp->over - orr_run_next_tick(run) * run->model->facts.dt;
        to = ramp->value;
    } else {
        left = orr_engine_ramp_left(run->engine, run->lane, target->index, &to);
    }
    return (orr_ramp_goal){to, now + fmax(left, 0)};
}

static uint32_t add_ramp(orr_run *run, const orr_symbol *target, orr_pending ramp) {
    ramp.ramping = true;
    if (target->cell >= run->ramps.length)
        orr_array_resize(&run->ramps, target->cell + 1);
    return run->ramps.at[target->cell] = add_pending(run, target, ramp);
}

static void end_ramp(orr_run *run, const orr_symbol *target, uint32_t id) {
    retire(run, id);
    if (ramp_of(run, target->cell) == id)
        run->ramps.at[target->cell] = 0;
}

static void ramp_variable(orr_run *run, const orr_symbol *target, double to, double over) {
    double end = orr_timeline_snap(&run->timeline, orr_run_time(run) + over);
    if (!(end > orr_run_time(run)))
        return write_value(run, target, to);
    post(run, target, add_ramp(run, target, (orr_pending){.over = over}), fmin(next_tick(run, over), end));
    orr_cell_ramp(&run->timeline, target->cell, to, end);
}

static orr_symbol target_of(const orr_run *run, const orr_pending *pending) {
    return pending->symbol == ORR_NO_INDEX ? stand_in(run, pending->cell)
                                           : *run->model->symbols.at[pending->symbol];
}

/* A ramp gives way when anything else changes its target. */
static void follow_variable(orr_run *run, const orr_symbol *target, uint32_t id) {
    if (!run->changes.at[id].over) { /* In format 1, this marks when a C condition holds. */
        retire(run, id);
        return orr_cell_probe(&run->timeline, target->cell);
    }
    const orr_ramp *ramp = ramp_of(run, target->cell) == id
                               ? orr_ramp_of(orr_timeline_ramps(&run->timeline), target->cell)
                               : NULL;
    if (ramp && orr_run_time(run) < ramp->end) {
        post(run, target, id, fmin(next_tick(run, run->changes.at[id].over), ramp->end));
        return orr_cell_probe(&run->timeline, target->cell);
    }
    end_ramp(run, target, id);
    if (ramp)
        write_value(run, target, ramp->to);
}

static void ramp_setting(orr_run *run, const orr_symbol *target, double to, double over) {
    double dt = run->model->facts.dt, first = (double)orr_engine_tick(run->engine) * dt;
    orr_pending ramp = {.value = to, .over = over, .from = value_of(run, target), .start = first};
    post(run, target, add_ramp(run, target, ramp), first + dt);
}

static void follow_setting(orr_run *run, const orr_symbol *target, uint32_t id) {
    const orr_pending *ramp = &run->changes.at[id];
    double dt = run->model->facts.dt, ticks = rint((orr_run_time(run) - ramp->start) / dt);
    double value = ramp_value(ramp, ticks * dt);
    bool current = ramp_of(run, target->cell) == id;
    if (current && !has_arrived(ramp, ticks * dt))
        post(run, target, id, ramp->start + (ticks + 1) * dt);
    else
        end_ramp(run, target, id);
    if (current)
        write_value(run, target, value);
}

static bool may_become(orr_run *run, const orr_symbol *target, double value, double over) {
    g_autoptr(GError) error = NULL;
    if (!(over >= 0 && over < INFINITY))
        orr_error_add(&error, ORR_ERROR_RUN, ORR_NOWHERE, "the ramp of '%s' cannot last %g", target->name,
                      over);
    else if (over > 0 && target->kind == ORR_SYMBOL_CONTINUOUS)
        orr_error_add(&error, ORR_ERROR_RUN, ORR_NOWHERE,
                      "'%s' follows its rate and cannot be ramped; ramp something that its rate reads",
                      target->name);
    else if (target->kind == ORR_SYMBOL_SETTING)
        orr_graph_check_parameter(run->model->plant->graph, target->index, value, true, &error);
    orr_run_fail_with(run, error);
    return !error;
}

static double outcome(orr_run *run, const orr_symbol *target, orr_action action, double value) {
    if (action == ORR_SET)
        return value;
    return action == ORR_SHIFT ? value_held(run, target) + value : value_held(run, target) * value;
}

void orr_run_assign(orr_run *run, const orr_symbol *target, orr_action action, double value, double over) {
    target = assigned(target);
    value = outcome(run, target, action, value);
    if ((over != 0 || target->kind == ORR_SYMBOL_SETTING) && !may_become(run, target, value, over))
        return;
    if (ORR_UNLIKELY(run->model->checks) && target->kind != ORR_SYMBOL_CONTINUOUS)
        orr_checks_note_change(run, target, orr_run_heading(run, target).to, value);
    if (ramp_of(run, target->cell)) {
        if (over != 0 && target->kind == ORR_SYMBOL_SETTING)
            write_value(run, target, value_held(run, target));
        run->ramps.at[target->cell] = 0;
    }
    if (over == 0 || !isfinite(value - value_of(run, target))) { /* no line runs to or from NaN or infinity */
        write_value(run, target, value);
        if (target->kind == ORR_SYMBOL_SETTING)
            note_effective_tick(run, target);
    } else if (target->kind != ORR_SYMBOL_SETTING) {
        ramp_variable(run, target, value, over);
    } else if (target->cell != ORR_NO_INDEX) {
        ramp_setting(run, target, value, over);
    } else {
        orr_engine_ramp_parameter(run->engine, run->lane, target->index, value, over);
        orr_coupling_check(run);
    }
}

/* Forcing a schedule, or letting it go, is logged as the change that its output shows. */
static void show_force(orr_run *run, orr_trace *change) {
    g_autofree char *name = g_strndup(change->target, strlen(change->target) - strlen(".force"));
    const orr_symbol *schedule = orr_model_symbol_named(run->model, name);
    if (!schedule || !schedule->setting)
        return;
    double own = value_held(run, schedule->setting);
    change->target = schedule->name;
    change->before = isnan(change->before) ? own : change->before;
    change->value = isnan(change->value) ? own : change->value;
}

void orr_run_assign_planned(orr_run *run, const orr_symbol *target, orr_action action, double value,
                            double over, const char *origin, const char *id) {
    if (run->timeline.tracer) {
        orr_trace change = {.kind = over > 0 ? "ramp" : "step",
                            .target = target->name,
                            .value = outcome(run, assigned(target), action, value),
                            .before = value_held(run, assigned(target)),
                            .origin = origin,
                            .unit = -1,
                            .id = id,
                            .label = id ? "planned" : "",
                            .tick = orr_run_next_tick(run),
                            .duration = over};
        if (target->kind == ORR_SYMBOL_SETTING && g_str_has_suffix(target->name, ".force"))
            show_force(run, &change);
        orr_timeline_trace(&run->timeline, change);
    }
    orr_run_assign(run, target, action, value, over);
}

void orr_run_assign_logged(orr_run *run, const orr_symbol *target, orr_action action, double value,
                           double over, const char *origin) {
    orr_run_assign_planned(run, target, action, value, over, origin, NULL);
}

void orr_change_fire(orr_run *run, uint32_t id) {
    orr_pending pending = run->changes.at[id];
    if (!pending.live)
        return;
    orr_symbol target = target_of(run, &pending);
    if (pending.ramping) {
        (target.kind == ORR_SYMBOL_SETTING ? follow_setting : follow_variable)(run, &target, id);
    } else {
        retire(run, id);
        orr_run_assign_logged(run, &target, pending.action, pending.value, pending.over, "program");
    }
}

static bool can_be_assigned(const orr_symbol *symbol) {
    return ORR_ASSIGNABLE & ~ORR_KIND(SIGNAL) & 1U << assigned(symbol)->kind;
}

static bool refuse_target(const char *name, GError **error) {
    return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                         "'%s' cannot be set: only variables, schedules and operators' parameters can", name);
}

bool orr_symbol_may_be_set(const orr_model *model, uint32_t scope, const char *name, const orr_symbol *symbol,
                           GError **error) {
    return orr_model_may_change(model, scope, name, ORR_ERROR_MISUSE, ORR_NOWHERE, error) &&
           (can_be_assigned(symbol) || refuse_target(name, error));
}

bool orr_run_change(orr_run *run, const orr_symbol *target, const orr_change *change, GError **error) {
    bool is_setting = assigned(target)->kind == ORR_SYMBOL_SETTING;
    if (!(change->after >= 0 && change->over >= 0 && change->over < INFINITY && change->action <= ORR_SCALE))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "a change of '%s' needs a known action, and a delay and a length of 0 or more",
                             target->name);
    if (!is_setting && isnan(change->value))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "'%s' cannot be changed by NaN, which is not a number", target->name);
    if (change->action == ORR_SET && is_setting &&
        !orr_graph_check_parameter(run->model->plant->graph, assigned(target)->index, change->value, true,
                                   error))
        return false;
    orr_pending later = {.action = change->action, .value = change->value, .over = change->over};
    if (change->after > 0)
        post(run, target, add_pending(run, target, later), orr_run_time(run) + change->after);
    else
        orr_run_assign_logged(run, target, change->action, change->value, change->over, "program");
    if (run->timeline.failure)
        orr_error_merge(error, run->timeline.failure);
    return !run->timeline.failure;
}

bool orr_env_change(orr_env *env, const orr_change *change, GError **error) {
    orr_run *run = orr_run_of(env);
    uint32_t cell = 0;
    const orr_symbol *symbol = orr_run_find(env, change->target, &cell, error);
    if (!cell)
        return symbol &&
               orr_symbol_may_be_set(run->model, orr_run_scope_of(env), change->target, symbol, error) &&
               orr_run_change(run, symbol, change, error);
    if (orr_cell_role_of(&run->timeline, cell) > ORR_CELL_VARIABLE)
        return refuse_target(change->target, error);
    orr_symbol made = stand_in(run, cell);
    return orr_run_change(run, &made, change, error);
}

bool orr_team_set_unseen(orr_team *team, const orr_symbol *target, const double *values) {
    target = assigned(target);
    if (target->kind != ORR_SYMBOL_SETTING || target->cell != ORR_NO_INDEX)
        return false;
    const orr_graph_parameter *range = &team->model->plant->graph->parameters.at[target->index];
    bool unseen = !range->frozen;
    for (uint32_t lane = 0; lane < team->count; lane++)
        unseen &= orr_run_is_live(&team->runs[lane]) && !team->runs[lane].conditions.watchers.length &&
                  !team->runs[lane].timeline.tracer && values[lane] >= range->lo && values[lane] <= range->hi;
    if (!unseen)
        return false;
    orr_engine_set_parameters(team->engine, target->index, values);
    orr_effective_tick effective = effective_tick_of(team->runs, target);
    for (orr_run *run = team->runs; run < team->runs + team->count; run++)
        keep_effective_tick(run, target, effective);
    return true;
}

GVariant *orr_changes_save_targets(const orr_run *run) {
    GVariantBuilder names;
    g_variant_builder_init(&names, G_VARIANT_TYPE_BYTESTRING_ARRAY);
    ORR_EACH(pending, &run->changes) {
        bool named = pending->live && pending->symbol != ORR_NO_INDEX;
        g_variant_builder_add(&names, "^ay", named ? run->model->symbols.at[pending->symbol]->name : "");
    }
    return g_variant_builder_end(&names);
}

/* Gives it its symbol and its cell. Without a name, its target was made during the run. */
static bool find_again(const orr_run *run, orr_pending *pending, const char *name) {
    const orr_symbol *symbol = *name ? orr_model_symbol_named(run->model, name) : NULL;
    pending->symbol = symbol ? symbol->number : ORR_NO_INDEX;
    if (!symbol)
        return !*name && pending->cell >= run->model->timeline->cells.length &&
               pending->cell < run->timeline.cells.length &&
               (orr_cell_role_of(&run->timeline, pending->cell) == ORR_CELL_VARIABLE ||
                (orr_cell_role_of(&run->timeline, pending->cell) == ORR_CELL_PLAIN && !pending->ramping));
    pending->cell = symbol->cell;
    return can_be_assigned(symbol) &&
           (!pending->ramping ||
            (symbol->cell != ORR_NO_INDEX && !symbol->setting && symbol->kind != ORR_SYMBOL_CONTINUOUS));
}

bool orr_changes_load_targets(orr_run *run, const char *const *names) {
    /* Its indices are the saved cells. */
    g_autofree uint32_t *ramps = g_steal_pointer(&run->ramps.at);
    uint32_t ramp_count = run->ramps.length;
    run->ramps.length = run->ramps.capacity = 0;
    if (run->changes.length &&
        (!names || g_strv_length((char **)names) != run->changes.length || run->changes.at->live))
        return false;
    for (uint32_t id = 1; id < run->changes.length; id++) {
        orr_pending *pending = &run->changes.at[id];
        bool current = pending->ramping && pending->cell < ramp_count && ramps[pending->cell] == id;
        if (!pending->live) {
            retire(run, id);
        } else if (!find_again(run, pending, names[id])) {
            return false;
        } else if (current) {
            orr_array_resize(&run->ramps, MAX(run->ramps.length, pending->cell + 1));
            run->ramps.at[pending->cell] = id;
        }
    }
    return true;
}
