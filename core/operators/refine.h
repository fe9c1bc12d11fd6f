/* From the IR that operators build to the least that a tick needs. */
#pragma once

#include "core/operators/diagram.h"

/* A place where a graph refers to its IR. */
typedef struct {
    orr_ref *at;
    uint32_t owner;
    bool at_start; /* evaluated before the first tick, when there are no signals or states to read */
} orr_graph_root;

/* All of them but the coefficients, by owner. */
GArray *orr_graph_roots(orr_graph *graph);

/* Adds the calls of the diagram's renewals, and has the operators read them. */
void orr_graph_renew(orr_graph *graph, const orr_diagram *diagram);

/* Removes the tests for NaN that cannot fire and the states that nothing reads, and moves what depends
 * only on an operator's parameters into coefficients. Also fills in each signal's `may_be_nan`. */
void orr_graph_refine(orr_graph *graph, bool settling);

/* Puts the steps in dependency order. Fails if some are on a cycle, marking their operators. */
bool orr_graph_order(orr_graph *graph, bool *in_cycle, GError **error);
