#include "core/expr/parse.h"
#include "core/ir/program.h"
#include "tests/suite.h"
#include <orrery/describe.h>
#include <orrery/expression.h>

static const char *const names[] = {"time",      "x",         "i",           "TIC-101.cv", "a",
                                    "b",         "a-b",       "température", "温度",       "r[0].t",
                                    "r[1].t",    "r[2].t",    "m[0].k[0]",   "m[0].k[1]",  "m[1].k[0]",
                                    "m[1].k[1]", "not-ready", "order",       "min",        "2nd"};
static const double cells[] = {5, 3, 1, 80, 7, 2, 100, 4, 6, 10, 11, 12, 20, 21, 22, 23, 9, 8, 13, 14};

typedef struct {
    orr_ir *ir;
    orr_table *table;
    uint32_t draws;
    orr_stream streams[4];
    const char *fault;
} fixture;

static orr_ref resolve(void *data, const char *name) {
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]))
            return orr_ir_load(((fixture *)data)->ir, ORR_SPACE_CELL, i);
    return ORR_NO_REF;
}

static void offer(G_GNUC_UNUSED void *data, orr_nearest *nearest) {
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        orr_nearest_offer(nearest, names[i]);
}

static uint32_t next_stream(void *data) {
    return ((fixture *)data)->draws++;
}

static const orr_table *find_table(void *data, const char *name) {
    return g_str_equal(name, "day-rate") ? ((fixture *)data)->table : NULL;
}

/* The mean of some evaluations. */
static double mean_of(fixture *self, const char *text, int count, GError **error) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    *self = (fixture){ir, orr_table_new((double[]){0, 2, 4}, (double[]){1, 3, 4}, 3, false, 0)};
    orr_expr_scope scope = {ir, self, resolve, offer, next_stream, find_table};
    orr_ref ref = orr_expr_parse(&scope, text, (orr_place){"f", 1, 1}, error);
    g_autoptr(orr_program) program = ref == ORR_NO_REF ? NULL : orr_program_new(ir, &ref, 1);
    orr_inputs inputs = {{cells}, self->streams};
    double sum = 0;
    for (int i = 0; program && i < count; i++)
        sum += orr_program_value(program, &inputs);
    self->fault = inputs.fault;
    orr_table_free(self->table);
    return sum / count;
}

START_TEST(text_means_what_it_says) {
    const struct {
        const char *text;
        double value;
    } examples[] = {
        {"1 + 2 * 3", 7},
        {"-x^2", -9},
        {"2^3^2", 512},
        {"2^-1", 0.5},
        {"10 - 4 - 3", 3},
        {"12 / 2 / 3", 2},
        {"2 * -x", -6},
        {"1e-3", 0.001},
        {"x-1e-3", 2.999},
        {".5 + 5.", 5.5},
        {"1E+2", 100},
        {"x--x", 6},
        {"250ms", 0.25},
        {"1 min", 60},
        {"1h 30min", 5400},
        {"1h30min", 5400},
        {"2 hrs 5 mins", 7500},
        {"1_234_567.5e1", 12345675},
        {"3d", 259200},
        {"2w-1d", 1123200},
        {"x / 1h * 2", 3 / 1800.0},
        {"1.5 hours", 5400},
        {"x-1h 30min", -5397},
        {"TIC-101.cv > 79", 1},
        {"TIC-101.cv-1", 79},
        {"x-TIC-101.cv", -77},
        {"a - b", 5},
        {"b-a", -5},
        {"température + 温度", 10},
        {"not-ready", 9},
        {"order", 8},
        {"min(min, 2 min)", 13},
        {"2nd", 14},
        {"x-abs(x)", 0},
        {"x-(1)", 2},
        {"r[1].t", 11},
        {"r[i + 1].t-r[i-1].t", 2},
        {"r[1 + 1].t", 12},
        {"m[i].k[i - 1]", 22},
        {"r[r[0].t - 9].t", 11},
        {"if(false, r[-1].t, 1)", 1},
        {"not x > 5 and true", 1},
        {"false or x == 3 and a != 7", 0},
        {"not(0)", 1},
        {"(x > 1) + (x > 2)", 2},
        {"if(x, 4, 5)", 4},
        {"if(x < 0, true, x > 1)", 1},
        {"choose(i, 5, 6, 7)", 6},
        {"max(1, x, 2)", 3},
        {"clip(x, 0, 2)", 2},
        {"round(-2.5)", -3},
        {"round(x / 2 + 1)", 3},
        {"round(0.49999999999999994)", 0},
        {"ceil(2.1)", 3},
        {"trunc(-2.7)", -2},
        {"mod(-1, x)", 2},
        {"sign(-x)", -1},
        {"hypot(x, 4)", 5},
        {"cos(pi)", -1},
        {"x^0.5", sqrt(3)},
        {"x^1.5", sqrt(27)},
        {"x^-2", 1 / 9.0},
        {"log(exp(x))", 3},
        {"inf > 1e308", 1},
        {"isnan(nan)", 1},
        {"day-rate(x)", 3.5},
        {"x-day-rate(99)", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        double value = mean_of(&(fixture){0}, examples[i].text, 1, &error);
        ck_assert_msg(!error, "%s: %s", examples[i].text, error ? error->message : "");
        ck_assert_msg(fabs(value - examples[i].value) <= 4e-16 * fabs(value), "%s is %.17g", examples[i].text,
                      value);
    }
}

START_TEST(mistakes_get_a_place_and_a_fix) {
    const char *const examples[][2] = {
        {"a-b", "two ways"},
        {"x-a-b", "two ways"},
        {"TIC-101.vc", "did you mean 'TIC-101.cv'"},
        {"温度 + tiem", "f:1:6: unknown name 'tiem'; did you mean 'time'"},
        {"tiem-1", "mean 'time'"},
        {"foo + bar", "'bar'"},
        {"x = 3", "'=='"},
        {"2 Days", "units are those of time"},
        {"x −1", "operator"},
        {"−1", "U+2212"},
        {"x ≥ 3", "'>='"},
        {"2024-03-01", "a date"},
        {"x ** 2", "a^b"},
        {"x && a", "'and'"},
        {"1 < x < 5", "chain"},
        {"uniform(1", "quotes"},
        {"", "a value"},
        {"x +", "a value"},
        {"x x", "an operator"},
        {"(x", "')'"},
        {"5 parsecs", "before 'parsecs'"},
        {"5m", "duration"},
        {"0x10", "not a number"},
        {"sqr(x)", "'sqrt'"},
        {"x(1)", "not a function"},
        {"sqrt(1, 2)", "sqrt(x) cannot take 2"},
        {"min()", "cannot take 0"},
        {"normal(0, -1)", "needs"},
        {"r[3].t", "'r[3].t'"},
        {"r[0.5].t", "unknown"},
        {"r[i", "']'"},
        {"r[i].u", "r[0].u"},
        {"empirical(x)", "not a table"},
        {"\xff", "UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GError) error = NULL;
        mean_of(&(fixture){0}, examples[i][0], 1, &error);
        assert_error_says(error, examples[i][1]);
    }
}

START_TEST(only_what_is_needed_is_drawn) {
    const char *const examples[] = {"if(x < 0, normal(0, 1), exponential(1))",
                                    "choose(i, normal(0, 1), uniform(0, 1))",
                                    "(x < 0 and normal(0, 1) > 0) or uniform(0, 1) > 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        fixture self;
        mean_of(&self, examples[i], 1, NULL);
        ck_assert(self.streams[0].counter == 0 && self.streams[1].counter != 0);
    }
}

START_TEST(an_index_is_at_fault_only_where_it_is_used) {
    fixture self;
    ck_assert(isnan(mean_of(&self, "r[x].t", 1, NULL)) && self.fault);
    ck_assert(mean_of(&self, "if(x < 3, r[x].t, 1)", 1, NULL) == 1 && !self.fault);
}

START_TEST(draws_have_their_means) {
    fixture self;
    ck_assert_double_eq_tol(mean_of(&self, "exponential(x) + uniform(0, a)", 40000, NULL), 6.5, 0.08);
    ck_assert_double_eq_tol(mean_of(&self, "empirical(day-rate)", 40000, NULL), 22 / 8.0, 0.03);
    ck_assert_double_eq_tol(mean_of(&self, "arrivals(day-rate)", 40000, NULL), 1 / 4.0, 0.005);
}

START_TEST(length_is_free_and_depth_is_limited) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new("x");
    for (int i = 0; i < 2000; i++)
        g_string_append(text, "-x");
    ck_assert_double_eq(mean_of(&(fixture){0}, text->str, 1, NULL), -3 * 1999);
    for (const char *nester = "(-+"; *nester; nester++) {
        g_autofree char *deep = g_strnfill(100000, *nester);
        mean_of(&(fixture){0}, deep, 1, &error);
        ck_assert(g_error_matches(error, ORR_ERROR, ORR_ERROR_LIMIT));
        g_clear_error(&error);
    }
}

START_TEST(any_text_gives_a_value_or_an_error) {
    const char *const pieces[] = {"x",   "a",   "-", "-", "b",  "r[",         "].t",    "[", "]",
                                  "(",   ")",   ",", " ", "1",  "e",          "h",      ".", "min",
                                  "if(", "not", "^", "<", "温", "empirical(", "choose("};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 10000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(orr_ir) ir = orr_ir_new();
        g_autoptr(GError) error = NULL;
        for (int length = g_rand_int_range(random, 1, 10); length--;)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        orr_expr_scope scope = {ir, &(fixture){ir}, resolve, offer};
        if ((orr_expr_parse(&scope, text->str, ORR_NOWHERE, &error) == ORR_NO_REF) != (error != NULL))
            ck_abort_msg("%s", text->str);
    }
}

static bool look_up_tau(void *data, const char *name, double *value) {
    *value = *(double *)data;
    return g_str_equal(name, "tau");
}

START_TEST(constant_text_is_evaluated) {
    g_autoptr(GError) error = NULL;
    double value;
    ck_assert(
        orr_expression_evaluate("2 * tau + 1 min", ORR_NOWHERE, look_up_tau, &(double){5}, &value, NULL));
    ck_assert_double_eq(value, 70);
    ck_assert(!orr_expression_evaluate("uniform(0, 1)", ORR_NOWHERE, NULL, NULL, &value, &error));
    assert_error_says(error, "drawn");
}

START_TEST(every_described_function_can_be_called) {
    for (const orr_key *key = orr_function_keys(); key->name; key++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) call = g_string_new_len(key->summary, strchr(key->summary, ':') - key->summary);
        const char *const swaps[][2] = {{"draw, low, high", "normal(0, 1), 0, 1"},
                                        {"factor", "2"},
                                        {"table", "day-rate"},
                                        {"...", "1"},
                                        {"lo,", "1,"},
                                        {"hi)", "2)"},
                                        {"(c,", "(1,"},
                                        {"y)", "2)"},
                                        {"(y", "(2"}};
        for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++)
            g_string_replace(call, swaps[i][0], swaps[i][1], 0);
        mean_of(&(fixture){0}, call->str, 1, &error);
        assert_no_error(error);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("parse", text_means_what_it_says, mistakes_get_a_place_and_a_fix,
                    only_what_is_needed_is_drawn, an_index_is_at_fault_only_where_it_is_used,
                    draws_have_their_means, length_is_free_and_depth_is_limited,
                    any_text_gives_a_value_or_an_error, constant_text_is_evaluated,
                    every_described_function_can_be_called);
}
