#include "scenario_queues.h"
#include <math.h>
#include <orrery/env.h>
#include <orrery/events.h>

static const char mm1[] = "stores: {line: {}}\n"
                          "processes:\n"
                          "  source:\n"
                          "    start: 0\n"
                          "    steps:\n"
                          "      - repeat: size\n"
                          "        do: [wait: exponential(1 / 0.9), put: {store: line, value: time}]\n"
                          "  server:\n"
                          "    start: 0\n"
                          "    locals: {arrived: 0}\n"
                          "    steps:\n"
                          "      - loop:\n"
                          "          - get: {store: line, into: arrived}\n"
                          "          - wait: exponential(1)\n"
                          "          - tally: {spent: time - arrived}\n";

static const char mmc[] = "resources: {servers: {capacity: 10}}\n"
                          "processes:\n"
                          "  source:\n"
                          "    start: 0\n"
                          "    steps:\n"
                          "      - repeat: size\n"
                          "        do: [wait: exponential(1 / 9), spawn: customer]\n"
                          "  customer:\n"
                          "    locals: {arrived: time}\n"
                          "    steps:\n"
                          "      - request: servers\n"
                          "      - wait: exponential(1)\n"
                          "      - release: servers\n"
                          "      - tally: {spent: time - arrived}\n";

static const char hold[] = "processes:\n"
                           "  holder: {start: 0, count: size, steps: [loop: [wait: exponential(1)]]}\n";

static const double wake_ups = 5e6;

/* Times the start and the run, but not the compiling. NULL on failure. */
static orr_env *run(const char *scenario, double size, double until, double *ns, GError **error) {
    g_autofree char *text = g_strdup_printf("parameters: {size: %.0f}\n%s", size, scenario);
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    double started = bench_now();
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    bool ran = env && orr_env_run(env, until, error);
    *ns = bench_now() - started;
    return ran ? g_steal_pointer(&env) : NULL;
}

/* `spread` is about the standard deviation of the mean, times the root of the number of customers. */
static bool time_queue(const bench_request *request, const char *scenario, double mean, double spread,
                       GError **error) {
    double customers = floor(request->arguments[0]), ns;
    g_autoptr(orr_env) env = run(scenario, customers, INFINITY, &ns, error);
    orr_figures spent;
    if (!env || !orr_env_figures(env, "spent", &spent))
        return false;
    bench_report(request, ns / customers, "mean=%.4f", spent.mean);
    return bench_check("customers", spent.count, customers, 0, error) &&
           bench_check("mean", spent.mean, mean, 4 * spread / sqrt(customers), error);
}

bool bench_mm1_scenario(const bench_request *request, GError **error) {
    return time_queue(request, mm1, 10, 200, error);
}

bool bench_mmc_scenario(const bench_request *request, GError **error) {
    return time_queue(request, mmc, 1.669, 22, error);
}

bool bench_hold_scenario(const bench_request *request, GError **error) {
    double processes = ceil(request->arguments[0]), before = bench_peak_bytes(), ns;
    g_autoptr(orr_env) env = run(hold, processes, wake_ups / processes, &ns, error);
    if (!env)
        return false;
    double woken = (double)orr_env_work(env).events - processes;
    bench_report(request, ns / woken, "wake_ups=%.0f bytes=%.0f", woken,
                 (bench_peak_bytes() - before) / processes);
    return bench_check("wake-ups", woken, wake_ups, 5 * sqrt(wake_ups), error);
}
