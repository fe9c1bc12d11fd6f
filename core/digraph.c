#include "core/digraph.h"

#define UNSEEN UINT32_MAX

static uint32_t *filled(uint32_t count, uint32_t value) {
    uint32_t *array = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        array[i] = value;
    return array;
}

orr_digraph orr_digraph_new(uint32_t count) {
    return (orr_digraph){count, filled(count, ORR_NO_EDGE)};
}

void orr_digraph_clear(orr_digraph *graph) {
    g_free(graph->first);
    g_free(graph->edges.at);
}

void orr_digraph_link(orr_digraph *graph, uint32_t from, uint32_t to) {
    *orr_array_push(&graph->edges) = (orr_arc){to, graph->first[from]};
    graph->first[from] = graph->edges.length - 1;
}

void orr_digraph_spread(const orr_digraph *graph, bool *marked) {
    g_autofree uint32_t *pending = g_new(uint32_t, graph->count);
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        if (marked[node])
            pending[count++] = node;
    while (count > 0)
        for (uint32_t e = graph->first[pending[--count]]; e != ORR_NO_EDGE; e = graph->edges.at[e].next) {
            uint32_t to = graph->edges.at[e].to;
            if (!marked[to])
                pending[count++] = to;
            marked[to] = true;
        }
}

/* Tarjan's algorithm, with its own stack for the path, which can be as long as the graph. */
uint32_t orr_digraph_components(const orr_digraph *graph, uint32_t *component, uint32_t *order) {
    uint32_t n = graph->count, components = 0, listed = 0, depth = 0, waiting_count = 0;
    g_autofree uint32_t *rank = filled(n, UNSEEN), *lowest = g_new(uint32_t, n);
    g_autofree uint32_t *path = g_new(uint32_t, n), *waiting = g_new(uint32_t, n);
    g_autofree uint32_t *edge = g_memdup2(graph->first, n * sizeof *edge);
    for (uint32_t root = 0; root < n; root++) {
        if (rank[root] == UNSEEN)
            path[depth++] = root;
        while (depth > 0) {
            uint32_t node = path[depth - 1];
            if (rank[node] == UNSEEN) {
                rank[node] = lowest[node] = waiting_count;
                waiting[waiting_count++] = node;
            }
            if (edge[node] != ORR_NO_EDGE) {
                orr_arc e = graph->edges.at[edge[node]];
                if (rank[e.to] == UNSEEN) {
                    path[depth++] = e.to;
                    continue;
                }
                lowest[node] = MIN(lowest[node], lowest[e.to]);
                edge[node] = e.next;
                continue;
            }
            depth--;
            if (lowest[node] < rank[node])
                continue;
            while (waiting_count > rank[node]) {
                uint32_t member = order[listed++] = waiting[--waiting_count];
                component[member] = components;
                lowest[member] = UNSEEN;
            }
            components++;
        }
    }
    return components;
}
