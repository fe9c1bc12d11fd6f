#include "json_values.h"

#include "../common/number.h"

#include <inttypes.h>
#include <math.h>

void cli_json_number(orr_json *json, const char *key, double value) {
    char digits[CLI_NUMBER_BYTES + 1] = "null";
    if (isfinite(value))
        *cli_number_write(digits, value) = '\0';
    orr_json_literal(json, key, digits);
}

void cli_json_unsigned(orr_json *json, const char *key, uint64_t value) {
    char digits[CLI_NUMBER_BYTES];
    g_snprintf(digits, sizeof digits, "%" PRIu64, value);
    orr_json_literal(json, key, digits);
}

void cli_json_numbers(orr_json *json, const char *key, const double *values, size_t count) {
    orr_json_open_row(json, key, '[');
    for (size_t i = 0; i < count; i++)
        cli_json_number(json, NULL, values[i]);
    orr_json_close(json, ']');
}

void cli_json_texts(orr_json *json, const char *key, const char *const *texts) {
    orr_json_open_row(json, key, '[');
    for (; texts && *texts; texts++)
        orr_json_text(json, NULL, *texts);
    orr_json_close(json, ']');
}
