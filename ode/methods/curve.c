#include "ode/methods/curve.h"

#include "ode/methods/formulas.h"

#include <float.h>

const orr_layout orr_curve_layout = {ORR_RECORD(orr_curve, ORR_FIELD_FIXED(orr_curve, term, orr_f64_layout))};

const orr_layout orr_path_layout = {ORR_RECORD(orr_path, ORR_FIELD_FIXED(orr_path, figure, orr_f64_layout))};

orr_curve orr_curve_slope(const orr_curve *curve) {
    orr_curve slope;
    differentiate(curve->term, ORR_CURVE_TERMS, slope.term);
    return slope;
}

orr_curve orr_curve_part(const orr_curve *curve, double from, double width) {
    orr_curve part = *curve;
    cut_out(part.term, ORR_CURVE_TERMS, from, width);
    return part;
}

/* Also true of a curve that is straight or not finite, which ends the recursion through slopes. */
static bool is_monotonic(const orr_curve *curve) {
    const double *c = curve->term;
    double bending = (2 * fabs(c[2]) + 3 * fabs(c[3]) + 4 * fabs(c[4])) +
                     (5 * fabs(c[5]) + 6 * fabs(c[6]) + 7 * fabs(c[7]));
    return !(bending > fabs(c[1]) && bending < INFINITY);
}

/* Halley's method multiplies values, whose products must not underflow as they would ahead of a front, nor
 * overflow. A power of two moves no root. */
static orr_curve rescaled(const orr_curve *curve, double size) {
    double factor = size < 0x1p-400 ? 0x1p600 : size > 0x1p400 ? 0x1p-600 : 1;
    orr_curve scaled;
    for (int j = 0; j < ORR_CURVE_TERMS; j++)
        scaled.term[j] = curve->term[j] * factor;
    return scaled;
}

/* Halley's method, kept inside a bracket on which the curve is monotonic. */
static double root_between(const orr_curve *given, double lo, double at_lo, double hi, double at_hi) {
    const orr_curve scaled = rescaled(given, fabs(at_hi - at_lo)), *curve = &scaled;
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

orr_interval orr_curve_enclosure(const orr_curve *curve) {
    double centre, radius;
    enclose(curve->term, ORR_CURVE_TERMS, &centre, &radius);
    return (orr_interval){centre - radius, centre + radius, isnan(centre - radius)};
}

void orr_path_search(orr_path *path, const orr_curve *curve) {
    orr_interval range = orr_curve_range(curve);
    widen_path(path->figure, range.lo, range.hi, true);
}

void orr_path_add(orr_path *path, const orr_curve *curve, double duration) {
    if (add_to_path(path->figure, curve->term, ORR_CURVE_TERMS, duration, true))
        orr_path_search(path, curve);
}

orr_figures orr_path_figures(const orr_path *path, double final) {
    const double *of = path->figure;
    orr_figures figures = orr_moments_figures(
        &(orr_moments){of[ORR_PATH_TIME], .centre = of[ORR_PATH_MEAN], .squares = of[ORR_PATH_SQUARES],
                       .min = of[ORR_PATH_MIN], .max = of[ORR_PATH_MAX]});
    figures.final = final;
    figures.count = of[ORR_PATH_PIECES];
    return figures;
}
