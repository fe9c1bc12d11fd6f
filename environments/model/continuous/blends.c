/* Rates are blended during a slide, and all else must read an equation as they do. So one that compares a
 * continuous variable gets a hidden cell, which has its blend during a slide, and is NaN at all other times.
 * Processes, conditions and operators read that cell if it has a number. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"

#include <math.h>

static orr_ref add_blend(orr_compiler *compiler, const orr_symbol *named, orr_ref value) {
    orr_model *model = compiler->model;
    struct orr_continuous_model *self = model->continuous;
    const orr_two_sided *sides = orr_two_sided_new(&self->rhs_set, &value, 1);
    if (!sides)
        return value;
    orr_symbol *symbol = orr_model_take(model, orr_symbol, 1);
    *symbol = (orr_symbol){named->name,  ORR_SYMBOL_EQUATION, named->number,
                           named->scope, self->blends.length, .spec = named->spec};
    g_autofree char *name = g_strdup_printf("blend(%s)", orr_symbol_short_name(model, named));
    orr_symbol_bind(compiler, symbol, orr_cell_new(orr_compiler_env(compiler, named->scope), name, NAN));
    *orr_array_push(&self->blends) =
        (orr_blend_plan){symbol, orr_formula_new(compiler, value, orr_spec_place(named->spec)), sides};
    return orr_ir_select(model->ir, orr_ir_unary(model->ir, ORR_OP_ISNAN, symbol->value), value,
                         symbol->value);
}

/* A truth is not blended: it holds or fails on the threshold as it is written. */
orr_ref orr_blend_observe(orr_compiler *compiler, const orr_symbol *symbol, orr_ref value) {
    const orr_model *model = compiler->model;
    GHashTable *observed = model->continuous ? model->continuous->observed : NULL;
    if (!observed || value == ORR_NO_REF || orr_ir_node(model->ir, value)->type == ORR_TYPE_BOOL ||
        !model->continuous->variables.length || *compiler->error)
        return value;
    void *key = GUINT_TO_POINTER(value + 1);
    if (!g_hash_table_contains(observed, key))
        g_hash_table_insert(observed, key, GUINT_TO_POINTER(add_blend(compiler, symbol, value) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(observed, key)) - 1;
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
    return may_slide && is_tested;
}
