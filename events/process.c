/* Starting processes, and acting on them through handles. */
#include "events/internal.h"

static inline uint32_t process_kind(orr_env *env, const orr_type *type) {
    if (ORR_LIKELY(!type || type->body))
        return orr_kind_of(env, type);
    orr_env_fail(env, ORR_ERROR_MISUSE, "'%s' is an event, and cannot start as a process", type->name);
    return 0;
}

orr_process orr_process_start(orr_env *env, const orr_type *type, const void *frame) {
    return orr_kind_start(env->timeline, process_kind(env, type), frame);
}

orr_process orr_process_start_at(orr_env *env, const orr_type *type, const void *frame, double time,
                                 int priority) {
    return orr_kind_start_at(env->timeline, process_kind(env, type), frame, time, priority);
}

orr_process_state orr_process_state_of(orr_env *env, orr_process process) {
    orr_timeline *timeline = env->timeline;
    const orr_task *task = TASK(orr_task_find(timeline, process));
    const orr_claim *claim = CLAIM(task->waits);
    if (task->state == TASK_FREE || task->state == TASK_RUNNING)
        return task->state == TASK_FREE ? ORR_PROCESS_ENDED : ORR_PROCESS_RUNNING;
    if (task->flags & TASK_HELD)
        return task->flags & TASK_SUSPENDED ? ORR_PROCESS_SUSPENDED : ORR_PROCESS_PREEMPTED;
    if (!(task->flags & TASK_STARTED))
        return ORR_PROCESS_SCHEDULED;
    if (task->state == TASK_READY)
        return ORR_PROCESS_READY;
    if (claim->line == EXTERNALS && claim->tag.kind == ORR_EXTERNAL_WORK)
        return ORR_PROCESS_WORKING;
    return orr_wait_is_for_clock(task->wait) ? ORR_PROCESS_WAITING : ORR_PROCESS_BLOCKED;
}

/* 0, having failed the run, if the handle is stale. */
static uint32_t live_task(orr_env *env, orr_process process, const char *action) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = orr_task_find(timeline, process);
    if (task && !(TASK(task)->flags & TASK_EVENT))
        return task;
    orr_env_fail(env, ORR_ERROR_STALE, "cannot %s a process through a stale handle: it has %s", action,
                 process.index ? "ended" : "never been set");
    return 0;
}

void *orr_process_frame(orr_env *env, orr_process process) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = live_task(env, process, "read");
    if (task)
        return orr_task_frame(timeline, task);
    return timeline->no_frame = timeline->no_frame ?: g_malloc0(ORR_MAX_FRAME_BYTES);
}

const char *orr_process_name(orr_env *env, orr_process process) {
    const orr_timeline *timeline = env->timeline;
    uint32_t task = live_task(env, process, "name");
    return task ? orr_kind_name(timeline, TASK(task)->kind) : "";
}

void orr_process_set_priority(orr_env *env, orr_process process, int priority) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = live_task(env, process, "change");
    if (task && orr_priority_check(timeline, priority))
        TASK(task)->priority = (int16_t)priority;
}

void orr_process_kill(orr_env *env, orr_process process) {
    uint32_t task = live_task(env, process, "kill");
    if (task)
        orr_task_kill(env->timeline, task);
}

static void set_suspended(orr_env *env, orr_process process, bool suspended) {
    orr_timeline *timeline = env->timeline;
    const char *action = suspended ? "suspend" : "resume";
    uint32_t task = live_task(env, process, action);
    if (!task || !MAY_CHANGE || suspended == !!(TASK(task)->flags & TASK_SUSPENDED))
        return;
    TASK(task)->flags ^= TASK_SUSPENDED;
    TRACE(action, task, "", NAN, -1);
    orr_task_review(timeline, task);
}

void orr_process_suspend(orr_env *env, orr_process process) {
    set_suspended(env, process, true);
}

void orr_process_resume(orr_env *env, orr_process process) {
    set_suspended(env, process, false);
}

void orr_process_interrupt(orr_env *env, orr_process process, double cause) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = live_task(env, process, "interrupt");
    if (!task || !MAY_CHANGE)
        return;
    orr_task_add_cause(timeline, task, cause, false);
    orr_task_review(timeline, task);
}

orr_process orr_env_process(const orr_env *env) {
    const orr_timeline *timeline = env->timeline;
    return orr_task_handle(timeline, TASK(timeline->current)->flags & TASK_EVENT ? 0 : timeline->current);
}

void *orr_env_data(const orr_env *env) {
    const orr_timeline *timeline = env->timeline;
    return timeline->current ? orr_task_type(timeline, timeline->current)->data : NULL;
}

orr_stream *orr_process_stream(orr_env *env, const char *name) {
    orr_timeline *timeline = env->timeline;
    if (!orr_env_process(env).index || !name) {
        FAIL(MISUSE, "orr_process_stream() needs a running process, and a name");
        return timeline->streams.at;
    }
    /* A scenario names its streams by process, step and key, and its locals are step 0. */
    g_autofree char *site = g_strconcat(orr_task_type(timeline, timeline->current)->name, ".0.", name, NULL);
    return orr_env_stream(env, orr_random_named(env, site));
}

void orr_env_end_current(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    if (TASK(timeline->current)->state == TASK_RUNNING)
        orr_task_kill(timeline, timeline->current);
    else
        FAIL(MISUSE, "there is no running event or process to end");
}
