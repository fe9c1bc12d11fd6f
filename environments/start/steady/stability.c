/* Whether a rest point is stable at the model's own step.
 *
 * Continuous variables that each decay faster than the others can drive them, as in conduction, mixing and
 * staged separation, are stable. One solve shows that (their comparison matrix is an M-matrix).
 *
 * Any other feedback loop has a characteristic determinant in z, in which a dead time is just a power. By the
 * argument principle, its phase falls by pi for each root outside the unit circle as z goes half way round.
 * Dividing by the determinant of the variables known to be stable leaves few turns to follow. That is exact
 * for a loop with one period, and for continuous variables alone. In a mixed loop a hold stands for its
 * average delay and drops out above its Nyquist frequency; where that could mislead, the verdict is doubtful.
 */
#include "environments/start/steady/stability.h"

#include <complex.h>

/* Growth per tick that counts as none, so that z passes just outside the roots at 1. */
static const double NEGLIGIBLE_GROWTH = 1e-14;
static const double NOTICEABLE_ALIASING = 0.2; /* in the logarithm of the determinant */
/* How far that may be from what was foreseen for a stride to stand, and for the next to be longer. */
static const double MOST_SURPRISE = 0.5, SMALL_SURPRISE = 0.15;
/* In the logarithm of the frequency. A stride beyond the first needs a surprise that is as good as none. */
static const double LONG_STRIDE = 1, SHORTEST_STRIDE = 1e-11, NO_SURPRISE = 0.01;
static const double HOLD_ERROR = 0.4, WORST_DAMPING_ERROR = 0.25; /* see note_resonance() */

/* Gives each continuous variable the number of its loop among them, if that is diagonally dominant in some
 * units. All else gets ORR_NO_INDEX. */
static uint32_t *find_dominant(orr_evaluator *s, const double *slopes) {
    const orr_equations *eq = s->eq;
    g_auto(orr_loops) blocks = orr_equations_loops(eq, slopes, eq->continuous);
    g_autofree double *comparison = g_new0(double, eq->jacobian.length), *weights = g_new(double, eq->count);
    g_autofree bool *fails = g_new0(bool, eq->count);
    for (uint32_t i = 0; i < eq->count; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[i];
        double decay = unknown->is_implicit ? fabs(slopes[unknown->row.first]) : -slopes[unknown->row.first];
        fails[blocks.of[i]] |= i < eq->continuous || decay <= 0;
        ORR_EACH_SLOPE(k, unknown)
            comparison[k] = blocks.of[eq->jacobian.at[k].column] == blocks.of[i] ? fabs(slopes[k]) : 0;
        weights[i] = decay > 0 ? decay * (1 + NEGLIGIBLE_GROWTH) : 1;
        comparison[unknown->row.first] = -weights[i];
    }
    bool is_solved = eq->count > eq->continuous && orr_evaluator_factor(s, comparison);
    if (is_solved)
        orr_lu_solve(s->lu, weights);
    for (uint32_t i = 0; i < eq->count; i++)
        fails[blocks.of[i]] |= !is_solved || !(weights[i] > 0);
    for (uint32_t i = 0; i < eq->count; i++)
        blocks.of[i] = fails[blocks.of[i]] ? ORR_NO_INDEX : blocks.of[i];
    return g_steal_pointer(&blocks.of);
}

typedef struct {
    orr_evaluator *s;
    const double *slopes;
    const uint32_t *dominant;
    const uint32_t *members; /* of the loop */
    uint32_t count;
    orr_partials entries; /* of the loop's own matrix, with the slopes as values */
    orr_lu *lu;
    double *implicitness;   /* by member */
    double complex *values; /* of those entries, and then the same for the divisor */
    bool is_sampled, has_continuous, has_dominant;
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

/* The mean delay with which an unknown on one turn sees a signal that is held between others. The division is
 * written out, since the C library's may differ between CPUs. */
static double complex staleness(sweep *w, orr_turn reader, orr_turn held) {
    uint32_t common = orr_common_period(reader.period, held.period), longer = MAX(reader.period, held.period);
    double offset = (reader.phase % common + common - held.phase % common) % common;
    if (reader.period == held.period)
        return 1 - one_less_delay(w, offset, own_frequency(w, longer));
    if (longer > w->longest)
        return 0;
    double complex factor =
        (longer == w->longest ? w->share : 1) * (1 - one_less_delay(w, offset, w->frequency));
    double complex hold = one_less_delay(w, held.period, w->frequency),
                   step = one_less_delay(w, common, w->frequency);
    return factor * hold * conj(step) * ((double)common / held.period / creal(step * conj(step)));
}

/* Where in a tick a rate is taken so that a variable which only decays steps exactly. Without sampling it is
 * the middle, which maps the left half plane onto the unit disc. */
static double implicitness(const sweep *w, double own_slope) {
    static const double SLOW = 1e-3; /* below which the formula cancels, and comes to a half */
    return w->is_sampled && own_slope < -SLOW ? 1 / own_slope - 1 / orr_expm1(own_slope) : 0.5;
}

/* An entry of the characteristic matrix. A stage is its exact share of the dead time. */
static double complex entry_at(sweep *w, const orr_partial *entry) {
    const orr_unknown *unknowns = w->s->eq->unknowns.at;
    const orr_unknown *reader = &unknowns[w->members[entry->row]],
                      *read = &unknowns[w->members[entry->column]];
    double period = reader->turn.period, frequency = own_frequency(w, reader->turn.period);
    double own_slope = w->slopes[reader->row.first];
    if (reader->kind == ORR_UNKNOWN_STAGE)
        return reader == read ? 1
               : w->members[entry->column] != reader->index
                   ? 0
                   : one_less_delay(w, -1 / own_slope, frequency) - 1;
    if (reader->is_implicit) /* it follows the continuous variables at once, and is sampled before the signals
                                change */
        return read->kind == ORR_UNKNOWN_CONTINUOUS
                   ? -entry->value
                   : -entry->value * (1 - one_less_delay(w, 1, frequency)) *
                         (read->turn.period > 1 ? staleness(w, reader->turn, read->turn) : 1);
    bool moves = reader->kind >= ORR_UNKNOWN_STATE;
    double complex difference = moves ? one_less_delay(w, period, frequency) : 0;
    double complex gain = entry->value * (moves ? period : 1) * (1 - difference);
    if (reader->kind == ORR_UNKNOWN_CONTINUOUS && read->kind == ORR_UNKNOWN_CONTINUOUS)
        gain += entry->value * w->implicitness[entry->row] * difference;
    else if (reader->turn.period > 1 || read->turn.period > 1)
        gain *= staleness(w, reader->turn, read->turn);
    return (reader != read ? 0 : moves ? difference : 1) - gain;
}

/* NaN at a root. */
static double complex log_determinant(sweep *w) {
    double complex *divisor = w->values + w->entries.length;
    for (uint32_t k = 0; k < w->entries.length; k++) {
        const orr_partial *entry = &w->entries.at[k];
        uint32_t block = w->dominant[w->members[entry->row]];
        w->values[k] = entry_at(w, entry);
        divisor[k] = block == ORR_NO_INDEX                             ? entry->row == entry->column
                     : block == w->dominant[w->members[entry->column]] ? w->values[k]
                                                                       : 0;
    }
    double complex whole = orr_lu_log_determinant(w->lu, w->values);
    return w->has_dominant ? whole - orr_lu_log_determinant(w->lu, divisor) : whole;
}

static void set_frequency(sweep *w, double logarithm) {
    w->frequency = w->growth * orr_expm1(logarithm);
}

static void fade_out(sweep *w, double progress) {
    w->share = 1 - progress;
}

/* A root with damping ratio d bends the log magnitude by 1 / d^2 against log frequency. Holds move it by
 * about the square of the phase that one period takes, and continuous variables by a quarter of a tick's
 * phase. */
static void note_resonance(sweep *w, double curvature) {
    double phase = w->frequency * w->longest;
    double error =
        fmin(HOLD_ERROR * phase * phase + (w->has_continuous ? w->frequency / 4 : 0), WORST_DAMPING_ERROR);
    if (w->close_call == 0 && curvature * error * error > 1)
        w->close_call = w->frequency;
}

/* Follows the determinant while `move` goes from `at` to `end`, in strides short enough for each to be
 * foreseen from the last. False if it meets a root. */
static bool follow(sweep *w, void (*move)(sweep *, double), double at, double end) {
    double complex slope = 0;
    for (double stride = fmin(LONG_STRIDE / 4, 1.0 / w->count); at < end;) {
        if (stride < SHORTEST_STRIDE || orr_evaluator_is_halted(w->s))
            return false;
        double next = fmin(at + stride, end);
        move(w, next);
        double complex foreseen = w->log_determinant + slope * (next - at),
                       surprise = log_determinant(w) - foreseen;
        surprise = __builtin_complex(creal(surprise), remainder(cimag(surprise), 2 * G_PI));
        double size = fabs(creal(surprise)) + fabs(cimag(surprise));
        if (!(size <= (next - at > LONG_STRIDE ? NO_SURPRISE : MOST_SURPRISE))) {
            stride = (next - at) / 2;
            continue;
        }
        if (slope != 0 && move == set_frequency)
            note_resonance(w, creal(surprise) / ((next - at) * (next - at)));
        slope += surprise * (1 / (next - at));
        w->log_determinant = foreseen + surprise;
        stride = size < NO_SURPRISE * NO_SURPRISE
                     ? 3 * stride
                     : fmin(size < SMALL_SURPRISE ? 2 * stride : stride, LONG_STRIDE);
        at = next;
    }
    return true;
}

static uint32_t longest_period_below(const sweep *w, uint32_t bound) {
    uint32_t longest = 0;
    for (uint32_t i = 0; i < w->count; i++) {
        uint32_t period = w->s->eq->unknowns.at[w->members[i]].turn.period;
        longest = period < bound ? MAX(longest, period) : longest;
    }
    return longest;
}

/* Follows the determinant from frequency 0 up, a band for each period. False if it meets a root. */
static bool sweep_bands(sweep *w, uint32_t *doubt) {
    for (double at = 0;;) {
        double end = orr_log1p(G_PI / w->longest / w->growth);
        uint32_t shorter = longest_period_below(w, w->longest);
        bool is_approximate = shorter > 0 || (w->is_sampled && w->has_continuous);
        if (!follow(w, set_frequency, at, end))
            return *doubt = MAX(*doubt, is_approximate * w->longest), false;
        if (w->close_call > 0 && is_approximate) /* a quarter of its cycle */
            *doubt = MAX(*doubt,
                         (uint32_t)fmin(w->longest * ceil(G_PI / 2 / w->close_call / w->longest), INT32_MAX));
        w->close_call = 0;
        double complex before = w->log_determinant;
        if (shorter == 0)
            return true;
        bool has_faded = follow(w, fade_out, 0, 1);
        before -= w->log_determinant;
        if (!has_faded || fabs(creal(before)) + fabs(cimag(before)) > NOTICEABLE_ALIASING)
            *doubt = MAX(*doubt, w->longest);
        if (!has_faded)
            return false;
        w->longest = shorter;
        w->share = 1;
        at = end;
    }
}

/* `position` is by unknown, and is ORR_NO_INDEX before and after. */
static void gather_loop(sweep *w, uint32_t *position) {
    const orr_equations *eq = w->s->eq;
    for (uint32_t i = 0; i < w->count; i++)
        position[w->members[i]] = i;
    for (uint32_t i = 0; i < w->count; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[w->members[i]];
        ORR_EACH_SLOPE(k, unknown)
            if (k == unknown->row.first ||
                (w->slopes[k] != 0 && position[eq->jacobian.at[k].column] != ORR_NO_INDEX))
                *orr_array_push(&w->entries) =
                    (orr_partial){i, position[eq->jacobian.at[k].column], w->slopes[k]};
        w->is_sampled |= unknown->kind != ORR_UNKNOWN_CONTINUOUS;
        w->has_continuous |= unknown->kind == ORR_UNKNOWN_CONTINUOUS;
        w->has_dominant |= w->dominant[w->members[i]] != ORR_NO_INDEX;
        if (unknown->kind == ORR_UNKNOWN_CONTINUOUS &&
            !unknown->is_implicit) /* rounding grows with the fastest rate */
            w->growth = fmax(w->growth, NEGLIGIBLE_GROWTH * fabs(w->slopes[unknown->row.first]));
    }
    for (uint32_t i = 0; i < w->count; i++)
        position[w->members[i]] = ORR_NO_INDEX;
}

static orr_stability judge_loop(sweep *w, uint32_t *position) {
    const orr_unknown *first = &w->s->eq->unknowns.at[w->members[0]];
    double gain = w->slopes[first->row.first] * first->turn.period;
    if (w->count == 1)
        return (orr_stability){first->is_implicit ||
                               (gain <= w->growth && (first->kind != ORR_UNKNOWN_STATE || gain > -2))};
    bool is_dominant = true, is_approximate = false;
    for (uint32_t i = 0; i < w->count; i++) {
        is_dominant &= w->dominant[w->members[i]] != ORR_NO_INDEX &&
                       w->dominant[w->members[i]] == w->dominant[w->members[0]];
        is_approximate |= w->members[i] >= w->s->eq->continuous && w->dominant[w->members[i]] == ORR_NO_INDEX;
    }
    if (is_dominant)
        return (orr_stability){true};
    gather_loop(w, position);
    g_autofree double *shares = w->implicitness = g_new(double, w->count);
    for (uint32_t i = 0; i < w->count; i++)
        shares[i] = implicitness(w, w->slopes[w->s->eq->unknowns.at[w->members[i]].row.first]);
    G_GNUC_UNUSED g_autofree orr_partial *entries = w->entries.at;
    G_GNUC_UNUSED g_autofree double complex *values = w->values =
        g_new(double complex, 2 * (size_t)w->entries.length);
    g_autoptr(orr_pattern) pattern = orr_pattern_new(w->count, &w->entries);
    if (!pattern)
        return (orr_stability){true, 1};
    G_GNUC_UNUSED g_autoptr(orr_lu) lu = w->lu = orr_lu_new_complex(pattern);
    w->longest = longest_period_below(w, UINT32_MAX);
    double complex at_zero = w->log_determinant = log_determinant(w);
    orr_stability found = {.doubtful_period = w->is_sampled && is_approximate};
    found.is_stable =
        sweep_bands(w, &found.doubtful_period) && fabs(cimag(w->log_determinant - at_zero)) < G_PI / 2;
    if (!found.is_stable && w->is_sampled && w->has_continuous)
        found.doubtful_period = MAX(found.doubtful_period, 1);
    return found;
}

orr_stability orr_stability_at(orr_evaluator *s, const orr_operating_point *rest, double fastest,
                               bool *blamed) {
    uint32_t count = s->eq->count, worst = ORR_NO_INDEX;
    g_autofree uint32_t *dominant = find_dominant(s, rest->slopes), *position = g_new(uint32_t, count);
    memset(position, UINT8_MAX, count * sizeof *position);
    g_auto(orr_loops) all = orr_equations_loops(s->eq, rest->slopes, 0);
    orr_stability found = {true};
    for (uint32_t first = 0, end = 0; first < count && (found.is_stable || found.doubtful_period);
         first = end) {
        while (end < count && all.of[all.order[end]] == all.of[all.order[first]])
            end++;
        sweep w = {s,           rest->slopes,
                   dominant,    all.order + first,
                   end - first, .growth = NEGLIGIBLE_GROWTH * fmin(fastest, 1),
                   .share = 1};
        orr_stability own = judge_loop(&w, position);
        if (!own.is_stable || (found.is_stable && own.doubtful_period > found.doubtful_period))
            worst = all.of[all.order[first]];
        found.is_stable &= own.is_stable;
        found.doubtful_period =
            !own.is_stable && !own.doubtful_period ? 0 : MAX(found.doubtful_period, own.doubtful_period);
    }
    for (uint32_t i = 0; i < count; i++)
        blamed[i] = all.of[i] == worst;
    return found;
}
