/* The inside of a set of lanes.
 *
 * A STRIP is as many lanes as a vector holds, and has a ROW for each value. Every island, part and guard that
 * any run has had gets a SLOT of rows, which is active in the lanes that have one like it now. A flag is a
 * mask of all ones or all zeroes. */
#pragma once

#include "core/engine/programs.h"
#include "ode/lanes/lanes.h"

/* A value that moves has two rows at which programs read it: its POINT, and the CENTRE and RADIUS of a whole
 * step. */
enum { ORR_POINT, ORR_CENTRE, ORR_RADIUS };

/* The rows of a lane, which come first. */
enum {
    ORR_LANE_TIME = ORR_POINT,
    ORR_LANE_NOW = ORR_RADIUS + 1,
    ORR_LANE_LOADED, /* flag */
    ORR_LANE_STUCK,  /* flag */
    ORR_LANE_GOING,  /* flag: in the present pass */
    ORR_LANE_STOP,
    ORR_LANE_KNOWN,
    ORR_LANE_SINCE,
    ORR_LANE_STEPS,
    /* Of the trial in hand. */
    ORR_TRIAL_WANTED, /* flag */
    ORR_TRIAL_HELD_BACK,
    ORR_TRIAL_CHEAP,
    ORR_TRIAL_PASSED,
    ORR_TRIAL_STEP,
    ORR_TRIAL_END,
    ORR_TRIAL_ERROR,
    ORR_TRIAL_STIFFNESS,
    ORR_LANE_ROWS,
};

/* Those of an island are as in its stepper, but for these. */
enum {
    ORR_ISLAND_LONG, /* flag: its curves have more terms than a cubic */
    ORR_ISLAND_START,
    ORR_ISLAND_END, /* infinite where it is not active */
    ORR_ISLAND_PER_TIME,
    ORR_ISLAND_CUT_AT,
    ORR_ISLAND_NATURAL,
    ORR_ISLAND_LIFE,
    ORR_ISLAND_PATIENCE = ORR_ISLAND_LIFE + 2,
    ORR_ISLAND_VOTES,
    ORR_ISLAND_FLOORS_LEFT,
    ORR_ISLAND_LONGEST,
    ORR_ISLAND_RETRY, /* the natural step after a rejection, or 0; a stuck lane forgets that */
    ORR_ISLAND_NEXT_PATIENCE,
    ORR_ISLAND_LIMIT, /* where a switch on the time alone flips */
    ORR_ISLAND_MAX_STEP,
    ORR_ISLAND_PERIOD,
    ORR_ISLAND_RTOL,
    ORR_ISLAND_ROWS,
};

enum {
    ORR_VARIABLE_RATE = ORR_RADIUS + 1,
    ORR_VARIABLE_START,
    ORR_VARIABLE_WEIGHT,
    ORR_VARIABLE_FLOOR,
    ORR_VARIABLE_SHARE,
    ORR_VARIABLE_PEAK,
    ORR_VARIABLE_CURVE,
    ORR_VARIABLE_TRIAL = ORR_VARIABLE_CURVE + ORR_CURVE_TERMS,
    ORR_VARIABLE_STAGES = ORR_VARIABLE_TRIAL + ORR_CURVE_TERMS,
    ORR_VARIABLE_PATH = ORR_VARIABLE_STAGES + ORR_MOST_STAGES,
    ORR_VARIABLE_ROWS = ORR_VARIABLE_PATH + ORR_PATH_FIGURES,
};

/* The rows of a part or a guard. Its held arguments follow them. */
enum {
    ORR_SLOT_ACTIVE,
    ORR_SLOT_HELD,     /* a guard's value; for a part, 1 where it is active */
    ORR_SLOT_RESULT,   /* of its check */
    ORR_SLOT_UNTESTED, /* flag: what the guard reads has changed */
    ORR_SLOT_PENDING,  /* flag: the guard has a wake-up ahead, or is otherwise for the network to scan */
    ORR_SLOT_ROWS,
};

enum { ORR_SIGNAL_VALUE, ORR_SIGNAL_BEFORE, ORR_SIGNAL_CHANGED, ORR_SIGNAL_ROWS };

/* What a law's programs for lanes load. Each of its own variables and arguments has two more: its value and
 * its radius. The rates that it feeds come last. */
enum { ORR_LOAD_TIME, ORR_LOAD_TIME_RADIUS, ORR_LOAD_HELD, ORR_LOAD_VALUES };

typedef struct {
    /* `rates` gives its own, and adds to those that it feeds. `check` gives how far any phase of rates may
     * move from its centre, or for a test 1 if it surely keeps its value. Either may be NULL. */
    orr_program *rates, *check;
    bool *checks; /* for each of its own variables and arguments, whether `check` reads its radius */
    bool usable;
} orr_lane_law;

struct orr_law_code {
    uint32_t declared, law_count;
    orr_lane_law *laws; /* or NULL */
    orr_program_set *programs;
    double step_cost;
};

/* An instruction whose operands are rows. */
typedef struct {
    uint32_t op, to, a, b, c;
} orr_row_instruction;

typedef struct {
    uint32_t entry; /* in the program set */
    uint32_t *rows; /* as for an orr_native_vector */
    orr_row_instruction *code;
    orr_callee callee;
    orr_native_vector *native; /* or NULL */
} orr_call;

typedef struct orr_island_slot orr_island_slot;
typedef ORR_ARRAY(struct orr_slot *) orr_slots;

typedef struct {
    uint32_t row;
    bool recorded, enclosed; /* it has a path; a check reads its radius */
} orr_variable_slot;

/* A variable of another island. */
typedef struct {
    orr_island_slot *island;
    uint32_t row;
} orr_source_slot;

typedef struct orr_slot {
    const orr_law *law;
    uint32_t row;
    uint32_t *ids; /* by lane: the part or the guard that it holds, or 0 */
    orr_call rates, check;
    ORR_ARRAY(orr_source_slot) sources;
    ORR_ARRAY(uint32_t) signals; /* their rows */
    ORR_ARRAY(uint32_t) held;    /* the arguments that are neither signals nor variables */
    orr_island_slot *island;     /* of a part */
    uint32_t first, count;       /* its variables, among those of the island */
    orr_slots guards;            /* that read the variables of a part that is not declared */
    uint32_t taken;              /* by the load with this number */
} orr_slot;

struct orr_island_slot {
    uint32_t row, number, taken;
    uint32_t *ids;
    bool algebraic;
    bool constant;            /* it traces what only cuts can change */
    bool read_by_earlier;     /* a slot before it has it as a source */
    uint32_t declared;        /* its first parts, which every run has */
    orr_slots parts, readers; /* the guards that read it */
    ORR_ARRAY(orr_variable_slot) variables;
    uint32_t *lane_parts, *strip_parts; /* how many of its parts reach to the last that is active there */
};

typedef struct {
    orr_lanes_progress (*advance)(orr_lanes *lanes, double horizon, bool eager);
    void (*sample)(orr_lanes *lanes, const orr_slot *part, uint32_t index, double time, double *row);
    bool (*follow)(orr_lanes *lanes, double time);
} orr_lane_stepping;

extern const orr_lane_stepping orr_lane_stepping_1, orr_lane_stepping_2, orr_lane_stepping_4,
    orr_lane_stepping_8;

struct orr_lanes {
    const orr_law_code *code;
    const orr_machine *machine;
    const orr_lane_stepping *stepping;
    const orr_compiled *compiled;
    double dt;
    uint32_t count, width_bits, strips;
    double *rows;
    uint32_t row_count, capacity; /* in a strip */
    uint32_t *program_rows;       /* by entry: its constants and then its registers, or 0 */
    ORR_ARRAY(orr_island_slot *) islands;
    orr_slots declared;             /* by part */
    orr_slots guards, loose_guards; /* all; those that read only declared variables */
    ORR_ARRAY(uint32_t) signal_cells, signal_rows;
    double *signals; /* a padded row for each */
    uint32_t period;
    uint32_t loads;
    orr_slots by_part; /* scratch: the slots of the network being loaded */
    bool newcomers;    /* a lane has been loaded since the last advance */
};

/* Where a lane's row 0 is. Its others follow, a vector apart. */
static inline double *orr_lane_rows(const orr_lanes *lanes, uint32_t lane) {
    size_t strip = lane >> lanes->width_bits;
    return lanes->rows + ((strip * lanes->capacity - strip) << lanes->width_bits) + lane;
}

void orr_lanes_use(orr_lanes *lanes, const orr_compiled *compiled);

/* These find the slots for a network that is being loaded, or add them, and mark them as taken. They give
 * NULL where it does not fit. Adding moves the rows. */

/* Fills in `by_part` for the island's parts. */
orr_island_slot *orr_lanes_place_island(orr_lanes *lanes, const orr_network *network,
                                        const orr_island *island);
/* For the parts that every run has, once. */
bool orr_lanes_declare(orr_lanes *lanes, const orr_network *network);
orr_slot *orr_lanes_place_guard(orr_lanes *lanes, const orr_guard *guard);
