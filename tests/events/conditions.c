/* Conditions and filters in C, and waits for a time. */
#include "tests/events/support.h"
#include <glib/gstdio.h>

typedef struct {
    orr_variable level;
    orr_store rack;
    double low, high, item[2];
    int id;
} waiter;

ORR_PROCESS(buyer, waiter) {
    ORR_UNTIL(orr_variable_get(env, self->level) >= 1, 10);
    if (orr_wait_reason(env) == ORR_SATISFIED)
        orr_variable_add(env, self->level, -1);
    note("%d %s", self->id, orr_wait_reason(env) == ORR_SATISFIED ? "buys" : "leaves");
}
ORR_END

ORR_EVENT(supply, waiter) {
    orr_variable_add(env, self->level, 1);
}

START_TEST(a_condition_must_hold_when_its_process_goes_on) {
    g_autoptr(orr_env) env = orr_env_new();
    waiter each = {orr_variable_new(env, "stock", 0)};
    for (; each.id < 3; each.id++)
        orr_process_start_at(env, &buyer, &each, each.id, 0);
    orr_event_at(env, &supply, &each, 5, 0);
    orr_event_at(env, &supply, &each, 6, 0);
    assert_story(env, "0 buys@5 1 buys@6 2 leaves@12");
}

START_TEST(a_process_that_is_about_to_go_on_is_forked_and_handed_over) {
    g_autoptr(orr_env) env = orr_env_new(), taker = orr_env_new();
    waiter each = {orr_variable_new(env, "stock", 0)};
    orr_variable_new(taker, "stock", 0);
    for (; each.id < 2; each.id++)
        orr_process_start(env, &buyer, &each);
    run(env, 4);
    orr_variable_set(env, each.level, 1);
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    ck_assert(orr_env_hand_over(env, taker, NULL, NULL, NULL));
    assert_story(fork, "0 buys@4 1 leaves@10");
    assert_story(taker, "0 buys@0 1 leaves@6");
}

ORR_PROCESS(await_window, waiter) {
    ORR_UNTIL(orr_variable_get(env, self->level) > self->low &&
              orr_variable_get(env, self->level) < self->high);
    note("window");
}
ORR_END

ORR_PROCESS(await_nearness, waiter) {
    ORR_UNTIL(fabs(orr_variable_get(env, self->level) - 0.77005) < 5e-5);
    note("near");
}
ORR_END

ORR_PROCESS(get_below_level, waiter) {
    ORR_GET_IF(self->rack, self->item, item[0] <= orr_variable_get(env, self->level));
    note("got");
}
ORR_END

START_TEST(what_holds_for_a_moment_of_a_ramp_is_found) {
    g_autoptr(orr_env) env = orr_env_new();
    waiter each = {orr_variable_new(env, "u", 0), orr_store_new(env, "rack", 9, ORR_FIFO, 1), 0.3123,
                   0.3123 + 1e-12};
    orr_store_try_put(env, each.rack, (double[]){0.5432}, 0);
    orr_process_start(env, &await_window, &each);
    orr_process_start(env, &await_nearness, &each);
    orr_process_start(env, &get_below_level, &each);
    ck_assert(orr_env_change(env, &(orr_change){"u", 1, .over = 10, .after = 2}, NULL));
    assert_story(env, "window@5.123 got@7.432 near@9.7");
}

ORR_PROCESS(get_ripe, waiter) {
    ORR_GET_IF(self->rack, self->item, orr_env_time(env) >= item[0] && orr_env_time(env) < item[1]);
    note("%g", self->item[0]);
}
ORR_END

START_TEST(a_filter_sees_the_time) {
    g_autoptr(orr_env) env = orr_env_new();
    waiter each = {.rack = orr_store_new(env, "rack", 9, ORR_FIFO, 2)};
    orr_process getters[4];
    for (size_t i = 0; i < G_N_ELEMENTS(getters); i++)
        getters[i] = orr_process_start(env, &get_ripe, &each);
    const double items[][2] = {{0, 0.5}, {5000, 5000.001}, {10, INFINITY}, {1e6, INFINITY}};
    run(env, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        ck_assert(orr_store_try_put(env, each.rack, items[i], 0));
    orr_process_kill(env, getters[2]);
    orr_process_suspend(env, getters[3]);
    assert_story(env, "10@10 5000@5000");
    ck_assert_double_eq(orr_env_time(env), 5000);
    orr_process_resume(env, getters[3]);
    assert_story(env, "1e+06@1e+06");
}

START_TEST(a_filter_that_waits_for_its_time_is_saved) {
    g_autoptr(orr_env) env = orr_env_new();
    waiter each = {.rack = orr_store_new(env, "rack", 9, ORR_FIFO, 2)};
    orr_store_try_put(env, each.rack, (double[]){10, 11}, 0);
    orr_process_start(env, &get_ripe, &each);
    run(env, 5);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(orr_env_save(env, path, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) copy =
        orr_env_restore(path, &(orr_code){.processes = (const void *[]){&get_ripe, NULL}}, &error);
    g_remove(path);
    assert_no_error(error);
    assert_story(copy, "10@10");
}

START_TEST(a_filter_cannot_read_what_it_cannot_follow) {
    g_autoptr(orr_model) model = orr_model_parse("continuous: {x: {initial: 0, rate: 1}}", NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    waiter each = {orr_variable_find(env, "x"), orr_store_new(env, "rack", 9, ORR_FIFO, 1)};
    orr_store_try_put(env, each.rack, (double[]){3}, 0);
    orr_process_start(env, &get_below_level, &each);
    assert_run_fails(env, ORR_ERROR_MISUSE, "ORR_GET_IF is not told when 'x' changes");
}

ORR_PROCESS(sleeper, waiter) {
    note("starts");
    ORR_WAIT_TILL(20);
    note("wakes");
}
ORR_END

START_TEST(a_suspension_moves_no_time) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_process process = orr_process_start_at(env, &sleeper, NULL, 10, 0);
    run(env, 3);
    orr_process_suspend(env, process);
    run(env, 5);
    orr_process_resume(env, process);
    run(env, 10.5);
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_WAITING);
    orr_process_suspend(env, process);
    run(env, 15);
    orr_process_resume(env, process);
    assert_story(env, "wakes@20");
}

START_TEST(a_program_reads_back_what_it_gave_a_schedule) {
    g_autoptr(orr_model) model = orr_model_parse("operators: [{id: load, op: schedule, value: 0}]", NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    run(env, 5.5);
    for (int i = 0; i < 3; i++)
        ck_assert(orr_env_change(env, &(orr_change){"load", orr_env_read(env, "load") + 10}, NULL));
    run(env, 7);
    ck_assert_double_eq(orr_env_read(env, "load"), 30);
}

Suite *test_suite(void) {
    return SUITE_OF("conditions", a_condition_must_hold_when_its_process_goes_on,
                    a_process_that_is_about_to_go_on_is_forked_and_handed_over,
                    what_holds_for_a_moment_of_a_ramp_is_found, a_filter_sees_the_time,
                    a_filter_that_waits_for_its_time_is_saved, a_filter_cannot_read_what_it_cannot_follow,
                    a_suspension_moves_no_time, a_program_reads_back_what_it_gave_a_schedule);
}
