/* Continuous scenarios against closed forms and an independent solver. */
#include "tests/environments/models.h"

#include <glib/gstdio.h>

#define assert_final(env, name, value, tolerance)                                                            \
    ck_assert_double_eq_tol(orr_env_read(env, name), value, tolerance)

static void assert_fails(const char *text, const char *word, const char *name, double time,
                         double tolerance) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) env = start_text(text);
    ck_assert_msg(orr_env_run(env, 100, &error) == ORR_RUN_FAILED, "no failure in %s", text);
    assert_error_says(error, word);
    assert_error_says(error, name);
    ck_assert_double_eq_tol(orr_env_time(env), time, tolerance);
}

/* The references are from SciPy's LSODA at rtol 3e-14. */
START_TEST(stiff_classics_match_an_independent_solver) {
    static const struct {
        const char *text;
        double first, second;
    } classics[] = {
        {"duration: 4e5\ncontinuous:\n"
         "  a: {initial: 1, rate: -0.04 * a + 1e4 * b * c}\n"
         "  b: {initial: 0, rate: 0.04 * a - 1e4 * b * c - 3e7 * b^2}\n"
         "  c: {initial: 0, rate: 3e7 * b^2}\n",
         0.004938274520998, 1.98499408796e-08},
        {"duration: 2000\ncontinuous:\n"
         "  a: {initial: 2, rate: b}\n"
         "  b: {initial: 0, rate: 1000 * (1 - a^2) * b - a}\n",
         1.70616773216925, -0.000892809701026},
        {"duration: 321.8122\ncontinuous:\n"
         "  a: {initial: 1, rate: -1.71 * a + 0.43 * b + 8.32 * c + 0.0007}\n"
         "  b: {initial: 0, rate: 1.71 * a - 8.75 * b}\n"
         "  c: {initial: 0, rate: -10.03 * c + 0.43 * d + 0.035 * e}\n"
         "  d: {initial: 0, rate: 8.32 * b + 1.71 * c - 1.12 * d}\n"
         "  e: {initial: 0, rate: -1.745 * e + 0.43 * f + 0.43 * g}\n"
         "  f: {initial: 0, rate: -280 * f * h + 0.69 * d + 1.71 * e - 0.43 * f + 0.69 * g}\n"
         "  g: {initial: 0, rate: 280 * f * h - 1.81 * g}\n"
         "  h: {initial: 0.0057, rate: -280 * f * h + 1.81 * g}\n",
         0.000737131257332558, 0.000144248572631617},
    };
    static const char *const methods[] = {"auto", "bsimp", "msbdf"};
    for (size_t i = 0; i < G_N_ELEMENTS(classics) * G_N_ELEMENTS(methods); i++) {
        size_t which = i / G_N_ELEMENTS(methods), method = i % G_N_ELEMENTS(methods);
        g_autofree char *text =
            g_strdup_printf("%ssolver: {method: %s}", classics[which].text, methods[method]);
        g_autoptr(orr_env) env = run_text(text);
        double relative = method ? 1e-5 : 1e-8;
        assert_final(env, "a", classics[which].first, relative * fabs(classics[which].first));
        assert_final(env, "b", classics[which].second,
                     relative * fabs(classics[which].second) + (method ? 1e-10 : 0));
        ck_assert_uint_le(orr_env_work(env).ode_steps, method ? 20000 : 600);
    }
}

/* x = sin(time), for 10 s. Each condition has a closed form for how often, and first when, it turns true. */
START_TEST(no_crossing_is_missed_or_repeated) {
    const struct {
        const char *when;
        double count, first, tolerance;
    } cases[] = {
        {"x >= 0.5", 2, G_PI / 6, 1e-8},
        {"x > 0.999999", 2, asin(0.999999), 1e-5},
        {"x > 1.000001", 0},
        {"x > 0.3 and x < 0.3000001", 4, asin(0.3), 1e-8},
        {"x == 0.5", 4, G_PI / 6, 1e-8},
        {"x > v", 2, G_PI / 4, 1e-8},
        {"x * v > 0.499999", 3, asin(0.999998) / 2, 1e-5},
        {"abs(x - 0.3) < 1e-7", 4, asin(0.3 - 1e-7), 1e-8},
        {"x^2 + v^2 > 1.001", 0},
        {"x^2 == 0.25", 7, G_PI / 6, 1e-8},
        {"x > time / 2", 1, 0, 1e-9},
        {"time >= 0", 0},
        {"time >= 2.5", 1, 2.5, 1e-300},
        {"time == 0.1", 1, 0.1, 1e-300},
        {"mod(time, 3) > 2.999999", 3, 2.999999, 1e-12},
        {"sin(time) > 0.99999999", 2, asin(0.99999999), 1e-9},
        {"arch >= 1", 1, 1, 1e-7},
        {"mod(time, 2) == 1", 5, 1, 1e-14},
        {"mod(time, 2) == 0", 4, 2, 1e-14},
        {"sin(time) == 0", 3, G_PI, 1e-14},
        {"sin(time) >= 1", 2, G_PI / 2, 1e-7},
        {"(time - 5)^2 <= 0", 1, 5, 1e-12},
        {"abs(x - 0.5) <= 0", 4, G_PI / 6, 1e-8},
        {"time * exp(-time) > 0.36787944", 1, 1, 1e-4},
        {"sin(10 * time) * cos(10 * time) > 0.49999999", 32, G_PI / 40, 2e-5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("duration: 10\ncontinuous: {x: {initial: 0, rate: v}, v: {initial: 1, rate: -x}, "
                            "arch: {initial: 0, rate: 2 - 2 * time}}\n"
                            "triggers: [{when: '%s', do: [tally: {at: time}]}]",
                            cases[i].when);
        g_autoptr(orr_env) env = run_text(text);
        orr_figures at = figures_of(env, "at");
        ck_assert_msg(at.count == cases[i].count && !(fabs(at.min - cases[i].first) > cases[i].tolerance),
                      "'%s' fired %g times from %.17g", cases[i].when, at.count, at.min);
    }
}

START_TEST(crossings_that_rounding_separates_all_fire) {
    g_autoptr(orr_env) env =
        run_text("duration: 100\ncontinuous: {x: {initial: 0, rate: 1 - x / 3}}\ntriggers:\n"
                 "  - {when: x >= 0.3, do: [set: {x: 0}, tally: {a: time}]}\n"
                 "  - {when: 7 * x > 2.1, do: [tally: {b: time}]}");
    ck_assert_double_eq(figures_of(env, "a").count, floor(100 / (3 * log(1 / 0.9))));
    ck_assert_double_eq(figures_of(env, "b").count, figures_of(env, "a").count);
}

START_TEST(a_crossing_on_a_step_boundary_fires_once) {
    g_autoptr(orr_env) env =
        run_text("duration: 5\nsolver: {method: rk4, step: 0.5}\ncontinuous: {x: {initial: 0, rate: 1}}\n"
                 "triggers: [{when: x >= 2, do: [tally: {at: time}]}]");
    ck_assert_double_eq(figures_of(env, "at").count, 1);
    ck_assert_double_eq_tol(figures_of(env, "at").min, 2, 1e-14);
}

START_TEST(nothing_in_a_rate_is_stepped_over) {
    const struct {
        const char *rate;
        double integral;
    } cases[] = {
        {"floor(time / 10)", 450},
        {"if(mod(time, 10) < 0.001, 1000, 0)", 10},
        {"max(0, 1 - 100 * abs(time - 50))", 0.01},
        {"if(ramp > 70 and ramp < 70.001, 1000, 0)", 1},
        {"max(0, 1 - 100 * abs(ramp - 50))", 0.01},
        {"spike(time)", 1},
        {"exp(-(10 * (time - 50))^2)", sqrt(G_PI) / 10},
        {"tanh(100 * (time - 50)) - tanh(100 * (time - 50.1))", 0.2},
        {"exp(-(10 * (ramp - 50))^2)", sqrt(G_PI) / 10},
        {"exp(-100 * (ramp * ramp - 100 * ramp + 2500))", sqrt(G_PI) / 10},
        {"1000 / (1 + (1000 * (ramp - 50))^4)", G_PI / G_SQRT2},
        {"tanh(100 * (ramp - 50)) - tanh(100 * (ramp - 50.1))", 0.2},
        {"sin(pi * time / 10)^200", 100 * exp(lgamma(201) - 2 * lgamma(101) - 200 * G_LN2)},
        {"spike(ramp)", 1},
        {"max(0, 1 - (ramp - 50)^2)^2.5", 5 * G_PI / 16},
        {"1e6 * max(0, sin(time) - 0.9999)", 32e6 * (sin(acos(0.9999)) - 0.9999 * acos(0.9999))},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("duration: 100\ntables: {spike: {x: [0, 60, 60.01, 60.02], y: [0, 0, 100, 0]}}\n"
                            "continuous: {ramp: {initial: 0, rate: 1}, x: {initial: 0, rate: '%s'}}",
                            cases[i].rate);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_msg(fabs(orr_env_read(env, "x") / cases[i].integral - 1) < 1e-7, "%s gave %.12g",
                      cases[i].rate, orr_env_read(env, "x"));
    }
}

START_TEST(zeno_behaviour_is_an_error_at_any_height) {
    const char *const floors[] = {"height <= ground", "(height + 1)^3 <= (ground + 1)^3"};
    const double grounds[] = {0, 1, 1000}, keeps[] = {0.01, 0.5, 0.95};
    for (size_t i = 0; i < 18; i++) {
        double keep = keeps[i % 3];
        g_autofree char *text = g_strdup_printf("parameters: {ground: %g}\ncontinuous: {height: {initial: "
                                                "ground + 1, rate: speed}, speed: {initial: 0, rate: -2}}\n"
                                                "triggers: [{when: %s, do: [set: {speed: -%g * speed}]}]",
                                                grounds[i / 3 % 3], floors[i / 9], keep);
        assert_fails(text, "Zeno", "height", (1 + keep) / (1 - keep), 2e-3);
    }
}

START_TEST(zeno_behaviour_is_an_error_in_any_form) {
    const char *ball = "continuous: {h: {initial: 1, rate: v}, v: {initial: 0, rate: -2}}\n";
    g_autofree char *equal = g_strconcat(ball, "triggers: [{when: h == 0, do: [set: {v: -v / 2}]}]", NULL),
                    *multistep = g_strconcat(ball,
                                             "solver: {method: msbdf}\n"
                                             "triggers: [{when: h <= 0, do: [set: {v: -v / 2}]}]",
                                             NULL);
    assert_fails(equal, "Zeno", "'h'", 3, 1e-6);
    assert_fails(multistep, "Zeno", "'h'", 3, 1e-3);
    assert_fails("processes: {p: {start: 0, locals: {h: 1, v: 0}, steps: [loop: [\n"
                 "  work: {rates: {h: v, v: -2}, until: h <= 0 and v < 0}, set: {v: -v / 2}]]}}",
                 "Zeno", "'h'", 3, 1e-6);
    assert_fails("variables: {u: 0}\ncontinuous: {a: {initial: 1, rate: 0.5 - 1.5 * u}, b: {initial: 1, "
                 "rate: 1.5 * u - 1}}\n"
                 "triggers: [{when: a <= 0, do: [set: {u: 0}]}, {when: b <= 0, do: [set: {u: 1}]}]",
                 "Zeno", "<= 0", 4, 1e-6);
    assert_fails("variables: {gap: 1, next: 1}\ntriggers: [{when: time >= next, do: [set: {gap: gap / 2, "
                 "next: next + gap}]}]",
                 "Zeno", "next", 2, 1e-6);
    assert_fails("processes: {p: {start: 0, locals: {x: 0}, steps: [loop: [\n"
                 "  work: {rates: {x: 1}, until: x > 1}, work: {rates: {x: -1}, until: x < 1}]]}}",
                 "chattering", "'x'", 1, 1e-6);
}

START_TEST(a_cycle_below_the_tolerance_is_not_chattering) {
    g_autoptr(orr_env) env = run_text("duration: 4999.5\ncontinuous: {x: {initial: 0, rate: 1e-12}}\n"
                                      "triggers: [{when: x >= 1e-12, do: [set: {x: 0}, tally: {at: time}]}]");
    ck_assert_double_eq(figures_of(env, "at").count, 4999);
}

START_TEST(a_run_that_would_wait_for_ever_is_refused) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) env =
        start_text("continuous: {x: {initial: 1, rate: -x}}\ntriggers: [{when: x > 2, do: [stop]}]");
    ck_assert(orr_env_run(env, INFINITY, &error) == ORR_RUN_FAILED);
    assert_error_says(error, "x > 2");
}

START_TEST(an_equation_is_traced_however_long_the_steps_of_its_variables) {
    g_autoptr(orr_env) env = run_text("duration: 1000\ncontinuous: {x: {initial: 0, rate: 1}}\n"
                                      "equations: {wave: sin(x), pulse: exp(-(100 * (x - 500))^2)}");
    ck_assert_double_eq_tol(figures_of(env, "wave").max, 1, 1e-7);
    ck_assert_double_eq_tol(figures_of(env, "pulse").max, 1, 1e-7);
    ck_assert_double_eq_tol(figures_of(env, "pulse").mean, sqrt(G_PI) / 1e5, 1e-11);
}

START_TEST(other_failures_name_the_variable) {
    assert_fails("continuous: {x: {initial: 1, rate: 10 * x}}", "blows up", "'x'", 64.3, 0.2);
    /* GSL's rk4 takes two half steps, which multiply x by 5.8e10; the limit is 1e280. */
    assert_fails("solver: {method: rk4, step: 0.1}\ncontinuous: {x: {initial: 1, rate: -1000 * x}}",
                 "blows up", "'x'", 2.6, 0.05);
    assert_fails("continuous: {x: {initial: 1, rate: -1 - 2 * floor(x / 2)}}", "chattering", "'x'", 1, 1e-6);
    assert_fails("continuous: {x: {initial: 1, rate: -2 - 4 * floor((x - sin(time)) / 2)}}", "chattering",
                 "'x'", 0.3354, 1e-3);
    assert_fails("continuous: {x: {initial: 1, rate: -x / abs(x)}}", "near time 1", "'x'", 1, 1e-6);
    assert_fails("continuous: {x: {initial: 1, rate: -1 - 2 * floor(x - 1)}}", "chattering", "'x'", 0, 1e-6);
    assert_fails("variables: {u: 1}\ncontinuous: {x: {initial: 999, rate: u}}\n"
                 "triggers: [{when: x > 1000, do: [set: {u: -1}]}, {when: x < 1000, do: [set: {u: 1}]}]",
                 "chattering", "1000", 1, 1e-6);
    assert_fails("continuous: {calm: {initial: 1, rate: x - calm}, x: {initial: 1, rate: x^2}}", "blows up",
                 "'x'", 1, 1e-6);
    assert_fails("continuous: {x: {initial: 1, rate: -1}, y: {initial: 0, rate: log(x)}}", "'y'", "'y'", 1,
                 1e-6);
    assert_fails(
        "processes: {p: {start: 2, locals: {t: -1}, steps: [work: {rates: {t: sqrt(t)}, until: t > 1}]}}",
        "finite", "'t'", 2, 1e-9);
}

START_TEST(a_failure_ahead_of_the_clock_does_not_count) {
    g_autoptr(orr_env) ended = run_text("duration: 1\ncontinuous: {x: {initial: 0, rate: sqrt(1 - time)}}");
    assert_final(ended, "x", 2.0 / 3, 1e-7);
    g_autoptr(orr_env) saved =
        run_text("duration: 3\nvariables: {k: 1}\ncontinuous: {x: {initial: 1, rate: k * x^2}}\n"
                 "triggers: [{when: x > 1000, do: [set: {k: 0}]}]");
    assert_final(saved, "x", 1000, 1e-6);
}

START_TEST(a_transient_may_be_faster_than_the_clock_resolves) {
    for (int power = 5; power <= 12; power++) {
        g_autofree char *text = g_strdup_printf(
            "duration: 2e9\nvariables: {u: 0}\ncontinuous: {x: {initial: 0, rate: 1e%d * (u - x)}}\n"
            "interventions: [{at: 1e9, target: u, value: 1}]",
            power);
        g_autoptr(orr_env) env = run_text(text);
        assert_final(env, "x", 1, 1e-8);
        ck_assert_double_le(figures_of(env, "x").max, 1.02);
    }
}

START_TEST(a_purely_relative_tolerance_copes_with_zeroes) {
    g_autoptr(orr_env) env = run_text(
        "duration: 2\nsolver: {atol: 0}\n"
        "continuous: {x: {initial: 0, rate: 1}, y: {initial: 0, rate: x^9}, z: {initial: 0, rate: 0}}");
    assert_final(env, "y", 102.4, 1e-6);
}

START_TEST(statistics_cover_the_whole_path) {
    g_autoptr(orr_env) env =
        run_text("duration: 4 * pi\noutput: {every: 100}\nvariables: {k: 1}\n"
                 "continuous: {x: {initial: 0, rate: v}, v: {initial: 1, rate: -x}}\n"
                 "equations: {square: x^2, above: x > 0.5, twice: 2 * k, wave: cos(time), root: sqrt(x)}\n"
                 "interventions: [{at: pi, target: k, value: 3}]");
    const struct {
        const char *name;
        double mean, variance, min, max;
    } paths[] = {{"x", 0, 0.5, -1, 1},
                 {"square", 0.5, 0.125, 0, 1},
                 {"above", 1.0 / 3, 2.0 / 9, 0, 1},
                 {"twice", 5, 3, 2, 6},
                 {"wave", 0, 0.5, -1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        orr_figures found = figures_of(env, paths[i].name);
        ck_assert_double_eq_tol(found.mean, paths[i].mean, 1e-7);
        ck_assert_double_eq_tol(found.variance, paths[i].variance, 1e-7);
        ck_assert_double_eq_tol(found.min, paths[i].min, 1e-7);
        ck_assert_double_eq_tol(found.max, paths[i].max, 1e-7);
    }
}

START_TEST(work_times_out_pauses_and_feeds) {
    g_autoptr(orr_env) env =
        run_text("duration: 20\nresources: {pit: {capacity: 1}}\ncontinuous: {pool: {initial: 0, rate: "
                 "0}}\nprocesses:\n"
                 "  slow: {start: 0, locals: {x: 0}, on_interrupt: [tally: {seen: x}, wait: 1], steps: "
                 "[request: pit,\n"
                 "    work: {rates: {x: 1, pool: 2}, until: x >= 5}, tally: {done: time},\n"
                 "    work: {rates: {x: -x}, until: x <= 0, timeout: 2, else: [tally: {left: x}]}]}\n"
                 "  rude: {start: 1, steps: [interrupt: slow, wait: 2, request: {resource: pit, priority: 1, "
                 "preempt: true}, wait: 3]}");
    ck_assert_double_eq_tol(figures_of(env, "seen").min, 1, 1e-12);
    ck_assert_double_eq_tol(figures_of(env, "done").min, 9, 1e-12);
    ck_assert_double_eq_tol(figures_of(env, "left").min, 5 * exp(-2), 1e-8);
    assert_final(env, "pool", 10, 1e-12);
}

/* Work that reads one island and feeds another that it depends on closes a circle. */
START_TEST(work_can_close_a_circle_of_islands) {
    g_autoptr(orr_env) env =
        run_text("duration: 10\ncontinuous: {v: {initial: 1, rate: 0}}\n"
                 "environments: {c: {solver: {rtol: 1e-10}, continuous: {x: {initial: 0, rate: v}}}}\n"
                 "processes: {spring: {start: 0, steps: [work: {rates: {v: -c.x}, timeout: 6}]}}");
    assert_final(env, "c.x", sin(6) + 4 * cos(6), 1e-8);
    orr_solver solver;
    orr_env_solver(env, 0, &solver);
    ck_assert_uint_eq(solver.dimension, 1);
}

START_TEST(readers_of_a_shared_variable_do_not_pay_for_each_other) {
    g_autoptr(orr_env) env =
        run_text("duration: 10\ncontinuous: {outside: {initial: 1, rate: -outside}}\n"
                 "interventions: [{at: 5, target: outside, value: 1}]\n"
                 "environments: {room: {count: 20, continuous: {t: {initial: 0, rate: outside}}}}");
    assert_final(env, "room[7].t", 2 * (1 - exp(-5)), 1e-8);
    orr_solver solver;
    ck_assert_uint_eq(orr_env_solver(env, 0, &solver), 1);
    ck_assert_uint_eq(solver.dimension, 1);
}

/* With u held over each tick, x follows a recurrence exactly. */
START_TEST(a_sampled_controller_sees_and_drives_a_variable) {
    g_autoptr(orr_env) env =
        run_text("duration: 500\ninit: none\ncontinuous: {x: {initial: 0, rate: (u - x) / 1000}}\n"
                 "operators: [{id: u, op: sum, weights: [-2], bias: 3, inputs: {in0: x}}]");
    double x = 0;
    for (int tick = 0; tick < 500; tick++)
        x += (3 - 3 * x) * -expm1(-1e-3);
    assert_final(env, "x", x, 1e-8);
    ck_assert_uint_le(orr_env_work(env).ode_steps, 520);
}

START_TEST(a_burn_in_holds_variables_with_an_initial_value) {
    g_autoptr(orr_env) env =
        start_text("duration: 1\ninit: {burn_in: 2}\noperators: [{id: u, op: constant, value: 1}]\n"
                   "continuous: {held: {initial: 3, rate: u}, free: {guess: 3, rate: held - free}}");
    assert_final(env, "held", 3, 1e-300);
    run_until(env, 1);
    assert_final(env, "free", 3 + exp(-1), 1e-8);
}

START_TEST(every_method_forks_and_resumes_bit_for_bit) {
    for (orr_method method = 0; method < ORR_METHODS; method++) {
        g_autofree char
            *text = g_strdup_printf(
                "duration: 12\nsolver: {method: %s, rtol: 1e-5, atol: 1e-6}\nequations: {power: x * v}\n"
                "continuous: {x: {initial: 0, rate: v}, v: {initial: 1, rate: '-x - if(x > 0.9, 1, 0)'}}\n"
                "processes: {p: {start: [1, 4], locals: {y: 0}, steps: [work: {rates: {y: 1 + x}, until: y > "
                "4}, set: {v: v + 0.1}]}}",
                orr_method_names[method]),
            *path = NULL;
        g_autoptr(orr_env) whole = run_text(text), paused = start_text(text);
        run_until(paused, 4.321);
        orr_env_solver(paused, 0, &(orr_solver){0});
        g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
        ck_assert(orr_env_save(paused, path, NULL));
        g_autoptr(orr_env) fork = orr_env_fork(paused, NULL), restored = orr_env_restore(path, NULL, NULL);
        g_unlink(path);
        orr_env *others[] = {paused, fork, restored};
        for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
            run_until(others[i], INFINITY);
            orr_figures expected = figures_of(whole, "power"), found = figures_of(others[i], "power");
            ck_assert_mem_eq(&found, &expected, sizeof found);
        }
    }
}

/* Work that a loop begins again keeps its place in the solver. Saving takes that away, and must change
 * nothing. */
START_TEST(repeated_work_gives_the_same_bits_if_saved_between_turns) {
    const char *text = "duration: 3\nprocesses:\n"
                       "  p: {start: 0, locals: {x: 0, k: 1}, steps: [loop: [\n"
                       "    work: {rates: {x: k * (2 - x)}, until: x >= 1}, tally: {at: time}, wait: 0, set: "
                       "{x: 0, k: k + 0.1}]]}";
    g_autoptr(orr_env) whole = run_text(text), stepped = start_text(text);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    for (int i = 0; i < 6; i++) {
        orr_env_step(stepped, NULL);
        ck_assert(orr_env_save(stepped, path, NULL));
        orr_env_free(stepped);
        stepped = orr_env_restore(path, NULL, NULL);
    }
    g_unlink(path);
    run_until(stepped, INFINITY);
    orr_figures expected = figures_of(whole, "at"), found = figures_of(stepped, "at");
    ck_assert_mem_eq(&found, &expected, sizeof found);
    ck_assert_double_eq_tol(found.max, G_LN2 * (1 + 1 / 1.1 + 1 / 1.2 + 1 / 1.3 + 1 / 1.4), 1e-7);
}

static orr_env *run_example(const char *name) {
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "examples", name, NULL), *text = NULL;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    return run_text(text);
}

START_TEST(the_examples_match_their_closed_forms) {
    g_autoptr(orr_env) fine = run_example("furnace_fine.yaml"), coarse = run_example("furnace_coarse.yaml");
    ck_assert_double_le(figures_of(fine, "error").max, 1e-7);
    ck_assert_double_eq_tol(figures_of(fine, "heated").mean, 6.843, 0.2);
    ck_assert_double_eq_tol(figures_of(coarse, "heated").mean, 6, 0.2);
    g_autoptr(orr_env) ball = run_example("bouncing_ball.yaml"), reactor = run_example("batch_reactor.yaml");
    orr_figures impact = figures_of(ball, "impact");
    ck_assert_double_eq_tol(impact.max, sqrt(2 / 9.81) * (9 - 8 * pow(0.8, impact.count - 1)), 1e-9);
    ck_assert_double_ge(figures_of(reactor, "product").count, 3);
    ck_assert_double_ge(figures_of(reactor, "product").min, 2 * 0.98);
    assert_final(reactor, "a", 2 - orr_env_read(reactor, "b"), 1e-10);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "continuous", stiff_classics_match_an_independent_solver, no_crossing_is_missed_or_repeated,
        crossings_that_rounding_separates_all_fire, a_crossing_on_a_step_boundary_fires_once,
        nothing_in_a_rate_is_stepped_over, zeno_behaviour_is_an_error_at_any_height,
        zeno_behaviour_is_an_error_in_any_form, a_cycle_below_the_tolerance_is_not_chattering,
        a_run_that_would_wait_for_ever_is_refused,
        an_equation_is_traced_however_long_the_steps_of_its_variables, other_failures_name_the_variable,
        a_failure_ahead_of_the_clock_does_not_count, a_transient_may_be_faster_than_the_clock_resolves,
        a_purely_relative_tolerance_copes_with_zeroes, statistics_cover_the_whole_path,
        work_times_out_pauses_and_feeds, work_can_close_a_circle_of_islands,
        readers_of_a_shared_variable_do_not_pay_for_each_other,
        a_sampled_controller_sees_and_drives_a_variable, a_burn_in_holds_variables_with_an_initial_value,
        every_method_forks_and_resumes_bit_for_bit, repeated_work_gives_the_same_bits_if_saved_between_turns,
        the_examples_match_their_closed_forms);
}
