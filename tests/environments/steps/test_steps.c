/* Every step, through scenario text. The .yaml files here hold several scenarios each, with the figures that
 * were worked out for them in comments. */
#include "tests/suite.h"
#include <glib/gstdio.h>
#include <orrery/env.h>
#include <orrery/events.h>
#include <orrery/snapshot.h>

static orr_env *start(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(text, &error);
    orr_env *env = model ? orr_env_start(model, NULL, &error) : NULL;
    ck_assert_msg(env, "%s\n%s", error ? error->message : "", text);
    return env;
}

static void run(orr_env *env, double until) {
    g_autoptr(GError) error = NULL;
    orr_env_run(env, until, &error);
    assert_no_error(error);
}

static double figure(orr_env *env, const char *path) {
    const char *statistic = strrchr(path, '.');
    if (!statistic)
        return orr_env_time(env);
    g_autofree char *name = g_strndup(path, statistic - path);
    orr_figures figures;
    ck_assert_msg(orr_env_figures(env, name, &figures), "no figures for %s", name);
    const char *const names[] = {".final", ".count", ".mean", ".min", ".max"};
    const double values[] = {figures.final, figures.count, figures.mean, figures.min, figures.max};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(statistic, names[i]))
            return values[i];
    return NAN;
}

static void check_figures(orr_env *env, const char *text) {
    for (const char *line = text; (line = strstr(line, "# expect: ")); line++) {
        g_autofree char *claim = g_strndup(line, strcspn(line, "\n"));
        g_auto(GStrv) words = g_strsplit(claim, " ", 0);
        double value = figure(env, words[2]), tolerance = words[5] ? g_ascii_strtod(words[6], NULL) : 1e-12;
        ck_assert_msg(fabs(value - g_ascii_strtod(words[4], NULL)) <= tolerance,
                      "%s, but it is %.17g, in\n%.200s", claim, value, text);
    }
}

static orr_env *restored(orr_env *env) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    orr_env *copy = orr_env_save(env, path, &error) ? orr_env_restore(path, NULL, &error) : NULL;
    g_unlink(path);
    orr_env_free(env);
    assert_no_error(error);
    return copy;
}

/* Each scenario is also saved and restored at times throughout, which resumes every kind of wait. */
static void check_scenarios(const char *file) {
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "tests", "environments", "steps", file, NULL);
    g_autofree char *contents = NULL;
    ck_assert(g_file_get_contents(path, &contents, NULL, NULL));
    g_auto(GStrv) scenarios = g_strsplit(contents, "---\n", 0);
    for (char **text = scenarios; *text; text++) {
        g_autoptr(orr_env) whole = start(*text), pieced = start(*text);
        run(whole, INFINITY);
        check_figures(whole, *text);
        for (int half = 1; half < 2 * MIN(orr_env_time(whole), 20); half++) {
            run(pieced, half / 2.0);
            pieced = restored(pieced);
        }
        run(pieced, INFINITY);
        check_figures(pieced, *text);
    }
}

START_TEST(flow_and_values) {
    check_scenarios("flow.yaml");
}

START_TEST(waits_and_other_processes) {
    check_scenarios("waits.yaml");
}

START_TEST(resources_stores_and_tanks) {
    check_scenarios("stocks.yaml");
}

/* The step is on line 7. */
static char *scenario_with(const char *step) {
    return g_strdup_printf("resources: {r: {capacity: 1}}\nstores: {s: {}}\ntanks: {t: {}}\n"
                           "processes:\n  p:\n    start: 2\n    steps: [%s]\n    locals: {count: 0}\n",
                           step);
}

START_TEST(a_miswritten_step_is_explained) {
    const char *const examples[][2] = {
        {"wiat: 1", "did you mean 'wait'"},
        {"exti", "did you mean 'exit'"},
        {"wait: uniform(1, 2)", "quot"},
        {"{wait: 1, release: r}", "start each step"},
        {"if: 1", "needs 'then'"},
        {"while: 1", "needs 'do'"},
        {"else: []", "step before"},
        {"{wait: 1, timeout: 2}", "'timeout' does not go with"},
        {"{request: r, else: []}", "add a 'timeout'"},
        {"request: {units: 1}", "needs 'resource' or 'any' or 'all'"},
        {"request: {resource: r, any: [r]}", "'any' does not go with 'resource'"},
        {"request: {any: []}", "at least one"},
        {"request: s", "'s' is a store"},
        {"stop: time > 3", "'stop' cannot be"},
        {"set: {self: 1}", "cannot be assigned"},
        {"set: {remaining: 1}", "remaining"},
        {"spawn: {process: p, with: {cuont: 1}}", "did you mean 'count'"},
        {"put: {store: s, value: {mass: 1}}", "no field 'mass'"},
        {"put: {tank: t}", "needs 'amount'"},
        {"ramp: {target: count, to: 1, over: 1}", "a local cannot be ramped"},
        {"until: time > exponential(1)", "drawn"},
        {"work: {rates: {count: exponential(1)}}", "drawn"}};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = scenario_with(examples[i][0]);
        ck_assert_msg(!orr_model_parse(text, &error), "%s", text);
        assert_error_says(error, examples[i][1]);
        assert_error_says(error, ":7:");
    }
}

START_TEST(a_failed_step_names_its_line_process_and_time) {
    const char *const steps[] = {"wait: time - 3",
                                 "wait: sqrt(-time)",
                                 "wait: exponential(-time)",
                                 "{repeat: -1, do: []}",
                                 "release: r",
                                 "interrupt: {instance: 0.5}",
                                 "loop: []",
                                 "loop: [wait: 0]"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = scenario_with(steps[i]);
        g_autoptr(orr_env) env = start(text);
        ck_assert_msg(orr_env_run(env, 10, &error) == ORR_RUN_FAILED, "%s", text);
        assert_error_says(error, ":7:");
        assert_error_says(error, "'p'");
        assert_error_says(error, "time 2");
    }
}

START_TEST(other_draws_change_no_number) {
    const char *drawer =
        "  p: {start: 0, steps: [wait: exponential(1), tally: {a: exponential(1), b: time}]}\n";
    const char *other = "  q: {start: 0, steps: [tally: {c: exponential(1)}]}\n";
    g_autofree char *alone = g_strconcat("processes:\n", drawer, NULL);
    g_autofree char *together = g_strconcat("processes:\n", other, drawer, NULL);
    g_autoptr(orr_env) first = start(alone), second = start(together);
    run(first, INFINITY);
    run(second, INFINITY);
    ck_assert_double_eq(figure(first, "a.mean"), figure(second, "a.mean"));
    ck_assert_double_eq(figure(first, "b.mean"), figure(second, "b.mean"));
    ck_assert_double_ne(figure(second, "a.mean"), figure(second, "b.mean"));
    ck_assert_double_ne(figure(second, "b.mean"), figure(second, "c.mean"));
}

Suite *test_suite(void) {
    return SUITE_OF("steps", flow_and_values, waits_and_other_processes, resources_stores_and_tanks,
                    a_miswritten_step_is_explained, a_failed_step_names_its_line_process_and_time,
                    other_draws_change_no_number);
}
