/* All the continuous variables of a run, and the conditions on them.
 *
 * A subsystem is one use of a right-hand side or of C rates, and owns some variables. An island is the
 * subsystems that share a stepper; it may read the curves of other islands, but never in a circle. Each
 * island steps ahead of the clock and sleeps until its step ends or something cuts it back. A guard is one
 * use of a test; it looks along the curves that it reads, and sleeps until its value changes. In every pool,
 * element 0 is unused. */
#pragma once

#include "core/ramp.h"
#include "ode/methods/stepper.h"
#include "ode/network/alarms.h"
#include "ode/rhs/rhs.h"

#define ORR_OUTSIDE UINT32_MAX

/* The index of a spare element of a pool, or of a new one that is all zeroes. */
#define orr_pool_take(pool, spare)                                                                           \
    ((spare)->length ? (spare)->at[--(spare)->length]                                                        \
                     : (orr_array_resize(pool, MAX((pool)->length, 1) + 1), (pool)->length - 1))

/* A continuous variable that is read into an argument, or fed. */
typedef struct {
    uint32_t subsystem, index, argument;
    uint32_t position; /* in the island of the subsystem that has the link, or ORR_OUTSIDE */
} orr_link;

/* A cell that is watched. Unless `argument` is ORR_OUTSIDE, its value is held there. */
typedef struct {
    uint32_t cell, argument, watch;
    uint32_t period; /* a sampled signal changes only on multiples of this many ticks; otherwise 0 */
} orr_cell_link;

/* Either a right-hand side, with `type` as its shape, or rates written in C. */
typedef struct {
    const orr_rates_type *type;
    const orr_rhs *rhs;
} orr_routine;

/* Code with its arguments. It is in use while `code.type` is set. */
typedef struct {
    orr_routine code;
    ORR_ARRAY(double) arguments;
    ORR_ARRAY(orr_link) links;
    ORR_ARRAY(orr_cell_link) cell_links;
    bool ramping; /* some cell that it reads is on a ramp */
} orr_binding;

typedef struct {
    uint32_t cell;    /* where the host keeps its value, or 0 if it has no name */
    uint32_t weighed; /* the host's, or 0: where the distribution of its path is kept */
    uint32_t group;   /* its subsystem's, unless several groups share the subsystem */
    uint32_t label;   /* of a traced expression: a hash of its name, which is never 0 */
    bool held;        /* its rate counts as 0 */
    bool recorded;    /* the statistics of its path are kept */
} orr_state_variable;

typedef struct {
    orr_binding binding;
    uint32_t island, offset; /* where its variables are */
    uint32_t home;           /* the first subsystem of the island that it was added to */
    uint32_t group;          /* the host's: whose solver options it has */
    uint32_t delay;          /* 1 + the one that it records or plays, or 0 */
    bool algebraic;          /* it only traces an expression, and so fails only at a missing key */
    ORR_ARRAY(orr_state_variable) variables;
    ORR_ARRAY(orr_link) feeds;
    ORR_ARRAY(uint32_t) switches; /* the guards that locate the jumps and corners in its rates */
    ORR_ARRAY(orr_path) paths;    /* for each variable, if any is recorded */
} orr_subsystem;

/* The group of a subsystem, and then that of each of its variables. */
#define ORR_EACH_GROUP(name, subsystem)                                                                      \
    for (uint32_t name = (subsystem)->group, name##_next = 0; name##_next <= (subsystem)->variables.length;  \
         name = name##_next++ < (subsystem)->variables.length                                                \
                    ? (subsystem)->variables.at[name##_next - 1].group                                       \
                    : 0)

/* A node (an island or a guard) that has used an island's curves, unless its stamp has moved on. */
typedef struct {
    uint32_t node, stamp;
} orr_reader;

typedef struct {
    orr_stepper stepper;
    ORR_ARRAY(uint32_t) subsystems; /* none if it is not in use */
    ORR_ARRAY(orr_reader) readers;
    ORR_ARRAY(orr_row) rows;    /* none unless it has unknowns */
    ORR_ARRAY(uint32_t) slides; /* the leaders of those that its switches are members of */
    uint32_t stamp, mark;
    uint32_t period;       /* the greatest common divisor of the periods of its sampled inputs */
    uint32_t waker;        /* the guard whose alarm serves for it, or 0 */
    bool queued, reshaped; /* it must step; its subsystems or their options have changed */
    bool driven, holding;  /* it reads other islands; it has a held variable */
    bool solved;           /* its unknowns have been solved for since it was cut */
} orr_island;

typedef enum {
    ORR_GUARD_SWITCH, /* its owner is a subsystem */
    ORR_GUARD_CONDITION,
    ORR_GUARD_WORK,
} orr_guard_role;

/* How often a guard has been rising. It outlasts the guard, since a loop that waits again takes the same
 * slot. */
typedef struct {
    double rose_at;
    double gap, last_gap, longest; /* between rises; the longest since they began to shrink */
    uint32_t shrinks, stills;      /* gaps that shrank in a row; rises in a row with no real motion */
} orr_pace;

/* A guard's part in a slide: see islands/sliding.h. All zeroes is none. */
typedef struct {
    uint32_t leader, next; /* guards; the members are a chain from the leader */
    uint64_t serial;       /* 1 + that of the leader, by which a load finds it */
    double sides[2];       /* its values where the leader's margin is negative, and positive */
    uint32_t pivot;        /* of a leader: the link to the variable that is kept on the surface */
} orr_membership;

typedef struct {
    orr_binding binding;
    double value, wake, next; /* at `wake` the value becomes `next`, which may be the same */
    double flipped_at;
    double span;           /* how far one that depends on the time alone looks ahead */
    double centre, radius; /* of values of its only variable that are known to be far from any threshold */
    double
        band; /* unless 0, a switch is dormant while its margin is no more than this: see islands/resting.c */
    orr_pace pace;
    uint64_t serial; /* orders those that flip together */
    uint32_t owner, argument, stamp;
    uint8_t role;
    bool queued, awaited;
    orr_membership slide;
} orr_guard;

/* A stretch of a delayed value, with the times at which it is to be played. */
typedef struct {
    double start, end;
    double error; /* that joining has added, in tolerances */
    orr_curve curve;
} orr_piece;

/* See islands/delays.c. */
typedef struct {
    uint32_t recorder, player; /* subsystems */
    double dead_time;
    double recorded; /* up to this time */
    uint32_t played; /* how many of the pieces are past */
    ORR_ARRAY(orr_piece) pieces;
} orr_delay;

typedef struct orr_network orr_network;

/* What the network needs of its host. A watcher's id is for orr_network_notice(). */
typedef struct {
    void (*watch)(orr_network *network, orr_cell_link *cell_link,
                  uint32_t id); /* sets its `watch` and `period` */
    void (*unwatch)(orr_network *network, uint32_t cell, uint32_t watch);
    void (*flip)(orr_network *network, orr_guard_role role, uint32_t owner, bool holds);
    const orr_solver_options *(*options)(orr_network *network, uint32_t group);
    const char *(*cell_name)(orr_network *network, uint32_t cell);
    void (*weigh)(orr_network *network, uint32_t weighed, const orr_curve *curve, double duration);
    void (*fail)(orr_network *network, uint32_t subsystem, orr_place place, const char *message);
    /* A guard is likely to flip next. Calls with a `depth` from 1 to 4 may each prefetch one pointer further.
     */
    void (*expect)(const orr_network *network, const orr_guard *guard, int depth);
    void (*expect_cell)(const orr_network *network,
                        const orr_cell_link *cell_link); /* it may soon change or end */
    orr_row (*row)(orr_network *network, uint32_t cell); /* of a variable; the cell may be 0 */
    /* Empties the network's `jumps`, and then tells all that watch those cells. */
    void (*announce)(orr_network *network);
    double (*snap)(orr_network *network,
                   double time); /* to the tick that only rounding parts it from, if any */
    /* The value of a cell that ORR_BLENDS: see orr_network_blend(). */
    double (*blend)(orr_network *network, uint32_t cell, double time, bool extends);
    /* A slide begins or ends, which keeps this cell on its surface. Adds what that changes to the `jumps`. */
    void (*slide)(orr_network *network, uint32_t pivot);
} orr_network_hooks;

struct orr_network {
    ORR_ARRAY(orr_subsystem) subsystems;
    ORR_ARRAY(orr_island) islands;
    ORR_ARRAY(orr_guard) guards;
    ORR_ARRAY(orr_delay) delays;
    uint64_t steps, serial;
    double since;                /* when the statistics began */
    ORR_ARRAY(orr_link) by_cell; /* with subsystem 0 for a cell that is not a continuous variable */
    ORR_ARRAY(uint32_t) spare_subsystems, spare_islands, spare_guards;
    ORR_ARRAY(uint32_t) queue; /* nodes for the next commit */
    /* An island needs no alarm of its own while a guard that reads it has an earlier one. These may have
     * none. */
    ORR_ARRAY(uint32_t) unarmed;
    orr_alarms alarms;
    uint32_t awaited; /* guards, other than switches, that time may yet flip */
    uint32_t marks;
    uint32_t sliding; /* how many slides are under way */
    /* Not state. The host sets these seven before each call. */
    orr_rhs_kernel *kernels; /* one for each entry; or NULL */
    double dt;
    const orr_network_hooks *hooks;
    void *host;
    double *const *cells; /* cell 0 is the time */
    const orr_ramps *ramps;
    orr_workspace *work;
    ORR_ARRAY(double) outputs, margins;
    ORR_ARRAY(orr_interval) bounds;
    ORR_ARRAY(uint32_t) due;
    ORR_ARRAY(uint32_t) jumps; /* the cells of unknowns, delays and blends that have just jumped */
};

/* For copying. It saves nothing: see ode/islands/progress.h. */
extern const orr_layout orr_network_layout;
/* These save what stepping and scanning have found. */
extern const orr_layout orr_island_layout, orr_guard_layout, orr_pace_layout, orr_delay_layout;

static inline bool orr_network_has_subsystem(const orr_network *network, uint32_t id) {
    return id < network->subsystems.length && network->subsystems.at[id].binding.code.type;
}

/* One use of some code. A right-hand side has its own lists of cells, and picks its constants from the
 * locals. */
typedef struct {
    orr_routine code;
    const uint32_t *reads, *feeds;
    const double *constants;
} orr_use;

static inline orr_use orr_use_of_rhs(const orr_rhs *rhs, const double *locals) {
    return (orr_use){{&rhs->shape, rhs}, rhs->reads.at, rhs->feeds.at, locals};
}

static inline double orr_network_now(const orr_network *network) {
    return (*network->cells)[0];
}

static inline orr_island *orr_subsystem_island(const orr_network *network, uint32_t subsystem) {
    return &network->islands.at[network->subsystems.at[subsystem].island];
}

static inline double orr_subsystem_value(const orr_network *network, uint32_t subsystem, uint32_t index,
                                         double time) {
    return orr_stepper_value(&orr_subsystem_island(network, subsystem)->stepper,
                             network->subsystems.at[subsystem].offset + index, time);
}

/* NULL unless the cell is a continuous variable. */
static inline const orr_link *orr_network_variable(const orr_network *network, uint32_t cell) {
    return cell < network->by_cell.length && network->by_cell.at[cell].subsystem ? &network->by_cell.at[cell]
                                                                                 : NULL;
}

/* Islands and guards are numbered together as nodes; subsystems and guards likewise as watchers. */
#define ORR_ISLAND_NODE(island) (2 * (island))
#define ORR_SUBSYSTEM_WATCHER(subsystem) (2 * (subsystem))
#define ORR_GUARD_NODE(guard) (2 * (guard) + 1)
#define ORR_IS_GUARD(node) ((node) % 2)
