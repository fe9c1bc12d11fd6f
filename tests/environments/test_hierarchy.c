/* Deep, wide and changing trees. */
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/run.h"
#include "environments/snapshot/saved_run.h"
#include "tests/environments/models.h"

START_TEST(the_deepest_child_sees_the_root) {
    enum { DEPTH = 45 };
    g_autoptr(GString) text = g_string_new("{variables: {x: 3}, ");
    g_autoptr(GString) name = g_string_new(NULL);
    for (int i = 0; i < DEPTH; i++) {
        g_string_append(text, "environments: {c: {");
        g_string_append(name, "c.");
    }
    g_string_append(text, "processes: {p: {start: 2, steps: [tally: {seen: x * time}]}}}");
    for (int i = 0; i < DEPTH; i++)
        g_string_append(text, "}}");
    g_autoptr(orr_env) env = run_text(text->str);
    ck_assert_double_eq(figures_of(env, g_string_append(name, "seen")->str).final, 6);
}
END_TEST

START_TEST(idle_children_do_no_work) {
    g_autoptr(orr_env) env = run_text(
        "processes: {p: {start: 0, steps: [{repeat: 100, do: [wait: 1]}, set: {'cell[9999].go': 1}]}}\n"
        "tallies: [woke]\n"
        "environments:\n"
        "  cell:\n"
        "    count: 10000\n"
        "    variables: {go: 0}\n"
        "    triggers: [{when: go > 0, do: [tally: {woke: index}]}]\n");
    ck_assert_double_eq(figures_of(env, "woke").mean, 9999);
    ck_assert_uint_eq(orr_env_work(env).events, 102);
}
END_TEST

static void grow(G_GNUC_UNUSED const orr_point *at, double *rates) {
    rates[0] = 2;
}

static const orr_rates_type growth = {"growth", .states = 1, .rates = grow};

ORR_PROCESS(tenant, orr_nothing) {
    ORR_REQUEST(orr_resource_find(env, "dock"));
    for (;;) {
        ORR_WAIT(1);
        orr_tally_record(env, orr_variable_find(env, "sizes"), orr_env_read(env, "size"));
    }
}
ORR_END

ORR_PROCESS(landlord, orr_nothing) {
    for (;;) {
        {
            orr_env *child = orr_env_add_child(env, "shed");
            orr_continuous_new(child, (const char *[]){"size"}, &(orr_rates_use){&growth, &(double){0}});
            orr_process_start(child, &tenant, NULL);
        }
        ORR_WAIT(3.5);
        orr_env_remove_child(orr_env_child(env, "shed"));
    }
}
ORR_END

START_TEST(children_come_and_go_during_a_run_and_its_fork) {
    g_autoptr(orr_env) env = start_text("duration: 35\ntallies: [sizes]\nresources: {dock: {}}");
    orr_process_start(env, &landlord, NULL);
    run_until(env, 12);
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    orr_env *both[] = {env, fork};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        run_until(both[i], INFINITY);
        ck_assert_double_eq(figures_of(both[i], "sizes").count, 30);
        ck_assert_double_eq_tol(figures_of(both[i], "sizes").mean, 4, 1e-9);
        ck_assert_double_eq(figures_of(both[i], "dock.queue").max, 0);
    }
}
END_TEST

START_TEST(a_described_child_does_nothing_once_removed) {
    g_autoptr(orr_env) env = start_text(
        "duration: 20\nvariables: {n: 0, x: 0}\n"
        "processes: {p: {start: 8, steps: [set: {x: 1}]}}\n"
        "environments:\n"
        "  c:\n"
        "    continuous: {y: {initial: 0, rate: 1}}\n"
        "    interventions: [{at: 9, target: n, value: 50}]\n"
        "    processes: {q: {start: 0, steps: [loop: [set: {n: n + 1}, wait: 1]]}}\n"
        "    triggers: [{when: x > 0, do: [set: {n: 100}]}, {when: y > 7, do: [set: {n: 200}]}]\n");
    run_until(env, 4.5);
    orr_env_remove_child(orr_env_child(env, "c"));
    run_until(env, 6);
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(env), NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_team) team = orr_team_new(orr_run_of(env)->model, 1, &(orr_team_options){0}, &error);
    orr_team_load(team, &saved, 1, NULL, &error);
    assert_no_error(error);
    ck_assert_int_eq(run_until(env, INFINITY), ORR_RUN_FINISHED);
    ck_assert_double_eq(orr_env_read(env, "n"), 5);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("hierarchy", the_deepest_child_sees_the_root, idle_children_do_no_work,
                    children_come_and_go_during_a_run_and_its_fork,
                    a_described_child_does_nothing_once_removed);
}
