#include "core/sparse_quads.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static inline orr_quad inverse_of(const orr_quad *a) {
    orr_four scale = 1 / (a->re * a->re + a->im * a->im);
    return (orr_quad){a->re * scale, -a->im * scale};
}

static inline orr_quad difference_of(const orr_quad *a, orr_quad b) {
    return (orr_quad){a->re - b.re, a->im - b.im};
}

/* GCC would copy a whole structure through the stack. */
static inline void put(orr_quad *to, orr_quad value) {
    to->re = value.re;
    to->im = value.im;
}

#define PUT(place, a) put(&(place), a)
#define ELEMENT orr_quad
#define TIMES(a, b) orr_quad_times(&(a), &(b))
#define LESS(a, b) difference_of(&(a), b)
#define INVERSE(a) inverse_of(&(a))
#include "core/elimination.inc.h"

enum { MOST_ENTRIES = 1 << 24 }; /* about a gigabyte */

orr_quad_lu *orr_quad_lu_new(const orr_pattern *pattern) {
    orr_elimination *order = orr_elimination_new(pattern, MOST_ENTRIES);
    if (!order)
        return NULL;
    size_t entries = order->starts[order->size];
    size_t bytes =
        (entries + order->size + entries * sizeof(double) / sizeof(orr_quad) + 1) * sizeof(orr_quad);
    orr_quad_lu *lu = g_new(orr_quad_lu, 1);
    *lu = (orr_quad_lu){order, .values = aligned_alloc(sizeof(orr_quad), bytes), .pattern = pattern};
    if (!orr_memory_can_fill(lu->values, bytes)) {
        orr_quad_lu_free(lu);
        return NULL;
    }
    lu->column = lu->values + entries;
    lu->matrix = (double *)(lu->column + order->size);
    lu->entries = g_new0(double, order->place_count);
    lu->shift.re[0] = NAN;
    return lu;
}

void orr_quad_lu_free(orr_quad_lu *lu) {
    if (!lu)
        return;
    g_free(lu->order);
    g_free(lu->entries);
    g_free(lu->unshifted);
    for (int k = 0; k < 4; k++)
        orr_lu_free(lu->pivoted[k]);
    free(lu->values);
    g_free(lu);
}

void orr_quad_lu_unshift(orr_quad_lu *lu, uint32_t row, bool unshifted) {
    uint32_t size = lu->order->size;
    lu->unshifted = lu->unshifted ?: g_new0(bool, 2 * (size_t)size);
    if (lu->unshifted[size + row] != unshifted)
        lu->shift.re[0] = NAN;
    lu->unshifted[size + row] = lu->unshifted[lu->order->rank[row]] = unshifted;
}

void orr_quad_lu_pivot(orr_quad_lu *lu, bool pivots) {
    if (lu->pivots != pivots)
        lu->shift.re[0] = NAN;
    lu->pivots = pivots;
}

static double size_of(const orr_quad *value) {
    return fabs(value->re[0]) + fabs(value->im[0]);
}

/* Each pivot is compared with what the diagonal had, which no choice of units changes. */
bool orr_quad_lu_is_doubtful(const orr_quad_lu *lu) {
    const double most_growth = 1e6;
    const orr_elimination *order = lu->order;
    for (uint32_t k = 0; k < order->size; k++) {
        double inverse = size_of(&lu->values[order->pivots[k]]);
        double first = fabs(lu->matrix[order->pivots[k]]) + (lu->unshifted[k] ? 0 : size_of(&lu->shift));
        if (!(first * inverse < most_growth && first * inverse > 1 / most_growth))
            return true;
    }
    return false;
}

/* A singular matrix leaves no factors. */
static void factor_with_pivots(orr_quad_lu *lu, const orr_partials *jacobian) {
    for (int k = 0; k < 4; k++) {
        lu->pivoted[k] = lu->pivoted[k] ?: orr_lu_new_complex(lu->pattern);
        if (!orr_lu_factor_pencil(lu->pivoted[k], jacobian, lu->shift.re[k], lu->shift.im[k],
                                  lu->unshifted + lu->order->size))
            g_clear_pointer(&lu->pivoted[k], orr_lu_free);
    }
}

static void solve_with_pivots(const orr_quad_lu *lu, orr_quad *x) {
    const uint32_t *rank = lu->order->rank;
    double(*pairs)[2] = (void *)lu->column;
    for (int k = 0; k < 4; k++) {
        for (uint32_t i = 0; i < lu->order->size; i++) {
            pairs[i][0] = lu->pivoted[k] ? x[rank[i]].re[k] : NAN;
            pairs[i][1] = x[rank[i]].im[k];
        }
        if (lu->pivoted[k])
            orr_lu_solve(lu->pivoted[k], (double *)pairs);
        for (uint32_t i = 0; i < lu->order->size; i++) {
            x[rank[i]].re[k] = pairs[i][0];
            x[rank[i]].im[k] = pairs[i][1];
        }
    }
}

ORR_ALSO_WIDE static void factor(orr_quad_lu *lu, const orr_quad *shift) {
    const orr_elimination *order = lu->order;
    for (uint32_t i = 0; i < order->starts[order->size]; i++)
        put(&lu->values[i], (orr_quad){-lu->matrix[i] - (orr_four){0}});
    for (uint32_t k = 0; k < order->size; k++) {
        if (lu->unshifted && lu->unshifted[k])
            continue;
        lu->values[order->pivots[k]].re += shift->re;
        lu->values[order->pivots[k]].im = shift->im;
    }
    eliminate(order, lu->values, lu->column);
}

/* Returns whether any differs from the last. */
static bool take_numbers(orr_quad_lu *lu, const orr_partials *jacobian, const orr_quad *shift) {
    bool changed = false;
    for (int k = 0; k < 4; k++)
        changed |= lu->shift.re[k] != shift->re[k] || lu->shift.im[k] != shift->im[k];
    lu->shift = *shift;
    for (uint32_t i = 0; i < jacobian->length; i++) {
        changed |= lu->entries[i] != jacobian->at[i].value;
        lu->entries[i] = jacobian->at[i].value;
    }
    return changed;
}

void orr_quad_lu_factor(orr_quad_lu *lu, const orr_partials *jacobian, const orr_quad *shift) {
    if (!take_numbers(lu, jacobian, shift))
        return;
    if (lu->pivots)
        return factor_with_pivots(lu, jacobian);
    const uint32_t *place = lu->order->places;
    memset(lu->matrix, 0, lu->order->starts[lu->order->size] * sizeof *lu->matrix);
    ORR_EACH(entry, jacobian)
        lu->matrix[*place++] += entry->value;
    factor(lu, shift);
}

ORR_ALSO_WIDE static void solve(const orr_quad_lu *lu, orr_quad *x) {
    substitute(lu->order, lu->values, x);
}

void orr_quad_lu_solve(const orr_quad_lu *lu, orr_quad *x) {
    if (lu->pivots)
        solve_with_pivots(lu, x);
    else
        solve(lu, x);
}
