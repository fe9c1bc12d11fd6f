/* The one table of distributions, for expressions and for `describe`. */
#include "core/math.h"
#include "core/random/random.h"
#include <orrery/describe.h>

static double draw_choice(orr_stream *stream, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return NAN;
    return count ? values[(size_t)orr_draw_integer(stream, 0, (double)count - 1)] : NAN;
}

static double average(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

/* NaN unless these are pairs of a value and a weight, with some weight. */
static double total_weight(const double *pairs, size_t count) {
    double total = 0;
    for (size_t i = 0; i + 1 < count; i += 2)
        total += pairs[i + 1] >= 0 && !isnan(pairs[i]) ? pairs[i + 1] : NAN;
    return count % 2 == 0 && total > 0 && total < INFINITY ? total : NAN;
}

static double draw_discrete(orr_stream *stream, const double *pairs, size_t count) {
    double mark = total_weight(pairs, count) * orr_stream_unit(stream), passed = 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        passed += pairs[i + 1];
        if (mark < passed)
            return pairs[i];
    }
    return NAN;
}

static double weighted_average(const double *pairs, size_t count) {
    double sum = 0;
    for (size_t i = 0; i + 1 < count; i += 2)
        sum += pairs[i] * pairs[i + 1];
    return sum / total_weight(pairs, count);
}

static double log_ratio(double a, double b) {
    return a / b < INFINITY ? orr_log(a / b) : orr_log(a) - orr_log(b);
}

/* Name, arity, parameters, summary, domain, and the mean of the arguments `a`. */
// clang-format off
#define DISTRIBUTIONS(X) \
    X(exponential, 1, "mean", "the gap between random arrivals", "mean >= 0", a[0]) \
    X(uniform, 2, "low, high", "any value between the two, equally", "finite low <= high", (a[0] + a[1]) / 2) \
    X(normal, 2, "mean, sd", "the bell curve", "a finite sd >= 0", a[0]) \
    X(lognormal, 2, "median, sigma", "its logarithm is normal, with standard deviation sigma", \
      "median > 0 and sigma >= 0", a[0] * orr_exp(a[1] * a[1] / 2)) \
    X(loguniform, 2, "low, high", "its logarithm is uniform", "0 < low <= high", \
      a[0] < a[1] ? (a[1] - a[0]) / log_ratio(a[1], a[0]) : a[0]) \
    X(triangular, 3, "low, mode, high", "a triangle that peaks at the mode", "low <= mode <= high", \
      average(a, count)) \
    X(pert, 3, "low, mode, high", "a smooth three-point estimate", "low <= mode <= high", \
      (a[0] + 4 * a[1] + a[2]) / 6) \
    X(erlang, 2, "stages, mean", "a sum of equal exponential stages, with that mean in all", \
      "whole stages >= 1 and mean >= 0", a[1]) \
    X(gamma, 2, "shape, scale", "its mean is shape * scale", "shape > 0 and scale >= 0", a[0] * a[1]) \
    X(weibull, 2, "shape, scale", "a time to failure; parts wear out if shape > 1", "shape > 0 and scale > 0", \
      a[1] * orr_exp(orr_lgamma(1 + 1 / a[0]))) \
    X(pareto, 2, "shape, minimum", "a heavy tail", "shape > 0 and minimum > 0", \
      a[0] > 1 ? a[0] * a[1] / (a[0] - 1) : INFINITY) \
    X(beta, 2, "a, b", "a fraction whose mean is a / (a + b)", "a > 0 and b > 0", a[0] / (a[0] + a[1])) \
    X(poisson, 1, "mean", "a count of random arrivals", "0 <= mean <= 2e9", a[0]) \
    X(binomial, 2, "trials, p", "a count of successes", "whole trials from 0 to 2e9, and 0 <= p <= 1", \
      a[0] * a[1]) \
    X(bernoulli, 1, "p", "1 with probability p, or else 0", "0 <= p <= 1", a[0]) \
    X(geometric, 1, "p", "the trials up to and including the first success", "0 < p <= 1", 1 / a[0]) \
    X(integer, 2, "low, high", "a whole number from low to high, both included", "whole low <= high", \
      (a[0] + a[1]) / 2) \
    X(choice, 0, "value, ...", "one of the values, equally", "values that are numbers", average(a, count)) \
    X(discrete, 0, "value, weight, ...", "one of the values, in proportion to its weight", \
      "a weight >= 0 after each value, not all zero", weighted_average(a, count))

#define DRAW_0(name) draw_##name(stream, a, count)
#define DRAW_1(name) orr_draw_##name(stream, a[0])
#define DRAW_2(name) orr_draw_##name(stream, a[0], a[1])
#define DRAW_3(name) orr_draw_##name(stream, a[0], a[1], a[2])
#define FUNCTIONS(name, arity, parameters, summary, domain, mean) \
    static double name##_draw(orr_stream *stream, const double *a, G_GNUC_UNUSED size_t count) { \
        return DRAW_##arity(name); \
    } \
    static double name##_mean(const double *a, G_GNUC_UNUSED size_t count) { return mean; }
#define ENTRY(name, arity, parameters, summary, domain, mean) \
    {#name, parameters, summary, domain, arity, name##_draw, name##_mean},
#define KEY(name, arity, parameters, summary, domain, mean) \
    {#name, ORR_SHAPE_EXPRESSION, #name "(" parameters "): " summary "; needs " domain},
// clang-format on

DISTRIBUTIONS(FUNCTIONS)
static const orr_distribution distributions[] = {DISTRIBUTIONS(ENTRY){NULL}};

const orr_key *orr_distribution_keys(void) {
    static const orr_key keys[] = {DISTRIBUTIONS(KEY){NULL}};
    return keys;
}

const orr_distribution *orr_distributions(size_t *count) {
    if (count)
        *count = G_N_ELEMENTS(distributions) - 1;
    return distributions;
}

const orr_distribution *orr_distribution_find(const char *name) {
    for (const orr_distribution *distribution = distributions; distribution->name; distribution++)
        if (g_str_equal(distribution->name, name))
            return distribution;
    return NULL;
}

bool orr_distribution_accepts(const orr_distribution *distribution, const double *arguments, size_t count) {
    orr_stream scratch = orr_stream_keyed(0);
    return (!distribution->arity || count == distribution->arity) &&
           !isnan(distribution->draw(&scratch, arguments, count));
}
