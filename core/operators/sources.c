/* Operators with no input. */
#include "core/operators/builder.h"

enum { HIGHEST_ORDER = 200 };

#define VALUE ORR_NUMBER("value", ORR_KEY_INFINITE | ORR_KEY_MISSING | ORR_KEY_TARGET, "0", "the output")

static const orr_key value_keys[] = {VALUE, {NULL}};

static void build_value(orr_builder *b) {
    /* A value that stays finite spares everything downstream its tests for NaN. */
    orr_graph_parameter *value = orr_build_parameter(b, "value");
    if (isfinite(value->value) && !orr_build_will_be_set(b, "value")) {
        orr_graph_parameter finite = orr_key_range(&(orr_key){0});
        value->lo = finite.lo;
        value->hi = finite.hi;
        value->may_be_nan = false;
        value->remedy = "give the operator `settable: [value]`";
    }
    orr_output(b, "value");
}

static const orr_key schedule_keys[] = {
    VALUE,
    ORR_NUMBER("force", ORR_KEY_INFINITE | ORR_KEY_MISSING, "nan",
               "unless it is NaN, the output in place of the value"),
    {NULL},
};

static void build_schedule(orr_builder *b) {
    double force = 0;
    if (!orr_build_in(b, "force") || !orr_ir_is_constant(b->ir, orr_bound(b, "force"), &force) ||
        !isnan(force))
        orr_let(b, "value", "if(isnan(force), value, force)");
    build_value(b);
}

static const orr_key clock_keys[] = {{NULL}};

static void build_clock(orr_builder *b) {
    orr_build_output(b, 0, orr_ir_load(b->ir, ORR_PLANT_TIME, 0));
}

#define MEAN_AND_STD                                                                                         \
    ORR_NUMBER("mean", 0, "0", "the mean"),                                                                  \
        ORR_NEEDED("std", ORR_KEY_NONNEGATIVE, "the stationary standard deviation, at any step")

static const orr_key ou_keys[] = {
    MEAN_AND_STD,
    ORR_NEEDED("tau", ORR_KEY_NONNEGATIVE | ORR_KEY_INFINITE, "the correlation time"),
    {NULL},
};

static void build_ou(orr_builder *b) {
    if (b->settling) {
        orr_output(b, "mean");
        return;
    }
    orr_ref deviation = orr_build_state(b, "deviation", "0");
    orr_build_noise(b, "noise", false);
    orr_build_noise(b, "start", true);
    orr_let(b, "a", "exp(-h / tau)");
    orr_next(b, "deviation", "a * deviation + std * sqrt((1 - a) * (1 + a)) * noise");
    orr_build_scatter(b, deviation, orr_formula_of(b, "std * start"));
    orr_output(b, "mean + deviation")->scattered = true;
}

static const orr_key ar_keys[] = {
    ORR_NEEDED("coef", ORR_SHAPE_LIST | ORR_KEY_FIXED, "the coefficients, per step, latest value first"),
    MEAN_AND_STD,
    {NULL},
};

/* Levinson's recursion, backwards. Row m of the result, of order + 1 numbers, is the best prediction from
 * m earlier values: the variance that it leaves of a unit one, then its coefficients. NULL if the
 * process is not stationary. */
static double *predictors(const orr_diagram *diagram, orr_span coef) {
    size_t order = coef.count, width = order + 1;
    g_autofree double *rows = g_new0(double, width *width);
    for (size_t j = 1; j <= order; j++)
        rows[order * width + j] = diagram->settings.at[coef.first + j - 1].value.constant;
    for (size_t m = order; m > 0; m--) {
        const double *row = &rows[m * width], reflection = row[m];
        if (!(fabs(reflection) < 1))
            return NULL;
        for (size_t j = 1; j < m; j++)
            rows[(m - 1) * width + j] = (row[j] + reflection * row[m - j]) / (1 - reflection * reflection);
    }
    rows[0] = 1;
    for (size_t m = 1; m <= order; m++)
        rows[m * width] = rows[(m - 1) * width] * (1 - rows[m * width + m] * rows[m * width + m]);
    return g_steal_pointer(&rows);
}

static bool check_ar(orr_diagram *diagram, orr_block *block, GError **error) {
    orr_span coef = orr_block_settings(diagram, block, "coef");
    if (coef.count > HIGHEST_ORDER)
        return orr_block_error(block, "coef", error, "at most %d coefficients are allowed", HIGHEST_ORDER);
    g_autofree double *rows = predictors(diagram, coef);
    return rows || orr_block_error(block, "coef", error, "coef does not give a stationary process");
}

static orr_ref predicted(orr_builder *b, const double *row, const orr_ref *earlier, size_t count,
                         orr_ref noise) {
    orr_ref spread = orr_ir_mul(b->ir, orr_formula_of(b, "std"), orr_ir_constant(b->ir, sqrt(row[0])));
    orr_ref value = orr_ir_mul(b->ir, spread, noise);
    for (size_t j = 0; j < count; j++)
        value = orr_ir_add(b->ir, value, orr_ir_mul(b->ir, orr_ir_constant(b->ir, row[j + 1]), earlier[j]));
    return value;
}

static void build_ar(orr_builder *b) {
    if (b->settling) {
        orr_output(b, "mean");
        return;
    }
    orr_span coef = orr_build_list(b, "coef");
    size_t order = coef.count;
    g_autofree double *rows = predictors(b->diagram, coef);
    orr_ref state[HIGHEST_ORDER] = {0}, start[HIGHEST_ORDER] = {0};
    for (size_t i = order; i-- > 0;) {
        g_autofree char *name = g_strdup_printf("x%zu", i), *noise = g_strdup_printf("start%zu", i);
        size_t known = order - 1 - i;
        state[i] = orr_build_state(b, name, "0");
        start[i] =
            predicted(b, &rows[known * (order + 1)], &start[i + 1], known, orr_build_noise(b, noise, true));
        orr_build_scatter(b, state[i], start[i]);
    }
    orr_ref newest =
        predicted(b, &rows[order * (order + 1)], state, order, orr_build_noise(b, "noise", false));
    for (size_t i = 0; i < order; i++)
        orr_build_next(b, state[i], i ? state[i - 1] : newest);
    orr_output(b, "mean + x0")->scattered = true;
}

const orr_block_type orr_source_types[] = {
    {"constant", "a fixed value", value_keys, build_value},
    {"schedule", "a value that holds until an event sets it", schedule_keys, build_schedule},
    {"expression", "any expression over names, in the same step", value_keys, build_value},
    {"clock", "the time; 0 while settling, negative in a burn-in", clock_keys, build_clock},
    {"ou", "an Ornstein-Uhlenbeck disturbance", ou_keys, build_ou},
    {"ar", "an autoregressive disturbance", ar_keys, build_ar, check_ar},
    {NULL},
};
