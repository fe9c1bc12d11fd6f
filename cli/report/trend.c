#include "trend.h"

#include <float.h>
#include <math.h>
#include <orrery/random.h>
#include <string.h>

enum {
    SPAN_BUDGET = 750000, /* spans times series; it comes to 18 MB of memory, and at most 7 MB of the page */
    FEWEST_SPANS = 128,
    MOST_SPANS = 65536,
    HISTOGRAM_BINS = 40,
};

/* A value on the edge of a bin, such as 0.3, stays in that bin although the division rounds. */
#define EDGE_ROUNDING 1e-9

/* A span has the times of its first and last rows and of the row after them, its count of rows, and then
 * the three values of each series. */
enum { START, LAST, END, ROWS, VALUES };
enum { LOW, HIGH, SAMPLE, PER_SERIES };

cli_trend cli_trend_new(size_t series_count) {
    return (cli_trend){{.width = VALUES + PER_SERIES * series_count}, series_count};
}

/* A uniform number that depends only on a time. A regular choice could keep step with a periodic signal. */
static double uniform_at(double time) {
    uint64_t bits = 0;
    memcpy(&bits, &time, sizeof bits);
    return (double)orr_random_scramble(bits, 0) * 0x1p-64;
}

/* Merges a span into the one before it. */
static void merge(cli_trend *trend, size_t later) {
    double *a = cli_matrix_row(&trend->spans, later - 1);
    const double *b = cli_matrix_row(&trend->spans, later);
    bool samples_later = uniform_at(b[START]) * (b[END] - a[START]) < b[END] - b[START];
    a[LAST] = b[LAST];
    a[END] = b[END];
    a[ROWS] += b[ROWS];
    for (size_t i = VALUES; i < trend->spans.width; i += PER_SERIES) {
        a[i + LOW] = b[i + LOW] < a[i + LOW] || isnan(a[i + LOW]) ? b[i + LOW] : a[i + LOW];
        a[i + HIGH] = b[i + HIGH] > a[i + HIGH] || isnan(a[i + HIGH]) ? b[i + HIGH] : a[i + HIGH];
        a[i + SAMPLE] = samples_later ? b[i + SAMPLE] : a[i + SAMPLE];
    }
}

static void halve(cli_trend *trend) {
    cli_matrix *spans = &trend->spans;
    for (size_t i = 0; i < spans->rows; i += 2) {
        if (i + 1 < spans->rows)
            merge(trend, i + 1);
        cli_matrix_copy_row(spans, i / 2, i);
    }
    spans->rows = (spans->rows + 1) / 2;
}

/* The latest row is a span of its own until the next one shows how long it lasted. It then joins the span
 * before, unless that has as many rows as the first. */
static void close_latest(cli_trend *trend, double time) {
    cli_matrix *spans = &trend->spans;
    size_t latest = spans->rows - 1;
    cli_matrix_row(spans, latest)[END] = time;
    if (latest && cli_matrix_row(spans, latest - 1)[ROWS] < cli_matrix_row(spans, 0)[ROWS])
        merge(trend, --spans->rows);
    else if (latest % 2 == 0 && latest >= FEWEST_SPANS &&
             (latest >= MOST_SPANS || latest * trend->series_count >= SPAN_BUDGET))
        halve(trend);
}

void cli_trend_add(cli_trend *trend, const double *row) {
    if (trend->spans.rows)
        close_latest(trend, row[0]);
    double *span = cli_matrix_append(&trend->spans);
    span[START] = span[LAST] = span[END] = row[0];
    span[ROWS] = 1;
    for (size_t s = 0; s < trend->series_count; s++) {
        double *values = span + VALUES + PER_SERIES * s;
        values[LOW] = values[HIGH] = values[SAMPLE] = isfinite(row[1 + s]) ? row[1 + s] : NAN;
    }
}

/* Gives empty bins of a round width that cover the samples, or none if those are all the same. Whole numbers
 * get a whole width. */
static orr_histogram choose_bins(cli_column samples) {
    double low = 0, high = 0;
    cli_column_range(samples, &low, &high);
    double rough = (high - low) / HISTOGRAM_BINS;
    if (!(isnormal(rough) && rough > 1e-14 * fabs(high) && fmax(-low, high) < DBL_MAX / 4))
        return (orr_histogram){0};
    bool whole = true;
    for (size_t i = 0; whole && i < samples.count; i++)
        whole = !(samples.first[i * samples.stride] > floor(samples.first[i * samples.stride]));
    double power = 1;
    while (power > rough)
        power /= 10;
    while (10 * power <= rough)
        power *= 10;
    double width = fmax(power * (rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10), whole ? 1 : 0);
    double first = floor(low / width + EDGE_ROUNDING);
    uint32_t count = (uint32_t)(floor(high / width + EDGE_ROUNDING) - first) + 1;
    return (orr_histogram){first * width, (first + count) * width,
                           .bins = {g_new0(double, count), count, count}};
}

/* `weights` has the time for which each sample counts. A series that never changes has no histogram. */
static void write_histogram(cli_payload *payload, cli_column samples, const double *weights) {
    orr_histogram histogram = choose_bins(samples);
    double count = histogram.bins.length, width = (histogram.high - histogram.low) / count;
    for (size_t i = 0; count > 0 && i < samples.count; i++) {
        double bin = (samples.first[i * samples.stride] - histogram.low) / width + EDGE_ROUNDING;
        if (!isnan(bin))
            histogram.bins.at[(size_t)CLAMP(bin, 0, count - 1)] += weights[i];
    }
    if (count > 0)
        cli_payload_histogram(payload, "histogram", &histogram);
    orr_histogram_clear(&histogram);
}

void cli_trend_write(cli_payload *payload, const char *key, const cli_trend *trend, double warmup,
                     double end) {
    const cli_matrix *spans = &trend->spans;
    g_autofree double *weights = g_new(double, spans->rows + 1);
    cli_matrix counted = *spans; /* a view of the spans that end after the warm-up */
    counted.rows = 0;
    for (size_t i = 0; i < spans->rows; i++) {
        const double *span = cli_matrix_row(spans, i);
        double weight = (i + 1 < spans->rows ? span[END] : end) - fmax(span[START], warmup);
        if (weight > 0 || counted.rows)
            weights[counted.rows++] = fmax(weight, 0);
        else
            counted.values += spans->width;
    }
    double rows_in_span = spans->rows ? cli_matrix_row(spans, 0)[ROWS] : 1;
    orr_json *json = &payload->json;
    orr_json_open(json, key, '{');
    cli_json_number(json, "rowsInSpan", rows_in_span);
    cli_payload_column(payload, "times", cli_matrix_column(spans, START), CLI_EXACT);
    if (rows_in_span > 1)
        cli_payload_column(payload, "lastTimes", cli_matrix_column(spans, LAST), CLI_EXACT);
    orr_json_open(json, "series", '[');
    for (size_t i = VALUES; i < spans->width; i += PER_SERIES) {
        orr_json_open_row(json, NULL, '{');
        cli_payload_column(payload, "low", cli_matrix_column(spans, i + LOW), CLI_ROUNDED);
        if (rows_in_span > 1)
            cli_payload_column(payload, "high", cli_matrix_column(spans, i + HIGH), CLI_ROUNDED);
        write_histogram(payload, cli_matrix_column(&counted, i + SAMPLE), weights);
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
    orr_json_close(json, '}');
}
