/* A plant's block diagram: its operators, read from their descriptions and checked.
 *
 * Declare every operator, so that all names are known; read each; then lower the diagram to a graph.
 * Operators, signals and parameters have the same numbers in the diagram and in all its graphs. */
#pragma once

#include "core/operators/graph.h"

#include <orrery/spec.h>

typedef struct orr_diagram orr_diagram;

/* `dt` is the finest step in the tree. */
orr_diagram *orr_diagram_new(double dt);
void orr_diagram_free(orr_diagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_diagram, orr_diagram_free)

/* Where a reader builds live values. Their leaves are loads of ORR_PLANT_SIGNAL, _PARAMETER, _INPUT
 * (numbered by the reader, from 0) and _TIME; there are no draws. */
orr_ir *orr_diagram_ir(orr_diagram *diagram);

typedef struct {
    uint32_t index; /* of the operator */
    /* The first has the operator's name; any others are `name.output`. */
    orr_span signals;
    /* `name.parameter`, or `name.parameter[i]` for the items of a list. */
    orr_span parameters;
    /* What an event that names only the operator sets (a schedule's value), or -1. */
    int64_t target;
} orr_declared;

/* Adds the operator that `spec` describes under its full name, which is copied. `spec` must last until
 * it is read. `dt` is its environment's step, which is its default period. An operator of an unknown
 * type is an error, but is still declared, with one signal, and may be read. */
orr_declared orr_diagram_declare(orr_diagram *diagram, const char *name, const orr_spec *spec, double dt,
                                 GError **error);
const char *orr_diagram_signal_name(const orr_diagram *diagram, uint32_t signal);
const char *orr_diagram_parameter_name(const orr_diagram *diagram, uint32_t parameter);

typedef enum {
    ORR_VALUE_CONSTANT, /* `constant` */
    ORR_VALUE_PER_RUN,  /* the reader's owner will set the parameter for each lane */
    ORR_VALUE_LIVE,     /* `live`, a node of orr_diagram_ir() */
} orr_value_kind;

typedef struct {
    orr_value_kind kind;
    double constant;
    orr_ref live;
} orr_value;

enum {
    ORR_FOR_PORT = -1,     /* it cannot be PER_RUN: answer LIVE, over inputs */
    ORR_FOR_CONSTANT = -2, /* a period or the like: any other kind is refused, so it needs no value */
};

/* Says what an expression means in the operator's scope. `parameter` is the one that it gives a value
 * to, or one of those two. Returns false after adding a problem. */
typedef bool orr_value_reader(void *context, const orr_spec *text, int64_t parameter, orr_value *value,
                              GError **error);

/* Reads and checks the ports, parameters, period and phase of a declared operator. Call it once. */
bool orr_diagram_read(orr_diagram *diagram, uint32_t index, orr_value_reader *read, void *context,
                      GError **error);

/* Notes that the scenario sets or ramps a parameter; call it at any time before lowering. Most can be
 * set regardless, but one that switches a whole feature off (a `Td` of 0) or shapes the graph (a dead
 * time) is otherwise built in, and frozen. An operator's `settable: [Td]` does the same, for C callers. */
void orr_diagram_will_set(orr_diagram *diagram, uint32_t parameter);

/* Inputs that follow signals at once, and a call that works them out within a tick. Its arguments are nodes
 * of orr_diagram_ir(), among which are those inputs as they were before the tick. */
typedef struct {
    orr_graph_call call;
    const uint32_t *inputs; /* one for each result */
} orr_renewal;

/* Has operators read the results in place of the inputs, except where that would close a cycle of same-step
 * dependencies. Renewals must not read each other in a circle. The arrays are copied; the call's name and
 * context must outlive the graphs. A graph for settling has no use for them. */
void orr_diagram_renew(orr_diagram *diagram, orr_renewal renewal);

typedef struct {
    /* Noise is off, random sources sit at their means, quantisers pass through, ageing is held. */
    bool settling;
    /* If not 0, a longer tick, to which every period is rounded up. */
    double coarse_dt;
    /* If not 0, the longest that a run lasts, with its burn-in. */
    double span;
} orr_lowering;

/* Every operator must have been read without error. Fails on a cycle of same-step dependencies. The
 * diagram is only read. It must outlive a graph that has a `table` operator or one written in C. */
orr_graph *orr_diagram_lower(const orr_diagram *diagram, orr_lowering how, GError **error);
