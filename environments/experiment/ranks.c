#include "environments/experiment/ranks.h"
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

struct orr_ranks {
    MPI_Comm world; /* a copy, so that the host's messages stay apart */
    int size;
    unsigned *threads;
};

enum { HEADER_TAG, BODY_TAG };

/* MPI belongs to the whole process, and so does this. Once a rank has left, no more votes can be held. */
static enum { IDLE, WORKING, DISBANDED } standing;

/* A rank votes this as it leaves. Any other vote is the fingerprint of an experiment. */
enum { LEAVING = 0 };

/* Whether every rank votes the same. */
static bool vote(uint64_t choice) {
    uint64_t least[] = {choice, ~choice};
    if (standing != DISBANDED)
        MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (least[0] == LEAVING)
        standing = DISBANDED;
    return standing != DISBANDED && least[0] == ~least[1];
}

static bool is_active(void) {
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* A rank that exits during an experiment must not wait for the others: unfinalised, it ends the job. */
static void finish_mpi(void) {
    if (standing != WORKING && is_active()) {
        vote(LEAVING);
        MPI_Finalize();
    }
}

static void start_mpi_if_launched(void) {
    int started = 0, provided = 0;
    MPI_Initialized(&started);
    if (!started && (g_getenv("OMPI_COMM_WORLD_SIZE") || g_getenv("PMIX_RANK") || g_getenv("PMI_RANK"))) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
        (void)atexit(finish_mpi);
    }
}

/* Only the thread that started MPI may use it: an experiment made on any other stays on its rank. */
static bool is_available(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_mpi_if_launched);
    int is_main = 0;
    if (is_active())
        MPI_Is_thread_main(&is_main);
    return is_main;
}

int orr_experiment_rank(void) {
    int rank = 0;
    if (is_available())
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static void hash_text(GChecksum *hash, const char *text) {
    text = text ?: "";
    g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void hash_tree(GChecksum *hash, const orr_spec *spec) {
    size_t lengths[] = {orr_spec_length(spec), 0};
    const double *numbers = orr_spec_numbers(spec, &lengths[1]);
    hash_text(hash, orr_spec_key(spec));
    hash_text(hash, orr_spec_text(spec));
    g_checksum_update(hash, (const guchar *)lengths, sizeof lengths);
    g_checksum_update(hash, (const guchar *)numbers, (gssize)(lengths[1] * sizeof *numbers));
    ORR_SPEC_EACH(child, spec)
        hash_tree(hash, child);
}

static uint64_t fingerprint_of(const orr_design *design) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_MD5);
    uint64_t options[] = {design->facts.seed, design->facts.first_run}, digest[2];
    g_checksum_update(hash, (const guchar *)options, sizeof options);
    hash_text(hash, orr_version());
    hash_tree(hash, design->model->source);
    g_checksum_get_digest(hash, (guint8 *)digest, &(gsize){sizeof digest});
    return MAX(digest[0], LEAVING + 1);
}

bool orr_ranks_join(const orr_thread_pool *pool, orr_ranks **ranks, GError **error) {
    int size = 1, level = 0;
    if (is_available())
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1)
        return true;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_FUNNELED)
        return orr_error_add(
            error, ORR_ERROR_MISUSE, ORR_NOWHERE,
            "experiments use threads; start MPI with MPI_Init_thread() and MPI_THREAD_FUNNELED");
    if (!vote(fingerprint_of(pool->design)))
        return orr_error_add(
            error, ORR_ERROR_RUN, ORR_NOWHERE, "%s",
            standing == DISBANDED
                ? "another rank ended before the experiment began; can every rank read the scenario?"
                : "the ranks have different scenarios, seeds or releases; give them the same, or keep each "
                  "to "
                  "itself with `--alone` (in C, `alone`)");
    standing = WORKING;
    orr_ranks *self = *ranks = g_new(orr_ranks, 1);
    *self = (orr_ranks){.size = size, .threads = g_new(unsigned, size)};
    MPI_Comm_dup(MPI_COMM_WORLD, &self->world);
    /* The host's handler might let a lost message pass unseen. */
    MPI_Comm_set_errhandler(self->world, MPI_ERRORS_ARE_FATAL);
    MPI_Gather(&pool->size, 1, MPI_UNSIGNED, self->threads, 1, MPI_UNSIGNED, 0, self->world);
    return true;
}

static void leave(orr_ranks *ranks) {
    standing = IDLE;
    MPI_Comm_free(&ranks->world);
    g_free(ranks->threads);
    g_free(ranks);
}

const unsigned *orr_ranks_threads(const orr_ranks *ranks, unsigned *count) {
    *count = (unsigned)ranks->size;
    return ranks->threads;
}

/* Bodies go as words, so that the largest fits MPI's count. */
static void begin_send(orr_ranks *ranks, int rank, orr_message *message, MPI_Request requests[2]) {
    message->header.size = message->body.length;
    MPI_Isend(&message->header, sizeof message->header, MPI_BYTE, rank, HEADER_TAG, ranks->world,
              &requests[0]);
    MPI_Isend(message->body.at, (int)(message->body.length / 8), MPI_UINT64_T, rank, BODY_TAG, ranks->world,
              &requests[1]);
}

/* This cannot deadlock, because the other ranks go on receiving while they send. */
void orr_ranks_post(orr_ranks *ranks, unsigned rank, orr_message *message) {
    MPI_Request requests[2];
    begin_send(ranks, (int)rank, message, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    orr_message_free(message);
}

orr_message *orr_ranks_take(orr_ranks *ranks) {
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, HEADER_TAG, ranks->world, &waiting, &status);
    if (!waiting)
        return NULL;
    orr_message *message = orr_message_new((orr_message_header){0});
    orr_message_header *header = &message->header;
    MPI_Recv(header, sizeof *header, MPI_BYTE, status.MPI_SOURCE, HEADER_TAG, ranks->world,
             MPI_STATUS_IGNORE);
    header->rank = (uint32_t)status.MPI_SOURCE;
    message->body = (orr_array){g_malloc(header->size), header->size, header->size};
    MPI_Recv(message->body.at, (int)(header->size / 8), MPI_UINT64_T, status.MPI_SOURCE, BODY_TAG,
             ranks->world, MPI_STATUS_IGNORE);
    return message;
}

/* Each rank answers with an END of its own; whatever it sent before that is dropped. */
void orr_ranks_dismiss(orr_ranks *ranks, orr_experiment_status status) {
    for (int rank = 1; rank < ranks->size; rank++)
        orr_ranks_post(ranks, (unsigned)rank,
                       orr_message_new((orr_message_header){ORR_MESSAGE_END, .count = status}));
    for (int left = ranks->size - 1; left > 0;) {
        g_autoptr(orr_message) message = orr_ranks_take(ranks);
        if (message)
            left -= message->header.kind == ORR_MESSAGE_END;
        else
            g_usleep(ORR_RANKS_POLL_MICROSECONDS);
    }
    leave(ranks);
}

orr_experiment_status orr_ranks_serve(orr_ranks *ranks, orr_thread_pool *pool, GError **error) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    g_autoptr(orr_message) outgoing = NULL;
    orr_message *order = NULL;
    while (!(order = orr_ranks_take(ranks)) || order->header.kind != ORR_MESSAGE_END) {
        int sent = 0;
        MPI_Testall(2, requests, &sent, MPI_STATUSES_IGNORE);
        if (order) {
            orr_thread_pool_post(pool, order);
        } else if (!sent) {
            g_usleep(ORR_RANKS_POLL_MICROSECONDS / 10);
        } else {
            orr_message_free(outgoing);
            outgoing = orr_mailbox_take(&pool->replies, ORR_RANKS_POLL_MICROSECONDS);
            if (outgoing)
                begin_send(ranks, 0, outgoing, requests);
        }
    }
    orr_experiment_status status = (orr_experiment_status)order->header.count;
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    orr_ranks_post(ranks, 0, order);
    leave(ranks);
    if (status == ORR_EXPERIMENT_ERROR)
        orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE,
                      "the experiment could not go on; rank 0 has the cause");
    return status;
}
