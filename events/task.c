/* Tasks, which are processes and events: their kinds, their frames, and their places in the now and future
 * lists. */
#include "events/kernel.h"

enum { FIRST_CHUNK_WORDS = 128, CHUNK_WORDS = 1 << ORR_CHUNK_SHIFT, MAX_CHUNKS = 512, FEW_STALE = 64 };

/* Frames. */

static G_GNUC_NO_INLINE uint32_t carve_block(orr_timeline *line, size_t size) {
    uint32_t words = (uint32_t)MAX((size + 7) / 8, 1), count = line->frames.chunks.length;
    orr_chunk *chunk = count ? &line->frames.chunks.at[count - 1] : NULL;
    if (!chunk || chunk->length + words > MIN(chunk->capacity, CHUNK_WORDS)) {
        uint32_t capacity = MAX(words + 1, (uint32_t)FIRST_CHUNK_WORDS << MIN(count, 13));
        if (count == MAX_CHUNKS || !orr_memory_allows_growth(2 * sizeof *chunk->at * capacity)) {
            FAIL(LIMIT,
                 "the frames of %u processes and %u events have filled the memory; does a queue grow without "
                 "bound?",
                 line->process_count, line->event_count);
            return 0;
        }
        orr_array_resize(&line->frames.chunks, ++count);
        chunk = &line->frames.chunks.at[count - 1];
        orr_array_reserve(chunk, capacity);
        orr_array_resize(chunk, 1); /* so that no block is number 0 */
    }
    chunk->length += words;
    return (count - 1) << ORR_CHUNK_SHIFT | (chunk->length - words);
}

uint32_t orr_block_new(orr_timeline *line, uint32_t *free, size_t size) {
    uint32_t block = *free;
    if (ORR_UNLIKELY(!block))
        return carve_block(line, size);
    memcpy(free, orr_frames_at(&line->frames, block), sizeof *free);
    return block;
}

void orr_block_free(orr_timeline *line, uint32_t *free, uint32_t block) {
    memcpy(orr_frames_at(&line->frames, block), free, sizeof *free);
    *free = block;
}

/* Kinds. */

G_GNUC_NO_INLINE uint32_t orr_kind_new(orr_env *env, const orr_type *type) {
    orr_timeline *line = env->line;
    uint32_t kind = line->kinds.length, *first = &line->nodes.at[env->index].first_kind;
    if (!type || !type->name || !type->fire == !type->body) {
        FAIL(MISUSE, "a type needs a name, and either `fire` or `body`");
        return 0;
    }
    if (type->size > ORR_MAX_FRAME_BYTES) {
        FAIL(LIMIT, "the frame of '%s' is larger than %d bytes", type->name, ORR_MAX_FRAME_BYTES);
        return 0;
    }
    /* Our own types have no entry, so that using them does not copy a shared table of names. */
    bool named = type != &orr_post_type && type != &orr_shift_type;
    if (!orr_env_is_usable(env) ||
        (named && !orr_name_add(line, env->index, ORR_NAME_KIND, type->name, kind)))
        return 0;
    *orr_array_push(&line->kinds) = (orr_kind){.type = type,
                                               .env = env->index,
                                               .sibling = *first,
                                               .check = orr_name_check(line, ORR_NAME_KIND, kind)};
    return *first = kind;
}

uint32_t orr_kind_of(orr_env *env, const orr_type *type) {
    const orr_timeline *line = env->line;
    for (uint32_t kind = line->nodes.at[env->index].first_kind; kind; kind = line->kinds.at[kind].sibling)
        if (line->kinds.at[kind].type == type)
            return kind;
    return orr_kind_new(env, type);
}

const char *orr_kind_name(const orr_timeline *line, uint32_t kind) {
    const char *name = orr_name_of(line, ORR_NAME_KIND, kind);
    return *name ? name : line->kinds.at[kind].type->name;
}

uint32_t orr_kind_next(const orr_timeline *line, uint32_t kind, uint32_t task) {
    return task ? TASK(task)->next : line->kinds.at[kind].first;
}

/* Birth and death. */

static G_GNUC_NO_INLINE bool make_free_task(orr_timeline *line, uint32_t kind) {
    bool allowed = line->process_count < ORR_MAX_PROCESSES && line->event_count < ORR_MAX_EVENTS;
    if (!allowed || !orr_array_may_grow(&line->tasks)) {
        bool events = line->event_count > line->process_count;
        FAIL(LIMIT, "cannot start '%s': %u %s%s; does a queue grow without bound?", orr_kind_name(line, kind),
             events ? line->event_count : line->process_count,
             events ? "events are pending" : "processes are alive", allowed ? ", and memory is short" : "");
        return false;
    }
    line->untroubled = NULL; /* it may move */
    line->free_task = line->tasks.length;
    *orr_array_push(&line->tasks) = (orr_task){.generation = 1};
    return true;
}

uint32_t orr_task_new(orr_timeline *line, uint32_t kind, const void *frame) {
    if (ORR_UNLIKELY(!kind || !MAY_CHANGE || (!line->free_task && !make_free_task(line, kind))))
        return 0;
    orr_kind *of = &line->kinds.at[kind];
    const orr_type *type = of->type;
    uint32_t index = line->free_task, block = orr_block_new(line, &of->free_frame, type->size);
    if (ORR_UNLIKELY(!block))
        return 0;
    if (frame)
        memcpy(orr_frames_at(&line->frames, block), frame, type->size);
    else
        memset(orr_frames_at(&line->frames, block), 0, type->size);
    orr_task *task = TASK(index);
    line->free_task = task->next;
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
    ++*(type->fire ? &line->event_count : &line->process_count);
    return index;
}

uint32_t orr_task_find(orr_timeline *line, orr_process handle) {
    const orr_task *task = TASK(handle.index < line->tasks.length ? handle.index : 0);
    uint32_t successors = task->generation - handle.generation;
    bool live = !successors && task->state != TASK_FREE;
    /* Every task has taken a number in the order, which bounds how many can have had this one's slot. */
    bool stale = successors < line->order && handle.index < line->tasks.length;
    if (live ? handle.check == task->check : stale)
        return live ? handle.index : 0;
    return orr_handle_refuse(line, ORR_NAME_KIND, handle.index);
}

orr_extra *orr_task_extra(orr_timeline *line, uint32_t task) {
    if (TASK(task)->extra)
        return EXTRA(task);
    TASK(task)->extra = line->free_extra ? line->free_extra : line->extras.length;
    if (line->free_extra)
        line->free_extra = EXTRA(task)->waits;
    else
        orr_array_push(&line->extras);
    *EXTRA(task) = (orr_extra){0};
    return EXTRA(task);
}

static G_GNUC_NO_INLINE void free_extra(orr_timeline *line, uint32_t task, orr_reason reason) {
    TASK(task)->waits = EXTRA(task)->waits;
    orr_wait_withdraw(line, task);
    orr_extra *extra = EXTRA(task);
    if (extra->joiners) {
        LINE(extra->joiners)->owner = reason;
        orr_line_touch(line, extra->joiners);
    }
    if (extra->interrupts) {
        while (LINE(extra->interrupts)->first)
            orr_claim_free(line, LINE(extra->interrupts)->first);
        orr_line_free(line, extra->interrupts);
    }
    extra->waits = line->free_extra;
    line->free_extra = TASK(task)->extra;
}

void orr_task_end(orr_timeline *line, uint32_t task, orr_reason reason) {
    line->holding++;
    TASK(task)->flags |= TASK_ENDING;
    if (TASK(task)->rank)
        orr_task_unschedule(line, task);
    if (TASK(task)->waits)
        orr_wait_withdraw(line, task);
    if (TASK(task)->holds)
        orr_holdings_release(line, task);
    if (TASK(task)->extra)
        free_extra(line, task, reason);
    if (ORR_UNLIKELY(line->tracer) && !(TASK(task)->flags & TASK_EVENT))
        orr_trace_emit(line, "end", task, "", NAN, -1);
    orr_task *self = TASK(task);
    orr_kind *of = &line->kinds.at[self->kind];
    *(self->previous ? &TASK(self->previous)->next : &of->first) = self->next;
    *(self->next ? &TASK(self->next)->previous : &of->last) = self->previous;
    --*(self->flags & TASK_EVENT ? &line->event_count : &line->process_count);
    orr_block_free(line, &of->free_frame, self->frame);
    self->state = TASK_FREE;
    self->generation++;
    self->next = line->free_task;
    line->free_task = task;
    line->holding--;
    orr_settle(line);
}

void orr_task_kill(orr_timeline *line, uint32_t task) {
    if (!MAY_CHANGE)
        return;
    if (TASK(task)->state != TASK_RUNNING)
        return orr_task_end(line, task, ORR_CANCELLED);
    TASK(task)->flags |= TASK_ENDING;
    line->untroubled = NULL;
}

void orr_tasks_strand(orr_timeline *line) {
    for (uint32_t task = 1; task < line->tasks.length; task++) {
        if (TASK(task)->state != TASK_RUNNING)
            continue;
        if (TASK(task)->wait == WAIT_MONITOR) {
            TASK(task)->state = TASK_WAITING;
        } else if (TASK(task)->flags & (TASK_EVENT | TASK_ENDING)) {
            TASK(task)->flags |= TASK_ENDING;
            orr_task_ready(line, task);
        } else {
            TASK(task)->state = TASK_WAITING;
            TASK(task)->flags |= TASK_ENDING | TASK_SUSPENDED | TASK_PAUSED;
        }
    }
}

/* The now and future lists. */

void orr_now_list_grow(orr_timeline *line) {
    if (line->first_ready > line->ready.length / 2) {
        line->ready.length -= line->first_ready;
        memmove(line->ready.at, line->ready.at + line->first_ready, line->ready.length * sizeof(orr_ready));
        line->first_ready = 0;
    }
    orr_array_reserve(&line->ready, line->ready.length + 1);
}

static bool is_live(const void *timeline, const orr_due *due) {
    const orr_timeline *line = timeline;
    return TASK(due->task)->rank == due->rank;
}

void orr_task_unschedule(orr_timeline *line, uint32_t task) {
    bool timed = TASK(task)->rank && TASK(task)->state == TASK_WAITING;
    TASK(task)->rank = 0;
    if (TASK(task)->state == TASK_READY)
        TASK(task)->state = TASK_WAITING;
    if (timed && ++line->stale_count > orr_future_length(&line->future) / 2 + FEW_STALE) {
        orr_future_purge(&line->future, is_live, line);
        line->stale_count = 0;
    }
}

void orr_task_schedule(orr_timeline *line, uint32_t task, double time, int priority) {
    TASK(task)->wait = WAIT_DELAY;
    line->order += time == INFINITY; /* see orr_task_find() */
    orr_timer_start(line, task, time, priority);
}

bool orr_time_check(orr_timeline *line, double *time) {
    if (!(*time >= line->now - ROUNDING * fabs(line->now))) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        FAIL(RUN, "the time %s is %s", g_ascii_formatd(text, sizeof text, "%.15g", *time),
             isnan(*time) ? "not a number" : "in the past");
        return false;
    }
    if (*time < INFINITY)
        *time = orr_snap(line, MAX(*time, line->now));
    return true;
}

bool orr_priority_check(orr_timeline *line, int priority) {
    if (priority >= ORR_MIN_PRIORITY && priority <= ORR_MAX_PRIORITY)
        return true;
    FAIL(MISUSE, "the priority %d is not from %d to %d", priority, ORR_MIN_PRIORITY, ORR_MAX_PRIORITY);
    return false;
}

orr_process orr_kind_start(orr_timeline *line, uint32_t kind, const void *frame) {
    uint32_t task = orr_task_new(line, kind, frame);
    if (ORR_LIKELY(task))
        orr_task_ready(line, task);
    return orr_task_handle(line, task);
}

orr_process orr_kind_start_at(orr_timeline *line, uint32_t kind, const void *frame, double time,
                              int priority) {
    bool fit = orr_time_check(line, &time) && orr_priority_check(line, priority);
    uint32_t task = fit ? orr_task_new(line, kind, frame) : 0;
    if (task) {
        TASK(task)->priority = (int16_t)priority;
        orr_task_schedule(line, task, time, priority);
    }
    return orr_task_handle(line, task);
}
