/* Settling one part.
 *
 * Plain stepping is the authority, and goes on in windows that double. Between windows the short cut says
 * where the part is heading. That is accepted if it is a stable rest point, and the way there was traced to
 * its end, clear of any border. If other rest points lie beside it, the short cut must also have ended there
 * from an earlier point of the path. */
#include "environments/steady/attempt.h"

#include <orrery/limits.h>

#define AT_REST 2e-10
#define COARSE_REST 1e-8
/* Evaluations of nodes: after which a finer trace decides a doubt, and a part is given up. */
#define DOUBT_WORK (2e7 / ORR_LIMITS_DIVISOR)
#define MOST_WORK (1e8 / ORR_LIMITS_DIVISOR)
#define MOST_TICKS (1e9 / ORR_LIMITS_DIVISOR) /* when only stepping is allowed */
enum { FIRST_WINDOW = 8, FIRST_PERIODS = 32, TICKS_BETWEEN_LOOKS = 32, FIRST_TRACE = 2000 };

static double offset(const orr_settler *s, uint32_t node, double value) {
    double rest = s->rest[node], size = fabs(value - rest) / s->scale[node];
    if (value == rest || (isnan(value) && isnan(rest)))
        return 0;
    return isnan(size) ? INFINITY : size;
}

static double distance_to_rest(const orr_settler *s, const double *slots) {
    double distance = 0;
    ORR_EACH_NODE(i, s->part)
        if (i >= s->part.states || s->network->nodes.at[i].turn.period > 1)
            distance = fmax(distance, offset(s, i, slots[i]));
    return distance;
}

static bool has_arrived(const orr_attempt *t) {
    orr_settler *s = t->s;
    double near = t->how == ORR_SETTLE_COARSELY ? COARSE_REST : AT_REST;
    if (t->heading.kind != ORR_HEADING_REST || distance_to_rest(s, s->stepped.slots) > near)
        return false;
    for (uint32_t i = s->part.first; i < s->part.states; i++) {
        const orr_steady_node *tap = &s->network->nodes.at[i];
        for (uint32_t age = tap->kind == ORR_NODE_TAP ? orr_tap_age(s, tap, s->rest) : 0; age > 0; age--)
            if (offset(s, i, *orr_line_at(&s->stepped, tap->index, age)) > near)
                return false;
    }
    return true;
}

/* A perturbation may settle a doubt either way, but clears only what the sweep called stable. */
static void judge_stability(orr_attempt *t) {
    orr_stability *found = &t->stability;
    *found = orr_part_stability(t->s);
    if (t->how == ORR_SETTLE_COARSELY) /* the fine stage judges */
        found->doubtful_period = 0;
    if (!found->doubtful_period)
        return;
    bool stable = found->unstable_node == ORR_NO_INDEX;
    orr_nudge nudge = orr_part_nudge(t->s, found->doubtful_period, stable ? ORR_MOST_NUDGED_PERIODS : 48);
    if (stable && nudge != ORR_NUDGE_FADES)
        found->unstable_node = t->s->network->by_loop.at[t->s->part.first];
    if (nudge == ORR_NUDGE_GROWS)
        found->doubtful_period = 0;
}

static double work_of_a_tick(const orr_attempt *t) {
    return t->s->part.end - t->s->part.first + 30.0 * (t->s->part.end - t->s->part.continuous);
}

static bool has_outlasted_doubt(const orr_attempt *t) {
    return (double)t->tick * work_of_a_tick(t) > DOUBT_WORK;
}

/* Whether the part is still far from rest, and not to be left to the trace: it has been seen to cycle, or it
 * is in the first periods of a hold that the trace smooths too much. */
static bool is_rough(const orr_attempt *t) {
    int64_t period = t->stability.doubtful_period;
    return (t->has_cycled || (period > 1 && t->tick < FIRST_PERIODS * period)) &&
           distance_to_rest(t->s, t->s->stepped.slots) > 1e-2;
}

/* Returns what following the way cost, in ticks. */
static double look_ahead(orr_attempt *t) {
    orr_settler *s = t->s;
    orr_heading earlier = t->heading;
    uint32_t most_traced = t->how == ORR_SETTLE_SHORT_CUT ? FIRST_TRACE + (uint32_t)(t->tick / 64) : 0;
    bool fine = t->is_wary && !t->lively && has_outlasted_doubt(t);
    double before = s->work.evaluations;
    t->heading = orr_part_relax(s, most_traced, fine);
    double cost = (s->work.evaluations - before) * s->network->nodes.length / (s->part.end - s->part.first);
    t->heading.traced |= most_traced == 0;
    t->longest_way = fmax(t->longest_way, t->heading.ticks);
    bool at_rest = t->heading.kind == ORR_HEADING_REST;
    bool same =
        earlier.kind == t->heading.kind && (!at_rest || distance_to_rest(s, s->trial.slots) <= AT_REST);
    ORR_EACH_NODE(i, s->part)
        s->rest[i] = s->trial.slots[i];
    bool was_unstable = earlier.kind == ORR_HEADING_REST && t->stability.unstable_node != ORR_NO_INDEX;
    if (at_rest && !same)
        judge_stability(t);
    same |= at_rest && was_unstable && t->stability.unstable_node != ORR_NO_INDEX;
    t->repeats = same ? t->repeats + 1 : 0;
    t->is_wary = (t->heading.doubtful && !fine) || (t->is_wary && t->lively) || is_rough(t);
    return cost;
}

static void compare_ranges(orr_attempt *t) {
    const orr_settler *s = t->s;
    bool repeat = true, exactly = true, lively = false;
    for (uint32_t k = 0; k < s->part.end - s->part.states; k++) {
        orr_interval now = t->ranges[k], before = t->earlier[k];
        double width = now.hi - now.lo, noise = 1e-12 * s->scale[s->part.states + k];
        bool shrinks = width + noise < (orr_is_heading_for_rest(t) ? 0.999 : 0.75) * (before.hi - before.lo);
        double shift = fabs(now.lo - before.lo) + fabs(now.hi - before.hi) - noise;
        repeat &= shift <= 0.05 * width && !shrinks;
        exactly &= shift <= 1e-5 * width;
        bool returns = fmin(now.hi, before.hi) - fmax(now.lo, before.lo) > 0.1 * width;
        lively |= width > 1e6 * noise && returns && !shrinks;
    }
    t->cycles = repeat && lively ? t->cycles + 1 : 0;
    t->is_periodic = exactly;
    t->has_cycled |= t->cycles > 0;
    t->lively = lively ? t->lively + 1 : 0;
}

/* Stops early on arrival. False if a state runs away. */
static bool step_window(orr_attempt *t, int64_t length) {
    orr_settler *s = t->s;
    const double *states = s->stepped.slots + s->part.states;
    uint32_t count = s->part.end - s->part.states;
    for (uint32_t k = 0; k < count; k++) {
        t->earlier[k] = t->ranges[k];
        t->ranges[k] = (orr_interval){states[k], states[k]};
    }
    for (int64_t i = 1; i <= length && !t->stalled; i++) {
        t->stalled = !orr_part_step(s, &s->stepped, t->tick++);
        bool bounded = true;
        for (uint32_t k = 0; k < count; k++) {
            t->ranges[k] = (orr_interval){MIN(t->ranges[k].lo, states[k]), MAX(t->ranges[k].hi, states[k])};
            bounded &= fabs(states[k]) < 1e100;
        }
        if (!bounded)
            return false;
        if (i % TICKS_BETWEEN_LOOKS == 0 && has_arrived(t))
            break;
    }
    compare_ranges(t);
    return true;
}

/* Stepping too ends on the point itself: how near it has come is judged by sizes met on the way. */
static bool accept(const orr_attempt *t) {
    orr_settler *s = t->s;
    ORR_EACH_NODE(i, s->part)
        s->stepped.slots[i] = s->rest[i];
    for (uint32_t i = s->part.first; i < s->part.states; i++)
        if (s->network->nodes.at[i].kind != ORR_NODE_TAP)
            s->stepped.slots[i] = orr_node_value(s, &s->network->nodes.at[i], s->stepped.slots);
    s->work.residual = fmax(s->work.residual, t->heading.residual);
    s->work.ticks = fmax(s->work.ticks, (double)t->tick);
    for (uint32_t i = s->part.states; s->handed && i < s->part.end; i++)
        s->work.states += offset(s, i, s->handed[i]) <= COARSE_REST;
    return true;
}

/* Long enough for everything to take some turns, and for every line to empty. */
static int64_t patience_of(orr_settler *s) {
    int64_t longest = 1;
    ORR_EACH_NODE(i, s->part) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        int64_t turns = node->kind == ORR_NODE_TAP ? orr_tap_age(s, node, s->stepped.slots) : 1;
        longest = MAX(longest, turns * node->turn.period);
    }
    return 1024 + 4 * MIN(longest, 1 << 22);
}

/* A swing about a stable rest point may yet die, so it is watched for longer. */
static bool keeps_swinging(const orr_attempt *t) {
    bool may_rest = orr_is_heading_for_rest(t);
    if (t->tick < 8 * t->patience || (may_rest && !t->is_periodic && !has_outlasted_doubt(t)))
        return false;
    bool is_foreseen = t->heading.kind == ORR_HEADING_AWAY || (may_rest && t->heading.traced);
    bool is_overdue = !is_foreseen && (double)t->tick > (may_rest ? 16 : 1) * t->heading.ticks;
    return t->cycles >= 2 || (is_overdue && t->lively >= (may_rest ? 6 : 4));
}

/* Whether enough is known to say that stepping would never settle the part. */
static bool is_hopeless(const orr_attempt *t) {
    if (orr_is_heading_for_rest(t))
        return keeps_swinging(t) || (t->how != ORR_SETTLE_SHORT_CUT && t->heading.ticks > MOST_TICKS);
    bool is_exact = t->heading.kind == ORR_HEADING_AWAY ||
                    (t->heading.kind == ORR_HEADING_REST && !t->stability.doubtful_period);
    return keeps_swinging(t) || t->how == ORR_SETTLE_COARSELY ||
           (t->tick >= t->patience && is_exact && t->repeats >= 2);
}

/* A part that is known to be on its way to rest is given all the steps that it needs, unless it has taken
 * a thousand times more than were ever foreseen. */
static bool is_out_of_time(const orr_attempt *t) {
    bool is_on_its_way = orr_is_heading_for_rest(t) && t->heading.ticks <= MOST_TICKS && t->heading.traced &&
                         (double)t->tick <= 1000 * t->longest_way;
    return t->stalled || (double)t->tick >= (is_on_its_way ? 4 * MOST_TICKS
                                                           : fmax(MOST_WORK / work_of_a_tick(t),
                                                                  0x1p18 / ORR_LIMITS_DIVISOR) +
                                                                 16.0 * (double)t->patience);
}

/* Stepping came to a point that the sweep calls unstable, but with a doubt; a perturbation decides. */
static bool is_stable_after_all(const orr_attempt *t) {
    uint32_t period = (uint32_t)MIN(t->tick / 48 + t->stability.doubtful_period, 1 << 16);
    return t->stability.doubtful_period &&
           orr_part_nudge(t->s, period, ORR_MOST_NUDGED_PERIODS) == ORR_NUDGE_FADES;
}

static bool settle(orr_attempt *t, GError **error) {
    for (int64_t window = FIRST_WINDOW; step_window(t, window); window *= 2) {
        double cost = look_ahead(t);
        if (t->how == ORR_SETTLE_SHORT_CUT && orr_is_certain(t))
            return accept(t);
        if (has_arrived(t))
            return orr_is_heading_for_rest(t) || is_stable_after_all(t) ? accept(t)
                                                                        : orr_attempt_refuse(t, error);
        if (is_hopeless(t) || is_out_of_time(t))
            break;
        /* Stepping gets at least as much work as looking ahead does. */
        window = MAX(window, (int64_t)(cost / 2));
    }
    return orr_attempt_refuse(t, error);
}

bool orr_part_settle(orr_settler *s, orr_settling how, GError **error) {
    size_t states = s->part.end - s->part.states;
    g_autofree orr_interval *ranges = g_new0(orr_interval, 2 * states + 1);
    orr_part_refresh(s, &s->stepped);
    orr_attempt t = {
        s, how, 0, patience_of(s), {ORR_HEADING_UNKNOWN}, {ORR_NO_INDEX}, .ranges = ranges, ranges + states};
    return settle(&t, error);
}
