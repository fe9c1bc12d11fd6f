/* The `lorenz`, `robertson` and `rod` workloads: whole solves at the default tolerances, from a new run. */
#include "bench.h"
#include "peers/smooth_problems.h"
#include <orrery/orrery.h>

static void lorenz(const orr_point *at, double *rates) {
    lorenz_rates(at->y, rates);
}

static void robertson(const orr_point *at, double *rates) {
    robertson_rates(at->y, rates);
}

static void rod(const orr_point *at, double *rates) {
    rod_rates(at->y, rates);
}

static const orr_rates_type types[] = {{"lorenz", 3, .rates = lorenz},
                                       {"robertson", 3, .rates = robertson},
                                       {"rod", ROD_CELLS, .rates = rod, .band = 1}};

static const char *const texts[][3] = {
    {"10 * (y1 - y0)", "y0 * (28 - y2) - y1", "y0 * y1 - 8 / 3 * y2"},
    {"-0.04 * y0 + 1e4 * y1 * y2", "0.04 * y0 - 1e4 * y1 * y2 - 3e7 * y1^2", "3e7 * y1^2"}};

static char *rate_text(size_t which, int i) {
    if (which < G_N_ELEMENTS(texts))
        return g_strdup(texts[which][i]);
    g_autofree char *left = i ? g_strdup_printf("y%d", i - 1) : g_strdup("1");
    g_autofree char *right = i + 1 < ROD_CELLS ? g_strdup_printf("y%d", i + 1) : g_strdup("0");
    return g_strdup_printf("%.0f * (%s - 2 * y%d + %s)", rod_conductance, left, i, right);
}

/* Like the peer, it keeps no statistics. */
static orr_model *make_model(size_t which, bool as_text, GError **error) {
    const smooth_problem *problem = &smooth_problems[which];
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_list(orr_spec_map(spec, "output"), "signals");
    for (int i = 0; i < problem->size; i++) {
        g_autofree char *name = g_strdup_printf("y%d", i), *rate = rate_text(which, i);
        orr_spec *variable = orr_spec_map(orr_spec_map(spec, "continuous"), name);
        orr_spec_set_number(variable, "initial", i < 3 ? problem->initial[i] : 0);
        orr_spec_put(variable, "rate",
                     as_text ? orr_spec_new_text(rate)
                             : orr_spec_new_code(ORR_CODE_RATES, problem->name, &types[which]));
    }
    return orr_model_new(spec, error);
}

static bool time_solves(const bench_request *request, size_t which, double tolerance, GError **error) {
    const smooth_problem *problem = &smooth_problems[which];
    g_autoptr(orr_model) model = make_model(which, request->yaml, error);
    g_autoptr(orr_env) env = NULL;
    double start = bench_now(), solves = ceil(request->arguments[0]), y[MOST_VARIABLES] = {0};
    for (int i = 0; i < solves; i++) {
        g_clear_pointer(&env, orr_env_free);
        env = model ? orr_env_start(model, NULL, error) : NULL;
        if (!env || !orr_env_run(env, problem->end, error))
            return false;
    }
    double spent = bench_now() - start;
    for (int i = 0; i < problem->size; i++) {
        g_autofree char *name = g_strdup_printf("y%d", i);
        y[i] = orr_env_read(env, name);
    }
    bench_report(request, spent / solves, "steps=%" G_GUINT64_FORMAT " error=%.1e",
                 orr_env_work(env).ode_steps, smooth_error(problem, y));
    return bench_check("error", smooth_error(problem, y), 0, tolerance, error);
}

BENCH_WORKLOAD(lorenz, "SOLVES") {
    return time_solves(request, 0, 1e-6, error); /* chaos multiplies every error */
}

BENCH_WORKLOAD(robertson, "SOLVES") {
    return time_solves(request, 1, 1e-8, error);
}

BENCH_WORKLOAD(rod, "SOLVES") {
    return time_solves(request, 2, 1e-8, error);
}
