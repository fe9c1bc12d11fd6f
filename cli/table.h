#pragma once

#include "results.h"

/* Appends the short text that a run prints by default. */
void orr_results_write_table(GString *out, const orr_results *results);
