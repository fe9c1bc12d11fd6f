/* The sparse solver's factors for four complex shifts of one matrix, side by side in vectors. KLU chooses the
 * order and finds the fill, but would take the shifts one by one, several times slower. The diagonal always
 * serves as pivots, so these suit an iteration that can fail, and then try larger shifts. */
#pragma once

#include "core/sparse.h"

/* Also built for wider vectors, where the loader can choose. The bits are the same. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define ORR_ALSO_WIDE __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define ORR_ALSO_WIDE
#endif

typedef double orr_four __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));

typedef struct {
    orr_four re, im;
} orr_quad;

static inline orr_quad orr_quad_times(const orr_quad *a, const orr_quad *b) {
    return (orr_quad){a->re * b->re - a->im * b->im, a->re * b->im + a->im * b->re};
}

typedef struct {
    orr_elimination *order;
    orr_quad *values; /* by the entries of `order`, with the pivots inverted */
    orr_quad *column; /* the one being factored, by rank */
    double *matrix;   /* J, by the entries of `order` */
    double *entries;  /* of the J that was factored last */
    orr_quad shift;   /* likewise; at first NaN */
    /* See orr_quad_lu_unshift(). */
    bool *unshifted; /* or NULL; by rank, and then by row */
    const orr_pattern *pattern;
    orr_lu *pivoted[4];
    bool pivots;
} orr_quad_lu;

/* NULL if the factors would be too large. */
orr_quad_lu *orr_quad_lu_new(const orr_pattern *pattern);
void orr_quad_lu_free(orr_quad_lu *lu);
/* Says whether a row goes without the shift, as an implicit equation does. No shift then mends a poor pivot,
 * so after orr_quad_lu_pivot() KLU chooses them, and takes the shifts one by one. The pattern must outlive
 * `lu`. */
void orr_quad_lu_unshift(orr_quad_lu *lu, uint32_t row, bool unshifted);
void orr_quad_lu_pivot(orr_quad_lu *lu, bool pivots);
/* Whether the factors, down the diagonal, have a pivot that is 0 or that has cost many digits. */
bool orr_quad_lu_is_doubtful(const orr_quad_lu *lu);
/* `jacobian` must fit the pattern. A pivot of 0 makes solutions that are not finite. Nothing is done if the
 * matrix is the same as last time. */
void orr_quad_lu_factor(orr_quad_lu *lu, const orr_partials *jacobian, const orr_quad *shift);
/* `x` holds b, and then the solution; both are indexed by rank. */
void orr_quad_lu_solve(const orr_quad_lu *lu, orr_quad *x);
