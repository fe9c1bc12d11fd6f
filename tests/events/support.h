/* What the tests of events/ share. */
#pragma once

#include "tests/suite.h"
#include <orrery/orrery.h>
#include <string.h>

static inline void run(orr_env *env, double until) {
    g_autoptr(GError) error = NULL;
    orr_env_run(env, until, &error);
    assert_no_error(error);
}

static inline void assert_run_fails(orr_env *env, orr_error_code code, const char *part) {
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(orr_env_run(env, INFINITY, &error), ORR_RUN_FAILED);
    assert_error_says(error, part);
    ck_assert_int_eq(error->code, code);
}

static inline orr_figures figures(orr_env *env, const char *name) {
    return orr_variable_figures(env, orr_variable_find(env, name));
}

/* A story is what a model logged with note(), as "who@time" words. */
static inline void add_to_story(void *story, const orr_trace *trace) {
    if (g_str_equal(trace->kind, "note"))
        g_string_append_printf(story, "%s%s@%g", ((GString *)story)->len ? " " : "", trace->text,
                               trace->time);
}

#define note(...)                                                                                            \
    do {                                                                                                     \
        char text[64];                                                                                       \
        g_snprintf(text, sizeof text, __VA_ARGS__);                                                          \
        orr_env_log(env, "note", NULL, NAN, text);                                                           \
    } while (0)

/* Runs until nothing is left to happen. */
static inline void assert_story(orr_env *env, const char *expected) {
    g_autoptr(GString) story = g_string_new(NULL);
    orr_env_set_tracer(env, add_to_story, story);
    run(env, INFINITY);
    orr_env_set_tracer(env, NULL, NULL);
    ck_assert_str_eq(story->str, expected);
}
