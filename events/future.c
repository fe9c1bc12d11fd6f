#include "events/future.h"

#include <float.h>
#include <string.h>

enum {
    BATCH = 12,   /* entries taken from the calendar at a time, which is how far tasks are prefetched */
    DEPTH = 5,    /* entries prefetched from a coming bucket, one more each time that it is four nearer */
    SAMPLES = 31, /* from which the median time is estimated */
    MEDIANS = 4,  /* the calendar's span, in times from the first entry to the median */
};

static const orr_layout due_layout = {sizeof(orr_due)};
const orr_layout orr_future_layout = {ORR_RECORD(
    orr_future, ORR_FIELD_ARRAY(orr_future, soon, due_layout), ORR_FIELD_ARRAY(orr_future, spill, due_layout),
    ORR_FIELD_ARRAY(orr_future, pool, due_layout), ORR_FIELD_ARRAY(orr_future, buckets, orr_u32_layout),
    ORR_FIELD(orr_future, origin, orr_f64_layout), ORR_FIELD(orr_future, scale, orr_f64_layout),
    ORR_FIELD(orr_future, current, orr_u32_layout), ORR_FIELD(orr_future, free, orr_u32_layout),
    ORR_FIELD(orr_future, pooled, orr_u32_layout), ORR_FIELD(orr_future, spilt, orr_u32_layout))};

static bool before(const orr_due *a, const orr_due *b) {
    return orr_due_before(a, b->time, b->rank);
}

/* Half of a 128-bit key that rises with the time, then the rank. */
static uint64_t key_of(const orr_due *due, unsigned half) {
    union {
        double time;
        int64_t bits;
    } key = {due->time + 0.0};
    return half ? (uint64_t)(key.bits ^ (key.bits >> 63 | INT64_MIN)) : due->rank;
}

/* A radix sort on the bytes that differ, since a large batch is mostly of entries at one time. */
static void sort_latest_first(orr_due *dues, size_t count) {
    g_autofree orr_due *spare = g_new(orr_due, count);
    orr_due *from = dues, *to = spare;
    uint64_t differ[2] = {0};
    for (size_t i = 0; i < 2 * count; i++)
        differ[i % 2] |= key_of(&dues[i / 2], i % 2) ^ key_of(dues, i % 2);
    for (unsigned byte = 0; byte < 16; byte++) {
        unsigned half = byte / 8, shift = byte % 8 * 8;
        if (!(uint8_t)(differ[half] >> shift))
            continue;
        uint32_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(~key_of(&from[i], half) >> shift) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint8_t)(~key_of(&from[i], half) >> shift)]++] = from[i];
        from = to;
        to = from == dues ? spare : dues;
    }
    memmove(dues, from, count * sizeof *dues);
}

static void spill(orr_future *future, orr_due due) {
    size_t at = future->spill.length;
    orr_array_push(&future->spill);
    orr_due *heap = future->spill.at;
    for (; at && before(&due, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = due;
    future->spilt++;
}

static orr_due unspill(orr_future *future) {
    orr_due *heap = future->spill.at, first = heap[0], last = heap[--future->spill.length];
    size_t at = 0, length = future->spill.length;
    for (size_t child = 1; child < length; at = child, child = 2 * at + 1) {
        child += child + 1 < length && before(&heap[child + 1], &heap[child]);
        if (!before(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* Never falls as time rises, so equal times share a bucket. */
static double position(const orr_future *future, double time) {
    return (time - future->origin) * future->scale;
}

static void put_in_bucket(orr_future *future, uint32_t index, double at) {
    double last = future->buckets.length - 1;
    uint32_t *bucket = &future->buckets.at[(uint32_t)(at < last ? at : last)];
    future->pool.at[index].next = *bucket;
    *bucket = index + 1;
}

/* Brings every entry to the front of the pool, in which a free one has no task. */
static void gather(orr_future *future, bool (*wanted)(const void *data, const orr_due *due),
                   const void *data) {
    ORR_EACH(due, &future->soon) {
        *orr_array_push(&future->pool) = *due;
    }
    ORR_EACH(due, &future->spill) {
        *orr_array_push(&future->pool) = *due;
    }
    uint32_t kept = 0;
    ORR_EACH(due, &future->pool) {
        future->pool.at[kept] = *due;
        kept += due->task && (!wanted || wanted(data, due));
    }
    future->pool.length = future->pooled = kept;
    future->soon.length = future->spill.length = future->buckets.length = 0;
    future->current = future->free = future->spilt = 0;
}

/* From the first entry to the median, or to the next time after it; 0 if most entries are at one time. */
static double typical_span(const orr_future *future) {
    double spans[SAMPLES];
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t pick = (uint32_t)(i * 0x9e3779b9) * (uint64_t)future->pooled >> 32, at = i;
        double span = future->pool.at[pick].time - future->origin;
        for (; at && spans[at - 1] > span; at--)
            spans[at] = spans[at - 1];
        spans[at] = span;
    }
    size_t median = SAMPLES / 2;
    while (median < SAMPLES - 1 && spans[median] == 0)
        median++;
    return spans[median];
}

/* Lays gathered entries out afresh. About half at least fall inside the calendar, which pays for this. */
static void draw(orr_future *future) {
    orr_array_reserve(&future->soon, MIN(future->pooled + 1, ORR_SOON));
    if (future->pooled <= ORR_SOON / 2) {
        ORR_EACH(due, &future->pool) {
            orr_future_insert_soon(future, due->time, due->rank, due->task);
        }
        future->pool.length = future->pooled = 0;
        return;
    }
    double origin = DBL_MAX;
    ORR_EACH(due, &future->pool) {
        origin = MIN(origin, due->time);
    }
    future->origin = origin;
    double scale = future->pooled / (MEDIANS * typical_span(future));
    future->scale = CLAMP(scale, DBL_MIN, DBL_MAX);
    orr_array_resize(&future->buckets, future->pooled + 1);
    for (uint32_t i = 0; i < future->pooled; i++)
        put_in_bucket(future, i, position(future, future->pool.at[i].time));
}

void orr_future_purge(orr_future *future, bool (*wanted)(const void *data, const orr_due *due),
                      const void *data) {
    gather(future, wanted, data);
    draw(future);
}

static G_GNUC_NO_INLINE void add_before_calendar(orr_future *future, double time, uint64_t rank,
                                                 uint32_t task) {
    if (future->soon.length < ORR_SOON) {
        orr_array_reserve(&future->soon, future->soon.length + 1);
        orr_future_insert_soon(future, time, rank, task);
        return;
    }
    spill(future, (orr_due){time, rank, task});
    if (!future->buckets.length || future->spilt > orr_future_length(future) / 2)
        orr_future_purge(future, NULL, NULL);
}

void orr_future_add_slowly(orr_future *future, double time, uint64_t rank, uint32_t task) {
    double at = position(future, time);
    if (ORR_UNLIKELY(!future->buckets.length || at < future->current))
        return add_before_calendar(future, time, rank, task);
    uint32_t index = future->free - 1;
    if (ORR_LIKELY(future->free)) {
        future->free = future->pool.at[index].next;
    } else {
        index = future->pool.length;
        orr_array_push(&future->pool);
    }
    future->pool.at[index] = (orr_due){time, rank, task};
    future->pooled++;
    put_in_bucket(future, index, at);
}

/* Puts the entries of the next few buckets on the free list, where the latest bucket's come first, and gives
 * their number. */
static uint32_t free_buckets(orr_future *future, const char *tasks, size_t task_size) {
    const uint32_t last = future->buckets.length - 1, *buckets = future->buckets.at;
    orr_due *pool = future->pool.at;
    uint32_t current = future->current, free = future->free, count = 0;
    for (; current < last && count < BATCH; current++) {
        for (uint32_t depth = 0; future->pooled > ORR_MANY && depth < DEPTH; depth++) {
            uint32_t link = buckets[MIN(current + 4 * (DEPTH - depth), last)];
            for (uint32_t i = 0; i < depth; i++)
                link = pool[link - (link != 0)].next;
            __builtin_prefetch(&pool[link - (link != 0)].next);
        }
        for (uint32_t link = buckets[current], next = 0; link; free = link, link = next, count++) {
            __builtin_prefetch(tasks + pool[link - 1].task * task_size, 1);
            next = pool[link - 1].next;
            pool[link - 1].next = free;
        }
    }
    future->current = current;
    future->free = free;
    future->pooled -= count;
    return count;
}

/* Moves the next few buckets to `soon`, which is empty. They come nearly in order. */
static void take_buckets(orr_future *future, const char *tasks, size_t task_size) {
    uint32_t count = free_buckets(future, tasks, task_size);
    bool few = count <= 2 * ORR_SOON;
    orr_array_reserve(&future->soon, count);
    for (uint32_t link = future->free; future->soon.length < count;) {
        orr_due *due = &future->pool.at[link - 1];
        if (ORR_LIKELY(few))
            orr_future_insert_soon(future, due->time, due->rank, due->task);
        else
            future->soon.at[future->soon.length++] = *due;
        due->task = 0;
        link = due->next;
    }
    if (!few)
        sort_latest_first(future->soon.at, count);
}

const orr_due *orr_future_first_slowly(orr_future *future, const char *tasks, size_t task_size) {
    uint32_t length = future->soon.length;
    if (future->spill.length && (!length || before(future->spill.at, &future->soon.at[length - 1]))) {
        orr_due first = unspill(future);
        *orr_array_push(&future->soon) = first;
        __builtin_prefetch(tasks + future->spill.at->task * task_size, 1);
    }
    while (!future->soon.length && future->buckets.length) {
        bool outgrown = future->pooled / 2 > future->buckets.length;
        if (outgrown || !future->pooled || future->current == future->buckets.length - 1)
            orr_future_purge(future, NULL, NULL);
        else
            take_buckets(future, tasks, task_size);
    }
    return future->soon.length ? &future->soon.at[future->soon.length - 1] : NULL;
}
