/* How a wait begins and ends. */
#include "events/internal.h"

bool orr_wait_refuse(orr_timeline *timeline, double timeout) {
    const orr_task *task = TASK(timeline->current);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!timeline->current || task->flags & TASK_EVENT)
        FAIL(MISUSE, "a wait outside a process; only a process can wait, and in its own environment's tree");
    else if (timeline->nested)
        FAIL(MISUSE, "a wait on the outer environment from inside a nested run; use the body's own `env`");
    else if (task->state != TASK_RUNNING)
        FAIL(MISUSE, "a wait began during another; a process must return when a wait call gives true");
    else if (!(task->flags & TASK_ENDING))
        FAIL(RUN, "cannot wait for %s, which is %s", g_ascii_formatd(text, sizeof text, "%.15g", timeout),
             isnan(timeout) ? "not a number" : "negative and so in the past");
    return false;
}

/* The time after a delay. What rounding takes from the sum is carried to the next (Kahan, 1965). */
static inline double time_after(orr_timeline *timeline, orr_task *task, double delay) {
    double whole = delay + task->carry, sum = timeline->now + whole;
    if (ORR_UNLIKELY(!(sum > timeline->now && sum < INFINITY && delay > 0))) {
        if (delay > 0)
            task->carry = sum < INFINITY ? (float)whole : 0;
        return sum < INFINITY ? timeline->now : INFINITY;
    }
    double due = orr_snap(timeline, sum);
    task->carry = ORR_LIKELY(due == sum) ? (float)(whole - (sum - timeline->now)) : 0;
    return due;
}

static inline bool block(orr_timeline *timeline, uint8_t wait, double due, int priority) {
    uint32_t index = timeline->current;
    orr_task *task = TASK(index);
    task->state = TASK_WAITING;
    task->wait = wait;
    task->point = timeline->point;
    timeline->fast_task = NULL;
    bool troubled = task->flags & (TASK_HELD | TASK_INTERRUPTED);
    orr_timer_start(timeline, index, due, priority);
    if (ORR_UNLIKELY(troubled))
        orr_task_review(timeline, index);
    return true;
}

static G_GNUC_NO_INLINE bool delay_in_general(orr_timeline *timeline, double delay) {
    if (!orr_wait_allowed(timeline, delay))
        return true;
    orr_task *task = TASK(timeline->current);
    task->reason = ORR_ELAPSED;
    return block(timeline, WAIT_DELAY, time_after(timeline, task, delay), task->priority);
}

/* This is the fast path for the usual delay, which has nothing to refuse, snap or review. */
bool orr_wait_delay(orr_env *env, double delay) {
    orr_timeline *timeline = env->timeline;
    orr_task *task = timeline->fast_task;
    if (ORR_UNLIKELY(!task))
        return delay_in_general(timeline, delay);
    double now = timeline->now, whole = delay + task->carry, due = now + whole;
    if (ORR_UNLIKELY(!(delay > 0) || !(due > now) || !(due < timeline->snap_from) ||
                     (orr_is_near_tick(timeline, due) && due != orr_nearest_tick(timeline, due))))
        return delay_in_general(timeline, delay);
    task->carry = (float)(whole - (due - now));
    task->reason = ORR_ELAPSED;
    if (orr_future_is_after(&timeline->future, due) && orr_timeline_skip_to(timeline, due))
        return false;
    task->state = TASK_WAITING;
    task->wait = WAIT_DELAY;
    task->point = timeline->point;
    timeline->fast_task = NULL;
    orr_timer_add(timeline, task, timeline->current, due, task->priority);
    return true;
}

bool orr_wait_till(orr_env *env, double time) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, 0) || !orr_time_check(timeline, &time))
        return true;
    orr_task *task = TASK(timeline->current);
    task->reason = ORR_ELAPSED;
    task->carry = 0;
    return block(timeline, WAIT_TILL, time, task->priority);
}

bool orr_wait_go_on_slowly(orr_timeline *timeline) {
    if (orr_timeline_spin(timeline) || TASK(timeline->current)->flags & TASK_ENDING)
        return true;
    return block(timeline, WAIT_NOTHING, INFINITY, 0);
}

bool orr_wait_enter(orr_timeline *timeline, uint8_t wait, double timeout) {
    orr_task *task = TASK(timeline->current);
    task->wait = wait;
    task->point = timeline->point;
    orr_lines_flush(timeline);
    task = TASK(timeline->current);
    if (task->wait == WAIT_NOTHING || ORR_UNLIKELY(task->flags & TASK_ENDING))
        return orr_wait_go_on(timeline, task->reason);
    double due = timeout < INFINITY ? time_after(timeline, task, timeout) : INFINITY;
    return block(timeline, wait, due, ORR_PRIORITY_LAST);
}

static G_GNUC_NO_INLINE void withdraw_external(orr_timeline *timeline, orr_tag tag, uint32_t task) {
    if (tag.kind == ORR_EXTERNAL_ALARM)
        orr_alarm_cancel(timeline, tag.id);
    else
        timeline->hooks->withdraw(timeline, tag, task);
}

void orr_claims_withdraw(orr_timeline *timeline, uint32_t task, uint32_t first) {
    for (uint32_t next = first; next;) {
        const orr_claim claim = *CLAIM(next);
        const orr_line *in = LINE(claim.line);
        orr_claim_free(timeline, next);
        if (in->role == LINE_PUTTERS)
            orr_block_free(timeline, &timeline->stores.at[in->owner].free_block, claim.tag.id);
        if (orr_claim_holds_up(in, &claim))
            orr_line_touch(timeline, claim.line);
        else if (in->role == LINE_EXTERNAL && !(claim.flags & CLAIM_DONE))
            withdraw_external(timeline, claim.tag, task);
        next = claim.sibling;
    }
}

void orr_wait_end(orr_timeline *timeline, uint32_t task, orr_reason reason) {
    if (TASK(task)->waits)
        orr_wait_withdraw(timeline, task);
    orr_task *self = TASK(task);
    self->wait = WAIT_NOTHING;
    self->reason = reason;
    if (self->state == TASK_RUNNING)
        return;
    if (self->rank)
        orr_task_unschedule(timeline, task);
    self->carry = 0;
    if (ORR_UNLIKELY(self->flags & TASK_HELD)) {
        self->flags |= TASK_PAUSED;
    } else {
        self->flags &= ~TASK_PAUSED;
        orr_task_ready(timeline, task);
    }
}

void orr_wait_deliver(orr_timeline *timeline, uint32_t claim, orr_reason reason, double value) {
    orr_claim *self = CLAIM(claim);
    if (self->flags & CLAIM_PAUSED) {
        orr_claim_unlink(timeline, claim);
        self->line = 0;
        self->flags |= CLAIM_DONE;
        self->tag.kind = reason;
        self->amount = value;
        return;
    }
    if (!isnan(value) || TASK(self->task)->extra)
        orr_task_extra(timeline, self->task)->value = value;
    orr_wait_end(timeline, self->task, reason);
}

bool orr_wait_external(orr_env *env, orr_tag wait, double timeout) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, timeout)) {
        timeline->hooks->withdraw(timeline, wait, timeline->current);
        return true;
    }
    uint32_t claim = orr_wait_claim(timeline, EXTERNALS, 0, 0);
    CLAIM(claim)->tag = wait;
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}

void orr_wait_finish(orr_timeline *timeline, uint32_t task) {
    orr_claim *claim = CLAIM(task < timeline->tasks.length ? TASK(task)->waits : 0);
    if (claim->line != EXTERNALS)
        return FAIL(MISUSE, "a process was woken from a wait that it is not in");
    claim->flags |= CLAIM_DONE;
    orr_wait_end(timeline, task, ORR_SATISFIED);
}

bool orr_wait_suspended(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, 0))
        return true;
    orr_process_suspend(env, orr_task_handle(timeline, timeline->current));
    return orr_wait_go_on(timeline, ORR_RESUMED);
}

bool orr_wait_is_open(orr_env *env) {
    const orr_timeline *timeline = env->timeline;
    const orr_task *task = TASK(timeline->current);
    return task->state != TASK_RUNNING || task->flags & TASK_ENDING || timeline->question ||
           timeline->failure;
}

uint32_t orr_task_running(orr_timeline *timeline) {
    if (ORR_UNLIKELY(!timeline->current))
        FAIL(MISUSE, "only a running process or event can ask how its wait ended");
    return timeline->current;
}

orr_reason orr_wait_reason(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    return TASK(orr_task_running(timeline))->reason;
}

double orr_wait_value(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    return TASK(orr_task_running(timeline))->extra ? EXTRA(timeline->current)->value : NAN;
}

orr_process orr_wait_partner(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    return EXTRA(orr_task_running(timeline))->partner;
}

void orr_wait_set_deadline(orr_timeline *timeline, double deadline) {
    uint32_t task = timeline->current;
    if (CLAIM(TASK(task)->waits)->line != EXTERNALS || TASK(task)->due == INFINITY || deadline == INFINITY)
        return;
    orr_task_unschedule(timeline, task);
    if (TASK(task)->flags & TASK_PAUSED)
        TASK(task)->due = deadline;
    else
        orr_timer_start(timeline, task, MAX(deadline, timeline->now), ORR_PRIORITY_LAST);
}
