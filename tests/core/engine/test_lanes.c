/* Parameters, lines, watches and summaries, against closed forms. */
#include "tests/core/engine/plants.h"
#include "tests/suite.h"

#define SIGNAL(lane, name) orr_engine_signal(engine, lane, test_signal(plant, name))

/* The signal as of `tick`. */
#define AT(tick, lane, name) (orr_engine_advance(engine, (tick) + 1), SIGNAL(lane, name))

START_TEST(a_ramp_starts_from_the_value_held_and_a_set_cancels_it) {
    g_autoptr(test_plant) plant = test_plant_new("u schedule value=80\n", false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 3, 0, INTERPRETED);
    uint32_t value = test_parameter(plant, "u.value");
    orr_engine_advance(engine, 10);
    orr_engine_ramp_parameter(engine, 0, value, 90, 2.5);
    orr_engine_ramp_parameter(engine, 1, value, 0, 8);
    ck_assert_double_eq(AT(10, 0, "u"), 80);
    ck_assert_double_eq(AT(11, 0, "u"), 84);
    ck_assert_double_eq(orr_engine_parameter(engine, 1, value), 60);
    orr_engine_ramp_parameter(engine, 1, value, 100, 4);
    ck_assert_double_eq(AT(13, 0, "u"), 90);
    ck_assert_double_eq(SIGNAL(1, "u"), 70);
    orr_engine_set_parameter(engine, 1, value, 5);
    ck_assert_double_eq(AT(30, 1, "u"), 5);
    ck_assert_double_eq(SIGNAL(2, "u"), 80);
}
END_TEST

START_TEST(coefficients_follow_each_lane_s_parameters) {
    g_autoptr(test_plant) plant = test_plant_new("y lag tau=10 .u=1\n", false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 9, 0, INTERPRETED);
    orr_engine_advance(engine, 5);
    for (uint32_t lane = 0; lane < 9; lane++)
        orr_engine_set_parameter(engine, lane, test_parameter(plant, "y.tau"), lane + 1);
    for (uint32_t lane = 0; lane < 9; lane++)
        ck_assert_double_eq_tol(AT(8, lane, "y"), 1 - exp(-0.5 - 3.0 / (lane + 1)), 1e-14);
}
END_TEST

static const char delayed_clock[] = "t clock\ny delay theta=2 max_delay=4 settable=theta; .u=t\n";

START_TEST(dead_times_differ_by_lane_and_grow) {
    g_autoptr(test_plant) plant = test_plant_new(delayed_clock, false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 3, 0, INTERPRETED);
    uint32_t theta = test_parameter(plant, "y.theta");
    orr_engine_set_parameter(engine, 1, theta, 40.5);
    ck_assert_double_eq(AT(99, 0, "y"), 97);
    ck_assert_double_eq(SIGNAL(1, "y"), 58.5);
    orr_engine_set_parameter(engine, 2, theta, 20);
    ck_assert_double_eq(AT(100, 2, "y"), 95); /* the oldest that it kept, though its neighbour kept more */
    ck_assert_double_eq(AT(130, 2, "y"), 110);
}
END_TEST

/* The strips have one dead time, two or many, at any width. */
START_TEST(lanes_that_share_a_strip_keep_their_own_dead_times) {
    static const double thetas[] = {3, 3,   3,   3, 3, 3, 3, 3, 2, 2, 2, 5.5, 5.5,
                                    2, 5.5, 5.5, 1, 2, 3, 1, 9, 9, 4, 1, 6,   7};
    g_autoptr(test_plant) plant = test_plant_new(delayed_clock, false);
    for (unsigned width = 2; width <= 8; width *= 2) {
        g_autoptr(orr_engine) engine = test_engine_new(
            plant, G_N_ELEMENTS(thetas), 0, (orr_engine_options){ORR_BACKEND_INTERPRETED, .width = width});
        orr_engine_set_parameters(engine, test_parameter(plant, "y.theta"), thetas);
        for (uint32_t lane = 0; lane < G_N_ELEMENTS(thetas); lane++)
            ck_assert_double_eq(AT(99, lane, "y"), 99 - thetas[lane]);
    }
}
END_TEST

START_TEST(a_dead_time_follows_its_ramp) {
    g_autoptr(test_plant) plant = test_plant_new(delayed_clock, false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 3, 0, INTERPRETED);
    orr_engine_advance(engine, 10);
    orr_engine_ramp_parameter(engine, 1, test_parameter(plant, "y.theta"), 34, 128);
    ck_assert_double_eq(AT(75, 1, "y"), 75 - (2 + 65 / 4.0));
    ck_assert_double_eq(AT(200, 1, "y"), 200 - 34);
    ck_assert_double_eq(SIGNAL(0, "y"), 200 - 2);
}
END_TEST

START_TEST(a_dead_time_too_long_fails_only_its_lane) {
    g_autoptr(test_plant) plant = test_plant_new(delayed_clock, false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 2, 0, INTERPRETED);
    orr_engine_ramp_parameter(engine, 1, test_parameter(plant, "y.theta"), 1e30, 10);
    const GError *failure = orr_engine_failure(engine, 1);
    assert_error_says(failure, "'y': its dead time");
    ck_assert_ptr_null(orr_engine_failure(engine, 0));
    ck_assert_int_eq(orr_engine_advance(engine, 50), 1);
    orr_engine_freeze(engine, 1);
    ck_assert_double_eq(AT(49, 0, "y"), 47);
}
END_TEST

START_TEST(a_watch_stops_every_part_on_its_tick) {
    g_autoptr(GString) text = g_string_new("t clock\ng gate .u=t .open=abs(t-60)>2\n");
    for (int i = 0; i < 5; i++)
        g_string_append_printf(text, "x%d integrator .u=1\n", i);
    g_autoptr(test_plant) plant = test_plant_new(text->str, false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 40, 0, INTERPRETED);
    orr_engine_watch(engine, 39, test_signal(plant, "x4"), -1, 20);
    orr_engine_watch(engine, 0, test_signal(plant, "g"), -INFINITY, INFINITY);
    ck_assert_int_eq(orr_engine_advance(engine, 1000), 22);
    ck_assert(orr_engine_tripped(engine, 39) && !orr_engine_tripped(engine, 0));
    ck_assert_double_eq(SIGNAL(7, "x0"), 21);
    ck_assert_double_eq(SIGNAL(0, "t"), 21);

    orr_engine_unwatch(engine, 39, test_signal(plant, "x4"));
    ck_assert_int_eq(orr_engine_advance(engine, 1000), 59); /* it turns to NaN */
    orr_engine_watch(engine, 0, test_signal(plant, "g"), -INFINITY, INFINITY);
    ck_assert_int_eq(orr_engine_advance(engine, 1000), 64); /* and back */
    orr_engine_freeze(engine, 0);
    ck_assert_int_eq(orr_engine_advance(engine, 1000), 1000);
}
END_TEST

START_TEST(summaries_are_stable_and_leave_out_nan) {
    enum { N = 100000 };
    g_autoptr(test_plant) plant = test_plant_new("t clock\ng gate .u=1e12+t .open=t>=10\n", true);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 2, 0, INTERPRETED);
    uint32_t g = test_signal(plant, "g");
    orr_engine_advance(engine, 10 + N);
    orr_engine_freeze(engine, 0);
    orr_engine_reset_summaries(engine, 1);
    orr_engine_advance(engine, 13 + N);
    orr_figures summary = orr_engine_figures(engine, 0, g);
    ck_assert_double_eq(summary.count, N);
    ck_assert_double_eq_tol(summary.mean, 1e12 + 10 + (N - 1) / 2.0, 1e-3);
    ck_assert_double_eq_tol(summary.variance, ((double)N * N - 1) / 12, 1e-3);
    ck_assert_double_eq(summary.min, 1e12 + 10);
    ck_assert_double_eq(summary.max, SIGNAL(0, "g"));
    ck_assert_double_eq(orr_engine_figures(engine, 1, g).count, 3);
}
END_TEST

START_TEST(what_seldom_changes_is_taken_up_on_each_reader_s_turn) {
    g_autoptr(test_plant) plant = test_plant_new("u schedule value=1\n"
                                                 "slow expression value=2*u period=5 phase=3\n"
                                                 "slower expression value=slow^2 period=7\n"
                                                 "fast expression value=slower+u+outside\n",
                                                 false);
    orr_engine_options options[] = {INTERPRETED, {ORR_BACKEND_INTERPRETED, .width = 2}};
    for (uint32_t i = 0; i < 2; i++) {
        g_autoptr(orr_engine) engine = test_engine_new(plant, 1 + 2 * i, 0, options[i]);
        ck_assert_double_eq(AT(19, 0, "fast"), 4 + 1);
        orr_engine_set_parameter(engine, 0, test_parameter(plant, "u.value"), 3);
        ck_assert_double_eq(AT(22, 0, "slow"), 2);
        ck_assert_double_eq(AT(23, 0, "slow"), 6);
        ck_assert_double_eq(AT(27, 0, "fast"), 4 + 3);
        ck_assert_double_eq(AT(28, 0, "fast"), 36 + 3);
        orr_engine_advance(engine, 99);
        orr_engine_set_input(engine, 0, 0, 0.5);
        ck_assert_double_eq(AT(99, 0, "fast"), 36 + 3.5);
        orr_engine_ramp_parameter(engine, 0, test_parameter(plant, "u.value"), 4, 10);
        ck_assert_double_eq(AT(200, 0, "fast"), 64 + 4.5);
    }
}
END_TEST

START_TEST(turns_keep_their_phase_before_tick_zero) {
    g_autoptr(test_plant) plant = test_plant_new("t clock period=7 phase=2\n", false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 1, 0, INTERPRETED);
    orr_engine_restart(engine, -20);
    orr_engine_initialise(engine, 0);
    ck_assert_double_eq(AT(-19, 0, "t"), -19);
    ck_assert_double_eq(AT(1, 0, "t"), -5);
    ck_assert_double_eq(AT(100, 0, "t"), 100);
}
END_TEST

START_TEST(a_saved_lane_of_another_shape_is_refused) {
    g_autoptr(test_plant) plant = test_plant_new("y variable_delay capacity=3 max_delay=10 .u=1\n", false);
    g_autoptr(test_plant) other = test_plant_new("y variable_delay capacity=3 max_delay=20 .u=1\n", false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 1, 0, INTERPRETED);
    g_autoptr(orr_engine) target = test_engine_new(other, 1, 0, INTERPRETED);
    g_autoptr(GVariant) saved = g_variant_ref_sink(orr_engine_save_lane(engine, 0));
    g_autoptr(GVariant) nonsense = g_variant_ref_sink(g_variant_new_int32(1));
    g_autoptr(GError) error = NULL;
    ck_assert(!orr_engine_load_lane(target, 0, saved, &error));
    assert_error_says(error, "'y.pipe' is damaged, or does not fit");
    ck_assert(!orr_engine_load_lane(target, 0, nonsense, NULL));
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("engine lanes", a_ramp_starts_from_the_value_held_and_a_set_cancels_it,
                    coefficients_follow_each_lane_s_parameters, dead_times_differ_by_lane_and_grow,
                    lanes_that_share_a_strip_keep_their_own_dead_times, a_dead_time_follows_its_ramp,
                    a_dead_time_too_long_fails_only_its_lane, a_watch_stops_every_part_on_its_tick,
                    summaries_are_stable_and_leave_out_nan,
                    what_seldom_changes_is_taken_up_on_each_reader_s_turn,
                    turns_keep_their_phase_before_tick_zero, a_saved_lane_of_another_shape_is_refused);
}
