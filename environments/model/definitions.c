/* Parameters and equations, which are defined when they are first read and so may come in any order. */
#include "environments/model/expression.h"
#include "environments/model/launch_plan.h"
#include "environments/model/plant_part.h"

enum { MOST_DEFINING = 50 }; /* Each open definition may nest ORR_MAX_NESTING deep on the stack. */

/* One that is drawn is read from its cell, and any other is a constant. */
static orr_ref define_parameter(orr_compiler *compiler, orr_symbol *symbol) {
    orr_model *model = compiler->model;
    const char *name = orr_symbol_short_name(model, symbol);
    const orr_formula *formula = orr_compile_fixed(compiler, symbol->scope, name, symbol->spec);
    if (compiler->postponed)
        return ORR_NO_REF;
    double value = 0;
    bool constant = !formula || orr_ir_is_constant(model->ir, formula->value, &value);
    orr_symbol_bind(compiler, symbol, orr_cell_new(orr_compiler_env(compiler, symbol->scope), name, value));
    if (constant)
        return formula ? formula->value : ORR_NO_REF;
    orr_launch_plan_add_initial(compiler, symbol, false, formula);
    return symbol->value;
}

/* What cannot be defined reads as 1, so that its readers report only their own problems. */
static orr_ref define(orr_compiler *compiler, orr_symbol *symbol) {
    orr_ir *ir = compiler->model->ir;
    if (symbol->defining) {
        orr_reject(compiler, symbol->spec, "'%s' is defined in terms of itself, through '%s'", symbol->name,
                   compiler->defining->name);
        return orr_ir_constant(ir, 1);
    }
    if (!compiler->postponed && compiler->depth >= MOST_DEFINING)
        compiler->postponed = symbol;
    if (compiler->postponed)
        return ORR_NO_REF;
    const orr_symbol *outer = compiler->defining, *element = compiler->element;
    compiler->defining = compiler->element = symbol;
    compiler->depth++;
    symbol->defining = true;
    orr_ref value = symbol->kind == ORR_SYMBOL_PARAMETER
                        ? define_parameter(compiler, symbol)
                        : orr_compile(compiler, &(orr_context){symbol->scope, .owner = symbol}, symbol->spec);
    symbol->defining = false;
    compiler->depth--;
    compiler->defining = outer;
    compiler->element = element;
    if (compiler->postponed)
        return ORR_NO_REF;
    symbol->value = value == ORR_NO_REF ? orr_ir_constant(ir, 1) : value;
    return symbol->value;
}

/* A chain of definitions may be longer than the stack is deep: then its far end is defined first. */
static orr_ref define_in_stages(orr_compiler *compiler, orr_symbol *symbol) {
    for (GSList *waiting = g_slist_prepend(NULL, symbol); waiting;) {
        orr_symbol *next = waiting->data;
        next->defining = false;
        define(compiler, next);
        next->defining = compiler->postponed;
        waiting = next->defining ? g_slist_prepend(waiting, g_steal_pointer(&compiler->postponed))
                                 : g_slist_delete_link(waiting, waiting);
    }
    return symbol->value;
}

orr_ref orr_symbol_value(orr_compiler *compiler, orr_symbol *symbol) {
    if (symbol->value != ORR_NO_REF)
        return symbol->value;
    if (symbol->kind == ORR_SYMBOL_PARAMETER || symbol->kind == ORR_SYMBOL_EQUATION)
        return (compiler->depth ? define : define_in_stages)(compiler, symbol);
    if (symbol->kind == ORR_SYMBOL_SETTING)
        orr_plant_expose(compiler, symbol);
    return symbol->value;
}
