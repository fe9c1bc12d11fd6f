/* Rates are blended during a slide, and all else must read an equation as they do. So one that compares a
 * continuous variable gets a hidden cell, which has its blend during a slide, and is NaN at all other times.
 * Processes, conditions and operators read that cell if it has a number. */
#include "environments/model/condition.h"
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"

#include <math.h>

static orr_ref add_blend(orr_compiler *compiler, const orr_symbol *named, const char *suffix, orr_ref value,
                         orr_blend_kind kind) {
    orr_model *model = compiler->model;
    struct orr_continuous_model *self = model->continuous;
    value = orr_ir_as_real(model->ir, value);
    const orr_two_sided *sides = orr_two_sided_new(&self->rhs_set, &value, 1);
    if (!sides)
        return value;
    orr_symbol *symbol = orr_model_take(model, orr_symbol, 1);
    *symbol = (orr_symbol){named->name,  ORR_SYMBOL_EQUATION, named->number,
                           named->scope, self->blends.length, .spec = named->spec};
    g_autofree char *name = g_strdup_printf("blend(%s%s)", orr_symbol_short_name(model, named), suffix);
    orr_symbol_bind(compiler, symbol, orr_cell_new(orr_compiler_env(compiler, named->scope), name, NAN));
    *orr_array_push(&self->blends) =
        (orr_blend_plan){symbol, orr_formula_new(compiler, value, orr_spec_place(named->spec)), sides, kind};
    return kind != ORR_BLEND_VALUE
               ? symbol->value
               : orr_ir_select(model->ir, orr_ir_unary(model->ir, ORR_OP_ISNAN, symbol->value), value,
                               symbol->value);
}

static orr_ref find_blend(orr_compiler *compiler, const orr_symbol *named, const char *suffix, orr_ref value,
                          orr_blend_kind kind) {
    GHashTable *observed = compiler->model->continuous->observed;
    void *key = GSIZE_TO_POINTER((size_t)value * ORR_BLEND_KINDS + kind);
    if (!g_hash_table_contains(observed, key))
        g_hash_table_insert(observed, key,
                            GUINT_TO_POINTER(add_blend(compiler, named, suffix, value, kind) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(observed, key)) - 1;
}

/* A truth is not blended: it holds or fails on the threshold as it is written. */
orr_ref orr_blend_observe(orr_compiler *compiler, const orr_symbol *symbol, orr_ref value) {
    const orr_model *model = compiler->model;
    if (!model->continuous || !model->continuous->observed || value == ORR_NO_REF ||
        orr_ir_node(model->ir, value)->type == ORR_TYPE_BOOL || !model->continuous->variables.length ||
        *compiler->error)
        return value;
    return find_blend(compiler, symbol, "", value, ORR_BLEND_VALUE);
}

orr_ref orr_blend_part(orr_compiler *compiler, const orr_symbol *named, orr_ref value, orr_blend_kind kind) {
    g_autofree char *suffix = g_strdup_printf(", %u", compiler->model->continuous->blends.length);
    return find_blend(compiler, named, suffix, value, kind);
}

const orr_test *orr_blend_branch(orr_compiler *compiler, const orr_formula *truth, const orr_spec *source) {
    struct orr_continuous_model *self = compiler->model->continuous;
    if (!truth || !self->variables.length)
        return NULL;
    g_autoptr(GArray) fetches = orr_ir_find(compiler->model->ir, &truth->value, 1, ORR_OP_FETCH);
    if (!truth->pull_count && !fetches->len)
        return NULL;
    orr_test *test = *orr_array_push(&self->branches) = orr_model_take(compiler->model, orr_test, 1);
    *test = (orr_test){truth, source, ORR_NO_INDEX};
    return test;
}

/* A guard must see every element that an index may name. */
static orr_ref write_out_fetch(void *data, orr_ref ref, const orr_ref *args) {
    orr_ir *ir = data;
    const orr_node *node = orr_ir_node(ir, ref);
    if (node->op != ORR_OP_FETCH)
        return node->arity ? orr_ir_rebuild(ir, node, args) : ref;
    const orr_formula_list *elements = &((const orr_formula_array *)node->array)->elements;
    g_autofree orr_ref *values = g_new(orr_ref, elements->length);
    for (uint32_t i = 0; i < elements->length; i++)
        values[i] = elements->at[i]->value;
    return orr_ir_choose(ir, args[0], values, elements->length);
}

static void guard_branch(orr_compiler *compiler, orr_test *test) {
    orr_ir *ir = compiler->model->ir;
    orr_ref truth = test->truth->value;
    orr_ir_fold(ir, &truth, 1, write_out_fetch, ir, &truth);
    g_autoptr(GArray) draws = orr_ir_find(ir, &truth, 1, ORR_OP_DRAW);
    if (!draws->len && orr_continuous_moves(compiler, truth))
        test->guard = orr_guard_compile(compiler, orr_ir_as_bool(ir, truth), test->source);
}

bool orr_blends_finish(orr_compiler *compiler) {
    struct orr_continuous_model *self = compiler->model->continuous;
    bool may_slide = false, is_tested = false;
    g_clear_pointer(&self->observed, g_hash_table_unref);
    ORR_EACH(rhs, &self->rhs_set.rhs_list) {
        may_slide |= (*rhs)->may_slide;
        is_tested |= (*rhs)->blends.length > 0;
    }
    for (uint32_t k = 0; may_slide && k < self->families.length; k++) {
        orr_family *family = self->families.at[k];
        g_autofree orr_ref *values = g_new(orr_ref, family->equations.length);
        for (uint32_t i = 0; i < family->equations.length; i++)
            values[i] = orr_ir_as_real(self->rhs_set.ir, family->equations.at[i]->value);
        family->sides = orr_two_sided_new(&self->rhs_set, values, family->equations.length);
    }
    for (uint32_t k = 0; may_slide && k < self->branches.length; k++)
        guard_branch(compiler, self->branches.at[k]);
    return may_slide && is_tested;
}
