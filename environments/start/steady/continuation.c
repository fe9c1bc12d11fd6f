/* The short cut to rest: pseudo-transient continuation (Kelley and Keyes, 1998).
 *
 * Implicit steps follow the rates, stable however fast the inner loops are, and lengthen until they are
 * Newton steps. They conserve the sums that the plant conserves. A survey takes Euler steps, as long as
 * Newton's method allows. A trace takes BDF2 steps under error control, which keep the overshoots. */
#include "environments/start/steady/solver.h"

#include <float.h>

/* A rate is 0 if it is this small beside its terms. An integrator also collects all the rounding upstream. */
static const double ROUNDING = 16 * DBL_EPSILON, BALANCE = 1e-12;
/* A scale is no less than these shares of the unknown's peak, and of what its terms could move it by. */
static const double SHARE_OF_PEAK = 1e-3, SHARE_OF_TERMS = 1e-4;
/* Shares of a scale: a value that is as good as 0, and a step that is as good as none. */
static const double VANISHED = 1e-6, STILL = 1e-11;
/* Beside the fastest rate, a slower one than this is lost in the rounding of slopes, exact or by differences.
 */
static const double NEGLIGIBLE = 1e-14, NEGLIGIBLE_IN_C = 1e-9;
/* What still moves much after so many ticks never stops; what moves little may be dying like 1 / t. Without
 * operators a tick is only a unit, and the horizon lies further off. */
static const double HORIZON = 1e13, FAR_HORIZON = 1e25;
/* In first steps: the longest step that keeps conserved sums to the last digits, and the shortest worth
 * trying. */
static const double CONSERVING_STEP = 1e6, SHORTEST_STEP = 1e-12;
/* A survey's Newton correction may be these shares of the step and of the scale. */
static const double SURVEY_SHARE = 0.3, SURVEY_TOLERANCE = 0.02;
/* A trace is held to a share of each range, to which this share of the scale is added. */
static const double LEAST_RANGE = 1e-3;
/* Of a range: how near to the survey's end a trace may stop, and how far it may be wrong about a peak. */
static const double NEAR_END = 0.02, PEAK_ERROR = 0.1;
/* Of a step, from one to the next. BDF2 is unstable beyond 1 + sqrt(2). */
static const double MOST_GROWTH = 8, BDF2_GROWTH = 2.4, SAFETY = 0.9, SHRINKING = 0.3;
/* A correction that takes back this share of a step undoes it. Newton's step goes three times as far as a
 * cube root's branch point. Steps towards one do not grow, since its rates fall slowly. */
static const double UNDONE = 0.75, SHORT_SHARE = 1.0 / 3;
/* A state is growing if a step of this share of a long time moves it by this share of its scale. */
static const double LONG_STEP = 1e-3, LARGE_MOVE = 0.1;
enum { MOST_TRIALS = 1000, MOST_HALVINGS = 40, MOST_NEWTON_STEPS = 40, MOST_DAMPINGS = 9, POLISHINGS = 3 };

/* What is known of one unknown on the way. */
typedef struct {
    orr_track track;
    double terms;     /* the size of those that its value or rate is the sum of */
    double last_step; /* that stood */
    int turned_at;    /* the step of its last turn */
    int overshoots;   /* of a kink, in a row; each halves the error that it is allowed */
} course;

typedef struct {
    orr_settler *s;
    const orr_equations *eq;
    orr_operating_point *at, trial;
    course *courses;
    double *step, *correction;
    double share;        /* of `step` that the trial has taken */
    double tolerance;    /* of a trace, or 0 */
    double first_ticks;  /* a step that is short beside everything */
    double newton_ticks; /* one that is long beside everything that comes to rest */
    double last_ticks, time, movement;
    double busy_until;  /* the start of the last step that took a state a fair part of its way */
    int steps, bent_at; /* that stood; the last of them that was not linear */
    bool swings;        /* a state has swung back and forth, and not linearly */
} march;

static double own_slope(const march *m, const orr_operating_point *at, uint32_t i) {
    return at->slopes[m->eq->unknowns.at[i].row.first];
}

/* Sets the sizes of the terms, and the scales. Returns whether every rate is rounding. A part in which that
 * is so is left alone from here on, since ever longer steps would magnify the rounding. */
static bool measure(march *m, double *residual) {
    const orr_equations *eq = m->eq;
    const double *x = m->at->slots;
    double *scale = m->s->scale;
    bool is_balanced = true;
    *residual = 0;
    for (uint32_t i = 0; i < eq->count; i++) {
        course *c = &m->courses[i];
        double terms = 0, decay = fabs(own_slope(m, m->at, i)), rate = fabs(m->at->rates[i]);
        ORR_EACH_SLOPE(k, &eq->unknowns.at[i]) {
            uint32_t j = eq->jacobian.at[k].column;
            double least = j < eq->stages ? m->courses[j].terms : VANISHED * scale[j];
            terms +=
                m->at->slopes[k] != 0 && isfinite(x[j]) ? fabs(m->at->slopes[k]) * MAX(fabs(x[j]), least) : 0;
        }
        c->terms = terms;
        m->s->moves[i] = false;
        if (i < eq->stages || !isfinite(x[i]))
            continue;
        double peak =
            MAX(MAX(c->track.range.hi, m->s->seen[i].hi), -MIN(c->track.range.lo, m->s->seen[i].lo));
        double reach =
            terms / (decay + (eq->unknowns.at[i].is_implicit && decay ? 0 : SHARE_OF_PEAK / m->first_ticks));
        scale[i] = MAX(MAX(SHARE_OF_PEAK * peak, fabs(x[i])), MAX(SHARE_OF_TERMS * reach, DBL_MIN));
        is_balanced &= !(m->s->moves[i] = rate > (decay == 0 ? BALANCE : ROUNDING) * terms);
        *residual = rate > *residual * terms ? rate / MAX(terms, rate) : *residual;
    }
    if (is_balanced) /* all may move again, for the tests of rest */
        memset(m->s->moves, true, eq->count);
    orr_digraph_spread(&eq->readers, m->s->moves);
    return is_balanced;
}

static double weighted_slopes(const march *m, uint32_t i, const double *weights) {
    double sum = 0;
    ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i]) {
        sum += fabs(m->at->slopes[k]) * weights[m->eq->jacobian.at[k].column];
    }
    return sum;
}

/* A bound on the rates of the continuous variables' modes that no choice of units changes: the spectral
 * radius of the slopes' magnitudes, by the power method. */
static double fastest_mode(march *m) {
    const orr_equations *eq = m->eq;
    double *weights = m->step, *next = m->correction, growth = 1;
    for (uint32_t i = 0; i < eq->count; i++)
        weights[i] = i >= eq->continuous && !eq->unknowns.at[i].is_implicit;
    for (int round = 0; round < 4; round++) {
        double largest = 0;
        for (uint32_t i = eq->continuous; eq->has_implicit && i < eq->count; i++)
            if (eq->unknowns.at[i].is_implicit) /* it follows the others at once */
                weights[i] = own_slope(m, m->at, i)
                                 ? weighted_slopes(m, i, weights) / fabs(own_slope(m, m->at, i)) - weights[i]
                                 : 0;
        for (uint32_t i = eq->continuous; i < eq->count; i++) {
            next[i] = eq->unknowns.at[i].is_implicit ? 0 : weighted_slopes(m, i, weights);
            largest = MAX(largest, next[i]);
        }
        for (uint32_t i = eq->continuous; i < eq->count; i++)
            weights[i] = largest > 0 ? next[i] / largest : 0;
        growth *= round < 2 ? 1 : sqrt(largest); /* the first rounds only find the units */
    }
    return growth;
}

static void time_march(march *m) {
    double fastest = fmax(fastest_mode(m), m->eq->stages < m->eq->continuous);
    m->s->fastest = fastest > 0 ? fastest : 1;
    m->first_ticks = 1 / m->s->fastest;
    m->newton_ticks = m->first_ticks / (m->eq->has_c_code ? NEGLIGIBLE_IN_C : NEGLIGIBLE);
}

static void march_clear(march *m) {
    orr_operating_point_clear(&m->trial);
    g_free(m->courses);
    g_free(m->step);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(march, march_clear)

/* False if the rates there are not finite. */
static bool march_init(march *m, orr_settler *s, orr_operating_point *at) {
    uint32_t count = s->eq->count;
    *m = (march){s,
                 s->eq,
                 at,
                 orr_operating_point_new(s->eq, at->slots),
                 g_new0(course, count),
                 g_new0(double, 2 * (size_t)count)};
    m->correction = m->step + count;
    bool is_finite = orr_evaluate(&s->evaluator, at, true);
    for (uint32_t i = 0; i < count; i++)
        m->courses[i].track = orr_track_from(at->slots[i]);
    time_march(m);
    return is_finite;
}

/* One step. It solves shift * step = rates + momentum * the last step, at its own end. */

typedef struct {
    double ticks, shift, momentum;
} formula;

static formula formula_for(const march *m, double ticks) {
    double ratio = ticks / m->last_ticks;
    if (m->tolerance == 0 || !(ratio <= BDF2_GROWTH * (1 + ROUNDING)))
        return (formula){ticks, 1 / ticks};
    return (formula){ticks, (1 + 2 * ratio) / (1 + ratio) / ticks, ratio * ratio / (1 + ratio) / ticks};
}

static double mismatch(const march *m, formula f, const orr_operating_point *end, uint32_t i) {
    if (i < m->eq->stages || !m->s->moves[i] || m->eq->unknowns.at[i].is_implicit ||
        !isfinite(end->slots[i] - m->at->slots[i]))
        return 0;
    return end->rates[i] + f.momentum * m->courses[i].last_step - f.shift * (end->slots[i] - m->at->slots[i]);
}

static void solve_mismatch(march *m, formula f, const orr_operating_point *end, double *result) {
    for (uint32_t i = 0; i < m->eq->count; i++)
        result[i] = mismatch(m, f, end, i);
    orr_lu_solve(m->s->lu, result);
}

static bool move_trial(march *m, double share, bool corrected, bool with_slopes) {
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++)
        m->trial.slots[i] = m->at->slots[i] + (share * m->step[i] + (corrected ? m->correction[i] : 0));
    return orr_evaluate(&m->s->evaluator, &m->trial, with_slopes);
}

static double range_of(const march *m, uint32_t i) {
    const orr_interval *range = &m->courses[i].track.range;
    return fmax(range->hi - range->lo, 0) + fabs(m->step[i]) + LEAST_RANGE * m->s->scale[i];
}

static double allowance(const march *m, uint32_t i) {
    double fixed = m->tolerance ? m->tolerance * range_of(m, i) : SURVEY_TOLERANCE * m->s->scale[i];
    fixed = m->courses[i].overshoots ? ldexp(fixed, -m->courses[i].overshoots) : fixed;
    return fixed + (m->tolerance ? 0 : SURVEY_SHARE * fabs(m->step[i])) + STILL * m->s->scale[i];
}

/* The largest of the errors, as a share of what is allowed. A variable that is yet to leave 0 has no scale.
 */
static double weigh(const march *m, const double *errors) {
    double worst = 0;
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++) {
        bool counts = isfinite(m->at->slots[i]) &&
                      (i < m->eq->continuous || m->s->scale[i] > DBL_MIN || m->step[i] != 0);
        double error = counts ? fabs(errors[i]) / allowance(m, i) : 0;
        worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
    }
    return worst;
}

/* A quick state hides a mismatch by following others. If it has just ceased to, as a rate limit does on being
 * reached, this is its error. */
static double error_of_lagging(march *m, formula f) {
    double worst = 0;
    for (uint32_t i = m->eq->states; i < m->eq->continuous; i++) {
        double decay = fabs(own_slope(m, &m->trial, i));
        if (decay < fabs(own_slope(m, m->at, i)) / 2)
            worst = fmax(worst, fabs(mismatch(m, f, &m->trial, i)) / (f.shift + decay) / allowance(m, i));
    }
    return worst;
}

/* How far the step departs from the line of the last. The solve leaves out what is too quick to matter. */
static double error_of_bending(march *m, formula f) {
    g_autofree double *bend = g_new0(double, m->eq->count);
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++)
        bend[i] = f.shift * (m->step[i] - f.ticks / m->last_ticks * m->courses[i].last_step) / 2;
    orr_lu_solve(m->s->lu, bend);
    return weigh(m, bend);
}

static bool undoes_step(const march *m, uint32_t i) {
    return m->correction[i] * m->step[i] < -UNDONE * m->step[i] * m->step[i];
}

/* Newton's step overshoots a kink, and the branch point of a root, as where a tank drains. A share of it may
 * stand instead, if all that is then left to do is to go on. */
static double try_short_step(march *m, formula f) {
    m->share = SHORT_SHARE;
    if (!move_trial(m, m->share, false, true))
        return INFINITY;
    solve_mismatch(m, f, &m->trial, m->correction);
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++)
        m->correction[i] -= CLAMP(m->correction[i], MIN(m->step[i], 0), MAX(m->step[i], 0));
    return weigh(m, m->correction);
}

/* The error of taking the rates to be linear over the step. A survey goes on to correct it, which also mends
 * the rounding of a solve across many time scales. */
static double try_whole_step(march *m, formula f) {
    m->share = 1;
    if (!move_trial(m, 1, false, m->tolerance > 0))
        return try_short_step(m, f);
    solve_mismatch(m, f, &m->trial, m->correction);
    double error = weigh(m, m->correction);
    if (error > 1 && f.ticks <= 1 && m->eq->continuous == m->eq->count)
        return move_trial(m, 1, false, true); /* operators take no shorter steps */
    for (uint32_t i = m->eq->continuous; error > 1 && i < m->eq->count; i++)
        if (undoes_step(m, i) && fabs(m->correction[i]) > allowance(m, i))
            return try_short_step(m, f);
    if (error > 1 || m->tolerance)
        return error;
    return move_trial(m, 1, true, true) || move_trial(m, 1, false, true) ? error : INFINITY;
}

/* Leaves the end of a step in `trial`, and returns its error, which is at most 1 if it may stand. */
static double try_step(march *m, double ticks) {
    formula f = formula_for(m, ticks);
    if (!orr_settler_factor(m->s, m->at->slopes, f.shift))
        return INFINITY;
    solve_mismatch(m, f, m->at, m->step);
    if (!m->tolerance)
        return try_whole_step(m, f);
    double most = ticks > m->first_ticks ? INFINITY : 1; /* what rises from nothing bends on any scale */
    double bending = m->steps ? fmin(error_of_bending(m, f), most) : 0;
    double error = bending > 1 ? bending : fmax(bending, try_whole_step(m, f));
    return error > 1 ? error : fmax(error, fmin(error_of_lagging(m, f), most));
}

static void take_step(march *m, double ticks) {
    m->steps++;
    m->bent_at = orr_slopes_differ(m->eq, m->at, &m->trial) ? m->steps : m->bent_at;
    m->movement = 0;
    for (uint32_t i = 0; i < m->eq->count; i++) {
        course *c = &m->courses[i];
        double value = m->trial.slots[i], step = value - m->at->slots[i];
        if (orr_track_add(m->s, i, &c->track, value) && i >= m->eq->states) {
            m->swings |= orr_track_swings(m->eq, i, &c->track) && m->bent_at > c->turned_at;
            c->turned_at = m->steps;
        }
        if (i < m->eq->stages || !isfinite(step))
            continue;
        if (undoes_step(m, i))
            c->overshoots = MIN(c->overshoots + 1, MOST_HALVINGS);
        else if (own_slope(m, &m->trial, i) * ticks < -1)
            c->overshoots = 0;
        if (fabs(step) > LEAST_RANGE * (c->track.range.hi - c->track.range.lo) + STILL * m->s->scale[i])
            m->busy_until = m->time;
        c->last_step = step;
        m->movement = MAX(m->movement, fabs(step) / MAX(m->s->scale[i], fabs(value)));
    }
    m->time += m->last_ticks = m->share * ticks;
    orr_operating_point_copy(m->eq, m->at, &m->trial);
}

/* The end of a march. */

/* Whether a push that is spread over the longest of steps leaves a mark. A state that has not moved, and that
 * nothing near could move, does not count. */
static bool is_neutral(march *m) {
    memset(m->s->moves, true, m->eq->count);
    if (!orr_settler_factor(m->s, m->at->slopes, 1 / m->newton_ticks))
        return true;
    double *mark = m->correction;
    for (uint32_t i = 0; i < m->eq->count; i++) {
        const course *c = &m->courses[i];
        bool is_live = i >= m->eq->stages && (c->track.range.hi > c->track.range.lo || m->at->rates[i] != 0);
        ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i])
        is_live |= i >= m->eq->stages && m->at->slopes[k] != 0;
        mark[i] = is_live && !m->eq->unknowns.at[i].is_implicit
                      ? orr_irregular(i) * m->s->scale[i] / m->newton_ticks
                      : 0;
    }
    orr_lu_solve(m->s->lu, mark);
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++)
        if (fabs(mark[i]) > SURVEY_TOLERANCE * m->s->scale[i])
            return true;
    return false;
}

/* Rates can be lost in the rounding of fast terms before slow states are at rest. Newton's steps go on. */
static void polish(march *m, orr_heading *heading) {
    m->tolerance = 0;
    m->movement = 1;
    for (int i = 0; i < POLISHINGS && m->movement > STILL && try_step(m, m->newton_ticks) <= 1; i++) {
        take_step(m, m->newton_ticks);
        measure(m, &heading->residual);
    }
}

/* A sum that grows for long enough hides its own rate in its rounding. */
static orr_heading end_at_rest(march *m, orr_heading heading) {
    time_march(m);
    heading.is_neutral = is_neutral(m);
    if (heading.is_neutral && m->movement > LARGE_MOVE && m->last_ticks > LONG_STEP * m->newton_ticks)
        return (orr_heading){ORR_HEADING_AWAY};
    heading.kind = ORR_HEADING_REST;
    if (!heading.is_neutral)
        polish(m, &heading);
    return heading;
}

/* Past the horizon, steps must die away at least like the fourth root of the time. */
static bool is_running_away(const march *m) {
    for (uint32_t i = m->eq->states; i < m->eq->count; i++)
        if (fabs(m->at->slots[i]) > ORR_RUNAWAY)
            return true;
    double past = m->time / (m->eq->stages < m->eq->continuous ? HORIZON : FAR_HORIZON);
    return past > 1 && m->last_ticks > LONG_STEP * m->time && m->movement * sqrt(sqrt(past)) > LARGE_MOVE;
}

static bool is_near(const march *m, const double *end) {
    for (uint32_t i = m->eq->stages; i < m->eq->count; i++) {
        const orr_interval *range = &m->courses[i].track.range;
        if (fabs(m->at->slots[i] - end[i]) >
            NEAR_END * (range->hi - range->lo + LEAST_RANGE * m->s->scale[i]))
            return false;
    }
    return true;
}

/* Steps until it is at rest or lost. If it comes near to `end`, which may be NULL, it stops there with a
 * heading that is traced, but unknown. */
static orr_heading follow(march *m, double ticks, double most_trials, const double *end) {
    orr_heading heading = {ORR_HEADING_UNKNOWN};
    bool is_balanced = measure(m, &heading.residual);
    for (uint64_t trials = 0; (double)trials < most_trials && !orr_evaluator_is_halted(&m->s->evaluator);
         trials++) {
        if (is_balanced || (m->time > HORIZON && m->movement < STILL))
            return end_at_rest(m, heading);
        if (end && is_near(m, end))
            return (orr_heading){ORR_HEADING_UNKNOWN, .is_traced = true};
        if (ticks < SHORTEST_STEP * m->first_ticks)
            break;
        double error = try_step(m, ticks);
        if (!(error <= 1)) {
            ticks = ticks > m->first_ticks ? fmax(ticks * SHRINKING, m->first_ticks) : ticks * SHRINKING;
            continue;
        }
        take_step(m, ticks);
        is_balanced = measure(m, &heading.residual);
        heading.ticks = m->busy_until;
        if (is_running_away(m))
            return (orr_heading){ORR_HEADING_AWAY};
        double growth = fmin(SAFETY / sqrt(error), MOST_GROWTH);
        growth = !m->tolerance ? fmax(growth, 2) : growth < MOST_GROWTH ? fmin(growth, BDF2_GROWTH) : growth;
        ticks = fmax(ticks * (m->share < 1 ? fmin(growth, 1) : growth), fmin(ticks, m->first_ticks));
    }
    return heading;
}

/* Newton's method, with each step halved until the correction after it is smaller (Deuflhard, 2004). */
static bool converge(march *m) {
    formula f = {m->newton_ticks, 1 / m->newton_ticks};
    double residual;
    for (int i = 0; !measure(m, &residual); i++) {
        if (i == MOST_NEWTON_STEPS || orr_evaluator_is_halted(&m->s->evaluator) ||
            !orr_settler_factor(m->s, m->at->slopes, f.shift))
            return false;
        solve_mismatch(m, f, m->at, m->step);
        for (int halvings = 0;; halvings++) {
            double share = ldexp(1, -halvings);
            if (halvings > MOST_DAMPINGS)
                return false;
            if (!move_trial(m, m->share = share, false, true))
                continue;
            solve_mismatch(m, f, &m->trial, m->correction);
            double before = 0, after = 0;
            for (uint32_t k = m->eq->states; k < m->eq->count; k++) {
                double weight = 1 / (m->s->scale[k] + fabs(m->step[k]));
                before += m->step[k] * weight * m->step[k] * weight;
                after += m->correction[k] * weight * m->correction[k] * weight;
            }
            if (after <= (1 - share / 2) * before || before < STILL * STILL)
                break;
        }
        take_step(m, m->first_ticks);
    }
    return true;
}

orr_heading orr_find_nearest(orr_settler *s, orr_operating_point *at, int caution) {
    static const double RUNG = 100;
    g_auto(march) m;
    orr_heading heading = {ORR_HEADING_UNKNOWN};
    if (!march_init(&m, s, at))
        return heading;
    measure(&m, &heading.residual);
    if (!caution && !is_neutral(&m))
        return converge(&m) ? follow(&m, m.first_ticks, 1, NULL) : heading;
    double ticks = CONSERVING_STEP * m.first_ticks;
    for (int rung = 1; rung < caution; rung++)
        ticks /= RUNG;
    return follow(&m, ticks, MOST_TRIALS, NULL);
}

static orr_heading survey(march *m, orr_settler *s, orr_operating_point *at) {
    return march_init(m, s, at) ? follow(m, m->first_ticks, MOST_TRIALS + s->eq->count, NULL)
                                : (orr_heading){ORR_HEADING_UNKNOWN};
}

orr_heading orr_survey_way(orr_settler *s, orr_operating_point *at) {
    g_auto(march) m;
    return survey(&m, s, at);
}

/* Whether a comparison that surely holds or fails all the way, if the peaks are a little lower than traced,
 * may not if they are a little higher. */
static bool grazes_switch(const march *m, const double *start, const double *end) {
    const orr_program *program = m->eq->comparisons;
    if (!program)
        return false;
    g_autofree orr_interval *box = g_new(orr_interval, m->eq->slot_count + 2 * (size_t)program->outputs);
    orr_interval *outcomes[] = {box + m->eq->slot_count, box + m->eq->slot_count + program->outputs};
    for (int widely = 0; widely < 2; widely++) {
        for (uint32_t i = 0; i < m->eq->slot_count; i++) {
            orr_interval way = i < m->eq->count ? m->courses[i].track.range : (orr_interval){end[i], end[i]};
            double margin = (widely ? PEAK_ERROR : -PEAK_ERROR) * (way.hi - way.lo);
            box[i] = (orr_interval){fmin(fmin(start[i], end[i]), way.lo - (way.lo == start[i] ? 0 : margin)),
                                    fmax(fmax(start[i], end[i]), way.hi + (way.hi == start[i] ? 0 : margin)),
                                    isnan(end[i])};
        }
        orr_program_bound(program, &(orr_inputs){{end}}, (const orr_interval *[ORR_SPACES]){box},
                          outcomes[widely]);
    }
    for (uint32_t i = 0; i < program->outputs; i++)
        if (outcomes[0][i].lo == outcomes[0][i].hi && outcomes[1][i].lo != outcomes[1][i].hi)
            return true;
    return false;
}

orr_heading orr_trace_way(orr_settler *s, orr_operating_point *at, double tolerance, double most_steps) {
    g_auto(orr_operating_point) way = orr_operating_point_new(s->eq, at->slots);
    g_auto(march) first;
    orr_heading heading = survey(&first, s, at);
    g_autofree double *scale = g_memdup2(s->scale, s->eq->count * sizeof *scale);
    g_auto(march) m;
    if (!march_init(&m, s, &way))
        return heading;
    g_autofree double *start = g_memdup2(way.slots, s->eq->slot_count * sizeof *start);
    const double *end = heading.kind == ORR_HEADING_REST ? at->slots : NULL;
    for (uint32_t i = 0; end && i < s->eq->count; i++)
        m.courses[i].track.range = first.courses[i].track.range;
    m.tolerance = tolerance;
    orr_heading trace = follow(&m, m.first_ticks, most_steps, end);
    bool agrees = trace.is_traced || (end && trace.kind == ORR_HEADING_REST && is_near(&m, end));
    if (agrees || trace.kind == ORR_HEADING_UNKNOWN) {
        memcpy(s->scale, scale, s->eq->count * sizeof *scale);
        heading.is_traced = agrees;
        heading.is_doubtful = !agrees || m.swings || grazes_switch(&m, start, end);
        return heading;
    }
    orr_operating_point_copy(s->eq, at, &way);
    trace.is_traced = true;
    trace.is_doubtful = end || m.swings || grazes_switch(&m, start, at->slots);
    return trace;
}
