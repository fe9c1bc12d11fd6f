/* Building one operator's IR.
 *
 * A formula is expression text. Its names are the operator's ports and scalar parameters, its own step
 * `h`, and whatever has been bound since. Write for the general case: what depends only on parameters is
 * then moved out of the tick, tests for NaN that cannot fire are removed, and so are states that nothing
 * reads. */
#pragma once

#include "core/operators/block.h"

struct orr_builder {
    const orr_diagram *diagram;
    const orr_block *block;
    orr_graph *graph;
    orr_ir *ir;
    uint32_t owner;
    double h;
    bool settling;
    bool in_cycle;     /* an output that can do without its input in the same step must */
    double span;       /* This is the length of a run with its burn-in, and may be infinite. */
    GHashTable *trees; /* The blocks of a graph share this, so that each formula is read once. */
    GHashTable *names;
};

GHashTable *orr_formula_trees_new(void);
/* Builds the block, which is the graph's newest operator. */
void orr_build_block(orr_builder *b);

orr_ref orr_formula_of(orr_builder *b, const char *formula);
orr_ref orr_bind(orr_builder *b, const char *name, orr_ref value);
orr_ref orr_bound(const orr_builder *b, const char *name);
#define orr_let(b, name, formula) orr_bind(b, name, orr_formula_of(b, formula))

/* The value of the block's i-th wire, and of the i-th item of a list. An item that is a constant is built
 * in unless the scenario sets it. */
orr_ref orr_build_wire(orr_builder *b, uint32_t i);
orr_ref orr_build_item(orr_builder *b, orr_span list, uint32_t i);
#define orr_build_list(b, key) orr_block_settings((b)->diagram, (b)->block, key)
#define orr_build_constant(b, key) orr_block_constant((b)->diagram, (b)->block, key)
/* Makes a parameter a constant, unless it differs by run or the scenario sets it. Says whether it did. */
bool orr_build_in(orr_builder *b, const char *key);
bool orr_build_will_be_set(const orr_builder *b, const char *key);
orr_graph_parameter *orr_build_parameter(orr_builder *b, const char *key);

/* Each of these binds its name, and returns the load. */
orr_ref orr_build_state(orr_builder *b, const char *name, const char *initial);
orr_ref orr_build_noise(orr_builder *b, const char *name, bool at_start);

/* A state keeps its value when given NaN or an infinity, so that a bad input cannot poison it. */
void orr_build_next(orr_builder *b, orr_ref state, orr_ref value);
#define orr_next(b, state, formula) orr_build_next(b, orr_formula_of(b, state), orr_formula_of(b, formula))
/* Makes a state a random source's, which starts as `value`. */
void orr_build_scatter(orr_builder *b, orr_ref state, orr_ref value);

orr_graph_step *orr_build_output(orr_builder *b, uint32_t output, orr_ref value);
#define orr_output(b, formula) orr_build_output(b, 0, orr_formula_of(b, formula))

uint32_t orr_build_line(orr_builder *b, const char *push, const char *initial, const char *length);
orr_ref orr_build_tap(orr_builder *b, uint32_t line, const char *age);
/* Copies the call's arguments. Returns the signal of its first result. */
uint32_t orr_build_call(orr_builder *b, orr_graph_call call);
void orr_build_fault(orr_builder *b, const char *formula, const char *meaning);
