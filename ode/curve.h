/* A variable's path over one step: a polynomial in the fraction s of the step, from 0 to 1. */
#pragma once

#include "core/ir/program.h"
#include "core/stats/stats.h"
#include <math.h>

enum { ORR_CURVE_TERMS = 8, ORR_CURVE_ROOTS = ORR_CURVE_TERMS - 1 };

typedef struct {
    double term[ORR_CURVE_TERMS]; /* term[j] multiplies s^j */
} orr_curve;

extern const orr_layout orr_curve_layout;

/* Estrin's scheme. The constant comes last, so that rounding does not make a slow drift waver. */
static inline double orr_curve_at(const orr_curve *curve, double s) {
    const double *c = curve->term;
    double square = s * s;
    double low = c[1] + c[2] * s + (c[3] + c[4] * s) * square, high = c[5] + c[6] * s + c[7] * square;
    return c[0] + (low + high * (square * square)) * s;
}

orr_curve orr_curve_slope(const orr_curve *curve);
/* The stretch of the given width that begins at `from`, as a curve of its own. */
orr_curve orr_curve_part(const orr_curve *curve, double from, double width);
/* A bound on how far it strays from its first value, up to `to`. */
static inline double orr_curve_reach(const orr_curve *curve, double to) {
    const double *c = curve->term;
    return orr_curve_at(
        &(orr_curve){{0, fabs(c[1]), fabs(c[2]), fabs(c[3]), fabs(c[4]), fabs(c[5]), fabs(c[6]), fabs(c[7])}},
        to);
}

/* Where it changes sign between 0 and 1, given its `turns`; ascending. Returns how many. */
unsigned orr_curve_roots(const orr_curve *curve, const double *turns, unsigned turn_count, double *roots);
/* Its local extremes between 0 and 1, likewise. */
unsigned orr_curve_turns(const orr_curve *curve, double *turns);
/* Its least and greatest values between 0 and 1. */
orr_interval orr_curve_range(const orr_curve *curve);

/* Statistics of a whole path. All zeroes is an empty one. */
typedef struct {
    orr_moments moments;
    double min, max, pieces;
} orr_path;

extern const orr_layout orr_path_layout;

/* Adds a curve that lasted `duration`. The result is exact but for rounding. */
void orr_path_add(orr_path *path, const orr_curve *curve, double duration);
orr_figures orr_path_figures(const orr_path *path, double final);
