/* Each operator against its closed form. */
#include "tests/core/operators/plant_rows.h"

#define COLD                                                                                                 \
    "duration: 40\ninit: none\noperators:\n- {id: t, op: clock}\n- {id: one, op: constant, value: 1}\n"

static double rise(double time, double tau) {
    return time > 0 ? -expm1(-time / tau) : 0;
}

START_TEST(lags_are_exact_at_any_step) {
    g_auto(plant_rows) run =
        run_plant(COLD "- {id: a, op: first_order, K: 2, tau: 7, initial: 5, inputs: {u: one}}\n"
                       "- {id: fast, op: lag, tau: 0.2, inputs: {u: one}}\n"
                       "- {id: late, op: lag, tau: 0, inputs: {u: t}}\n"
                       "- {id: wire, op: lag, tau: 0, same_step: true, inputs: {u: t}}\n"
                       "- {id: stuck, op: lag, tau: inf, initial: 3, inputs: {u: t}}\n"
                       "- {id: slow, op: lag, tau: 7, period: 4, phase: 1, inputs: {u: one}}\n"
                       "- {id: live, op: lag, tau: 'if(t < 10, 5, 1 / 0)', inputs: {u: one}}\n");
    assert_series(run, "a", 2 + 3 * exp(-k / 7));
    assert_series(run, "fast", rise(k, 0.2));
    assert_series(run, "late", fmax(k - 1, 0));
    assert_series(run, "wire", k);
    assert_series(run, "stuck", 3);
    assert_series(run, "slow", rise(4 * floor((k - 1) / 4), 7));
    assert_series(run, "live", rise(fmin(k, 10), 5));
}

START_TEST(a_lag_follows_a_change_of_tau) {
    g_auto(plant_rows) run = run_plant(COLD "- {id: y, op: lag, tau: 10, inputs: {u: one}}\n"
                                            "interventions: [{at: 5, target: y.tau, value: 2}]\n");
    assert_series(run, "y", 1 - exp(-fmin(k, 5) / 10 - fmax(k - 5, 0) / 2));
}

START_TEST(dead_times_are_never_rounded) {
    static const double thetas[] = {0, 0.25, 1, 2.5, 3, 7.75};
    double theta = thetas[_i / 2];
    g_auto(plant_rows) run =
        run_plant(COLD "- {id: d, op: delay, theta: %g, settable: [%s], inputs: {u: t}}\n"
                       "- {id: y, op: fopdt, K: 3, tau: 4, theta: %g, settable: [%s], inputs: {u: one}}\n",
                  theta, _i % 2 ? "theta" : "", theta, _i % 2 ? "theta" : "");
    assert_series(run, "d", fmax(k - theta, 0));
    assert_series(run, "y", 3 * rise(k - theta, 4));
}

START_TEST(a_dead_time_can_change) {
    g_auto(plant_rows) run =
        run_plant(COLD "- {id: d, op: delay, theta: 2, inputs: {u: t}}\n"
                       "- {id: live, op: delay, theta: t / 4, max_delay: 6, inputs: {u: t}}\n"
                       "interventions: [{at: 20, target: d.theta, value: 12.5}]\n");
    assert_series(run, "d", k < 20 ? fmax(k - 2, 0) : k - 12.5);
    assert_series(run, "live", k - fmin(k / 4, 6));
}

#define RAISED(duration, theta)                                                                              \
    "duration: " duration "\ninit: none\noutput: {every: 1000}\n"                                            \
    "operators: [{id: d, op: delay, theta: 2, inputs: {u: time}}]\n"                                         \
    "interventions: [{at: 20000, target: d.theta, value: " theta "}]\n"

START_TEST(a_dead_time_that_is_raised_has_its_history_or_asks_for_it) {
    g_auto(plant_rows) run = run_plant(RAISED("40000", "30000"));
    assert_series(run, "d", fmax(1000 * k - (k < 20 ? 2 : 30000), 0));
    assert_refused(RAISED("1e6", "1e5"), "give the operator a longer `max_delay`");
}

START_TEST(plug_flow_has_no_longest_transit_of_its_own) {
    g_auto(plant_rows) run =
        run_plant("duration: 150000\ninit: none\noutput: {every: 997}\noperators:\n"
                  "- {id: line, op: variable_delay, capacity: 50000, inputs: {u: time}}\n"
                  "- {id: steps, op: variable_delay, capacity: 50000, inputs: {u: floor(time / 1000)}}\n"
                  "- {id: wave, op: variable_delay, capacity: 50000, inputs: {u: sin(time / 2000)}}\n");
    assert_series(run, "line", fmax(997 * k - 50000, 0));
    assert_series(run, "steps", floor(fmax(997 * k - 50000, 0) / 1000));
    for (size_t row = 0; row < run.count; row++)
        assert_value(&run, "wave", row, sin(fmax(997 * (double)row - 50000, 0) / 2000), 1e-4);
}

START_TEST(a_drawn_dead_time_can_close_a_loop) {
    g_auto(plant_rows) run = run_plant("parameters: {wait: 'uniform(3, 3)'}\n" COLD
                                       "- {id: d, op: delay, theta: wait, inputs: {u: d + 1}}\n");
    assert_series(run, "d", floor(k / 3));
}

START_TEST(plug_flow_goes_by_throughput) {
    g_auto(plant_rows) run = run_plant(
        COLD "- {id: steady, op: variable_delay, capacity: 7, max_delay: 20, inputs: {u: t, rate: 2}}\n"
             "- {id: capped, op: variable_delay, capacity: 70, max_delay: 5, inputs: {u: t}}\n"
             "- {id: halted, op: variable_delay, capacity: 4, max_delay: 6,\n"
             "   inputs: {u: t, rate: t < 10 or t >= 30}}\n"
             "- {id: faster, op: variable_delay, capacity: 6, max_delay: 9, inputs: {u: t, rate: 'if(t < 10, "
             "1, 3)'}}\n");
    assert_series(run, "steady", fmax(k - 3.5, 0));
    assert_series(run, "capped", fmax(k - 5, 0));
    assert_series(run, "halted", k <= 10 ? fmax(k - 4, 0) : k <= 30 ? 6 : k < 34 ? k - 24 : k - 4);
    assert_series(run, "faster", k <= 10 ? fmax(k - 6, 0) : k == 11 ? 7 : k - 2);
}

START_TEST(integrators_clip_and_ageing_resets) {
    g_auto(plant_rows) run =
        run_plant("duration: 40\noperators:\n- {id: t, op: clock}\n"
                  "- {id: x, op: integrator, k: 0.5, hi: 9, initial: 1, inputs: {u: t > 0}}\n"
                  "- {id: wear, op: ageing, rate: 0.25, hi: 4}\n"
                  "interventions: [{at: 25, target: wear.reset, action: shift, value: 1}]\n");
    assert_series(run, "x", fmin(1 + 0.5 * fmax(k - 1, 0), 9));
    assert_series(run, "wear", fmin(0.25 * fmod(k, 25), 4));
}

START_TEST(algebra_acts_in_the_same_step) {
    g_auto(plant_rows) run = run_plant(
        COLD "- {id: s, op: sum, weights: [2, -1, 0.5], bias: 3, inputs: {in0: t, in1: one, in2: p}}\n"
             "- {id: p, op: product, n: 3, gain: 2, inputs: {in0: t, in1: t, in2: one}}\n"
             "- {id: m, op: weighted_mean, n: 2, inputs: {x0: t, w0: 10 - t, x1: 4, w1: t < 5}}\n"
             "- {id: g, op: log_linear, weights: [2, 3, 0.1], transforms: [log, inv, lin], bias: 1,\n"
             "   inputs: {in0: t, in1: t + 1, in2: t}}\n"
             "- {id: c, op: saturation, lo: 3, hi: 8, inputs: {u: t}}\n"
             "- {id: b, op: bias, offset: -2, inputs: {u: t}}\n"
             "- {id: q, op: quantize, step: 0.7, inputs: {u: t}}\n"
             "- {id: z, op: sample_hold, period: 5, phase: 2, inputs: {u: t}}\n"
             "- {id: open, op: gate, inputs: {u: t, open: t / 20}}\n"
             "- {id: f, op: table, x: [10, 20], y: [1, 6], inputs: {u: t}}\n"
             "- {id: e, op: expression, value: sqrt(t) + one}\n");
    assert_series(run, "s", 2 + 2 * k + k * k);
    assert_series(run, "m", k < 5 ? (k * (10 - k) + 4) / (11 - k) : fmin(k, 9));
    assert_series(run, "g", k > 0 ? k * k * exp(1 + 3 / (k + 1) + 0.1 * k) : NAN);
    assert_series(run, "c", CLAMP(k, 3, 8));
    assert_series(run, "b", k - 2);
    assert_series(run, "q", 0.7 * round(k / 0.7));
    assert_series(run, "z", fmax(5 * floor((k - 2) / 5) + 2, 0));
    assert_series(run, "open", k >= 10 ? k : NAN);
    assert_series(run, "f", CLAMP(k / 2 - 4, 1, 6));
    assert_series(run, "e", sqrt(k) + 1);
}

START_TEST(actuators_remember) {
    g_auto(plant_rows) run =
        run_plant(COLD "- {id: tent, op: expression, value: 20 - abs(t - 20)}\n"
                       "- {id: v, op: stiction, fs: 3.5, fd: 1, inputs: {u: t}}\n"
                       "- {id: free, op: stiction, inputs: {u: 'if(t < 9, t, sqrt(-t))'}}\n"
                       "- {id: play, op: stiction, fs: 2, fd: 2, inputs: {u: tent}}\n"
                       "- {id: r, op: rate_limit, up: 2, down: 0.5, inputs: {u: 'if(t < 20, 9, 0)'}}\n"
                       "- {id: alarm, op: relay, on: 15, off: 5, high: 7, inputs: {u: tent}}\n"
                       "- {id: heater, op: relay, on: 5, off: 15, inputs: {u: tent}}\n");
    assert_series(run, "v", 3 * floor(fmax(k - 1, 0) / 3));
    assert_series(run, "free", fmin(k, 8));
    assert_series(run, "play", k <= 20 ? fmax(k - 2, 0) : fmin(18, 42 - k));
    assert_series(run, "r", k < 20 ? fmin(2 * k + 2, 9) : fmax(9 - (k - 19) / 2, 0));
    assert_series(run, "alarm", k >= 15 && k < 35 ? 7 : 0);
    assert_series(run, "heater", k < 15 || k >= 35);
}

START_TEST(linear_systems_are_exact) {
    g_auto(plant_rows) run = run_plant(
        "parameters: {slow: 'uniform(6, 6)'}\n" COLD
        "- {id: ring, op: transfer, num: [4], den: [1, 0, 4], inputs: {u: one}}\n"
        "- {id: lead, op: transfer, num: [9, 1], den: [slow, 1], K: 2, inputs: {u: one}}\n"
        "- {id: stiff, op: transfer, num: [1], den: [0.01, 10.001, 1], inputs: {u: one}}\n"
        "- {id: body, op: state_space, A: [[0, 1], [0, 0]], B: [[0, 0], [1, 2]], C: [[1, 0], [0, 1]],\n"
        "   D: [[0, 0], [0, 5]], initial: [1, 2], inputs: {in0: one, in1: one}}\n"
        "- {id: speed, op: expression, value: body.y1}\n");
    assert_series(run, "ring", 1 - cos(2 * k));
    assert_series(run, "lead", 2 + exp(-k / 6));
    assert_series(run, "stiff", (10 * rise(k, 10) - 0.001 * rise(k, 0.001)) / 9.999);
    assert_series(run, "body", 1 + 2 * k + 1.5 * k * k);
    assert_series(run, "speed", 7 + 3 * k);
}

START_TEST(a_reset_frees_a_stuck_valve_once) {
    g_auto(plant_rows) run =
        run_plant(COLD "- {id: valve, op: stiction, fs: inf, fd: 1, reset: t >= 7, inputs: {u: t}}\n");
    assert_series(run, "valve", k < 7 ? 0 : 7);
}

START_TEST(pid_has_its_three_terms) {
    g_auto(plant_rows) run = run_plant(
        COLD
        "- {id: pi, op: pid, Kc: 2, Ti: 0.5, bias: 3, hi: inf, inputs: {pv: 0, sp: one}}\n"
        "- {id: pd, op: pid, Kc: 2, Td: 10, alpha: 0.3, direct: true, hi: inf, inputs: {pv: t + 5, sp: 5}}\n"
        "- {id: scanned, op: pid, Ti: 8, scan: 4, inputs: {pv: 0, sp: one}}\n"
        "- {id: wound, op: pid, Ti: 2, Tt: 0.1, hi: 3, inputs: {pv: 0, sp: 'if(t < 20, 1, -1)'}}\n");
    assert_series(run, "pi", 5 + 4 * k);
    assert_series(run, "pd", 2 * k + 20 * rise(k, 3));
    assert_series(run, "scanned", 1 + floor(k / 4) / 2);
    assert_series(run, "wound", k < 20 ? fmin(1 + k / 2, 3) : fmax(1.5 - (k - 20) / 2, 0));
}

START_TEST(pid_modes_switch_without_a_bump) {
    g_auto(plant_rows) run = run_plant(
        COLD "- {id: mode, op: expression, value: 'if(t < 10, 0, if(t < 20, 1, if(t < 30, 2, 0)))'}\n"
             "- {id: hand, op: gate, inputs: {u: 40, open: t < 30}}\n"
             "- {id: u, op: pid, Kc: 2, Ti: 4, inputs: {pv: 5, sp: 6, rsp: 2, mode: mode, man_out: hand}}\n");
    assert_series(run, "u", k <= 10 ? 40 : k < 20 ? 35 + k / 2 : 44.5 - 1.5 * (fmin(k, 29) - 20));
}

START_TEST(a_missing_reading_poisons_nothing) {
    g_auto(plant_rows) run = run_plant(
        COLD
        "- {id: gap, op: log_linear, weights: [1], transforms: [log], inputs: {in0: t < 10 or t >= 15}}\n"
        "- {id: d, op: delay, theta: 2, initial: 1, inputs: {u: gap}}\n"
        "- {id: y, op: lag, tau: 9, inputs: {u: gap}}\n"
        "- {id: after, op: integrator, inputs: {u: d}}\n"
        "- {id: f, op: fopdt, tau: 9, theta: 0, inputs: {u: gap}}\n"
        "- {id: pipe, op: variable_delay, capacity: 2, max_delay: 4, initial: 1, inputs: {u: gap}}\n"
        "- {id: u, op: pid, Ti: 2, Td: 1, inputs: {pv: gap, sp: 2}}\n");
    assert_series(run, "d", k >= 12 && k < 17 ? NAN : 1);
    assert_series(run, "y", rise(k - CLAMP(k - 10, 0, 5), 9));
    assert_series(run, "f", rise(k - CLAMP(k - 10, 0, 5), 9));
    assert_series(run, "after", k - CLAMP(k - 12, 0, 5));
    assert_series(run, "pipe", 1);
    assert_series(run, "u", 1 + (k - CLAMP(k - 9, 0, 5)) / 2);
}

/* Over runs: the variance in the first and last rows, and the correlation from one row to the next. */
START_TEST(random_sources_are_stationary_from_the_start) {
    static const struct {
        const char *source;
        double correlation;
    } cases[] = {{"op: ou, mean: 5, std: 2, tau: 2", 0.60653066},
                 {"op: ar, mean: 5, std: 2, coef: [0.9, -0.5]", 0.9 / 1.5},
                 {"op: white_noise, std: 2, inputs: {u: 5}", 0}};
    enum { RUNS = 3000 };
    g_autofree char *text = g_strdup_printf("duration: 6\noperators: [{id: y, %s}]", cases[_i].source);
    g_autoptr(orr_model) model = orr_model_parse(text, NULL);
    double first = 0, next = 0, last = 0;
    for (int number = 0; number < RUNS; number++) {
        g_auto(plant_rows) run = try_model(orr_model_ref(model), number, NULL);
        first += pow(value_at(&run, "y", 0) - 5, 2) / RUNS;
        next += (value_at(&run, "y", 0) - 5) * (value_at(&run, "y", 1) - 5) / RUNS;
        last += pow(value_at(&run, "y", 5) - 5, 2) / RUNS;
    }
    ck_assert_double_eq_tol(first, 4, 0.4);
    ck_assert_double_eq_tol(last, 4, 0.4);
    ck_assert_double_eq_tol(next / first, cases[_i].correlation, 0.07);
}

START_TEST(mistakes_are_explained) {
    static const char *const cases[][2] = {
        {"op: lagg", "did you mean 'lag'"},
        {"op: lag, tua: 1, inputs: {u: t}", "did you mean 'tau'"},
        {"op: lag, inputs: {u: t}", "needs `tau`"},
        {"op: lag, tau: 1", "port 'u'"},
        {"op: lag, tau: -1, inputs: {u: t}", "tau must not be negative"},
        {"op: lag, tau: 'uniform(-2, -1)', inputs: {u: t}", "y.tau"},
        {"op: lag, tau: 1, initial: t, inputs: {u: t}", "cannot read a signal"},
        {"op: pid, inputs: {pv: t, sp: t, mdoe: t}", "did you mean 'mode'"},
        {"op: pid, lo: 200, inputs: {pv: t, sp: t}", "above hi"},
        {"op: pid, scan: 1.5, inputs: {pv: t, sp: t}", "multiple of dt"},
        {"op: sum, inputs: {in0: t, in1: t, in2: t}", "no port 'in2'"},
        {"op: sum, weights: 3, inputs: {in0: t}", "must be a list"},
        {"op: sum, inputs: {in0: t, in1: y}", "y <- y"},
        {"op: ar, coef: [0.7, 0.7], std: 1", "stationary"},
        {"op: delay, theta: 1e12, inputs: {u: t}", "at most"},
        {"op: delay, theta: t, inputs: {u: t}", "max_delay"},
        {"op: log_linear, weights: [1], transforms: [ln], inputs: {in0: t}", "one of lin, log, inv"},
        {"op: transfer, num: [1, 0], den: [1], inputs: {u: t}", "longer than den"},
        {"op: state_space, A: [[1, 2]], B: [[1]], C: [[1]], inputs: {in0: t}", "A must be 1 by 1"},
        {"op: table, x: [2, 1], y: [1, 2], inputs: {u: t}", "must not fall"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(COLD "- {id: y, %s}\n", cases[i][0]);
        assert_refused(text, cases[i][1]);
    }
    assert_refused(COLD "- {id: y, op: lag, tau: 1, inputs: {u: t}}\n"
                        "interventions: [{at: 3, target: y.tau, action: shift, value: -5}]",
                   "y.tau");
}

START_TEST(keys_that_shape_the_plant_are_constants) {
    assert_refused("duration: 1\noperators: [{id: c, op: clock, period: 'uniform(2, 5)'}]",
                   "must be a constant");
    g_auto(plant_rows) run = run_plant(COLD "- {id: a, op: pid, direct: yes, inputs: {pv: 3, sp: 1}}\n"
                                            "- {id: b, op: pid, direct: Off, inputs: {pv: 1, sp: 4}}\n");
    assert_value(&run, "a", 0, 2, 0);
    assert_value(&run, "b", 0, 3, 0);
}

START_TEST(a_quantum_of_zero_can_be_set_from_c) {
    g_autoptr(orr_model) model =
        orr_model_parse("operators: [{id: y, op: quantize, step: 0, inputs: {u: 2.3}}]", NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    ck_assert_double_eq(orr_env_read(env, "y"), 2.3);
    ck_assert(orr_env_change(env, &(orr_change){.target = "y.step", .value = 0.5}, NULL));
    ck_assert(orr_env_run(env, 2, NULL));
    ck_assert_double_eq(orr_env_read(env, "y"), 2.5);
}

Suite *test_suite(void) {
    Suite *suite = SUITE_OF(
        "operators", lags_are_exact_at_any_step, a_lag_follows_a_change_of_tau, a_dead_time_can_change,
        a_dead_time_that_is_raised_has_its_history_or_asks_for_it,
        plug_flow_has_no_longest_transit_of_its_own, a_drawn_dead_time_can_close_a_loop,
        plug_flow_goes_by_throughput, integrators_clip_and_ageing_resets, algebra_acts_in_the_same_step,
        actuators_remember, linear_systems_are_exact, a_reset_frees_a_stuck_valve_once,
        pid_has_its_three_terms, pid_modes_switch_without_a_bump, a_missing_reading_poisons_nothing,
        mistakes_are_explained, a_quantum_of_zero_can_be_set_from_c, keys_that_shape_the_plant_are_constants);
    TCase *tables = tcase_create("tables");
    tcase_add_loop_test(tables, dead_times_are_never_rounded, 0, 12);
    tcase_add_loop_test(tables, random_sources_are_stationary_from_the_start, 0, 3);
    suite_add_tcase(suite, tables);
    return suite;
}
