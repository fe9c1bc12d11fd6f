/* The steps of a set of lanes, for one WIDTH. They are those of step_adaptively() in ode/stepper.c, with a
 * flag for each of its branches. A pass gives each lane that is behind one trial; where that is rejected, the
 * next pass tries again. */
#include "ode/lanes/layout.h"

#include "ode/formulas.h"
#include "ode/lanes/interpret.h"

enum { MOST_PASSES = 1 << 10 };                               /* between returns */
static const double widest_radius = 0.375 * ORR_WIDEST_SWEEP; /* of a phase, with room to spare */

#define FLAG(row, wanted, value) ((row) = TRUTH(EITHER(UNLESS(IS(row), wanted), BOTH(wanted, value))))
#define RAISE(row, wanted) ((row) = TRUTH(EITHER(IS(row), wanted)))
#define SET(row, wanted, value) ((row) = PICK(wanted, value, row))
#define EACH_VARIABLE(v, strip, self)                                                                        \
    for (const orr_variable_slot *v##_slot = (self)->variables; v##_slot < (self)->variables_end;            \
         v##_slot++)                                                                                         \
        for (VECTOR *v = (strip) + v##_slot->row, *v##_once = v; v##_once; v##_once = NULL)
/* Calls a function whose first argument is the number of terms that count. */
#define WITH_TERMS(island, function, ...)                                                                    \
    (ANY(IS((island)[ORR_ISLAND_LONG])) ? function(ORR_CURVE_TERMS, __VA_ARGS__)                             \
                                        : function(ORR_CUBIC_TERMS, __VA_ARGS__))

/* An island, as far as it is in use in some strips. */
typedef struct {
    const orr_island_slot *slot;
    orr_slot *const *parts, *const *parts_end;
    const orr_variable_slot *variables, *variables_end;
} island_view;

UNROLLED island_view view_of(const orr_island_slot *slot, uint32_t parts) {
    const orr_slot *last = slot->parts.at[parts - 1];
    return (island_view){slot, slot->parts.at, slot->parts.at + parts, slot->variables.at,
                         slot->variables.at + last->first + last->count};
}

UNROLLED VECTOR *strip_at(const orr_lanes *lanes, size_t strip) {
    return (VECTOR *)lanes->rows + strip * lanes->capacity;
}

UNROLLED VECTOR fraction_at(const VECTOR *island, VECTOR time) {
    return (time - island[ORR_ISLAND_START]) * island[ORR_ISLAND_PER_TIME];
}

UNROLLED VECTOR value_in(unsigned terms, const VECTOR *v, VECTOR fraction) {
    return curve_at(v + ORR_VARIABLE_CURVE, terms, fraction);
}

/* Statistics. */

static G_GNUC_NO_INLINE void search_columns(VECTOR *path, const VECTOR *c, unsigned terms, VECTOR wanted) {
    for (int column = 0; column < WIDTH; column++) {
        if (AT(wanted, column) == 0)
            continue;
        orr_curve curve = {{0}};
        for (unsigned j = 0; j < terms; j++)
            curve.term[j] = AT(c[j], column);
        orr_interval range = orr_curve_range(&curve);
        AT(path[ORR_PATH_MIN], column) = MIN(range.lo, AT(path[ORR_PATH_MIN], column));
        AT(path[ORR_PATH_MAX], column) = MAX(range.hi, AT(path[ORR_PATH_MAX], column));
    }
}

/* Takes in the present step, up to now. */
UNROLLED void record(unsigned terms, const island_view *self, VECTOR *strip, MASK wanted) {
    const VECTOR *island = strip + self->slot->row, now = strip[ORR_LANE_NOW];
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
        if (ORR_UNLIKELY(ANY(wavy))) {
            VECTOR copy[ORR_CURVE_TERMS]; /* so that the curve itself can stay in registers */
            EVERY(unsigned j = 0; j < terms; j++)
            copy[j] = c[j];
            search_columns(v + ORR_VARIABLE_PATH, copy, terms, PICK(wavy, SPLAT(1.0), SPLAT(0.0)));
        }
    }
}

/* Trials. */

/* Works out the rates at the variables' points, at a share of the trial's step. */
UNROLLED void evaluate(const island_view *self, const strip_list *strips, double node) {
    EACH_STRIP(strip, strips)
    strip[ORR_LANE_TIME] = node ? strip[ORR_LANE_NOW] + node * strip[ORR_TRIAL_STEP] : strip[ORR_LANE_NOW];
    for (orr_slot *const *part = self->parts; part < self->parts_end; part++) {
        ORR_EACH(source, &(*part)->sources) {
            EACH_STRIP(strip, strips) {
                const VECTOR *island = strip + source->island->row;
                strip[source->row + ORR_POINT] = WITH_TERMS(island, value_in, strip + source->row,
                                                            fraction_at(island, strip[ORR_LANE_TIME]));
            }
        }
        run(&(*part)->rates, strips);
    }
}

UNROLLED VECTOR absolute_of(const VECTOR *v) {
    return v[ORR_VARIABLE_FLOOR] + v[ORR_VARIABLE_SHARE] * v[ORR_VARIABLE_PEAK];
}

/* The rates of the stage before `from` are the latest that were worked out. Those of the last stage are left
 * there too. */
UNROLLED void take_stages(const tableau *pair, const island_view *self, const strip_list *strips,
                          unsigned from, unsigned to) {
    EVERY(unsigned stage = from; stage < to; stage++) {
        EACH_STRIP(strip, strips) {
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

UNROLLED void try_order_4(const island_view *self, const strip_list *strips) {
    take_stages(&order_4, self, strips, 1, order_4.stages);
    EACH_STRIP(strip, strips) {
        VECTOR step = strip[ORR_TRIAL_STEP], rtol = strip[self->slot->row + ORR_ISLAND_RTOL],
               error = SPLAT(0.0);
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

static G_GNUC_NO_INLINE void try_order_8(const island_view *self, const strip_list *strips) {
    take_stages(&order_8, self, strips, 1, order_8.last + 1);
    EACH_STRIP(strip, strips) {
        VECTOR step = strip[ORR_TRIAL_STEP], rtol = strip[self->slot->row + ORR_ISLAND_RTOL],
               error = SPLAT(0.0);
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
    EACH_STRIP(strip, strips) {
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

UNROLLED void try_fit(const fit *nodes, const island_view *self, const strip_list *strips) {
    for (unsigned point = 1; point <= trace_points(nodes); point++) {
        evaluate(self, strips, trace_node(nodes, point));
        EACH_STRIP(strip, strips)
        EACH_VARIABLE(v, strip, self)
        v[ORR_VARIABLE_STAGES + point] = v[ORR_VARIABLE_RATE];
    }
    EACH_STRIP(strip, strips) {
        VECTOR error = SPLAT(0.0), rtol = strip[self->slot->row + ORR_ISLAND_RTOL], c[ORR_CURVE_TERMS];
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

static G_GNUC_NO_INLINE void try_long_fit(const island_view *self, const strip_list *strips) {
    try_fit(&fit_7, self, strips);
}

/* Planning a trial. */

/* The lanes in which the island is behind, and all that it reads is not. Gives the limit of their steps. */
UNROLLED MASK find_ready(const island_view *self, VECTOR *strip, VECTOR *limit, VECTOR *grain) {
    const VECTOR *island = strip + self->slot->row, now = strip[ORR_LANE_NOW];
    MASK ready =
        UNLESS(BOTH(IS(strip[ORR_LANE_GOING]), island[ORR_ISLAND_END] <= now), IS(strip[ORR_LANE_STUCK]));
    *limit = SPLAT(INFINITY);
    *grain = SPLAT(0.0);
    for (orr_slot *const *part = self->parts; part < self->parts_end; part++) {
        ORR_EACH(each, &(*part)->sources) {
            const VECTOR *source = strip + each->island->row;
            MASK sooner = BOTH(IS(strip[(*part)->row + ORR_SLOT_ACTIVE]), source[ORR_ISLAND_END] < *limit);
            SET(*limit, sooner, source[ORR_ISLAND_END]);
            if (self->slot->algebraic)
                SET(*grain, sooner, (source[ORR_ISLAND_END] - source[ORR_ISLAND_START]) * (1.0 / ORR_GRAINS));
        }
    }
    ready = BOTH(ready, *limit > now);
    *limit = LOWER(island[ORR_ISLAND_LIMIT], *limit);
    return ready;
}

UNROLLED void take_start(unsigned terms, const island_view *self, VECTOR *strip) {
    VECTOR fraction = fraction_at(strip + self->slot->row, strip[ORR_LANE_NOW]);
    EACH_VARIABLE(v, strip, self)
    v[ORR_POINT] = v[ORR_VARIABLE_START] = value_in(terms, v, fraction);
}

/* Returns whether any lane is to try a step. */
UNROLLED bool plan_trial(const island_view *self, VECTOR *strip, double dt) {
    VECTOR *island = strip + self->slot->row, now = strip[ORR_LANE_NOW], limit, grain;
    MASK wanted = find_ready(self, strip, &limit, &grain);
    strip[ORR_TRIAL_WANTED] = TRUTH(wanted);
    if (!ANY(wanted) || self->slot->constant)
        return ANY(wanted);
    MASK again = island[ORR_ISLAND_RETRY] > 0;
    VECTOR natural = PICK(again, island[ORR_ISLAND_RETRY], island[ORR_ISLAND_NATURAL]),
           patience = island[ORR_ISLAND_PATIENCE];
    VECTOR shortest = HIGHER(shortest_step(now), grain), end = now + natural;
    VECTOR latest = LOWER(latest_end(now, island[ORR_ISLAND_CUT_AT], island + ORR_ISLAND_LIFE,
                                     island[ORR_ISLAND_MAX_STEP], island[ORR_ISLAND_PERIOD], dt),
                          limit);
    MASK held_back = latest < end;
    end = LOWER(end, latest);
    MASK plain = BOTH(BOTH(LOWER(natural, end - now) > 4 * shortest, island[ORR_ISLAND_FLOORS_LEFT] != 1),
                      now < ORR_END_OF_TIME);
    RAISE(strip[ORR_LANE_STUCK], UNLESS(wanted, plain));
    wanted = BOTH(wanted, plain);
    strip[ORR_TRIAL_WANTED] = TRUTH(wanted);
    strip[ORR_TRIAL_HELD_BACK] = TRUTH(held_back);
    strip[ORR_TRIAL_CHEAP] = TRUTH(BOTH(BOTH(wanted, held_back), patience == 0));
    strip[ORR_TRIAL_END] = end;
    strip[ORR_TRIAL_STEP] = PICK(wanted, end - now, SPLAT(0.0));
    SET(island[ORR_ISLAND_NEXT_PATIENCE], UNLESS(wanted, again),
        PICK(held_back, HIGHER(patience - 1, SPLAT(0.0)), patience));
    if (!self->slot->algebraic)
        WITH_TERMS(island, take_start, self, strip);
    return ANY(wanted);
}

/* Keeps the first stage, and gives up where the numbers are too large for a step. */
UNROLLED void take_first_stage(const island_view *self, VECTOR *strip) {
    MASK wanted = IS(strip[ORR_TRIAL_WANTED]);
    VECTOR size = SPLAT(0.0);
    EACH_VARIABLE(v, strip, self) {
        VECTOR rate = v[ORR_VARIABLE_STAGES] = v[ORR_VARIABLE_RATE];
        VECTOR value = self->slot->algebraic ? rate : v[ORR_VARIABLE_START];
        size += SIZE(value) + SIZE(rate);
        SET(v[ORR_VARIABLE_PEAK], wanted, raised(v[ORR_VARIABLE_PEAK], value));
    }
    MASK wild = UNLESS(wanted, size < ORR_LARGEST);
    if (ORR_UNLIKELY(ANY(wild))) {
        RAISE(strip[ORR_LANE_STUCK], wild);
        strip[ORR_TRIAL_WANTED] = TRUTH(UNLESS(wanted, wild));
    }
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

/* A rejection that calls for floors, a step that may be crawling and a change of method are for the stepper.
 */
UNROLLED MASK judge_long(VECTOR *island, VECTOR *strip) {
    VECTOR error = strip[ORR_TRIAL_ERROR], step = strip[ORR_TRIAL_STEP];
    MASK wanted = is_long(strip), again = island[ORR_ISLAND_RETRY] > 0;
    MASK crawls = BOTH(again, step < crawling_step * (strip[ORR_LANE_NOW] - island[ORR_ISLAND_CUT_AT]));
    MASK turns =
        votes_after(island[ORR_ISLAND_VOTES], strip[ORR_TRIAL_STIFFNESS] > stiff_above) >= (double)VOTES;
    MASK passed = UNLESS(BOTH(wanted, error <= 1), EITHER(crawls, turns));
    VECTOR next = step * growth_for(error);
    MASK rejected = UNLESS(BOTH(wanted, BOTH(error > 1, error < INFINITY)),
                           EITHER(again, has_dwindled(next, island[ORR_ISLAND_LONGEST])));
    RAISE(strip[ORR_LANE_STUCK], UNLESS(wanted, EITHER(passed, rejected)));
    SET(island[ORR_ISLAND_RETRY], rejected, next);
    return passed;
}

UNROLLED void learn_from_long(VECTOR *island, const VECTOR *strip, MASK passed) {
    VECTOR step = strip[ORR_TRIAL_STEP], growth = growth_for(strip[ORR_TRIAL_ERROR]), next = step * growth;
    SET(next, island[ORR_ISLAND_RETRY] > 0, LOWER(next, step));
    SET(island[ORR_ISLAND_NATURAL], passed,
        next_natural(island[ORR_ISLAND_NATURAL], next, growth, IS(strip[ORR_TRIAL_HELD_BACK])));
    SET(island[ORR_ISLAND_VOTES], passed,
        votes_after(island[ORR_ISLAND_VOTES], strip[ORR_TRIAL_STIFFNESS] > stiff_above));
    SET(island[ORR_ISLAND_LONGEST], passed, HIGHER(island[ORR_ISLAND_LONGEST], step));
    SET(island[ORR_ISLAND_RETRY], passed, SPLAT(0.0));
}

UNROLLED void enclose_time(VECTOR *strip, VECTOR end) {
    VECTOR half = 0.5 * (end - strip[ORR_LANE_NOW]), centre = strip[ORR_LANE_NOW] + half;
    strip[ORR_LANE_TIME + ORR_CENTRE] = centre;
    strip[ORR_LANE_TIME + ORR_RADIUS] = half * (1 + 0x1p-20) + 0x1p-44 * SIZE(centre);
}

UNROLLED void enclose_trial(unsigned terms, const island_view *self, VECTOR *strip, MASK passed) {
    EACH_VARIABLE(v, strip, self) {
        if (!v_slot->enclosed)
            continue;
        VECTOR centre, radius;
        enclose(v + ORR_VARIABLE_TRIAL, terms, &centre, &radius);
        SET(v[ORR_CENTRE], passed, centre);
        SET(v[ORR_RADIUS], passed, radius);
    }
    enclose_time(strip, strip[ORR_TRIAL_END]);
}

/* A step that might pass over a pulse is for the stepper. */
UNROLLED void check_sweeps(const island_view *self, const strip_list *strips) {
    for (orr_slot *const *part = self->parts; part < self->parts_end; part++) {
        if (!(*part)->check.code)
            continue;
        run(&(*part)->check, strips);
        EACH_STRIP(strip, strips) {
            const VECTOR *own = strip + (*part)->row;
            MASK passed = IS(strip[ORR_TRIAL_PASSED]);
            MASK sweeps =
                UNLESS(BOTH(passed, IS(own[ORR_SLOT_ACTIVE])), own[ORR_SLOT_RESULT] <= widest_radius);
            if (ORR_UNLIKELY(ANY(sweeps))) {
                RAISE(strip[ORR_LANE_STUCK], sweeps);
                strip[ORR_TRIAL_PASSED] = TRUTH(UNLESS(passed, sweeps));
            }
        }
    }
}

/* Accepting a trial. */

UNROLLED void take_curves(unsigned terms, unsigned old_terms, const island_view *self, VECTOR *strip,
                          MASK passed) {
    EACH_VARIABLE(v, strip, self)
    EVERY(unsigned j = 0; j < MAX(terms, old_terms); j++)
    SET(v[ORR_VARIABLE_CURVE + j], passed, j < terms ? v[ORR_VARIABLE_TRIAL + j] : SPLAT(0.0));
}

UNROLLED void accept(const island_view *self, VECTOR *strip) {
    VECTOR *island = strip + self->slot->row, now = strip[ORR_LANE_NOW], end = strip[ORR_TRIAL_END];
    MASK passed = IS(strip[ORR_TRIAL_PASSED]), long_passed = BOTH(passed, is_long(strip));
    WITH_TERMS(island, record, self, strip, passed);
    if (ANY(long_passed)) {
        take_curves(ORR_CURVE_TERMS, 0, self, strip, passed);
        learn_from_long(island, strip, long_passed);
    } else if (ANY(BOTH(passed, IS(island[ORR_ISLAND_LONG])))) {
        take_curves(ORR_CUBIC_TERMS, ORR_CURVE_TERMS, self, strip, passed);
    } else {
        take_curves(ORR_CUBIC_TERMS, 0, self, strip, passed);
    }
    FLAG(island[ORR_ISLAND_LONG], passed, long_passed);
    SET(island[ORR_ISLAND_START], passed, now);
    SET(island[ORR_ISLAND_END], passed, end);
    SET(island[ORR_ISLAND_PER_TIME], passed, 1 / (end - now));
    SET(island[ORR_ISLAND_PATIENCE], passed, island[ORR_ISLAND_NEXT_PATIENCE]);
    SET(island[ORR_ISLAND_FLOORS_LEFT], passed, HIGHER(island[ORR_ISLAND_FLOORS_LEFT] - 1, SPLAT(0.0)));
    if (!self->slot->algebraic)
        SET(strip[ORR_LANE_STEPS], passed, strip[ORR_LANE_STEPS] + 1);
    ORR_EACH(guard, &self->slot->readers)
        RAISE(strip[(*guard)->row + ORR_SLOT_UNTESTED],
              BOTH(passed, IS(strip[(*guard)->row + ORR_SLOT_ACTIVE])));
}

/* It was cut, and holds its new values until it is cut again. */
UNROLLED void accept_constants(const island_view *self, VECTOR *strip) {
    MASK wanted = IS(strip[ORR_TRIAL_WANTED]);
    EACH_VARIABLE(v, strip, self)
    SET(v[ORR_VARIABLE_CURVE], wanted, v[ORR_VARIABLE_RATE]);
    SET(strip[self->slot->row + ORR_ISLAND_END], wanted, SPLAT(INFINITY));
}

/* One trial in each lane of a batch in which the island is behind. */
UNROLLED void step_island(const orr_lanes *lanes, const orr_island_slot *slot, size_t first, size_t end) {
    strip_list strips = {0}, cheap = {0}, dear = {0};
    uint32_t parts = 0;
    for (size_t i = first; i < end; i++) {
        if (!slot->strip_parts[i])
            continue;
        island_view own = view_of(slot, slot->strip_parts[i]);
        if (plan_trial(&own, strip_at(lanes, i), lanes->dt)) {
            strips.at[strips.count++] = strip_at(lanes, i);
            parts = MAX(parts, slot->strip_parts[i]);
        }
    }
    if (!strips.count)
        return;
    island_view self = view_of(slot, parts);
    evaluate(&self, &strips, 0);
    EACH_STRIP(strip, &strips) {
        if (slot->constant) {
            accept_constants(&self, strip);
            continue;
        }
        take_first_stage(&self, strip);
        if (ANY(IS(strip[ORR_TRIAL_CHEAP])))
            cheap.at[cheap.count++] = strip;
    }
    if (slot->constant)
        return;
    if (cheap.count && slot->algebraic)
        try_fit(&fit_3, &self, &cheap);
    else if (cheap.count)
        try_order_4(&self, &cheap);
    EACH_STRIP(strip, &strips) {
        judge_cheap(strip + slot->row, strip);
        if (ANY(is_long(strip)))
            dear.at[dear.count++] = strip;
    }
    if (dear.count)
        (slot->algebraic ? try_long_fit : try_order_8)(&self, &dear);
    EACH_STRIP(strip, &strips) {
        MASK passed = BOTH(IS(strip[ORR_TRIAL_WANTED]), IS(strip[ORR_TRIAL_CHEAP]));
        if (ANY(is_long(strip)))
            enclose_trial(ORR_CURVE_TERMS, &self, strip,
                          passed = EITHER(passed, judge_long(strip + slot->row, strip)));
        else
            enclose_trial(ORR_CUBIC_TERMS, &self, strip, passed);
        strip[ORR_TRIAL_PASSED] = TRUTH(passed);
    }
    check_sweeps(&self, &strips);
    EACH_STRIP(strip, &strips)
    accept(&self, strip);
}

/* Guards. */

/* Tests a guard in the lanes that are flagged as wanted, and leaves flagged those in which it may not keep
 * its value. */
UNROLLED void test_guard(const orr_slot *guard, const strip_list *strips) {
    if (guard->law->timed) {
        EACH_STRIP(strip, strips) {
            VECTOR end = SPLAT(INFINITY);
            ORR_EACH(source, &guard->sources)
                end = LOWER(strip[source->island->row + ORR_ISLAND_END], end);
            enclose_time(strip, end);
        }
    }
    run(&guard->check, strips);
    EACH_STRIP(strip, strips) {
        const VECTOR *own = strip + guard->row;
        MASK clear = UNLESS(own[ORR_SLOT_RESULT] == 1, IS(own[ORR_SLOT_PENDING]));
        strip[ORR_TRIAL_WANTED] = TRUTH(UNLESS(IS(strip[ORR_TRIAL_WANTED]), clear));
    }
}

/* Those of the lanes in which every island has stepped. */
UNROLLED void test_guards(const orr_lanes *lanes, size_t first, size_t end) {
    ORR_EACH(guard, &lanes->guards) {
        strip_list strips = {0};
        for (size_t i = first; i < end; i++) {
            VECTOR *strip = strip_at(lanes, i), *untested = strip + (*guard)->row + ORR_SLOT_UNTESTED;
            MASK wanted = BOTH(IS(*untested), IS(strip[ORR_TRIAL_PASSED]));
            if (!ANY(wanted))
                continue;
            strip[ORR_TRIAL_WANTED] = TRUTH(wanted);
            *untested = TRUTH(UNLESS(IS(*untested), wanted));
            strips.at[strips.count++] = strip;
        }
        if (!strips.count)
            continue;
        test_guard(*guard, &strips);
        EACH_STRIP(strip, &strips) {
            RAISE(strip[(*guard)->row + ORR_SLOT_UNTESTED], IS(strip[ORR_TRIAL_WANTED]));
            RAISE(strip[ORR_LANE_STUCK], IS(strip[ORR_TRIAL_WANTED]));
        }
    }
}

/* Advancing. */

UNROLLED void find_known(const orr_lanes *lanes, VECTOR *strip) {
    VECTOR known = SPLAT(INFINITY);
    ORR_EACH(island, &lanes->islands)
        known = LOWER(strip[(*island)->row + ORR_ISLAND_END], known);
    strip[ORR_LANE_KNOWN] = PICK(IS(strip[ORR_LANE_LOADED]), known, SPLAT(INFINITY));
}

UNROLLED void finish_pass(const orr_lanes *lanes, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        VECTOR *strip = strip_at(lanes, i);
        find_known(lanes, strip);
        strip[ORR_TRIAL_PASSED] =
            TRUTH(BOTH(IS(strip[ORR_LANE_LOADED]), strip[ORR_LANE_KNOWN] > strip[ORR_LANE_NOW]));
    }
    test_guards(lanes, first, end);
}

/* Brings the clock of each lane that must step to where it does. Returns whether one that was going has
 * stopped. */
UNROLLED bool begin_pass(const orr_lanes *lanes, size_t first, size_t end, double horizon,
                         orr_lanes_progress *progress) {
    bool stopped = false;
    progress->finished = true;
    for (size_t i = first; i < end; i++) {
        VECTOR *strip = strip_at(lanes, i), known = strip[ORR_LANE_KNOWN];
        MASK going = UNLESS(known < LOWER(strip[ORR_LANE_STOP], SPLAT(horizon)), IS(strip[ORR_LANE_STUCK]));
        stopped |= ANY(UNLESS(IS(strip[ORR_LANE_GOING]), going)) != 0;
        progress->finished &= !ANY(going);
        progress->stuck |= ANY(IS(strip[ORR_LANE_STUCK])) != 0;
        progress->passes += ANY(going) != 0;
        strip[ORR_LANE_GOING] = TRUTH(going);
        SET(strip[ORR_LANE_NOW], going, known);
    }
    return stopped;
}

static orr_lanes_progress advance(orr_lanes *lanes, double horizon, bool eager) {
    orr_lanes_progress progress = {.finished = true};
    bool finished = true;
    for (size_t first = 0; first < lanes->strips; first += ORR_BATCH_STRIPS) {
        size_t end = WIDTH == 1 ? 1 : MIN(first + ORR_BATCH_STRIPS, lanes->strips);
        if (lanes->newcomers)
            finish_pass(lanes, first, end);
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            if ((begin_pass(lanes, first, end, horizon, &progress) && eager && pass) || progress.finished)
                break;
            ORR_EACH(island, &lanes->islands)
                step_island(lanes, *island, first, end);
            finish_pass(lanes, first, end);
            progress.finished = false;
        }
        finished &= progress.finished;
    }
    lanes->newcomers = false;
    progress.finished = finished;
    return progress;
}

/* A plant's tick. */

static void sample(orr_lanes *lanes, const orr_slot *part, uint32_t index, double time, double *row) {
    uint32_t variable = part->island->variables.at[part->first + index].row;
    for (size_t i = 0; i < lanes->strips; i++) {
        const VECTOR *strip = strip_at(lanes, i), *island = strip + part->island->row;
        SET(((VECTOR *)row)[i], IS(strip[ORR_LANE_LOADED]),
            WITH_TERMS(island, value_in, strip + variable, fraction_at(island, SPLAT(time))));
    }
}

UNROLLED MASK has_changed(const VECTOR *strip, const orr_slot *slot) {
    MASK changed = strip[0] < strip[0];
    ORR_EACH(signal, &slot->signals)
        changed = EITHER(changed, IS(strip[*signal + ORR_SIGNAL_CHANGED]));
    return BOTH(changed, IS(strip[slot->row + ORR_SLOT_ACTIVE]));
}

UNROLLED void cut_curves(unsigned terms, const island_view *self, VECTOR *strip, MASK wanted) {
    VECTOR fraction = fraction_at(strip + self->slot->row, strip[ORR_LANE_NOW]);
    record(terms, self, strip, wanted);
    EACH_VARIABLE(v, strip, self)
    SET(v[ORR_VARIABLE_CURVE], wanted, value_in(terms, v, fraction));
}

/* Where a signal that it reads has changed, or an island that it reads is cut. Returns whether it was
 * anywhere. */
UNROLLED bool cut_island(const island_view *self, VECTOR *strip, MASK following) {
    VECTOR *island = strip + self->slot->row, now = strip[ORR_LANE_NOW];
    MASK wanted = now < now;
    for (orr_slot *const *part = self->parts; part < self->parts_end; part++) {
        wanted = EITHER(wanted, has_changed(strip, *part));
        ORR_EACH(each, &(*part)->sources) {
            const VECTOR *source = strip + each->island->row;
            wanted = EITHER(wanted, BOTH(IS(strip[(*part)->row + ORR_SLOT_ACTIVE]),
                                         source[ORR_ISLAND_START] == source[ORR_ISLAND_END]));
        }
    }
    wanted = BOTH(BOTH(wanted, following), island[ORR_ISLAND_START] != island[ORR_ISLAND_END]);
    if (!ANY(wanted))
        return false;
    WITH_TERMS(island, cut_curves, self, strip, wanted);
    note_cut(island + ORR_ISLAND_LIFE, island + ORR_ISLAND_CUT_AT, now, wanted);
    SET(island[ORR_ISLAND_START], wanted, now);
    SET(island[ORR_ISLAND_END], wanted, now);
    SET(island[ORR_ISLAND_PER_TIME], wanted, SPLAT(0.0));
    SET(strip[ORR_LANE_KNOWN], wanted, now);
    return true;
}

UNROLLED void take_signals(const orr_lanes *lanes, size_t place) {
    VECTOR *strip = strip_at(lanes, place);
    for (uint32_t i = 0; i < lanes->signal_rows.length; i++) {
        VECTOR *signal = strip + lanes->signal_rows.at[i], before = signal[ORR_SIGNAL_VALUE];
        VECTOR value = ((const VECTOR *)(lanes->signals + i * orr_padded(lanes->count)))[place];
        MASK changed =
            BOTH(BOTH(value != before, EITHER(value == value, before == before)), IS(strip[ORR_LANE_LOADED]));
        signal[ORR_SIGNAL_BEFORE] = before;
        signal[ORR_SIGNAL_CHANGED] = TRUTH(changed);
        SET(signal[ORR_SIGNAL_VALUE], changed, value);
    }
}

/* Returns where a guard may flip. */
UNROLLED MASK test_signals(const orr_lanes *lanes, VECTOR *strip) {
    ORR_EACH(guard, &lanes->guards) {
        if (!(*guard)->signals.length ||
            !ANY(IS(strip[ORR_TRIAL_WANTED] = TRUTH(has_changed(strip, *guard)))))
            continue;
        test_guard(*guard, &(strip_list){{strip}, 1});
        RAISE(strip[ORR_LANE_STUCK], IS(strip[ORR_TRIAL_WANTED]));
    }
    return IS(strip[ORR_LANE_STUCK]);
}

static bool follow(orr_lanes *lanes, double time) {
    bool any_stuck = false;
    for (size_t i = 0; i < lanes->strips; i++) {
        VECTOR *strip = strip_at(lanes, i);
        strip[ORR_LANE_NOW] = SPLAT(time);
        take_signals(lanes, i);
        MASK stuck = test_signals(lanes, strip), following = UNLESS(IS(strip[ORR_LANE_LOADED]), stuck);
        if (ORR_UNLIKELY(ANY(stuck))) {
            any_stuck = true;
            ORR_EACH(signal, &lanes->signal_rows)
                SET(strip[*signal + ORR_SIGNAL_VALUE], stuck, strip[*signal + ORR_SIGNAL_BEFORE]);
        }
        for (bool again = true; again;) {
            again = false;
            ORR_EACH(slot, &lanes->islands) {
                if (!(*slot)->strip_parts[i])
                    continue;
                island_view self = view_of(*slot, (*slot)->strip_parts[i]);
                again |= cut_island(&self, strip, following) && (*slot)->read_by_earlier;
            }
        }
    }
    return any_stuck;
}

const orr_lane_stepping G_PASTE(orr_lane_stepping_, WIDTH) = {advance, sample, follow};
