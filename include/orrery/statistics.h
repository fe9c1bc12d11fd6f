/* Figures and distributions. A sketch or histogram that is all zeroes is empty. NaN values are left out. */
#pragma once

#include <orrery/base.h>
#include <orrery/limits.h>

G_BEGIN_DECLS

/* A statistic of nothing is NaN; `count` is then 0. */
typedef struct {
    double final, count, mean, variance, min, max;
} orr_figures;

/* The members of orr_figures, in order. */
typedef enum { ORR_FINAL, ORR_COUNT, ORR_MEAN, ORR_VARIANCE, ORR_MIN, ORR_MAX, ORR_STATISTICS } orr_statistic;
ORR_API const char *orr_statistic_name(orr_statistic statistic);
ORR_API double orr_figures_get(const orr_figures *figures, orr_statistic statistic);

typedef struct {
    double low, high;
} orr_ends;

/* Half the width of Student's 95 % interval for the mean of independent observations; NaN for fewer
 * than two. */
ORR_API double orr_figures_ci95(const orr_figures *figures);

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
/* The least value with at least the fraction `p` of the weight at or below it. */
ORR_API double orr_sketch_quantile(const orr_sketch *sketch, double p);
/* A floating value from which orr_sketch_load() makes an exact copy. After a failure, clear the sketch. */
ORR_API GVariant *orr_sketch_save(const orr_sketch *sketch);
ORR_API bool orr_sketch_load(orr_sketch *sketch, GVariant *saved, GError **error);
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

/* Starts an empty or used histogram afresh from a sketch, with about `bins` bins of a round width that cover
 * the data. */
ORR_API void orr_histogram_init_from(orr_histogram *histogram, const orr_sketch *sketch, size_t bins);
ORR_API void orr_histogram_clear(orr_histogram *histogram); /* frees its bins */

G_END_DECLS
