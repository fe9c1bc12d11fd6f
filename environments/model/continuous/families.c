/* Whatever reads an equation has it written out, so a chain of n equations, or n rates that read one sum of n
 * variables, would cost n². Instead the readers of a heavy equation join its family, and are further outputs
 * of one program and one right-hand side. No choice here depends on the order or the scopes of the
 * definitions. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"

enum { FEW_READERS = 4, READERS_PER_TERM = 8 };

/* An event that touches one member costs as much as them all, so many readers share only a long sum. */
static bool joins_base(const orr_model *model, const orr_symbol *symbol) {
    const orr_symbol *base = symbol->bulk.base;
    if (!base || !orr_scopes_solve_alike(model, symbol->scope, base->scope))
        return false;
    return base->bulk.readers <= FEW_READERS ||
           (base->bulk.width >= ORR_HEAVY && base->bulk.readers <= READERS_PER_TERM * base->bulk.width);
}

static orr_family *find_family(orr_model *model, orr_symbol *symbol) {
    orr_symbol *head = symbol;
    while (!head->family && joins_base(model, head))
        head = head->bulk.base;
    if (!head->family)
        *orr_array_push(&model->continuous->families) = head->family = orr_model_take(model, orr_family, 1);
    for (; symbol != head; symbol = symbol->bulk.base)
        symbol->family = head->family;
    return head->family;
}

static void enrol(orr_model *model, orr_symbol *symbol) {
    orr_family *family = find_family(model, symbol);
    if (symbol->kind == ORR_SYMBOL_CONTINUOUS) {
        *orr_array_push(&family->variables) = symbol;
        return;
    }
    symbol->index = family->equations.length;
    *orr_array_push(&family->equations) = symbol;
    family->traced += symbol->recorded;
}

static void compile_family(orr_compiler *compiler, orr_family *family) {
    struct orr_continuous_model *self = compiler->model->continuous;
    uint32_t count = family->equations.length, all = count + family->variables.length;
    g_autofree orr_ref *values = g_new(orr_ref, all);
    const orr_symbol *member = NULL;
    for (uint32_t i = all; i-- > 0;) {
        member = i < count ? family->equations.at[i] : family->variables.at[i - count];
        values[i] = i < count ? orr_ir_as_real(self->rhs_set.ir, member->value)
                              : self->variables.at[member->index].rate;
    }
    orr_place place = orr_spec_place(member->spec);
    if (((all > 1 || member->bulk.base) && !orr_compiler_charge(compiler, values, all, place)) || !count)
        return;
    family->formula = orr_formula_of_all(compiler, values, count, place);
}

void orr_families_trace(orr_sum_splitter *splitter) {
    struct orr_continuous_model *self = splitter->compiler->model->continuous;
    ORR_EACH(each, &self->families) {
        orr_family *family = *each;
        if (!family->traced)
            continue;
        g_autofree orr_ref *values = g_new(orr_ref, family->traced);
        g_autofree const char **names = g_new(const char *, family->traced);
        g_autofree orr_place *places = g_new(orr_place, family->traced);
        for (uint32_t i = 0; i < family->traced; i++) {
            places[i] = orr_spec_place(family->equations.at[i]->spec);
            values[i] = orr_ir_as_real(self->rhs_set.ir, family->equations.at[i]->value);
            names[i] = family->equations.at[i]->name;
        }
        orr_array_resize(&family->never_negative, family->traced);
        orr_arena_adopt(&splitter->compiler->model->program_cache.arena, &family->never_negative);
        orr_ir_find_signs(self->rhs_set.ir, values, family->traced, family->never_negative.at);
        splitter->own = ORR_NO_INDEX;
        splitter->scope = family->equations.at[0]->scope;
        orr_sums_split(splitter, values, family->traced);
        orr_rhs_source draft = {names[0],       .states = family->traced, .outputs = values,
                                .names = names, .algebraic = true,        .places = places};
        family->rhs = orr_rhs_of_rates(&self->rhs_set, &draft);
        family->number = self->traces++;
    }
}

void orr_families_compile(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    ORR_EACH(symbol, &model->symbols)
        if ((*symbol)->bulk.base)
            (*symbol)->bulk.base->bulk.readers++;
    for (int recorded = 1; recorded >= 0; recorded--)
        ORR_EACH(symbol, &model->symbols)
            if (((*symbol)->kind == ORR_SYMBOL_EQUATION || (*symbol)->bulk.base) &&
                (*symbol)->recorded == recorded)
                enrol(model, *symbol);
    ORR_EACH(family, &model->continuous->families) {
        orr_arena_adopt(&model->program_cache.arena, &(*family)->equations);
        orr_arena_adopt(&model->program_cache.arena, &(*family)->variables);
        if (!*compiler->error)
            compile_family(compiler, *family);
    }
}
