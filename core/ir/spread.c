/* Bounds on how far expressions stray, as expressions, so that vector code can test them. While they are
 * built, ORR_NO_REF stands for a node that nothing moves. */
#include "core/ir/ir.h"

#define FIXED ORR_NO_REF

/* Of a sum, relatively. It is generous, so that it covers the rounding in these bounds too. */
static const double rounding = 0x1p-44;

typedef struct {
    orr_ir *ir;
    orr_ir_mapper spread;
    void *data;
} spreading;

static orr_ref or_zero(orr_ir *ir, orr_ref spread) {
    return spread == FIXED ? orr_ir_constant(ir, 0) : spread;
}

static orr_ref both(orr_ir *ir, orr_op op, orr_ref a, orr_ref b) {
    if (a == FIXED || b == FIXED)
        return a == FIXED ? b : a;
    return orr_ir_binary(ir, op, a, b);
}

static orr_ref size_of(orr_ir *ir, orr_ref x) {
    return orr_ir_unary(ir, ORR_OP_ABS, x);
}

static orr_ref only_if(orr_ir *ir, orr_ref condition, orr_ref spread) {
    return orr_ir_select(ir, condition, spread, orr_ir_constant(ir, INFINITY));
}

static orr_ref with_rounding(orr_ir *ir, orr_ref spread, orr_ref x) {
    return orr_ir_add(ir, spread, orr_ir_mul(ir, size_of(ir, x), orr_ir_constant(ir, rounding)));
}

/* `spread` over the least that |x| can be, when that may fall by `fall`. */
static orr_ref over_least(orr_ir *ir, orr_ref spread, orr_ref x, orr_ref fall) {
    orr_ref least =
        orr_ir_binary(ir, ORR_OP_MAX, orr_ir_sub(ir, size_of(ir, x), fall), orr_ir_constant(ir, 0));
    return orr_ir_div(ir, spread, least);
}

/* Of y, when its logarithm may move by d: e^d - 1 is below d / (1 - d). */
static orr_ref exponential(orr_ir *ir, orr_ref y, orr_ref d) {
    return orr_ir_mul(ir, size_of(ir, y), over_least(ir, d, orr_ir_constant(ir, 1), d));
}

static orr_ref of_comparison(orr_ir *ir, const orr_ref *x, const orr_ref *dx) {
    orr_ref reach = with_rounding(ir, both(ir, ORR_OP_ADD, dx[0], dx[1]), x[dx[0] == FIXED]);
    orr_ref clear = orr_ir_binary(ir, ORR_OP_LT, reach, size_of(ir, orr_ir_sub(ir, x[0], x[1])));
    return orr_ir_as_real(ir, orr_ir_unary(ir, ORR_OP_NOT, clear));
}

/* One operand that cannot change may settle an AND or an OR. */
static orr_ref of_connective(orr_ir *ir, orr_op op, const orr_ref *x, const orr_ref *dx) {
    orr_ref spread = both(ir, ORR_OP_ADD, dx[0], dx[1]);
    for (int i = 0; i < 2; i++) {
        orr_ref own = or_zero(ir, dx[i]),
                settles = op == ORR_OP_OR ? x[i] : orr_ir_unary(ir, ORR_OP_NOT, x[i]);
        spread = orr_ir_select(ir, settles, orr_ir_binary(ir, ORR_OP_MIN, own, spread), spread);
    }
    return spread;
}

static orr_ref of_power(orr_ir *ir, orr_ref y, const orr_ref *x, const orr_ref *dx) {
    orr_ref of_log = over_least(ir, dx[0], x[0], dx[0]);
    orr_ref log = both(ir, ORR_OP_ADD, size_of(ir, orr_ir_unary(ir, ORR_OP_LOG, x[0])), of_log);
    return exponential(
        ir, y, both(ir, ORR_OP_ADD, orr_ir_mul(ir, size_of(ir, x[1]), of_log), orr_ir_mul(ir, log, dx[1])));
}

static orr_ref of_stairs(orr_ir *ir, const orr_node *node, orr_ref dx) {
    orr_ref x = node->arg[0], zero = orr_ir_constant(ir, 0), reach = with_rounding(ir, dx, x);
    orr_ref lo = orr_ir_sub(ir, x, reach), hi = orr_ir_add(ir, x, reach);
    if (node->op != ORR_OP_TABLE)
        return orr_ir_sub(ir, orr_ir_unary(ir, node->op, hi), orr_ir_unary(ir, node->op, lo));
    bool slopes = node->index == ORR_TABLE_VALUE && !node->table->stepped;
    orr_ref slope = orr_ir_table(ir, node->table, ORR_TABLE_SLOPE, x, x);
    return only_if(ir, orr_ir_table(ir, node->table, ORR_TABLE_PIECE, lo, hi),
                   slopes ? orr_ir_mul(ir, size_of(ir, slope), reach) : zero);
}

static orr_ref of_function(orr_ir *ir, orr_op op, orr_ref y, orr_ref x, orr_ref dx) {
    orr_ref one = orr_ir_constant(ir, 1);
    switch (op) {
    case ORR_OP_NEG:
    case ORR_OP_ABS:
    case ORR_OP_NOT:
    case ORR_OP_SIN:
    case ORR_OP_COS:
    case ORR_OP_ATAN:
    case ORR_OP_TANH:
        return dx;
    case ORR_OP_ERF:
        return orr_ir_add(ir, dx, dx);
    case ORR_OP_ISNAN:
        return orr_ir_mul(ir, dx, orr_ir_constant(ir, 0));
    case ORR_OP_SQRT:
    case ORR_OP_CBRT:
        return orr_ir_mul(ir, size_of(ir, y), over_least(ir, dx, x, dx));
    case ORR_OP_EXP:
    case ORR_OP_COSH:
        return exponential(ir, y, dx);
    case ORR_OP_EXPM1:
    case ORR_OP_SINH:
        return exponential(ir, orr_ir_add(ir, size_of(ir, y), one), dx);
    case ORR_OP_LOG:
    case ORR_OP_LOG10:
        return over_least(ir, dx, x, dx);
    case ORR_OP_LOG2:
        return over_least(ir, orr_ir_add(ir, dx, dx), x, dx);
    case ORR_OP_LOG1P:
        return over_least(ir, dx, orr_ir_add(ir, x, one), dx);
    case ORR_OP_ASIN:
    case ORR_OP_ACOS:
        return over_least(ir, dx, orr_ir_sub(ir, one, size_of(ir, x)), dx);
    default:
        return orr_ir_constant(ir, INFINITY);
    }
}

static orr_ref spread_node(void *data, orr_ref y, const orr_ref *dx) {
    const spreading *self = data;
    orr_ir *ir = self->ir;
    const orr_node *node = orr_ir_node(ir, y);
    const orr_ref *x = node->arg;
    bool moves = false;
    for (uint32_t i = 0; i < node->arity; i++)
        moves |= dx[i] != FIXED;
    if (!moves)
        return node->op == ORR_OP_LOAD ? self->spread(self->data, node, NULL) : FIXED;
    switch (node->op) {
    case ORR_OP_ADD:
    case ORR_OP_SUB:
        return with_rounding(ir, both(ir, ORR_OP_ADD, dx[0], dx[1]), y);
    case ORR_OP_MUL: {
        orr_ref left = orr_ir_mul(ir, dx[0], both(ir, ORR_OP_ADD, size_of(ir, x[1]), dx[1]));
        return both(ir, ORR_OP_ADD, left, orr_ir_mul(ir, size_of(ir, x[0]), dx[1]));
    }
    case ORR_OP_DIV:
        return over_least(ir, both(ir, ORR_OP_ADD, dx[0], orr_ir_mul(ir, size_of(ir, y), dx[1])), x[1],
                          or_zero(ir, dx[1]));
    case ORR_OP_MIN:
    case ORR_OP_MAX:
        return both(ir, ORR_OP_MAX, dx[0], dx[1]);
    case ORR_OP_LT ... ORR_OP_NE:
        return of_comparison(ir, x, dx);
    case ORR_OP_AND:
    case ORR_OP_OR:
        return of_connective(ir, node->op, x, dx);
    case ORR_OP_SELECT: {
        orr_ref sure = orr_ir_binary(ir, ORR_OP_EQ, or_zero(ir, dx[0]), orr_ir_constant(ir, 0));
        orr_ref then = or_zero(ir, dx[1]);
        return only_if(ir, sure, orr_ir_select(ir, x[0], then, or_zero(ir, dx[2])));
    }
    case ORR_OP_POW:
        return of_power(ir, y, x, dx);
    case ORR_OP_TABLE:
        return node->index <= ORR_TABLE_SLOPE ? of_stairs(ir, node, dx[0]) : orr_ir_constant(ir, INFINITY);
    case ORR_OP_FLOOR:
    case ORR_OP_RINT:
        return of_stairs(ir, node, dx[0]);
    default:
        return of_function(ir, node->op, y, x[0], dx[0]);
    }
}

void orr_ir_spread(orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_mapper spread, void *data,
                   orr_ref *results) {
    orr_ir_fold(ir, roots, count, spread_node, &(spreading){ir, spread, data}, results);
    for (size_t i = 0; i < count; i++)
        results[i] = or_zero(ir, results[i]);
}
