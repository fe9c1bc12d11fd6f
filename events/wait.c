/* How a wait begins and ends. */
#include "events/kernel.h"

bool orr_wait_refuse(orr_timeline *line, double timeout) {
    const orr_task *task = TASK(line->current);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!line->current || task->flags & TASK_EVENT)
        FAIL(MISUSE, "a wait outside a process; only a process can wait, and in its own environment's tree");
    else if (line->nested)
        FAIL(MISUSE, "a wait on the outer environment from inside a nested run; use the body's own `env`");
    else if (task->state != TASK_RUNNING)
        FAIL(MISUSE, "a wait began during another; a process must return when a wait call gives true");
    else if (!(task->flags & TASK_ENDING))
        FAIL(RUN, "cannot wait for %s, which is %s", g_ascii_formatd(text, sizeof text, "%.15g", timeout),
             isnan(timeout) ? "not a number" : "negative and so in the past");
    return false;
}

/* The time after a delay. What rounding takes from the sum is carried to the next (Kahan, 1965). */
static inline double time_after(orr_timeline *line, orr_task *task, double delay) {
    double whole = delay + task->carry, sum = line->now + whole;
    if (ORR_UNLIKELY(!(sum > line->now && sum < INFINITY && delay > 0))) {
        if (delay > 0)
            task->carry = sum < INFINITY ? (float)whole : 0;
        return sum < INFINITY ? line->now : INFINITY;
    }
    double due = orr_snap(line, sum);
    task->carry = ORR_LIKELY(due == sum) ? (float)(whole - (sum - line->now)) : 0;
    return due;
}

static inline bool block(orr_timeline *line, uint8_t wait, double due, int priority) {
    uint32_t index = line->current;
    orr_task *task = TASK(index);
    task->state = TASK_WAITING;
    task->wait = wait;
    task->point = line->point;
    line->untroubled = NULL;
    bool troubled = task->flags & (TASK_HELD | TASK_INTERRUPTED);
    orr_timer_start(line, index, due, priority);
    if (ORR_UNLIKELY(troubled))
        orr_task_review(line, index);
    return true;
}

static G_GNUC_NO_INLINE bool delay_in_general(orr_timeline *line, double delay) {
    if (!orr_wait_allowed(line, delay))
        return true;
    orr_task *task = TASK(line->current);
    task->reason = ORR_ELAPSED;
    return block(line, WAIT_DELAY, time_after(line, task, delay), task->priority);
}

/* The usual delay, with nothing to refuse, snap or review, comes to the same by a shorter way. */
bool orr_wait_delay(orr_env *env, double delay) {
    orr_timeline *line = env->line;
    orr_task *task = line->untroubled;
    if (ORR_UNLIKELY(!task))
        return delay_in_general(line, delay);
    double now = line->now, whole = delay + task->carry, due = now + whole;
    if (ORR_UNLIKELY(!(delay > 0) || !(due > now) || !(due < line->snap_from) ||
                     (orr_is_near_tick(line, due) && due != orr_nearest_tick(line, due))))
        return delay_in_general(line, delay);
    task->carry = (float)(whole - (due - now));
    task->reason = ORR_ELAPSED;
    if (orr_future_is_after(&line->future, due) && orr_timeline_leap(line, due))
        return false;
    task->state = TASK_WAITING;
    task->wait = WAIT_DELAY;
    task->point = line->point;
    line->untroubled = NULL;
    orr_timer_add(line, task, line->current, due, task->priority);
    return true;
}

bool orr_wait_till(orr_env *env, double time) {
    orr_timeline *line = env->line;
    if (!orr_wait_allowed(line, 0) || !orr_time_check(line, &time))
        return true;
    orr_task *task = TASK(line->current);
    task->reason = ORR_ELAPSED;
    task->carry = 0;
    return block(line, WAIT_DELAY, time, task->priority);
}

bool orr_wait_go_on_slowly(orr_timeline *line) {
    if (orr_timeline_spin(line) || TASK(line->current)->flags & TASK_ENDING)
        return true;
    return block(line, WAIT_NOTHING, INFINITY, 0);
}

bool orr_wait_enter(orr_timeline *line, uint8_t wait, double timeout) {
    orr_task *task = TASK(line->current);
    task->wait = wait;
    task->point = line->point;
    orr_settle(line);
    task = TASK(line->current);
    if (task->wait == WAIT_NOTHING || ORR_UNLIKELY(task->flags & TASK_ENDING))
        return orr_wait_go_on(line, task->reason);
    double due = timeout < INFINITY ? time_after(line, task, timeout) : INFINITY;
    return block(line, wait, due, ORR_PRIORITY_LAST);
}

void orr_wait_withdraw(orr_timeline *line, uint32_t task) {
    uint32_t next = TASK(task)->waits;
    TASK(task)->waits = 0;
    while (next) {
        const orr_claim claim = *CLAIM(next);
        const orr_line *in = LINE(claim.line);
        orr_claim_free(line, next);
        if (in->role == LINE_PUTTERS)
            orr_block_free(line, &line->stores.at[in->owner].free_block, claim.tag.id);
        if (in->role == LINE_REQUESTS || in->role == LINE_TANK)
            orr_line_touch(line, claim.line);
        else if (in->role == LINE_EXTERNAL && !(claim.flags & CLAIM_DONE))
            line->hooks->withdraw(line, claim.tag, task);
        next = claim.sibling;
    }
}

void orr_wait_end(orr_timeline *line, uint32_t task, orr_reason reason) {
    if (TASK(task)->waits)
        orr_wait_withdraw(line, task);
    orr_task *self = TASK(task);
    self->wait = WAIT_NOTHING;
    self->reason = reason;
    if (self->state == TASK_RUNNING)
        return;
    if (self->rank)
        orr_task_unschedule(line, task);
    self->carry = 0;
    if (ORR_UNLIKELY(self->flags & TASK_HELD)) {
        self->flags |= TASK_PAUSED;
    } else {
        self->flags &= ~TASK_PAUSED;
        orr_task_ready(line, task);
    }
}

void orr_wait_deliver(orr_timeline *line, uint32_t claim, orr_reason reason, double value) {
    orr_claim *self = CLAIM(claim);
    if (self->flags & CLAIM_PAUSED) {
        orr_claim_unlink(line, claim);
        self->line = 0;
        self->flags |= CLAIM_DONE;
        self->tag.kind = reason;
        self->amount = value;
        return;
    }
    if (!isnan(value) || TASK(self->task)->extra)
        orr_task_extra(line, self->task)->value = value;
    orr_wait_end(line, self->task, reason);
}

bool orr_wait_external(orr_env *env, orr_tag wait, double timeout) {
    orr_timeline *line = env->line;
    if (!orr_wait_allowed(line, timeout)) {
        line->hooks->withdraw(line, wait, line->current);
        return true;
    }
    uint32_t claim = orr_wait_claim(line, EXTERNALS, 0, 0);
    CLAIM(claim)->tag = wait;
    return orr_wait_enter(line, WAIT_CLAIMS, timeout);
}

void orr_wait_finish(orr_timeline *line, uint32_t task) {
    orr_claim *claim = CLAIM(task < line->tasks.length ? TASK(task)->waits : 0);
    if (claim->line != EXTERNALS)
        return FAIL(MISUSE, "a process was woken from a wait that it is not in");
    claim->flags |= CLAIM_DONE;
    orr_wait_end(line, task, ORR_SATISFIED);
}

bool orr_wait_condition(orr_env *env, double timeout) {
    orr_timeline *line = env->line;
    if (!orr_wait_allowed(line, timeout))
        return true;
    TASK(line->current)->point = line->point;
    if (!orr_condition_test(line, line->current))
        return orr_wait_enter(line, WAIT_CONDITION, timeout);
    orr_wait_withdraw(line, line->current);
    return orr_wait_go_on(line, ORR_SATISFIED);
}

bool orr_wait_suspended(orr_env *env) {
    orr_timeline *line = env->line;
    if (!orr_wait_allowed(line, 0))
        return true;
    orr_process_suspend(env, orr_task_handle(line, line->current));
    return orr_wait_go_on(line, ORR_RESUMED);
}

const double *orr_wait_question(orr_env *env) {
    return env->line->question;
}

void orr_wait_answer(orr_env *env, bool holds) {
    env->line->answer = holds;
}

bool orr_wait_is_open(orr_env *env) {
    const orr_timeline *line = env->line;
    const orr_task *task = TASK(line->current);
    return task->state != TASK_RUNNING || task->flags & TASK_ENDING || line->question || line->failure;
}

uint32_t orr_task_running(orr_timeline *line) {
    if (ORR_UNLIKELY(!line->current))
        FAIL(MISUSE, "only a running process or event can ask how its wait ended");
    return line->current;
}

orr_reason orr_wait_reason(orr_env *env) {
    orr_timeline *line = env->line;
    return TASK(orr_task_running(line))->reason;
}

double orr_wait_value(orr_env *env) {
    orr_timeline *line = env->line;
    return TASK(orr_task_running(line))->extra ? EXTRA(line->current)->value : NAN;
}

orr_process orr_wait_partner(orr_env *env) {
    orr_timeline *line = env->line;
    return EXTRA(orr_task_running(line))->partner;
}
