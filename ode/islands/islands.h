/* The calls that build a network, and that keep its islands and guards ahead of the clock. */
#pragma once

#include "ode/crossings/crossings.h"

/* Subsystems. */

/* Adds the variables of a subsystem to the island of `beside`, or to a new one if that is 0. `cells` may be
 * NULL.
 */
uint32_t orr_subsystem_add(orr_network *network, uint32_t count, const double *values, const uint32_t *cells,
                           uint32_t group, uint32_t beside);
/* Has it keep the statistics of one of its variables. */
void orr_subsystem_keep_path(orr_network *network, uint32_t id, uint32_t index);
/* Gives it its rates, once all that they read has been added. Islands merge as its feeds require. */
void orr_subsystem_bind(orr_network *network, uint32_t id, const orr_use *use);
/* Binds it again, to other code for the same rates. */
void orr_subsystem_rebind(orr_network *network, uint32_t id, const orr_use *use);
/* Nothing but its own switches may still read it. */
void orr_subsystem_remove(orr_network *network, uint32_t id);
/* Whether nothing links a subsystem and its one guard to any cell or other subsystem. */
bool orr_subsystem_stands_alone(const orr_network *network, uint32_t subsystem, uint32_t guard);
/* For two that do: as if they were removed, and added again with other values. */
void orr_subsystem_begin_again(orr_network *network, uint32_t subsystem, uint32_t guard, const double *values,
                               const double *constants);
/* Holds a group's variables for good. If it has no others, its feeds end too. */
void orr_subsystem_retire(orr_network *network, uint32_t subsystem, uint32_t group);
/* Restarts its island, which then takes in any change to held variables or to solver options. */
void orr_subsystem_reshape(orr_network *network, uint32_t subsystem);
void orr_subsystem_assign(orr_network *network, uint32_t subsystem, uint32_t index, double value);
/* What of the present step its statistics have yet to take in. Returns its duration, and no curve if that is
 * 0. */
double orr_subsystem_open_step(const orr_network *network, uint32_t subsystem, uint32_t index,
                               orr_curve *curve);
/* Of a subsystem with paths. */
orr_path orr_subsystem_path(const orr_network *network, uint32_t subsystem, uint32_t index);

/* Slides. */

/* At the start, begins those whose surfaces the variables are on. */
void orr_network_begin_slides(orr_network *network);
/* If the solution slides along a comparison of the variables that `code` reads, gives its values as rates
 * would see them, at a time in the present steps. The cells of what holds must be up to date. If it
 * `extends`, they go on smoothly past the end of a slide. */
bool orr_network_blend(orr_network *network, const orr_two_sided *code, double time, bool extends,
                       double *values);
/* If `code` is a comparison that a slide turns now, gives the weight above the surface, and a number that
 * tells the slide from others. That is positive if the comparison holds above, and otherwise negative. */
void orr_network_find_slide(orr_network *network, const orr_two_sided *code, double *number, double *weight);

/* Unknowns and delays. */

/* After an assignment, solves for any unknowns of its island, turns its switches, and begins slides. */
void orr_subsystem_follow_assignment(orr_network *network, uint32_t id);
/* Solves for all of them, at the start. */
void orr_network_solve(orr_network *network);
/* Both are algebraic subsystems of one variable. The player's takes the values that the recorder's had. */
void orr_network_add_delay(orr_network *network, uint32_t recorder, uint32_t player, double dead_time);
/* Gives each delay the present value of what it records, as all of its past. */
void orr_network_fill_delays(orr_network *network);

/* Guards. `subsystem` has the test's own variables, if any. */

uint32_t orr_network_add_guard(orr_network *network, const orr_use *use, uint32_t subsystem,
                               orr_guard_role role, uint32_t owner);
void orr_network_remove_guard(orr_network *network, uint32_t id);

/* Running. */

/* A watched cell has changed. */
void orr_network_notice(orr_network *network, uint32_t id);
/* Steps and scans whatever was touched. Returns when orr_network_arrive() is next due. */
double orr_network_commit(orr_network *network);
void orr_network_arrive(orr_network *network);
/* When the first condition on the time would come to hold before `time`, if the variables held still; or
 * INFINITY. It drops the rest of every step. */
double orr_network_first_rise(orr_network *network, double time);
/* These two go before and after a jump of the clock to `time`. The variables keep their values over the jump,
 * and the guards are then looked at afresh. */
void orr_network_hold_until(orr_network *network, double time);
void orr_network_restart(orr_network *network);
void orr_network_reset_statistics(orr_network *network);

/* An island's equations. It must not move, and lasts until the network next changes. */
typedef struct {
    orr_system system;
    orr_network *network;
    const orr_island *island;
    /* The subsystem in hand, and its code made ready to run. */
    const orr_subsystem *subsystem;
    const orr_program *program;
    const struct orr_compiled *compiled; /* the same, or NULL */
    orr_rhs_kernel *kernel;              /* that has it or would, or NULL */
    void (*rates)(const orr_point *at, double *rates);
    orr_point point;
    orr_inputs inputs;
    double clock[ORR_CLOCK_SIZE];
    /* The slides that it blends, and its rates with the switches as they stand. */
    const uint32_t *slides;
    uint32_t slide_count;
    bool is_bounded; /* the weights are kept from 0 to 1, as after a jump that may have broken a slide */
    void (*plain_rates)(void *data, double time, const double *y, double *rates);
} orr_assembly;

/* Has an island step again from now. With `cut`, the rest of its step is dropped. */
void orr_island_touch(orr_network *network, uint32_t id, bool cut);
/* Reads the island's inputs afresh if it was cut. */
void orr_island_assemble(orr_network *network, uint32_t id, orr_assembly *self);
/* Its variables now, and then their rates. Free them with g_free(). */
double *orr_assembly_state(orr_assembly *self);
