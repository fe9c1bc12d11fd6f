#include "core/stats/stats.h"
#include <math.h>

#define REAL(type, member) ORR_FIELD(type, member, orr_f64_layout)
const orr_layout orr_figures_layout = {
    ORR_RECORD(orr_figures, REAL(orr_figures, final), REAL(orr_figures, count), REAL(orr_figures, mean),
               REAL(orr_figures, variance), REAL(orr_figures, min), REAL(orr_figures, max))};
const orr_layout orr_moments_layout = {ORR_RECORD(
    orr_moments, REAL(orr_moments, weight), REAL(orr_moments, recentre_at), REAL(orr_moments, centre),
    REAL(orr_moments, sum), REAL(orr_moments, squares), REAL(orr_moments, min), REAL(orr_moments, max))};
const orr_layout orr_observed_layout = {
    ORR_RECORD(orr_observed, ORR_FIELD(orr_observed, moments, orr_moments_layout), REAL(orr_observed, last))};
const orr_layout orr_timed_layout = {ORR_RECORD(orr_timed, ORR_FIELD(orr_timed, moments, orr_moments_layout),
                                                REAL(orr_timed, since),
                                                ORR_FIELD(orr_timed, count, orr_u64_layout))};

/* Adds the sums of `part`, taken about the centre of `whole`. */
static void add_sums(orr_moments *whole, const orr_moments *part) {
    double shift = part->centre - whole->centre, sum = part->sum + part->weight * shift;
    whole->sum += sum;
    whole->squares += part->squares + shift * (part->sum + sum);
}

void orr_moments_merge(orr_moments *moments, const orr_moments *other) {
    if (moments->weight == 0 || other->weight == 0) {
        *moments = other->weight == 0 ? *moments : *other;
        return;
    }
    double weight = moments->weight + other->weight;
    double excess = moments->sum + other->sum + other->weight * (other->centre - moments->centre);
    orr_moments whole = {weight, 2 * weight, moments->centre + excess / weight,
                         .min = MIN(moments->min, other->min), .max = MAX(moments->max, other->max)};
    add_sums(&whole, moments);
    add_sums(&whole, other);
    *moments = whole;
}

void orr_moments_recentre(orr_moments *moments, double value, double weight) {
    orr_moments_merge(moments, &(orr_moments){weight, 2 * weight, value, .min = value, .max = value});
}

/* `lost` is the weight that estimating the mean uses up. */
static orr_figures figures_of(const orr_moments *moments, double lost) {
    double weight = moments->weight, min = moments->min, max = moments->max;
    if (weight == 0)
        return (orr_figures){NAN, 0, NAN, NAN, NAN, NAN};
    if (isinf(min) || isinf(max))
        return (orr_figures){NAN, weight, min + max, NAN, min, max};
    double offset = moments->sum / weight, mean = moments->centre + offset;
    double squares = moments->squares - offset * moments->sum;
    return (orr_figures){
        NAN, weight, CLAMP(mean, min, max), weight > lost ? MAX(0, squares) / (weight - lost) : NAN,
        min, max};
}

orr_figures orr_moments_figures(const orr_moments *moments) {
    return figures_of(moments, 0);
}

orr_figures orr_observed_figures(const orr_observed *observed) {
    orr_figures figures = figures_of(&observed->moments, 1);
    if (figures.count > 0)
        figures.final = observed->last;
    return figures;
}

void orr_timed_restart(orr_timed *timed, double now) {
    *timed = (orr_timed){.since = now};
}

orr_figures orr_timed_figures(const orr_timed *timed, double held, double now) {
    orr_timed closed = *timed;
    orr_timed_add(&closed, held, now);
    orr_figures figures = orr_moments_figures(&closed.moments);
    figures.final = held;
    figures.count = (double)closed.count;
    return figures;
}

const char *orr_statistic_name(orr_statistic statistic) {
    static const char *const names[] = {"final", "count", "mean", "variance", "min", "max"};
    return statistic < ORR_STATISTICS ? names[statistic] : NULL;
}

double orr_figures_get(const orr_figures *figures, orr_statistic statistic) {
    return statistic < ORR_STATISTICS ? orr_figures_at(figures, statistic) : NAN;
}
