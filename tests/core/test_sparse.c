#include "core/sparse_quads.h"
#include "tests/suite.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { SIZE = 60, PER_ROW = 4 };

/* A ring with random chords, some of which coincide. */
static orr_partials random_matrix(GRand *random) {
    orr_partials matrix = {0};
    for (uint32_t i = 0; i < SIZE * PER_ROW; i++) {
        uint32_t column = i < SIZE ? (i + 1) % SIZE : (uint32_t)g_rand_int_range(random, 0, SIZE);
        *orr_array_push(&matrix) = (orr_partial){i % SIZE, column, g_rand_double_range(random, -1, 1)};
    }
    return matrix;
}

/* With no shift the diagonal is mostly zero, and cannot serve as pivots. */
static const double SHIFTS[][2] = {{5, 0}, {0, 0}, {1e-12, 0}, {0.3, 0}, {5, 2}, {0, 1}, {0, 1e-12}};

START_TEST(a_solution_gives_back_its_right_hand_side) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    orr_partials matrix = random_matrix(random);
    g_autoptr(orr_pattern) pattern = orr_pattern_new(SIZE, &matrix);
    for (size_t k = 0; k < G_N_ELEMENTS(SHIFTS); k++) {
        double complex shift = __builtin_complex(SHIFTS[k][0], SHIFTS[k][1]), x[SIZE], b[SIZE];
        bool is_complex = cimag(shift) != 0;
        g_autoptr(orr_lu) lu = is_complex ? orr_lu_new_complex(pattern) : orr_lu_new(pattern);
        double real[SIZE];
        for (int i = 0; i < SIZE; i++)
            real[i] = creal(x[i] = b[i] =
                                __builtin_complex(g_rand_double(random), is_complex * g_rand_double(random)));
        ck_assert(orr_lu_factor(lu, &matrix, creal(shift), cimag(shift)));
        orr_lu_solve(lu, is_complex ? (double *)x : real);
        for (int i = 0; i < SIZE && !is_complex; i++)
            x[i] = real[i];
        ORR_EACH(entry, &matrix)
            b[entry->row] += entry->value * x[entry->column];
        for (int i = 0; i < SIZE; i++)
            ck_assert_double_lt(cabs(shift * x[i] - b[i]), 1e-9);
    }
    g_free(matrix.at);
}
END_TEST

START_TEST(earlier_matrices_leave_no_trace) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    orr_partials matrix = random_matrix(random);
    g_autoptr(orr_pattern) pattern = orr_pattern_new(SIZE, &matrix);
    g_autoptr(orr_lu) used = orr_lu_new(pattern);
    for (int trial = 0; trial < 50; trial++) {
        ORR_EACH(entry, &matrix)
            entry->value = g_rand_double_range(random, -1, 1);
        g_autoptr(orr_lu) fresh = orr_lu_new(pattern);
        double shift = SHIFTS[g_rand_int_range(random, 0, 4)][0], x[2][SIZE] = {{1, 2, 3}, {1, 2, 3}};
        ck_assert(orr_lu_factor(used, &matrix, shift, 0) && orr_lu_factor(fresh, &matrix, shift, 0));
        orr_lu_solve(used, x[0]);
        orr_lu_solve(fresh, x[1]);
        ck_assert_mem_eq(x[0], x[1], sizeof x[0]);
    }
    g_free(matrix.at);
}
END_TEST

START_TEST(singular_and_infinite_matrices_are_refused) {
    orr_partial entries[] = {{0, 0, -1}, {0, 1, 1}, {1, 0, 1}, {1, 1, -1}, {2, 2, 3}};
    orr_partials matrix = {.at = entries, .length = G_N_ELEMENTS(entries)};
    g_autoptr(orr_pattern) pattern = orr_pattern_new(3, &matrix);
    g_autoptr(orr_lu) lu = orr_lu_new(pattern);
    ck_assert(!orr_lu_factor(lu, &matrix, 0, 0));
    ck_assert(!orr_lu_factor(lu, &matrix, 3, 0));
    ck_assert(!orr_lu_factor(lu, &matrix, NAN, 0));
    ck_assert(orr_lu_factor(lu, &matrix, 1, 0));
    double x[] = {3, 0, 4};
    orr_lu_solve(lu, x);
    ck_assert(x[0] == 2 && x[1] == 1 && x[2] == -2);
}
END_TEST

/* That of a ring is the product of its entries, with the sign of the cycle, plus that of its diagonal. */
START_TEST(a_determinant_may_be_beyond_any_double) {
    for (uint32_t size = 400; size <= 401; size++) {
        orr_partials ring = {0};
        for (uint32_t i = 0; i < 2 * size; i++)
            *orr_array_push(&ring) = (orr_partial){i / 2, (i / 2 + i % 2) % size};
        g_autoptr(orr_pattern) pattern = orr_pattern_new(size, &ring);
        g_autoptr(orr_lu) lu = orr_lu_new_complex(pattern);
        g_autofree double complex *entries = g_new(double complex, ring.length);
        for (uint32_t off_diagonal = 0; off_diagonal < 2; off_diagonal++) {
            for (uint32_t i = 0; i < ring.length; i++)
                entries[i] = i % 2 == off_diagonal ? 1e3 * cexp(0.1 * I) : 0;
            double complex found = orr_lu_log_determinant(lu, entries);
            double phase = 0.1 * size + off_diagonal * (size - 1) * G_PI;
            ck_assert_double_eq_tol(creal(found), size * log(1e3), 1e-9);
            ck_assert_double_eq_tol(remainder(cimag(found) - phase, 2 * G_PI), 0, 1e-9);
        }
        g_free(ring.at);
    }
}
END_TEST

START_TEST(a_pattern_fits_only_its_own_places) {
    orr_partial entries[] = {{0, 1, 1}, {1, 0, 1}};
    orr_partials matrix = {.at = entries, .length = G_N_ELEMENTS(entries)};
    g_autoptr(orr_pattern) pattern = orr_pattern_new(2, &matrix);
    entries[0].value = 0;
    ck_assert(orr_pattern_fits(pattern, 2, &matrix) && !orr_pattern_fits(pattern, 3, &matrix));
    entries[1].column = 1;
    ck_assert(!orr_pattern_fits(pattern, 2, &matrix));
}
END_TEST

/* A band, a hub, scattered entries, and two bands of which one reads all of the other. All but the third must
 * have no fill. */
START_TEST(four_shifts_are_solved_at_once) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const orr_quad shift = {{9, 8, 7, 6}, {0, 3, 6, 9}};
    for (int shape = 0; shape < 4; shape++) {
        orr_partials matrix = {0};
        orr_quad x[SIZE];
        for (uint32_t i = 1; i < SIZE; i++) {
            uint32_t others[] = {i - 1, 0, (uint32_t)g_rand_int_range(random, 0, SIZE), i - (i != SIZE / 2)};
            uint32_t own = i * 7 % SIZE, other = others[shape] * 7 % SIZE;
            *orr_array_push(&matrix) = (orr_partial){own, other, g_rand_double(random)};
            *orr_array_push(&matrix) = (orr_partial){other, own, -g_rand_double(random)};
            if (shape == 3 && i >= SIZE / 2)
                *orr_array_push(&matrix) = (orr_partial){own, (i - SIZE / 2) * 7 % SIZE, 1};
        }
        g_autoptr(orr_pattern) pattern = orr_pattern_new(SIZE, &matrix);
        orr_quad_lu *lu = orr_quad_lu_new(pattern);
        ck_assert(shape == 2 || lu->order->starts[SIZE] <= SIZE + matrix.length);
        orr_quad_lu_factor(lu, &matrix, &shift);
        const uint32_t *rank = lu->order->rank;
        for (uint32_t i = 0; i < SIZE; i++)
            x[rank[i]] = (orr_quad){{i, i, i, i}};
        orr_quad_lu_solve(lu, x);
        for (uint32_t i = 0; i < SIZE * 4; i++) {
            uint32_t row = i / 4, k = i % 4;
            double complex product =
                (shift.re[k] + I * shift.im[k]) * (x[rank[row]].re[k] + I * x[rank[row]].im[k]);
            ORR_EACH(entry, &matrix)
                if (entry->row == row)
                    product -=
                        entry->value * (x[rank[entry->column]].re[k] + I * x[rank[entry->column]].im[k]);
            ck_assert_double_le(cabs(product - row), 1e-11);
        }
        g_free(matrix.at);
        orr_quad_lu_free(lu);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("sparse", a_solution_gives_back_its_right_hand_side, earlier_matrices_leave_no_trace,
                    four_shifts_are_solved_at_once, singular_and_infinite_matrices_are_refused,
                    a_determinant_may_be_beyond_any_double, a_pattern_fits_only_its_own_places);
}
