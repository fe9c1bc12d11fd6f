/* The JSON files. */
#pragma once

#include "results.h"

void orr_summary_write(GString *out, const orr_results *results);
/* What each name is, what it reads, and the loops. */
void orr_truth_write(GString *out, const orr_model *model);
