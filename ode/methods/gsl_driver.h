/* GSL's stepper, control and evolver for one orr_stepper, kept from the cases in which they abort. */
#pragma once

#include "ode/methods/stepper.h"

struct orr_gsl {
    gsl_odeiv2_system functions;
    gsl_odeiv2_driver *driver;
    orr_solver_options options;
    const orr_system *system;
    orr_workspace *work;
    const orr_stepper *stepper;
    bool has_history; /* a step may depend on those before it, and not only on the time, y and its size */
    bool may_abort;   /* the method may call GSL's error handler */
    bool is_implicit; /* it has asked for a Jacobian since it was reset */
    uint32_t calls;   /* how many of the stepper's calls the driver has seen */
    uint32_t culprit; /* the variable whose rate was last found not to be finite */
    double time;      /* where those calls led */
    double step_start;
    double *decay; /* for each variable, minus its diagonal entry in the latest Jacobian */
    double y[];    /* at `time` */
};

/* Has the method forget its past, and start from `y`. */
void orr_gsl_reset(struct orr_gsl *gsl, const double *y);

/* GSL moves `y` by the step, and the clock by what the clock can hold of it. On a late clock those must be
 * made the same. */
static inline double orr_gsl_whole_step(double time, double step) {
    return (time + step) - time;
}
