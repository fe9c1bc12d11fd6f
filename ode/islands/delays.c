/* A delay is two islands. One traces the expression, and its steps are kept as pieces; the other plays them
 * back. What reads it ends its steps with those pieces, so corners and jumps are met exactly, and a loop
 * through a delay needs no iteration (the method of steps). Pieces that one curve can follow are joined, or
 * every end of a step would come round again for ever. */
#include "ode/islands/nodes.h"

#include "core/memory.h"
#include "ode/methods/formulas.h"

enum {
    JUMP = 16,           /* tolerances */
    MOST_ROUNDS = 10000, /* in search of first values that depend on each other */
};
static const double most_error = 0.5; /* in tolerances, from all the joins that have made a piece */

static orr_stepper *stepper_of(const orr_network *network, uint32_t subsystem) {
    return &orr_subsystem_island(network, subsystem)->stepper;
}

static double later(orr_network *network, const orr_delay *delay, double time) {
    return time < INFINITY ? network->hooks->snap(network, time + delay->dead_time) : time;
}

static double fraction_of(const orr_piece *piece, double time) {
    return MAX(time - piece->start, 0) / (piece->end - piece->start);
}

static double value_of(const orr_piece *piece, double time) {
    return orr_curve_at(&piece->curve, fraction_of(piece, time));
}

static bool is_flat(const orr_curve *curve) {
    return orr_curve_reach(curve, 1) == 0;
}

/* The most by which `whole` strays from a piece of it, in tolerances. */
static double misfit(const orr_stepper *stepper, const orr_piece *whole, const orr_piece *part) {
    static const double probes[] = {0, 0.08, 0.24, 0.45, 0.66, 0.85, 1};
    const double rounding = 1e-12; /* of a fit, beside the change that it follows */
    double tolerance = tolerance_of(orr_stepper_absolute(stepper, 0), stepper->options.rtol,
                                    part->curve.term[0], orr_curve_at(&part->curve, 1)) +
                       rounding * orr_curve_reach(&part->curve, 1);
    double width = (part->end - part->start) / (whole->end - whole->start), worst = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
        worst = worse(worst,
                      fabs(orr_curve_at(&whole->curve, fraction_of(whole, part->start) + probes[i] * width) -
                           orr_curve_at(&part->curve, probes[i])));
    return worst / tolerance;
}

/* Extends `last` over the next piece, if it can. */
static bool join(const orr_stepper *stepper, orr_piece *last, const orr_piece *next) {
    orr_piece whole = {last->start, next->end, last->error, last->curve};
    if (is_flat(&last->curve) && is_flat(&next->curve)) {
        if (!orr_same_value(last->curve.term[0], next->curve.term[0]))
            return false;
    } else {
        double values[ORR_CURVE_TERMS - 1], share = fraction_of(&whole, last->end);
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            values[i] = fit_7.node[i] < share
                            ? orr_curve_at(&last->curve, fit_7.node[i] / share)
                            : orr_curve_at(&next->curve, (fit_7.node[i] - share) / (1 - share));
        fit_curve(&fit_7, last->curve.term[0], values, 1, whole.curve.term);
        whole.error = worse(last->error + misfit(stepper, &whole, last), misfit(stepper, &whole, next));
    }
    if (whole.error <= most_error)
        *last = whole;
    return whole.error <= most_error;
}

static void fail(orr_network *network, const orr_delay *delay, const char *why) {
    const orr_rhs *rhs = network->subsystems.at[delay->recorder].binding.code.rhs;
    orr_network_fail(network, 0, rhs->place, "'%s' fails at time %g: %s", rhs->shape.name,
                     orr_network_now(network), why);
}

void orr_delay_record(orr_network *network, orr_delay *delay) {
    const orr_stepper *stepper = stepper_of(network, delay->recorder);
    double now = orr_network_now(network);
    if (!(now > MAX(stepper->start, delay->recorded)))
        return;
    orr_piece piece = {later(network, delay, stepper->start), later(network, delay, now), 0,
                       orr_stepper_part(stepper, 0, stepper->start, now)};
    delay->recorded = now;
    orr_piece *last =
        delay->played < delay->pieces.length ? &delay->pieces.at[delay->pieces.length - 1] : NULL;
    if (piece.end > piece.start && !(last && last->end > now && join(stepper, last, &piece)))
        *orr_array_push(&delay->pieces) = piece;
    if (delay->pieces.length - delay->played > ORR_MAX_DELAY_PIECES || !orr_array_may_grow(&delay->pieces))
        fail(network, delay, "its value changes too often within the dead time to be kept");
    if (stepper_of(network, delay->player)->end > piece.end)
        orr_island_touch(network, network->subsystems.at[delay->player].island, true);
}

/* The piece that holds from now on. Past those that are kept, it is the recorder's present step. */
static orr_piece present_piece(orr_network *network, orr_delay *delay) {
    const orr_stepper *recorder = stepper_of(network, delay->recorder);
    double now = orr_network_now(network);
    if (recorder->end <= now)
        orr_delay_record(network, delay);
    while (delay->played < delay->pieces.length && delay->pieces.at[delay->played].end <= now)
        delay->played++;
    if (delay->played > delay->pieces.length / 2) {
        delay->pieces.length -= delay->played;
        memmove(delay->pieces.at, delay->pieces.at + delay->played, delay->pieces.length * sizeof(orr_piece));
        delay->played = 0;
    }
    if (delay->pieces.length)
        return delay->pieces.at[delay->played];
    return (orr_piece){later(network, delay, recorder->start), later(network, delay, recorder->end), 0,
                       recorder->curves.at[0]};
}

void orr_delay_play(orr_network *network, orr_delay *delay) {
    enum { STRIDE = 8 }; /* times the clock: guards need an end to the step of a constant */
    orr_piece piece = present_piece(network, delay);
    orr_stepper *stepper = stepper_of(network, delay->player);
    double now = orr_network_now(network), from = fraction_of(&piece, now);
    if (!(piece.end > now)) {
        fail(network, delay, "its dead time is lost in the rounding of the clock");
        piece.end = INFINITY;
    }
    stepper->curves.at[0] = orr_curve_part(&piece.curve, from, 1 - from);
    stepper->scales.at->peak = raised(stepper->scales.at->peak, stepper->curves.at->term[0]);
    stepper->start = now;
    stepper->end = piece.end < INFINITY ? piece.end : now + STRIDE * MAX(delay->dead_time, fabs(now));
    stepper->per_time = 1 / (stepper->end - now);
}

static void jump_to(orr_network *network, const orr_delay *delay, double value) {
    orr_subsystem_assign(network, delay->player, 0, value);
    *orr_array_push(&network->jumps) = network->subsystems.at[delay->player].variables.at->cell;
}

void orr_delay_arrive(orr_network *network, orr_delay *delay) {
    const orr_stepper *stepper = stepper_of(network, delay->player);
    orr_piece piece = present_piece(network, delay);
    double now = orr_network_now(network), before = orr_stepper_value(stepper, 0, now);
    double value = piece.end > now ? value_of(&piece, now) : before;
    bool is_exact = is_flat(&piece.curve) && is_flat(stepper->curves.at);
    if (!orr_same_value(value, before) &&
        (is_exact || !(fabs(value - before) <= JUMP * orr_stepper_resolution(stepper, 0, fabs(value)))))
        jump_to(network, delay, value);
}

void orr_network_add_delay(orr_network *network, uint32_t recorder, uint32_t player, double dead_time) {
    *orr_array_push(&network->delays) = (orr_delay){recorder, player, dead_time, orr_network_now(network)};
    network->subsystems.at[recorder].delay = network->subsystems.at[player].delay = network->delays.length;
}

/* Moves it by a share of the way to the value of its expression. Returns whether it was there already. */
static bool approach_first_value(orr_network *network, const orr_delay *delay, double share) {
    orr_assembly assembly;
    orr_island_assemble(network, network->subsystems.at[delay->recorder].island, &assembly);
    g_autofree double *state = orr_assembly_state(&assembly);
    double held = stepper_of(network, delay->player)->curves.at->term[0], value = state[1];
    if (orr_same_value(value, held) || (share < 1 && fabs(value - held) <= 16 * DBL_EPSILON * fabs(value)))
        return true;
    jump_to(network, delay, share < 1 && isfinite(held) ? held + share * (value - held) : value);
    orr_network_announce(network);
    return false;
}

void orr_network_fill_delays(orr_network *network) {
    const orr_delay *unsettled = network->delays.at;
    for (uint32_t round = 0; unsettled && round < network->delays.length + MOST_ROUNDS; round++) {
        unsettled = NULL;
        ORR_EACH(delay, &network->delays)
            if (!approach_first_value(network, delay, round > network->delays.length ? 0.5 : 1))
                unsettled = delay;
    }
    if (unsettled)
        fail(network, unsettled, "its first value depends on itself, and none is found that fits");
    double now = orr_network_now(network);
    ORR_EACH(delay, &network->delays) {
        if (!(delay->dead_time > 0 && delay->dead_time < INFINITY))
            fail(network, delay, "its dead time must be above 0, and finite");
        *orr_array_push(&delay->pieces) =
            (orr_piece){now, later(network, delay, now), 0, stepper_of(network, delay->player)->curves.at[0]};
    }
}
