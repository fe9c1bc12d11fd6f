/* Typed calls that add the parts of a model to a description. `environment` is the description itself or a
 * child in it. Each call returns the node that it added, which the description owns, and whose other keys
 * orr_spec_set_number() and orr_spec_set() fill in. As with those, orr_model_new() reports any mistake. */
#pragma once

#include <orrery/events.h>
#include <orrery/operator.h>
#include <orrery/rates.h>
#include <orrery/spec.h>

G_BEGIN_DECLS

/* A part that is given the name of an earlier one of its kind replaces it, in these three. */
ORR_API orr_spec *orr_spec_add_child(orr_spec *environment, const char *name);
ORR_API orr_spec *orr_spec_add_resource(orr_spec *environment, const char *name, double capacity);
/* It needs a `rate`: an expression, or C code from orr_spec_set_rates(). */
ORR_API orr_spec *orr_spec_add_continuous(orr_spec *environment, const char *name);
ORR_API orr_spec *orr_spec_set_rates(orr_spec *continuous, const orr_rates_type *type);

ORR_API orr_spec *orr_spec_add_tally(orr_spec *environment, const char *name);

/* A process in C, under its type's name. It runs if it is given a `start`, or when a step spawns it. */
ORR_API orr_spec *orr_spec_add_process(orr_spec *environment, const orr_type *type);

/* `op` names a built-in operator, such as "lag". */
ORR_API orr_spec *orr_spec_add_operator(orr_spec *environment, const char *id, const char *op);
ORR_API orr_spec *orr_spec_add_custom_operator(orr_spec *environment, const char *id,
                                               const orr_operator_type *type);
/* Drives a port of an operator from `source`, which is a name or an expression. */
ORR_API orr_spec *orr_spec_connect(orr_spec *op, const char *port, const char *source);

G_END_DECLS
