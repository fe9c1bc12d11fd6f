/* Pausing waits: interrupts, suspension and the victim's side of pre-emption. */
#include "events/internal.h"

static void pause_claim(orr_timeline *timeline, uint32_t claim, uint32_t task) {
    uint32_t in = CLAIM(claim)->line;
    CLAIM(claim)->flags |= CLAIM_PAUSED;
    if (LINE(in)->role >= LINE_REQUESTS)
        orr_claim_unlink(timeline, claim);
    if (orr_claim_holds_up(LINE(in), CLAIM(claim)))
        orr_line_touch(timeline, in);
    else if (in == EXTERNALS)
        timeline->hooks->pause(timeline, CLAIM(claim)->tag, task);
}

static void resume_claim(orr_timeline *timeline, uint32_t claim) {
    CLAIM(claim)->flags &= ~CLAIM_PAUSED;
    if (CLAIM(claim)->flags & CLAIM_RANKED)
        orr_task_extra(timeline, CLAIM(claim)->task)->ranked_until = 0;
    if (LINE(CLAIM(claim)->line)->role >= LINE_REQUESTS) {
        orr_claim_link(timeline, claim);
        orr_line_touch(timeline, CLAIM(claim)->line);
    }
}

/* A delay keeps what is left of it. Any other wait keeps its time, and so does a start. */
static void pause_wait(orr_timeline *timeline, uint32_t task) {
    orr_task_unschedule(timeline, task);
    orr_wait_detach(timeline, task);
    orr_task *self = TASK(task);
    if (self->wait == WAIT_DELAY && !(self->flags & TASK_STARTED))
        self->wait = WAIT_TILL;
    if (self->wait == WAIT_DELAY && self->due > timeline->now)
        self->due = MAX(self->due - timeline->now + self->carry, 0);
    else if (self->wait == WAIT_DELAY)
        self->due = 0;
    self->carry = 0;
    self->flags |= TASK_PAUSED;
    for (uint32_t claim = self->waits; claim; claim = CLAIM(claim)->sibling)
        pause_claim(timeline, claim, task);
}

static void resume_wait(orr_timeline *timeline, uint32_t task) {
    orr_task *self = TASK(task);
    self->flags &= ~TASK_PAUSED;
    if (self->wait == WAIT_NOTHING)
        return orr_task_ready(timeline, task);
    bool delay = self->wait == WAIT_DELAY;
    double due = delay ? timeline->now + self->due : MAX(self->due, timeline->now);
    orr_timer_start(timeline, task, due < INFINITY ? orr_snap(timeline, due) : due,
                    orr_wait_is_for_clock(self->wait) ? self->priority : ORR_PRIORITY_LAST);
    for (uint32_t claim = self->waits; claim; claim = CLAIM(claim)->sibling)
        resume_claim(timeline, claim);
    const orr_claim *first = CLAIM(self->waits);
    if (first->flags & CLAIM_DONE)
        orr_wait_deliver(timeline, self->waits, first->tag.kind, first->amount);
    else if (first->line == EXTERNALS)
        timeline->hooks->resume(timeline, first->tag, task);
    else if (self->wait == WAIT_CONDITION)
        orr_wait_ask_again(timeline, task);
}

static bool stalls(const orr_claim *holding) {
    return holding->flags & CLAIM_OWED ? !(holding->flags & CLAIM_PAUSED)
                                       : holding->failed && !(holding->flags & CLAIM_PRIOR);
}

void orr_task_note_stalls(orr_timeline *timeline, uint32_t task) {
    uint32_t claim = TASK(task)->holds;
    while (claim && !stalls(CLAIM(claim)))
        claim = CLAIM(claim)->sibling;
    TASK(task)->flags = (uint8_t)((TASK(task)->flags & ~TASK_PREEMPTED) | (claim ? TASK_PREEMPTED : 0));
}

/* A victim of pre-emption leaves the queue while its handler runs, as any requester does. */
static void set_lost_holdings_aside(orr_timeline *timeline, uint32_t task, bool aside) {
    for (uint32_t claim = TASK(task)->holds; claim; claim = CLAIM(claim)->sibling) {
        if (!(CLAIM(claim)->flags & (aside ? CLAIM_OWED : CLAIM_PAUSED)))
            continue;
        if (aside)
            pause_claim(timeline, claim, task);
        else
            resume_claim(timeline, claim);
    }
}

/* To lose one of these, or for it to fail, does not hold the handler up, as to lose what it has requested
 * itself does. */
static void mark_prior_holdings(orr_timeline *timeline, uint32_t task, bool prior) {
    for (uint32_t claim = TASK(task)->holds; claim; claim = CLAIM(claim)->sibling)
        if (!(CLAIM(claim)->flags & CLAIM_OWED))
            CLAIM(claim)->flags = (uint8_t)((CLAIM(claim)->flags & ~CLAIM_PRIOR) | (prior ? CLAIM_PRIOR : 0));
}

/* What the first pending cause is to run, or NULL. */
static orr_body *next_handler(const orr_timeline *timeline, uint32_t task) {
    return orr_type_handler(orr_task_type(timeline, task),
                            CLAIM(LINE(EXTRA(task)->interrupts)->first)->tag.kind);
}

static void take_cause(orr_timeline *timeline, uint32_t task) {
    const orr_line *causes = LINE(EXTRA(task)->interrupts);
    EXTRA(task)->value = CLAIM(causes->first)->amount;
    EXTRA(task)->preempted = CLAIM(causes->first)->tag.kind;
    orr_claim_free(timeline, causes->first);
    if (!causes->first)
        TASK(task)->flags &= ~TASK_INTERRUPTED;
    if (!EXTRA(task)->preempted)
        TRACE("interrupt", task, "", EXTRA(task)->value, -1);
}

static void start_handler(orr_timeline *timeline, uint32_t task) {
    mark_prior_holdings(timeline, task, true);
    orr_task_note_stalls(timeline, task);
    TASK(task)->point = 0;
    TASK(task)->state = TASK_WAITING;
    TASK(task)->flags |= TASK_IN_HANDLER;
    orr_wait_end(timeline, task, ORR_INTERRUPTED);
}

static void interrupt_wait(orr_timeline *timeline, uint32_t task) {
    if (!(TASK(task)->flags & TASK_PAUSED))
        pause_wait(timeline, task);
    EXTRA(task)->outcome = EXTRA(task)->value;
    take_cause(timeline, task);
    orr_task *self = TASK(task);
    orr_extra *extra = EXTRA(task);
    extra->remaining = self->wait == WAIT_DELAY ? self->due : MAX(self->due - timeline->now, 0);
    if (self->wait == WAIT_NOTHING)
        extra->remaining = 0;
    if (!orr_type_handler(orr_task_type(timeline, task), extra->preempted))
        return orr_wait_end(timeline, task, ORR_INTERRUPTED);
    extra->due = self->due;
    extra->point = self->point;
    extra->wait = self->wait;
    extra->reason = self->reason;
    extra->waits = self->waits;
    extra->abandoned = false;
    self->waits = 0;
    set_lost_holdings_aside(timeline, task, true);
    start_handler(timeline, task);
}

void orr_handler_finish(orr_timeline *timeline, uint32_t task) {
    orr_task *self = TASK(task);
    orr_extra *extra = EXTRA(task);
    if (self->flags & TASK_INTERRUPTED && !extra->abandoned && next_handler(timeline, task)) {
        take_cause(timeline, task);
        return start_handler(timeline, task);
    }
    timeline->holding++;
    self->state = TASK_WAITING;
    self->flags = (uint8_t)((self->flags & ~TASK_IN_HANDLER) | TASK_PAUSED);
    self->reason = extra->wait == WAIT_NOTHING ? extra->reason : ORR_ELAPSED;
    if (extra->wait == WAIT_NOTHING)
        extra->value = extra->outcome;
    self->due = extra->due;
    self->point = extra->point;
    self->wait = extra->wait;
    self->waits = extra->waits;
    extra->waits = 0;
    mark_prior_holdings(timeline, task, false);
    set_lost_holdings_aside(timeline, task, false);
    orr_task_note_stalls(timeline, task);
    if (extra->abandoned)
        orr_wait_end(timeline, task, ORR_INTERRUPTED);
    else
        orr_task_review(timeline, task);
    orr_timeline_flush(timeline);
}

/* One whose wait is over is interrupted at its next, unless a pre-emption would keep its handler waiting. */
static bool is_to_be_interrupted(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    const unsigned interruptible = TASK_INTERRUPTED | TASK_STARTED;
    if ((self->flags & (interruptible | TASK_IN_HANDLER | TASK_SUSPENDED)) != interruptible)
        return false;
    if (self->wait == WAIT_NOTHING)
        return self->flags & TASK_PREEMPTED && next_handler(timeline, task);
    return self->state != TASK_READY || self->flags & TASK_PREEMPTED;
}

void orr_task_review(orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    timeline->fast_task = NULL;
    if (self->state == TASK_RUNNING || self->flags & TASK_ENDING)
        return;
    timeline->holding++;
    if (is_to_be_interrupted(timeline, task))
        interrupt_wait(timeline, task);
    else if (self->flags & TASK_HELD && !(self->flags & TASK_PAUSED))
        pause_wait(timeline, task);
    else if (!(self->flags & TASK_HELD) && self->flags & TASK_PAUSED)
        resume_wait(timeline, task);
    orr_timeline_flush(timeline);
}

uint32_t orr_task_interrupts(orr_timeline *timeline, uint32_t task) {
    orr_extra *extra = orr_task_extra(timeline, task);
    return extra->interrupts = extra->interrupts ?: orr_line_new(timeline, LINE_INTERRUPTS, task);
}

void orr_task_add_cause(orr_timeline *timeline, uint32_t task, double cause, bool preemption) {
    uint32_t claim = orr_claim_new(timeline, orr_task_interrupts(timeline, task), task, NULL, 0, cause);
    CLAIM(claim)->tag.kind = preemption;
    TASK(task)->flags |= TASK_INTERRUPTED;
}

double orr_wait_remaining(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    return EXTRA(orr_task_running(timeline))->remaining;
}

static orr_extra *wait_set_aside(orr_timeline *timeline) {
    if (TASK(timeline->current)->flags & TASK_IN_HANDLER)
        return EXTRA(timeline->current);
    FAIL(MISUSE, "only an interrupt handler can change the wait that it interrupted");
    return NULL;
}

void orr_wait_set_remaining(orr_env *env, double remaining) {
    orr_timeline *timeline = env->timeline;
    orr_extra *extra = wait_set_aside(timeline);
    if (!extra || remaining == extra->remaining || !orr_wait_allowed(timeline, remaining))
        return;
    extra->remaining = remaining;
    extra->due = extra->wait == WAIT_DELAY ? remaining : timeline->now + remaining;
}

void orr_wait_abandon(orr_env *env) {
    orr_extra *extra = wait_set_aside(env->timeline);
    if (extra && extra->wait != WAIT_NOTHING)
        extra->abandoned = true;
}
