/* summary.json, which --json also prints. */
#pragma once

#include "../results.h"
#include "json_values.h"

void cli_json_histogram(orr_json *json, const char *key, const orr_histogram *histogram);
void cli_summary_write(GString *out, const cli_results *results);
