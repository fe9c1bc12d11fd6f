/* A switch may lie on several slides at once, as `max(a, b) >= 1` does while both tanks overflow. It is a
 * member of one of them, which is right while all have the same share. Otherwise its own share depends on how
 * their switching is timed, which the model does not say. */
#include "ode/islands/surfaces.h"

static const double share_tolerance = 1e-6;

static bool is_traced(const orr_network *network, const orr_guard *guard) {
    return network->subsystems.at[guard->owner].algebraic;
}

/* Whether a slide with this weight would give the switch another share than that which it follows. */
static bool disagrees(const orr_slide_probe *probe, const orr_contact *contact) {
    const orr_contact *followed = probe->contacts.at;
    return fabs((contact->rise == followed->rise ? contact->weight : 1 - contact->weight) -
                followed->weight) > share_tolerance;
}

/* The slide at which the switch turns if they are in step, as whatever reads its equation takes them to be.
 */
static const orr_contact *find_turn(const orr_slide_probe *probe) {
    const orr_program *test = probe->guard->binding.code.rhs->value;
    g_autofree orr_passage *order = orr_probe_order(probe, true);
    double before, after;
    orr_probe_run(probe, test, &before);
    for (uint32_t k = 0; k < probe->contacts.length; k++) {
        orr_contact *contact = &probe->contacts.at[order[k].index];
        contact->side = -contact->side;
        orr_probe_run(probe, test, &after);
        if (!orr_same_value(before, after))
            return contact;
    }
    return NULL;
}

/* An island's blended rates, while a switch is held at one value. */
static orr_blend blend_with(orr_assembly *assembly, orr_guard *guard, double value, double time) {
    double *argument = &assembly->network->subsystems.at[guard->owner].binding.arguments.at[guard->argument];
    double held = *argument;
    orr_membership membership = guard->slide;
    *argument = guard->slide.sides[0] = guard->slide.sides[1] = value;
    orr_blend blend = orr_blend_at(assembly, time, NULL);
    guard->slide = membership;
    *argument = held;
    return blend;
}

/* How much each rate differs between the switch's sides, beyond the rounding of the blend. */
static double *find_jumps(orr_assembly *assembly, const orr_slide_probe *probe, const double sides[2]) {
    const double rounding = 1e-9;
    size_t size = assembly->island->stepper.curves.length;
    g_auto(orr_blend) below = blend_with(assembly, (orr_guard *)probe->guard, sides[0], probe->time);
    g_auto(orr_blend) above = blend_with(assembly, (orr_guard *)probe->guard, sides[1], probe->time);
    double *jumps = g_new(double, size);
    for (size_t i = 0; i < size; i++) {
        double terms = fabs(above.rates[i]);
        for (size_t k = 0; k < assembly->slide_count; k++)
            terms += fabs(above.changes[k * size + i]);
        jumps[i] = fmax(fabs(above.rates[i] - below.rates[i]) - rounding * terms, 0);
    }
    return jumps;
}

/* A rate that only bends on the surfaces still differs between the sides, by the solver's errors. Unlike a
 * jump, that grows with the distance from them. */
static bool moves_island(const orr_slide_probe *probe, uint32_t subsystem, const double sides[2]) {
    const double widths = 4;
    orr_network *network = probe->network;
    orr_assembly assembly;
    orr_island_assemble(network, network->subsystems.at[subsystem].island, &assembly);
    const orr_stepper *stepper = &assembly.island->stepper;
    size_t size = stepper->curves.length;
    g_autofree double *jumps = find_jumps(&assembly, probe, sides), *bends = g_new0(double, size);
    ORR_EACH(contact, &probe->contacts) {
        double *pivot = ((orr_curve *)orr_link_step(network, orr_slide_pivot(contact->leader)))->term,
               kept = *pivot;
        *pivot += widths * contact->width;
        g_autofree double *beside = find_jumps(&assembly, probe, sides);
        *pivot = kept;
        for (size_t i = 0; i < size; i++)
            bends[i] += fabs(beside[i] - jumps[i]);
    }
    double span = assembly.system.algebraic ? 1 : 1 / stepper->per_time;
    bool moves = false;
    for (uint32_t i = 0; i < size; i++)
        moves |= (jumps[i] - bends[i]) * span >
                 ORR_SLIDE_GRACE *
                     orr_stepper_resolution(stepper, i, fabs(orr_stepper_value(stepper, i, probe->time)));
    return moves;
}

/* A subsystem that its share matters to, or NULL. It does not where the rates do not jump, or where the
 * slides make up for it and nothing else reads them, as with friction between two blocks that both stick to
 * the ground. */
static const orr_subsystem *find_moved(const orr_slide_probe *probe, const double sides[2]) {
    const orr_subsystem *subsystems = probe->network->subsystems.at;
    if (moves_island(probe, probe->guard->owner, sides))
        return &subsystems[probe->guard->owner];
    ORR_EACH(contact, &probe->contacts) {
        ORR_EACH_MEMBER(member, probe->network, contact->leader->slide.leader)
        if (moves_island(probe, member->owner, sides))
            return &subsystems[member->owner];
    }
    return NULL;
}

/* The leaders of two slides that would give it different shares. A trace should follow the second. */
typedef struct {
    const orr_guard *first, *second;
    const orr_subsystem *moved;
} doubt;

static bool is_in_doubt(orr_network *network, const orr_guard *guard, double time, doubt *found) {
    uint32_t leader = guard->slide.leader;
    g_auto(orr_slide_probe) probe =
        orr_probe_new(network, guard, leader ? &network->guards.at[leader] : NULL, time);
    if (probe.contacts.length < 2)
        return false;
    if (!leader)
        orr_probe_stray(&probe, 1);
    if (orr_probe_find_rises(&probe) < 2)
        return false;
    const orr_contact *first = probe.contacts.at, *second = NULL;
    while (!first->rise)
        first++;
    double sides[2];
    if (!orr_probe_cross(&probe, first, true, sides))
        return false;
    const orr_contact *turn = find_turn(&probe);
    if (is_traced(network, guard))
        second = leader && turn && turn->link && turn->rise && disagrees(&probe, turn) ? turn : NULL;
    else
        ORR_EACH(contact, &probe.contacts)
            if (!second && contact > first && contact->rise && (!leader || disagrees(&probe, contact)))
                second = contact;
    *found = (doubt){first->leader, second ? second->leader : NULL};
    return second && (is_traced(network, guard) || (found->moved = find_moved(&probe, sides)));
}

static bool may_be_in_doubt(const orr_guard *guard) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    return guard->role == ORR_GUARD_SWITCH && rhs->margins && !rhs->smooth && !guard->band;
}

double orr_switch_find_doubt(orr_network *network, const orr_guard *guard) {
    if (!may_be_in_doubt(guard))
        return INFINITY;
    double lo = orr_network_now(network), soon = orr_soon_after(lo), hi = ORR_END_OF_TIME;
    ORR_EACH(link, &guard->binding.links)
        hi = MIN(hi, orr_link_stepper(network, link)->end);
    doubt found;
    if (is_in_doubt(network, guard, lo, &found))
        return soon;
    if (!(hi > lo) || !is_in_doubt(network, guard, hi, &found))
        return INFINITY;
    for (double middle; hi > soon && (middle = lo + (hi - lo) / 2) > lo && middle < hi;)
        *(is_in_doubt(network, guard, middle, &found) ? &hi : &lo) = middle;
    return hi;
}

static char *name_pivot(orr_network *network, const orr_guard *leader) {
    const orr_link *pivot = orr_slide_pivot(leader);
    return orr_subsystem_name(network, &network->subsystems.at[pivot->subsystem], pivot->index);
}

bool orr_switch_settle_doubt(orr_network *network, uint32_t id) {
    const orr_guard *guard = &network->guards.at[id];
    doubt found;
    if (!may_be_in_doubt(guard) || !is_in_doubt(network, guard, orr_network_now(network), &found))
        return false;
    if (is_traced(network, guard)) {
        orr_slide_transfer(network, id, found.second);
        return true;
    }
    g_autofree char *first = name_pivot(network, found.first), *second = name_pivot(network, found.second);
    g_autofree char *advice = found.moved->algebraic
                                  ? g_strdup_printf("or leave '%s' and the like out of the output's signals",
                                                    found.moved->binding.code.type->name)
                                  : g_strdup("or give it another threshold");
    orr_network_fail(
        network, guard->owner, orr_routine_place(&guard->binding.code),
        "a comparison in the rate '%s' is ambiguous near time %g: %s and %s both slide along its "
        "threshold, so nothing says for what share of the time it holds; compare one of them, %s",
        guard->binding.code.type->name, orr_network_now(network), first, second, advice);
    return true;
}
