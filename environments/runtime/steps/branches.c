/* Running branches, loops and endings. */
#include "environments/runtime/steps/activation.h"
#include <orrery/limits.h>

enum { LAST_TURNS = 4096 };

static bool holds(const orr_step *step, const orr_activation *turn) {
    if (ORR_UNLIKELY(step->data))
        return orr_run_test(turn->run, step->data, turn->locals);
    return fabs(orr_step_value(step, turn)) > 0;
}

const orr_step *orr_do_if(const orr_step *step, orr_activation *turn) {
    return holds(step, turn) ? step->next : step->otherwise;
}

/* An instant that has all but reached its limit is taken there at once, so that it fails at this step and not
 * between two turns. */
static G_GNUC_NO_INLINE const orr_step *fail_as_endless(orr_timeline *timeline) {
    while (!orr_timeline_spin(timeline))
        continue;
    return NULL;
}

/* The timeline counts the wake-up, so the first time round is free. */
const orr_step *orr_do_loop(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    uint64_t turns = orr_timeline_count_turns(timeline, turn->looped);
    turn->looped = true;
    return ORR_UNLIKELY(turns > ORR_MAX_INSTANT_WORK - LAST_TURNS) ? fail_as_endless(timeline) : step->next;
}

const orr_step *orr_do_while(const orr_step *step, orr_activation *turn) {
    return holds(step, turn) ? orr_do_loop(step, turn) : step->otherwise;
}

const orr_step *orr_do_start_count(const orr_step *step, orr_activation *turn) {
    double count = orr_step_value(step, turn);
    if (!(count >= 0))
        orr_env_fail(turn->env, ORR_ERROR_RUN, "steps cannot be repeated %g times", count);
    turn->locals[step->slot] = floor(count + 1e-9); /* 0.3 / 0.1 is three */
    return step->next;
}

const orr_step *orr_do_repeat(const orr_step *step, orr_activation *turn) {
    return ORR_LIKELY(turn->locals[step->slot]-- > 0) ? orr_do_loop(step, turn) : step->otherwise;
}

const orr_step *orr_do_exit(G_GNUC_UNUSED const orr_step *step, orr_activation *turn) {
    orr_env_end_current(turn->env);
    return NULL;
}

/* It waits rather than ends, so the final values are those at the stop: nothing is released. */
const orr_step *orr_do_stop(const orr_step *step, orr_activation *turn) {
    orr_env_stop(turn->env);
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, 0));
}
