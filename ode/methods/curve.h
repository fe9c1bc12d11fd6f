/* A variable's path over one step: a polynomial in the fraction s of the step, from 0 to 1. */
#pragma once

#include "core/ir/program.h"
#include "core/stats/stats.h"
#include "ode/methods/terms.h"
#include <math.h>

enum { ORR_CURVE_ROOTS = ORR_CURVE_TERMS - 1 };

typedef struct {
    double term[ORR_CURVE_TERMS]; /* term[j] multiplies s^j */
} orr_curve;

extern const orr_layout orr_curve_layout;

static inline double orr_curve_at(const orr_curve *curve, double s) {
    return ORR_CURVE_AT(curve->term, s);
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
/* Holds that range, and is much quicker to find. */
orr_interval orr_curve_enclosure(const orr_curve *curve);

/* Statistics of a whole path. */
typedef struct {
    double figure[ORR_PATH_FIGURES];
} orr_path;

#define ORR_NO_PATH ((orr_path){{[ORR_PATH_MIN] = INFINITY, [ORR_PATH_MAX] = -INFINITY}})

extern const orr_layout orr_path_layout;

/* Adds a curve that lasted `duration`. The result is exact but for rounding. */
void orr_path_add(orr_path *path, const orr_curve *curve, double duration);
/* Takes in the extremes of a curve, wherever they are. */
void orr_path_search(orr_path *path, const orr_curve *curve);
orr_figures orr_path_figures(const orr_path *path, double final);
