/* summary.json, which --json also prints. */
#pragma once

#include "../common/results.h"
void cli_summary_write(GString *out, const cli_results *results);
