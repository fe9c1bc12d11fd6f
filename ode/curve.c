#include "ode/curve.h"

#include <float.h>

const orr_layout orr_curve_layout = {ORR_RECORD(orr_curve, ORR_FIELD_FIXED(orr_curve, term, orr_f64_layout))};

const orr_layout orr_path_layout = {ORR_RECORD(
    orr_path, ORR_FIELD(orr_path, moments, orr_moments_layout), ORR_FIELD(orr_path, min, orr_f64_layout),
    ORR_FIELD(orr_path, max, orr_f64_layout), ORR_FIELD(orr_path, pieces, orr_f64_layout))};

orr_curve orr_curve_slope(const orr_curve *curve) {
    const double *c = curve->term;
    return (orr_curve){{c[1], 2 * c[2], 3 * c[3], 4 * c[4], 5 * c[5], 6 * c[6], 7 * c[7], 0}};
}

orr_curve orr_curve_part(const orr_curve *curve, double from, double width) {
    orr_curve part = *curve;
    for (int low = 0; from != 0 && low < ORR_CURVE_TERMS - 1; low++)
        for (int j = ORR_CURVE_TERMS - 2; j >= low; j--)
            part.term[j] += from * part.term[j + 1];
    double power = 1;
    for (int j = 1; j < ORR_CURVE_TERMS; j++)
        part.term[j] *= power *= width;
    return part;
}

/* Also true of a curve that is straight or not finite, which ends the recursion through slopes. */
static bool is_monotonic(const orr_curve *curve) {
    const double *c = curve->term;
    double bending = (2 * fabs(c[2]) + 3 * fabs(c[3]) + 4 * fabs(c[4])) +
                     (5 * fabs(c[5]) + 6 * fabs(c[6]) + 7 * fabs(c[7]));
    return !(bending > fabs(c[1]) && bending < INFINITY);
}

/* Halley's method, kept inside a bracket on which the curve is monotonic. */
static double root_between(const orr_curve *curve, double lo, double at_lo, double hi, double at_hi) {
    orr_curve slope = orr_curve_slope(curve), bend = orr_curve_slope(&slope);
    double s = lo + (hi - lo) * (at_lo / (at_lo - at_hi));
    for (int i = 0; i < DBL_MANT_DIG * 2; i++) {
        double value = orr_curve_at(curve, s), rate = orr_curve_at(&slope, s);
        double correction = value * orr_curve_at(&bend, s) / 2,
               change = value * rate / (rate * rate - correction);
        /* The error is then of the order of the cube. */
        if (fabs(change) <= 0x1p-17 * s && fabs(correction) <= 0x1p-17 * rate * rate)
            return CLAMP(s - change, lo, hi);
        *((value < 0) == (at_lo < 0) ? &lo : &hi) = s;
        s -= change;
        if (!(s > lo && s < hi))
            s = lo + (hi - lo) / 2;
        if (hi - lo <= DBL_EPSILON * hi)
            break;
    }
    return s;
}

unsigned orr_curve_roots(const orr_curve *curve, const double *turns, unsigned turn_count, double *roots) {
    unsigned count = 0;
    double lo = 0, at_lo = curve->term[0];
    for (unsigned i = 0; i <= turn_count; i++) {
        double hi = i < turn_count ? turns[i] : 1, at_hi = orr_curve_at(curve, hi);
        if ((at_lo < 0 && at_hi >= 0) || (at_lo > 0 && at_hi <= 0))
            roots[count++] = root_between(curve, lo, at_lo, hi, at_hi);
        lo = hi;
        at_lo = at_hi;
    }
    return count;
}

unsigned orr_curve_turns(const orr_curve *curve, double *turns) {
    if (is_monotonic(curve))
        return 0;
    orr_curve slope = orr_curve_slope(curve);
    double bends[ORR_CURVE_ROOTS];
    return orr_curve_roots(&slope, bends, orr_curve_turns(&slope, bends), turns);
}

orr_interval orr_curve_range(const orr_curve *curve) {
    double places[ORR_CURVE_ROOTS];
    unsigned count = orr_curve_turns(curve, places);
    places[count++] = 1;
    orr_interval range = {curve->term[0], curve->term[0], isnan(curve->term[0])};
    for (unsigned i = 0; i < count; i++) {
        double value = orr_curve_at(curve, places[i]);
        range.lo = MIN(range.lo, value);
        range.hi = MAX(range.hi, value);
    }
    return range;
}

/* Moments of the part that varies, from the integrals of the powers of s. */
static void integrate(const orr_curve *curve, double *mean, double *variance) {
    double sum = 0, squares = 0;
#pragma GCC unroll 8
    for (int i = 1; i < ORR_CURVE_TERMS; i++) {
        double row = curve->term[i] * (1.0 / (2 * i + 1));
#pragma GCC unroll 8
        for (int j = 1; j < i; j++)
            row += curve->term[j] * (2.0 / (i + j + 1));
        sum += curve->term[i] * (1.0 / (i + 1));
        squares += curve->term[i] * row;
    }
    *mean = curve->term[0] + sum;
    *variance = MAX(squares - sum * sum, 0);
}

void orr_path_add(orr_path *path, const orr_curve *curve, double duration) {
    double mean = 0, variance = 0;
    integrate(curve, &mean, &variance);
    if (!(duration > 0) || isnan(mean))
        return;
    orr_moments_add(&path->moments, mean, duration);
    path->moments.squares += variance * duration;
    double first = curve->term[0], reach = orr_curve_reach(curve, 1);
    if (!path->pieces++)
        path->min = path->max = first;
    if (first - reach < path->min || first + reach > path->max) {
        orr_interval range = orr_curve_range(curve);
        path->min = MIN(path->min, range.lo);
        path->max = MAX(path->max, range.hi);
    }
}

orr_figures orr_path_figures(const orr_path *path, double final) {
    orr_figures figures = orr_moments_figures(&path->moments);
    figures.final = final;
    figures.count = path->pieces;
    if (path->pieces) {
        figures.min = path->min;
        figures.max = path->max;
    }
    return figures;
}
