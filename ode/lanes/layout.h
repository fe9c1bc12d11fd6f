/* The inside of a set of lanes. Every island, subsystem and guard that any run has had gets a SLOT of rows,
 * which is active in the lanes that have one like it now. The slots so far are the LAYOUT. */
#pragma once

#include "core/engine/programs.h"
#include "ode/lanes/lanes.h"
#include "ode/lanes/rows.h"

/* What a right-hand side's programs for lanes load. Each of its own variables and arguments has two more: its
 * value and its radius. The rates that it feeds come last. */
enum { ORR_LOAD_TIME, ORR_LOAD_TIME_RADIUS, ORR_LOAD_HELD, ORR_LOAD_VALUES };

typedef struct {
    /* `rates` gives its own, and adds to those that it feeds. `check` gives how far any phase of rates may
     * move from its centre, or for a test 1 if it surely keeps its value. Either may be NULL. */
    orr_program *rates, *check;
    bool *checks; /* for each of its own variables and arguments, whether `check` reads its radius */
    bool usable;
} orr_lane_rhs;

/* The kernel of one layout. */
typedef struct {
    uint64_t layout;
    double interpreted; /* seconds so far, over all teams */
    struct orr_module *module;
} orr_layout_kernel;

struct orr_rhs_code {
    uint32_t declared, rhs_count;
    bool has_work;
    orr_lane_rhs *rhs_list; /* or NULL */
    orr_program_set *programs[ORR_RHS_ENTRIES];
    pthread_mutex_t lock; /* of the kernels */
    ORR_ARRAY(orr_layout_kernel) kernels;
};

/* An instruction whose operands are rows. */
typedef struct {
    uint32_t op, to, a, b, c;
} orr_row_instruction;

/* A slot's use of a program. */
typedef struct {
    orr_row_instruction *code; /* or NULL */
    uint32_t number; /* of the program, which is twice that of its right-hand side, plus 1 for a check */
    orr_span registers;
} orr_slot_call;

typedef struct orr_island_slot orr_island_slot;
typedef ORR_ARRAY(struct orr_lane_slot *) orr_slots;

/* A variable of another island. */
typedef struct {
    orr_island_slot *island;
    uint32_t row;
} orr_source_slot;

typedef struct orr_lane_slot {
    const orr_rhs *rhs;
    uint32_t row;
    uint32_t *ids; /* by lane: the subsystem or the guard that it holds, or 0 */
    orr_slot_call rates, check;
    ORR_ARRAY(orr_source_slot) sources;
    ORR_ARRAY(uint32_t) signals; /* their rows */
    ORR_ARRAY(uint32_t) held;    /* the arguments that are neither signals nor variables */
    orr_island_slot *island;     /* of a subsystem */
    uint32_t first, count;       /* its variables, among those of the island */
    orr_slots guards;            /* that read the variables of a subsystem that is not declared */
    uint32_t taken;              /* by the load with this number */
} orr_lane_slot;

struct orr_island_slot {
    uint32_t row, number, taken;
    uint32_t *ids;
    bool algebraic;
    bool constant;                 /* it traces what only cuts can change */
    bool read_by_earlier;          /* a slot before it has it as a source */
    uint32_t declared;             /* its first subsystems, which every run has */
    orr_slots subsystems, readers; /* the guards that read it */
    ORR_ARRAY(orr_variable_slot) variables;
    uint32_t *column_subsystems,
        *strip_subsystems; /* how many of its subsystems reach to the last that is active there */
};

typedef struct {
    orr_lane_kernel interpreter;
    void (*sample)(const orr_lane_frame *frame, uint32_t island, uint32_t variable, double time, double *row);
} orr_lane_stepping;

extern const orr_lane_stepping orr_lane_stepping_1, orr_lane_stepping_2, orr_lane_stepping_4,
    orr_lane_stepping_8;

struct orr_lanes {
    orr_lane_frame frame; /* first, so that the interpreter can cast it to its lanes */
    orr_rhs_code *code;
    const orr_machine *machine;
    const orr_lane_stepping *stepping;
    uint32_t count, width_bits, row_count;
    uint32_t *column_of,
        *lane_in;           /* the column of the rows that each lane has, and the reverse; see pack.c */
    uint32_t *program_rows; /* by program: its registers and then its constants, or 0 */
    /* See kernel.c. */
    orr_engine_options options;
    const orr_lane_kernel *kernel;
    uint64_t layout;          /* a hash of how it was made */
    uint32_t ops;             /* about what a pass does */
    double passes, to_review; /* since the layout changed; before the next review */
    ORR_ARRAY(orr_island_slot *) islands;
    orr_slots declared;             /* by subsystem */
    orr_slots guards, loose_guards; /* all; those that read only declared variables */
    ORR_ARRAY(uint32_t) signal_cells, signal_rows;
    uint32_t period;
    uint32_t loads;
    orr_slots by_subsystem; /* scratch: the slots of the network being loaded */
};

/* Where a column's row 0 is. Its others follow, a vector apart. */
static inline double *orr_column_rows(const orr_lanes *lanes, uint32_t column) {
    size_t strip = column >> lanes->width_bits;
    return lanes->frame.rows + ((strip * lanes->frame.capacity - strip) << lanes->width_bits) + column;
}

/* Moves the lanes that have yet to reach the horizon into as few strips as will hold them. */
void orr_lanes_pack(orr_lanes *lanes, double horizon);
void orr_lanes_count_subsystems(const orr_lanes *lanes, orr_island_slot *slot, uint32_t column,
                                uint32_t count);

/* A slot that does about `ops` in a pass has been added; `what` tells it from any other that could have been.
 */
void orr_lanes_note_growth(orr_lanes *lanes, uint64_t what, uint32_t ops);
/* C for `orr_kernel`, an orr_lane_kernel for the present layout. It holds no text or number from the model.
 */
GString *orr_lanes_source(const orr_lanes *lanes);

/* These find the slots for a network that is being loaded, or add them, and mark them as taken. They give
 * NULL where it does not fit. Adding moves the rows. */

/* Fills in `by_subsystem` for the island's subsystems. */
orr_island_slot *orr_lanes_place_island(orr_lanes *lanes, const orr_network *network,
                                        const orr_island *island);
/* For the subsystems that every run has, once. */
bool orr_lanes_declare(orr_lanes *lanes, const orr_network *network);
orr_lane_slot *orr_lanes_place_guard(orr_lanes *lanes, const orr_guard *guard);
