/* The flagship example, in both of its forms. */
#include "tests/environments/models.h"

static int example_main(void) G_GNUC_UNUSED;
#define main example_main
#include "examples/reheat.c" // NOLINT(bugprone-suspicious-include)
#undef main

enum { RUNS = 4 };

static orr_spec *read_scenario(void) {
    g_autoptr(GError) error = NULL;
    orr_spec *spec = orr_scenario_read(SOURCE_ROOT "/examples/reheat.yaml", &error);
    assert_no_error(error);
    return spec;
}

static orr_experiment *run_experiment(orr_model *model) {
    ck_assert_ptr_nonnull(model);
    orr_experiment *experiment = orr_experiment_new(model, &(orr_experiment_options){.runs = RUNS}, NULL);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, NULL, NULL), ORR_EXPERIMENT_FINISHED);
    ck_assert_uint_eq(orr_experiment_summary(experiment)->counted, RUNS);
    return experiment;
}

static orr_figures across(const orr_experiment *experiment, const char *name, orr_statistic statistic) {
    return orr_experiment_across(experiment, 0, orr_experiment_find(experiment, name), statistic);
}

START_TEST(c_and_yaml_give_the_same_results) {
    g_autoptr(orr_spec) scenario = read_scenario();
    g_autoptr(orr_model) from_yaml = orr_model_new(scenario, NULL);
    g_autoptr(orr_model) from_c = build_model(NULL);
    g_autoptr(orr_experiment) expected = run_experiment(from_yaml);
    g_autoptr(orr_experiment) found = run_experiment(from_c);
    const orr_model_facts *facts = orr_model_facts_of(from_yaml);
    for (size_t i = 0; i < facts->result_count; i++) {
        double mean = across(expected, facts->results[i], ORR_MEAN).mean;
        ck_assert_double_eq_tol(across(found, facts->results[i], ORR_MEAN).mean, mean, 1e-9 * mean);
    }
}
END_TEST

START_TEST(in_a_furnace_held_constant_ingots_heat_by_the_closed_form) {
    g_autoptr(orr_spec) scenario = read_scenario();
    orr_spec *furnace = orr_spec_map(orr_spec_map(scenario, "environments"), "furnace");
    orr_spec_set(scenario, "init", "none");
    orr_spec_add(orr_spec_map(furnace, "continuous"), "temperature", "initial", "1250", "rate", "0", NULL);
    orr_spec *process = orr_spec_map(orr_spec_map(furnace, "processes"), "ingot");
    orr_spec_set(orr_spec_map(process, "locals"), "exact", "log((1250 - core) / (1250 - goal)) / k");
    orr_spec *steps = orr_spec_list(process, "steps");
    ORR_SPEC_EACH(step, steps)
        orr_spec_free(orr_spec_take(orr_spec_get(orr_spec_get(step, "work"), "rates"), "temperature"));
    orr_spec_add(orr_spec_add(steps, NULL, NULL), "tally", "error", "abs((time - arrived) / exact - 1)",
                 NULL);
    g_autoptr(orr_model) model = orr_model_new(scenario, NULL);
    g_autoptr(orr_experiment) experiment = run_experiment(model);
    ck_assert_double_gt(across(experiment, "furnace.error", ORR_COUNT).min, 20);
    ck_assert_double_lt(across(experiment, "furnace.error", ORR_MAX).max, 1e-7);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("reheat", c_and_yaml_give_the_same_results,
                    in_a_furnace_held_constant_ingots_heat_by_the_closed_form);
}
