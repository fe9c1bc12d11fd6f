/* Large equations are shared by their readers. */
#include "tests/environments/models.h"

/* e<i> is u + i * time, and they are written last first. */
static GString *chain_of(int length, const char *head) {
    GString *text = g_string_new(head);
    g_string_append(text, "\nvariables: {u: 1}\nequations:\n  e0: u\n");
    for (int i = length; i > 0; i--)
        g_string_append_printf(text, "  e%d: e%d + time\n", i, i - 1);
    return text;
}

START_TEST(a_long_chain_is_traced_and_read) {
    g_autoptr(GString) text =
        chain_of(10000, "duration: 2\noutput: {every: 1}\ninterventions: [{at: 1, target: u, value: 3}]");
    g_autoptr(orr_env) env = run_text(text->str);
    for (int i = 1; i <= 10000; i *= 10) {
        g_autofree char *name = g_strdup_printf("e%d", i);
        orr_figures figures = figures_of(env, name);
        ck_assert(orr_env_read(env, name) == 3 + 2 * i && figures.final == 3 + 2 * i);
        ck_assert_double_eq_tol(figures.mean / (2 + i), 1, 1e-12);
        ck_assert_double_eq_tol(figures.min, 1, 1e-9);
    }
}

START_TEST(only_some_of_a_chain_are_recorded) {
    g_autoptr(GString) text = chain_of(200, "duration: 2\noutput: {signals: [e150, e90]}");
    g_autoptr(orr_env) env = run_text(text->str);
    ck_assert_double_eq_tol(figures_of(env, "e150").mean, 151, 1e-10);
    ck_assert_double_eq_tol(figures_of(env, "e90").mean, 91, 1e-10);
    ck_assert(orr_env_read(env, "e200") == 401 && !orr_env_figures(env, "e200", &(orr_figures){0}));
}

static void check_causes(const orr_quantity *quantity, void *checked) {
    if (g_str_equal(quantity->name, "e10") || g_str_equal(quantity->name, "e200")) {
        ck_assert_str_eq(quantity->causes[0], quantity->name[3] ? "e199" : "u");
        ck_assert_ptr_null(quantity->causes[1]);
        ++*(int *)checked;
    }
}

START_TEST(a_large_equation_is_a_cause_by_its_own_name) {
    g_autoptr(GString) text = chain_of(200, "duration: 2");
    g_autoptr(orr_model) model = orr_model_parse(text->str, NULL);
    int checked = 0;
    orr_model_each_quantity(model, check_causes, &checked);
    ck_assert_int_eq(checked, 2);
}

/* x<i> starts at i, and approaches the mean of them all. */
static orr_env *start_crowd(int count, bool split) {
    g_autoptr(GString) text = g_string_new("duration: 2\nequations:\n  mean: (0");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, split ? " + c%d.x" : " + x%d", i);
    g_string_append_printf(text, ") / %d\n%s:\n", count, split ? "environments" : "continuous");
    for (int i = 0; i < count; i++) {
        if (split)
            g_string_append_printf(text, "  c%d: {continuous: {x: {initial: %d, rate: mean - x}}}\n", i, i);
        else
            g_string_append_printf(text, "  x%d: {initial: %d, rate: mean - x%d}\n", i, i, i);
    }
    return start_text(text->str);
}

START_TEST(many_rates_share_a_mean_however_they_are_split) {
    g_autoptr(orr_env) whole = start_crowd(5001, false), split = start_crowd(5001, true);
    run_until(whole, INFINITY);
    run_until(split, INFINITY);
    ck_assert_double_eq_tol(orr_env_read(split, "c7.x"), 2500 - 2493 * exp(-2), 1e-4);
    ck_assert(orr_env_read(split, "c7.x") == orr_env_read(whole, "x7"));
    ck_assert(figures_of(split, "c7.x").mean == figures_of(whole, "x7").mean);
}

START_TEST(a_child_that_shares_a_rhs_keeps_its_own_fate) {
    g_autoptr(orr_env) env = start_crowd(101, true);
    orr_env *last = orr_env_child(env, "c100");
    orr_solver_options options = orr_env_solver_options(last);
    options.rtol = 1e-11;
    orr_env_set_solver_options(last, options);
    orr_solver solver;
    ck_assert(orr_env_solver(last, 0, &solver) == 1 && solver.options.rtol == 1e-11);
    run_until(env, 1);
    orr_env_remove_child(orr_env_child(env, "c0"));
    run_until(env, INFINITY);
    /* The mean of the other 100 approaches the one that has stopped. */
    double held = 50 - 50 * exp(-1), others = (101 * 50 - held) / 100;
    others = held + (others - held) * exp(-1.0 / 101);
    ck_assert_double_eq_tol(orr_env_read(env, "mean"), (100 * others + held) / 101, 1e-8);
}

/* Without its partials, the hub's row would leave Newton's method no long step. */
START_TEST(a_stiff_hub_of_many_terms_takes_long_steps) {
    g_autoptr(GString) text =
        g_string_new("duration: 10\ncontinuous:\n  hub:\n    initial: 0\n    rate: 1e6 * (0");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(text, " + if(x%d > -1, x%d, log(-x%d))", i, i, i);
    g_string_append(text, " - 1000 * hub)\n");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(text, "  x%d: {initial: 1, rate: -0.1 * hub}\n", i);
    g_autoptr(orr_env) env = run_text(text->str);
    ck_assert_double_eq_tol(orr_env_read(env, "hub"), exp(-1), 1e-7);
    ck_assert_uint_lt(orr_env_work(env).ode_steps, 200);
}

Suite *test_suite(void) {
    return SUITE_OF("continuous_families", a_long_chain_is_traced_and_read, only_some_of_a_chain_are_recorded,
                    a_large_equation_is_a_cause_by_its_own_name,
                    many_rates_share_a_mean_however_they_are_split,
                    a_child_that_shares_a_rhs_keeps_its_own_fate, a_stiff_hub_of_many_terms_takes_long_steps);
}
