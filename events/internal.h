/* What the files of events/ share. The macros expect a variable named `timeline`. Pools move as they grow,
 * and hooks and monitors can make them grow, so records are mostly reached by index. */
#pragma once

/* This must be included before timeline.h, to open its private part. */
#define ORR_PRIVATE

#include "core/memory.h"
#include "events/timeline.h"
#include <float.h>
#include <orrery/limits.h>
#include <string.h>

#define TASK(index) (&timeline->tasks.at[index])
#define CLAIM(index) (&timeline->claims.at[index])
#define LINE(index) (&timeline->lines.at[index])
#define PLACE(index) (&timeline->places.at[index])
#define RESOURCE(id) (&timeline->resources.at[id])
#define BANK(number) (&timeline->banks.at[number])
#define STORE(id) (&timeline->stores.at[id])
#define EXTRA(task) (&timeline->extras.at[TASK(task)->extra])
#define FAIL(code, ...) orr_timeline_fail(timeline, ORR_ERROR_##code, ORR_NOWHERE, __VA_ARGS__)

/* The numbers of these four enumerations are in snapshots: add to them only at the end. */

enum { TASK_FREE, TASK_WAITING, TASK_READY, TASK_RUNNING };

/* A task that waits for nothing has its outcome, and is only suspended or pre-empted. One that is ready but
 * still waits has a condition that holds. */
enum { WAIT_NOTHING, WAIT_DELAY, WAIT_CLAIMS, WAIT_CONDITION, WAIT_MONITOR, WAIT_TILL, WAIT_KINDS };

static inline bool orr_wait_is_for_clock(uint8_t wait) {
    return wait == WAIT_DELAY || wait == WAIT_TILL;
}

enum {
    TASK_STARTED = 1,
    TASK_EVENT = 2,
    TASK_IN_HANDLER = 4,
    TASK_PAUSED = 8, /* its wait stands still */
    TASK_SUSPENDED = 16,
    TASK_PREEMPTED = 32,   /* it has lost a holding, or holds a unit that is down */
    TASK_INTERRUPTED = 64, /* an interrupt awaits its turn */
    TASK_ENDING = 128,
    TASK_HELD = TASK_SUSPENDED | TASK_PREEMPTED,
};

/* A line's role says what its owner is, and what the tags of its claims mean. */
enum {
    LINE_FREE,
    LINE_MONITORS,
    LINE_EXTERNAL,   /* the upper layer chooses the tag */
    LINE_WATCHERS,   /* of a cell; tag: the upper layer's, for a claim with no task */
    LINE_JOINERS,    /* of a task; once that has ended, the owner is the reason to give them */
    LINE_INTERRUPTS, /* of a task; amount: the cause; tag.kind: whether it is a pre-emption */
    LINE_LISTENERS,  /* of a signal */
    LINE_HOLDERS,    /* of a resource; tag.id: the unit number; tag.kind: the upper layer's mark */
    /* A paused wait leaves those from here on. */
    LINE_REQUESTS, /* of a resource */
    LINE_GETTERS,  /* of a store; tag.kind: GET_FILTERED and the rest; tag.id: the frame offset plus one */
    LINE_PUTTERS,  /* of a store; tag.id: the block that holds the item */
    LINE_TANK,
    LINE_RENDEZVOUS,
    LINE_GATES, /* of a cell; its claims have no task; tag.id: an index of parked watchers */
    LINE_ROLES
};
/* Every timeline has these two lines. */
enum { MONITORS = 1, EXTERNALS = 2 };

enum {
    CLAIM_LINKED = 1,
    CLAIM_PAUSED = 2,
    CLAIM_DONE = 4, /* its wait is over; tag.kind: the reason; amount: the value */
    CLAIM_OWED = 8, /* a holding lost to pre-emption; it goes ahead of the requests of its priority */
    CLAIM_ANY = 16,
    CLAIM_PREEMPT = 32,
    CLAIM_PRIOR = 64, /* a holding from before the handler that is running */
    CLAIM_RANKED = 128,
};

/* What has to be told when a claim leaves its line: the timeline's `marks`, or an index of getters. */
enum { INDEXED_AS_MARK = 1, INDEXED_BY_KEY = 2 };

/* How a get chooses its items. */
enum {
    GET_FILTERED = 1,
    GET_RANKED = 2,
    GET_BATCH = 4,      /* it takes as many as its claim's amount, which is above 1 */
    GET_FIRST_ONLY = 8, /* of which the frame has room for one */
};

enum { ORDER_BITS = 48 };

#include "events/names.h"

/* timeline.c */

extern const orr_type orr_post_type, orr_shift_type, orr_alarm_type, orr_unit_timer_type;
static inline bool orr_type_is_own(const orr_type *type) {
    return type == &orr_post_type || type == &orr_shift_type || type == &orr_alarm_type ||
           type == &orr_unit_timer_type;
}

typedef struct {
    orr_tag tag;
    double value;
} orr_post;

/* Fails the run if a condition or a filter is being tested. */
bool orr_change_refuse(orr_timeline *timeline);
#define MAY_CHANGE (ORR_LIKELY(!timeline->question) || orr_change_refuse(timeline))
/* Fails the run if the environment has been removed, or may not change. */
bool orr_env_is_usable(orr_env *env);

void orr_trace_emit(orr_timeline *timeline, const char *kind, uint32_t task, const char *target, double value,
                    int unit);
#define TRACE(...) (ORR_UNLIKELY(timeline->tracer) ? orr_trace_emit(timeline, __VA_ARGS__) : (void)0)

#define ROUNDING (4 * DBL_EPSILON)

static inline double orr_nearest_tick(const orr_timeline *timeline, double time) {
    const double whole = 0x1.8p52; /* adding and taking this rounds to a whole number */
    return (time * timeline->per_tick + whole - whole) * timeline->tick;
}

static inline bool orr_is_near_tick(const orr_timeline *timeline, double time) {
    /* Most times are ruled out by the low bits of this sum, which count 4096ths of a tick. */
    union {
        double sum;
        uint64_t bits;
    } ticks = {time * timeline->per_tick + 0x1.8p40};
    return ORR_UNLIKELY(ticks.bits % 4096 == 0) && timeline->per_tick > 0 &&
           fabs(time - orr_nearest_tick(timeline, time)) <= ROUNDING * MAX(fabs(time), -timeline->now);
}

static inline double orr_snap(const orr_timeline *timeline, double time) {
    if (ORR_UNLIKELY(time >= timeline->snap_from) &&
        fabs(time - timeline->end) <= ROUNDING * fabs(timeline->end))
        return timeline->end;
    return ORR_UNLIKELY(orr_is_near_tick(timeline, time))
               ? MAX(orr_nearest_tick(timeline, time), timeline->now)
               : time;
}

#include "events/index.h"
#include "events/line.h"

/* task.c */

/* A block of `size` bytes, from the free list at `*free` if possible; 0, having failed the run, for none. */
uint32_t orr_block_new(orr_timeline *timeline, uint32_t *free, size_t size);
void orr_block_free(orr_timeline *timeline, uint32_t *free, uint32_t block);
const char *orr_kind_name(const orr_timeline *timeline, uint32_t kind);
/* A task that waits for nothing and is in no list; 0, having failed the run, for none. */
uint32_t orr_task_new(orr_timeline *timeline, uint32_t kind, const void *frame);
/* Gives up all that it holds and waits for, and gives its joiners the reason. It must not be running. */
void orr_task_end(orr_timeline *timeline, uint32_t task, orr_reason reason);
/* Ends it now, or when it returns if it is running. */
void orr_task_kill(orr_timeline *timeline, uint32_t task);
orr_extra *orr_task_extra(orr_timeline *timeline, uint32_t task); /* made on first use */
void orr_now_list_grow(orr_timeline *timeline);
/* Takes it out of the now or future list. */
void orr_task_unschedule(orr_timeline *timeline, uint32_t task);
/* Makes it wait until `time`, which has been checked and snapped. */
void orr_task_schedule(orr_timeline *timeline, uint32_t task, double time, int priority);
/* Each fails the run if its argument is unfit; the first snaps it. */
bool orr_time_check(orr_timeline *timeline, double *time);
bool orr_priority_check(orr_timeline *timeline, int priority);
/* In a copy, tasks that were running cannot go on: an event ends, and a process keeps its holdings but never
 * resumes. */
void orr_tasks_orphan(orr_timeline *timeline);

/* Puts it at the end of the now list. */
static inline void orr_task_ready(orr_timeline *timeline, uint32_t task) {
    if (ORR_UNLIKELY(timeline->ready.length == timeline->ready.capacity))
        orr_now_list_grow(timeline);
    uint64_t rank = timeline->order++;
    TASK(task)->state = TASK_READY;
    TASK(task)->rank = rank;
    timeline->ready.at[timeline->ready.length++] = (orr_ready){task, (uint32_t)rank};
}

/* The task of a handle, or 0 if that is stale. One that this tree never gave also fails the run. */
uint32_t orr_task_find(orr_timeline *timeline, orr_process handle);

static inline orr_event orr_event_handle(const orr_timeline *timeline, uint32_t task) {
    orr_process handle = orr_task_handle(timeline, task);
    return (orr_event){handle.index, handle.generation, handle.check};
}

static inline int orr_rank_priority(uint64_t rank) {
    return ORR_PRIORITY_FIRST - (int)(rank >> ORDER_BITS);
}

/* `due` is finite. */
static inline void orr_timer_add(orr_timeline *timeline, orr_task *task, uint32_t index, double due,
                                 int priority) {
    task->due = due;
    task->rank = (uint64_t)(ORR_PRIORITY_FIRST - priority) << ORDER_BITS | timeline->order++;
    orr_future_add(&timeline->future, due, task->rank, index);
}

static inline void orr_timer_start(orr_timeline *timeline, uint32_t task, double due, int priority) {
    if (due < INFINITY)
        orr_timer_add(timeline, TASK(task), task, due, priority);
    else
        TASK(task)->due = due;
}

/* loop.c */

/* Moves the clock to the end of the running process's delay, which is before all else in the future list,
 * unless the loop has something to do first. It counts as an event. */
static inline bool orr_timeline_skip_to(orr_timeline *timeline, double due) {
    if (ORR_UNLIKELY(!(due < timeline->skip_until) || timeline->ready.length || timeline->attention ||
                     timeline->events >= timeline->check_at))
        return false;
    timeline->events++;
    timeline->order++;
    timeline->instant_work = 1;
    timeline->now = timeline->cells.at[0] = due;
    return true;
}

void orr_monitor_call(orr_timeline *timeline, uint32_t task);
/* Asks a task for its condition, or whether its get wants `item`. It comes to watch what it read. */
bool orr_task_ask(orr_timeline *timeline, uint32_t task, const double *item);
/* Asks it for the rank of an item, or for NULL of its request. */
double orr_task_rank(orr_timeline *timeline, uint32_t task, const double *item);

/* wait.c. A wait begins with orr_wait_allowed(). It then either is over at once, or makes its claims and
 * enters. */

bool orr_wait_refuse(orr_timeline *timeline, double timeout);
bool orr_wait_go_on_slowly(orr_timeline *timeline);
bool orr_wait_enter(orr_timeline *timeline, uint8_t wait, double timeout);
uint32_t orr_task_running(orr_timeline *timeline); /* or 0, having failed the run */
/* Frees the claims of a wait, from `first` on. */
void orr_claims_withdraw(orr_timeline *timeline, uint32_t task, uint32_t first);

static inline void orr_wait_withdraw(orr_timeline *timeline, uint32_t task) {
    uint32_t first = TASK(task)->waits;
    TASK(task)->waits = 0;
    orr_claims_withdraw(timeline, task, first);
}

/* Unless an event ends it, a task's external wait does not end before this time. */
static inline double orr_wait_earliest_end(orr_timeline *timeline, uint32_t task) {
    orr_tag wait = CLAIM(TASK(task)->waits)->tag;
    return timeline->hooks->earliest_end ? timeline->hooks->earliest_end(timeline, wait) : timeline->now;
}

/* Gives a task's wait its outcome. */
void orr_wait_end(orr_timeline *timeline, uint32_t task, orr_reason reason);
/* The same for the wait of a claim, which keeps the outcome for later if it is paused. */
void orr_wait_deliver(orr_timeline *timeline, uint32_t claim, orr_reason reason, double value);

static inline bool orr_wait_allowed(orr_timeline *timeline, double timeout) {
    const orr_task *task = TASK(timeline->current);
    return ORR_LIKELY(task->state == TASK_RUNNING && !(task->flags & (TASK_EVENT | TASK_ENDING)) &&
                      !timeline->nested && timeout >= 0) ||
           orr_wait_refuse(timeline, timeout);
}

/* Ends a wait that need not wait. Returns whether the process must return all the same. */
static inline bool orr_wait_go_on(orr_timeline *timeline, orr_reason reason) {
    orr_lines_flush(timeline);
    orr_task *task = TASK(timeline->current);
    task->reason = reason;
    if (ORR_LIKELY(++timeline->instant_work < ORR_MAX_INSTANT_WORK &&
                   !(task->flags & (TASK_HELD | TASK_ENDING))))
        return false;
    return orr_wait_go_on_slowly(timeline);
}

static inline uint32_t orr_wait_claim(orr_timeline *timeline, uint32_t in, double priority, double amount) {
    return orr_claim_new(timeline, in, timeline->current, &TASK(timeline->current)->waits, priority, amount);
}

/* condition.c */

/* Has a filter watch a cell. */
void orr_wait_watch(orr_timeline *timeline, uint32_t task, uint32_t cell);
/* The task that is being asked has read a cell, or for 0 the time. */
void orr_wait_note_read(orr_timeline *timeline, uint32_t cell);
/* The link in a wait's chain to the first claim that orr_wait_attach() made. */
uint32_t *orr_wait_attachments(const orr_timeline *timeline, uint32_t task);
void orr_wait_detach(orr_timeline *timeline, uint32_t task);
/* Has a filter that declines an item asked again by the time that it would not. */
void orr_wait_predict(orr_timeline *timeline, uint32_t task, const double *item);
void orr_alarm_cancel(orr_timeline *timeline, uint32_t alarm);
bool orr_condition_test(orr_timeline *timeline, uint32_t task);

static inline void orr_reading_begin(orr_timeline *timeline) {
    timeline->reading = (orr_reading){timeline->now, .ramp_length = INFINITY, .ramp_end = INFINITY};
}

/* Whether what has been read since then moves between events. */
static inline bool orr_reading_moves(const orr_timeline *timeline) {
    return timeline->reading.time || timeline->reading.ramp_end < INFINITY;
}

/* interrupt.c */

/* Pauses, resumes or interrupts the wait of a task that is not running, as its flags now ask. */
void orr_task_review(orr_timeline *timeline, uint32_t task);
uint32_t orr_task_interrupts(orr_timeline *timeline, uint32_t task); /* made on first use */
void orr_handler_finish(orr_timeline *timeline, uint32_t task);
/* Sets TASK_PREEMPTED as its holdings now ask, and leaves the review to the caller. */
void orr_task_note_stalls(orr_timeline *timeline, uint32_t task);
/* Has a handler run, in its turn: `on_preempt`, or else `on_interrupt`. It leaves the review to the caller.
 */
void orr_task_add_cause(orr_timeline *timeline, uint32_t task, double cause, bool preemption);

static inline orr_body *orr_type_handler(const orr_type *type, bool preemption) {
    return preemption ? type->on_preempt : type->on_interrupt;
}

/* cell.c */

/* A cell named `name`, then `suffix`; 0, having failed the run, for none. */
uint32_t orr_cell_add(orr_env *env, const char *name, const char *suffix, orr_cell_role role, double value);
void orr_cell_changing(orr_timeline *timeline, uint32_t cell, double value);
uint32_t orr_cell_watchers(orr_timeline *timeline, uint32_t cell); /* made on first use */

static inline bool orr_cell_is_observed(const orr_timeline *timeline, uint32_t cell) {
    return timeline->meters.at[cell].watchers | timeline->meters.at[cell].detail;
}

static inline bool orr_cell_is_watched(const orr_timeline *timeline, uint32_t cell) {
    const orr_line *watchers = LINE(timeline->meters.at[cell].watchers);
    return watchers->first | watchers->parked;
}

static inline const orr_timed *orr_cell_timed(const orr_timeline *timeline, uint32_t cell) {
    const orr_meter *meter = &timeline->meters.at[cell];
    return meter->bank ? &BANK(meter->bank)->timed : &meter->timed;
}

/* Sets any time-weighted cell, without flushing. */
static inline void orr_gauge_set(orr_timeline *timeline, uint32_t cell, double value) {
    double held = timeline->cells.at[cell];
    if (ORR_UNLIKELY(held == value))
        return;
    if (ORR_UNLIKELY(orr_cell_is_observed(timeline, cell)))
        orr_cell_changing(timeline, cell, value);
    timeline->cells.at[cell] = value;
    orr_timed_add(&timeline->meters.at[cell].timed, held, timeline->now);
}

/* ramp.c */

extern const orr_layout orr_ramps_layout;
bool orr_ramps_restore(orr_timeline *timeline);
/* Ends a cell's ramp where it has got to. */
void orr_cell_level_off(orr_timeline *timeline, uint32_t cell);
void orr_timed_add_ramp(orr_timed *timed, const orr_ramp *ramp, double now);

/* event.c */

/* Makes an event that waits in a line. */
orr_event orr_event_enlist(orr_env *env, const orr_type *type, const void *payload, uint32_t in,
                           uint8_t wait);
uint32_t orr_task_joiners(orr_timeline *timeline, uint32_t task); /* made on first use */

#include "events/resource.h"

/* store.c */

/* Gives a store its lines and its width. */
void orr_store_open(orr_timeline *timeline, uint32_t id);
void orr_store_insert(orr_timeline *timeline, uint32_t id, const double *item, double priority);
/* Asks a waiting get about an item that is not in the store. */
bool orr_getter_wants(orr_timeline *timeline, uint32_t getter, const double *item);

/* items.c */

/* What follows the fields of an item in a heap. ITEM_ENTRIES is there only while there are indexes. */
enum { ITEM_PRIORITY, ITEM_ORDER, ITEM_ENTRIES, ITEM_EXTRAS };
enum { NO_ITEM = UINT32_MAX };

typedef struct {
    double rank;
    uint32_t at; /* an offset in `items`, or the claim of a put */
} orr_pick;

static inline bool orr_store_has_heap(const orr_store_state *store) {
    return store->width != store->fields;
}

/* The length of an item while there are no indexes. */
static inline uint32_t orr_store_plain_width(const orr_store_state *store) {
    return store->fields + (store->order == ORR_BY_PRIORITY ? ITEM_ENTRIES : 0);
}

/* Puts the item whose fields have just been appended to a heap in its place. */
void orr_items_heap_last(orr_timeline *timeline, uint32_t id, double priority);
/* Makes the items a heap, with room for entries. */
void orr_items_widen(orr_store_state *store);
void orr_items_remove(orr_timeline *timeline, uint32_t id, size_t at);
/* It spoils the picks. */
void orr_items_remove_picks(orr_timeline *timeline, uint32_t id, orr_pick *picks, size_t count);
/* The offsets in `items` of a store's items, oldest first. Free them with g_free(). */
uint32_t *orr_store_by_age(const orr_store_state *store, size_t *count);
/* Those of a store with no heap must be in order already. */
void orr_items_sort_by_age(const orr_store_state *store, uint32_t *offsets, size_t count);
/* Whether the item at one offset leaves before that at another, where no rank decides. */
bool orr_item_precedes(const orr_store_state *store, size_t a, size_t b);

/* selection.c */

/* The first item to leave that a task's filter wants, or NO_ITEM. The store is not empty. */
size_t orr_items_find(orr_timeline *timeline, uint32_t id, uint32_t task);
/* Finds the `count` items that a waiting get likes best, in that order. False if it wants too few. */
bool orr_items_select(orr_timeline *timeline, uint32_t getter, orr_pick *picks, size_t count);
/* The waiting put whose item a task's get likes best, or 0. */
uint32_t orr_putter_select(orr_timeline *timeline, uint32_t putters, uint32_t task, unsigned how);

/* place.c */

/* 0, having failed the run, for none. */
uint32_t orr_place_new(orr_env *env, const char *name, orr_name_class class, uint8_t role);
/* Has the running process wait in one of a place's lines. */
bool orr_place_wait(orr_timeline *timeline, uint32_t in, double priority, double amount, double timeout);
#define PLACE_OK(handle, wanted)                                                                             \
    (HANDLE_OK(handle, wanted, timeline->places) && (timeline->places.at[(handle).id].class == (wanted) ||   \
                                                     orr_handle_refuse(timeline, wanted, (handle).id)))

/* tank.c */

/* Whether its level can change by so much now. */
bool orr_tank_allows(const orr_timeline *timeline, uint32_t id, double change);

/* tree.c */

/* Makes an environment its parent's last child. */
void orr_branch_attach(orr_timeline *timeline, uint32_t index);

/* inspect.c */

/* Orders task numbers as they would run, and then as they began to wait. `data` is the timeline. */
int orr_task_compare(const void *a, const void *b, void *data);
/* The name of what a line belongs to, or "". */
const char *orr_line_name(const orr_timeline *timeline, uint32_t index);
