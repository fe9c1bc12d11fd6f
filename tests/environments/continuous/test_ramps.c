/* A ramped variable is exact at every instant. */
#include "tests/environments/models.h"

#include <glib/gstdio.h>

/* u rises from 0 to 1 between 2.5 and 12.5, by an intervention, by a step, or from C. */
static orr_env *start_ramp(int way, const char *rest) {
    static const char *const ways[] = {
        "interventions: [{at: 2.5, target: u, value: 1, profile: ramp, over: 10}]",
        "environments: {c: {processes: {r: {start: 2.5, steps: [ramp: {target: u, to: 1, over: 10}]}}}}", ""};
    g_autofree char *text =
        g_strdup_printf("duration: 20\ndt: 1\nvariables: {u: 0, k: 2}\n%s\n%s", ways[way], rest);
    orr_env *env = start_text(text);
    if (way == 2)
        ck_assert(orr_env_change(env, &(orr_change){"u", 1, .over = 10, .after = 2.5}, NULL));
    return env;
}

START_TEST(rates_and_equations_follow_a_ramp) {
    const struct {
        const char *rate;
        double integral;
    } cases[] = {{"u", 12.5},
                 {"k * u^2", 2 * (10.0 / 3 + 7.5)},
                 {"sqrt(1 - u)", 2.5 + 20.0 / 3},
                 {"max(u - 0.55, 0)", 0.45 * (2.25 + 7.5)},
                 {"if(u > 0.31 and u < 0.3101, 1000, 0)", 1},
                 {"floor(4 * u)", 15 + 30},
                 {"exp(-(1000 * (u - 0.77))^2)", sqrt(G_PI) / 100}};
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "equations: {e: '%s'}\ncontinuous: {x: {initial: 0, rate: e}}", cases[i / 3].rate);
        g_autoptr(orr_env) env = start_ramp((int)(i % 3), text);
        run_until(env, INFINITY);
        ck_assert_double_eq_tol(orr_env_read(env, "x") / cases[i / 3].integral, 1, 1e-7);
        ck_assert_double_eq_tol(20 * figures_of(env, "e").mean / cases[i / 3].integral, 1, 1e-7);
    }
}

START_TEST(conditions_on_a_ramp_are_located) {
    const struct {
        const char *when;
        double time;
    } cases[] = {{"u >= 0.123", 3.73},         {"u == 0.123", 3.73},   {"u >= 1", 12.5},
                 {"k * u * u > 0.5", 7.5},     {"u * x >= 3.75", 7.5}, {"u > 0.31 and u < 0.3101", 5.6},
                 {"x - 20 * u < -1.25", 6.25}, {"u > level", 3.73},    {"u * time > 3.75", 7.5}};
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(cases); i++) {
        const char *when = cases[i / 3].when;
        g_autofree char *text = g_strdup_printf(
            "continuous: {x: {initial: 0, rate: 1}}\noperators: [{id: level, op: constant, value: 0.123}]\n"
            "triggers: [{when: %s, do: [tally: {fired: time}]}]\n"
            "processes: {p: {start: [0, 3], steps: [until: %s, tally: {woke: time, seen: u}]}}",
            when, when);
        g_autoptr(orr_env) env = start_ramp((int)(i % 3), text);
        run_until(env, INFINITY);
        ck_assert_msg(figures_of(env, "fired").count == 1 && figures_of(env, "woke").count == 2, "%s", when);
        ck_assert_double_eq_tol(figures_of(env, "fired").mean, cases[i / 3].time, 1e-9);
        ck_assert_double_eq_tol(figures_of(env, "woke").mean, cases[i / 3].time, 1e-9);
        ck_assert_double_eq_tol(figures_of(env, "seen").mean, (cases[i / 3].time - 2.5) / 10, 1e-9);
    }
}

START_TEST(the_statistics_of_a_ramp_cover_its_line) {
    g_autoptr(orr_env) env = start_ramp(0, "operators: [{id: held, op: expression, value: u}]");
    orr_variable u = orr_variable_find(env, "u");
    orr_variable_keep(env, u, (orr_keep){.quantiles = true});
    run_until(env, 7.5);
    ck_assert_double_eq(orr_variable_get(env, u), 0.5);
    ck_assert_double_eq(orr_env_read(env, "held"), 0.45);
    orr_figures part = orr_variable_figures(env, u);
    ck_assert_double_eq_tol(part.mean, 1.25 / 7.5, 1e-15);
    ck_assert_double_eq(part.max, 0.5);
    ck_assert_double_eq_tol(orr_variable_quantile(env, u, 2.0 / 3), 0.25, 5e-3);
    run_until(env, INFINITY);
    ck_assert_double_eq_tol(figures_of(env, "u").mean, 12.5 / 20, 1e-15);
    ck_assert_double_eq_tol(figures_of(env, "u").variance, (10.0 / 3 + 7.5) / 20 - 0.625 * 0.625, 1e-15);
    ck_assert_double_eq_tol(orr_variable_quantile(env, u, 0.5), 0.75, 5e-3);
}

START_TEST(setting_a_variable_ends_its_ramp) {
    g_autoptr(orr_env) env =
        start_ramp(0, "continuous: {x: {initial: 0, rate: u}}\ntriggers: [{when: u > 0.6, do: [stop]}]");
    run_until(env, 7.5);
    orr_variable_set(env, orr_variable_find(env, "u"), 0.5);
    ck_assert_int_eq(run_until(env, INFINITY), ORR_RUN_FINISHED);
    ck_assert_double_eq_tol(orr_env_read(env, "x"), 1.25 + 0.5 * 12.5, 1e-12);
}

START_TEST(a_ramp_forks_and_resumes_bit_for_bit) {
    const char *text =
        "continuous: {x: {initial: 0, rate: 'max(u, 0.7) - x * u'}}\n"
        "triggers: [{when: u * u > 0.8, do: [set: {x: x + 1}]}, {when: x * u > 1, do: [set: {x: 0}]}]";
    g_autoptr(orr_env) whole = start_ramp(0, text), paused = start_ramp(0, text);
    g_autofree char *path = NULL;
    run_until(whole, INFINITY);
    run_until(paused, 6.1);
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(orr_env_save(paused, path, NULL));
    g_autoptr(orr_env) fork = orr_env_fork(paused, NULL), restored = orr_env_restore(path, NULL, NULL);
    g_unlink(path);
    orr_env *others[] = {paused, fork, restored};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(others); i++) {
        run_until(others[i / 2], INFINITY);
        orr_figures expected = figures_of(whole, i % 2 ? "x" : "u"),
                    found = figures_of(others[i / 2], i % 2 ? "x" : "u");
        ck_assert_mem_eq(&found, &expected, sizeof found);
    }
}

typedef struct {
    double y;
    orr_variable u, times;
} follower;

static void follow(const orr_point *at, double *rates) {
    rates[0] = at->reads[0];
}

static double past_half(const orr_point *at) {
    return at->reads[0] * at->reads[0] - 0.25;
}

static const orr_rates_type following = {"following",     .states = 1,        .reads = 1,
                                         .rates = follow, .until = past_half, .linear = true};

ORR_PROCESS(follow_ramp, follower) {
    ORR_WORK(&following, &self->y, .reads = &self->u);
    ck_assert_double_eq_tol(self->y, 1.25, 1e-12);
    orr_tally_record(env, self->times, orr_env_time(env));
    ORR_UNTIL(orr_variable_get(env, self->u) >= 0.75);
    orr_tally_record(env, self->times, orr_env_time(env));
}
ORR_END

START_TEST(c_code_follows_a_ramp) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_process_start(env, &follow_ramp,
                      &(follower){0, orr_variable_new(env, "u", 0), orr_tally_new(env, "times")});
    ck_assert(orr_env_change(env, &(orr_change){"u", 1, .over = 10, .after = 2.5}, NULL));
    run_until(env, 20);
    ck_assert_double_eq_tol(figures_of(env, "times").min, 7.5, 1e-12);
    ck_assert_double_eq_tol(figures_of(env, "times").max, 10, 1e-12);
}

typedef struct {
    double level;
    orr_variable u, lateness;
} waiter;

ORR_PROCESS(await_level, waiter) {
    ORR_UNTIL(orr_variable_get(env, self->u) > self->level);
    orr_tally_record(env, self->lateness, orr_env_time(env) - (2.5 + 10 * self->level));
}
ORR_END

/* Some levels lie on ticks, and many between the same two. */
START_TEST(c_conditions_on_a_ramp_are_located) {
    for (int gridded = 0; gridded < 2; gridded++) {
        g_autoptr(orr_env) env = gridded ? start_text("duration: 20\ndt: 0.5") : orr_env_new();
        waiter each = {0, orr_variable_new(env, "u", 0), orr_tally_new(env, "lateness")};
        for (int i = 0; i < 500; i++) {
            each.level = i * 7 % 500 / 500.0;
            orr_process_start(env, &await_level, &each);
        }
        ck_assert(orr_env_change(env, &(orr_change){"u", 1, .over = 10, .after = 2.5}, NULL));
        run_until(env, 20);
        orr_figures lateness = figures_of(env, "lateness");
        ck_assert_msg(lateness.count == 500 && lateness.min > -1e-12 && lateness.max < 1e-12, "%g %g %g",
                      lateness.count, lateness.min, lateness.max);
    }
}

START_TEST(steps_read_a_ramp_at_any_time) {
    g_autoptr(orr_env) env =
        start_ramp(0, "processes: {p: {start: 3.73, steps: [tally: {a: u}, wait: 1.11, tally: {b: u + k},\n"
                      "  wait: 1.11, tally: {c: k * u * k}, wait: 1.11, set: {u: u + 1}]}}");
    run_until(env, INFINITY);
    ck_assert_double_eq_tol(figures_of(env, "a").mean, 0.123, 1e-14);
    ck_assert_double_eq_tol(figures_of(env, "b").mean, 2.234, 1e-14);
    ck_assert_double_eq_tol(figures_of(env, "c").mean, 4 * 0.345, 1e-14);
    ck_assert_double_eq_tol(orr_env_read(env, "u"), 1.456, 1e-14);
}

Suite *test_suite(void) {
    return SUITE_OF("continuous_ramps", rates_and_equations_follow_a_ramp, conditions_on_a_ramp_are_located,
                    the_statistics_of_a_ramp_cover_its_line, setting_a_variable_ends_its_ramp,
                    a_ramp_forks_and_resumes_bit_for_bit, c_code_follows_a_ramp,
                    c_conditions_on_a_ramp_are_located, steps_read_a_ramp_at_any_time);
}
