/* The public look-ups in a model's tables. */
#include "core/ir/table_index.h"
#include "environments/model/tables.h"

#include <orrery/table.h>

struct orr_lookup {
    orr_model *model;
    orr_program *program;
    size_t arity;
};

orr_lookup *orr_lookup_new(orr_model *model, const char *name, GError **error) {
    const orr_table *table = model && name ? orr_model_find_table(model, 0, name) : NULL;
    const char *flaw = table ? orr_table_look_up_flaw(table) : "there is no such table";
    if (flaw) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "'%s' cannot be looked up: %s", name ?: "", flaw);
        return NULL;
    }
    g_autoptr(orr_ir) ir = orr_ir_new();
    size_t arity = orr_table_arity(table);
    g_autofree orr_ref *inputs = g_new(orr_ref, arity);
    for (uint32_t i = 0; i < arity; i++)
        inputs[i] = orr_ir_load(ir, ORR_SPACE_LOCAL, i);
    orr_ref value = orr_table_look_up(ir, table, inputs, orr_ir_flag(ir, true), &(const char *){NULL});
    return g_memdup2(&(orr_lookup){orr_model_ref(model), orr_program_new(ir, &value, 1), arity},
                     sizeof(orr_lookup));
}

double orr_lookup_value(const orr_lookup *lookup, const double *inputs, size_t count, GError **error) {
    if (count != lookup->arity) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "this look-up takes %zu inputs, not %zu",
                      lookup->arity, count);
        return NAN;
    }
    orr_inputs reads = {.space[ORR_SPACE_LOCAL] = inputs};
    double value = orr_program_value(lookup->program, &reads);
    if (reads.fault)
        orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE, "%s", reads.fault);
    return value;
}

void orr_lookup_free(orr_lookup *lookup) {
    if (!lookup)
        return;
    orr_program_free(lookup->program);
    orr_model_unref(lookup->model);
    g_free(lookup);
}
