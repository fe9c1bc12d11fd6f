/* Same-step dependency order. */
#include "core/digraph.h"
#include "core/operators/refine.h"

/* An edge from each step to those whose signals it reads. */
static orr_digraph dependencies(const orr_graph *graph) {
    orr_digraph needs = orr_digraph_new(graph->steps.length);
    g_autofree uint32_t *producer = g_new(uint32_t, graph->signals.length);
    for (uint32_t i = 0; i < graph->steps.length; i++) {
        const orr_graph_step *step = &graph->steps.at[i];
        for (uint32_t j = 0; j < orr_graph_results(graph, step); j++)
            producer[step->signal + j] = i;
    }
    for (uint32_t i = 0; i < graph->steps.length; i++) {
        const orr_graph_step *step = &graph->steps.at[i];
        const orr_graph_call *call = step->kind == ORR_STEP_CALL ? &graph->calls.at[step->source] : NULL;
        g_autoptr(GArray) loads = orr_ir_find(graph->ir, call ? call->arguments : &step->value,
                                              call ? call->argument_count : 1, ORR_OP_LOAD);
        for (uint32_t j = 0; j < loads->len; j++) {
            const orr_node *load = orr_ir_node(graph->ir, g_array_index(loads, orr_ref, j));
            if (load->space == ORR_PLANT_SIGNAL)
                orr_digraph_link(&needs, i, producer[load->index]);
        }
    }
    return needs;
}

/* Finds a step that this one reads and that reads it in turn, or gives ORR_NO_EDGE. */
static uint32_t next_on_cycle(const orr_digraph *needs, const uint32_t *component, uint32_t step) {
    for (uint32_t e = needs->first[step]; e != ORR_NO_EDGE; e = needs->edges.at[e].next)
        if (component[needs->edges.at[e].to] == component[step])
            return needs->edges.at[e].to;
    return ORR_NO_EDGE;
}

static void report_cycle(const orr_graph *graph, const orr_digraph *needs, const uint32_t *component,
                         uint32_t step, bool *seen, GError **error) {
    for (; !seen[step]; step = next_on_cycle(needs, component, step))
        seen[step] = true;
    uint32_t start = step, owner = graph->steps.at[step].owner;
    const orr_graph_operator *first = &graph->operators.at[owner];
    g_autoptr(GString) members = g_string_new(first->name);
    do {
        step = next_on_cycle(needs, component, step);
        if (graph->steps.at[step].owner != owner || step == start)
            g_string_append_printf(members, " <- %s", graph->operators.at[graph->steps.at[step].owner].name);
        owner = graph->steps.at[step].owner;
    } while (step != start);
    orr_error_add(error, ORR_ERROR_SCENARIO, first->place,
                  "a cycle of same-step dependencies: %s; put a lag, an integrator or a delay in it",
                  members->str);
}

bool orr_graph_order(orr_graph *graph, bool *in_cycle, GError **error) {
    uint32_t count = graph->steps.length, reported = UINT32_MAX;
    g_auto(orr_digraph) needs = dependencies(graph);
    g_autofree uint32_t *component = g_new(uint32_t, count), *order = g_new(uint32_t, count);
    g_autofree bool *seen = g_new0(bool, count);
    orr_digraph_components(&needs, component, order);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t step = order[i];
        if (next_on_cycle(&needs, component, step) == ORR_NO_EDGE)
            continue;
        in_cycle[graph->steps.at[step].owner] = true;
        if (reported != component[step])
            report_cycle(graph, &needs, component, step, seen, error);
        reported = component[step];
    }
    g_autofree orr_graph_step *written = g_memdup2(graph->steps.at, count * sizeof *written);
    for (uint32_t i = 0; i < count; i++)
        graph->steps.at[i] = written[order[i]];
    return reported == UINT32_MAX;
}
