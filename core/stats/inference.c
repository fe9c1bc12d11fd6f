#include "core/math.h"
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

/* The shares in a tail are skewed, so with fewer sections the interval holds under nine times in ten. */
enum { FEWEST_SECTIONS = 10 };

typedef struct {
    double below, at, total;
} split_weight;

static split_weight split_at(const orr_sketch *sketch, double value) {
    split_weight weight = {0};
    ORR_EACH(centroid, &sketch->centroids) {
        weight.below += centroid->value < value ? centroid->weight : 0;
        weight.at += centroid->value == value ? centroid->weight : 0;
        weight.total += centroid->weight;
    }
    return weight;
}

/* Student's margin for the share of all the weight that lies below a value. That share is a ratio of sums
 * over the sections. What is at the value may count on either side, so the wider margin is taken. */
static double share_margin(const orr_sketch *sections, size_t count, double value) {
    g_autofree split_weight *weights = g_new(split_weight, count);
    split_weight all = {0};
    double used = 0, without = 0, with = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = split_at(&sections[i], value);
        all = (split_weight){all.below + weights[i].below, all.at + weights[i].at,
                             all.total + weights[i].total};
        used += weights[i].total > 0;
    }
    for (size_t i = 0; i < count; i++) {
        double share = weights[i].total / all.total,
               below = (weights[i].below - share * all.below) / all.total,
               up_to = below + (weights[i].at - share * all.at) / all.total;
        without += below * below;
        with += up_to * up_to;
    }
    if (used < FEWEST_SECTIONS)
        return used < 2 ? NAN : INFINITY;
    return student_point(used - 1) * sqrt(fmax(without, with) * used / (used - 1));
}

/* `side` is 0 for the lower end and 1 for the upper. */
static double end_at(const orr_sketch *pooled, const orr_sketch *sections, size_t count, double p, int side) {
    double end = orr_sketch_quantile(pooled, p);
    if (end != orr_sketch_quantile(pooled, side))
        return end;
    size_t witnesses = 0;
    for (size_t i = 0; i < count; i++)
        witnesses += split_at(&sections[i], end).at > 0;
    return witnesses > 1 ? end : side ? INFINITY : -INFINITY;
}

/* Woodruff's interval (1952) is that of the share below the quantile, read back through the distribution. It
 * is taken in log odds, which suits the skew of a share in a tail. */
orr_ends orr_quantile_ci95(const orr_sketch *pooled, const orr_sketch *sections, size_t count, double p) {
    double margin = p > 0 && p < 1 ? share_margin(sections, count, orr_sketch_quantile(pooled, p)) : NAN;
    if (isnan(margin))
        return (orr_ends){NAN, NAN};
    if (isinf(margin))
        return (orr_ends){-INFINITY, INFINITY};
    double odds = p / (1 - p), factor = orr_exp(margin / (p * (1 - p)));
    return (orr_ends){end_at(pooled, sections, count, odds / (odds + factor), 0),
                      end_at(pooled, sections, count, odds / (odds + 1 / factor), 1)};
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
