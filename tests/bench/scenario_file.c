/* What the command does with scenario.yaml in the current folder, through the C API: see features.py. */
#include "bench.h"

#include <math.h>
#include <orrery/linear.h>
#include <orrery/what_if.h>

static const orr_experiment_options one_thread = {.threads = 1};

static bool count_rows(void *count, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                       G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    *(size_t *)count += rows->count;
    return true;
}

static bool count_records(void *count, G_GNUC_UNUSED size_t table, const orr_rows *rows, const char *text,
                          size_t length, GError **error) {
    return count_rows(count, rows, text, length, error);
}

static orr_experiment *load(GError **error) {
    g_autoptr(orr_model) model = orr_model_read("scenario.yaml", error);
    return model ? orr_experiment_new(model, &one_thread, error) : NULL;
}

/* Frees the experiment. With no sink, it does not run. */
static bool finish(const bench_request *request, double started, orr_experiment *given, const orr_sink *sink,
                   GError **error) {
    g_autoptr(orr_experiment) experiment = given;
    if (!experiment || (sink && !orr_experiment_run(experiment, INFINITY, sink, error)))
        return false;
    const orr_summary *summary = orr_experiment_summary(experiment);
    bench_report(request, bench_now() - started, "runs=%" G_GUINT64_FORMAT, summary->counted);
    return !sink || bench_check("the runs", (double)summary->counted, (double)summary->planned, 0, error);
}

static bool time_file(const bench_request *request, const orr_sink *sink, GError **error) {
    double started = bench_now();
    return finish(request, started, load(error), sink, error);
}

BENCH_WORKLOAD(file_checked, "") {
    return time_file(request, NULL, error);
}

BENCH_WORKLOAD(file_run, "") {
    return time_file(request, &(orr_sink){0}, error);
}

BENCH_WORKLOAD(file_recorded, "") {
    size_t rows = 0;
    return time_file(request, &(orr_sink){&rows, count_rows, .records = count_records}, error) && rows > 0;
}

BENCH_WORKLOAD(file_linearized, "") {
    double started = bench_now();
    g_autoptr(orr_model) model = orr_model_read("scenario.yaml", error);
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    g_autoptr(orr_linear_model) linear =
        env ? orr_env_linearize(env, (const char *[]){"feed", NULL}, (const char *[]){"outlet", NULL}, error)
            : NULL;
    if (linear)
        bench_report(request, bench_now() - started, "states=%zu", linear->state_count);
    return linear;
}

static bool save_at(double time, const char *path, GError **error) {
    g_autoptr(orr_experiment) experiment = load(error);
    return experiment && orr_experiment_run(experiment, time, NULL, error) &&
           orr_experiment_save(experiment, path, error);
}

BENCH_WORKLOAD(file_branched, "") {
    double started = bench_now();
    orr_what_if more_feed = {.changes = &(orr_change){.target = "feed", .value = 2}, .change_count = 1};
    return save_at(30, "saved.orr", error) &&
           finish(request, started, orr_experiment_branch("saved.orr", &one_thread, &more_feed, error),
                  &(orr_sink){0}, error);
}
