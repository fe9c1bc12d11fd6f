#include "core/sparse_quads.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* Subtracts a multiple of some adjacent entries from the rows of `x` that they are in. */
static inline void subtract_multiple(orr_quad *x, const orr_quad_lu *lu, uint32_t from, uint32_t to,
                                     const orr_quad *multiple) {
    const uint32_t *rows = lu->order->rows;
    const orr_quad *values = lu->values, factor = {multiple->re, multiple->im};
    for (size_t i = from; i < to; i++) {
        orr_quad product = orr_quad_times(&values[i], &factor), *row = &x[rows[i]];
        row->re -= product.re;
        row->im -= product.im;
    }
}

static inline void put(orr_quad *to, orr_quad value) {
    to->re = value.re;
    to->im = value.im;
}

/* Left-looking, as in KLU: each column takes in those before it. */
static inline void factor_column(orr_quad_lu *lu, uint32_t k, const orr_quad *shift) {
    const orr_elimination *order = lu->order;
    const uint32_t *rows = order->rows, pivot = order->pivots[k], end = order->starts[k + 1];
    orr_quad *x = lu->column;
    for (uint32_t i = order->starts[k]; i < end; i++)
        put(&x[rows[i]], (orr_quad){-lu->matrix[i] - (orr_four){0}});
    if (!lu->unshifted || !lu->unshifted[k]) {
        x[k].re += shift->re;
        x[k].im = shift->im;
    }
    for (uint32_t i = order->inner[k]; i < pivot; i++)
        subtract_multiple(x, lu, order->pivots[rows[i]] + 1, order->starts[rows[i] + 1], &x[rows[i]]);
    for (uint32_t i = order->starts[k]; i < pivot; i++)
        put(&lu->values[i], x[rows[i]]);
    orr_four scale = 1 / (x[k].re * x[k].re + x[k].im * x[k].im);
    orr_quad inverse = {x[k].re * scale, -x[k].im * scale};
    put(&lu->values[pivot], inverse);
    for (uint32_t i = pivot + 1; i < end; i++)
        put(&lu->values[i], orr_quad_times(&x[rows[i]], &inverse));
}

ORR_ALSO_WIDE static void factor(orr_quad_lu *lu, const orr_quad *shift) {
    for (uint32_t k = 0; k < lu->order->size; k++)
        factor_column(lu, k, shift);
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
    const orr_elimination *order = lu->order;
    for (uint32_t block = order->block_count; block-- > 0;) {
        uint32_t first = order->blocks[block], end = order->blocks[block + 1];
        for (uint32_t k = first; k + 1 < end; k++)
            subtract_multiple(x, lu, order->pivots[k] + 1, order->starts[k + 1], &x[k]);
        for (uint32_t k = end; k-- > first;) {
            orr_quad solved = orr_quad_times(&x[k], &lu->values[order->pivots[k]]);
            put(&x[k], solved);
            subtract_multiple(x, lu, order->starts[k], order->pivots[k], &solved);
        }
    }
}

void orr_quad_lu_solve(const orr_quad_lu *lu, orr_quad *x) {
    if (lu->pivots)
        solve_with_pivots(lu, x);
    else
        solve(lu, x);
}
