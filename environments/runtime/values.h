/* The present values of cells and formulas in a run. */
#pragma once

#include "environments/runtime/run.h"

/* Refreshes any cell, if it is a signal's or a continuous variable's, and gives its value. */
double orr_run_pull(orr_run *run, uint32_t cell);
/* The same as a process sees it: a schedule has the value last given, even before that reaches the plant. */
double orr_run_read(orr_run *run, uint32_t cell);

/* `locals` may be NULL if the formula reads none. */
double orr_formula_value(orr_run *run, const orr_formula *formula, const double *locals);
/* The same over orr_run_read(). */
double orr_formula_read(orr_run *run, const orr_formula *formula, const double *locals);
/* For one with several values. A bad index gives NaN. */
void orr_formula_values(orr_run *run, const orr_formula *formula, double *values);
