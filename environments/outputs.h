/* What a run records: the columns of its rows, and the names that it has statistics of. */
#pragma once

#include "environments/run.h"

/* Chooses both, fills in the model's facts, and sets `recorded` on the symbols. */
void orr_outputs_compile(orr_compiler *compiler);

/* The present value of each series. */
void orr_outputs_read_row(orr_run *run, double *values);
/* False if the run keeps no statistics of it. */
bool orr_symbol_figures(orr_run *run, const orr_symbol *symbol, orr_figures *figures);
