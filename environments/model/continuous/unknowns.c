/* The section `unknowns`. An unknown is a continuous variable whose rate is a residual. Its own equation need
 * not read it, as a junction's balance does not read the pressure there, so each is matched with one that
 * does. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"
#include "ode/methods/stepper.h"

static const orr_formula *compile_bound(orr_compiler *compiler, const orr_symbol *symbol, const char *key) {
    const orr_spec *text = orr_spec_get(symbol->spec, key);
    orr_ref value = orr_compile(compiler, &(orr_context){symbol->scope}, text);
    return orr_reads_only(compiler, value, ORR_KIND(PARAMETER), text)
               ? orr_formula_new(compiler, value, orr_spec_place(text))
               : NULL;
}

void orr_unknown_compile_bounds(orr_compiler *compiler, const orr_symbol *symbol) {
    const orr_formula *lo = compile_bound(compiler, symbol, "lo"),
                      *hi = compile_bound(compiler, symbol, "hi");
    orr_continuous_variable *unknown = &compiler->model->continuous->variables.at[symbol->index];
    double least, most;
    unknown->lo = lo;
    unknown->hi = hi;
    if (lo && hi && orr_ir_is_constant(compiler->model->ir, lo->value, &least) &&
        orr_ir_is_constant(compiler->model->ir, hi->value, &most) && !(least < most))
        orr_reject(compiler, orr_spec_get(symbol->spec, "hi"), "the 'hi' of '%s' must be above its 'lo'",
                   symbol->name);
}

typedef ORR_ARRAY(orr_continuous_variable *) unknown_list;

/* By column, with the diagonal first. */
static int by_unknown(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const orr_partial *first = a, *second = b;
    if (first->column != second->column)
        return first->column < second->column ? -1 : 1;
    return (second->row == second->column) - (first->row == first->column);
}

static void match(const orr_model *model, const unknown_list *unknowns, uint32_t *equations) {
    g_autofree uint32_t *places = g_new0(uint32_t, model->continuous->variables.length); /* 1 + each one's */
    orr_partials reads = {0};
    for (uint32_t i = 0; i < unknowns->length; i++)
        places[unknowns->at[i]->symbol->index] = i + 1;
    for (uint32_t i = 0; i < unknowns->length; i++) {
        g_autoptr(GArray) loads = orr_ir_find(model->ir, &unknowns->at[i]->rate, 1, ORR_OP_LOAD);
        for (uint32_t k = 0; k < loads->len; k++) {
            const orr_symbol *read =
                orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, k)));
            if (read && read->kind == ORR_SYMBOL_CONTINUOUS && places[read->index])
                *orr_array_push(&reads) = (orr_partial){i, places[read->index] - 1};
        }
    }
    g_qsort_with_data(reads.at, (int)reads.length, sizeof *reads.at, by_unknown, NULL);
    orr_match_columns(unknowns->length, &reads, equations);
    g_free(reads.at);
}

static void refuse(orr_compiler *compiler, const unknown_list *unknowns, const uint32_t *equations) {
    g_autoptr(GString) loose = g_string_new(NULL), spare = g_string_new(NULL);
    g_autofree bool *used = g_new0(bool, unknowns->length);
    const orr_spec *first = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < unknowns->length; i++) {
        if (equations[i] == UINT32_MAX)
            orr_unknowns_name(loose, count++, unknowns->at[i]->symbol->name);
        else
            used[equations[i]] = true;
    }
    for (uint32_t i = 0, named = 0; i < unknowns->length; i++) {
        if (used[i])
            continue;
        orr_unknowns_name(spare, named++, unknowns->at[i]->symbol->name);
        first = first ?: unknowns->at[i]->symbol->spec;
    }
    orr_reject(compiler, orr_spec_get(first, "zero") ?: first,
               "the unknown%s %s cannot be solved for at time 0, or any other: the `zero` of %s reads no "
               "unknown that the "
               "others leave free, so the equations are singular, or of an index above 1; "
               "to hold continuous variables to a constraint, make its rate zero, with der()",
               count > 1 ? "s" : "", loose->str, spare->str);
}

void orr_unknowns_match(orr_compiler *compiler) {
    unknown_list unknowns = {0};
    ORR_EACH(variable, &compiler->model->continuous->variables)
        if (variable->kind == ORR_VARIABLE_UNKNOWN)
            *orr_array_push(&unknowns) = variable;
    if (!unknowns.length)
        return;
    g_autofree uint32_t *equations = g_new(uint32_t, unknowns.length);
    g_autofree orr_ref *residuals = g_new(orr_ref, unknowns.length);
    match(compiler->model, &unknowns, equations);
    bool is_whole = true;
    for (uint32_t i = 0; i < unknowns.length; i++) {
        residuals[i] = unknowns.at[i]->rate;
        is_whole &= equations[i] != UINT32_MAX;
    }
    for (uint32_t i = 0; is_whole && i < unknowns.length; i++)
        unknowns.at[i]->rate = residuals[equations[i]];
    if (!is_whole)
        refuse(compiler, &unknowns, equations);
    g_free(unknowns.at);
}
