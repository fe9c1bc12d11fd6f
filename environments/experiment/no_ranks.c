/* Without the `mpi` feature there is never another rank, so only the first two of these are called. */
#include "environments/experiment/ranks.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int orr_experiment_rank(void) {
    return 0;
}

bool orr_ranks_join(const orr_thread_pool *pool, orr_ranks **ranks, GError **error) {
    return true;
}

void orr_ranks_dismiss(orr_ranks *ranks, orr_experiment_status status) {
    g_assert_not_reached();
}

orr_experiment_status orr_ranks_serve(orr_ranks *ranks, orr_thread_pool *pool, GError **error) {
    g_assert_not_reached();
}

const unsigned *orr_ranks_threads(const orr_ranks *ranks, unsigned *count) {
    g_assert_not_reached();
}

void orr_ranks_post(orr_ranks *ranks, unsigned rank, orr_message *message) {
    g_assert_not_reached();
}

orr_message *orr_ranks_take(orr_ranks *ranks) {
    g_assert_not_reached();
}
