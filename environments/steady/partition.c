/* Splitting a network into parts that settle by themselves, and those into feedback loops. */
#include "core/operators/digraph.h"
#include "environments/steady/network.h"

/* With an edge from each node to those that it reads, or the other way. */
static orr_digraph edges_of(const orr_network *network, bool to_readers) {
    orr_digraph edges = orr_digraph_new(network->nodes.length);
    for (uint32_t i = 0; i < network->nodes.length; i++)
        for (uint32_t k = 0; k < network->nodes.at[i].reads.count; k++) {
            uint32_t read = orr_node_reads(network, &network->nodes.at[i])[k];
            orr_digraph_link(&edges, to_readers ? read : i, to_readers ? i : read);
        }
    return edges;
}

/* Part 0 is the signals that no state moves; sharing one of those does not join two parts. */
static uint32_t number_parts(const orr_network *network, uint32_t *part) {
    uint32_t count = network->nodes.length;
    g_autofree bool *moves = g_new(bool, count);
    for (uint32_t i = 0; i < count; i++)
        moves[i] = network->nodes.at[i].kind != ORR_NODE_SIGNAL;
    g_auto(orr_digraph) readers = edges_of(network, true);
    orr_digraph_spread(&readers, moves);
    g_auto(orr_digraph) ties = orr_digraph_new(count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t e = readers.first[i]; moves[i] && e != ORR_NO_EDGE; e = readers.edges.at[e].next) {
            orr_digraph_link(&ties, i, readers.edges.at[e].to);
            orr_digraph_link(&ties, readers.edges.at[e].to, i);
        }
    g_autofree uint32_t *component = g_new(uint32_t, count), *order = g_new(uint32_t, count);
    orr_digraph_components(&ties, component, order);
    uint32_t last = 0;
    for (uint32_t i = 0; i < count; i++) {
        last += moves[order[i]] && (i == 0 || component[order[i]] != component[order[i - 1]]);
        part[order[i]] = moves[order[i]] ? last : 0;
    }
    return last + 1;
}

static void lay_out_parts(orr_network *network, const uint32_t *part) {
    for (uint32_t i = 0; i < network->nodes.length; i++) {
        orr_part *counts = &network->parts.at[part[i]];
        counts->states += network->nodes.at[i].kind < ORR_NODE_STATE;
        counts->continuous += network->nodes.at[i].kind < ORR_NODE_CONTINUOUS;
        counts->end++;
    }
    uint32_t first = 0;
    ORR_EACH(p, &network->parts) {
        *p = (orr_part){first, first + p->states, first + p->continuous, first + p->end};
        first = p->end;
    }
}

/* Where each node goes when those of `order` (all, if it is NULL) are dealt to their parts in turn. */
static uint32_t *deal(const orr_network *network, const uint32_t *part, const uint32_t *order) {
    g_autofree uint32_t *dealt = g_new0(uint32_t, network->parts.length);
    uint32_t *place = g_new(uint32_t, network->nodes.length);
    for (uint32_t i = 0; i < network->nodes.length; i++) {
        uint32_t node = order ? order[i] : i;
        place[node] = network->parts.at[part[node]].first + dealt[part[node]]++;
    }
    return place;
}

uint32_t *orr_network_partition(orr_network *network) {
    uint32_t count = network->nodes.length;
    g_autofree uint32_t *part = g_new(uint32_t, count), *loop = g_new(uint32_t, count),
                        *order = g_new(uint32_t, count);
    uint32_t parts = number_parts(network, part);
    orr_array_resize(&network->parts, parts);
    lay_out_parts(network, part);
    g_auto(orr_digraph) reads = edges_of(network, false);
    orr_digraph_components(&reads, loop, order);
    g_autofree uint32_t *loop_size = g_new0(uint32_t, count), *rank = deal(network, part, order);
    g_autofree uint32_t *member = g_new(uint32_t, count);
    uint32_t *renumbered = deal(network, part, NULL);
    for (uint32_t i = 0; i < count; i++) {
        loop_size[loop[i]]++;
        member[loop[i]] = renumbered[i];
    }
    g_autofree orr_steady_node *unsorted = g_memdup2(network->nodes.at, count * sizeof *unsorted);
    orr_array_resize(&network->by_loop, count);
    for (uint32_t i = 0; i < count; i++) {
        unsorted[i].loop = member[loop[i]];
        unsorted[i].alone = loop_size[loop[i]] == 1;
        network->nodes.at[renumbered[i]] = unsorted[i];
        network->by_loop.at[rank[i]] = renumbered[i];
    }
    ORR_EACH(read, &network->reads)
        if (*read != ORR_NO_INDEX)
            *read = renumbered[*read];
    return renumbered;
}
