/* Pseudo-transient continuation (Kelley and Keyes, 1998), for WIDTH runs in lock step.
 *
 * Implicit steps follow the rates, stable however fast the inner loops are, and lengthen until they are
 * Newton steps. They conserve the sums that the plant conserves. Each lane has its own step length, and
 * changes only on its own steps. */
#include "environments/start/steady/implicit_step.inc.h"

/* What still moves much after so many ticks never stops; what moves little may be dying like 1 / t. Without
 * operators a tick is only a unit, and the horizon lies further off. */
static const double HORIZON = 1e13, FAR_HORIZON = 1e25;
/* The least that are worth trying: of the first step, and of a Newton step. */
static const double SHORTEST_STEP = 1e-12, LEAST_SHARE = 1e-3;
/* Of a range: how near to the survey's end a trace may stop, and how far it may be wrong about a peak. */
static const double NEAR_END = 0.02, PEAK_ERROR = 0.1;
/* A step of this share of a long time shows growth by a large move, and that there is no end by the second.
 */
static const double LONG_STEP = 1e-3, UNFINISHED = 1e-4;
static const double NEAR_SHARE = 0.1; /* of that nearness, to which it comes back from beyond */
enum { MOST_TRIALS = 1000, MOST_NEWTON_TRIALS = 100, POLISHINGS = 3 };

/* Whether a push that is spread over the longest of steps leaves a mark. A state that has not moved, and that
 * nothing near could move, does not count. */
static MASK is_neutral(march *m, MASK wanted) {
    for (uint32_t i = 0; i < m->eq->count; i++)
        m->moves[i] |= wanted;
    m->shift = 1 / m->newton_ticks;
    MASK is_marked = NOT(factor(m, wanted));
    for (uint32_t push = 1; push <= 2; push++) { /* the effects of one may cancel by chance */
        VECTOR *mark = memset(m->correction, 0, m->eq->stages * sizeof(VECTOR));
        EACH_FROM(i, stages) {
            MASK is_live = (m->courses[i].track.hi > m->courses[i].track.lo) | (m->at.rates[i] != 0);
            ORR_EACH_SLOPE(k, &m->eq->unknowns.at[i])
                is_live |= m->at.slopes[k] != 0;
            mark[i] =
                IS_IMPLICIT(i) ? ZERO : PICK(is_live, orr_irregular(push * i) * m->scale[i] * m->shift, ZERO);
        }
        lanes_solve(m->lanes, mark);
        EACH_FROM(i, stages)
            is_marked |= size_of(mark[i]) > SURVEY_TOLERANCE * m->scale[i];
    }
    return wanted & is_marked;
}

/* A sum that grows for long enough hides its own rate in its rounding. Rates can also be lost in the rounding
 * of fast terms before slow states are at rest, so Newton's steps go on. */
static void end_at_rest(march *m) {
    m->is_neutral = is_neutral(m, m->rests);
    m->runs_away |= m->is_neutral & (m->movement > UNFINISHED) &
                    (m->last_ticks > LONG_STEP * lower(m->newton_ticks, m->quickest / NEGLIGIBLE));
    m->is_trace = false;
    m->ticks = m->newton_ticks;
    m->share = SPLAT(1.0);
    VECTOR busy_until = m->busy_until;
    MASK wanted = m->rests & NOT(m->is_neutral);
    for (int i = 0; i < POLISHINGS && ANY(wanted); i++, wanted &= m->movement > STILL)
        take_step(m, wanted &= try_step(m, wanted) <= 1);
    m->busy_until = busy_until;
}

/* Past the horizon, steps must die away at least like the fourth root of the time. */
static MASK is_running_away(const march *m) {
    VECTOR past = m->time / (m->eq->stages < m->eq->continuous ? HORIZON : FAR_HORIZON);
    MASK grows = (past > 1) & (m->last_ticks > LONG_STEP * m->time) &
                 (m->movement * CALL1(sqrt, CALL1(sqrt, past)) > LARGE_MOVE);
    EACH_FROM(i, states)
        grows |= size_of(m->at.slots[i]) > ORR_RUNAWAY;
    return grows;
}

/* Its rates must not be about to carry it off either. */
static MASK is_near_aim(const march *m, MASK wanted) {
    for (uint32_t i = m->eq->stages; ANY(wanted) && i < m->eq->count; i++) {
        VECTOR offset = m->at.slots[i] - m->courses[i].aim, soon = offset + m->at.rates[i] * m->first_ticks;
        wanted &= NOT(higher(size_of(offset), size_of(soon)) > m->nearness * range_of(m, i));
    }
    return wanted;
}

/* Steps until each lane is at rest, has arrived, or is lost. */
static void follow(march *m, MASK going, const VECTOR *starts, VECTOR boldness, VECTOR most_trials) {
    memcpy(m->at.slots, starts, m->eq->slot_count * sizeof(VECTOR));
    memcpy(m->trial.slots, starts, m->eq->slot_count * sizeof(VECTOR));
    for (uint32_t i = 0; i < m->eq->count; i++)
        m->scale[i] = higher(SHARE_OF_PEAK * peak_of(m, i), ZERO);
    going = lanes_evaluate(m->lanes, &m->at, going, true);
    for (uint32_t i = 0; i < m->eq->count; i++) {
        course *c = &m->courses[i], surveyed = *c;
        *c = (course){c->track, .leeway = SPLAT(1.0), c->aim};
        orr_track_restart(&c->track, m->at.slots[i]);
        SET(c->track.lo, m->has_aim, surveyed.track.lo);
        SET(c->track.hi, m->has_aim, surveyed.track.hi);
    }
    find_time_scales(m);
    m->quickest = m->first_ticks;
    find_scales(m, going);
    m->is_newton = going & (boldness == INFINITY);
    if (ANY(m->is_newton))
        m->is_newton &= NOT(is_neutral(m, m->is_newton));
    find_motion(m);
    m->ticks = PICK(m->is_newton, m->newton_ticks, lower(boldness, SPLAT(ORR_CONSERVING)) * m->first_ticks);
    SET(most_trials, m->is_newton, SPLAT((double)MOST_NEWTON_TRIALS));
    m->share = SPLAT(1.0);
    for (int64_t trials = 0; !orr_evaluator_is_halted(m->lanes->of[0]); trials++) {
        m->has_arrived |= is_near_aim(m, going & m->has_aim);
        going &= NOT(m->has_arrived | m->runs_away);
        m->rests |= going & (m->is_balanced | ((m->time > HORIZON) & (m->movement < STILL)));
        going &= NOT(m->rests) & (most_trials > (double)trials) &
                 (m->ticks >= SHORTEST_STEP * m->first_ticks) & (m->share >= LEAST_SHARE);
        if (!ANY(going))
            break;
        VECTOR error = try_step(m, going);
        if (ANY(error <= 1))
            take_step(m, error <= 1);
        m->runs_away |= (error <= 1) & is_running_away(m);
        plan_trial(m, going, error);
    }
    find_time_scales(m);
    if (ANY(m->rests))
        end_at_rest(m);
}

static void give_end(const march *m, int lane, orr_way *way) {
    get_lane(way->at.slots, m->at.slots, lane, orr_operating_point_length(m->eq));
    get_lane(way->s->scale, m->scale, lane, m->eq->count);
    way->quickest = AT(m->quickest, lane);
    orr_heading_kind kind = AT(m->rests, lane) ? ORR_HEADING_REST : ORR_HEADING_UNKNOWN;
    way->heading = (orr_heading){AT(m->runs_away, lane) ? ORR_HEADING_AWAY : kind, AT(m->busy_until, lane),
                                 1 / AT(m->first_ticks, lane), AT(m->residual, lane),
                                 .is_neutral = AT(m->is_neutral & NOT(m->runs_away), lane)};
    for (uint32_t i = m->eq->stages; AT(m->runs_away, lane) && i < m->eq->count; i++)
        way->at.rates[i] =
            AT(m->courses[i].last_step / m->last_ticks, lane); /* by now the rates are mostly rounding */
    EACH_FROM(i, continuous)
        way->heading.drift = fmax(way->heading.drift, AT(m->courses[i].creep, lane));
}

/* Whether a comparison that surely holds or fails all the way, if the peaks are a little lower than traced,
 * may not if they are a little higher. */
static bool grazes_switch(const march *m, G_GNUC_UNUSED int lane, const VECTOR *starts, const double *end) {
    const orr_program *program = m->eq->comparisons;
    g_autofree orr_interval *box = g_new(orr_interval, m->eq->slot_count + 2 * (size_t)program->outputs);
    orr_interval *outcomes[] = {box + m->eq->slot_count, box + m->eq->slot_count + program->outputs};
    for (int widely = 0; widely < 2; widely++) {
        for (uint32_t i = 0; i < m->eq->slot_count; i++) {
            double start = AT(starts[i], lane),
                   lo = i < m->eq->count ? AT(m->courses[i].track.lo, lane) : start,
                   hi = i < m->eq->count ? AT(m->courses[i].track.hi, lane) : start,
                   margin = (widely ? PEAK_ERROR : -PEAK_ERROR) * (hi - lo);
            box[i] =
                (orr_interval){fmin(fmin(start, end[i]), lo - (lo == start ? 0 : margin)),
                               fmax(fmax(start, end[i]), hi + (hi == start ? 0 : margin)), isnan(end[i])};
        }
        orr_program_bound(program, &(orr_inputs){{end}}, (const orr_interval *[ORR_SPACES]){box},
                          outcomes[widely]);
    }
    for (uint32_t i = 0; i < program->outputs; i++)
        if (outcomes[0][i].lo == outcomes[0][i].hi && outcomes[1][i].lo != outcomes[1][i].hi)
            return true;
    return false;
}

static bool is_fed_back(const orr_equations *eq, uint32_t i) {
    bool is_so = false;
    ORR_EACH_SLOPE(k, &eq->unknowns.at[i])
        is_so |= eq->jacobian.at[k].column != i && eq->loops.of[eq->jacobian.at[k].column] == eq->loops.of[i];
    return is_so;
}

/* A trace stops short of the end, before a small overshoot that a check valve or a trip could keep. So the
 * feedback loops must also come back from as far off, on either side. This overwrites `starts`. */
static MASK misses_end(const march *fresh, const march *m, VECTOR *starts, VECTOR most_steps) {
    VECTOR left = SPLAT(DBL_MIN), boldness = higher(m->last_ticks / m->first_ticks, SPLAT(1.0));
    EACH_FROM(i, stages) {
        starts[i] = is_fed_back(m->eq, i) ? m->at.slots[i] - m->courses[i].aim : ZERO;
        left = higher(size_of(starts[i]) / range_of(m, i), left);
    }
    EACH_FROM(i, stages)
        starts[i] = m->courses[i].aim + starts[i] / left * NEAR_END;
    MASK misses = ALL_IF(false);
    for (int side = 0; side < 2; side++) {
        march back = *fresh;
        back.tolerance = SPLAT(back.nearness = NEAR_END * NEAR_SHARE);
        follow(&back, m->has_arrived & NOT(misses), starts, boldness, most_steps);
        misses |= back.rests | back.runs_away;
        EACH_FROM(i, stages)
            starts[i] = 2 * m->courses[i].aim - starts[i];
    }
    return misses;
}

/* If it comes to another end than the survey, that is taken. */
static void trace(march *m, orr_way *ways, VECTOR *starts, VECTOR most_steps) {
    for (uint32_t i = 0; i < m->eq->count; i++)
        m->courses[i].aim = m->at.slots[i];
    m->is_trace = true;
    m->nearness = NEAR_END;
    march fresh = *m;
    follow(m, most_steps > 0, starts, SPLAT(1.0), most_steps);
    EACH_LANE(lane, most_steps > 0) {
        orr_way *way = &ways[lane];
        bool has_ended = AT(m->rests | m->runs_away, lane), has_arrived = AT(m->has_arrived, lane);
        if (has_ended)
            give_end(m, lane, way);
        way->heading.is_traced = has_ended || has_arrived;
        way->heading.is_doubtful = !(has_arrived || (has_ended && !AT(m->has_aim, lane))) ||
                                   AT(m->swings, lane) ||
                                   (m->eq->comparisons && grazes_switch(m, lane, starts, way->at.slots));
        AT(m->has_arrived, lane) = -(has_arrived && !way->heading.is_doubtful);
    }
    MASK misses = misses_end(&fresh, m, starts, most_steps);
    EACH_LANE(lane, misses)
        ways[lane].heading.is_doubtful = true;
}

static void load_ranges(march *m, const orr_way *ways, MASK wanted) {
    EACH_LANE(lane, wanted)
        for (uint32_t i = 0; i < m->eq->count; i++) {
            AT(m->courses[i].track.seen_lo, lane) = ways[lane].seen[i].lo;
            AT(m->courses[i].track.seen_hi, lane) = ways[lane].seen[i].hi;
        }
}

#define OF_WAYS(member) COLUMNWISE(column < (int)count ? (ways[column].member) : 0)

void G_PASTE(orr_march_, WIDTH)(orr_way *ways, uint32_t count) {
    const orr_equations *eq = ways->s->eq;
    MASK in_use = OF_WAYS(boldness) > 0;
    lanes all = {eq};
    lanes_init(&all);
    march m = {&all,
               eq,
               lane_point_new(&all),
               lane_point_new(&all),
               LANES_NEW(&all, course, eq->count),
               all.scale,
               LANES_NEW(&all, VECTOR, eq->count),
               LANES_NEW(&all, VECTOR, eq->count),
               LANES_NEW(&all, MASK, eq->count),
               .tolerance = OF_WAYS(tolerance),
               OF_WAYS(most_growth ?: MOST_GROWTH)};
    march second = m;
    VECTOR *starts = LANES_NEW(&all, VECTOR, eq->slot_count);
    EACH_LANE(lane, in_use) {
        all.of[lane] = ways[lane].s;
        put_lane(starts, lane, ways[lane].at.slots, eq->slot_count);
    }
    load_ranges(&m, ways, in_use);
    follow(&m, in_use, starts, OF_WAYS(boldness), SPLAT((double)MOST_TRIALS + eq->count));
    EACH_LANE(lane, in_use)
        give_end(&m, lane, &ways[lane]);
    second.has_aim = m.rests & NOT(m.runs_away);
    load_ranges(&second, ways, in_use & NOT(second.has_aim));
    if (ANY(OF_WAYS(most_steps) > 0))
        trace(&second, ways, starts, OF_WAYS(most_steps));
    lanes_clear(&all);
}
