/* When to believe the short cut, when to step on, and when to give up.
 *
 * Plain stepping is the authority, and goes on in windows that double. After each, the short cut says where
 * the plant is heading. That is taken if it is a stable rest point, and nothing casts doubt on the way.
 *
 *   doubt                                                    it lasts until
 *   the survey and the trace end in different places         they agree
 *   a state swings back and forth, and not linearly          its swings are within 3 % of its range
 *   it would not come back from a small overshoot            it would
 *   a peak comes within a tenth of its range of a switch     the rest of the way is clear of it
 *   an operator holds its output over several ticks          32 of its periods have been stepped
 *   other rest points lie beside the end                     two points of the path lead to the same one
 *
 * Patience is counted in work and not in seconds, so the answer is the same on every machine. */
#include "environments/start/steady/attempt.h"

/* Shares of a scale. Stepping that is within the second, and gets no nearer, is held off by rounding. */
static const double COARSE_REST = 1e-8, NEARLY_AT_REST = 1e-4;
static const double MOST_TICKS = 1e9 / ORR_LIMITS_DIVISOR; /* foreseen, when only stepping is allowed */
/* A range repeats if its ends move by less than this share of it. A swing is dying if it shrinks to less than
 * these shares in a window: about a stable rest point, and elsewhere. */
static const double SAME_RANGE = 0.05, DYING_TO_REST = 0.999, DYING = 0.75;

enum {
    FIRST_WORK = 2000,    /* of the first window, in which the logic of operators falls into place */
    FIRST_PERIODS = 32,   /* of a hold, whose steps the short cut does not see */
    WINDOW_SPAN = 1000,   /* the most by which a window of the solver's steps multiplies the time */
    BRIEF_WORK = 1 << 21, /* and a tenth of that for each unknown; a solver that chatters soon spends it */
    SAMPLES = 2048,       /* of a long window */
    PATIENCE = 1024,      /* ticks before any verdict against operators, besides their dead times */
    LIVELY_WINDOWS = 6,   /* of irregular swings, after which they are taken for a limit cycle */
};

static bool has_arrived(const orr_attempt *t, uint32_t first) {
    return t->heading.kind == ORR_HEADING_REST && orr_attempt_distance(t, t->plain.at.slots, first) <=
                                                      (t->how == ORR_SETTLE_COARSELY ? COARSE_REST : AT_REST);
}

/* Plain stepping. */

static void compare_ranges(orr_attempt *t) {
    bool repeats = true, is_lively = false;
    t->swings = false;
    t->lively = 0;
    for (uint32_t i = t->s.eq->states; i < t->s.eq->count; i++) {
        orr_history before = t->histories[i];
        orr_track now = t->tracks[i];
        double width = now.hi - now.lo, noise = AT_REST * t->s.scale[i];
        double kept = (width + noise) / (before.hi - before.lo);
        bool shrinks = kept < (orr_is_heading_for_rest(t) ? DYING_TO_REST : DYING);
        bool swings = orr_track_swings(t->s.eq, i, &now);
        int lively = swings && before.swung && kept >= DYING ? before.lively + !shrinks : 0;
        repeats &=
            fabs(now.lo - before.lo) + fabs(now.hi - before.hi) <= SAME_RANGE * width + noise && !shrinks;
        t->seen[i] = (orr_interval){now.seen_lo, now.seen_hi};
        t->histories[i] = (orr_history){now.lo, now.hi, swings, lively};
        t->swings |= swings;
        t->lively = MAX(t->lively, lively);
        is_lively |= swings && !shrinks;
    }
    t->cycles = is_lively && repeats ? t->cycles + 1 : 0;
}

/* A large plant is given as many steps as a small one. */
static double most_work(const orr_attempt *t) {
    double count = t->s.eq->count;
    return t->is_brief ? BRIEF_WORK * (1 + count / 10) : MOST_WORK * fmax(1, count / SMALL_PLANT);
}

/* Long windows are sampled at uneven intervals, so that no cycle can hide between the samples. Without
 * operators, a window also ends when the time has grown by much, since long steps gather rounding. */
static void step_window(orr_attempt *t) {
    orr_stepping *p = &t->plain;
    const orr_equations *eq = t->s.eq;
    for (uint32_t i = eq->states; i < eq->count; i++)
        orr_track_restart(&t->tracks[i], p->at.slots[i]);
    for (uint32_t i = eq->continuous; t->heading.kind == ORR_HEADING_REST && i < eq->count; i++) {
        orr_scale *scale = &p->stepper.scales.at[i - eq->continuous];
        scale->peak = scale->peak || p->at.slots[i] ? scale->peak
                                                    : t->s.scale[i]; /* for one that is yet to rise from 0 */
    }
    bool must_arrive = t->how != ORR_SETTLE_SHORT_CUT;
    p->stepper.options.rtol = must_arrive || t->heading.is_neutral ? ORR_EXACT_STEPPING : ORR_ROUGH_STEPPING;
    double end = p->steps + t->window,
           latest = p->engine ? INFINITY : WINDOW_SPAN * fmax(p->time, t->quickest);
    p->most_work = t->is_brief ? most_work(t) : p->work + (must_arrive ? t->window : 1) * most_work(t);
    for (uint32_t sample = 0; p->steps < end && !p->is_stalled && p->time <= latest; sample++) {
        orr_stepping_advance(p, p->engine ? 1 + (int64_t)(t->window / SAMPLES * orr_irregular(sample)) : 0);
        for (uint32_t i = eq->states; i < eq->count; i++) {
            orr_track_add(&t->tracks[i], p->at.slots[i], t->s.scale[i]);
            p->is_stalled |= !(fabs(p->at.slots[i]) < ORR_RUNAWAY);
        }
        if (must_arrive && p->steps > end - t->window / 2 && has_arrived(t, eq->states))
            break;
    }
    compare_ranges(t);
    orr_stepping_read(p);
}

/* Stepping gets at least as much work as the last look ahead took. */
static double next_window(const orr_attempt *t, double evaluations) {
    const orr_stepping *p = &t->plain;
    double count = t->s.eq->count,
           look = t->how == ORR_SETTLE_SHORT_CUT ? evaluations * WORK_OF_A_LOOK * count : 0;
    return ceil(fmax(FIRST_WORK / count, p->steps * fmax(1, look / fmax(p->work, 1))));
}

/* Verdicts. */

/* Where other rest points lie beside it, the end must be the same from two points of the stepped path. */
static bool is_certain(const orr_attempt *t) {
    const orr_equations *eq = t->s.eq;
    if (t->how != ORR_SETTLE_SHORT_CUT || !orr_is_heading_for_rest(t) ||
        (t->heading.is_neutral && !t->repeats))
        return false;
    bool is_sampled_early =
        eq->longest_period > 1 && t->plain.time < (double)FIRST_PERIODS * eq->longest_period;
    return eq->is_linear || (t->heading.is_traced &&
                             (t->plain.work > DOUBT_WORK || (!t->heading.is_doubtful && !is_sampled_early)));
}

/* Stepping has come to a point that was judged unstable, but with a doubt. */
static bool is_stable_after_all(orr_attempt *t) {
    enum { SHARE_OF_WAY = 48, LONGEST_PERIOD = 1 << 16 };
    double period = fmin(t->plain.time / SHARE_OF_WAY + t->stability.doubtful_period, LONGEST_PERIOD);
    return t->stability.doubtful_period && orr_push_fades(&t->s, &t->end, (uint32_t)period, DOUBT_WORK);
}

/* The ticks in which everything takes many turns, and every dead time empties several times. */
static double patience_of(const orr_attempt *t) {
    const orr_equations *eq = t->s.eq;
    double longest = eq->longest_period;
    for (uint32_t i = 0; i < eq->stages; i++)
        if (eq->unknowns.at[i].kind == ORR_UNKNOWN_AGE)
            longest = fmax(longest, t->plain.at.slots[i] * eq->unknowns.at[i].turn.period);
    return eq->graph ? PATIENCE + 4 * longest : 0;
}

/* Whether enough is known to say that stepping would never bring the plant to rest. */
static bool is_hopeless(const orr_attempt *t) {
    bool may_rest = orr_is_heading_for_rest(t), is_short = t->how == ORR_SETTLE_SHORT_CUT,
         is_unstable = t->heading.kind == ORR_HEADING_REST && !may_rest && !t->stability.doubtful_period;
    if (may_rest ? !is_short && t->heading.ticks > MOST_TICKS && t->plain.engine
                 : t->how == ORR_SETTLE_COARSELY)
        return true;
    if (t->s.eq->is_linear && (t->heading.kind == ORR_HEADING_AWAY || is_unstable))
        return true;
    if (may_rest ? t->plain.work > most_work(t) && (is_short || t->plain.steps > 4 * MOST_TICKS)
                 : t->plain.work > MOST_WORK)
        return true;
    if (t->plain.time < patience_of(t) || (may_rest && t->plain.work < CYCLE_WORK))
        return false;
    return t->cycles >= 2 || (t->lively >= LIVELY_WINDOWS && t->plain.work > CYCLE_WORK) ||
           (t->heading.kind == ORR_HEADING_AWAY && !t->swings && t->growths >= 3);
}

/* As opposed to swinging, or to being too costly to follow. Steps that have all but stopped show a blow-up.
 */
static bool is_running_off(const orr_attempt *t) {
    const orr_stepper *stepper = &t->plain.stepper;
    return t->plain.is_stalled
               ? t->plain.work <= t->plain.most_work || stepper->end - stepper->start < 1e-6 * stepper->end
               : t->heading.kind != ORR_HEADING_REST && !t->swings;
}

static void give_up_stepping(orr_attempt *t) {
    const orr_equations *eq = t->s.eq;
    bool has_guesses = eq->count > eq->continuous && !eq->is_linear && t->how != ORR_SETTLE_COARSELY;
    t->has_run_off = has_guesses && is_running_off(t);
    t->is_found = t->has_run_off && !t->is_brief && orr_is_heading_for_rest(t);
    if (t->has_run_off && !t->is_brief && !t->is_found)
        orr_attempt_search(t);
    t->is_over = true;
}

static void judge(orr_attempt *t) {
    double before = t->distance;
    t->distance = orr_attempt_distance(t, t->plain.at.slots, t->s.eq->stages);
    bool is_there = (has_arrived(t, t->s.eq->stages) && (t->repeats || !t->heading.is_neutral)) ||
                    (t->how != ORR_SETTLE_SHORT_CUT && orr_is_heading_for_rest(t) && !t->heading.is_neutral &&
                     t->distance < NEARLY_AT_REST && t->distance >= before);
    t->is_over = t->is_found =
        is_certain(t) || (is_there && (t->stability.is_stable || is_stable_after_all(t)));
    if (!t->is_found && (is_there || is_hopeless(t)))
        give_up_stepping(t);
}

/* A window of stepping for each attempt that goes on, and then one look ahead for them all. Gives how many.
 */
static uint32_t take_round(orr_attempt *attempts, uint32_t count) {
    orr_attempt *open[ORR_WIDEST] = {0};
    double before[ORR_WIDEST];
    uint32_t used = 0;
    for (orr_attempt *t = attempts; t < attempts + count; t++) {
        if (!t->is_over)
            step_window(t);
        if (!t->is_over && t->plain.is_stalled)
            give_up_stepping(t);
        before[used] = t->s.evaluations;
        open[used] = t;
        used += !t->is_over;
    }
    orr_attempts_look_ahead(open, used);
    for (uint32_t k = 0; k < used; k++) {
        open[k]->window = next_window(open[k], open[k]->s.evaluations - before[k]);
        judge(open[k]);
    }
    return used;
}

void orr_attempts_settle(orr_attempt *attempts, uint32_t count) {
    for (orr_attempt *t = attempts; t < attempts + count; t++) {
        if (t->is_over || t->how != ORR_SETTLE_NEAREST)
            continue;
        orr_attempt_search(t);
        t->is_over = t->is_found;
        t->how = ORR_SETTLE_SHORT_CUT;
    }
    while (take_round(attempts, count))
        continue;
}

void orr_attempt_init(orr_attempt *t, const orr_equations *eq, orr_run *run, const double *slots,
                      orr_settling how, GError **error) {
    *t = (orr_attempt){.how = how,
                       .end = orr_operating_point_new(eq, slots),
                       .stability = {true},
                       g_new0(bool, eq->count),
                       g_new(orr_interval, eq->count),
                       g_new(orr_track, eq->count),
                       g_new0(orr_history, eq->count)};
    orr_evaluator_init(&t->s, eq, run);
    t->is_over = !orr_stepping_init(&t->plain, &t->s, slots, false, error);
    t->start = g_memdup2(t->plain.at.slots, eq->slot_count * sizeof *slots);
    for (uint32_t i = 0; i < eq->count; i++) {
        t->seen[i] = (orr_interval){t->start[i], t->start[i]};
        t->tracks[i] = (orr_track){t->start[i], t->start[i], t->start[i], t->start[i]};
    }
    t->window = eq->is_linear || eq->count > eq->continuous ? 0 : next_window(t, 0);
}

void orr_attempt_clear(orr_attempt *t) {
    orr_stepping_clear(&t->plain);
    orr_evaluator_clear(&t->s);
    void *memory[] = {t->start, t->end.slots, t->blamed, t->seen, t->tracks, t->histories};
    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        g_free(memory[i]);
}
