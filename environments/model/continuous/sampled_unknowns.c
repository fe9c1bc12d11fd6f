/* The plant is given the unknowns before a tick, but they may follow signals that change on it. Those are
 * solved for again inside the tick, so that an operator reads an unknown as it would an equation. */
#include "core/digraph.h"
#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "ode/rhs/root_finder.h"

#include <string.h>

/* The arguments are the time, the unknowns as they were, their bounds, and what the equations read. */
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of every call
static void solve(const orr_graph_call *call, const double *arguments, double *results, double *memory) {
    (void)memory;
    size_t count = call->result_count;
    const double *before = arguments + 1, *bounds = before + count;
    memcpy(results, before, count * sizeof *results);
    orr_root_finder_solve(call->context, arguments[0], bounds + 2 * count, bounds, results);
}

static orr_motion holds(G_GNUC_UNUSED const void *host, G_GNUC_UNUSED uint32_t cell) {
    return ORR_HOLDS;
}

static void free_set(void *set) {
    orr_rhs_set_clear(set);
    g_free(set);
}

static orr_ref bound_of(orr_ir *ir, const orr_formula *bound, double otherwise) {
    return bound ? orr_ir_as_real(ir, bound->value) : orr_ir_constant(ir, otherwise);
}

static const orr_root_finder *finder_for(orr_model *model, const orr_rhs *rhs, const uint32_t *members) {
    orr_solver_options tightest = {.rtol = INFINITY, .atol = INFINITY};
    for (uint32_t i = 0; i < rhs->shape.states; i++) {
        const orr_solver_options *options =
            &model->continuous->solvers.at[model->continuous->variables.at[members[i]].symbol->scope].options;
        tightest.rtol = MIN(tightest.rtol, options->rtol);
        tightest.atol = MIN(tightest.atol, options->atol);
    }
    return orr_model_own(model, orr_root_finder_new(rhs, &tightest), (GDestroyNotify)orr_root_finder_free);
}

/* For variables that are unknowns, and must be solved for together. */
static void add_system(orr_compiler *compiler, const uint32_t *members, uint32_t count, const bool *follows) {
    orr_model *model = compiler->model;
    const orr_continuous_variable *variables = model->continuous->variables.at;
    g_autofree orr_ref *own = g_new(orr_ref, count), *residuals = g_new(orr_ref, count);
    g_autofree const char **names = g_new(const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        own[i] = orr_ir_load(model->ir, ORR_SPACE_CELL, variables[members[i]].symbol->cell);
        residuals[i] =
            orr_blend_in_tick(compiler, variables[members[i]].symbol, variables[members[i]].rate, follows);
        names[i] = variables[members[i]].symbol->name;
    }
    orr_rhs_set *set = orr_model_own(model, g_new(orr_rhs_set, 1), free_set);
    *set = (orr_rhs_set){model->ir, &model->program_cache, holds};
    const orr_rhs *rhs =
        orr_rhs_of_rates(set, &(orr_rhs_source){*names, ORR_NOWHERE, own, count, .outputs = residuals,
                                                .names = names, .is_implicit = true});
    uint32_t length = 1 + 3 * count + rhs->reads.length;
    g_autofree orr_ref *arguments = g_new(orr_ref, length);
    orr_ref *next = arguments;
    *next++ = orr_ir_load(model->ir, ORR_SPACE_CELL, 0);
    for (uint32_t i = 0; i < count; i++)
        *next++ = own[i];
    for (uint32_t i = 0; i < count; i++) {
        *next++ = bound_of(model->ir, variables[members[i]].lo, -INFINITY);
        *next++ = bound_of(model->ir, variables[members[i]].hi, INFINITY);
    }
    ORR_EACH(cell, &rhs->reads)
        *next++ = orr_ir_load(model->ir, ORR_SPACE_CELL, *cell);
    orr_plant_renew(
        compiler, own,
        (orr_graph_call){*names, solve, finder_for(model, rhs, members), arguments, length, count});
}

/* Links each unknown with those that its equation reads, both ways, and marks those that read a signal. */
static void link_unknowns(const orr_model *model, orr_digraph *needs, orr_digraph *moves, bool *follows) {
    const orr_continuous_variable *variables = model->continuous->variables.at;
    for (uint32_t i = 0; i < needs->count; i++) {
        if (variables[i].kind != ORR_VARIABLE_UNKNOWN)
            continue;
        g_autoptr(GArray) loads = orr_ir_find(model->ir, &variables[i].rate, 1, ORR_OP_LOAD);
        for (uint32_t k = 0; k < loads->len; k++) {
            const orr_symbol *read =
                orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, k)));
            follows[i] |= read && read->kind == ORR_SYMBOL_SIGNAL;
            if (read && read->kind == ORR_SYMBOL_CONTINUOUS &&
                variables[read->index].kind == ORR_VARIABLE_UNKNOWN) {
                orr_digraph_link(needs, i, read->index);
                orr_digraph_link(moves, read->index, i);
            }
        }
    }
}

void orr_unknowns_join_plant(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    uint32_t count = model->continuous->variables.length;
    if (!model->plant || !count)
        return;
    g_auto(orr_digraph) needs = orr_digraph_new(count), moves = orr_digraph_new(count);
    g_autofree bool *follows = g_new0(bool, count), *is_read = g_new(bool, count);
    link_unknowns(model, &needs, &moves, follows);
    for (uint32_t i = 0; i < count; i++)
        is_read[i] = g_hash_table_contains(model->plant->input_of_cell,
                                           GUINT_TO_POINTER(model->continuous->variables.at[i].symbol->cell));
    orr_digraph_spread(&moves, follows);
    orr_digraph_spread(&needs, is_read);
    orr_blends_join_plant(compiler, follows);
    g_autofree uint32_t *component = g_new(uint32_t, count), *order = g_new(uint32_t, count);
    orr_digraph_components(&needs, component, order);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && component[order[end]] == component[order[first]])
            end++;
        if (follows[order[first]] && is_read[order[first]])
            add_system(compiler, order + first, end - first, follows);
    }
}
