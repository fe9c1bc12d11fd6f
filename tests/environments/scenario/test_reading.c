#include "helpers.h"

#include <stdio.h>

static const char *const spellings[] = {
    "duration: 1h\nvariables: {on: 1, y: inf}\n",
    "\ufeffduration: 1h\r\nvariables:\r\n  on: 1\r\n  y: .inf\r\n",
    "{\n\t\"duration\": \"1h\",\n\t\"variables\":{\"on\":1, \"y\": \"inf\"},\n\t\"dt\": null\n}",
    "\ufeff\n\t {\"duration\": \"1h\", \"variables\": {\"on\": !!int 1, \"y\": \"inf\"}}",
    "duration: 1h\r\n\t\r\nvariables:\n \t# two\n  on: 1\n  y: inf\n\t",
    "---\nduration: '1h' # long\nvariables: {<<: &both {on: 2, y: inf}, on: 1}\n---\n",
};

START_TEST(every_spelling_reads_the_same) {
    g_autoptr(orr_spec) wanted = orr_spec_new();
    orr_spec_set(wanted, "duration", "1h");
    orr_spec_add(wanted, "variables", "on", "1", "y", "inf", NULL);
    g_autoptr(orr_spec) plain = expanded(spellings[_i]);
    ck_assert(orr_spec_equal(plain, wanted));
}

START_TEST(text_and_names_are_read_as_written) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(
        " \n{\"note\": \"\\uD83D\\ude00 \\\\ud83d\\\\ude00\", variables: {null: 1, True: 2}}", "test.json",
        NULL);
    assert_text_at(raw, "note", "\U0001F600 \\ud83d\\ude00");
    assert_text_at(raw, "variables/null", "1");
    assert_text_at(raw, "variables/True", "2");
}

static const refusal mistakes[] = {
    {"", "empty"},
    {"- a", "a map of keys"},
    {"dt: 1\ndt: 2", "test.yaml:2:1: 'dt' is given twice, first on line 1"},
    {"dt: 1\n---\ndt: 2", "one scenario"},
    {"duration:\u00a01\nvariables:\n  a: 1", "no-break spaces"},
    {"variables:\n\ta: 1", "not tabs"},
    {"duration 3d\ndt: 1", "test.yaml:1:1: this runs on into line 2"},
    {"dt: 1\nduration 3d\nseed: 1", "test.yaml:2:1: a colon is missing"},
    {"note: \"open\ndt: 1\n", "test.yaml:1:7: this quote is not closed"},
    {"note: \"open\ndt: \"1\"\n", "test.yaml:1:7: this runs on into line 2; close its quote"},
    {"variables: {a: [1]\ndt: 1\n", "test.yaml:1:12: this bracket is not closed"},
    {"variables:\n  a: ! b", "write 'not'"},
    {"note: caf\xe9 au lait\n", "save the file as UTF-8"},
    {"note: \"a\\0b\"", "NUL"},
    {"dt: *nothing", "no anchor"},
    {"resources:\n  desk: {capacty: 2}", "test.yaml:2:10: unknown key 'capacty'; did you mean 'capacity'?"},
    {"resources: {desk: {capacity:2}}", "colon"},
    {"expect: [{kind: visible}]", "visible"},
    {"parameters: {a: uniform(1, 3), b: uniform(2, 3)}", "1:35: YAML split this at its comma; put quotes"},
    {"processes: {p: {steps: [wait: max(1, min(2, 3)), exit]}}", "\"max(1, min(2, 3))\""},
    {"sweep: {a: [max(1, 2), 3]}", "\"max(1, 2)\""},
    {"parameters: {a: 0,5}", "quote"},
    {"variables: [a, b]", "must be a map of names"},
    {"operators: {a: {op: clock}}", "must be a list"},
    {"operators: [{id: a}]", "'op' is missing"},
    {"stores: {s: {order: fofo}}", "did you mean 'fifo'?"},
    {"labels: {a: {hidden: maybe}}", "true or false"},
    {"library: process@2", "process@1"},
    {"parameters: {a: {normal: {mean: 1, std: 2}}}", "{mean: 1, sd: 2}"},
    {"lanes: 2\nruns: 3", "keep one"},
    {"output: {start: 01/02/2024}", "day or the month"},
    {"output: {start: '2024-01-31 08:00+25:00'}", "offset from UTC"},
    {"dt: 1\nduration: !!x\n", "test.yaml:2:11: YAML takes this for a tag"},
    {"duration: !!float\ndt: 1", "for a tag"},
    {"include: absent.yaml", "cannot read absent.yaml"},
};

START_TEST(mistakes_are_named) {
    assert_refused(&mistakes[_i]);
}

START_TEST(all_problems_come_at_once_and_once_each) {
    g_autofree char *message =
        problems_of("dt: 1\ndt: 2\nseeed: 1\nparameters: {a: max(1, 2)}\nprocesses: {p: {stepz: []}}");
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    ck_assert_msg(g_strv_length(lines) == 4, "%s", message);
}

START_TEST(what_is_right_survives_a_problem) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) raw = orr_scenario_parse("variables: {a: [1], b: 2}", "test.yaml", NULL);
    g_autoptr(orr_spec) plain = orr_scenario_expand(raw, &error);
    assert_error_says(error, "'a' must be");
    assert_text_at(plain, "variables/b", "2");
    ck_assert_ptr_null(node_at(plain, "variables/a"));
}

START_TEST(nesting_and_aliases_are_limited) {
    g_autofree char *deep = g_strnfill(100000, '[');
    assert_refused(&(refusal){deep, "limit"});
    g_autoptr(GString) laughs = g_string_new("k0: &k0 [a]\n");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(laughs, "k%d: &k%d [*k%d, *k%d]\n", i, i, i - 1, i - 1);
    assert_refused(&(refusal){laughs->str, "limit"});
}

START_TEST(distribution_maps_become_expressions) {
    g_autoptr(orr_spec) plain = expanded("parameters:\n"
                                         "  normal: {normal: {sd: 2, mean: 1h}}\n"
                                         "  pick: {choice: {1: 3, 2h: 1}}\n"
                                         "operators: [{id: s, op: sum, weights: [{loguniform: [1, 2]}]}]\n"
                                         "processes: {p: {steps: [wait: {choice: [1, 2]}]}}");
    assert_text_at(plain, "parameters/normal", "normal(1h, 2)");
    assert_text_at(plain, "parameters/pick", "discrete(1, 3, 2h, 1)");
    assert_text_at(plain, "operators/s/weights/0", "loguniform(1, 2)");
    assert_text_at(plain, "processes/p/steps/0/wait", "choice(1, 2)");
}

START_TEST(files_are_found_beside_their_namer_and_then_not_needed) {
    write_file("parts/common.yaml", "operators: [{id: now, op: clock}]\ntables: {t: data.csv}");
    write_file("parts/data.csv", "x,y\n0,1\n");
    write_file("parts/a.yaml", "include: common.yaml\nparameters: {a: 1, b: 1}\n"
                               "operators: [{id: u, op: constant, value: 1}]");
    write_file("parts/b.yaml", "include: common.yaml\nduration: 5");
    write_file("main.yaml", "include: [parts/a.yaml, parts/b.yaml]\nparameters: {b: 2}\n"
                            "operators: [{id: u, value: 3}]\ninit: {coarse: {model: parts/a.yaml}}");
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) raw = orr_scenario_read("main.yaml", &error);
    assert_no_error(error);
    ck_assert_int_eq(rename("parts", "gone"), 0);
    g_autoptr(orr_spec) plain = orr_scenario_expand(raw, &error);
    assert_no_error(error);
    assert_text_at(plain, "parameters/a", "1");
    assert_text_at(plain, "parameters/b", "2");
    assert_text_at(plain, "operators/u/value", "3");
    assert_text_at(plain, "init/coarse/model/operators/u/value", "1");
    ck_assert_uint_eq(orr_spec_length(node_at(plain, "operators")), 2);
    ck_assert_str_eq(orr_spec_place(node_at(plain, "duration")).file, "parts/b.yaml");
}

START_TEST(includes_neither_recur_nor_clash) {
    write_file("a.yaml", "environments: {inner: {include: ./b.yaml}}");
    write_file("b.yaml", "include: a.yaml");
    assert_refused(&(refusal){"include: a.yaml", "recursive"});
    write_file("one.yaml", "parameters: {k: 1}");
    write_file("two.yaml", "parameters: {k: 2}");
    assert_refused(&(refusal){"include: [one.yaml, two.yaml]", "'k' is also given by one.yaml"});
}

static const char settable[] = "lanes: 2\nparameters: {gain: 1}\nvariables: {stock: 0}\n"
                               "resources: {desk: {capacity: 1}}\n"
                               "operators: [{id: u, op: schedule}, {id: y, op: lag, tau: 1}]\n"
                               "environments: {a: {parameters: {k: 1}}, row: {count: 2, variables: {v: 0}}}\n"
                               "units: [{id: TIC-1, template: temperature_loop}]\n"
                               "exogenous: [{target: TIC-1.feed_temp, source: {kind: ou, std: 1, tau: 1}}]";

static const char *const settings[][2] = {
    {"gain", "parameters/gain"},
    {"stock", "variables/stock"},
    {"duration", "duration"},
    {"runs", "runs"},
    {"solver.rtol", "solver/rtol"},
    {"desk.capacity", "resources/desk/capacity"},
    {"resources.desk.capacity", "resources/desk/capacity"},
    {"u", "operators/u/value"},
    {"y.K", "operators/y/K"},
    {"a.k", "environments/a/parameters/k"},
    {"row[1].v", "environments/row[1]/variables/v"},
    {"TIC-1.Kc", "environments/TIC-1/parameters/Kc"},
    {"TIC-1.sp", "environments/TIC-1/operators/sp/value"},
    {"TIC-1.plant.K", "environments/TIC-1/operators/plant/K"},
    {"TIC-1.sensor.noise", "environments/TIC-1/environments/sensor/parameters/noise"},
    {"TIC-1.feed_temp.std", "operators/TIC-1.feed_temp/std"},
};

START_TEST(a_setting_reaches_its_place) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) raw = orr_scenario_parse(settable, "test.yaml", NULL);
    g_autofree char *assignment = g_strconcat(settings[_i][0], " = 7", NULL);
    orr_scenario_set(raw, assignment, &error);
    g_autoptr(orr_spec) plain = orr_scenario_expand(raw, &error);
    assert_no_error(error);
    assert_text_at(plain, settings[_i][1], "7");
}

static const refusal wrong_settings[] = {
    {"gian=1", "did you mean 'gain'?"},
    {"solver.rtl=1", "did you mean 'rtol'?"},
    {"a.nothing=1", "a.nothing"},
    {"parameters.new=1", "parameters.new"},
    {"gain", "NAME=VALUE"},
    {"gain=[1", "--set"},
};

START_TEST(a_wrong_setting_is_refused) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) raw = orr_scenario_parse(settable, "test.yaml", NULL);
    ck_assert(!orr_scenario_set(raw, wrong_settings[_i].text, &error));
    assert_error_says(error, wrong_settings[_i].message);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("reading scenarios", &tests);
    add_each(tests, every_spelling_reads_the_same, spellings);
    add_each(tests, mistakes_are_named, mistakes);
    tcase_add_test(tests, all_problems_come_at_once_and_once_each);
    tcase_add_test(tests, what_is_right_survives_a_problem);
    tcase_add_test(tests, text_and_names_are_read_as_written);
    tcase_add_test(tests, nesting_and_aliases_are_limited);
    tcase_add_test(tests, distribution_maps_become_expressions);
    tcase_add_test(tests, files_are_found_beside_their_namer_and_then_not_needed);
    tcase_add_test(tests, includes_neither_recur_nor_clash);
    add_each(tests, a_setting_reaches_its_place, settings);
    add_each(tests, a_wrong_setting_is_refused, wrong_settings);
    return suite;
}
