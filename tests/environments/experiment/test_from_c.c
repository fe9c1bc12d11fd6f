/* Models that are built with the typed calls give what their scenarios do. */
#include "tests/suite.h"

int example_main(void);
#define main example_main
#include "examples/reheat.c" // NOLINT(bugprone-suspicious-include): its model is what is tested
#undef main

static orr_experiment *run_twice(orr_model *model) {
    g_autoptr(GError) error = NULL;
    orr_experiment_options options = {.runs = 2, .threads = 1, .kernel = ORR_KERNEL_INTERPRETED};
    orr_experiment *experiment = orr_experiment_new(model, &options, &error);
    assert_no_error(error);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, NULL, &error), ORR_EXPERIMENT_FINISHED);
    return experiment;
}

static orr_figures means_of(const orr_experiment *experiment, const char *name) {
    return orr_experiment_across(experiment, 0, orr_experiment_find(experiment, name), ORR_MEAN);
}

START_TEST(the_reheat_example_agrees_with_its_scenario) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) built = build_model(&error);
    g_autoptr(orr_model) read = orr_model_read(SOURCE_ROOT "/examples/reheat.yaml", &error);
    assert_no_error(error);
    g_autoptr(orr_experiment) in_c = run_twice(built);
    g_autoptr(orr_experiment) in_yaml = run_twice(read);
    const char *names[] = {"yard.throughput", "furnace.waiting", "furnace.heating", "furnace.fuel"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        double expected = means_of(in_yaml, names[i]).mean;
        ck_assert_double_eq_tol(means_of(in_c, names[i]).mean, expected, 1e-8 * (1 + expected));
    }
    ck_assert_double_eq(means_of(in_c, "furnace.nothing").count, 0);
    ck_assert_double_nan(means_of(in_c, "furnace.nothing").mean);
}

static void decay(const orr_point *at, double *rates) {
    rates[0] = -at->y[0];
}

static void scale(const orr_operator_turn *turn, double *outputs) {
    outputs[0] = *(const double *)turn->data * turn->inputs[0];
}

START_TEST(rates_and_operators_in_c_are_added_by_their_types) {
    static const double factor = 3;
    static const orr_operator_port ports[] = {{"u", true}, {NULL}};
    static const orr_operator_type scaler = {"scaler", ports, .output = scale, .data = &factor};
    static const orr_rates_type decaying = {"decaying", .states = 1, .rates = decay};
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_set(spec, "init", "none");
    orr_spec *level = orr_spec_add_continuous(spec, "level");
    orr_spec_set_number(level, "initial", 2);
    orr_spec_set_rates(level, &decaying);
    orr_spec_connect(orr_spec_add_custom_operator(spec, "scaled", &scaler), "u", "level");

    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_new(spec, &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, &error);
    ck_assert(env && orr_env_run(env, 1.5, &error));
    ck_assert_double_eq_tol(orr_env_read(env, "scaled"), 6 * exp(-1), 1e-5);
}

START_TEST(mistakes_in_typed_calls_are_reported_by_the_model) {
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec *child = orr_spec_add_child(spec, "unit");
    orr_spec *tank = orr_spec_add_operator(child, "tank", "lag");
    orr_spec_set_number(tank, "tau", -1);
    orr_spec_connect(tank, "inflow", "1");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(orr_model_new(spec, &error));
    assert_error_says(error, "tau must not be negative");
    assert_error_says(error, "no port 'inflow'");
}

Suite *test_suite(void) {
    return SUITE_OF("from C", the_reheat_example_agrees_with_its_scenario,
                    rates_and_operators_in_c_are_added_by_their_types,
                    mistakes_in_typed_calls_are_reported_by_the_model);
}
