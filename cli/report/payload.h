/* The data of the page: JSON, in which each long array of numbers is a reference into one compressed block.
 * page/data.js reads both. */
#pragma once

#include "../formats/json_values.h"

#include <orrery/statistics.h>

typedef struct {
    orr_json json;
    GByteArray *block;
} cli_payload;

/* `count` numbers, each `stride` after the one before. */
typedef struct {
    const double *first;
    size_t count, stride;
} cli_column;

/* Rounded numbers keep seven digits, and more where they vary little beside their size. */
typedef enum { CLI_ROUNDED, CLI_EXACT } cli_precision;

void cli_payload_column(cli_payload *payload, const char *key, cli_column column, cli_precision precision);
void cli_payload_histogram(cli_payload *payload, const char *key, const orr_histogram *histogram);
/* Writes free text such as a note. If it is long it is cut short, and ends with an ellipsis. */
void cli_payload_remark(cli_payload *payload, const char *key, const char *text);
/* Appends the block, compressed and in Base64. */
void cli_payload_append_block(const cli_payload *payload, GString *out);

/* Gives a copy of `text` as cli_payload_remark() writes it. */
char *cli_remark_new(const char *text);
/* The least and the greatest of the finite numbers. If there are none, `low` is above `high`. */
void cli_column_range(cli_column column, double *low, double *high);
