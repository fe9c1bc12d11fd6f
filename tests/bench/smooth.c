/* The `lorenz`, `robertson` and `rod` workloads: the quickest of some whole solves at the default
 * tolerances, each from a new run. */
#include "bench.h"
#include "peers/smooth_problems.h"
#include <gsl/gsl_errno.h>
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

/* Like the peer, it keeps no statistics. With no `type`, the rates are text. */
static orr_spec *make_spec(size_t which, const orr_rates_type *type) {
    const smooth_problem *problem = &smooth_problems[which];
    orr_spec *spec = orr_spec_new();
    orr_spec_list(orr_spec_map(spec, "output"), "signals");
    for (int i = 0; i < problem->size; i++) {
        g_autofree char *name = g_strdup_printf("y%d", i), *rate = rate_text(which, i);
        orr_spec *variable = orr_spec_map(orr_spec_map(spec, "continuous"), name);
        orr_spec_set_number(variable, "initial", i < 3 ? problem->initial[i] : 0);
        orr_spec_put(variable, "rate",
                     !type ? orr_spec_new_text(rate)
                           : orr_spec_new_code(ORR_CODE_RATES, problem->name, type));
    }
    return spec;
}

static bool time_solves(const bench_request *request, size_t which, double tolerance, GError **error) {
    const smooth_problem *problem = &smooth_problems[which];
    g_autoptr(orr_spec) spec = make_spec(which, request->yaml ? NULL : &types[which]);
    g_autoptr(orr_model) model = orr_model_new(spec, error);
    g_autoptr(orr_env) env = NULL;
    double least = INFINITY, y[MOST_VARIABLES] = {0};
    for (int i = 0; i < request->arguments[0]; i++) {
        double start = bench_now();
        g_clear_pointer(&env, orr_env_free);
        env = model ? orr_env_start(model, NULL, error) : NULL;
        if (!env || !orr_env_run(env, problem->end, error))
            return false;
        least = fmin(least, bench_now() - start);
    }
    for (int i = 0; i < problem->size; i++) {
        g_autofree char *name = g_strdup_printf("y%d", i);
        y[i] = orr_env_read(env, name);
    }
    bench_report(request, least, "steps=%" G_GUINT64_FORMAT " error=%.2e", orr_env_work(env).ode_steps,
                 smooth_error(problem, y));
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

/* A named method against a bare GSL driver, on the same rates and at the same tolerances. */

static const double rtol = 1e-8, atol_of_both = 1e-12;
static const double first_step = 1e-6, most_error = 1e-3; /* chaos multiplies every error */

static void give_rates(const orr_point *at, double *rates) {
    ((const smooth_problem *)at->data)->rates(at->y, rates);
}

static int give_bare_rates(G_GNUC_UNUSED double time, const double *y, double *rates, void *problem) {
    ((const smooth_problem *)problem)->rates(y, rates);
    return GSL_SUCCESS;
}

/* By forward differences, as Orrery finds that of C rates. */
static int give_bare_jacobian(G_GNUC_UNUSED double time, const double *y, double *matrix, double *by_time,
                              void *data) {
    const smooth_problem *problem = data;
    double moved[MOST_VARIABLES], before[MOST_VARIABLES], after[MOST_VARIABLES];
    memcpy(moved, y, problem->size * sizeof *y);
    problem->rates(y, before);
    for (int j = 0; j < problem->size; j++) {
        moved[j] += fmax(rtol * fabs(y[j]), atol_of_both);
        problem->rates(moved, after);
        for (int i = 0; i < problem->size; i++)
            matrix[i * problem->size + j] = (after[i] - before[i]) / (moved[j] - y[j]);
        moved[j] = y[j];
        by_time[j] = 0;
    }
    return GSL_SUCCESS;
}

/* These two solve from `y` to `y`, and return the steps taken, or 0 after a failure. They are not inlined, so
 * that a profiler can tell them apart. */

static G_GNUC_NO_INLINE uint64_t solve_bare(const smooth_problem *problem, const gsl_odeiv2_step_type *type,
                                            double *y) {
    gsl_odeiv2_system system = {give_bare_rates, give_bare_jacobian, problem->size, (void *)problem};
    gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_y_new(&system, type, first_step, atol_of_both, rtol);
    uint64_t steps = gsl_odeiv2_driver_apply(driver, &(double){0}, problem->end, y) ? 0 : driver->n;
    gsl_odeiv2_driver_free(driver);
    return steps;
}

static G_GNUC_NO_INLINE uint64_t solve_in_run(orr_model *model, double end, double *y, GError **error) {
    g_autoptr(orr_env) env = orr_env_start(model, NULL, error);
    orr_solver solver;
    if (!env || !orr_env_run(env, end, error) || !orr_env_solver(env, 0, &solver))
        return 0;
    memcpy(y, solver.y, solver.dimension * sizeof *y);
    return orr_env_work(env).ode_steps;
}

static bool compare(const bench_request *request, const smooth_problem *problem,
                    const gsl_odeiv2_step_type *type, GError **error) {
    const orr_rates_type rates = {problem->name, problem->size, .rates = give_rates, .data = (void *)problem};
    g_autoptr(orr_spec) spec = make_spec(problem - smooth_problems, &rates);
    orr_spec *solver = orr_spec_map(spec, "solver");
    orr_spec_put(solver, "method", orr_spec_new_text(type->name));
    orr_spec_set_number(solver, "rtol", rtol);
    orr_spec_set_number(solver, "atol", atol_of_both);
    g_autoptr(orr_model) model = orr_model_new(spec, error);
    double least = INFINITY, bare_least = INFINITY, solves = ceil(request->arguments[0]), y[MOST_VARIABLES],
           bare[MOST_VARIABLES];
    uint64_t steps = 0, bare_steps = 0;
    for (int i = 0; model && i < solves; i++) {
        memcpy(bare, problem->initial, sizeof problem->initial);
        double start = bench_now();
        bare_steps = solve_bare(problem, type, bare);
        double middle = bench_now();
        if (!(steps = solve_in_run(model, problem->end, y, error)))
            return false;
        least = fmin(least, bench_now() - middle);
        bare_least = fmin(bare_least, middle - start);
    }
    if (!steps)
        return false;
    bench_report(request, least,
                 "over_bare=%.2f bare_ns=%.0f steps=%" G_GUINT64_FORMAT " bare_steps=%" G_GUINT64_FORMAT
                 " error=%.2e bare_error=%.2e",
                 least / bare_least, bare_least, steps, bare_steps, smooth_error(problem, y),
                 smooth_error(problem, bare));
    return bench_check("error", smooth_error(problem, y), 0, most_error, error);
}

#define COMPARISON(problem, which, method)                                                                   \
    BENCH_WORKLOAD(problem##_##method, "SOLVES") {                                                           \
        return compare(request, &smooth_problems[which], gsl_odeiv2_step_##method, error);                   \
    }

COMPARISON(lorenz, 0, rk4)
COMPARISON(lorenz, 0, rkf45)
COMPARISON(lorenz, 0, rk8pd)
COMPARISON(lorenz, 0, msadams)
COMPARISON(robertson, 1, bsimp)
COMPARISON(robertson, 1, msbdf)
