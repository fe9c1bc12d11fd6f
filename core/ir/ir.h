/* The expression IR: a graph of typed nodes in which equal nodes are shared and constants are folded.
 * A node's operands come before it, so ascending references are a dependency order. */
#pragma once

#include "core/ir/ops.h"
#include "core/random/random.h"
#include "core/table.h"

typedef struct orr_ir orr_ir;

typedef uint32_t orr_ref;
/* No node. A builder that is given it returns it, so a failure needs testing only at the end. */
#define ORR_NO_REF UINT32_MAX

typedef enum { ORR_TYPE_REAL, ORR_TYPE_BOOL } orr_value_type;

typedef enum {
#define ORR_OP_ENUMERATOR(name, arity, type, code) ORR_OP_##name,
    ORR_OPS(ORR_OP_ENUMERATOR) /* these are the ops below ORR_OP_CONSTANT */
    ORR_OP_CONSTANT,
    ORR_OP_LOAD,
    ORR_OP_TABLE,  /* orr_table_apply() of two operands */
    ORR_OP_CHOOSE, /* operands: an index, then the values; never in an IR for lanes */
    ORR_OP_DRAW,   /* operands: a bool without which nothing is drawn, then the parameters */
    ORR_OP_FETCH,  /* see orr_ir_fetch() */
} orr_op;

/* Where a load reads. An IR may number further spaces as it likes, but an orr_program reads only
 * those below ORR_SPACES. */
enum { ORR_SPACE_CELL, ORR_SPACE_LOCAL, ORR_SPACE_FREE, ORR_SPACES = 7 };

typedef struct {
    orr_op op;
    orr_value_type type;
    uint32_t space; /* of a LOAD */
    uint32_t index; /* of a LOAD; a DRAW's stream; a TABLE's orr_table_use */
    union {
        double value; /* of a CONSTANT; 1 or 0 for a bool */
        const orr_table *table;
        const orr_distribution *distribution;
        const void *array; /* of a FETCH */
    };
    uint32_t arity;
    orr_ref arg[];
} orr_node;

orr_ir *orr_ir_new(void);
/* One for the vector back ends, which spells a CHOOSE as SELECTs. */
orr_ir *orr_ir_new_for_lanes(void);
void orr_ir_free(orr_ir *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_ir, orr_ir_free)

uint32_t orr_ir_length(const orr_ir *ir);
/* The node stays where it is as long as the IR lives. */
const orr_node *orr_ir_node(const orr_ir *ir, orr_ref ref);
/* Whether it is a constant; `value` may be NULL. */
bool orr_ir_is_constant(const orr_ir *ir, orr_ref ref, double *value);
/* The arithmetic of an op below ORR_OP_CONSTANT. */
double orr_op_apply(orr_op op, double a, double b, double c);

/* Building. Operands are converted to the type that the op takes, so that in the graph a bool only
 * ever feeds AND, OR, NOT and the first operand of SELECT and DRAW. */

orr_ref orr_ir_constant(orr_ir *ir, double value);
orr_ref orr_ir_flag(orr_ir *ir, bool value);
orr_ref orr_ir_load(orr_ir *ir, uint32_t space, uint32_t index); /* a real */
orr_ref orr_ir_as_real(orr_ir *ir, orr_ref ref);                 /* 1 or 0 */
orr_ref orr_ir_as_bool(orr_ir *ir, orr_ref ref);                 /* neither 0 nor NaN */
/* An op below ORR_OP_CONSTANT. POW with a small whole exponent becomes products. */
orr_ref orr_ir_apply(orr_ir *ir, orr_op op, const orr_ref *args);
orr_ref orr_ir_unary(orr_ir *ir, orr_op op, orr_ref a);
orr_ref orr_ir_binary(orr_ir *ir, orr_op op, orr_ref a, orr_ref b);
orr_ref orr_ir_select(orr_ir *ir, orr_ref condition, orr_ref then, orr_ref otherwise);
/* values[index]; NaN unless the index is a whole number below `count`. */
orr_ref orr_ir_choose(orr_ir *ir, orr_ref index, const orr_ref *values, size_t count);
/* The element at args[0] of an array that only the caller of a program can read: see `fetch` in orr_inputs.
 * The other operands are not read. This hides what it depends on, so it cannot be bounded or derived. */
orr_ref orr_ir_fetch(orr_ir *ir, const void *array, const orr_ref *args, size_t count);
/* Only ORR_TABLE_GAP and ORR_TABLE_PIECE read `b`; give the others `a` again. */
orr_ref orr_ir_table(orr_ir *ir, const orr_table *table, orr_table_use use, orr_ref a, orr_ref b);
/* Where `guard` is false, this is 0 and the stream does not move. */
orr_ref orr_ir_draw(orr_ir *ir, const orr_distribution *distribution, uint32_t stream, orr_ref guard,
                    const orr_ref *args, size_t count);
/* A node like `node`, which may be of another IR, on other operands. */
orr_ref orr_ir_rebuild(orr_ir *ir, const orr_node *node, const orr_ref *args);

#define orr_ir_add(ir, a, b) orr_ir_binary(ir, ORR_OP_ADD, a, b)
#define orr_ir_sub(ir, a, b) orr_ir_binary(ir, ORR_OP_SUB, a, b)
#define orr_ir_mul(ir, a, b) orr_ir_binary(ir, ORR_OP_MUL, a, b)
#define orr_ir_div(ir, a, b) orr_ir_binary(ir, ORR_OP_DIV, a, b)

/* Walking. None of these recurses, and each costs only as much as lies under its roots. */

/* The orr_refs under the roots, and the roots themselves, ascending. */
GArray *orr_ir_reach(const orr_ir *ir, const orr_ref *roots, size_t count);
/* Only those with the given op: the loads that an expression reads, for instance. */
GArray *orr_ir_find(const orr_ir *ir, const orr_ref *roots, size_t count, orr_op op);
/* The position of `ref` in a result of those two. */
uint32_t orr_ir_position(const GArray *reached, orr_ref ref);
/* Says of each root whether its form shows that it is never negative. */
void orr_ir_find_signs(const orr_ir *ir, const orr_ref *roots, size_t count, bool *never_negative);

/* Gives a reference for a node, from those that it gave for the node's operands. */
typedef orr_ref (*orr_ir_folder)(void *data, orr_ref ref, const orr_ref *args);
/* Calls `fold` once for each node under the roots, operands first. `results` may be `roots`. */
void orr_ir_fold(const orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_folder fold, void *data,
                 orr_ref *results);

/* Gives the replacement for a node whose operands have become `args`, or ORR_NO_REF to keep it. */
typedef orr_ref (*orr_ir_mapper)(void *data, const orr_node *node, const orr_ref *args);
/* Copies what lies under the roots to `to`, which may be `from`, offering each node once to `map`
 * (if not NULL), operands first. `results` may be `roots`. */
void orr_ir_import(orr_ir *to, const orr_ir *from, const orr_ref *roots, size_t count, orr_ir_mapper map,
                   void *data, orr_ref *results);

/* Derivatives of the roots along a direction, which `slope` gives for each load (ORR_NO_REF for 0).
 * At a corner it is that of the side in force; jumps and draws count as flat. A root that does not
 * depend on the direction gives the constant 0. */
void orr_ir_derive(orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_mapper slope, void *data,
                   orr_ref *results);
/* The partial derivative with respect to one load. */
orr_ref orr_ir_partial(orr_ir *ir, orr_ref root, orr_ref load);
/* Those with respect to each of a root's loads, in the order of orr_ir_find(), for the cost of a few. */
void orr_ir_gradient(orr_ir *ir, orr_ref root, orr_ref *partials);

/* Bounds on how far the roots can stray from their values, while each load stays within the distance that
 * `spread` gives for it (ORR_NO_REF for 0). A bool's is 0 if it cannot change. Where no bound is known, the
 * result is infinite or NaN. A root that no load moves gives the constant 0. */
void orr_ir_spread(orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_mapper spread, void *data,
                   orr_ref *results);
