/* Runs that share a key are not independent, but groups that hold all the runs of a key are. Runs are grouped
 * by their parameter keys, and again by their noise keys if those are a second way to share. */
#pragma once

#include "environments/experiment/outcome.h"

enum { ORR_GROUPS = 61, ORR_GROUPINGS = 2 };

/* 0 if every run has keys of its own. */
size_t orr_groupings_needed(const orr_study *study);
/* The run's group in each grouping. `owners` has ORR_GROUPS for each, and is at first all zeroes. */
void orr_groups_assign(const orr_study *study, const orr_outcome *outcome, uint64_t *owners,
                       size_t groups[ORR_GROUPINGS]);
/* orr_figures_ci95() of `runs`, whose sum and count in each group are given; NULL for a grouping that is not
 * needed. */
double orr_groups_ci95(orr_mark *const groups[ORR_GROUPINGS], const orr_figures *runs);
