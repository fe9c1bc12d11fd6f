/* All that a steady start must settle, plant and continuous variables alike, as one network of nodes.
 *
 * Programs read one array of slots: first a slot for each node, then the graph's parameters and
 * coefficients, then the cells that are held. */
#pragma once

#include "core/operators/graph.h"
#include "environments/model.h"

typedef enum {
    ORR_NODE_SIGNAL,     /* a function of other nodes in the same tick */
    ORR_NODE_TAP,        /* an earlier value of a line, which is the first node that it reads */
    ORR_NODE_LINE,       /* what is pushed into a line */
    ORR_NODE_STATE,      /* of an operator; this kind and the next read themselves first */
    ORR_NODE_CONTINUOUS, /* a continuous variable with a guess */
} orr_node_kind;

typedef struct {
    orr_node_kind kind;
    orr_turn turn;
    const char *name, *owner; /* the second is that of its operator, or its own */
    orr_place place;
    uint32_t index; /* in the graph, of its signal, line or state; or of the continuous variable */
    /* The nodes that it reads are reads.at[first + 1 ...]. An array laid out like `reads` holds, from
     * `first`, the node's value (for one that moves, its change per turn) and then the slopes of that. */
    orr_span reads;
    /* A signal, a tap's age, a state's next value, or a rate per tick. For a call, its arguments; for a rate
     * written in C, NULL. */
    orr_program *value;
    orr_program *linearised; /* the value or change, and the slopes; NULL for C code */
    const orr_graph_call *call;
    uint32_t result; /* of the call */
    bool rate_in_c;
    uint32_t loop;    /* one of the nodes that depend on each other with it, the same for all */
    bool alone;       /* there are no others */
    uint32_t target;  /* the running graph's state or line of that name, its signal, or ORR_NO_INDEX */
    uint32_t cell;    /* or ORR_NO_INDEX */
    double staleness; /* of a signal held between turns: the most ticks by which a reader sees it late, on
                         average */
} orr_steady_node;

/* Nodes that have nothing to do with the rest, in the order of their kinds and of evaluation. */
typedef struct {
    uint32_t first, states, continuous, end; /* where the nodes, and those two kinds, begin */
} orr_part;

typedef struct {
    uint32_t slot, source;
} orr_given;

typedef struct {
    orr_graph *graph; /* for settling; NULL without a plant */
    double dt;
    ORR_ARRAY(orr_steady_node) nodes;
    ORR_ARRAY(uint32_t) reads;
    ORR_ARRAY(uint32_t) by_loop; /* each part's nodes, loop by loop, with what is read before its readers */
    ORR_ARRAY(orr_part) parts;   /* the first holds the signals that no state moves, and may be empty */
    ORR_ARRAY(orr_given) parameters, cells; /* those that anything reads */
    uint32_t first_coefficient, slot_count;
    uint32_t widest_call;
    bool has_c_rates;
    orr_program *coefficients;
    orr_program *start;  /* each state's initial value, then each line's initial value and length */
    orr_program *faults; /* the graph's */
} orr_network;

/* At the model's own step if `coarse_dt` is 0. NULL if the plant cannot be lowered at that step. */
orr_network *orr_network_new(const orr_model *model, double coarse_dt);
void orr_network_free(orr_network *network);

/* Numbers the loops and parts of a network whose nodes are in evaluation order, and sorts the nodes by
 * part. Returns the new number of each; use g_free(). */
uint32_t *orr_network_partition(orr_network *network);

static inline const uint32_t *orr_node_reads(const orr_network *network, const orr_steady_node *node) {
    return network->reads.at + node->reads.first + 1;
}
