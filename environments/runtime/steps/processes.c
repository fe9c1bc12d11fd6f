/* Running the steps that start other processes, and act on them. */
#include "environments/runtime/plan_events.h"
#include "environments/runtime/steps/activation.h"

/* `step->data` marks the locals that the pairs give. */
const orr_step *orr_do_spawn(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    uint32_t kind = orr_turn_index(turn, &step->target);
    const orr_script *script = orr_script_of(timeline, kind);
    orr_process process = orr_kind_start(timeline, kind, NULL);
    if (script && process.index) {
        double *locals = orr_task_frame(timeline, process.index);
        ORR_EACH(pair, &step->pairs)
            locals[pair->slot] = orr_turn_value(turn, pair->value);
        orr_script_initialise(script, turn->run, process, step->data);
        if (ORR_UNLIKELY(step->event))
            orr_run_announce(turn->run, step->event, step->origin, script->spec,
                             orr_task_frame(timeline, process.index), orr_turn_option(turn, step->value, 0));
    }
    turn->spawned = process;
    return step->next;
}

const orr_step *orr_do_read_spawned(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_handle_number(turn->spawned);
    return step->next;
}

static bool starts_later(const orr_activation *turn, orr_process process) {
    double due = orr_task_due(&turn->run->timeline, process.index);
    return orr_process_state_of(turn->env, process) == ORR_PROCESS_SCHEDULED && due < INFINITY &&
           due > orr_timeline_now(&turn->run->timeline);
}

/* With no `act`, it is an interrupt. */
static void act_on(orr_env *env, orr_process process, void (*act)(orr_env *, orr_process), double cause) {
    if (act)
        act(env, process);
    else
        orr_process_interrupt(env, process, cause);
}

/* Acts on each instance that the step names, but for the running one. Returns whether it names that too. */
static bool act_on_others(const orr_step *step, orr_activation *turn, void (*act)(orr_env *, orr_process),
                          double cause) {
    orr_timeline *timeline = &turn->run->timeline;
    if (step->value) {
        orr_process process = orr_handle_process(turn, orr_step_value(step, turn));
        if (process.index && process.index != orr_timeline_current(timeline))
            act_on(turn->env, process, act, cause);
        return process.index == orr_timeline_current(timeline);
    }
    uint32_t kind = orr_turn_index(turn, &step->target);
    bool included = false;
    orr_timeline_hold(timeline);
    for (uint32_t task = orr_kind_next(timeline, kind, 0), next; task; task = next) {
        orr_process process = orr_task_handle(timeline, task);
        next = orr_kind_next(timeline, kind, task);
        included |= task == orr_timeline_current(timeline);
        if (task != orr_timeline_current(timeline) && !starts_later(turn, process))
            act_on(turn->env, process, act, cause);
    }
    orr_timeline_flush(timeline);
    return included;
}

const orr_step *orr_do_interrupt(const orr_step *step, orr_activation *turn) {
    double cause = orr_turn_option(turn, step->data, 0);
    if (act_on_others(step, turn, NULL, cause))
        orr_process_interrupt(turn->env, orr_env_process(turn->env), cause);
    return step->next;
}

const orr_step *orr_do_suspend(const orr_step *step, orr_activation *turn) {
    bool itself = !(step->value || step->target.symbol) || act_on_others(step, turn, orr_process_suspend, 0);
    return itself ? ORR_STEP_AWAIT(step, turn, orr_wait_suspended(turn->env)) : step->next;
}

const orr_step *orr_do_resume(const orr_step *step, orr_activation *turn) {
    act_on_others(step, turn, orr_process_resume, 0);
    return step->next;
}

const orr_step *orr_do_kill(const orr_step *step, orr_activation *turn) {
    if (!act_on_others(step, turn, orr_process_kill, 0))
        return step->next;
    orr_env_end_current(turn->env);
    return NULL;
}

/* By name, it waits for the oldest instance other than itself. */
const orr_step *orr_do_join(const orr_step *step, orr_activation *turn) {
    const orr_timeline *timeline = &turn->run->timeline;
    orr_process process = orr_handle_process(turn, orr_turn_option(turn, step->value, 0));
    if (!step->value) {
        uint32_t kind = orr_turn_index(turn, &step->target), task = orr_kind_next(timeline, kind, 0);
        process = orr_task_handle(
            timeline, task == orr_timeline_current(timeline) ? orr_kind_next(timeline, kind, task) : task);
    }
    return ORR_STEP_AWAIT(step, turn, orr_wait_process(turn->env, process, orr_turn_timeout(turn, step)));
}
