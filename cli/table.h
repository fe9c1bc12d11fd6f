/* The table of results on standard output. */
#pragma once

#include "common/results.h"

/* Appends the short text that a run prints by default. */
void cli_results_write_table(GString *out, const cli_results *results);
