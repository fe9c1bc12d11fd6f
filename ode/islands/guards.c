/* The life of a guard, and the watch for Zeno behaviour and chattering. */
#include "ode/islands/sliding.h"

#include "ode/methods/formulas.h"

enum { MOST_STILLS = 1000 };
static const double fewest_steps = 16; /* between two rises of a switch, if the solver is following it */

uint32_t orr_network_add_guard(orr_network *network, const orr_use *use, uint32_t subsystem,
                               orr_guard_role role, uint32_t owner) {
    uint32_t id = orr_pool_take(&network->guards, &network->spare_guards);
    orr_guard *guard = &network->guards.at[id];
    const orr_rhs *rhs = use->code.rhs;
    uint32_t own = rhs ? rhs->own.length : use->code.type->states;
    orr_binding_begin(network, &guard->binding, use, ORR_GUARD_NODE(id), own);
    for (uint32_t i = 0; i < own; i++)
        *orr_array_push(&guard->binding.links) =
            (orr_link){subsystem, rhs ? rhs->own.at[i] : i, guard->binding.arguments.length - own + i};
    guard->role = (uint8_t)role;
    guard->owner = owner;
    orr_guard_begin(network, id);
    return id;
}

static inline const double *leeway_of(orr_network *network, const orr_guard *guard, double *room) {
    return ORR_UNLIKELY(network->sliding) && orr_slides_give_leeway(network, guard, room) ? room : NULL;
}

double orr_guard_value_now(orr_network *network, const orr_guard *guard) {
    double room[ORR_MOST_MARGINS];
    return orr_guard_value(network, guard, leeway_of(network, guard, room));
}

void orr_guard_begin(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    if (guard->slide.leader)
        orr_slide_leave(network, id);
    guard->serial = network->serial++;
    guard->span = 1;
    guard->radius = guard->band = 0;
    guard->flipped_at = -INFINITY;
    guard->wake = INFINITY;
    guard->value = guard->next = orr_guard_value_now(network, guard);
    orr_guard_queue(network, id);
}

static inline void stop_waking(orr_network *network, uint32_t id) {
    ORR_EACH(link, &network->guards.at[id].binding.links) {
        orr_island *island = orr_subsystem_island(network, link->subsystem);
        if (island->waker == id) {
            island->waker = 0;
            *orr_array_push(&network->unarmed) = network->subsystems.at[link->subsystem].island;
        }
    }
}

void orr_network_remove_guard(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    if (guard->slide.leader)
        orr_slide_leave(network, id);
    stop_waking(network, id);
    orr_binding_end(network, &guard->binding);
    guard->wake = INFINITY;
    orr_guard_enlist(network, id);
    *orr_array_push(&network->spare_guards) = id;
}

void orr_guard_queue(orr_network *network, uint32_t id) {
    if (!network->guards.at[id].queued)
        *orr_array_push(&network->queue) = ORR_GUARD_NODE(id);
    network->guards.at[id].queued = true;
}

void orr_guard_enlist(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    guard->stamp++;
    ORR_EACH(link, &guard->binding.links)
        orr_island_add_reader(network, orr_subsystem_island(network, link->subsystem), ORR_GUARD_NODE(id),
                              guard->stamp);
    orr_alarms_set(&network->alarms, ORR_GUARD_NODE(id), guard->wake);
    network->awaited -= guard->awaited;
    guard->awaited =
        guard->role != ORR_GUARD_SWITCH && (guard->binding.links.length || guard->wake < INFINITY);
    network->awaited += guard->awaited;
}

static void fail_endless(orr_network *network, const orr_guard *guard, bool zeno) {
    const orr_link *link = guard->binding.links.at;
    g_autofree char *variable =
        guard->binding.links.length
            ? orr_subsystem_name(network, &network->subsystems.at[link->subsystem], link->index)
            : g_strdup("the time");
    orr_network_fail(
        network, guard->binding.links.length ? link->subsystem : 0, orr_routine_place(&guard->binding.code),
        zeno ? "Zeno behaviour near time %g: %s '%s' on %s turns ever faster, so that time cannot go on; "
               "add a rule that ends the cycle once it is small"
             : "chattering near time %g: %s '%s' on %s turns back and forth while no time passes; "
               "give it some hysteresis, or smooth it",
        orr_network_now(network),
        guard->role == ORR_GUARD_SWITCH ? "a comparison in the rate" : "the condition",
        guard->binding.code.type->name, variable);
}

/* Whether what the guard reads has stayed within the solver's tolerance of where its step began. */
static bool is_still(const orr_network *network, const orr_guard *guard, double now) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    if ((!rhs || rhs->timed) &&
        guard->pace.gap > (guard->binding.links.length ? 1e-9 : 1e-13) * MAX(fabs(now), 1))
        return false;
    ORR_EACH(link, &guard->binding.links) {
        const orr_stepper *stepper = orr_link_stepper(network, link);
        const orr_curve *curve = orr_link_step(network, link);
        if (orr_curve_reach(curve, orr_stepper_fraction(stepper, now)) >
            orr_link_resolution(network, link, curve->term[0]))
            return false;
    }
    return true;
}

static void note_rise(orr_pace *pace, double now) {
    pace->last_gap = pace->gap;
    pace->gap = now - pace->rose_at;
    pace->rose_at = now;
    if (pace->gap < pace->last_gap) /* a sudden fall is the start of chattering */
        pace->shrinks = pace->gap > 1e-8 * pace->last_gap ? pace->shrinks + 1 : 0;
    else if (!pace->stills)
        pace->shrinks = 0;
    else if (pace->shrinks > 3) /* rounding makes the last gaps uneven */
        pace->shrinks--;
    if (!pace->shrinks)
        pace->longest = pace->gap;
}

/* GSL's multistep methods restart at order 1, so they lose a small bounce long before rounding does. */
static bool is_too_fine(const orr_network *network, const orr_guard *guard) {
    const orr_solver_options *options = &orr_link_stepper(network, guard->binding.links.at)->options;
    return orr_options_have_history(options) && guard->pace.shrinks > 4 &&
           (guard->pace.stills || guard->pace.gap < 4 * options->step);
}

void orr_guard_watch_pace(orr_network *network, orr_guard *guard, double now) {
    orr_pace *pace = &guard->pace;
    bool is_switch = guard->role == ORR_GUARD_SWITCH, smooth = is_switch && guard->binding.code.rhs->smooth;
    if (pace->rose_at == now || (is_switch && network->subsystems.at[guard->owner].algebraic))
        return;
    note_rise(pace, now);
    /* A variable may rest on a corner, and waver there. But a rate can also jump at one, as x / abs(x) does.
     */
    bool crowded = pace->gap < (smooth ? 1e-10 * fabs(now) : 1e-4 * MAX(fabs(now), 1));
    /* Steps that are as short as the clock allows may swing across a threshold by more than the tolerance. */
    bool unresolved = is_switch && pace->gap < fewest_steps * shortest_step(now);
    unresolved |= orr_slide_is_new(guard, now);
    pace->stills = unresolved || (crowded && is_still(network, guard, now)) ? pace->stills + 1 : 0;
    pace->shrinks = smooth ? 0 : pace->shrinks;
    bool shrinking =
        pace->shrinks > 2 && pace->gap < 1e-6 * pace->longest && pace->last_gap < 1e-4 * pace->longest;
    /* A linear test is followed until its next gap would be lost in rounding, or until orr_guard_scan() sees
     * it fail to cross. */
    bool lost =
        pace->last_gap < 1e-8 * fabs(now) && pace->gap * pace->gap < 1e-12 * fabs(now) * pace->last_gap;
    if ((shrinking && (lost || !guard->binding.code.type->linear)) ||
        (pace->stills > MOST_STILLS && pace->gap < 1e-6 * MAX(fabs(now), 1)))
        fail_endless(network, guard, shrinking || pace->shrinks > MOST_STILLS / 10);
}

/* Whether the next gap of a test that is not linear would be lost in rounding. */
static bool collapses(const orr_guard *guard) {
    const orr_pace *pace = &guard->pace;
    return !guard->binding.code.type->linear && pace->stills &&
           pace->gap * pace->gap < 1e-5 * pace->longest * pace->last_gap;
}

/* Whether a condition that holds would lapse only because the solver's errors carry its variables back and
 * forth, as on an asymptote. It then goes on holding until they have really moved. */
static bool only_wavers(orr_network *network, const orr_guard *guard) {
    enum { DOUBT = 4 }; /* tolerances */
    const orr_binding *binding = &guard->binding;
    const orr_rhs *rhs = binding->code.rhs;
    if (guard->role != ORR_GUARD_CONDITION || !(guard->next < guard->value) || !rhs || rhs->timed ||
        !binding->links.length)
        return false;
    orr_interval *arguments = orr_binding_bounds(network, binding, 0), clock[ORR_CLOCK_SIZE] = {0}, value;
    ORR_EACH(link, &binding->links) {
        const orr_curve *curve = orr_link_step(network, link);
        double first = curve->term[0],
               doubt = DOUBT * orr_link_stepper(network, link)->options.rtol * fabs(first);
        if (!(orr_curve_reach(curve, 1) < doubt) ||
            orr_link_stepper(network, link)->start == orr_link_stepper(network, link)->cut_at)
            return false;
        arguments[link->argument] = (orr_interval){first - doubt, first + doubt};
    }
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = arguments};
    orr_program_bound(rhs->value, &(orr_inputs){0}, bounds, &value);
    return value.hi > 0;
}

/* Whether a corner that has been turning to and fro will do no more than that in this step. Its two sides
 * give the same rates there, so either will do. */
static bool rests_on_corner(const orr_network *network, const orr_guard *guard) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    return guard->role == ORR_GUARD_SWITCH && rhs->smooth && !rhs->timed && !rhs->is_root &&
           !guard->binding.ramping && guard->pace.gap > 0 && guard->pace.gap < 1e-10 * guard->pace.rose_at &&
           orr_switch_stays_in_doubt(network, guard);
}

void orr_guard_scan(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    guard->queued = false;
    if (!guard->binding.code.type)
        return;
    double room[ORR_MOST_MARGINS];
    bool suspect = orr_guard_is_suspect(network, guard);
    if (guard->slide.leader)
        orr_slide_scan(network, id);
    else if (orr_guard_find_crossing(network, guard, leeway_of(network, guard, room),
                                     suspect ? 2 * guard->pace.gap : 0) ||
             (suspect && (collapses(guard) || is_too_fine(network, guard))))
        fail_endless(network, guard, true);
    if (only_wavers(network, guard) || rests_on_corner(network, guard)) {
        guard->wake = INFINITY;
        guard->next = guard->value;
    }
    double doubt = ORR_UNLIKELY(network->sliding > 1) ? orr_switch_find_doubt(network, guard) : INFINITY;
    if (doubt < guard->wake) {
        guard->wake = doubt;
        guard->next = guard->value;
    }
    orr_guard_enlist(network, id);
    stop_waking(network, id);
    ORR_EACH(link, &guard->binding.links) {
        orr_island *read = orr_subsystem_island(network, link->subsystem);
        /* Waiting for simultaneous crossings must not carry it past the step's end. */
        if (guard->wake + 2 * ORR_SAME_INSTANT * fabs(guard->wake) < read->stepper.end)
            read->waker = id;
    }
}

/* The host may add and remove guards when it is told. */
static void become(orr_network *network, uint32_t id, double value) {
    orr_guard *guard = &network->guards.at[id];
    orr_guard_queue(network, id);
    guard->next = value;
    if (orr_same_value(guard->value, value))
        return;
    guard->value = value;
    if (guard->role == ORR_GUARD_SWITCH) {
        orr_island_touch(network, network->subsystems.at[guard->owner].island, true);
        network->subsystems.at[guard->owner].binding.arguments.at[guard->argument] =
            orr_switch_argument(guard);
    } else {
        network->hooks->flip(network, guard->role, guard->owner, value != 0);
    }
}

/* A switch must agree with those inside it, even where rounding puts their crossings apart. */
static void align_nested(orr_network *network, const orr_guard *flipped) {
    const orr_subsystem *subsystem = &network->subsystems.at[flipped->owner];
    for (uint32_t i = 0; subsystem->binding.code.rhs->nested && i < subsystem->switches.length; i++) {
        const orr_guard *other = &network->guards.at[subsystem->switches.at[i]];
        if (other->binding.code.rhs->nested && !other->band && !other->slide.leader)
            become(network, subsystem->switches.at[i], orr_guard_value_now(network, other));
    }
}

/* A `min` or `max` that changes its operand may bring a comparison onto the surface of a slide. */
static void join_slides(orr_network *network, const orr_guard *flipped) {
    ORR_EACH(id, &network->subsystems.at[flipped->owner].switches)
        if (network->guards.at[*id].binding.links.length > 1)
            orr_slide_join(network, *id);
}

void orr_guard_arrive(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    double now = orr_network_now(network);
    if (guard->wake > now) /* an earlier flip of this instant removed it */
        return;
    if (ORR_UNLIKELY(network->sliding > 1) && orr_switch_settle_doubt(network, id))
        return;
    if (guard->slide.leader == id) {
        orr_guard_watch_pace(network, guard, now);
        return orr_slide_lapse(network, id);
    }
    if (!orr_same_value(guard->value, guard->next))
        guard->flipped_at = now;
    if (guard->next > guard->value)
        orr_guard_watch_pace(network, guard, now);
    bool switches = guard->role == ORR_GUARD_SWITCH && guard->flipped_at == now;
    become(network, id, guard->next);
    if (switches)
        align_nested(network, guard);
    if (switches && network->sliding && guard->binding.links.length > 1)
        join_slides(network, guard);
}

void orr_guard_notice(orr_network *network, uint32_t id) {
    orr_guard *guard = &network->guards.at[id];
    if (guard->slide.leader && orr_slide_notice(network, id))
        return;
    guard->radius = 0;
    orr_binding_refresh(network, &guard->binding);
    if (!(network->sliding && orr_slide_join(network, id)))
        become(network, id, orr_guard_value_now(network, guard));
}
