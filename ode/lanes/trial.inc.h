/* A trial of one island in some strips. It is that of step_adaptively() in ode/methods/stepper.c, with a flag
 * for each of its branches; where it is rejected, the next pass tries again. This file is pasted into
 * kernels. */
#pragma once

#include "ode/lanes/strips.inc.h"

/* Statistics. */

/* Takes in the present step, up to now. */
UNROLLED void record(unsigned terms, const island_code *self, const orr_lane_frame *frame, VECTOR *strip,
                     MASK wanted) {
    const VECTOR *island = strip + self->row, now = strip[ORR_LANE_NOW];
    VECTOR from = HIGHER(island[ORR_ISLAND_START], strip[ORR_LANE_SINCE]), duration = now - from;
    wanted = BOTH(wanted, duration > 0);
    if (!ANY(wanted))
        return;
    MASK partial = BOTH(wanted, EITHER(from != island[ORR_ISLAND_START], now != island[ORR_ISLAND_END]));
    EACH_VARIABLE(v, strip, self) {
        if (!v_slot->recorded)
            continue;
        VECTOR c[ORR_CURVE_TERMS];
        EVERY(unsigned j = 0; j < terms; j++)
            c[j] = v[ORR_VARIABLE_CURVE + j];
        if (ANY(partial))
            cut_out(c, terms, PICK(partial, fraction_at(island, from), SPLAT(0.0)),
                    PICK(partial, duration * island[ORR_ISLAND_PER_TIME], SPLAT(1.0)));
        MASK wavy = add_to_path(v + ORR_VARIABLE_PATH, c, terms, duration, wanted);
        if (SELDOM(wavy)) {
            VECTOR copy[ORR_CURVE_TERMS]; /* so that the curve itself can stay in registers */
            EVERY(unsigned j = 0; j < terms; j++)
                copy[j] = c[j];
            VECTOR where = PICK(wavy, SPLAT(1.0), SPLAT(0.0));
            frame->search((double *)(v + ORR_VARIABLE_PATH), (double *)copy, terms, (double *)&where, WIDTH);
        }
    }
}

/* Trials. */

/* Works out the rates at the variables' points, at a share of the trial's step. */
UNROLLED void evaluate(const island_code *self, const strip_list *strips, double node) {
    if (self->timed)
        EACH_OF(strip, strips)
            strip[ORR_LANE_TIME] =
                node ? strip[ORR_LANE_NOW] + node * strip[ORR_TRIAL_STEP] : strip[ORR_LANE_NOW];
    self->evaluate(self, strips);
}

UNROLLED VECTOR absolute_of(const VECTOR *v) {
    return v[ORR_VARIABLE_FLOOR] + v[ORR_VARIABLE_SHARE] * v[ORR_VARIABLE_PEAK];
}

/* The rates of the stage before `from` are the latest that were worked out. Those of the last stage are left
 * there too. */
UNROLLED void take_stages(const tableau *pair, const island_code *self, const strip_list *strips,
                          unsigned from, unsigned to) {
    EVERY(unsigned stage = from; stage < to; stage++) {
        EACH_OF(strip, strips) {
            VECTOR step = strip[ORR_TRIAL_STEP];
            EACH_VARIABLE(v, strip, self) {
                if (stage > 1)
                    v[ORR_VARIABLE_STAGES + stage - 1] = v[ORR_VARIABLE_RATE];
                if (stage == order_8.last) /* for add_distances() */
                    v[ORR_VARIABLE_WEIGHT] = v[ORR_POINT];
                v[ORR_POINT] =
                    stage_point(pair, stage, v[ORR_VARIABLE_START], step, v + ORR_VARIABLE_STAGES, 1);
            }
        }
        evaluate(self, strips, pair->node[stage]);
    }
}

UNROLLED VECTOR weight_of(const VECTOR *v, VECTOR rtol) {
    return 1 / tolerance_of(absolute_of(v), rtol, v[ORR_VARIABLE_START], v[ORR_POINT]);
}

UNROLLED void try_order_4(const island_code *self, const strip_list *strips) {
    take_stages(&order_4, self, strips, 1, order_4.stages);
    EACH_OF(strip, strips) {
        VECTOR step = strip[ORR_TRIAL_STEP], rtol = strip[self->row + ORR_ISLAND_RTOL], error = SPLAT(0.0);
        EACH_VARIABLE(v, strip, self) {
            VECTOR *k = v + ORR_VARIABLE_STAGES, weight = weight_of(v, rtol);
            k[order_4.last] = v[ORR_VARIABLE_RATE];
            error = worse(error, pair_error(&order_4, step, weight, k, 1));
            error = worse(error, pair_curve(&order_4, v[ORR_VARIABLE_START], step, weight, k, 1,
                                            v + ORR_VARIABLE_TRIAL));
        }
        strip[ORR_TRIAL_ERROR] = error;
    }
}

/* Lanes whose cheap trial passed keep its curve. */
UNROLLED void keep_long_curve(VECTOR *v, const VECTOR *c, MASK cheap) {
    VECTOR *trial = v + ORR_VARIABLE_TRIAL;
    EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
        trial[j] = PICK(cheap, j < ORR_CUBIC_TERMS ? trial[j] : SPLAT(0.0), c[j]);
}

UNROLLED void try_order_8(const island_code *self, const strip_list *strips) {
    take_stages(&order_8, self, strips, 1, order_8.last + 1);
    EACH_OF(strip, strips) {
        VECTOR step = strip[ORR_TRIAL_STEP], rtol = strip[self->row + ORR_ISLAND_RTOL], error = SPLAT(0.0);
        VECTOR distances[2] = {error, error};
        EACH_VARIABLE(v, strip, self) {
            VECTOR *k = v + ORR_VARIABLE_STAGES, apart = v[ORR_POINT] - v[ORR_VARIABLE_WEIGHT];
            VECTOR weight = v[ORR_VARIABLE_WEIGHT] = weight_of(v, rtol);
            k[order_8.last] = v[ORR_VARIABLE_RATE];
            error = worse(error, pair_error(&order_8, step, weight, k, 1));
            add_distances(distances, apart, weight, k, 1);
        }
        strip[ORR_TRIAL_ERROR] = error;
        strip[ORR_TRIAL_STIFFNESS] = stiffness_of(distances, step);
    }
    take_stages(&order_8, self, strips, order_8.last + 1, order_8.stages);
    EACH_OF(strip, strips) {
        VECTOR error = strip[ORR_TRIAL_ERROR], c[ORR_CURVE_TERMS];
        MASK cheap = IS(strip[ORR_TRIAL_CHEAP]);
        EACH_VARIABLE(v, strip, self) {
            v[ORR_VARIABLE_STAGES + order_8.stages - 1] = v[ORR_VARIABLE_RATE];
            error = worse(error, pair_curve(&order_8, v[ORR_VARIABLE_START], strip[ORR_TRIAL_STEP],
                                            v[ORR_VARIABLE_WEIGHT], v + ORR_VARIABLE_STAGES, 1, c));
            keep_long_curve(v, c, cheap);
        }
        SET(strip[ORR_TRIAL_ERROR], strip[ORR_TRIAL_ERROR] <= 1, error);
    }
}

UNROLLED void try_fit(const fit *nodes, const island_code *self, const strip_list *strips) {
    for (unsigned point = 1; point <= trace_points(nodes); point++) {
        evaluate(self, strips, trace_node(nodes, point));
        EACH_OF(strip, strips)
            EACH_VARIABLE(v, strip, self)
                v[ORR_VARIABLE_STAGES + point] = v[ORR_VARIABLE_RATE];
    }
    EACH_OF(strip, strips) {
        VECTOR error = SPLAT(0.0), rtol = strip[self->row + ORR_ISLAND_RTOL], c[ORR_CURVE_TERMS];
        EACH_VARIABLE(v, strip, self) {
            VECTOR *curve = nodes == &fit_3 ? v + ORR_VARIABLE_TRIAL : c;
            error = worse(error, trace_curve(nodes, absolute_of(v), rtol, v + ORR_VARIABLE_STAGES, 1, curve));
            if (curve == c)
                keep_long_curve(v, c, IS(strip[ORR_TRIAL_CHEAP]));
        }
        strip[ORR_TRIAL_ERROR] = error;
        strip[ORR_TRIAL_STIFFNESS] = SPLAT(0.0);
    }
}

UNROLLED void try_high_order(const island_code *self, const strip_list *strips) {
    if (self->algebraic)
        try_fit(&fit_7, self, strips);
    else
        try_order_8(self, strips);
}

/* Planning a trial. */

UNROLLED void take_start(unsigned terms, const island_code *self, VECTOR *strip) {
    VECTOR fraction = fraction_at(strip + self->row, strip[ORR_LANE_NOW]);
    EACH_VARIABLE(v, strip, self)
        v[ORR_POINT] = v[ORR_VARIABLE_START] = without_dust(
            terms == 1 ? v[ORR_VARIABLE_CURVE] : value_in(terms, v, fraction), v[ORR_VARIABLE_PEAK]);
}

/* For the lanes in which the island is behind, and all that it reads is not. Returns whether there are any.
 */
UNROLLED bool plan_trial(const island_code *self, VECTOR *strip, double dt) {
    VECTOR *island = strip + self->row, now = strip[ORR_LANE_NOW];
    step_limit limit = {ENDLESS};
    self->find_limit(self, strip, &limit);
    MASK wanted = BOTH(IS(strip[ORR_LANE_GOING]), BOTH(island[ORR_ISLAND_END] <= now, limit.end > now));
    wanted = UNLESS(wanted, IS(strip[ORR_LANE_STUCK]));
    strip[ORR_TRIAL_WANTED] = TRUTH(wanted);
    if (!ANY(wanted) || self->constant)
        return ANY(wanted);
    MASK again = island[ORR_ISLAND_RETRY] > 0;
    VECTOR natural = PICK(again, island[ORR_ISLAND_RETRY], island[ORR_ISLAND_NATURAL]), end = now + natural;
    VECTOR shortest = self->algebraic ? HIGHER(shortest_step(now), limit.grain) : shortest_step(now);
    VECTOR latest = latest_end(now, island[ORR_ISLAND_CUT_AT], island + ORR_ISLAND_LIFE,
                               island[ORR_ISLAND_MAX_STEP], island[ORR_ISLAND_PERIOD], dt);
    latest = LOWER(latest, LOWER(island[ORR_ISLAND_LIMIT], limit.end));
    MASK held_back = latest < end;
    end = LOWER(end, latest);
    MASK plain = BOTH(BOTH(LOWER(natural, end - now) > 4 * shortest, island[ORR_ISLAND_FLOORS_LEFT] != 1),
                      now < ORR_END_OF_TIME);
    if (SELDOM(UNLESS(wanted, plain))) {
        RAISE(strip[ORR_LANE_STUCK], UNLESS(wanted, plain));
        strip[ORR_TRIAL_WANTED] = TRUTH(wanted = BOTH(wanted, plain));
    }
    VECTOR patience = island[ORR_ISLAND_PATIENCE];
    strip[ORR_TRIAL_HELD_BACK] = TRUTH(held_back);
    strip[ORR_TRIAL_CHEAP] = TRUTH(BOTH(BOTH(wanted, held_back), patience == 0));
    strip[ORR_TRIAL_END] = end;
    strip[ORR_TRIAL_STEP] = PICK(wanted, end - now, SPLAT(0.0));
    SET(island[ORR_ISLAND_NEXT_PATIENCE], UNLESS(wanted, again),
        PICK(held_back, HIGHER(patience - 1, SPLAT(0.0)), patience));
    if (self->algebraic)
        return true;
    if (ANY(BOTH(wanted, island[ORR_ISLAND_PER_TIME] != 0)))
        WITH_TERMS(island, take_start, self, strip);
    else
        take_start(1, self, strip);
    return true;
}

/* Keeps the first stage, and gives up where the numbers are too large for a step. */
UNROLLED void take_first_stage(const island_code *self, VECTOR *strip) {
    MASK wanted = IS(strip[ORR_TRIAL_WANTED]);
    VECTOR size = SPLAT(0.0);
    EACH_VARIABLE(v, strip, self) {
        v[ORR_VARIABLE_STAGES] = v[ORR_VARIABLE_RATE];
        size += self->algebraic ? SIZE(v[ORR_VARIABLE_RATE])
                                : SIZE(v[ORR_VARIABLE_RATE]) + SIZE(v[ORR_VARIABLE_START]);
    }
    MASK wild = UNLESS(wanted, size < ORR_LARGEST);
    if (SELDOM(wild)) {
        RAISE(strip[ORR_LANE_STUCK], wild);
        strip[ORR_TRIAL_WANTED] = TRUTH(wanted = UNLESS(wanted, wild));
    }
    EACH_VARIABLE(v, strip, self)
        SET(v[ORR_VARIABLE_PEAK], wanted,
            HIGHER(SIZE(v[self->algebraic ? ORR_VARIABLE_RATE : ORR_VARIABLE_START]), v[ORR_VARIABLE_PEAK]));
}

/* Judging a trial. */

UNROLLED MASK is_long(const VECTOR *strip) {
    return UNLESS(IS(strip[ORR_TRIAL_WANTED]), IS(strip[ORR_TRIAL_CHEAP]));
}

UNROLLED void judge_cheap(VECTOR *island, VECTOR *strip) {
    MASK failed = UNLESS(IS(strip[ORR_TRIAL_CHEAP]), strip[ORR_TRIAL_ERROR] <= low_order_error);
    if (!ANY(failed))
        return;
    SET(island[ORR_ISLAND_NEXT_PATIENCE], failed, SPLAT((double)PATIENCE));
    strip[ORR_TRIAL_CHEAP] = TRUTH(UNLESS(IS(strip[ORR_TRIAL_CHEAP]), failed));
}

UNROLLED VECTOR growth_of(const VECTOR *island, const VECTOR *strip) {
    return stable_growth(growth_for(strip[ORR_TRIAL_ERROR]), strip[ORR_TRIAL_STIFFNESS],
                         strip[ORR_LANE_NOW] - island[ORR_ISLAND_CUT_AT], island + ORR_ISLAND_LIFE);
}

UNROLLED VECTOR votes_of(const VECTOR *island, const VECTOR *strip) {
    VECTOR stiffness =
        stiffness_to_vote_on(strip[ORR_TRIAL_STIFFNESS], strip[ORR_TRIAL_STEP],
                             strip[ORR_LANE_NOW] - island[ORR_ISLAND_CUT_AT], island + ORR_ISLAND_LIFE);
    return votes_after(island[ORR_ISLAND_VOTES], stiffness > stiff_above);
}

/* A rejection that calls for floors, a step that may be crawling and a change of method are for the stepper.
 */
UNROLLED MASK judge_long(VECTOR *island, VECTOR *strip) {
    VECTOR error = strip[ORR_TRIAL_ERROR], step = strip[ORR_TRIAL_STEP];
    MASK wanted = is_long(strip), again = island[ORR_ISLAND_RETRY] > 0;
    MASK crawls = BOTH(again, step < crawling_step * (strip[ORR_LANE_NOW] - island[ORR_ISLAND_CUT_AT]));
    MASK turns = votes_of(island, strip) >= (double)VOTES;
    MASK passed = UNLESS(BOTH(wanted, error <= 1), EITHER(crawls, turns));
    VECTOR next = step * growth_of(island, strip);
    MASK rejected = UNLESS(BOTH(wanted, BOTH(error > 1, error < ENDLESS)),
                           EITHER(again, has_dwindled(next, island[ORR_ISLAND_LONGEST])));
    RAISE(strip[ORR_LANE_STUCK], UNLESS(wanted, EITHER(passed, rejected)));
    SET(island[ORR_ISLAND_RETRY], rejected, next);
    return passed;
}

UNROLLED void learn_from_long(VECTOR *island, const VECTOR *strip, MASK passed) {
    VECTOR step = strip[ORR_TRIAL_STEP], growth = growth_of(island, strip), next = step * growth;
    MASK again = island[ORR_ISLAND_RETRY] > 0,
         curbed = EITHER(again, island[ORR_ISLAND_NATURAL] == island[ORR_ISLAND_OPENING]);
    SET(next, again, LOWER(next, step));
    SET(island[ORR_ISLAND_NATURAL], passed,
        next_natural(island[ORR_ISLAND_NATURAL], next, growth, IS(strip[ORR_TRIAL_HELD_BACK])));
    SET(island[ORR_ISLAND_OPENING], BOTH(passed, strip[ORR_LANE_NOW] == island[ORR_ISLAND_CUT_AT]),
        next_opening(island[ORR_ISLAND_NATURAL], growth, curbed));
    SET(island[ORR_ISLAND_VOTES], passed, votes_of(island, strip));
    SET(island[ORR_ISLAND_LONGEST], passed, HIGHER(island[ORR_ISLAND_LONGEST], step));
    SET(island[ORR_ISLAND_RETRY], passed, SPLAT(0.0));
}

/* Takes the lanes whose trials have passed so far. A leap is for the stepper. */
UNROLLED void finish_trial(unsigned terms, const island_code *self, VECTOR *strip, MASK passed) {
    const VECTOR *island = strip + self->row;
    MASK bold = BOTH(passed, is_bold(strip[ORR_TRIAL_STEP], strip[ORR_LANE_NOW], island[ORR_ISLAND_CUT_AT]));
    if (!self->algebraic && ANY(bold)) {
        MASK leapt = UNLESS(bold, bold);
        EACH_VARIABLE(v, strip, self)
            leapt = EITHER(
                leapt, leaps(v + ORR_VARIABLE_TRIAL, terms, v[ORR_VARIABLE_TRIAL + 1], v[ORR_VARIABLE_PEAK]));
        RAISE(strip[ORR_LANE_STUCK], BOTH(bold, leapt));
        passed = UNLESS(passed, BOTH(bold, leapt));
    }
    strip[ORR_TRIAL_PASSED] = TRUTH(passed);
    EACH_VARIABLE(v, strip, self) {
        if (!v_slot->enclosed)
            continue;
        VECTOR centre, radius;
        enclose(v + ORR_VARIABLE_TRIAL, terms, &centre, &radius);
        SET(v[ORR_CENTRE], passed, centre);
        SET(v[ORR_RADIUS], passed, radius);
    }
    if (self->timed)
        enclose_time(strip, strip[ORR_TRIAL_END]);
}

/* Accepting a trial. */

UNROLLED void take_curves(unsigned terms, unsigned written, const island_code *self, VECTOR *strip,
                          MASK passed) {
    EACH_VARIABLE(v, strip, self)
        EVERY(unsigned j = 0; j < written; j++)
            SET(v[ORR_VARIABLE_CURVE + j], passed, j < terms ? v[ORR_VARIABLE_TRIAL + j] : SPLAT(0.0));
}

UNROLLED void accept(const island_code *self, const orr_lane_frame *frame, VECTOR *strip) {
    VECTOR *island = strip + self->row, now = strip[ORR_LANE_NOW], end = strip[ORR_TRIAL_END];
    MASK passed = IS(strip[ORR_TRIAL_PASSED]), long_passed = BOTH(passed, is_long(strip));
    WITH_TERMS(island, record, self, frame, strip, passed);
    if (ANY(long_passed)) {
        take_curves(ORR_CURVE_TERMS, ORR_CURVE_TERMS, self, strip, passed);
        learn_from_long(island, strip, long_passed);
    } else if (ANY(BOTH(passed, IS(island[ORR_ISLAND_LONG])))) {
        take_curves(ORR_CUBIC_TERMS, ORR_CURVE_TERMS, self, strip, passed);
    } else {
        take_curves(ORR_CUBIC_TERMS, ORR_CUBIC_TERMS, self, strip, passed);
    }
    island[ORR_ISLAND_LONG] = TRUTH(EITHER(UNLESS(IS(island[ORR_ISLAND_LONG]), passed), long_passed));
    SET(island[ORR_ISLAND_START], passed, now);
    SET(island[ORR_ISLAND_END], passed, end);
    SET(island[ORR_ISLAND_PER_TIME], passed, 1 / (end - now));
    SET(island[ORR_ISLAND_PATIENCE], passed, island[ORR_ISLAND_NEXT_PATIENCE]);
    SET(island[ORR_ISLAND_FLOORS_LEFT], passed, HIGHER(island[ORR_ISLAND_FLOORS_LEFT] - 1, SPLAT(0.0)));
    if (!self->algebraic)
        SET(strip[ORR_LANE_STEPS], passed, strip[ORR_LANE_STEPS] + 1);
    self->stir_guards(self, strip, passed);
}

/* It was cut, and holds its new values until it is cut again. */
UNROLLED void accept_constants(const island_code *self, VECTOR *strip) {
    MASK wanted = IS(strip[ORR_TRIAL_WANTED]);
    EACH_VARIABLE(v, strip, self)
        SET(v[ORR_VARIABLE_CURVE], wanted, v[ORR_VARIABLE_RATE]);
    SET(strip[self->row + ORR_ISLAND_END], wanted, ENDLESS);
}

/* After plan_trial(). */
UNROLLED void take_trial(const island_code *self, const strip_list *strips) {
    strip_list cheap = {strips->frame}, dear = {strips->frame};
    evaluate(self, strips, 0);
    if (self->constant) {
        EACH_OF(strip, strips)
            accept_constants(self, strip);
        return;
    }
    EACH_OF(strip, strips) {
        take_first_stage(self, strip);
        if (ANY(IS(strip[ORR_TRIAL_CHEAP])))
            cheap.at[cheap.count++] = strip;
    }
    if (cheap.count && self->algebraic)
        try_fit(&fit_3, self, &cheap);
    else if (cheap.count)
        try_order_4(self, &cheap);
    EACH_OF(strip, strips) {
        judge_cheap(strip + self->row, strip);
        if (ANY(is_long(strip)))
            dear.at[dear.count++] = strip;
    }
    if (dear.count)
        self->try_long(self, &dear);
    EACH_OF(strip, strips) {
        MASK passed = BOTH(IS(strip[ORR_TRIAL_WANTED]), IS(strip[ORR_TRIAL_CHEAP]));
        if (BATCH == 1 ? dear.count : (size_t)ANY(is_long(strip)))
            finish_trial(ORR_CURVE_TERMS, self, strip, EITHER(passed, judge_long(strip + self->row, strip)));
        else
            finish_trial(ORR_CUBIC_TERMS, self, strip, passed);
    }
    self->check_sweeps(self, strips);
    EACH_OF(strip, strips)
        accept(self, strips->frame, strip);
}

UNROLLED void step_island(const island_code *self, const strip_list *batch) {
    strip_list strips = {batch->frame};
    EACH_OF(strip, batch)
        if (plan_trial(self, strip, batch->frame->dt))
            strips.at[strips.count++] = strip;
    if (strips.count)
        take_trial(self, &strips);
}

/* Cutting. */

UNROLLED void cut_curves(unsigned terms, const island_code *self, const orr_lane_frame *frame, VECTOR *strip,
                         MASK wanted) {
    VECTOR fraction = fraction_at(strip + self->row, strip[ORR_LANE_NOW]);
    record(terms, self, frame, strip, wanted);
    EACH_VARIABLE(v, strip, self)
        SET(v[ORR_VARIABLE_CURVE], wanted, value_in(terms, v, fraction));
}

/* Where a signal that it reads has changed, or an island that it reads is cut. Returns whether it was
 * anywhere. */
UNROLLED bool cut_island(const island_code *self, const orr_lane_frame *frame, VECTOR *strip) {
    VECTOR *island = strip + self->row, now = strip[ORR_LANE_NOW];
    MASK wanted = BOTH(self->is_disturbed(self, strip), island[ORR_ISLAND_START] != island[ORR_ISLAND_END]);
    wanted = UNLESS(BOTH(wanted, IS(strip[ORR_LANE_LOADED])), IS(strip[ORR_LANE_STUCK]));
    if (!ANY(wanted))
        return false;
    WITH_TERMS(island, cut_curves, self, frame, strip, wanted);
    note_cut(island + ORR_ISLAND_LIFE, island + ORR_ISLAND_CUT_AT, now, wanted);
    SET(island[ORR_ISLAND_NATURAL], wanted,
        natural_after_cut(island[ORR_ISLAND_NATURAL], island[ORR_ISLAND_OPENING]));
    SET(island[ORR_ISLAND_START], wanted, now);
    SET(island[ORR_ISLAND_END], wanted, now);
    SET(island[ORR_ISLAND_PER_TIME], wanted, SPLAT(0.0));
    SET(strip[ORR_LANE_KNOWN], wanted, now);
    return true;
}
