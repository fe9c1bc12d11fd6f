/* Linear models, against closed forms and published figures. */
#include "tests/environments/models.h"

#include <complex.h>
#include <gsl/gsl_complex_math.h>
#include <gsl/gsl_linalg.h>
#include <orrery/linear.h>

static orr_linear_model *try_linearize(orr_env *env, const char *inputs, const char *outputs,
                                       GError **error) {
    g_auto(GStrv) from = g_strsplit(inputs, ",", -1), to = g_strsplit(outputs, ",", -1);
    return orr_env_linearize(env, (const char *const *)from, (const char *const *)to, error);
}

static orr_linear_model *linearize(orr_env *env, const char *inputs, const char *outputs) {
    g_autoptr(GError) error = NULL;
    orr_linear_model *model = try_linearize(env, inputs, outputs, &error);
    assert_no_error(error);
    return model;
}

#define assert_all(actual, tolerance, ...)                                                                   \
    for (size_t at = 0; at < G_N_ELEMENTS(((double[]){__VA_ARGS__})); at++)                                  \
    ck_assert_double_eq_tol((actual)[at], ((double[]){__VA_ARGS__})[at], tolerance)

static const char *const tanks = "duration: 1000\nvariables: {q: 2}\nequations: {out: sqrt(lower) + q / 10}\n"
                                 "continuous:\n"
                                 "  upper: {guess: 1, rate: q - 2 * sqrt(upper)}\n"
                                 "  lower: {guess: 1, rate: 2 * sqrt(upper) - sqrt(lower)}\n"
                                 "interventions: [{at: 1, target: q, value: 4}]\n";

START_TEST(two_tanks_have_their_matrices) {
    g_autoptr(orr_env) env = start_text(tanks);
    g_autoptr(orr_linear_model) model = linearize(env, "q", "lower,out");
    ck_assert(g_strv_equal((const char *const *)model->states, (const char *[]){"upper", "lower", NULL}));
    assert_all(model->a, 1e-12, -1, 0, 1, -0.25);
    assert_all(model->b, 1e-12, 1, 0);
    assert_all(model->c, 1e-12, 0, 1, 0, 0.25);
    assert_all(model->d, 1e-12, 0, 0.1);
    assert_all(model->poles, 1e-12, -0.25, 0, -1, 0);
    assert_all(model->gains, 1e-12, 4, 1.1);
    assert_all(model->y, 1e-12, 4, 2.2);
}

START_TEST(a_run_is_linearised_where_it_stands_and_goes_on_unchanged) {
    g_autoptr(orr_env) env = start_text(tanks), plain = run_text(tanks);
    run_until(env, 2);
    g_autoptr(orr_linear_model) model = linearize(env, "q", "lower");
    double upper = orr_env_read(env, "upper");
    ck_assert_double_eq(model->u[0], 4);
    ck_assert_double_eq_tol(model->a[0], -1 / sqrt(upper), 1e-12);
    ck_assert_double_eq_tol(model->rates[0], 4 - 2 * sqrt(upper), 1e-12);
    run_until(env, INFINITY);
    ck_assert_double_eq(orr_env_read(env, "lower"), orr_env_read(plain, "lower"));
}

/* The full tank passes on all that it does not leak, and its level follows the weir. */
START_TEST(a_slide_is_linearised_along_its_surface) {
    g_autoptr(orr_env) env = start_text("duration: 100\nvariables: {q: 3, weir: 5}\n"
                                        "equations: {spill: 'if(full >= weir, 100, 0)'}\ncontinuous:\n"
                                        "  full: {initial: 0, rate: q - 0.2 * full - spill}\n"
                                        "  lower: {initial: 0, rate: spill - lower / 4}\n");
    run_until(env, 10);
    g_autoptr(orr_linear_model) model = linearize(env, "q,weir", "spill,full,lower");
    ck_assert(g_strv_equal((const char *const *)model->states, (const char *[]){"lower", NULL}));
    assert_all(model->a, 1e-12, -0.25);
    assert_all(model->b, 1e-12, 1, -0.2);
    assert_all(model->y, 1e-9, 2, 5);
    assert_all(model->gains, 1e-12, 1, -0.2, 0, 1, 4, -0.8);
}

/* From the first input to the first output. */
static double complex response_at(const orr_linear_model *model, double frequency) {
    size_t size = model->state_count;
    g_autofree double complex *matrix = g_new(double complex, size *size), *x = g_new(double complex, size);
    g_autofree size_t *order = g_new(size_t, size);
    for (size_t i = 0; i < size; i++) {
        x[i] = model->b[i * model->input_count];
        for (size_t j = 0; j < size; j++)
            matrix[i * size + j] = (i == j ? I * frequency : 0) - model->a[i * size + j];
    }
    gsl_matrix_complex_view lu = gsl_matrix_complex_view_array((double *)matrix, size, size);
    gsl_vector_complex_view solution = gsl_vector_complex_view_array((double *)x, size);
    int sign = 0;
    gsl_linalg_complex_LU_decomp(&lu.matrix, &(gsl_permutation){size, order}, &sign);
    gsl_linalg_complex_LU_svx(&lu.matrix, &(gsl_permutation){size, order}, &solution.vector);
    double complex sum = model->d[0];
    for (size_t i = 0; i < size; i++)
        sum += model->c[i] * x[i];
    return sum;
}

START_TEST(a_sampled_lag_and_a_dead_time_keep_their_frequency_response) {
    g_autoptr(orr_env) env = start_text("duration: 10\nvariables: {u: 1}\noperators:\n"
                                        "- {id: late, op: delay, theta: 40, inputs: {u: u}}\n"
                                        "- {id: y, op: first_order, K: 2, tau: 3, inputs: {u: late}}\n");
    g_autoptr(orr_linear_model) model = linearize(env, "u", "y");
    ck_assert_uint_eq(model->dead_times, 1);
    ck_assert_uint_eq(model->sampled_states, 1);
    ck_assert_double_eq_tol(model->gains[0], 2, 1e-10);
    for (int turn = 1; turn <= 4; turn++) {
        double frequency = turn / 40.0;
        double complex exact = 2 * cexp(-I * frequency * 40) / (1 + 3 * I * frequency);
        double remainder = 4.52e-12 * pow(turn, 12); /* Padé's: 5! 6! / (11! 12!) */
        ck_assert_double_le(cabs(response_at(model, frequency) - exact), 2 * remainder + 1e-13);
    }
}

static const char *const level_loop =
    "duration: 10\nvariables: {wanted: 5, draw: 3}\ncontinuous: {level: {guess: 1, rate: (valve - draw) / "
    "100}}\n"
    "operators: [{id: valve, op: pid, Kc: 2, Ti: 400, inputs: {pv: level, sp: wanted}}]\n";

START_TEST(a_closed_loop_follows_its_setpoint_and_rejects_a_load) {
    g_autoptr(orr_env) env = start_text(level_loop);
    g_autoptr(orr_linear_model) model = linearize(env, "wanted,draw", "level,valve");
    assert_all(model->gains, 1e-9, 1, 0, 0, 1);
    /* s^2 + 0.02 s + 0.00005, to within the share of a step in the integral time. */
    ck_assert_double_eq_tol(model->poles[0], -0.01 + sqrt(0.00005), 0.003 / 100);
}

START_TEST(a_signal_as_an_input_opens_its_loop) {
    g_autoptr(orr_env) env = start_text(level_loop);
    g_autoptr(orr_linear_model) model = linearize(env, "valve,draw,wanted", "level");
    ck_assert_uint_eq(model->state_count, 1);
    assert_all(model->b, 1e-12, 0.01, -0.01, 0);
    assert_all(model->u, 1e-9, 3, 3, 5);
    ck_assert(model->gains[0] == INFINITY && model->gains[1] == -INFINITY && model->gains[2] == 0);
}

START_TEST(a_conserved_sum_leaves_gains_finite) {
    g_autoptr(orr_env) env =
        start_text("duration: 1\nvariables: {k: 1}\ncontinuous:\n"
                   "  a: {initial: 2, rate: b - k * a}\n  b: {initial: 2, rate: k * a - b}\n");
    g_autoptr(orr_linear_model) model = linearize(env, "k", "a");
    assert_all(model->poles, 1e-12, 0, 0, -2, 0);
    ck_assert_double_eq_tol(model->gains[0], -1, 1e-8); /* a = 4 / (1 + k) */
}

START_TEST(two_free_masses_have_a_double_integrator) {
    g_autoptr(orr_env) env = start_text(
        "duration: 1\nvariables: {f: 0}\nequations: {stretch: x1 - x2}\ncontinuous:\n"
        "  x1: {initial: 0, rate: v1}\n  v1: {initial: 0, rate: (f - 1.7 * stretch - 0.3 * (v1 - v2)) / "
        "1.3}\n"
        "  x2: {initial: 0, rate: v2}\n  v2: {initial: 0, rate: (1.7 * stretch + 0.3 * (v1 - v2)) / 0.7}\n");
    g_autoptr(orr_linear_model) model = linearize(env, "f", "stretch,v1,x1");
    ck_assert(model->poles[0] == 0 && model->poles[1] == 0 && model->poles[2] == 0 && model->poles[3] == 0);
    ck_assert_double_eq_tol(model->gains[0], 0.7 / 2 / 1.7, 1e-5);
    ck_assert(model->gains[1] == INFINITY && model->gains[2] == INFINITY);
}

START_TEST(a_parameter_of_an_operator_is_an_input) {
    g_autoptr(orr_env) env = start_text("duration: 10\noperators:\n- {id: u, op: schedule, value: 3}\n"
                                        "- {id: y, op: first_order, K: 2, tau: 30, inputs: {u: u}}\n");
    g_autoptr(orr_linear_model) model = linearize(env, "y.K,u", "y");
    assert_all(model->gains, 1e-10, 3, 2);
}

/* Skogestad's figures for the LV configuration. */
START_TEST(column_a_has_its_published_gains) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) column = orr_model_read(SOURCE_ROOT "/tests/bench/workloads/column.yaml", &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(column, NULL, &error);
    assert_no_error(error);
    g_autoptr(orr_linear_model) model = linearize(env, "C.LT,C.VB", "C.xD,C.xB");
    ck_assert_uint_eq(model->state_count, 82);
    assert_all(model->gains, 1e-3, 0.875, -0.862, 1.085, -1.098);
    ck_assert_double_eq_tol(-1 / model->poles[0] / 60, 194, 0.5);
}

START_TEST(mistakes_are_named) {
    g_autoptr(orr_env) env =
        start_text("duration: 1\nparameters: {k: 1}\nequations: {e: 1 / x}\nvariables: {u: 0}\n"
                   "continuous: {x: {initial: 0, rate: u - k * x}}\n");
    const char *cases[][3] = {{"k", "x", "under `variables`"},
                              {"e", "x", "cannot be an input"},
                              {"u,u", "x", "twice"},
                              {"u", "xx", "'xx'"},
                              {"u", "e", "'e' is not finite"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(try_linearize(env, cases[i][0], cases[i][1], &error));
        assert_error_says(error, cases[i][2]);
    }
}

START_TEST(work_that_feeds_a_variable_is_refused) {
    g_autoptr(orr_env) env =
        start_text("duration: 10\ncontinuous: {x: {initial: 1, rate: -x}}\n"
                   "processes: {p: {start: 0, steps: [{work: {rates: {x: x / 2}, until: time >= 5}}]}}\n");
    run_until(env, 1);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(try_linearize(env, "", "x", &error));
    assert_error_says(error, "work");
    run_until(env, 6);
    g_autoptr(orr_linear_model) model = linearize(env, "", "x");
    assert_all(model->a, 1e-12, -1);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "linear", two_tanks_have_their_matrices, a_run_is_linearised_where_it_stands_and_goes_on_unchanged,
        a_sampled_lag_and_a_dead_time_keep_their_frequency_response,
        a_closed_loop_follows_its_setpoint_and_rejects_a_load, a_signal_as_an_input_opens_its_loop,
        a_conserved_sum_leaves_gains_finite, two_free_masses_have_a_double_integrator,
        a_parameter_of_an_operator_is_an_input, column_a_has_its_published_gains, mistakes_are_named,
        work_that_feeds_a_variable_is_refused, a_slide_is_linearised_along_its_surface);
}
