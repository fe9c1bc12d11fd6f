/* The one sparse solver: (shift - J) x = b for a real J and a real or complex shift, by SuiteSparse's KLU.
 * A solution depends only on the matrix and on b, never on what was factored before, so factors need not be
 * saved with a run. KLU calls no BLAS and has no code for particular processors. */
#pragma once

#include "core/state.h"

/* An entry of J. Entries at one place add up. */
typedef struct {
    uint32_t row, column;
    double value;
} orr_partial;

typedef ORR_ARRAY(orr_partial) orr_partials;

/* The places of a matrix's entries, and an order of elimination that keeps its factors sparse. It never
 * changes, so threads may share one. */
typedef struct orr_pattern orr_pattern;

/* Ignores the values. NULL if the factors would be too large. */
orr_pattern *orr_pattern_new(uint32_t size, const orr_partials *jacobian);
void orr_pattern_free(orr_pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_pattern, orr_pattern_free)
/* Whether `jacobian` lists the same places as the pattern was made from, in the same order. */
bool orr_pattern_fits(const orr_pattern *pattern, uint32_t size, const orr_partials *jacobian);

/* Where the factors have entries when the diagonal serves as pivots. Rows and columns are numbered by rank.
 * The matrix is block triangular, and only the blocks on its diagonal are factored. */
typedef struct {
    uint32_t size, block_count, place_count;
    uint32_t *rank;   /* of each unknown */
    uint32_t *blocks; /* the first rank of each, and then `size` */
    /* Compressed columns; in each, where the rising rows of its own block start, and where its pivot is. */
    uint32_t *starts, *rows, *inner, *pivots;
    uint32_t *places; /* in `rows`, of each entry of J */
} orr_elimination;

/* NULL if it has more than `most` entries, or memory has run out. Free it with g_free(). */
orr_elimination *orr_elimination_new(const orr_pattern *pattern, size_t most);

/* Gives each column a row of its own in which it has an entry, as far as that can be done, or else
 * UINT32_MAX. A column's earlier entries are preferred. The entries must be in the order of their columns. */
void orr_match_columns(uint32_t size, const orr_partials *entries, uint32_t *rows);

/* The factors of one matrix at a time. The pattern must outlive them. */
typedef struct orr_lu orr_lu;

orr_lu *orr_lu_new(const orr_pattern *pattern);
orr_lu *orr_lu_new_complex(const orr_pattern *pattern);
void orr_lu_free(orr_lu *lu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_lu, orr_lu_free)

/* `jacobian` must fit the pattern; real factors ignore `imaginary`. False if the matrix is singular or not
 * finite, or memory has run out; nothing may then be solved. */
bool orr_lu_factor(orr_lu *lu, const orr_partials *jacobian, double shift, double imaginary);
/* The same, with no shift in the rows that `unshifted` marks. */
bool orr_lu_factor_pencil(orr_lu *lu, const orr_partials *jacobian, double shift, double imaginary,
                          const bool *unshifted);
/* `x` holds b, and then the solution. For complex factors it holds pairs of a real and an imaginary part. */
void orr_lu_solve(orr_lu *lu, double *x);
/* The sign of the determinant of a real matrix that has been factored: 1 or -1. */
int orr_lu_sign(const orr_lu *lu);
/* Factors the complex matrix that has these entries at the pattern's places, with no shift or change of sign,
 * and gives the logarithm of its determinant; or NaN if it cannot be factored. Unlike the others, this keeps
 * the last pivots while they serve. */
double _Complex orr_lu_log_determinant(orr_lu *lu, const double _Complex *entries);
