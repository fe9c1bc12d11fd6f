/* The other MPI ranks of an experiment. Rank 0 collects; the rest pass messages to and from their thread
 * pools. */
#pragma once

#include "environments/experiment/thread_pool.h"

typedef struct orr_ranks orr_ranks;

enum { ORR_RANKS_POLL_MICROSECONDS = 200 };

/* Every rank must call this, and it fails unless all have the same design. `*ranks` stays NULL when this
 * process is alone. */
bool orr_ranks_join(const orr_thread_pool *pool, orr_ranks **ranks, GError **error);
/* On rank 0: ends the others' orr_ranks_serve() with `status`, and frees `ranks`. */
void orr_ranks_dismiss(orr_ranks *ranks, orr_experiment_status status);
/* On any other rank: works until it is dismissed, and frees `ranks`. */
orr_experiment_status orr_ranks_serve(orr_ranks *ranks, orr_thread_pool *pool, GError **error);

/* Gives the number of threads on each rank. */
const unsigned *orr_ranks_threads(const orr_ranks *ranks, unsigned *count);
/* Takes the message. */
void orr_ranks_post(orr_ranks *ranks, unsigned rank, orr_message *message);
/* Gives a message that has come, with its sender's rank in the header, or NULL. */
orr_message *orr_ranks_take(orr_ranks *ranks);
