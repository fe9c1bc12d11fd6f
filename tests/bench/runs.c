/* How experiments scale. */
#include "bench.h"
#include <orrery/experiment.h>

static const char queue[] =
    "resources: {desk: {capacity: 1}}\n"
    "processes:\n"
    "  source: {start: 0, steps: [loop: [wait: exponential(2), spawn: customer]]}\n"
    "  customer:\n"
    "    locals: {arrived: time}\n"
    "    steps: [request: desk, tally: {waited: time - arrived}, wait: exponential(1)]\n";

/* Times an experiment, in nanoseconds, and checks the mean of one result across its runs. */
static bool time_runs(const char *scenario, orr_experiment_options options, const char *result,
                      double expected, double *ns, GError **error) {
    g_autoptr(orr_model) model = orr_model_parse(scenario, error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, &options, error) : NULL;
    double start = bench_now();
    if (!experiment || !orr_experiment_run(experiment, INFINITY, NULL, error))
        return false;
    *ns = bench_now() - start;
    const orr_summary *summary = orr_experiment_summary(experiment);
    if (summary->failed)
        return orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE, "%s", summary->failures[0]);
    orr_figures means =
        orr_experiment_across(experiment, 0, orr_experiment_find(experiment, result), ORR_MEAN);
    return bench_check(result, means.mean, expected, 0.02 * expected + 3 * orr_figures_ci95(&means), error);
}

/* An M/M/1 queue at load 0.5, on one thread and then on two. */
BENCH_WORKLOAD(threads, "RUNS CUSTOMERS") {
    g_autofree char *scenario = g_strdup_printf("%sduration: %.0f\nruns: %.0f\n", queue,
                                                2 * request->arguments[1], request->arguments[0]);
    double one = 0, two = 0;
    if (!time_runs(scenario, (orr_experiment_options){.threads = 1}, "desk.busy", 0.5, &one, error) ||
        !time_runs(scenario, (orr_experiment_options){.threads = 2}, "desk.busy", 0.5, &two, error))
        return false;
    bench_report(request, two / (request->arguments[0] * request->arguments[1]), "speedup=%.2f", one / two);
    return true;
}

/* Runs of that queue that end before anything happens: the cost of starting, reading and merging one. */
BENCH_WORKLOAD(starts, "RUNS") {
    g_autofree char *scenario = g_strdup_printf(
        "%sduration: 1e-9\nruns: %.0f\nparameters: {drawn: 'uniform(0, 2)'}\nvariables: {v: drawn}\n", queue,
        request->arguments[0]);
    double ns = 0;
    if (!time_runs(scenario, (orr_experiment_options){.threads = 1}, "v", 1, &ns, error))
        return false;
    bench_report(request, ns / request->arguments[0], "peak_mb=%.1f", bench_peak_bytes() / 1e6);
    return true;
}

/* Noisy PI loops. In the hybrid form, each run also has a process that loads the first loop about every
 * `gap` steps, and another that waits for that loop to leave a band. */
static char *plant_scenario(const bench_request *request, bool hybrid) {
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "runs: %.0f\nduration: %.0f\nparameters: {gap: %.0f}\noutput: {signals: "
                    "[reading0]}\nvariables: {load: 0}\noperators:\n",
                    request->arguments[0], request->arguments[2], request->arguments[3]);
    for (int i = 0; i < request->arguments[1]; i++) {
        g_autofree char *number = g_strdup_printf("%d", i);
        g_string_append(text, "- {id: pi#, op: pid, Kc: 1.5, Ti: 120, inputs: {pv: reading#, sp: 50}}\n"
                              "- {id: valve#, op: fopdt, tau: 5, theta: 10, inputs: {u: pi#}}\n"
                              "- {id: upset#, op: ou, std: 2, tau: 600}\n"
                              "- {id: level#, op: first_order, tau: 120, inputs: {u: valve# + upset#@}}\n"
                              "- {id: reading#, op: white_noise, std: 0.1, inputs: {u: level#}}\n");
        g_string_replace(text, "#", number, 0);
        g_string_replace(text, "@", i ? "" : " + load", 0);
    }
    if (hybrid)
        g_string_append(
            text,
            "processes:\n"
            "  loader: {start: 0, steps: [loop: [wait: exponential(gap), set: {load: 'uniform(-5, 5)'}]]}\n"
            "  alarm: {start: 0, steps: [loop: [until: level0 > 52, tally: {alarms: 1}, until: level0 < "
            "51]]}\n");
    return g_string_free(text, false);
}

BENCH_WORKLOAD(hybrid, "RUNS LOOPS STEPS GAP") {
    g_autofree char *plant = plant_scenario(request, false), *hybrid = plant_scenario(request, true);
    orr_experiment_options options = {
        .threads = 1, .kernel = request->interpreted ? ORR_KERNEL_INTERPRETED : ORR_KERNEL_COMPILED};
    orr_experiment_options compiling = options;
    compiling.runs = 2;
    double alone = 0, together = 0;
    if (!time_runs(plant, compiling, "reading0", 50, &alone, error) ||
        !time_runs(hybrid, compiling, "reading0", 50, &together, error) ||
        !time_runs(plant, options, "reading0", 50, &alone, error) ||
        !time_runs(hybrid, options, "reading0", 50, &together, error))
        return false;
    bench_report(request, together / (request->arguments[0] * request->arguments[1] * request->arguments[2]),
                 "of_plant_only=%.2f", alone / together);
    return true;
}
