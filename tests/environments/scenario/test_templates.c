#include "helpers.h"

#include <orrery/describe.h>
#include <orrery/env.h>

#define TANK                                                                                                 \
    "templates:\n"                                                                                           \
    "  tank:\n"                                                                                              \
    "    parameters: {gain: 1}\n"                                                                            \
    "    ports: {feed: 5}\n"                                                                                 \
    "    operators: [{id: level, op: lag, K: gain, tau: 1, inputs: {u: feed}}]\n"

START_TEST(an_argument_is_read_in_the_scope_of_its_writer) {
    g_autoptr(orr_spec) plain = expanded(TANK "parameters: {gain: 2, feed: 3}\n"
                                              "units: [{id: a, template: tank, gain: gain * 2, feed: feed}]");
    assert_text_at(plain, "parameters/a.gain", "gain * 2");
    ck_assert_ptr_null(node_at(plain, "environments/a/parameters/gain"));
    assert_text_at(plain, "parameters/a.feed_default", "feed");
    assert_text_at(plain, "environments/a/operators/feed/value", "feed_default");
}

static const char *const written_in[][3] = {
    {"2*${n}", "n: 1+2", "2*3"},
    {"${n}h", "n: 1+2", "3h"},
    {"${n}^2", "n: -3", "(-3)^2"},
    {"1/${n}", "n: k + 1", "1/(k + 1)"},
    {"9-${n}", "n: k+1", "9-(k+1)"},
    {"${n} - ${n}", "n: 'uniform(0, 1)'", "a.option.n - a.option.n"},
    {"${span.1} * 2", "span: [0, 'normal(5, 1)']", "a.option.span.1 * 2"},
    {"${word} * 2", "word: k-j", "(k-j) * 2"},
    {"not ${word}", "word: k or j", "not (k or j)"},
    {"${word}", "word: exponential(5)", "exponential(5)"},
    {"AT-${word}.out", "word: 101-A", "AT-101-A.out"},
    {"AT-${word}", "word: 101-2", "AT-101-2"},
    {"k ${word} -1", "word: '>='", "k >= -1"},
};

START_TEST(an_option_is_written_in_as_one_value) {
    g_autofree char *text =
        g_strdup_printf("templates: {t: {options: {n: 1, span: [0, 1], word: ''}, variables: {v: '%s'}}}\n"
                        "units: [{id: a, template: t, %s}]",
                        written_in[_i][0], written_in[_i][1]);
    g_autoptr(orr_spec) plain = expanded(text);
    assert_text_at(plain, "environments/a/variables/v", written_in[_i][2]);
}

START_TEST(a_parameter_may_be_called_period) {
    g_autoptr(orr_spec) plain = expanded("templates: {wave: {parameters: {period: 1}}}\n"
                                         "units: [{id: a, template: wave, period: {uniform: [1, 2]}}]");
    ck_assert_ptr_null(node_at(plain, "environments/a/dt"));
}

START_TEST(a_parameter_may_be_called_count) {
    g_autoptr(orr_spec) plain =
        expanded("templates: {shop: {parameters: {count: 1}}, mall: {extends: shop}}\n"
                 "units: [{id: a, template: mall, count: 7}]");
    assert_text_at(plain, "environments/a/parameters/count", "7");
}

START_TEST(a_count_may_read_the_parameter_that_it_hides) {
    g_autoptr(orr_spec) plain = expanded(
        "parameters: {n: 2}\nenvironments: {a: {parameters: {n: n + 1}, environments: {b: {count: n}}}}");
    ck_assert_uint_eq(orr_spec_length(node_at(plain, "environments/a/environments")), 3);
}

START_TEST(null_leaves_an_option_alone) {
    g_autoptr(orr_spec) plain =
        expanded("units: [{id: FIC-1, template: flow_loop, sensor: null, span: null}]");
    assert_text_at(plain, "environments/FIC-1/environments/sensor/parameters/hi", "100");
}

START_TEST(a_file_is_laid_over_one_in_the_words_of_homeostat) {
    write_file("plant.yaml", "lanes: 2\ncustom: [{id: c, op: constant, value: 1}]");
    g_autoptr(orr_spec) plain = expanded("include: plant.yaml\nruns: 3\noperators: [{id: c, value: 2}]");
    assert_text_at(plain, "runs", "3");
    assert_text_at(plain, "operators/c/value", "2");
}

START_TEST(a_coarse_model_has_its_own_words) {
    g_autoptr(orr_spec) plain =
        expanded("init: {coarse: {model: {options: {n: 4}, variables: {v: '${n}'}}}}");
    assert_text_at(plain, "init/coarse/model/variables/v", "4");
}

START_TEST(an_array_is_chained_by_its_index) {
    g_autoptr(orr_spec) plain =
        expanded(TANK "parameters: {n: 3}\n"
                      "units:\n"
                      "  - {id: t, template: tank, count: n, gain: 1 + index,\n"
                      "     inputs: {feed: 't[index - 1].level'}, members: {0: {feed: 9}}}");
    ck_assert_uint_eq(orr_spec_length(node_at(plain, "environments")), 3);
    assert_text_at(plain, "environments/t[2]/parameters/index", "2");
    assert_text_at(plain, "environments/t[2]/parameters/gain", "1 + 2");
    assert_text_at(plain, "aliases/t[2].feed", "t[1].level");
    assert_text_at(plain, "environments/t[0]/operators/feed/value", "9");
    ck_assert_ptr_null(node_at(plain, "environments/t[1]/operators/feed"));
}

START_TEST(options_choose_parts_and_names) {
    g_autoptr(orr_spec) plain =
        expanded(TANK "  alarmed:\n"
                      "    extends: tank\n"
                      "    options: {alarm: false, limits: [0, 1]}\n"
                      "    operators: [{id: level, tau: 2}]\n"
                      "    parts:\n"
                      "      - when: {alarm: true}\n"
                      "        adds:\n"
                      "          equations: {high: 'level > ${limits.1}'}\n"
                      "          exports: {'LAH-${number}': high}\n"
                      "units:\n"
                      "  - {id: T-1, template: alarmed}\n"
                      "  - {id: T-2, template: alarmed, alarm: true, limits: [2, 8]}");
    assert_text_at(plain, "environments/T-1/operators/level/tau", "2");
    assert_text_at(plain, "environments/T-1/operators/level/K", "gain");
    ck_assert_ptr_null(node_at(plain, "environments/T-1/equations"));
    assert_text_at(plain, "environments/T-2/equations/high", "level > 8");
    assert_text_at(plain, "aliases/LAH-2", "T-2.high");
}

#define LOOP "units: [{id: FIC-1, template: flow_loop}]\n"

START_TEST(a_misspelt_sensor_is_one_problem) {
    g_autoptr(GError) error = NULL;
    size_t count = 0;
    ck_assert_ptr_null(
        orr_model_parse("units: [{id: TIC-1, template: temperature_loop, sensor: thermocuple}]\n"
                        "output: {signals: [TT-1]}",
                        &error));
    orr_error_problems(error, &count);
    ck_assert_uint_eq(count, 1);
}

#define WIRED LOOP "exogenous: [{target: p, source: {kind: ou}}, {target: FIC-1.pressure, from: p}]\n"

START_TEST(a_program_cannot_change_a_source_through_its_follower) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(
        TANK
        "variables: {p: 1}\nunits: [{id: a, template: tank, inputs: {feed: p}}, {id: b, template: tank}]",
        NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    ck_assert(!orr_env_change(env, &(orr_change){.target = "a.feed", .value = 2}, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "follows 'p'"));
    ck_assert_double_eq(orr_env_read(env, "p"), 1);
    ck_assert(orr_env_change(env, &(orr_change){.target = "b.feed", .value = 2}, NULL));
    ck_assert(orr_env_change(env, &(orr_change){.target = "p", .value = 2}, NULL));
}

static const char *const changes_of_followers[] = {
    WIRED "aliases: {q: FIC-1.pressure}\ntriggers: [{when: time > 1, do: [set: {q: 2}]}]",
    "units: [{id: FIC-1, template: flow_loop, inputs: {sp: p}}]\nvariables: {p: 1}\n"
    "processes: {a: {steps: [ramp: {target: FIC-1.sp, to: 1, over: 1}]}}",
    TANK "variables: {p: 1, i: 0}\nunits: [{id: a, template: tank, count: 2, inputs: {feed: p}}]\n"
         "processes: {x: {steps: [set: {'a[i].feed': 2}]}}",
};

START_TEST(a_step_cannot_change_a_source_through_its_follower) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_model_parse(changes_of_followers[_i], &error));
    ck_assert_msg(strstr(error->message, "follows 'p'"), "%s", error->message);
}

static const refusal mistakes[] = {
    {"units: [{id: FIC-1, template: flow_loop, period: {choice: [1, 2]}}]", "shapes the model"},
    {"units: [{id: FIC-1, template: flow_loop, span: 200}]", "'span' must be a list"},
    {LOOP "exogenous: [{target: FIC-1.plant.K, source: {kind: constant}}]", "has no port 'plant.K'"},
    {LOOP "exogenous: [{target: FIC-1.mode, from: m}]\nplan: {maintenance: [{task: stop, target: FIC-1, at: "
          "1, duration: 1}]}",
     "'mode' cannot be changed, as it follows 'm'"},
    {WIRED "interventions: [{at: 1, target: FIC-1.pressure, value: 2}]", "follows 'p'"},
    {WIRED "regimes: {a: {FIC-1.pressure: 2}}", "follows 'p'"},
    {LOOP "interventions: [{at: 1, target: FV-1, fault: sensor_bias}]", "does not apply to 'FV-1'"},
    {LOOP "interventions: [{at: 1, target: FV-1, fault: valve_stuck, over: 9}]", "remove 'over'"},
    {LOOP "interventions: [{at: 1, target: FT-1, fault: sensor_drift, profile: step, over: 9}]",
     "remove 'over'"},
    {LOOP "interventions: [{at: 1, target: FIC-1.mode, value: MAN, over: 9}]", "cannot be ramped"},
    {LOOP "exogenous: [{target: FT-1.fitted, from: FT-1}]", "no port 'FT-1.fitted'"},
    {LOOP "exogenous: [{target: copy, from: FT-1}]", "'from' needs a port"},
    {LOOP "exogenous: [{target: FIC-2.pressure, source: {kind: constant}}]", "did you mean 'FIC-1'?"},
    {"runs: 2\nunits: [{id: a, template: {choice: [mixer, reactor]}}]", "all runs share one 'template'"},
    {"units: [{id: a, template: {choice: {mixer: 0}}}]", "at least one weight"},
    {"units: [{id: m, template: mixer, count: 2}]\nexogenous: [{target: m.flow_a, source: {kind: constant}}]",
     "'m' is an array"},
    {"custom: [{id: d, op: ou}]\naliases: {outer: d}\n"
     "environments: {a: {custom: [{id: d, op: ou}], interventions: [{at: 0, target: outer, value: 9}]}}",
     "an outer 'd'"},
    {"parameters: {v: 1}\naliases: {s: a.s}\nregimes: {x: {s: v}}\nplan: {start: x}\n"
     "environments: {a: {variables: {s: 0}, regimes: {x: {s: 2 * v}}}}",
     "sets this too"},
    {"templates: {a: {units: [{id: x, template: b}]}, b: {units: [{id: y, template: a}]}}\n"
     "units: [{id: top, template: a}]",
     "'a' is recursive"},
    {"templates: {a: {extends: b}, b: {extends: a}}\nunits: [{id: top, template: a}]", "recursive"},
    {"templates: {a: {extends: a}}\nunits: [{id: top, template: a}]", "recursive"},
    {"templates: {a: {parts: [{when: 1, adds: {extends: a}}]}}\nunits: [{id: top, template: a}]",
     "recursive"},
    {"parameters: {n: 'uniform(6, 7)'}\nparts: [{when: n > 5, adds: {}, otherwise: {}}]",
     "'n > 5' shapes the model"},
    {"parts: [{when: typo > 0, adds: {}, otherwise: {}}]", "'typo > 0' shapes the model"},
    {"regimes: {a: {}}\nplan: {production: {cycle: [a], campaign: [1, 2]}}", "more campaigns than regimes"},
    {"units: [{id: R-1, template: cstr}]", "no template or sensor 'cstr'"},
    {"units: [{id: FIC-1, template: flow_loop, sensor: thermocuple}]", "did you mean 'thermocouple'?"},
    {"units: [{id: FIC-1, template: flow_loop, tuning: smic}]", "did you mean 'simc'?"},
    {"units: [{id: FIC-1, template: flow_loop, span: 100}]", "test.yaml:1:"},
    {TANK "units: [{id: a, template: tank, gian: 2}]", "did you mean 'gain'?"},
    {TANK "units: [{id: a, template: tank, inputs: {fed: x}}]", "no port 'fed'"},
    {TANK "units: [{id: a, template: tank}, {id: a, template: tank}]", "two units"},
    {TANK "units: [{id: a, template: tank, count: 2, members: {2: {gain: 1}}}]", "no member [2]"},
    {"environments: {a: {count: 1.5}}", "whole number"},
    {"environments: {a: {count: 1e12}}", "limit"},
    {"parameters: {n: poisson(2)}\nenvironments: {a: {count: n}}", "not drawn"},
    {"parameters: {n: n + n}\nenvironments: {a: {count: n}}", "shapes the model"},
    {"exogenous: ['${']", "must be a map"},
    {"units: ['${x}']", "placeholder"},
    {TANK "units: [{id: a, template: tank, exogenous: [1]}]", "must be a map"},
    {"note: ${nothing}", "neither an option"},
    {"units: [{id: TIC-1, template: flow_loop}, {id: E-1, template: heat_exchanger}]",
     "'TT-1' is defined twice"},
    {LOOP "exogenous: [{target: FIC-1.presure, from: x}]", "did you mean 'pressure'?"},
    {LOOP "exogenous: [{target: FIC-2.pressure, from: x}]", "did you mean 'FIC-1'?"},
    {LOOP "interventions: [{at: 0, target: FIC-1, fault: fouling}]", "'fouling' does not apply to 'FIC-1'"},
    {LOOP "interventions: [{at: 0, target: FIC-1, fault: sensor_bias, profile: ramp}]", "needs 'over'"},
    {LOOP "plan: {maintenance: [{task: clean, target: FIC-1, at: 0}]}", "does not apply"},
    {LOOP "plan: {maintenance: [{task: stop, target: FIC-1, at: 0}]}", "needs 'duration'"},
    {LOOP "plan: {maintenance: [{task: calibrate, target: FT-2, at: 0}]}", "no unit or tag 'FT-2'"},
    {LOOP "degradation: [{target: FIC-1, kind: valve_wear}]", "needs a 'rate'"},
    {LOOP "degradation: [{target: FIC-1, kind: valve_wear, rate: 1, t_ref: 1}]", "takes no 't_ref'"},
    {"regimes: {low: {}}\nplan: {start: lwo}", "did you mean 'low'?"},
    {"regimes: {a: {}, b: {}}\nplan: {production: {cycle: [a, b], campaign: {a: 1}}}",
     "'b' needs a 'campaign'"},
    {"regimes: {a: {}}\nplan: {production: {next: {a: {a: 0}}, campaign: 1}}", "above 0"},
    {"family: {plants: 2}\nruns: 3", "keep only one"},
};

START_TEST(mistakes_are_named) {
    assert_refused(&mistakes[_i]);
}

static const char *const templates[] = {"flow_loop", "level_loop", "temperature_loop", "heat_exchanger",
                                        "mixer",     "reactor",    "online_analyzer"};

START_TEST(a_printed_template_is_the_built_in_one) {
    g_autofree char *printed = orr_describe(templates[_i], NULL);
    g_autofree char *unit = g_strdup_printf("units: [{id: XIC-1, template: %s}]\n", templates[_i]);
    g_autofree char *both = g_strconcat(unit, printed, NULL);
    g_autoptr(orr_spec) built_in = expanded(unit);
    g_autoptr(orr_spec) copied = expanded(both);
    ck_assert(orr_spec_equal(built_in, copied));
}

START_TEST(a_plain_description_expands_to_itself) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) plain =
        expanded(LOOP "regimes: {normal: {FIC-1.sp: 40}, high: {FIC-1.sp: {uniform: [50, 60]}}}\n"
                      "plan: {production: {next: {normal: {high: 1}}, campaign: {normal: 1d}}}\n"
                      "faults: [{target: FT-1, every: 1d, kinds: {sensor_bias: 1}}]\n"
                      "tables: {t: {rows: [[0, 1], [1h, 2]]}}");
    g_autoptr(orr_spec) again = orr_scenario_expand(plain, &error);
    assert_no_error(error);
    ck_assert(orr_spec_equal(plain, again));
}

START_TEST(ten_thousand_children_expand) {
    g_autoptr(orr_spec) plain = expanded(TANK "units: [{id: t, template: tank, count: 10000, gain: index}]");
    assert_text_at(plain, "environments/t[9999]/parameters/gain", "9999");
}

static const char *const described[][2] = {
    {NULL, "distributions"},
    {"keys", "interventions"},
    {"operators", "fopdt"},
    {"pid", "Ti"},
    {"steps", "task"},
    {"request", "preempt"},
    {"functions", "sqrt(x)"},
    {"normal", "normal(mean, sd)"},
    {"templates", "heat_exchanger"},
    {"sensors", "radar_level"},
    {"faults", "replace_valve"},
    {"fouling", "magnitude 0.7"},
};

START_TEST(the_vocabulary_is_described) {
    g_autofree char *text = orr_describe(described[_i][0], NULL);
    ck_assert_ptr_nonnull(strstr(text, described[_i][1]));
}

START_TEST(an_unknown_topic_gets_the_nearest) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_describe("fodpt", &error));
    assert_error_says(error, "did you mean 'fopdt'?");
}

START_TEST(the_schema_is_json_with_every_key) {
    g_autofree char *json = orr_describe_schema();
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) schema = orr_scenario_parse(json, "schema.json", &error);
    assert_no_error(error);
    for (const orr_key *key = orr_scenario_keys(); key->name; key++)
        ck_assert_ptr_nonnull(orr_spec_get(orr_spec_get(schema, "properties"), key->name));
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("templates", &tests);
    tcase_add_test(tests, an_argument_is_read_in_the_scope_of_its_writer);
    add_each(tests, an_option_is_written_in_as_one_value, written_in);
    tcase_add_test(tests, a_parameter_may_be_called_period);
    tcase_add_test(tests, a_parameter_may_be_called_count);
    tcase_add_test(tests, a_count_may_read_the_parameter_that_it_hides);
    tcase_add_test(tests, null_leaves_an_option_alone);
    tcase_add_test(tests, a_file_is_laid_over_one_in_the_words_of_homeostat);
    tcase_add_test(tests, a_coarse_model_has_its_own_words);
    tcase_add_test(tests, an_array_is_chained_by_its_index);
    tcase_add_test(tests, options_choose_parts_and_names);
    tcase_add_test(tests, a_misspelt_sensor_is_one_problem);
    tcase_add_test(tests, a_program_cannot_change_a_source_through_its_follower);
    add_each(tests, a_step_cannot_change_a_source_through_its_follower, changes_of_followers);
    add_each(tests, mistakes_are_named, mistakes);
    add_each(tests, a_printed_template_is_the_built_in_one, templates);
    tcase_add_test(tests, a_plain_description_expands_to_itself);
    tcase_add_test(tests, ten_thousand_children_expand);
    add_each(tests, the_vocabulary_is_described, described);
    tcase_add_test(tests, an_unknown_topic_gets_the_nearest);
    tcase_add_test(tests, the_schema_is_json_with_every_key);
    return suite;
}
