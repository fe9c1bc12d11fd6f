#include "bands.h"

#include "../formats/writer.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum {
    SAMPLE_BUDGET = 2000000, /* runs times samples times series */
    FEWEST_SAMPLES = 64,
    MOST_SAMPLES = 512,
    /* The page holds five quantiles of each sample, so very few runs do not earn more samples. */
    FEWEST_BUDGETED_RUNS = 16,
};

static const double probabilities[] = {0.05, 0.25, 0.5, 0.75, 0.95};

/* Sample k is the latest row at or before k * spacing. The spacing doubles as the run grows. */
typedef struct {
    double spacing, end;
    cli_matrix samples;
} sampled_run;

struct cli_bands {
    uint64_t first_run;
    size_t series_count, run_count, most_samples;
    double rounding; /* times that differ by less than this are the same */
    sampled_run runs[CLI_MAX_BAND_RUNS];
};

cli_bands *cli_bands_new(const orr_experiment_facts *facts) {
    cli_bands *bands = g_new0(cli_bands, 1);
    size_t runs = MIN(facts->most_runs, CLI_MAX_BAND_RUNS),
           budget = SAMPLE_BUDGET / MAX(facts->series_count, 1);
    bands->first_run = facts->first_run;
    bands->series_count = facts->series_count;
    bands->most_samples = CLAMP(budget / MAX(runs, FEWEST_BUDGETED_RUNS), FEWEST_SAMPLES, MOST_SAMPLES);
    bands->run_count = runs > 1 && facts->series_count ? MIN(runs, budget / bands->most_samples) : 0;
    double row_every = orr_model_facts_of(facts->model)->row_every;
    bands->rounding = 1e-6 * row_every;
    for (size_t i = 0; i < bands->run_count; i++)
        bands->runs[i] =
            (sampled_run){row_every > 0 ? row_every : 0x1p-60, .samples.width = facts->series_count};
    return bands;
}

void cli_bands_free(cli_bands *bands) {
    for (size_t i = 0; i < bands->run_count; i++)
        cli_matrix_clear(&bands->runs[i].samples);
    g_free(bands);
}

static sampled_run *find_run(cli_bands *bands, size_t point, uint64_t run) {
    return point == 0 && run - bands->first_run < bands->run_count ? &bands->runs[run - bands->first_run]
                                                                   : NULL;
}

static void double_spacing(sampled_run *run) {
    cli_matrix *samples = &run->samples;
    run->spacing *= 2;
    if (!samples->rows)
        return;
    size_t last = samples->rows - 1;
    samples->rows = (last + 1) / 2 + 1;
    for (size_t k = 0; k < samples->rows; k++)
        cli_matrix_copy_row(samples, k, MIN(2 * k, last));
}

static void add_row(const cli_bands *bands, sampled_run *run, const double *row) {
    double time = row[0] - bands->rounding;
    while (time > run->spacing * (double)(bands->most_samples - 1))
        double_spacing(run);
    size_t known = run->samples.rows, next = time > 0 ? (size_t)ceil(time / run->spacing) : 0;
    memcpy(cli_matrix_reach(&run->samples, next), row + 1, bands->series_count * sizeof *row);
    for (size_t k = known; known && k < next; k++)
        cli_matrix_copy_row(&run->samples, k, known - 1);
    run->end = row[0];
}

void cli_bands_add_rows(cli_bands *bands, const orr_rows *rows) {
    sampled_run *run = find_run(bands, rows->point, rows->run);
    for (size_t i = 0; run && i < rows->count; i++)
        add_row(bands, run, rows->values + i * rows->width);
}

void cli_bands_add_run(cli_bands *bands, const orr_run_record *record) {
    sampled_run *run = find_run(bands, record->point, record->run);
    if (run && record->failure)
        cli_matrix_clear(&run->samples);
}

GVariant *cli_bands_save(const cli_bands *bands) {
    g_auto(GVariantBuilder) runs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(CLI_BANDS_STATE));
    for (const sampled_run *run = bands->runs; run < bands->runs + bands->run_count; run++)
        g_variant_builder_add(&runs, "(dd@ad)", run->spacing, run->end, cli_matrix_save(&run->samples));
    return g_variant_builder_end(&runs);
}

bool cli_bands_restore(cli_bands *bands, GVariant *saved) {
    bool sound = g_variant_n_children(saved) == bands->run_count;
    for (size_t i = 0; sound && i < bands->run_count; i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(saved, i);
        sampled_run *run = &bands->runs[i];
        g_variant_get(child, "(dd@ad)", &run->spacing, &run->end, NULL);
        sound = isnormal(run->spacing) && run->spacing > 0 && cli_matrix_restore(&run->samples, child, 2);
    }
    return sound;
}

/* Gathers the samples at one time of the runs that had not ended by then, and counts those. */
static size_t gather(const cli_bands *bands, double time, const double **samples) {
    size_t count = 0;
    for (const sampled_run *run = bands->runs; run < bands->runs + bands->run_count; run++) {
        double k = rint(time / run->spacing);
        if (k < (double)run->samples.rows && time <= run->end + bands->rounding)
            samples[count++] = cli_matrix_row(&run->samples, (size_t)k);
    }
    return count;
}

static void take_quantiles(const double *const *samples, size_t runs, size_t series, double *quantiles) {
    double values[CLI_MAX_BAND_RUNS];
    size_t count = 0;
    for (size_t i = 0; i < runs; i++)
        if (isfinite(samples[i][series]))
            values[count++] = samples[i][series];
    gsl_sort(values, 1, count);
    for (size_t q = 0; count && q < G_N_ELEMENTS(probabilities); q++)
        quantiles[q] = gsl_stats_quantile_from_sorted_data(values, 1, count, probabilities[q]);
}

/* Each row has a time, the count of runs, and the quantiles of each series. */
static cli_matrix tabulate(const cli_bands *bands, double spacing) {
    cli_matrix table = {.width = 2 + G_N_ELEMENTS(probabilities) * bands->series_count};
    const double *samples[CLI_MAX_BAND_RUNS];
    for (size_t k = 0; k < bands->most_samples; k++) {
        size_t runs = gather(bands, (double)k * spacing, samples);
        if (!runs)
            break;
        double *row = cli_matrix_reach(&table, k);
        row[0] = (double)k * spacing;
        row[1] = (double)runs;
        for (size_t s = 0; s < bands->series_count; s++)
            take_quantiles(samples, runs, s, row + 2 + G_N_ELEMENTS(probabilities) * s);
    }
    return table;
}

void cli_bands_write(cli_payload *payload, const char *key, const cli_bands *bands) {
    size_t runs = 0;
    double spacing = 0;
    for (const sampled_run *run = bands->runs; run < bands->runs + bands->run_count; run++) {
        runs += run->samples.rows > 0;
        spacing = fmax(spacing, run->samples.rows ? run->spacing : 0);
    }
    if (runs < 2)
        return;
    cli_matrix table = tabulate(bands, spacing);
    orr_json *json = &payload->json;
    orr_json_open(json, key, '{');
    cli_json_unsigned(json, "runs", runs);
    cli_json_unsigned(json, "mostRuns", bands->run_count);
    cli_payload_column(payload, "times", cli_matrix_column(&table, 0), CLI_EXACT);
    cli_payload_column(payload, "counts", cli_matrix_column(&table, 1), CLI_ROUNDED);
    orr_json_open(json, "series", '[');
    for (size_t column = 2; column < table.width;) {
        orr_json_open_row(json, NULL, '[');
        for (size_t q = 0; q < G_N_ELEMENTS(probabilities); q++)
            cli_payload_column(payload, NULL, cli_matrix_column(&table, column++), CLI_ROUNDED);
        orr_json_close(json, ']');
    }
    orr_json_close(json, ']');
    orr_json_close(json, '}');
    cli_matrix_clear(&table);
}
