#include "ode/envelope.h"

#include <string.h>

enum { LARGEST_ENVELOPE = 1 << 22, UNRANKED = -1 };

/* Lays out the rows for the present ranks, and returns the envelope's size. */
static size_t measure(orr_envelope *envelope, const orr_partials *jacobian) {
    uint32_t *offset = envelope->offset.at;
    memset(offset, 0, (envelope->size + 1) * sizeof *offset);
    ORR_EACH(entry, jacobian) {
        uint32_t a = envelope->rank.at[entry->row], b = envelope->rank.at[entry->column];
        offset[MAX(a, b) + 1] = MAX(offset[MAX(a, b) + 1], MAX(a, b) - MIN(a, b));
    }
    size_t total = 0;
    for (uint32_t i = 1; i <= envelope->size; i++)
        offset[i] = (uint32_t)(total += offset[i]);
    return total;
}

/* Ranks in reverse order of a breadth-first search from the least connected unknown, after Cuthill and
 * McKee. */
static void reorder(orr_envelope *envelope, const orr_partials *jacobian) {
    uint32_t size = envelope->size, *rank = envelope->rank.at, seed = 0, found = 0;
    g_autofree uint32_t *first = g_new0(uint32_t, size + 1), *queue = g_new(uint32_t, size);
    g_autofree uint32_t *neighbours = g_new(uint32_t, 2 * (size_t)jacobian->length);
    ORR_EACH(entry, jacobian) {
        first[entry->row]++;
        first[entry->column]++;
    }
    for (uint32_t i = 1; i < size; i++)
        seed = first[i] < first[seed] ? i : seed;
    for (uint32_t i = 1; i <= size; i++)
        first[i] += first[i - 1];
    ORR_EACH(entry, jacobian) {
        neighbours[--first[entry->row]] = entry->column;
        neighbours[--first[entry->column]] = entry->row;
    }
    memset(rank, UNRANKED, size * sizeof *rank);
    for (uint32_t done = 0; done < size; done++) {
        for (; done == found; seed = (seed + 1) % size)
            if (rank[seed] == (uint32_t)UNRANKED)
                queue[found] = seed, rank[seed] = size - ++found;
        for (uint32_t k = first[queue[done]]; k < first[queue[done] + 1]; k++)
            if (rank[neighbours[k]] == (uint32_t)UNRANKED)
                queue[found] = neighbours[k], rank[neighbours[k]] = size - ++found;
    }
}

bool orr_envelope_plan(orr_envelope *envelope, uint32_t size, const orr_partials *jacobian) {
    envelope->size = size;
    orr_array_reserve(&envelope->rank, size);
    orr_array_reserve(&envelope->offset, size + 1);
    for (uint32_t i = 0; i < size; i++)
        envelope->rank.at[i] = i;
    size_t total = measure(envelope, jacobian);
    if (total > 2 * (size_t)jacobian->length + size) {
        reorder(envelope, jacobian);
        total = measure(envelope, jacobian);
    }
    if (total > LARGEST_ENVELOPE)
        return false;
    orr_array_reserve(&envelope->lower, total + 1);
    orr_array_reserve(&envelope->upper, total + 1);
    orr_array_reserve(&envelope->pivots, size);
    return true;
}

/* How many entries a rank has beside the diagonal. They end just before it. */
static inline uint32_t width_of(const orr_envelope *envelope, uint32_t rank) {
    return envelope->offset.at[rank + 1] - envelope->offset.at[rank];
}

/* Subtracts the products of the `count` pairs that lie just before `a` and `b`. */
static inline void subtract_products(orr_quad *from, const orr_quad *a, const orr_quad *b, uint32_t count) {
    orr_quad sum = *from;
    for (uint32_t k = count; k > 0; k--) {
        orr_quad product = orr_quad_times(a - k, b - k);
        sum.re -= product.re;
        sum.im -= product.im;
    }
    *from = sum;
}

static void fill(orr_envelope *envelope, const orr_partials *jacobian, const orr_quad *shift) {
    const uint32_t *end = envelope->offset.at + 1;
    memset(envelope->lower.at, 0, end[envelope->size - 1] * sizeof(orr_quad));
    memset(envelope->upper.at, 0, end[envelope->size - 1] * sizeof(orr_quad));
    for (uint32_t i = 0; i < envelope->size; i++)
        envelope->pivots.at[i] = *shift;
    ORR_EACH(entry, jacobian) {
        uint32_t row = envelope->rank.at[entry->row], column = envelope->rank.at[entry->column];
        if (row == column)
            envelope->pivots.at[row].re -= entry->value;
        else if (row > column)
            envelope->lower.at[end[row] - (row - column)].re -= entry->value;
        else
            envelope->upper.at[end[column] - (column - row)].re -= entry->value;
    }
}

/* Doolittle's elimination, a row and a column at a time. The pivots end up inverted. */
void orr_envelope_factor(orr_envelope *envelope, const orr_partials *jacobian, const orr_quad *shift) {
    fill(envelope, jacobian, shift);
    const uint32_t *end = envelope->offset.at + 1;
    orr_quad *lower = envelope->lower.at, *upper = envelope->upper.at, *pivots = envelope->pivots.at;
    for (uint32_t i = 0; i < envelope->size; i++) {
        uint32_t width = width_of(envelope, i);
        for (uint32_t back = width; back > 0; back--) {
            uint32_t j = i - back, shared = MIN(width - back, width_of(envelope, j));
            orr_quad *in_row = &lower[end[i] - back], *in_column = &upper[end[i] - back];
            subtract_products(in_column, &lower[end[j]], in_column, shared);
            subtract_products(in_row, in_row, &upper[end[j]], shared);
            *in_row = orr_quad_times(in_row, &pivots[j]);
        }
        subtract_products(&pivots[i], &lower[end[i]], &upper[end[i]], width);
        orr_four scale = 1 / (pivots[i].re * pivots[i].re + pivots[i].im * pivots[i].im);
        pivots[i] = (orr_quad){pivots[i].re * scale, -pivots[i].im * scale};
    }
}

void orr_envelope_solve(const orr_envelope *envelope, orr_quad *x) {
    const uint32_t *end = envelope->offset.at + 1;
    for (uint32_t i = 0; i < envelope->size; i++)
        subtract_products(&x[i], &envelope->lower.at[end[i]], &x[i], width_of(envelope, i));
    for (uint32_t i = envelope->size; i-- > 0;) {
        x[i] = orr_quad_times(&x[i], &envelope->pivots.at[i]);
        for (uint32_t back = width_of(envelope, i); back > 0; back--)
            subtract_products(&x[i - back], &envelope->upper.at[end[i] - back + 1], &x[i + 1], 1);
    }
}

void orr_envelope_clear(orr_envelope *envelope) {
    g_free(envelope->rank.at);
    g_free(envelope->offset.at);
    g_free(envelope->lower.at);
    g_free(envelope->upper.at);
    g_free(envelope->pivots.at);
    *envelope = (orr_envelope){0};
}
