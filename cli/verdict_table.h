#pragma once

#include "common/results.h"

/* Appends a line for each check of `expect`, if there are any. */
void cli_verdicts_write_table(GString *out, const cli_results *results);
