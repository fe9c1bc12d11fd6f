/* Running the waits for the clock, a condition, work, an event or a partner. */
#include "environments/runtime/steps/activation.h"

const orr_step *orr_do_wait_delay(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, orr_step_value(step, turn)));
}

/* The commonest delay is drawn in line. */
const orr_step *orr_do_wait_exponential(const orr_step *step, orr_activation *turn) {
    orr_stream *stream = &turn->run->timeline.streams.at[step->program.a];
    double delay = *step->program.constants * orr_stream_exponential(stream);
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, delay));
}

const orr_step *orr_do_wait_till(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_till(turn->env, orr_step_value(step, turn)));
}

const orr_step *orr_do_wait_event(const orr_step *step, orr_activation *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    return ORR_STEP_AWAIT(step, turn, orr_wait_signal(turn->env, signal, orr_turn_timeout(turn, step)));
}

const orr_step *orr_do_read_value(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_wait_value(turn->env);
    return step->next;
}

/* A wait that never began has no outcome to test, so these two go to `otherwise` at once. */

const orr_step *orr_do_wait_until(const orr_step *step, orr_activation *turn) {
    *turn->point = step->number;
    return orr_run_until(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

const orr_step *orr_do_wait_work(const orr_step *step, orr_activation *turn) {
    *turn->point = step->number;
    return orr_work_begin(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

const orr_step *orr_do_signal(const orr_step *step, orr_activation *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    orr_signal_fire(turn->env, signal, orr_turn_option(turn, step->value, 0));
    return step->next;
}

static const orr_step *meet(const orr_step *step, orr_activation *turn, bool as_host) {
    orr_rendezvous place = {orr_turn_index(turn, &step->target)};
    double value = orr_turn_option(turn, step->value, 0);
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_meet(turn->env, place, as_host, value, orr_turn_timeout(turn, step)));
}

const orr_step *orr_do_host(const orr_step *step, orr_activation *turn) {
    return meet(step, turn, true);
}

const orr_step *orr_do_visit(const orr_step *step, orr_activation *turn) {
    return meet(step, turn, false);
}

const orr_step *orr_do_read_partner(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_handle_number(orr_wait_partner(turn->env));
    return step->next;
}

const orr_step *orr_do_test_outcome(const orr_step *step, orr_activation *turn) {
    return orr_wait_reason(turn->env) == ORR_TIMED_OUT ? step->otherwise : step->next;
}
