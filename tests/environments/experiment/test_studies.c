/* Records, results and sweeps from C. */
#include "tests/suite.h"

#include <orrery/orrery.h>

static const char shop[] =
    "{duration: 10, runs: 2, sets: {job: [gear, shaft]}, parameters: {a: 1, b: 1},"
    " variables: {stock: a}, records: {notes: [job, size]}, results: {cost: b * stock.mean},"
    " operators: [{id: now, op: clock}],"
    " processes: {p: {start: [2, 5], steps: [record: {orders: {job: shaft, due: a + time}}]}}}";

static void keep_row(void *data, size_t table, const double *row) {
    g_string_append_printf(data, "%zu: %g %g %g; ", table, row[0], row[1], row[2]);
}

START_TEST(an_environment_passes_on_its_records_and_works_out_its_results) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(orr_model) model = orr_model_parse(shop, &error);
    assert_no_error(error);
    size_t count = 0;
    const orr_record_table *tables = orr_model_records(model, &count);
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(tables[1].fields[0].labels[1], "shaft");
    g_autoptr(orr_env) env = orr_env_start(model, NULL, &error);
    orr_env_set_record_receiver(env, keep_row, seen);
    ck_assert(orr_env_run(env, 4, &error));
    orr_env_record(env, "notes", (double[]){0, 7}, 2);
    g_autoptr(orr_env) fork = orr_env_fork(env, &error);
    ck_assert(orr_env_change(env, &(orr_change){"stock", 6}, &error));
    ck_assert(orr_env_run(fork, INFINITY, &error) && orr_env_run(env, INFINITY, &error));
    ck_assert_str_eq(seen->str, "1: 2 1 3; 0: 4 0 7; 1: 5 1 6; ");
    orr_figures cost;
    ck_assert(orr_env_figures(env, "cost", &cost));
    ck_assert_double_eq_tol(cost.final, 4, 1e-12);
    ck_assert_double_eq(orr_env_read(fork, "cost"), 1);
    orr_env_record(env, "notes", (double[]){0}, 1);
    ck_assert(!orr_env_run(env, INFINITY, &error));
    assert_error_says(error, "has 2 fields");
}

static bool add_dues(void *data, size_t table, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                     G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    for (size_t i = 0; table == 1 && i < rows->count; i++)
        ((double *)data)[rows->point] += rows->values[i * rows->width + 2];
    return true;
}

START_TEST(a_matrix_gives_the_points_whether_or_not_they_share_a_model) {
    enum { POINTS = 70 };
    double matrix[POINTS][2];
    for (int i = 0; i < POINTS; i++) {
        matrix[i][0] = i;
        matrix[i][1] = 1.0 / (i + 3);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) source = orr_scenario_parse(shop, NULL, &error);
    orr_sweep_set_points(source, (const char *[]){"a", "b"}, 2, *matrix, POINTS);
    for (int separate = 0; separate < 2; separate++) {
        double dues[POINTS] = {0};
        g_autoptr(orr_experiment) experiment =
            orr_experiment_compile(source, &(orr_experiment_options){.separate_points = separate}, &error);
        assert_no_error(error);
        ck_assert(orr_experiment_run(experiment, INFINITY, &(orr_sink){dues, .records = add_dues}, &error));
        ck_assert_uint_eq(orr_experiment_facts_of(experiment)->drawn_count, 0);
        for (size_t i = 0; i < POINTS; i++) {
            orr_figures cost =
                orr_experiment_across(experiment, i, orr_experiment_find(experiment, "cost"), ORR_FINAL);
            ck_assert_double_eq(orr_experiment_setting_value(experiment, i, 1), matrix[i][1]);
            ck_assert_double_eq(cost.mean, matrix[i][0] * matrix[i][1]);
            ck_assert_double_eq(dues[i], 2 * (2 * matrix[i][0] + 7));
        }
    }
}

Suite *test_suite(void) {
    return SUITE_OF("studies", an_environment_passes_on_its_records_and_works_out_its_results,
                    a_matrix_gives_the_points_whether_or_not_they_share_a_model);
}
