#include "trends.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SPANS = 512, HISTOGRAM_BINS = 40, FULLY_SAMPLED_ROWS = 4096 };

typedef struct {
    double first_min, first_max; /* of the first run */
    double min, max, sum, count; /* of all */
} span;

static const span no_span = {INFINITY, -INFINITY, INFINITY, -INFINITY};

struct cli_trends {
    size_t count;
    uint64_t first_run, runs;
    double origin, width;
    int doublings;        /* of the width, one whenever a row falls past the last span */
    double starts[SPANS]; /* the time of each one's earliest row; infinite while it has none */
    span spans[SPANS][CLI_MOST_TRENDS];
    /* The first run's values, from ever fewer of its rows. */
    orr_sketch sketches[CLI_MOST_TRENDS];
    uint64_t rows_seen, next_sampled;
};

static void empty_from(cli_trends *trends, size_t first) {
    for (size_t i = first; i < SPANS; i++) {
        trends->starts[i] = INFINITY;
        for (size_t s = 0; s < trends->count; s++)
            trends->spans[i][s] = no_span;
    }
}

cli_trends *cli_trends_new(const orr_experiment *experiment) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    cli_trends *trends = g_new0(cli_trends, 1);
    trends->count = MIN(facts->series_count, CLI_MOST_TRENDS);
    trends->first_run = facts->first_run;
    trends->origin =
        orr_experiment_first(experiment, 0) ? NAN : 0; /* a resumed one starts at its first row */
    trends->width = fmax(orr_model_facts_of(facts->model)->row_every, 1e-12);
    empty_from(trends, 0);
    return trends;
}

void cli_trends_free(cli_trends *trends) {
    for (size_t s = 0; s < trends->count; s++)
        orr_sketch_clear(&trends->sketches[s]);
    g_free(trends);
}

static void widen(cli_trends *trends) {
    for (size_t i = 0; i < SPANS / 2; i++) {
        trends->starts[i] = MIN(trends->starts[2 * i], trends->starts[2 * i + 1]);
        for (size_t s = 0; s < trends->count; s++) {
            span a = trends->spans[2 * i][s], b = trends->spans[2 * i + 1][s];
            trends->spans[i][s] = (span){MIN(a.first_min, b.first_min),
                                         MAX(a.first_max, b.first_max),
                                         MIN(a.min, b.min),
                                         MAX(a.max, b.max),
                                         a.sum + b.sum,
                                         a.count + b.count};
        }
    }
    empty_from(trends, SPANS / 2);
    trends->doublings++;
}

static void add_row(cli_trends *trends, double time, const double *values, bool of_first_run) {
    const double rounding = 1e-6;
    double place = floor((time - trends->origin) / trends->width + rounding);
    if (!(place >= 0 && place < INFINITY))
        return;
    while (ldexp(place, -trends->doublings) >= SPANS)
        widen(trends);
    size_t index = (size_t)ldexp(place, -trends->doublings);
    trends->starts[index] = MIN(trends->starts[index], time);
    for (size_t s = 0; s < trends->count; s++) {
        span *into = &trends->spans[index][s];
        if (!isfinite(values[s]))
            continue;
        into->min = MIN(into->min, values[s]);
        into->max = MAX(into->max, values[s]);
        into->sum += values[s];
        into->count++;
        if (of_first_run) {
            into->first_min = MIN(into->first_min, values[s]);
            into->first_max = MAX(into->first_max, values[s]);
        }
    }
}

static void sample_row(cli_trends *trends, const double *values) {
    if (trends->rows_seen++ < trends->next_sampled)
        return;
    uint64_t stride = 1 + trends->rows_seen / FULLY_SAMPLED_ROWS;
    trends->next_sampled += stride;
    for (size_t s = 0; s < trends->count; s++)
        if (isfinite(values[s]))
            orr_sketch_add(&trends->sketches[s], values[s], (double)stride);
}

void cli_trends_add(cli_trends *trends, const orr_rows *rows) {
    for (size_t i = 0; rows->point == 0 && i < rows->count; i++) {
        const double *row = rows->values + i * rows->width;
        trends->runs = MAX(trends->runs, rows->run - trends->first_run + 1);
        if (isnan(trends->origin))
            trends->origin = row[0];
        add_row(trends, row[0], row + 1, rows->run == trends->first_run);
        if (rows->run == trends->first_run)
            sample_row(trends, row + 1);
    }
}

GVariant *cli_trends_mark(const cli_trends *trends) {
    g_autoptr(GByteArray) numbers = g_byte_array_new();
    for (size_t i = 0; i < SPANS; i++) {
        g_byte_array_append(numbers, (const guint8 *)&trends->starts[i], sizeof(double));
        g_byte_array_append(numbers, (const guint8 *)trends->spans[i], trends->count * sizeof(span));
    }
    g_auto(GVariantBuilder) sketches = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("av"));
    for (size_t s = 0; s < trends->count; s++)
        g_variant_builder_add(&sketches, "v", orr_sketch_save(&trends->sketches[s]));
    return g_variant_new("(tttdi@adav)", trends->runs, trends->rows_seen, trends->next_sampled,
                         trends->origin, trends->doublings,
                         g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, numbers->data,
                                                   numbers->len / sizeof(double), sizeof(double)),
                         &sketches);
}

bool cli_trends_restore(cli_trends *trends, GVariant *checkpoint) {
    g_autoptr(GVariant) spans = NULL, sketches = NULL;
    g_variant_get(checkpoint, "(tttdi@ad@av)", &trends->runs, &trends->rows_seen, &trends->next_sampled,
                  &trends->origin, &trends->doublings, &spans, &sketches);
    size_t length = 0, stride = 1 + trends->count * sizeof(span) / sizeof(double);
    const double *numbers = g_variant_get_fixed_array(spans, &length, sizeof *numbers);
    bool sound = length == SPANS * stride && g_variant_n_children(sketches) == trends->count &&
                 trends->doublings >= 0 && trends->doublings <= DBL_MAX_EXP;
    for (size_t i = 0; sound && i < SPANS; i++) {
        trends->starts[i] = numbers[i * stride];
        memcpy(trends->spans[i], &numbers[i * stride + 1], trends->count * sizeof(span));
    }
    for (size_t s = 0; sound && s < trends->count; s++) {
        g_autoptr(GVariant) sketch = NULL;
        g_variant_get_child(sketches, s, "v", &sketch);
        sound = orr_sketch_load(&trends->sketches[s], sketch, NULL);
    }
    return sound;
}

/* To a millionth of the span's range, which hides the rounding that depends on the order of the sum. */
static double mean_of(span one) {
    double step = (one.max - one.min) * 0x1p-20;
    return one.min + (step == 0 ? 0 : step * rint((one.sum / one.count - one.min) / step));
}

void cli_trends_write(orr_json *json, const cli_trends *trends, size_t series) {
    cli_json_unsigned(json, "runs", trends->runs);
    orr_json_open_row(json, "spans", '[');
    for (size_t i = 0; i < SPANS; i++) {
        span one = trends->spans[i][series];
        double values[] = {trends->starts[i], one.first_min, one.first_max, one.min, one.max, mean_of(one)};
        if (isfinite(trends->starts[i]))
            cli_json_numbers(json, NULL, values, G_N_ELEMENTS(values));
    }
    orr_json_close(json, ']');
    orr_histogram histogram = {0};
    orr_histogram_init_from(&histogram, &trends->sketches[series], HISTOGRAM_BINS);
    cli_json_histogram(json, "histogram", &histogram);
    orr_histogram_clear(&histogram);
}
