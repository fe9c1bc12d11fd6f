/* From the IR that operators build to the least that a tick needs. */
#pragma once

#include "core/operators/graph.h"

/* Removes the tests for NaN that cannot fire and the states that nothing reads, and moves what depends
 * only on an operator's parameters into coefficients. Also fills in each signal's `may_be_nan`. */
void orr_graph_refine(orr_graph *graph, bool settling);

/* Puts the steps in dependency order. Fails if some are on a cycle, marking their operators. */
bool orr_graph_order(orr_graph *graph, bool *in_cycle, GError **error);
