/* No unit is special: rescaling a variable, or starting its transient later, changes nothing beyond the
 * tolerance. */
#include "tests/environments/models.h"

/* In each, `a` is in units of A and `b` in units of B, and `on` turns from 0 to 1 at time T. */
static const struct {
    const char *variables;
    double length, a, b; /* the values at the end, in units of 1 */
} systems[] = {
    /* A ringing circuit: a = e^(-t / 10) cos t. */
    {"a: {initial: A, rate: on * A * (b / B - a / A / 10)}, b: {initial: 0, rate: on * B * (-a / A - b / B / "
     "10)}",
     20, 0.055227901419296295, -0.12355370408674389},
    /* A decay into a product, over a hundred e-foldings. */
    {"a: {initial: A, rate: -on * a}, b: {initial: 0, rate: on * a / A * B}", 100, 3.720075976020836e-44, 1},
    /* Down through a trough of e^-200, and back: a = e^(t^2 / 2 - 20 t). */
    {"a: {initial: A, rate: on * (b / B - 20) * a}, b: {initial: 0, rate: on * B}", 40, 1, 40},
    /* Stiff: b follows a = e^-t within a millionth. */
    {"a: {initial: A, rate: -on * a}, b: {initial: 0, rate: on * 1e6 * (a / A * B - b)}", 30,
     9.357622968840175e-14, 9.357632326472501e-14},
    /* A tank that drains, beside the integral of its level. */
    {"a: {initial: A, rate: -on * A * sqrt(a / A)}, b: {initial: 0, rate: on * a / A * B}", 3, 0, 2.0 / 3},
    /* A trough of e^-50, with a root of it that only looks on. */
    {"a: {initial: A, rate: 'on * if(time < T + 50, -a, a)'}, b: {initial: 0, rate: on * B * sqrt(a / A)}",
     100, 1, 4},
    /* The same under a power that never brings it to rest: 1 / sqrt(a) follows a linear equation. */
    {"a: {initial: A, rate: 'on * (if(time < T + 50, -a, a) - A * (a / A)^1.5)'}, b: {initial: B, rate: 0}",
     100, 1.0 / 9, 1},
    /* A cart and a lag on its place: b = t^2 / 2 - t + 1 - e^-t. */
    {"v: {initial: 0, rate: on}, a: {initial: 0, rate: A * v}, b: {initial: 0, rate: a / A * B - b}", 10, 50,
     40.999954600070238},
    /* Powers of the time, of which no step from 0 has a small relative error. */
    {"a: {initial: 0, rate: 'on * A * max(time - T, 0)^0.5'}, b: {initial: 0, rate: 'B * (a / A)^8'}", 4,
     16.0 / 3, 201421.79527042067},
};

START_TEST(units_and_the_origin_change_nothing) {
    static const double settings[][3] = {{1, 1, 0},        {1e-15, 1e-15, 0}, {1e-30, 1e20, 0},
                                         {1e40, 1e-60, 0}, {1, 1, 1e9},       {1e-15, 1e9, 1e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const double *set = settings[i];
        g_autofree char *text = g_strdup_printf(
            "parameters: {A: %g, B: %g, T: %g}\nduration: T + %g\nvariables: {on: 0}\ncontinuous: {%s}\n"
            "interventions: [{at: T, target: on, value: 1}]\noutput: {every: 1e12}",
            set[0], set[1], set[2], systems[_i].length, systems[_i].variables);
        g_autoptr(orr_env) env = run_text(text);
        double a = orr_env_read(env, "a") / set[0], b = orr_env_read(env, "b") / set[1];
        ck_assert_msg(fabs(a - systems[_i].a) <= 1e-6 * fabs(systems[_i].a) &&
                          fabs(b - systems[_i].b) <= 1e-6 * fabs(systems[_i].b),
                      "a is %.12g and b %.12g after\n%s", a, b, text);
        ck_assert_uint_lt(orr_env_work(env).ode_steps, 5000);
    }
}

START_TEST(what_happens_early_after_a_long_rest_is_seen) {
    static const struct {
        const char *variables;
        double level; /* of y, a second after the start */
    } rises[] = {{"v: {initial: 0, rate: on}, y: {initial: 0, rate: v - y}", 0.36787944117144233},
                 {"v: {initial: 0, rate: on}, x: {initial: 1, rate: v}, y: {initial: 1, rate: x - y}",
                  1.1321205588285577},
                 {"a: {initial: 0, rate: on}, b: {initial: 0, rate: a}, c: {initial: 0, rate: b}, y: "
                  "{initial: 0, rate: c}",
                  1.0 / 24}};
    for (size_t i = 0; i < G_N_ELEMENTS(rises); i++) {
        g_autofree char *text =
            g_strdup_printf("duration: 30d\nvariables: {on: 0}\ncontinuous: {%s}\ninterventions: [{at: 1d, "
                            "target: on, value: 1}]\n"
                            "triggers: [{when: y >= %.17g, do: [tally: {took: time - 1d}]}]",
                            rises[i].variables, rises[i].level);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_double_eq_tol(figures_of(env, "took").mean, 1, 1e-6);
        ck_assert_double_gt(figures_of(env, "y").min, -1e-12);
    }
}

/* The root is t^(1/2) or t^(3/2) / sqrt(3), and its slope at the start says nothing of what it will feed. */
START_TEST(a_root_may_rise_from_nothing) {
    g_autoptr(orr_env) env = run_text(
        "duration: 1h + 9\nvariables: {on: 0}\ninterventions: [{at: 1h, target: on, value: 1}]\ncontinuous:\n"
        "  x: {initial: 0, rate: on}\n  a: {initial: 0, rate: sqrt(x)}\n  b: {initial: 0, rate: a}\n"
        "  u: {initial: 0, rate: on}\n  v: {initial: 0, rate: u^2}\n  w: {initial: 0, rate: sqrt(3 * v)}");
    ck_assert_double_eq_tol(orr_env_read(env, "a"), 18, 1e-6);
    ck_assert_double_eq_tol(orr_env_read(env, "b"), 64.8, 1e-6);
    ck_assert_double_eq_tol(orr_env_read(env, "w"), 97.2, 1e-6);
}

START_TEST(a_loop_may_settle_exactly_on_its_limit) {
    for (int start = 0; start < 12; start++) {
        g_autofree char *text =
            g_strdup_printf("duration: 1d\nequations: {v: i - 4 * y, u: 'clip(v, 0, 1)'}\ncontinuous:\n"
                            "  y: {initial: 0, rate: (u - 1 - y) / 100}\n  i: {initial: %d / 10, rate: -4 * "
                            "y / 60 + (u - v) / 10}",
                            start);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_double_eq_tol(orr_env_read(env, "y"), 0, 1e-9);
        ck_assert_double_eq_tol(orr_env_read(env, "i"), 1, 1e-7);
    }
}

START_TEST(a_decay_never_changes_sign) {
    g_autoptr(orr_env) env = run_text("duration: 2000\ncontinuous: {x: {initial: 1, rate: -x}}\n"
                                      "triggers: [{when: x <= 0, do: [tally: {gone: time}]}]");
    ck_assert_double_eq(figures_of(env, "x").min, 0);
    ck_assert_double_eq(figures_of(env, "gone").count, 1);
    ck_assert_double_gt(figures_of(env, "gone").mean, 590);
}

START_TEST(a_power_near_1_empties_on_time) {
    g_autoptr(orr_env) env = run_text("duration: 20\ncontinuous: {c: {initial: 1, rate: -c^0.9}}\n"
                                      "triggers: [{when: c <= 0, do: [tally: {empty: time}]}]");
    ck_assert_double_eq_tol(figures_of(env, "empty").mean, 10, 1e-4);
}

START_TEST(an_atol_that_is_given_is_obeyed) {
    g_autoptr(orr_env) loose =
        run_text("duration: 500\nsolver: {atol: 1e-6}\ncontinuous: {x: {initial: 1, rate: -x}}");
    g_autoptr(orr_env) plain = run_text("duration: 500\ncontinuous: {x: {initial: 1, rate: -x}}");
    ck_assert_double_eq_tol(orr_env_read(loose, "x"), 0, 1e-6);
    ck_assert_uint_lt(10 * orr_env_work(loose).ode_steps, orr_env_work(plain).ode_steps);
    ck_assert_double_eq_tol(log(orr_env_read(plain, "x")), -500, 1e-5);
}

/* None of these can be held to a relative accuracy, and none may crawl for that. */
START_TEST(rounding_noise_and_the_tails_of_fronts_cost_little) {
    static const char *const scenarios[] = {
        "continuous: {x: {initial: 1, rate: exp(-x) - 1}}",
        "tables: {valve: {rows: [[-1, -0.7], [1, 0.7]]}}\ncontinuous: {h: {initial: 1, rate: -valve(h)}}",
        "continuous: {y: {initial: 0, rate: 0.3 - 2 * m + i - y}, m: {initial: 0, rate: 14 * (y - m)},"
        " i: {initial: 0, rate: -2 * m}}",
        "continuous: {d: {initial: 0, rate: 1 - d}, y: {initial: 0, rate: 0.7 * d + 3 * (i - 0.7 / 3 * d - 2 "
        "* y) - y},"
        " i: {initial: 0, rate: -y}}",
        "continuous: {x: {initial: 1, rate: 273.15 - (273.15 + x)}}",
        "continuous: {p: {initial: 0, rate: v}, v: {initial: 0, rate: 9.81 - 3 * p - 2 * v}}",
        "continuous: {p: {initial: 1, rate: (0.3 - p) / 50}, x: {initial: 0, rate: 3 * (p / 3) - p}}",
        "continuous: {p: {initial: 1, rate: -p / 90}, q: {initial: 0, rate: p / 90}}\nequations: {x: p + q - "
        "1}",
        "environments: {c: {count: 300, continuous: {x: {initial: 0, rate: "
        "'if(index, c[index - 1].x, 1) + if(index < 299, c[index + 1].x, 0) - 2 * x'}}}}"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autofree char *text = g_strconcat("duration: 2000\noutput: {every: 1000}\n", scenarios[i], NULL);
        g_autoptr(orr_env) env = run_text(text);
        ck_assert_msg(orr_env_work(env).ode_steps < 400, "%d steps for\n%s", (int)orr_env_work(env).ode_steps,
                      text);
    }
}

/* Far down a chain of lags, the answer to a step is Erlang's distribution. */
START_TEST(what_rises_from_nothing_is_right_once_it_matters) {
    g_autoptr(orr_env) env =
        run_text("duration: 20\nenvironments: {c: {count: 40, continuous: {x: {initial: 0, rate: "
                 "'if(index, c[index - 1].x, 1e-20) - x'}}}}");
    double term = exp(-20), tail = 0;
    for (int k = 1; k < 200; k++) {
        term *= 20.0 / k;
        tail += k >= 40 ? term : 0;
    }
    ck_assert_double_eq_tol(orr_env_read(env, "c[39].x") / (1e-20 * tail), 1, 1e-6);
}

Suite *test_suite(void) {
    Suite *suite = SUITE_OF(
        "scales", what_happens_early_after_a_long_rest_is_seen, a_root_may_rise_from_nothing,
        a_loop_may_settle_exactly_on_its_limit, a_decay_never_changes_sign, a_power_near_1_empties_on_time,
        an_atol_that_is_given_is_obeyed, rounding_noise_and_the_tails_of_fronts_cost_little,
        what_rises_from_nothing_is_right_once_it_matters);
    TCase *each = tcase_create("each system");
    tcase_add_loop_test(each, units_and_the_origin_change_nothing, 0, G_N_ELEMENTS(systems));
    suite_add_tcase(suite, each);
    return suite;
}
