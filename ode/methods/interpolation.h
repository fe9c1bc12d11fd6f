/* Curves through the points at which a method's steps have ended. */
#pragma once

#include "ode/methods/curve.h"

/* How many intervals lie between the knots of each kind of curve. */
typedef enum {
    ORR_HERMITE_CUBIC = 1, /* from the values and the rates at both ends */
    ORR_HERMITE_FULL = 3,  /* from the values and the rates at four knots */
    ORR_LAGRANGE_FULL = 7, /* from the values alone at eight */
} orr_interpolation;

/* Gives a curve for each of `size` variables, from the first of the `times` to the last. For each time,
 * `knots` has the variables' values and then their rates. */
void orr_interpolate(orr_interpolation kind, const double *times, const double *knots, size_t size,
                     orr_curve *curves);
