/* The public lanes of a plant. */
#include "tests/suite.h"

#include <orrery/orrery.h>

static const char scenario[] = "dt: 10s\n"
                               "duration: 1h\n"
                               "operators:\n"
                               "  - {id: u, op: schedule, value: 80}\n"
                               "  - {id: y, op: lag, K: 0.5, tau: 60s, inputs: {u: u}}\n"
                               "  - {id: d, op: ou, std: 3, tau: 1min}\n"
                               "output: {signals: [u, y, d]}\n";

static orr_plant *new_plant(const char *text, uint32_t lanes) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(text, &error);
    assert_no_error(error);
    orr_plant *plant = orr_plant_new(model, lanes, &(orr_env_options){.keep_rows = true}, &error);
    assert_no_error(error);
    return plant;
}

START_TEST(a_lane_is_the_run_of_its_number) {
    g_autoptr(orr_model) model = orr_model_parse(scenario, NULL);
    g_autoptr(orr_plant) plant = orr_plant_new(model, 9, &(orr_env_options){.run = 100}, NULL);
    g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.run = 108}, NULL);
    ck_assert(orr_plant_run(plant, 333, NULL) && orr_plant_run(plant, INFINITY, NULL));
    ck_assert(orr_env_run(env, INFINITY, NULL));
    orr_figures lane, run;
    ck_assert(orr_plant_figures(plant, 8, "d", &lane) && orr_env_figures(env, "d", &run));
    ck_assert_double_eq(orr_plant_time(plant), 3600);
    ck_assert_double_eq(lane.variance, run.variance);
    ck_assert_double_eq(orr_plant_read(plant, 8, "d"), orr_env_read(env, "d"));
    ck_assert_double_ne(orr_plant_read(plant, 7, "d"), orr_env_read(env, "d"));
}
END_TEST

START_TEST(changes_reach_their_lanes_and_rows_are_handed_over) {
    g_autoptr(orr_plant) plant = new_plant(scenario, 3);
    ck_assert(
        orr_plant_change(plant, &(orr_change){"u", 10, ORR_SHIFT, .after = 100}, (uint32_t[]){1}, 1, NULL));
    ck_assert(orr_plant_run(plant, 120, NULL));
    size_t count;
    g_autofree double *changed = orr_plant_take_rows(plant, 1, &count);
    ck_assert_uint_eq(count, 12);
    ck_assert_double_eq(changed[44], 110);
    ck_assert_double_eq_tol(changed[46], 45 - 5 * exp(-1.0 / 6), 1e-7);
    ck_assert_double_eq_tol(orr_plant_read(plant, 0, "y"), 40, 1e-7);

    ck_assert(orr_plant_change(plant, &(orr_change){"u", 2, ORR_SCALE, .over = 40}, NULL, 0, NULL));
    ck_assert(orr_plant_run(plant, 140, NULL));
    g_autofree double *later = orr_plant_take_rows(plant, 1, &count);
    ck_assert_uint_eq(count, 2);
    ck_assert_double_eq(later[5], 90 + 90 / 4.0);
    ck_assert_double_eq(orr_plant_read(plant, 2, "u"), 100);
}
END_TEST

START_TEST(a_fork_goes_on_identically_and_apart) {
    orr_plant *plant = new_plant(scenario, 2);
    ck_assert(orr_plant_change(plant, &(orr_change){"y.tau", 5, .over = 200, .after = 20}, NULL, 0, NULL));
    ck_assert(orr_plant_change(plant, &(orr_change){"u", 0, .after = 150}, NULL, 0, NULL));
    ck_assert(orr_plant_run(plant, 100, NULL));
    g_autoptr(orr_plant) fork = orr_plant_fork(plant, NULL);
    ck_assert(orr_plant_run(plant, 200, NULL));
    size_t count, fork_count;
    g_autofree double *rows = orr_plant_take_rows(plant, 1, &count);
    orr_plant_free(plant);
    ck_assert(orr_plant_run(fork, 200, NULL));
    g_autofree double *fork_rows = orr_plant_take_rows(fork, 1, &fork_count);
    ck_assert_uint_eq(fork_count, 10);
    ck_assert_mem_eq(rows + 40, fork_rows, 40 * sizeof(double));
}
END_TEST

START_TEST(mistakes_are_reported_and_do_no_harm) {
    g_autoptr(orr_plant) plant = new_plant(scenario, 2);
    g_autoptr(orr_model) model = orr_model_parse(scenario, NULL);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_plant_new(model, 0, NULL, &error));
    ck_assert(!orr_plant_change(plant, &(orr_change){"u", 1}, (uint32_t[]){0, 2}, 2, &error));
    ck_assert(!orr_plant_change(plant, &(orr_change){"y.tao", 1}, NULL, 0, &error));
    ck_assert(!orr_plant_run(plant, -5, &error));
    assert_error_says(error, "lanes, not 0");
    assert_error_says(error, "no lane 2");
    assert_error_says(error, "did you mean 'y.tau'");
    assert_error_says(error, "cannot run until -5");
    ck_assert_double_nan(orr_plant_read(plant, 0, "nothing"));
    ck_assert_double_nan(orr_plant_read(plant, 2, "u"));
    ck_assert(orr_plant_run(plant, 10, NULL));
    ck_assert_double_eq(orr_plant_read(plant, 0, "u"), 80);
}
END_TEST

START_TEST(a_failed_lane_is_named_and_the_others_run) {
    g_autoptr(orr_plant) plant = new_plant(scenario, 2);
    g_autoptr(GError) error = NULL;
    ck_assert(orr_plant_change(plant, &(orr_change){"y.tau", -1, ORR_SCALE, .after = 50}, (uint32_t[]){0}, 1,
                               NULL));
    ck_assert(!orr_plant_run(plant, 500, &error));
    assert_error_says(error, "lane 0: ");
    ck_assert_double_eq(orr_plant_time(plant), 500);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("plant", a_lane_is_the_run_of_its_number,
                    changes_reach_their_lanes_and_rows_are_handed_over, a_fork_goes_on_identically_and_apart,
                    mistakes_are_reported_and_do_no_harm, a_failed_lane_is_named_and_the_others_run);
}
