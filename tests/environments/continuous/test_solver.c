/* GSL's objects in an environment's solver, and what a C program may set. */
#include "tests/environments/models.h"

#include <glib/gstdio.h>
#include <gsl/gsl_errno.h>

static void swing(const orr_point *at, double *rates) {
    rates[0] = at->y[1];
    rates[1] = -*(const double *)at->data * at->y[0];
}

static double spring_constant = 1;
static const orr_rates_type swinging = {"swinging", 2, .rates = swing, .data = &spring_constant};

/* Its x is the sine of the time. */
static orr_env *start_swing(orr_solver_options options) {
    orr_env *env = orr_env_new();
    orr_env_set_solver_options(env, options);
    orr_continuous_new(env, (const char *[]){"x", "v"}, &(orr_rates_use){&swinging, (double[]){0, 1}});
    return env;
}

static orr_solver solver_of(orr_env *env) {
    orr_solver solver;
    ck_assert_uint_eq(orr_env_solver(env, 0, &solver), 1);
    return solver;
}

START_TEST(the_evolver_that_is_shown_takes_the_steps) {
    for (orr_method method = ORR_METHOD_RK2; method < ORR_METHODS; method++) {
        g_autoptr(orr_env) env = start_swing((orr_solver_options){method, 1e-6, 1e-6});
        run_until(env, 3);
        orr_solver solver = solver_of(env);
        ck_assert_str_eq(solver.type->name, orr_method_names[method]);
        ck_assert_uint_gt(orr_env_work(env).ode_steps, 0);
        ck_assert_uint_ge(solver.evolver->count, orr_env_work(env).ode_steps);
        ck_assert_double_eq_tol(solver.y[0], sin(3), 2e-6 * (double)orr_env_work(env).ode_steps);
    }
}

/* Heun's method, with Euler's for its error. */

static void *heun_alloc(size_t size) {
    return g_new(double, 2 * size);
}

static int heun_apply(void *state, size_t size, double time, double step, double y[], double errors[],
                      const double rates_in[], double rates_out[], const gsl_odeiv2_system *system) {
    double *guess = state, *later = guess + size;
    for (size_t i = 0; i < size; i++)
        guess[i] = y[i] + step * rates_in[i];
    GSL_ODEIV_FN_EVAL(system, time + step, guess, later);
    for (size_t i = 0; i < size; i++) {
        errors[i] = step * (later[i] - rates_in[i]) / 2;
        y[i] = guess[i] + errors[i];
    }
    return GSL_ODEIV_FN_EVAL(system, time + step, y, rates_out);
}

static int heun_set_driver(G_GNUC_UNUSED void *state, G_GNUC_UNUSED const gsl_odeiv2_driver *driver) {
    return GSL_SUCCESS;
}

static int heun_reset(G_GNUC_UNUSED void *state, G_GNUC_UNUSED size_t size) {
    return GSL_SUCCESS;
}

static unsigned heun_order(G_GNUC_UNUSED void *state) {
    return 2;
}

static gsl_odeiv2_control *absolute_control(G_GNUC_UNUSED const orr_solver_options *options,
                                            G_GNUC_UNUSED size_t dimension, void *tolerance) {
    return gsl_odeiv2_control_y_new(*(double *)tolerance, 0);
}

static double heun_tolerance = 1e-6;
static const gsl_odeiv2_step_type heun_type = {
    "heun", 1, 1, heun_alloc, heun_apply, heun_set_driver, heun_reset, heun_order, g_free};
static const orr_custom_method heun = {"heun", &heun_type, absolute_control, &heun_tolerance};

/* The options' tolerance is loose, so only the program's control can give this accuracy. */
START_TEST(a_custom_method_steps_forks_and_is_restored_by_name) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) env = start_swing((orr_solver_options){.rtol = 1e-2, .custom = &heun});
    run_until(env, 1);
    ck_assert(solver_of(env).type == &heun_type);
    ck_assert_str_eq(gsl_odeiv2_control_name(solver_of(env).control), "standard");

    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(orr_env_save(env, path, NULL));
    orr_code code = {.rates = (const void *[]){&swinging, NULL}};
    ck_assert(!orr_env_restore(path, &code, &error));
    assert_error_says(error, "the C method 'heun'");
    code.methods = (const void *[]){&heun, NULL};
    g_autoptr(orr_env) restored = orr_env_restore(path, &code, NULL), fork = orr_env_fork(env, NULL);
    g_unlink(path);
    run_until(env, 4);
    run_until(restored, 4);
    run_until(fork, 4);
    ck_assert_double_eq_tol(orr_env_read(env, "x"), sin(4), 1e-5);
    ck_assert_double_eq(orr_env_read(restored, "x"), orr_env_read(env, "x"));
    ck_assert_double_eq(orr_env_read(fork, "x"), orr_env_read(env, "x"));
}

START_TEST(the_step_y_and_time_can_be_set) {
    const orr_method methods[] = {ORR_METHOD_AUTO, ORR_METHOD_RKCK, ORR_METHOD_MSADAMS};
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autoptr(orr_env) env = start_swing((orr_solver_options){methods[i], 1e-9, 1e-9});
        run_until(env, 1);
        ck_assert(orr_env_set_time(env, 10, NULL));
        ck_assert_double_eq(orr_env_time(env), 10);
        ck_assert_double_eq_tol(orr_env_read(env, "x"), sin(1), 1e-6);
        run_until(env, 11);
        ck_assert_double_eq_tol(orr_env_read(env, "x"), sin(2), 1e-6);

        orr_env_set_solver_y(env, 0, (double[]){2, 0});
        orr_env_set_solver_step(env, 0, 1e-7);
        ck_assert_double_eq(solver_of(env).step, 1e-7);
        run_until(env, 11 + 1e-8);
        ck_assert_double_lt(solver_of(env).step, 1e-4);
        run_until(env, 12);
        ck_assert_double_eq_tol(orr_env_read(env, "x"), 2 * cos(1), 1e-6);
    }
}

START_TEST(a_step_below_the_clock_is_the_shortest_that_it_resolves) {
    for (orr_method method = 0; method < ORR_METHODS; method++) {
        for (int from = 0; from < 2; from++) {
            double errors[2];
            for (int is_set = 0; is_set < 2; is_set++) {
                g_autoptr(orr_env) env = start_swing((orr_solver_options){method, 1e-7, 1e-7});
                run_until(env, from);
                if (is_set)
                    orr_env_set_solver_step(env, 0, 1e-300);
                run_until(env, from + 0.5);
                errors[is_set] = fabs(orr_env_read(env, "x") - sin(from + 0.5));
            }
            ck_assert_double_le(errors[1], 2 * errors[0] + 1e-6);
        }
    }
}

START_TEST(the_time_passes_no_condition_on_it) {
    const struct {
        const char *when;
        bool refused;
    } cases[] = {{"time > 3 and time < 4", true}, {"time > 3 and x < 2", true},
                 {"time < 2 or time > 6", true},  {"sin(time) < -0.99", true},
                 {"time > 3 and x > 2", false},   {"time < 4", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("duration: 20\noutput: {every: 20}\nvariables: {n: 0}\n"
                                                "continuous: {x: {initial: 0, rate: 1}}\n"
                                                "triggers: [{when: %s, do: [set: {n: n + 1}]}]",
                                                cases[i].when);
        g_autoptr(orr_env) env = start_text(text);
        run_until(env, 1);
        ck_assert_msg(orr_env_set_time(env, 7, NULL) != cases[i].refused, "%s", cases[i].when);
        run_until(env, 8);
        ck_assert_double_eq_tol(orr_env_read(env, "x"), cases[i].refused ? 8 : 2, 1e-12);
    }
}

START_TEST(conditions_see_what_is_set) {
    g_autoptr(orr_env) env =
        start_text("duration: 20\noutput: {every: 20}\ncontinuous: {x: {initial: 0, rate: 1}}\n"
                   "variables: {late: 0, high: 0}\ntriggers:\n"
                   "- {when: time > 5, do: [set: {late: time}]}\n"
                   "- {when: x > 50, do: [set: {high: time}]}");
    run_until(env, 1);
    g_autoptr(GError) error = NULL;
    ck_assert(!orr_env_set_time(env, 7, &error));
    assert_error_says(error, "due at 5");
    ck_assert(orr_env_set_time(env, 5, NULL));
    run_until(env, 8);
    ck_assert_double_eq_tol(orr_env_read(env, "late"), 5, 1e-12);
    ck_assert_double_eq_tol(orr_env_read(env, "x"), 4, 1e-12);
    orr_env_set_solver_y(env, 0, (double[]){60});
    run_until(env, 9);
    ck_assert_double_eq(orr_env_read(env, "high"), 8);
}

START_TEST(work_ends_when_its_variable_is_set_past_the_end) {
    g_autoptr(orr_env) env = start_text(
        "duration: 20\nvariables: {done: 0}\nprocesses:\n"
        "  p: {start: 0, locals: {x: 0}, steps: [work: {rates: {x: 1}, until: x >= 10}, set: {done: time}]}");
    run_until(env, 1);
    orr_env_set_solver_y(env, 0, (double[]){500});
    run_until(env, 20);
    ck_assert_double_eq(orr_env_read(env, "done"), 1);
}

START_TEST(the_time_cannot_pass_what_is_due_or_go_back) {
    g_autoptr(orr_env) env =
        start_text("duration: 20\noutput: {every: 20}\nprocesses: {p: {start: 5, steps: [wait: 1]}}");
    run_until(env, 1);
    const double refused[] = {6, 0.5, NAN, INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert(!orr_env_set_time(env, refused[i], &error));
        assert_error_says(error, i ? "which is now" : "due at 5");
    }
    ck_assert(orr_env_set_time(env, 5, NULL));
}

START_TEST(a_mistake_in_setting_a_solver_fails_the_run) {
    const char *const causes[] = {"no solver 1", "must be positive", "y[1]", "a name and a step type"};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env = start_swing((orr_solver_options)ORR_SOLVER_DEFAULTS);
        if (i < 2)
            orr_env_set_solver_step(env, 1 - i, i ? -1 : 1);
        else if (i == 2)
            orr_env_set_solver_y(env, 0, (double[]){0, NAN});
        else
            orr_env_set_solver_options(
                env, (orr_solver_options){.rtol = 1e-6, .custom = &(orr_custom_method){"none"}});
        ck_assert(!orr_env_run(env, 1, &error));
        assert_error_says(error, causes[i]);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("continuous_solver", the_evolver_that_is_shown_takes_the_steps,
                    a_custom_method_steps_forks_and_is_restored_by_name, the_step_y_and_time_can_be_set,
                    a_step_below_the_clock_is_the_shortest_that_it_resolves,
                    the_time_passes_no_condition_on_it, conditions_see_what_is_set,
                    work_ends_when_its_variable_is_set_past_the_end,
                    the_time_cannot_pass_what_is_due_or_go_back, a_mistake_in_setting_a_solver_fails_the_run);
}
