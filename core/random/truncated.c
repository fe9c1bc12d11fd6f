/* Draws that are held to a range. Each distribution here is log-concave on some scale, so an envelope that is
 * flat near the peak and exponential beyond it accepts a fair share of its tries, however far out the range
 * lies (Devroye, "Non-Uniform Random Variate Generation", 1986, section 7.2). */
#include "core/math.h"
#include "core/random/distributions.h"
#include <float.h>
#include <string.h>

enum { PLAIN_TRIES = 3 }; /* Most ranges hold most draws, and a plain one is quicker than an envelope. */

typedef enum { WHOLE, LINEAR, LOGARITHMIC, LOGIT } scale;

typedef struct shape {
    /* The logarithm of the density at `from + step` over that at `from`, both on the scale. */
    double (*log_ratio)(const struct shape *self, double from, double step);
    scale scale;
    double first, last; /* of the values that can be drawn */
    double mode, width; /* on the scale; the width need only be rough */
    double a, b;
} shape;

static double to_scale(const shape *self, double x) {
    if (self->scale == LOGIT)
        return orr_log(x - self->first) - orr_log(self->last - x);
    return self->scale == LOGARITHMIC ? orr_log(x) : x;
}

static double logistic(double y) {
    return 1 / (1 + orr_exp(-y));
}

static double from_scale(const shape *self, double y) {
    if (self->scale == LOGIT)
        return self->first + (self->last - self->first) * logistic(y);
    return self->scale == LOGARITHMIC ? orr_exp(y) : y;
}

/* The envelope on one side of the peak. */
typedef struct {
    double sign, room;
    double flat; /* It is flat this far, */
    double rate; /* and then falls at this rate. */
    double area;
} flank;

static flank find_flank(const shape *self, double peak, double sign, double room) {
    double least = self->scale == WHOLE ? 1 : DBL_MIN;
    double flat = fmin(self->scale == WHOLE ? fmax(ceil(self->width), 1) : self->width, room);
    while (flat < room && self->log_ratio(self, peak, sign * flat) > -1)
        flat = fmin(2 * flat, room);
    while (flat > least && !(self->log_ratio(self, peak, sign * flat / 2) > -1))
        flat = self->scale == WHOLE ? ceil(flat / 2) : flat / 2;
    double rate = flat < room ? fmax(-self->log_ratio(self, peak, sign * flat), 1) / flat : INFINITY;
    return (flank){sign, room, flat, rate, flat + (flat < room ? orr_exp(-rate * flat) / rate : 0)};
}

static double draw_under_envelope(orr_stream *stream, const shape *self, double low, double high) {
    double from = to_scale(self, low), to = to_scale(self, high), peak = fmin(fmax(self->mode, from), to);
    if (!isfinite(peak))
        return peak < 0 ? low : high;
    flank flanks[] = {find_flank(self, peak, -1, peak - from), find_flank(self, peak, 1, to - peak)};
    double atom = self->scale == WHOLE, total = flanks[0].area + flanks[1].area + atom;
    if (total <= 4 * DBL_MIN) /* No flank is narrowed further, so no try might be accepted. */
        return fmin(fmax(from_scale(self, peak), low), high);
    if (!(total < INFINITY))
        return NAN;
    for (;;) {
        double mark = total * orr_stream_unit(stream) - atom;
        if (mark < 0)
            return peak;
        const flank *side = &flanks[mark >= flanks[0].area];
        double step = side == flanks ? mark : mark - flanks[0].area, log_envelope = 0;
        if (step >= side->flat && side->flat < side->room) {
            step = side->flat + orr_stream_exponential(stream) / side->rate;
            log_envelope = -side->rate * step;
        }
        step = self->scale == WHOLE ? floor(step) + 1 : step;
        if (step <= side->room &&
            log_envelope - orr_stream_exponential(stream) <= self->log_ratio(self, peak, side->sign * step))
            return fmin(fmax(from_scale(self, peak + side->sign * step), low), high);
    }
}

/* Densities. */

static double flat_ratio(G_GNUC_UNUSED const shape *self, G_GNUC_UNUSED double from,
                         G_GNUC_UNUSED double step) {
    return 0;
}

static double falling_ratio(const shape *self, G_GNUC_UNUSED double from, double step) {
    return -self->a * step;
}

static double normal_ratio(const shape *self, double from, double step) {
    return -(step / self->width) * ((from - self->mode + step / 2) / self->width);
}

/* Of a gamma variable of shape a, raised to the power 1 / b. */
static double gamma_ratio(const shape *self, double from, double step) {
    double height = orr_exp(self->b * (from - self->mode)), rise = self->b * step;
    double growth = rise > 1 ? orr_exp(self->b * (from + step - self->mode)) - height
                             : fmin(height, DBL_MAX) * orr_expm1(rise);
    return self->a * (rise - growth);
}

static double softplus(double y) {
    return fmax(y, 0) + orr_log1p(orr_exp(-fabs(y)));
}

static double softplus_growth(double from, double step) {
    return fabs(step) < 1 ? orr_log1p(logistic(from) * orr_expm1(step))
                          : softplus(from + step) - softplus(from);
}

static double beta_ratio(const shape *self, double from, double step) {
    return -self->a * softplus_growth(-from, -step) - self->b * softplus_growth(from, step);
}

static double triangle_height(const shape *self, double x) {
    double end = x < self->mode ? self->first : self->last;
    return x == self->mode ? 1 : fmax((x - end) / (self->mode - end), 0);
}

static double triangle_ratio(const shape *self, double from, double step) {
    return orr_log(triangle_height(self, from + step) / triangle_height(self, from));
}

static double log_factorial_growth(double from, double step) {
    const double far = 1e9; /* Past this, a difference of lgamma loses more than the midpoint rule does. */
    return from > far && fabs(step) < from / 2 ? step * orr_log(from + (step + 1) / 2)
                                               : orr_lgamma(from + step + 1) - orr_lgamma(from + 1);
}

static double poisson_ratio(const shape *self, double from, double step) {
    return step * orr_log(self->a) - log_factorial_growth(from, step);
}

static double binomial_ratio(const shape *self, double from, double step) {
    return step * (orr_log(self->b) - orr_log1p(-self->b)) - log_factorial_growth(from, step) -
           log_factorial_growth(self->a - from, -step);
}

/* Shapes, from arguments that are accepted. One with no width draws only a single value. */

static shape normal_shape(const double *a) {
    return (shape){normal_ratio, LINEAR, -INFINITY, INFINITY, a[0], a[1]};
}

static shape lognormal_shape(const double *a) {
    return (shape){normal_ratio, LOGARITHMIC, 0, INFINITY, orr_log(a[0]), a[1]};
}

static shape lognormal_mean_shape(const double *a) {
    double variance = orr_lognormal_variance(a[0], a[1]);
    return (shape){normal_ratio, LOGARITHMIC, 0, INFINITY, orr_log(a[0]) - variance / 2, sqrt(variance)};
}

static shape exponential_shape(const double *a) {
    return (shape){falling_ratio, LINEAR, 0, INFINITY, 0, a[0], 1 / a[0]};
}

static shape uniform_shape(const double *a) {
    return (shape){flat_ratio, LINEAR, a[0], a[1], a[0], a[1] - a[0]};
}

static shape loguniform_shape(const double *a) {
    return (shape){flat_ratio, LOGARITHMIC, a[0], a[1], orr_log(a[0]), 1};
}

static shape triangular_shape(const double *a) {
    return (shape){triangle_ratio, LINEAR, a[0], a[2], a[1], a[2] - a[0]};
}

static shape gamma_shape(const double *a) {
    double width = a[1] > 0 ? 1 / sqrt(a[0]) : 0;
    return (shape){gamma_ratio, LOGARITHMIC, 0, INFINITY, orr_log(a[0]) + orr_log(a[1]), width, a[0], 1};
}

static shape erlang_shape(const double *a) {
    return gamma_shape((double[]){a[0], a[1] / a[0]});
}

static shape weibull_shape(const double *a) {
    return (shape){gamma_ratio, LOGARITHMIC, 0, INFINITY, orr_log(a[1]), 1 / a[0], 1, a[0]};
}

static shape pareto_shape(const double *a) {
    return (shape){falling_ratio, LOGARITHMIC, a[1], INFINITY, orr_log(a[1]), 1 / a[0], a[0]};
}

static shape beta_shape(const double *a) {
    return (shape){beta_ratio, LOGIT, 0, 1, orr_log(a[0]) - orr_log(a[1]), 1, a[0], a[1]};
}

static shape pert_shape(const double *a) {
    double peak = a[2] > a[0] ? (a[1] - a[0]) / (a[2] - a[0]) : 0;
    shape stretched = beta_shape((double[]){1 + 4 * peak, 5 - 4 * peak});
    stretched.first = a[0];
    stretched.last = a[2];
    return stretched;
}

static shape poisson_shape(const double *a) {
    return (shape){poisson_ratio, WHOLE, 0, INFINITY, floor(a[0]), sqrt(a[0]), a[0]};
}

static shape binomial_shape(const double *a) {
    double mode = floor((a[0] + 1) * a[1]);
    return (shape){binomial_ratio, WHOLE, 0, a[0], mode, sqrt(a[0] * a[1] * (1 - a[1])), a[0], a[1]};
}

static shape geometric_shape(const double *a) {
    return (shape){falling_ratio, WHOLE, 1, INFINITY, 1, (1 - a[0]) / a[0], -orr_log1p(-a[0])};
}

static shape integer_shape(const double *a) {
    return (shape){flat_ratio, WHOLE, a[0], a[1], a[0], a[1] - a[0]};
}

/* The last two arguments are the range. */
static double draw_within(orr_stream *stream, const orr_distribution *plain,
                          shape (*shape_of)(const double *), const double *a) {
    double low = a[plain->arity], high = a[plain->arity + 1];
    for (int tries = 0; tries < PLAIN_TRIES; tries++) {
        double x = plain->draw(stream, a, plain->arity);
        if (isnan(x) || (x >= low && x <= high))
            return x;
    }
    shape self = shape_of(a);
    if (!(low <= high && self.width > 0 && self.width < INFINITY))
        return NAN;
    low = fmax(self.scale == WHOLE ? ceil(low) : low, self.first);
    high = fmin(self.scale == WHOLE ? floor(high) : high, self.last);
    if (low >= high)
        return low == high && isfinite(low) ? low : NAN;
    return draw_under_envelope(stream, &self, low, high);
}

// clang-format off
#define SHAPES(X) \
    X(exponential, 1) X(uniform, 2) X(normal, 2) X(lognormal, 2) X(lognormal_mean, 2) X(loguniform, 2) \
    X(triangular, 3) X(pert, 3) X(erlang, 2) X(gamma, 2) X(weibull, 2) X(pareto, 2) X(beta, 2) X(poisson, 1) \
    X(binomial, 2) X(geometric, 1) X(integer, 2)
#define DRAW(name, arity) \
    static double name##_draw(orr_stream *stream, const double *a, G_GNUC_UNUSED size_t count) { \
        return draw_within(stream, &orr_distributions(NULL)[ORR_DISTRIBUTION_##name], name##_shape, a); \
    }
#define ENTRY(name, arity) \
    [ORR_DISTRIBUTION_##name] = {"truncated", #name "(...), low, high", NULL, \
        "low <= high, with some of the distribution between them", (arity) + 2, name##_draw},
// clang-format on

SHAPES(DRAW)

const orr_distribution *orr_distribution_truncated(const orr_distribution *plain) {
    static const orr_distribution truncated[ORR_DISTRIBUTION_COUNT] = {SHAPES(ENTRY)};
    for (size_t i = 0; i < ORR_DISTRIBUTION_COUNT; i++)
        if (plain == &orr_distributions(NULL)[i] && truncated[i].draw)
            return &truncated[i];
    return NULL;
}

double orr_draw_truncated(orr_stream *stream, const char *distribution, const double *arguments, size_t count,
                          double low, double high) {
    enum { MOST_ARGUMENTS = 5 };
    const orr_distribution *found =
        distribution ? orr_distribution_truncated(orr_distribution_find(distribution)) : NULL;
    if (!found || count + 2 != found->arity)
        return NAN;
    double all[MOST_ARGUMENTS];
    memcpy(all, arguments, count * sizeof *all);
    all[count] = low;
    all[count + 1] = high;
    return found->draw(stream, all, count + 2);
}
