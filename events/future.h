/* The future list: a priority queue by time, then rank, in amortised constant time for most loads and
 * logarithmic time at worst. The soonest few entries are a sorted array; the rest lie unsorted in the
 * buckets of a calendar (Brown, 1988), which is redrawn when it runs out or no longer fits. */
#pragma once

#include "core/state.h"

typedef struct {
    double time;
    uint64_t rank;
    uint32_t task;
    uint32_t next; /* in a bucket or the free list: an index into `pool`, plus one */
} orr_due;

typedef struct {
    ORR_ARRAY(orr_due) soon;  /* latest first */
    ORR_ARRAY(orr_due) spill; /* a heap of those that are before bucket `current` but did not fit in `soon` */
    ORR_ARRAY(orr_due) pool;
    ORR_ARRAY(uint32_t) buckets; /* none while entries are few; the last holds all beyond the calendar */
    double origin, scale;        /* bucket = (time - origin) * scale */
    uint32_t current, free, pooled;
    uint32_t spilt; /* since the calendar was drawn */
} orr_future;

extern const orr_layout orr_future_layout;

enum { ORR_SOON = 32, ORR_MANY = 8192 /* more entries or tasks than the nearer caches hold */ };

static inline bool orr_due_before(const orr_due *a, double time, uint64_t rank) {
    return a->time < time || (a->time == time && a->rank < rank);
}

static inline size_t orr_future_length(const orr_future *future) {
    return (size_t)future->soon.length + future->spill.length + future->pooled;
}

/* Member by member: a wide copy of an entry that was just written would wait for those writes. */
static inline void orr_due_set(volatile orr_due *due, double time, uint64_t rank, uint32_t task) {
    due->time = time;
    due->rank = rank;
    due->task = task;
}

/* Whether `time` is known to be before every entry. */
static inline bool orr_future_is_after(const orr_future *future, double time) {
    if (future->soon.length)
        return time < future->soon.at[future->soon.length - 1].time && !future->spill.length;
    return !future->buckets.length;
}

/* `soon` must have room. */
static inline void orr_future_insert_soon(orr_future *future, double time, uint64_t rank, uint32_t task) {
    orr_due *first = future->soon.at, *at = first + future->soon.length++;
    for (; at != first && orr_due_before(at - 1, time, rank); at--)
        orr_due_set(at, at[-1].time, at[-1].rank, at[-1].task);
    orr_due_set(at, time, rank, task);
}

void orr_future_add_slowly(orr_future *future, double time, uint64_t rank, uint32_t task);
const orr_due *orr_future_first_slowly(orr_future *future, const char *tasks, size_t task_size);

/* `time` must be finite. */
static inline void orr_future_add(orr_future *future, double time, uint64_t rank, uint32_t task) {
    if (!future->buckets.length && future->soon.length < MIN(future->soon.capacity, ORR_SOON))
        orr_future_insert_soon(future, time, rank, task);
    else
        orr_future_add_slowly(future, time, rank, task);
}

/* The first entry, or NULL. The tasks of those that follow it are prefetched. */
static inline const orr_due *orr_future_first(orr_future *future, const void *tasks, size_t task_size) {
    if (ORR_LIKELY(future->soon.length && !future->spill.length))
        return &future->soon.at[future->soon.length - 1];
    if (!(future->spill.length | future->buckets.length))
        return NULL;
    return orr_future_first_slowly(future, tasks, task_size);
}

/* Removes the entry that orr_future_first() just gave. */
static inline void orr_future_drop_first(orr_future *future) {
    future->soon.length--;
}

/* Drops the entries that are no longer wanted. */
void orr_future_purge(orr_future *future, bool (*wanted)(const void *data, const orr_due *due),
                      const void *data);
