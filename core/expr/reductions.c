/* sum(), mean(), min(), max(), argmin() and argmax(). The first [*] of every name in the argument runs in
 * step, and so does the second, within the first. What each runs over is found as the names are met. */
#include "core/expr/tree.h"

typedef struct {
    orr_set set;
    uint32_t position;
} star;

typedef struct {
    const orr_term *term;
    bool is_idle;
    orr_reduced reduced;
} inner_reduction;

struct orr_reduction {
    ORR_ARRAY(star) stars;
    /* A reduction inside this one has stars of its own, so it is the same for every element. */
    ORR_ARRAY(inner_reduction) inner;
};

typedef ORR_ARRAY(orr_ref) values;

bool orr_star_is_fresh(const orr_translator *self, unsigned number) {
    const orr_reduction *open = self->reduction;
    return open && (number >= open->stars.length || !open->stars.at[number].position);
}

orr_ref orr_translate_star(orr_translator *self, const orr_term *term, unsigned number, const orr_set *set) {
    orr_reduction *open = self->reduction;
    if (!open)
        return orr_translator_complain(self, term,
                                       "[*] stands for every element, so it must be inside the only argument "
                                       "of sum, mean, min, max, argmin or argmax");
    if (number > open->stars.length) /* An earlier one has found no children. */
        return orr_ir_constant(self->ir, 0);
    if (number == open->stars.length)
        *orr_array_push(&open->stars) = (star){*set};
    const star *running = &open->stars.at[number];
    if (!set || orr_sets_match(&running->set, set))
        return orr_ir_constant(self->ir, running->position);
    g_autofree char *own = orr_set_describe(set), *other = orr_set_describe(&running->set);
    return orr_translator_complain(self, term, "this [*] runs over %s, but an earlier one over %s", own,
                                   other);
}

static bool advance(orr_reduction *self) {
    for (; self->stars.length; self->stars.length--) {
        star *last = &self->stars.at[self->stars.length - 1];
        if (++last->position < last->set.size)
            return true;
    }
    return false;
}

/* Returns whether the term has a [*]. */
static bool translate_elements(orr_translator *translator, orr_term *term, values *elements) {
    orr_reduction self = {0}, *outer = translator->reduction;
    translator->reduction = &self;
    bool starred = false;
    do {
        orr_ref element = orr_translate(translator, term);
        *orr_array_push(elements) = element;
        starred |= self.stars.length > 0;
    } while (!translator->failed && advance(&self));
    translator->reduction = outer;
    g_free(self.stars.at);
    g_free(self.inner.at);
    return starred;
}

static bool is_exactly(const orr_ir *ir, orr_ref ref, double wanted) {
    double value = 0;
    return orr_ir_is_constant(ir, ref, &value) && value == wanted;
}

static bool has_zero_factor(const orr_ir *ir, orr_ref product) {
    enum { MOST_FACTORS = 8 };
    const orr_node *node = orr_ir_node(ir, product);
    for (int i = 0; i < MOST_FACTORS && node->op == ORR_OP_MUL; i++, node = orr_ir_node(ir, node->arg[0]))
        if (is_exactly(ir, node->arg[0], 0) || is_exactly(ir, node->arg[1], 0))
            return true;
    return false;
}

/* A matrix of coefficients that are mostly 0, 1 and -1 costs what the balances would if written out. */
static orr_ref add_term(orr_ir *ir, orr_ref total, orr_ref term) {
    const orr_node *node = orr_ir_node(ir, term);
    if (has_zero_factor(ir, term))
        return total;
    for (int side = 0; node->op == ORR_OP_MUL && side < 2; side++)
        if (is_exactly(ir, node->arg[side], -1))
            return orr_ir_sub(ir, total, node->arg[!side]);
    return orr_ir_add(ir, total, term);
}

static orr_ref total_of(orr_ir *ir, const values *terms) {
    orr_ref total = orr_ir_constant(ir, 0);
    ORR_EACH(term, terms)
        total = add_term(ir, total, *term);
    return total;
}

typedef struct {
    orr_ref value, position;
} winner;

/* In a rate each comparison is a switch with its own code for both sides, so a chain of them would cost n².
 */
static winner tournament(orr_ir *ir, const values *all, uint32_t first, uint32_t count, orr_op op,
                         bool wants_position) {
    if (count == 1)
        return (winner){all->at[first], wants_position ? orr_ir_constant(ir, first) : ORR_NO_REF};
    uint32_t half = (count + 1) / 2;
    winner best = tournament(ir, all, first, half, op, wants_position);
    winner next = tournament(ir, all, first + half, count - half, op, wants_position);
    if (wants_position) {
        orr_ref beats = op == ORR_OP_MIN ? orr_ir_binary(ir, ORR_OP_LT, next.value, best.value)
                                         : orr_ir_binary(ir, ORR_OP_LT, best.value, next.value);
        best.position = orr_ir_select(ir, beats, next.position, best.position);
    }
    return (winner){orr_ir_binary(ir, op, best.value, next.value), best.position};
}

static orr_ref extreme_of(orr_ir *ir, const values *all, orr_op op, bool wants_position) {
    winner best = tournament(ir, all, 0, all->length, op, wants_position);
    return wants_position
               ? orr_ir_select(ir, orr_ir_unary(ir, ORR_OP_ISNAN, best.value), best.value, best.position)
               : best.value;
}

static orr_ref reduce(orr_ir *ir, const values *all, orr_reducer reducer) {
    switch (reducer) {
    case ORR_REDUCE_SUM:
        return total_of(ir, all);
    case ORR_REDUCE_MEAN:
        return orr_ir_div(ir, total_of(ir, all), orr_ir_constant(ir, all->length));
    case ORR_REDUCE_MIN:
    case ORR_REDUCE_ARGMIN:
        return extreme_of(ir, all, ORR_OP_MIN, reducer == ORR_REDUCE_ARGMIN);
    default:
        return extreme_of(ir, all, ORR_OP_MAX, reducer == ORR_REDUCE_ARGMAX);
    }
}

static orr_ref reduce_over_stars(orr_call *call, orr_reducer reducer, uint32_t *count) {
    orr_translator *translator = call->translator;
    values elements = {0};
    bool starred = translate_elements(translator, call->term->first, &elements);
    orr_ref value = translator->failed ? ORR_NO_REF : reduce(translator->ir, &elements, reducer);
    *count = elements.length;
    g_free(elements.at);
    if (starred || value == ORR_NO_REF || reducer == ORR_REDUCE_MIN || reducer == ORR_REDUCE_MAX ||
        orr_translator_is_idle(translator))
        return value;
    return orr_call_fail(call, "%s() of one argument needs a [*] in it, as in %s(x[*])", call->name,
                         call->name);
}

static inner_reduction *find_inner(orr_reduction *outer, const orr_term *term, bool is_idle) {
    ORR_EACH(known, &outer->inner)
        if (known->term == term && known->is_idle == is_idle)
            return known;
    inner_reduction *added = orr_array_push(&outer->inner);
    *added = (inner_reduction){term, is_idle};
    return added;
}

static bool reads_an_index(const orr_term *term, const orr_dimensions *over) {
    for (uint32_t i = 0; term->kind == ORR_TERM_NAME && i < over->rank; i++)
        if (g_str_equal(term->name, over->at[i].index))
            return true;
    ORR_EACH_PART(part, term)
        if (reads_an_index(part, over))
            return true;
    return false;
}

/* As in `T[i] - mean(T[*])`, which would otherwise cost n². Each element draws for itself. */
static bool is_common(const orr_call *call, orr_ref value, uint32_t count) {
    enum { LONG = 64 };
    const orr_expr_scope *scope = call->translator->scope;
    return count >= LONG && scope->share && value != ORR_NO_REF &&
           !orr_translator_is_idle(call->translator) &&
           (!scope->stream || orr_ir_is_constant(scope->ir, value, NULL)) &&
           !reads_an_index(call->term, scope->over);
}

static bool serves(const orr_reduced *reduced, const orr_call *call) {
    return reduced->is_known && (!reduced->uses_guard || reduced->guard == call->guard);
}

static orr_reduced reduce_once(orr_call *call, orr_reducer reducer) {
    orr_translator *translator = call->translator;
    orr_reduced *common = &((orr_term *)call->term)->common;
    if (!serves(common, call)) {
        uint32_t count = 0;
        translator->uses_guard = false;
        orr_ref value = reduce_over_stars(call, reducer, &count);
        orr_reduced own = {value != ORR_NO_REF, translator->uses_guard, call->guard, value};
        if (common->is_known || !is_common(call, value, count))
            return own;
        *common = own;
    }
    translator->scope->share(translator->scope->data, common->value, orr_call_place(call));
    return *common;
}

orr_ref orr_translate_reduction(orr_call *call, orr_reducer reducer) {
    orr_translator *translator = call->translator;
    if (call->count > 1) {
        g_autofree orr_ref *args = orr_call_arguments(call);
        return translator->failed ? ORR_NO_REF
                                  : reduce(translator->ir, &(values){args, call->count}, reducer);
    }
    orr_reduction *outer = translator->reduction;
    orr_reduced *known = outer ? &find_inner(outer, call->term, orr_translator_is_idle(translator))->reduced
                               : &(orr_reduced){0};
    bool used_before = translator->uses_guard, repeated_before = translator->repeats;
    translator->repeats |= known->is_known;
    if (!serves(known, call))
        *known = reduce_once(call, reducer);
    translator->repeats = repeated_before;
    translator->uses_guard = used_before || known->uses_guard;
    return known->value;
}
