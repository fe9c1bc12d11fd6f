/* Whether a rest point is stable at the model's own step.
 *
 * Each feedback loop has a characteristic determinant in z, in which a dead time is just a power. By the
 * argument principle, its phase falls by pi for each root outside the unit circle as z goes half way round.
 * That is exact for a loop with one period, and for continuous variables alone. In a mixed loop a hold stands
 * for its average delay and drops out above its Nyquist frequency; where dropping out changes much, aliasing
 * matters, and the plant is perturbed and stepped as well. */
#include "environments/steady/settler.h"

/* Growth per tick that counts as none, so that z passes just outside the roots at 1. */
#define NEGLIGIBLE_GROWTH 1e-14
#define NOTICEABLE_ALIASING 0.2

typedef struct {
    orr_settler *s;
    orr_unknowns loop;
    bool sampled; /* it is not only continuous variables */
    bool samples_continuous;
    double growth, frequency;
    uint32_t longest; /* longer periods have dropped out */
    double share;     /* of its ties to other periods that the longest still has */
    struct power {
        double ticks, frequency;
        double complex value;
    } powers[16];
    double complex log_determinant; /* with its phase followed continuously */
    double close_call; /* the lowest frequency of a root too near the circle to trust the approximation */
} sweep;

/* 1 - z^-ticks, accurate also near z = 1. */
static double complex one_less_delay(sweep *w, double ticks, double frequency) {
    struct power *known = &w->powers[(uint64_t)ticks % G_N_ELEMENTS(w->powers)];
    if (ticks > 0 && (known->ticks != ticks || known->frequency != frequency)) {
        double half_sine = orr_sin(frequency * ticks / 2), half_cosine = orr_cos(frequency * ticks / 2);
        double complex on_circle = 2 * half_sine * __builtin_complex(half_sine, half_cosine);
        *known = (struct power){ticks, frequency,
                                on_circle + (1 - on_circle) * (w->growth * ticks / (1 + w->growth * ticks))};
    }
    return ticks > 0 ? known->value : 0;
}

static double own_frequency(const sweep *w, uint32_t period) {
    return fmin(w->frequency, G_PI / period);
}

/* The mean delay with which a node on one turn sees a signal that is held between others. */
static double complex staleness(sweep *w, orr_turn reader, orr_turn held) {
    uint32_t common = orr_common_period(reader.period, held.period), longer = MAX(reader.period, held.period);
    double offset = (reader.phase % common + common - held.phase % common) % common;
    if (reader.period == held.period)
        return 1 - one_less_delay(w, offset, own_frequency(w, longer));
    if (longer > w->longest)
        return 0;
    double complex factor =
        (longer == w->longest ? w->share : 1) * (1 - one_less_delay(w, offset, w->frequency));
    double complex whole_hold = one_less_delay(w, held.period, w->frequency);
    return factor * whole_hold * orr_complex_inverse(one_less_delay(w, common, w->frequency)) *
           ((double)common / held.period);
}

/* Where in a tick a rate is taken so that a variable which only decays steps exactly. Without sampling it is
 * the middle, which maps the left half plane onto the unit disc. */
static double implicitness(const sweep *w, double own_slope) {
    return w->sampled && own_slope < -1e-3 ? 1 / own_slope - 1 / orr_expm1(own_slope) : 0.5;
}

static void add_row(sweep *w, uint32_t row) {
    orr_settler *s = w->s;
    const orr_steady_node *nodes = s->network->nodes.at, *node = &nodes[w->loop.nodes[row]];
    const uint32_t *reads = orr_node_reads(s->network, node);
    const double *slopes = s->linear + node->reads.first + 1;
    double period = node->turn.period, frequency = own_frequency(w, node->turn.period);
    double complex difference = node->kind >= ORR_NODE_STATE ? one_less_delay(w, period, frequency) : 0;
    orr_sparse_add(&s->lu, row, node->kind >= ORR_NODE_STATE ? difference : 1);
    for (uint32_t k = 0; k < node->reads.count; k++) {
        uint32_t column = orr_column_of(s, w->loop, reads[k]);
        if (column == ORR_NO_INDEX || slopes[k] == 0)
            continue;
        double complex entry = slopes[k] * (1 - difference);
        if (node->kind == ORR_NODE_TAP)
            entry = 1 - one_less_delay(w, rint(1 / slopes[k]) * period, frequency);
        else if (node->kind == ORR_NODE_CONTINUOUS && nodes[reads[k]].kind == ORR_NODE_CONTINUOUS)
            entry += slopes[k] * implicitness(w, slopes[0]) * difference;
        else if (node->turn.period > 1 || nodes[reads[k]].turn.period > 1)
            entry *= staleness(w, node->turn, nodes[reads[k]].turn);
        orr_sparse_add(&s->lu, column, -entry);
    }
}

/* NaN at a root. */
static double complex log_determinant(sweep *w) {
    orr_sparse *lu = &w->s->lu;
    orr_settler_begin_system(w->s, w->loop);
    for (uint32_t row = 0; row < w->loop.count; row++) {
        add_row(w, row);
        if (orr_settler_is_halted(w->s) || !orr_sparse_end_row(lu))
            return NAN;
    }
    double re = creal(lu->mantissa), im = cimag(lu->mantissa);
    return __builtin_complex(orr_log(re * re + im * im) / 2 + lu->exponent * G_LN2, orr_atan2(im, re));
}

static void set_frequency(sweep *w, double logarithm) {
    w->frequency = w->growth * orr_expm1(logarithm);
}

static void fade_out(sweep *w, double progress) {
    w->share = 1 - progress;
}

/* A root with damping ratio d bends the log magnitude by 1 / d^2 against log frequency. The approximation of
 * holds moves it by about the square of the phase that one period takes. */
static void note_resonance(sweep *w, double curvature) {
    double phase = w->frequency * w->longest, error = fmin(0.4 * phase * phase, 0.25);
    if (w->close_call == 0 && curvature * error * error > 1)
        w->close_call = w->frequency;
}

/* Follows the determinant while `move` goes from `at` to `end`, in strides short enough for each to be
 * foreseen from the last. False if it meets a root. */
static bool follow(sweep *w, void (*move)(sweep *, double), double at, double end) {
    double complex slope = 0;
    for (double stride = fmin(0.25, 1.0 / w->loop.count); at < end;) {
        if (orr_settler_is_halted(w->s))
            return false;
        double next = fmin(at + stride, end);
        move(w, next);
        double complex foreseen = w->log_determinant + slope * (next - at),
                       surprise = log_determinant(w) - foreseen;
        surprise = __builtin_complex(creal(surprise), remainder(cimag(surprise), 2 * G_PI));
        double size = fabs(creal(surprise)) + fabs(cimag(surprise));
        if (!(size <= 0.5)) {
            stride = (next - at) / 2;
            if (stride < 1e-11)
                return false;
            continue;
        }
        if (slope != 0 && move == set_frequency)
            note_resonance(w, creal(surprise) / ((next - at) * (next - at)));
        slope += surprise * (1 / (next - at));
        w->log_determinant = foreseen + surprise;
        stride = size < 0.15 ? fmin(2 * stride, 1) : stride;
        at = next;
    }
    return true;
}

static uint32_t longest_period_below(const sweep *w, uint32_t bound) {
    uint32_t longest = 0;
    for (uint32_t i = 0; i < w->loop.count; i++) {
        uint32_t period = w->s->network->nodes.at[w->loop.nodes[i]].turn.period;
        longest = period < bound ? MAX(longest, period) : longest;
    }
    return longest;
}

/* Follows the determinant from frequency 0 up, a band for each period. False if it meets a root. */
static bool sweep_bands(sweep *w, orr_stability *found) {
    for (double at = 0;;) {
        double end = orr_log1p(G_PI / w->longest / w->growth);
        uint32_t shorter = longest_period_below(w, w->longest);
        if (!follow(w, set_frequency, at, end))
            return false;
        if (w->close_call > 0 && (shorter > 0 || w->samples_continuous)) {
            double quarter_cycle = w->longest * ceil(G_PI / 2 / w->close_call / w->longest);
            found->doubtful_period = MAX(found->doubtful_period, (uint32_t)fmin(quarter_cycle, INT32_MAX));
        }
        w->close_call = 0;
        double complex before = w->log_determinant;
        if (shorter == 0)
            return true;
        if (!follow(w, fade_out, 0, 1))
            return false;
        before -= w->log_determinant;
        if (fabs(creal(before)) + fabs(cimag(before)) > NOTICEABLE_ALIASING)
            found->doubtful_period = MAX(found->doubtful_period, w->longest);
        w->longest = shorter;
        w->share = 1;
        at = end;
    }
}

static bool loop_is_stable(orr_settler *s, orr_unknowns loop, orr_stability *found) {
    sweep w = {s, loop, .share = 1};
    double stiffness = 1;
    bool has_continuous = false;
    for (uint32_t i = 0; i < loop.count; i++) {
        const orr_steady_node *node = &s->network->nodes.at[loop.nodes[i]];
        w.sampled |= node->kind != ORR_NODE_CONTINUOUS;
        has_continuous |= node->kind == ORR_NODE_CONTINUOUS;
        if (node->kind == ORR_NODE_CONTINUOUS) /* rounding grows with the fastest rate */
            stiffness = fmax(stiffness, fabs(s->linear[node->reads.first + 1]));
    }
    w.samples_continuous = w.sampled && has_continuous;
    found->doubtful_period = w.samples_continuous;
    w.longest = longest_period_below(&w, UINT32_MAX);
    w.growth = 4 * NEGLIGIBLE_GROWTH * stiffness;
    double further_out = creal(log_determinant(&w));
    w.growth /= 4;
    memset(w.powers, 0, sizeof w.powers);
    double complex at_zero = w.log_determinant = log_determinant(&w);
    found->neutral |= further_out - creal(at_zero) > 0.5; /* by log 4 for each root at 1 */
    if (sweep_bands(&w, found))
        return fabs(cimag(w.log_determinant - at_zero)) < G_PI / 2;
    if (longest_period_below(&w, w.longest) > 0)
        found->doubtful_period = MAX(found->doubtful_period, w.longest);
    return false;
}

static bool node_is_stable(const orr_settler *s, const orr_steady_node *node, orr_stability *found) {
    if (node->kind < ORR_NODE_STATE)
        return true;
    double own_slope = s->linear[node->reads.first + 1];
    found->neutral |= own_slope > -NEGLIGIBLE_GROWTH;
    return own_slope <= NEGLIGIBLE_GROWTH && (node->kind == ORR_NODE_CONTINUOUS || own_slope > -2);
}

orr_stability orr_part_stability(orr_settler *s) {
    orr_stability found = {ORR_NO_INDEX};
    const orr_steady_node *nodes = s->network->nodes.at;
    const uint32_t *by_loop = s->network->by_loop.at;
    for (uint32_t first = s->part.first, end = first; first < s->part.end; first = end) {
        while (end < s->part.end && nodes[by_loop[end]].loop == nodes[by_loop[first]].loop)
            end++;
        orr_stability own = {ORR_NO_INDEX};
        bool stable = end - first == 1
                          ? node_is_stable(s, &nodes[by_loop[first]], &own)
                          : loop_is_stable(s, (orr_unknowns){by_loop + first, end - first}, &own);
        if (!stable && !own.doubtful_period)
            return (orr_stability){by_loop[first]};
        found.unstable_node = stable ? found.unstable_node : by_loop[first];
        found.neutral |= own.neutral;
        found.doubtful_period = MAX(found.doubtful_period, own.doubtful_period);
    }
    return found;
}

/* Perturbation. */

#define NUDGE 1e-6

static void nudge_from_rest(orr_settler *s) {
    ORR_EACH_NODE(i, s->part) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        double irregular = fmod(i * 0.6180339887498949, 1) + 0.5;
        s->trial.slots[i] = s->rest[i] + (i >= s->part.states ? NUDGE * irregular * s->scale[i] : 0);
        for (uint32_t age = 1; node->kind == ORR_NODE_LINE && age <= s->trial.rings[node->index].length;
             age++)
            *orr_line_at(&s->trial, node->index, age) = s->rest[i];
    }
}

static double largest_of(const double *values, int first, int end) {
    double largest = 0;
    for (int i = first; i < end; i++)
        largest = fmax(largest, values[i]);
    return largest;
}

/* By the last three quarters of the swings so far: they are gone, or fall by that factor. */
static bool has_faded(const double *swings, int count, double factor) {
    double last = largest_of(swings, 3 * count / 4, count);
    return last < 1e-3 || (last < factor * largest_of(swings, count / 2, 3 * count / 4) &&
                           last < largest_of(swings, count / 4, count / 2));
}

/* Second differences from one period to the next leave out the slow modes, which the sweep has judged. */
orr_nudge orr_part_nudge(orr_settler *s, uint32_t period, int most_periods) {
    enum { LONG_PERIOD = 256 }; /* beside which the rest of a loop is quick, so that few periods tell */
    g_autofree struct {
        double offset, change;
    } *last = g_malloc0_n(s->part.end - s->part.first, sizeof *last);
    g_autofree double *swings = g_new0(double, most_periods);
    nudge_from_rest(s);
    for (int p = 0; p < most_periods; p++) {
        for (uint32_t tick = 0; tick < period; tick++)
            if (!orr_part_step(s, &s->trial, (int64_t)p * period + tick))
                return ORR_NUDGE_LINGERS;
        for (uint32_t i = s->part.first, k = 0; i < s->part.end; i++, k++) {
            if (!orr_node_moves(&s->network->nodes.at[i]) || !isfinite(s->rest[i]))
                continue;
            double offset = (s->trial.slots[i] - s->rest[i]) / (NUDGE * s->scale[i]),
                   change = offset - last[k].offset;
            swings[p] = fmax(swings[p], fabs(change - last[k].change));
            last[k].offset = offset;
            last[k].change = change;
        }
        int count = p + 1;
        if (count >= 8 && swings[p] > 1e3 * fmax(1, largest_of(swings, 0, 4)))
            return ORR_NUDGE_GROWS;
        double factor = count == ORR_MOST_NUDGED_PERIODS       ? 0.9
                        : count >= 48 || period >= LONG_PERIOD ? 0.25
                                                               : 0;
        if (count >= 12 && count % 4 == 0 && swings[p] < 1e3 && has_faded(swings, count, factor))
            return ORR_NUDGE_FADES;
    }
    return ORR_NUDGE_LINGERS;
}
