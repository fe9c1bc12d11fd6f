/* The discrete things that a description declares: variables, tallies, resources, stores, tanks... */
#pragma once

#include "environments/model/compiler.h"

/* Declares a scope's, and makes them in the prototype. Every parameter must have been declared. */
void orr_discrete_declare(orr_compiler *compiler, uint32_t scope);
/* Gives them their initial values and the statistics that are asked for. */
void orr_discrete_compile(orr_compiler *compiler, uint32_t scope);
/* Declares the tally that a step names, in `scope` or in the environment that the name reaches, unless it
 * is there already or an ancestor lists it. */
void orr_declare_tally(orr_compiler *compiler, uint32_t scope, const char *name, const orr_spec *spec);
