/* The IR against a plain recursive evaluator, sampled points and finite differences. */
#include "core/ir/program.h"
#include "tests/suite.h"

enum { VARIABLES = 3, GRAPH_SIZE = 24, TRIALS = 1500 };

static const double table_x[] = {-2, 0, 0, 1, 3}, table_y[] = {1, 4, 2, 0, 5};

static double reference(const orr_ir *ir, orr_ref ref, const double *cells) {
    const orr_node *node = orr_ir_node(ir, ref);
    double arg[4] = {0};
    for (uint32_t i = 0; i < node->arity; i++)
        arg[i] = reference(ir, node->arg[i], cells);
    switch (node->op) {
    case ORR_OP_CONSTANT:
        return node->value;
    case ORR_OP_LOAD:
        return cells[node->index];
    case ORR_OP_TABLE:
        return orr_table_apply(node->table, node->index, arg[0], arg[1]);
    case ORR_OP_CHOOSE:
        return arg[0] == 0 || arg[0] == 1 || arg[0] == 2 ? arg[1 + (int)arg[0]] : NAN;
    default:
        return orr_op_apply(node->op, arg[0], arg[1], arg[2]);
    }
}

static double awkward_number(GRand *random) {
    static const double special[] = {0, 1, -1, 2, 0.5, -3, 17, -19, INFINITY, -INFINITY};
    return g_rand_int_range(random, 0, 3) ? g_rand_double_range(random, -4, 4)
                                          : special[g_rand_int_range(random, 0, G_N_ELEMENTS(special))];
}

static void random_graph(GRand *random, orr_ir *ir, const orr_table *table, orr_ref refs[GRAPH_SIZE]) {
    for (int i = 0; i < GRAPH_SIZE; i++) {
        orr_ref arg[4];
        for (int k = 0; k < 4; k++)
            arg[k] = i ? refs[g_rand_int_range(random, 0, i)] : 0;
        orr_op op = g_rand_int_range(random, 0, ORR_OP_DRAW);
        if (i < VARIABLES)
            refs[i] = orr_ir_load(ir, ORR_SPACE_CELL, i);
        else if (i < 2 * VARIABLES || op == ORR_OP_CONSTANT || op == ORR_OP_LOAD)
            refs[i] = orr_ir_constant(ir, awkward_number(random));
        else if (op == ORR_OP_TABLE)
            refs[i] = orr_ir_table(ir, table, ORR_TABLE_VALUE, arg[0], arg[0]);
        else if (op == ORR_OP_CHOOSE)
            refs[i] = orr_ir_choose(ir, orr_ir_unary(ir, ORR_OP_FLOOR, arg[0]), arg + 1, 3);
        else
            refs[i] = orr_ir_apply(ir, op, arg);
    }
}

static bool same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

START_TEST(programs_and_copies_agree_with_the_graph) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    orr_table *table = orr_table_new(table_x, table_y, 5, false, 0);
    int wrong = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(orr_ir) ir = orr_ir_new(), copy = orr_ir_new_for_lanes();
        orr_ref refs[GRAPH_SIZE], copied[GRAPH_SIZE];
        random_graph(random, ir, table, refs);
        orr_ir_import(copy, ir, refs, GRAPH_SIZE, NULL, NULL, copied);
        double cells[] = {awkward_number(random), awkward_number(random), awkward_number(random)};
        double results[GRAPH_SIZE];
        orr_inputs inputs = {{cells}};
        g_autoptr(orr_program) all = orr_program_new(copy, copied, GRAPH_SIZE);
        orr_program_run(all, &inputs, results);
        for (int i = 0; i < GRAPH_SIZE; i++) {
            g_autoptr(orr_program) one = orr_program_new(ir, &refs[i], 1);
            double wanted = reference(ir, refs[i], cells);
            wrong += !same(orr_program_value(one, &inputs), wanted) || !same(results[i], wanted);
        }
    }
    ck_assert_int_eq(wrong, 0);
    orr_table_free(table);
}

static double point_within(GRand *random, orr_interval range) {
    double x = awkward_number(random);
    return g_rand_int_range(random, 0, 8) ? CLAMP(x, range.lo, range.hi) : CLAMP(0, range.lo, range.hi);
}

START_TEST(bounds_enclose_every_point) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    orr_table *table = orr_table_new(table_x, table_y, 5, _i % 2, _i < 2 ? 0 : 6);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(orr_ir) ir = orr_ir_new();
        orr_ref refs[GRAPH_SIZE];
        orr_interval ranges[VARIABLES], bounds[GRAPH_SIZE];
        double cells[VARIABLES], results[GRAPH_SIZE];
        random_graph(random, ir, table, refs);
        for (int i = 0; i < VARIABLES; i++) {
            double a = awkward_number(random), b = awkward_number(random);
            ranges[i] = (orr_interval){MIN(a, b), MAX(a, b)};
        }
        g_autoptr(orr_program) program = orr_program_new(ir, refs, GRAPH_SIZE);
        orr_inputs inputs = {{cells}};
        orr_program_bound(program, &inputs, (const orr_interval *[ORR_SPACES]){ranges}, bounds);
        for (int sample = 0; sample < 20; sample++) {
            for (int i = 0; i < VARIABLES; i++)
                cells[i] = point_within(random, ranges[i]);
            orr_program_run(program, &inputs, results);
            for (int i = 0; i < GRAPH_SIZE; i++)
                if (isnan(results[i]) ? !bounds[i].nan
                                      : !(bounds[i].lo <= results[i] && results[i] <= bounds[i].hi))
                    ck_abort_msg("trial %d, op %d: %.17g is outside [%.17g, %.17g]", trial,
                                 orr_ir_node(ir, refs[i])->op, results[i], bounds[i].lo, bounds[i].hi);
        }
    }
    orr_table_free(table);
}

static orr_ref radius_of(void *ir, const orr_node *load, G_GNUC_UNUSED const orr_ref *args) {
    return orr_ir_load(ir, ORR_SPACE_CELL, VARIABLES + load->index);
}

START_TEST(no_point_strays_further_than_the_spread) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    orr_table *table = orr_table_new(table_x, table_y, 5, false, 0);
    int bounded = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(orr_ir) ir = orr_ir_new();
        orr_ref refs[2 * GRAPH_SIZE];
        double cells[2 * VARIABLES], moved[2 * VARIABLES] = {0}, centre[2 * GRAPH_SIZE],
                                               found[2 * GRAPH_SIZE];
        random_graph(random, ir, table, refs);
        orr_ir_spread(ir, refs, GRAPH_SIZE, radius_of, ir, refs + GRAPH_SIZE);
        g_autoptr(orr_program) program = orr_program_new(ir, refs, G_N_ELEMENTS(refs));
        for (int i = 0; i < VARIABLES; i++) {
            cells[i] = g_rand_double_range(random, -4, 4);
            cells[VARIABLES + i] = pow(10, g_rand_double_range(random, -3, 0.5));
        }
        orr_program_run(program, &(orr_inputs){{cells}}, centre);
        for (int sample = 0; sample < 20; sample++) {
            for (int i = 0; i < VARIABLES; i++)
                moved[i] = cells[i] + cells[VARIABLES + i] * g_rand_double_range(random, -1, 1);
            orr_program_run(program, &(orr_inputs){{moved}}, found);
            for (int i = 0; i < GRAPH_SIZE; i++) {
                double spread = centre[GRAPH_SIZE + i], stray = fabs(found[i] - centre[i]);
                bounded += spread > 0 && spread < INFINITY;
                if (stray > spread + 1e-14 * fabs(centre[i]) + 1e-14)
                    ck_abort_msg("trial %d, op %d: it strays by %.17g, not %.17g", trial,
                                 orr_ir_node(ir, refs[i])->op, stray, spread);
            }
        }
    }
    ck_assert_int_gt(bounded, 100L * TRIALS);
    orr_table_free(table);
}

static orr_interval bound_over(const orr_ir *ir, orr_ref ref, double lo, double hi) {
    g_autoptr(orr_program) program = orr_program_new(ir, &ref, 1);
    orr_interval x = {lo, hi}, y;
    orr_program_bound(program, &(orr_inputs){0}, (const orr_interval *[ORR_SPACES]){&x}, &y);
    return y;
}

START_TEST(bounds_are_tight) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_ref x = orr_ir_load(ir, ORR_SPACE_CELL, 0), two = orr_ir_constant(ir, 2);
    orr_interval square = bound_over(ir, orr_ir_binary(ir, ORR_OP_POW, x, two), -1, 3);
    ck_assert(square.lo == 0 && square.hi == 9 && !square.nan);
    orr_interval limit =
        bound_over(ir, orr_ir_binary(ir, ORR_OP_POW, x, orr_ir_constant(ir, INFINITY)), -1, 1);
    ck_assert(limit.lo == 0 && limit.hi >= 1);
    orr_ref zero = orr_ir_div(ir, x, orr_ir_constant(ir, INFINITY));
    orr_interval pole = bound_over(ir, orr_ir_div(ir, two, zero), -1, 1);
    ck_assert(pole.lo == -INFINITY && pole.hi == INFINITY);
    orr_interval sine = bound_over(ir, orr_ir_unary(ir, ORR_OP_SIN, x), 1, 3);
    ck_assert_double_eq_tol(sine.lo, sin(3), 1e-15);
    ck_assert_double_eq(sine.hi, 1);
    orr_ref below = orr_ir_binary(ir, ORR_OP_LT, x, two);
    ck_assert_double_eq(bound_over(ir, below, 0, 1.5).lo, 1);
    ck_assert_double_eq(bound_over(ir, below, 2, 3).hi, 0);
    ck_assert(bound_over(ir, below, 0, 2).lo == 0 && bound_over(ir, below, 0, 2).hi == 1);
}

START_TEST(every_op_has_the_slope_of_its_differences) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_table *table = orr_table_new(table_x, table_y, 5, false, 0);
    orr_ref x = orr_ir_load(ir, ORR_SPACE_CELL, 0), square = orr_ir_mul(ir, x, x);
    orr_ref args[] = {square, orr_ir_unary(ir, ORR_OP_SIN, x), x};
    for (orr_op op = 0; op < ORR_OP_DRAW; op++) {
        orr_ref y = op < ORR_OP_CONSTANT ? orr_ir_apply(ir, op, args)
                    : op == ORR_OP_TABLE ? orr_ir_table(ir, table, ORR_TABLE_VALUE, square, square)
                                         : orr_ir_choose(ir, orr_ir_unary(ir, ORR_OP_FLOOR, x), args, 3);
        double at = 0.6, h = 1e-6;
        double rise = reference(ir, y, &(double){at + h}) - reference(ir, y, &(double){at - h});
        ck_assert_double_eq_tol(reference(ir, orr_ir_partial(ir, y, x), &at), rise / (2 * h), 1e-8);
    }
    ck_assert_uint_eq(orr_ir_partial(ir, square, orr_ir_load(ir, ORR_SPACE_CELL, 1)), orr_ir_constant(ir, 0));
    orr_table_free(table);
}

START_TEST(a_long_chain_needs_no_stack) {
    enum { LENGTH = 50000 };
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_ref x = orr_ir_load(ir, ORR_SPACE_CELL, 0), sum = orr_ir_constant(ir, 0);
    g_autofree orr_ref *terms = g_new(orr_ref, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        terms[i] = orr_ir_mul(ir, x, orr_ir_constant(ir, i + 1));
    for (int i = 0; i < LENGTH; i++)
        sum = orr_ir_add(ir, sum, terms[i]);
    g_autoptr(orr_program) program = orr_program_new(ir, (orr_ref[]){sum, orr_ir_partial(ir, sum, x)}, 2);
    double results[2], total = LENGTH * (LENGTH + 1.0) / 2;
    orr_program_run(program, &(orr_inputs){{&(double){2}}}, results);
    ck_assert(results[0] == 2 * total && results[1] == total);
    ck_assert_double_eq(bound_over(ir, sum, 1, 3).hi, 3 * total);
}

START_TEST(the_least_of_a_nan_is_nan) {
    for (orr_op op = ORR_OP_MIN; op <= ORR_OP_MAX; op++)
        ck_assert(isnan(orr_op_apply(op, NAN, 1, 0)) && isnan(orr_op_apply(op, 1, NAN, 0)));
}

START_TEST(gaps_enclose_the_area_asked_for) {
    orr_table *table = orr_table_new(table_x, table_y, 5, _i % 2, _i < 2 ? 0 : 6);
    for (int trial = 0; trial < 12; trial++) {
        enum { SLICES = 20000 };
        double from = 1.3 * trial - 7, wanted = 0.3 + 2.1 * trial, area = 0;
        double width = orr_table_apply(table, ORR_TABLE_GAP, from, wanted) / SLICES;
        for (int i = 0; i < SLICES; i++)
            area += width * orr_table_apply(table, ORR_TABLE_VALUE, from + (i + 0.5) * width, 0);
        ck_assert_double_eq_tol(area, wanted, 10 * width);
    }
    orr_table_free(table);
}

START_TEST(no_arrival_follows_a_rate_that_ends) {
    orr_table *table = orr_table_new((double[]){0, 10}, (double[]){2, 0}, 2, true, 0);
    ck_assert_double_eq(orr_table_apply(table, ORR_TABLE_GAP, 9, 1), 0.5);
    ck_assert_double_eq(orr_table_apply(table, ORR_TABLE_GAP, 9, 3), INFINITY);
    orr_table_free(table);
}

Suite *test_suite(void) {
    Suite *suite =
        SUITE_OF("ir", programs_and_copies_agree_with_the_graph, bounds_are_tight,
                 no_point_strays_further_than_the_spread, every_op_has_the_slope_of_its_differences,
                 a_long_chain_needs_no_stack, the_least_of_a_nan_is_nan, no_arrival_follows_a_rate_that_ends);
    TCase *tables = tcase_create("each kind of table");
    tcase_set_timeout(tables, 0);
    tcase_add_loop_test(tables, bounds_enclose_every_point, 0, 4);
    tcase_add_loop_test(tables, gaps_enclose_the_area_asked_for, 0, 4);
    suite_add_tcase(suite, tables);
    return suite;
}
