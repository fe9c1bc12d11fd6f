/* Lowering a diagram to a graph. */
#include "core/operators/builder.h"
#include "core/operators/refine.h"

void orr_graph_free(orr_graph *graph) {
    if (!graph)
        return;
    void *arrays[] = {graph->operators.at, graph->signals.at, graph->parameters.at, graph->coefficients.at,
                      graph->states.at,    graph->lines.at,   graph->noises.at,     graph->calls.at,
                      graph->steps.at,     graph->faults.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_ptr_array_unref(graph->owned);
    orr_ir_free(graph->ir);
    g_free(graph);
}

bool orr_graph_check_parameter(const orr_graph *graph, uint32_t parameter, double value, bool running,
                               GError **error) {
    const orr_graph_parameter *p = &graph->parameters.at[parameter];
    const orr_graph_operator *owner = &graph->operators.at[p->owner];
    orr_error_code code = running ? ORR_ERROR_RUN : ORR_ERROR_SCENARIO;
    if (running && p->frozen)
        return orr_error_add(error, code, owner->place, "'%s' cannot be set: %s", p->name, p->frozen);
    g_autofree char *problem = orr_range_problem(p, value);
    return !problem || orr_error_add(error, code, owner->place, "'%s' %s, and cannot be %g%s%s", p->name,
                                     problem, value, p->remedy ? "; " : "", p->remedy ?: "");
}

static const char *kept_copy(orr_graph *graph, const char *name) {
    return orr_keep_alive(graph->owned, g_strdup(name));
}

static void add_parameter(orr_graph *graph, const orr_setting *setting) {
    orr_graph_parameter parameter = orr_key_range(setting->key);
    parameter.name = kept_copy(graph, setting->name);
    parameter.owner = setting->owner;
    parameter.value = setting->value.kind == ORR_VALUE_CONSTANT ? setting->value.constant : 0;
    if (setting->key->shape & ORR_KEY_FIXED || setting->key->choices)
        parameter.frozen = "it shapes the plant";
    if (setting->value.kind == ORR_VALUE_LIVE)
        parameter.frozen = "it follows an expression; set what that reads instead";
    *orr_array_push(&graph->parameters) = parameter;
}

static orr_turn turn_at(orr_turn turn, double stretch) {
    uint32_t period = (uint32_t)CLAMP(ceil(turn.period / stretch * (1 - 1e-12)), 1, INT32_MAX);
    return (orr_turn){period, (uint32_t)fmod(floor(turn.phase / stretch), period)};
}

static void add_operator(orr_graph *graph, const orr_diagram *diagram, const orr_block *block) {
    uint32_t owner = graph->operators.length;
    *orr_array_push(&graph->operators) = (orr_graph_operator){kept_copy(graph, block->name),
                                                              block->type.name,
                                                              block->place,
                                                              turn_at(block->turn, graph->dt / diagram->dt),
                                                              block->settings,
                                                              .signal = block->signals.first};
    for (uint32_t i = 0; i < block->signals.count; i++)
        *orr_array_push(&graph->signals) = (orr_graph_signal){
            kept_copy(graph, diagram->signals.at[block->signals.first + i]), owner, .may_be_nan = true};
    for (uint32_t i = 0; i < block->settings.count; i++)
        add_parameter(graph, &diagram->settings.at[block->settings.first + i]);
}

static void extend(orr_span *span, uint32_t index) {
    if (span->count++ == 0)
        span->first = index;
}

static void index_by_owner(orr_graph *graph) {
    for (uint32_t i = 0; i < graph->states.length; i++)
        extend(&graph->operators.at[graph->states.at[i].owner].states, i);
    for (uint32_t i = 0; i < graph->coefficients.length; i++)
        extend(&graph->operators.at[graph->coefficients.at[i].owner].coefficients, i);
}

static uint32_t count_inputs(const orr_ir *ir) {
    uint32_t count = 0;
    for (orr_ref ref = 0; ref < orr_ir_length(ir); ref++) {
        const orr_node *node = orr_ir_node(ir, ref);
        if (node->op == ORR_OP_LOAD && node->space == ORR_PLANT_INPUT)
            count = MAX(count, node->index + 1);
    }
    return count;
}

static orr_graph *lower(const orr_diagram *diagram, orr_lowering how, bool *in_cycle, GError **error) {
    g_autoptr(orr_graph) graph = g_new(orr_graph, 1);
    *graph = (orr_graph){how.coarse_dt ? how.coarse_dt : diagram->dt, orr_ir_new_for_lanes(),
                         count_inputs(diagram->ir), .owned = g_ptr_array_new_with_free_func(g_free)};
    ORR_EACH(block, &diagram->blocks) {
        add_operator(graph, diagram, block);
    }
    g_autoptr(GHashTable) trees = orr_formula_trees_new();
    for (uint32_t i = 0; i < diagram->blocks.length; i++)
        orr_build_block(&(orr_builder){diagram, &diagram->blocks.at[i], graph, graph->ir, i,
                                       orr_graph_turn(graph, i).period * graph->dt, how.settling, in_cycle[i],
                                       how.span ?: INFINITY, trees});
    if (diagram->renewals.length && !how.settling)
        orr_graph_renew(graph, diagram);
    orr_graph_refine(graph, how.settling);
    index_by_owner(graph);
    return orr_graph_order(graph, in_cycle, error) ? g_steal_pointer(&graph) : NULL;
}

/* A delay whose dead time varies may be shorter than a step, and then passes its input on at once. Only
 * where that closes a cycle is it held to at least a step. */
orr_graph *orr_diagram_lower(const orr_diagram *diagram, orr_lowering how, GError **error) {
    g_autofree bool *in_cycle = g_new0(bool, diagram->blocks.length);
    orr_graph *graph = lower(diagram, how, in_cycle, NULL);
    return graph ? graph : lower(diagram, how, in_cycle, error);
}
