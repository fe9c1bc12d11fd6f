/* Radau IIA collocation, solved by simplified Newton iteration in the eigenvectors of its matrix (Hairer
 * and Wanner's scheme). The collocation polynomial is the curve. */
#include "ode/methods.h"

#include "ode/formulas.h"
#include "ode/radau_tables.h"

#include <float.h>

enum { MOST_ITERATIONS = 12, POWER_ITERATIONS = 3 };
static const double newton_tolerance = 0.01; /* in tolerances */
static const double least_contraction = 1e-4;

/* Each array has a row of `size` for each stage. */
typedef struct {
    double *points, *rates;
    orr_quad *modes, *update; /* the stages' changes from y, by variable; and by rank */
    orr_quad shift;
} stages;

static stages make_stages(orr_trial *trial) {
    orr_workspace *work = trial->work;
    size_t size = trial->size;
    orr_array_reserve(&work->stages, size * 2 * STAGES);
    orr_array_reserve(&work->modes, 2 * size);
    return (stages){work->stages.at,
                    work->stages.at + STAGES * size,
                    work->modes.at,
                    work->modes.at + size,
                    {eigenvalue.re / trial->step, eigenvalue.im / trial->step}};
}

static void evaluate(const orr_trial *trial, const stages *all) {
    for (size_t k = 0; k < STAGES; k++)
        trial->system->rates(trial->system->data, trial->time + fit_7.node[k] * trial->step,
                             all->points + k * trial->size, all->rates + k * trial->size);
}

/* In halves: where the CPU has no vector of four, GCC spreads a number over one through memory, which stalls.
 */
static inline orr_quad modes_of(const double *values, size_t stride, double base) {
    typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double)), may_alias));
    union {
        pair halves[4];
        orr_quad whole;
    } sum = {0};
#pragma GCC unroll 8
    for (size_t k = 0; k < STAGES; k++)
        for (size_t j = 0; j < 4; j++)
            sum.halves[j] += ((const pair *)&to_modes[k])[j] * (values[k * stride] - base);
    return sum.whole;
}

static inline double stage_of(const orr_quad *modes, size_t stage) {
    orr_four parts = from_modes[stage].re * modes->re - from_modes[stage].im * modes->im;
    return (parts[0] + parts[2]) + (parts[1] + parts[3]);
}

/* Extends the last step's curves, if they end here; not far, since their error grows as the eighth power.
 * Returns whether it could. */
static bool predict(const orr_trial *trial, const stages *all) {
    const orr_stepper *stepper = trial->stepper;
    double ratio = trial->step * stepper->per_time;
    ratio = ratio < 3 && !trial->system->kinked ? ratio : 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        for (size_t k = 0; k < STAGES; k++)
            all->points[k * trial->size + i] =
                ratio ? orr_curve_at(&stepper->curves.at[i], 1 + fit_7.node[k] * ratio) : trial->y[i];
        all->modes[i] = modes_of(all->points + i, trial->size, trial->y[i]);
    }
    return ratio;
}

/* Leaves the size of the correction in `trial->error`. */
static void iterate(orr_trial *trial, const stages *all) {
    const uint32_t *rank = trial->work->envelope.rank.at;
    size_t size = trial->size;
    evaluate(trial, all);
    trial->error = 0;
    for (uint32_t i = 0; i < size; i++) {
        orr_quad rates = modes_of(all->rates + i, size, 0),
                 slopes = orr_quad_times(&all->shift, &all->modes[i]);
        all->update[rank[i]] = (orr_quad){rates.re - slopes.re, rates.im - slopes.im};
        if (!isfinite(rates.re[0]))
            orr_trial_blame(trial, i, NAN);
    }
    orr_envelope_solve(&trial->work->envelope, all->update);
    for (uint32_t i = 0; i < size; i++) {
        all->modes[i].re += all->update[rank[i]].re;
        all->modes[i].im += all->update[rank[i]].im;
        double moved = 0, point = 0;
#pragma GCC unroll 8
        for (size_t k = 0; k < STAGES; k++) {
            point = trial->y[i] + stage_of(&all->modes[i], k);
            moved += fabs(point - all->points[k * size + i]);
            all->points[k * size + i] = point;
        }
        double error = moved / (STAGES * orr_trial_tolerance(trial, i, trial->y[i], point));
        orr_trial_blame(trial, i, isnan(error) ? INFINITY : error);
    }
}

/* Without a prediction, the first iteration sees the rates only where the step starts, and is not trusted. */
static bool converge(orr_trial *trial, const stages *all) {
    double contraction = sqrt(sqrt(MAX(trial->stepper->contraction, DBL_EPSILON))), last = 0;
    contraction = predict(trial, all) ? contraction : 1;
    /* Trust in the last step's rate fades, and is never whole: the Jacobian may change more over this step.
     */
    contraction = MAX(contraction * contraction * contraction, least_contraction);
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        iterate(trial, all);
        if (!isfinite(trial->error))
            return false;
        contraction = i ? trial->error / last : contraction;
        if (trial->error <= newton_tolerance / 10 ||
            trial->error * contraction <= newton_tolerance * (1 - contraction)) {
            trial->stepper->contraction = MIN(contraction, 1);
            return true;
        }
        if (i > 1 && contraction >= 1)
            break;
        last = trial->error;
    }
    trial->stepper->contraction = 1;
    trial->error = INFINITY;
    return false;
}

/* The curves' defect at the start and in the middle, through the real mode's matrix. The first is the usual
 * estimate. The second is the curve's own error in a stiff variable, which the first does not see. */
static void estimate_error(orr_trial *trial, const stages *all) {
    const uint32_t *rank = trial->work->envelope.rank.at;
    for (uint32_t i = 0; i < trial->size; i++)
        all->points[i] = orr_curve_at(&trial->curves[i], between_nodes);
    trial->system->rates(trial->system->data, trial->time + between_nodes * trial->step, all->points,
                         all->rates);
    double per_time = 1 / trial->step;
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_curve slope = orr_curve_slope(&trial->curves[i]);
        all->update[rank[i]] = (orr_quad){{trial->rates[i] - slope.term[0] * per_time},
                                          {all->rates[i] - orr_curve_at(&slope, between_nodes) * per_time}};
    }
    orr_envelope_solve(&trial->work->envelope, all->update);
    trial->error = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        const orr_quad *defect = &all->update[rank[i]];
        double error = fabs(defect->re[0]) / 4 + fabs(defect->im[0]);
        orr_trial_blame(trial, i, error / orr_trial_tolerance(trial, i, trial->y[i], all->points[i]));
    }
}

/* The Jacobian's spectral radius, by the growth over the last two of a few powers. */
static double estimate_radius(const orr_trial *trial, const stages *all) {
    double *vector = all->points, *product = all->rates, sizes[POWER_ITERATIONS];
    for (uint32_t i = 0; i < trial->size; i++)
        vector[i] = (i % 2 ? -1 : 1) - 0.3 * (i % 3);
    for (int power = 0; power < POWER_ITERATIONS; power++) {
        memset(product, 0, trial->size * sizeof *product);
        ORR_EACH(entry, &trial->work->jacobian)
            product[entry->row] += entry->value * vector[entry->column];
        sizes[power] = DBL_MIN;
        for (uint32_t i = 0; i < trial->size; i++)
            sizes[power] += fabs(vector[i] = product[i]);
    }
    return sqrt(sizes[POWER_ITERATIONS - 1] / sizes[POWER_ITERATIONS - 3]);
}

bool orr_trial_linearise(orr_trial *trial) {
    orr_workspace *work = trial->work;
    if (!trial->has_jacobian) {
        work->jacobian.length = 0;
        trial->system->jacobian(trial->system->data, trial->time, trial->y, &work->jacobian);
        trial->is_sparse = orr_envelope_plan(&work->envelope, trial->size, &work->jacobian);
        trial->has_jacobian = true;
    }
    return trial->is_sparse;
}

bool orr_try_radau(orr_trial *trial) {
    orr_workspace *work = trial->work;
    if (!orr_trial_linearise(trial))
        return false;
    stages all = make_stages(trial);
    orr_envelope_factor(&work->envelope, &work->jacobian, &all.shift);
    if (!converge(trial, &all))
        return true;
    for (uint32_t i = 0; i < trial->size; i++)
        fit_curve(&fit_7, trial->y[i], all.points + i, trial->size, trial->curves[i].term);
    estimate_error(trial, &all);
    trial->stiffness = trial->step * estimate_radius(trial, &all);
    return true;
}
