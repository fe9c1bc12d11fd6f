/* Durations and other constants, as `--until` and `duration` take them. */
#include "fuzz.h"

#include <math.h>
#include <orrery/expression.h>

static bool evaluate(const char *text, double *value) {
    GError *error = NULL;
    return fuzz_outcome(orr_expression_evaluate(text, ORR_NOWHERE, NULL, NULL, value, &error), &error);
}

/* Brackets change nothing, and a value that is written out reads back. */
void fuzz_input(const char *text, G_GNUC_UNUSED size_t size) {
    double value = 0, again = 0;
    if (!evaluate(text, &value) || !isfinite(value))
        return;
    g_autofree char *bracketed = g_strdup_printf("(%s)", text);
    g_assert_true(!evaluate(bracketed, &again) || again == value);
    g_autofree char *seconds = g_strdup_printf("%.17g s", value);
    g_assert_true(evaluate(seconds, &again) && again == value);
}
