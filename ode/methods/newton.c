/* The matrices of Newton's method. A workspace keeps the order of elimination of each pattern that it has
 * lately seen. That follows from the Jacobian alone, so it is not state. */
#include "ode/methods/methods.h"

#include <string.h>

enum { MOST_PATTERNS = 256 };

void orr_newton_matrix_clear(orr_newton_matrix *matrix) {
    orr_quad_lu_free(matrix->lu);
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
static orr_quad_lu *find_factors(orr_workspace *work, uint32_t size) {
    uint32_t place = 0;
    while (place < work->matrices.length &&
           !orr_pattern_fits(work->matrices.at[place].pattern, size, &work->jacobian))
        place++;
    if (place == work->matrices.length) {
        orr_pattern *pattern = orr_pattern_new(size, &work->jacobian);
        if (!pattern)
            return NULL;
        make_room(work);
        place = work->matrices.length;
        *orr_array_push(&work->matrices) = (orr_newton_matrix){pattern, orr_quad_lu_new(pattern)};
    }
    orr_newton_matrix found = work->matrices.at[place];
    for (; place; place--)
        work->matrices.at[place] = work->matrices.at[place - 1];
    work->matrices.at[0] = found;
    return found.lu;
}

bool orr_trial_linearise(orr_trial *trial) {
    orr_workspace *work = trial->work;
    if (!trial->has_jacobian) {
        work->jacobian.length = 0;
        trial->system->jacobian(trial->system->data, trial->time, trial->y, &work->jacobian);
        trial->lu = find_factors(work, trial->size);
        trial->has_jacobian = true;
    }
    return trial->lu;
}
