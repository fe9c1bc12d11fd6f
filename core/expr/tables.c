/* The calls that read a scenario's tables. */
#include "core/expr/calls.h"
#include "core/ir/table_index.h"

/* A look-up may read two rows along each input, and each counts as so many terms. */
enum { CORNER_COST = 16 };

/* A table whose problem has been reported reads as 1, so that its users report only their own. */
static orr_ref complain(orr_call *call, const char *name, const char *flaw) {
    return *flaw ? orr_call_fail(call, "table '%s' cannot be looked up: %s", name, flaw)
                 : orr_ir_constant(call->translator->ir, 1);
}

orr_ref orr_call_look_up(orr_call *call, const orr_table *table) {
    if (orr_table_look_up_flaw(table))
        return complain(call, call->name, orr_table_look_up_flaw(table));
    if (!orr_call_takes(call, orr_table_parameters(table), (unsigned)orr_table_arity(table)))
        return ORR_NO_REF;
    g_autofree orr_ref *inputs = g_new(orr_ref, call->count);
    for (unsigned i = 0; i < call->count; i++) {
        const orr_set *set = orr_table_set(table, i);
        inputs[i] = set ? orr_call_argument_in(call, i, set) : orr_call_argument(call, i);
    }
    if (table->index && !orr_translator_spend(call->translator, (size_t)CORNER_COST << call->count))
        return ORR_NO_REF;
    const char *fault = NULL;
    orr_ref value = orr_table_look_up(call->translator->ir, table, inputs,
                                      orr_translator_use_guard(call->translator), &fault);
    return fault ? orr_call_fail(call, "%s", fault) : value;
}

typedef orr_ref (*table_draw)(orr_call *call, const char *name, const orr_table *table);

static orr_ref draw_from_table(orr_call *call, unsigned most_arguments, table_draw draw) {
    g_autofree char *name = call->count && call->count <= most_arguments ? orr_call_spelling(call, 0) : NULL;
    if (!name)
        return orr_call_fail(call, "%s() takes the name of a table%s", call->name,
                             most_arguments > 1 ? ", and may take a factor" : "");
    const orr_table *table = orr_scope_table(call->translator->scope, name);
    if (!table)
        return orr_call_complain_unknown(call, "table", name);
    if (table->flaw)
        return complain(call, name, table->flaw);
    if (table->index)
        return orr_call_fail(call, "%s() needs a table with an x, but '%s' has a key or a grid", call->name,
                             name);
    return table->nonnegative ? draw(call, name, table)
                              : orr_call_fail(call, "%s(%s) needs every y to be 0 or more", call->name, name);
}

static orr_ref draw_value(orr_call *call, const char *name, const orr_table *table) {
    orr_ir *ir = call->translator->ir;
    if (table->weight[table->count - 1] == 0)
        return orr_call_fail(call, "empirical(%s) needs every y to be 0 or more, and one to be above 0",
                             name);
    orr_ref unit[] = {orr_ir_constant(ir, 0), orr_ir_constant(ir, 1)};
    orr_ref share = orr_call_draw(call, &orr_distributions(NULL)[ORR_UNIFORM], unit, 2);
    return orr_ir_table(ir, table, ORR_TABLE_SAMPLE, share, share);
}

static orr_ref draw_gap(orr_call *call, const char *name, const orr_table *table) {
    const orr_expr_scope *scope = call->translator->scope;
    orr_ref one = orr_ir_constant(scope->ir, 1), factor = call->count > 1 ? orr_call_argument(call, 1) : one;
    double constant = 0;
    if (orr_ir_is_constant(scope->ir, factor, &constant) && !(constant >= 0 && constant < INFINITY))
        return orr_call_fail(call, "arrivals(table, factor) needs a finite factor >= 0");
    if (table->lacks_per)
        return orr_call_fail(call,
                             "the rates in table '%s' could count in any unit of time; give the table "
                             "per: 1h, or whichever unit they count in%s",
                             name, table->title ? ", and no y" : "");
    if (orr_table_look_up_flaw(table))
        return complain(call, name, orr_table_look_up_flaw(table));
    orr_ref now = scope->resolve ? scope->resolve(scope->data, "time") : ORR_NO_REF;
    if (now == ORR_NO_REF)
        return orr_call_fail(call, "arrivals() needs the time, which cannot be read here");
    orr_ref mean = orr_ir_div(scope->ir, one, factor);
    orr_ref area = orr_call_draw(call, &orr_distributions(NULL)[ORR_EXPONENTIAL], &mean, 1);
    return orr_ir_table(scope->ir, table, ORR_TABLE_GAP, now, area);
}

orr_ref orr_call_empirical(orr_call *call) {
    return draw_from_table(call, 1, draw_value);
}

orr_ref orr_call_arrivals(orr_call *call) {
    return draw_from_table(call, 2, draw_gap);
}
