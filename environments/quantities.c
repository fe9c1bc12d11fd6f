/* The ground truth of a model: what each named value is, and what it reads. */
#include "environments/plant_part.h"
#include "environments/run.h"

static const char *kind_of(const orr_symbol *symbol) {
    static const char *const words[ORR_SYMBOL_KINDS] = {
        [ORR_SYMBOL_PARAMETER] = "parameter", [ORR_SYMBOL_VARIABLE] = "variable",
        [ORR_SYMBOL_READING] = "reading",     [ORR_SYMBOL_TALLY] = "tally",
        [ORR_SYMBOL_SIGNAL] = "signal",       [ORR_SYMBOL_CONTINUOUS] = "continuous",
        [ORR_SYMBOL_EQUATION] = "equation"};
    return symbol ? words[symbol->kind] : NULL;
}

static void add_causes(const orr_model *model, orr_ref value, GPtrArray *causes) {
    if (value == ORR_NO_REF)
        return;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *cause =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (kind_of(cause) && !g_ptr_array_find(causes, cause->name, NULL))
            g_ptr_array_add(causes, (char *)cause->name);
    }
}

static void find_causes(const orr_model *model, const orr_symbol *symbol, GPtrArray *causes) {
    if (symbol->kind == ORR_SYMBOL_SIGNAL) {
        uint32_t owner = model->plant->graph->signals.at[symbol->index].owner;
        ORR_EACH(read, &model->plant->operators.at[owner].reads)
            add_causes(model, *read, causes);
    } else if (symbol->kind == ORR_SYMBOL_CONTINUOUS) {
        add_causes(model, orr_continuous_variables(model, &(size_t){0})[symbol->index].rate, causes);
    } else if (symbol->kind == ORR_SYMBOL_EQUATION) {
        add_causes(model, symbol->value, causes);
    }
}

static const char *label(const orr_model *model, const char *name, const orr_symbol *symbol,
                         const char *key) {
    const orr_spec *sources[] = {g_hash_table_lookup(model->labels, name),
                                 g_hash_table_lookup(model->labels, symbol->name), symbol->spec};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (orr_spec_get(sources[i], key))
            return orr_spec_text(orr_spec_get(sources[i], key));
    return NULL;
}

typedef void visitor(const orr_quantity *, void *data);

/* What an alias reads is the value that it stands for. */
static void visit_name(const orr_model *model, const char *name, const orr_symbol *symbol, visitor *visit,
                       void *data) {
    if (!kind_of(symbol))
        return;
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    if (name == symbol->name)
        find_causes(model, symbol, causes);
    else
        g_ptr_array_add(causes, (char *)symbol->name);
    g_ptr_array_add(causes, NULL);
    visit(&(orr_quantity){name, kind_of(symbol), label(model, name, symbol, "unit"),
                          label(model, name, symbol, "note"), label(model, name, symbol, "role"),
                          label(model, name, symbol, "loop"), (const char *const *)causes->pdata},
          data);
}

void orr_model_each_quantity(const orr_model *model, visitor *visit, void *data) {
    ORR_EACH(symbol, &model->symbols)
        visit_name(model, (*symbol)->name, *symbol, visit, data);
    GList *aliases = g_list_sort(g_hash_table_get_keys(model->aliases), (GCompareFunc)g_strcmp0);
    for (const GList *each = aliases; each; each = each->next)
        visit_name(model, each->data, orr_model_find(model, 0, each->data), visit, data);
    g_list_free(aliases);
}
