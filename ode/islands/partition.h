/* Decides which variables are integrated together. */
#pragma once

#include "core/state.h"

typedef struct {
    uint32_t reader, source;
    bool alike;  /* their solvers have the same options */
    bool by_gsl; /* the reader's method is one of GSL's, which may have dense matrices */
} orr_dependency;

/* Variables that depend on each other both ways share a group. So do those in a plain chain, which are
 * cheaper to step together; but a source with many readers, or a small reader of many sources, joins none of
 * them. Under GSL's methods, nor does a large reader. `group` gets the least member of each variable's group.
 */
void orr_groups_find(uint32_t count, const orr_dependency *dependencies, size_t dependency_count,
                     uint32_t *group);
