/* The steady start of furnaces in a ring: each has a flow loop inside a temperature loop that takes hours. */
#include "bench.h"

#include <math.h>
#include <orrery/env.h>

static char *furnaces(int count, const char *init, double duration) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "duration: %.0f\ninit: %s\noutput: {every: 1w, signals: [flow0]}\noperators:\n",
                    duration, init);
    for (int i = 0; i < count; i++)
        g_string_append_printf(
            text,
            "- {id: master%d, op: pid, Kc: 2, Ti: 3h, inputs: {pv: wall%d, sp: 60}}\n"
            "- {id: slave%d, op: pid, Kc: 2, Ti: 3s, inputs: {pv: flow%d, sp: master%d}}\n"
            "- {id: flow%d, op: first_order, tau: 3s, inputs: {u: slave%d}}\n"
            "- {id: wall%d, op: fopdt, K: 1.5, tau: %d, theta: 10min, inputs: {u: flow%d + wall%d / 10}}\n",
            i, i, i, i, i, i, i, i, 10800 + 37 * i, i, (i + 1) % count);
    return g_string_free(text, false);
}

typedef struct {
    double compile_ns, start_ns;
    double steps;
} start_cost;

static bool time_start(int count, const char *init, start_cost *cost, GError **error) {
    g_autofree char *text = furnaces(count, init, 1);
    double begin = bench_now();
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    double compiled = bench_now();
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    if (!env)
        return false;
    *cost = (start_cost){compiled - begin, bench_now() - compiled, (double)orr_env_work(env).settle_steps};
    return bench_check("flow", orr_env_read(env, "flow0"), 34, 1e-7, error);
}

/* A stricter baseline than `{coarse: none}`: the lane engine's interpreter taking as many steps from cold,
 * with no test of rest. */
static bool time_engine(int count, double steps, double *ns, GError **error) {
    g_autofree char *text = furnaces(count, "none", steps);
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    double begin = bench_now();
    orr_env_options options = {.kernel = ORR_KERNEL_INTERPRETED};
    g_autoptr(orr_env) env = model ? orr_env_start(model, &options, error) : NULL;
    if (!env || !orr_env_run(env, INFINITY, error))
        return false;
    *ns = bench_now() - begin;
    return bench_check("flow", orr_env_read(env, "flow0"), 34, 1e-7, error);
}

BENCH_WORKLOAD(settle, "FURNACES") {
    int count = (int)request->arguments[0];
    start_cost quick, plain;
    double engine_ns;
    if (!time_start(count, "steady", &quick, error) || !time_start(count, "{coarse: none}", &plain, error) ||
        !time_engine(count, plain.steps, &engine_ns, error))
        return false;
    bench_report(request, quick.start_ns,
                 "steps=%.0f plain_ns=%.0f plain_steps=%.0f ratio=%.1f engine_ratio=%.1f compile_ns=%.0f",
                 quick.steps, plain.start_ns, plain.steps, plain.start_ns / quick.start_ns,
                 engine_ns / quick.start_ns, quick.compile_ns);
    return true;
}
