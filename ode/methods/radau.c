/* Radau IIA collocation, solved by simplified Newton iteration in the eigenvectors of its matrix (Hairer
 * and Wanner's scheme). The collocation polynomial is the curve. The row of an unknown has no slope and no
 * shift, so its equation holds at every stage. */
#include "ode/methods/methods.h"

#include "ode/methods/formulas.h"
#include "ode/methods/radau_tables.h"

#include <float.h>

#define ACROSS(j) _Pragma("GCC unroll 1") for (size_t j = 0; j < ROW; j++)

enum { MOST_ITERATIONS = 12, POWER_ITERATIONS = 3 };
static const double newton_tolerance = 0.01; /* in tolerances */
/* No shorter step lessens the rounding in an unknown, so an iteration may stall on it. */
static const double stalled_tolerance = 0.25;
static const double noisy = 1e-6; /* of an unknown: a prediction would magnify such a floor beyond its size */
/* With unknowns the iteration is most of the work, and the curve errs by far more than this. */
static const double implicit_tolerance = 0.05;
static const double least_contraction = 1e-4;

/* Eight numbers of one variable. */
typedef union {
    double at[ROW];
    orr_quad modes;
    orr_curve curve;
} row;

typedef struct {
    double *points, *rates; /* `size` of them for each stage */
    row *changes, *modes;   /* the stages less y, and the same in modes */
    orr_quad *update;       /* by rank */
    orr_quad shift;
} stages;

static stages make_stages(orr_trial *trial) {
    orr_workspace *work = trial->work;
    size_t size = trial->size;
    orr_array_reserve(&work->stages, size * 2 * STAGES);
    orr_array_reserve(&work->modes, 3 * size + 1);
    row *rows = (row *)(((uintptr_t)work->modes.at + sizeof(row) - 1) / sizeof(row) * sizeof(row));
    return (stages){work->stages.at,
                    work->stages.at + STAGES * size,
                    rows,
                    rows + size,
                    &rows[2 * size].modes,
                    {eigenvalue.re / trial->step, eigenvalue.im / trial->step}};
}

static void evaluate(const orr_trial *trial, const stages *all) {
    for (size_t k = 0; k < STAGES; k++)
        trial->system->rates(trial->system->data, trial->time + fit_7.node[k] * trial->step,
                             all->points + k * trial->size, all->rates + k * trial->size);
}

/* The sum of some rows, each times its weight. The compiler makes vectors of the inner loop. */
UNROLLED row combine(const double rows[][ROW], size_t count, const double *weights, size_t stride) {
    row sum;
    ACROSS(j)
        sum.at[j] = rows[0][j] * weights[0];
    EVERY(size_t k = 1; k < count; k++)
        ACROSS(j)
            sum.at[j] += rows[k][j] * weights[k * stride];
    return sum;
}

static inline void place_stages(const orr_trial *trial, const stages *all, size_t index) {
    EVERY(size_t k = 0; k < STAGES; k++)
        all->points[k * trial->size + index] = trial->y[index] + all->changes[index].at[k];
}

/* Extends the last step's curves, if they end here; not far, since their error grows as the eighth power.
 * Returns whether it could. */
static bool predict(const orr_trial *trial, const stages *all) {
    const orr_stepper *stepper = trial->stepper;
    double ratio = trial->step * stepper->per_time, gains[STAGES][ROW] = {{0}};
    bool extends = ratio > 0 && ratio < 3 && !trial->system->kinked;
    for (size_t k = 0; extends && k < STAGES; k++) {
        double at = 1 + fit_7.node[k] * ratio, power = 1;
        for (size_t j = 0; j < STAGES; j++)
            gains[j][k] = (power *= at) - 1;
    }
    if (!extends)
        memset(all->changes, 0, 2 * sizeof(row) * trial->size);
    for (uint32_t i = 0; extends && i < trial->size; i++) {
        bool is_noisy =
            orr_trial_is_unknown(trial, i) && stepper->scales.at[i].floor > noisy * fabs(trial->y[i]);
        all->changes[i] = is_noisy ? (row){{0}} : combine(gains, STAGES, stepper->curves.at[i].term + 1, 1);
        all->modes[i] = combine(to_modes, STAGES, all->changes[i].at, 1);
    }
    for (uint32_t i = 0; i < trial->size; i++)
        place_stages(trial, all, i);
    return extends;
}

/* Leaves the size of the correction in `trial->error`. */
static void iterate(orr_trial *trial, const stages *all) {
    const uint32_t *rank = trial->lu->order->rank;
    size_t size = trial->size;
    evaluate(trial, all);
    trial->error = 0;
    for (uint32_t i = 0; i < size; i++) {
        row rates = combine(to_modes, STAGES, all->rates + i, size);
        orr_quad slopes = orr_trial_is_unknown(trial, i) ? (orr_quad){0}
                                                         : orr_quad_times(&all->shift, &all->modes[i].modes);
        all->update[rank[i]].re = rates.modes.re - slopes.re;
        all->update[rank[i]].im = rates.modes.im - slopes.im;
        if (!isfinite(rates.at[0]))
            orr_trial_blame(trial, i, NAN);
    }
    orr_quad_lu_solve(trial->lu, all->update);
    for (uint32_t i = 0; i < size; i++) {
        const row *update = (const row *)&all->update[rank[i]];
        ACROSS(j)
            all->modes[i].at[j] += update->at[j];
        row changes = combine(from_modes, ROW, all->modes[i].at, 1), moved;
        ACROSS(j) {
            moved.at[j] = fabs(changes.at[j] - all->changes[i].at[j]);
            all->changes[i].at[j] = changes.at[j];
        }
        place_stages(trial, all, i);
        orr_four halves = moved.modes.re + moved.modes.im;
        double error =
            ((halves[0] + halves[2]) + (halves[1] + halves[3])) /
            (STAGES * orr_trial_tolerance(trial, i, trial->y[i], all->points[(STAGES - 1) * size + i]));
        orr_trial_blame(trial, i, isnan(error) ? INFINITY : error);
    }
}

/* Without a prediction, the first iteration sees the rates only where the step starts, and is not trusted. */
static bool converge(orr_trial *trial, const stages *all) {
    double contraction = sqrt(sqrt(MAX(trial->stepper->contraction, DBL_EPSILON))), last = 0;
    double allowed = trial->system->rows ? implicit_tolerance : newton_tolerance;
    contraction = predict(trial, all) ? contraction : 1;
    /* Trust in the last step's rate fades, and is never whole: the Jacobian may change more over this step.
     */
    contraction = MAX(contraction * contraction * contraction, least_contraction);
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        iterate(trial, all);
        if (!isfinite(trial->error))
            return false;
        contraction = i ? trial->error / last : contraction;
        if (trial->error <= allowed / 10 || trial->error * contraction <= allowed * (1 - contraction)) {
            trial->stepper->contraction = MIN(contraction, 1);
            trial->iterations = i + 1;
            return true;
        }
        if (i > 1 && contraction >= 1)
            break;
        last = trial->error;
    }
    trial->stepper->contraction = 1;
    if (trial->system->rows && trial->error <= stalled_tolerance)
        return true;
    trial->error = INFINITY;
    return false;
}

/* The curves' defect at the start and in the middle, through the real mode's matrix. The first is the usual
 * estimate. The second is the curve's own error in a stiff variable, which the first does not see. */
static void estimate_error(orr_trial *trial, const stages *all) {
    const uint32_t *rank = trial->lu->order->rank;
    for (uint32_t i = 0; i < trial->size; i++)
        all->points[i] = orr_curve_at(&trial->curves[i], between_nodes);
    trial->system->rates(trial->system->data, trial->time + between_nodes * trial->step, all->points,
                         all->rates);
    double per_time = 1 / trial->step;
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_curve slope =
            orr_trial_is_unknown(trial, i) ? (orr_curve){{0}} : orr_curve_slope(&trial->curves[i]);
        all->update[rank[i]] = (orr_quad){{trial->rates[i] - slope.term[0] * per_time},
                                          {all->rates[i] - orr_curve_at(&slope, between_nodes) * per_time}};
    }
    orr_quad_lu_solve(trial->lu, all->update);
    trial->error = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        const orr_quad *defect = &all->update[rank[i]];
        double error = fabs(defect->re[0]) / 4 + fabs(defect->im[0]);
        orr_trial_blame(trial, i, error / orr_trial_tolerance(trial, i, trial->y[i], all->points[i]));
    }
}

/* Adds to `product`. The entries of a row are mostly adjacent, and are summed in a register. */
static void multiply(const orr_partials *matrix, const double *vector, double *product) {
    for (const orr_partial *entry = matrix->at, *end = entry + matrix->length; entry < end;) {
        uint32_t index = entry->row;
        double sum = product[index];
        for (; entry < end && entry->row == index; entry++)
            sum += entry->value * vector[entry->column];
        product[index] = sum;
    }
}

/* The Jacobian's spectral radius, by the growth over the last two of a few powers. */
static double estimate_radius(const orr_trial *trial, const stages *all) {
    double *vector = all->points, *product = all->rates, sizes[POWER_ITERATIONS];
    for (uint32_t i = 0; i < trial->size; i++)
        vector[i] = (i % 2 ? -1 : 1) - 0.3 * (i % 3);
    for (int power = 0; power < POWER_ITERATIONS; power++) {
        memset(product, 0, trial->size * sizeof *product);
        multiply(&trial->work->jacobian, vector, product);
        sizes[power] = DBL_MIN;
        for (uint32_t i = 0; i < trial->size; i++)
            sizes[power] += fabs(vector[i] = product[i]);
    }
    return sqrt(sizes[POWER_ITERATIONS - 1] / sizes[POWER_ITERATIONS - 3]);
}

/* The steps from tick to tick differ by the clock's rounding. The matrix only steers the iteration, so it
 * goes by fewer bits of the step, and a linear system can keep its factors. */
static void factor(const orr_trial *trial) {
    enum { BITS_KEPT = 36 }; /* with fewer, a linear system would need another iteration */
    const uint64_t unit = (uint64_t)1 << (DBL_MANT_DIG - BITS_KEPT);
    double step = OF_BITS((BITS(trial->step) + unit / 2) & -unit);
    orr_quad_lu_factor(trial->lu, &trial->work->jacobian,
                       &(orr_quad){eigenvalue.re / step, eigenvalue.im / step});
}

ORR_ALSO_WIDE static void solve_stages(orr_trial *trial) {
    stages all = make_stages(trial);
    factor(trial);
    if (!converge(trial, &all))
        return;
    for (uint32_t i = 0; i < trial->size; i++) {
        trial->curves[i] = combine(fit_7.basis, STAGES, all.changes[i].at, 1).curve;
        trial->curves[i].term[0] = trial->y[i];
    }
    estimate_error(trial, &all);
    trial->stiffness = trial->system->rows ? INFINITY : trial->step * estimate_radius(trial, &all);
}

static bool is_within(orr_interval range, const orr_row *bounds, double tolerance) {
    return range.lo >= bounds->lo - tolerance && range.hi <= bounds->hi + tolerance;
}

/* The diagonal mostly serves as pivots here too, which is several times quicker. */
static void solve_with_unknowns(orr_trial *trial) {
    orr_quad_lu_pivot(trial->lu, false);
    solve_stages(trial);
    if (!isfinite(trial->error) && orr_quad_lu_is_doubtful(trial->lu)) {
        orr_quad_lu_pivot(trial->lu, true);
        solve_stages(trial);
    }
    for (uint32_t i = 0; trial->error <= 1 && i < trial->size; i++) {
        const orr_row *bounds = &trial->system->rows[i];
        if (bounds->kind != ORR_ROW_UNKNOWN || (bounds->lo == -INFINITY && bounds->hi == INFINITY))
            continue;
        double tolerance = orr_trial_tolerance(trial, i, trial->y[i], 0);
        if (!is_within(orr_curve_enclosure(&trial->curves[i]), bounds, tolerance) &&
            !is_within(orr_curve_range(&trial->curves[i]), bounds, tolerance))
            orr_trial_blame(trial, i, INFINITY);
    }
}

/* The slopes of an implicit equation count in full however short the step, so they are taken in its middle,
 * as far as the last step shows where that is. */
static void linearise_ahead(orr_trial *trial) {
    const orr_stepper *stepper = trial->stepper;
    orr_array_reserve(&trial->work->stages, trial->size);
    orr_trial middle = *trial;
    double *point = trial->work->stages.at;
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_curve slope = orr_curve_slope(&stepper->curves.at[i]);
        double change = 0.5 * trial->step * stepper->per_time * orr_curve_at(&slope, 1),
               most = 0.5 * fabs(trial->y[i]);
        point[i] = trial->y[i] + CLAMP(change, -most, most);
    }
    middle.time += trial->step / 2;
    middle.y = point;
    middle.has_jacobian = false;
    orr_trial_linearise(&middle);
    trial->lu = middle.lu;
    trial->has_jacobian = true;
}

bool orr_try_radau(orr_trial *trial) {
    if (trial->system->rows && trial->stepper->per_time && !trial->system->kinked)
        linearise_ahead(trial);
    if (!orr_trial_linearise(trial))
        return false;
    if (trial->system->rows)
        solve_with_unknowns(trial);
    else
        solve_stages(trial);
    return true;
}
