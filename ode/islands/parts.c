/* Parts joining and leaving islands. */
#include "core/operators/graph.h"
#include "ode/islands/nodes.h"

void orr_part_reshape(orr_network *network, uint32_t part) {
    orr_island_touch(network, network->parts.at[part].island, true);
    orr_part_island(network, part)->reshaped = true;
    orr_stepper_drop_floors(&orr_part_island(network, part)->stepper);
}

static uint32_t add_island(orr_network *network) {
    uint32_t id = orr_pool_take(&network->islands, &network->spare_islands);
    orr_stepper_reset(&network->islands.at[id].stepper, orr_network_now(network));
    return id;
}

static void empty(orr_island *island) {
    island->parts.length = island->stepper.curves.length = island->stepper.scales.length = 0;
}

static void remove_island(orr_network *network, uint32_t id) {
    orr_island_release_readers(network, id);
    orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), INFINITY);
    empty(&network->islands.at[id]);
    network->islands.at[id].stamp++;
    *orr_array_push(&network->spare_islands) = id;
}

/* The caller appends the part's curves. */
static void join(orr_network *network, uint32_t part, uint32_t island) {
    network->parts.at[part].island = island;
    orr_part_reshape(network, part);
    network->parts.at[part].offset = network->islands.at[island].stepper.curves.length;
    *orr_array_push(&network->islands.at[island].parts) = part;
}

uint32_t orr_part_add(orr_network *network, uint32_t count, const double *values, const uint32_t *cells,
                      uint32_t group, uint32_t beside) {
    uint32_t id = orr_pool_take(&network->parts, &network->spare_parts);
    orr_part *part = &network->parts.at[id];
    part->group = group;
    part->home = beside ? network->parts.at[beside].home : id;
    part->algebraic = false;
    part->variables.length = part->paths.length = 0;
    join(network, id, beside ? network->parts.at[beside].island : add_island(network));
    for (uint32_t i = 0; i < count; i++) {
        orr_stepper_add(&orr_part_island(network, id)->stepper, &(orr_curve){{values[i]}}, 0);
        *orr_array_push(&part->variables) = (orr_state_variable){cells ? cells[i] : 0, .group = group};
        if (!cells)
            continue;
        if (cells[i] >= network->by_cell.length)
            orr_array_resize(&network->by_cell, cells[i] + 1);
        network->by_cell.at[cells[i]] = (orr_link){id, i};
    }
    return id;
}

void orr_part_keep_path(orr_network *network, uint32_t id, uint32_t index) {
    orr_part *part = &network->parts.at[id];
    part->variables.at[index].recorded = true;
    while (part->paths.length < part->variables.length)
        *orr_array_push(&part->paths) = ORR_NO_PATH;
}

static void move(orr_network *network, uint32_t id, uint32_t into, const orr_curve *curves,
                 const orr_scale *scales) {
    const orr_part *part = &network->parts.at[id];
    uint32_t first = part->offset;
    join(network, id, into);
    for (uint32_t i = first; i < first + part->variables.length; i++)
        orr_stepper_add(&network->islands.at[into].stepper, &curves[i], scales[i].peak);
}

static void merge(orr_network *network, uint32_t into, uint32_t other) {
    orr_island_touch(network, other, true);
    const orr_island *from = &network->islands.at[other];
    ORR_EACH(id, &from->parts)
        move(network, *id, into, from->stepper.curves.at, from->stepper.scales.at);
    remove_island(network, other);
}

/* Undoes the merges of an island that is cut, once nothing in it feeds. */
static void split(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    uint32_t count = island->parts.length, home = network->parts.at[island->parts.at[0]].home;
    bool mixed = false;
    for (uint32_t i = count; i-- > 0;) {
        const orr_part *part = &network->parts.at[island->parts.at[i]];
        if (part->feeds.length)
            return;
        mixed |= part->home != home;
    }
    if (!mixed)
        return;
    g_autofree uint32_t *parts = g_memdup2(island->parts.at, count * sizeof *parts);
    g_autofree orr_curve *curves =
        g_memdup2(island->stepper.curves.at, island->stepper.curves.length * sizeof *curves);
    g_autofree orr_scale *scales =
        g_memdup2(island->stepper.scales.at, island->stepper.scales.length * sizeof *scales);
    g_autoptr(GHashTable) islands = g_hash_table_new(NULL, NULL); /* by home */
    empty(island);
    for (uint32_t i = 0; i < count; i++) {
        void *key = GUINT_TO_POINTER(network->parts.at[parts[i]].home);
        if (!g_hash_table_contains(islands, key))
            g_hash_table_insert(islands, key, GUINT_TO_POINTER(i ? add_island(network) : id));
        move(network, parts[i], GPOINTER_TO_UINT(g_hash_table_lookup(islands, key)), curves, scales);
    }
}

/* Whether `id` reads `target`, directly or not; all that do are put in `due`. Each island's answer is
 * remembered in its mark: `marks` for no, and one more for yes. */
static bool reads_from(orr_network *network, uint32_t id, uint32_t target) {
    orr_island *island = &network->islands.at[id];
    if (island->mark - network->marks <= 1)
        return island->mark != network->marks;
    island->mark = network->marks + (id == target);
    bool reads = false;
    ORR_EACH(part, &island->parts)
        ORR_EACH(link, &network->parts.at[*part].binding.links)
            reads |= reads_from(network, network->parts.at[link->part].island, target);
    if (reads && id != target) {
        island->mark++;
        *orr_array_push(&network->due) = id;
    }
    return reads;
}

/* Merges what a part feeds with it, and then any circle of islands that this has closed. */
static void merge_for_feeds(orr_network *network, uint32_t id) {
    const orr_part *part = &network->parts.at[id];
    bool reaches_out = false;
    ORR_EACH(feed, &part->feeds) {
        uint32_t fed = network->parts.at[feed->part].island;
        reaches_out |= fed != part->island;
        if (fed != part->island)
            merge(network, fed, part->island);
    }
    ORR_EACH(link, &part->binding.links)
        reaches_out |= network->parts.at[link->part].island != part->island;
    if (!reaches_out)
        return;
    uint32_t first = network->due.length; /* flips may be under way in the part before */
    network->marks += 2;
    reads_from(network, part->island, part->island);
    while (network->due.length > first)
        merge(network, part->island, network->due.at[--network->due.length]);
}

void orr_part_bind(orr_network *network, uint32_t id, const orr_use *use) {
    orr_part *part = &network->parts.at[id];
    const orr_rhs *rhs = use->code.rhs;
    uint32_t switches = rhs ? rhs->switches.length : 0;
    orr_binding_begin(network, &part->binding, use, ORR_PART_WATCHER(id), switches);
    for (uint32_t i = 0; i < use->code.type->feeds; i++)
        *orr_array_push(&part->feeds) = *orr_network_variable(network, use->feeds[i]);
    if (part->feeds.length)
        merge_for_feeds(network, id);
    for (uint32_t i = 0; i < switches; i++) {
        orr_use test = orr_use_of_rhs(rhs->switches.at[i], use->constants);
        uint32_t guard = orr_network_add_guard(network, &test, id, ORR_GUARD_SWITCH, id);
        uint32_t argument = part->binding.arguments.length - switches + i;
        network->guards.at[guard].argument = argument;
        part->binding.arguments.at[argument] = orr_switch_argument(&network->guards.at[guard]);
        *orr_array_push(&part->switches) = guard;
    }
}

static void unplug(orr_network *network, uint32_t id) {
    orr_part *part = &network->parts.at[id];
    orr_part_reshape(network, id);
    ORR_EACH(guard, &part->switches)
        orr_network_remove_guard(network, *guard);
    part->switches.length = part->feeds.length = 0;
}

void orr_part_retire(orr_network *network, uint32_t part, uint32_t group) {
    bool shared = false;
    ORR_EACH(variable, &network->parts.at[part].variables) {
        variable->held |= variable->group == group;
        shared |= variable->group != group;
    }
    if (shared)
        return orr_part_reshape(network, part);
    unplug(network, part);
    orr_binding *binding = &network->parts.at[part].binding;
    orr_routine code = binding->code;
    orr_binding_end(network, binding);
    binding->code = code;
}

void orr_part_remove(orr_network *network, uint32_t id) {
    orr_part *part = &network->parts.at[id];
    orr_island *island = orr_part_island(network, id);
    unplug(network, id);
    orr_binding_end(network, &part->binding);
    *orr_array_push(&network->spare_parts) = id;
    if (island->parts.length == 1) {
        remove_island(network, part->island);
        return;
    }
    uint32_t count = part->variables.length, place = --island->parts.length;
    for (uint32_t moving = island->parts.at[place]; moving != id;) {
        network->parts.at[moving].offset -= count;
        uint32_t before = island->parts.at[--place];
        island->parts.at[place] = moving;
        moving = before;
    }
    orr_stepper *stepper = &island->stepper;
    stepper->scales.length = stepper->curves.length -= count;
    for (uint32_t i = part->offset; i < stepper->curves.length; i++) {
        stepper->curves.at[i] = stepper->curves.at[i + count];
        stepper->scales.at[i] = stepper->scales.at[i + count];
    }
    split(network, part->island);
}

bool orr_part_stands_alone(const orr_network *network, uint32_t part, uint32_t guard) {
    const orr_part *self = &network->parts.at[part];
    return !(self->binding.code.type->reads | self->feeds.length | self->switches.length |
             network->guards.at[guard].binding.taps.length);
}

void orr_part_begin_again(orr_network *network, uint32_t part, uint32_t guard, const double *values,
                          const double *constants) {
    orr_stepper *stepper = &orr_part_island(network, part)->stepper;
    orr_island_touch(network, network->parts.at[part].island, true);
    stepper->votes = 0;
    stepper->floors_left = 0;
    stepper->longest = 0;
    for (uint32_t i = 0; i < stepper->curves.length; i++) {
        stepper->curves.at[i].term[0] = values[i];
        stepper->scales.at[i].peak = stepper->scales.at[i].floor = 0;
    }
    orr_binding_take_constants(&network->parts.at[part].binding, constants);
    orr_binding_take_constants(&network->guards.at[guard].binding, constants);
    orr_guard_begin(network, guard);
}

void orr_part_assign(orr_network *network, uint32_t part, uint32_t index, double value) {
    orr_island_touch(network, network->parts.at[part].island, true);
    orr_part_island(network, part)->stepper.curves.at[network->parts.at[part].offset + index].term[0] = value;
}

static double shorter(double a, double b) {
    return a && b ? MIN(a, b) : a + b;
}

/* The method goes with the tightest relative tolerance; on a tie, a chosen one wins over `auto`. */
static void tighten(orr_solver_options *joint, const orr_solver_options *options) {
    if (options->rtol < joint->rtol || (options->rtol == joint->rtol && !joint->method && !joint->step)) {
        joint->method = options->method;
        joint->step = options->step;
    } else if (options->rtol == joint->rtol && joint->step) {
        joint->step = shorter(joint->step, options->step);
    }
    joint->rtol = MIN(joint->rtol, options->rtol);
    joint->atol = MIN(joint->atol, options->atol);
    joint->max_step = shorter(joint->max_step, options->max_step);
}

static uint32_t position_in(const orr_network *network, uint32_t island, const orr_link *link) {
    const orr_part *part = &network->parts.at[link->part];
    return part->island == island ? part->offset + link->index : ORR_OUTSIDE;
}

/* A variable that a root may bring to rest is followed only down to the band in which it counts as resting.
 */
static void find_rests(const orr_network *network, orr_island *island, const orr_part *part) {
    ORR_EACH(id, &part->switches) {
        const orr_binding *test = &network->guards.at[*id].binding;
        double depth = test->code.rhs->depth;
        ORR_EACH(link, &test->links) {
            if (!depth || orr_part_island(network, link->part) != island)
                continue;
            orr_scale *scale = &island->stepper.scales.at[network->parts.at[link->part].offset + link->index];
            scale->depth = MIN(scale->depth ?: depth, depth);
        }
    }
}

void orr_island_arrange(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    island->reshaped = island->driven = island->holding = false;
    island->period = 0;
    ORR_EACH(scale, &island->stepper.scales)
        scale->depth = network->parts.at[island->parts.at[0]].algebraic;
    ORR_EACH(member, &island->parts) {
        orr_part *part = &network->parts.at[*member];
        const orr_solver_options *options = network->hooks->options(network, part->group);
        if (member == island->parts.at)
            island->stepper.options = *options;
        else
            tighten(&island->stepper.options, options);
        ORR_EACH(link, &part->binding.links)
            island->driven |= (link->position = position_in(network, id, link)) == ORR_OUTSIDE;
        ORR_EACH(tap, &part->binding.taps)
            if (tap->period != island->period)
                island->period = orr_common_period(tap->period, island->period);
        find_rests(network, island, part);
        ORR_EACH(feed, &part->feeds)
            feed->position = position_in(network, id, feed);
        ORR_EACH(variable, &part->variables) {
            island->holding |= variable->held;
            if (variable->group != part->group)
                tighten(&island->stepper.options, network->hooks->options(network, variable->group));
        }
    }
}
