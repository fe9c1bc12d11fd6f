/* Running a scenario's text and reading its rows. */
#pragma once

#include "tests/suite.h"

#include <math.h>
#include <orrery/env.h>
#include <orrery/scenario.h>

typedef struct {
    orr_model *model;
    orr_env *env;
    double *rows;
    size_t count;
} plant_rows;

static inline void plant_rows_clear(plant_rows *run) {
    g_free(run->rows);
    g_clear_pointer(&run->env, orr_env_free);
    g_clear_pointer(&run->model, orr_model_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plant_rows, plant_rows_clear)

/* Takes the model, which may be NULL, and runs it to its end. */
static inline plant_rows try_model(orr_model *model, uint64_t number, GError **error) {
    plant_rows run = {model};
    orr_env_options options = {.run = number, .kernel = ORR_KERNEL_INTERPRETED, .keep_rows = true};
    run.env = model ? orr_env_start(model, &options, error) : NULL;
    if (run.env && orr_env_run(run.env, INFINITY, error))
        run.rows = orr_env_take_rows(run.env, &run.count);
    return run;
}

G_GNUC_PRINTF(1, 2) static inline plant_rows run_plant(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GError) error = NULL;
    plant_rows run = try_model(orr_model_parse(text, &error), 0, &error);
    assert_no_error(error);
    return run;
}

static inline double value_at(const plant_rows *run, const char *name, size_t row) {
    const orr_model_facts *facts = orr_model_facts_of(run->model);
    size_t column = 0;
    while (column < facts->series_count && !g_str_equal(facts->series[column], name))
        column++;
    if (column == facts->series_count || row >= run->count)
        ck_abort_msg("no row %zu of '%s'", row, name);
    return run->rows[row * (facts->series_count + 1) + column + 1];
}

/* Relative to the larger of 1 and the expected value; NaN matches NaN. */
static inline void assert_value(const plant_rows *run, const char *name, size_t row, double expected,
                                double tolerance) {
    double value = value_at(run, name, row);
    if (!(isnan(expected) ? isnan(value) : fabs(value - expected) <= tolerance * fmax(1, fabs(expected))))
        ck_abort_msg("%s is %.15g in row %zu, not %.15g", name, value, row, expected);
}

/* `expected` is an expression in the row's number, k. */
#define assert_series(run, name, expected)                                                                   \
    for (size_t row_ = 0; row_ < (run).count; row_++) {                                                      \
        G_GNUC_UNUSED double k = (double)row_;                                                               \
        assert_value(&(run), name, row_, expected, 1e-11);                                                   \
    }

static inline void assert_refused(const char *text, const char *part) {
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_auto(plant_rows) run = try_model(orr_model_parse(text, &error), 0, &error);
    assert_error_says(error, part);
}
