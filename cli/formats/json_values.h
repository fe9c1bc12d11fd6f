/* Numbers and lists for the library's JSON writer. A number that is not finite is written as null. */
#pragma once

#include <orrery/json.h>

void cli_json_number(orr_json *json, const char *key, double value);
void cli_json_unsigned(orr_json *json, const char *key, uint64_t value);
void cli_json_numbers(orr_json *json, const char *key, const double *values, size_t count);
/* `texts` ends with NULL, or is NULL for an empty list. */
void cli_json_texts(orr_json *json, const char *key, const char *const *texts);
