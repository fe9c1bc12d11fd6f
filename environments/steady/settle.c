/* Settling one part.
 *
 * Plain stepping is the authority, and goes on in windows that double. Between windows the short cut says
 * where the part is heading. That is accepted if it is a stable rest point, and the way there was traced to
 * its end, clear of any border. If other rest points lie beside it, the short cut must also have ended there
 * from an earlier point of the path. */
#include "environments/steady/settler.h"

#include <orrery/limits.h>

#define AT_REST 2e-10
#define COARSE_REST 1e-8
/* Evaluations of nodes: after which a finer trace decides a doubt, and a part is given up. */
#define DOUBT_WORK (2e7 / ORR_LIMITS_DIVISOR)
#define MOST_WORK (1e8 / ORR_LIMITS_DIVISOR)
#define MOST_TICKS (1e9 / ORR_LIMITS_DIVISOR) /* when only stepping is allowed */
enum { FIRST_WINDOW = 8, TICKS_BETWEEN_LOOKS = 32, MOST_NAMED = 8, FIRST_TRACE = 2000 };

typedef struct {
    double lo, hi;
} range;

typedef struct {
    orr_settler *s;
    orr_settling how;
    int64_t tick;
    int64_t patience; /* before which no verdict against the part is final */
    orr_heading heading;
    orr_stability stability; /* of `rest`, if the heading is rest */
    int repeats;             /* of the heading */
    range *ranges, *earlier; /* of each state over the last window, and the one before */
    int cycles;              /* windows in a row with the same ranges; twice, if exactly so */
    int lively;              /* windows in a row in which some state swung no less than before */
    bool stalled;            /* stepping can go no further */
} settling;

static bool is_heading_for_rest(const settling *t) {
    return t->heading.kind == ORR_HEADING_REST && t->stability.unstable_node == ORR_NO_INDEX;
}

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

static bool has_arrived(const settling *t) {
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
static void judge_stability(settling *t) {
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

static double work_of_a_tick(const settling *t) {
    return t->s->part.end - t->s->part.first + 30.0 * (t->s->part.end - t->s->part.continuous);
}

static void look_ahead(settling *t) {
    orr_settler *s = t->s;
    orr_heading earlier = t->heading;
    uint32_t most_traced = t->how == ORR_SETTLE_SHORT_CUT ? FIRST_TRACE + (uint32_t)(t->tick / 64) : 0;
    bool fine = earlier.doubtful && !t->lively && (double)t->tick * work_of_a_tick(t) > DOUBT_WORK;
    t->heading = orr_part_relax(s, most_traced, fine);
    t->heading.doubtful &= !fine;
    t->heading.traced |= most_traced == 0;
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
}

/* Whether the short cut's end is where stepping would end. */
static bool is_certain(const settling *t) {
    return is_heading_for_rest(t) && t->heading.traced && !t->heading.doubtful && t->lively < 2 &&
           (t->repeats > 0 || !t->stability.neutral);
}

static void compare_ranges(settling *t) {
    const orr_settler *s = t->s;
    bool repeat = true, exactly = true, lively = false;
    for (uint32_t k = 0; k < s->part.end - s->part.states; k++) {
        range now = t->ranges[k], before = t->earlier[k];
        double width = now.hi - now.lo, noise = 1e-12 * s->scale[s->part.states + k];
        bool shrinks = width + noise < (is_heading_for_rest(t) ? 0.999 : 0.75) * (before.hi - before.lo);
        double shift = fabs(now.lo - before.lo) + fabs(now.hi - before.hi) - noise;
        repeat &= shift <= 0.05 * width && !shrinks;
        exactly &= shift <= 1e-5 * width;
        bool returns = fmin(now.hi, before.hi) - fmax(now.lo, before.lo) > 0.1 * width;
        lively |= width > 1e6 * noise && returns && !shrinks;
    }
    t->cycles = repeat && lively ? t->cycles + 1 + exactly : 0;
    t->lively = lively ? t->lively + 1 : 0;
}

/* Stops early on arrival. False if a state runs away. */
static bool step_window(settling *t, int64_t length) {
    orr_settler *s = t->s;
    const double *states = s->stepped.slots + s->part.states;
    uint32_t count = s->part.end - s->part.states;
    for (uint32_t k = 0; k < count; k++) {
        t->earlier[k] = t->ranges[k];
        t->ranges[k] = (range){states[k], states[k]};
    }
    for (int64_t i = 1; i <= length && !t->stalled; i++) {
        t->stalled = !orr_part_step(s, &s->stepped, t->tick++);
        bool bounded = true;
        for (uint32_t k = 0; k < count; k++) {
            t->ranges[k] = (range){MIN(t->ranges[k].lo, states[k]), MAX(t->ranges[k].hi, states[k])};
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

/* Refusals. */

static void append_listed(GString *text, int *listed, const char *item) {
    if (*listed < MOST_NAMED)
        g_string_append_printf(text, "%s%s", *listed ? ", " : "", item);
    else if (*listed == MOST_NAMED)
        g_string_append(text, " and more");
    ++*listed;
}

static const orr_steady_node *describe_loop(const settling *t, GString *text) {
    const orr_steady_node *nodes = t->s->network->nodes.at, *member = &nodes[t->stability.unstable_node];
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    int listed = 0;
    g_string_append(text, "the rest point of ");
    for (int taps = 0; taps <= 1; taps++) /* after the states, which are in written order */
        ORR_EACH_NODE(i, t->s->part)
            if (nodes[i].loop == member->loop &&
                (taps ? nodes[i].kind == ORR_NODE_TAP : nodes[i].kind >= ORR_NODE_STATE) &&
                g_hash_table_add(named, (char *)nodes[i].owner))
                append_listed(text, &listed, nodes[i].owner);
    g_string_append(text, " is unstable; ");
    return member;
}

static double relative_swing(range seen) {
    return (seen.hi - seen.lo) / fmax(fabs(seen.lo), fabs(seen.hi));
}

/* Lists the states that moved most in the last window; or, if only some grow without end, those. */
static const orr_steady_node *describe_motion(const settling *t, bool only_runaways, GString *text) {
    orr_settler *s = t->s;
    const orr_steady_node *first = NULL;
    int listed = 0;
    double least = 1e-13;
    for (uint32_t k = 0; k < s->part.end - s->part.states; k++)
        least = fmax(least, 1e-3 * relative_swing(t->ranges[k]));
    for (uint32_t i = s->part.states; i < s->part.end; i++) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        range seen = t->ranges[i - s->part.states];
        double reach = fmax(fabs(seen.lo), fabs(seen.hi));
        /* A steady drift is clearest at the end of the short cut, when the transient is over. */
        double *at = only_runaways && fabs(s->rest[i]) < 1e30 ? s->rest : s->stepped.slots;
        double rate = orr_node_linearise(s, i, at) / (node->turn.period * s->network->dt);
        bool moved = relative_swing(seen) > least || !isfinite(rate);
        if (only_runaways ? !(fabs(s->rest[i]) > 1e4 * reach) && isfinite(rate) : !moved)
            continue;
        g_autofree char *item =
            t->lively ? g_strdup_printf("%s swings between %.4g and %.4g", node->name, seen.lo, seen.hi)
                      : g_strdup_printf("%s changes by %.3g per second", node->name, rate);
        append_listed(text, &listed, item);
        first = first ? first : node;
    }
    return first;
}

static const char *advice_for(const settling *t) {
    const orr_network *network = t->s->network;
    if (t->stalled)
        return "its rate is not finite or chatters, so it cannot be integrated";
    if (is_certain(t) && !t->cycles)
        return "that is too slow to settle step by step; use `init: steady`";
    for (uint32_t i = t->s->part.states; i < t->s->part.continuous && t->lively; i++) {
        const orr_graph *graph = network->graph;
        const orr_graph_operator *owner =
            &graph->operators.at[graph->states.at[network->nodes.at[i].index].owner];
        if (t->heading.kind != ORR_HEADING_AWAY && strcmp(owner->type, "stiction") == 0)
            return "if the valve's friction makes it hunt, give the `stiction` `free_start: true`; or retune "
                   "it, or use `init: {burn_in: TIME}`";
    }
    return "retune or balance it, or use `init: none` or `init: {burn_in: TIME}`";
}

static bool refuse(const settling *t, GError **error) {
    orr_settler *s = t->s;
    g_autoptr(GString) text = g_string_new("the plant has no steady start: ");
    const orr_steady_node *culprit = NULL;
    if (!t->stalled && t->heading.kind == ORR_HEADING_REST && !is_heading_for_rest(t))
        culprit = describe_loop(t, text);
    orr_part_refresh(s, &s->stepped);
    const orr_steady_node *moving =
        t->heading.kind == ORR_HEADING_AWAY ? describe_motion(t, true, text) : NULL;
    moving = moving ? moving : describe_motion(t, false, text);
    culprit = culprit ? culprit : moving;
    if (!culprit) {
        culprit = &s->network->nodes.at[s->part.first];
        g_string_append_printf(text, "%s does not come to rest; ", culprit->owner);
    }
    return orr_error_add(error, ORR_ERROR_UNSTEADY, culprit->place, "%s%s%s", text->str, moving ? "; " : "",
                         advice_for(t));
}

/* The policy. */

static bool accept(const settling *t) {
    orr_settler *s = t->s;
    double residual = t->heading.residual;
    if (t->how == ORR_SETTLE_BY_STEPPING)
        residual = distance_to_rest(s, s->stepped.slots);
    else
        ORR_EACH_NODE(i, s->part)
            s->stepped.slots[i] = s->rest[i];
    for (uint32_t i = s->part.first; i < s->part.states; i++)
        if (s->network->nodes.at[i].kind != ORR_NODE_TAP)
            s->stepped.slots[i] = orr_node_value(s, &s->network->nodes.at[i], s->stepped.slots);
    s->work.residual = fmax(s->work.residual, residual);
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
static bool keeps_swinging(const settling *t) {
    bool may_rest = is_heading_for_rest(t), is_foreseen = may_rest && t->heading.traced;
    double overdue = (may_rest ? 16 : 1) * t->heading.ticks;
    return t->tick >= 8 * t->patience && (t->cycles >= (may_rest ? 4 : 2) ||
                                          (t->heading.kind != ORR_HEADING_AWAY && !is_foreseen &&
                                           (double)t->tick > overdue && t->lively >= (may_rest ? 6 : 4)));
}

/* Whether enough is known to say that stepping would never settle the part. */
static bool is_hopeless(const settling *t) {
    if (is_heading_for_rest(t))
        return keeps_swinging(t) || (t->how != ORR_SETTLE_SHORT_CUT && t->heading.ticks > MOST_TICKS);
    bool is_exact = t->heading.kind == ORR_HEADING_AWAY ||
                    (t->heading.kind == ORR_HEADING_REST && !t->stability.doubtful_period);
    return keeps_swinging(t) || t->how == ORR_SETTLE_COARSELY ||
           (t->tick >= t->patience && is_exact && t->repeats >= 2);
}

/* A part that is known to be on its way to rest is given all the steps that it needs. */
static bool is_out_of_time(const settling *t) {
    bool is_on_its_way = is_heading_for_rest(t) && t->heading.ticks <= MOST_TICKS && t->heading.traced;
    return t->stalled || (double)t->tick >= (is_on_its_way ? 4 * MOST_TICKS
                                                           : fmax(MOST_WORK / work_of_a_tick(t),
                                                                  0x1p18 / ORR_LIMITS_DIVISOR) +
                                                                 16.0 * (double)t->patience);
}

/* Stepping came to a point that the sweep calls unstable, but with a doubt; a perturbation decides. */
static bool is_stable_after_all(const settling *t) {
    uint32_t period = (uint32_t)MIN(t->tick / 48 + t->stability.doubtful_period, 1 << 16);
    return t->stability.doubtful_period &&
           orr_part_nudge(t->s, period, ORR_MOST_NUDGED_PERIODS) == ORR_NUDGE_FADES;
}

static bool settle(settling *t, GError **error) {
    orr_settler *s = t->s;
    double share = (double)(s->part.end - s->part.first) / s->network->nodes.length;
    for (int64_t window = FIRST_WINDOW; step_window(t, window); window *= 2) {
        double before = s->work.evaluations;
        look_ahead(t);
        if (t->how == ORR_SETTLE_SHORT_CUT && is_certain(t))
            return accept(t);
        if (has_arrived(t))
            return is_heading_for_rest(t) || is_stable_after_all(t) ? accept(t) : refuse(t, error);
        if (is_hopeless(t) || is_out_of_time(t))
            break;
        /* Stepping gets at least as much work as looking ahead does. */
        window = MAX(window, (int64_t)((s->work.evaluations - before) / share / 2));
    }
    return refuse(t, error);
}

bool orr_part_settle(orr_settler *s, orr_settling how, GError **error) {
    size_t states = s->part.end - s->part.states;
    g_autofree range *ranges = g_new0(range, 2 * states + 1);
    orr_part_refresh(s, &s->stepped);
    settling t = {
        s, how, 0, patience_of(s), {ORR_HEADING_UNKNOWN}, {ORR_NO_INDEX}, .ranges = ranges, ranges + states};
    return settle(&t, error);
}
