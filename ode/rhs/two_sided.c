/* Code for the values of expressions on the two sides of a slide. */
#include "ode/rhs/translator.h"

#include <math.h>
#include <stdlib.h>

static int by_number(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

const uint32_t *orr_two_sided_find(const orr_two_sided *code, uint32_t cell) {
    return bsearch(&cell, code->cells, code->count, sizeof cell, by_number);
}

static orr_motion motion_of(const orr_rhs_set *rhs_set, const orr_node *node) {
    return node->op == ORR_OP_LOAD ? rhs_set->motion(rhs_set->host, node->index) : ORR_HOLDS;
}

static bool compares_variable(const orr_rhs_set *rhs_set, const GArray *reached) {
    g_autofree bool *varies = g_new0(bool, reached->len);
    for (uint32_t i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(rhs_set->ir, g_array_index(reached, orr_ref, i));
        varies[i] = motion_of(rhs_set, node) == ORR_FLOWS;
        for (uint32_t k = 0; k < node->arity; k++)
            varies[i] |= varies[orr_ir_position(reached, node->arg[k])];
        if (varies[i] && (node->op == ORR_OP_LT || node->op == ORR_OP_LE))
            return true;
    }
    return false;
}

typedef struct {
    const orr_rhs_set *rhs_set;
    const orr_two_sided *code;
    const GArray *reached;
    orr_ref *elsewhere; /* each of those, at the other point; NULL while they are being made */
} rewriter;

static orr_ref rewrite(void *data, orr_ref ref, const orr_ref *args) {
    const rewriter *self = data;
    orr_ir *ir = self->rhs_set->ir;
    const orr_node *node = orr_ir_node(ir, ref);
    if (self->elsewhere && is_comparison(node->op))
        return self->elsewhere[orr_ir_position(self->reached, ref)];
    if (node->op != ORR_OP_LOAD)
        return node->arity ? orr_ir_rebuild(ir, node, args) : ref;
    if (motion_of(self->rhs_set, node) == ORR_BLENDS)
        return orr_ir_constant(ir, NAN);
    uint32_t place = (uint32_t)(orr_two_sided_find(self->code, node->index) - self->code->cells);
    return orr_ir_load(ir, ORR_SPACE_LOCAL, place + (self->elsewhere ? 0 : self->code->count));
}

const orr_two_sided *orr_two_sided_new(orr_rhs_set *rhs_set, const orr_ref *values, size_t count) {
    g_autoptr(GArray) reached = orr_ir_reach(rhs_set->ir, values, count);
    if (!compares_variable(rhs_set, reached))
        return NULL;
    g_autoptr(GArray) loads = orr_ir_find(rhs_set->ir, values, count, ORR_OP_LOAD);
    orr_two_sided *code = orr_arena_new(&rhs_set->program_cache->arena, orr_two_sided, 1);
    uint32_t *cells = orr_arena_new(&rhs_set->program_cache->arena, uint32_t, loads->len);
    for (uint32_t i = 0; i < loads->len; i++)
        cells[i] = orr_ir_node(rhs_set->ir, g_array_index(loads, orr_ref, i))->index;
    qsort(cells, loads->len, sizeof *cells, by_number);
    *code = (orr_two_sided){NULL, cells, loads->len};
    g_autofree orr_ref *elsewhere = g_new(orr_ref, reached->len), *outputs = g_new(orr_ref, count);
    orr_ir_fold(rhs_set->ir, &g_array_index(reached, orr_ref, 0), reached->len, rewrite,
                &(rewriter){rhs_set, code}, elsewhere);
    orr_ir_fold(rhs_set->ir, values, count, rewrite, &(rewriter){rhs_set, code, reached, elsewhere}, outputs);
    code->program = program_for(rhs_set, outputs, count);
    return code;
}
