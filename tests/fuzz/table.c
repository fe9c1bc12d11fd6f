/* CSV files. An input's first line is the table's keys, and the rest is its file. */
#include "environments/scenario/table.h"
#include "fuzz.h"

#include <math.h>
#include <string.h>

static const double *values_of(const orr_spec *table, const char *title, size_t *rows) {
    const orr_spec *column =
        orr_spec_item(orr_spec_get(table, "data"), (size_t)orr_table_find_column(table, title));
    return orr_spec_numbers(orr_spec_get(column, "values"), rows);
}

/* The key or the grid point of each row must find that row's y. Interpolation may round it. */
static void look_up_rows(orr_model *model, const orr_spec *table) {
    GError *error = NULL;
    g_autoptr(orr_lookup) lookup = orr_lookup_new(model, "t", &error);
    if (!fuzz_outcome(lookup, &error))
        return;
    const orr_spec *inputs = orr_table_inputs(table);
    size_t rows = 0, arity = MAX(orr_spec_length(inputs), 1);
    const double *y = values_of(table, orr_spec_text(orr_spec_get(table, "y")), &rows);
    double largest = 0;
    for (size_t row = 0; orr_spec_get(table, "grid") && row < rows; row++)
        largest = fmax(largest, fabs(y[row]));
    for (size_t row = 0; row < rows; row++) {
        g_autofree double *key = g_new(double, arity);
        for (size_t i = 0; i < arity; i++)
            key[i] = values_of(table, orr_spec_text(orr_spec_item(inputs, i) ?: inputs), &(size_t){0})[row];
        double found = orr_lookup_value(lookup, key, arity, NULL);
        if (isfinite(y[row]) && largest < 1e300 && !(fabs(found - y[row]) <= 1e-14 * largest))
            g_error("row %zu has %.17g, and its look-up gives %.17g", row, y[row], found);
    }
}

void fuzz_input(const char *text, size_t size) {
    size_t keys = strcspn(text, "\n"), skipped = MIN(keys + 1, size);
    fuzz_write("input.csv", text + skipped, size - skipped);
    g_autofree char *scenario = g_strdup_printf(
        "sets: {job: [gear, shaft], station: [lathe, drill]}\ntables: {t: {file: input.csv, %.*s}}",
        (int)keys, text);
    GError *error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
    if (!fuzz_outcome(model, &error))
        return;
    const orr_spec *table = orr_spec_get(orr_spec_get(orr_model_description(model), "tables"), "t");
    if (orr_table_inputs(table))
        return look_up_rows(model, table);
    size_t count = 0;
    const double *x = orr_spec_numbers(orr_spec_get(table, "x"), &count);
    g_assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        g_assert_true(isfinite(x[i]));
}
