/* Accumulators in bounded memory, and the inference that experiments use. Every accumulator is plain
 * data for which all zeroes means empty, and leaves out NaN. */
#pragma once

#include <orrery/base.h>
#include <orrery/limits.h>

G_BEGIN_DECLS

/* A statistic of nothing is NaN; `count` is then 0. */
typedef struct {
    double final, count, mean, variance, min, max;
} orr_figures;

/* Weighted sums about a centre that moves to the mean whenever the weight has doubled: as stable as
 * Welford's update, without its division. */
typedef struct {
    double weight, recentre_at, centre, sum, squares, min, max;
} orr_moments;

ORR_API void orr_moments_merge(orr_moments *moments, const orr_moments *other);
/* The slow path of orr_moments_add(). */
ORR_API void orr_moments_recentre(orr_moments *moments, double value, double weight);

/* `weight` must be positive, and `value` not NaN. */
static inline void orr_moments_add(orr_moments *moments, double value, double weight) {
    double total = moments->weight + weight, offset = value - moments->centre;
    if (G_UNLIKELY(total >= moments->recentre_at)) {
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
ORR_API orr_figures orr_moments_figures(const orr_moments *moments);

/* Per observation, with sample variance. The count is `moments.weight`. */
typedef struct {
    orr_moments moments;
    double last;
} orr_observed;

static inline void orr_observed_add(orr_observed *observed, double value) {
    if (G_UNLIKELY(value != value))
        return;
    observed->last = value;
    orr_moments_add(&observed->moments, value, 1);
}

ORR_API orr_figures orr_observed_figures(const orr_observed *observed);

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
    if (span > 0 && G_LIKELY(held == held)) {
        timed->count++;
        orr_moments_add(&timed->moments, held, span);
    }
}

/* Forgets everything before `now`. */
ORR_API void orr_timed_restart(orr_timed *timed, double now);
/* As of `now`, when the value is `held`, which is also the `final` one. */
ORR_API orr_figures orr_timed_figures(const orr_timed *timed, double held, double now);

/* A weighted sketch of a distribution (a t-digest), of at most 24 kB. It is exact for up to 512
 * distinct values; past that a quantile's rank is within about 0.2 %, and closer in the tails. */
typedef struct {
    double value, weight;
    bool spread; /* stands for several different values */
} orr_centroid;

typedef struct {
    struct {
        orr_centroid *at;
        uint32_t length, capacity;
    } centroids;
} orr_sketch;

/* A weight that is not positive adds nothing. */
ORR_API void orr_sketch_add(orr_sketch *sketch, double value, double weight);
/* Into an empty sketch, this makes a copy. */
ORR_API void orr_sketch_merge(orr_sketch *sketch, const orr_sketch *other);
/* The least value with at least the fraction `p` of the weight at or below it. */
ORR_API double orr_sketch_quantile(const orr_sketch *sketch, double p);
/* Frees its memory and leaves it empty. */
ORR_API void orr_sketch_clear(orr_sketch *sketch);

/* Equal bins over [low, high), each including its lower edge. */
typedef struct {
    double low, high;
    double below, above; /* the weight outside */
    struct {
        double *at;
        uint32_t length, capacity;
    } bins;
} orr_histogram;

enum { ORR_AUTOMATIC_BINS = 30 }; /* of a histogram that is fitted to the data */

/* Starts an empty or used histogram afresh. Fails unless low < high and `bins` is within its limit. */
ORR_API bool orr_histogram_init(orr_histogram *histogram, double low, double high, size_t bins,
                                orr_place place, GError **error);
/* Starts it afresh from a sketch, with about `bins` bins of a round width that cover the data. */
ORR_API void orr_histogram_init_from(orr_histogram *histogram, const orr_sketch *sketch, size_t bins);
/* Does nothing to a histogram with no bins. */
ORR_API void orr_histogram_add(orr_histogram *histogram, double value, double weight);
/* `other` has the same bins. Into a histogram with none, this makes a copy. */
ORR_API void orr_histogram_merge(orr_histogram *histogram, const orr_histogram *other);
ORR_API void orr_histogram_restart(orr_histogram *histogram); /* keeps the bins, at zero */
ORR_API void orr_histogram_clear(orr_histogram *histogram);   /* frees them */

/* Half the width of Student's 95 % interval for the mean of independent observations; NaN for fewer
 * than two. */
ORR_API double orr_figures_ci95(const orr_figures *figures);

/* The MSER cut (White, 1997): how many leading values of a series to drop so that the standard error of
 * the rest is least, searched over the first half. Pass means of five observations for MSER-5. NaN
 * values are left out. */
ORR_API size_t orr_mser_cut(const double *series, size_t count);

G_END_DECLS
