/* Events, signals, and waiting for them or for processes. */
#include "events/internal.h"

static uint32_t event_kind(orr_env *env, const orr_type *type) {
    if (ORR_LIKELY(!type || type->fire))
        return orr_kind_of(env, type);
    orr_env_fail(env, ORR_ERROR_MISUSE, "'%s' is a process; start it with orr_process_start()", type->name);
    return 0;
}

static uint32_t task_of(orr_timeline *timeline, orr_event event) {
    return orr_task_find(timeline, (orr_process){event.index, event.generation, event.check});
}

/* The task of an event that has yet to happen, or of a monitor; otherwise 0. */
static uint32_t pending(orr_timeline *timeline, orr_event event) {
    const orr_task *task = TASK(task_of(timeline, event));
    return (task->flags & (TASK_EVENT | TASK_STARTED | TASK_ENDING)) == TASK_EVENT ? event.index : 0;
}

orr_event orr_event_now(orr_env *env, const orr_type *type, const void *payload) {
    return orr_event_handle(env->timeline,
                            orr_kind_start(env->timeline, event_kind(env, type), payload).index);
}

orr_event orr_event_at(orr_env *env, const orr_type *type, const void *payload, double time, int priority) {
    orr_timeline *timeline = env->timeline;
    return orr_event_handle(
        timeline, orr_kind_start_at(timeline, event_kind(env, type), payload, time, priority).index);
}

orr_event orr_event_after(orr_env *env, const orr_type *type, const void *payload, double delay,
                          int priority) {
    return orr_event_at(env, type, payload, env->timeline->now + delay, priority);
}

orr_event orr_event_enlist(orr_env *env, const orr_type *type, const void *payload, uint32_t in,
                           uint8_t wait) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = orr_task_new(timeline, event_kind(env, type), payload);
    if (task) {
        TASK(task)->wait = wait;
        orr_claim_new(timeline, in, task, &TASK(task)->waits, 0, 0);
    }
    return orr_event_handle(timeline, task);
}

uint32_t orr_task_joiners(orr_timeline *timeline, uint32_t task) {
    orr_extra *extra = orr_task_extra(timeline, task);
    return extra->joiners = extra->joiners ?: orr_line_new(timeline, LINE_JOINERS, task);
}

orr_event orr_event_when(orr_env *env, const orr_type *type, const void *payload, orr_event other) {
    uint32_t task = task_of(env->timeline, other);
    if (task)
        return orr_event_enlist(env, type, payload, orr_task_joiners(env->timeline, task), WAIT_CLAIMS);
    orr_env_fail(env, ORR_ERROR_STALE, "cannot follow an event through a stale handle: it is over");
    return (orr_event){0};
}

orr_event orr_event_on(orr_env *env, const orr_type *type, const void *payload, orr_signal signal) {
    orr_timeline *timeline = env->timeline;
    if (!PLACE_OK(signal, ORR_NAME_SIGNAL))
        return (orr_event){0};
    return orr_event_enlist(env, type, payload, timeline->places.at[signal.id].takers, WAIT_CLAIMS);
}

orr_event orr_env_add_monitor(orr_env *env, const orr_type *type, const void *payload) {
    env->timeline->skip_until = -INFINITY;
    return orr_event_enlist(env, type, payload, MONITORS, WAIT_MONITOR);
}

bool orr_event_cancel(orr_env *env, orr_event event) {
    uint32_t task = pending(env->timeline, event);
    if (task)
        orr_task_kill(env->timeline, task);
    return task;
}

bool orr_event_move(orr_env *env, orr_event event, double time, int priority) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = pending(timeline, event);
    if (task && TASK(task)->wait == WAIT_MONITOR)
        FAIL(MISUSE, "a monitor has no time, and cannot be moved");
    if (!task || timeline->failure || !MAY_CHANGE || !orr_time_check(timeline, &time) ||
        !orr_priority_check(timeline, priority))
        return false;
    orr_task_unschedule(timeline, task);
    orr_wait_withdraw(timeline, task);
    orr_task_schedule(timeline, task, time, priority);
    return true;
}

bool orr_event_is_pending(orr_env *env, orr_event event) {
    return pending(env->timeline, event);
}

double orr_event_time(orr_env *env, orr_event event) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = pending(timeline, event);
    if (!task)
        return NAN;
    return TASK(task)->state == TASK_READY ? timeline->now : TASK(task)->due;
}

orr_event orr_env_event(const orr_env *env) {
    const orr_timeline *timeline = env->timeline;
    return orr_event_handle(timeline, TASK(timeline->current)->flags & TASK_EVENT ? timeline->current : 0);
}

/* Events of the layers above. */

static void fire_post(orr_env *env, void *payload) {
    const orr_post *post = payload;
    env->timeline->hooks->fire(env->timeline, post->tag, post->value);
}

const orr_type orr_post_type = {"(scenario)", sizeof(orr_post), fire_post, .version = 1};

orr_event orr_timeline_post(orr_env *env, orr_tag event, double value, double time, int priority) {
    orr_timeline *timeline = env->timeline;
    if (!orr_time_check(timeline, &time))
        return (orr_event){0};
    uint32_t task = orr_task_new(timeline, orr_kind_of(env, &orr_post_type), &(orr_post){event, value});
    if (task)
        orr_task_schedule(timeline, task, time, priority);
    return orr_event_handle(timeline, task);
}

/* Waiting for a task to end. */

void orr_joiners_serve(orr_timeline *timeline, uint32_t index) {
    orr_reason reason = LINE(index)->owner;
    for (uint32_t claim = 0; (claim = LINE(index)->first);) {
        uint32_t task = CLAIM(claim)->task;
        if (reason == ORR_CANCELLED && TASK(task)->flags & TASK_EVENT)
            orr_task_end(timeline, task, reason);
        else
            orr_wait_deliver(timeline, claim, reason, NAN);
    }
    orr_line_free(timeline, index);
}

static bool join(orr_timeline *timeline, uint32_t task, double timeout) {
    if (!orr_wait_allowed(timeline, timeout))
        return true;
    if (!task)
        return orr_wait_go_on(timeline, ORR_HAPPENED);
    if (task == timeline->current)
        FAIL(MISUSE, "a process cannot wait for its own end");
    orr_wait_claim(timeline, orr_task_joiners(timeline, task), 0, 0);
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}

bool orr_wait_event(orr_env *env, orr_event event, double timeout) {
    return join(env->timeline, pending(env->timeline, event), timeout);
}

bool orr_wait_process(orr_env *env, orr_process process, double timeout) {
    return join(env->timeline, orr_task_find(env->timeline, process), timeout);
}

/* Signals. */

orr_signal orr_signal_new(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_signal, env->timeline, ORR_NAME_SIGNAL,
                         orr_place_new(env, name, ORR_NAME_SIGNAL, LINE_LISTENERS));
}

orr_signal orr_signal_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_signal, env->timeline, ORR_NAME_SIGNAL,
                         orr_name_find(env->timeline, env->index, ORR_NAME_SIGNAL, name));
}

void orr_signal_fire(orr_env *env, orr_signal signal, double value) {
    orr_timeline *timeline = env->timeline;
    if (!PLACE_OK(signal, ORR_NAME_SIGNAL) || !MAY_CHANGE)
        return;
    TRACE("signal", timeline->current, orr_name_of(timeline, ORR_NAME_SIGNAL, signal.id), value, -1);
    uint32_t listeners = timeline->places.at[signal.id].takers;
    while (LINE(listeners)->first)
        orr_wait_deliver(timeline, LINE(listeners)->first, ORR_HAPPENED, value);
}

bool orr_wait_signal(orr_env *env, orr_signal signal, double timeout) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, timeout) || !PLACE_OK(signal, ORR_NAME_SIGNAL))
        return true;
    orr_wait_claim(timeline, timeline->places.at[signal.id].takers, 0, 0);
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}
