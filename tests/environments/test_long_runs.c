/* Random models run to their ends, through many thousands of events. Check's time limit is the watchdog, and
 * the index of a test that fails is its seed. */
#include "tests/environments/models.h"
#include "tests/environments/random_model.h"

enum { WATCHDOG_S = 30, MIXED_SEEDS = 14, MIXED_DURATION = 2000, SWITCH_SEEDS = 56, SWITCH_DURATION = 10000 };

static void assert_finishes(const char *text, double duration) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(text, &error);
    g_autoptr(orr_env) env =
        model ? orr_env_start(model, &(orr_env_options){.kernel = ORR_KERNEL_INTERPRETED}, &error) : NULL;
    assert_no_error(error);
    ck_assert_int_eq(run_until(env, INFINITY), ORR_RUN_FINISHED);
    ck_assert_double_eq(orr_env_time(env), duration);
    ck_assert_double_gt(orr_env_work(env).events, duration / 10);
}

START_TEST(a_mixed_model_finishes) {
    g_autofree char *text = long_random_model(_i, MIXED_DURATION);
    assert_finishes(text, MIXED_DURATION);
}

START_TEST(the_integrals_of_switches_finish) {
    g_autofree char *text = random_switches(_i, SWITCH_DURATION);
    assert_finishes(text, SWITCH_DURATION);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("long_runs");
    TCase *tests = tcase_create("long_runs");
    tcase_set_timeout(tests, WATCHDOG_S);
    tcase_add_loop_test(tests, a_mixed_model_finishes, 0, MIXED_SEEDS);
    tcase_add_loop_test(tests, the_integrals_of_switches_finish, 0, SWITCH_SEEDS);
    suite_add_tcase(suite, tests);
    return suite;
}
