/* One implicit step of a march, and its error. A survey takes Euler steps, as long as Newton's method allows.
 * A trace takes BDF2 steps under error control, which keep the overshoots. */
#include "environments/start/steady/balance.inc.h"

/* A survey's Newton correction may be these shares of the step and of the scale. */
static const double SURVEY_SHARE = 0.3, SURVEY_TOLERANCE = 0.02;
/* A trace is held to a share of each range, to which this share of the scale is added. */
static const double LEAST_RANGE = 1e-3;
/* Of a step, from one to the next. BDF2 is unstable beyond 1 + sqrt(2). */
static const double MOST_GROWTH = 8, BDF2_GROWTH = 2.4, SAFETY = 0.9, SHRINKING = 0.3;
/* A correction that takes back this share of a step undoes it. Newton's step goes three times as far as a
 * cube root's branch point. Steps towards one do not grow, since its rates fall slowly. */
static const double UNDONE = 0.75, SHORT_SHARE = 1.0 / 3;
static const double BRIEF_STEP = 1e-6; /* of the first step */
static const double LARGE_MOVE = 0.1;  /* of a value or a scale */

static VECTOR range_of(const march *m, uint32_t i) {
    return higher(m->courses[i].track.hi - m->courses[i].track.lo, ZERO) + LEAST_RANGE * m->scale[i];
}

static VECTOR allowance(const march *m, uint32_t i) {
    VECTOR step = size_of(m->step[i]), leeway = m->courses[i].leeway, least = STILL * m->scale[i];
    return least + (m->is_trace ? leeway * m->tolerance * (range_of(m, i) + step)
                                : leeway * SURVEY_TOLERANCE * m->scale[i] + SURVEY_SHARE * step);
}

/* The largest of the corrections, over what is allowed. A variable that is yet to leave 0 has no scale but
 * its step, and may err by as much over any. */
static VECTOR weigh(const march *m) {
    VECTOR worst = ZERO;
    EACH_FROM(i, stages) {
        MASK has_scale = ALL_IF(i < m->eq->continuous) | (peak_of(m, i) > 0) |
                         ((m->step[i] != 0) & (m->ticks > BRIEF_STEP * m->first_ticks));
        VECTOR error = lower(size_of(m->correction[i]) / allowance(m, i), SPLAT(INFINITY));
        SET(worst, has_scale & IS_FINITE(m->at.slots[i]), higher(error, worst));
    }
    return worst;
}

static MASK factor(march *m, MASK wanted) {
    const orr_equations *eq = m->eq;
    memcpy(m->lanes->matrix, m->at.slopes, eq->jacobian.length * sizeof(VECTOR));
    VECTOR held = 1 / m->first_ticks;
    for (uint32_t i = 0; i < eq->count; i++) {
        VECTOR shift = i < eq->stages ? SPLAT(1.0) : PICK(m->moves[eq->loops.of[i]], m->shift, held);
        if (IS_IMPLICIT(i)) { /* it has none, but is held on a double root */
            shift = held;
            ORR_EACH_SLOPE(k, &eq->unknowns.at[i])
                SET(shift, ALL_IF(IS_IMPLICIT(eq->jacobian.at[k].column)) & (m->at.slopes[k] != 0), ZERO);
        }
        m->lanes->matrix[eq->unknowns.at[i].row.first] -= shift;
    }
    return lanes_factor(m->lanes, wanted);
}

static VECTOR mismatch(const march *m, const lane_point *end, uint32_t i) {
    VECTOR moved = end->slots[i] - m->at.slots[i];
    return i < m->eq->stages || IS_IMPLICIT(i)
               ? ZERO
               : PICK(m->moves[m->eq->loops.of[i]] & IS_FINITE(moved),
                      end->rates[i] + m->momentum * m->courses[i].last_step - m->shift * moved, ZERO);
}

static void solve_mismatch(march *m, const lane_point *end, VECTOR *result) {
    for (uint32_t i = 0; i < m->eq->count; i++)
        result[i] = mismatch(m, end, i);
    lanes_solve(m->lanes, result);
}

/* A variable does not cross 0 by a mere trifle, since the domain of a root may end there. */
static MASK move_trial(march *m, MASK wanted, MASK corrected, bool with_slopes) {
    EACH_FROM(i, stages) {
        VECTOR from = m->at.slots[i],
               to = from + (m->share * m->step[i] + PICK(corrected, m->correction[i], ZERO));
        if (i >= m->eq->continuous)
            SET(to, ((to < 0) ^ (from < 0)) & (size_of(to) < STILL * m->scale[i]),
                lower(size_of(to / from), SPLAT(SHORT_SHARE)) * from);
        m->trial.slots[i] = to;
    }
    return lanes_evaluate(m->lanes, &m->trial, wanted, with_slopes);
}

/* How far the step departs from the line of the last. The solve leaves out what is too quick to matter. */
static VECTOR error_of_bending(march *m) {
    VECTOR ratio = m->ticks / m->last_ticks;
    memset(m->correction, 0, m->eq->stages * sizeof(VECTOR));
    EACH_FROM(i, stages)
        m->correction[i] = m->shift * (m->step[i] - ratio * m->courses[i].last_step) / 2;
    lanes_solve(m->lanes, m->correction);
    return PICK(m->time > 0, weigh(m), ZERO);
}

/* A quick state hides a mismatch by following others. If it has just ceased to, as a rate limit does on being
 * reached, this is its error. */
static VECTOR error_of_lagging(march *m) {
    VECTOR worst = ZERO;
    for (uint32_t i = m->eq->states; i < m->eq->continuous; i++) {
        VECTOR decay = size_of(OWN_SLOPE(trial, i));
        SET(worst, decay < size_of(OWN_SLOPE(at, i)) / 2,
            higher(size_of(mismatch(m, &m->trial, i)) / (m->shift + decay) / allowance(m, i), worst));
    }
    return worst;
}

static MASK undoes_step(const march *m, uint32_t i) {
    return m->correction[i] * m->step[i] < -UNDONE * m->step[i] * m->step[i];
}

/* The error of taking the rates to be linear over the step. A whole step overshoots a kink, and the branch
 * point of a root, as where a tank drains. A share of it may stand, if all that is left to do is to go on. */
static VECTOR error_of_linearising(march *m, MASK wanted) {
    MASK is_finite = move_trial(m, wanted, ALL_IF(false), m->is_trace);
    solve_mismatch(m, &m->trial, m->correction);
    for (uint32_t i = m->eq->stages; ANY(m->share < 1) && i < m->eq->count; i++)
        SET(m->correction[i], m->share < 1,
            m->correction[i] -
                lower(higher(m->correction[i], lower(m->step[i], ZERO)), higher(m->step[i], ZERO)));
    VECTOR error = PICK(is_finite, weigh(m), SPLAT(INFINITY));
    m->overshoots = wanted & NOT(is_finite);
    for (uint32_t i = m->eq->continuous; ANY(wanted & (error > 1)) && i < m->eq->count; i++)
        m->overshoots |=
            wanted & (error > 1) & undoes_step(m, i) & (size_of(m->correction[i]) > allowance(m, i));
    return error;
}

/* Whether a variable has been carried past its rest, to where nothing brings it back, as below a tank's
 * floor. */
static MASK is_stranded(const march *m) {
    MASK is_any = ALL_IF(false);
    EACH_FROM(i, continuous) {
        VECTOR moved = m->trial.slots[i] - m->at.slots[i];
        m->courses[i].has_decayed |= OWN_SLOPE(at, i) < 0;
        is_any |= m->courses[i].has_decayed & (OWN_SLOPE(trial, i) == 0) & (m->trial.rates[i] * moved <= 0) &
                  (size_of(moved) > STILL * m->scale[i]);
    }
    return is_any;
}

/* Leaves the end of a step in `trial`, and gives its error, which is at most 1 if it may stand. A survey
 * takes the correction too, which mends the rounding of a solve across many time scales. */
static VECTOR try_step(march *m, MASK wanted) {
    VECTOR ratio = m->ticks / m->last_ticks;
    /* A ratio of 0 gives Euler's step. */
    SET(ratio, ALL_IF(!m->is_trace) | NOT(ratio <= BDF2_GROWTH * (1 + ROUNDING)), ZERO);
    m->shift = (1 + 2 * ratio) / (1 + ratio) / m->ticks;
    m->momentum = ratio * ratio / (1 + ratio) / m->ticks;
    wanted = factor(m, wanted);
    solve_mismatch(m, &m->at, m->step);
    /* What rises from nothing bends on any scale. */
    VECTOR most = PICK(m->ticks > m->first_ticks, SPLAT(INFINITY), SPLAT(1.0));
    VECTOR bending = m->is_trace ? lower(error_of_bending(m), most) : ZERO;
    VECTOR error = error_of_linearising(m, wanted & (bending <= 1));
    MASK corrects = (error <= 1) & (m->share == 1);
    if (m->eq->continuous == m->eq->count) /* operators take no steps shorter than a tick */
        SET(error, (m->ticks <= 1) & IS_FINITE(error), lower(error, SPLAT(1.0)));
    if (m->is_trace)
        error = higher(higher(bending, lower(error_of_lagging(m), most)), error);
    MASK stands = error <= 1, is_finite = m->is_trace ? stands : move_trial(m, stands, corrects, true),
         fails = stands & (NOT(is_finite) | is_stranded(m));
    m->overshoots |= fails;
    return PICK(fails, SPLAT(INFINITY), error);
}

static void take_step(march *m, MASK wanted) {
    const orr_equations *eq = m->eq;
    VECTOR start = m->time;
    SET(m->last_ticks, wanted, PICK(m->is_newton, m->first_ticks, m->share * m->ticks));
    SET(m->time, wanted, m->time + m->last_ticks);
    SET(m->bent_at, wanted & orr_slopes_differ(eq, m->at.slopes, m->trial.slopes), m->time);
    SET(m->movement, wanted, ZERO);
    for (uint32_t i = 0; i < eq->count; i++) {
        course *c = &m->courses[i];
        VECTOR value = PICK(wanted, m->trial.slots[i], SPLAT(NAN)), step = value - m->at.slots[i];
        MASK turns = orr_track_add(&c->track, value, m->scale[i]), moves = IS_FINITE(step);
        if (i < eq->stages)
            continue;
        m->swings |= ALL_IF(i >= eq->states) & turns & orr_track_swings(eq, i, &c->track) &
                     (m->bent_at > c->turned_at);
        SET(c->turned_at, turns, m->time);
        SET(c->leeway, moves & undoes_step(m, i), c->leeway / 2);
        SET(c->leeway, moves & NOT(undoes_step(m, i)) & (OWN_SLOPE(trial, i) * m->ticks < -1), SPLAT(1.0));
        SET(m->busy_until, size_of(step) > LEAST_RANGE * (c->track.hi - c->track.lo) + STILL * m->scale[i],
            start);
        SET_TEST(c->is_dying, moves & (step != 0),
                 (size_of(value) < SHARE_OF_PEAK * m->scale[i]) &
                     (size_of(step) > LARGE_MOVE * size_of(value)));
        VECTOR share = size_of(step) / m->scale[i];
        SET(c->creep, moves & (step != 0),
            PICK((size_of(step) >= size_of(c->last_step)) & (share < VANISHED), share, ZERO));
        SET(c->last_step, moves, step);
        SET(m->movement, moves, higher(size_of(step) / higher(m->scale[i], size_of(value)), m->movement));
    }
    for (size_t k = 0; k < orr_operating_point_length(eq); k++)
        SET(m->at.slots[k], wanted, m->trial.slots[k]);
    find_scales(m, wanted);
    find_motion(m);
}

/* Newton's method shortens its step only by taking a share. */
static void plan_trial(march *m, MASK wanted, VECTOR error) {
    VECTOR growth = lower(SAFETY / CALL1(sqrt, error), SPLAT(MOST_GROWTH));
    growth = m->is_trace ? PICK(growth < MOST_GROWTH, lower(growth, SPLAT(BDF2_GROWTH)), growth)
                         : lower(higher(growth, SPLAT(2.0)), m->most_growth);
    SET(growth, m->share < 1, lower(growth, SPLAT(1.0)));
    VECTOR longer = higher(m->ticks * growth, lower(m->ticks, m->first_ticks)),
           shorter = higher(m->ticks * SHRINKING, PICK(m->ticks > m->first_ticks, m->first_ticks, ZERO));
    MASK takes_share = NOT(error <= 1) & (m->is_newton | (m->overshoots & (m->share == 1)));
    SET(m->ticks, wanted & NOT(takes_share | m->is_newton), PICK(error <= 1, longer, shorter));
    m->share = PICK(wanted & takes_share, m->share * SHORT_SHARE, SPLAT(1.0));
}
