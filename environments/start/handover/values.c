/* Handing over named state: variables, tanks, stores and the plant. */
#include "environments/start/handover/transfer.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/changes.h"
#include "environments/runtime/values.h"

static bool is_continuous(const orr_model *model, const orr_timeline *timeline, uint32_t cell) {
    if (cell < model->timeline->cells.length)
        return cell < model->by_cell.length && model->by_cell.at[cell] &&
               model->by_cell.at[cell]->kind == ORR_SYMBOL_CONTINUOUS;
    return orr_cell_role_of(timeline, cell) == ORR_CELL_PLAIN; /* made by orr_continuous_new() */
}

static orr_state_slot slot_of_cell(const orr_model *model, const orr_timeline *timeline, uint32_t cell) {
    if (orr_cell_role_of(timeline, cell) == ORR_CELL_VARIABLE)
        return (orr_state_slot){ORR_SLOT_VARIABLE, cell};
    return (orr_state_slot){is_continuous(model, timeline, cell) ? ORR_SLOT_CONTINUOUS : ORR_SLOT_NONE, cell};
}

static orr_state_slot find_outside_plant(const orr_model *model, const orr_timeline *timeline,
                                         const char *name) {
    const orr_symbol *symbol = orr_model_find(model, 0, name);
    uint32_t tank = orr_name_find(timeline, 0, ORR_NAME_TANK, name);
    if (symbol && symbol->kind == ORR_SYMBOL_CONTINUOUS)
        return (orr_state_slot){ORR_SLOT_CONTINUOUS, symbol->cell};
    return tank ? (orr_state_slot){ORR_SLOT_TANK, tank}
                : slot_of_cell(model, timeline, orr_name_find(timeline, 0, ORR_NAME_CELL, name));
}

static const orr_graph_operator *operator_named(const orr_model *model, const char *name) {
    const orr_symbol *symbol = orr_model_find(model, 0, name);
    const orr_graph *graph = model->plant->graph;
    return symbol && symbol->kind == ORR_SYMBOL_SIGNAL
               ? &graph->operators.at[graph->signals.at[symbol->index].owner]
               : NULL;
}

/* By its own name, or by that of an operator that has only the one. */
static orr_state_slot find_in_operator(const orr_graph *graph, const orr_graph_operator *owner,
                                       const char *name) {
    bool whole = g_str_equal(owner->name, name);
    for (uint32_t i = owner->states.first; i < owner->states.first + owner->states.count; i++)
        if (whole ? owner->states.count == 1 : g_str_equal(graph->states.at[i].name, name))
            return (orr_state_slot){ORR_SLOT_STATE, i};
    ORR_EACH(line, &graph->lines)
        if (&graph->operators.at[line->owner] == owner && (whole || g_str_equal(line->name, name)))
            return (orr_state_slot){ORR_SLOT_LINE, (uint32_t)(line - graph->lines.at)};
    return (orr_state_slot){ORR_SLOT_NONE};
}

orr_state_slot orr_state_slot_find(const orr_model *model, const orr_timeline *timeline, const char *name) {
    orr_state_slot slot = find_outside_plant(model, timeline, name);
    if (slot.kind || !model->plant)
        return slot;
    const orr_symbol *symbol = orr_model_find(model, 0, name);
    if (symbol && symbol->setting)
        return (orr_state_slot){ORR_SLOT_SCHEDULE, symbol->number};
    const char *dot = strrchr(name, '.');
    g_autofree char *prefix = g_strndup(name, dot ? (size_t)(dot - name) : 0);
    const orr_graph_operator *owner = operator_named(model, name);
    owner = owner ? owner : operator_named(model, prefix);
    return owner ? find_in_operator(model->plant->graph, owner, name) : slot;
}

static void set_tank(orr_handover *self, uint32_t tank, double level) {
    orr_timeline *timeline = &self->to->timeline;
    if (!orr_tank_set_level(timeline, tank, level))
        orr_error_add(&self->error, ORR_ERROR_SCENARIO, self->place,
                      "the tank '%s' cannot hold the level handed over; map it to one from 0 to its capacity",
                      orr_name_of(timeline, ORR_NAME_TANK, tank));
}

static void count_given(orr_handover *self, orr_state_slot slot) {
    const orr_graph *graph = self->to->model->plant ? self->to->model->plant->graph : NULL;
    self->report.states++;
    if (slot.kind == ORR_SLOT_CONTINUOUS)
        g_hash_table_add(self->given, (char *)orr_name_of(&self->to->timeline, ORR_NAME_CELL, slot.index));
    else if (slot.kind == ORR_SLOT_STATE || slot.kind == ORR_SLOT_LINE) {
        uint32_t owner = slot.kind == ORR_SLOT_STATE ? graph->states.at[slot.index].owner
                                                     : graph->lines.at[slot.index].owner;
        g_hash_table_add(self->given, (char *)graph->operators.at[owner].name);
    }
}

void orr_handover_set(orr_handover *self, orr_state_slot slot, double value) {
    orr_run *run = self->to;
    count_given(self, slot);
    if (slot.kind == ORR_SLOT_VARIABLE)
        orr_cell_set(&run->timeline, slot.index, value);
    else if (slot.kind == ORR_SLOT_CONTINUOUS && self->starting)
        run->timeline.cells.at[slot.index] = value;
    else if (slot.kind == ORR_SLOT_CONTINUOUS)
        orr_continuous_assign(run, slot.index, value);
    else if (slot.kind == ORR_SLOT_SCHEDULE)
        orr_run_assign(run, run->model->symbols.at[slot.index], ORR_SET, value, 0);
    else if (slot.kind == ORR_SLOT_TANK)
        set_tank(self, slot.index, value);
    else if (slot.kind == ORR_SLOT_STATE)
        orr_engine_set_state(run->engine, run->lane, slot.index, value);
    else
        orr_engine_fill_line(run->engine, run->lane, slot.index, value);
}

/* Whether a value is to move to something of its own name. */
static bool is_wanted(const orr_handover *self, const char *name) {
    return *name && !orr_handover_drops(self, name) &&
           !(self->targets && g_hash_table_contains(self->targets, name));
}

/* Returns whether it went to something that can be ramped. */
static bool move_value(orr_handover *self, const char *noun, const char *name, double value) {
    if (!is_wanted(self, name))
        return false;
    orr_state_slot slot = find_outside_plant(self->to->model, &self->to->timeline, name);
    if (!slot.kind && orr_model_find(self->to->model, 0, name))
        slot = orr_state_slot_find(self->to->model, &self->to->timeline, name);
    if (slot.kind)
        orr_handover_set(self, slot, value);
    else
        orr_handover_miss(self, noun, name);
    return slot.kind == ORR_SLOT_VARIABLE || slot.kind == ORR_SLOT_SCHEDULE;
}

/* What was in a child that has been removed is not. */
static bool is_named(const orr_timeline *timeline, orr_name_class class, uint32_t index) {
    return orr_name_find(timeline, 0, class, orr_name_of(timeline, class, index)) == index;
}

/* A delay begins again from its first value, and an unknown is only a guess for one of the same name. */
static bool is_left_behind(const orr_handover *self, const orr_symbol *symbol) {
    if (!symbol || symbol->kind != ORR_SYMBOL_CONTINUOUS)
        return false;
    orr_variable_kind kind = orr_continuous_variables(self->from->model, &(size_t){0})[symbol->index].kind;
    return kind == ORR_VARIABLE_DELAYED ||
           (kind == ORR_VARIABLE_UNKNOWN && !orr_model_find(self->to->model, 0, symbol->name));
}

static void move_cells(orr_handover *self) {
    orr_run *from = self->from;
    for (uint32_t cell = 1; cell < from->timeline.cells.length; cell++) {
        orr_state_slot slot = slot_of_cell(from->model, &from->timeline, cell);
        const orr_symbol *symbol = cell < from->model->by_cell.length ? from->model->by_cell.at[cell] : NULL;
        const char *name = symbol ? symbol->name : orr_name_of(&from->timeline, ORR_NAME_CELL, cell);
        if (!slot.kind || is_left_behind(self, symbol) ||
            (!symbol && !is_named(&from->timeline, ORR_NAME_CELL, cell)))
            continue;
        const orr_ramp *ramp = orr_ramp_of(orr_timeline_ramps(&from->timeline), cell);
        const char *noun = slot.kind == ORR_SLOT_VARIABLE ? "the variable" : "the continuous variable";
        if (is_wanted(self, name) &&
            move_value(self, noun, name, orr_handover_restamp(self, cell, orr_run_pull(from, cell))) && ramp)
            orr_env_change(&self->to->timeline.root,
                           &(orr_change){name, ramp->to, .over = ramp->end - orr_run_time(from)}, NULL);
    }
}

static void move_capacities(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    for (uint32_t id = 1; id < orr_name_count(from, ORR_NAME_RESOURCE); id++) {
        const char *name = orr_name_of(from, ORR_NAME_RESOURCE, id);
        if (!orr_resource_is_altered(from, id) || !is_named(from, ORR_NAME_RESOURCE, id) ||
            !is_wanted(self, name))
            continue;
        uint32_t match = orr_name_find(&self->to->timeline, 0, ORR_NAME_RESOURCE, name);
        if (match && orr_adopt_capacity(&self->adoption, id, match))
            self->report.states++;
        else
            orr_handover_miss(self, "the changed capacity of", name);
    }
}

static void move_failures(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    for (uint32_t id = 1; id < orr_name_count(from, ORR_NAME_RESOURCE); id++) {
        const char *name = orr_name_of(from, ORR_NAME_RESOURCE, id);
        if (!orr_resource_failure_type(from, id) || !is_named(from, ORR_NAME_RESOURCE, id) ||
            !is_wanted(self, name))
            continue;
        const orr_symbol *symbol = orr_model_find(self->to->model, 0, name);
        orr_adopt_units(&self->adoption, id, orr_name_find(&self->to->timeline, 0, ORR_NAME_RESOURCE, name),
                        self->starting && symbol && orr_spec_get(symbol->spec, "schedule"));
    }
}

static void move_containers(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline, *to = &self->to->timeline;
    for (uint32_t id = 1; id < orr_name_count(from, ORR_NAME_TANK); id++)
        if (is_named(from, ORR_NAME_TANK, id))
            move_value(self, "the tank", orr_name_of(from, ORR_NAME_TANK, id), orr_tank_level_of(from, id));
    for (uint32_t id = 1; id < orr_name_count(from, ORR_NAME_STORE); id++) {
        const char *name = orr_name_of(from, ORR_NAME_STORE, id);
        uint32_t match = orr_name_find(to, 0, ORR_NAME_STORE, name);
        if (orr_store_length(from, id) == 0 || orr_handover_drops(self, name) ||
            !is_named(from, ORR_NAME_STORE, id))
            continue;
        if (orr_store_fields(to, match) == orr_store_fields(from, id))
            self->report.items += orr_adopt_items(&self->adoption, id, match);
        else
            orr_handover_miss(self, "the items of the store", name);
    }
}

/* The plant. Each list of a graph is of records that begin with a name. */

static GHashTable *index_by_name(const void *records, size_t count, size_t size) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(table, *(char *const *)((const char *)records + i * size),
                            GSIZE_TO_POINTER(i + 1));
    return table;
}
#define INDEX_BY_NAME(array) index_by_name((array).at, (array).length, sizeof *(array).at)

/* ORR_NO_INDEX if there is none. */
static uint32_t look_up(GHashTable *table, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, name)) - 1;
}

static bool is_wanted_state(const orr_handover *self, const orr_graph *graph, const orr_graph_state *state) {
    return is_wanted(self, state->name) && is_wanted(self, graph->operators.at[state->owner].name);
}

static void move_states(orr_handover *self, const orr_graph *old, const orr_graph *graph) {
    g_autoptr(GHashTable) states = INDEX_BY_NAME(graph->states);
    for (uint32_t i = 0; i < old->states.length; i++) {
        uint32_t match = look_up(states, old->states.at[i].name);
        if (match != ORR_NO_INDEX && is_wanted_state(self, old, &old->states.at[i]))
            orr_handover_set(self, (orr_state_slot){ORR_SLOT_STATE, match},
                             orr_engine_state(self->from->engine, self->from->lane, i));
    }
}

/* An operator that the taker lacks may have become a variable or a tank. */
static void move_other_states(orr_handover *self, const orr_graph *old, const orr_graph *graph) {
    g_autoptr(GHashTable) states = INDEX_BY_NAME(graph->states);
    ORR_EACH(state, &old->states) {
        const orr_graph_operator *owner = &old->operators.at[state->owner];
        if (look_up(states, state->name) != ORR_NO_INDEX || !is_wanted_state(self, old, state))
            continue;
        if (find_outside_plant(self->to->model, &self->to->timeline, owner->name).kind)
            move_value(self, "the operator", owner->name,
                       orr_engine_signal(self->from->engine, self->from->lane, owner->signal));
        else
            orr_handover_miss(self, "the operator state", state->name);
    }
}

/* `stretch` is the new line's step over the old one's. Values are joined by lines, and held beyond the ends.
 */
static void resample(orr_handover *self, uint32_t old, uint32_t line, double stretch) {
    const orr_run *from = self->from, *to = self->to;
    uint32_t kept = orr_engine_line_length(from->engine, from->lane, old);
    for (uint32_t age = orr_engine_line_length(to->engine, to->lane, line); age; age--) {
        double at = CLAMP(age * stretch, 1, kept);
        double newer = orr_engine_line(from->engine, from->lane, old, (uint32_t)floor(at));
        double older = orr_engine_line(from->engine, from->lane, old, (uint32_t)ceil(at));
        orr_engine_set_line(to->engine, to->lane, line, age,
                            at == floor(at) ? newer : newer + (at - floor(at)) * (older - newer));
    }
    count_given(self, (orr_state_slot){ORR_SLOT_LINE, line});
}

static double step_of(const orr_graph *graph, uint32_t line) {
    return graph->dt * orr_graph_turn(graph, graph->lines.at[line].owner).period;
}

static void move_lines(orr_handover *self, const orr_graph *old, const orr_graph *graph) {
    g_autoptr(GHashTable) lines = INDEX_BY_NAME(graph->lines);
    for (uint32_t i = 0; i < old->lines.length; i++) {
        const char *name = old->lines.at[i].name;
        uint32_t match = look_up(lines, name);
        if (match == ORR_NO_INDEX)
            orr_handover_miss(self, "the delay line", name);
        else if (is_wanted(self, name))
            resample(self, i, match, step_of(graph, match) / step_of(old, i));
    }
}

static void move_memory(orr_handover *self, const orr_graph *old, const orr_graph *graph) {
    g_autoptr(GHashTable) calls = INDEX_BY_NAME(graph->calls);
    for (uint32_t i = 0; i < old->calls.length; i++) {
        const orr_graph_call *call = &old->calls.at[i];
        uint32_t match = look_up(calls, call->name);
        if (!call->memory_length || !is_wanted(self, call->name))
            continue;
        const orr_graph_call *taker = match == ORR_NO_INDEX ? NULL : &graph->calls.at[match];
        if (!taker || (taker->memory_length != call->memory_length && !taker->adopt)) {
            orr_handover_miss(self, "the operator memory", call->name);
            continue;
        }
        double *memory = orr_engine_memory(self->to->engine, self->to->lane, match);
        const double *given = orr_engine_memory(self->from->engine, self->from->lane, i);
        if (taker->memory_length == call->memory_length)
            memcpy(memory, given, call->memory_length * sizeof *memory);
        else
            taker->adopt(taker, memory, given, call->memory_length);
    }
}

/* Outputs are held until an operator's next turn. Those of operators with no state are the taker's own. */
static void move_outputs(orr_handover *self, const orr_graph *old, const orr_graph *graph) {
    g_autoptr(GHashTable) signals = INDEX_BY_NAME(graph->signals);
    for (uint32_t i = 0; i < old->signals.length; i++) {
        const orr_graph_signal *signal = &old->signals.at[i];
        const orr_graph_operator *owner = &old->operators.at[signal->owner];
        uint32_t match = signal->hidden ? ORR_NO_INDEX : look_up(signals, signal->name);
        if (match != ORR_NO_INDEX && is_wanted(self, signal->name) &&
            (owner->states.count || owner->turn.period > 1))
            orr_engine_set_signal(self->to->engine, self->to->lane, match,
                                  orr_engine_signal(self->from->engine, self->from->lane, i));
    }
}

/* A setting from the next tick on: it is at `from`, and will be at `value` after `over`. */
static orr_pending course_of(const orr_run *run, const char *name, uint32_t parameter) {
    const orr_symbol *symbol = run->ramps.length ? orr_model_find(run->model, 0, name) : NULL;
    uint32_t id = symbol && symbol->cell < run->ramps.length ? run->ramps.at[symbol->cell] : 0;
    orr_pending course = {.from = orr_engine_parameter(run->engine, run->lane, parameter)};
    course.value = course.from;
    course.over = orr_engine_ramp_left(run->engine, run->lane, parameter, &course.value);
    if (id) {
        const orr_pending *ramp = &run->changes.at[id];
        double next_tick = (double)orr_engine_tick(run->engine) * run->model->facts.dt;
        course.value = ramp->value;
        course.over = fmax(ramp->over - (next_tick - ramp->start), 0);
        course.from = ramp->value - (ramp->value - ramp->from) * course.over / ramp->over;
    }
    return course;
}

/* A schedule or a parameter is state once an event has changed it. */
static void move_settings(orr_handover *self, const orr_plant_part *old) {
    for (uint32_t i = 0; i < old->settings.length; i++) {
        const orr_graph_parameter *parameter = &old->graph->parameters.at[i];
        orr_pending course = course_of(self->from, parameter->name, i);
        bool kept = course.over == 0 &&
                    (course.value == parameter->value || (isnan(course.value) && isnan(parameter->value)));
        bool changed = old->settings.at[i].per_run ? old->settings.at[i].set : !kept;
        if (!changed || !is_wanted(self, parameter->name))
            continue;
        const orr_symbol *match = orr_model_find(self->to->model, 0, parameter->name);
        if (match && (match->kind == ORR_SYMBOL_SETTING || match->kind == ORR_SYMBOL_VARIABLE)) {
            orr_run_assign(self->to, match, ORR_SET, course.from, 0);
            orr_run_assign(self->to, match, ORR_SET, course.value, course.over);
            self->report.states++;
        } else {
            orr_handover_miss(self, "the changed setting", parameter->name);
        }
    }
}

static void miss_unless_given(orr_handover *self, const char *noun, const char *name) {
    if (!g_hash_table_contains(self->given, name))
        orr_handover_miss(self, noun, name);
}

void orr_handover_miss_guesses(orr_handover *self) {
    size_t count = 0;
    orr_continuous_variables(self->from->model, &count);
    if (!count && !self->from->model->plant)
        return;
    const orr_continuous_variable *variables = orr_continuous_variables(self->to->model, &count);
    for (size_t i = 0; i < count; i++)
        if (variables[i].guessed)
            miss_unless_given(self, "the fine variable", variables[i].symbol->name);
    if (!self->to->model->plant)
        return;
    const orr_graph *graph = self->to->model->plant->graph;
    ORR_EACH(each, &graph->operators)
        if (each->states.count && !graph->states.at[each->states.first].scatters)
            miss_unless_given(self, "the fine operator", each->name);
    ORR_EACH(line, &graph->lines)
        miss_unless_given(self, "the fine operator", graph->operators.at[line->owner].name);
}

bool orr_handover_has_value_for(const orr_model *giver, const char *name, const char *owner) {
    if (find_outside_plant(giver, giver->timeline, owner).kind)
        return true;
    const orr_graph_operator *source = giver->plant ? operator_named(giver, owner) : NULL;
    return source && (g_str_equal(name, owner)
                          ? source->states.count
                          : find_in_operator(giver->plant->graph, source, name).kind == ORR_SLOT_STATE);
}

static const orr_graph *graph_of(const orr_run *run) {
    static const orr_graph no_plant;
    return run->model->plant ? run->model->plant->graph : &no_plant;
}

void orr_handover_move_plant(orr_handover *self) {
    const orr_graph *old = graph_of(self->from), *graph = graph_of(self->to);
    move_states(self, old, graph);
    move_lines(self, old, graph);
    move_memory(self, old, graph);
    move_outputs(self, old, graph);
}

void orr_handover_move_values(orr_handover *self) {
    move_cells(self);
    move_capacities(self);
    move_failures(self);
    move_containers(self);
    if (self->from->model->plant)
        move_settings(self, self->from->model->plant);
    move_other_states(self, graph_of(self->from), graph_of(self->to));
    orr_handover_move_plant(self);
}
