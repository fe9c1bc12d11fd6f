/* The values and statistics of a run. Reading them changes nothing. */
#pragma once

#include "environments/model/outputs.h"
#include "environments/runtime/run.h"

/* The present value, as a row would have it. */
double orr_row_value(orr_run *run, const orr_symbol *symbol, orr_memo **memo);
/* The present value of each series. */
void orr_outputs_read_row(orr_run *run, double *values);
/* Adds the tick that has just run to the quantiles and histograms of signals. */
void orr_outputs_weigh_tick(orr_run *run);
/* Whether it ended before its warm-up did, so that it has no figures but the final ones. */
bool orr_run_ended_early(const orr_run *run);
/* What one of the key `results` comes to now. */
double orr_result_value(orr_run *run, const orr_symbol *result, orr_memo **memo);
/* False if the run keeps no statistics of it. */
bool orr_symbol_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures);
/* The time that the statistics of a continuous variable or an equation cover. */
double orr_path_weight(orr_run *run, const orr_symbol *symbol);

/* For an index into the facts' `results`. */
orr_figures orr_run_figures(orr_run *run, size_t result, orr_memo **memo);
/* What the mean of those figures is over; it grows as the run goes on. */
double orr_run_weight(orr_run *run, size_t result, const orr_figures *figures);
/* For an index into the facts' `drawn`. */
double orr_run_drawn(const orr_run *run, size_t drawn);
void orr_run_restart_statistics(orr_run *run);
