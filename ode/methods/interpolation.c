/* Newton's divided differences, in which a knot that has a rate counts twice (Stoer and Bulirsch,
 * section 2.1.5).
 */
#include "ode/methods/interpolation.h"

#include "ode/methods/formulas.h"

/* `repeats` is 2 if the rates are used, and otherwise 1. */
UNROLLED void interpolate(unsigned gaps, unsigned repeats, const double *times, const double *knots,
                          size_t size, orr_curve *curves) {
    const unsigned terms = (gaps + 1) * repeats;
    double span = times[gaps] - times[0], node[ORR_CURVE_TERMS], per_gap[ORR_CURVE_TERMS][ORR_CURVE_TERMS];
    EVERY(unsigned j = 0; j <= gaps; j++) {
        node[j] = j == 0 ? 0 : j == gaps ? 1 : (times[j] - times[0]) / span;
        EVERY(unsigned k = 0; k < j; k++)
            per_gap[j][k] = 1 / (node[j] - node[k]);
    }
    for (size_t i = 0; i < size; i++) {
        double c[ORR_CURVE_TERMS] = {0};
        EVERY(unsigned j = 0; j < terms; j++)
            c[j] = knots[2 * size * (j / repeats) + i];
        EVERY(unsigned order = 1; order < terms; order++) {
            EVERY(unsigned j = terms - 1; j >= order; j--) {
                unsigned last = j / repeats, first = (j - order) / repeats;
                c[j] = last == first ? span * knots[2 * size * last + size + i]
                                     : (c[j] - c[j - 1]) * per_gap[last][first];
            }
        }
        /* Multiplies out the Newton form. The first node is 0, so its factors need no work. */
        EVERY(unsigned k = terms - 2; k >= repeats; k--)
            EVERY(unsigned j = k; j + 1 < terms; j++)
                c[j] -= node[k / repeats] * c[j + 1];
        EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
            curves[i].term[j] = c[j];
    }
}

void orr_interpolate(orr_interpolation kind, const double *times, const double *knots, size_t size,
                     orr_curve *curves) {
    if (kind == ORR_HERMITE_CUBIC)
        interpolate(ORR_HERMITE_CUBIC, 2, times, knots, size, curves);
    else if (kind == ORR_HERMITE_FULL)
        interpolate(ORR_HERMITE_FULL, 2, times, knots, size, curves);
    else
        interpolate(ORR_LAGRANGE_FULL, 1, times, knots, size, curves);
}
