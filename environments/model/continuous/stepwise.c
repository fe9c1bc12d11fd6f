#include "environments/model/continuous/stepwise.h"

#include "environments/model/continuous/dynamics.h"

/* A group is worked out whole at each change, whereas the solver traces a long sum in parts. */
enum { MOST_CELLS = 127 };

/* The cells that a family's recorded equations read, or NULL unless they are all stepwise. Quantiles and
 * histograms are left to the solver. */
static GBytes *cells_of(const orr_model *model, const orr_family *family) {
    g_autofree orr_ref *values = g_new(orr_ref, family->traced);
    for (uint32_t i = 0; i < family->traced; i++) {
        if (family->equations.at[i]->weighed)
            return NULL;
        values[i] = family->equations.at[i]->value;
    }
    g_autoptr(GArray) loads = orr_ir_find(model->ir, values, family->traced, ORR_OP_LOAD);
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *read =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (!read || !(1U << read->kind & (ORR_KIND(PARAMETER) | ORR_KIND(VARIABLE) | ORR_KIND(READING))))
            return NULL;
        if (read->kind != ORR_SYMBOL_PARAMETER)
            g_array_append_val(cells, read->cell);
    }
    return cells->len <= MOST_CELLS ? g_bytes_new(cells->data, cells->len * sizeof(uint32_t)) : NULL;
}

static void add_group(orr_model *model, orr_stepwise_plan *plan, GBytes *cells, const GPtrArray *families) {
    size_t size = g_bytes_get_size(cells);
    orr_stepwise_group group = {.cells = orr_arena_move(&model->program_cache.arena,
                                                        g_memdup2(g_bytes_get_data(cells, NULL), size), size),
                                .cell_count = size / sizeof(uint32_t),
                                .first = plan->equations.length};
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(orr_ref));
    for (unsigned i = 0; i < families->len; i++) {
        const orr_family *family = families->pdata[i];
        plan->places[family->number] = 1 + plan->equations.length;
        for (uint32_t k = 0; k < family->traced; k++) {
            orr_ref value = orr_ir_as_real(model->ir, family->equations.at[k]->value);
            g_array_append_val(values, value);
            *orr_array_push(&plan->equations) = family->equations.at[k];
        }
    }
    plan->families += families->len;
    group.count = values->len;
    group.program =
        orr_program_cache_get(&model->program_cache, model->ir, (void *)values->data, values->len);
    *orr_array_push(&plan->groups) = group;
}

void orr_stepwise_compile(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    g_autoptr(GHashTable) by_cells = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    ORR_EACH(family, &model->continuous->families) {
        g_autoptr(GBytes) cells = (*family)->rhs ? cells_of(model, *family) : NULL;
        if (cells && !g_hash_table_contains(by_cells, cells)) {
            g_hash_table_insert(by_cells, g_bytes_ref(cells), g_ptr_array_new());
            g_ptr_array_add(in_order, cells);
        }
        if (cells)
            g_ptr_array_add(g_hash_table_lookup(by_cells, cells), *family);
    }
    if (!in_order->len)
        return;
    orr_stepwise_plan *plan = orr_model_take(model, orr_stepwise_plan, 1);
    plan->places = orr_model_take(model, uint32_t, model->continuous->traces);
    for (unsigned i = 0; i < in_order->len; i++)
        add_group(model, plan, in_order->pdata[i], g_hash_table_lookup(by_cells, in_order->pdata[i]));
    orr_arena_adopt(&model->program_cache.arena, &plan->groups);
    orr_arena_adopt(&model->program_cache.arena, &plan->equations);
    model->stepwise = plan;
}
