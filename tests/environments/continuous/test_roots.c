/* Rates that come to rest on the branch point of a root, or rise from it, against closed forms. */
#include "tests/environments/models.h"

static orr_env *run_briefly(const char *format, ...) G_GNUC_PRINTF(1, 2);
static orr_env *run_briefly(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    orr_env *env = run_text(text);
    ck_assert_msg(orr_env_work(env).ode_steps < 3000, "%s took too many steps", text);
    return env;
}

/* With a rate of -y^p, it empties from 4 at 4^(1 - p) / (1 - p), and it is filled again at 50. */
START_TEST(a_tank_empties_on_time_and_stays_empty) {
    static const struct {
        const char *outflow;
        double power;
    } tanks[] = {{"sqrt(y)", 0.5},
                 {"sqrt(max(y, 0))", 0.5},
                 {"sign(y) * sqrt(abs(y))", 0.5},
                 {"if(y > 0, sqrt(y), -sqrt(-y))", 0.5},
                 {"sqrt(2 * 9.81 * y) / sqrt(19.62)", 0.5},
                 {"min(5, y^0.5)", 0.5},
                 {"cbrt(y)", 1.0 / 3},
                 {"sign(y) * abs(y)^0.25", 0.25}};
    for (size_t i = 0; i < G_N_ELEMENTS(tanks); i++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1000\nequations: {out: '%s'}\n"
                        "continuous: {y: {initial: 4, rate: -out}}\n"
                        "interventions: [{at: 50, target: y, value: 4}]\n"
                        "triggers: [{when: y <= 0, do: [tally: {empty: 'mod(time, 50)'}]},\n"
                        "  {when: y < 0, do: [tally: {negative: 1}]}]",
                        tanks[i].outflow);
        double rest = 1 - tanks[i].power;
        ck_assert_double_eq(figures_of(env, "empty").count, 2);
        ck_assert_double_eq_tol(figures_of(env, "empty").min, pow(4, rest) / rest, 1e-4);
        ck_assert_double_eq_tol(figures_of(env, "empty").max, pow(4, rest) / rest, 1e-4);
        ck_assert_double_eq(figures_of(env, "negative").count, 0);
        ck_assert_double_eq(orr_env_read(env, "out"), 0);
    }
}

START_TEST(every_method_comes_to_rest) {
    for (orr_method method = 0; method < ORR_METHODS; method++) {
        g_autoptr(orr_env) env = run_briefly("duration: 100\nsolver: {method: %s, rtol: 1e-4, atol: 1e-6}\n"
                                             "continuous: {y: {initial: -4, rate: -sign(y) * sqrt(abs(y))}, "
                                             "h: {initial: 4, rate: -sqrt(h - 1)}}",
                                             orr_method_names[method]);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), 0, 1e-6);
        ck_assert_double_eq_tol(orr_env_read(env, "h"), 1, 1e-4);
    }
}

START_TEST(tanks_level_out) {
    const char *const flows[] = {"if(a > b, sqrt(a - b), 0)", "sqrt(max(a - b, 0))", "sqrt(a - b)",
                                 "sign(a - b) * sqrt(abs(9810 * a - 9810 * b)) / 100"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(flows); i++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1e4\nequations: {flow: '%s'}\n"
                        "continuous: {a: {initial: 4, rate: -flow}, b: {initial: 0, rate: %zu * flow}}",
                        flows[i / 2], i % 2 * 3);
        ck_assert_double_eq_tol(orr_env_read(env, "a"), i % 2 * 3, 1e-7);
    }
}

/* Tanks in a row, some with an inflow that dies away, end level or else empty. */
START_TEST(random_rows_of_tanks_come_to_rest) {
    static const char *const flows[] = {"sign(D) * sqrt(abs(D))", "if(D > 0, sqrt(D), -sqrt(-D))",
                                        "sqrt(max(D, 0))"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 60; trial++) {
        int count = g_rand_int_range(random, 2, 6), inflow = g_rand_boolean(random);
        int outlet = trial % 3 == 2 || g_rand_boolean(random);
        g_autoptr(GString) tanks = g_string_new(NULL), pipes = g_string_new(NULL);
        double total = 20 * inflow;
        for (int i = 0; i < count; i++) {
            int level = g_rand_int_range(random, 0, 6);
            g_autofree char *drop = g_strdup_printf("(h%d - h%d)", i, i + 1);
            total += level;
            g_string_append_printf(tanks, "  h%d: {initial: %d, rate: f%d - f%d}\n", i, level, i, i + 1);
            if (i + 1 < count)
                g_string_append_printf(pipes, "  f%d: %d / 10 * %s\n", i + 1,
                                       g_rand_int_range(random, 1, 100), flows[trial % 3]);
            g_string_replace(pipes, "D", drop, 0);
        }
        g_autoptr(orr_env) env =
            run_briefly("duration: 1e4\ncontinuous:\n%sequations:\n%s"
                        "  f0: %d * exp(-time / 20)\n  f%d: %d * 0.3 * sqrt(h%d)",
                        tanks->str, pipes->str, inflow, count, outlet, outlet ? count - 1 : 0);
        ck_assert_double_eq_tol(orr_env_read(env, "h0"), outlet ? 0 : total / count, 1e-6);
    }
}

/* The level passes through every size below the tolerance, and all that went in comes out. */
START_TEST(an_inflow_may_die_away_and_return) {
    const char *const outflows[] = {"sqrt(h)", "sqrt(max(h, 0))", "sign(h) * sqrt(abs(h))"};
    for (size_t i = 0; i < G_N_ELEMENTS(outflows); i++) {
        g_autoptr(orr_env) env = run_briefly(
            "duration: 2e4\nvariables: {open: 0}\nequations: {out: '%s'}\n"
            "interventions: [{at: 1e4, target: open, value: 2}]\n"
            "processes: {p: {start: 1e4, steps: [tally: {passed: total}]}}\n"
            "continuous: {in: {initial: 1, rate: (open - in) / 100}, h: {initial: 0, rate: in - out},\n"
            "  total: {initial: 0, rate: out}}\n"
            "environments: {apart: {solver: {rtol: 1e-9}, continuous: {total: {initial: 0, rate: out}}}}",
            outflows[i]);
        ck_assert_double_eq_tol(figures_of(env, "passed").mean, 100, 1e-5);
        ck_assert_double_eq_tol(orr_env_read(env, "h"), 4, 1e-7);
        ck_assert_double_eq_tol(orr_env_read(env, "apart.total") / orr_env_read(env, "total"), 1, 1e-6);
        ck_assert_double_eq_tol(2e4 * figures_of(env, "out").mean / orr_env_read(env, "total"), 1, 1e-6);
    }
}

START_TEST(a_tank_whose_inflow_fades_is_empty_once) {
    const char *const outflows[] = {"sqrt(h)", "sqrt(max(h, 0))", "sign(h) * sqrt(abs(h))"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(outflows); i++) {
        g_autoptr(orr_env) env = run_briefly(
            "duration: 300\nvariables: {open: 0}\noperators: [{id: lagged, op: lag, tau: 0.1, inputs: {u: "
            "open}}]\n"
            "interventions: [{at: 50, target: open, value: 1}, {at: 150, target: open, value: 0, profile: "
            "ramp, over: 10}]\n"
            "continuous: {h: {initial: 4, rate: '%s - %s'}}\n"
            "triggers: [{when: h <= 0, do: [tally: {empty: h}]}, {when: h > 0, do: [tally: {wet: time}]},\n"
            "  {when: h < 0, do: [tally: {negative: 1}]}]",
            i % 2 ? "lagged" : "open", outflows[i / 2]);
        ck_assert_double_eq(figures_of(env, "empty").count, 2);
        ck_assert_double_eq(figures_of(env, "empty").max, 0);
        ck_assert_double_eq_tol(figures_of(env, "wet").mean, 50 + i % 2, 1e-6);
        ck_assert_double_eq(figures_of(env, "negative").count, 0);
    }
}

START_TEST(an_exponent_may_be_known_only_in_the_run) {
    const double cases[][3] = {{0.5, 0.1, 0}, {2, -0.25, -1.0 / 3}, {0, -1, -2}, {-1, 2, M_SQRT2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1\nvariables: {n: %g}\ncontinuous: {y: {initial: %g, rate: -y^n}}",
                        cases[i][0], cases[i][1]);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), cases[i][2], 1e-7);
    }
}

START_TEST(a_steady_start_may_empty_a_tank) {
    const char *const outflows[] = {"sqrt(D)", "D^0.3", "0.37 * sqrt(19.6 * D)", "sign(D) * sqrt(abs(D))"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(outflows); i++) {
        g_autoptr(GString) out = g_string_new(outflows[i / 2]);
        g_string_replace(out, "D", i % 2 ? "(h - 1)" : "h", 0);
        g_autoptr(orr_env) env = run_briefly("duration: 1\ncontinuous: {h: {guess: 4, rate: -%s}}", out->str);
        ck_assert_double_eq_tol(figures_of(env, "h").max, i % 2, 1e-8);
    }
    for (int slow = 0; slow < 2; slow++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1\nequations: {flow: %g * sign(a - b) * sqrt(abs(a - b))}\n"
                        "continuous: {a: {guess: 4, rate: -flow}, b: {guess: 0, rate: flow}}",
                        slow ? 1e-4 : 9.38197);
        ck_assert_double_eq_tol(figures_of(env, "a").max, 2, 1e-7);
    }
}

START_TEST(kinks_with_a_continuous_rate_come_to_rest) {
    const char *const rates[] = {"-sign(y) * abs(y)", "if(y > 0, -y, -3 * y)", "-max(y, 0)",
                                 "-min(1, max(-1, 1e6 * y))", "-sign(y) * min(abs(y), 1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1e4\ncontinuous: {y: {initial: 4, rate: '%s'}}", rates[i]);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), 0, 1e-9);
    }
}

START_TEST(a_jump_beside_a_root_slides) {
    const char *const rates[] = {"-sign(y) * (1 + sqrt(abs(y)))", "-sign(y) * (1e-4 + sqrt(abs(y)))"};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autofree char *text = g_strdup_printf("continuous: {y: {initial: 4, rate: '%s'}}", rates[i]);
        g_autoptr(orr_env) env = start_text(text);
        ck_assert(orr_env_run(env, 100, NULL) != ORR_RUN_FAILED);
        ck_assert_double_eq(orr_env_read(env, "y"), 0);
    }
}

START_TEST(a_root_excuses_no_leak) {
    g_autoptr(orr_env) env = start_text("continuous: {y: {initial: 4, rate: -1e-3 - sqrt(y)}}");
    g_autoptr(GError) error = NULL;
    ck_assert(orr_env_run(env, 100, &error) == ORR_RUN_FAILED);
    assert_error_says(error, "finite");
}

static const struct {
    const char *text;
    double power;
} roots[] = {{"sqrt(u)", 0.5}, {"cbrt(u)", 1.0 / 3}, {"u^0.3", 0.3}, {"u^1.5", 1.5}};

/* The level reaches the crest at 10. With s the root of the head, it then takes -100 s - 50 log(1 - 2 s). */
START_TEST(a_level_rises_over_a_weir) {
    const double s = 0.4, duration = 10 - 100 * s - 50 * log(1 - 2 * s);
    for (orr_method method = 0; method < ORR_METHODS; method++) {
        g_autofree char *text = g_strdup_printf(
            "duration: %.17g\nsolver: {method: %s}\n"
            "continuous: {level: {initial: 2.9, rate: '(1 - 2 * sqrt(max(level - 3, 0))) / 100'}}",
            duration, orr_method_names[method]);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_double_eq_tol(orr_env_read(env, "level"), 3 + s * s,
                                method == ORR_METHOD_AUTO ? 3e-8 : 1e-5);
    }
}

START_TEST(a_weir_settles_without_overshoot) {
    const char *const solvers[] = {"", "max_step: 100", "method: rkf45"};
    for (size_t i = 0; i < G_N_ELEMENTS(roots) * G_N_ELEMENTS(solvers); i++) {
        size_t k = i % G_N_ELEMENTS(roots);
        g_autoptr(orr_env) env =
            run_briefly("duration: 2000\nsolver: {%s}\nequations: {u: 'max(level - 3, 0)'}\n"
                        "continuous: {level: {initial: 2, rate: (1 - 2 * %s) / 100}}",
                        solvers[i / G_N_ELEMENTS(roots)], roots[k].text);
        double settled = 3 + pow(0.5, 1 / roots[k].power);
        ck_assert_double_eq_tol(orr_env_read(env, "level"), settled, 1e-7);
        ck_assert_double_eq_tol(figures_of(env, "level").max, settled, 1e-7);
    }
}

/* Each of these is the time. */
static const char *const clocks[] = {"x", "x + 0 * area", "time", "ramp"};

/* `u` rises from 0 at `start` to 4 at the end, and `area` integrates its root. */
static orr_env *run_rising_root(const char *root, const char *clock, double start) {
    return run_briefly("duration: %g\nvariables: {ramp: 0}\n"
                       "interventions: [{at: 0, target: ramp, value: 2000, profile: ramp, over: 2000}]\n"
                       "equations: {u: 'max(%s - %g, 0)', root: %s}\n"
                       "continuous: {x: {initial: 0, rate: 1}, area: {initial: 0, rate: root}}",
                       start + 4, clock, start, root);
}

START_TEST(a_rising_root_is_integrated) {
    const double starts[] = {0, 1, 5, 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        double power = roots[i].power + 1, area = pow(4, power) / power;
        for (size_t k = 0; k < G_N_ELEMENTS(clocks) * G_N_ELEMENTS(starts); k++) {
            double start = starts[k / G_N_ELEMENTS(clocks)];
            g_autoptr(orr_env) env = run_rising_root(roots[i].text, clocks[k % G_N_ELEMENTS(clocks)], start);
            ck_assert_double_eq_tol(orr_env_read(env, "area"), area, 2e-8 * area);
        }
    }
}

START_TEST(a_rising_root_has_exact_statistics) {
    const double starts[] = {1, 5, 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        double power = roots[i].power + 1, area = pow(4, power) / power;
        for (size_t k = 0; k < G_N_ELEMENTS(clocks) * G_N_ELEMENTS(starts); k++) {
            double start = starts[k / G_N_ELEMENTS(clocks)];
            g_autoptr(orr_env) env = run_rising_root(roots[i].text, clocks[k % G_N_ELEMENTS(clocks)], start);
            ck_assert_double_eq_tol(figures_of(env, "root").mean * (start + 4), area, 2e-8 * area);
            ck_assert_double_eq(figures_of(env, "root").min, 0);
        }
    }
}

/* No rate reads these roots, so the steps of `x` are long and do not end where they are 0. */
START_TEST(a_root_is_traced_within_long_steps) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(roots); i++) {
        g_autoptr(orr_env) env =
            run_briefly("duration: 1004\nvariables: {valve: 2}\ncontinuous: {x: {initial: 0, rate: 1}}\n"
                        "equations: {u: 'max(%s, 0)', root: %s, flow: valve * root, below: root - 1e-9}",
                        i % 2 ? "4 - x" : "x - 1000", roots[i / 2].text);
        double power = roots[i / 2].power + 1, mean = pow(4, power) / power / 1004;
        ck_assert_double_eq_tol(figures_of(env, "root").mean, mean, 2e-8 * mean);
        ck_assert_double_eq(figures_of(env, "root").min, 0);
        ck_assert_double_eq(figures_of(env, "u").min, 0);
        ck_assert_double_le(figures_of(env, "below").min, -1e-9);
        if (i % 2 == 0)
            ck_assert_double_eq(figures_of(env, "flow").min, 0);
    }
}

/* The flow `o` out of a tank whose level is `y`. */
static const char *const outlets[] = {"equations: {o: sqrt(y)}", "unknowns: {o: {zero: o - sqrt(y)}}",
                                      "unknowns: {o: {zero: o * abs(o) - y}}"};

/* The spill is 1. With s the root of the level, that takes -2 s - 2 log(1 - s). */
START_TEST(a_slide_fills_an_empty_tank) {
    const double s = 0.8;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(outlets); i++) {
        double start = i % 2 ? 0.8 : 0;
        g_autoptr(orr_env) env = run_briefly(
            "duration: %.17g\n%s\ncontinuous:\n  h: {initial: %g, rate: '1 - if(h >= 1, 20, 0)'}\n"
            "  y: {initial: 0, rate: 'if(h >= 1, 20, 0) - o'}",
            start - 2 * s - 2 * log(1 - s), outlets[i / 2], 1 - start);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), s * s, 3e-8);
    }
}

START_TEST(a_steady_start_slides_beside_an_unknown) {
    for (size_t i = 0; i < G_N_ELEMENTS(outlets); i++) {
        g_autoptr(orr_env) env = run_briefly(
            "duration: 1\n%s\ncontinuous:\n  h: {guess: 0, rate: '2 - 0.5 * sqrt(h) - if(h >= 1, 20, 0)'}\n"
            "  y: {guess: 0, rate: 'if(h >= 1, 20, 0) - o'}",
            outlets[i]);
        ck_assert_double_eq_tol(figures_of(env, "y").min, 2.25, 1e-8);
        ck_assert_double_eq_tol(figures_of(env, "y").max, 2.25, 1e-8);
    }
}

START_TEST(tanks_drain_through_unknowns) {
    const char *const pipes[] = {"q - 1.926 * sign(x - y) * sqrt(abs(x - y))",
                                 "q * abs(q) - 1.926^2 * (x - y)"};
    const char *const drains[] = {"o - k * sqrt(y)", "o * abs(o) - k^2 * y"};
    const double sizes[] = {0.5, 1, 1.683};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(sizes); i++) {
        g_autofree char *text =
            g_strdup_printf("duration: 10\nparameters: {k: %g}\nunknowns: {q: {zero: %s}, o: {zero: %s}}\n"
                            "continuous: {x: {initial: 2, rate: -q}, y: {initial: 0, rate: q - o}}",
                            sizes[i / 4], pipes[i % 2], drains[i / 2 % 2]);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_double_eq_tol(orr_env_read(env, "x"), 0, 1e-20);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), 0, 1e-20);
    }
}

/* With u the time since the start, the inflow is such that the level is u^power. */
START_TEST(a_trickle_fills_an_empty_tank) {
    const double powers[] = {2, 2.5, 3}, starts[] = {0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(outlets); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(powers) * G_N_ELEMENTS(starts); k++) {
            double power = powers[k / 2], start = starts[k % 2];
            g_autoptr(orr_env) env =
                run_briefly("duration: %g\n%s\ncontinuous:\n  x: {initial: 0, rate: 1}\n"
                            "  y: {initial: 0, rate: '%g * max(x - %g, 0)^%g + max(x - %g, 0)^%g - o'}",
                            start + 2, outlets[i], power, start, power - 1, start, power / 2);
            ck_assert_double_eq_tol(orr_env_read(env, "y"), pow(2, power), 3e-8 * pow(2, power));
        }
    }
}

Suite *test_suite(void) {
    return SUITE_OF("continuous_roots", a_tank_empties_on_time_and_stays_empty, every_method_comes_to_rest,
                    tanks_level_out, random_rows_of_tanks_come_to_rest, an_inflow_may_die_away_and_return,
                    a_tank_whose_inflow_fades_is_empty_once, an_exponent_may_be_known_only_in_the_run,
                    a_steady_start_may_empty_a_tank, kinks_with_a_continuous_rate_come_to_rest,
                    a_jump_beside_a_root_slides, a_root_excuses_no_leak, a_level_rises_over_a_weir,
                    a_weir_settles_without_overshoot, a_rising_root_is_integrated,
                    a_rising_root_has_exact_statistics, a_root_is_traced_within_long_steps,
                    a_slide_fills_an_empty_tank, a_steady_start_slides_beside_an_unknown,
                    tanks_drain_through_unknowns, a_trickle_fills_an_empty_tank);
}
