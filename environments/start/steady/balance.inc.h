/* The state of a march, and its sizes: what counts as large, as quick, and as mere rounding. */
#include "environments/linear/lanes.inc.h"
#include "environments/start/steady/march.h"
#include "environments/start/steady/track.inc.h"

#include <float.h>

/* A rate is 0 if it is this small beside its terms. An integrator also collects all the rounding upstream. */
static const double ROUNDING = 16 * DBL_EPSILON, BALANCE = 1e-12;
/* A scale is no less than these shares of the unknown's peak, and of what its terms could move it by. */
static const double SHARE_OF_PEAK = 1e-3, SHARE_OF_TERMS = 1e-4;
/* Shares of a scale: a value that is as good as 0, and a step that is as good as none. */
static const double VANISHED = 1e-6, STILL = 1e-11;
/* Beside the fastest rate, a slower one is lost in the rounding of slopes, exact or by differences. */
static const double NEGLIGIBLE = 1e-14, NEGLIGIBLE_IN_C = 1e-9;

/* What is known of one unknown on the way. */
typedef struct {
    orr_track track;
    VECTOR terms;     /* the size of those that its value or rate is the sum of */
    VECTOR last_step; /* that stood */
    VECTOR turned_at; /* the time of its last turn */
    VECTOR leeway;    /* the share left of the error that it is allowed; each overshoot in a row halves it */
    VECTOR aim;       /* where the survey ended */
    VECTOR creep;  /* its last move, over its scale, if that was tiny but no smaller than the one before; else
                      0 */
    MASK is_dying; /* far below its peak, it fell by a fair share on its last move */
    MASK has_decayed; /* its own slope has been negative */
} course;

typedef struct {
    lanes *lanes;
    const orr_equations *eq;
    lane_point at, trial;
    course *courses;
    VECTOR *scale, *step, *correction;
    MASK *moves; /* by loop. The others are held, since ever longer steps would magnify their rounding */
    bool is_trace;
    double nearness; /* to its aim at which a trace stops, as a share of each range */
    VECTOR tolerance, most_growth;
    VECTOR first_ticks;     /* a step that is short beside everything */
    VECTOR quickest;        /* the same at the start */
    VECTOR newton_ticks;    /* one that is long beside everything that comes to rest */
    VECTOR ticks, share;    /* the length of the next trial, and how much of its step it takes */
    VECTOR shift, momentum; /* It solves shift * step = rates + momentum * the last step, at its own end. */
    VECTOR time, last_ticks, movement, residual;
    VECTOR busy_until; /* the start of the last step that took a state a fair part of its way */
    VECTOR bent_at;    /* the end of the last that was not linear */
    MASK swings;       /* a state has swung back and forth, and not linearly */
    MASK is_newton, has_aim, is_balanced, overshoots, rests, runs_away, has_arrived, is_neutral;
} march;

#define EACH_FROM(i, first) for (uint32_t i = m->eq->first; i < m->eq->count; i++)
#define IS_IMPLICIT(i) (m->eq->unknowns.at[i].is_implicit)
#define OWN_SLOPE(point, i) (m->point.slopes[m->eq->unknowns.at[i].row.first])

static VECTOR peak_of(const march *m, uint32_t i) {
    return higher(m->courses[i].track.seen_hi, -m->courses[i].track.seen_lo);
}

/* What unknown `j` counts as among the terms of `i`. One that has vanished, or is only the
 * rounding from upstream counts as so large that all of its effect is rounding. Else an integrator would
 * collect it for ever. It counts as no larger, or a root's slope would hide any rate. */
static VECTOR size_for(const march *m, uint32_t i, uint32_t j) {
    VECTOR size = size_of(m->at.slots[j]), least = VANISHED * m->scale[j];
    if (j < m->eq->stages)
        return higher(size, m->courses[j].terms);
    if (m->eq->loops.of[j] != m->eq->loops.of[i]) {
        VECTOR reach = m->courses[j].terms / -OWN_SLOPE(at, j);
        SET(least, (size < BALANCE * reach) & (reach < INFINITY), higher(reach, least));
    }
    return higher(size, lower(least, size * (4 / ROUNDING)));
}

static VECTOR terms_of(const march *m, uint32_t i) {
    VECTOR terms = ZERO;
    ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i]) {
        VECTOR term = size_of(m->at.slopes[k]) * size_for(m, i, m->eq->jacobian.at[k].column);
        terms += PICK(IS_FINITE(term), term, ZERO);
    }
    return terms;
}

static void find_scales(march *m, MASK wanted) {
    VECTOR slowest = SHARE_OF_PEAK / m->first_ticks;
    for (uint32_t i = 0; i < m->eq->count; i++) {
        VECTOR terms = SET(m->courses[i].terms, wanted, terms_of(m, i)), decay = size_of(OWN_SLOPE(at, i)),
               size = size_of(m->at.slots[i]);
        if (i < m->eq->stages)
            continue;
        VECTOR reach = terms / PICK(ALL_IF(IS_IMPLICIT(i)) & (decay != 0), decay, decay + slowest);
        SET(m->scale[i], wanted & IS_FINITE(size),
            higher(higher(SHARE_OF_PEAK * peak_of(m, i), size),
                   higher(SHARE_OF_TERMS * reach, SPLAT(DBL_MIN))));
    }
}

/* The rate that an integrator may owe to rounding, and to what is dying out upstream. */
static VECTOR leak_into(const march *m, uint32_t i) {
    VECTOR leak = BALANCE * m->courses[i].terms;
    ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i]) {
        uint32_t j = m->eq->jacobian.at[k].column;
        if (m->eq->loops.of[j] != m->eq->loops.of[i])
            leak += PICK(m->courses[j].is_dying, 4 * size_of(m->at.slopes[k] * m->at.slots[j]), ZERO);
    }
    return leak;
}

/* Finds which rates are more than rounding. That of a loop's quickest state may keep the others creeping. */
static void find_motion(march *m) {
    const orr_equations *eq = m->eq;
    VECTOR *noise = memset(m->correction, 0, eq->count * sizeof(VECTOR));
    EACH_FROM(i, continuous)
        noise[eq->loops.of[i]] =
            higher(DBL_EPSILON * m->courses[i].terms / m->scale[i], noise[eq->loops.of[i]]);
    memset(m->moves, 0, eq->count * sizeof *m->moves);
    m->is_balanced = ALL_IF(true);
    m->residual = ZERO;
    EACH_FROM(i, stages) {
        VECTOR rate = size_of(m->at.rates[i]), terms = m->courses[i].terms;
        MASK integrates = OWN_SLOPE(at, i) == 0;
        MASK moves = (rate > PICK(integrates, ANY(integrates) ? leak_into(m, i) : ZERO, ROUNDING * terms)) &
                     NOT((m->courses[i].creep > 0) & (rate < VANISHED * terms) &
                         (rate < noise[eq->loops.of[i]] * m->scale[i]));
        m->moves[eq->loops.of[i]] |= moves;
        m->is_balanced &= NOT(moves);
        m->residual = higher(rate / higher(terms, rate), m->residual);
    }
    for (const uint32_t *i = eq->loops.order; i < eq->loops.order + eq->count; i++)
        ORR_EACH_SLOPE(k, &eq->unknowns.at[*i])
            m->moves[eq->loops.of[*i]] |= m->moves[eq->loops.of[eq->jacobian.at[k].column]] | m->is_balanced;
}

static VECTOR weighted_slopes(const march *m, uint32_t i, const VECTOR *weights) {
    VECTOR sum = ZERO;
    ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i])
        sum += size_of(m->at.slopes[k]) * weights[m->eq->jacobian.at[k].column];
    return sum;
}

/* The spectral radius of the slopes' magnitudes, by the power method, bounds the rates of the continuous
 * variables' modes whatever their units. */
static void find_time_scales(march *m) {
    VECTOR *weights = m->step, *next = m->correction, fastest = SPLAT(1.0);
    for (uint32_t i = 0; i < m->eq->count; i++)
        weights[i] = SPLAT(i >= m->eq->continuous && !IS_IMPLICIT(i) ? 1.0 : 0.0);
    for (int round = 0; round < 4; round++) {
        VECTOR largest = ZERO;
        EACH_FROM(i, continuous)
            if (IS_IMPLICIT(i)) /* it follows the others at once */
                SET(weights[i], OWN_SLOPE(at, i) != 0,
                    weighted_slopes(m, i, weights) / size_of(OWN_SLOPE(at, i)));
        EACH_FROM(i, continuous)
            largest = higher(next[i] = IS_IMPLICIT(i) ? ZERO : weighted_slopes(m, i, weights), largest);
        EACH_FROM(i, continuous)
            weights[i] = PICK(largest > 0, next[i] / largest, ZERO);
        fastest *= round < 2 ? SPLAT(1.0) : CALL1(sqrt, largest); /* the first rounds only find the units */
    }
    fastest = higher(fastest, SPLAT(m->eq->stages < m->eq->continuous ? 1.0 : 0.0));
    m->first_ticks = PICK(fastest > 0, 1 / fastest, SPLAT(1.0));
    m->newton_ticks = m->first_ticks / (m->eq->has_c_code ? NEGLIGIBLE_IN_C : NEGLIGIBLE);
}
