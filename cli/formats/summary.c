#include "summary.h"

#include "json_values.h"
#include "verdicts.h"
#include "writer.h"

#include <math.h>

/* With one run at each point, `across` and the differences only repeat `values`, at twenty times the size. */
enum { MOST_REPEATED_POINTS = 10000 };

static void write_figures(orr_json *json, const orr_figures *figures, orr_statistic from) {
    for (orr_statistic statistic = from; statistic < ORR_STATISTICS; statistic++)
        cli_json_number(json, orr_statistic_name(statistic), orr_figures_get(figures, statistic));
}

/* `sample` has one observation for each run or batch. */
static void write_sample(orr_json *json, const char *key, orr_figures sample, double margin) {
    orr_json_open_row(json, key, '{');
    write_figures(json, &sample, ORR_COUNT);
    cli_json_numbers(json, "ci95", (double[]){sample.mean - margin, sample.mean + margin}, 2);
    orr_json_close(json, '}');
}

static void write_quantiles(orr_json *json, orr_details details, bool as_intervals) {
    orr_json_open(json, as_intervals ? "quantiles_ci95" : "quantiles", '{');
    for (size_t i = 0; i < details.quantile_count; i++) {
        g_autofree char *probability = g_strdup_printf("%.15g", details.probabilities[i]);
        if (as_intervals)
            cli_json_numbers(json, probability,
                             (double[]){details.intervals[i].low, details.intervals[i].high}, 2);
        else
            cli_json_number(json, probability, details.quantiles[i]);
    }
    orr_json_close(json, '}');
}

static void write_histogram(orr_json *json, const char *key, const orr_histogram *histogram) {
    orr_json_open_row(json, key, '{');
    cli_json_number(json, "lo", histogram->low);
    cli_json_number(json, "hi", histogram->high);
    cli_json_number(json, "below", histogram->below);
    cli_json_number(json, "above", histogram->above);
    cli_json_numbers(json, "bins", histogram->bins.at, histogram->bins.length);
    orr_json_close(json, '}');
}

static void write_distributions(orr_json *json, const cli_results *results, size_t point) {
    orr_json_open(json, "distributions", '{');
    for (size_t i = 0; i < results->facts->result_count; i++) {
        orr_details details = orr_experiment_details(results->experiment, point, i);
        if (!details.quantile_count && !details.histogram)
            continue;
        orr_json_open_row(json, results->facts->results[i], '{');
        write_quantiles(json, details, false);
        write_quantiles(json, details, true);
        if (details.histogram)
            write_histogram(json, "histogram", details.histogram);
        orr_json_close(json, '}');
    }
    orr_json_close(json, '}');
}

static void write_history(orr_json *json, orr_details details) {
    if (!details.history_count)
        return;
    orr_json_open(json, "history", '[');
    for (size_t i = 0; i < details.history_count; i++)
        cli_json_numbers(json, NULL, details.history + 2 * i, 2);
    orr_json_close(json, ']');
}

static void write_values(orr_json *json, const cli_results *results, size_t point) {
    const orr_run_record *first = orr_experiment_first(results->experiment, point);
    orr_json_open(json, "values", '{');
    for (size_t i = 0; first && i < results->facts->result_count; i++) {
        orr_json_open_row(json, results->facts->results[i], '{');
        write_figures(json, &first->figures[i], ORR_FINAL);
        write_history(json, orr_experiment_details(results->experiment, point, i));
        orr_figures batches = orr_experiment_batches(results->experiment, point, i);
        if (batches.count > 0)
            write_sample(json, "batches", batches,
                         orr_experiment_batches_ci95(results->experiment, point, i));
        orr_json_close(json, '}');
    }
    orr_json_close(json, '}');
}

static void write_across(orr_json *json, const char *key, const cli_results *results, size_t point,
                         orr_baseline baseline) {
    orr_json_open(json, key, '{');
    for (size_t i = 0; i < results->facts->result_count; i++) {
        orr_json_open(json, results->facts->results[i], '{');
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            write_sample(json, orr_statistic_name(statistic),
                         orr_experiment_difference(results->experiment, point, baseline, i, statistic),
                         orr_experiment_ci95(results->experiment, point, baseline, i, statistic));
        orr_json_close(json, '}');
    }
    orr_json_close(json, '}');
}

static void write_point(orr_json *json, const cli_results *results, size_t point) {
    orr_json_open(json, NULL, '{');
    orr_json_open_row(json, "parameters", '{');
    for (size_t i = 0; i < results->facts->swept_count; i++) {
        const char *setting = orr_experiment_setting(results->experiment, point, i);
        double value = orr_experiment_setting_value(results->experiment, point, i);
        if (isfinite(value))
            cli_json_number(json, results->facts->swept[i], value);
        else
            orr_json_text(json, results->facts->swept[i], *setting ? setting : NULL);
    }
    orr_json_close(json, '}');
    write_values(json, results, point);
    bool is_brief = results->facts->most_runs == 1 && results->facts->point_count > MOST_REPEATED_POINTS;
    if (!is_brief)
        write_across(json, "across", results, point, ORR_NO_BASELINE);
    write_distributions(json, results, point);
    if (point > 0 && !is_brief) {
        write_across(json, "difference_from_first", results, point, ORR_FIRST_POINT);
        write_across(json, "difference_from_previous", results, point, ORR_PREVIOUS_POINT);
    }
    orr_json_close(json, '}');
}

static void write_work(orr_json *json, const orr_work *work) {
    orr_json_open_row(json, "work", '{');
    cli_json_unsigned(json, "events", work->events);
    cli_json_unsigned(json, "steps", work->steps);
    cli_json_unsigned(json, "ode_steps", work->ode_steps);
    cli_json_unsigned(json, "settle_steps", work->settle_steps);
    orr_json_close(json, '}');
    orr_json_open_row(json, "handover", '{');
    cli_json_unsigned(json, "coarse_steps", work->coarse_steps);
    cli_json_unsigned(json, "coarse_events", work->coarse_events);
    cli_json_number(json, "coarse_time", work->coarse_time);
    cli_json_unsigned(json, "fine_steps", work->settle_steps - work->coarse_steps);
    cli_json_unsigned(json, "moved_states", work->moved_states);
    cli_json_unsigned(json, "moved_processes", work->moved_processes);
    cli_json_number(json, "residual", work->residual);
    orr_json_close(json, '}');
}

static void write_shortcomings(orr_json *json, const cli_results *results) {
    const orr_summary *summary = results->summary;
    g_autofree char *caveats = cli_results_caveats(results);
    cli_json_unsigned(json, "counted", summary->counted);
    cli_json_unsigned(json, "failed", summary->failed);
    cli_json_unsigned(json, "unfinished", summary->planned - summary->counted - summary->failed);
    cli_json_texts(json, "failures", summary->failures);
    orr_json_text(json, "blocked", summary->blocked);
    orr_json_text(json, "caveats", *caveats ? caveats : NULL);
}

void cli_summary_write(GString *out, const cli_results *results) {
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    orr_json *json = &(orr_json){out};
    orr_json_open(json, NULL, '{');
    cli_json_number(json, "time", first ? first->time : NAN);
    cli_json_unsigned(json, "runs", results->summary->planned / results->facts->point_count);
    orr_json_text(json, "status",
                  results->status == ORR_EXPERIMENT_CANCELLED || !first ? "interrupted"
                  : results->summary->failed                            ? "failed"
                  : results->status == ORR_EXPERIMENT_PAUSED            ? "paused"
                                                                        : cli_status_name(first->status));
    orr_json_text(json, "version", orr_version());
    cli_json_unsigned(json, "seed", results->facts->seed);
    cli_json_number(json, "warmup", results->summary->warmup);
    write_shortcomings(json, results);
    cli_verdicts_write_json(json, results);
    write_work(json, &results->summary->work);
    write_values(json, results, 0);
    if (results->facts->swept_count) {
        orr_json_open(json, "sweep", '[');
        for (size_t point = 0; point < results->facts->point_count; point++)
            write_point(json, results, point);
        orr_json_close(json, ']');
    } else {
        write_across(json, "across", results, 0, ORR_NO_BASELINE);
        write_distributions(json, results, 0);
    }
    orr_json_close(json, '}');
}

static void finish(G_GNUC_UNUSED void *self, const cli_results *results, GString *out) {
    cli_summary_write(out, results);
}

const cli_writer cli_summary_writer = {"summary.json", .finish = finish};
