/* What the stepper asks of its methods. */
#pragma once

#include "ode/stepper.h"

/* An attempt at one step. */
struct orr_trial {
    orr_stepper *stepper;
    const orr_system *system;
    orr_workspace *work;
    uint32_t size;
    double time, step;
    const double *y, *rates; /* at `time` */
    bool has_jacobian;       /* the workspace holds the one at `time` */
    /* Results. */
    orr_curve *curves;
    double error;     /* in tolerances; INFINITY if an iteration failed, NaN if something was not finite */
    uint32_t culprit; /* the variable with that error */
    double stiffness; /* an estimate of the step times the largest eigenvalue */
};

static inline double orr_trial_tolerance(const orr_trial *trial, double a, double b) {
    return orr_stepper_tolerance(trial->stepper, MAX(fabs(a), fabs(b)));
}

/* Keeps the worst error, or the first that is NaN. */
static inline void orr_trial_blame(orr_trial *trial, uint32_t index, double error) {
    if (!(error <= trial->error) && !isnan(trial->error)) {
        trial->error = error;
        trial->culprit = index;
    }
}

void orr_try_order_4(orr_trial *trial);
void orr_try_order_8(orr_trial *trial);
/* False if the Jacobian is too dense for its size. */
bool orr_try_radau(orr_trial *trial);
/* Fits curves to an algebraic system. */
void orr_try_fit(orr_trial *trial);

/* Whether the stepper's options call for a GSL method on this system. */
bool orr_gsl_is_wanted(const orr_stepper *stepper, const orr_system *system);
/* Has GSL take a step that one of the methods above has traced, and bends the curves to end where GSL
 * does. Returns the step that GSL would take next. */
double orr_try_gsl(orr_trial *trial);
void orr_gsl_free(struct orr_gsl *gsl);
