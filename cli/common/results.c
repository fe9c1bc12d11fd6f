#include "results.h"

#include <inttypes.h>
#include <math.h>

const orr_statistic cli_shown_statistics[] = {ORR_MEAN, ORR_MIN, ORR_MAX, ORR_FINAL, ORR_COUNT};

static void free_label(void *data) {
    cli_label *label = data;
    g_free(label->unit);
    g_free(label->note);
    g_free(label);
}

static void keep_label(const orr_quantity *quantity, void *labels) {
    cli_label label = {g_strdup(quantity->unit), g_strdup(quantity->note),
                       g_str_equal(quantity->kind, "tally"), g_str_equal(quantity->kind, "result"),
                       g_quark_from_string(quantity->kind)};
    g_hash_table_insert(labels, g_strdup(quantity->name), g_memdup2(&label, sizeof label));
}

cli_results cli_results_of(const orr_experiment *experiment, orr_experiment_status status,
                           const char *title) {
    cli_results results = {experiment,
                           orr_experiment_facts_of(experiment),
                           orr_experiment_summary(experiment),
                           status,
                           title,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_label)};
    orr_model_each_quantity(results.facts->model, keep_label, results.labels);
    return results;
}

void cli_results_clear(cli_results *results) {
    g_clear_pointer(&results->labels, g_hash_table_unref);
}

const cli_label *cli_results_label(const cli_results *results, const char *name) {
    static const cli_label none;
    const cli_label *label = g_hash_table_lookup(results->labels, name);
    return label ? label : &none;
}

cli_estimate cli_results_difference(const cli_results *results, size_t point, orr_baseline baseline,
                                    size_t result, orr_statistic statistic) {
    bool is_tally = cli_results_label(results, results->facts->results[result])->is_tally;
    if (statistic == (is_tally ? ORR_FINAL : ORR_COUNT))
        return (cli_estimate){NAN, NAN};
    return (cli_estimate){
        orr_experiment_difference(results->experiment, point, baseline, result, statistic).mean,
        orr_experiment_ci95(results->experiment, point, baseline, result, statistic)};
}

cli_estimate cli_results_estimate(const cli_results *results, size_t point, size_t result,
                                  orr_statistic statistic) {
    bool is_result = cli_results_label(results, results->facts->results[result])->is_result;
    orr_figures runs =
        orr_experiment_across(results->experiment, point, result, is_result ? ORR_FINAL : statistic);
    if (statistic == ORR_MIN || statistic == ORR_MAX)
        return (cli_estimate){orr_figures_get(&runs, statistic), NAN};
    cli_estimate estimate = cli_results_difference(results, point, ORR_NO_BASELINE, result, statistic);
    if (statistic == ORR_MEAN && runs.count == 1)
        estimate.margin = orr_experiment_batches_ci95(results->experiment, point, result);
    return estimate;
}

char *cli_results_point_name(const cli_results *results, size_t point) {
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < results->facts->swept_count; i++) {
        const char *setting = orr_experiment_setting(results->experiment, point, i);
        if (*setting)
            g_string_append_printf(name, "%s%s = %s", name->len ? ", " : "", results->facts->swept[i],
                                   setting);
    }
    return g_string_free(g_string_append(name, name->len ? "" : "as written"), false);
}

bool cli_results_in_seconds(const cli_results *results) {
    const orr_spec *description = orr_model_description(results->facts->model);
    const char *duration = orr_spec_text(orr_spec_get(description, "duration"));
    return results->summary->work.steps ||
           (duration && g_regex_match_simple("\\d ?[a-df-z]+$", duration, G_REGEX_RAW, 0));
}

/* Appends text such as "time 7200 (2 h)". */
static void append_time(GString *text, const cli_results *results, double time) {
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}};
    g_string_append_printf(text, "time %.10g", time);
    for (size_t i = 0; i < G_N_ELEMENTS(units) && cli_results_in_seconds(results); i++) {
        if (time >= units[i].seconds) {
            g_string_append_printf(text, " (%.5g %s)", time / units[i].seconds, units[i].name);
            break;
        }
    }
}

char *cli_results_headline(const cli_results *results) {
    const orr_experiment_facts *facts = results->facts;
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    uint64_t runs = results->summary->planned / facts->point_count;
    GString *text = g_string_new(NULL);
    if (runs == 1)
        g_string_printf(text, "run %" PRIu64, facts->first_run);
    else
        g_string_printf(text, "%" PRIu64 " runs", runs);
    if (facts->point_count > 1)
        g_string_append_printf(text, " at each of %zu points", facts->point_count);
    if (first) {
        bool all_alike = results->summary->planned == 1 || first->status == ORR_RUN_PAUSED ||
                         first->status == ORR_RUN_FINISHED;
        g_string_append_printf(text, "%s %s at ", all_alike ? "" : "; the first",
                               cli_status_name(first->status));
        append_time(text, results, first->time);
    }
    g_string_append_printf(text, ", seed %" PRIu64, facts->seed);
    if (results->summary->warmup > 0)
        append_time(g_string_append(text, ", statistics from "), results, results->summary->warmup);
    return g_string_free(text, false);
}

void cli_append_count(GString *text, const char *before, uint64_t count, const char *noun) {
    const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";
    g_string_append_printf(text, "%s%" PRIu64 " %s%s", before, count, noun, count == 1 ? "" : plural);
}

/* Appends text such as "3 steps and 1 event", and leaves out a count that is zero. */
static void append_counts(GString *text, uint64_t a, const char *a_noun, uint64_t b, const char *b_noun) {
    if (a || !b)
        cli_append_count(text, "", a, a_noun);
    if (b)
        cli_append_count(text, a ? " and " : "", b, b_noun);
}

char *cli_results_start(const cli_results *results) {
    const orr_work *work = &results->summary->work;
    uint64_t fine_steps = work->settle_steps - work->coarse_steps;
    bool handed_over = work->coarse_steps || work->coarse_events;
    if (!handed_over && !fine_steps)
        return NULL;
    GString *text = g_string_new(NULL);
    if (handed_over) {
        append_counts(g_string_append(text, "a coarse environment took "), work->coarse_steps, "step",
                      work->coarse_events, "event");
        append_counts(g_string_append(text, " and handed over "), work->moved_states, "state",
                      work->moved_processes, "process");
    }
    if (fine_steps) {
        cli_append_count(text, handed_over ? "; " : "", fine_steps, "step");
        g_string_append_printf(text, " at dt left a residual of %.2g", work->residual);
    }
    return g_string_free(text, false);
}

typedef bool result_test(const orr_experiment *experiment, size_t point, size_t result);

/* Lists the results that pass at some point, as in "a, b and 3 more". It is empty if none does. */
static char *list_results(const cli_results *results, result_test *passes) {
    enum { MOST_NAMED = 8 };
    GString *names = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < results->facts->result_count; i++) {
        bool found = false;
        for (size_t point = 0; !found && point < results->facts->point_count; point++)
            found = passes(results->experiment, point, i);
        if (found && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", results->facts->results[i]);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %zu more", count - MOST_NAMED);
    return g_string_free(names, false);
}

static bool has_short_batches(const orr_experiment *experiment, size_t point, size_t result) {
    return orr_experiment_batches(experiment, point, result).variance > 0 &&
           isnan(orr_experiment_batches_ci95(experiment, point, result));
}

static void append_too_short(GString *text, const cli_results *results) {
    g_autofree char *drifting = list_results(results, orr_experiment_is_too_short),
                    *batched = list_results(results, has_short_batches);
    if (results->summary->unsettled)
        g_string_append_printf(text,
                               "The runs are too short to show a steady state, or there is none%s%s. Try a "
                               "longer duration.\n",
                               *drifting ? ", so there is no interval for the mean of " : "", drifting);
    if (*batched)
        g_string_append_printf(
            text,
            "The run is too short for batch means, or has no steady state, so they give no "
            "interval for %s. Try a longer duration.\n",
            batched);
}

char *cli_results_caveats(const cli_results *results) {
    const orr_summary *summary = results->summary;
    GString *text = g_string_new(NULL);
    uint64_t unfinished = summary->planned - summary->counted - summary->failed;
    if (summary->failed)
        cli_append_count(text, "", summary->failed, "failed run");
    if (unfinished)
        cli_append_count(text, summary->failed ? " and " : "", unfinished, "unfinished run");
    if (text->len) {
        cli_append_count(text, " left out, so the figures are of ", summary->counted, "run");
        g_string_append(text, ".\n");
    }
    if (summary->early) {
        cli_append_count(text, "", summary->early, "run");
        g_string_append(text, " ended before the warm-up did, and gave nothing but final values.\n");
    }
    append_too_short(text, results);
    if (summary->not_a_number)
        g_string_append_printf(
            text,
            "In %s from values that were numbers, as sqrt(-1) and 0 / 0 do. That was taken "
            "for a missing reading, which statistics leave out.\n",
            summary->not_a_number);
    if (summary->deadlock) {
        cli_append_count(text, "", summary->deadlocked, "run");
        g_string_append_printf(text, " ended in a deadlock. In %s%s", summary->deadlock,
                               g_str_has_suffix(summary->deadlock, "\n") ? "" : "\n");
    }
    if (summary->imprecise)
        g_string_append(text, "The precision that was asked for has not been reached.\n");
    if (summary->blocked)
        g_string_append_printf(text, "Left waiting when nothing more could happen:\n%s", summary->blocked);
    return g_strchomp(g_string_free(text, false));
}

const char *cli_status_name(orr_run_status status) {
    static const char *const names[] = {
        [ORR_RUN_FAILED] = "failed",   [ORR_RUN_PAUSED] = "paused", [ORR_RUN_FINISHED] = "finished",
        [ORR_RUN_STOPPED] = "stopped", [ORR_RUN_DRY] = "ran dry",
    };
    return names[status];
}

bool cli_trace_is_change(const orr_trace *trace) {
    return *trace->origin || *trace->text;
}

bool cli_trace_is_holding(const orr_trace *trace) {
    return g_strv_contains((const char *const[]){"grant", "release", "preempt", "hold", NULL}, trace->kind);
}

double cli_trace_instance(const orr_trace *trace) {
    /* Cantor's pairing keeps the numbers short. */
    double sum = (double)trace->process.index + trace->process.generation;
    return sum > 0 ? sum * (sum + 1) / 2 + trace->process.index : NAN;
}
