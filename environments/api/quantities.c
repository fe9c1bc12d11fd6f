/* The ground truth of a model: what each named value is, and what it reads. */
#include "environments/model/arrays.h"
#include "environments/model/continuous/continuous.h"
#include "environments/model/outputs.h"
#include "environments/model/plant_part.h"
#include "environments/model/views.h"

#include <orrery/truth.h>

static const char *kind_of(const orr_symbol *symbol) {
    static const char *const words[ORR_SYMBOL_KINDS] = {
        [ORR_SYMBOL_PARAMETER] = "parameter", [ORR_SYMBOL_VARIABLE] = "variable",
        [ORR_SYMBOL_READING] = "reading",     [ORR_SYMBOL_TALLY] = "tally",
        [ORR_SYMBOL_SIGNAL] = "signal",       [ORR_SYMBOL_CONTINUOUS] = "continuous",
        [ORR_SYMBOL_EQUATION] = "equation",   [ORR_SYMBOL_RESULT] = "result"};
    return symbol ? words[symbol->kind] : NULL;
}

typedef void visitor(const orr_quantity *, void *data);

typedef struct {
    const orr_model *model;
    visitor *visit;
    void *data;
    GHashTable *heavy; /* equations by their values; these count as causes, so that the lists stay short */
} survey;

typedef ORR_ARRAY(orr_ref) refs;

static void add_expressions(const orr_model *model, const orr_symbol *symbol, refs *pending) {
    if (symbol->kind == ORR_SYMBOL_SIGNAL) {
        uint32_t owner = model->plant->graph->signals.at[symbol->index].owner;
        for (uint32_t i = model->plant->operators.at[owner].reads.length; i-- > 0;)
            *orr_array_push(pending) = model->plant->operators.at[owner].reads.at[i];
    } else if (symbol->kind == ORR_SYMBOL_CONTINUOUS) {
        *orr_array_push(pending) = orr_continuous_variables(model, &(size_t){0})[symbol->index].rate;
    } else if (symbol->kind == ORR_SYMBOL_EQUATION) {
        *orr_array_push(pending) = symbol->value;
    }
}

static void find_causes(const survey *self, const orr_symbol *symbol, GPtrArray *causes) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    refs pending = {0};
    add_expressions(self->model, symbol, &pending);
    while (pending.length) {
        orr_ref ref = pending.at[--pending.length];
        if (ref == ORR_NO_REF || !g_hash_table_add(seen, GUINT_TO_POINTER(ref)))
            continue;
        const orr_node *node = orr_ir_node(self->model->ir, ref);
        const orr_symbol *cause = g_hash_table_lookup(self->heavy, GUINT_TO_POINTER(ref));
        cause = cause && cause != symbol ? cause : orr_loaded_symbol(self->model, node);
        if (kind_of(cause))
            g_ptr_array_add(causes, (char *)cause->name);
        for (uint32_t k = cause ? 0 : node->arity; k-- > 0;)
            *orr_array_push(&pending) = node->arg[k];
    }
    g_free(pending.at);
}

/* What an alias reads is the value that it stands for. */
static void visit_name(const survey *self, const char *name, const orr_symbol *symbol) {
    const orr_model *model = self->model;
    if (!kind_of(symbol))
        return;
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    if (name == symbol->name)
        find_causes(self, symbol, causes);
    else
        g_ptr_array_add(causes, (char *)symbol->name);
    g_ptr_array_add(causes, NULL);
    /* A port does not join the loop of the signal that it follows. */
    const char *loop = orr_spec_text(orr_spec_get(orr_model_label(model, name), "loop"));
    self->visit(&(orr_quantity){name, kind_of(symbol), orr_label_of(model, name, symbol, "unit"),
                                orr_label_of(model, name, symbol, "note"),
                                orr_label_of(model, name, symbol, "role"), loop,
                                (const char *const *)causes->pdata, orr_level_of(model, name, symbol)},
                self->data);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void orr_model_each_quantity(const orr_model *model, visitor *visit, void *data) {
    g_autoptr(GHashTable) heavy = g_hash_table_new(NULL, NULL);
    survey self = {model, visit, data, heavy};
    ORR_EACH(symbol, &model->symbols)
        if ((*symbol)->kind == ORR_SYMBOL_EQUATION && (*symbol)->bulk.weight >= ORR_HEAVY)
            g_hash_table_insert(heavy, GUINT_TO_POINTER((*symbol)->value), *symbol);
    ORR_EACH(symbol, &model->symbols)
        visit_name(&self, (*symbol)->name, *symbol);
    g_autoptr(GPtrArray) aliases = orr_model_aliases(model);
    g_ptr_array_sort(aliases, by_text);
    for (unsigned i = 0; i < aliases->len; i++)
        visit_name(&self, aliases->pdata[i], orr_model_find(model, 0, aliases->pdata[i]));
}

char **orr_model_view(const orr_model *model, const char *view, GError **error) {
    if (!g_strv_contains((const char *const[]){"observed", "measured", "true", NULL}, view ?: "")) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "a view is observed, measured or true; not '%s'",
                      view ?: "");
        return NULL;
    }
    const orr_selection *series = &model->outputs->series;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (uint32_t i = 0; i < series->names.length; i++)
        if (orr_is_in_view(model, view, series->names.at[i], series->symbols.at[i]))
            g_strv_builder_add(names, series->names.at[i]);
    return g_strv_builder_end(names);
}
