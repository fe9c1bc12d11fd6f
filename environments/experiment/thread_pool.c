#include "environments/experiment/thread_pool.h"
#include <errno.h>
#include <sched.h>
#include <string.h>

enum { MOST_THREADS = 1024, MOST_UNREAD_BYTES = 8 << 20 };

/* Counts the cores that this process may use, since a batch system or a launcher may have given it only some.
 * */
static unsigned count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

orr_thread_pool *orr_thread_pool_new(const orr_design *design, const orr_experiment_options *options,
                                     const orr_sink *sink) {
    orr_thread_pool *pool = g_new(orr_thread_pool, 1);
    *pool = (orr_thread_pool){design, options, sink,
                              .size = MIN(options->threads ? options->threads : count_cores(), MOST_THREADS)};
    pool->workers = g_new(orr_worker *, pool->size);
    orr_mailbox_init(&pool->jobs, SIZE_MAX);
    orr_mailbox_init(&pool->replies, MOST_UNREAD_BYTES);
    return pool;
}

void orr_thread_pool_reply_error(orr_thread_pool *pool, const GError *error) {
    orr_message *message =
        orr_message_new((orr_message_header){ORR_MESSAGE_ERROR, .count = (uint64_t)error->code});
    orr_pack(&message->body, error->message, strlen(error->message) + 1);
    orr_mailbox_put(&pool->replies, message);
}

/* With fewer threads than were asked for, the results are the same. */
static void add_worker(orr_thread_pool *pool) {
    orr_worker *worker = orr_worker_start(pool);
    if (worker) {
        pool->workers[pool->started++] = worker;
    } else if (!pool->started) {
        g_autoptr(GError) error = NULL;
        orr_error_add(&error, ORR_ERROR_LIMIT, ORR_NOWHERE, "cannot start a thread: %s", g_strerror(errno));
        orr_thread_pool_reply_error(pool, error);
    }
}

void orr_thread_pool_post(orr_thread_pool *pool, orr_message *message) {
    if (message->header.kind != ORR_MESSAGE_JOB) {
        for (unsigned i = 0; i < pool->started; i++)
            orr_worker_interrupt(pool->workers[i], message->header.kind);
        orr_message_free(message);
        return;
    }
    orr_mailbox_put(&pool->jobs, message);
    if (pool->posted < pool->size) {
        pool->posted++;
        add_worker(pool);
    }
}

void orr_thread_pool_free(orr_thread_pool *pool) {
    orr_mailbox_close(&pool->jobs);
    orr_mailbox_close(&pool->replies);
    orr_thread_pool_post(pool, orr_message_new((orr_message_header){ORR_MESSAGE_END}));
    for (unsigned i = 0; i < pool->started; i++)
        orr_worker_join(pool->workers[i]);
    orr_mailbox_clear(&pool->jobs);
    orr_mailbox_clear(&pool->replies);
    g_free(pool->workers);
    g_free(pool);
}
