/* Rates and conditions written in C. */
#include "tests/environments/models.h"

#include <glib/gstdio.h>
#include <gsl/gsl_errno.h>

int furnace_main(void);
#define main furnace_main
#include "examples/furnace.c" // NOLINT(bugprone-suspicious-include): the example itself is what is tested
#undef main

START_TEST(heating_times_match_the_closed_form) {
    g_autoptr(orr_env) env = orr_env_new();
    furnace plant = light_furnace(env);
    run_until(env, 20000);
    ck_assert_double_le(orr_variable_figures(env, plant.error).max, 1e-7);
    ck_assert_double_eq_tol(orr_variable_figures(env, plant.heated).mean, 6.843, 0.04);
}

static void swing(const orr_point *at, double *rates) {
    rates[0] = at->y[1];
    rates[1] = -at->constants[0] * at->y[0];
}

/* Its own variable closes on the one that it reads, and feeds it back what it gains. */
static void exchange(const orr_point *at, double *rates) {
    rates[0] = at->constants[0] * (at->reads[0] - at->y[0]);
    rates[1] = -rates[0];
}

static void follow(const orr_point *at, double *rates) {
    rates[0] = at->reads[0] - at->y[0];
}

static void slide(const orr_point *at, double *rates) {
    rates[0] = at->y[0] > 1 ? -1 : 1;
}

static double in_window(const orr_point *at) {
    return 0.01 - fabs(at->reads[0] - 0.5);
}

static const orr_rates_type swinging = {"swinging", 2, .constants = 1, .rates = swing},
                            exchanging = {"exchanging", 1, 1, 1, 1, exchange},
                            following = {"following", 1, .reads = 1, .rates = follow},
                            sliding = {"sliding", 1, .rates = slide},
                            window = {"window", .reads = 1, .until = in_window, .spacing = 0.01};

static orr_variable add_swing(orr_env *env) {
    return orr_continuous_new(env, (const char *[]){"x", "v"},
                              &(orr_rates_use){&swinging, (double[]){0, 1}, .constants = &(double){1}});
}

typedef struct {
    orr_variable shared, result;
    double y, k;
} worker;

ORR_PROCESS(watcher, worker) {
    ORR_WORK(&window, .reads = &self->shared);
    orr_tally_record(env, self->result, orr_env_time(env));
}
ORR_END

ORR_PROCESS(exchanger, worker) {
    ORR_WORK_WITHIN(2, &exchanging, &self->y, &self->shared, &self->shared, &self->k);
    if (orr_wait_reason(env) == ORR_TIMED_OUT)
        orr_tally_record(env, self->result, self->y);
}
ORR_END

ORR_PROCESS(stray, worker) {
    static double outside;
    ORR_WORK(&sliding, &outside);
}
ORR_END

START_TEST(a_callback_is_probed_at_its_spacing) {
    g_autoptr(orr_env) env = orr_env_new();
    worker frame = {add_swing(env), orr_tally_new(env, "at")};
    orr_process_start(env, &watcher, &frame);
    ck_assert_int_eq(run_until(env, INFINITY), ORR_RUN_DRY);
    ck_assert_double_eq_tol(orr_variable_figures(env, frame.result).min, asin(0.49), 1e-8);
}

/* A thousand stiff feeders around one variable: the difference decays at k (n + 1), and the sum is kept. */
START_TEST(work_feeds_a_shared_variable) {
    enum { WORKERS = 1000 };
    g_autoptr(orr_env) env = start_text("continuous: {pool: {initial: 1001, rate: 0}}");
    worker frame = {orr_variable_find(env, "pool"), orr_tally_new(env, "y"), 0, 1000};
    for (int i = 0; i < WORKERS; i++)
        orr_process_start(env, &exchanger, &frame);
    run_until(env, 1e-6);
    ck_assert_double_eq_tol(orr_variable_get(env, frame.shared), 1 + 1000 * exp(-1.001), 1e-5);
    run_until(env, 3);
    ck_assert_double_eq(orr_variable_figures(env, frame.result).count, WORKERS);
    ck_assert_double_eq_tol(orr_variable_figures(env, frame.result).mean, 1, 1e-8);
    ck_assert_uint_le(orr_env_work(env).ode_steps, 200);
}

START_TEST(a_child_added_and_removed_during_a_run_has_variables) {
    g_autoptr(orr_env) env = start_text("continuous: {pool: {initial: 2, rate: 0}}");
    orr_variable pool = orr_variable_find(env, "pool");
    run_until(env, 1);
    orr_env *child = orr_env_add_child(env, "tank");
    orr_continuous_new(child, (const char *[]){"level"},
                       &(orr_rates_use){&exchanging, &(double){0}, &pool, &pool, &(double){1}});
    run_until(env, 2);
    ck_assert_double_eq_tol(orr_env_read(env, "tank.level"), 1 - exp(-2), 1e-8);
    ck_assert_double_eq_tol(figures_of(env, "tank.level").mean, 1 - (1 - exp(-2)) / 2, 1e-8);
    orr_env_remove_child(child);
    run_until(env, 5);
    ck_assert_double_eq_tol(orr_variable_get(env, pool), 1 + exp(-2), 1e-8);
    orr_variable_set(env, pool, 7);
    run_until(env, 6);
    ck_assert_double_eq(orr_variable_get(env, pool), 7);
}

START_TEST(described_c_rates_settle_and_follow_a_signal) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_add(orr_spec_list(spec, "operators"), NULL, "id", "u", "op", "schedule", "value", "2", NULL);
    orr_spec_add(orr_spec_list(spec, "interventions"), NULL, "at", "1", "target", "u", "value", "3", NULL);
    orr_spec *x = orr_spec_add(orr_spec_map(spec, "continuous"), "x", "guess", "0", NULL);
    orr_spec_put(x, "rate", orr_spec_new_code(ORR_CODE_RATES, following.name, &following));
    orr_spec_set(orr_spec_list(x, "reads"), NULL, "u");
    g_autoptr(orr_model) model = orr_model_new(spec, &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, &error);
    assert_no_error(error);
    run_until(env, 3);
    ck_assert_double_eq_tol(orr_env_read(env, "x"), 3 - exp(-2), 1e-8);
}

START_TEST(the_solver_can_be_read_and_chosen) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_env *child = orr_env_add_child(env, "child");
    orr_variable x = add_swing(child);
    run_until(env, 1);
    orr_solver solver;
    ck_assert_uint_eq(orr_env_solver(env, 0, &solver), 0);
    ck_assert_uint_eq(orr_env_solver(child, 0, &solver), 1);
    ck_assert(!solver.type && !solver.stepper && !solver.control && !solver.evolver && !solver.system);
    ck_assert(solver.dimension == 2 && !solver.changed);
    ck_assert_double_eq_tol(solver.dydt[1], -sin(1), 1e-8);

    orr_solver_options options = orr_env_solver_options(env);
    options.method = ORR_METHOD_RK4;
    options.step = 0.01;
    orr_env_set_solver_options(env, options);
    orr_env_solver(child, 0, &solver);
    ck_assert(solver.type == gsl_odeiv2_step_rk4 && !solver.control && solver.changed);
    uint64_t before = orr_env_work(env).ode_steps;
    run_until(env, 1.995);
    ck_assert_uint_eq(orr_env_work(env).ode_steps - before, 100);
    ck_assert_double_eq_tol(orr_variable_get(env, x), sin(1.995), 1e-8);
}

START_TEST(c_work_is_saved_by_name) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    g_autoptr(orr_env) env = orr_env_new();
    worker frame = {add_swing(env), orr_tally_new(env, "y"), 0, 1};
    orr_process_start(env, &exchanger, &frame);
    run_until(env, 1);
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(orr_env_save(env, path, NULL));
    orr_code code = {.processes = (const void *[]){&exchanger, NULL},
                     .rates = (const void *[]){&swinging, NULL}};
    ck_assert(!orr_env_restore(path, &code, &error));
    assert_error_says(error, "exchanging");
    code.rates = (const void *[]){&exchanging, &swinging, NULL};
    g_autoptr(orr_env) restored = orr_env_restore(path, &code, NULL);
    g_unlink(path);
    run_until(env, 5);
    run_until(restored, 5);
    ck_assert_double_eq(orr_env_read(restored, "x"), orr_env_read(env, "x"));
    ck_assert_double_eq(figures_of(restored, "y").mean, figures_of(env, "y").mean);
}

START_TEST(mistakes_fail_the_run) {
    const char *const messages[] = {"chatters", "frame", "were not given", "not a continuous variable",
                                    "rtol"};
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env = orr_env_new();
        if (i == 0 || i == 2)
            orr_continuous_new(env, (const char *[]){"x"},
                               &(orr_rates_use){i ? &following : &sliding, &(double){0}});
        else if (i == 4)
            orr_env_set_solver_options(env, (orr_solver_options){.rtol = -1});
        else
            orr_process_start(env, i == 1 ? &stray : &exchanger,
                              &(worker){orr_variable_new(env, "plain", 0)});
        ck_assert_int_eq(orr_env_run(env, 10, &error), ORR_RUN_FAILED);
        assert_error_says(error, messages[i]);
    }
}

START_TEST(the_example_runs) {
    ck_assert_int_eq(furnace_main(), 0);
}

/* A pulse of width constants[1] at constants[0], in the time or in y[0], which keeps time. */
static void pulse(const orr_point *at, double *rates) {
    double from = (at->constants[2] ? at->y[0] : at->time) - at->constants[0];
    rates[0] = 1;
    rates[1] = from > 0 && from < at->constants[1];
    rates[2] = at->constants[3] * (at->y[0] - at->y[2]);
}

START_TEST(c_rates_are_probed_for_pulses) {
    static const orr_rates_type plain = {"plain", 3, .constants = 4, .rates = pulse},
                                fine = {"fine", 3, .constants = 4, .rates = pulse, .spacing = 0.01};
    static const double pulses[][2] = {{50.3, 1.1}, {7777, 110}, {50.3, 0.011}};
    for (int i = 0; i < 12; i++) {
        g_autoptr(orr_env) env = orr_env_new();
        const double *at = pulses[i % 3], constants[] = {at[0], at[1], i & 1, i < 6 ? 0 : 1e3};
        orr_continuous_new(
            env, (const char *[]){"clock", "area", "fast"},
            &(orr_rates_use){at[1] < 1 ? &fine : &plain, (double[3]){0}, .constants = constants});
        run_until(env, 2 * at[0]);
        ck_assert_double_eq_tol(orr_env_read(env, "area") / at[1], 1, 1e-5);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("continuous in C", heating_times_match_the_closed_form,
                    a_callback_is_probed_at_its_spacing, c_rates_are_probed_for_pulses,
                    work_feeds_a_shared_variable, a_child_added_and_removed_during_a_run_has_variables,
                    described_c_rates_settle_and_follow_a_signal, the_solver_can_be_read_and_chosen,
                    c_work_is_saved_by_name, mistakes_fail_the_run, the_example_runs);
}
