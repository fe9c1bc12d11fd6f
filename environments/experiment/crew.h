/* The worker threads of one rank. */
#pragma once

#include "environments/experiment/message.h"
#include "environments/experiment/study.h"

typedef struct {
    const orr_study *study;
    const orr_experiment_options *options;
    const orr_sink *sink;
    orr_mailbox jobs, replies;
    unsigned size, started;
    struct orr_worker **workers; /* started as jobs come */
    unsigned posted;             /* jobs so far, up to `size` */
} orr_crew;

/* What it is given must outlive it. */
orr_crew *orr_crew_new(const orr_study *study, const orr_experiment_options *options, const orr_sink *sink);
/* Abandons any work in flight. */
void orr_crew_free(orr_crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_crew, orr_crew_free)

/* Takes a message for the workers. Their answers come to `replies`. */
void orr_crew_post(orr_crew *crew, orr_message *message);
void orr_crew_reply_error(orr_crew *crew, const GError *error);

/* A worker. */

typedef struct orr_worker orr_worker;

/* NULL, with errno set, if there is no thread to be had. */
orr_worker *orr_worker_start(orr_crew *crew);
/* Makes it act on any message for the workers but a job. */
void orr_worker_interrupt(orr_worker *worker, orr_message_kind request);
/* Waits for it to end, which it does once the crew's jobs are closed, and frees it. */
void orr_worker_join(orr_worker *worker);
