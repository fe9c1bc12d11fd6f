/* Runs that share a key are not independent, but groups that hold all the runs of a key are. */
#pragma once

#include "environments/experiment/outcome.h"

enum { ORR_GROUPS = 61 }; /* a prime, so that evenly spaced keys spread over them */

/* ORR_GROUPS, or 0 if every run has keys of its own. */
size_t orr_groups_needed(const orr_study *study);
size_t orr_group_of(const orr_study *study, const orr_outcome *outcome);
/* orr_figures_ci95() of `runs`, whose sum and count in each group are given. */
double orr_groups_ci95(const orr_mark groups[ORR_GROUPS], const orr_figures *runs);
