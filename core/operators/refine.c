#include "core/operators/refine.h"

#include "core/digraph.h"

/* What a node's value follows: one operator's parameters, or one of these. */
enum { NOTHING = -1, THE_TICK = -2 };

typedef orr_graph_root root;

typedef struct {
    orr_graph *graph;
    bool settling;
    orr_ir *to;
    ORR_ARRAY(int64_t) follows; /* by node of `to` */
    bool *nonfinite;            /* by node of the graph's IR: it may be NaN or infinite */
    uint32_t *state_numbers;
    GHashTable *coefficients; /* a node of `to` -> its coefficient + 1 */
    root current;
} refiner;

static void add_root(GArray *roots, orr_ref *at, uint32_t owner, bool at_start) {
    g_array_append_val(roots, ((root){at, owner, at_start}));
}

static int by_owner(const void *a, const void *b) {
    const root *first = a, *second = b;
    return first->owner == second->owner  ? first->at_start - second->at_start
           : first->owner < second->owner ? -1
                                          : 1;
}

GArray *orr_graph_roots(orr_graph *graph) {
    GArray *roots = g_array_new(false, false, sizeof(root));
    ORR_EACH(step, &graph->steps) {
        add_root(roots, &step->value, step->owner, false);
        const orr_graph_call *call = step->kind == ORR_STEP_CALL ? &graph->calls.at[step->source] : NULL;
        for (uint32_t i = 0; call && i < call->argument_count; i++)
            add_root(roots, (orr_ref *)&call->arguments[i], step->owner, false);
    }
    ORR_EACH(state, &graph->states) {
        add_root(roots, &state->initial, state->owner, true);
        add_root(roots, &state->next, state->owner, false);
        if (state->scatters)
            add_root(roots, &state->scatter, state->owner, true);
    }
    ORR_EACH(line, &graph->lines) {
        add_root(roots, &line->initial, line->owner, true);
        add_root(roots, &line->push, line->owner, false);
        add_root(roots, &line->length, line->owner, false);
    }
    ORR_EACH(fault, &graph->faults) {
        add_root(roots, &fault->fault, fault->owner, false);
    }
    g_array_sort(roots, by_owner);
    return roots;
}

/* Moves the graph to a new IR through `map`, then offers each root to `finish`. */
static void rewrite(refiner *r, orr_ir_mapper map, orr_ref (*finish)(refiner *r, orr_ref ref)) {
    g_autoptr(GArray) roots = orr_graph_roots(r->graph);
    r->to = orr_ir_new_for_lanes();
    r->follows.length = 0;
    g_autofree orr_ref *refs = g_new(orr_ref, roots->len);
    for (uint32_t first = 0, end = 0; first < roots->len; first = end) {
        r->current = g_array_index(roots, root, first);
        for (; end < roots->len && by_owner(&r->current, &g_array_index(roots, root, end)) == 0; end++)
            refs[end] = *g_array_index(roots, root, end).at;
        orr_ir_import(r->to, r->graph->ir, refs + first, end - first, map, r, refs + first);
        for (uint32_t i = first; i < end; i++)
            *g_array_index(roots, root, i).at = finish ? finish(r, refs[i]) : refs[i];
    }
    orr_ir_free(r->graph->ir);
    r->graph->ir = r->to;
}

static int64_t follows(refiner *r, const orr_ir *ir, orr_ref ref) {
    while (r->follows.length <= ref) {
        const orr_node *node = orr_ir_node(ir, r->follows.length);
        int64_t source = NOTHING;
        if (node->op == ORR_OP_LOAD)
            source = node->space == ORR_PLANT_PARAMETER ? (int64_t)r->graph->parameters.at[node->index].owner
                                                        : THE_TICK;
        for (uint32_t i = 0; i < node->arity; i++) {
            int64_t other = r->follows.at[node->arg[i]];
            source = source == NOTHING ? other : other == NOTHING || other == source ? source : THE_TICK;
        }
        *orr_array_push(&r->follows) = source;
    }
    return r->follows.at[ref];
}

/* Which values may be NaN or infinite. States are always finite, and so is whatever an operator derives from
 * parameters in range. Overflow in a sum or product is left out of account. */

static bool may_make_nonfinite(refiner *r, orr_ref ref) {
    const orr_ir *ir = r->graph->ir;
    const orr_node *node = orr_ir_node(ir, ref);
    switch (node->op) {
    case ORR_OP_CONSTANT:
        return !isfinite(node->value);
    case ORR_OP_LOAD:
        return node->space == ORR_PLANT_INPUT ||
               (node->space == ORR_PLANT_PARAMETER && r->graph->parameters.at[node->index].may_be_nan);
    case ORR_OP_DIV:
        return follows(r, ir, node->arg[1]) == THE_TICK;
    case ORR_OP_SQRT:
        return follows(r, ir, ref) == THE_TICK;
    default:
        return node->op > ORR_OP_SELECT && node->op < ORR_OP_CONSTANT && follows(r, ir, ref) == THE_TICK;
    }
}

/* Signals are numbered after the nodes. */
static void find_nonfinite(refiner *r) {
    const orr_graph *graph = r->graph;
    uint32_t nodes = orr_ir_length(graph->ir);
    g_auto(orr_digraph) flow = orr_digraph_new(nodes + graph->signals.length);
    r->nonfinite = g_new0(bool, flow.count);
    for (orr_ref ref = 0; ref < nodes; ref++) {
        const orr_node *node = orr_ir_node(graph->ir, ref);
        r->nonfinite[ref] = may_make_nonfinite(r, ref);
        if (node->op == ORR_OP_LOAD && node->space == ORR_PLANT_SIGNAL)
            orr_digraph_link(&flow, nodes + node->index, ref);
        for (uint32_t i = 0; i < node->arity && node->type == ORR_TYPE_REAL; i++)
            orr_digraph_link(&flow, node->arg[i], ref);
    }
    ORR_EACH(step, &graph->steps) {
        if (step->kind != ORR_STEP_CALL && graph->signals.at[step->signal].may_be_nan)
            orr_digraph_link(&flow,
                             step->kind == ORR_STEP_TAP ? graph->lines.at[step->source].push : step->value,
                             nodes + step->signal);
        for (uint32_t i = 0; step->kind == ORR_STEP_CALL && i < graph->calls.at[step->source].result_count;
             i++)
            r->nonfinite[nodes + step->signal + i] = true;
    }
    orr_digraph_spread(&flow, r->nonfinite);
    for (uint32_t i = 0; i < graph->signals.length; i++)
        graph->signals.at[i].may_be_nan = r->nonfinite[nodes + i];
}

/* Folds abs(x) < inf where x is known to be finite. */
static orr_ref fold_known(void *data, const orr_node *node, const orr_ref *args) {
    refiner *r = data;
    double bound;
    if (node->op == ORR_OP_LOAD && node->space == ORR_PLANT_TIME && r->settling)
        return orr_ir_constant(r->to, 0);
    if (node->op == ORR_OP_LT && orr_ir_is_constant(r->to, args[1], &bound) && bound == INFINITY &&
        orr_ir_node(r->graph->ir, node->arg[0])->op == ORR_OP_ABS && !r->nonfinite[node->arg[0]])
        return orr_ir_flag(r->to, true);
    return ORR_NO_REF;
}

static void drop_unread_states(refiner *r) {
    orr_graph *graph = r->graph;
    g_autoptr(GArray) roots = orr_graph_roots(graph);
    g_autofree orr_ref *refs = g_new(orr_ref, roots->len);
    for (uint32_t i = 0; i < roots->len; i++)
        refs[i] = *g_array_index(roots, root, i).at;
    g_autoptr(GArray) loads = orr_ir_find(graph->ir, refs, roots->len, ORR_OP_LOAD);
    g_autofree bool *is_read = g_new0(bool, graph->states.length);
    for (uint32_t i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(graph->ir, g_array_index(loads, orr_ref, i));
        if (load->space == ORR_PLANT_STATE)
            is_read[load->index] = true;
    }
    r->state_numbers = g_new(uint32_t, graph->states.length);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < graph->states.length; i++) {
        r->state_numbers[i] = kept;
        if (is_read[i] || r->settling) /* a running graph may read more */
            graph->states.at[kept++] = graph->states.at[i];
    }
    graph->states.length = kept;
}

/* The load of a coefficient, if the node is worth one. */
static orr_ref hoisted(refiner *r, orr_ref ref) {
    const orr_node *node = orr_ir_node(r->to, ref);
    if (r->current.at_start || node->arity == 0 || follows(r, r->to, ref) != r->current.owner)
        return ref;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(r->coefficients, GUINT_TO_POINTER(ref)));
    if (number == 0) {
        *orr_array_push(&r->graph->coefficients) =
            (orr_graph_coefficient){r->current.owner, orr_ir_as_real(r->to, ref)};
        number = r->graph->coefficients.length;
        g_hash_table_insert(r->coefficients, GUINT_TO_POINTER(ref), GUINT_TO_POINTER(number));
    }
    orr_ref load = orr_ir_load(r->to, ORR_PLANT_COEFFICIENT, number - 1);
    return node->type == ORR_TYPE_REAL ? load
                                       : orr_ir_binary(r->to, ORR_OP_LT, orr_ir_constant(r->to, 0), load);
}

static orr_ref hoist_operands(void *data, const orr_node *node, const orr_ref *args) {
    refiner *r = data;
    if (node->op == ORR_OP_LOAD && r->current.at_start && node->space == ORR_PLANT_SIGNAL)
        return orr_ir_constant(r->to, 0);
    if (node->op == ORR_OP_LOAD && node->space == ORR_PLANT_STATE)
        return orr_ir_load(r->to, ORR_PLANT_STATE, r->state_numbers[node->index]);
    orr_ref whole = orr_ir_rebuild(r->to, node, args), operands[3];
    if (node->arity == 0 || follows(r, r->to, whole) != THE_TICK)
        return whole;
    for (uint32_t i = 0; i < node->arity; i++)
        operands[i] = hoisted(r, args[i]);
    return orr_ir_rebuild(r->to, node, operands);
}

void orr_graph_refine(orr_graph *graph, bool settling) {
    refiner r = {graph, settling, .coefficients = g_hash_table_new(NULL, NULL)};
    find_nonfinite(&r);
    rewrite(&r, fold_known, NULL);
    drop_unread_states(&r);
    rewrite(&r, hoist_operands, hoisted);
    g_hash_table_unref(r.coefficients);
    g_free(r.follows.at);
    g_free(r.nonfinite);
    g_free(r.state_numbers);
}
