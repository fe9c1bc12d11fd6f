/* The `failures` of a resource. They are a kind of event, which the timeline asks for each time up and down.
 */
#pragma once

#include "environments/model/compiler.h"

typedef struct {
    orr_type type; /* first, as the timeline points to it */
    const orr_formula *up, *down;
} orr_failure_plan;

/* Pass 1, for a resource that has the key, and pass 2, for any. */
void orr_failures_declare(orr_compiler *compiler, const orr_symbol *resource, orr_resource handle);
void orr_failures_compile(orr_compiler *compiler, const orr_symbol *resource);
/* NULL for any other type. */
orr_failure_plan *orr_failure_plan_of(const orr_type *type);
