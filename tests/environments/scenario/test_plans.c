/* Regimes, production, maintenance, random faults and families, against closed forms. */
#include "running.h"

#define REGIMES "variables: {v: 0}\nregimes: {a: {v: 1}, b: {v: 2}, c: {v: 3}}\n"

/* A unit whose faults and tasks only count. */
#define COUNTER                                                                                              \
    "templates:\n"                                                                                           \
    "  counter:\n"                                                                                           \
    "    fault_kinds:\n"                                                                                     \
    "      often: {locals: {magnitude: 1}, steps: [tally: {sizes: magnitude}]}\n"                            \
    "      seldom: {steps: [tally: {times: time}]}\n"                                                        \
    "    task_kinds: {visit: {steps: [tally: {times: time, late: 'mod(time + 50, 100) - 50'}]}}\n"           \
    "units: [{id: u, template: counter}, {id: w, template: counter}]\n"

START_TEST(the_plant_settles_in_the_first_regime_and_ramps_to_the_next) {
    g_autoptr(orr_env) env =
        started("dt: 10s\nunits: [{id: TIC-1, template: temperature_loop, " QUIET "}]\n"
                "exogenous: [{target: TIC-1.feed_temp, source: {kind: ou, mean: 0, std: 0, tau: 1min}}]\n"
                "regimes:\n"
                "  grade A: {TIC-1.sp: 60, TIC-1.feed_temp: 20, TIC-1.plant.K: 1, TIC-1.mode: AUTO}\n"
                "  grade B: {TIC-1.sp: 70, TIC-1.feed_temp: 30, TIC-1.mode: MAN}\n"
                "plan: {start: grade A, production: [{at: 1h, to: grade B, over: 2h}]}");
    assert_at(env, 0, "TV-1", 60 - 10 - 0.5 * 20, 1e-5);
    assert_at(env, HOUR, "TIC-1.mode", 0, 1e-12);
    assert_at(env, 2 * HOUR, "TIC-1.sp", 65, 1e-9);
    assert_at(env, 4 * HOUR, "TIC-1.feed_temp", 30, 1e-6);
    assert_at(env, 4 * HOUR, "plan.regime", 1, 1e-12);
}

START_TEST(a_cycle_goes_on_from_its_start_for_ever) {
    g_autoptr(orr_env) env =
        started(REGIMES "plan: {start: b, production: {cycle: [a, b, a, c], campaign: {a: 1, b: 2, c: 3}}}");
    static const double wanted[] = {2, 2, 1, 3, 3, 3, 1};
    for (int time = 0; time < 7; time++)
        assert_at(env, time, "v", wanted[time], 1e-12);
    assert_at(env, 70003, "v", 3, 1e-12);
}

START_TEST(a_list_of_campaigns_follows_the_cycle) {
    g_autoptr(orr_env) env =
        started(REGIMES "plan: {start: a, production: {cycle: [c, a], campaign: [1, 2]}}");
    static const double wanted[] = {1, 1, 3, 1, 1, 3};
    for (int time = 0; time < 6; time++)
        assert_at(env, time, "v", wanted[time], 1e-12);
}

START_TEST(a_regime_sets_an_item_of_a_list_and_a_value_that_was_missing) {
    g_autoptr(orr_env) env = started("custom: [{id: s, op: sum, weights: [1, 2], inputs: {in0: 1, in1: 10}}, "
                                     "{id: m, op: schedule, value: nan}]\n"
                                     "regimes: {a: {'s.weights[1]': 5}, b: {'s.weights[1]': 7, m: 3}}\n"
                                     "plan: {start: a, production: [{at: 10, to: b, over: 10}]}");
    assert_at(env, 0, "s", 51, 1e-12);
    assert_at(env, 15, "s", 61, 1e-12);
    assert_at(env, 15, "m", 3, 1e-12);
}

/* The chain is in a, b and c for 4, 3 and 1 of 8 campaigns. */
START_TEST(a_chain_keeps_to_its_stationary_distribution) {
    g_autoptr(orr_env) env = started(REGIMES "plan: {production: {campaign: {uniform: [1, 3]},\n"
                                             "  next: {a: {b: 3, c: 1}, b: {a: 1}, c: {a: 5, b: 0}}}}");
    ck_assert_double_eq_tol(figures_between(env, 0, 40000, "v").mean, (4 * 1 + 3 * 2 + 1 * 3) / 8.0, 0.015);
}

START_TEST(a_regime_with_no_successor_lasts) {
    g_autoptr(orr_env) env = started(REGIMES "plan: {production: {campaign: 1, next: {a: {c: 1}}}}");
    assert_at(env, 100, "v", 3, 1e-12);
}

START_TEST(a_drawn_regime_value_is_the_same_in_each_campaign) {
    g_autoptr(orr_env) env =
        started("variables: {v: 0}\nregimes: {normal: {v: {uniform: [1, 2]}}, off: {v: 0}}\n"
                "plan: {production: {cycle: [normal, off], campaign: 1}}");
    double first = value_at(env, 0, "v");
    ck_assert(first > 1 && first < 2);
    ck_assert_double_eq(value_at(env, 2, "v"), first);
}

START_TEST(recurring_maintenance_is_jittered_around_its_grid) {
    g_autoptr(orr_env) env = started(
        COUNTER "plan: {maintenance: [{task: visit, target: [u, w], every: 100, first: 300, jitter: 6}]}");
    orr_figures late = figures_between(env, 0, 400250, "w.late");
    ck_assert_double_eq(late.count, 4000);
    ck_assert(late.min >= -6 && late.max <= 6);
    ck_assert_double_eq_tol(late.variance, 12, 0.7);
}

START_TEST(random_faults_come_at_their_rate_and_weights) {
    g_autoptr(orr_env) env =
        started(COUNTER "faults: [{target: u, every: 10, after: 1000, kinds: {often: 3, seldom: 1},\n"
                        "  magnitude: {often: {uniform: [2, 4]}}}]");
    orr_figures sizes = figures_between(env, 0, 101000, "u.sizes"), times;
    ck_assert(orr_env_figures(env, "u.times", &times));
    ck_assert_double_eq_tol(sizes.count, 7500, 4 * sqrt(7500));
    ck_assert_double_eq_tol(times.count, 2500, 4 * sqrt(2500));
    ck_assert_double_eq_tol(sizes.variance, 1 / 3.0, 0.02);
    ck_assert_double_gt(times.min, 1000);
}

START_TEST(a_fault_can_pick_its_lanes) {
    static const char text[] =
        "lanes: 2\nnoise_keys: [0, 0]\nunits: [{id: TIC-1, template: temperature_loop}]\n"
        "interventions: [{at: 10, target: TIC-1, fault: sensor_bias, lanes: [1]}]";
    g_autoptr(orr_env) sound = started_run(text, 0);
    g_autoptr(orr_env) faulty = started_run(text, 1);
    ck_assert_double_eq(value_at(faulty, 9, "TT-1"), value_at(sound, 9, "TT-1"));
    assert_at(faulty, 10, "TT-1", value_at(sound, 10, "TT-1") + 4, 1e-9);
}

START_TEST(a_family_shares_parameters_and_not_noise) {
    static const char text[] = "family: {plants: 2, histories: 2}\n"
                               "units: [{id: TIC-1, template: temperature_loop, K: {uniform: [0.8, 1]}}]\n"
                               "custom: [{id: d, op: ou, std: 1, tau: {loguniform: [1, 9]}}]";
    g_autoptr(orr_env) first = started_run(text, 1);
    g_autoptr(orr_env) second = started_run(text, 2);
    g_autoptr(orr_env) twin = started_run(text, 3);
    ck_assert_double_eq(value_at(second, 0, "TIC-1.plant.K"), value_at(twin, 0, "TIC-1.plant.K"));
    ck_assert_double_eq(value_at(second, 0, "d.tau"), value_at(twin, 0, "d.tau"));
    ck_assert_double_ne(value_at(second, 0, "d"), value_at(twin, 0, "d"));
    ck_assert_double_ne(value_at(second, 0, "TIC-1.plant.K"), value_at(first, 0, "TIC-1.plant.K"));
}

START_TEST(maintenance_by_state_queues_for_a_crew) {
    g_autoptr(orr_env) env = started(
        "dt: 10s\ntallies: [cleaned]\nresources: {crew: {capacity: 1}}\n"
        "environments:\n"
        "  line:\n"
        "    count: 2\n"
        "    units: [{id: TIC-1, template: temperature_loop, " QUIET "}]\n"
        "    degradation: [{target: TIC-1, kind: fouling, rate: 0.024}]\n"
        "    triggers:\n"
        "      - when: TIC-1.fouled > 0.01\n"
        "        do: [request: crew, wait: 2h, task: {name: clean, target: TIC-1}, tally: {cleaned: time}]");
    orr_figures cleaned = figures_between(env, 0, 20 * HOUR, "cleaned");
    ck_assert_double_eq(cleaned.count, 2);
    ck_assert_double_eq_tol(cleaned.min, 12 * HOUR, MINUTE);
    ck_assert_double_eq_tol(cleaned.max, cleaned.min + 2 * HOUR, 1e-6);
    assert_at(env, 20 * HOUR, "line[1].TIC-1.fouled", 0.006, 1e-4);
}

#define SHIFT "interventions: [{at: 5, target: FIC-1.stiction.fs, action: shift, value: 2}]\n"
#define PRODUCTION "production: [{at: 5, to: b}]"
#define RENEWAL "maintenance: [{task: replace_valve, target: FIC-1, at: 5}]"

static const struct {
    const char *text;
    double wanted;
} orders[] = {
    {"plan: {" PRODUCTION "}\n" SHIFT, 10},
    {"plan: {" PRODUCTION ", " RENEWAL "}\n" SHIFT, 0},
    {"plan: {" RENEWAL ", " PRODUCTION "}\n" SHIFT, 10},
    {"plan: {order: written, " PRODUCTION "}\n" SHIFT, 12},
    {SHIFT "plan: {" PRODUCTION "}", 10},
    {"plan: {order: written, " PRODUCTION ", " RENEWAL "}\n" SHIFT, 2},
    {"plan: {order: written, " RENEWAL ", " PRODUCTION "}\n" SHIFT, 12},
};

START_TEST(interventions_go_before_the_plan_at_one_instant) {
    g_autofree char *text =
        g_strconcat("units: [{id: FIC-1, template: flow_loop}]\n"
                    "regimes: {b: {FIC-1.stiction.fs: 10}}\nequations: {seen: FIC-1.stiction.fs}\n",
                    orders[_i].text, NULL);
    g_autoptr(orr_env) env = started(text);
    assert_at(env, 5, "seen", orders[_i].wanted, 1e-12);
}

START_TEST(the_first_regime_starts_continuous_variables) {
    g_autoptr(orr_env) env =
        started("continuous: {x: {initial: 0, rate: 0}}\nregimes: {a: {x: 5}}\nplan: {start: a}");
    assert_at(env, 1, "x", 5, 1e-12);
}

START_TEST(a_value_set_from_outside_wins_over_the_first_regime) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(
        "operators: [{id: s, op: schedule}, {id: n, op: ou, std: 1, tau: 1}]\n"
        "regimes: {a: {s: 1, n: 1}, b: {s: 2}}\nplan: {production: {cycle: [a, b], campaign: 1}}",
        "", NULL);
    ck_assert(orr_scenario_set(raw, "s=7", NULL) && orr_scenario_set(raw, "n.mean=8", NULL));
    g_autoptr(orr_spec) plain = orr_scenario_expand(raw, NULL);
    assert_text_at(plain, "operators/s/value", "7");
    assert_text_at(plain, "operators/n/mean", "8");
    assert_text_at(raw, "regimes/b/s", "2");
}

START_TEST(an_inner_path_and_a_period_read_the_parameters_of_their_writer) {
    g_autoptr(orr_env) env = started(
        "parameters: {K: 2, p: 2}\n"
        "templates: {t: {parameters: {K: 1, p: 5}, variables: {v: 0}, operators: [{id: c, op: clock}]}}\n"
        "units: [{id: a, template: t, K: 10 * K, v: K * K + p, period: p}]");
    assert_at(env, 3, "a.v", 6, 1e-12);
    assert_at(env, 3, "a.c", 2, 1e-12);
}

START_TEST(rows_before_time_0_start_nothing_wherever_they_stand) {
    g_autoptr(orr_env) env =
        started("tables: {orders: {x: [3, -1, 2]}}\n"
                "processes: {p: {start: {table: orders}, steps: [tally: {starts: time}]}}");
    ck_assert_double_eq(figures_between(env, 0, 9, "starts").mean, 2.5);
}

START_TEST(a_unit_does_not_capture_the_names_in_a_step_a_span_or_a_rate) {
    g_autoptr(orr_env) env = started(
        "parameters: {tau: 100, base: 150, noise: 1, r: 5}\ndt: tau / 10\n"
        "units: [{id: FIC-1, template: flow_loop}, {id: TIC-2, template: temperature_loop, span: [noise, "
        "base]}]\n"
        "environments: {a: {parameters: {r: 0.1}, degradation: [{target: TIC-2, kind: fouling, rate: r}]}}\n"
        "output: {signals: [FIC-1.pid.Ti, TIC-2.sensor.clipped.lo, TIC-2.sensor.clipped.hi, TIC-2.fouled]}");
    assert_at(env, 0, "FIC-1.pid.Ti", 20, 1e-12);
    assert_at(env, 0, "TIC-2.sensor.clipped.lo", 1, 1e-12);
    assert_at(env, 0, "TIC-2.sensor.clipped.hi", 150, 1e-12);
    assert_at(env, DAY, "TIC-2.fouled", 0.1, 2e-3);
}

START_TEST(a_table_drives_a_port_and_starts_processes) {
    write_file("feed.csv", "Time;Feed\n01.03.2024 00:00;20\n01.03.2024 02:00;30,5\n");
    g_autoptr(orr_env) env =
        started("tables: {feed: feed.csv}\nunits: [{id: TIC-1, template: temperature_loop}]\n"
                "exogenous: [{target: TIC-1.feed_temp, source: {kind: table, table: feed}}]\n"
                "processes: {p: {start: {table: feed}, steps: [tally: {starts: time}]}}");
    assert_at(env, HOUR, "TIC-1.feed_temp", 25.25, 1e-9);
    ck_assert_double_eq(figures_between(env, 1.5 * HOUR, 3 * HOUR, "starts").mean, 2 * HOUR);
}

START_TEST(a_recurring_plan_keeps_its_written_order) {
    g_autoptr(orr_env) env = started("units: [{id: FIC-1, template: flow_loop}]\n"
                                     "regimes: {a: {FIC-1.sp: 60, FIC-1.mode: AUTO}, b: {FIC-1.sp: 70}}\n"
                                     "plan:\n  order: written\n  production: {cycle: [a, b], campaign: 2}\n"
                                     "  maintenance: [{task: stop, target: FIC-1, every: 4, duration: 1}]\n"
                                     "interventions: [{at: 2, target: FIC-1.sp, action: shift, value: 1}]");
    assert_at(env, 2, "FIC-1.sp", 71, 1e-12);
    ck_assert_double_eq(value_at(env, 4, "FIC-1.mode"), 0);
}

START_TEST(what_is_said_outside_wins_over_an_inner_starting_regime) {
    g_autoptr(orr_env) env =
        started("templates: {t: {ports: {p: 0, q: 0}, regimes: {a: {p: 1, q: 1}}, plan: {start: a}}}\n"
                "units: [{id: u, template: t, p: 5}]\nregimes: {b: {u.q: 7}}\nplan: {start: b}");
    assert_at(env, 0, "u.p", 5, 1e-12);
    assert_at(env, 0, "u.q", 7, 1e-12);
}

START_TEST(a_source_can_say_whether_a_tag_is_installed) {
    g_autoptr(orr_env) env = started(
        "environments: {a: {units: [{id: M-1, template: mixer, " QUIET "}, {id: M-2, template: mixer}]}}\n"
        "exogenous:\n  - {target: a.AT-1.installed, source: {kind: constant, value: 0}}\n"
        "  - {target: a.AT-2.installed, from: a.AT-1.installed}\n"
        "plan: {maintenance: [{task: install_sensor, target: a.AT-1, at: 5}]}");
    ck_assert(isnan(value_at(env, 4, "a.AT-1")) && isnan(value_at(env, 4, "a.AT-2")));
    assert_at(env, 5, "a.AT-1", 2, 1e-9);
    assert_at(env, 5, "a.AT-2", 2, 0.5);
}

START_TEST(removals_and_noise_faults_that_overlap_both_count) {
    g_autoptr(orr_env) env =
        started("units: [{id: TIC-1, template: temperature_loop}]\n"
                "plan: {maintenance: [{task: remove_sensor, target: TT-1, at: [10, 20], duration: 25}]}\n"
                "interventions:\n  - {at: 1, target: TT-1, fault: sensor_noise, over: 4}\n"
                "  - {at: 2, target: TT-1, fault: sensor_noise, over: 4}");
    assert_at(env, 9, "TIC-1.sensor.noisy.std", 0.1 * 5 * 5, 1e-12);
    ck_assert(isnan(value_at(env, 44, "TT-1")));
    ck_assert(!isnan(value_at(env, 45, "TT-1")));
}

START_TEST(a_wired_port_cannot_be_set_from_outside) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(
        "units: [{id: m, template: mixer, inputs: {flow_a: x}}]\nexogenous: [{target: m.flow_b, from: x}]",
        "", NULL);
    ck_assert(!orr_scenario_set(raw, "m.flow_a=1", NULL) && !orr_scenario_set(raw, "m.flow_b=1", NULL));
    ck_assert(orr_scenario_set(raw, "m.prop_a=1", NULL));
}

START_TEST(a_local_may_have_the_name_of_a_wired_port) {
    g_autoptr(orr_env) env =
        started("variables: {x: 1}\nports: {y: 0}\nexogenous: [{target: y, from: x}]\n"
                "processes: {p: {start: 0, locals: {y: 0}, steps: [set: {y: 2, x: y + 1}]}}");
    assert_at(env, 1, "y", 3, 1e-12);
}

START_TEST(an_argument_reaches_the_source_of_its_port) {
    g_autoptr(orr_env) env = started(
        "templates: {t: {ports: {p: 0}, exogenous: [{target: p, source: {kind: constant, value: 2}}]}}\n"
        "units: [{id: u, template: t, p: 5}]");
    assert_at(env, 0, "u.p", 5, 1e-12);
}

START_TEST(tasks_are_added_to_those_of_an_included_file) {
    write_file("base.yaml", "units: [{id: FIC-1, template: flow_loop}]\n"
                            "plan: {maintenance: [{task: stop, target: FIC-1, at: 2, duration: 1}]}");
    g_autoptr(orr_env) env =
        started("include: base.yaml\nplan: {maintenance: [{task: stop, target: FIC-1, at: 4, duration: 1}]}");
    for (int time = 1; time < 6; time++)
        ck_assert_double_eq(value_at(env, time, "FIC-1.mode"), time % 2);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("plans", &tests);
    tcase_add_test(tests, the_plant_settles_in_the_first_regime_and_ramps_to_the_next);
    tcase_add_test(tests, a_cycle_goes_on_from_its_start_for_ever);
    tcase_add_test(tests, a_list_of_campaigns_follows_the_cycle);
    tcase_add_test(tests, a_regime_sets_an_item_of_a_list_and_a_value_that_was_missing);
    tcase_add_test(tests, a_chain_keeps_to_its_stationary_distribution);
    tcase_add_test(tests, a_regime_with_no_successor_lasts);
    tcase_add_test(tests, a_drawn_regime_value_is_the_same_in_each_campaign);
    tcase_add_test(tests, recurring_maintenance_is_jittered_around_its_grid);
    tcase_add_test(tests, random_faults_come_at_their_rate_and_weights);
    tcase_add_test(tests, a_fault_can_pick_its_lanes);
    tcase_add_test(tests, a_family_shares_parameters_and_not_noise);
    tcase_add_test(tests, maintenance_by_state_queues_for_a_crew);
    add_each(tests, interventions_go_before_the_plan_at_one_instant, orders);
    tcase_add_test(tests, the_first_regime_starts_continuous_variables);
    tcase_add_test(tests, a_value_set_from_outside_wins_over_the_first_regime);
    tcase_add_test(tests, an_inner_path_and_a_period_read_the_parameters_of_their_writer);
    tcase_add_test(tests, rows_before_time_0_start_nothing_wherever_they_stand);
    tcase_add_test(tests, a_unit_does_not_capture_the_names_in_a_step_a_span_or_a_rate);
    tcase_add_test(tests, a_table_drives_a_port_and_starts_processes);
    tcase_add_test(tests, a_recurring_plan_keeps_its_written_order);
    tcase_add_test(tests, what_is_said_outside_wins_over_an_inner_starting_regime);
    tcase_add_test(tests, a_source_can_say_whether_a_tag_is_installed);
    tcase_add_test(tests, removals_and_noise_faults_that_overlap_both_count);
    tcase_add_test(tests, a_wired_port_cannot_be_set_from_outside);
    tcase_add_test(tests, a_local_may_have_the_name_of_a_wired_port);
    tcase_add_test(tests, an_argument_reaches_the_source_of_its_port);
    tcase_add_test(tests, tasks_are_added_to_those_of_an_included_file);
    return suite;
}
