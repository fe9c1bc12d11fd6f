/* When to believe the short cut, when to step on, and when to give up.
 *
 * Plain stepping is the authority, and goes on in windows that double. After each, the short cut says where
 * the plant is heading. That is taken if it is a stable rest point, and nothing casts doubt on the way.
 *
 *   doubt                                                    it lasts until
 *   the survey and the trace end in different places         they agree
 *   a state swings back and forth, and not linearly          its swings are within 3 % of its range
 *   a peak comes within a tenth of its range of a switch     the rest of the way is clear of it
 *   an operator holds its output over several ticks          32 of its periods have been stepped
 *   other rest points lie beside the end                     two points of the path lead to the same one
 *
 * Patience is counted in work and not in seconds, so the answer is the same on every machine. */
#include "environments/start/steady/attempt.h"

#include "environments/runtime/run.h"
#include "environments/runtime/team.h"

#include <orrery/limits.h>

static const double AT_REST = 2e-10, COARSE_REST = 1e-8; /* shares of a scale */
/* Work, in evaluations of an unknown. A cycle about a stable rest point is watched for the first; after the
 * second a fine trace decides any doubt; and after the third a plant with no end in sight is given up. */
static const double CYCLE_WORK = 2e7 / ORR_LIMITS_DIVISOR, DOUBT_WORK = 1e8 / ORR_LIMITS_DIVISOR,
                    MOST_WORK = 4e8 / ORR_LIMITS_DIVISOR;
static const double MOST_TICKS = 1e9 / ORR_LIMITS_DIVISOR; /* foreseen, when only stepping is allowed */
static const double TRACE_TOLERANCE = 0.03, FINE_TOLERANCE = 3e-4;
/* A range repeats if its ends move by less than this share of it. A swing is dying if it shrinks to less than
 * these shares in a window: about a stable rest point, and elsewhere. */
static const double SAME_RANGE = 0.05, DYING_TO_REST = 0.999, DYING = 0.75;

/* How far from a point to look, relatively: for the slopes on one side of a tie, and for where the plant
 * goes. */
static const double BESIDE_TIE = 1e-9, BEYOND = 0.01;
enum {
    FIRST_WORK = 2000,   /* of the first window, in which the logic of operators falls into place */
    FIRST_PERIODS = 32,  /* of a hold, whose steps the short cut does not see */
    FIRST_TRACE = 400,   /* steps */
    WORK_OF_A_LOOK = 20, /* at one unknown, with its slopes and its share of the solves */
    SIDES_OF_TIES = 16,  /* that are tried */
    WINDOW_SPAN = 1000,  /* the most by which a window of the solver's steps multiplies the time */
    SAMPLES = 2048,      /* of a long window */
    SMALL_PLANT = 200,   /* unknowns */
    PATIENCE = 1024,     /* ticks before any verdict against operators, besides their dead times */
    LIVELY_WINDOWS = 6,  /* of irregular swings, after which they are taken for a limit cycle */
};

double orr_offset(const orr_settler *s, uint32_t i, double value, double rest) {
    if (value == rest || (isnan(value) && isnan(rest)))
        return 0;
    double offset = fabs(value - rest) / s->scale[i];
    return isnan(offset) ? INFINITY : offset;
}

/* Over the unknowns from `first` on. */
static double distance_to_end(const orr_attempt *t, const double *slots, uint32_t first) {
    double distance = 0;
    for (uint32_t i = first; i < t->s->eq->count; i++)
        distance = fmax(distance, orr_offset(t->s, i, slots[i], t->end.slots[i]));
    return distance;
}

static bool has_arrived(const orr_attempt *t, uint32_t first) {
    return t->heading.kind == ORR_HEADING_REST && distance_to_end(t, t->plain.at.slots, first) <=
                                                      (t->how == ORR_SETTLE_COARSELY ? COARSE_REST : AT_REST);
}

/* Plain stepping. */

static void compare_ranges(orr_attempt *t) {
    bool repeats = true, is_lively = false;
    t->swings = false;
    t->lively = 0;
    for (uint32_t i = t->s->eq->states; i < t->s->eq->count; i++) {
        orr_history *past = &t->histories[i];
        orr_interval now = t->tracks[i].range, before = past->range, *seen = &t->s->seen[i];
        *seen = (orr_interval){fmin(seen->lo, now.lo), fmax(seen->hi, now.hi)};
        double width = now.hi - now.lo, noise = AT_REST * t->s->scale[i];
        double kept = (width + noise) / (before.hi - before.lo);
        bool shrinks = kept < (orr_is_heading_for_rest(t) ? DYING_TO_REST : DYING);
        bool swings = orr_track_swings(t->s->eq, i, &t->tracks[i]);
        repeats &=
            fabs(now.lo - before.lo) + fabs(now.hi - before.hi) <= SAME_RANGE * width + noise && !shrinks;
        *past =
            (orr_history){now, swings, swings && past->swung && kept >= DYING ? past->lively + !shrinks : 0};
        t->swings |= swings;
        t->lively = MAX(t->lively, past->lively);
        is_lively |= swings && !shrinks;
    }
    t->cycles = is_lively && repeats ? t->cycles + 1 : 0;
}

/* A large plant is given as many steps as a small one. */
static double most_work(const orr_attempt *t) {
    return MOST_WORK * fmax(1, (double)t->s->eq->count / SMALL_PLANT);
}

/* Long windows are sampled at uneven intervals, so that no cycle can hide between the samples. Without
 * operators, a window also ends when the time has grown by much, since long steps gather rounding. */
static void step_window(orr_attempt *t, double length) {
    orr_stepping *p = &t->plain;
    const orr_equations *eq = t->s->eq;
    for (uint32_t i = eq->states; i < eq->count; i++)
        t->tracks[i] = orr_track_from(p->at.slots[i]);
    bool must_arrive = t->how != ORR_SETTLE_SHORT_CUT || t->heading.is_neutral;
    p->stepper.options.rtol = must_arrive ? ORR_EXACT_STEPPING : ORR_ROUGH_STEPPING;
    double end = p->steps + length,
           latest = p->engine ? INFINITY : WINDOW_SPAN * fmax(p->time, 1 / t->s->fastest);

    p->most_work = p->work + (t->how == ORR_SETTLE_SHORT_CUT ? 1 : length) * most_work(t);
    for (uint32_t sample = 0; p->steps < end && !p->is_stalled && p->time <= latest; sample++) {
        orr_stepping_advance(p, p->engine ? 1 + (int64_t)(length / SAMPLES * orr_irregular(sample)) : 0);
        for (uint32_t i = eq->states; i < eq->count; i++) {
            orr_track_add(t->s, i, &t->tracks[i], p->at.slots[i]);
            p->is_stalled |= !(fabs(p->at.slots[i]) < ORR_RUNAWAY);
        }

        if (t->how != ORR_SETTLE_SHORT_CUT && p->steps > end - length / 2 && has_arrived(t, eq->states))
            break;
    }
    compare_ranges(t);
    orr_stepping_read(p);
}

/* The ticks in which everything takes many turns, and every dead time empties several times. */
static double patience_of(const orr_attempt *t) {
    const orr_equations *eq = t->s->eq;
    double longest = eq->longest_period;
    for (uint32_t i = 0; i < eq->stages; i++)
        if (eq->unknowns.at[i].kind == ORR_UNKNOWN_AGE)
            longest = fmax(longest, t->plain.at.slots[i] * eq->unknowns.at[i].turn.period);
    return eq->graph ? PATIENCE + 4 * longest : 0;
}

/* Looking ahead. */

/* Directions come in opposite pairs. */
static void push_from_end(const orr_attempt *t, orr_operating_point *at, uint32_t direction, double push) {
    for (uint32_t i = t->s->eq->stages; i < t->s->eq->count; i++)
        at->slots[i] = t->end.slots[i] + (direction % 2 ? -push : push) *
                                             (orr_irregular(i * (direction / 2 + 1)) - 1) * t->s->scale[i];
}

/* Where a `min` or `max` ties, the slopes are those of one side, or even of no side. The point is stable if
 * those on some side are, and the plant comes back from both sides. */
static bool is_stable_across_ties(orr_attempt *t) {
    g_auto(orr_operating_point) at = orr_operating_point_new(t->s->eq, t->end.slots);
    g_autofree bool *blamed = g_new(bool, t->s->eq->count);
    bool is_stable = false;
    for (uint32_t side = 0; side < SIDES_OF_TIES && !is_stable; side++) {
        push_from_end(t, &at, side, BESIDE_TIE);
        is_stable = orr_evaluate(&t->s->evaluator, &at, true) && orr_slopes_differ(t->s->eq, &t->end, &at) &&
                    orr_stability_at(t->s, &at, blamed).is_stable;
    }
    for (uint32_t side = 0; side < 2 && is_stable; side++) {
        push_from_end(t, &at, side, BEYOND);
        orr_heading back = orr_trace_way(t->s, &at, TRACE_TOLERANCE, SIDES_OF_TIES * FIRST_TRACE);
        is_stable = back.kind == ORR_HEADING_REST && back.is_traced &&
                    distance_to_end(t, at.slots, t->s->eq->states) < BEYOND;
    }
    return is_stable;
}

/* A push may overturn the verdict that a point is stable; the opposite takes stepping that comes to it. */
static void judge_stability(orr_attempt *t) {
    t->stability = orr_stability_at(t->s, &t->end, t->blamed);
    if (!t->stability.is_stable && !t->stability.doubtful_period && !t->s->eq->is_linear)
        t->stability.is_stable = is_stable_across_ties(t);
    if (t->stability.is_stable && t->stability.doubtful_period && t->how != ORR_SETTLE_COARSELY)
        t->stability.is_stable = orr_push_fades(t->s, &t->end, t->stability.doubtful_period, CYCLE_WORK);
}

/* The way does not matter to linear equations, and is not worth tracing while stepping is seen to swing. */
static orr_heading foresee(orr_attempt *t, orr_operating_point *at) {
    if (t->how != ORR_SETTLE_SHORT_CUT ||
        (!t->s->eq->is_linear && (t->plain.work > DOUBT_WORK ? t->lively : t->swings)))
        return orr_survey_way(t->s, at);
    if (!t->s->eq->is_linear)
        return orr_trace_way(t->s, at, t->plain.work > DOUBT_WORK ? FINE_TOLERANCE : TRACE_TOLERANCE,
                             FIRST_TRACE +
                                 t->plain.work /
                                     (WORK_OF_A_LOOK * CLAMP(t->s->eq->count, WORK_OF_A_LOOK, SMALL_PLANT)));
    orr_heading heading = orr_find_nearest(t->s, at, 0);
    heading = heading.kind == ORR_HEADING_UNKNOWN ? orr_survey_way(t->s, at) : heading;
    heading.is_traced = true;
    return heading;
}

static void look_ahead(orr_attempt *t) {
    g_auto(orr_operating_point) end = orr_operating_point_new(t->s->eq, t->plain.at.slots);
    orr_heading_kind before = t->heading.kind;
    t->heading = foresee(t, &end);
    bool is_rest = t->heading.kind == ORR_HEADING_REST;
    bool is_same =
        t->heading.kind == before && (!is_rest || distance_to_end(t, end.slots, t->s->eq->stages) <= AT_REST);
    t->repeats = is_same ? t->repeats + 1 : 0;
    orr_operating_point_copy(t->s->eq, &t->end, &end);
    if (is_rest && !is_same)
        judge_stability(t);
}

/* Verdicts. */

/* Where other rest points lie beside it, the end must be the same from two points of the stepped path. */
static bool is_certain(const orr_attempt *t) {
    const orr_equations *eq = t->s->eq;
    if (t->how != ORR_SETTLE_SHORT_CUT || !orr_is_heading_for_rest(t) || !t->heading.is_traced)
        return false;
    if (t->heading.is_neutral && t->repeats == 0)
        return false;
    bool is_sampled_early =
        eq->longest_period > 1 && t->plain.time < (double)FIRST_PERIODS * eq->longest_period;
    return eq->is_linear || t->plain.work > DOUBT_WORK || (!t->heading.is_doubtful && !is_sampled_early);
}

/* As opposed to swinging, or to being too costly to follow. Steps that have all but stopped show a blow-up.
 */
static bool is_running_off(const orr_attempt *t) {
    const orr_stepper *stepper = &t->plain.stepper;
    return t->plain.is_stalled
               ? t->plain.work <= t->plain.most_work || stepper->end - stepper->start < 1e-6 * stepper->end
               : t->heading.kind != ORR_HEADING_REST && !t->swings;
}

/* Whether enough is known to say that stepping would never bring the plant to rest. */
static bool is_hopeless(const orr_attempt *t) {
    bool may_rest = orr_is_heading_for_rest(t),
         is_unstable = t->heading.kind == ORR_HEADING_REST && !may_rest;
    if (t->how != ORR_SETTLE_SHORT_CUT && may_rest && t->heading.ticks > MOST_TICKS && t->plain.engine)
        return true;
    if (t->plain.is_stalled || (!may_rest && t->how == ORR_SETTLE_COARSELY))
        return true;
    if (t->s->eq->is_linear &&
        (t->heading.kind == ORR_HEADING_AWAY || (is_unstable && !t->stability.doubtful_period)))
        return true;
    if (t->plain.work > (may_rest ? most_work(t) : MOST_WORK) &&
        (t->how == ORR_SETTLE_SHORT_CUT || !may_rest || t->plain.steps > 4 * MOST_TICKS))
        return true;
    if (t->plain.chatter) /* Its swings are the solver's own. */
        return false;
    if (t->plain.time < patience_of(t) || (may_rest && t->plain.work < CYCLE_WORK))
        return false;
    return t->cycles >= 2 || (t->lively >= LIVELY_WINDOWS && t->plain.work > CYCLE_WORK) ||
           (t->heading.kind == ORR_HEADING_AWAY && !t->swings && t->repeats >= 2);
}

/* Stepping has come to a point that was judged unstable, but with a doubt. */
static bool is_stable_after_all(orr_attempt *t) {
    enum { SHARE_OF_WAY = 48, LONGEST_PERIOD = 1 << 16 };
    double period = fmin(t->plain.time / SHARE_OF_WAY + t->stability.doubtful_period, LONGEST_PERIOD);
    return t->stability.doubtful_period && orr_push_fades(t->s, &t->end, (uint32_t)period, DOUBT_WORK);
}

/* Stepping gets at least as much work as the last look ahead took. */
static double next_window(const orr_attempt *t, double evaluations) {
    const orr_stepping *p = &t->plain;
    double count = t->s->eq->count,
           look = t->how == ORR_SETTLE_SHORT_CUT ? evaluations * WORK_OF_A_LOOK * count : 0;
    return ceil(fmax(FIRST_WORK / count, p->steps * fmax(1, look / fmax(p->work, 1))));
}

static bool follow_stepping(orr_attempt *t) {
    const orr_equations *eq = t->s->eq;
    double window = eq->is_linear || eq->count > eq->continuous ? 0 : next_window(t, 0);
    for (;;) {
        step_window(t, window);
        if (t->plain.is_stalled)
            return false;
        double evaluations = t->s->evaluator.evaluations;
        look_ahead(t);
        window = next_window(t, t->s->evaluator.evaluations - evaluations);
        if (is_certain(t))
            return true;
        if (has_arrived(t, eq->stages))
            return t->stability.is_stable || is_stable_after_all(t);
        if (is_hopeless(t))
            return false;
    }
}

/* A guess is only a guess. These look for a rest point that stepping from it does not reach. */

static bool takes(orr_attempt *t, const orr_operating_point *end, orr_heading heading) {
    if (heading.kind != ORR_HEADING_REST)
        return false;
    orr_operating_point_copy(t->s->eq, &t->end, end);
    t->heading = heading;
    if (t->how != ORR_SETTLE_NEAREST)
        judge_stability(t);
    return t->how == ORR_SETTLE_NEAREST || t->stability.is_stable;
}

/* A plant that runs off on one side of an unstable point may come to rest on the other. */
static bool search(orr_attempt *t, const double *guess) {
    const orr_equations *eq = t->s->eq;
    for (uint32_t i = 0; i < eq->count; i++)
        t->s->seen[i] = (orr_interval){guess[i], guess[i]};
    for (int caution = 0; caution <= ORR_MOST_CAUTION && !orr_evaluator_is_halted(&t->s->evaluator);
         caution++) {
        g_auto(orr_operating_point) end = orr_operating_point_new(eq, guess);
        orr_heading heading = orr_find_nearest(t->s, &end, caution);
        if (takes(t, &end, heading))
            return true;
        for (uint32_t i = eq->stages; i < eq->count; i++)
            end.slots[i] += BEYOND * (end.slots[i] - guess[i]);
        if (heading.kind == ORR_HEADING_REST &&
            takes(t, &end, orr_trace_way(t->s, &end, TRACE_TOLERANCE, FIRST_TRACE)))
            return true;
    }
    return false;
}

/* With unknowns the solver cannot even chatter along a slide, and fails there in one way or another. */
static bool has_stopped_at_slide(const orr_attempt *t) {
    return t->s->stops_at_slides && (t->plain.is_sliding || (t->s->evaluator.rows && t->plain.stepper.fault));
}

static bool find_rest(orr_attempt *t, const double *start) {
    const orr_equations *eq = t->s->eq;
    if (t->how == ORR_SETTLE_NEAREST) {
        if (search(t, start))
            return true;
        t->how = ORR_SETTLE_SHORT_CUT;
    }
    if (follow_stepping(t))
        return true;
    if (has_stopped_at_slide(t))
        return false;
    bool has_guesses = eq->count > eq->continuous && !eq->is_linear && t->how != ORR_SETTLE_COARSELY;
    return has_guesses && is_running_off(t) && (orr_is_heading_for_rest(t) || search(t, start));
}

static bool check_faults(const orr_attempt *t, GError **error) {
    const orr_equations *eq = t->s->eq;
    if (!eq->faults || t->how == ORR_SETTLE_COARSELY)
        return true;
    g_autofree double *found = g_new(double, eq->graph->faults.length);
    orr_program_run(eq->faults, &(orr_inputs){{t->end.slots}}, found);
    bool ok = true;
    for (uint32_t i = 0; i < eq->graph->faults.length; i++)
        if (found[i] != 0)
            ok = error && !orr_error_is_full(*error) &&
                 orr_fault_refuse(t->s->evaluator.run->model, &eq->graph->faults.at[i], error);
    return ok;
}

static void attempt_clear(orr_attempt *t) {
    orr_stepping_clear(&t->plain);
    orr_operating_point_clear(&t->end);
    g_free(t->blamed);
    g_free(t->tracks);
    g_free(t->histories);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_attempt, attempt_clear)

bool orr_find_rest(orr_settler *s, orr_settling how, double *slots, orr_settled *result, GError **error) {
    const orr_equations *eq = s->eq;
    g_auto(orr_attempt) t = {s,
                             how,
                             .end = orr_operating_point_new(eq, slots),
                             .stability = {true},
                             g_new0(bool, eq->count),
                             g_new0(orr_track, eq->count),
                             g_new0(orr_history, eq->count)};
    if (!orr_stepping_init(&t.plain, s, slots, false, error))
        return false;
    memcpy(slots, t.plain.at.slots, eq->count * sizeof *slots);
    for (uint32_t i = 0; i < eq->count; i++)
        s->seen[i] = (orr_interval){slots[i], slots[i]};
    bool is_found = find_rest(&t, slots);
    s->evaluator.evaluations += t.plain.steps;
    *result = (orr_settled){t.plain.time, t.heading.residual, has_stopped_at_slide(&t)};
    if (orr_run_is_halted(s->evaluator.run, error))
        return false;
    if (!is_found)
        return orr_attempt_refuse(&t, error);
    memcpy(slots, t.end.slots, eq->count * sizeof *slots);
    return check_faults(&t, error);
}
