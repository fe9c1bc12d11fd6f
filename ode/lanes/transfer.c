/* Moves a network into a lane and back, and reads a lane. */
#include "ode/islands/nodes.h"
#include "ode/lanes/layout.h"

#include "ode/methods/formulas.h"

/* One lane's share of the rows. */
typedef struct {
    double *rows;
    uint32_t width_bits;
} column;

static column column_of(const orr_lanes *lanes, uint32_t lane) {
    return (column){orr_column_rows(lanes, lanes->column_of[lane]), lanes->width_bits};
}

static column from_row(column whole, uint32_t row) {
    return (column){whole.rows + ((size_t)row << whole.width_bits), whole.width_bits};
}

#define ROW(of, row) ((of).rows[(size_t)(row) << (of).width_bits])

/* Whether a network can be loaded. */

static bool is_plain_stepper(const orr_stepper *stepper) {
    return !orr_options_use_gsl(&stepper->options) && !stepper->options.step && !stepper->stride.stiff &&
           !stepper->fault && !stepper->crawls;
}

/* A root's band is reviewed as each step begins. A lane can leave that out only after a step that it has
 * tested itself, or one that no plant can cut and that ends off the roots. */
static bool needs_review(const orr_lanes *lanes, const orr_network *network, const orr_subsystem *subsystem) {
    return subsystem->binding.code.rhs->has_roots && !network->islands.at[subsystem->island].queued &&
           (lanes->frame.dt || !orr_subsystem_ends_off_its_roots(network, subsystem));
}

static bool is_plain_island(const orr_lanes *lanes, const orr_network *network, const orr_island *island) {
    if (!is_plain_stepper(&island->stepper) || island->holding)
        return false;
    ORR_EACH(id, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        if (subsystem->binding.ramping || !subsystem->binding.code.rhs ||
            needs_review(lanes, network, subsystem))
            return false;
    }
    return true;
}

/* Only the clock can flip one that reads neither variables nor signals, and its alarm sees to that. */
static bool needs_slot(const orr_guard *guard) {
    bool needs = guard->binding.links.length;
    ORR_EACH(cell_link, &guard->binding.cell_links)
        needs |= cell_link->period > 0;
    return needs;
}

static bool place_network(orr_lanes *lanes, uint32_t lane, orr_network *network) {
    if (!orr_lanes_declare(lanes, network))
        return false;
    lanes->loads++;
    orr_array_reserve(&lanes->by_subsystem, network->subsystems.length);
    for (uint32_t id = 1; id < network->islands.length; id++) {
        const orr_island *island = &network->islands.at[id];
        if (!island->subsystems.length)
            continue;
        orr_island_slot *slot =
            is_plain_island(lanes, network, island) ? orr_lanes_place_island(lanes, network, island) : NULL;
        if (!slot)
            return false;
        slot->ids[lane] = id;
        ORR_EACH(subsystem, &island->subsystems)
            lanes->by_subsystem.at[*subsystem]->ids[lane] = *subsystem;
    }
    for (uint32_t id = 1; id < network->guards.length; id++) {
        const orr_guard *guard = &network->guards.at[id];
        if (!guard->binding.code.type || !needs_slot(guard))
            continue;
        orr_lane_slot *slot = guard->band || guard->binding.ramping || guard->slide.leader
                                  ? NULL
                                  : orr_lanes_place_guard(lanes, guard);
        if (!slot)
            return false;
        slot->ids[lane] = id;
    }
    return true;
}

/* Loading. */

static void load_arguments(column rows, const orr_lane_slot *slot, const orr_binding *binding) {
    for (uint32_t i = 0; i < slot->held.length; i++)
        ROW(rows, slot->row + ORR_SLOT_ROWS + i) = binding->arguments.at[slot->held.at[i]];
    const uint32_t *signal = slot->signals.at;
    if (slot->signals.length)
        ORR_EACH(cell_link, &binding->cell_links)
            if (cell_link->period)
                ROW(rows, *signal++) = binding->arguments.at[cell_link->argument];
}

static void load_variable(column rows, const orr_stepper *stepper, uint32_t index) {
    const double *curve = stepper->curves.at[index].term;
    const orr_scale *scale = &stepper->scales.at[index];
    ROW(rows, ORR_VARIABLE_FLOOR) = orr_stepper_floor(stepper, index);
    ROW(rows, ORR_VARIABLE_SHARE) = scale->depth ? orr_stepper_share(stepper, index) : 0;
    ROW(rows, ORR_VARIABLE_PEAK) = scale->peak;
    ROW(rows, ORR_VARIABLE_CURVE) = curve[0];
    if (stepper->start == stepper->end)
        return;
    for (int j = 1; j < ORR_CURVE_TERMS; j++)
        ROW(rows, ORR_VARIABLE_CURVE + j) = curve[j];
    enclose(curve, ORR_CURVE_TERMS, &ROW(rows, ORR_CENTRE), &ROW(rows, ORR_RADIUS));
}

static void load_subsystem(column rows, const orr_lane_slot *slot, const orr_subsystem *subsystem,
                           const orr_stepper *stepper) {
    load_arguments(rows, slot, &subsystem->binding);
    for (uint32_t i = 0; i < slot->count; i++) {
        column own = from_row(rows, slot->island->variables.at[slot->first + i].row);
        load_variable(own, stepper, subsystem->offset + i);
        for (int k = 0; subsystem->paths.length && k < ORR_PATH_FIGURES; k++)
            ROW(own, ORR_VARIABLE_PATH + k) = subsystem->paths.at[i].figure[k];
    }
}

static void load_stepper(column own, const orr_island *island, double limit) {
    const orr_stepper *stepper = &island->stepper;
    ROW(own, ORR_ISLAND_LONG) = TRUTH(true); /* if only since its rows have terms left over */
    ROW(own, ORR_ISLAND_START) = stepper->start;
    ROW(own, ORR_ISLAND_END) = stepper->end;
    ROW(own, ORR_ISLAND_PER_TIME) = stepper->per_time;
    ROW(own, ORR_ISLAND_CUT_AT) = stepper->cut_at;
    ROW(own, ORR_ISLAND_NATURAL) = stepper->stride.natural;
    ROW(own, ORR_ISLAND_OPENING) = stepper->stride.opening;
    ROW(own, ORR_ISLAND_LIFE) = stepper->stride.life[0];
    ROW(own, ORR_ISLAND_LIFE + 1) = stepper->stride.life[1];
    ROW(own, ORR_ISLAND_PATIENCE) = stepper->stride.patience;
    ROW(own, ORR_ISLAND_VOTES) = stepper->votes;
    ROW(own, ORR_ISLAND_FLOORS_LEFT) = stepper->floors_left;
    ROW(own, ORR_ISLAND_LONGEST) = stepper->longest;
    ROW(own, ORR_ISLAND_RETRY) = 0;
    ROW(own, ORR_ISLAND_LIMIT) = limit;
    ROW(own, ORR_ISLAND_MAX_STEP) = stepper->options.max_step ?: INFINITY;
    ROW(own, ORR_ISLAND_PERIOD) = island->period;
    ROW(own, ORR_ISLAND_RTOL) = stepper->options.rtol;
}

/* Marks a slot as active in the lane or not, by whether this load has taken it. */
static bool activate(const orr_lanes *lanes, uint32_t lane, orr_lane_slot *slot) {
    column own = from_row(column_of(lanes, lane), slot->row);
    bool active = slot->taken == lanes->loads;
    slot->ids[lane] = active ? slot->ids[lane] : 0;
    ROW(own, ORR_SLOT_ACTIVE) = TRUTH(active);
    ROW(own, ORR_SLOT_HELD) = active;
    return active;
}

static void load_island(orr_lanes *lanes, uint32_t lane, orr_island_slot *slot, orr_network *network) {
    column rows = column_of(lanes, lane), own = from_row(rows, slot->row);
    uint32_t id = slot->ids[lane] = slot->taken == lanes->loads ? slot->ids[lane] : 0, reach = 0;
    orr_island *island = &network->islands.at[id];
    ROW(own, ORR_ISLAND_END) = INFINITY;
    for (uint32_t i = 0; i < slot->subsystems.length; i++) {
        orr_lane_slot *subsystem = slot->subsystems.at[i];
        if (activate(lanes, lane, subsystem)) {
            load_subsystem(rows, subsystem, &network->subsystems.at[subsystem->ids[lane]], &island->stepper);
            reach = i + 1;
        }
        for (uint32_t k = 0; reach <= i && k < subsystem->count; k++)
            ROW(rows, slot->variables.at[subsystem->first + k].row + ORR_VARIABLE_CURVE) = 0;
    }
    orr_lanes_count_subsystems(lanes, slot, lanes->column_of[lane], reach);
    if (!id)
        return;
    load_stepper(own, island, orr_island_time_limit(network, island));
    island->queued = false;
    island->waker = 0;
    orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), INFINITY);
}

static void load_guard(orr_lanes *lanes, uint32_t lane, orr_lane_slot *slot, orr_network *network) {
    column rows = column_of(lanes, lane), own = from_row(rows, slot->row);
    ROW(own, ORR_SLOT_UNTESTED) = TRUTH(false);
    if (!activate(lanes, lane, slot))
        return;
    orr_guard *guard = &network->guards.at[slot->ids[lane]];
    if (guard->queued) {
        guard->queued = false;
        guard->wake = INFINITY;
        guard->next = guard->value;
        orr_guard_enlist(network, slot->ids[lane]);
        ROW(own, ORR_SLOT_UNTESTED) = TRUTH(true);
    }
    ROW(own, ORR_SLOT_HELD) = guard->value;
    ROW(own, ORR_SLOT_PENDING) =
        TRUTH(guard->wake < INFINITY || !slot->sources.length || orr_guard_is_suspect(network, guard));
    load_arguments(rows, slot, &guard->binding);
}

/* Does what a commit would do before its steps, all of which that may do again. False if a root has come to
 * rest. */
static bool prepare_network(orr_network *network) {
    orr_system system = {.limit = INFINITY};
    orr_network_spread_cuts(network);
    ORR_EACH(node, &network->queue) {
        if (ORR_IS_GUARD(*node) || !network->islands.at[*node / 2].queued)
            continue;
        if (network->islands.at[*node / 2].subsystems.length)
            orr_island_prepare(network, *node / 2, &system);
        else
            network->islands.at[*node / 2].queued = false;
    }
    ORR_EACH(node, &network->queue) {
        const orr_guard *guard = ORR_IS_GUARD(*node) ? &network->guards.at[*node / 2] : NULL;
        if (guard && guard->queued && !guard->binding.links.length && !guard->binding.ramping)
            orr_guard_scan(network, *node / 2);
    }
    return !system.kinked;
}

bool orr_lanes_load(orr_lanes *lanes, uint32_t lane, orr_network *network, double *due) {
    if (!prepare_network(network) || !place_network(lanes, lane, network))
        return false;
    ORR_EACH(island, &lanes->islands)
        load_island(lanes, lane, *island, network);
    ORR_EACH(guard, &lanes->guards)
        load_guard(lanes, lane, *guard, network);
    network->queue.length = network->unarmed.length = 0;
    column rows = column_of(lanes, lane);
    ROW(rows, ORR_LANE_NOW) = ROW(rows, ORR_LANE_KNOWN) = ROW(rows, ORR_LANE_STOP) = orr_network_now(network);
    ROW(rows, ORR_LANE_SINCE) = network->since;
    ROW(rows, ORR_LANE_STEPS) = 0;
    ROW(rows, ORR_LANE_LOADED) = TRUTH(true);
    ROW(rows, ORR_LANE_STUCK) = TRUTH(false);
    lanes->frame.newcomers = true;
    *due = orr_alarms_first(&network->alarms).time;
    return true;
}

/* Storing. */

static void store_signals(column rows, const orr_lane_slot *slot, orr_binding *binding,
                          const orr_network *network) {
    const uint32_t *signal = slot->signals.at;
    if (slot->signals.length)
        ORR_EACH(cell_link, &binding->cell_links)
            if (cell_link->period)
                (*network->cells)[cell_link->cell] = binding->arguments.at[cell_link->argument] =
                    ROW(rows, *signal++);
}

static void store_subsystem(column rows, const orr_lane_slot *slot, orr_subsystem *subsystem,
                            orr_stepper *stepper, int terms) {
    for (uint32_t i = 0; i < slot->count; i++) {
        column own = from_row(rows, slot->island->variables.at[slot->first + i].row);
        orr_curve *curve = &stepper->curves.at[subsystem->offset + i];
        *curve = (orr_curve){{0}};
        for (int j = 0; j < terms; j++)
            curve->term[j] = ROW(own, ORR_VARIABLE_CURVE + j);
        stepper->scales.at[subsystem->offset + i].peak = ROW(own, ORR_VARIABLE_PEAK);
        for (int k = 0; subsystem->paths.length && k < ORR_PATH_FIGURES; k++)
            subsystem->paths.at[i].figure[k] = ROW(own, ORR_VARIABLE_PATH + k);
    }
}

static void store_stepper(column own, orr_stepper *stepper) {
    if (stepper->cut_at != ROW(own, ORR_ISLAND_CUT_AT))
        stepper->contraction = 1;
    stepper->start = ROW(own, ORR_ISLAND_START);
    stepper->end = ROW(own, ORR_ISLAND_END);
    stepper->per_time = ROW(own, ORR_ISLAND_PER_TIME);
    stepper->cut_at = ROW(own, ORR_ISLAND_CUT_AT);
    stepper->stride = (orr_stride){ROW(own, ORR_ISLAND_NATURAL),
                                   {ROW(own, ORR_ISLAND_LIFE), ROW(own, ORR_ISLAND_LIFE + 1)},
                                   (uint8_t)ROW(own, ORR_ISLAND_PATIENCE),
                                   .opening = ROW(own, ORR_ISLAND_OPENING)};
    stepper->longest = ROW(own, ORR_ISLAND_LONGEST);
    stepper->votes = (uint8_t)ROW(own, ORR_ISLAND_VOTES);
    stepper->floors_left = (uint8_t)ROW(own, ORR_ISLAND_FLOORS_LEFT);
}

static void store_island(const orr_lanes *lanes, uint32_t lane, const orr_island_slot *slot,
                         orr_network *network) {
    column rows = column_of(lanes, lane), own = from_row(rows, slot->row);
    uint32_t id = slot->ids[lane];
    orr_stepper *stepper = &network->islands.at[id].stepper;
    store_stepper(own, stepper);
    int terms = !stepper->per_time ? 1 : IS(ROW(own, ORR_ISLAND_LONG)) ? ORR_CURVE_TERMS : ORR_CUBIC_TERMS;
    for (uint32_t i = 0; i < slot->column_subsystems[lanes->column_of[lane]]; i++) {
        const orr_lane_slot *each = slot->subsystems.at[i];
        if (!each->ids[lane])
            continue;
        orr_subsystem *subsystem = &network->subsystems.at[each->ids[lane]];
        store_subsystem(rows, each, subsystem, stepper, terms);
        store_signals(rows, each, &subsystem->binding, network);
    }
    if (stepper->start == stepper->end)
        orr_island_touch(network, id, false);
    else
        orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), stepper->end);
}

uint64_t orr_lanes_store(orr_lanes *lanes, uint32_t lane, orr_network *network) {
    column rows = column_of(lanes, lane);
    ORR_EACH(island, &lanes->islands)
        if ((*island)->ids[lane])
            store_island(lanes, lane, *island, network);
    ORR_EACH(each, &lanes->guards) {
        uint32_t id = (*each)->ids[lane];
        if (!id)
            continue;
        if ((*each)->signals.length)
            network->guards.at[id].radius = 0;
        store_signals(rows, *each, &network->guards.at[id].binding, network);
        if (IS(ROW(rows, (*each)->row + ORR_SLOT_UNTESTED)))
            orr_guard_queue(network, id);
    }
    ROW(rows, ORR_LANE_LOADED) = ROW(rows, ORR_LANE_STUCK) = TRUTH(false);
    ROW(rows, ORR_LANE_KNOWN) = INFINITY;
    network->steps += (uint64_t)ROW(rows, ORR_LANE_STEPS);
    return (uint64_t)ROW(rows, ORR_LANE_STEPS);
}

/* Reading. */

double orr_lanes_time(const orr_lanes *lanes, uint32_t lane) {
    return ROW(column_of(lanes, lane), ORR_LANE_NOW);
}

double orr_lanes_known_until(const orr_lanes *lanes, uint32_t lane) {
    return ROW(column_of(lanes, lane), ORR_LANE_KNOWN);
}

bool orr_lanes_is_stuck(const orr_lanes *lanes, uint32_t lane) {
    return IS(ROW(column_of(lanes, lane), ORR_LANE_STUCK));
}

void orr_lanes_stop_at(orr_lanes *lanes, uint32_t lane, double time) {
    ROW(column_of(lanes, lane), ORR_LANE_STOP) = time;
}

double orr_lanes_value(const orr_lanes *lanes, uint32_t lane, const orr_link *variable, double time) {
    const orr_lane_slot *subsystem = lanes->declared.at[variable->subsystem];
    column rows = column_of(lanes, lane), island = from_row(rows, subsystem->island->row);
    column own = from_row(rows, subsystem->island->variables.at[subsystem->first + variable->index].row);
    orr_curve curve;
    for (int j = 0; j < ORR_CURVE_TERMS; j++)
        curve.term[j] = ROW(own, ORR_VARIABLE_CURVE + j);
    return orr_curve_at(&curve, (time - ROW(island, ORR_ISLAND_START)) * ROW(island, ORR_ISLAND_PER_TIME));
}

void orr_lanes_sample(orr_lanes *lanes, const orr_link *variable, double time, double *row) {
    const orr_lane_slot *subsystem = lanes->declared.at[variable->subsystem];
    lanes->stepping->sample(&lanes->frame, subsystem->island->row,
                            subsystem->island->variables.at[subsystem->first + variable->index].row, time,
                            row);
}

const uint32_t *orr_lanes_signals(const orr_lanes *lanes, uint32_t *count, uint32_t *period) {
    *count = lanes->signal_cells.length;
    *period = lanes->period;
    return lanes->signal_cells.at;
}

double *orr_lanes_signal_row(const orr_lanes *lanes, uint32_t signal) {
    return lanes->frame.signals + signal * lanes->frame.pitch;
}
