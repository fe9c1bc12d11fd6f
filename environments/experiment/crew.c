#include "environments/experiment/crew.h"
#include <errno.h>
#include <sched.h>
#include <string.h>

enum { MOST_THREADS = 1024, MOST_UNREAD_BYTES = 8 << 20 };

/* Those that this process may use: a batch system or a launcher may have given it only some. */
static unsigned count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

orr_crew *orr_crew_new(const orr_study *study, const orr_experiment_options *options, const orr_sink *sink) {
    orr_crew *crew = g_new(orr_crew, 1);
    *crew = (orr_crew){study, options, sink,
                       .size = MIN(options->threads ? options->threads : count_cores(), MOST_THREADS)};
    crew->workers = g_new(orr_worker *, crew->size);
    orr_mailbox_init(&crew->jobs, SIZE_MAX);
    orr_mailbox_init(&crew->replies, MOST_UNREAD_BYTES);
    return crew;
}

void orr_crew_reply_error(orr_crew *crew, const GError *error) {
    orr_message *message = orr_message_new((orr_header){ORR_MESSAGE_ERROR, .count = (uint64_t)error->code});
    orr_body_put(&message->body, error->message, strlen(error->message) + 1);
    orr_mailbox_put(&crew->replies, message);
}

/* With fewer threads than were asked for, the results are the same. */
static void add_worker(orr_crew *crew) {
    orr_worker *worker = orr_worker_start(crew);
    if (worker) {
        crew->workers[crew->started++] = worker;
    } else if (!crew->started) {
        g_autoptr(GError) error = NULL;
        orr_error_add(&error, ORR_ERROR_LIMIT, ORR_NOWHERE, "cannot start a thread: %s", g_strerror(errno));
        orr_crew_reply_error(crew, error);
    }
}

void orr_crew_post(orr_crew *crew, orr_message *message) {
    if (message->header.kind != ORR_MESSAGE_JOB) {
        for (unsigned i = 0; i < crew->started; i++)
            orr_worker_interrupt(crew->workers[i], message->header.kind);
        orr_message_free(message);
        return;
    }
    orr_mailbox_put(&crew->jobs, message);
    if (crew->posted < crew->size) {
        crew->posted++;
        add_worker(crew);
    }
}

void orr_crew_free(orr_crew *crew) {
    orr_mailbox_close(&crew->jobs);
    orr_mailbox_close(&crew->replies);
    orr_crew_post(crew, orr_message_new((orr_header){ORR_MESSAGE_END}));
    for (unsigned i = 0; i < crew->started; i++)
        orr_worker_join(crew->workers[i]);
    orr_mailbox_clear(&crew->jobs);
    orr_mailbox_clear(&crew->replies);
    g_free(crew->workers);
    g_free(crew);
}
