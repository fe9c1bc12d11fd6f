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
    *lu = (orr_quad_lu){order, .values = aligned_alloc(sizeof(orr_quad), bytes)};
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
    free(lu->values);
    g_free(lu);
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
    x[k].re += shift->re;
    x[k].im = shift->im;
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
    solve(lu, x);
}
