#include "environments/model/conditions/conditions.h"

#include "environments/model/conditions/gates.h"
#include "environments/model/continuous/continuous.h"

static const orr_symbol *signal_loaded(const orr_model *model, orr_ref ref) {
    const orr_symbol *symbol = orr_loaded_symbol(model, orr_ir_node(model->ir, ref));
    return symbol && symbol->kind == ORR_SYMBOL_SIGNAL ? symbol : NULL;
}

/* What the operand of a comparison is compared with, if no signal moves that. */
static const orr_formula *level_for(orr_compiler *compiler, const orr_node *node, uint32_t operand,
                                    orr_place place) {
    if (node->op != ORR_OP_LT && node->op != ORR_OP_LE && node->op != ORR_OP_EQ && node->op != ORR_OP_NE)
        return NULL;
    const orr_formula *level = orr_formula_new(compiler, node->arg[1 - operand], place);
    return level->pull_count ? NULL : level;
}

static void find_readings(orr_compiler *compiler, orr_test *test) {
    const orr_model *model = compiler->model;
    g_autoptr(GArray) reached = orr_ir_reach(model->ir, &test->truth->value, 1);
    for (unsigned i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(model->ir, g_array_index(reached, orr_ref, i));
        const orr_symbol *read = orr_loaded_symbol(model, node);
        if (read && read->kind == ORR_SYMBOL_VARIABLE && test->guard == ORR_NO_INDEX)
            test->guard = orr_guard_compile(compiler, test->truth->value, test->source);
        if (read && read->kind != ORR_SYMBOL_PARAMETER)
            *orr_array_push(&test->cells) = read->cell;
        for (uint32_t operand = 0; operand < node->arity; operand++) {
            const orr_symbol *signal = signal_loaded(model, node->arg[operand]);
            if (signal)
                *orr_array_push(&test->edges) =
                    (orr_edge){signal->cell, level_for(compiler, node, operand, test->truth->place)};
        }
    }
}

uint32_t orr_filter_new(orr_compiler *compiler, orr_ref truth, const orr_spec *text, uint32_t item_slot,
                        uint32_t fields) {
    if (truth == ORR_NO_REF)
        return ORR_NO_INDEX;
    truth = orr_ir_as_bool(compiler->model->ir, truth);
    orr_test test = {orr_formula_new(compiler, truth, orr_spec_place(text)), text, ORR_NO_INDEX,
                     .item_slot = item_slot, .fields = fields};
    if (orr_continuous_moves(compiler, truth))
        test.guard = orr_guard_compile(compiler, truth, text);
    else
        find_readings(compiler, &test);
    if (test.cells.length || fields)
        test.gates = orr_gates_find(compiler->model, &test);
    *orr_array_push(&compiler->model->tests) = test;
    return compiler->model->tests.length - 1;
}

uint32_t orr_condition_new(orr_compiler *compiler, orr_ref truth, const orr_spec *text) {
    return orr_filter_new(compiler, truth, text, 0, 0);
}

uint32_t orr_compile_condition(orr_compiler *compiler, const orr_context *context, const orr_spec *text) {
    orr_context drawless = *context;
    drawless.site = NULL;
    return orr_condition_new(compiler, orr_compile(compiler, &drawless, text), text);
}
