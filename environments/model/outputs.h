/* What a run records: the columns of its rows, and the names that it has statistics of. */
#pragma once

#include "environments/runtime/run.h"

/* Chooses both, fills in the model's facts, and sets `recorded` on the symbols. */
void orr_outputs_compile(orr_compiler *compiler);

/* Before that: notes that `wanted` asks for quantiles or a histogram of a signal, a continuous variable or an
 * equation. Gives the cell that is to keep them, or 0 after a problem. */
uint32_t orr_outputs_weigh(orr_compiler *compiler, const orr_symbol *symbol, const orr_spec *wanted);

/* The present value of each series. */
void orr_outputs_read_row(orr_run *run, double *values);
/* Adds the tick that has just run to the quantiles and histograms of signals. */
void orr_outputs_weigh_tick(orr_run *run);
/* False if the run keeps no statistics of it. */
bool orr_symbol_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures);
