#include "ode/network/binding.h"

void orr_binding_begin(orr_network *network, orr_binding *binding, const orr_use *use, uint32_t watcher,
                       uint32_t more) {
    const orr_rates_type *type = use->code.type;
    binding->code = use->code;
    binding->links.length = 0;
    binding->arguments.length = type->reads + type->constants + more;
    orr_array_reserve(&binding->arguments, binding->arguments.length);
    for (uint32_t i = 0; i < type->reads; i++) {
        uint32_t cell = use->reads[i];
        const orr_link *variable = orr_network_variable(network, cell);
        if (variable)
            *orr_array_push(&binding->links) = (orr_link){variable->subsystem, variable->index, i};
        /* An assignment reaches a subsystem through its island, but must flip a guard, and move unknowns, in
         * the same instant. */
        if (!variable || ORR_IS_GUARD(watcher) || (use->code.rhs && use->code.rhs->is_implicit)) {
            orr_cell_link cell_link = {cell, variable ? ORR_OUTSIDE : i};
            network->hooks->watch(network, &cell_link, watcher);
            *orr_array_push(&binding->cell_links) = cell_link;
        }
        binding->arguments.at[i] = (*network->cells)[cell];
    }
    orr_binding_take_constants(binding, use->constants);
    binding->ramping = false;
    if (ORR_UNLIKELY(network->ramps->live.length))
        orr_binding_find_ramps(network, binding);
}

void orr_binding_find_ramps(const orr_network *network, orr_binding *binding) {
    const orr_rhs *rhs = binding->code.rhs;
    binding->ramping = false;
    ORR_EACH(cell_link, &binding->cell_links)
        binding->ramping |= orr_ramp_of(network->ramps, cell_link->cell) != NULL;
    if (rhs && rhs->twin && rhs->for_ramps != binding->ramping)
        binding->code = orr_use_of_rhs(rhs->twin, NULL).code;
}

void orr_binding_bound_ramps(const orr_network *network, const orr_binding *binding, double from, double to,
                             orr_interval *arguments) {
    ORR_EACH_RAMP(cell_link, ramp, network, binding) {
        double first = orr_ramp_at(ramp, from), last = orr_ramp_at(ramp, to);
        arguments[cell_link->argument] = (orr_interval){MIN(first, last), MAX(first, last)};
    }
}

void orr_binding_end(orr_network *network, orr_binding *binding) {
    ORR_EACH(cell_link, &binding->cell_links)
        network->hooks->unwatch(network, cell_link->cell, cell_link->watch);
    binding->cell_links.length = binding->links.length = 0;
    binding->code = (orr_routine){0};
}

orr_interval *orr_binding_bounds(orr_network *network, const orr_binding *binding, size_t more) {
    orr_array_reserve(&network->bounds, binding->arguments.length + more + 1);
    for (uint32_t i = 0; i < binding->arguments.length; i++) {
        double value = binding->arguments.at[i];
        network->bounds.at[i] = (orr_interval){value, value, isnan(value)};
    }
    return network->bounds.at;
}
