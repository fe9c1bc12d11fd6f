/* A gate is a comparison on which a condition or a filter depends, split into a side that all its waiters
 * share and a side that each has for itself. The timeline indexes waiters and items by these, to pass over
 * those that cannot match. An index only saves questions: it changes no answer, and no order. */
#pragma once

#include "core/ir/program.h"

/* How one number stands to another. A set of these is a comparison. */
enum { ORR_BELOW = 1, ORR_EQUAL = 2, ORR_ABOVE = 4, ORR_UNORDERED = 8, ORR_ANY_RELATION = 15 };

static inline unsigned orr_relation(double a, double b) {
    return a < b ? ORR_BELOW : a > b ? ORR_ABOVE : a == b ? ORR_EQUAL : ORR_UNORDERED;
}

/* The same comparison with its operands swapped. */
static inline unsigned orr_relations_mirrored(unsigned relations) {
    return (relations & (ORR_EQUAL | ORR_UNORDERED)) | (relations & ORR_BELOW ? ORR_ABOVE : 0) |
           (relations & ORR_ABOVE ? ORR_BELOW : 0);
}

/* It is open while `subject` stands to `key` in one of the `relations`. */
typedef struct {
    /* That of a condition reads cells, and the value of `selector` as its only local. That of a filter has
     * the item for its locals. Equal subjects are one program. */
    const orr_program *subject;
    const orr_program *key, *selector; /* They read the waiter's frame. There may be no selector. */
    const uint32_t *cells;             /* those that `subject` reads */
    uint32_t cell_count;
    uint32_t number; /* of the subject, among those of its model */
    uint8_t relations;
    bool own_key;    /* the key reads the frame */
    bool moving_key; /* the key reads cells that change, as only that of a filter may */
    bool or_next;    /* it forms a clause with the next gate; only in a condition */
} orr_gate;

enum { ORR_MOST_GATES = 8 };

/* A condition or a filter is false while all the gates of any one clause are shut. */
typedef struct {
    const orr_gate *at;
    uint32_t length;
    bool reads_cells; /* some part of it reads a cell that changes */
    bool reads_frame; /* some part of it reads the waiter's own locals */
} orr_gates;
