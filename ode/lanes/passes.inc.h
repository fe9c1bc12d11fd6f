/* An advance, in which each pass gives every island that is behind one trial; and what follows a plant's
 * tick. This file is pasted into kernels. What comes before it defines these, each of which goes over the
 * slots of one kind:
 *
 * - step_islands(): plan_trial() and take_trial().
 * - earliest_end(): earlier_end().
 * - test_guards(): where a guard awaits_test(), enclose_time() if it reads that, its check and finish_test().
 * - take_signals(): take_signal(); and where a guard's signal has_changed(), its check and judge_guard().
 * - restore_signals(): restore_signal().
 * - cut_islands(): cut_island(). It says whether one that an earlier one reads was cut. */
#pragma once

#include "ode/lanes/trial.inc.h"

enum { MOST_PASSES = 1 << 10 }; /* between returns */

UNROLLED void finish_pass(const strip_list *batch) {
    EACH_OF(strip, batch) {
        MASK loaded = IS(strip[ORR_LANE_LOADED]);
        VECTOR known = earliest_end(batch->frame, strip);
        strip[ORR_LANE_KNOWN] = PICK(loaded, known, ENDLESS);
        strip[ORR_LANE_STEPPED] = TRUTH(BOTH(loaded, known > strip[ORR_LANE_NOW]));
    }
    test_guards(batch);
}

/* Brings the clock of each lane that must step to where it does. Returns how many strips have any, and sets
 * `*stopped` if one that was going no longer is. */
UNROLLED uint32_t begin_pass(const strip_list *batch, double horizon, bool *stopped) {
    uint32_t count = 0;
    EACH_OF(strip, batch) {
        VECTOR known = strip[ORR_LANE_KNOWN];
        MASK going = UNLESS(known < LOWER(strip[ORR_LANE_STOP], SPLAT(horizon)), IS(strip[ORR_LANE_STUCK]));
        *stopped |= ANY(UNLESS(IS(strip[ORR_LANE_GOING]), going)) != 0;
        count += ANY(going) != 0;
        strip[ORR_LANE_GOING] = TRUTH(going);
        SET(strip[ORR_LANE_NOW], going, known);
    }
    return count;
}

UNROLLED uint32_t advance_batch(const strip_list *batch, size_t first, double horizon, bool eager) {
    uint32_t outcome = 0;
    for (int pass = 0;; pass++) {
        bool stopped = false;
        if (pass || batch->frame->newcomers)
            finish_pass(batch);
        uint32_t going = begin_pass(batch, horizon, &stopped);
        if (!going || pass == MOST_PASSES || (eager && pass && stopped)) {
            EACH_OF(strip, batch)
                outcome |= ANY(IS(strip[ORR_LANE_STUCK])) ? ORR_LANES_STUCK : 0;
            return outcome | (going ? ORR_LANES_UNFINISHED : 0);
        }
        step_islands(batch, first);
        outcome += going * ORR_LANES_PASS;
    }
}

static uint32_t advance(const orr_lane_frame *frame, double horizon, bool eager) {
    uint32_t passes = 0, flags = 0;
    for (size_t first = 0; first < frame->strips; first += BATCH) {
        strip_list batch = {frame, {strip_at(frame, first)}, 1};
        for (; batch.count < BATCH && first + batch.count < frame->strips; batch.count++)
            batch.at[batch.count] = strip_at(frame, first + batch.count);
        uint32_t outcome = advance_batch(&batch, first, horizon, eager);
        flags |= outcome % ORR_LANES_PASS;
        passes += outcome / ORR_LANES_PASS;
    }
    return passes * ORR_LANES_PASS | flags;
}

static bool follow(const orr_lane_frame *frame, double time) {
    bool any_stuck = false;
    for (size_t place = 0; place < frame->strips; place++) {
        VECTOR *strip = strip_at(frame, place);
        strip[ORR_LANE_NOW] = SPLAT(time);
        take_signals(frame, place);
        if (SELDOM(IS(strip[ORR_LANE_STUCK]))) {
            any_stuck = true;
            restore_signals(frame, strip);
        }
        while (cut_islands(frame, place)) {
        }
    }
    return any_stuck;
}
