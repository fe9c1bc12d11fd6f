#include "core/stats/stats.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Student's 97.5 % point. */
static double student_point(double freedom) {
    enum { MOST_INVERTED = 1000 };
    static const double z = 1.959963984540054, grain = 0x1p-30;
    static _Thread_local struct {
        double freedom, point;
    } latest; /* inverting is slow, and a summary asks for the same point again and again */
    if (freedom <= MOST_INVERTED) {
        /* GSL goes through libm; rounding hides its last bits, which depend on the CPU. */
        if (freedom != latest.freedom)
            latest.point = rint(gsl_cdf_tdist_Pinv(0.975, freedom) / grain) * grain;
        latest.freedom = freedom;
        return latest.point;
    }
    /* Abramowitz and Stegun 26.7.5, good to 3e-9 from here on. */
    return z + z * ((z * z + 1) / 4 + ((5 * z * z + 16) * z * z + 3) / (96 * freedom)) / freedom;
}

double orr_figures_ci95(const orr_figures *figures) {
    if (!(figures->count >= 2))
        return NAN;
    return figures->variance == 0
               ? 0
               : student_point(figures->count - 1) * sqrt(figures->variance / figures->count);
}

size_t orr_mser_cut(const double *series, size_t count) {
    size_t left = 0, cut = 0;
    for (size_t i = 0; i < count; i++)
        left += !isnan(series[i]);
    orr_moments kept = {0};
    double least = INFINITY;
    for (size_t i = count; i-- > 0;) {
        if (!isnan(series[i]))
            orr_moments_add(&kept, series[i], 1);
        double error = orr_moments_figures(&kept).variance / kept.weight;
        if (i <= count / 2 && 2 * kept.weight >= (double)left && (kept.weight > 1 || i == 0) &&
            error <= least) {
            least = error;
            cut = i;
        }
    }
    return cut;
}
