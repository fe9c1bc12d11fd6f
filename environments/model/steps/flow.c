/* Branches, loops and endings. */
#include "environments/model/steps/coder.h"
#include <orrery/limits.h>

enum { LAST_TURNS = 4096 };

static bool holds(const orr_step *step, const orr_activation *turn) {
    return fabs(orr_step_value(step, turn)) > 0;
}

static const orr_step *run_if(const orr_step *step, orr_activation *turn) {
    return holds(step, turn) ? step->next : step->otherwise;
}

void orr_step_if(orr_coder *coder) {
    orr_step *test = orr_coder_emit(coder, run_if);
    test->value = orr_coder_formula(coder, coder->at.argument);
    if (!orr_coder_option(coder, "then") && !orr_coder_option(coder, "else"))
        ORR_STEP_ERROR(coder, coder->at.spec, "'if' needs 'then', beside it in the same step");
    orr_coder_steps(coder, orr_coder_option(coder, "then"));
    orr_coder_else(coder, test);
}

/* An instant that has all but reached its limit is taken there at once, so that it fails at this step and not
 * between two turns. */
static G_GNUC_NO_INLINE const orr_step *fail_as_endless(orr_timeline *timeline) {
    while (!orr_timeline_spin(timeline))
        continue;
    return NULL;
}

/* The timeline counts the wake-up, so the first time round is free. */
static const orr_step *run_loop(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    timeline->instant_work += turn->looped;
    turn->looped = true;
    return ORR_UNLIKELY(timeline->instant_work > ORR_MAX_INSTANT_WORK - LAST_TURNS)
               ? fail_as_endless(timeline)
               : step->next;
}

static void compile_body(orr_coder *coder, orr_step *head, const orr_spec *body) {
    if (!body)
        ORR_STEP_ERROR(coder, coder->at.spec, "'%s' needs 'do', beside it in the same step", coder->at.verb);
    orr_coder_steps(coder, body);
    orr_coder_link(coder, head);
    g_ptr_array_add(coder->open, &head->otherwise);
}

void orr_step_loop(orr_coder *coder) {
    compile_body(coder, orr_coder_emit(coder, run_loop), coder->at.argument);
}

static const orr_step *run_while(const orr_step *step, orr_activation *turn) {
    return holds(step, turn) ? run_loop(step, turn) : step->otherwise;
}

void orr_step_while(orr_coder *coder) {
    orr_step *head = orr_coder_emit(coder, run_while);
    head->value = orr_coder_formula(coder, coder->at.argument);
    compile_body(coder, head, orr_coder_option(coder, "do"));
}

static const orr_step *start_count(const orr_step *step, orr_activation *turn) {
    double count = orr_step_value(step, turn);
    if (!(count >= 0))
        orr_env_fail(turn->env, ORR_ERROR_RUN, "steps cannot be repeated %g times", count);
    turn->locals[step->slot] = floor(count + 1e-9); /* 0.3 / 0.1 is three */
    return step->next;
}

static const orr_step *run_repeat(const orr_step *step, orr_activation *turn) {
    return ORR_LIKELY(turn->locals[step->slot]-- > 0) ? run_loop(step, turn) : step->otherwise;
}

void orr_step_repeat(orr_coder *coder) {
    orr_step *start = orr_coder_emit(coder, start_count), *head = orr_coder_emit(coder, run_repeat);
    start->value = orr_coder_formula(coder, coder->at.argument);
    start->slot = head->slot = orr_coder_add_slot(coder, "");
    compile_body(coder, head, orr_coder_option(coder, "do"));
}

static const orr_step *run_exit(G_GNUC_UNUSED const orr_step *step, orr_activation *turn) {
    orr_env_end_current(turn->env);
    return NULL;
}

void orr_step_exit(orr_coder *coder) {
    orr_coder_emit(coder, run_exit);
}

/* It waits rather than ends, so the final values are those at the stop: nothing is released. */
static const orr_step *run_stop(const orr_step *step, orr_activation *turn) {
    orr_env_stop(turn->env);
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, 0));
}

void orr_step_stop(orr_coder *coder) {
    orr_coder_emit_wait(coder, run_stop);
}
