/* Expressions with names, arrays, labels, tables and draws: parsed, evaluated, bounded and differentiated. */
#include "core/expr/parse.h"
#include "core/ir/program.h"
#include "environments/model/arrays.h"
#include "environments/model/sets.h"
#include "environments/model/tables.h"
#include "fuzz.h"

#include <math.h>

static const char *const names[] = {"time",       "x",       "y",       "a",       "b",      "a-b",
                                    "TIC-101.cv", "r[0].t",  "r[1].t",  "é",       "C[0]",   "C[1]",
                                    "C[2]",       "T[0][0]", "T[0][1]", "T[1][0]", "T[1][1]"};
static const double cells[G_N_ELEMENTS(names)] = {3, 0.5, -2, 0, 1, 1e300, 80,  1e-9, -0.25,
                                                  7, 2,   0,  1, 1, -1,    0.5, 1};

/* This model lends its sets, its tables and the dimensions of its arrays. */
static const char declarations[] =
    "sets: {comp: [salt, sugar, acid], ions: [acid, salt]}\n"
    "variables: {C: {over: comp, value: 0}, T: {over: {ions: ions, j: 2}, value: 0}}\n"
    "tables:\n"
    "  demand: {rows: [[0, 2], [1, 0], [1, 3], [4, 1]], repeat: 5}\n"
    "  head: {grid: [a, b], y: m, columns: [a, b, m], rows: [[0, 0, 1], [0, 2, 6], [3, 0, -3], [3, 2, 2]]}\n"
    "  route: {key: [comp, op], columns: [comp, op, lasts], rows: [[salt, 0, 4], [salt, 1, 5], [acid, 1, "
    "6]]}";

typedef struct {
    orr_ir *ir;
    const orr_model *model;
} world;

static orr_ref resolve(void *data, const char *name) {
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]))
            return orr_ir_load(((world *)data)->ir, ORR_SPACE_CELL, i);
    return ORR_NO_REF;
}

static void offer(G_GNUC_UNUSED void *data, orr_nearest *nearest) {
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        orr_nearest_offer(nearest, names[i]);
}

static uint32_t only_stream(G_GNUC_UNUSED void *data) {
    return 0;
}

static const orr_table *find_table(void *data, const char *name) {
    return orr_model_find_table(((world *)data)->model, 0, name);
}

static const orr_dimensions *find_array(void *data, const char *name) {
    const orr_symbol *head = orr_model_find(((world *)data)->model, 0, name);
    return head && head->array ? &head->array->dimensions : NULL;
}

static orr_ref find_member(void *data, const orr_dimensions *array, uint32_t element) {
    g_autoptr(GString) name = g_string_new(array->name);
    for (uint32_t i = 0; i < array->rank; i++)
        orr_append_subscript(name, NULL, orr_dimension_position(&array->at[i], element));
    return resolve(data, name->str);
}

static bool find_label(void *data, const char *name, orr_label *label) {
    return orr_model_find_label(((world *)data)->model, 0, name, label);
}

/* Intervals around the cells must give one around the value. */
static void evaluate(orr_ir *ir, orr_ref root) {
    g_autoptr(orr_program) program = orr_program_new(ir, &root, 1);
    g_autoptr(GArray) draws = orr_ir_find(ir, &root, 1, ORR_OP_DRAW);
    orr_inputs inputs = {.space[ORR_SPACE_CELL] = cells, .streams = &(orr_stream){0}};
    double value = orr_program_value(program, &inputs);
    orr_interval around[G_N_ELEMENTS(cells)], bound;
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        around[i] = (orr_interval){cells[i] - (double)(i % 3), cells[i] + (double)(i % 2)};
    orr_program_bound(program, &inputs, (const orr_interval *[ORR_SPACES]){[ORR_SPACE_CELL] = around},
                      &bound);
    if (!draws->len && !(isnan(value) ? bound.nan : bound.lo <= value && value <= bound.hi))
        g_error("%.17g is outside [%.17g, %.17g]", value, bound.lo, bound.hi);
}

void fuzz_input(const char *text, size_t size) {
    static orr_model *model;
    GError *error = NULL;
    model = model ?: orr_model_parse(declarations, &error);
    g_assert_no_error(error);
    g_autoptr(orr_ir) ir = orr_ir_new();
    world self = {ir, model};
    orr_expr_scope scope = {ir,
                            &self,
                            resolve,
                            offer,
                            only_stream,
                            find_table,
                            .array = find_array,
                            .member = find_member,
                            .label = find_label,
                            .over = find_array(&self, "T"),
                            .position = size % 4};
    orr_ref root = orr_expr_parse(&scope, text, (orr_place){"text", 1, 1}, &error);
    if (fuzz_outcome(root != ORR_NO_REF, &error)) {
        evaluate(ir, root);
        evaluate(ir, orr_ir_partial(ir, root, resolve(&self, "x")));
    }
}
