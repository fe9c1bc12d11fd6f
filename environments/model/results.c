#include "environments/model/results.h"

#include "environments/model/expression.h"
#include "environments/model/extension.h"
#include "environments/model/outputs.h"

#include <string.h>

typedef struct {
    orr_results *results;
    GHashTable *slots; /* It gives the slot, plus 1, of each figure so far. */
    unsigned depth;
} reader;

void orr_results_declare(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "results"))
        orr_declare(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_RESULT, spec);
}

static orr_ref load_figure(orr_compiler *compiler, reader *self, orr_figure figure) {
    char *key = g_strdup_printf("%u %d %a %d", figure.symbol->number, figure.statistic, figure.probability,
                                figure.per_second);
    uint32_t slot = GPOINTER_TO_UINT(g_hash_table_lookup(self->slots, key));
    if (!slot) {
        *orr_array_push(&self->results->figures) = figure;
        slot = self->results->figures.length;
    }
    g_hash_table_insert(self->slots, key, GUINT_TO_POINTER(slot));
    return orr_ir_load(compiler->model->ir, ORR_SPACE_LOCAL, slot - 1);
}

static orr_symbol *find_summarised(const orr_model *model, uint32_t scope, const char *name) {
    orr_symbol *symbol = name ? orr_model_find(model, scope, name) : NULL;
    return symbol && (ORR_COUNTED | ORR_SAMPLED) & 1U << symbol->kind ? symbol : NULL;
}

static orr_ref define(orr_compiler *compiler, reader *self, orr_symbol *result);

/* A figure hides the names that come for free, such as an operator's `mean`, but none of the user's. */
static orr_ref resolve(orr_compiler *compiler, const orr_context *context, const char *name) {
    orr_symbol *named = orr_model_find(compiler->model, context->scope, name);
    if (named && named->kind == ORR_SYMBOL_RESULT)
        return define(compiler, context->data, named);
    const char *dot = strrchr(name, '.');
    if (!dot || (named && named->kind != ORR_SYMBOL_READING && named->kind != ORR_SYMBOL_SETTING))
        return ORR_NO_REF;
    orr_statistic statistic = 0;
    while (statistic < ORR_STATISTICS && !g_str_equal(dot + 1, orr_statistic_name(statistic)))
        statistic++;
    g_autofree char *stem = g_strndup(name, (size_t)(dot - name));
    orr_symbol *owner = orr_model_find(compiler->model, context->scope, stem);
    if (owner && owner->kind == ORR_SYMBOL_RESULT && statistic == ORR_FINAL)
        return define(compiler, context->data, owner);
    if (owner && owner->kind == ORR_SYMBOL_TALLY && g_str_equal(dot + 1, "rate"))
        return load_figure(compiler, context->data, (orr_figure){owner, ORR_COUNT, .per_second = true});
    if (statistic == ORR_STATISTICS || !find_summarised(compiler->model, context->scope, stem))
        return ORR_NO_REF;
    return load_figure(compiler, context->data, (orr_figure){owner, statistic});
}

static bool knows(orr_compiler *compiler, const orr_context *context, const char *name) {
    const orr_symbol *symbol = orr_model_find(compiler->model, context->scope, name);
    return g_str_equal(name, "quantile") && !(symbol && symbol->kind == ORR_SYMBOL_TABLE);
}

static orr_ref call_quantile(orr_compiler *compiler, const orr_context *context, orr_call *call) {
    g_autofree char *name = call->count == 2 ? orr_call_spelling(call, 0) : NULL;
    orr_figure figure = {find_summarised(compiler->model, context->scope, name), ORR_STATISTICS};
    if (!figure.symbol)
        return orr_call_fail(call, "quantile(name, p) needs the name of a tally, a variable or anything else "
                                   "that has figures, and then a probability");
    orr_ref probability = orr_call_argument(call, 1);
    if (probability == ORR_NO_REF)
        return ORR_NO_REF;
    if (!orr_ir_is_constant(compiler->model->ir, probability, &figure.probability) ||
        !(figure.probability >= 0 && figure.probability <= 1))
        return orr_call_fail(call, "a quantile is at a fixed probability from 0 to 1, such as 0.95");
    return load_figure(compiler, context->data, figure);
}

/* What cannot be defined reads as 1, so that its readers report only their own problems. */
static orr_ref define(orr_compiler *compiler, reader *self, orr_symbol *result) {
    static const orr_extension figures = {knows, call_quantile, resolve};
    if (result->value != ORR_NO_REF)
        return result->value;
    orr_ref value = ORR_NO_REF;
    if (result->defining) {
        orr_reject(compiler, result->spec, "'%s' is defined in terms of itself", result->name);
    } else if (self->depth >= ORR_MAX_RESULT_NESTING) {
        orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(result->spec),
                      "'%s' is read through more than %d results; declare it before them", result->name,
                      ORR_MAX_RESULT_NESTING);
    } else {
        result->defining = true;
        self->depth++;
        value = orr_compile(compiler, &(orr_context){result->scope, .extension = &figures, .data = self},
                            result->spec);
        self->depth--;
        result->defining = false;
    }
    return result->value = value == ORR_NO_REF ? orr_ir_constant(compiler->model->ir, 1) : value;
}

/* After an error, a symbol may have no cell. */
static void require(orr_compiler *compiler, const orr_figure *figure) {
    if (*compiler->error)
        return;
    orr_symbol *symbol = compiler->model->symbols.at[figure->symbol->number];
    bool sampled = ORR_SAMPLED & 1U << symbol->kind;
    symbol->recorded |= sampled;
    if (figure->statistic == ORR_STATISTICS && (!sampled || orr_outputs_weigh(compiler, symbol, NULL)))
        orr_cell_keep_quantiles(compiler->model->timeline, orr_symbol_variable(symbol).id);
}

static orr_result_formula formula_of(orr_compiler *compiler, reader *self, orr_symbol *result) {
    orr_ref value = define(compiler, self, result);
    orr_result_formula made = {orr_formula_new(compiler, value, orr_spec_place(result->spec))};
    g_autoptr(GArray) loads = orr_ir_find(compiler->model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(compiler->model->ir, g_array_index(loads, orr_ref, i));
        if (load->space != ORR_SPACE_LOCAL)
            continue;
        *orr_array_push(&made.figures) = load->index;
        require(compiler, &self->results->figures.at[load->index]);
    }
    return made;
}

void orr_results_compile(orr_compiler *compiler, orr_results *results) {
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader self = {results, slots};
    for (uint32_t i = 0; i < compiler->model->symbols.length; i++) {
        orr_symbol *symbol = compiler->model->symbols.at[i];
        if (symbol->kind != ORR_SYMBOL_RESULT)
            continue;
        symbol->index = results->formulas.length;
        *orr_array_push(&results->formulas) = formula_of(compiler, &self, symbol);
    }
}

void orr_results_clear(orr_results *results) {
    ORR_EACH(each, &results->formulas)
        g_free(each->figures.at);
    g_free(results->formulas.at);
    g_free(results->figures.at);
}
