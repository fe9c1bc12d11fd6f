/* One settling of a network, a part at a time. Time is in ticks throughout. */
#pragma once

#include "environments/steady/network.h"
#include "environments/steady/sparse.h"

typedef struct {
    size_t offset; /* in `history` */
    uint32_t length, newest;
} orr_ring;

typedef struct {
    double *slots;
    orr_ring *rings; /* by line */
    double *history;
} orr_network_state;

typedef struct {
    double evaluations; /* of the whole network */
    double ticks;       /* the most that a part was stepped on its way to rest */
    double residual;
    uint32_t states; /* those that came to rest where the coarse stage left them */
} orr_settle_work;

/* The arrays of doubles are by node, unless it says otherwise. */
typedef struct {
    const orr_network *network;
    orr_run *run;
    size_t history_length;
    orr_network_state stepped; /* where plain stepping has got to */
    orr_network_state trial;   /* where a short cut, or a perturbation, has */
    orr_part part;             /* the one in hand */
    double *handed;            /* the slots as a coarse stage left them, or NULL */
    double *rest;              /* where it is heading, once that is known */
    double *scale;             /* what counts as a change of 100 % there */
    double *peak;              /* the largest magnitude on the way */
    double *linear;            /* the network linearised at `trial`, laid out like its `reads` */
    double *next;
    double *right, *solution, *diagonal; /* by row of the system being solved */
    double *call;                        /* arguments and results */
    uint32_t *position;                  /* in the system being solved, if the node is in that */
    orr_sparse lu;
    orr_settle_work work;
} orr_settler;

/* Some nodes of a part, as the unknowns of a linear system. */
typedef struct {
    const uint32_t *nodes;
    uint32_t count;
} orr_unknowns;

#define ORR_EACH_NODE(i, part) for (uint32_t i = (part).first; i < (part).end; i++)

/* Evaluating nodes: evaluate.c. */

/* Whether to give up, as every long loop asks. */
bool orr_settler_is_halted(const orr_settler *s);
/* Counts one evaluation of the part. */
void orr_settler_count(orr_settler *s);
/* What the node's `value` gives, with any C code run. */
double orr_node_value(orr_settler *s, const orr_steady_node *node, double *slots);
/* Fills in the node's share of `linear`, and returns its value or its change. A tap's change is that of a
 * lag with the same delay. Slopes are finite. */
double orr_node_linearise(orr_settler *s, uint32_t number, double *slots);
uint32_t orr_tap_age(orr_settler *s, const orr_steady_node *tap, double *slots);
double *orr_line_at(const orr_network_state *state, uint32_t line, uint32_t age);

/* Makes these nodes the unknowns of the next system in `lu`. */
void orr_settler_begin_system(orr_settler *s, orr_unknowns unknowns);
/* The column of a node in that system, or ORR_NO_INDEX. */
static inline uint32_t orr_column_of(const orr_settler *s, orr_unknowns unknowns, uint32_t node) {
    uint32_t column = s->position[node];
    return column < unknowns.count && unknowns.nodes[column] == node ? column : ORR_NO_INDEX;
}
/* Factors `diagonal` less the slopes in `linear`. */
bool orr_settler_factor(orr_settler *s, orr_unknowns unknowns);

static inline bool orr_node_moves(const orr_steady_node *node) {
    return node->kind == ORR_NODE_TAP || node->kind >= ORR_NODE_STATE;
}

/* Plain stepping: step.c. */

/* Computes every signal from the states, whoever's turn it is. */
void orr_part_refresh(orr_settler *s, orr_network_state *state);
/* False if the continuous variables could not be brought to the end of the tick, or the run is halted. */
bool orr_part_step(orr_settler *s, orr_network_state *state, int64_t tick);

/* The short cut: relax.c. */

typedef enum {
    ORR_HEADING_REST,
    ORR_HEADING_AWAY,    /* something grows without end */
    ORR_HEADING_UNKNOWN, /* the steps could not grow, as in a limit cycle */
} orr_heading_kind;

typedef struct {
    orr_heading_kind kind;
    double ticks;    /* roughly how long plain stepping would take to get there */
    double residual; /* the relative size of the last step, or of the change that is left */
    bool traced;     /* no swing on the way was damped by force */
    bool doubtful;   /* the way runs so near a border that an error could change its end */
} orr_heading;

/* Follows the part from `stepped` in ever longer steps. Leaves the end in `trial`, and sets `linear` and
 * `scale` for it. After `most_traced` steps, any swing that is left is damped by force. A `fine` trace is
 * believed, whatever the doubt. */
orr_heading orr_part_relax(orr_settler *s, uint32_t most_traced, bool fine);

/* Stability at the model's own step: stability.c. */

typedef struct {
    uint32_t unstable_node;   /* one of a loop that is unstable or never damped, or ORR_NO_INDEX */
    bool neutral;             /* there are other rest points as near as one likes */
    uint32_t doubtful_period; /* 0, or the time scale on which sampling makes the verdict uncertain */
} orr_stability;

/* By the linearisation in `linear`. */
orr_stability orr_part_stability(orr_settler *s);
/* Steps from beside `rest`, for up to that many periods. Spoils `trial`. */
typedef enum { ORR_NUDGE_FADES, ORR_NUDGE_LINGERS, ORR_NUDGE_GROWS } orr_nudge;
orr_nudge orr_part_nudge(orr_settler *s, uint32_t period, int most_periods);
enum { ORR_MOST_NUDGED_PERIODS = 1024 };

/* The policy: settle.c and refusal.c. */

typedef enum {
    ORR_SETTLE_SHORT_CUT,
    ORR_SETTLE_BY_STEPPING,
    ORR_SETTLE_COARSELY, /* by stepping, giving up at the first doubt */
} orr_settling;

/* Brings the part's `stepped` slots to rest, or adds a problem. */
bool orr_part_settle(orr_settler *s, orr_settling how, GError **error);
/* Adds a problem for a fault that holds at rest, and returns false. */
bool orr_fault_refuse(const orr_model *model, const orr_graph_fault *fault, GError **error);
