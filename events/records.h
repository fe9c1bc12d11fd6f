/* The records in a timeline's pools. Include timeline.h instead. */
#pragma once

/* Frames and payloads, in blocks that never move. A block's number is its chunk and its word in that. */
enum { ORR_CHUNK_SHIFT = 20 };
typedef ORR_ARRAY(uint64_t) orr_chunk;
typedef struct {
    ORR_ARRAY(orr_chunk) chunks;
} orr_frames;

static inline void *orr_frames_at(const orr_frames *frames, uint32_t block) {
    return frames->chunks.at[block >> ORR_CHUNK_SHIFT].at + (block & ((1U << ORR_CHUNK_SHIFT) - 1));
}

/* A type in an environment. */
typedef struct {
    const orr_type *type;
    uint32_t env;
    uint32_t sibling;     /* the next of its environment */
    uint32_t first, last; /* instances */
    uint32_t free_frame;  /* each free block begins with the number of the next */
    uint32_t check;       /* of its name */
} orr_kind;

/* A process or an event: one cache line. */
typedef struct {
    /* When its timer is due, or INFINITY; while a delay is paused, what is left of it. */
    double due;
    uint64_t rank; /* of its entry in the now or future list, or 0. Any other entry for it is stale. */
    float carry;   /* what rounding took from its last delay */
    uint32_t generation, kind, frame, point;
    uint32_t waits, holds;   /* chains of claims */
    uint32_t next, previous; /* of its kind */
    uint32_t extra;
    int16_t priority;
    uint16_t check; /* of the kind as which it began */
    uint8_t state, wait, reason, flags;
} orr_task;

/* What few tasks need. */
typedef struct {
    double value, remaining;
    orr_process partner;
    uint32_t joiners, interrupts; /* lines */
    uint32_t owed;                /* holdings lost to pre-emption, for which it is queued */
    /* The wait that its handler has set aside. */
    double due;
    uint32_t point, waits;
    uint8_t wait;
    bool abandoned;
    /* How that wait had ended, if it was only held up by a pre-emption. */
    uint8_t reason;
    double outcome;
} orr_extra;

/* What conditions and filters have read since a time. */
typedef struct {
    double since;
    uint64_t sequence;            /* a hash of the cells, in order */
    double ramp_length, ramp_end; /* the least of each, or INFINITY */
    bool time;
} orr_reading;

typedef struct {
    uint32_t task, rank; /* the low half */
} orr_ready;

/* A place in a line: a wait, a holding, a watch or a pending interrupt. */
typedef struct {
    double priority;
    uint64_t order;
    double amount;
    uint32_t line, next, previous;
    uint32_t task, sibling; /* the next in its task's chain */
    orr_tag tag;            /* its meaning depends on the line */
    uint8_t flags;
    bool indexed;
} orr_claim;

/* Claims by priority, then order. */
typedef struct {
    uint32_t first, last, length;
    uint32_t owner;  /* an index, of what the role says */
    uint32_t reader; /* the task that is being asked, if that is in this line */
    uint8_t role;
    bool touched;
} orr_line;

typedef struct {
    orr_timed timed;   /* a tally uses the moments, and `since` for its last value */
    uint32_t watchers; /* a line, or 0 */
    uint32_t detail;
    uint8_t role;
    uint64_t pass; /* while this is a tally that nobody observes; or 0 */
} orr_meter;

typedef struct {
    bool quantiles, keeps_history;
    orr_sketch sketch;
    orr_histogram histogram;
    ORR_ARRAY(orr_sample) history;
} orr_detail;

typedef struct {
    uint32_t queue, holders; /* lines */
    uint32_t cells;          /* the first of four: see kernel.h */
    uint32_t high_units;     /* unit numbers from 64 on that have been used */
    uint64_t low_units;      /* a bit for each of the first 64 that is in use */
    ORR_ARRAY(uint32_t) free_units;
    ORR_ARRAY(orr_sample) shifts;
    double busy;
    double planned; /* the capacity that it was given or scheduled, while it is `altered` from that */
    uint8_t altered;
    double origin, period;
    uint64_t next_shift; /* counted over all periods */
    orr_event shift_event;
} orr_resource_state;

typedef struct {
    uint32_t getters, putters; /* lines */
    uint32_t size;             /* a cell */
    uint32_t fields, width;    /* by priority, an item's fields are followed by its priority and order */
    uint32_t first;            /* where the oldest item starts in `items` */
    uint32_t free_block;       /* for the items of blocked puts */
    uint8_t order;
    double capacity;
    uint64_t pass;           /* while this is a queue of single numbers at which nobody waits; or 0 */
    ORR_ARRAY(double) items; /* oldest first, or a heap */
} orr_store_state;

/* A tank, a rendezvous or a signal. */
typedef struct {
    uint32_t takers, givers; /* lines */
    uint32_t level;          /* a cell */
    uint8_t class;
    double capacity;
} orr_place_state;

typedef struct {
    uint32_t parent, first_child, last_child, next, previous;
    uint32_t first_kind;
    bool removed;
} orr_branch;
