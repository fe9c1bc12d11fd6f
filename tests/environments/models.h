/* Starting and running scenario text in tests. */
#pragma once

#include "tests/suite.h"

#include <orrery/orrery.h>

static inline orr_env *start_text(const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(text, &error);
    assert_no_error(error);
    orr_env *env = orr_env_start(model, &(orr_env_options){.keep_rows = true}, &error);
    assert_no_error(error);
    return env;
}

static inline orr_run_status run_until(orr_env *env, double until) {
    g_autoptr(GError) error = NULL;
    orr_run_status status = orr_env_run(env, until, &error);
    assert_no_error(error);
    return status;
}

static inline orr_env *run_text(const char *text) {
    orr_env *env = start_text(text);
    run_until(env, INFINITY);
    return env;
}

static inline orr_figures figures_of(orr_env *env, const char *name) {
    orr_figures figures;
    ck_assert_msg(orr_env_figures(env, name, &figures), "no figures of '%s'", name);
    return figures;
}

/* Replaces a pattern in a saved value, as GVariant prints it. */
static inline GVariant *rewritten(GVariant *saved, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *text = g_variant_print(saved, true);
    g_autofree char *forged = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    ck_assert_msg(!g_str_equal(text, forged), "nothing matches %s", pattern);
    g_autoptr(GError) error = NULL;
    GVariant *changed = g_variant_parse(NULL, forged, NULL, NULL, &error);
    assert_no_error(error);
    return changed;
}
