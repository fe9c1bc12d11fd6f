/* Rates with a root, such as -sqrt(level), come to rest on its branch point in a finite time. Three things
 * let the solver rest there too. A right-hand side extends each root as an odd function, so that a step can
 * pass the point. A crossing that the rates turn back within the tolerance is put on the threshold. From then
 * on, while their margins stay in a band as wide as the tolerance, the root is a straight line, on which
 * Newton's method converges, and the switches around it are not located, since only noise flips them. */
#include "ode/crossings/thresholds.h"
#include "ode/islands/nodes.h"

static void set_band(orr_network *network, orr_guard *guard, double band) {
    const orr_subsystem *subsystem = &network->subsystems.at[guard->owner];
    if (band == guard->band || guard->slide.leader)
        return;
    guard->band = band;
    guard->value = guard->next = orr_guard_value_now(network, guard);
    subsystem->binding.arguments.at[guard->argument] = orr_switch_argument(guard);
    network->islands.at[subsystem->island].stepper.calls.length = 0; /* they could no longer be replayed */
}

static void review_band(orr_network *network, orr_guard *guard) {
    bool may_rest = guard->binding.code.rhs->may_rest;
    set_band(network, guard, may_rest ? orr_switch_band(network, guard, orr_network_now(network)) : 0);
}

/* Whether a root starts on its branch point, or has crept up to it without crossing. */
static bool lingers(const orr_network *network, const orr_guard *guard, const orr_stepper *stepper) {
    double now = orr_network_now(network);
    if (guard->band || !guard->binding.code.rhs->is_root)
        return false;
    orr_binding_gather(network, &guard->binding, now);
    return orr_switch_margin(guard, now) == 0 ||
                   orr_subsystem_is_implicit(&network->subsystems.at[guard->owner])
               ? orr_switch_band(network, guard, now)
               : guard->binding.code.rhs->depth && stepper->stride.stiff && stepper->start < now &&
                     orr_switch_band(network, guard, now) && orr_switch_band(network, guard, stepper->start);
}

bool orr_subsystem_review_bands(orr_network *network, const orr_subsystem *subsystem) {
    const orr_stepper *stepper = &network->islands.at[subsystem->island].stepper;
    bool opening = false, any = false;
    ORR_EACH(id, &subsystem->switches)
        opening |= lingers(network, &network->guards.at[*id], stepper);
    ORR_EACH(id, &subsystem->switches) {
        orr_guard *guard = &network->guards.at[*id];
        if (guard->band ||
            (opening && (guard->binding.code.rhs->is_root || orr_subsystem_is_implicit(subsystem) ||
                         stepper->start < orr_network_now(network))))
            review_band(network, guard);
        any |= guard->band != 0;
    }
    return any;
}

void orr_assembly_foresee_rises(orr_assembly *self, orr_stepper *stepper) {
    orr_network *network = self->network;
    if (!orr_stepper_foresee_peaks(stepper, &self->system, network->work, orr_network_now(network)))
        return;
    ORR_EACH(member, &self->island->subsystems) {
        ORR_EACH(id, &network->subsystems.at[*member].switches) {
            orr_guard *guard = &network->guards.at[*id], awake = *guard;
            awake.band = 0;
            double band = guard->band ? orr_switch_band(network, &awake, orr_network_now(network)) : 0;
            if (band > guard->band)
                set_band(network, guard, band);
        }
    }
}

/* The width of the range of a root's operand, with the variables anywhere within `blur` of `y`. */
static double spread_of(orr_network *network, const orr_guard *root, orr_blur blur, double time,
                        const double *y) {
    const orr_program *margins = root->binding.code.rhs->margins;
    if (!margins)
        return 0;
    orr_interval *arguments = orr_binding_bounds(network, &root->binding, 0),
                 clock[ORR_CLOCK_SIZE] = {{time, time}};
    orr_binding_bound_ramps(network, &root->binding, time, time, arguments);
    ORR_EACH(link, &root->binding.links) {
        const orr_subsystem *source = &network->subsystems.at[link->subsystem];
        double value = source->island == network->subsystems.at[root->owner].island
                           ? y[source->offset + link->index]
                           : orr_subsystem_value(network, link->subsystem, link->index, time);
        double off = blur == ORR_BY_ROUNDING ? DBL_EPSILON * fabs(value)
                                             : orr_link_resolution(network, link, value) / 2;
        arguments[link->argument] = (orr_interval){value - off, value + off, isnan(value)};
    }
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = arguments};
    orr_interval ranges[ORR_MOST_MARGINS];
    orr_program_bound_rounding(margins, &(orr_inputs){0}, bounds, ranges);
    double spread = ranges[margins->outputs - 1].hi - ranges[margins->outputs - 1].lo;
    return isfinite(spread) ? spread : 0;
}

void orr_subsystem_straighten_roots(orr_network *network, const orr_subsystem *subsystem, orr_blur blur,
                                    double time, const double *y) {
    ORR_EACH(id, &subsystem->switches) {
        const orr_guard *guard = &network->guards.at[*id];
        if (guard->binding.code.rhs->is_root && !guard->band && !guard->value)
            subsystem->binding.arguments.at[guard->argument] =
                MAX(spread_of(network, guard, blur, time, y), DBL_MIN);
    }
}

void orr_subsystem_restore_roots(const orr_network *network, const orr_subsystem *subsystem) {
    ORR_EACH(id, &subsystem->switches) {
        const orr_guard *guard = &network->guards.at[*id];
        if (guard->binding.code.rhs->is_root)
            subsystem->binding.arguments.at[guard->argument] = orr_switch_argument(guard);
    }
}

bool orr_subsystem_ends_off_its_roots(const orr_network *network, const orr_subsystem *subsystem) {
    double end = network->islands.at[subsystem->island].stepper.end;
    ORR_EACH(id, &subsystem->switches) {
        const orr_guard *guard = &network->guards.at[*id];
        if (!guard->binding.code.rhs->is_root)
            continue;
        orr_binding_gather(network, &guard->binding, end);
        if (orr_switch_margin(guard, end) == 0)
            return false;
    }
    return true;
}

/* `rates` are those of the island `id`. */
static double rate_of(const orr_network *network, const orr_link *link, uint32_t id, const double *rates) {
    const orr_subsystem *subsystem = &network->subsystems.at[link->subsystem];
    return subsystem->island == id && !orr_link_is_unknown(network, link)
               ? rates[subsystem->offset + link->index]
               : orr_link_slope(network, link, orr_network_now(network));
}

/* Whether the rates, with the switch as it was and one variable moved on by `beyond`, carry its margin
 * further over the threshold. */
static bool is_carried_over(orr_network *network, const orr_guard *guard, const orr_link *moved,
                            double beyond) {
    uint32_t id = network->subsystems.at[moved->subsystem].island;
    orr_assembly assembly;
    orr_island_assemble(network, id, &assembly);
    double now = orr_network_now(network), ahead = MAX(fabs(now), 1);
    g_autofree double *y = orr_assembly_state(&assembly);
    double *rates = y + assembly.island->stepper.curves.length, margin = orr_switch_margin(guard, now);
    y[network->subsystems.at[moved->subsystem].offset + moved->index] += beyond;
    assembly.system.rates(&assembly, now, y, rates);
    ORR_EACH(link, &guard->binding.links)
        ahead =
            fmin(ahead, orr_switch_tolerance(network, guard, link) / fabs(rate_of(network, link, id, rates)));
    orr_binding_gather_ramps(network, &guard->binding, now + ahead);
    ORR_EACH(link, &guard->binding.links)
        guard->binding.arguments.at[link->argument] += ahead * rate_of(network, link, id, rates);
    double change = orr_switch_margin(guard, now + ahead) - margin;
    orr_binding_gather(network, &guard->binding, now);
    return !(guard->next ? change >= 0 : change <= 0);
}

/* Puts a variable of the switch's own island back. An unknown, or one of another island, is taken to rest if
 * it ends its step there. */
static bool rests_by(orr_network *network, const orr_guard *guard, const orr_link *link) {
    uint32_t island = network->subsystems.at[guard->owner].island;
    if (network->subsystems.at[link->subsystem].island != island || orr_link_is_unknown(network, link))
        return guard->binding.code.rhs->is_root &&
               orr_switch_band(network, guard, orr_link_stepper(network, link)->end);
    double now = orr_network_now(network);
    orr_binding_gather(network, &guard->binding, now);
    double before = orr_switch_short_of(network, guard, link, guard->next, now);
    if (isnan(before) ||
        is_carried_over(network, guard, link, guard->binding.arguments.at[link->argument] - before))
        return false;
    orr_subsystem_assign(network, link->subsystem, link->index,
                         orr_switch_threshold(guard, link, before, guard->next, now));
    return true;
}

bool orr_switch_come_to_rest(orr_network *network, const orr_guard *guard) {
    const orr_subsystem *subsystem = &network->subsystems.at[guard->owner];
    bool rests = false;
    ORR_EACH(link, &guard->binding.links)
        rests = rests || (guard->binding.code.rhs->may_rest && rests_by(network, guard, link));
    if (!rests)
        return false;
    orr_island_touch(network, subsystem->island, true);
    ORR_EACH(id, &subsystem->switches)
        review_band(network, &network->guards.at[*id]);
    return true;
}
