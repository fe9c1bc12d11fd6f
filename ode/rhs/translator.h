/* Rewrites an expression over cells and locals as one over a right-hand side's own spaces. */
#pragma once

#include "ode/rhs/rhs.h"

/* How a node depends on the time and on continuous variables. */
typedef enum { FIXED, LINEAR, CURVED, STEPPED /* it changes only where a linear comparison does */ } degree;

typedef struct {
    orr_ref ref;        /* in the right-hand side's spaces */
    bool timed, varies; /* reads the time; reads a continuous variable */
    bool may_ramp;      /* reads a variable */
    bool fragile;       /* feeds a function that may leave its domain if a corner is overshot */
    bool compared;      /* feeds a comparison, which may jump at its corner */
    degree degree;
    uint32_t user; /* 1 + an output that reads it */
} translation;

typedef struct {
    orr_rhs_set *rhs_set;
    const orr_rhs_source *source;
    GHashTable *own;      /* load -> 1 + its place among the source's */
    const orr_rhs *rates; /* of which it is a switch, if any */
    bool for_ramps;       /* variables count as functions of the time */
    orr_rhs *rhs;
    GArray *reached;
    translation *nodes; /* one for each of `reached` */
    orr_ref *args;
    uint32_t output; /* one that reads the node in hand */
    ORR_ARRAY(orr_ref) phases;
} translator;

static inline translation *translation_of(const translator *self, orr_ref ref) {
    return &self->nodes[orr_ir_position(self->reached, ref)];
}

static inline const orr_node *node_at(const translator *self, uint32_t position) {
    return orr_ir_node(self->rhs_set->ir, g_array_index(self->reached, orr_ref, position));
}

static inline const orr_program *program_for(orr_rhs_set *rhs_set, const orr_ref *outputs, size_t count) {
    return orr_program_cache_get(rhs_set->program_cache, rhs_set->ir, outputs, count);
}

static inline uint32_t argument_count(const orr_rhs *rhs) {
    return rhs->reads.length + rhs->locals.length + rhs->own.length + rhs->switches.length;
}

static inline orr_ref next_argument(const translator *self) {
    return orr_ir_load(self->rhs_set->ir, ORR_SPACE_ARGUMENT, argument_count(self->rhs));
}

static inline bool is_comparison(orr_op op) {
    return op == ORR_OP_LT || op == ORR_OP_LE || orr_op_is_equality(op);
}

static inline bool has_stairs(const orr_node *node) {
    return node->op == ORR_OP_FLOOR || node->op == ORR_OP_RINT ||
           (node->op == ORR_OP_TABLE && (node->table->stepped || node->index == ORR_TABLE_SLOPE));
}

/* What happens to the rates where a switch flips. */
typedef enum { JUMP, CORNER, COMPARED_CORNER, ROOT } break_kind;

GHashTable *orr_rhs_index_own(const orr_rhs_set *rhs_set, const orr_rhs_source *source);
/* Starts a right-hand side, with its loads numbered in the order of the arguments. */
void orr_rhs_begin(translator *self, const orr_ref *roots, size_t count, bool is_test);
const orr_rhs *orr_rhs_finish(translator *self, const orr_ref *roots, size_t count);
/* Translates a node that is not a load, as it stands, leaving its operands in `self->args`. */
translation *orr_rhs_translate(translator *self, uint32_t position);
orr_rhs *orr_rhs_make_test(translator *self, orr_ref test, break_kind kind);
