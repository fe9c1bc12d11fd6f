#include "environments/steady/sparse.h"

#include <math.h>

/* The diagonal is kept as the pivot down to this share of the row's largest entry. */
#define PIVOT_THRESHOLD 1e-3

static double size_of(double complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

void orr_sparse_clear(orr_sparse *lu) {
    void *arrays[] = {lu->rows.at,     lu->entries.at, lu->column_at.at,
                      lu->place_of.at, lu->work.at,    lu->in_work.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void orr_sparse_begin(orr_sparse *lu, uint32_t size) {
    lu->rows.length = lu->entries.length = 0;
    orr_array_resize(&lu->column_at, size);
    orr_array_resize(&lu->place_of, size);
    orr_array_resize(&lu->work, size);
    orr_array_resize(&lu->in_work, size / 64 + 1);
    for (uint32_t i = 0; i < size; i++)
        lu->column_at.at[i] = lu->place_of.at[i] = i;
    lu->mantissa = 1;
    lu->exponent = 0;
}

void orr_sparse_add(orr_sparse *lu, uint32_t column, double complex value) {
    uint32_t place = lu->place_of.at[column];
    uint64_t *word = &lu->in_work.at[place / 64], bit = (uint64_t)1 << place % 64;
    if (*word & bit) {
        lu->work.at[column] += value;
        return;
    }
    *word |= bit;
    lu->work.at[column] = value;
    lu->lowest_place = lu->work_count++ ? MIN(lu->lowest_place, place) : place;
}

/* Removes the entry of the row in hand that has the lowest place, and returns that. */
static uint32_t take_lowest(orr_sparse *lu) {
    uint32_t word = lu->lowest_place / 64;
    while (!lu->in_work.at[word])
        word++;
    lu->lowest_place = word * 64 + (uint32_t)__builtin_ctzll(lu->in_work.at[word]);
    lu->in_work.at[word] &= lu->in_work.at[word] - 1;
    lu->work_count--;
    return lu->lowest_place;
}

/* Moves the row in hand to `entries`, less multiples of earlier rows. Returns where its part of U starts. */
static uint32_t eliminate(orr_sparse *lu) {
    uint32_t upper = lu->entries.length;
    while (lu->work_count > 0) {
        uint32_t place = take_lowest(lu), column = lu->column_at.at[place];
        double complex value = lu->work.at[column];
        if (value == 0)
            continue;
        if (place >= lu->rows.length) {
            *orr_array_push(&lu->entries) = (orr_sparse_entry){column, value};
            continue;
        }
        const orr_sparse_row *row = &lu->rows.at[place];
        value *= row->inverse_pivot;
        for (uint32_t e = row->upper; e < row->end; e++)
            orr_sparse_add(lu, lu->entries.at[e].column, -value * lu->entries.at[e].value);
        *orr_array_push(&lu->entries) = (orr_sparse_entry){place, value};
        upper++;
    }
    return upper;
}

static void swap_into_place(orr_sparse *lu, uint32_t column, uint32_t place) {
    uint32_t displaced = lu->column_at.at[place], vacated = lu->place_of.at[column];
    lu->column_at.at[vacated] = displaced;
    lu->place_of.at[displaced] = vacated;
    lu->column_at.at[place] = column;
    lu->place_of.at[column] = place;
    if (vacated != place)
        lu->mantissa = -lu->mantissa;
}

bool orr_sparse_end_row(orr_sparse *lu) {
    uint32_t lower = lu->entries.length, upper = eliminate(lu), place = lu->rows.length;
    if (upper == lu->entries.length)
        return false;
    orr_sparse_entry *first = &lu->entries.at[upper], *last = &lu->entries.at[lu->entries.length - 1],
                     *best = first;
    for (orr_sparse_entry *entry = first + 1; entry <= last; entry++)
        if (size_of(entry->value) > size_of(best->value))
            best = entry;
    if (first->column == lu->column_at.at[place] &&
        size_of(first->value) >= PIVOT_THRESHOLD * size_of(best->value))
        best = first;
    orr_sparse_entry pivot = *best;
    *best = *last;
    lu->entries.length--;
    swap_into_place(lu, pivot.column, place);
    *orr_array_push(&lu->rows) =
        (orr_sparse_row){lower, upper, lu->entries.length, orr_complex_inverse(pivot.value)};
    lu->mantissa *= pivot.value;
    double size = size_of(lu->mantissa);
    if (!(size > 0 && size < INFINITY))
        return false;
    if (size < 0x1p-100 || size > 0x1p100) {
        lu->exponent += ilogb(size);
        lu->mantissa *= ldexp(1, -ilogb(size));
    }
    return true;
}

void orr_sparse_solve(const orr_sparse *lu, double *right, double *solution) {
    const orr_sparse_entry *entries = lu->entries.at;
    for (uint32_t i = 0; i < lu->rows.length; i++)
        for (uint32_t e = lu->rows.at[i].lower; e < lu->rows.at[i].upper; e++)
            right[i] -= creal(entries[e].value) * right[entries[e].column];
    for (uint32_t i = lu->rows.length; i-- > 0;) {
        const orr_sparse_row *row = &lu->rows.at[i];
        for (uint32_t e = row->upper; e < row->end; e++)
            right[i] -= creal(entries[e].value) * solution[entries[e].column];
        solution[lu->column_at.at[i]] = right[i] * creal(row->inverse_pivot);
    }
}
