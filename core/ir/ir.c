/* Building the graph: sharing, typing and folding. */
#include "core/ir/ir.h"
#include "core/arena.h"
#include "core/ir/scalar_ops.h"
#include <string.h>

typedef struct {
    uint32_t hash;
    orr_ref after; /* 1 + the node's reference, or 0 for an empty slot */
} slot;

struct orr_ir {
    ORR_ARRAY(const orr_node *) nodes;
    orr_arena arena;
    /* Finds equal nodes, by linear probing. A GHashTable would need each candidate allocated first. */
    slot *slots;
    uint32_t mask;
    bool for_lanes;
};

static const struct {
    uint32_t arity;
    orr_value_type type;
} signatures[] = {
#define SIGNATURE(name, arity, type, code) {arity, ORR_TYPE_##type},
    ORR_OPS(SIGNATURE)};

enum { LARGEST_PRODUCT_POWER = 16, FIRST_SLOTS = 32 };

double orr_op_apply(orr_op op, double a, double b, double c) {
    switch (op) {
#define CASE(name, arity, type, code)                                                                        \
    case ORR_OP_##name:                                                                                      \
        return code;
        ORR_OPS(CASE)
    default:
        g_assert_not_reached();
    }
}

orr_ir *orr_ir_new(void) {
    return g_memdup2(&(orr_ir){.slots = g_new0(slot, FIRST_SLOTS), .mask = FIRST_SLOTS - 1}, sizeof(orr_ir));
}

orr_ir *orr_ir_new_for_lanes(void) {
    orr_ir *ir = orr_ir_new();
    ir->for_lanes = true;
    return ir;
}

void orr_ir_free(orr_ir *ir) {
    if (!ir)
        return;
    orr_arena_clear(&ir->arena);
    g_free(ir->nodes.at);
    g_free(ir->slots);
    g_free(ir);
}

uint32_t orr_ir_length(const orr_ir *ir) {
    return ir->nodes.length;
}

const orr_node *orr_ir_node(const orr_ir *ir, orr_ref ref) {
    g_assert(ref < ir->nodes.length);
    return ir->nodes.at[ref];
}

bool orr_ir_is_constant(const orr_ir *ir, orr_ref ref, double *value) {
    if (ref == ORR_NO_REF || orr_ir_node(ir, ref)->op != ORR_OP_CONSTANT)
        return false;
    if (value)
        *value = orr_ir_node(ir, ref)->value;
    return true;
}

static bool is_exactly(const orr_ir *ir, orr_ref ref, double wanted) {
    double value;
    return orr_ir_is_constant(ir, ref, &value) && value == wanted;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return ((hash ^ (hash >> 29)) + word) * 0x9e3779b97f4a7c15U;
}

static void double_slots(orr_ir *ir) {
    uint32_t mask = 2 * ir->mask + 1;
    slot *slots = g_new0(slot, (size_t)mask + 1);
    for (const slot *old = ir->slots; old <= ir->slots + ir->mask; old++) {
        uint32_t at = old->hash & mask;
        while (old->after && slots[at].after)
            at = (at + 1) & mask;
        if (old->after)
            slots[at] = *old;
    }
    g_free(ir->slots);
    ir->slots = slots;
    ir->mask = mask;
}

/* A node has no padding before its operands, so its bytes are its identity. */
static bool is_node(const orr_node *node, const orr_node *head, orr_ref first, const orr_ref *rest) {
    bool same = memcmp(node, head, offsetof(orr_node, arg)) == 0;
    for (uint32_t i = 0; same && i < head->arity; i++)
        same = node->arg[i] == (i ? rest[i - 1] : first);
    return same;
}

/* The node `head` with the operand `first`, if it has any, followed by `rest`. */
static orr_ref intern(orr_ir *ir, const orr_node *head, orr_ref first, const orr_ref *rest) {
    uint64_t words[offsetof(orr_node, arity) / sizeof(uint64_t)], hash = 0;
    memcpy(words, head, sizeof words);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = mix(hash, words[i]);
    for (uint32_t i = 0; i < head->arity; i++) {
        if ((i ? rest[i - 1] : first) == ORR_NO_REF)
            return ORR_NO_REF;
        hash = mix(hash, i ? rest[i - 1] : first);
    }
    hash = mix(hash, 0) >> 32;
    slot *at = &ir->slots[hash & ir->mask];
    for (; at->after; at = &ir->slots[(at - ir->slots + 1) & ir->mask])
        if (at->hash == hash && is_node(ir->nodes.at[at->after - 1], head, first, rest))
            return at->after - 1;
    orr_node *node = orr_arena_take(&ir->arena, offsetof(orr_node, arg) + MAX(head->arity, 1) * sizeof first);
    memcpy(node, head, offsetof(orr_node, arg));
    for (uint32_t i = 0; i < head->arity; i++)
        node->arg[i] = i ? rest[i - 1] : first;
    *orr_array_push(&ir->nodes) = node;
    *at = (slot){(uint32_t)hash, ir->nodes.length};
    if (ir->nodes.length > ir->mask / 4 * 3)
        double_slots(ir);
    return ir->nodes.length - 1;
}

static orr_ref typed_constant(orr_ir *ir, orr_value_type type, double value) {
    orr_node node = {.op = ORR_OP_CONSTANT, .type = type, .value = isnan(value) ? NAN : value};
    return intern(ir, &node, 0, NULL);
}

orr_ref orr_ir_constant(orr_ir *ir, double value) {
    return typed_constant(ir, ORR_TYPE_REAL, value);
}

orr_ref orr_ir_flag(orr_ir *ir, bool value) {
    return typed_constant(ir, ORR_TYPE_BOOL, value);
}

orr_ref orr_ir_load(orr_ir *ir, uint32_t space, uint32_t index) {
    return intern(ir, &(orr_node){.op = ORR_OP_LOAD, .space = space, .index = index}, 0, NULL);
}

orr_ref orr_ir_as_real(orr_ir *ir, orr_ref ref) {
    if (ref == ORR_NO_REF || orr_ir_node(ir, ref)->type == ORR_TYPE_REAL)
        return ref;
    orr_ref one = orr_ir_constant(ir, 1), zero = orr_ir_constant(ir, 0);
    return orr_ir_select(ir, ref, one, zero);
}

orr_ref orr_ir_as_bool(orr_ir *ir, orr_ref ref) {
    if (ref == ORR_NO_REF || orr_ir_node(ir, ref)->type == ORR_TYPE_BOOL)
        return ref;
    orr_ref zero = orr_ir_constant(ir, 0);
    return orr_ir_binary(ir, ORR_OP_LT, zero, orr_ir_unary(ir, ORR_OP_ABS, ref));
}

static orr_ref whole_power(orr_ir *ir, orr_ref base, int exponent) {
    orr_ref one = orr_ir_constant(ir, 1), product = one;
    for (int rest = abs(exponent); rest; rest /= 2) {
        if (rest % 2)
            product = orr_ir_mul(ir, product, base);
        if (rest > 1)
            base = orr_ir_mul(ir, base, base);
    }
    return exponent < 0 ? orr_ir_div(ir, one, product) : product;
}

static orr_ref simplify_power(orr_ir *ir, orr_ref base, orr_ref exponent) {
    double n;
    if (!orr_ir_is_constant(ir, exponent, &n))
        return ORR_NO_REF;
    if (n == 0.5)
        return orr_ir_unary(ir, ORR_OP_SQRT, base);
    return n == floor(n) && fabs(n) <= LARGEST_PRODUCT_POWER ? whole_power(ir, base, (int)n) : ORR_NO_REF;
}

static orr_ref without_identity(const orr_ir *ir, const orr_ref *arg, double identity) {
    if (is_exactly(ir, arg[0], identity))
        return arg[1];
    return is_exactly(ir, arg[1], identity) ? arg[0] : ORR_NO_REF;
}

/* Something simpler that has the same value, but for the sign of a zero; or ORR_NO_REF. */
static orr_ref simplify(orr_ir *ir, orr_op op, const orr_ref *arg) {
    switch (op) {
    case ORR_OP_ADD:
        return without_identity(ir, arg, 0);
    case ORR_OP_MUL:
        return without_identity(ir, arg, 1);
    case ORR_OP_MIN:
    case ORR_OP_MAX:
        return without_identity(ir, arg, op == ORR_OP_MIN ? INFINITY : -INFINITY);
    case ORR_OP_SUB:
    case ORR_OP_DIV:
        return is_exactly(ir, arg[1], op == ORR_OP_DIV) ? arg[0] : ORR_NO_REF;
    case ORR_OP_NEG:
    case ORR_OP_NOT:
        return orr_ir_node(ir, arg[0])->op == op ? orr_ir_node(ir, arg[0])->arg[0] : ORR_NO_REF;
    case ORR_OP_AND:
    case ORR_OP_OR:
        if (is_exactly(ir, arg[0], op == ORR_OP_OR) || is_exactly(ir, arg[1], op == ORR_OP_OR))
            return orr_ir_flag(ir, op == ORR_OP_OR);
        return without_identity(ir, arg, op == ORR_OP_AND);
    case ORR_OP_SELECT:
        if (is_exactly(ir, arg[0], 0))
            return arg[2];
        return is_exactly(ir, arg[0], 1) || arg[1] == arg[2] ? arg[1] : ORR_NO_REF;
    case ORR_OP_POW:
        return simplify_power(ir, arg[0], arg[1]);
    default:
        return ORR_NO_REF;
    }
}

static bool takes_bool(orr_op op, uint32_t position) {
    return op == ORR_OP_AND || op == ORR_OP_OR || op == ORR_OP_NOT || (op == ORR_OP_SELECT && position == 0);
}

orr_ref orr_ir_apply(orr_ir *ir, orr_op op, const orr_ref *args) {
    orr_node node = {.op = op, .type = signatures[op].type, .arity = signatures[op].arity};
    orr_ref arg[3] = {0};
    double value[3] = {0};
    bool constant = true;
    for (uint32_t i = 0; i < node.arity; i++) {
        arg[i] = takes_bool(op, i) ? orr_ir_as_bool(ir, args[i]) : orr_ir_as_real(ir, args[i]);
        if (arg[i] == ORR_NO_REF)
            return ORR_NO_REF;
        constant &= orr_ir_is_constant(ir, arg[i], &value[i]);
    }
    orr_ref simpler = simplify(ir, op, arg);
    if (simpler != ORR_NO_REF)
        return simpler;
    if (constant)
        return typed_constant(ir, node.type, orr_op_apply(op, value[0], value[1], value[2]));
    return intern(ir, &node, arg[0], arg + 1);
}

orr_ref orr_ir_unary(orr_ir *ir, orr_op op, orr_ref a) {
    return orr_ir_apply(ir, op, (orr_ref[3]){a});
}

orr_ref orr_ir_binary(orr_ir *ir, orr_op op, orr_ref a, orr_ref b) {
    return orr_ir_apply(ir, op, (orr_ref[3]){a, b});
}

static bool is_bool(const orr_ir *ir, orr_ref ref) {
    return ref != ORR_NO_REF && orr_ir_node(ir, ref)->type == ORR_TYPE_BOOL;
}

orr_ref orr_ir_select(orr_ir *ir, orr_ref condition, orr_ref then, orr_ref otherwise) {
    if (!is_bool(ir, then) || !is_bool(ir, otherwise))
        return orr_ir_apply(ir, ORR_OP_SELECT, (orr_ref[]){condition, then, otherwise});
    then = orr_ir_binary(ir, ORR_OP_AND, condition, then);
    otherwise = orr_ir_binary(ir, ORR_OP_AND, orr_ir_unary(ir, ORR_OP_NOT, condition), otherwise);
    return orr_ir_binary(ir, ORR_OP_OR, then, otherwise);
}

static orr_ref *as_reals(orr_ir *ir, const orr_ref *refs, size_t count) {
    orr_ref *reals = g_new(orr_ref, count);
    for (size_t i = 0; i < count; i++)
        reals[i] = orr_ir_as_real(ir, refs[i]);
    return reals;
}

orr_ref orr_ir_choose(orr_ir *ir, orr_ref index, const orr_ref *values, size_t count) {
    g_autofree orr_ref *reals = as_reals(ir, values, count);
    index = orr_ir_as_real(ir, index);
    if (!ir->for_lanes && !orr_ir_is_constant(ir, index, NULL))
        return intern(ir, &(orr_node){.op = ORR_OP_CHOOSE, .arity = (uint32_t)count + 1}, index, reals);
    orr_ref chosen = orr_ir_constant(ir, NAN);
    for (size_t i = 0; i < count; i++) {
        orr_ref matches = orr_ir_binary(ir, ORR_OP_EQ, index, orr_ir_constant(ir, (double)i));
        chosen = orr_ir_select(ir, matches, reals[i], chosen);
    }
    return chosen;
}

orr_ref orr_ir_fetch(orr_ir *ir, const void *array, const orr_ref *args, size_t count) {
    return intern(ir, &(orr_node){.op = ORR_OP_FETCH, .array = array, .arity = (uint32_t)count},
                  orr_ir_as_real(ir, args[0]), args + 1);
}

orr_ref orr_ir_table(orr_ir *ir, const orr_table *table, orr_table_use use, orr_ref a, orr_ref b) {
    double x, y;
    a = orr_ir_as_real(ir, a);
    b = orr_ir_as_real(ir, b);
    if (orr_ir_is_constant(ir, a, &x) && orr_ir_is_constant(ir, b, &y))
        return orr_ir_constant(ir, orr_table_apply(table, use, x, y));
    return intern(ir, &(orr_node){.op = ORR_OP_TABLE, .index = use, .table = table, .arity = 2}, a, &b);
}

orr_ref orr_ir_draw(orr_ir *ir, const orr_distribution *distribution, uint32_t stream, orr_ref guard,
                    const orr_ref *args, size_t count) {
    g_autofree orr_ref *reals = as_reals(ir, args, count);
    orr_node node = {
        .op = ORR_OP_DRAW, .index = stream, .distribution = distribution, .arity = (uint32_t)count + 1};
    return intern(ir, &node, orr_ir_as_bool(ir, guard), reals);
}

orr_ref orr_ir_rebuild(orr_ir *ir, const orr_node *node, const orr_ref *args) {
    switch (node->op) {
    case ORR_OP_CONSTANT:
    case ORR_OP_LOAD:
        return intern(ir, node, 0, NULL);
    case ORR_OP_FETCH:
        return orr_ir_fetch(ir, node->array, args, node->arity);
    case ORR_OP_TABLE:
        return orr_ir_table(ir, node->table, node->index, args[0], args[1]);
    case ORR_OP_CHOOSE:
        return orr_ir_choose(ir, args[0], args + 1, node->arity - 1);
    case ORR_OP_DRAW:
        return orr_ir_draw(ir, node->distribution, node->index, args[0], args + 1, node->arity - 1);
    default:
        return orr_ir_apply(ir, node->op, args);
    }
}
