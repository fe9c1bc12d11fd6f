/* GSL supplies the counting distributions. Its continuous ones pass through libm, whose last bit depends
 * on the CPU, so those are built on the ziggurats. */
#include "core/exp_log.h"
#include "core/random/distributions.h"
#include <gsl/gsl_randist.h>
#include <orrery/random.h>

static const double MOST_COUNTED = 2e9;        /* GSL counts in an int */
static const double MOST_TRIALS_AT_ONCE = 1e7; /* GSL squares a deviation from the mean in an int */
static const double MOST_EXACT = 0x1p53;       /* whole numbers in a double */

static bool is_positive(double x) {
    return x > 0 && x < INFINITY;
}

static bool is_whole(double x, double low, double high) {
    return x >= low && x <= high && x == floor(x);
}

static bool is_probability(double p) {
    return p >= 0 && p <= 1;
}

static bool is_peaked(double low, double mode, double high) {
    return low <= mode && mode <= high && isfinite(high - low);
}

double orr_draw_lognormal(orr_stream *stream, double median, double sigma) {
    return is_positive(median) ? median * orr_exp(orr_draw_normal(stream, 0, sigma)) : NAN;
}

double orr_lognormal_variance(double mean, double sd) {
    double ratio = sd / mean, square = ratio * ratio, sum = 1 + square;
    if (isinf(square))
        return 2 * (orr_log(sd) - orr_log(mean));
    return orr_op_log(sum) + (square - (sum - 1)) / sum; /* The second term restores what the sum lost. */
}

double orr_draw_lognormal_mean(orr_stream *stream, double mean, double sd) {
    if (!is_positive(mean) || !(sd >= 0))
        return NAN;
    double variance = orr_lognormal_variance(mean, sd);
    return mean * orr_op_exp(orr_draw_normal(stream, -variance / 2, sqrt(variance)));
}

double orr_draw_loguniform(orr_stream *stream, double low, double high) {
    if (!is_positive(low))
        return NAN;
    return high / low < INFINITY ? low * orr_exp(orr_draw_uniform(stream, 0, orr_log(high / low)))
                                 : orr_exp(orr_draw_uniform(stream, orr_log(low), orr_log(high)));
}

/* The geometric mean of two lengths, whose product may be out of range. */
static double root_of_product(double a, double b) {
    return isnormal(a * b) ? sqrt(a * b) : sqrt(a) * sqrt(b);
}

double orr_draw_triangular(orr_stream *stream, double low, double mode, double high) {
    if (!is_peaked(low, mode, high))
        return NAN;
    double width = high - low, along = width * orr_stream_unit(stream);
    return along < mode - low ? low + root_of_product(along, mode - low)
                              : high - root_of_product(width - along, high - mode);
}

double orr_draw_pert(orr_stream *stream, double low, double mode, double high) {
    if (!is_peaked(low, mode, high))
        return NAN;
    double width = high - low, peak = width > 0 ? (mode - low) / width : 0;
    return low + width * orr_draw_beta(stream, 1 + 4 * peak, 5 - 4 * peak);
}

/* For shape >= 1: Marsaglia and Tsang, "A simple method for generating gamma variables", 2000. */
static double unit_gamma(orr_stream *stream, double shape) {
    double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = orr_stream_normal(stream), root = 1 + c * x, v = root * root * root;
        double u = orr_stream_unit(stream);
        if (v > 0 && (u < 1 - 0.0331 * x * x * x * x || orr_log(u) < 0.5 * x * x + d * (1 - v + orr_log(v))))
            return d * v;
    }
}

/* The logarithm of a draw of any shape, which for a small shape would underflow. */
static double log_unit_gamma(orr_stream *stream, double shape) {
    double boosted = orr_log(unit_gamma(stream, shape + 1));
    return fmax(boosted - orr_stream_exponential(stream) / shape, -G_MAXDOUBLE);
}

double orr_draw_gamma(orr_stream *stream, double shape, double scale) {
    if (!is_positive(shape) || !(scale == 0 || is_positive(scale)))
        return NAN;
    return scale * (shape >= 1 ? unit_gamma(stream, shape) : orr_exp(log_unit_gamma(stream, shape)));
}

double orr_draw_erlang(orr_stream *stream, double stages, double mean) {
    return is_whole(stages, 1, MOST_EXACT) ? orr_draw_gamma(stream, stages, mean / stages) : NAN;
}

double orr_draw_beta(orr_stream *stream, double a, double b) {
    if (!is_positive(a) || !is_positive(b))
        return NAN;
    if (a >= 1 && b >= 1) {
        double x = unit_gamma(stream, a);
        return x / (x + unit_gamma(stream, b));
    }
    double log_x = log_unit_gamma(stream, a);
    return 1 / (1 + orr_exp(log_unit_gamma(stream, b) - log_x));
}

double orr_draw_weibull(orr_stream *stream, double shape, double scale) {
    return is_positive(shape) && is_positive(scale)
               ? scale * orr_pow(orr_stream_exponential(stream), 1 / shape)
               : NAN;
}

double orr_draw_pareto(orr_stream *stream, double shape, double minimum) {
    return is_positive(shape) && is_positive(minimum)
               ? minimum * orr_exp(orr_stream_exponential(stream) / shape)
               : NAN;
}

double orr_draw_poisson(orr_stream *stream, double mean) {
    gsl_rng rng = orr_stream_gsl(stream);
    return mean >= 0 && mean <= MOST_COUNTED ? (double)gsl_ran_poisson(&rng, mean) : NAN;
}

/* Many trials are halved at their median, which has a beta distribution (Knuth, TAOCP, section 3.4.1). */
double orr_draw_binomial(orr_stream *stream, double trials, double p) {
    if (!is_whole(trials, 0, MOST_COUNTED) || !is_probability(p))
        return NAN;
    double successes = 0;
    while (trials > MOST_TRIALS_AT_ONCE && p > 0 && p < 1) {
        double rank = floor(trials / 2) + 1, median = orr_draw_beta(stream, rank, trials + 1 - rank);
        if (median < p) {
            successes += rank;
            trials -= rank;
            p = (p - median) / (1 - median);
        } else {
            trials = rank - 1;
            p /= median;
        }
    }
    gsl_rng rng = orr_stream_gsl(stream);
    return successes + gsl_ran_binomial(&rng, p, (unsigned)trials);
}

double orr_draw_bernoulli(orr_stream *stream, double p) {
    return is_probability(p) ? (double)(orr_stream_unit(stream) < p) : NAN;
}

double orr_draw_geometric(orr_stream *stream, double p) {
    return p > 0 && p <= 1 ? 1 + floor(orr_stream_exponential(stream) / -orr_log1p(-p)) : NAN;
}

double orr_draw_integer(orr_stream *stream, double low, double high) {
    if (!is_whole(low, -MOST_EXACT, MOST_EXACT) || !is_whole(high, low, MOST_EXACT))
        return NAN;
    uint64_t choices = (uint64_t)((int64_t)high - (int64_t)low) + 1;
    return (double)((int64_t)low + (int64_t)(((unsigned __int128)orr_stream_bits(stream) * choices) >> 64));
}
