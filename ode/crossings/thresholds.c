#include "ode/crossings/thresholds.h"

enum { GRACE = 16 }; /* tolerances by which the solver's errors may take a root out of its domain */

double orr_switch_margin(const orr_guard *guard, double time) {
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
    double margin = orr_switch_margin(guard, time);
    *argument = kept;
    return margin;
}

double orr_switch_tolerance(const orr_network *network, const orr_guard *guard, const orr_link *link) {
    return orr_link_resolution(network, link, guard->binding.arguments.at[link->argument]);
}

/* How far the margin could be from `margin`, with the variables anywhere within their tolerances. */
static double doubt_in(const orr_network *network, const orr_guard *guard, double margin, double now) {
    double doubt = 0;
    ORR_EACH(link, &guard->binding.links) {
        double value = guard->binding.arguments.at[link->argument],
               off = orr_switch_tolerance(network, guard, link);
        doubt += fmax(fabs(margin_with(guard, link, value + off, now) - margin),
                      fabs(margin_with(guard, link, value - off, now) - margin));
    }
    return doubt;
}

bool orr_switch_stays_in_doubt(const orr_network *network, const orr_guard *guard) {
    double now = orr_network_now(network);
    orr_binding_gather(network, &guard->binding, now);
    double margin = orr_switch_margin(guard, now), reach = fabs(margin);
    ORR_EACH(link, &guard->binding.links) {
        const orr_stepper *stepper = orr_link_stepper(network, link);
        double moved =
            guard->binding.arguments.at[link->argument] +
            orr_curve_reach(orr_link_step(network, link), 1) * MAX(1e-5 * now * stepper->per_time, 1);
        reach += fabs(margin_with(guard, link, moved, now) - margin);
    }
    return reach < doubt_in(network, guard, margin, now);
}

double orr_switch_band(const orr_network *network, const orr_guard *guard, double time) {
    orr_binding_gather(network, &guard->binding, time);
    double margin = orr_switch_margin(guard, time),
           band = guard->band ? guard->band : doubt_in(network, guard, margin, time);
    double lowest = guard->binding.code.rhs->is_root ? -GRACE * band : -band;
    return margin >= lowest && margin <= band && band < INFINITY ? band : 0;
}

/* Positive where the switch `holds` as given. */
static double depth_with(const orr_guard *guard, const orr_link *link, double value, bool holds, double now) {
    return (holds ? -1 : 1) * margin_with(guard, link, value, now);
}

double orr_switch_short_of(const orr_network *network, const orr_guard *guard, const orr_link *link,
                           bool holds, double time) {
    double past = guard->binding.arguments.at[link->argument];
    double off = orr_switch_tolerance(network, guard, link) * (guard->binding.code.rhs->is_root ? GRACE : 1);
    double before = depth_with(guard, link, past + off, holds, time) < 0 ? past + off : past - off;
    return depth_with(guard, link, before, holds, time) < 0 ? before : NAN;
}

double orr_switch_threshold(const orr_guard *guard, const orr_link *link, double before, bool holds,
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

/* The next switch of a variable's subsystem, from `*place` on, that is dormant and reads that variable first.
 */
static const orr_guard *next_dormant(const orr_network *network, uint32_t subsystem, uint32_t index,
                                     uint32_t *place) {
    const orr_subsystem *owner = &network->subsystems.at[subsystem];
    while (*place < owner->switches.length && owner->binding.code.rhs->has_roots) {
        const orr_guard *guard = &network->guards.at[owner->switches.at[(*place)++]];
        const orr_link *link = guard->binding.links.at;
        if (guard->band && link->subsystem == subsystem && link->index == index)
            return guard;
    }
    return NULL;
}

bool orr_link_rests(const orr_network *network, const orr_link *link) {
    return next_dormant(network, link->subsystem, link->index, &(uint32_t){0}) != NULL;
}

double orr_subsystem_reading(const orr_network *network, uint32_t subsystem, uint32_t index, double time) {
    uint32_t place = 0;
    for (const orr_guard *guard; (guard = next_dormant(network, subsystem, index, &place));) {
        if (!orr_switch_band(network, guard, time))
            continue;
        const orr_link *link = guard->binding.links.at;
        double *past = &guard->binding.arguments.at[link->argument], before = *past;
        if (orr_switch_margin(guard, time) < 0)
            before = orr_switch_short_of(network, guard, link, true, time);
        else if (orr_switch_margin(guard, time) > 0)
            *past = orr_switch_short_of(network, guard, link, false, time);
        if (!isnan(before + *past))
            return orr_switch_threshold(guard, link, before, true, time);
    }
    return orr_subsystem_value(network, subsystem, index, time);
}
