/* Keyed random streams and distributions. A stream's numbers depend only on its key. */
#pragma once

#include <gsl/gsl_rng.h>
#include <math.h>
#include <orrery/base.h>

G_BEGIN_DECLS

#define ORR_RANDOM_STRIDE UINT64_C(0x9e3779b97f4a7c15)

/* The SplitMix64 finaliser (Steele, Lea and Flood, 2014), with `key` added between its rounds. */
static inline uint64_t orr_random_scramble(uint64_t word, uint64_t key) {
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9) + key;
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

/* Streams: counter-based plain data. Streams with different keys never run into each other. */

typedef struct {
    uint64_t key, counter;
    /* Private, and not state: while ahead < limit, `ahead` is what an exponential draw would give next. */
    double ahead, limit;
} orr_stream;

static inline orr_stream orr_stream_keyed(uint64_t key) {
    orr_stream stream = {key, key, 0, 0};
    return stream;
}

static inline uint64_t orr_stream_bits(orr_stream *stream) {
    stream->limit = 0;
    return orr_random_scramble(stream->counter += ORR_RANDOM_STRIDE, stream->key);
}

/* Uniform on [0, 1). */
static inline double orr_stream_unit(orr_stream *stream) {
    return (double)(int64_t)(orr_stream_bits(stream) >> 11) * (1.0 / 9007199254740992.0);
}

/* A view for gsl_ran_*(), valid while `stream` stays where it is. Do not gsl_rng_free() it. */
ORR_API gsl_rng orr_stream_gsl(orr_stream *stream);

/* Private to the inline draws below: ziggurats (Marsaglia and Tsang, 2000). */
enum { ORR_ZIGGURAT_LAYERS = 256 };
typedef struct {
    double edge[ORR_ZIGGURAT_LAYERS + 1], height[ORR_ZIGGURAT_LAYERS + 1];
} orr_ziggurat;
ORR_API extern orr_ziggurat orr_exponential_ziggurat, orr_normal_ziggurat;
ORR_API double orr_exponential_afresh(orr_stream *stream);
ORR_API double orr_normal_overhang(orr_stream *stream, unsigned layer, double x);

/* Finds the point that the next exponential draw will try, and gives its layer. */
static inline unsigned orr_exponential_foresee(orr_stream *stream) {
    uint64_t bits = orr_random_scramble(stream->counter + ORR_RANDOM_STRIDE, stream->key);
    unsigned layer = bits % ORR_ZIGGURAT_LAYERS;
    const double *edge = &orr_exponential_ziggurat.edge[layer];
    stream->ahead = (double)(int64_t)(bits >> 11) * (1.0 / 9007199254740992.0) * edge[0];
    stream->limit = edge[1];
    return layer;
}

/* Exponential with mean 1. Which event is next usually hangs on it, so it is worked out one draw early. */
static inline double orr_stream_exponential(orr_stream *stream) {
    double x = stream->ahead;
    if (ORR_LIKELY(x < stream->limit))
        stream->counter += ORR_RANDOM_STRIDE;
    else
        x = orr_exponential_afresh(stream);
    orr_exponential_foresee(stream);
    return x;
}

/* Normal with mean 0 and standard deviation 1. */
static inline double orr_stream_normal(orr_stream *stream) {
    uint64_t bits = orr_stream_bits(stream);
    unsigned layer = bits % ORR_ZIGGURAT_LAYERS;
    const double *edge = &orr_normal_ziggurat.edge[layer];
    double x = (double)((int64_t)bits >> 11) * (1.0 / 4503599627370496.0) * edge[0];
    return ORR_LIKELY(fabs(x) < edge[1]) ? x : orr_normal_overhang(stream, layer, x);
}

/* Distributions. Every draw gives NaN exactly when its arguments are out of range. */

static inline double orr_draw_exponential(orr_stream *stream, double mean) {
    return ORR_LIKELY(mean >= 0) ? mean * orr_stream_exponential(stream) : NAN;
}

static inline double orr_draw_uniform(orr_stream *stream, double low, double high) {
    double width = high - low;
    return ORR_LIKELY(width >= 0 && width < INFINITY) ? low + width * orr_stream_unit(stream) : NAN;
}

static inline double orr_draw_normal(orr_stream *stream, double mean, double sd) {
    return ORR_LIKELY(sd >= 0 && sd < INFINITY) ? mean + sd * orr_stream_normal(stream) : NAN;
}

ORR_API double orr_draw_lognormal(orr_stream *stream, double median, double sigma);
ORR_API double orr_draw_lognormal_mean(orr_stream *stream, double mean, double sd);
ORR_API double orr_draw_loguniform(orr_stream *stream, double low, double high);
ORR_API double orr_draw_triangular(orr_stream *stream, double low, double mode, double high);
ORR_API double orr_draw_pert(orr_stream *stream, double low, double mode, double high);
ORR_API double orr_draw_erlang(orr_stream *stream, double stages, double mean);
ORR_API double orr_draw_gamma(orr_stream *stream, double shape, double scale);
ORR_API double orr_draw_weibull(orr_stream *stream, double shape, double scale);
ORR_API double orr_draw_pareto(orr_stream *stream, double shape, double minimum);
ORR_API double orr_draw_beta(orr_stream *stream, double a, double b);
ORR_API double orr_draw_poisson(orr_stream *stream, double mean);
ORR_API double orr_draw_binomial(orr_stream *stream, double trials, double p);
ORR_API double orr_draw_bernoulli(orr_stream *stream, double p);
ORR_API double orr_draw_geometric(orr_stream *stream, double p); /* trials up to the first success */
ORR_API double orr_draw_integer(orr_stream *stream, double low, double high); /* both ends included */

/* A draw from the named distribution, given that it lies from `low` to `high`. It is exact, and quick however
 * far out the range lies. It is NaN for "bernoulli", "choice" and "discrete", and if the range is empty. */
ORR_API double orr_draw_truncated(orr_stream *stream, const char *distribution, const double *arguments,
                                  size_t count, double low, double high);

/* Distributions over a table: immutable, and they copy their data. A draw takes logarithmic time. */
typedef struct orr_sampler orr_sampler;

/* Draws one of `values`, in proportion to `weights`, or equally if that is NULL. */
ORR_API orr_sampler *orr_sampler_new_empirical(const double *values, const double *weights, size_t count,
                                               orr_place place, GError **error);
/* Draws the wait from `now` to the next arrival of a Poisson process whose rate is `rates` at `times`:
 * joined by lines or held in steps, and held beyond both ends. The wait is infinite if none will come. */
ORR_API orr_sampler *orr_sampler_new_arrivals(const double *times, const double *rates, size_t count,
                                              bool linear, orr_place place, GError **error);
ORR_API double orr_sampler_draw(const orr_sampler *sampler, orr_stream *stream, double now);
ORR_API void orr_sampler_free(orr_sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_sampler, orr_sampler_free)

G_END_DECLS
