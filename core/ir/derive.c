/* Symbolic derivatives. While they are built, ORR_NO_REF stands for a slope that is 0
 * by structure, so that it never multiplies an infinity. */
#include "core/ir/ir.h"

#define FLAT ORR_NO_REF

typedef struct {
    orr_ir *ir;
    orr_ir_mapper slope;
    void *data;
} derivation;

static orr_ref or_zero(orr_ir *ir, orr_ref slope) {
    return slope == FLAT ? orr_ir_constant(ir, 0) : slope;
}

static orr_ref plus(orr_ir *ir, orr_ref a, orr_ref b) {
    if (a == FLAT || b == FLAT)
        return a == FLAT ? b : a;
    return orr_ir_add(ir, a, b);
}

static orr_ref negated(orr_ir *ir, orr_ref a) {
    return orr_ir_unary(ir, ORR_OP_NEG, a);
}

static orr_ref either(orr_ir *ir, orr_ref condition, orr_ref then, orr_ref otherwise) {
    then = or_zero(ir, then);
    return orr_ir_select(ir, condition, then, or_zero(ir, otherwise));
}

static orr_ref scaled(orr_ir *ir, double factor, orr_ref a) {
    return orr_ir_mul(ir, orr_ir_constant(ir, factor), a);
}

/* 1 + sign * a^2 */
static orr_ref one_and_square(orr_ir *ir, double sign, orr_ref a) {
    orr_ref square = scaled(ir, sign, orr_ir_mul(ir, a, a));
    return orr_ir_add(ir, orr_ir_constant(ir, 1), square);
}

/* dy/dx, where y = op(x). */
static orr_ref unary_slope(orr_ir *ir, orr_op op, orr_ref x, orr_ref y) {
    orr_ref one = orr_ir_constant(ir, 1);
    switch (op) {
    case ORR_OP_SQRT:
        return orr_ir_div(ir, orr_ir_constant(ir, 0.5), y);
    case ORR_OP_CBRT:
        return orr_ir_div(ir, one, scaled(ir, 3, orr_ir_mul(ir, y, y)));
    case ORR_OP_EXP:
        return y;
    case ORR_OP_EXPM1:
        return orr_ir_unary(ir, ORR_OP_EXP, x);
    case ORR_OP_LOG:
        return orr_ir_div(ir, one, x);
    case ORR_OP_LOG1P:
        return orr_ir_div(ir, one, orr_ir_add(ir, one, x));
    case ORR_OP_LOG2:
    case ORR_OP_LOG10:
        return orr_ir_div(ir, orr_ir_constant(ir, op == ORR_OP_LOG2 ? M_LOG2E : M_LOG10E), x);
    case ORR_OP_SIN:
        return orr_ir_unary(ir, ORR_OP_COS, x);
    case ORR_OP_COS:
        return negated(ir, orr_ir_unary(ir, ORR_OP_SIN, x));
    case ORR_OP_TAN:
    case ORR_OP_TANH:
        return one_and_square(ir, op == ORR_OP_TAN ? 1 : -1, y);
    case ORR_OP_ASIN:
    case ORR_OP_ACOS: {
        orr_ref root = orr_ir_unary(ir, ORR_OP_SQRT, one_and_square(ir, -1, x));
        return orr_ir_div(ir, op == ORR_OP_ASIN ? one : negated(ir, one), root);
    }
    case ORR_OP_ATAN:
        return orr_ir_div(ir, one, one_and_square(ir, 1, x));
    case ORR_OP_SINH:
    case ORR_OP_COSH:
        return orr_ir_unary(ir, op == ORR_OP_SINH ? ORR_OP_COSH : ORR_OP_SINH, x);
    case ORR_OP_ERF:
        return scaled(ir, M_2_SQRTPI, orr_ir_unary(ir, ORR_OP_EXP, negated(ir, orr_ir_mul(ir, x, x))));
    default:
        return FLAT;
    }
}

static orr_ref power_slope(orr_ir *ir, orr_ref y, const orr_ref *x, const orr_ref *dx) {
    orr_ref lower = orr_ir_binary(ir, ORR_OP_POW, x[0], orr_ir_sub(ir, x[1], orr_ir_constant(ir, 1)));
    orr_ref by_base = orr_ir_mul(ir, orr_ir_mul(ir, x[1], lower), dx[0]);
    orr_ref growth = orr_ir_mul(ir, y, orr_ir_unary(ir, ORR_OP_LOG, x[0]));
    return plus(ir, by_base, orr_ir_mul(ir, growth, dx[1]));
}

static orr_ref angle_slope(orr_ir *ir, const orr_ref *x, const orr_ref *dx) {
    orr_ref rise = orr_ir_mul(ir, x[1], dx[0]), fall = negated(ir, orr_ir_mul(ir, x[0], dx[1]));
    orr_ref first = orr_ir_mul(ir, x[0], x[0]), radius = orr_ir_add(ir, first, orr_ir_mul(ir, x[1], x[1]));
    return orr_ir_div(ir, plus(ir, rise, fall), radius);
}

static orr_ref chosen_slope(orr_ir *ir, const orr_node *node, const orr_ref *dx) {
    g_autofree orr_ref *slopes = g_new(orr_ref, node->arity);
    for (uint32_t i = 1; i < node->arity; i++)
        slopes[i] = or_zero(ir, dx[i]);
    return orr_ir_choose(ir, node->arg[0], slopes + 1, node->arity - 1);
}

static bool all_flat(const orr_ref *dx, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (dx[i] != FLAT)
            return false;
    return true;
}

static orr_ref derive_node(void *data, orr_ref y, const orr_ref *dx) {
    const derivation *self = data;
    orr_ir *ir = self->ir;
    const orr_node *node = orr_ir_node(ir, y);
    const orr_ref *x = node->arg;
    if (node->op == ORR_OP_LOAD)
        return self->slope(self->data, node, NULL);
    if (node->type == ORR_TYPE_BOOL || node->op == ORR_OP_DRAW || all_flat(dx, node->arity))
        return FLAT;
    switch (node->op) {
    case ORR_OP_ADD:
        return plus(ir, dx[0], dx[1]);
    case ORR_OP_SUB:
        return plus(ir, dx[0], negated(ir, dx[1]));
    case ORR_OP_NEG:
        return negated(ir, dx[0]);
    case ORR_OP_MUL: {
        orr_ref left = orr_ir_mul(ir, dx[0], x[1]);
        return plus(ir, left, orr_ir_mul(ir, x[0], dx[1]));
    }
    case ORR_OP_DIV:
        return orr_ir_div(ir, plus(ir, dx[0], negated(ir, orr_ir_mul(ir, y, dx[1]))), x[1]);
    case ORR_OP_MIN:
        return either(ir, orr_ir_binary(ir, ORR_OP_LT, x[0], x[1]), dx[0], dx[1]);
    case ORR_OP_MAX:
        return either(ir, orr_ir_binary(ir, ORR_OP_LT, x[1], x[0]), dx[0], dx[1]);
    case ORR_OP_ABS: {
        orr_ref negative = orr_ir_binary(ir, ORR_OP_LT, x[0], orr_ir_constant(ir, 0));
        return either(ir, negative, negated(ir, dx[0]), dx[0]);
    }
    case ORR_OP_SELECT:
        return either(ir, x[0], dx[1], dx[2]);
    case ORR_OP_POW:
        return power_slope(ir, y, x, dx);
    case ORR_OP_ATAN2:
        return angle_slope(ir, x, dx);
    case ORR_OP_CHOOSE:
        return chosen_slope(ir, node, dx);
    case ORR_OP_TABLE:
        if (node->index != ORR_TABLE_VALUE || node->table->stepped)
            return FLAT;
        return orr_ir_mul(ir, orr_ir_table(ir, node->table, ORR_TABLE_SLOPE, x[0], x[0]), dx[0]);
    default:
        return orr_ir_mul(ir, unary_slope(ir, node->op, x[0], y), dx[0]);
    }
}

void orr_ir_derive(orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_mapper slope, void *data,
                   orr_ref *results) {
    orr_ir_fold(ir, roots, count, derive_node, &(derivation){ir, slope, data}, results);
    for (size_t i = 0; i < count; i++)
        results[i] = or_zero(ir, results[i]);
}

typedef struct {
    const orr_node *load;
    orr_ref one;
} axis;

static orr_ref along_axis(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const axis *self = data;
    return node == self->load ? self->one : FLAT;
}

orr_ref orr_ir_partial(orr_ir *ir, orr_ref root, orr_ref load) {
    orr_ir_derive(ir, &root, 1, along_axis, &(axis){orr_ir_node(ir, load), orr_ir_constant(ir, 1)}, &root);
    return root;
}

/* Whether the node's own slopes are finite if its value is. */
static bool is_arithmetic(const orr_node *node) {
    return node->op == ORR_OP_SUB || node->op == ORR_OP_NEG || node->op == ORR_OP_MUL ||
           node->op == ORR_OP_DIV;
}

static bool branches(const orr_node *node) {
    return node->op == ORR_OP_MIN || node->op == ORR_OP_MAX || node->op == ORR_OP_SELECT ||
           node->op == ORR_OP_CHOOSE;
}

/* What of a node's `slope` goes to one operand. A branch that is not taken passes on 0, even if it is NaN. */
static orr_ref share_of(orr_ir *ir, orr_ref y, uint32_t operand, orr_ref slope, bool is_in_branch) {
    const orr_node *node = orr_ir_node(ir, y);
    orr_ref dx[3] = {FLAT, FLAT, FLAT}, zero = orr_ir_constant(ir, 0);
    if (node->op == ORR_OP_CHOOSE && operand)
        return either(ir, orr_ir_binary(ir, ORR_OP_EQ, node->arg[0], orr_ir_constant(ir, operand - 1)), slope,
                      FLAT);
    if (node->op == ORR_OP_CHOOSE || node->arity > G_N_ELEMENTS(dx))
        return FLAT;
    dx[operand] = slope;
    orr_ref share = derive_node(&(derivation){ir}, y, dx);
    return share == slope || branches(node) || (is_arithmetic(node) && !is_in_branch)
               ? share
               : orr_ir_select(ir, orr_ir_binary(ir, ORR_OP_EQ, slope, zero), zero, share);
}

/* Reverse mode: each node passes the root's slope with respect to it on to its operands. */
void orr_ir_gradient(orr_ir *ir, orr_ref root, orr_ref *partials) {
    g_autoptr(GArray) reached = orr_ir_reach(ir, &root, 1);
    g_autofree orr_ref *slopes = g_new(orr_ref, reached->len);
    g_autofree bool *is_in_branch = g_new0(bool, reached->len);
    for (unsigned i = 0; i < reached->len; i++)
        slopes[i] = i + 1 < reached->len ? FLAT : orr_ir_constant(ir, 1);
    for (unsigned i = reached->len; i-- > 0;) {
        orr_ref y = g_array_index(reached, orr_ref, i);
        const orr_node *node = orr_ir_node(ir, y);
        for (uint32_t k = 0; slopes[i] != FLAT && k < node->arity; k++) {
            uint32_t operand = orr_ir_position(reached, node->arg[k]);
            if (orr_ir_is_constant(ir, node->arg[k], NULL))
                continue;
            slopes[operand] = plus(ir, slopes[operand], share_of(ir, y, k, slopes[i], is_in_branch[i]));
            is_in_branch[operand] |= is_in_branch[i] || branches(node);
        }
    }
    for (unsigned i = 0; i < reached->len; i++)
        if (orr_ir_node(ir, g_array_index(reached, orr_ref, i))->op == ORR_OP_LOAD)
            *partials++ = or_zero(ir, slopes[i]);
}
