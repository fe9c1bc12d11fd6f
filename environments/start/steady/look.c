/* Looking ahead from where plain stepping has got to, and for a rest point that it does not reach. */
#include "environments/start/steady/attempt.h"

static const double TRACE_TOLERANCE = 0.03, FINE_TOLERANCE = 3e-4;
/* In times of the quickest mode. A sum that has grown for so long may hide its rate in its rounding. */
static const double HIDING_TIME = 1e11;
static const double TRIFLE = 1e-6; /* of a scale. What dies out slowly is left anywhere below it */
/* How far from a point to look, relatively: for the slopes on one side of a tie, and for where the plant
 * goes. */
static const double BESIDE_TIE = 1e-9, BEYOND = 0.01;
enum {
    FIRST_TRACE = 400,  /* steps */
    SIDES_OF_TIES = 16, /* that are tried */
};

double orr_attempt_offset(const orr_attempt *t, uint32_t i, double value) {
    double rest = t->end.slots[i], offset = fabs(value - rest) / t->s.scale[i];
    bool have_vanished = fabs(value) + fabs(rest) < TRIFLE * t->s.scale[i];
    return value == rest || have_vanished || (isnan(value) && isnan(rest)) ? 0 : fmin(offset, INFINITY);
}

double orr_attempt_distance(const orr_attempt *t, const double *slots, uint32_t first) {
    double distance = 0;
    for (uint32_t i = first; i < t->s.eq->count; i++)
        distance = fmax(distance, orr_attempt_offset(t, i, slots[i]));
    return distance;
}

static void march_together(orr_way *ways, uint32_t count) {
    static orr_march *const by_width[ORR_WIDEST + 1] = {
        [1] = orr_march_1,
        [2] = orr_march_2,
#ifdef __x86_64__
        [4] = orr_march_4,
        [8] = orr_march_8,
#endif
    };
    uint32_t width = count > 1 ? orr_machine_pick(2 * count - 1)->width : 1;
    for (uint32_t first = 0; first < count; first += width)
        by_width[width](ways + first, MIN(width, count - first));
}

static orr_heading march_alone(orr_attempt *t, orr_operating_point *at, double boldness, double most_steps) {
    orr_way way = {&t->s, *at, t->seen, boldness, TRACE_TOLERANCE, most_steps};
    march_together(&way, 1);
    return way.heading;
}

/* Directions come in opposite pairs. */
static void push_from_end(const orr_attempt *t, orr_operating_point *at, uint32_t direction, double push) {
    for (uint32_t i = t->s.eq->stages; i < t->s.eq->count; i++)
        at->slots[i] = t->end.slots[i] + (direction % 2 ? -push : push) *
                                             (orr_irregular(i * (direction / 2 + 1)) - 1) * t->s.scale[i];
}

/* Where a `min` or `max` ties, the slopes are those of one side, or even of no side. The point is stable if
 * those on some side are, and the plant comes back from both sides. */
static bool is_stable_across_ties(orr_attempt *t) {
    const orr_equations *eq = t->s.eq;
    g_auto(orr_operating_point) at = orr_operating_point_new(eq, t->end.slots);
    g_autofree bool *blamed = g_new(bool, eq->count);
    bool is_stable = false;
    for (uint32_t side = 0; side < SIDES_OF_TIES && !is_stable; side++) {
        push_from_end(t, &at, side, BESIDE_TIE);
        is_stable = orr_evaluate(&t->s, &at, true) && orr_slopes_differ(eq, t->end.slopes, at.slopes) &&
                    orr_stability_at(&t->s, &at, t->heading.fastest, blamed).is_stable;
    }
    for (uint32_t side = 0; side < 2 && is_stable; side++) {
        push_from_end(t, &at, side, BEYOND);
        orr_heading back = march_alone(t, &at, 1, SIDES_OF_TIES * FIRST_TRACE);
        is_stable = back.kind == ORR_HEADING_REST && back.is_traced &&
                    orr_attempt_distance(t, at.slots, eq->states) < BEYOND;
    }
    return is_stable;
}

/* A push may overturn the verdict that a point is stable; the opposite takes stepping that comes to it. */
static void judge_stability(orr_attempt *t) {
    t->stability = orr_stability_at(&t->s, &t->end, t->heading.fastest, t->blamed);
    if (!t->stability.is_stable && !t->stability.doubtful_period && !t->s.eq->is_linear)
        t->stability.is_stable = is_stable_across_ties(t);
    if (t->stability.is_stable && t->stability.doubtful_period && t->how != ORR_SETTLE_COARSELY)
        t->stability.is_stable = orr_push_fades(&t->s, &t->end, t->stability.doubtful_period, CYCLE_WORK);
}

/* The way does not matter to linear equations, and is not worth tracing while stepping is seen to swing.
 * Where other rest points lie beside the end, steps grow slowly, since long ones gather rounding; and
 * differently each time, so that two ends agree only if the way does not matter. */
static orr_way plan_way(orr_attempt *t) {
    const orr_equations *eq = t->s.eq;
    bool is_late = t->plain.work > DOUBT_WORK, is_short = t->how == ORR_SETTLE_SHORT_CUT;
    double steps =
        FIRST_TRACE + t->plain.work / (WORK_OF_A_LOOK * CLAMP(eq->count, WORK_OF_A_LOOK, SMALL_PLANT));
    return (orr_way){&t->s,
                     orr_operating_point_new(eq, t->plain.at.slots),
                     t->seen,
                     is_short && eq->is_linear ? INFINITY : 1,
                     is_late ? FINE_TOLERANCE : TRACE_TOLERANCE,
                     is_short && !eq->is_linear && !(is_late ? t->lively : t->swings) ? steps : 0,
                     t->heading.is_neutral ? 2 + orr_irregular(++t->neutral_looks) / 4 : 0};
}

/* Swaps the end for `at`. */
static void take_end(orr_attempt *t, orr_operating_point *at, orr_heading heading) {
    orr_operating_point before = t->end;
    t->end = *at;
    *at = before;
    t->heading = heading;
}

static void take_way(orr_attempt *t, orr_way *way) {
    if (way->boldness == INFINITY && way->heading.kind == ORR_HEADING_UNKNOWN)
        way->heading = march_alone(t, &way->at, 1, 0);
    t->quickest = t->quickest ?: way->quickest;
    if (t->growths && way->heading.is_neutral && t->plain.time * way->heading.fastest > HIDING_TIME)
        way->heading.kind = ORR_HEADING_AWAY;
    t->growths += way->heading.kind == ORR_HEADING_AWAY;
    bool is_rest = way->heading.kind == ORR_HEADING_REST;
    bool is_same = way->heading.kind == t->heading.kind &&
                   (!is_rest || orr_attempt_distance(t, way->at.slots, t->s.eq->stages) <=
                                    AT_REST + way->heading.drift + t->heading.drift);
    t->repeats = is_same ? t->repeats + 1 : 0;
    take_end(t, &way->at, way->heading);
    orr_operating_point_clear(&way->at);
    if (is_rest && !is_same)
        judge_stability(t);
}

void orr_attempts_look_ahead(orr_attempt *const *attempts, uint32_t count) {
    orr_way ways[ORR_WIDEST];
    for (uint32_t k = 0; k < count; k++)
        ways[k] = plan_way(attempts[k]);
    march_together(ways, count);
    for (uint32_t k = 0; k < count; k++)
        take_way(attempts[k], &ways[k]);
}

/* A guess is only a guess. */

/* Whether more of the states are nearer the guess in `a`, each counted by how much. */
static bool is_nearer(const orr_attempt *t, const double *a, const double *b) {
    double lead = 0;
    for (uint32_t i = t->s.eq->states; i < t->s.eq->count; i++) {
        double to_a = fabs(a[i] - t->start[i]), to_b = fabs(b[i] - t->start[i]);
        lead += (to_b - to_a) / (to_a + to_b + BEYOND * t->s.scale[i]);
    }
    return lead > BEYOND;
}

/* Only the way can choose among neutral points, so one is no answer while stepping can still go on. */
static void consider(orr_attempt *t, orr_operating_point *at, orr_heading heading) {
    bool is_arbitrary = heading.is_neutral && t->how != ORR_SETTLE_NEAREST && !t->plain.is_stalled;
    if (heading.kind != ORR_HEADING_REST || is_arbitrary ||
        (t->is_found && !is_nearer(t, at->slots, t->end.slots)))
        return;
    take_end(t, at, heading);
    if (t->how != ORR_SETTLE_NEAREST)
        judge_stability(t);
    t->is_found = t->how == ORR_SETTLE_NEAREST || t->stability.is_stable;
}

/* Newton's method may fail or leap far, where implicit steps that begin shorter do not. A plant that runs off
 * on one side of an unstable point may come to rest on the other. */
void orr_attempt_search(orr_attempt *t) {
    static const double boldnesses[] = {INFINITY, ORR_CONSERVING, 1e4, 1e2, 1};
    const orr_equations *eq = t->s.eq;
    for (uint32_t i = 0; i < eq->count; i++)
        t->seen[i] = (orr_interval){t->start[i], t->start[i]};
    for (size_t k = 0; k < G_N_ELEMENTS(boldnesses); k++) {
        g_auto(orr_operating_point) at = orr_operating_point_new(eq, t->start);
        orr_heading heading = march_alone(t, &at, boldnesses[k], 0);
        consider(t, &at, heading);
        for (uint32_t i = 0; i < eq->slot_count; i++)
            at.slots[i] = t->end.slots[i] + (i < eq->count ? BEYOND * (t->end.slots[i] - t->start[i]) : 0);
        if (!t->is_found && heading.kind == ORR_HEADING_REST && t->heading.kind == ORR_HEADING_REST)
            consider(t, &at, march_alone(t, &at, 1, FIRST_TRACE));
        if (t->is_found && (t->how != ORR_SETTLE_NEAREST || eq->is_linear))
            return;
    }
}
