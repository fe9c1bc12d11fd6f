/* Sparse complex LU, a row at a time, with threshold pivoting among the columns. GSL has only a dense one.
 * Rows that come after those they refer to cause no fill. */
#pragma once

#include "core/state.h"

#include <complex.h>

typedef struct {
    uint32_t column; /* in L, the row that it multiplies */
    double complex value;
} orr_sparse_entry;

typedef struct {
    uint32_t lower, upper, end; /* its entries of L, and of U but for the pivot */
    double complex inverse_pivot;
} orr_sparse_row;

/* All zeroes is ready for orr_sparse_begin(). */
typedef struct {
    ORR_ARRAY(orr_sparse_row) rows;
    ORR_ARRAY(orr_sparse_entry) entries;
    ORR_ARRAY(uint32_t) column_at, place_of; /* the permutation of the columns, and its inverse */
    ORR_ARRAY(double complex) work;          /* the row in hand, by column */
    ORR_ARRAY(uint64_t) in_work;             /* a bit for the place of each of its entries */
    uint32_t lowest_place, work_count;
    double complex mantissa; /* the determinant is this, times 2 to the exponent */
    int exponent;
} orr_sparse;

void orr_sparse_clear(orr_sparse *lu);
void orr_sparse_begin(orr_sparse *lu, uint32_t size);
/* Adds to an entry of the next row. */
void orr_sparse_add(orr_sparse *lu, uint32_t column, double complex value);
/* False if the matrix is singular, after which only orr_sparse_begin() may follow. */
bool orr_sparse_end_row(orr_sparse *lu);
/* For a real matrix. `right` is overwritten. */
void orr_sparse_solve(const orr_sparse *lu, double *right, double *solution);

/* Written out, since the C library's division may differ between CPUs. */
static inline double complex orr_complex_inverse(double complex z) {
    if (cimag(z) == 0)
        return 1 / creal(z);
    double scale = 1 / (__builtin_fabs(creal(z)) + __builtin_fabs(cimag(z)));
    z *= scale;
    return conj(z) * (scale / (creal(z) * creal(z) + cimag(z) * cimag(z)));
}
