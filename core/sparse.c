#include "core/sparse.h"

#include "core/math.h"

#include <complex.h>
#include <string.h>
#if __has_include(<suitesparse/klu.h>)
#include <suitesparse/klu.h>
#else
#include <klu.h>
#endif

/* Of the entries in the factors: about a gigabyte. */
static const double LARGEST_FILL = 1 << 26;
/* Elimination down the diagonal is kept unless entries grow by more than this, which costs six digits. */
static const double LARGEST_GROWTH = 1e6;
static const double SAFE_FACTOR = 0x1p100; /* a product within it can take another pivot, or be squared */

struct orr_pattern {
    int size;
    uint32_t entry_count;
    int *starts, *rows; /* compressed columns, with rising rows and the whole diagonal */
    int *places;        /* in `rows`: of each entry, and then of each element of the diagonal */
    klu_symbolic *order;
};

/* KLU refactors quickly with the pivots of an earlier matrix, which would make results depend on history.
 * So it refactors only with the diagonal as pivots, and where they fail it chooses pivots afresh. */
struct orr_lu {
    const orr_pattern *pattern;
    bool is_complex;
    double *values;
    klu_numeric *diagonal, *pivoted; /* `pivoted` is NULL while the diagonal serves */
    klu_common common;
};

enum { KLU_UNSCALED = -1, KLU_SCALED_BY_LARGEST = 2 };

/* The entries, followed by the diagonal. */
static orr_partial entry_at(const orr_partials *jacobian, uint32_t i) {
    return i < jacobian->length ? jacobian->at[i] : (orr_partial){i - jacobian->length, i - jacobian->length};
}

/* A stable counting sort of entries, given by their numbers; NULL stands for all of them in order. */
static uint32_t *sort_entries(const orr_partials *jacobian, uint32_t size, const uint32_t *from,
                              bool by_column) {
    uint32_t count = jacobian->length + size, *sorted = g_new0(uint32_t, count);
    g_autofree uint32_t *next = g_new0(uint32_t, size + 1);
    for (uint32_t i = 0; i < count; i++)
        next[(by_column ? entry_at(jacobian, i).column : entry_at(jacobian, i).row) + 1]++;
    for (uint32_t i = 0; i < size; i++)
        next[i + 1] += next[i];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = from ? from[i] : i;
        orr_partial entry = entry_at(jacobian, number);
        sorted[next[by_column ? entry.column : entry.row]++] = number;
    }
    return sorted;
}

static void compress(orr_pattern *pattern, const orr_partials *jacobian) {
    uint32_t size = (uint32_t)pattern->size, count = jacobian->length + size;
    g_autofree uint32_t *by_row = sort_entries(jacobian, size, NULL, false);
    g_autofree uint32_t *sorted = sort_entries(jacobian, size, by_row, true);
    pattern->starts = g_new0(int, size + 1);
    pattern->rows = g_new(int, count);
    pattern->places = g_new(int, count);
    orr_partial last = {UINT32_MAX, UINT32_MAX};
    int used = 0;
    for (uint32_t i = 0; i < count; i++) {
        orr_partial entry = entry_at(jacobian, sorted[i]);
        if (entry.row != last.row || entry.column != last.column)
            pattern->rows[used++] = (int)entry.row;
        pattern->places[sorted[i]] = used - 1;
        pattern->starts[entry.column + 1] = used;
        last = entry;
    }
}

orr_pattern *orr_pattern_new(uint32_t size, const orr_partials *jacobian) {
    g_assert(size > 0);
    if ((double)size + jacobian->length > LARGEST_FILL)
        return NULL;
    g_autoptr(orr_pattern) pattern = g_new(orr_pattern, 1);
    *pattern = (orr_pattern){.size = (int)size, .entry_count = jacobian->length};
    compress(pattern, jacobian);
    klu_common common;
    klu_defaults(&common);
    pattern->order = klu_analyze(pattern->size, pattern->starts, pattern->rows, &common);
    if (!pattern->order || pattern->order->lnz + pattern->order->unz > LARGEST_FILL)
        return NULL;
    return g_steal_pointer(&pattern);
}

void orr_pattern_free(orr_pattern *pattern) {
    if (!pattern)
        return;
    klu_common common;
    klu_defaults(&common);
    klu_free_symbolic(&pattern->order, &common);
    g_free(pattern->starts);
    g_free(pattern->rows);
    g_free(pattern->places);
    g_free(pattern);
}

bool orr_pattern_fits(const orr_pattern *pattern, uint32_t size, const orr_partials *jacobian) {
    if (size != (uint32_t)pattern->size || jacobian->length != pattern->entry_count)
        return false;
    const int *place = pattern->places;
    ORR_EACH(entry, jacobian) {
        const int *column = &pattern->starts[entry->column];
        if (*place < column[0] || *place >= column[1] || pattern->rows[*place++] != (int)entry->row)
            return false;
    }
    return true;
}

void orr_match_columns(uint32_t size, const orr_partials *entries, uint32_t *rows) {
    enum { WORK = 5 }; /* numbers for each column */
    g_autofree int *starts = g_new0(int, (WORK + 2) * (size_t)size + 1 + entries->length);
    int *columns = starts + size + 1, *work = columns + size, *listed = work + (size_t)WORK * size;
    for (uint32_t k = 0; k < entries->length; k++) {
        listed[k] = (int)entries->at[k].row;
        starts[entries->at[k].column + 1]++;
    }
    for (uint32_t i = 0; i < size; i++) {
        starts[i + 1] += starts[i];
        rows[i] = UINT32_MAX;
    }
    btf_maxtrans((int)size, (int)size, starts, listed, 0, &(double){0}, columns, work);
    for (uint32_t i = 0; i < size; i++)
        if (columns[i] >= 0)
            rows[columns[i]] = i;
}

static size_t value_count(const orr_lu *lu) {
    return (size_t)lu->pattern->starts[lu->pattern->size] << lu->is_complex;
}

static void fill(orr_lu *lu, const orr_partials *jacobian, double shift, double imaginary,
                 const bool *unshifted) {
    const int *place = lu->pattern->places, *diagonal = place + lu->pattern->entry_count;
    memset(lu->values, 0, value_count(lu) * sizeof *lu->values);
    for (int i = 0; i < lu->pattern->size; i++) {
        if (unshifted && unshifted[i])
            continue;
        lu->values[diagonal[i] << lu->is_complex] = shift;
        if (lu->is_complex)
            lu->values[2 * diagonal[i] + 1] = imaginary;
    }
    ORR_EACH(entry, jacobian)
        lu->values[*place++ << lu->is_complex] -= entry->value;
}

static klu_numeric *factor_afresh(orr_lu *lu, int scaling) {
    const orr_pattern *pattern = lu->pattern;
    lu->common.scale = scaling;
    return (lu->is_complex ? klu_z_factor : klu_factor)(pattern->starts, pattern->rows, lu->values,
                                                        pattern->order, &lu->common);
}

static bool refactor(orr_lu *lu, klu_numeric *factors) {
    const orr_pattern *pattern = lu->pattern;
    lu->common.scale = factors->Rs ? KLU_SCALED_BY_LARGEST : KLU_UNSCALED;
    if (!(lu->is_complex ? klu_z_refactor : klu_refactor)(pattern->starts, pattern->rows, lu->values,
                                                          pattern->order, factors, &lu->common))
        return false;
    /* KLU does not look for zero in a block of one element. */
    const double *pivots = factors->Udiag;
    for (int i = 0; i < pattern->size; i++)
        if (lu->is_complex ? pivots[2 * i] == 0 && pivots[2 * i + 1] == 0 : pivots[i] == 0)
            return false;
    (lu->is_complex ? klu_z_rgrowth : klu_rgrowth)(pattern->starts, pattern->rows, lu->values, pattern->order,
                                                   factors, &lu->common);
    return lu->common.rgrowth * LARGEST_GROWTH >= 1;
}

static orr_lu *lu_new(const orr_pattern *pattern, bool is_complex) {
    orr_lu *lu = g_new(orr_lu, 1);
    *lu = (orr_lu){.pattern = pattern, .is_complex = is_complex};
    lu->values = g_new(double, value_count(lu));
    klu_defaults(&lu->common);
    /* Factoring the identity lays out the factors with the diagonal as pivots. */
    fill(lu, &(orr_partials){0}, 1, 0, NULL);
    lu->diagonal = factor_afresh(lu, KLU_UNSCALED);
    return lu;
}

orr_lu *orr_lu_new(const orr_pattern *pattern) {
    return lu_new(pattern, false);
}

orr_lu *orr_lu_new_complex(const orr_pattern *pattern) {
    return lu_new(pattern, true);
}

static void free_factors(orr_lu *lu, klu_numeric **factors) {
    (lu->is_complex ? klu_z_free_numeric : klu_free_numeric)(factors, &lu->common);
}

void orr_lu_free(orr_lu *lu) {
    if (!lu)
        return;
    free_factors(lu, &lu->diagonal);
    free_factors(lu, &lu->pivoted);
    g_free(lu->values);
    g_free(lu);
}

static bool factor_values(orr_lu *lu, bool must_pivot) {
    free_factors(lu, &lu->pivoted);
    for (size_t i = 0, count = value_count(lu); i < count; i++)
        if (!isfinite(lu->values[i]))
            return false;
    if (!lu->diagonal)
        return false;
    if (!must_pivot && refactor(lu, lu->diagonal))
        return true;
    lu->pivoted = factor_afresh(lu, KLU_SCALED_BY_LARGEST);
    return lu->pivoted != NULL;
}

bool orr_lu_factor_pencil(orr_lu *lu, const orr_partials *jacobian, double shift, double imaginary,
                          const bool *unshifted) {
    g_assert(jacobian->length == lu->pattern->entry_count);
    fill(lu, jacobian, shift, imaginary, unshifted);
    return factor_values(lu, unshifted && lu->is_complex); /* the quads have tried the diagonal already */
}

bool orr_lu_factor(orr_lu *lu, const orr_partials *jacobian, double shift, double imaginary) {
    return orr_lu_factor_pencil(lu, jacobian, shift, imaginary, NULL);
}

/* Whether it takes an odd number of swaps to put the rows in the order of the columns. */
static bool is_odd(const klu_numeric *factors, const int *columns) {
    g_autofree bool *seen = g_new0(bool, factors->n);
    bool odd = false;
    for (int first = 0; first < factors->n; first++)
        for (int i = first; !seen[i]; i = factors->Pinv[columns[i]]) {
            seen[i] = true;
            odd ^= i != first;
        }
    return odd;
}

int orr_lu_sign(const orr_lu *lu) {
    const klu_numeric *factors = lu->pivoted ?: lu->diagonal;
    const double *pivots = factors->Udiag;
    bool negative = is_odd(factors, lu->pattern->order->Q);
    for (int i = 0; i < lu->pattern->size; i++)
        negative ^= pivots[i] < 0;
    return negative ? -1 : 1;
}

double _Complex orr_lu_log_determinant(orr_lu *lu, const double _Complex *entries) {
    g_assert(lu->is_complex);
    double complex *values = memset(lu->values, 0, value_count(lu) * sizeof *lu->values), product = 1;
    for (uint32_t i = 0; i < lu->pattern->entry_count; i++)
        values[lu->pattern->places[i]] += entries[i];
    if (!(lu->pivoted && refactor(lu, lu->pivoted)) && !factor_values(lu, false))
        return NAN;
    const klu_numeric *factors = lu->pivoted ? lu->pivoted : lu->diagonal;
    double exponent = 0;
    for (int i = 0, shift; i < factors->n; i++) {
        product *= ((const double complex *)factors->Udiag)[i] * (factors->Rs ? factors->Rs[i] : 1);
        double size = fabs(creal(product)) + fabs(cimag(product));
        if (size > SAFE_FACTOR || size < 1 / SAFE_FACTOR) {
            product *= frexp(size, &shift) / size;
            exponent += shift;
        }
    }
    product *= lu->pivoted && is_odd(factors, lu->pattern->order->Q) ? -1 : 1;
    double re = creal(product), im = cimag(product);
    return __builtin_complex(orr_log(re * re + im * im) / 2 + exponent * G_LN2, orr_atan2(im, re));
}

void orr_lu_solve(orr_lu *lu, double *x) {
    const orr_pattern *pattern = lu->pattern;
    (lu->is_complex ? klu_z_solve : klu_solve)(pattern->order, lu->pivoted ? lu->pivoted : lu->diagonal,
                                               pattern->size, 1, x, &lu->common);
}

/* One of the three matrices that KLU gives out: what lies above the blocks, U, and L. */
typedef struct {
    int *starts, *rows;
} extract;

/* Both L and U list the diagonal. */
static void merge_columns(orr_elimination *self, const extract parts[3]) {
    uint32_t used = 0;
    for (uint32_t column = 0; column < self->size; column++) {
        uint32_t *marks[] = {self->starts, self->inner, self->pivots};
        for (int k = 0; k < 3; k++) {
            marks[k][column] = used;
            for (int i = parts[k].starts[column]; i < parts[k].starts[column + 1]; i++)
                if (k == 2 || parts[k].rows[i] != (int)column)
                    self->rows[used++] = (uint32_t)parts[k].rows[i];
        }
    }
    self->starts[self->size] = used;
}

static void place_entries(orr_elimination *self, const orr_pattern *pattern) {
    g_autofree uint32_t *by_row = g_new(uint32_t, self->size);
    g_autofree uint32_t *moved = g_new(uint32_t, pattern->starts[pattern->size]);
    for (int column = 0; column < pattern->size; column++) {
        for (uint32_t i = self->starts[self->rank[column]]; i < self->starts[self->rank[column] + 1]; i++)
            by_row[self->rows[i]] = i;
        for (int i = pattern->starts[column]; i < pattern->starts[column + 1]; i++)
            moved[i] = by_row[self->rank[pattern->rows[i]]];
    }
    for (uint32_t i = 0; i < pattern->entry_count; i++)
        self->places[i] = moved[pattern->places[i]];
}

static orr_elimination *elimination_alloc(const orr_pattern *pattern, size_t entries) {
    size_t size = (size_t)pattern->size;
    orr_elimination *self =
        g_try_malloc(sizeof *self + (5 * size + 2 + entries + pattern->entry_count) * sizeof(uint32_t));
    if (!self)
        return NULL;
    *self = (orr_elimination){(uint32_t)size, (uint32_t)pattern->order->nblocks, pattern->entry_count,
                              (uint32_t *)(self + 1)};
    self->blocks = self->rank + size;
    self->starts = self->blocks + size + 1;
    self->inner = self->starts + size + 1;
    self->pivots = self->inner + size;
    self->rows = self->pivots + size;
    self->places = self->rows + entries;
    for (uint32_t i = 0; i < size; i++)
        self->rank[pattern->order->Q[i]] = i;
    for (uint32_t i = 0; i <= self->block_count; i++)
        self->blocks[i] = (uint32_t)pattern->order->R[i];
    return self;
}

orr_elimination *orr_elimination_new(const orr_pattern *pattern, size_t most) {
    if (pattern->order->lnz + pattern->order->unz + pattern->order->nzoff > (double)most)
        return NULL;
    g_autoptr(orr_lu) lu = orr_lu_new(pattern);
    klu_numeric *factors = lu->diagonal;
    if (!factors || !klu_sort(pattern->order, factors, &lu->common))
        return NULL;
    size_t size = (size_t)pattern->size, counts[] = {factors->nzoff, factors->unz, factors->lnz};
    size_t entries = counts[0] + counts[1] + counts[2];
    g_autofree int *indices = g_try_new(int, 3 * (size + 1) + entries);
    g_autofree double *unused = g_try_new(double, entries);
    orr_elimination *self = indices && unused ? elimination_alloc(pattern, entries) : NULL;
    if (!self)
        return NULL;
    extract parts[3];
    for (size_t k = 0, used = 0; k < 3; used += size + 1 + counts[k++])
        parts[k] = (extract){indices + used, indices + used + size + 1};
    klu_extract(factors, pattern->order, parts[2].starts, parts[2].rows, unused, parts[1].starts,
                parts[1].rows, unused, parts[0].starts, parts[0].rows, unused, NULL, NULL, NULL, NULL,
                &lu->common);
    merge_columns(self, parts);
    place_entries(self, pattern);
    return self;
}
