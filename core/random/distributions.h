/* The one table of distributions, for expressions and for `describe`. */
#pragma once

#include "core/random/random.h"

/* Name, arity, parameters, summary, domain, and the mean of the arguments `a`. */
// clang-format off
#define DISTRIBUTIONS(X) \
    X(exponential, 1, "mean", "the gap between random arrivals", "mean >= 0", a[0]) \
    X(uniform, 2, "low, high", "any value between the two, equally", "finite low <= high", (a[0] + a[1]) / 2) \
    X(normal, 2, "mean, sd", "the bell curve", "a finite sd >= 0", a[0]) \
    X(lognormal, 2, "median, sigma", "its logarithm is normal, with standard deviation sigma", \
      "median > 0 and sigma >= 0", a[0] * orr_exp(a[1] * a[1] / 2)) \
    X(lognormal_mean, 2, "mean, sd", "a lognormal that has this mean and standard deviation", \
      "mean > 0 and sd >= 0", a[0]) \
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

#define ORR_DISTRIBUTION_NUMBER(name, ...) ORR_DISTRIBUTION_##name,
// clang-format on

enum { DISTRIBUTIONS(ORR_DISTRIBUTION_NUMBER) ORR_DISTRIBUTION_COUNT };

/* The variance of the logarithm of a lognormal that has this mean and standard deviation. */
double orr_lognormal_variance(double mean, double sd);
