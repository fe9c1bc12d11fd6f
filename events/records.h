/* The records in a timeline's pools. Include timeline.h instead.
 *
 * A record that a model's state lives in lists its fields once, as FIELD(type, name, fate). The struct, its
 * saved form and its hand-over are all made from that list. A fork copies every field, and the fate says the
 * rest:
 *
 *   MOVED    A snapshot holds it, and a hand-over copies it as it is. Most new fields want this.
 *   SAVED    A snapshot holds it. It depends on the clock or on the model, so a hand-over translates it by
 * hand (saving/adoption.c) or keeps the new model's value. REBUILT  It is a link or a cache, which a load and
 * a hand-over work out again.
 *
 * A name is a key in snapshots. A field that an older snapshot lacks is loaded as zero. */
#pragma once

#define ORR_MEMBER(type, name, fate) type name;

/* Frames and payloads, in blocks that never move. A block's number is its chunk and its word in that. */
enum { ORR_CHUNK_SHIFT = 20 };
typedef ORR_ARRAY(uint64_t) orr_chunk;
typedef struct {
    ORR_ARRAY(orr_chunk) chunks;
} orr_frames;

static inline void *orr_frames_at(const orr_frames *frames, uint32_t block) {
    return frames->chunks.at[block >> ORR_CHUNK_SHIFT].at + (block & ((1U << ORR_CHUNK_SHIFT) - 1));
}

/* A kind is a type of event or process as it is used in one environment. */
typedef struct {
    const orr_type *type;
    uint32_t env;
    uint32_t sibling;     /* the next kind of the same environment */
    uint32_t first, last; /* its oldest and newest instances */
    uint32_t free_frame;  /* each free block begins with the number of the next */
    uint32_t check;       /* the hash of its name that handles carry */
} orr_kind;

/* A task is a process or an event. It fills one cache line, so a field that few need goes in orr_extra. */
// clang-format off
#define ORR_TASK_FIELDS(FIELD) \
    /* when its timer is due, or INFINITY; while a delay is paused, what is left of it */ \
    FIELD(double, due, SAVED) \
    /* the key of its entry in the now or future list, or 0; any other entry for it is stale */ \
    FIELD(uint64_t, rank, REBUILT) \
    FIELD(float, carry, SAVED)            /* what rounding took from its last delay */ \
    FIELD(uint32_t, generation, SAVED) \
    FIELD(uint32_t, kind, SAVED) \
    FIELD(uint32_t, frame, REBUILT) \
    FIELD(uint32_t, point, SAVED)         /* where it resumes */ \
    FIELD(uint32_t, waits, REBUILT)       /* the chain of claims that it waits for */ \
    FIELD(uint32_t, holds, REBUILT)       /* the chain of claims that it holds */ \
    FIELD(uint32_t, next, REBUILT)        /* its neighbours among the tasks of its kind */ \
    FIELD(uint32_t, previous, REBUILT) \
    FIELD(uint32_t, extra, REBUILT) \
    FIELD(int16_t, priority, MOVED) \
    FIELD(uint16_t, check, SAVED)         /* the check of the kind as which it began */ \
    FIELD(uint8_t, state, REBUILT) \
    FIELD(uint8_t, wait, SAVED) \
    FIELD(uint8_t, reason, SAVED) \
    FIELD(uint8_t, flags, SAVED)
// clang-format on
typedef struct {
    ORR_TASK_FIELDS(ORR_MEMBER)
} orr_task;

G_STATIC_ASSERT(sizeof(orr_task) == 64);

/* The fields that few tasks need. Those from `due` on describe the wait that a handler has set aside. */
// clang-format off
#define ORR_EXTRA_FIELDS(FIELD) \
    FIELD(double, value, MOVED)           /* what orr_wait_value() gives */ \
    FIELD(double, remaining, MOVED)       /* what orr_wait_remaining() gives */ \
    FIELD(orr_process, partner, SAVED) \
    FIELD(uint32_t, joiners, REBUILT)     /* the line of those that wait for it to end */ \
    FIELD(uint32_t, interrupts, REBUILT)  /* the line of its pending interrupts */ \
    FIELD(double, rank, REBUILT)          /* of its request; it holds up to the round `ranked_until` */ \
    FIELD(uint64_t, ranked_until, REBUILT) \
    FIELD(bool, preempted, MOVED)         /* the handler that it is in is `on_preempt` */ \
    FIELD(double, due, SAVED) \
    FIELD(uint32_t, point, MOVED) \
    FIELD(uint32_t, waits, REBUILT) \
    FIELD(uint8_t, wait, MOVED) \
    FIELD(bool, abandoned, MOVED) \
    FIELD(uint8_t, reason, MOVED)         /* why it had ended, if only a pre-emption held it up */ \
    FIELD(double, outcome, MOVED)         /* the value with which it had ended */
// clang-format on
typedef struct {
    ORR_EXTRA_FIELDS(ORR_MEMBER)
} orr_extra;

/* What conditions and filters have read since a time. */
typedef struct {
    double since;
    uint64_t sequence;            /* a hash of the cells, in order */
    double ramp_length, ramp_end; /* the least of each, or INFINITY */
    bool time;
} orr_reading;

/* An entry of the now list. It keeps the low half of its task's rank, to tell whether it is stale. */
typedef struct {
    uint32_t task, rank;
} orr_ready;

/* A claim is an entry in a waiting line: a wait, a holding, a watch or a pending interrupt. */
// clang-format off
#define ORR_CLAIM_FIELDS(FIELD) \
    FIELD(double, priority, MOVED) \
    FIELD(uint64_t, order, SAVED)         /* its sequence number, which breaks ties */ \
    FIELD(double, amount, MOVED) \
    FIELD(uint32_t, line, REBUILT) \
    FIELD(uint32_t, next, REBUILT)        /* its neighbours in the line */ \
    FIELD(uint32_t, previous, REBUILT) \
    FIELD(uint32_t, task, SAVED) \
    FIELD(uint32_t, sibling, REBUILT)     /* the next claim in its task's chain */ \
    /* it means what the line's role says; it is MOVED, and saved as two columns */ \
    FIELD(orr_tag, tag, MOVED_TAG) \
    FIELD(uint8_t, flags, MOVED) \
    FIELD(bool, failed, REBUILT)          /* it is a holding with a unit that is down */ \
    FIELD(uint8_t, indexed, REBUILT)      /* INDEXED_AS_MARK and INDEXED_BY_KEY */
// clang-format on
typedef struct {
    ORR_CLAIM_FIELDS(ORR_MEMBER)
} orr_claim;

/* A waiting line holds claims by priority, then order. */
typedef struct {
    uint32_t first, last, length;
    uint32_t owner;  /* the index of what it belongs to, as the role says */
    uint32_t reader; /* the task that is being asked, if that is in this line */
    uint32_t parked; /* how many watchers have left it for an index */
    uint32_t gates;  /* the line of the indexes that its cell may open, or 0 */
    uint8_t role;
    bool touched; /* whether it is to be served at the next flush */
} orr_line;

/* A search tree of watchers, getters or items. */
typedef struct {
    const orr_gate *gate; /* one of those that it serves, or NULL */
    uint32_t root;
    uint32_t next; /* among those of its store */
    /* The rest is for one of watchers. */
    double selector;
    uint32_t listing; /* its entry in the directory */
    uint32_t claims;  /* the chain of its places in lines of gates */
} orr_index;

/* Entries take their turns by priority, then order. */
typedef struct {
    double key, priority, order;
    uint32_t owner;   /* a claim, or the offset of an item */
    uint32_t sibling; /* the owner's next entry */
    uint32_t index, children[2];
    uint32_t first, size; /* of its subtree: whose turn comes first, and how many it has */
} orr_index_entry;

/* A cell's statistics, and who watches it. */
typedef struct {
    orr_timed timed;   /* a tally uses the moments, and `since` for its last value */
    uint32_t watchers; /* a line, or 0 */
    uint32_t detail;
    uint8_t role;
    uint32_t bank;     /* unless this is 0, that bank's `timed` stands for this one's */
    uint64_t fast_key; /* FAST_KEY() of its handle while it is a tally that nobody observes; or 0 */
} orr_meter;

/* What orr_variable_keep() has asked a cell to keep beyond its moments. */
typedef struct {
    bool quantiles, keeps_history;
    uint32_t pool; /* an earlier tally that gets this one's observations too, or 0 */
    orr_sketch sketch;
    orr_histogram histogram;
    ORR_ARRAY(orr_sample) history;
} orr_detail;

/* One unit of a resource that fails. Its clock runs while it is down, and while it is up and wearing. */
// clang-format off
#define ORR_UNIT_FIELDS(FIELD) \
    FIELD(double, left, SAVED)            /* until it fails or is repaired; NaN before that is first drawn */ \
    FIELD(double, since, SAVED)           /* the time from which `left` counts, while its clock runs */ \
    FIELD(orr_event, timer, SAVED)        /* while its clock runs, this is due no later than `left` runs out */ \
    FIELD(uint32_t, holding, REBUILT)     /* a claim, whose unit number is that of its first unit; or 0 */ \
    FIELD(uint32_t, next, SAVED)          /* the next unit of that holding, or ORR_NO_UNIT */ \
    FIELD(bool, down, SAVED)
// clang-format on
typedef struct {
    ORR_UNIT_FIELDS(ORR_MEMBER)
} orr_unit;

#define ORR_NO_UNIT UINT32_MAX

/* A resource. A hand-over keeps the new model's, so none of its fields is MOVED; nor is a store's or a
 * tank's. */
// clang-format off
#define ORR_RESOURCE_FIELDS(FIELD) \
    FIELD(uint32_t, queue, REBUILT)       /* the line of requests */ \
    FIELD(uint32_t, holders, REBUILT)     /* the line of holdings */ \
    FIELD(uint32_t, bank, REBUILT)        /* the bank that it is a member of, or 0 */ \
    FIELD(uint32_t, bank_line, REBUILT)   /* the line of that */ \
    FIELD(uint32_t, position, REBUILT)    /* among the members */ \
    FIELD(uint32_t, cells, SAVED)         /* the first of its RESOURCE_CELLS */ \
    FIELD(uint32_t, high_units, SAVED)    /* how many unit numbers from 64 on have been used */ \
    FIELD(uint64_t, low_units, REBUILT)   /* a bit for each of the first 64 that is in use */ \
    FIELD(double, held, REBUILT)          /* how many units are in holdings */ \
    FIELD(double, usable, REBUILT)        /* its capacity, less the free units within it that are down */ \
    FIELD(uint8_t, traits, SAVED)         /* RESOURCE_OVERTAKES and the rest; 0 for a plain resource */ \
    FIELD(uint32_t, shares, SAVED)        /* the first of its ORR_RESOURCE_SHARES cells, or 0 */ \
    FIELD(double, size, SAVED)            /* the highest capacity that it has had, or has in its schedule */ \
    FIELD(uint32_t, failure_kind, SAVED)  /* the kind that says how long its units are up and down */ \
    FIELD(uint32_t, down, REBUILT)        /* how many units are down */ \
    FIELD(uint32_t, held_down, REBUILT)   /* how many of those are in holdings */ \
    /* the capacity that it was given or scheduled, while it is `altered` from that */ \
    FIELD(double, planned, SAVED) \
    FIELD(uint8_t, altered, SAVED) \
    FIELD(double, origin, SAVED)          /* the time from which its schedule counts */ \
    FIELD(double, period, SAVED) \
    FIELD(uint64_t, next_shift, SAVED)    /* the next change of capacity, counted over all periods */ \
    FIELD(orr_event, shift_event, SAVED)
// clang-format on
typedef struct {
    ORR_RESOURCE_FIELDS(ORR_MEMBER)
    ORR_ARRAY(uint32_t) free_units; /* the unit numbers from 64 on that have been given back */
    ORR_ARRAY(orr_sample) shifts;
    ORR_ARRAY(orr_unit) units;    /* only a resource that fails tells its units apart */
    ORR_ARRAY(uint8_t) available; /* for each of those, whether it is up and free */
} orr_resource_state;

/* A member of a bank, and the cell that counts its queue. */
typedef struct {
    uint32_t cell, resource;
} orr_follower;

/* Resources that requests ask for any one of: see bank.c. A load takes the model's. */
typedef struct {
    uint32_t line;   /* of requests; its owner is the first member */
    bool closed;     /* its requests have a claim for each member, as any others do */
    double length;   /* of the line, as the members' cells count it */
    orr_timed timed; /* of that */
    ORR_ARRAY(uint32_t) members;
    ORR_ARRAY(uint64_t) stirred; /* a bit for each member, clear only if it can serve no request */
    /* These two are both empty until the length changes. */
    ORR_ARRAY(orr_follower) followers;
    ORR_ARRAY(uint32_t) others;
} orr_bank;

/* A store of items. */
// clang-format off
#define ORR_STORE_FIELDS(FIELD) \
    FIELD(uint32_t, getters, REBUILT)     /* the line of gets */ \
    FIELD(uint32_t, putters, REBUILT)     /* the line of puts */ \
    FIELD(uint32_t, size, SAVED)          /* the cell that counts its items */ \
    FIELD(uint32_t, fields, SAVED) \
    /* an item's length: in a heap, ITEM_PRIORITY and the rest follow its fields */ \
    FIELD(uint32_t, width, REBUILT) \
    FIELD(uint32_t, first, REBUILT)       /* where the oldest item starts in `items` */ \
    FIELD(uint32_t, free_block, REBUILT)  /* the free list of blocks for the items of blocked puts */ \
    FIELD(uint8_t, order, SAVED) \
    FIELD(bool, batched, REBUILT)         /* a get of several items may be waiting */ \
    FIELD(bool, screens_watchers, REBUILT) /* the filter of a getter in an index may read a cell */ \
    FIELD(uint32_t, screened, REBUILT)    /* the last getter that is in an index, or 0 */ \
    FIELD(uint32_t, getter_indexes, REBUILT) \
    FIELD(uint32_t, item_indexes, REBUILT) \
    FIELD(uint64_t, arrivals, REBUILT)    /* orders the items of a heap */ \
    FIELD(double, capacity, SAVED) \
    /* FAST_KEY() of its handle while it is a queue of single numbers where nobody waits; or 0 */ \
    FIELD(uint64_t, fast_key, REBUILT)
// clang-format on
typedef struct {
    ORR_STORE_FIELDS(ORR_MEMBER)
    ORR_ARRAY(double) items; /* oldest first, or a heap */
    char padding[40];        /* to a power of two, which shortens the fast paths of put and get */
} orr_store_state;

G_STATIC_ASSERT(sizeof(orr_store_state) == 128);

/* A place is a tank, a rendezvous or a signal: something with a line of takers and a line of givers. */
// clang-format off
#define ORR_PLACE_FIELDS(FIELD) \
    FIELD(uint32_t, takers, REBUILT) \
    FIELD(uint32_t, givers, REBUILT) \
    FIELD(uint32_t, level, SAVED)         /* the cell that holds a tank's level */ \
    FIELD(uint8_t, class, SAVED) \
    FIELD(double, capacity, SAVED)
// clang-format on
typedef struct {
    ORR_PLACE_FIELDS(ORR_MEMBER)
} orr_place_state;

/* An environment's links in the tree. */
typedef struct {
    uint32_t parent, first_child, last_child, next, previous;
    uint32_t first_kind;
    bool removed;
} orr_branch;
