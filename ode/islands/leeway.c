/* Which comparisons of a condition lie on the surface of a slide, and so read as if their sides were equal.
 */
#include "ode/islands/sliding.h"

#include "ode/crossings/thresholds.h"

/* Moves the variables a little, each by another amount, and returns a time that is a little later. */
static double stray(const orr_network *network, const orr_guard *guard, double time) {
    const double share = 1e-6;
    ORR_EACH(link, &guard->binding.links) {
        double *value = &guard->binding.arguments.at[link->argument];
        *value += sqrt(2.0 + link->subsystem + link->index) *
                  (share * fabs(*value) + 4 * orr_switch_tolerance(network, guard, link));
    }
    time += share * MAX(fabs(time), 1);
    orr_binding_gather_ramps(network, &guard->binding, time);
    return time;
}

static void take_margins(const orr_guard *guard, double time, double *margins) {
    double clock[ORR_CLOCK_SIZE] = {time};
    orr_program_run(
        guard->binding.code.rhs->margins,
        &(orr_inputs){{[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = guard->binding.arguments.at}},
        margins);
}

/* For each margin that closes in on 0 from both sides of the surface, how large it is at `width` from there;
 * for the others 0. */
static void measure_across(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                           double width, double time, double *sizes) {
    const orr_link *pivot = orr_slide_pivot(leader);
    double *on = &leader->binding.arguments.at[pivot->argument], margins[4][ORR_MOST_MARGINS];
    for (int round = 0; round < 3; round++)
        *on -= orr_switch_margin(leader, time) / orr_switch_slope(network, leader, pivot, time);
    const double offsets[] = {-width, width, -width / 16, width / 16};
    for (int i = 0; i < 4; i++) {
        guard->binding.arguments.at[orr_guard_link(guard, pivot)->argument] = *on + offsets[i];
        take_margins(guard, time, margins[i]);
    }
    for (uint32_t k = 0; k < guard->binding.code.rhs->comparisons.length; k++) {
        double far = fabs(margins[0][k]) + fabs(margins[1][k]);
        sizes[k] = fabs(margins[2][k]) + fabs(margins[3][k]) < far / 8 ? far : 0;
    }
}

/* A comparison that only crosses the surface here is told apart by a second point. Blends do not follow the
 * pivot, so their equations are read as written. */
static void widen_leeway(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                         double *leeway) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    double now = orr_network_now(network), here[ORR_MOST_MARGINS], nearby[ORR_MOST_MARGINS],
           margins[ORR_MOST_MARGINS];
    orr_surface across;
    if (!orr_slide_find_surface(network, leader, now, &across))
        return;
    double *arguments = guard->binding.arguments.at;
    g_autofree double *kept = g_memdup2(arguments, guard->binding.arguments.length * sizeof *kept);
    ORR_EACH(blend, &rhs->blends)
        arguments[*blend] = NAN;
    orr_binding_gather(network, &guard->binding, now);
    measure_across(network, guard, leader, across.width, now, here);
    orr_binding_gather(network, &guard->binding, now);
    stray(network, guard, now);
    measure_across(network, guard, leader, across.width, stray(network, leader, now), nearby);
    ORR_EACH(blend, &rhs->blends)
        arguments[*blend] = network->hooks->blend(network, rhs->reads.at[*blend], now, false);
    orr_binding_gather(network, &guard->binding, now);
    take_margins(guard, now, margins);
    for (uint32_t k = 0; k < rhs->comparisons.length; k++)
        if (nearby[k] > 0 && fabs(margins[k]) < here[k])
            leeway[k] = MAX(leeway[k], ORR_SLIDE_GRACE * here[k] / 2);
    memcpy(arguments, kept, guard->binding.arguments.length * sizeof *kept);
}

bool orr_slides_give_leeway(orr_network *network, const orr_guard *guard, double *leeway) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    if (!rhs || !rhs->with_leeway)
        return false;
    memset(leeway, 0, rhs->comparisons.length * sizeof *leeway);
    ORR_EACH(link, &guard->binding.links) {
        const orr_island *island = orr_subsystem_island(network, link->subsystem);
        if (island->reshaped)
            orr_island_arrange(network, network->subsystems.at[link->subsystem].island);
        ORR_EACH(id, &island->slides)
            if (orr_link_is_same(orr_slide_pivot(&network->guards.at[*id]), link))
                widen_leeway(network, guard, &network->guards.at[*id], leeway);
    }
    bool any = false;
    for (uint32_t k = 0; k < rhs->comparisons.length; k++)
        any |= leeway[k] > 0;
    return any;
}
