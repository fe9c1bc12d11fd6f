/* What the code of a pass works on, for one WIDTH. The interpreter and each kernel describe their islands and
 * guards in these terms, and share all else. This file is pasted into kernels. */
#pragma once

#include "ode/lanes/rows.h"
#include "ode/methods/formulas.h"

/* Up to BATCH strips go through each phase of a step together, so that each hides the latency of the others.
 */
typedef struct {
    const orr_lane_frame *frame;
    VECTOR *at[BATCH];
    size_t count;
} strip_list;

#define ONCE(type, name, value)                                                                              \
    for (type *name = (value), *name##_once = (type *)1; name##_once; name##_once = NULL)
#define EACH_OF(strip, list)                                                                                 \
    for (size_t strip##_place = 0; strip##_place < (BATCH == 1 ? 1 : (list)->count); strip##_place++)        \
    ONCE(VECTOR, strip, (list)->at[strip##_place])
#define EACH_VARIABLE(v, strip, self)                                                                        \
    for (uint32_t v##_first = 0; v##_first < (self)->count; v##_first += (self)->unrolled)                   \
        EVERY(uint32_t v##_place = 0; v##_place < (self)->unrolled; v##_place++)                             \
            ONCE(const orr_variable_slot, v##_slot, &(self)->variables[v##_first + v##_place])               \
    ONCE(VECTOR, v, (strip) + v##_slot->row)

#define ENDLESS SPLAT(__builtin_inf())
#define SELDOM(test) __builtin_expect(ANY(test) != 0, 0)
#define SET(row, wanted, value) ((row) = PICK(wanted, value, row))
#define RAISE(row, wanted) ((row) = TRUTH(EITHER(IS(row), wanted)))
#define LOWER_FLAG(row, wanted) ((row) = TRUTH(UNLESS(IS(row), wanted)))
/* Calls a function whose first argument is the number of terms that count. */
#define WITH_TERMS(island, function, ...)                                                                    \
    (ANY(IS((island)[ORR_ISLAND_LONG])) ? function(ORR_CURVE_TERMS, __VA_ARGS__)                             \
                                        : function(ORR_CUBIC_TERMS, __VA_ARGS__))

/* Where a step must end, and the shortest that a trace need take. */
typedef struct {
    VECTOR end, grain;
} step_limit;

typedef struct island_code island_code;

struct island_code {
    uint32_t row;
    const orr_variable_slot *variables;
    uint32_t count, unrolled; /* the second is 1, or in a kernel may be the first */
    bool algebraic, constant;
    bool timed; /* its programs, or the sources that they read, need the time */
    /* Each of these goes over its subsystems or its readers, with the functions that are named. */
    void (*evaluate)(const island_code *self, const strip_list *strips); /* read_source(), and the rates */
    void (*find_limit)(const island_code *self, const VECTOR *strip, step_limit *limit); /* limit_by() */
    void (*check_sweeps)(const island_code *self,
                         const strip_list *strips); /* each check, and judge_sweep() */
    void (*stir_guards)(const island_code *self, VECTOR *strip, MASK stepped); /* stir_guard() */
    MASK (*is_disturbed)(const island_code *self, const VECTOR *strip); /* has_changed() and is_cut() */
    void (*try_long)(const island_code *self,
                     const strip_list *strips); /* is try_high_order(), out of line */
};

UNROLLED VECTOR *strip_at(const orr_lane_frame *frame, size_t strip) {
    return (VECTOR *)frame->rows + strip * frame->capacity;
}

UNROLLED VECTOR fraction_at(const VECTOR *island, VECTOR time) {
    return (time - island[ORR_ISLAND_START]) * island[ORR_ISLAND_PER_TIME];
}

UNROLLED VECTOR value_in(unsigned terms, const VECTOR *v, VECTOR fraction) {
    return curve_at(v + ORR_VARIABLE_CURVE, terms, fraction);
}

UNROLLED VECTOR value_at(const VECTOR *strip, uint32_t island, uint32_t variable, VECTOR time) {
    return WITH_TERMS(strip + island, value_in, strip + variable, fraction_at(strip + island, time));
}

UNROLLED void enclose_time(VECTOR *strip, VECTOR end) {
    VECTOR half = 0.5 * (end - strip[ORR_LANE_NOW]), centre = strip[ORR_LANE_NOW] + half;
    strip[ORR_LANE_TIME + ORR_CENTRE] = centre;
    strip[ORR_LANE_TIME + ORR_RADIUS] = half * (1 + 0x1p-20) + 0x1p-44 * SIZE(centre);
}

/* The ties between slots, each of which is given by its first row. */

UNROLLED MASK is_active(const VECTOR *strip, uint32_t slot) {
    return IS(strip[slot + ORR_SLOT_ACTIVE]);
}

UNROLLED void read_source(VECTOR *strip, uint32_t island, uint32_t variable) {
    strip[variable + ORR_POINT] = value_at(strip, island, variable, strip[ORR_LANE_TIME]);
}

UNROLLED void limit_by(const VECTOR *strip, uint32_t subsystem, uint32_t island, step_limit *limit) {
    const VECTOR *source = strip + island;
    MASK sooner = BOTH(is_active(strip, subsystem), source[ORR_ISLAND_END] < limit->end);
    SET(limit->end, sooner, source[ORR_ISLAND_END]);
    SET(limit->grain, sooner, (source[ORR_ISLAND_END] - source[ORR_ISLAND_START]) * (1.0 / ORR_GRAINS));
}

/* A step that might pass over a pulse is for the stepper. */
UNROLLED void judge_sweep(VECTOR *strip, uint32_t subsystem) {
    const double widest = 0.375 * ORR_WIDEST_SWEEP; /* of a radius, with room to spare */
    MASK sweeps = UNLESS(BOTH(IS(strip[ORR_TRIAL_PASSED]), is_active(strip, subsystem)),
                         strip[subsystem + ORR_SLOT_RESULT] <= widest);
    if (SELDOM(sweeps)) {
        RAISE(strip[ORR_LANE_STUCK], sweeps);
        LOWER_FLAG(strip[ORR_TRIAL_PASSED], sweeps);
    }
}

UNROLLED void stir_guard(VECTOR *strip, uint32_t guard, MASK stepped) {
    RAISE(strip[guard + ORR_SLOT_UNTESTED], BOTH(stepped, is_active(strip, guard)));
}

UNROLLED MASK has_changed(const VECTOR *strip, uint32_t slot, uint32_t signal) {
    return BOTH(is_active(strip, slot), IS(strip[signal + ORR_SIGNAL_CHANGED]));
}

UNROLLED MASK is_cut(const VECTOR *strip, uint32_t subsystem, uint32_t island) {
    return BOTH(is_active(strip, subsystem),
                strip[island + ORR_ISLAND_START] == strip[island + ORR_ISLAND_END]);
}

UNROLLED VECTOR earlier_end(const VECTOR *strip, uint32_t island, VECTOR end) {
    return LOWER(strip[island + ORR_ISLAND_END], end);
}

/* Where every island has stepped, and the guard has yet to be tested. */
UNROLLED MASK awaits_test(const VECTOR *strip, uint32_t guard) {
    return BOTH(IS(strip[guard + ORR_SLOT_UNTESTED]), IS(strip[ORR_LANE_STEPPED]));
}

/* After its check. Returns where it surely keeps its value; the other lanes that are wanted are stuck. */
UNROLLED MASK judge_guard(VECTOR *strip, uint32_t guard, MASK wanted) {
    MASK clear =
        UNLESS(BOTH(wanted, strip[guard + ORR_SLOT_RESULT] == 1), IS(strip[guard + ORR_SLOT_PENDING]));
    RAISE(strip[ORR_LANE_STUCK], UNLESS(wanted, clear));
    return clear;
}

UNROLLED void finish_test(VECTOR *strip, uint32_t guard) {
    LOWER_FLAG(strip[guard + ORR_SLOT_UNTESTED], judge_guard(strip, guard, awaits_test(strip, guard)));
}

/* Takes the next value of the frame's signal of that number. */
UNROLLED void take_signal(const orr_lane_frame *frame, size_t place, uint32_t number, uint32_t row) {
    VECTOR *strip = strip_at(frame, place), *signal = strip + row, before = signal[ORR_SIGNAL_VALUE];
    VECTOR value = ((const VECTOR *)(frame->signals + number * frame->pitch))[place];
    MASK changed =
        BOTH(BOTH(value != before, EITHER(value == value, before == before)), IS(strip[ORR_LANE_LOADED]));
    signal[ORR_SIGNAL_BEFORE] = before;
    signal[ORR_SIGNAL_CHANGED] = TRUTH(changed);
    SET(signal[ORR_SIGNAL_VALUE], changed, value);
}

/* In the lanes that are stuck. */
UNROLLED void restore_signal(VECTOR *strip, uint32_t row) {
    SET(strip[row + ORR_SIGNAL_VALUE], IS(strip[ORR_LANE_STUCK]), strip[row + ORR_SIGNAL_BEFORE]);
}
