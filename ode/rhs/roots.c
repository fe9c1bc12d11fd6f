/* Rates with a root, such as -sqrt(level), come to rest on its branch point in a finite time. Three things
 * let the solver rest there too. A right-hand side extends each root as an odd function, so that a step can
 * pass the point. A crossing that the rates turn back within the tolerance is put on the threshold. From then
 * on, while their margins stay in a band as wide as the tolerance, the root is a straight line, on which
 * Newton's method converges, and the switches around it are not located, since only noise flips them. */
#include "ode/islands/nodes.h"

enum { GRACE = 16 }; /* tolerances by which the solver's errors may take a root out of its domain */

/* Of a switch's outermost comparison, from its arguments as they stand. */
static double margin_of(const orr_guard *guard, double time) {
    const orr_program *program = guard->binding.code.rhs->margins;
    double clock[ORR_CLOCK_SIZE] = {time}, margins[ORR_MOST_MARGINS];
    orr_inputs inputs = {{[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = guard->binding.arguments.at}};
    if (!program)
        return NAN;
    orr_program_run(program, &inputs, margins);
    return margins[program->outputs - 1];
}

static double margin_with(const orr_guard *guard, const orr_link *link, double value, double time) {
    double *argument = &guard->binding.arguments.at[link->argument], kept = *argument;
    *argument = value;
    double margin = margin_of(guard, time);
    *argument = kept;
    return margin;
}

static double tolerance_of(const orr_network *network, const orr_guard *guard, const orr_link *link) {
    return orr_link_resolution(network, link, guard->binding.arguments.at[link->argument]);
}

/* How far the margin could be from `margin`, with the variables anywhere within their tolerances. */
static double doubt_in(const orr_network *network, const orr_guard *guard, double margin, double now) {
    double doubt = 0;
    ORR_EACH(link, &guard->binding.links) {
        double value = guard->binding.arguments.at[link->argument], off = tolerance_of(network, guard, link);
        doubt += fmax(fabs(margin_with(guard, link, value + off, now) - margin),
                      fabs(margin_with(guard, link, value - off, now) - margin));
    }
    return doubt;
}

bool orr_switch_stays_in_doubt(const orr_network *network, const orr_guard *guard) {
    double now = orr_network_now(network);
    orr_binding_gather(network, &guard->binding, now);
    double margin = margin_of(guard, now), reach = fabs(margin);
    ORR_EACH(link, &guard->binding.links) {
        const orr_stepper *stepper = orr_link_stepper(network, link);
        double moved =
            guard->binding.arguments.at[link->argument] +
            orr_curve_reach(orr_link_step(network, link), 1) * MAX(1e-5 * now * stepper->per_time, 1);
        reach += fabs(margin_with(guard, link, moved, now) - margin);
    }
    return reach < doubt_in(network, guard, margin, now);
}

/* The band that a switch would have at a time, or 0 if it would be outside it. */
static double band_at(const orr_network *network, const orr_guard *guard, double time) {
    orr_binding_gather(network, &guard->binding, time);
    double margin = margin_of(guard, time),
           band = guard->band ? guard->band : doubt_in(network, guard, margin, time);
    double lowest = guard->binding.code.rhs->is_root ? -GRACE * band : -band;
    return margin >= lowest && margin <= band && band < INFINITY ? band : 0;
}

static void review_band(orr_network *network, orr_guard *guard) {
    const orr_part *part = &network->parts.at[guard->owner];
    double band = guard->binding.code.rhs->may_rest ? band_at(network, guard, orr_network_now(network)) : 0;
    if (band == guard->band)
        return;
    guard->band = band;
    guard->value = guard->next = orr_guard_value_now(network, guard);
    part->binding.arguments.at[guard->argument] = orr_switch_argument(guard);
    network->islands.at[part->island].stepper.calls.length = 0; /* they could no longer be replayed */
}

/* Whether a root starts on its branch point, or has crept up to it without crossing. */
static bool lingers(const orr_network *network, const orr_guard *guard, const orr_stepper *stepper) {
    double now = orr_network_now(network);
    if (guard->band || !guard->binding.code.rhs->is_root)
        return false;
    orr_binding_gather(network, &guard->binding, now);
    return margin_of(guard, now) == 0
               ? band_at(network, guard, now)
               : guard->binding.code.rhs->depth && stepper->stride.stiff && stepper->start < now &&
                     band_at(network, guard, now) && band_at(network, guard, stepper->start);
}

bool orr_part_review_bands(orr_network *network, const orr_part *part) {
    const orr_stepper *stepper = &network->islands.at[part->island].stepper;
    bool opening = false, any = false;
    ORR_EACH(id, &part->switches)
        opening |= lingers(network, &network->guards.at[*id], stepper);
    ORR_EACH(id, &part->switches) {
        orr_guard *guard = &network->guards.at[*id];
        if (guard->band ||
            (opening && (guard->binding.code.rhs->is_root || stepper->start < orr_network_now(network))))
            review_band(network, guard);
        any |= guard->band != 0;
    }
    return any;
}

bool orr_part_ends_off_its_roots(const orr_network *network, const orr_part *part) {
    double end = network->islands.at[part->island].stepper.end;
    ORR_EACH(id, &part->switches) {
        const orr_guard *guard = &network->guards.at[*id];
        if (!guard->binding.code.rhs->is_root)
            continue;
        orr_binding_gather(network, &guard->binding, end);
        if (margin_of(guard, end) == 0)
            return false;
    }
    return true;
}

/* `rates` are those of the island `id`. */
static double rate_of(const orr_network *network, const orr_link *link, uint32_t id, const double *rates) {
    const orr_part *part = &network->parts.at[link->part];
    if (part->island == id)
        return rates[part->offset + link->index];
    const orr_stepper *stepper = orr_link_stepper(network, link);
    orr_curve slope = orr_curve_slope(orr_link_step(network, link));
    return orr_curve_at(&slope, orr_stepper_fraction(stepper, orr_network_now(network))) * stepper->per_time;
}

/* Whether the rates, with the switch as it was and one variable moved on by `beyond`, carry its margin
 * further over the threshold. */
static bool is_carried_over(orr_network *network, const orr_guard *guard, const orr_link *moved,
                            double beyond) {
    uint32_t id = network->parts.at[moved->part].island;
    orr_assembly assembly;
    orr_island_assemble(network, id, &assembly);
    double now = orr_network_now(network), ahead = MAX(fabs(now), 1);
    g_autofree double *y = orr_assembly_state(&assembly);
    double *rates = y + assembly.island->stepper.curves.length, margin = margin_of(guard, now);
    y[network->parts.at[moved->part].offset + moved->index] += beyond;
    assembly.system.rates(&assembly, now, y, rates);
    ORR_EACH(link, &guard->binding.links)
        ahead = fmin(ahead, tolerance_of(network, guard, link) / fabs(rate_of(network, link, id, rates)));
    orr_binding_gather_ramps(network, &guard->binding, now + ahead);
    ORR_EACH(link, &guard->binding.links)
        guard->binding.arguments.at[link->argument] += ahead * rate_of(network, link, id, rates);
    double change = margin_of(guard, now + ahead) - margin;
    orr_binding_gather(network, &guard->binding, now);
    return !(guard->next ? change >= 0 : change <= 0);
}

/* Positive where the switch `holds` as given. */
static double depth_with(const orr_guard *guard, const orr_link *link, double value, bool holds, double now) {
    return (holds ? -1 : 1) * margin_with(guard, link, value, now);
}

/* For a variable that is past the threshold, a value short of it; NaN if it is too far past for an error. */
static double short_of(const orr_network *network, const orr_guard *guard, const orr_link *link, bool holds,
                       double time) {
    double past = guard->binding.arguments.at[link->argument];
    double off = tolerance_of(network, guard, link) * (guard->binding.code.rhs->is_root ? GRACE : 1);
    double before = depth_with(guard, link, past + off, holds, time) < 0 ? past + off : past - off;
    return depth_with(guard, link, before, holds, time) < 0 ? before : NAN;
}

/* Bisects for the value that puts the margin at 0, or else just short of it. */
static double threshold_from(const orr_guard *guard, const orr_link *link, double before, bool holds,
                             double time) {
    double past = guard->binding.arguments.at[link->argument], middle = past;
    for (double depth; (depth = depth_with(guard, link, middle, holds, time)) != 0;) {
        *(depth < 0 ? &before : &past) = middle;
        middle = (before < 0) != (past < 0) && before && past ? 0 : (before + past) / 2;
        if (middle == before || middle == past)
            return before;
    }
    return middle;
}

/* Puts a variable of the switch's own island back. One of another island is taken to rest if it ends its step
 * there. */
static bool rests_by(orr_network *network, const orr_guard *guard, const orr_link *link) {
    uint32_t island = network->parts.at[guard->owner].island;
    if (network->parts.at[link->part].island != island)
        return guard->binding.code.rhs->is_root &&
               band_at(network, guard, orr_link_stepper(network, link)->end);
    double now = orr_network_now(network);
    orr_binding_gather(network, &guard->binding, now);
    double before = short_of(network, guard, link, guard->next, now);
    if (isnan(before) ||
        is_carried_over(network, guard, link, guard->binding.arguments.at[link->argument] - before))
        return false;
    orr_part_assign(network, link->part, link->index, threshold_from(guard, link, before, guard->next, now));
    return true;
}

bool orr_switch_come_to_rest(orr_network *network, const orr_guard *guard) {
    const orr_part *part = &network->parts.at[guard->owner];
    bool rests = false;
    ORR_EACH(link, &guard->binding.links)
        rests = rests || (guard->binding.code.rhs->may_rest && rests_by(network, guard, link));
    if (!rests)
        return false;
    orr_island_touch(network, part->island, true);
    ORR_EACH(id, &part->switches)
        review_band(network, &network->guards.at[*id]);
    return true;
}

/* The next switch of a variable's part, from `*place` on, that is dormant and reads that variable first. */
static const orr_guard *next_dormant(const orr_network *network, uint32_t part, uint32_t index,
                                     uint32_t *place) {
    const orr_part *owner = &network->parts.at[part];
    while (*place < owner->switches.length && owner->binding.code.rhs->has_roots) {
        const orr_guard *guard = &network->guards.at[owner->switches.at[(*place)++]];
        const orr_link *link = guard->binding.links.at;
        if (guard->band && link->part == part && link->index == index)
            return guard;
    }
    return NULL;
}

bool orr_link_rests(const orr_network *network, const orr_link *link) {
    return next_dormant(network, link->part, link->index, &(uint32_t){0}) != NULL;
}

double orr_part_reading(const orr_network *network, uint32_t part, uint32_t index, double time) {
    uint32_t place = 0;
    for (const orr_guard *guard; (guard = next_dormant(network, part, index, &place));) {
        if (!band_at(network, guard, time))
            continue;
        const orr_link *link = guard->binding.links.at;
        double *past = &guard->binding.arguments.at[link->argument], before = *past;
        if (margin_of(guard, time) < 0)
            before = short_of(network, guard, link, true, time);
        else if (margin_of(guard, time) > 0)
            *past = short_of(network, guard, link, false, time);
        if (!isnan(before + *past))
            return threshold_from(guard, link, before, true, time);
    }
    return orr_part_value(network, part, index, time);
}
