/* Runs that share a key are not independent, but groups that hold all the runs of a key are. Runs are grouped
 * by their parameter keys, and again by their noise keys if those are a second way to share. */
#pragma once

#include "environments/experiment/outcome.h"

enum { ORR_GROUPS = 61, ORR_GROUPINGS = 2 };

/* Gives the number of groupings, which is 0 if every run has keys of its own. */
size_t orr_groupings_needed(const orr_design *design);
/* Finds the run's group in each grouping. `owners` has ORR_GROUPS entries for each, and is at first all
 * zeroes. */
void orr_groups_assign(const orr_design *design, const orr_outcome *outcome, uint64_t *owners,
                       size_t groups[ORR_GROUPINGS]);
/* Gives orr_figures_ci95() of `runs`, allowing for their groups, whose sums and counts are given. A grouping
 * that is not needed is NULL. */
double orr_groups_ci95(orr_subtotal *const groups[ORR_GROUPINGS], const orr_figures *runs);
