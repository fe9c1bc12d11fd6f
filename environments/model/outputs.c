#include "environments/model/outputs.h"

#include "environments/model/arrays.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "environments/model/records.h"
#include "environments/model/views.h"

#include <string.h>

enum {
    DEFAULT_ROWS = 1000,
    CHANGING =
        ORR_KIND(VARIABLE) | ORR_KIND(READING) | ORR_KIND(SIGNAL) | ORR_KIND(CONTINUOUS) | ORR_KIND(EQUATION),
    RECORDABLE = CHANGING | ORR_COUNTED | ORR_KIND(PARAMETER) | ORR_KIND(SETTING),
};

static void outputs_free(void *data) {
    orr_outputs *self = data;
    orr_selection *all[] = {&self->series, &self->results, &self->drawn};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        g_free(all[i]->names.at);
        g_free(all[i]->symbols.at);
        g_clear_pointer(&all[i]->listed, g_hash_table_unref);
    }
    g_free(self->weighed.at);
    orr_results_clear(&self->worked_out);
    g_free(self);
}

static void choose(orr_selection *self, const char *name, const orr_symbol *symbol) {
    if (!self->listed)
        self->listed = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_add(self->listed, (char *)name))
        return;
    *orr_array_push(&self->names) = name;
    *orr_array_push(&self->symbols) = symbol;
}

static void record(orr_compiler *compiler, const char *name, orr_symbol *symbol) {
    orr_outputs *self = compiler->model->outputs;
    orr_symbol_value(compiler, symbol);
    symbol->recorded = true;
    choose(&self->series, name, symbol);
    if (symbol->kind != ORR_SYMBOL_SETTING)
        choose(&self->results, name, symbol);
}

/* A tally's count, and a capacity, are there to be read. */
static bool is_shown(const orr_model *model, const char *name, const orr_symbol *symbol) {
    bool auxiliary = symbol->kind == ORR_SYMBOL_READING &&
                     (g_str_has_suffix(name, ".count") || g_str_has_suffix(name, ".capacity"));
    return !auxiliary && !orr_spec_says(orr_model_label(model, name), "hidden", "true");
}

static const orr_spec *listed_signals(const orr_model *model, uint32_t scope) {
    return orr_spec_get(orr_scope_key(model, scope, "output"), "signals");
}

/* The outermost scope, from this one up, that lists its signals. */
static uint32_t lister_of(const orr_model *model, uint32_t scope) {
    uint32_t lister = ORR_NO_INDEX;
    for (; scope != ORR_NO_INDEX; scope = model->scopes.at[scope].parent)
        if (listed_signals(model, scope))
            lister = scope;
    return lister;
}

static bool is_in_view(const orr_model *model, const char *name, const orr_symbol *symbol) {
    const char *view = orr_spec_text(orr_spec_get(orr_scope_key(model, 0, "output"), "view"));
    return orr_is_in_view(model, view, name, symbol);
}

static void offer(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol *symbol) {
    const orr_model *model = compiler->model;
    if (!symbol || !is_shown(model, name, symbol))
        return;
    if (CHANGING & 1U << symbol->kind && lister_of(model, scope) == ORR_NO_INDEX &&
        is_in_view(model, name, symbol))
        record(compiler, name, symbol);
    else if ((ORR_COUNTED | ORR_KIND(RESULT)) & 1U << symbol->kind)
        choose(&model->outputs->results, name, symbol);
}

static void record_named(orr_compiler *compiler, uint32_t scope, const char *written, orr_place place) {
    const orr_model *model = compiler->model;
    orr_symbol *symbol = orr_compiler_find(compiler, scope, written, place, RECORDABLE);
    if (!symbol || lister_of(model, scope) != scope)
        return;
    const char *name = orr_full_name(compiler, scope, written);
    name = orr_model_find(model, 0, name) == symbol ? name : symbol->name;
    if (is_in_view(model, name, symbol))
        record(compiler, name, symbol);
}

static void record_listed(orr_compiler *compiler, uint32_t scope) {
    enum { NAME_COST = 10 }; /* in terms */
    ORR_EACH_LISTED(text, listed_signals(compiler->model, scope)) {
        g_autoptr(GPtrArray) names = orr_model_spell_out(compiler->model, scope, orr_spec_text(text));
        compiler->terms += NAME_COST * (size_t)names->len;
        if (!orr_compiler_charge(compiler, NULL, 0, orr_spec_place(text)))
            return;
        for (unsigned i = 0; i < names->len; i++)
            record_named(compiler, scope, names->pdata[i], orr_spec_place(text));
    }
}

static void compile_spacing(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    double duration = model->facts.duration, *every = &model->facts.row_every;
    const orr_spec *text = orr_spec_get(orr_scope_key(model, 0, "output"), "every");
    if (model->plant)
        *every = fmax(model->scopes.at[0].dt, model->facts.dt);
    else
        *every = isfinite(duration) ? duration / DEFAULT_ROWS : 0;
    if (orr_compile_constant(compiler, 0, text, every) && !(*every > 0 && isfinite(*every)))
        orr_reject(compiler, text, "'every' must be a length of time above 0");
    for (uint32_t scope = 1; scope < model->scopes.length; scope++) {
        const orr_spec *own = orr_spec_get(orr_scope_key(model, scope, "output"), "every");
        if (own && !orr_spec_equal(own, text))
            orr_reject(compiler, own, "rows are of the whole tree; give 'every' at the top level");
    }
}

static void collect_labels(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(label, orr_scope_key(compiler->model, scope, "labels")) {
        char *name = (char *)orr_full_name(compiler, scope, orr_spec_key(label));
        /* A parent has the last word on its children. */
        if (!g_hash_table_contains(compiler->model->labels, name))
            g_hash_table_insert(compiler->model->labels, name, label);
    }
}

uint32_t orr_outputs_weigh(orr_compiler *compiler, const orr_symbol *symbol, const orr_spec *wanted) {
    if (orr_spec_says(wanted, "history", "true"))
        return orr_reject(compiler, orr_spec_get(wanted, "history"), "'%s' is %s, whose history is %s",
                          symbol->name, orr_symbol_noun(symbol->kind),
                          symbol->kind == ORR_SYMBOL_RESULT ? "one value"
                                                            : "in the rows; list it in output.signals");
    orr_symbol *own = compiler->model->symbols.at[symbol->number];
    own->weighed = own->weighed ?: orr_cell_new(orr_compiler_env(compiler, 0), NULL, NAN);
    return own->weighed;
}

static void summarise_weighed(const orr_model *model, orr_symbol *symbol) {
    orr_outputs *self = model->outputs;
    symbol->recorded = true;
    choose(&self->results, symbol->name, symbol);
    if (symbol->kind == ORR_SYMBOL_SIGNAL) {
        *orr_array_push(&self->weighed) = symbol;
        model->plant->sampling = 1;
    }
}

static void pool_tallies(orr_compiler *compiler) {
    ORR_EACH(each, &compiler->model->symbols)
        if ((*each)->kind == ORR_SYMBOL_TALLY && (*each)->of && !*compiler->error)
            orr_tally_pool(orr_compiler_env(compiler, 0), orr_symbol_variable(*each),
                           orr_symbol_variable((*each)->of->head));
}

static void publish(const orr_selection *self, size_t *count, const char *const **names) {
    *count = self->names.length;
    *names = self->names.at;
}

void orr_outputs_compile(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    orr_outputs *self = model->outputs = orr_model_own(model, g_new0(orr_outputs, 1), outputs_free);
    compile_spacing(compiler);
    pool_tallies(compiler);
    orr_records_of(compiler);
    orr_results_compile(compiler, &self->worked_out);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++)
        collect_labels(compiler, scope);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++)
        record_listed(compiler, scope);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        ORR_SPEC_EACH(alias, orr_scope_key(model, scope, "aliases")) {
            g_autoptr(GPtrArray) names = orr_model_spell_out(model, scope, orr_spec_key(alias));
            for (unsigned i = 0; i < names->len; i++) {
                const char *name = orr_full_name(compiler, scope, names->pdata[i]);
                offer(compiler, scope, name, orr_model_find(model, 0, name));
            }
        }
    }
    ORR_EACH(each, &model->symbols) {
        orr_symbol *symbol = *each;
        offer(compiler, symbol->scope, symbol->name, symbol);
        if (symbol->weighed)
            summarise_weighed(model, symbol);
        if (symbol->kind == ORR_SYMBOL_PARAMETER && !orr_ir_is_constant(model->ir, symbol->value, NULL))
            choose(&self->drawn, symbol->name, symbol);
    }
    publish(&self->series, &model->facts.series_count, &model->facts.series);
    publish(&self->results, &model->facts.result_count, &model->facts.results);
    publish(&self->drawn, &model->facts.drawn_count, &model->facts.drawn);
}

const orr_symbol *orr_model_result(const orr_model *model, size_t result) {
    return model->outputs->results.symbols.at[result];
}
