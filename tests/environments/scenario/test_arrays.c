/* Arrays from C, and values that are set for them from outside. */
#include "running.h"

#include <orrery/model.h>

#define TANKS                                                                                                \
    "sets: {comp: [salt, sugar]}\n"                                                                          \
    "parameters: {fresh: {over: comp, value: [1, 2]}}\n"                                                     \
    "resources: {pump: {over: comp}}\n"                                                                      \
    "templates:\n"                                                                                           \
    "  tank:\n"                                                                                              \
    "    parameters: {k: {over: comp, value: 1}}\n"                                                          \
    "    ports: {inlet: {over: comp}}\n"                                                                     \
    "    continuous: {C: {over: comp, initial: 0, rate: k * inlet}}\n"                                       \
    "units: [{id: a, template: tank, inputs: {inlet: fresh}}, {id: b, template: tank}]\n"

static const struct {
    const char *setting, *name;
    double value;
} settings[] = {
    {"fresh[sugar]=5", "a.C[sugar]", 5},
    {"fresh[sugar]=5", "a.C[salt]", 1},
    {"fresh[1]=5", "a.C[sugar]", 5},
    {"fresh=[3, 4]", "a.C[1]", 4},
    {"fresh=7", "a.C[comp.salt]", 7},
    {"a.k[sugar]=3", "a.C[sugar]", 6},
    {"a.k={salt: 4, else: 0}", "a.C[salt]", 4},
    {"a.C[salt]=10", "a.C[salt]", 11},
    {"a.C[salt].rate=8", "a.C[salt]", 8},
    {"b.inlet[salt]=3", "b.C[salt]", 3},
    {"pump[sugar].capacity=2", "pump[1].capacity", 2},
    {"pump[sugar].capacity=2", "pump[salt].capacity", 1},
};

static orr_env *start(const orr_spec *raw) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_new(raw, &error);
    assert_no_error(error);
    return orr_env_start(model, NULL, NULL);
}

START_TEST(a_setting_reaches_an_array_or_one_element) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(TANKS, "tanks", NULL);
    ck_assert(orr_scenario_set(raw, settings[_i].setting, NULL));
    g_autoptr(orr_env) env = start(raw);
    orr_env_run(env, 1, NULL);
    ck_assert_double_eq_tol(orr_env_read(env, settings[_i].name), settings[_i].value, 1e-9);
}

START_TEST(an_element_changes_in_one_fork_alone) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(TANKS, "tanks", NULL);
    orr_spec_put(orr_spec_get(orr_spec_get(raw, "parameters"), "fresh"), "value",
                 orr_spec_new_numbers((double[]){3, 4}, 2));
    g_autoptr(orr_env) env = start(raw);
    orr_env_run(env, 1, NULL);
    g_autoptr(orr_env) branch = orr_env_fork(env, NULL);
    ck_assert(orr_env_change(branch, &(orr_change){"b.inlet[sugar]", 5}, NULL));
    ck_assert(!orr_env_change(branch, &(orr_change){"b.inlet", 5}, NULL));
    orr_env_run(env, 2, NULL);
    orr_env_run(branch, 2, NULL);
    ck_assert_double_eq(orr_env_read(env, "b.C[sugar]"), 0);
    ck_assert_double_eq_tol(orr_env_read(branch, "b.C[sugar]"), 5, 1e-9);
    ck_assert_double_eq_tol(orr_env_read(branch, "a.C[sugar]"), 8, 1e-9);
}

START_TEST(functions_that_double_their_work_reach_a_limit) {
    g_autoptr(GString) text = g_string_new("equations: {y: f60(1)}\nfunctions:\n  f0(x): x\n");
    for (int i = 1; i <= 60; i++)
        g_string_append_printf(text, "  f%d(x): f%d(x) + f%d(x)\n", i, i - 1, i - 1);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_model_parse(text->str, &error));
    ck_assert(g_error_matches(error, ORR_ERROR, ORR_ERROR_LIMIT));
}

/* The sawtooth has many equal peaks and troughs, of which the first counts. */
START_TEST(the_extremes_of_a_long_array_are_its_first) {
    g_autoptr(orr_spec) raw =
        orr_scenario_parse("continuous: {T: {over: {i: 5001}, initial: 'mod(7 * i + 5, 1000)'}}\n"
                           "equations: {top: 'max(T[*])', peak: 'argmax(T[*])', trough: 'argmin(T[*])'}\n"
                           "output: {signals: [top]}\n",
                           "sawtooth", NULL);
    g_autoptr(orr_env) env = start(raw);
    ck_assert_double_eq(orr_env_read(env, "top"), 999);
    ck_assert_double_eq(orr_env_read(env, "peak"), 142);
    ck_assert_double_eq(orr_env_read(env, "trough"), 285);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("arrays", &tests);
    add_each(tests, a_setting_reaches_an_array_or_one_element, settings);
    tcase_add_test(tests, an_element_changes_in_one_fork_alone);
    tcase_add_test(tests, functions_that_double_their_work_reach_a_limit);
    tcase_add_test(tests, the_extremes_of_a_long_array_are_its_first);
    return suite;
}
