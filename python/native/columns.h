/* Reads in one call what would take Python a call for each value. */
#pragma once

#include "common/results.h"

#include <orrery/expect.h>

/* For each result and then each point, the value and the margin of each of cli_shown_statistics. */
void py_estimates(const cli_results *results, orr_baseline baseline, double *values);
/* For each point, the number that each swept name has. */
void py_settings(const orr_experiment *experiment, double *values);
void py_statuses(const orr_plant *plant, uint8_t *statuses);
/* For each lane. False if there are none of that name. */
bool py_figures(orr_plant *plant, const char *name, orr_figures *figures);
/* For each named value: its name, kind, role, level, unit, loop, note and causes, with an empty text for none
 * and a line for each cause. Use g_ptr_array_unref(). */
GPtrArray *py_quantities(const orr_model *model);
/* The table that the command prints. Use g_free(). */
char *py_printed_table(const cli_results *results);
