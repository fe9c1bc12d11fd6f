/* What the stepper asks of its methods. */
#pragma once

#include "ode/methods/stepper.h"

#define ORR_BLIND_STEP 1e-4 /* to begin with, where nothing shows a time scale */

/* An attempt at one step. */
struct orr_trial {
    orr_stepper *stepper;
    const orr_system *system;
    orr_workspace *work;
    uint32_t size;
    double time, step;
    const double *y, *rates; /* at `time` */
    double *absolute;        /* each variable's orr_stepper_absolute() */
    bool has_jacobian;       /* see orr_trial_linearise() */
    orr_quad_lu *lu;
    /* Results. */
    orr_curve *curves;
    double error;     /* in tolerances; INFINITY if an iteration failed, NaN if something was not finite */
    uint32_t culprit; /* the variable with that error */
    double stiffness; /* an estimate of the step times the largest eigenvalue */
    int iterations;   /* of Newton's method, in an implicit step */
    /* Further results of orr_try_gsl(). */
    double end;
    uint32_t steps;    /* that GSL took */
    bool is_shortened; /* it ends early, since GSL's steps were so many */
};

/* For a variable that goes from a to b. */
static inline double orr_trial_tolerance(const orr_trial *trial, uint32_t index, double a, double b) {
    return trial->absolute[index] + trial->stepper->options.rtol * MAX(fabs(a), fabs(b));
}

static inline bool orr_trial_is_unknown(const orr_trial *trial, uint32_t index) {
    return trial->system->rows && trial->system->rows[index].kind != ORR_ROW_RATE;
}

/* Keeps the worst error, or the first that is NaN. */
static inline void orr_trial_blame(orr_trial *trial, uint32_t index, double error) {
    if (!(error <= trial->error) && !isnan(trial->error)) {
        trial->error = error;
        trial->culprit = index;
    }
}

/* Has the workspace hold the Jacobian at the trial's start, and `lu` room for its factors. False if it is too
 * dense for that. */
bool orr_trial_linearise(orr_trial *trial);
/* After that, factors the slopes of the unknowns, with the other variables held. NULL if they are singular.
 */
orr_lu *orr_trial_factor_unknowns(const orr_trial *trial);
/* Whether the unknowns in `end`, which solve the equations at `time`, are on another branch than those at the
 * trial's start. It overwrites the Jacobian. */
bool orr_unknowns_change_branch(orr_trial *trial, double time, const double *end);
void orr_newton_matrix_clear(orr_newton_matrix *matrix);
/* Gives the variables the floors that steps of about this one's length need: see floors.c. */
void orr_trial_find_floors(orr_trial *trial);

/* The explicit pair of order 4 or 8, or for an algebraic system the fit of order 3 or 7. */
void orr_try_low_order(orr_trial *trial);
void orr_try_high_order(orr_trial *trial);
/* False if the Jacobian is too dense for its size. */
bool orr_try_radau(orr_trial *trial);

/* Has GSL step about as far as the trial's `step`, which it then corrects, and exactly to `limit` if that is
 * as far. With `cubic`, the curves use only the two ends. */
void orr_try_gsl(orr_trial *trial, bool cubic, double limit);
void orr_gsl_free(struct orr_gsl *gsl);
