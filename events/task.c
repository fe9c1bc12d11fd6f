/* Tasks, which are processes and events: their kinds, their frames, and their places in the now and future
 * lists. */
#include "events/internal.h"

enum { FIRST_CHUNK_WORDS = 128, CHUNK_WORDS = 1 << ORR_CHUNK_SHIFT, MAX_CHUNKS = 512, FEW_STALE = 64 };

/* Frames. */

static G_GNUC_NO_INLINE uint32_t carve_block(orr_timeline *timeline, size_t size) {
    uint32_t words = (uint32_t)MAX((size + 7) / 8, 1), count = timeline->frames.chunks.length;
    orr_chunk *chunk = count ? &timeline->frames.chunks.at[count - 1] : NULL;
    if (!chunk || chunk->length + words > MIN(chunk->capacity, CHUNK_WORDS)) {
        uint32_t capacity = MAX(words + 1, (uint32_t)FIRST_CHUNK_WORDS << MIN(count, 13));
        if (count == MAX_CHUNKS || !orr_memory_allows_growth(2 * sizeof *chunk->at * capacity)) {
            FAIL(LIMIT,
                 "the frames of %u processes and %u events have filled the memory; does a queue grow without "
                 "bound?",
                 timeline->process_count, timeline->event_count);
            return 0;
        }
        orr_array_resize(&timeline->frames.chunks, ++count);
        chunk = &timeline->frames.chunks.at[count - 1];
        orr_array_reserve(chunk, capacity);
        orr_array_resize(chunk, 1); /* so that no block is number 0 */
    }
    chunk->length += words;
    return (count - 1) << ORR_CHUNK_SHIFT | (chunk->length - words);
}

uint32_t orr_block_new(orr_timeline *timeline, uint32_t *free, size_t size) {
    uint32_t block = *free;
    if (ORR_UNLIKELY(!block))
        return carve_block(timeline, size);
    memcpy(free, orr_frames_at(&timeline->frames, block), sizeof *free);
    return block;
}

void orr_block_free(orr_timeline *timeline, uint32_t *free, uint32_t block) {
    memcpy(orr_frames_at(&timeline->frames, block), free, sizeof *free);
    *free = block;
}

/* Kinds. */

G_GNUC_NO_INLINE uint32_t orr_kind_new(orr_env *env, const orr_type *type) {
    orr_timeline *timeline = env->timeline;
    uint32_t kind = timeline->kinds.length, *first = &timeline->nodes.at[env->index].first_kind;
    if (!type || !type->name || !type->fire == !type->body) {
        FAIL(MISUSE, "a type needs a name, and either `fire` or `body`");
        return 0;
    }
    if (type->size > ORR_MAX_FRAME_BYTES) {
        FAIL(LIMIT, "the frame of '%s' is larger than %d bytes", type->name, ORR_MAX_FRAME_BYTES);
        return 0;
    }
    /* Our own types have no entry, so that using them does not copy a shared table of names. */
    bool named = !orr_type_is_own(type);
    if (!orr_env_is_usable(env) ||
        (named && !orr_name_add(timeline, env->index, ORR_NAME_KIND, type->name, kind)))
        return 0;
    *orr_array_push(&timeline->kinds) = (orr_kind){.type = type,
                                                   .env = env->index,
                                                   .sibling = *first,
                                                   .check = orr_name_check(timeline, ORR_NAME_KIND, kind)};
    return *first = kind;
}

uint32_t orr_kind_of(orr_env *env, const orr_type *type) {
    const orr_timeline *timeline = env->timeline;
    for (uint32_t kind = timeline->nodes.at[env->index].first_kind; kind;
         kind = timeline->kinds.at[kind].sibling)
        if (timeline->kinds.at[kind].type == type)
            return kind;
    return orr_kind_new(env, type);
}

const char *orr_kind_name(const orr_timeline *timeline, uint32_t kind) {
    const char *name = orr_name_of(timeline, ORR_NAME_KIND, kind);
    return *name ? name : timeline->kinds.at[kind].type->name;
}

uint32_t orr_kind_next(const orr_timeline *timeline, uint32_t kind, uint32_t task) {
    return task ? TASK(task)->next : timeline->kinds.at[kind].first;
}

/* Birth and death. */

static G_GNUC_NO_INLINE bool make_free_task(orr_timeline *timeline, uint32_t kind) {
    bool allowed = timeline->process_count < ORR_MAX_PROCESSES && timeline->event_count < ORR_MAX_EVENTS;
    if (!allowed || !orr_array_may_grow(&timeline->tasks)) {
        bool events = timeline->event_count > timeline->process_count;
        FAIL(LIMIT, "cannot start '%s': %u %s%s; does a queue grow without bound?",
             orr_kind_name(timeline, kind), events ? timeline->event_count : timeline->process_count,
             events ? "events are pending" : "processes are alive", allowed ? ", and memory is short" : "");
        return false;
    }
    timeline->fast_task = NULL; /* the pool of tasks may move */
    timeline->free_task = timeline->tasks.length;
    *orr_array_push(&timeline->tasks) = (orr_task){.generation = 1};
    return true;
}

uint32_t orr_task_new(orr_timeline *timeline, uint32_t kind, const void *frame) {
    if (ORR_UNLIKELY(!kind || !MAY_CHANGE || (!timeline->free_task && !make_free_task(timeline, kind))))
        return 0;
    orr_kind *of = &timeline->kinds.at[kind];
    const orr_type *type = of->type;
    uint32_t index = timeline->free_task, block = orr_block_new(timeline, &of->free_frame, type->size);
    if (ORR_UNLIKELY(!block))
        return 0;
    if (frame)
        memcpy(orr_frames_at(&timeline->frames, block), frame, type->size);
    else
        memset(orr_frames_at(&timeline->frames, block), 0, type->size);
    orr_task *task = TASK(index);
    timeline->free_task = task->next;
    *task = (orr_task){.due = INFINITY,
                       .generation = task->generation,
                       .kind = kind,
                       .frame = block,
                       .previous = of->last,
                       .check = (uint16_t)of->check,
                       .state = TASK_WAITING,
                       .flags = type->fire ? TASK_EVENT : 0};
    *(of->last ? &TASK(of->last)->next : &of->first) = index;
    of->last = index;
    ++*(type->fire ? &timeline->event_count : &timeline->process_count);
    return index;
}

uint32_t orr_task_find(orr_timeline *timeline, orr_process handle) {
    const orr_task *task = TASK(handle.index < timeline->tasks.length ? handle.index : 0);
    uint32_t successors = task->generation - handle.generation;
    bool live = !successors && task->state != TASK_FREE;
    /* Every task has taken a number in the order, which bounds how many can have had this one's slot. */
    bool stale = successors < timeline->order && handle.index < timeline->tasks.length;
    if (live ? handle.check == task->check : stale)
        return live ? handle.index : 0;
    return orr_handle_refuse(timeline, ORR_NAME_KIND, handle.index);
}

orr_extra *orr_task_extra(orr_timeline *timeline, uint32_t task) {
    if (TASK(task)->extra)
        return EXTRA(task);
    TASK(task)->extra = timeline->free_extra ? timeline->free_extra : timeline->extras.length;
    if (timeline->free_extra)
        timeline->free_extra = EXTRA(task)->waits;
    else
        orr_array_push(&timeline->extras);
    *EXTRA(task) = (orr_extra){0};
    return EXTRA(task);
}

static G_GNUC_NO_INLINE void free_extra(orr_timeline *timeline, uint32_t task, orr_reason reason) {
    TASK(task)->waits = EXTRA(task)->waits;
    orr_wait_withdraw(timeline, task);
    orr_extra *extra = EXTRA(task);
    if (extra->joiners) {
        LINE(extra->joiners)->owner = reason;
        orr_line_touch(timeline, extra->joiners);
    }
    if (extra->interrupts) {
        while (LINE(extra->interrupts)->first)
            orr_claim_free(timeline, LINE(extra->interrupts)->first);
        orr_line_free(timeline, extra->interrupts);
    }
    extra->waits = timeline->free_extra;
    timeline->free_extra = TASK(task)->extra;
}

void orr_task_end(orr_timeline *timeline, uint32_t task, orr_reason reason) {
    timeline->holding++;
    TASK(task)->flags |= TASK_ENDING;
    if (TASK(task)->rank)
        orr_task_unschedule(timeline, task);
    if (TASK(task)->waits)
        orr_wait_withdraw(timeline, task);
    if (TASK(task)->holds)
        orr_holdings_release(timeline, task);
    if (TASK(task)->extra)
        free_extra(timeline, task, reason);
    if (ORR_UNLIKELY(timeline->tracer) && !(TASK(task)->flags & TASK_EVENT))
        orr_trace_emit(timeline, "end", task, "", NAN, -1);
    orr_task *self = TASK(task);
    orr_kind *of = &timeline->kinds.at[self->kind];
    *(self->previous ? &TASK(self->previous)->next : &of->first) = self->next;
    *(self->next ? &TASK(self->next)->previous : &of->last) = self->previous;
    --*(self->flags & TASK_EVENT ? &timeline->event_count : &timeline->process_count);
    orr_block_free(timeline, &of->free_frame, self->frame);
    self->state = TASK_FREE;
    self->generation++;
    self->next = timeline->free_task;
    timeline->free_task = task;
    timeline->holding--;
    orr_lines_flush(timeline);
}

void orr_task_kill(orr_timeline *timeline, uint32_t task) {
    if (!MAY_CHANGE)
        return;
    if (TASK(task)->state != TASK_RUNNING)
        return orr_task_end(timeline, task, ORR_CANCELLED);
    TASK(task)->flags |= TASK_ENDING;
    timeline->fast_task = NULL;
}

void orr_tasks_orphan(orr_timeline *timeline) {
    for (uint32_t task = 1; task < timeline->tasks.length; task++) {
        if (TASK(task)->state != TASK_RUNNING)
            continue;
        if (TASK(task)->wait == WAIT_MONITOR) {
            TASK(task)->state = TASK_WAITING;
        } else if (TASK(task)->flags & (TASK_EVENT | TASK_ENDING)) {
            TASK(task)->flags |= TASK_ENDING;
            orr_task_ready(timeline, task);
        } else {
            TASK(task)->state = TASK_WAITING;
            TASK(task)->flags |= TASK_ENDING | TASK_SUSPENDED | TASK_PAUSED;
        }
    }
}

/* The now and future lists. */

void orr_now_list_grow(orr_timeline *timeline) {
    if (timeline->first_ready > timeline->ready.length / 2) {
        timeline->ready.length -= timeline->first_ready;
        memmove(timeline->ready.at, timeline->ready.at + timeline->first_ready,
                timeline->ready.length * sizeof(orr_ready));
        timeline->first_ready = 0;
    }
    orr_array_reserve(&timeline->ready, timeline->ready.length + 1);
}

static bool is_live(const void *data, const orr_due *due) {
    const orr_timeline *timeline = data;
    return TASK(due->task)->rank == due->rank;
}

void orr_task_unschedule(orr_timeline *timeline, uint32_t task) {
    bool timed = TASK(task)->rank && TASK(task)->state == TASK_WAITING;
    TASK(task)->rank = 0;
    if (TASK(task)->state == TASK_READY)
        TASK(task)->state = TASK_WAITING;
    if (timed && ++timeline->stale_count > orr_future_length(&timeline->future) / 2 + FEW_STALE) {
        orr_future_purge(&timeline->future, is_live, timeline);
        timeline->stale_count = 0;
    }
}

void orr_task_schedule(orr_timeline *timeline, uint32_t task, double time, int priority) {
    TASK(task)->wait = WAIT_DELAY;
    timeline->order += time == INFINITY; /* see orr_task_find() */
    orr_timer_start(timeline, task, time, priority);
}

bool orr_time_check(orr_timeline *timeline, double *time) {
    if (!(*time >= timeline->now - ROUNDING * fabs(timeline->now))) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        FAIL(RUN, "the time %s is %s", g_ascii_formatd(text, sizeof text, "%.15g", *time),
             isnan(*time) ? "not a number" : "in the past");
        return false;
    }
    if (*time < INFINITY)
        *time = orr_snap(timeline, MAX(*time, timeline->now));
    return true;
}

bool orr_priority_check(orr_timeline *timeline, int priority) {
    if (priority >= ORR_MIN_PRIORITY && priority <= ORR_MAX_PRIORITY)
        return true;
    FAIL(MISUSE, "the priority %d is not from %d to %d", priority, ORR_MIN_PRIORITY, ORR_MAX_PRIORITY);
    return false;
}

orr_process orr_kind_start(orr_timeline *timeline, uint32_t kind, const void *frame) {
    uint32_t task = orr_task_new(timeline, kind, frame);
    if (ORR_LIKELY(task))
        orr_task_ready(timeline, task);
    return orr_task_handle(timeline, task);
}

orr_process orr_kind_start_at(orr_timeline *timeline, uint32_t kind, const void *frame, double time,
                              int priority) {
    bool fit = orr_time_check(timeline, &time) && orr_priority_check(timeline, priority);
    uint32_t task = fit ? orr_task_new(timeline, kind, frame) : 0;
    if (task) {
        TASK(task)->priority = (int16_t)priority;
        orr_task_schedule(timeline, task, time, priority);
    }
    return orr_task_handle(timeline, task);
}
