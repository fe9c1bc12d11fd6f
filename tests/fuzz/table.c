/* CSV files. An input's first line is the table's keys, and the rest is its file. */
#include "fuzz.h"

#include <math.h>
#include <string.h>

void fuzz_input(const char *text, size_t size) {
    size_t keys = strcspn(text, "\n"), skipped = MIN(keys + 1, size);
    fuzz_write("input.csv", text + skipped, size - skipped);
    g_autofree char *scenario = g_strdup_printf("tables: {t: {file: input.csv, %.*s}}", (int)keys, text);
    GError *error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
    if (!fuzz_outcome(model, &error))
        return;
    const orr_spec *table = orr_spec_get(orr_spec_get(orr_model_description(model), "tables"), "t");
    size_t count = 0;
    const double *x = orr_spec_numbers(orr_spec_get(table, "x"), &count);
    g_assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        g_assert_true(isfinite(x[i]));
}
