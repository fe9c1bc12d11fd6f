/* Subsystems joining and leaving islands. */
#include "core/operators/graph.h"
#include "ode/islands/sliding.h"

void orr_subsystem_reshape(orr_network *network, uint32_t subsystem) {
    orr_island_touch(network, network->subsystems.at[subsystem].island, true);
    orr_subsystem_island(network, subsystem)->reshaped = true;
    orr_stepper_drop_floors(&orr_subsystem_island(network, subsystem)->stepper);
}

static uint32_t add_island(orr_network *network) {
    uint32_t id = orr_pool_take(&network->islands, &network->spare_islands);
    orr_stepper_reset(&network->islands.at[id].stepper, orr_network_now(network));
    return id;
}

static void empty(orr_island *island) {
    island->subsystems.length = island->stepper.curves.length = island->stepper.scales.length = 0;
}

static void remove_island(orr_network *network, uint32_t id) {
    orr_island_release_readers(network, id);
    orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), INFINITY);
    empty(&network->islands.at[id]);
    network->islands.at[id].stamp++;
    *orr_array_push(&network->spare_islands) = id;
}

/* The caller appends the subsystem's curves. */
static void join(orr_network *network, uint32_t subsystem, uint32_t island) {
    network->subsystems.at[subsystem].island = island;
    orr_subsystem_reshape(network, subsystem);
    network->subsystems.at[subsystem].offset = network->islands.at[island].stepper.curves.length;
    *orr_array_push(&network->islands.at[island].subsystems) = subsystem;
}

uint32_t orr_subsystem_add(orr_network *network, uint32_t count, const double *values, const uint32_t *cells,
                           uint32_t group, uint32_t beside) {
    uint32_t id = orr_pool_take(&network->subsystems, &network->spare_subsystems);
    orr_subsystem *subsystem = &network->subsystems.at[id];
    subsystem->group = group;
    subsystem->home = beside ? network->subsystems.at[beside].home : id;
    subsystem->algebraic = false;
    subsystem->delay = 0;
    subsystem->variables.length = subsystem->paths.length = 0;
    join(network, id, beside ? network->subsystems.at[beside].island : add_island(network));
    for (uint32_t i = 0; i < count; i++) {
        orr_stepper_add(&orr_subsystem_island(network, id)->stepper, &(orr_curve){{values[i]}}, 0);
        *orr_array_push(&subsystem->variables) = (orr_state_variable){cells ? cells[i] : 0, .group = group};
        if (!cells)
            continue;
        if (cells[i] >= network->by_cell.length)
            orr_array_resize(&network->by_cell, cells[i] + 1);
        network->by_cell.at[cells[i]] = (orr_link){id, i};
    }
    return id;
}

void orr_subsystem_keep_path(orr_network *network, uint32_t id, uint32_t index) {
    orr_subsystem *subsystem = &network->subsystems.at[id];
    subsystem->variables.at[index].recorded = true;
    while (subsystem->paths.length < subsystem->variables.length)
        *orr_array_push(&subsystem->paths) = ORR_NO_PATH;
}

static void move(orr_network *network, uint32_t id, uint32_t into, const orr_curve *curves,
                 const orr_scale *scales) {
    const orr_subsystem *subsystem = &network->subsystems.at[id];
    uint32_t first = subsystem->offset;
    join(network, id, into);
    for (uint32_t i = first; i < first + subsystem->variables.length; i++)
        orr_stepper_add(&network->islands.at[into].stepper, &curves[i], scales[i].peak);
}

static void merge(orr_network *network, uint32_t into, uint32_t other) {
    orr_island_touch(network, other, true);
    const orr_island *from = &network->islands.at[other];
    ORR_EACH(id, &from->subsystems)
        move(network, *id, into, from->stepper.curves.at, from->stepper.scales.at);
    remove_island(network, other);
}

/* Undoes the merges of an island that is cut, once nothing in it feeds. */
static void split(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    uint32_t count = island->subsystems.length, home = network->subsystems.at[island->subsystems.at[0]].home;
    bool mixed = false;
    for (uint32_t i = count; i-- > 0;) {
        const orr_subsystem *subsystem = &network->subsystems.at[island->subsystems.at[i]];
        if (subsystem->feeds.length)
            return;
        mixed |= subsystem->home != home;
    }
    if (!mixed)
        return;
    g_autofree uint32_t *subsystems = g_memdup2(island->subsystems.at, count * sizeof *subsystems);
    g_autofree orr_curve *curves =
        g_memdup2(island->stepper.curves.at, island->stepper.curves.length * sizeof *curves);
    g_autofree orr_scale *scales =
        g_memdup2(island->stepper.scales.at, island->stepper.scales.length * sizeof *scales);
    g_autoptr(GHashTable) islands = g_hash_table_new(NULL, NULL); /* by home */
    empty(island);
    for (uint32_t i = 0; i < count; i++) {
        void *key = GUINT_TO_POINTER(network->subsystems.at[subsystems[i]].home);
        if (!g_hash_table_contains(islands, key))
            g_hash_table_insert(islands, key, GUINT_TO_POINTER(i ? add_island(network) : id));
        move(network, subsystems[i], GPOINTER_TO_UINT(g_hash_table_lookup(islands, key)), curves, scales);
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
    ORR_EACH(subsystem, &island->subsystems)
        ORR_EACH(link, &network->subsystems.at[*subsystem].binding.links)
            reads |= reads_from(network, network->subsystems.at[link->subsystem].island, target);
    if (reads && id != target) {
        island->mark++;
        *orr_array_push(&network->due) = id;
    }
    return reads;
}

/* Merges what a subsystem feeds with it, and then any circle of islands that this has closed. */
static void merge_for_feeds(orr_network *network, uint32_t id) {
    const orr_subsystem *subsystem = &network->subsystems.at[id];
    bool reaches_out = false;
    ORR_EACH(feed, &subsystem->feeds) {
        uint32_t fed = network->subsystems.at[feed->subsystem].island;
        reaches_out |= fed != subsystem->island;
        if (fed != subsystem->island)
            merge(network, fed, subsystem->island);
    }
    ORR_EACH(link, &subsystem->binding.links)
        reaches_out |= network->subsystems.at[link->subsystem].island != subsystem->island;
    if (!reaches_out)
        return;
    uint32_t first = network->due.length; /* flips may be under way in the entries before */
    network->marks += 2;
    reads_from(network, subsystem->island, subsystem->island);
    while (network->due.length > first)
        merge(network, subsystem->island, network->due.at[--network->due.length]);
}

void orr_subsystem_bind(orr_network *network, uint32_t id, const orr_use *use) {
    orr_subsystem *subsystem = &network->subsystems.at[id];
    const orr_rhs *rhs = use->code.rhs;
    uint32_t switches = rhs ? rhs->switches.length : 0;
    orr_binding_begin(network, &subsystem->binding, use, ORR_SUBSYSTEM_WATCHER(id), switches);
    for (uint32_t i = 0; i < use->code.type->feeds; i++)
        *orr_array_push(&subsystem->feeds) = *orr_network_variable(network, use->feeds[i]);
    if (subsystem->feeds.length)
        merge_for_feeds(network, id);
    for (uint32_t i = 0; i < switches; i++) {
        orr_use test = orr_use_of_rhs(rhs->switches.at[i], use->constants);
        uint32_t guard = orr_network_add_guard(network, &test, id, ORR_GUARD_SWITCH, id);
        uint32_t argument = subsystem->binding.arguments.length - switches + i;
        network->guards.at[guard].argument = argument;
        subsystem->binding.arguments.at[argument] = orr_switch_argument(&network->guards.at[guard]);
        *orr_array_push(&subsystem->switches) = guard;
    }
}

static void unplug(orr_network *network, uint32_t id) {
    orr_subsystem *subsystem = &network->subsystems.at[id];
    orr_subsystem_reshape(network, id);
    ORR_EACH(guard, &subsystem->switches)
        orr_network_remove_guard(network, *guard);
    subsystem->switches.length = subsystem->feeds.length = 0;
}

void orr_subsystem_rebind(orr_network *network, uint32_t id, const orr_use *use) {
    unplug(network, id);
    orr_binding_end(network, &network->subsystems.at[id].binding);
    orr_subsystem_bind(network, id, use);
}

void orr_subsystem_retire(orr_network *network, uint32_t subsystem, uint32_t group) {
    bool shared = false;
    ORR_EACH(variable, &network->subsystems.at[subsystem].variables) {
        variable->held |= variable->group == group;
        shared |= variable->group != group;
    }
    if (shared)
        return orr_subsystem_reshape(network, subsystem);
    unplug(network, subsystem);
    orr_binding *binding = &network->subsystems.at[subsystem].binding;
    orr_routine code = binding->code;
    orr_binding_end(network, binding);
    binding->code = code;
}

void orr_subsystem_remove(orr_network *network, uint32_t id) {
    orr_subsystem *subsystem = &network->subsystems.at[id];
    orr_island *island = orr_subsystem_island(network, id);
    unplug(network, id);
    orr_binding_end(network, &subsystem->binding);
    *orr_array_push(&network->spare_subsystems) = id;
    if (island->subsystems.length == 1) {
        remove_island(network, subsystem->island);
        return;
    }
    uint32_t count = subsystem->variables.length, place = --island->subsystems.length;
    for (uint32_t moving = island->subsystems.at[place]; moving != id;) {
        network->subsystems.at[moving].offset -= count;
        uint32_t before = island->subsystems.at[--place];
        island->subsystems.at[place] = moving;
        moving = before;
    }
    orr_stepper *stepper = &island->stepper;
    stepper->scales.length = stepper->curves.length -= count;
    for (uint32_t i = subsystem->offset; i < stepper->curves.length; i++) {
        stepper->curves.at[i] = stepper->curves.at[i + count];
        stepper->scales.at[i] = stepper->scales.at[i + count];
    }
    split(network, subsystem->island);
}

bool orr_subsystem_stands_alone(const orr_network *network, uint32_t subsystem, uint32_t guard) {
    const orr_subsystem *self = &network->subsystems.at[subsystem];
    return !(self->binding.code.type->reads | self->feeds.length | self->switches.length |
             network->guards.at[guard].binding.cell_links.length);
}

void orr_subsystem_begin_again(orr_network *network, uint32_t subsystem, uint32_t guard, const double *values,
                               const double *constants) {
    orr_stepper *stepper = &orr_subsystem_island(network, subsystem)->stepper;
    orr_island_touch(network, network->subsystems.at[subsystem].island, true);
    stepper->votes = 0;
    stepper->floors_left = 0;
    stepper->longest = 0;
    for (uint32_t i = 0; i < stepper->curves.length; i++) {
        stepper->curves.at[i].term[0] = values[i];
        stepper->scales.at[i].peak = stepper->scales.at[i].floor = 0;
    }
    orr_binding_take_constants(&network->subsystems.at[subsystem].binding, constants);
    orr_binding_take_constants(&network->guards.at[guard].binding, constants);
    orr_guard_begin(network, guard);
}

void orr_subsystem_assign(orr_network *network, uint32_t subsystem, uint32_t index, double value) {
    orr_island_touch(network, network->subsystems.at[subsystem].island, true);
    orr_subsystem_island(network, subsystem)
        ->stepper.curves.at[network->subsystems.at[subsystem].offset + index]
        .term[0] = value;
}

static double shorter(double a, double b) {
    return a && b ? MIN(a, b) : a + b;
}

/* The method goes with the tightest relative tolerance; on a tie, a chosen one wins over `auto`. */
static void tighten(orr_solver_options *joint, const orr_solver_options *options) {
    if (options->rtol < joint->rtol ||
        (options->rtol == joint->rtol && !orr_options_use_gsl(joint) && !joint->step)) {
        joint->method = options->method;
        joint->custom = options->custom;
        joint->step = options->step;
    } else if (options->rtol == joint->rtol && joint->step) {
        joint->step = shorter(joint->step, options->step);
    }
    joint->rtol = MIN(joint->rtol, options->rtol);
    joint->atol = MIN(joint->atol, options->atol);
    joint->max_step = shorter(joint->max_step, options->max_step);
}

static uint32_t position_in(const orr_network *network, uint32_t island, const orr_link *link) {
    const orr_subsystem *subsystem = &network->subsystems.at[link->subsystem];
    return subsystem->island == island ? subsystem->offset + link->index : ORR_OUTSIDE;
}

/* A variable that a root may bring to rest is followed only down to the band in which it counts as resting.
 */
static void find_rests(const orr_network *network, orr_island *island, const orr_subsystem *subsystem) {
    ORR_EACH(id, &subsystem->switches) {
        const orr_binding *test = &network->guards.at[*id].binding;
        double depth = test->code.rhs->depth;
        ORR_EACH(link, &test->links) {
            if (!depth || orr_subsystem_island(network, link->subsystem) != island)
                continue;
            orr_scale *scale =
                &island->stepper.scales.at[network->subsystems.at[link->subsystem].offset + link->index];
            scale->depth = MIN(scale->depth ?: depth, depth);
        }
    }
}

void orr_island_arrange(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    island->reshaped = island->driven = island->holding = false;
    island->period = 0;
    bool is_implicit = false, has_switches = false;
    const orr_subsystem *first = &network->subsystems.at[island->subsystems.at[0]];
    ORR_EACH(scale, &island->stepper.scales)
        scale->depth = first->algebraic && !first->delay;
    ORR_EACH(member, &island->subsystems) {
        orr_subsystem *subsystem = &network->subsystems.at[*member];
        const orr_solver_options *options = network->hooks->options(network, subsystem->group);
        if (member == island->subsystems.at)
            island->stepper.options = *options;
        else
            tighten(&island->stepper.options, options);
        ORR_EACH(link, &subsystem->binding.links)
            island->driven |= (link->position = position_in(network, id, link)) == ORR_OUTSIDE;
        ORR_EACH(cell_link, &subsystem->binding.cell_links)
            if (cell_link->period != island->period)
                island->period = orr_common_period(cell_link->period, island->period);
        find_rests(network, island, subsystem);
        is_implicit |= orr_subsystem_is_implicit(subsystem);
        has_switches |= subsystem->switches.length > 0;
        ORR_EACH(feed, &subsystem->feeds)
            feed->position = position_in(network, id, feed);
        ORR_EACH(variable, &subsystem->variables) {
            island->holding |= variable->held;
            if (variable->group != subsystem->group)
                tighten(&island->stepper.options, network->hooks->options(network, variable->group));
        }
    }
    island->rows.length = island->slides.length = 0;
    if (is_implicit)
        orr_island_list_rows(network, island);
    if (has_switches)
        orr_island_list_slides(network, island);
}
