/* The figures of each result at each sweep point, and what the page needs to compare any two points. */
#pragma once

#include "../common/results.h"
#include "matrix.h"

/* An empty matrix for the figures of single runs, from which the page takes paired differences. */
cli_matrix cli_run_figures_new(const orr_experiment_facts *facts);
/* Keeps a run's figures, if the sweep is small enough for all of them to be kept. */
void cli_run_figures_add(cli_matrix *run_figures, const orr_experiment_facts *facts,
                         const orr_run_record *record);

/* Writes the members `points`, `results` and `student`. */
void cli_figures_write(cli_payload *payload, const cli_results *results, const cli_matrix *run_figures);
