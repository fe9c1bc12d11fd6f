/* The plant is given blends before a tick, but an expression may also read what changes on it. Inside the
 * tick, its two sides are worked out afresh, and only the slides and their weights are as they were. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"

/* A term is written out once for each comparison in it. One with more is blended whole, before the tick. */
enum { MOST_COMPARISONS = 16 };

typedef struct {
    bool varies;    /* it reads an integrated variable, other than through a comparison */
    bool may_slide; /* it is a comparison of such a node */
    bool jumps;     /* it has such a comparison in it */
    bool ticks;     /* it reads what changes on a tick */
    bool is_wanted; /* the whole is linear in it */
    orr_ref blended;
} term;

typedef struct {
    orr_compiler *compiler;
    orr_ir *ir;
    const orr_symbol *named;
    const GArray *reached;
    term *terms;
} blender;

static term *term_of(const blender *self, orr_ref ref) {
    return &self->terms[orr_ir_position(self->reached, ref)];
}

static void classify(const blender *self, orr_ref ref, const bool *follows) {
    const orr_model *model = self->compiler->model;
    const orr_node *node = orr_ir_node(self->ir, ref);
    const orr_symbol *read = orr_loaded_symbol(model, node);
    term *own = term_of(self, ref);
    bool is_variable = read && read->kind == ORR_SYMBOL_CONTINUOUS;
    own->varies = is_variable && model->continuous->variables.at[read->index].kind == ORR_VARIABLE_INTEGRATED;
    own->ticks = is_variable ? follows[read->index] : read && read->kind == ORR_SYMBOL_SIGNAL;
    for (uint32_t k = 0; k < node->arity; k++) {
        const term *operand = term_of(self, node->arg[k]);
        own->varies |= operand->varies && !operand->may_slide;
        own->jumps |= operand->jumps;
        own->ticks |= operand->ticks;
    }
    own->may_slide = own->varies && (node->op == ORR_OP_LT || node->op == ORR_OP_LE);
    own->jumps |= own->may_slide;
}

/* Whether it changes on a tick, and its blend is the same function of its operands' blends. */
static bool splits(const blender *self, orr_ref ref) {
    const orr_node *node = orr_ir_node(self->ir, ref);
    if (!term_of(self, ref)->jumps || !term_of(self, ref)->ticks)
        return false;
    switch (node->op) {
    case ORR_OP_ADD:
    case ORR_OP_SUB:
    case ORR_OP_NEG:
        return true;
    case ORR_OP_MUL:
        return !term_of(self, node->arg[0])->jumps || !term_of(self, node->arg[1])->jumps;
    case ORR_OP_DIV:
        return !term_of(self, node->arg[1])->jumps;
    default:
        return false;
    }
}

/* One side of a term: all slides are below their surfaces, except the one that is `crossed`. */
typedef struct {
    const blender *blender;
    orr_ref comparisons[MOST_COMPARISONS], slides[MOST_COMPARISONS], weights[MOST_COMPARISONS];
    uint32_t count;
    orr_ref crossed; /* or ORR_NO_REF */
} side;

static orr_ref is_same_slide(orr_ir *ir, orr_ref a, orr_ref b) {
    return orr_ir_binary(ir, ORR_OP_EQ, orr_ir_unary(ir, ORR_OP_ABS, a), orr_ir_unary(ir, ORR_OP_ABS, b));
}

static orr_ref on_side(void *data, orr_ref ref, const orr_ref *args) {
    const side *self = data;
    orr_ir *ir = self->blender->ir;
    if (!term_of(self->blender, ref)->jumps)
        return ref;
    orr_ref written = orr_ir_rebuild(ir, orr_ir_node(ir, ref), args), zero = orr_ir_constant(ir, 0);
    for (uint32_t k = 0; k < self->count; k++) {
        if (self->comparisons[k] != ref)
            continue;
        orr_ref slide = self->slides[k], holds = orr_ir_binary(ir, ORR_OP_LT, slide, zero);
        if (self->crossed != ORR_NO_REF)
            holds = orr_ir_select(ir, is_same_slide(ir, slide, self->crossed),
                                  orr_ir_unary(ir, ORR_OP_NOT, holds), holds);
        return orr_ir_select(ir, orr_ir_unary(ir, ORR_OP_ISNAN, slide), written, holds);
    }
    return written;
}

static orr_ref value_across(side *self, orr_ref value, orr_ref crossed) {
    self->crossed = crossed;
    orr_ir_fold(self->blender->ir, &value, 1, on_side, self, &value);
    return orr_ir_as_real(self->blender->ir, value);
}

/* False if there are too many. */
static bool list_comparisons(side *self, orr_ref value) {
    g_autoptr(GArray) reached = orr_ir_reach(self->blender->ir, &value, 1);
    for (uint32_t i = 0; i < reached->len; i++) {
        orr_ref ref = g_array_index(reached, orr_ref, i);
        if (!term_of(self->blender, ref)->may_slide)
            continue;
        if (self->count == MOST_COMPARISONS)
            return false;
        self->comparisons[self->count++] = ref;
    }
    return true;
}

static orr_ref blend_term(const blender *self, orr_ref value) {
    orr_ir *ir = self->ir;
    side sides = {self};
    if (!term_of(self, value)->ticks || !list_comparisons(&sides, value))
        return orr_blend_part(self->compiler, self->named, orr_ir_as_real(ir, value), ORR_BLEND_VALUE);
    for (uint32_t k = 0; k < sides.count; k++) {
        sides.slides[k] = orr_blend_part(self->compiler, self->named, sides.comparisons[k], ORR_BLEND_SLIDE);
        sides.weights[k] =
            orr_blend_part(self->compiler, self->named, sides.comparisons[k], ORR_BLEND_WEIGHT);
    }
    orr_ref below = value_across(&sides, value, ORR_NO_REF), sum = below;
    for (uint32_t k = 0; k < sides.count; k++) {
        orr_ref above = value_across(&sides, value, sides.slides[k]);
        orr_ref adds_nothing = orr_ir_binary(ir, ORR_OP_OR, orr_ir_unary(ir, ORR_OP_ISNAN, sides.slides[k]),
                                             orr_ir_binary(ir, ORR_OP_EQ, above, below));
        for (uint32_t j = 0; j < k; j++)
            adds_nothing = orr_ir_binary(ir, ORR_OP_OR, adds_nothing,
                                         is_same_slide(ir, sides.slides[j], sides.slides[k]));
        sum = orr_ir_select(
            ir, adds_nothing, sum,
            orr_ir_add(ir, sum, orr_ir_mul(ir, sides.weights[k], orr_ir_sub(ir, above, below))));
    }
    return sum;
}

orr_ref orr_blend_in_tick(orr_compiler *compiler, const orr_symbol *named, orr_ref value,
                          const bool *follows) {
    orr_ir *ir = compiler->model->ir;
    g_autoptr(GArray) reached = orr_ir_reach(ir, &value, 1);
    g_autofree term *terms = g_new0(term, reached->len);
    const orr_ref *refs = &g_array_index(reached, orr_ref, 0);
    blender self = {compiler, ir, named, reached, terms};
    for (uint32_t i = 0; i < reached->len; i++)
        classify(&self, refs[i], follows);
    term *whole = term_of(&self, value);
    if (!whole->jumps || !whole->ticks)
        return value;
    whole->is_wanted = true;
    for (uint32_t i = reached->len; i-- > 0;)
        for (uint32_t k = 0;
             terms[i].is_wanted && splits(&self, refs[i]) && k < orr_ir_node(ir, refs[i])->arity; k++)
            term_of(&self, orr_ir_node(ir, refs[i])->arg[k])->is_wanted = true;
    for (uint32_t i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(ir, refs[i]);
        if (!terms[i].is_wanted || !terms[i].jumps)
            terms[i].blended = refs[i];
        else if (splits(&self, refs[i]))
            terms[i].blended =
                orr_ir_rebuild(ir, node,
                               (orr_ref[]){term_of(&self, node->arg[0])->blended,
                                           term_of(&self, node->arg[node->arity - 1])->blended});
        else
            terms[i].blended = blend_term(&self, refs[i]);
    }
    return whole->blended;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of every call
static void pass_on(const orr_graph_call *call, const double *arguments, double *results, double *memory) {
    (void)call;
    (void)memory;
    *results = *arguments;
}

void orr_blends_join_plant(orr_compiler *compiler, const bool *follows) {
    const orr_model *model = compiler->model;
    for (uint32_t i = 0, count = model->continuous->blends.length; i < count; i++) {
        const orr_symbol *symbol = model->continuous->blends.at[i].symbol;
        if (!g_hash_table_contains(model->plant->input_of_cell, GUINT_TO_POINTER(symbol->cell)))
            continue;
        orr_ref value = model->continuous->blends.at[i].formula->value,
                renewed = orr_blend_in_tick(compiler, symbol, value, follows);
        if (renewed != value)
            orr_plant_renew(compiler, &symbol->value,
                            (orr_graph_call){symbol->name, pass_on, NULL, &renewed, 1, 1});
    }
}
