/* SIMC on random loops, against runs of the same loops with the plain rule's gains. */
#include "running.h"

enum { LOOPS = 120, STEPS = 3000 };

/* Whether a small step of the setpoint leaves the valve swinging between its limits, or has died away. A loop
 * on the edge does neither. */
typedef enum { SETTLES, ON_THE_EDGE, SWINGS } verdict;

static verdict run_loop(const char *unit, const char *more, double dt, double *gain) {
    g_autofree char *text =
        g_strdup_printf("dt: %g\ninit: {unstable: allow}\nunits: [{id: X, tuning: simc, " QUIET ", %s%s}]\n"
                        "interventions: [{at: 0, target: X.sp, action: shift, value: 0.001}]",
                        dt, unit, more);
    g_autoptr(orr_env) env = started(text);
    *gain = value_at(env, 0, "X.pid.Kc");
    orr_figures valve = figures_between(env, 0.9 * STEPS * dt, STEPS * dt, "X.pid");
    if (valve.max - valve.min > 10)
        return SWINGS;
    return valve.max - valve.min < 1e-9 ? SETTLES : ON_THE_EDGE;
}

static double log_uniform(GRand *random, double low, double high) {
    return exp(g_rand_double_range(random, log(low), log(high)));
}

START_TEST(simc_is_the_plain_rule_just_where_that_is_stable) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    bool is_level = _i % 4 == 0;
    double dt = rint(is_level ? log_uniform(random, 30, 600) : log_uniform(random, 1, 30));
    double tau = log_uniform(random, 2, 60), theta = log_uniform(random, 0.2, 10);
    double detune = log_uniform(random, 0.5, 3), lag = log_uniform(random, 0.5, 20);
    g_autofree char *plant = is_level ? g_strdup("level_loop, area: 20")
                                      : g_strdup_printf("flow_loop, tau: %g, theta: %g", tau, theta);
    g_autofree char *unit = g_strdup_printf("template: %s, detune: %g, sensor.lag: %g", plant, detune, lag);
    double plain_gain = 0, gain = 0;
    verdict plain = run_loop(unit, ", simc_fallback: false", dt, &plain_gain);
    ck_assert_msg(run_loop(unit, "", dt, &gain) != SWINGS, "%s swings at a step of %g", unit, dt);
    ck_assert_msg(plain == ON_THE_EDGE || (fabs(gain / plain_gain - 1) < 1e-12) == (plain == SETTLES),
                  "%s has the gain %g at a step of %g", unit, gain, dt);
}

START_TEST(a_changed_tuning_is_in_the_results_and_the_warnings) {
    static const char text[] = "dt: 10\nunits: [{id: FIC-1, template: flow_loop, tuning: simc}, {id: TIC-2, "
                               "template: reactor, tuning: simc}]";
    g_autoptr(orr_env) env = started(text);
    ck_assert_double_eq_tol(figures_between(env, 0, 10, "FIC-1.tuned.Kc").final, 5 / (2 * (1 + 2 * 10.0)),
                            1e-12);
    g_autoptr(orr_spec) raw = orr_scenario_parse(text, "", NULL);
    g_autoptr(GError) warnings = orr_scenario_warnings(raw);
    size_t count = 0;
    const orr_problem *warning = orr_error_problems(warnings, &count);
    ck_assert_uint_eq(count, 1);
    ck_assert(g_str_has_prefix(warning->text, "FIC-1: plain SIMC would be unstable"));
    ck_assert(g_str_has_suffix(warning->text, "tuned.Kc = 0.119048, tuned.Ti = 5"));
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("tuning", &tests);
    tcase_add_loop_test(tests, simc_is_the_plain_rule_just_where_that_is_stable, 0, LOOPS);
    tcase_add_test(tests, a_changed_tuning_is_in_the_results_and_the_warnings);
    return suite;
}
