#include "ode/islands/partition.h"

#include <string.h>

enum { FEW = 4 }; /* other groups that a link in a chain may read, or be read by */
#define NONE UINT32_MAX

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

/* The dependencies between the present groups, as a list for each reader. */
typedef struct {
    uint32_t *first, *next, *source;
} graph;

static graph graph_new(uint32_t count, const orr_dependency *dependencies, size_t length, uint32_t *group) {
    graph self = {g_new(uint32_t, count), g_new(uint32_t, length), g_new(uint32_t, length)};
    memset(self.first, 0xff, count * sizeof *self.first);
    for (uint32_t i = 0; i < length; i++) {
        uint32_t reader = find(group, dependencies[i].reader);
        self.source[i] = find(group, dependencies[i].source);
        self.next[i] = self.first[reader];
        self.first[reader] = i;
    }
    return self;
}

static void graph_clear(graph *self) {
    g_free(self->first);
    g_free(self->next);
    g_free(self->source);
}

/* Tarjan's strong components, without recursion. It uses up the graph's lists. */
static void unite_cycles(uint32_t count, const orr_dependency *dependencies, size_t length, uint32_t *group) {
    graph edges = graph_new(count, dependencies, length, group);
    g_autofree uint32_t *memory = g_new0(uint32_t, 4 * (size_t)count);
    uint32_t *order = memory, *low = order + count, *path = low + count, *open = path + count;
    uint32_t visited = 0, depth = 0, open_count = 0;
    for (uint32_t root = 0; root < count; root++) {
        if (!order[root])
            path[depth++] = root;
        while (depth) {
            uint32_t at = path[depth - 1], edge = edges.first[at];
            if (!order[at])
                order[at] = low[at] = ++visited, open[open_count++] = at;
            if (edge != NONE && !order[edges.source[edge]]) {
                path[depth++] = edges.source[edge];
            } else if (edge != NONE) {
                low[at] = MIN(low[at], low[edges.source[edge]]);
                edges.first[at] = edges.next[edge];
            } else {
                for (depth--; low[at] == order[at]; low[open[open_count]] = NONE)
                    unite(group, at, open[--open_count]);
            }
        }
    }
    graph_clear(&edges);
}

static void unite_chains(uint32_t count, const orr_dependency *dependencies, size_t length, uint32_t *group) {
    graph edges = graph_new(count, dependencies, length, group);
    g_autofree uint32_t *memory = g_new0(uint32_t, 3 * (size_t)count);
    uint32_t *sources = memory, *readers = sources + count, *last_reader = readers + count;
    for (uint32_t reader = 0; reader < count; reader++) {
        for (uint32_t edge = edges.first[reader]; edge != NONE; edge = edges.next[edge]) {
            uint32_t source = edges.source[edge];
            if (source != reader && last_reader[source] != reader + 1) {
                last_reader[source] = reader + 1;
                sources[reader]++;
                readers[source]++;
            }
        }
    }
    for (uint32_t reader = 0; reader < count; reader++)
        for (uint32_t edge = edges.first[reader]; edge != NONE; edge = edges.next[edge])
            if (dependencies[edge].alike && sources[reader] <= FEW && readers[edges.source[edge]] <= FEW)
                unite(group, reader, edges.source[edge]);
    graph_clear(&edges);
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
