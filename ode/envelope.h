/* Solves (shift - J) x = b for a sparse real J and four complex shifts at once. Only the envelope is
 * stored, after reordering, so bands and hubs cost time in proportion to their size. There is no pivoting:
 * the results only steer Newton's method, and a shorter step makes the diagonal dominate. */
#pragma once

#include "core/sparse.h"

typedef double orr_four __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));

typedef struct {
    orr_four re, im;
} orr_quad;

static inline orr_quad orr_quad_times(const orr_quad *a, const orr_quad *b) {
    return (orr_quad){a->re * b->re - a->im * b->im, a->re * b->im + a->im * b->re};
}

/* All zeroes is an empty one. */
typedef struct {
    uint32_t size;
    ORR_ARRAY(uint32_t) rank;   /* of each unknown, in the order of elimination */
    ORR_ARRAY(uint32_t) offset; /* of each rank's row in `lower`, and of its column in `upper` */
    ORR_ARRAY(orr_quad) lower, upper, pivots;
} orr_envelope;

/* Chooses the order and the storage. False if the factors would be too large. */
bool orr_envelope_plan(orr_envelope *envelope, uint32_t size, const orr_partials *jacobian);
void orr_envelope_factor(orr_envelope *envelope, const orr_partials *jacobian, const orr_quad *shift);
/* `x` holds b, and then the solution; both are indexed by rank. */
void orr_envelope_solve(const orr_envelope *envelope, orr_quad *x);
void orr_envelope_clear(orr_envelope *envelope);
