#include "figures.h"

#include <math.h>

enum {
    FIGURE_BUDGET = 30000,      /* results times points */
    RUN_FIGURE_BUDGET = 400000, /* numbers */
    BIN_BUDGET = 400000,        /* past this, only the first point gets its histograms */
};

/* The statistics that are means over the runs, and so have paired differences. */
static const orr_statistic paired[] = {ORR_MEAN, ORR_FINAL, ORR_COUNT};

cli_matrix cli_run_figures_new(const orr_experiment_facts *facts) {
    return (cli_matrix){.width = G_N_ELEMENTS(paired) * facts->result_count};
}

/* With two points, the experiment itself has the only difference that there is. */
static bool keeps_runs(const cli_matrix *run_figures, const orr_experiment_facts *facts, uint64_t runs) {
    return facts->point_count > 2 && run_figures->width &&
           runs <= RUN_FIGURE_BUDGET / run_figures->width / facts->point_count;
}

/* There is a row for each point of the first run, then for each of the next run. */
void cli_run_figures_add(cli_matrix *run_figures, const orr_experiment_facts *facts,
                         const orr_run_record *record) {
    uint64_t run = record->run - facts->first_run;
    if (!keeps_runs(run_figures, facts, MAX(run + 1, facts->runs)))
        return;
    double *row = cli_matrix_reach(run_figures, run * facts->point_count + record->point);
    for (size_t i = 0; i < facts->result_count; i++)
        for (size_t s = 0; s < G_N_ELEMENTS(paired); s++)
            *row++ = record->failure ? NAN : orr_figures_get(&record->figures[i], paired[s]);
}

typedef struct {
    cli_payload *payload;
    const cli_results *results;
    const cli_matrix *run_figures; /* NULL if they were not all kept */
    size_t points, bins;           /* the points that are shown, and the bins written so far */
    cli_estimate *estimates;       /* room for one at each point */
} figure_writer;

/* Writes a value and a margin for each point in turn. */
static void write_estimates(const figure_writer *self, const char *key) {
    cli_payload_column(self->payload, key, (cli_column){&self->estimates->value, 2 * self->points, 1},
                       CLI_EXACT);
}

static void write_differences(const figure_writer *self, size_t result, orr_statistic statistic) {
    static const char *const keys[] = {
        [ORR_FIRST_POINT] = "fromFirst", [ORR_PREVIOUS_POINT] = "fromPrevious"};
    for (orr_baseline baseline = 0; baseline < G_N_ELEMENTS(keys); baseline++) {
        self->estimates[0] = (cli_estimate){0, 0};
        for (size_t point = 1; point < self->points; point++)
            self->estimates[point] =
                cli_results_difference(self->results, point, baseline, result, statistic);
        write_estimates(self, keys[baseline]);
    }
}

static void write_statistic(const figure_writer *self, size_t result, orr_statistic statistic) {
    orr_json_open(&self->payload->json, orr_statistic_name(statistic), '{');
    for (size_t point = 0; point < self->points; point++)
        self->estimates[point] = cli_results_estimate(self->results, point, result, statistic);
    write_estimates(self, "at");
    for (size_t s = 0; s < G_N_ELEMENTS(paired) && self->points > 1; s++) {
        if (paired[s] != statistic)
            continue;
        write_differences(self, result, statistic);
        if (self->run_figures)
            cli_payload_column(self->payload, "runs",
                               cli_matrix_column(self->run_figures, G_N_ELEMENTS(paired) * result + s),
                               CLI_EXACT);
    }
    orr_json_close(&self->payload->json, '}');
}

/* Writes what `statistics` asked for, at each point that has any. */
static void write_distributions(figure_writer *self, size_t result) {
    orr_json *json = &self->payload->json;
    orr_json_open(json, "distributions", '{');
    for (size_t point = 0; point < self->points; point++) {
        orr_details details = orr_experiment_details(self->results->experiment, point, result);
        if (!details.quantile_count && !details.histogram)
            continue;
        g_autofree char *key = g_strdup_printf("%zu", point);
        orr_json_open(json, key, '{');
        cli_json_numbers(json, "probabilities", details.probabilities, details.quantile_count);
        cli_json_numbers(json, "quantiles", details.quantiles, details.quantile_count);
        orr_json_open_row(json, "intervals", '[');
        for (size_t i = 0; i < details.quantile_count; i++)
            cli_json_numbers(json, NULL, (double[]){details.intervals[i].low, details.intervals[i].high}, 2);
        orr_json_close(json, ']');
        if (details.histogram && (point == 0 || self->bins < BIN_BUDGET)) {
            cli_payload_histogram(self->payload, "histogram", details.histogram);
            self->bins += details.histogram->bins.length;
        } else if (details.histogram) {
            orr_json_text(json, "histogram", NULL);
        }
        orr_json_close(json, '}');
    }
    orr_json_close(json, '}');
}

/* Each point has the text and the number, if it is one, of each swept parameter. */
static void write_points(orr_json *json, const cli_results *results, size_t points) {
    orr_json_open(json, "points", '[');
    for (size_t point = 0; point < points; point++) {
        orr_json_open_row(json, NULL, '[');
        for (size_t i = 0; i < results->facts->swept_count; i++) {
            const char *setting = orr_experiment_setting(results->experiment, point, i);
            orr_json_open(json, NULL, '{');
            orr_json_text(json, "text", setting);
            cli_json_number(json, "value", orr_experiment_setting_value(results->experiment, point, i));
            orr_json_close(json, '}');
        }
        orr_json_close(json, ']');
    }
    orr_json_close(json, ']');
}

/* For each count of pairs, the multiple of the standard error that gives a 95 % interval. */
static void write_student_factors(cli_payload *payload, size_t most_pairs) {
    g_autofree double *factors = g_new(double, most_pairs + 1);
    for (size_t pairs = 0; pairs <= most_pairs; pairs++)
        factors[pairs] = orr_figures_ci95(&(orr_figures){.count = (double)pairs, .variance = (double)pairs});
    cli_payload_column(payload, "student", (cli_column){factors, most_pairs + 1, 1}, CLI_ROUNDED);
}

void cli_figures_write(cli_payload *payload, const cli_results *results, const cli_matrix *run_figures) {
    const orr_experiment_facts *facts = results->facts;
    uint64_t runs = results->summary->planned / facts->point_count;
    size_t points = MIN(facts->point_count, MAX(FIGURE_BUDGET / MAX(facts->result_count, 1), 2));
    g_autofree cli_estimate *estimates = g_new(cli_estimate, points);
    figure_writer self = {payload, results, keeps_runs(run_figures, facts, runs) ? run_figures : NULL, points,
                          .estimates = estimates};
    write_points(&payload->json, results, points);
    write_student_factors(payload, self.run_figures ? runs : 0);
    orr_json_open(&payload->json, "results", '[');
    for (size_t i = 0; results->summary->counted && i < facts->result_count; i++) {
        orr_json_open_row(&payload->json, NULL, '{');
        orr_json_text(&payload->json, "name", facts->results[i]);
        for (size_t s = 0; s < CLI_FIGURE_COLUMNS; s++)
            write_statistic(&self, i, cli_shown_statistics[s]);
        write_distributions(&self, i);
        orr_json_close(&payload->json, '}');
    }
    orr_json_close(&payload->json, ']');
}
