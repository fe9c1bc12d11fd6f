/* The matrices of Newton's method. A workspace keeps the order of elimination of each pattern that it has
 * lately seen. That follows from the Jacobian alone, so it is not state. */
#include "ode/methods/methods.h"

#include <string.h>

enum { MOST_PATTERNS = 256 };

void orr_newton_matrix_clear(orr_newton_matrix *matrix) {
    orr_quad_lu_free(matrix->lu);
    orr_lu_free(matrix->unknowns);
    orr_pattern_free(matrix->pattern);
}

/* Large factors are not kept for a pattern that may never come again. */
static void make_room(orr_workspace *work) {
    enum { MOST_ENTRIES = 1 << 21 };
    size_t entries = 0;
    uint32_t kept = 0;
    ORR_EACH(matrix, &work->matrices) {
        entries += matrix->lu ? matrix->lu->order->starts[matrix->lu->order->size] : 0;
        if (entries <= MOST_ENTRIES && kept + 1 < MOST_PATTERNS)
            kept++;
        else
            orr_newton_matrix_clear(matrix);
    }
    work->matrices.length = kept;
}

/* The one used last comes first. */
static orr_quad_lu *find_factors(orr_workspace *work, uint32_t size, bool is_implicit) {
    uint32_t place = 0;
    while (place < work->matrices.length &&
           !(work->matrices.at[place].is_implicit == is_implicit &&
             orr_pattern_fits(work->matrices.at[place].pattern, size, &work->jacobian)))
        place++;
    if (place == work->matrices.length) {
        orr_pattern *pattern = orr_pattern_new(size, &work->jacobian);
        if (!pattern)
            return NULL;
        make_room(work);
        place = work->matrices.length;
        *orr_array_push(&work->matrices) =
            (orr_newton_matrix){pattern, orr_quad_lu_new(pattern), is_implicit};
    }
    orr_newton_matrix found = work->matrices.at[place];
    for (; place; place--)
        work->matrices.at[place] = work->matrices.at[place - 1];
    work->matrices.at[0] = found;
    return found.lu;
}

/* A flow of 0 under a square law has no slope, nor has a signed root of two equal pressures. So slopes are
 * taken where no two unknowns are equal, and none is lost in its floor. */
static const double *beside_zeroes(const orr_trial *trial) {
    const double least = 1e-100; /* its square is a normal number */
    orr_array_reserve(&trial->work->beside, trial->size);
    double *point = memcpy(trial->work->beside.at, trial->y, trial->size * sizeof *point);
    for (uint32_t i = 0; i < trial->size; i++) {
        const orr_row *row = &trial->system->rows[i];
        double edge = MAX(trial->stepper->scales.at[i].floor, least);
        if (row->kind != ORR_ROW_UNKNOWN)
            continue;
        if (fabs(point[i]) < edge)
            point[i] = point[i] < 0 || row->hi <= 0 ? -edge : edge;
        point[i] *= 1 - 0x1p-46 * orr_irregular(i);
    }
    return point;
}

bool orr_trial_linearise(orr_trial *trial) {
    orr_workspace *work = trial->work;
    const orr_system *system = trial->system;
    if (trial->has_jacobian)
        return trial->lu;
    work->jacobian.length = 0;
    system->jacobian(system->data, trial->time, system->rows ? beside_zeroes(trial) : trial->y,
                     &work->jacobian);
    trial->lu = find_factors(work, trial->size, system->rows);
    trial->has_jacobian = true;
    for (uint32_t i = 0; system->rows && trial->lu && i < trial->size; i++)
        orr_quad_lu_unshift(trial->lu, i, orr_trial_is_unknown(trial, i));
    return trial->lu;
}

orr_lu *orr_trial_factor_unknowns(const orr_trial *trial) {
    if (!trial->lu)
        return NULL;
    orr_newton_matrix *matrix = trial->work->matrices.at;
    orr_partials *entries = &trial->work->other_jacobian;
    matrix->unknowns = matrix->unknowns ?: orr_lu_new(matrix->pattern);
    entries->length = 0;
    ORR_EACH(entry, &trial->work->jacobian) {
        bool counts = orr_trial_is_unknown(trial, entry->row) && orr_trial_is_unknown(trial, entry->column);
        *orr_array_push(entries) = (orr_partial){entry->row, entry->column, counts ? entry->value : 0};
    }
    return orr_lu_factor_pencil(matrix->unknowns, entries, 1, 0, trial->lu->unshifted + trial->size)
               ? matrix->unknowns
               : NULL;
}
