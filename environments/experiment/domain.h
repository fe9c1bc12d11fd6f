/* Finds an operator or an equation that made NaN from numbers, as sqrt(-1) does. That passes for a missing
 * reading, so nothing else would tell. This only looks at a run afterwards, and costs its ticks nothing. */
#pragma once

#include "environments/runtime/run.h"

typedef struct orr_domain_check orr_domain_check;

/* Gives NULL if the model has nothing that could do so. The model must outlive the check. */
orr_domain_check *orr_domain_check_new(const orr_model *model);
void orr_domain_check_free(orr_domain_check *check);
/* Names the first such operator in the order of evaluation, or else equation, for a run that has ended, or
 * gives NULL. `since` is when its statistics began. Use g_free(). */
char *orr_domain_check_run(const orr_domain_check *check, orr_run *run, double since);
