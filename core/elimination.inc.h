/* Sparse elimination down the diagonal, in the order and with the fill that KLU has found. Define ELEMENT,
 * and for it TIMES(a, b), LESS(a, b), INVERSE(a) and PUT(place, a). KLU itself takes one real or complex
 * matrix at a time.
 */
#include "core/sparse.h"

/* Subtracts a multiple of some adjacent entries from the rows of `x` that they are in. */
static inline void subtract_multiple(ELEMENT *x, const uint32_t *rows, const ELEMENT *values, size_t from,
                                     size_t to, const ELEMENT *given) {
    ELEMENT multiple;
    PUT(multiple, *given);
    for (size_t i = from; i < to; i++)
        PUT(x[rows[i]], LESS(x[rows[i]], TIMES(values[i], multiple)));
}

/* Turns the matrix in `values` into its factors, with the pivots inverted. It is left-looking: each column is
 * spread out in `x`, and takes in those before it. */
static inline void eliminate(const orr_elimination *order, ELEMENT *values, ELEMENT *x) {
    const uint32_t *rows = order->rows;
    for (uint32_t k = 0; k < order->size; k++) {
        uint32_t first = order->inner[k], pivot = order->pivots[k], end = order->starts[k + 1];
        for (uint32_t i = first; i < end; i++)
            PUT(x[rows[i]], values[i]);
        for (uint32_t i = first; i < pivot; i++) {
            PUT(values[i], x[rows[i]]);
            subtract_multiple(x, rows, values, order->pivots[rows[i]] + 1, order->starts[rows[i] + 1],
                              &x[rows[i]]);
        }
        ELEMENT inverse = INVERSE(x[k]);
        PUT(values[pivot], inverse);
        for (uint32_t i = pivot + 1; i < end; i++)
            PUT(values[i], TIMES(x[rows[i]], inverse));
    }
}

/* `x` holds b, and then the solution; both are indexed by rank. */
static inline void substitute(const orr_elimination *order, const ELEMENT *values, ELEMENT *x) {
    for (uint32_t block = order->block_count; block-- > 0;) {
        uint32_t first = order->blocks[block], end = order->blocks[block + 1];
        for (uint32_t k = first; k + 1 < end; k++)
            subtract_multiple(x, order->rows, values, order->pivots[k] + 1, order->starts[k + 1], &x[k]);
        for (uint32_t k = end; k-- > first;) {
            ELEMENT solved = TIMES(x[k], values[order->pivots[k]]);
            PUT(x[k], solved);
            subtract_multiple(x, order->rows, values, order->starts[k], order->pivots[k], &solved);
        }
    }
}
