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

START_TEST(calls_and_breaks) {
    check_scenarios("calls.yaml");
}

START_TEST(ranks_overtaking_and_batches) {
    check_scenarios("dispatching.yaml");
}

START_TEST(failures_and_shares) {
    check_scenarios("failures.yaml");
}

START_TEST(failures_and_shifts_that_wake_nobody_let_a_run_go_dry) {
    check_scenarios("idle.yaml");
}

START_TEST(equations_that_change_only_at_events) {
    check_scenarios("equations.yaml");
}

START_TEST(an_equation_whose_index_names_nothing_fails_the_run) {
    const char *const endings[] = {"", ", wait: 1, set: {g: 0}"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text =
            g_strdup_printf("duration: 9\nparameters: {w: {over: {i: 2}, value: [1, 2]}}\n"
                            "variables: {g: 0}\nequations: {twice: 2 * g, weight: 'w[g]'}\n"
                            "processes: {p: {start: 2, steps: [wait: 1, set: {g: 2}%s]}}\n",
                            endings[i]);
        g_autoptr(orr_env) env = start(text);
        ck_assert_int_eq(orr_env_run(env, INFINITY, &error), ORR_RUN_FAILED);
        assert_error_says(error, ":4:");
        assert_error_says(error, "at time 3: 'weight'");
    }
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
        {"break", "must be inside"},
        {"call: p", "calls itself"},
        {"call: r", "'r' is a resource"},
        {"get: {tank: t, amount: 1, count: 2}", "'count' does not go with"},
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
                                 "release: {resource: r, to: self}",
                                 "get: {store: s, count: 1.5}",
                                 "put: s, put: s, get: {store: s, rank: sqrt(-time)}",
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

START_TEST(a_stream_or_a_call_keeps_its_numbers_when_steps_are_inserted) {
    double drawn[2][4];
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *text = g_strdup_printf(
            "processes:\n  q: {steps: [tally: {c: exponential(1)}]}\n  p:\n    start: 0\n    steps:\n%s"
            "      - {tally: {a: exponential(1)}, stream: size}\n"
            "      - {repeat: 1, do: [tally: {b: exponential(1)}], stream: round}\n"
            "      - call: q\n      - tally: {d: exponential(1)}\n",
            i ? "      - wait: {for: exponential(1), stream: pause}\n" : "");
        g_autoptr(orr_env) env = start(text);
        run(env, INFINITY);
        for (size_t k = 0; k < 4; k++)
            drawn[i][k] = figure(env, (const char *[]){"a.mean", "b.mean", "c.mean", "d.mean"}[k]);
    }
    for (size_t k = 0; k < 4; k++)
        ck_assert_int_eq(drawn[0][k] == drawn[1][k], k < 3);
}

START_TEST(calls_that_multiply_are_refused) {
    g_autoptr(GString) text = g_string_new("processes:\n");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(text, "  p%d: {steps: [call: p%d, call: p%d]}\n", i, i + 1, i + 1);
    g_string_append(text, "  p60: {steps: [wait: 1]}\n");
    g_autoptr(GError) error = NULL;
    ck_assert(!orr_model_parse(text->str, &error));
    assert_error_says(error, "past the limit");
}

Suite *test_suite(void) {
    return SUITE_OF("steps", flow_and_values, waits_and_other_processes, resources_stores_and_tanks,
                    a_miswritten_step_is_explained, a_failed_step_names_its_line_process_and_time,
                    other_draws_change_no_number, calls_and_breaks, ranks_overtaking_and_batches,
                    failures_and_shares, a_stream_or_a_call_keeps_its_numbers_when_steps_are_inserted,
                    calls_that_multiply_are_refused, failures_and_shifts_that_wake_nobody_let_a_run_go_dry,
                    equations_that_change_only_at_events,
                    an_equation_whose_index_names_nothing_fails_the_run);
}
