/* Which comparisons of a condition lie on the surface of a slide, and so read as if their sides were equal.
 */
#include "ode/islands/surfaces.h"

/* How many times wider a surface may become in this step, as when its pivot starts from 0. */
static double widening(const orr_network *network, const orr_contact *contact) {
    const orr_link *pivot = orr_slide_pivot(contact->leader);
    double size = fabs(contact->value), reach = orr_curve_reach(orr_link_step(network, pivot), 1);
    return orr_link_resolution(network, pivot, size + reach) / orr_link_resolution(network, pivot, size);
}

/* For each margin that closes in on 0 from both sides of some surface, how large it may be at a width from
 * there; for the others 0. Returns whether there is any. */
static bool measure_across(const orr_slide_probe *probe, double *sizes) {
    static const double sides[] = {-1, 1, -1.0 / 16, 1.0 / 16};
    const orr_rhs *rhs = probe->guard->binding.code.rhs;
    bool any = false;
    memset(sizes, 0, rhs->comparisons.length * sizeof *sizes);
    ORR_EACH(contact, &probe->contacts) {
        double margins[G_N_ELEMENTS(sides)][ORR_MOST_MARGINS];
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            contact->side = sides[i];
            orr_probe_run(probe, rhs->margins, margins[i]);
        }
        contact->side = 0;
        for (uint32_t k = 0; k < rhs->comparisons.length; k++) {
            double far = fabs(margins[0][k]) + fabs(margins[1][k]);
            if (fabs(margins[2][k]) + fabs(margins[3][k]) < far / 8) {
                sizes[k] = MAX(sizes[k], far * widening(probe->network, contact));
                any = true;
            }
        }
    }
    return any;
}

/* Blends do not follow the pivots, so their equations are measured as written. */
static bool measure_as_written(orr_slide_probe *probe, double *here, double *nearby) {
    const orr_binding *binding = &probe->guard->binding;
    ORR_EACH(blend, &binding->code.rhs->blends)
        binding->arguments.at[*blend] = NAN;
    if (!measure_across(probe, here))
        return false;
    orr_probe_stray(probe, 1);
    return measure_across(probe, nearby);
}

static void take_margins(orr_network *network, const orr_binding *binding, double *margins) {
    const orr_rhs *rhs = binding->code.rhs;
    double now = orr_network_now(network), clock[ORR_CLOCK_SIZE] = {now};
    ORR_EACH(blend, &rhs->blends)
        binding->arguments.at[*blend] = network->hooks->blend(network, rhs->reads.at[*blend], now, false);
    orr_binding_gather(network, binding, now);
    orr_program_run(rhs->margins,
                    &(orr_inputs){{[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = binding->arguments.at}},
                    margins);
}

bool orr_slides_give_leeway(orr_network *network, const orr_guard *guard, double *leeway) {
    const orr_binding *binding = &guard->binding;
    const orr_rhs *rhs = binding->code.rhs;
    if (!rhs || !rhs->with_leeway)
        return false;
    g_auto(orr_slide_probe) probe = orr_probe_new(network, guard, NULL, orr_network_now(network));
    if (!probe.contacts.length)
        return false;
    g_autofree double *kept = g_memdup2(binding->arguments.at, binding->arguments.length * sizeof *kept);
    double here[ORR_MOST_MARGINS], nearby[ORR_MOST_MARGINS], margins[ORR_MOST_MARGINS];
    bool any = false;
    if (measure_as_written(&probe, here, nearby)) {
        take_margins(network, binding, margins);
        for (uint32_t k = 0; k < rhs->comparisons.length; k++) {
            leeway[k] = nearby[k] > 0 && fabs(margins[k]) < here[k] ? ORR_SLIDE_GRACE * here[k] / 2 : 0;
            any |= leeway[k] > 0;
        }
    }
    memcpy(binding->arguments.at, kept, binding->arguments.length * sizeof *kept);
    return any;
}
