/* Expressions with names, tables and draws: parsed, evaluated, bounded and differentiated. */
#include "core/expr/parse.h"
#include "core/ir/program.h"
#include "fuzz.h"

#include <math.h>

static const char *const names[] = {"time", "x", "y", "a", "b", "a-b", "TIC-101.cv", "r[0].t", "r[1].t", "é"};
static const double cells[G_N_ELEMENTS(names)] = {3, 0.5, -2, 0, 1, 1e300, 80, 1e-9, -0.25, 7};

typedef struct {
    orr_ir *ir;
    orr_table *table;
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
    return g_str_equal(name, "demand") ? ((world *)data)->table : NULL;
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

void fuzz_input(const char *text, G_GNUC_UNUSED size_t size) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    world self = {ir, orr_table_new((double[]){0, 1, 1, 4}, (double[]){2, 0, 3, 1}, 4, false, 5)};
    orr_expr_scope scope = {ir, &self, resolve, offer, only_stream, find_table};
    GError *error = NULL;
    orr_ref root = orr_expr_parse(&scope, text, (orr_place){"text", 1, 1}, &error);
    if (fuzz_outcome(root != ORR_NO_REF, &error)) {
        evaluate(ir, root);
        evaluate(ir, orr_ir_partial(ir, root, resolve(&self, "x")));
    }
    orr_table_free(self.table);
}
