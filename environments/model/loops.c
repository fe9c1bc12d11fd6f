#include "environments/model/loops.h"

#include "environments/model/views.h"
#include "environments/scenario/roles.h"

#include <orrery/limits.h>

static orr_symbol *input_of(const orr_model *model, const orr_symbol *signal, const char *port) {
    const char *name = orr_spec_text(orr_spec_get(orr_spec_get(signal->spec, "inputs"), port));
    return name ? orr_model_find(model, signal->scope, name) : NULL;
}

/* For a loop whose true value has no label of that loop, as when two loops share it. */
static orr_symbol *upstream_of(const orr_model *model, const orr_symbol *controller) {
    orr_symbol *signal = input_of(model, controller, "pv");
    for (unsigned hops = 0; signal && orr_is_observation(signal->spec) && hops < ORR_MAX_NESTING; hops++)
        signal = input_of(model, signal, "u");
    return signal;
}

/* From each loop's name to the first name that is labelled as its true value. */
static GHashTable *true_values(const orr_model *model) {
    GHashTable *found = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, model->labels);
    for (void *name, *label; g_hash_table_iter_next(&each, &name, &label);) {
        const char *loop = orr_spec_text(orr_spec_get(label, "loop"));
        if (loop && orr_spec_says(label, "role", "true") &&
            g_strcmp0(name, g_hash_table_lookup(found, loop) ?: name) <= 0)
            g_hash_table_insert(found, (char *)loop, name);
    }
    return found;
}

GArray *orr_model_loops(const orr_model *model) {
    GArray *loops = g_array_new(false, false, sizeof(orr_loop));
    g_autoptr(GHashTable) regulated = true_values(model);
    ORR_EACH(each, &model->symbols) {
        orr_symbol *symbol = *each;
        if (symbol->kind != ORR_SYMBOL_SIGNAL || !orr_spec_says(symbol->spec, "op", "pid"))
            continue;
        const char *name = orr_label_of(model, symbol->name, symbol, "loop") ?: symbol->name;
        const char *labelled = g_hash_table_lookup(regulated, name);
        orr_loop loop = {name, symbol, input_of(model, symbol, "sp"),
                         labelled ? orr_model_find(model, 0, labelled) : upstream_of(model, symbol)};
        g_array_append_val(loops, loop);
    }
    return loops;
}
