/* The arguments of a subsystem or a guard, and the cells and curves that they follow. */
#pragma once

#include "ode/network/network.h"

static inline void orr_binding_take_constants(const orr_binding *binding, const double *constants) {
    const orr_routine *code = &binding->code;
    for (uint32_t i = 0; i < code->type->constants; i++)
        binding->arguments.at[code->type->reads + i] = constants[code->rhs ? code->rhs->locals.at[i] : i];
}

/* Fills in the arguments that `use` gives, leaving room for `more`. */
void orr_binding_begin(orr_network *network, orr_binding *binding, const orr_use *use, uint32_t watcher,
                       uint32_t more);
void orr_binding_end(orr_network *network, orr_binding *binding);

/* Sets `ramping`, and picks the right-hand side or its twin. */
void orr_binding_find_ramps(const orr_network *network, orr_binding *binding);

static inline void orr_binding_refresh(const orr_network *network, orr_binding *binding) {
    ORR_EACH(cell_link, &binding->cell_links)
        if (cell_link->argument != ORR_OUTSIDE)
            binding->arguments.at[cell_link->argument] = (*network->cells)[cell_link->cell];
    if (ORR_UNLIKELY(network->ramps->places.length))
        orr_binding_find_ramps(network, binding);
}

/* Loops over each `cell_link` of a binding whose cell is on a `ramp`. */
#define ORR_EACH_RAMP(cell_link, ramp, network, binding)                                                     \
    if (ORR_UNLIKELY((binding)->ramping))                                                                    \
        ORR_EACH(cell_link, &(binding)->cell_links)                                                          \
            for (const orr_ramp *ramp = orr_ramp_of((network)->ramps, cell_link->cell); ramp; ramp = NULL)

static inline void orr_binding_gather_ramps(const orr_network *network, const orr_binding *binding,
                                            double time) {
    ORR_EACH_RAMP(cell_link, ramp, network, binding)
        binding->arguments.at[cell_link->argument] = orr_ramp_at(ramp, time);
}

/* Gives the arguments that move their values at a time. */
static inline void orr_binding_gather(const orr_network *network, const orr_binding *binding, double time) {
    ORR_EACH(link, &binding->links)
        binding->arguments.at[link->argument] =
            orr_subsystem_value(network, link->subsystem, link->index, time);
    orr_binding_gather_ramps(network, binding, time);
}

/* Gives the ramps among `arguments` their ranges over a stretch. */
void orr_binding_bound_ramps(const orr_network *network, const orr_binding *binding, double from, double to,
                             orr_interval *arguments);

/* Scratch that begins with the arguments as points, and has room for `more`. */
orr_interval *orr_binding_bounds(orr_network *network, const orr_binding *binding, size_t more);

static inline const orr_stepper *orr_link_stepper(const orr_network *network, const orr_link *link) {
    return &orr_subsystem_island(network, link->subsystem)->stepper;
}

static inline double orr_link_resolution(const orr_network *network, const orr_link *link, double value) {
    return orr_stepper_resolution(orr_link_stepper(network, link),
                                  network->subsystems.at[link->subsystem].offset + link->index, fabs(value));
}

/* Over the whole of its step. */
static inline const orr_curve *orr_link_step(const orr_network *network, const orr_link *link) {
    return &orr_link_stepper(network, link)
                ->curves.at[network->subsystems.at[link->subsystem].offset + link->index];
}

static inline double orr_link_slope(const orr_network *network, const orr_link *link, double time) {
    const orr_stepper *stepper = orr_link_stepper(network, link);
    orr_curve slope = orr_curve_slope(orr_link_step(network, link));
    return orr_curve_at(&slope, orr_stepper_fraction(stepper, time)) * stepper->per_time;
}

static inline bool orr_link_is_unknown(const orr_network *network, const orr_link *link) {
    const orr_subsystem *subsystem = &network->subsystems.at[link->subsystem];
    return subsystem->binding.code.rhs && subsystem->binding.code.rhs->is_implicit &&
           network->hooks->row((orr_network *)network, subsystem->variables.at[link->index].cell).kind ==
               ORR_ROW_UNKNOWN;
}

static inline orr_curve orr_link_curve(const orr_network *network, const orr_link *link, double from,
                                       double to) {
    return orr_stepper_part(&orr_subsystem_island(network, link->subsystem)->stepper,
                            network->subsystems.at[link->subsystem].offset + link->index, from, to);
}
