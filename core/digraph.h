/* A directed graph on the numbers below `count`. */
#pragma once

#include "core/state.h"

#define ORR_NO_EDGE UINT32_MAX

typedef struct {
    uint32_t to, next;
} orr_arc;

typedef struct {
    uint32_t count;
    uint32_t *first; /* each node's newest edge; the others follow by `next` */
    ORR_ARRAY(orr_arc) edges;
} orr_digraph;

orr_digraph orr_digraph_new(uint32_t count);
void orr_digraph_clear(orr_digraph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_digraph, orr_digraph_clear)

void orr_digraph_link(orr_digraph *graph, uint32_t from, uint32_t to);
/* Marks every node that can be reached from one that is marked. */
void orr_digraph_spread(const orr_digraph *graph, bool *marked);
/* Numbers the strongly connected components so that no edge leads to a higher one, and lists the nodes
 * by component in `order`. Returns how many there are. */
uint32_t orr_digraph_components(const orr_digraph *graph, uint32_t *component, uint32_t *order);
