/* The rules of Homeostat's files, where they need more than a case. */
#include "running.h"

#include <orrery/orrery.h>

#define HEATER "units: [{id: TIC-1, template: temperature_loop, " QUIET "}]\n"
#define DRIFT "degradation: [{target: TT-1, kind: sensor_drift, rate: 8640}]\n"

static const struct {
    const char *text;
    double time;
    const char *name;
    double wanted;
} values[] = {
    {HEATER DRIFT, 10, "TT-1.drift", 1},
    {HEATER DRIFT "plan: {maintenance: [{task: install_sensor, target: TT-1, at: 6}]}", 10, "TT-1.drift",
     0.4},
    {HEATER "degradation: [{target: TIC-1, kind: fouling, rate: 86.4}]", 10, "TIC-1.fouling", 0.01},
    {HEATER "regimes: {a: {TT-1.bias.offset: 2}}\nplan: {start: a}", 0, "TIC-1.cv", 78},
    {"units: [{id: R-1, template: reactor}]\ninterventions: [{at: 1, target: AT-1.bias.offset, value: 2}]", 1,
     "R-1.lab.bias.offset", 2},
    {"units: [{id: FIC-1, template: flow_loop, mode: cas}]", 0, "FIC-1.mode", 2},
    {HEATER "variables: {man: 1}\ninterventions: [{at: 1, target: TIC-1.mode, value: man}]", 1, "TIC-1.mode",
     1},
    {"units: [{id: FIC-1, template: flow_loop, mode: MAN, man_out: 50, fs: 5}]\n"
     "interventions: [{at: 1, target: FIC-1.man_out, value: 53}]\n"
     "plan: {maintenance: [{task: replace_valve, target: FIC-1, at: 5}]}",
     9, "FV-1", 53},
    {"exogenous: [{target: PT-5.true, source: {kind: constant, value: 4}, measured: {tag: PT-5}}]", 5, "PT-5",
     4},
    {HEATER "exogenous: [{target: TT-1.true, source: {kind: constant, value: 4}}]", 0, "TT-1.true", 4},
    {HEATER "exogenous: [{target: TI-1.true, source: {kind: constant, value: 4}}]", 0, "TI-1.true", 4},
    {"units: [{id: X, template: {choice: {mixer: 0, flow_loop: 1}}, sensor: {choice: [radar_level]}}]", 0,
     "X.sensor.lag", 2},
    {"custom: [{id: v, op: schedule}]\nregimes: {a: {v: 1}, b: {v: 2}}\n"
     "plan: {production: {cycle: [a, b], campaign: 10, over: 4, includes_over: true}}",
     22, "v", 1.5},
};

START_TEST(a_rule_gives_its_value) {
    g_autoptr(orr_env) env = started(values[_i].text);
    assert_at(env, values[_i].time, values[_i].name, values[_i].wanted, 1e-5);
}

START_TEST(a_campaign_begins_when_a_drawn_ramp_ends) {
    g_autoptr(orr_env) env =
        started("variables: {v: 0, arrived: 0}\nregimes: {a: {v: 0}, b: {v: 1}}\n"
                "plan: {production: {cycle: [a, b], campaign: 10, over: {uniform: [1, 9]}}}\n"
                "triggers:\n  - {when: v >= 1, do: [set: {arrived: time}]}\n"
                "  - {when: plan.regime == 0 and arrived > 0, do: [tally: {stay: time - arrived}]}");
    orr_figures stay = figures_between(env, 0, 300, "stay");
    ck_assert_double_gt(stay.count, 5);
    ck_assert_double_eq_tol(stay.min, 10, 1e-6);
    ck_assert_double_eq_tol(stay.max, 10, 1e-6);
}

START_TEST(words_are_chosen_by_their_weights) {
    enum { SEEDS = 400 };
    int firsts = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        g_autofree char *text = g_strdup_printf("seed: %d\ntemplates: {a: {variables: {v: 1}}, b: {}}\n"
                                                "units: [{id: X, template: {choice: {a: 1, b: 3}}}]",
                                                seed);
        g_autoptr(orr_spec) plain = expanded(text);
        firsts += node_at(plain, "environments/X/variables") != NULL;
    }
    ck_assert_double_eq_tol(firsts, SEEDS / 4.0, 4 * sqrt(SEEDS * 3 / 16.0));
}

START_TEST(histories_share_plans_and_faults_but_not_processes) {
    static const char text[] = "dt: 10\nfamily: {plants: 2, histories: 2}\n" HEATER
                               "variables: {v: 0, own: 0}\nregimes: {a: {v: 0}, b: {v: 1}}\n"
                               "plan:\n  production: {cycle: [a, b], campaign: {uniform: [50, 90]}}\n"
                               "  maintenance: [{task: stop, target: TIC-1, every: 200, jitter: 50, "
                               "duration: {uniform: [10, 90]}}]\n"
                               "faults: [{target: TT-1, every: 99, kinds: {sensor_bias: 1}, magnitude: "
                               "{sensor_bias: {normal: [0, 1]}}}]\n"
                               "equations: {all: v + TIC-1.mode + TT-1.bias.offset}\n"
                               "processes: {p: {start: 0, steps: [set: {own: 'uniform(0, 1)'}]}}";
    double all[4], own[4];
    for (unsigned run = 0; run < 4; run++) {
        g_autoptr(orr_env) env = started_run(text, run);
        all[run] = figures_between(env, 0, HOUR, "all").mean;
        own[run] = orr_env_read(env, "own");
    }
    ck_assert_double_eq(all[0], all[1]);
    ck_assert_double_eq(all[2], all[3]);
    ck_assert_double_ne(all[0], all[2]);
    ck_assert_double_ne(own[2], own[3]);
}

/* Half of the time constants are negative, and half of the gains cannot reach the setpoint. */
START_TEST(an_invalid_plant_is_drawn_again_for_all_its_histories) {
    g_autofree char *text =
        g_strconcat("family: {plants: 6, histories: 2}\n", _i % 2 ? "init: {burn_in: 10}\n" : "",
                    "units: [{id: TIC-1, template: temperature_loop, K: {uniform: [0.3, 0.9]}, tau: {choice: "
                    "[-1, 600]}}]",
                    NULL);
    g_autoptr(orr_env) first = started_run(text, 2 * (uint64_t)_i);
    g_autoptr(orr_env) second = started_run(text, 2 * (uint64_t)_i + 1);
    ck_assert_double_eq(value_at(first, 0, "TIC-1.tau"), 600);
    if (_i % 2 == 0)
        assert_at(first, 0, "TIC-1.cv", 80, 0.1);
    ck_assert_double_eq(value_at(first, 1, "TIC-1.K"), value_at(second, 1, "TIC-1.K"));
}

static void note_id(void *ids, const orr_trace *trace) {
    if (*trace->id)
        g_string_append_printf(ids, "%s@%g ", trace->id, trace->time);
}

START_TEST(the_log_shows_ids) {
    g_autoptr(orr_env) env = started(HEATER "regimes: {a: {TIC-1.sp: 70}, b: {TIC-1.sp: 75}}\n"
                                            "interventions: [{id: nudge, at: 1, target: TIC-1.sp, value: 2}, "
                                            "{id: bad, at: 2, target: TT-1, fault: sensor_bias}]\n"
                                            "plan:\n  production: {id: turn, cycle: [a, b], campaign: 5}\n"
                                            "  maintenance: [{id: once, task: clean, target: TIC-1, at: 3}, "
                                            "{id: often, task: clean, target: TIC-1, every: 4}]");
    g_autoptr(GString) ids = g_string_new(NULL);
    orr_env_set_tracer(env, note_id, ids);
    value_at(env, 8, "TT-1");
    ck_assert_str_eq(ids->str, "nudge@1 bad@2 once@3 often@4 turn@5 often@8 ");
    orr_env_set_tracer(env, NULL, NULL);
}

START_TEST(custom_operators_get_roles_and_loops) {
    g_autoptr(orr_spec) plain = expanded(
        "custom:\n  - {id: sp, op: schedule}\n  - {id: level, op: first_order, tau: 9, inputs: {u: LC}}\n"
        "  - {id: slow, op: lag, tau: 1, inputs: {u: level}}\n  - {id: LT, op: white_noise, std: 1, inputs: "
        "{u: slow}}\n"
        "  - {id: LC, op: pid, inputs: {pv: LT, sp: sp}}\n  - {id: own, op: lag, tau: 1, inputs: {u: sp}}\n"
        "labels: {own: {role: disturbance}}");
    static const char *const wanted[][3] = {{"sp", "setpoint", "LC"},          {"level", "true", "LC"},
                                            {"slow", "internal", "LC"},        {"LT", "measured", "LC"},
                                            {"LC", "controller_output", "LC"}, {"own", "disturbance"}};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        const orr_spec *label = orr_spec_get(orr_spec_get(plain, "labels"), wanted[i][0]);
        ck_assert_pstr_eq(orr_spec_text(orr_spec_get(label, "role")), wanted[i][1]);
        ck_assert_pstr_eq(orr_spec_text(orr_spec_get(label, "loop")), wanted[i][2]);
    }
}

#define SOURCE "source: {kind: ou, std: 1, tau: 1}"

static const refusal warnings[] = {
    {"exogenous: [{target: wind, " SOURCE "}]\nregimes: {a: {wind: 1}}\nplan: {start: a}",
     "w:1:22: nothing reads the source 'wind'"},
    {HEATER "exogenous: [{target: TIC-1.feed_temp, " SOURCE "}, {target: PT-5.true, " SOURCE
            ", measured: {tag: PT-5}}]",
     NULL},
    {HEATER "duration: 9\nplan: {maintenance: [{task: clean, target: TIC-1, at: [8, 9]}]}",
     "w:3:59: this event, at 9, does not come before the end of the run, at 9"},
    {"regimes: {a: {}, b: {}, c: {}}\nplan: {production: {campaign: 1, next: {a: {b: 1, c: 0}, c: {c: 1}}}}",
     "w:1:25: the plan never enters the regime 'c'"},
};

START_TEST(what_is_unlikely_to_be_meant_gets_a_warning) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(warnings[_i].text, "w", NULL);
    orr_spec_free(expanded(warnings[_i].text));
    g_autoptr(GError) found = orr_scenario_warnings(raw);
    ck_assert_pstr_eq(found ? found->message : NULL, warnings[_i].message);
}

START_TEST(a_source_is_set_by_its_whole_name) {
    g_autoptr(orr_spec) raw = orr_scenario_parse("custom: [{id: wind, op: bias, inputs: {u: wind.base}}]\n"
                                                 "exogenous: [{target: wind.base, source: {kind: constant}}]",
                                                 "", NULL);
    ck_assert(orr_scenario_set(raw, "wind.base=3", NULL));
    assert_text_at(raw, "exogenous/0/source/value", "3");
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("Homeostat's rules", &tests);
    add_each(tests, a_rule_gives_its_value, values);
    tcase_add_test(tests, a_campaign_begins_when_a_drawn_ramp_ends);
    tcase_add_test(tests, words_are_chosen_by_their_weights);
    tcase_add_test(tests, histories_share_plans_and_faults_but_not_processes);
    tcase_add_loop_test(tests, an_invalid_plant_is_drawn_again_for_all_its_histories, 0, 6);
    tcase_add_test(tests, the_log_shows_ids);
    tcase_add_test(tests, custom_operators_get_roles_and_loops);
    add_each(tests, what_is_unlikely_to_be_meant_gets_a_warning, warnings);
    tcase_add_test(tests, a_source_is_set_by_its_whole_name);
    return suite;
}
