/* Makes lanes, and gives the islands, subsystems and guards of their runs slots. */
#include "ode/lanes/layout.h"

#include "core/ir/instruction.h"
#include "ode/islands/nodes.h"

#include <stdlib.h>

enum { RATES_PER_PASS = 5, OPS_PER_VARIABLE = 120, OPS_PER_ISLAND = 100 }; /* about, in a cheap pass */
/* Finding slots takes time in proportion to the square of these. */
enum { MOST_PARTS = 512, MOST_GUARDS = 1024 };

/* Rows. */

static void fill_row(const orr_lanes *lanes, uint32_t row, double value) {
    for (uint32_t column = 0; column < lanes->frame.strips << lanes->width_bits; column++)
        orr_column_rows(lanes, column)[(size_t)row << lanes->width_bits] = value;
}

/* They start as 0. */
static uint32_t add_rows(orr_lanes *lanes, uint32_t count) {
    uint32_t first = lanes->row_count;
    if ((lanes->row_count += count) <= lanes->frame.capacity)
        return first;
    size_t capacity = 2 * lanes->row_count | 1; /* odd, so that strips do not fall on the same cache sets */
    size_t vector = sizeof(double) << lanes->width_bits;
    char *rows =
        g_aligned_alloc0((size_t)capacity * lanes->frame.strips, vector, ORR_WIDEST * sizeof(double));
    for (size_t strip = 0; first && strip < lanes->frame.strips; strip++)
        memcpy(rows + strip * capacity * vector,
               (char *)lanes->frame.rows + strip * lanes->frame.capacity * vector, first * vector);
    g_aligned_free(lanes->frame.rows);
    lanes->frame.rows = (double *)(void *)rows;
    lanes->frame.capacity = capacity;
    return first;
}

static const orr_lane_stepping *stepping_for(uint32_t width) {
#ifdef __x86_64__
    if (width > 2)
        return width == 4 ? &orr_lane_stepping_4 : &orr_lane_stepping_8;
#endif
    return width == 1 ? &orr_lane_stepping_1 : &orr_lane_stepping_2;
}

static void search_columns(double *path, const double *curve, unsigned terms, const double *wanted,
                           size_t width) {
    for (size_t column = 0; column < width; column++) {
        orr_curve own = {{0}};
        for (unsigned j = 0; wanted[column] && j < terms; j++)
            own.term[j] = curve[j * width + column];
        if (!wanted[column])
            continue;
        orr_interval range = orr_curve_range(&own);
        double *least = &path[ORR_PATH_MIN * width + column], *most = &path[ORR_PATH_MAX * width + column];
        *least = MIN(range.lo, *least);
        *most = MAX(range.hi, *most);
    }
}

/* One lane is scalar, but its compiled code may use all that the CPU has. */
orr_lanes *orr_lanes_new(orr_rhs_code *code, uint32_t count, double dt, const orr_engine_options *options) {
    const orr_machine *machine =
        orr_machine_pick(count == 1 || count > ORR_WIDEST / 2 ? 0 : count + count % 2);
    uint32_t width = count == 1 ? 1 : machine->width, programs = 2 * code->rhs_count + 1;
    orr_lanes *lanes = g_new(orr_lanes, 1);
    *lanes = (orr_lanes){{.strips = (count + width - 1) / width,
                          .dt = dt,
                          .pitch = orr_padded(count),
                          .callees = g_new(orr_callee, programs),
                          .search = search_columns},
                         code,
                         machine,
                         stepping_for(width),
                         count,
                         __builtin_ctz(width),
                         .column_of = g_new(uint32_t, count),
                         .lane_in = g_new(uint32_t, count),
                         .program_rows = g_new0(uint32_t, programs),
                         .options = *options};
    for (uint32_t lane = 0; lane < count; lane++)
        lanes->column_of[lane] = lanes->lane_in[lane] = lane;
    add_rows(lanes, ORR_LANE_ROWS);
    orr_lanes_note_growth(lanes, 2 * width + (lanes->frame.strips > 1), 0);
    return lanes;
}

static void free_slot(orr_lane_slot *slot) {
    void *arrays[] = {slot->ids,        slot->rates.code, slot->check.code, slot->sources.at,
                      slot->signals.at, slot->held.at,    slot->guards.at,  slot};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static void free_island(orr_island_slot *island) {
    ORR_EACH(subsystem, &island->subsystems)
        free_slot(*subsystem);
    void *arrays[] = {island->ids,
                      island->subsystems.at,
                      island->readers.at,
                      island->variables.at,
                      island->column_subsystems,
                      island->strip_subsystems,
                      island};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void orr_lanes_free(orr_lanes *lanes) {
    if (!lanes)
        return;
    ORR_EACH(island, &lanes->islands)
        free_island(*island);
    ORR_EACH(guard, &lanes->guards)
        free_slot(*guard);
    g_aligned_free(lanes->frame.rows);
    g_aligned_free(lanes->frame.signals);
    void *arrays[] = {lanes->program_rows,    lanes->frame.callees,  lanes->islands.at,
                      lanes->declared.at,     lanes->guards.at,      lanes->loose_guards.at,
                      lanes->signal_cells.at, lanes->signal_rows.at, lanes->by_subsystem.at,
                      lanes->column_of,       lanes->lane_in,        lanes};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

/* Calls. */

/* The slots of one right-hand side share the rows of its program's registers, and after them those of its
 * constants. `rows` has those of the outputs, and then those of the loads. */
static uint32_t row_of(const orr_lanes *lanes, const orr_slot_call *call, const uint32_t *rows,
                       orr_operand operand) {
    const orr_program *program = lanes->frame.callees[call->number].program;
    uint32_t space = operand & 15, index = operand >> 4,
             constants = call->registers.first + call->registers.count;
    if (space == ORR_SPACE_CONSTANT)
        fill_row(lanes, constants + index, program->constants[index]);
    return space == ORR_SPACE_CONSTANT   ? constants + index
           : space == ORR_SPACE_REGISTER ? call->registers.first + index
                                         : rows[index + (space == ORR_SPACE_OUTPUT ? 0 : program->outputs)];
}

static orr_slot_call make_call(orr_lanes *lanes, const orr_program *program, uint32_t number,
                               const uint32_t *rows) {
    uint32_t length = 0, constants = 0;
    for (const orr_instruction *at = program->code; at->op != ORR_INSTRUCTION_RETURN; at++, length++) {
        orr_operand operands[] = {at->a, at->b, at->c};
        for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
            constants =
                (operands[i] & 15) == ORR_SPACE_CONSTANT ? MAX(constants, (operands[i] >> 4) + 1) : constants;
    }
    if (!lanes->program_rows[number])
        lanes->program_rows[number] = add_rows(lanes, program->registers + constants);
    lanes->frame.callees[number] = orr_callee_of(program, lanes->machine);
    orr_slot_call call = {
        g_new(orr_row_instruction, length + 1), number, {lanes->program_rows[number], program->registers}};
    for (uint32_t i = 0; i < length; i++) {
        const orr_instruction *at = &program->code[i];
        call.code[i] = (orr_row_instruction){
            at->op, row_of(lanes, &call, rows, at->to), row_of(lanes, &call, rows, at->a),
            row_of(lanes, &call, rows, at->b), row_of(lanes, &call, rows, at->c)};
    }
    call.code[length].op = ORR_INSTRUCTION_RETURN;
    orr_lanes_note_growth(lanes, number, length * (number % 2 ? 1 : RATES_PER_PASS));
    return call;
}

/* Wiring a slot. */

typedef struct {
    uint32_t row;
    orr_variable_slot *variable; /* if it moves */
} operand_place;

static operand_place variable_at(const orr_lane_slot *subsystem, uint32_t index) {
    orr_variable_slot *variable = &subsystem->island->variables.at[subsystem->first + index];
    return (operand_place){variable->row, variable};
}

static uint32_t signal_row(orr_lanes *lanes, const orr_cell_link *cell_link) {
    for (uint32_t i = 0; i < lanes->signal_cells.length; i++)
        if (lanes->signal_cells.at[i] == cell_link->cell)
            return lanes->signal_rows.at[i];
    *orr_array_push(&lanes->signal_cells) = cell_link->cell;
    g_aligned_free(lanes->frame.signals);
    lanes->frame.signals = g_aligned_alloc0(lanes->signal_cells.length * lanes->frame.pitch, sizeof(double),
                                            ORR_WIDEST * sizeof(double));
    lanes->period = orr_common_period(cell_link->period, lanes->period);
    uint32_t row = add_rows(lanes, ORR_SIGNAL_ROWS);
    return *orr_array_push(&lanes->signal_rows) = row;
}

static void add_source(orr_lane_slot *slot, orr_island_slot *island, uint32_t row) {
    if (island == slot->island)
        return;
    *orr_array_push(&slot->sources) = (orr_source_slot){island, row};
    if (slot->island)
        island->read_by_earlier |= slot->island->number < island->number;
    else if (!island->readers.length || island->readers.at[island->readers.length - 1] != slot)
        *orr_array_push(&island->readers) = slot;
}

/* Finds the row of each argument. */
static void place_arguments(orr_lanes *lanes, orr_lane_slot *slot, const orr_binding *binding,
                            operand_place *places) {
    ORR_EACH(link, &binding->links) {
        const orr_lane_slot *subsystem = lanes->by_subsystem.at[link->subsystem];
        places[link->argument] = variable_at(subsystem, link->index);
        add_source(slot, subsystem->island, places[link->argument].row);
    }
    ORR_EACH(cell_link, &binding->cell_links)
        if (cell_link->period)
            *orr_array_push(&slot->signals) = places[cell_link->argument].row = signal_row(lanes, cell_link);
    for (uint32_t i = 0; i < binding->arguments.length; i++)
        if (!places[i].row)
            *orr_array_push(&slot->held) = i;
    slot->row = add_rows(lanes, ORR_SLOT_ROWS + slot->held.length);
    for (uint32_t i = 0; i < slot->held.length; i++)
        places[slot->held.at[i]].row = slot->row + ORR_SLOT_ROWS + i;
}

/* Gives room for the outputs' rows, and then the rows of the loads, with what moves read at `where`. */
static uint32_t *list_rows(const orr_lane_slot *slot, const operand_place *places, uint32_t count,
                           uint32_t outputs, uint32_t where) {
    uint32_t *rows = g_new(uint32_t, outputs + ORR_LOAD_VALUES + 2 * count + slot->rhs->shape.feeds),
             *loads = rows + outputs;
    loads[ORR_LOAD_TIME] = ORR_LANE_TIME + where;
    loads[ORR_LOAD_TIME_RADIUS] = ORR_LANE_TIME + ORR_RADIUS;
    loads[ORR_LOAD_HELD] = slot->row + ORR_SLOT_HELD;
    for (uint32_t i = 0; i < count; i++) {
        loads[ORR_LOAD_VALUES + 2 * i] = places[i].row + (places[i].variable ? where : 0);
        loads[ORR_LOAD_VALUES + 2 * i + 1] = places[i].row + ORR_RADIUS;
    }
    return rows;
}

/* `subsystem` is NULL for a guard. */
static void wire(orr_lanes *lanes, orr_lane_slot *slot, const orr_binding *binding,
                 const orr_subsystem *subsystem) {
    const orr_lane_rhs *rhs = &lanes->code->rhs_list[slot->rhs->number];
    uint32_t count = slot->count + binding->arguments.length;
    g_autofree operand_place *places = g_new0(operand_place, count + 1);
    for (uint32_t i = 0; i < slot->count; i++)
        places[i] = variable_at(slot, i);
    place_arguments(lanes, slot, binding, places + slot->count);
    for (uint32_t i = 0; i < count; i++)
        if (rhs->checks[i] && places[i].variable)
            places[i].variable->enclosed = true;
    if (rhs->check) {
        g_autofree uint32_t *rows = list_rows(slot, places, count, 1, ORR_CENTRE);
        *rows = slot->row + ORR_SLOT_RESULT;
        slot->check = make_call(lanes, rhs->check, 2 * slot->rhs->number + 1, rows);
    }
    if (!subsystem)
        return;
    uint32_t outputs = rhs->rates->outputs;
    g_autofree uint32_t *rows = list_rows(slot, places, count, outputs, ORR_POINT);
    for (uint32_t i = 0; i < slot->count; i++)
        rows[i] = places[i].row + ORR_VARIABLE_RATE;
    for (uint32_t i = 0; i < subsystem->feeds.length; i++)
        rows[slot->count + i] = rows[outputs + ORR_LOAD_VALUES + 2 * count + i] =
            variable_at(lanes->by_subsystem.at[subsystem->feeds.at[i].subsystem],
                        subsystem->feeds.at[i].index)
                .row +
            ORR_VARIABLE_RATE;
    slot->rates = make_call(lanes, rhs->rates, 2 * slot->rhs->number, rows);
}

/* Adding slots. */

static orr_lane_slot *new_slot(const orr_lanes *lanes, const orr_rhs *rhs) {
    orr_lane_slot *slot = g_new(orr_lane_slot, 1);
    *slot = (orr_lane_slot){rhs, .ids = g_new0(uint32_t, lanes->count)};
    return slot;
}

static orr_island_slot *add_island(orr_lanes *lanes, const orr_subsystem *first) {
    orr_island_slot *island = g_new(orr_island_slot, 1);
    *island = (orr_island_slot){add_rows(lanes, ORR_ISLAND_ROWS),
                                lanes->islands.length,
                                .ids = g_new0(uint32_t, lanes->count),
                                .algebraic = first->algebraic,
                                .constant = orr_subsystem_is_constant(first),
                                .column_subsystems = g_new0(uint32_t, lanes->count),
                                .strip_subsystems = g_new0(uint32_t, lanes->frame.strips)};
    fill_row(lanes, island->row + ORR_ISLAND_END, INFINITY);
    orr_lanes_note_growth(lanes, 0, OPS_PER_ISLAND);
    return *orr_array_push(&lanes->islands) = island;
}

/* It has yet to be wired. */
static orr_lane_slot *add_subsystem(orr_lanes *lanes, orr_island_slot *island,
                                    const orr_subsystem *subsystem) {
    orr_lane_slot *slot = *orr_array_push(&island->subsystems) = new_slot(lanes, subsystem->binding.code.rhs);
    slot->island = island;
    slot->first = island->variables.length;
    slot->count = subsystem->variables.length;
    orr_lanes_note_growth(lanes, island->number, OPS_PER_VARIABLE * slot->count);
    for (uint32_t i = 0; i < slot->count; i++) {
        uint32_t row = add_rows(lanes, ORR_VARIABLE_ROWS);
        *orr_array_push(&island->variables) = (orr_variable_slot){row, subsystem->variables.at[i].recorded};
        fill_row(lanes, row + ORR_VARIABLE_FLOOR, 1);
    }
    return slot;
}

static bool is_usable(const orr_lanes *lanes, const orr_binding *binding) {
    return binding->code.rhs && lanes->code->rhs_list[binding->code.rhs->number].usable;
}

bool orr_lanes_declare(orr_lanes *lanes, const orr_network *network) {
    uint32_t count = lanes->code->declared;
    if (lanes->declared.length)
        return true;
    for (uint32_t id = 1; id <= count; id++)
        if (!orr_network_has_subsystem(network, id) || !is_usable(lanes, &network->subsystems.at[id].binding))
            return false;
    orr_array_resize(&lanes->declared, count + 1);
    orr_array_resize(&lanes->by_subsystem, count + 1);
    for (uint32_t id = 1; id <= count; id++) {
        const orr_subsystem *subsystem = &network->subsystems.at[id];
        orr_island_slot *island = subsystem->home == id ? add_island(lanes, subsystem)
                                                        : lanes->declared.at[subsystem->home]->island;
        lanes->by_subsystem.at[id] = lanes->declared.at[id] = add_subsystem(lanes, island, subsystem);
        island->declared++;
    }
    for (uint32_t id = 1; id <= count; id++)
        wire(lanes, lanes->declared.at[id], &network->subsystems.at[id].binding, &network->subsystems.at[id]);
    return true;
}

static orr_island_slot *island_for_work(orr_lanes *lanes, const orr_subsystem *subsystem) {
    ORR_EACH(each, &lanes->islands)
        if (!(*each)->declared && (*each)->taken != lanes->loads &&
            (*each)->subsystems.at[0]->rhs == subsystem->binding.code.rhs)
            return *each;
    return lanes->islands.length < ORR_MOST_LANE_ISLANDS ? add_island(lanes, subsystem) : NULL;
}

/* Work takes slots in the order of its island, since what it feeds is summed in that order. */
orr_island_slot *orr_lanes_place_island(orr_lanes *lanes, const orr_network *network,
                                        const orr_island *island) {
    uint32_t first = island->subsystems.at[0], declared = lanes->code->declared, next = 0;
    if (!is_usable(lanes, &network->subsystems.at[first].binding))
        return NULL;
    orr_island_slot *slot = first <= declared ? lanes->declared.at[first]->island
                                              : island_for_work(lanes, &network->subsystems.at[first]);
    for (uint32_t i = 0; slot && i < island->subsystems.length; i++, next++) {
        uint32_t id = island->subsystems.at[i];
        const orr_subsystem *subsystem = &network->subsystems.at[id];
        if (i < slot->declared
                ? id > declared || lanes->declared.at[id] != slot->subsystems.at[i]
                : id <= declared || !is_usable(lanes, &subsystem->binding) || !i == !!subsystem->feeds.length)
            return NULL;
        while (next < slot->subsystems.length &&
               slot->subsystems.at[next]->rhs != subsystem->binding.code.rhs)
            next++;
        if (next == MOST_PARTS)
            return NULL;
        if (next == slot->subsystems.length)
            wire(lanes, add_subsystem(lanes, slot, subsystem), &subsystem->binding, subsystem);
        (lanes->by_subsystem.at[id] = slot->subsystems.at[next])->taken = lanes->loads;
    }
    if (slot)
        slot->taken = lanes->loads;
    return slot;
}

orr_lane_slot *orr_lanes_place_guard(orr_lanes *lanes, const orr_guard *guard) {
    const orr_binding *binding = &guard->binding;
    uint32_t owner = binding->links.length ? binding->links.at[binding->links.length - 1].subsystem : 0;
    orr_slots *known =
        owner > lanes->code->declared ? &lanes->by_subsystem.at[owner]->guards : &lanes->loose_guards;
    ORR_EACH(each, known) {
        if ((*each)->rhs == binding->code.rhs && (*each)->taken != lanes->loads) {
            (*each)->taken = lanes->loads;
            return *each;
        }
    }
    if (!is_usable(lanes, binding) || lanes->guards.length == MOST_GUARDS)
        return NULL;
    orr_lane_slot *slot = *orr_array_push(known) = *orr_array_push(&lanes->guards) =
        new_slot(lanes, binding->code.rhs);
    orr_lanes_note_growth(lanes, owner > lanes->code->declared ? lanes->by_subsystem.at[owner]->row : 0, 0);
    wire(lanes, slot, binding, NULL);
    slot->taken = lanes->loads;
    return slot;
}
