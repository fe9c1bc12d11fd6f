/* What the command does with scenario.yaml in the current folder, through the C API: see features.py. */
#include "bench.h"

#include <math.h>
#include <orrery/experiment.h>

static bool count_rows(void *count, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                       G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    *(size_t *)count += rows->count;
    return true;
}

/* With no sink, it is only loaded. */
static bool time_file(const bench_request *request, const orr_sink *sink, GError **error) {
    double started = bench_now();
    g_autoptr(orr_model) model = orr_model_read("scenario.yaml", error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, NULL, error) : NULL;
    if (!experiment || (sink && !orr_experiment_run(experiment, INFINITY, sink, error)))
        return false;
    const orr_summary *summary = orr_experiment_summary(experiment);
    bench_report(request, bench_now() - started, "runs=%" G_GUINT64_FORMAT, summary->counted);
    return !sink || bench_check("the runs", (double)summary->counted, (double)summary->planned, 0, error);
}

BENCH_WORKLOAD(file_checked, "") {
    return time_file(request, NULL, error);
}

BENCH_WORKLOAD(file_run, "") {
    return time_file(request, &(orr_sink){0}, error);
}

BENCH_WORKLOAD(file_recorded, "") {
    size_t rows = 0;
    return time_file(request, &(orr_sink){&rows, count_rows}, error) && rows > 0;
}
