/* Makes formulas from values of the model's IR. */
#include "environments/model/expression.h"

enum { PULLED = ORR_KIND(SIGNAL) | ORR_KIND(CONTINUOUS) | ORR_KIND(EQUATION) /* its blend */ };

/* Gives how many cells it added. */
static uint32_t list_cells(const orr_model *model, const GArray *loads, unsigned kinds, uint32_t *cells) {
    uint32_t count = 0;
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *symbol =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (symbol && kinds & 1U << symbol->kind)
            cells[count++] = symbol->cell;
    }
    return count;
}

const orr_formula *orr_formula_of_all(orr_compiler *compiler, const orr_ref *values, size_t count,
                                      orr_place place) {
    orr_model *model = compiler->model;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, values, count, ORR_OP_LOAD);
    orr_formula *formula = orr_model_take(model, orr_formula, 1);
    uint32_t *cells = orr_model_take(model, uint32_t, loads->len);
    uint32_t pulled = list_cells(model, loads, PULLED, cells);
    *formula =
        (orr_formula){orr_program_cache_get(&model->program_cache, model->ir, values, count), cells, pulled,
                      list_cells(model, loads, ORR_KIND(VARIABLE), cells + pulled),           place, *values};
    return formula;
}

const orr_formula *orr_formula_new(orr_compiler *compiler, orr_ref value, orr_place place) {
    return value == ORR_NO_REF ? NULL : orr_formula_of_all(compiler, &value, 1, place);
}
