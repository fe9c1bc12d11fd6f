/* What passes between an experiment's collector and its workers. A message is plain bytes, so that it can
 * also go to another rank or wait in a file. */
#pragma once

#include "core/state.h"
#include <orrery/events.h>
#include <pthread.h>

typedef enum {
    /* To the workers. */
    ORR_MESSAGE_JOB,     /* a body holds the outcomes that the runs go on from */
    ORR_MESSAGE_REPORT,  /* say how far you are */
    ORR_MESSAGE_PAUSE,   /* pause the runs in flight, and start no more */
    ORR_MESSAGE_PROCEED, /* the pause is over */
    ORR_MESSAGE_HALT,    /* pause, and also give up the runs that are still starting */
    ORR_MESSAGE_END,     /* to a rank; `count` is the status */
    /* From them. */
    ORR_MESSAGE_OUTPUT,   /* entries, for the run at `position` on; it completes `count` runs */
    ORR_MESSAGE_PROGRESS, /* the answer to a REPORT */
    ORR_MESSAGE_DONE,     /* a job of `count` runs, which took `seconds` */
    ORR_MESSAGE_ERROR,    /* text; `count` is the code */
} orr_message_kind;

typedef struct {
    orr_message_kind kind;
    uint32_t size; /* This is the size of the body, while that is elsewhere. */
    uint32_t rank;
    uint64_t position, count;
    double seconds, progress; /* progress is in runs, since the sender's last message */
    /* The remaining members describe a job, which is `count` consecutive runs of one model. It begins with
     * `run` of `point`. Each point has the `block_length` runs from `block_start`, and then the next point
     * follows. */
    uint64_t run, block_start, block_length;
    uint32_t point, lanes;
    double until, warmup;
    bool pilot, recorded;
    bool continues; /* the sink has the earlier traces of its runs */
} orr_message_header;

typedef struct orr_message {
    orr_message_header header;
    orr_array body;
    struct orr_message *next;
} orr_message;

orr_message *orr_message_new(orr_message_header header);
void orr_message_free(orr_message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_message, orr_message_free)

/* A body is a series of items, each padded to eight bytes. */
void orr_pack(orr_array *body, const void *item, size_t size);
void *orr_unpack(char **cursor, size_t size);
/* These pack and unpack declared state with its arrays. What is unpacked is a view, whose arrays point into
 * the body. */
void orr_pack_state(orr_array *body, const orr_layout *layout, const void *state);
void *orr_unpack_state(char **cursor, const orr_layout *layout);

/* An item of output. It is followed by its rows, its outcome or its orr_trace, and then by its text. */
typedef struct {
    enum { ORR_ENTRY_ROWS, ORR_ENTRY_OUTCOME, ORR_ENTRY_TRACE } kind;
    uint32_t point;
    uint64_t run;
    uint32_t row_count, text_size;
    uint32_t table; /* Rows are of the series if this is 0, and otherwise of the record before it. */
} orr_entry_head;

/* The members of a trace that point to text, which follows it in this order. */
#define ORR_TRACE_WORDS(trace)                                                                               \
    {                                                                                                        \
        &(trace)->kind, &(trace)->actor, &(trace)->target, &(trace)->text, &(trace)->origin, &(trace)->id,   \
            &(trace)->label                                                                                  \
    }

/* A queue between threads, which makes senders wait while it holds more than `limit` bytes. GAsyncQueue has
 * no bound, and its locks are invisible to ThreadSanitizer. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t filled, drained;
    orr_message *first, *last;
    size_t bytes, limit;
    bool closed;
} orr_mailbox;

void orr_mailbox_init(orr_mailbox *mailbox, size_t limit);
void orr_mailbox_put(orr_mailbox *mailbox, orr_message *message);
/* Waits for a message. Gives NULL after `microseconds` (negative for never), or once the mailbox is closed.
 * */
orr_message *orr_mailbox_take(orr_mailbox *mailbox, int64_t microseconds);
/* Ends every wait, now and later. */
void orr_mailbox_close(orr_mailbox *mailbox);
void orr_mailbox_clear(orr_mailbox *mailbox);
