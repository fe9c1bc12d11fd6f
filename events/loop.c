/* Running events, and the per-thread current environment. */
#include "events/internal.h"

/* Both count events, and are powers of two. */
enum { CHECK_EVERY = 4096, FIRST_AUDIT = 1 << 16 };

/* A scope that is open, or else the timeline whose loop is running, says what is current. */
typedef struct {
    orr_env *scoped;
    orr_timeline *timeline;
} thread_context;

static _Thread_local thread_context context;

static thread_context enter(orr_timeline *timeline) {
    thread_context outer = context;
    context = (thread_context){.timeline = timeline};
    if (ORR_UNLIKELY(outer.timeline) && outer.timeline != timeline) {
        outer.timeline->fast_task = NULL;
        outer.timeline->nested++;
    }
    return outer;
}

static void leave(thread_context outer) {
    if (ORR_UNLIKELY(outer.timeline) && outer.timeline != context.timeline)
        outer.timeline->nested--;
    context = outer;
}

static inline orr_env *env_of(orr_timeline *timeline, const orr_kind *kind) {
    return ORR_UNLIKELY(kind->env) ? orr_timeline_env(timeline, kind->env) : &timeline->root;
}

orr_env *orr_env_innermost(void) {
    orr_timeline *timeline = context.timeline;
    if (context.scoped || !timeline)
        return context.scoped;
    return env_of(timeline, &timeline->kinds.at[TASK(timeline->current)->kind]);
}

orr_env_scope orr_scope_enter(orr_env *env) {
    orr_env_scope scope = {.env = env, .outer = context.scoped, .open = true};
    context.scoped = env;
    return scope;
}

void orr_scope_restore(const orr_env_scope *scope) {
    context.scoped = scope->outer;
}

static inline orr_body *body_of(const orr_timeline *timeline, const orr_task *task, const orr_type *type) {
    return ORR_UNLIKELY(task->flags & TASK_IN_HANDLER)
               ? orr_type_handler(type, timeline->extras.at[task->extra].preempted)
               : type->body;
}

static void mark_watched(orr_timeline *timeline, uint32_t task, uint32_t reader) {
    for (uint32_t claim = TASK(task)->waits; claim && CLAIM(claim)->line != EXTERNALS;
         claim = CLAIM(claim)->sibling)
        LINE(CLAIM(claim)->line)->reader = reader;
}

bool orr_task_ask(orr_timeline *timeline, uint32_t task, const double *item) {
    uint32_t outer = timeline->current, point = TASK(task)->point;
    const orr_kind *kind = &timeline->kinds.at[TASK(task)->kind];
    timeline->current = task;
    timeline->fast_task = NULL;
    timeline->question = item;
    timeline->answer = false;
    timeline->holding++;
    mark_watched(timeline, task, task);
    body_of(timeline, TASK(task), kind->type)(env_of(timeline, kind), orr_task_frame(timeline, task), &point);
    mark_watched(timeline, task, 0);
    timeline->holding--;
    timeline->question = NULL;
    timeline->current = outer;
    return timeline->answer;
}

double orr_task_rank(orr_timeline *timeline, uint32_t task, const double *item) {
    static const double no_item = NAN;
    timeline->ranking = true;
    timeline->rank = 0;
    orr_task_ask(timeline, task, item ?: &no_item);
    timeline->ranking = false;
    return timeline->rank;
}

void orr_monitor_call(orr_timeline *timeline, uint32_t task) {
    thread_context outer_context = enter(timeline);
    uint32_t outer = timeline->current;
    const orr_kind *kind = &timeline->kinds.at[TASK(task)->kind];
    timeline->current = task;
    timeline->fast_task = NULL;
    TASK(task)->state = TASK_RUNNING;
    kind->type->fire(env_of(timeline, kind), orr_task_frame(timeline, task));
    TASK(task)->state = TASK_WAITING;
    timeline->current = outer;
    leave(outer_context);
    if (TASK(task)->flags & TASK_ENDING)
        orr_task_end(timeline, task, ORR_CANCELLED);
}

bool orr_timeline_is_monitored(const orr_timeline *timeline) {
    return LINE(MONITORS)->first;
}

void orr_timeline_monitor(orr_timeline *timeline, bool ticked) {
    if (!timeline->unmonitored && !ticked)
        return;
    timeline->unmonitored = false;
    uint64_t newest = timeline->order;
    orr_timeline_hold(timeline);
    EACH_CLAIM(claim, MONITORS) {
        if (CLAIM(claim)->order < newest && !timeline->failure)
            orr_monitor_call(timeline, CLAIM(claim)->task);
    }
    orr_timeline_flush(timeline);
}

static G_GNUC_NO_INLINE void finish(orr_timeline *timeline, uint32_t task) {
    timeline->fast_task = NULL;
    if (timeline->failure)
        return;
    if ((TASK(task)->flags & (TASK_IN_HANDLER | TASK_ENDING)) == TASK_IN_HANDLER)
        orr_handler_finish(timeline, task);
    else
        orr_task_end(timeline, task, ORR_HAPPENED);
}

static G_GNUC_NO_INLINE void call_in_general(orr_timeline *timeline, uint32_t index) {
    bool ready = TASK(index)->state == TASK_READY;
    TASK(index)->state = TASK_RUNNING;
    if (TASK(index)->wait > WAIT_DELAY && TASK(index)->wait != WAIT_TILL &&
        !(TASK(index)->flags & TASK_ENDING)) {
        if (!ready)
            TRACE("timeout", index, orr_line_name(timeline, CLAIM(TASK(index)->waits)->line), NAN, -1);
        timeline->holding++;
        orr_wait_end(timeline, index, ready ? ORR_SATISFIED : ORR_TIMED_OUT);
        orr_timeline_flush(timeline);
    }
    orr_task *task = TASK(index);
    const orr_kind *kind = &timeline->kinds.at[task->kind];
    if (timeline->tracer && !(task->flags & TASK_STARTED) &&
        *orr_name_of(timeline, ORR_NAME_KIND, task->kind))
        orr_trace_emit(timeline, task->flags & TASK_EVENT ? "event" : "start", index, "", NAN, -1);
    task->wait = WAIT_NOTHING;
    task->flags |= TASK_STARTED;
    if (orr_timeline_spin(timeline) || task->flags & TASK_ENDING)
        return;
    if (task->flags & TASK_EVENT)
        kind->type->fire(env_of(timeline, kind), orr_task_frame(timeline, index));
    else
        body_of(timeline, task, kind->type)(env_of(timeline, kind), orr_task_frame(timeline, index),
                                            &timeline->point);
}

__attribute__((always_inline)) static inline void execute(orr_timeline *timeline, uint32_t index) {
    orr_task *task = TASK(index);
    timeline->current = index;
    timeline->point = task->point;
    timeline->events++;
    timeline->unmonitored = true;
    task->rank = 0;
    if (ORR_UNLIKELY(task->wait > WAIT_DELAY || task->flags > TASK_STARTED || timeline->tracer ||
                     timeline->instant_work >= ORR_MAX_INSTANT_WORK - 1)) {
        call_in_general(timeline, index);
    } else {
        const orr_kind *kind = &timeline->kinds.at[task->kind];
        timeline->instant_work++;
        timeline->fast_task = task;
        task->state = TASK_RUNNING;
        task->wait = WAIT_NOTHING;
        task->flags = TASK_STARTED;
        kind->type->body(env_of(timeline, kind), orr_frames_at(&timeline->frames, task->frame),
                         &timeline->point);
    }
    if (TASK(index)->state == TASK_RUNNING)
        finish(timeline, index);
}

/* The first task of the now list, which stays there; or 0. */
static inline uint32_t first_ready(orr_timeline *timeline) {
    for (; timeline->first_ready < timeline->ready.length; timeline->first_ready++) {
        orr_ready entry = timeline->ready.at[timeline->first_ready];
        if (ORR_LIKELY(TASK(entry.task)->state == TASK_READY &&
                       (uint32_t)TASK(entry.task)->rank == entry.rank))
            return entry.task;
    }
    timeline->first_ready = timeline->ready.length = 0;
    return 0;
}

static inline const orr_due *first_due(orr_timeline *timeline) {
    for (;;) {
        const orr_due *due = orr_future_first(&timeline->future, timeline->tasks.at, sizeof(orr_task));
        if (ORR_LIKELY(!due || TASK(due->task)->rank == due->rank))
            return due;
        orr_future_drop_first(&timeline->future);
        timeline->stale_count--;
    }
}

double orr_timeline_next(orr_timeline *timeline) {
    if (first_ready(timeline))
        return timeline->now;
    const orr_due *due = first_due(timeline);
    return due ? due->time : INFINITY;
}

static inline bool is_shift(const orr_due *due) {
    return orr_rank_priority(due->rank) == ORR_PRIORITY_FIRST;
}

/* Prefetches the tasks that are nearly due. GCC would drop a call that does no more. */
__attribute__((always_inline)) static inline void look_ahead(const orr_timeline *timeline) {
    uint32_t count = timeline->future.soon.length;
    const orr_due *soon = timeline->future.soon.at;
    __builtin_prefetch(TASK(soon[count - MIN(count, 20)].task), 1);
    __builtin_prefetch(orr_task_frame(timeline, soon[count - MIN(count, 8)].task), 1);
}

/* Takes the next task from its list, moving the clock to it if that is before `horizon`; or gives 0. */
static inline uint32_t take_next(orr_timeline *timeline, double horizon, uint64_t events_before) {
    for (;;) {
        uint32_t task = timeline->ready.length ? first_ready(timeline) : 0;
        if (task) {
            if (++timeline->first_ready == timeline->ready.length)
                timeline->first_ready = timeline->ready.length = 0;
            return task;
        }
        const orr_due *due = first_due(timeline);
        if (ORR_UNLIKELY(!due))
            return 0;
        task = due->task;
        if (ORR_LIKELY(due->time > timeline->now)) {
            if (ORR_UNLIKELY(due->time >= timeline->skip_until || timeline->attention || is_shift(due))) {
                if (due->time >= horizon || timeline->attention ||
                    (is_shift(due) && timeline->events > events_before))
                    return 0;
                if (orr_timeline_is_monitored(timeline) && timeline->unmonitored) {
                    timeline->current = 0;
                    orr_timeline_monitor(timeline, false);
                    if (timeline->stopped || timeline->failure)
                        return 0;
                    continue;
                }
            }
            timeline->now = timeline->cells.at[0] = due->time;
            timeline->instant_work = 0;
        }
        if (ORR_UNLIKELY(timeline->tasks.length > ORR_MANY))
            look_ahead(timeline);
        orr_future_drop_first(&timeline->future);
        return task;
    }
}

/* A change of capacity precedes even what was put on the now list while the run was paused. */
static uint32_t take_shift(orr_timeline *timeline) {
    const orr_due *due = timeline->ready.length ? first_due(timeline) : NULL;
    if (!due || due->time != timeline->now || !is_shift(due))
        return 0;
    orr_future_drop_first(&timeline->future);
    return due->task;
}

/* Runs events until it is time for a check. Returns false if none is left to run. */
static G_GNUC_NO_INLINE bool run_some(orr_timeline *timeline, double horizon, uint64_t events_before) {
    do {
        uint32_t task = take_next(timeline, horizon, events_before);
        if (ORR_UNLIKELY(!task))
            return false;
        execute(timeline, task);
    } while (ORR_LIKELY(timeline->events < timeline->check_at));
    return true;
}

/* It goes by the count of events alone, so that pauses do not move it. */
static void audit_if_due(orr_timeline *timeline) {
    if (timeline->events < FIRST_AUDIT || timeline->events & (timeline->events - 1) ||
        !timeline->hooks->audit)
        return;
    timeline->current = 0;
    timeline->hooks->audit(timeline);
}

static bool run(orr_timeline *timeline, double horizon, bool only_one) {
    thread_context outer = enter(timeline);
    const uint64_t events_before = timeline->events;
    timeline->skip_until = orr_timeline_is_monitored(timeline) ? -INFINITY : horizon;
    orr_lines_flush(timeline);
    for (bool shifts = true; !timeline->stopped && !timeline->failure;) {
        uint32_t shift = shifts ? take_shift(timeline) : 0;
        shifts = shift;
        timeline->check_at = only_one ? 0 : (timeline->events | (CHECK_EVERY - 1)) + 1;
        if (shift)
            execute(timeline, shift);
        if ((!shift && !run_some(timeline, horizon, events_before)) || only_one)
            break;
        audit_if_due(timeline);
        if (timeline->cancel && g_atomic_int_get(timeline->cancel))
            timeline->skip_until = horizon = timeline->now;
    }
    timeline->current = 0;
    leave(outer);
    return timeline->events > events_before;
}

bool orr_timeline_run_due(orr_timeline *timeline, bool only_one) {
    return run(timeline, timeline->now, only_one);
}

void orr_timeline_run(orr_timeline *timeline, double horizon) {
    if (ORR_UNLIKELY(timeline->doubts) && orr_timeline_next(timeline) > timeline->now)
        timeline->hooks->departing(timeline);
    timeline->attention |= timeline->doubts > 0;
    if (timeline->now < horizon)
        run(timeline, horizon, false);
}
