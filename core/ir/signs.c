/* Which expressions are never negative, whatever they read. */
#include "core/ir/ir.h"

#include <math.h>

/* A folder whose results are 1 or 0. */
static orr_ref is_never_negative(void *ir, orr_ref ref, const orr_ref *args) {
    const orr_node *node = orr_ir_node(ir, ref);
    double power;
    switch (node->op) {
    case ORR_OP_CONSTANT:
        return node->value >= 0;
    case ORR_OP_ABS:
    case ORR_OP_SQRT:
    case ORR_OP_EXP:
        return true;
    case ORR_OP_CBRT:
        return args[0];
    case ORR_OP_POW:
        return args[0] || (orr_ir_is_constant(ir, node->arg[1], &power) && fabs(fmod(power, 2)) != 1);
    case ORR_OP_MAX:
        return args[0] || args[1];
    case ORR_OP_MUL:
        return (args[0] && args[1]) || node->arg[0] == node->arg[1];
    case ORR_OP_ADD:
    case ORR_OP_DIV:
    case ORR_OP_MIN:
        return args[0] && args[1];
    case ORR_OP_SELECT:
        return args[1] && args[2];
    default:
        return node->type == ORR_TYPE_BOOL;
    }
}

void orr_ir_find_signs(const orr_ir *ir, const orr_ref *roots, size_t count, bool *never_negative) {
    g_autofree orr_ref *found = g_new(orr_ref, count);
    orr_ir_fold(ir, roots, count, is_never_negative, (void *)ir, found);
    for (size_t i = 0; i < count; i++)
        never_negative[i] = found[i];
}
