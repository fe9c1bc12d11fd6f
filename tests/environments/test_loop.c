/* "At each time t", and the ways in which a run returns. */
#include "tests/environments/models.h"

static const char ticker[] = "variables: {n: 0}\n"
                             "processes: {p: {start: 0, steps: [loop: [set: {n: n + 1}, wait: 0.1]]}}\n";

START_TEST(a_pause_runs_nothing_at_its_time_even_through_rounding) {
    g_autoptr(orr_env) env = start_text(ticker);
    ck_assert_int_eq(run_until(env, 0.30000000000000004), ORR_RUN_PAUSED);
    ck_assert_double_eq(orr_env_read(env, "n"), 3);
    run_until(env, 0.7000000000000002);
    ck_assert_double_eq(orr_env_read(env, "n"), 7);
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(orr_env_run(env, 0.5, &error), ORR_RUN_FAILED);
    assert_error_says(error, "the time is 0.7");
}
END_TEST

START_TEST(a_run_says_why_it_returned) {
    g_autoptr(orr_env) dry = start_text("processes: {p: {start: 0, steps: [wait: 3]}}");
    ck_assert_int_eq(run_until(dry, INFINITY), ORR_RUN_DRY);
    ck_assert_double_eq(orr_env_time(dry), 3);
    ck_assert_int_eq(run_until(dry, 8), ORR_RUN_PAUSED);
    ck_assert_double_eq(orr_env_time(dry), 8);

    g_autoptr(orr_env) timed = start_text("duration: 5\nprocesses: {p: {start: 2, steps: [stop]}}");
    ck_assert_int_eq(run_until(timed, INFINITY), ORR_RUN_STOPPED);
    ck_assert_double_eq(orr_env_time(timed), 2);
    ck_assert_int_eq(run_until(timed, 100), ORR_RUN_FINISHED);
    ck_assert_double_eq(orr_env_time(timed), 5);
}
END_TEST

START_TEST(a_step_is_one_event_with_the_ticks_before_it) {
    g_autoptr(orr_env) env = start_text("duration: 10\n"
                                        "variables: {seen: -1}\n"
                                        "operators: [{id: t, op: clock}]\n"
                                        "processes: {p: {start: [2.5, 2.5, 6], steps: [set: {seen: t}]}}\n");
    const double times[] = {2.5, 2.5, 6}, seen[] = {2, 2, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        ck_assert_int_eq(orr_env_step(env, NULL), ORR_RUN_PAUSED);
        ck_assert_double_eq(orr_env_time(env), times[i]);
        ck_assert_double_eq(orr_env_read(env, "seen"), seen[i]);
        ck_assert_uint_eq(orr_env_work(env).events, i + 1);
    }
    ck_assert_int_eq(orr_env_step(env, NULL), ORR_RUN_FINISHED);
    ck_assert_uint_eq(orr_env_work(env).steps, 10);
}
END_TEST

START_TEST(rows_are_handed_over_once_and_show_the_events_of_their_time) {
    g_autofree char *text = g_strconcat(ticker, "duration: 3\noutput: {every: 0.3}", NULL);
    g_autoptr(orr_env) env = start_text(text);
    size_t seen = 0;
    for (int until = 1; until <= 3; until++) {
        run_until(env, until);
        size_t count = 0;
        g_autofree double *rows = orr_env_take_rows(env, &count);
        for (size_t i = 0; i < count; i++, seen++) {
            ck_assert_double_eq(rows[2 * i], 0.3 * (double)seen);
            ck_assert_double_eq(rows[2 * i + 1], 3 * (double)seen + 1);
        }
    }
    ck_assert_uint_eq(seen, 10);
}
END_TEST

START_TEST(waiters_on_one_signal_each_wake_on_their_own_tick) {
    g_autoptr(orr_env) env =
        run_text("duration: 100\n"
                 "variables: {offset: 0}\n"
                 "operators: [{id: t, op: clock}, {id: u, op: clock}]\n"
                 "interventions: [{at: 20.5, target: offset, value: -50}]\n"
                 "processes:\n"
                 "  strict: {start: 0, steps: [until: t > 7, tally: {a: time}]}\n"
                 "  loose: {start: 0, steps: [until: t >= 7, tally: {b: time}]}\n"
                 "  moved: {start: 0, steps: [until: t >= 90 + offset, tally: {c: time}]}\n"
                 "  joint: {start: 0, steps: [until: t * u > 200, tally: {d: time}]}\n"
                 "triggers: [{when: sin(t) > 0.9, do: [tally: {e: time}]}]\n");
    ck_assert_double_eq(figures_of(env, "a").final, 8);
    ck_assert_double_eq(figures_of(env, "b").final, 7);
    ck_assert_double_eq(figures_of(env, "c").final, 40);
    ck_assert_double_eq(figures_of(env, "d").final, 15);
    double rises = 0;
    for (int t = 1; t < 100; t++)
        rises += sin(t) > 0.9 && !(sin(t - 1) > 0.9);
    ck_assert_double_eq(figures_of(env, "e").count, rises);
}
END_TEST

START_TEST(a_trigger_fires_on_turning_true_and_not_at_the_start) {
    g_autoptr(orr_env) env =
        run_text("variables: {x: 1}\n"
                 "processes: {p: {start: 1, steps: [set: {x: 0}, wait: 1, set: {x: 2}, set: {x: 3}]}}\n"
                 "triggers: [{when: x > 0, do: [tally: {fired: time}]}]\n");
    ck_assert_double_eq(figures_of(env, "fired").count, 1);
    ck_assert_double_eq(figures_of(env, "fired").final, 2);
}
END_TEST

START_TEST(a_variable_ramps_until_something_else_sets_it) {
    g_autoptr(orr_env) env =
        start_text("dt: 2\nvariables: {x: 10, y: 0}\n"
                   "interventions:\n"
                   "  - {at: 3, target: x, value: 3, action: scale, profile: ramp, over: 10}\n"
                   "  - {at: 0, target: y, value: 100, profile: ramp, over: 100}\n"
                   "  - {at: 7, target: y, value: 1, action: shift}\n");
    run_until(env, 8.5);
    ck_assert_double_eq(orr_env_read(env, "x"), 21);
    ck_assert_int_eq(run_until(env, INFINITY), ORR_RUN_DRY);
    ck_assert_double_eq(orr_env_read(env, "x"), 30);
    ck_assert_double_eq(orr_env_read(env, "y"), 8);
    ck_assert_double_eq(orr_env_time(env), 13);
}
END_TEST

START_TEST(a_program_changes_a_paused_plant) {
    g_autoptr(orr_env) env = start_text("operators:\n"
                                        "  - {id: u, op: schedule, value: 1}\n"
                                        "  - {id: y, op: sum, weights: [1], inputs: {in0: u}}\n");
    run_until(env, 4.5);
    ck_assert(orr_env_change(env, &(orr_change){"u", 5}, NULL));
    ck_assert(orr_env_change(env, &(orr_change){"y.bias", 8, .over = 4, .after = 2}, NULL));
    ck_assert_double_eq(orr_env_read(env, "y"), 1);
    run_until(env, 9.5);
    ck_assert_double_eq(orr_env_read(env, "y"), 5 + 4);
    g_autoptr(GError) error = NULL;
    ck_assert(!orr_env_change(env, &(orr_change){"y", 5}, &error));
    assert_error_says(error, "cannot be set");
}
END_TEST

START_TEST(a_burn_in_runs_the_plant_before_zero_and_is_forgotten) {
    g_autoptr(orr_env) env = run_text("duration: 4\ninit: {burn_in: 10}\n"
                                      "operators:\n"
                                      "  - {id: t, op: clock}\n"
                                      "  - {id: sum, op: integrator, inputs: {u: t}}\n");
    orr_figures sum = figures_of(env, "sum");
    ck_assert_double_eq(sum.count, 4);
    ck_assert_double_eq(sum.min, -55);
    ck_assert_double_eq(sum.final, -52);
}
END_TEST

ORR_EVENT(free_own_env, orr_nothing) {
    orr_env_free(env);
}

ORR_EVENT(run_own_env, orr_nothing) {
    g_autoptr(GError) error = NULL;
    if (!orr_env_run(env, 5, &error))
        orr_env_fail(env, ORR_ERROR_MISUSE, "%s", error->message);
}

START_TEST(an_environment_cannot_be_freed_or_run_from_inside) {
    const orr_type *misuses[] = {&free_own_env, &run_own_env};
    const char *causes[] = {"cannot be freed while it runs", "is being run already"};
    for (size_t i = 0; i < G_N_ELEMENTS(misuses); i++) {
        g_autoptr(orr_env) env = orr_env_new();
        g_autoptr(GError) error = NULL;
        orr_event_now(env, misuses[i], NULL);
        ck_assert_int_eq(orr_env_run(env, 1, &error), ORR_RUN_FAILED);
        assert_error_says(error, causes[i]);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("loop", a_pause_runs_nothing_at_its_time_even_through_rounding,
                    a_run_says_why_it_returned, a_step_is_one_event_with_the_ticks_before_it,
                    rows_are_handed_over_once_and_show_the_events_of_their_time,
                    waiters_on_one_signal_each_wake_on_their_own_tick,
                    a_trigger_fires_on_turning_true_and_not_at_the_start,
                    a_variable_ramps_until_something_else_sets_it, a_program_changes_a_paused_plant,
                    a_burn_in_runs_the_plant_before_zero_and_is_forgotten,
                    an_environment_cannot_be_freed_or_run_from_inside);
}
