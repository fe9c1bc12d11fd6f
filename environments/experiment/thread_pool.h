/* The worker threads of one rank. */
#pragma once

#include "environments/experiment/design.h"
#include "environments/experiment/message.h"

typedef struct {
    const orr_design *design;
    const orr_experiment_options *options;
    const orr_sink *sink;
    orr_mailbox jobs, replies;
    unsigned size, started;
    struct orr_worker **workers; /* Workers are started as jobs come. */
    unsigned posted;             /* This counts the jobs so far, up to `size`. */
} orr_thread_pool;

/* How many runs of a point give what `limit`, the sink's `recorded_runs` or `traced_runs`, is about. */
static inline uint64_t orr_sink_quota(const orr_sink *sink, uint64_t limit, size_t point) {
    return !limit ? UINT64_MAX : point && sink->first_point_only ? 0 : limit;
}

/* The arguments must outlive the pool. */
orr_thread_pool *orr_thread_pool_new(const orr_design *design, const orr_experiment_options *options,
                                     const orr_sink *sink);
/* Abandons any work in flight. */
void orr_thread_pool_free(orr_thread_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_thread_pool, orr_thread_pool_free)

/* Takes a message for the workers. Their answers come to `replies`. */
void orr_thread_pool_post(orr_thread_pool *pool, orr_message *message);
void orr_thread_pool_reply_error(orr_thread_pool *pool, const GError *error);

/* A worker. */

typedef struct orr_worker orr_worker;

/* Gives NULL, with errno set, if there is no thread to be had. */
orr_worker *orr_worker_start(orr_thread_pool *pool);
/* Makes the worker act on a request, which is any message for the workers but a job. */
void orr_worker_interrupt(orr_worker *worker, orr_message_kind request);
/* Waits for it to end, which it does once the pool's jobs are closed, and frees it. */
void orr_worker_join(orr_worker *worker);
