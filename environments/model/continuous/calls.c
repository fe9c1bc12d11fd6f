/* delay() and der(). A call of the first is a hidden continuous variable, and one of the second is the rate
 * written out. */
#include "environments/model/continuous/dynamics.h"
#include "environments/model/extension.h"

#include <orrery/limits.h>

enum { DELAY_COST = 100 }; /* what its two islands count for among the model's operands */

static bool knows(orr_compiler *compiler, const orr_context *context, const char *name) {
    if (!g_str_equal(name, "delay") && !g_str_equal(name, "der"))
        return false;
    const orr_symbol *symbol = orr_model_find(compiler->model, context->scope, name);
    return !symbol || symbol->kind != ORR_SYMBOL_TABLE;
}

static orr_ref call_der(orr_compiler *compiler, const orr_context *context, orr_call *call) {
    orr_model *model = compiler->model;
    orr_ref argument = orr_call_takes(call, "x", 1) ? orr_call_argument(call, 0) : ORR_NO_REF;
    if (argument == ORR_NO_REF)
        return argument;
    const orr_symbol *read = orr_loaded_symbol(model, orr_ir_node(model->ir, argument));
    orr_continuous_variable *variable =
        read && read->kind == ORR_SYMBOL_CONTINUOUS ? &model->continuous->variables.at[read->index] : NULL;
    if (!variable || variable->kind != ORR_VARIABLE_INTEGRATED ||
        orr_spec_code(orr_spec_get(read->spec, "rate"), ORR_CODE_RATES))
        return orr_call_fail(
            call, "der(x) needs the name of a variable under `continuous`, whose rate is an expression");
    if (variable->compiling)
        return orr_call_fail(
            call,
            "the rate of '%s' is defined in terms of itself; declare it under `unknowns`, and "
            "give that as the rate",
            read->name);
    if (model->continuous->deriving == ORR_MAX_DER_NESTING)
        return orr_call_fail(
            call, "calls of der() are nested more than %d deep; declare '%s' before what reads its rate",
            ORR_MAX_DER_NESTING, read->name);
    variable->derived = true;
    /* A rate means itself by its own name, unlike a definition, so a copy stands for it here. */
    const orr_symbol *outer = compiler->defining, *element = compiler->element, copy = *read;
    compiler->defining = &copy;
    compiler->element = read;
    model->continuous->deriving++;
    orr_ref rate = orr_continuous_rate(compiler, model->symbols.at[read->number]);
    model->continuous->deriving--;
    compiler->defining = outer;
    compiler->element = element;
    return context->owner ? rate : orr_blend_observe(compiler, read, rate);
}

/* Whether it reads no locals, draws nothing, and reads only cells of these kinds, or with `timed` the clock.
 */
static bool reads_only(const orr_model *model, orr_ref value, unsigned kinds, bool timed) {
    g_autoptr(GArray) nodes = orr_ir_reach(model->ir, &value, 1);
    for (uint32_t i = 0; i < nodes->len; i++) {
        const orr_node *node = orr_ir_node(model->ir, g_array_index(nodes, orr_ref, i));
        const orr_symbol *read = orr_loaded_symbol(model, node);
        if (node->op == ORR_OP_DRAW || node->op == ORR_OP_FETCH ||
            (node->op == ORR_OP_LOAD &&
             !(node->space == ORR_SPACE_CELL && (read ? kinds & 1U << read->kind : timed))))
            return false;
    }
    return true;
}

static orr_symbol *declare_delay(orr_compiler *compiler, uint32_t scope, const char *spelling,
                                 orr_place place) {
    orr_model *model = compiler->model;
    orr_spec *label = orr_model_own(model, orr_spec_new(), (GDestroyNotify)orr_spec_free);
    orr_spec_set(label, "hidden", "true");
    orr_spec_locate(label, place, place);
    g_autofree char *name = g_strdup_printf("delay(%.64s)", spelling ?: "..."),
                    *numbered = g_strdup_printf("%s#%u", name, model->continuous->delays.length + 1);
    bool is_taken = orr_model_symbol_named(model, orr_full_name(compiler, scope, name));
    orr_symbol *symbol =
        orr_declare(compiler, scope, is_taken ? numbered : name, ORR_SYMBOL_CONTINUOUS, label);
    if (symbol)
        g_hash_table_insert(model->labels, (char *)symbol->name, label);
    return symbol;
}

static orr_ref add_delay(orr_compiler *compiler, uint32_t scope, orr_delay_plan plan, orr_ref dead_time,
                         const char *spelling, orr_place place) {
    struct orr_continuous_model *self = compiler->model->continuous;
    g_autofree char *key = g_strdup_printf("%u %p %u", plan.source, (void *)plan.equation, dead_time);
    self->delay_symbols = self->delay_symbols ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    orr_symbol *symbol = g_hash_table_lookup(self->delay_symbols, key);
    if (symbol)
        return symbol->value;
    compiler->written_out += DELAY_COST;
    if (!(symbol = declare_delay(compiler, scope, spelling, place)))
        return orr_ir_constant(compiler->model->ir, 1);
    const orr_formula *length = orr_formula_new(compiler, dead_time, place);
    uint32_t cell =
        orr_cell_new(orr_compiler_env(compiler, scope), orr_symbol_short_name(compiler->model, symbol), 0);
    orr_continuous_add(compiler, symbol, cell, ORR_VARIABLE_DELAYED)->dead_time = length;
    plan.variable = symbol->index;
    *orr_array_push(&self->delays) = plan;
    g_hash_table_insert(self->delay_symbols, g_steal_pointer(&key), symbol);
    return symbol->value;
}

/* An equation may read its own past, so one that is named is left until all are defined. */
static orr_ref call_delay(orr_compiler *compiler, uint32_t scope, orr_call *call) {
    const orr_model *model = compiler->model;
    if (!orr_call_takes(call, "x, dead_time", 2))
        return ORR_NO_REF;
    g_autofree char *spelling = orr_call_spelling(call, 0);
    orr_symbol *named = spelling ? orr_model_find(model, scope, spelling) : NULL;
    orr_delay_plan plan = {.source = ORR_NO_REF,
                           .equation = named && named->kind == ORR_SYMBOL_EQUATION ? named : NULL};
    if (!plan.equation && (plan.source = orr_call_argument(call, 0)) == ORR_NO_REF)
        return ORR_NO_REF;
    orr_ref dead_time = orr_call_argument(call, 1);
    double length = 1;
    if (dead_time == ORR_NO_REF || compiler->postponed)
        return ORR_NO_REF;
    if (!reads_only(model, dead_time, ORR_KIND(PARAMETER), false))
        return orr_call_fail(call,
                             "the dead time of delay() must be fixed for a run: use numbers and parameters");
    if (orr_ir_is_constant(model->ir, dead_time, &length) && !(length >= 0 && length < INFINITY))
        return orr_call_fail(call, "the dead time of delay() must be 0 or more, and finite, not %g", length);
    if (length == 0)
        return plan.equation ? orr_call_argument(call, 0) : plan.source;
    if (!plan.equation && reads_only(model, plan.source, ORR_KIND(PARAMETER), false))
        return plan.source;
    if (!plan.equation && !reads_only(model, plan.source, ~0U, true))
        return orr_call_fail(call, "delay() cannot follow a local, a draw or an index that changes; put it "
                                   "in a variable or an equation");
    return add_delay(compiler, scope, plan, dead_time, spelling, orr_call_place(call));
}

static orr_ref call_either(orr_compiler *compiler, const orr_context *context, orr_call *call) {
    if (!compiler->model->continuous || compiler->model->outputs)
        return orr_call_fail(call, "%s() cannot be used here; give it a name under `equations`", call->name);
    return g_str_equal(call->name, "der") ? call_der(compiler, context, call)
                                          : call_delay(compiler, context->scope, call);
}

const orr_extension orr_continuous_extension = {knows, call_either, .observe = orr_blend_observe};

static const orr_rhs *trace_of(orr_model *model, const orr_symbol *symbol, orr_ref value) {
    const char *name = symbol->name;
    return orr_rhs_of_rates(&model->continuous->rhs_set,
                            &(orr_rhs_source){name, orr_spec_place(symbol->spec), .states = 1,
                                              .outputs = &value, .names = &name, .algebraic = true});
}

void orr_calls_finish(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    struct orr_continuous_model *self = model->continuous;
    ORR_EACH(plan, &self->delays) {
        orr_continuous_variable *variable = &self->variables.at[plan->variable];
        orr_ref source = orr_ir_as_real(model->ir, plan->equation ? plan->equation->value : plan->source);
        variable->source = orr_formula_new(compiler, source, orr_spec_place(variable->symbol->spec));
        plan->recorder = trace_of(model, variable->symbol, source);
        plan->player = trace_of(model, variable->symbol, orr_ir_constant(model->ir, 0));
    }
    ORR_EACH(work, &self->works) {
        for (uint32_t i = 0; work->rates && i < work->rates->feeds.length; i++) {
            const orr_symbol *fed = model->by_cell.at[work->rates->feeds.at[i]];
            if (self->variables.at[fed->index].derived)
                orr_error_add(compiler->error, ORR_ERROR_SCENARIO, work->rates->place,
                              "this work adds to the rate of '%s', which der() would leave out; "
                              "have the process set a variable that the rate reads",
                              fed->name);
        }
    }
}
