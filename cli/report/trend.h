/* The rows of one run, in bounded memory. Once there are too many, neighbouring rows are merged into spans.
 * A span keeps the extremes of each series, so that spikes survive, and one row drawn in proportion to how
 * long each lasted, from which histograms are made. */
#pragma once

#include "matrix.h"

typedef struct {
    cli_matrix spans;
    size_t series_count;
} cli_trend;

cli_trend cli_trend_new(size_t series_count);
/* `row` has the time, and then a value of each series. */
void cli_trend_add(cli_trend *trend, const double *row);
/* Writes the spans, and histograms of the time from `warmup` to `end`. */
void cli_trend_write(cli_payload *payload, const char *key, const cli_trend *trend, double warmup,
                     double end);
