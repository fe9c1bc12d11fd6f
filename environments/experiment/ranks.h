/* The other MPI ranks of an experiment. Rank 0 collects; the rest pass messages to and from their crews. */
#pragma once

#include "environments/experiment/crew.h"

typedef struct orr_ranks orr_ranks;

enum { ORR_RANKS_POLL_MICROSECONDS = 200 };

/* Collective; fails unless all ranks have the same study. `*ranks` stays NULL when this process is alone. */
bool orr_ranks_join(const orr_crew *crew, orr_ranks **ranks, GError **error);
/* On rank 0: ends the others' orr_ranks_serve() with `status`, and frees `ranks`. */
void orr_ranks_dismiss(orr_ranks *ranks, orr_experiment_status status);
/* On any other rank: works until it is dismissed, and frees `ranks`. */
orr_experiment_status orr_ranks_serve(orr_ranks *ranks, orr_crew *crew, GError **error);

/* The threads of each rank. */
const unsigned *orr_ranks_threads(const orr_ranks *ranks, unsigned *count);
/* Takes the message. */
void orr_ranks_post(orr_ranks *ranks, unsigned rank, orr_message *message);
/* One that has come, with its sender's rank in the header, or NULL. */
orr_message *orr_ranks_take(orr_ranks *ranks);
