/* Names, scopes and the problems that compiling reports. */
#include "tests/environments/models.h"

START_TEST(names_are_found_outwards_and_reach_down) {
    g_autoptr(orr_env) env = start_text("parameters: {late: early + inner.gain, early: 1, gain: 10}\n"
                                        "aliases: {shortcut: inner.x}\n"
                                        "environments:\n"
                                        "  inner:\n"
                                        "    parameters: {gain: 2 * gain}\n"
                                        "    variables: {x: gain + early, y: x + 1}\n");
    ck_assert_double_eq(orr_env_read(env, "late"), 21);
    ck_assert_double_eq(orr_env_read(env, "shortcut"), 21);
    ck_assert_double_eq(orr_env_read(orr_env_child(env, "inner"), "y"), 22);
}
END_TEST

START_TEST(a_step_reads_the_element_of_the_nearest_array) {
    g_autoptr(orr_env) env = start_text(
        "variables: {i: 2, outer: 0, beyond: 0}\n"
        "processes: {p: {start: 2, steps: [set: {outer: 'r[i].x + r[i - 1].twice',\n"
        "                                        beyond: 'if(i < 2, r[i + 1].x, -1)'}]}}\n"
        "environments:\n"
        "  r: {count: 3, continuous: {x: {initial: 0, rate: index}}, equations: {twice: 2 * x}}\n"
        "  inner:\n"
        "    variables: {seen: 0}\n"
        "    environments: {r: {count: 3, variables: {x: 10 * index}}}\n"
        "    processes: {p: {start: 2, steps: [set: {'r[i].x': 'r[i].x + 1'}, set: {seen: 'r[2].x'}]}}\n");
    ck_assert(orr_env_run(env, 3, NULL));
    ck_assert_double_eq_tol(orr_env_read(env, "outer"), 2 * 2 + 2 * (1 * 2), 1e-9);
    ck_assert_double_eq(orr_env_read(env, "beyond"), -1);
    ck_assert_double_eq(orr_env_read(env, "inner.seen"), 21);
}
END_TEST

#define CHAIN(last)                                                                                          \
    "environments: {c: {count: 3000, parameters: {left: 'if(index < 2999, c[index + 1].left + 1, " last      \
    ")'}}}"

START_TEST(definitions_may_come_in_any_order) {
    g_autoptr(orr_env) env = start_text(CHAIN("0"));
    ck_assert_double_eq(orr_env_read(env, "c[0].left"), 2999);
}
END_TEST

START_TEST(a_table_can_repeat) {
    g_autoptr(orr_env) env = start_text("tables: {day: {rows: [[0, 1], [12, 5]], x_unit: 1h, repeat: 1d}}\n"
                                        "parameters: {rising: day(3d + 3h), falling: day(3d + 15h)}");
    ck_assert_double_eq_tol(orr_env_read(env, "rising"), 2, 1e-12);
    ck_assert_double_eq_tol(orr_env_read(env, "falling"), 4, 1e-12);
}
END_TEST

START_TEST(adding_a_part_changes_no_draw) {
    const char *common = "variables: {x: 'uniform(0, 1)'}\nparameters:\n  a: normal(0, 1)\n";
    g_autofree char *more =
        g_strconcat(common, "  b: normal(0, 1)\nenvironments: {c: {variables: {x: 'uniform(0, 1)'}}}", NULL);
    g_autoptr(orr_env) few = start_text(common);
    g_autoptr(orr_env) many = start_text(more);
    ck_assert_double_eq(orr_env_read(few, "a"), orr_env_read(many, "a"));
    ck_assert_double_eq(orr_env_read(few, "x"), orr_env_read(many, "x"));
    ck_assert_double_ne(orr_env_read(many, "a"), orr_env_read(many, "b"));
    ck_assert_double_ne(orr_env_read(many, "x"), orr_env_read(many, "c.x"));
}
END_TEST

static const struct {
    const char *text, *problem;
} mistakes[] = {
    {"parameters: {a: b, b: a}", "in terms of itself"},
    {CHAIN("c[2900].left"), "in terms of itself"},
    {"equations: {a: a + 1}", "in terms of itself"},
    {"parameters: {a: x}\nvariables: {x: 1}", "scenario:1:17: this is worked out once"},
    {"variables: {a: b, b: 1}", "'b' has no value yet"},
    {"variables: {x: 1}\nresources: {x: {}}", "scenario:2:13: the name 'x' is taken by a variable"},
    {"tables: {t: {x: [1, 2]}}\nequations: {a: t(time)}", "it has no y"},
    {"variables: {i: 0}\nenvironments: {r: {count: 2, variables: {temp: 1}}}\n"
     "processes: {p: {steps: [wait: 'r[i].tmp']}}",
     "unknown name 'r[0].tmp'; did you mean 'r[0].temp'?"},
    {"variables: {time: 1}", "cannot be called 'time'"},
    {"variables: {speed: 1}\nequations: {x: sped}", "did you mean 'speed'?"},
    {"environments: {a: {variables: {x: 1}}}\nequations: {y: x}", "did you mean 'a.x'?"},
    {"resources: {desk: {}}\nequations: {x: desk + 1}", "'desk' is a resource"},
    {"aliases: {a: b, b: a}", "scenario:1:"},
    {"duration: -1", "0 or more"},
    {"duration: 10\nwarmup: 10", "must end before the duration"},
    {"runs: 3\nnoise_keys: [0, 0]", "give one for each run"},
    {"environments: {a: {duration: 5}}", "give it at the top level"},
    {"dt: 2\noperators: [{id: a, op: clock}]\nenvironments: {b: {dt: 3, operators: [{id: a, op: clock}]}}",
     "not a multiple"},
    {"operators: [{id: a, op: clock}]\ninterventions: [{at: 1, target: a, value: 1}]", "only a schedule's"},
    {"variables: {x: 1}\ninterventions: [{at: 1, target: x, value: 1, profile: ramp}]", "add 'over'"},
    {"variables: {x: 1}\nruns: 2\ninterventions: [{at: 1, target: x, value: 1, lanes: [2]}]", "no run 2"},
    {"operators: [{id: a, op: expression, value: 'time + normal(0, 1)'}]", "white_noise"},
    {"resources: {r: {schedule: [[1, 2, 3]]}}", "list of pairs"},
    {"resources: {r: {capacity: -1}}", "scenario:1:"},
    {"output: {signals: [nothing]}", "unknown name 'nothing'"},
    {"processes: {p: {count: 2, steps: [wait: 1]}}", "add 'start: 0'"},
};

START_TEST(each_mistake_is_named) {
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(orr_model_parse(mistakes[i].text, &error));
        assert_error_says(error, mistakes[i].problem);
    }
}
END_TEST

START_TEST(all_problems_are_reported_at_once) {
    g_autoptr(GError) error = NULL;
    orr_model_parse("duraton: 5\n"
                    "variables: {x: y}\n"
                    "operators: [{id: a, op: lag, tau: 1, inputs: {u: b}}]\n"
                    "processes: {p: {steps: [request: r]}}\n",
                    &error);
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    ck_assert_msg(count == 4, "%s", error->message);
    unsigned lines = 0;
    for (size_t i = 0; i < count; i++)
        lines |= 1U << problems[i].place.line;
    ck_assert_uint_eq(lines, 0x1e);
}
END_TEST

static void note_causes(const orr_quantity *quantity, void *text) {
    g_autofree char *causes = g_strjoinv(" ", (char **)quantity->causes);
    g_string_append_printf(text, "%s[%s]<-%s;", quantity->name, quantity->unit ? quantity->unit : "", causes);
}

START_TEST(quantities_say_what_they_read) {
    g_autoptr(orr_model) model =
        orr_model_parse("variables: {x: 1}\nlabels: {x: {unit: kg}}\n"
                        "operators: [{id: y, op: lag, tau: 1, unit: m, inputs: {u: x}}]\n",
                        NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    orr_model_each_quantity(model, note_causes, text);
    ck_assert_str_eq(text->str, "x[kg]<-;y[m]<-x;");
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("compile", names_are_found_outwards_and_reach_down, adding_a_part_changes_no_draw,
                    a_table_can_repeat, definitions_may_come_in_any_order,
                    a_step_reads_the_element_of_the_nearest_array, each_mistake_is_named,
                    all_problems_are_reported_at_once, quantities_say_what_they_read);
}
