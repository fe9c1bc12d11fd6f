#include "ode/islands/partition.h"

#include "core/digraph.h"

enum { FEW = 4 }; /* other groups that a link in a chain may read, or be read by */

static uint32_t find(uint32_t *group, uint32_t member) {
    while (group[member] != member)
        member = group[member] = group[group[member]];
    return member;
}

static void unite(uint32_t *group, uint32_t a, uint32_t b) {
    a = find(group, a);
    b = find(group, b);
    group[MAX(a, b)] = MIN(a, b);
}

/* Has an edge from reader to source for each dependency, in order, between the present groups. */
static orr_digraph graph_of(uint32_t count, const orr_dependency *dependencies, size_t length,
                            uint32_t *group) {
    orr_digraph graph = orr_digraph_new(count);
    for (size_t i = 0; i < length; i++)
        orr_digraph_link(&graph, find(group, dependencies[i].reader), find(group, dependencies[i].source));
    return graph;
}

static void unite_cycles(uint32_t count, const orr_dependency *dependencies, size_t length, uint32_t *group) {
    g_auto(orr_digraph) graph = graph_of(count, dependencies, length, group);
    g_autofree uint32_t *component = g_new(uint32_t, count), *order = g_new(uint32_t, count);
    orr_digraph_components(&graph, component, order);
    for (uint32_t i = 1; i < count; i++)
        if (component[order[i]] == component[order[i - 1]])
            unite(group, order[i], order[i - 1]);
}

/* A reader steps whenever any of its sources does. So one that is nearly as large as they are together loses
 * little by taking them in, however many they are, and no longer has to read their curves. That does not hold
 * for dense matrices, which limit a system's size. */
static void unite_chains(uint32_t count, const orr_dependency *dependencies, size_t length, uint32_t *group) {
    g_auto(orr_digraph) graph = graph_of(count, dependencies, length, group);
    const orr_arc *edges = graph.edges.at;
    g_autofree uint32_t *memory = g_new0(uint32_t, 5 * (size_t)count);
    uint32_t *sources = memory, *readers = sources + count, *last_reader = readers + count;
    uint32_t *sizes = last_reader + count, *sizes_read = sizes + count;
    for (uint32_t i = 0; i < count; i++)
        sizes[find(group, i)]++;
    for (uint32_t reader = 0; reader < count; reader++) {
        for (uint32_t edge = graph.first[reader]; edge != ORR_NO_EDGE; edge = edges[edge].next) {
            uint32_t source = edges[edge].to;
            if (source != reader && last_reader[source] != reader + 1) {
                last_reader[source] = reader + 1;
                sources[reader]++;
                sizes_read[reader] += sizes[source];
                readers[source]++;
            }
        }
    }
    for (uint32_t reader = 0; reader < count; reader++)
        for (uint32_t edge = graph.first[reader]; edge != ORR_NO_EDGE; edge = edges[edge].next)
            if (dependencies[edge].alike &&
                (sources[reader] <= FEW ||
                 (!dependencies[edge].by_gsl && sizes_read[reader] / FEW < sizes[reader])) &&
                readers[edges[edge].to] <= FEW)
                unite(group, reader, edges[edge].to);
}

void orr_groups_find(uint32_t count, const orr_dependency *dependencies, size_t dependency_count,
                     uint32_t *group) {
    if (!count)
        return;
    for (uint32_t i = 0; i < count; i++)
        group[i] = i;
    unite_cycles(count, dependencies, dependency_count, group);
    /* What reads every link of a chain, as a column's compositions read its holdups, has few sources only
     * once that chain is one group. Joining chains can close new cycles. */
    for (int round = 0; round < 2; round++) {
        unite_chains(count, dependencies, dependency_count, group);
        unite_cycles(count, dependencies, dependency_count, group);
    }
    for (uint32_t i = 0; i < count; i++)
        group[i] = find(group, i);
}
