/* Chooses the instruction for a node of the IR. One instruction stands for several nodes where they make a
 * common shape.
 */
#include "core/engine/plan.h"

/* Gives an operand of the node if it has that op, or else NULL. */
static const orr_node *operand(const orr_graph *graph, const orr_node *node, int which, orr_op op) {
    const orr_node *found = node ? orr_ir_node(graph->ir, node->arg[which]) : NULL;
    return found && found->op == op ? found : NULL;
}

static bool is_never_nan(const orr_graph *graph, orr_ref ref) {
    const orr_node *node = orr_ir_node(graph->ir, ref);
    if (node->op == ORR_OP_LOAD && node->space == ORR_PLANT_PARAMETER)
        return !graph->parameters.at[node->index].may_be_nan;
    return node->op == ORR_OP_CONSTANT && !isnan(node->value);
}

/* Each of these gives an instruction of arity 0 if the node does not have its shape. */

static orr_lane_instruction select_sum(const orr_graph *graph, const orr_node *sum, bool ticking) {
    orr_lane_instruction instruction = {0};
    for (int side = 0; side < 2; side++) {
        const orr_node *product = operand(graph, sum, side, ORR_OP_MUL),
                       *other = operand(graph, sum, !side, ORR_OP_MUL);
        for (int factor = 0; product && factor < 2; factor++) {
            const orr_node *load = operand(graph, product, factor, ORR_OP_LOAD);
            orr_ref x = product->arg[!factor], y = product->arg[factor], rest = sum->arg[!side];
            if (ticking && load && load->space == ORR_PLANT_NOISE)
                return (orr_lane_instruction){ORR_OP_ADD_NOISE, 2, .from = {rest, x}, .index = load->index};
            instruction = other ? (orr_lane_instruction){ORR_OP_PRODUCTS, 4,
                                                         .from = {other->arg[0], other->arg[1], x, y}}
                                : (orr_lane_instruction){ORR_OP_ADD_PRODUCT, 3, .from = {rest, x, y}};
        }
    }
    return instruction;
}

static orr_lane_instruction select_size_test(const orr_graph *graph, const orr_node *less) {
    const orr_node *size = operand(graph, less, 0, ORR_OP_ABS);
    return size ? (orr_lane_instruction){ORR_OP_SMALLER, 2, .from = {size->arg[0], less->arg[1]}}
                : (orr_lane_instruction){0};
}

static orr_lane_instruction select_clip(const orr_graph *graph, const orr_node *min) {
    const orr_node *max = operand(graph, min, 0, ORR_OP_MAX);
    if (max && is_never_nan(graph, max->arg[1]) && is_never_nan(graph, min->arg[1]))
        return (orr_lane_instruction){ORR_OP_CLIP, 3, .from = {max->arg[0], max->arg[1], min->arg[1]}};
    return (orr_lane_instruction){0};
}

/* if(abs(x) < inf, x, y) */
static orr_lane_instruction select_guard(const orr_graph *graph, const orr_node *select) {
    const orr_node *less = operand(graph, select, 0, ORR_OP_LT);
    const orr_node *size = operand(graph, less, 0, ORR_OP_ABS),
                   *bound = operand(graph, less, 1, ORR_OP_CONSTANT);
    if (size && size->arg[0] == select->arg[1] && bound && bound->value == INFINITY)
        return (orr_lane_instruction){ORR_OP_FINITE_OR, 2, .from = {select->arg[1], select->arg[2]}};
    return (orr_lane_instruction){0};
}

orr_lane_instruction orr_select_instruction(const orr_graph *graph, const orr_node *node, bool ticking) {
    g_assert(node->op <= ORR_OP_TABLE);
    orr_lane_instruction instruction = node->op == ORR_OP_ADD      ? select_sum(graph, node, ticking)
                                       : node->op == ORR_OP_LT     ? select_size_test(graph, node)
                                       : node->op == ORR_OP_MIN    ? select_clip(graph, node)
                                       : node->op == ORR_OP_SELECT ? select_guard(graph, node)
                                                                   : (orr_lane_instruction){0};
    if (instruction.arity)
        return instruction;
    instruction = (orr_lane_instruction){.op = node->op, .arity = node->arity};
    for (uint32_t i = 0; i < node->arity; i++)
        instruction.from[i] = node->arg[i];
    return instruction;
}
