/* Running events, and the per-thread current environment. */
#include "events/kernel.h"

enum { CHECK_EVERY = 4096 /* events */ };

/* A scope that is open, or else the timeline whose loop is running, says what is current. */
typedef struct {
    orr_env *scoped;
    orr_timeline *line;
} thread_context;

static _Thread_local thread_context context;

static thread_context enter(orr_timeline *line) {
    thread_context outer = context;
    context = (thread_context){.line = line};
    if (ORR_UNLIKELY(outer.line) && outer.line != line) {
        outer.line->untroubled = NULL;
        outer.line->nested++;
    }
    return outer;
}

static void leave(thread_context outer) {
    if (ORR_UNLIKELY(outer.line) && outer.line != context.line)
        outer.line->nested--;
    context = outer;
}

static inline orr_env *env_of(orr_timeline *line, const orr_kind *kind) {
    return ORR_UNLIKELY(kind->env) ? orr_timeline_env(line, kind->env) : &line->root;
}

orr_env *orr_env_innermost(void) {
    orr_timeline *line = context.line;
    if (context.scoped || !line)
        return context.scoped;
    return env_of(line, &line->kinds.at[TASK(line->current)->kind]);
}

orr_env_scope orr_scope_enter(orr_env *env) {
    orr_env_scope scope = {.env = env, .outer = context.scoped, .open = true};
    context.scoped = env;
    return scope;
}

void orr_scope_restore(const orr_env_scope *scope) {
    context.scoped = scope->outer;
}

static inline orr_body *body_of(const orr_task *task, const orr_type *type) {
    return ORR_UNLIKELY(task->flags & TASK_IN_HANDLER) ? type->on_interrupt : type->body;
}

static void mark_watched(orr_timeline *line, uint32_t task, uint32_t reader) {
    for (uint32_t claim = TASK(task)->waits; claim; claim = CLAIM(claim)->sibling)
        LINE(CLAIM(claim)->line)->reader = reader;
}

bool orr_task_ask(orr_timeline *line, uint32_t task, const double *item) {
    uint32_t outer = line->current, point = TASK(task)->point;
    const orr_kind *kind = &line->kinds.at[TASK(task)->kind];
    line->current = task;
    line->untroubled = NULL;
    line->question = item;
    line->answer = false;
    line->holding++;
    mark_watched(line, task, task);
    body_of(TASK(task), kind->type)(env_of(line, kind), orr_task_frame(line, task), &point);
    mark_watched(line, task, 0);
    line->holding--;
    line->question = NULL;
    line->current = outer;
    return line->answer;
}

void orr_monitor_call(orr_timeline *line, uint32_t task) {
    thread_context outer_context = enter(line);
    uint32_t outer = line->current;
    const orr_kind *kind = &line->kinds.at[TASK(task)->kind];
    line->current = task;
    line->untroubled = NULL;
    TASK(task)->state = TASK_RUNNING;
    kind->type->fire(env_of(line, kind), orr_task_frame(line, task));
    TASK(task)->state = TASK_WAITING;
    line->current = outer;
    leave(outer_context);
    if (TASK(task)->flags & TASK_ENDING)
        orr_task_end(line, task, ORR_CANCELLED);
}

bool orr_timeline_is_monitored(const orr_timeline *line) {
    return LINE(MONITORS)->first;
}

void orr_timeline_monitor(orr_timeline *line, bool ticked) {
    if (!line->unmonitored && !ticked)
        return;
    line->unmonitored = false;
    uint64_t newest = line->order;
    orr_timeline_hold(line);
    EACH_CLAIM(claim, MONITORS) {
        if (CLAIM(claim)->order < newest && !line->failure)
            orr_monitor_call(line, CLAIM(claim)->task);
    }
    orr_timeline_flush(line);
}

static G_GNUC_NO_INLINE void finish(orr_timeline *line, uint32_t task) {
    line->untroubled = NULL;
    if (line->failure)
        return;
    if ((TASK(task)->flags & (TASK_IN_HANDLER | TASK_ENDING)) == TASK_IN_HANDLER)
        orr_handler_finish(line, task);
    else
        orr_task_end(line, task, ORR_HAPPENED);
}

static G_GNUC_NO_INLINE void call_in_general(orr_timeline *line, uint32_t index) {
    if (TASK(index)->wait > WAIT_DELAY && !(TASK(index)->flags & TASK_ENDING)) {
        TRACE("timeout", index, orr_line_name(line, CLAIM(TASK(index)->waits)->line), NAN, -1);
        line->holding++;
        orr_wait_end(line, index, ORR_TIMED_OUT);
        orr_timeline_flush(line);
    }
    orr_task *task = TASK(index);
    const orr_kind *kind = &line->kinds.at[task->kind];
    if (line->tracer && !(task->flags & TASK_STARTED) && *orr_name_of(line, ORR_NAME_KIND, task->kind))
        orr_trace_emit(line, task->flags & TASK_EVENT ? "event" : "start", index, "", NAN, -1);
    task->wait = WAIT_NOTHING;
    task->flags |= TASK_STARTED;
    if (orr_timeline_spin(line) || task->flags & TASK_ENDING)
        return;
    if (task->flags & TASK_EVENT)
        kind->type->fire(env_of(line, kind), orr_task_frame(line, index));
    else
        body_of(task, kind->type)(env_of(line, kind), orr_task_frame(line, index), &line->point);
}

__attribute__((always_inline)) static inline void execute(orr_timeline *line, uint32_t index) {
    orr_task *task = TASK(index);
    line->current = index;
    line->point = task->point;
    line->events++;
    line->unmonitored = true;
    task->rank = 0;
    task->state = TASK_RUNNING;
    if (ORR_UNLIKELY(task->wait > WAIT_DELAY || task->flags > TASK_STARTED || line->tracer ||
                     line->instant_work >= ORR_MAX_INSTANT_WORK - 1)) {
        call_in_general(line, index);
    } else {
        const orr_kind *kind = &line->kinds.at[task->kind];
        line->instant_work++;
        line->untroubled = task;
        task->wait = WAIT_NOTHING;
        task->flags = TASK_STARTED;
        kind->type->body(env_of(line, kind), orr_frames_at(&line->frames, task->frame), &line->point);
    }
    if (TASK(index)->state == TASK_RUNNING)
        finish(line, index);
}

/* The first task of the now list, which stays there; or 0. */
static inline uint32_t first_ready(orr_timeline *line) {
    for (; line->first_ready < line->ready.length; line->first_ready++) {
        orr_ready entry = line->ready.at[line->first_ready];
        if (ORR_LIKELY(TASK(entry.task)->state == TASK_READY &&
                       (uint32_t)TASK(entry.task)->rank == entry.rank))
            return entry.task;
    }
    line->first_ready = line->ready.length = 0;
    return 0;
}

static inline const orr_due *first_due(orr_timeline *line) {
    for (;;) {
        const orr_due *due = orr_future_first(&line->future, line->tasks.at, sizeof(orr_task));
        if (ORR_LIKELY(!due || TASK(due->task)->rank == due->rank))
            return due;
        orr_future_drop_first(&line->future);
        line->stale_count--;
    }
}

double orr_timeline_next(orr_timeline *line) {
    if (first_ready(line))
        return line->now;
    const orr_due *due = first_due(line);
    return due ? due->time : INFINITY;
}

static inline bool is_shift(const orr_due *due) {
    return orr_rank_priority(due->rank) == ORR_PRIORITY_FIRST;
}

/* Asks early for the memory of the tasks that are nearly due. GCC would drop a call that does no more. */
__attribute__((always_inline)) static inline void look_ahead(const orr_timeline *line) {
    uint32_t count = line->future.soon.length;
    const orr_due *soon = line->future.soon.at;
    __builtin_prefetch(TASK(soon[count - MIN(count, 20)].task), 1);
    __builtin_prefetch(orr_task_frame(line, soon[count - MIN(count, 8)].task), 1);
}

/* Takes the next task from its list, moving the clock to it if that is before `horizon`; or gives 0. */
static inline uint32_t take_next(orr_timeline *line, double horizon, uint64_t events_before) {
    for (;;) {
        uint32_t task = line->ready.length ? first_ready(line) : 0;
        if (task) {
            if (++line->first_ready == line->ready.length)
                line->first_ready = line->ready.length = 0;
            return task;
        }
        const orr_due *due = first_due(line);
        if (ORR_UNLIKELY(!due))
            return 0;
        task = due->task;
        if (ORR_LIKELY(due->time > line->now)) {
            if (ORR_UNLIKELY(due->time >= line->leap_until || line->attention || is_shift(due))) {
                if (due->time >= horizon || line->attention ||
                    (is_shift(due) && line->events > events_before))
                    return 0;
                if (orr_timeline_is_monitored(line) && line->unmonitored) {
                    line->current = 0;
                    orr_timeline_monitor(line, false);
                    if (line->stopped || line->failure)
                        return 0;
                    continue;
                }
            }
            line->now = line->cells.at[0] = due->time;
            line->instant_work = 0;
        }
        if (ORR_UNLIKELY(line->tasks.length > ORR_MANY))
            look_ahead(line);
        orr_future_drop_first(&line->future);
        return task;
    }
}

/* A change of capacity precedes even what was put on the now list while the run was paused. */
static uint32_t take_shift(orr_timeline *line) {
    const orr_due *due = line->ready.length ? first_due(line) : NULL;
    if (!due || due->time != line->now || !is_shift(due))
        return 0;
    orr_future_drop_first(&line->future);
    return due->task;
}

/* Runs events until it is time for a check. Returns false if none is left to run. */
static G_GNUC_NO_INLINE bool run_some(orr_timeline *line, double horizon, uint64_t events_before) {
    do {
        uint32_t task = take_next(line, horizon, events_before);
        if (ORR_UNLIKELY(!task))
            return false;
        execute(line, task);
    } while (ORR_LIKELY(line->events < line->check_at));
    return true;
}

static bool run(orr_timeline *line, double horizon, bool only_one) {
    thread_context outer = enter(line);
    const uint64_t events_before = line->events;
    line->leap_until = orr_timeline_is_monitored(line) ? -INFINITY : horizon;
    orr_settle(line);
    for (bool shifts = true; !line->stopped && !line->failure;) {
        uint32_t shift = shifts ? take_shift(line) : 0;
        shifts = shift;
        line->check_at = only_one ? 0 : line->events + CHECK_EVERY;
        if (shift)
            execute(line, shift);
        if ((!shift && !run_some(line, horizon, events_before)) || only_one)
            break;
        if (line->cancel && g_atomic_int_get(line->cancel))
            line->leap_until = horizon = line->now;
    }
    line->current = 0;
    leave(outer);
    return line->events > events_before;
}

bool orr_timeline_run_due(orr_timeline *line, bool only_one) {
    return run(line, line->now, only_one);
}

void orr_timeline_run(orr_timeline *line, double horizon) {
    if (line->now < horizon)
        run(line, horizon, false);
}
