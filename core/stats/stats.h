/* Accumulators in bounded memory. Each is plain data for which all zeroes means empty, and leaves out NaN. */
#pragma once

#include "core/state.h"
#include <orrery/statistics.h>

extern const orr_layout orr_figures_layout, orr_moments_layout, orr_observed_layout, orr_timed_layout,
    orr_sketch_layout, orr_histogram_layout;

static inline double orr_figures_at(const orr_figures *figures, orr_statistic statistic) {
    return (double[]){figures->final,    figures->count, figures->mean,
                      figures->variance, figures->min,   figures->max}[statistic];
}

/* Weighted sums about a centre that moves to the mean whenever the weight has doubled: as stable as
 * Welford's update, without its division. */
typedef struct {
    double weight, recentre_at, centre, sum, squares, min, max;
} orr_moments;

void orr_moments_merge(orr_moments *moments, const orr_moments *other);
/* The slow path of orr_moments_add(). */
void orr_moments_recentre(orr_moments *moments, double value, double weight);

/* `weight` must be positive, and `value` not NaN. */
static inline void orr_moments_add(orr_moments *moments, double value, double weight) {
    double total = moments->weight + weight, offset = value - moments->centre;
    if (ORR_UNLIKELY(total >= moments->recentre_at)) {
        orr_moments_recentre(moments, value, weight);
        return;
    }
    moments->weight = total;
    moments->sum += weight * offset;
    moments->squares += weight * offset * offset;
    moments->min = moments->min < value ? moments->min : value;
    moments->max = moments->max > value ? moments->max : value;
}

/* Mean, population variance and extremes; `count` is the weight, and `final` NaN. */
orr_figures orr_moments_figures(const orr_moments *moments);

/* Per observation, with sample variance. The count is `moments.weight`. */
typedef struct {
    orr_moments moments;
    double last;
} orr_observed;

static inline void orr_observed_add(orr_observed *observed, double value) {
    if (ORR_UNLIKELY(value != value))
        return;
    observed->last = value;
    orr_moments_add(&observed->moments, value, 1);
}

orr_figures orr_observed_figures(const orr_observed *observed);

/* Time-weighted, with population variance. The owner keeps the value itself. */
typedef struct {
    orr_moments moments;
    double since;   /* when the present value was taken */
    uint64_t count; /* values that were held for some time */
} orr_timed;

/* Call just before the value changes, with the one that was held until `now`. */
static inline void orr_timed_add(orr_timed *timed, double held, double now) {
    double span = now - timed->since;
    timed->since = now;
    if (ORR_LIKELY(span > 0 && held == held)) {
        timed->count++;
        orr_moments_add(&timed->moments, held, span);
    }
}

/* Forgets everything before `now`. */
void orr_timed_restart(orr_timed *timed, double now);
/* As of `now`, when the value is `held`, which is also the `final` one. */
orr_figures orr_timed_figures(const orr_timed *timed, double held, double now);

/* Into an empty sketch, this makes a copy. */
void orr_sketch_merge(orr_sketch *sketch, const orr_sketch *other);
/* Sorts and compresses it now, which leaves less to do for whoever merges it. */
void orr_sketch_compact(orr_sketch *sketch);

/* The 95 % interval for a quantile of `pooled`, from the independent sections that it is merged from. Some
 * may be empty, and it is NaN unless two are not. An end is infinite if it would rest on one section's
 * extreme. */
orr_ends orr_quantile_ci95(const orr_sketch *pooled, const orr_sketch *sections, size_t count, double p);

enum { ORR_AUTOMATIC_BINS = 30 }; /* of a histogram that is fitted to the data */

/* Starts an empty or used histogram afresh. Fails unless low < high and `bins` is within its limit. */
bool orr_histogram_init(orr_histogram *histogram, double low, double high, size_t bins, orr_place place,
                        GError **error);
/* Does nothing to a histogram with no bins. */
void orr_histogram_add(orr_histogram *histogram, double value, double weight);
/* `other` has the same bins. Into a histogram with none, this makes a copy. */
void orr_histogram_merge(orr_histogram *histogram, const orr_histogram *other);
void orr_histogram_restart(orr_histogram *histogram); /* keeps the bins, at zero */

/* The MSER cut (White, 1997): how many leading values of a series to drop so that the standard error of
 * the rest is least, searched over the first half. Pass means of five observations for MSER-5. NaN
 * values are left out. */
size_t orr_mser_cut(const double *series, size_t count);
