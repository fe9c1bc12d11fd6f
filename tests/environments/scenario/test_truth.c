/* Verdicts, views, the timeline and the plan ahead, through the C calls. */
#include "running.h"

#include <orrery/orrery.h>

static const char plant[] =
    "duration: 100\nunits: [{id: FIC-1, template: flow_loop}]\n"
    "regimes: {a: {FIC-1.sp: 40}, b: {FIC-1.sp: 60}}\n"
    "plan:\n  production: {cycle: [a, b], campaign: 30, over: 10}\n"
    "  maintenance: [{task: stop, target: FIC-1, at: 80, duration: 5}]\n"
    "interventions: [{at: 60, target: FT-1, fault: sensor_bias}]\n"
    "expect: [{kind: stat, signal: FIC-1.sp, stat: mean, window: [20, 50], at_least: 50, lane: 0}]";

static char *spelt(const orr_activities *activities) {
    GString *text = g_string_new(NULL);
    size_t count = 0;
    for (const orr_activity *row = orr_activities_rows(activities, &count); count--; row++)
        g_string_append_printf(text, "%g-%g %s; ", row->start, row->end, row->name);
    return g_string_free(text, false);
}

START_TEST(the_plan_ahead_is_the_rest_of_the_timeline_less_its_faults) {
    g_autoptr(orr_model) model = orr_model_parse(plant, NULL);
    g_autoptr(orr_activities) timeline = orr_activities_new(model, 0);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    orr_env_set_tracer(env, orr_activities_add, timeline);
    ck_assert(orr_env_run(env, 50, NULL));
    g_autoptr(orr_activities) ahead = orr_env_plan_ahead(env, INFINITY, NULL);
    ck_assert_double_eq(orr_env_time(env), 50);
    ck_assert(orr_env_run(env, INFINITY, NULL));
    orr_activities_end(timeline, 100, NULL, NULL);
    g_autofree char *coming = spelt(ahead), *whole = spelt(timeline);
    ck_assert_str_eq(coming, "50-70 b; 70-80 b->a; 80-85 stop; 80-100 a; ");
    ck_assert_str_eq(whole,
                     "0-30 a; 30-40 a->b; 40-70 b; 60-60 sensor_bias; 70-80 b->a; 80-85 stop; 80-100 a; ");
}

/* The window has ten rows at 40, ten from 40 to 58, and ten at 60. */
START_TEST(a_check_goes_on_in_a_fork) {
    g_autoptr(orr_env) env = started(plant);
    ck_assert(orr_env_run(env, 35, NULL));
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    ck_assert(orr_env_run(fork, 50, NULL));
    ck_assert_int_eq(orr_env_verdict(env, 0).status, ORR_CHECK_PENDING);
    ck_assert_int_eq(orr_env_verdict(fork, 0).status, ORR_CHECK_FAIL);
    ck_assert_double_eq_tol(orr_env_verdict(fork, 0).value, (40 + 49 + 60) / 3.0, 1e-12);
    ck_assert_int_eq(orr_env_verdict(fork, 1).status, ORR_CHECK_SKIPPED);
}

START_TEST(a_plant_is_judged_lane_by_lane) {
    g_autoptr(orr_model) model = orr_model_parse(plant, NULL);
    g_autoptr(orr_plant) lanes = orr_plant_new(model, 2, NULL, NULL);
    ck_assert(orr_plant_run(lanes, 100, NULL));
    ck_assert_double_eq(orr_plant_verdict(lanes, 0, 0).count, 30);
    ck_assert_int_eq(orr_plant_verdict(lanes, 1, 0).status, ORR_CHECK_SKIPPED);
}

START_TEST(a_view_lists_its_series) {
    g_autoptr(orr_model) model = orr_model_parse(plant, NULL);
    g_auto(GStrv) measured = orr_model_view(model, "measured", NULL);
    ck_assert(g_strv_equal((const char *const *)measured, (const char *const[]){"FT-1", NULL}));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_model_view(model, "raw", &error));
    ck_assert_ptr_nonnull(error);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("ground truth", &tests);
    tcase_add_test(tests, the_plan_ahead_is_the_rest_of_the_timeline_less_its_faults);
    tcase_add_test(tests, a_check_goes_on_in_a_fork);
    tcase_add_test(tests, a_plant_is_judged_lane_by_lane);
    tcase_add_test(tests, a_view_lists_its_series);
    return suite;
}
