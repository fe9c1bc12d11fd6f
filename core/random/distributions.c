#include "core/random/distributions.h"

#include "core/math.h"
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
    size_t chosen = 0;
    for (size_t i = 0; i + 1 < count; i += 2) { /* It has no branch, as one would be mispredicted. */
        passed += pairs[i + 1];
        chosen += mark < passed ? 0 : 2;
    }
    return chosen + 1 < count ? pairs[chosen] : NAN;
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

// clang-format off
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
    static const orr_key keys[] = {
        DISTRIBUTIONS(KEY){
            "truncated", ORR_SHAPE_EXPRESSION,
            "truncated(draw, low, high): a distribution's draw, given that it lies in that range"},
        {NULL}};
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
