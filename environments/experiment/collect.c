/* The collector: the calling thread of rank 0, which hands out jobs and takes their output in run order. */
#include "environments/experiment/experiment.h"
#include "environments/experiment/reorder_buffer.h"
#include "environments/runtime/loop/teams.h"
#include <string.h>

enum {
    TICK_MICROSECONDS = 20000, /* The cancel flag and the clock are looked at this often. */
    REPORT_MICROSECONDS = 100000,
    JOBS_PER_THREAD = 3,
    /* Each thread may have this many jobs' worth of runs out ahead of the oldest. */
    LEAD_PER_THREAD = 32,
    VECTOR_LANES = 8,
};
static const double JOB_SECONDS = 0.003;

typedef struct {
    orr_experiment *experiment;
    const orr_design *design;
    const orr_sink *sink;
    orr_aggregator *aggregator;
    orr_thread_pool *pool;
    orr_ranks *ranks;
    orr_reorder_buffer *buffer;
    double until;
    uint64_t head, issued; /* the positions of the next output to deliver and the next run to hand out */
    const unsigned *threads;
    unsigned *load; /* the jobs that each rank has */
    unsigned rank_count, thread_count, jobs;
    /* These are the sizes, in runs, of the largest job and of the latest to be done. */
    uint64_t largest_job, last_job;
    double run_seconds; /* This is what one run of the latest job cost. */
    double progress;    /* in runs */
    int64_t next_report, next_checkpoint;
    bool pausing, halted; /* Runs are `pausing` for a checkpoint, and `halted` for good. */
    GError *error;
} collector;

static void post(collector *self, unsigned rank, orr_message *message) {
    if (rank == 0)
        orr_thread_pool_post(self->pool, message);
    else
        orr_ranks_post(self->ranks, rank, message);
}

static void tell_all(collector *self, orr_message_kind kind) {
    for (unsigned rank = 0; rank < self->rank_count; rank++)
        post(self, rank, orr_message_new((orr_message_header){kind}));
}

/* Delivering. */

static bool deliver_trace(collector *self, const orr_entry_head *head, char **cursor) {
    orr_trace *trace = orr_unpack(cursor, sizeof *trace);
    const char *text = orr_unpack(cursor, head->text_size + 1);
    const char **words[] = ORR_TRACE_WORDS(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(words); text += strlen(text) + 1)
        *words[i++] = text;
    return self->sink->trace(self->sink->data, head->point, head->run, trace, &self->error);
}

static bool deliver_rows(collector *self, const orr_entry_head *head, char **cursor) {
    const orr_sink *sink = self->sink;
    orr_rows rows = {head->point, head->run, head->row_count,
                     orr_design_row_width(self->design, head->table)};
    rows.values = orr_unpack(cursor, rows.count * rows.width * sizeof(double));
    const char *text = orr_unpack(cursor, head->text_size + 1);
    return head->table
               ? sink->records(sink->data, head->table - 1, &rows, text, head->text_size, &self->error)
               : sink->rows(sink->data, &rows, text, head->text_size, &self->error);
}

static bool deliver_outcome(collector *self, const orr_entry_head *head, char **cursor) {
    const orr_outcome *outcome = orr_unpack_state(cursor, &orr_outcome_layout);
    const char *text = orr_unpack(cursor, head->text_size + 1);
    orr_aggregator_add(self->aggregator, self->design, outcome);
    if (!self->sink->run || outcome->cut || self->aggregator->pilot)
        return true;
    orr_run_record record = orr_outcome_record(outcome);
    return self->sink->run(self->sink->data, &record, text, head->text_size, &self->error);
}

static void deliver(collector *self, const orr_message *message) {
    for (char *cursor = message->body.at; cursor && cursor < message->body.at + message->body.length;) {
        const orr_entry_head *head = orr_unpack(&cursor, sizeof *head);
        bool wanted = head->kind == ORR_ENTRY_ROWS      ? deliver_rows(self, head, &cursor)
                      : head->kind == ORR_ENTRY_OUTCOME ? deliver_outcome(self, head, &cursor)
                                                        : deliver_trace(self, head, &cursor);
        if (!wanted && !self->error)
            orr_error_add(&self->error, ORR_ERROR_IO, ORR_NOWHERE, "the experiment's output was refused");
        if (self->error)
            return;
    }
    self->head += message->header.count;
}

/* Takes the message. */
static void take_output(collector *self, orr_message *message) {
    if (message->header.position != self->head) {
        orr_reorder_buffer_put(self->buffer, message, &self->error);
        return;
    }
    while (message) {
        deliver(self, message);
        orr_message_free(message);
        message = self->error ? NULL : orr_reorder_buffer_take(self->buffer, self->head, &self->error);
    }
}

static void take_reply(collector *self, orr_message *message) {
    const orr_message_header *header = &message->header;
    self->progress += header->progress;
    if (header->kind == ORR_MESSAGE_OUTPUT) {
        take_output(self, message);
        return;
    }
    if (header->kind == ORR_MESSAGE_DONE) {
        self->load[header->rank]--;
        self->jobs--;
        self->last_job = header->count;
        self->run_seconds = fmax(header->seconds, 1e-6) / (double)header->count;
    } else if (header->kind == ORR_MESSAGE_ERROR) {
        orr_error_add(&self->error, (orr_error_code)header->count, ORR_NOWHERE, "%s", message->body.at);
    }
    orr_message_free(message);
}

/* Handing out. */

/* Chooses a full tile of lanes, unless that would leave threads idle or unevenly loaded. */
static uint32_t choose_lanes(const collector *self, uint32_t point, uint64_t points) {
    uint64_t tile = self->experiment->options.lanes ? self->experiment->options.lanes
                                                    : orr_model_tile(self->design->points[point].model);
    uint64_t runs = points * MIN(self->aggregator->round_end - self->aggregator->round_start, ORR_BLOCK_RUNS);
    uint64_t total = orr_aggregator_end(self->aggregator, self->design) -
                     self->aggregator->round_start * self->design->facts.point_count;
    uint64_t share = (total + self->thread_count - 1) / self->thread_count, turns = (share + tile - 1) / tile;
    uint64_t lanes = (share + turns - 1) / turns;
    if (lanes > VECTOR_LANES)
        lanes = (lanes + VECTOR_LANES - 1) / VECTOR_LANES * VECTOR_LANES;
    return (uint32_t)MIN(MIN(lanes, tile), runs);
}

/* Chooses enough teams to repay a message. Runs may differ in cost, so jobs grow by steps, and shrink towards
 * the end. */
static uint64_t choose_teams(const collector *self, uint32_t lanes) {
    double left = (double)(orr_aggregator_end(self->aggregator, self->design) - self->issued);
    double runs = fmin(JOB_SECONDS / self->run_seconds, 2 * (double)self->last_job);
    return (uint64_t)fmax(fmin(runs, left / (2 * self->thread_count)) / lanes, 1);
}

/* Whether two runs can share a team: both are new, or both are paused at one time. */
static bool are_alike(const orr_outcome *a, const orr_outcome *b) {
    return a && b ? b->state.length && a->time == b->time && a->fresh == b->fresh &&
                        (a->cut == b->cut || !a->fresh)
                  : a == b;
}

/* A body's length has 32 bits, which is enough for one saved run of any size. */
static bool has_room(const orr_message *job, const orr_outcome *saved) {
    return job->body.length + orr_state_bytes(&orr_outcome_layout, saved) < INT32_MAX;
}

/* Says whether the job gives rows, and gives how many runs from its first on are of its model and the same in
 * that. */
static uint64_t choose_extent(const collector *self, orr_run_index slot, orr_message_header *job) {
    const orr_sink *sink = self->sink;
    uint64_t recorded_runs =
        self->aggregator->pilot || !sink->rows ? 0 : orr_sink_quota(sink, sink->recorded_runs, slot.point);
    uint64_t block_end = slot.ordinal + slot.left;
    job->recorded = slot.ordinal < recorded_runs;
    if (job->recorded && recorded_runs < block_end)
        return recorded_runs - slot.ordinal;
    bool next_begins_so = block_end - slot.length < orr_sink_quota(sink, sink->recorded_runs, slot.point + 1);
    if (recorded_runs && next_begins_so != job->recorded)
        return slot.left;
    return slot.left + (self->design->points[slot.point].alike_end - slot.point - 1) * slot.length;
}

static orr_message *next_job(collector *self) {
    const orr_aggregator *aggregator = self->aggregator;
    orr_run_index slot = orr_aggregator_locate(aggregator, self->design, self->issued);
    orr_message *message =
        orr_message_new((orr_message_header){ORR_MESSAGE_JOB, .position = self->issued, .point = slot.point,
                                             .until = self->until, .pilot = aggregator->pilot});
    orr_message_header *job = &message->header;
    job->run = slot.ordinal + (aggregator->pilot ? 0 : self->design->facts.first_run);
    job->warmup = aggregator->pilot ? 0 : orr_experiment_warmup(self->experiment, slot.point);
    job->block_start = job->run + slot.left - slot.length;
    job->block_length = slot.length;
    uint64_t extent = choose_extent(self, slot, job);
    job->lanes = choose_lanes(self, slot.point, (extent + slot.length - 1) / slot.length);
    uint64_t wanted = choose_teams(self, job->lanes) * job->lanes, most = MIN(wanted, extent);
    const orr_outcome *first = orr_aggregator_pending(aggregator, self->issued);
    job->continues = first && (first->fresh || self->sink->continues);
    for (; job->count < most; job->count++) {
        const orr_outcome *saved = orr_aggregator_pending(aggregator, self->issued + job->count);
        if (!are_alike(first, saved) || (saved && job->count && !has_room(message, saved)))
            break;
        if (saved)
            orr_pack_state(&message->body, &orr_outcome_layout, saved);
    }
    return message;
}

/* The least loaded rank that has room, or rank_count. Long jobs do not queue where no other rank can take
 * them. */
static unsigned choose_rank(const collector *self) {
    bool queues = self->rank_count == 1 || self->run_seconds < JOB_SECONDS;
    unsigned best = self->rank_count;
    double least = queues ? JOBS_PER_THREAD : 1;
    for (unsigned rank = 0; rank < self->rank_count; rank++) {
        double load = (double)self->load[rank] / self->threads[rank];
        if (load < least) {
            least = load;
            best = rank;
        }
    }
    return best;
}

/* Such a run has ended, or came to `until` before a checkpoint. */
static bool has_arrived(const collector *self, uint64_t position) {
    const orr_outcome *outcome = orr_aggregator_pending(self->aggregator, position);
    return position < self->aggregator->totals.position ||
           (outcome && (!outcome->state.length || (outcome->fresh && !outcome->cut)));
}

static void hand_out(collector *self) {
    while (!self->halted && !self->pausing && !self->error &&
           (self->issued < orr_aggregator_end(self->aggregator, self->design) ||
            orr_aggregator_extend(self->aggregator, self->design))) {
        if (has_arrived(self, self->issued)) {
            self->progress++;
            take_output(self, orr_message_new((orr_message_header){ORR_MESSAGE_OUTPUT,
                                                                   .position = self->issued++, .count = 1}));
            continue;
        }
        unsigned rank = choose_rank(self);
        if (rank == self->rank_count ||
            self->issued - self->head > self->largest_job * self->thread_count * LEAD_PER_THREAD)
            return;
        orr_message *job = next_job(self);
        self->issued += job->header.count;
        self->largest_job = MAX(self->largest_job, job->header.count);
        self->load[rank]++;
        self->jobs++;
        post(self, rank, job);
    }
}

/* The clock. */

/* Starts on the runs that have not arrived. Checkpoints leave the runs twice the time that the last one
 * took, so that they get on however slow saving and loading are. */
static void begin_pass(collector *self, int64_t lost) {
    const orr_sink *sink = self->sink;
    bool saves = sink->checkpoint && sink->checkpoint_every > 0 && !self->aggregator->pilot;
    int64_t length = MAX((int64_t)fmin(sink->checkpoint_every * G_USEC_PER_SEC, 1e18), 2 * lost);
    self->next_checkpoint = saves ? g_get_monotonic_time() + length : INT64_MAX;
    self->head = self->issued = self->aggregator->totals.position;
    self->progress = (double)self->head;
}

/* No run is in flight, so the sink has exactly the output that the snapshot is past. */
static void take_checkpoint(collector *self) {
    if (!self->aggregator->spent && orr_experiment_take_bookmark(self->experiment, self->sink, &self->error))
        orr_experiment_save(self->experiment, self->sink->checkpoint, &self->error);
    self->pausing = false;
    tell_all(self, ORR_MESSAGE_PROCEED);
    begin_pass(self, g_get_monotonic_time() - self->next_checkpoint);
}

static void report(collector *self) {
    double total = (double)orr_aggregator_end(self->aggregator, self->design);
    bool endless = isinf(fmin(self->until, self->design->facts.model->facts.duration)) && total < 2;
    self->sink->progress(self->sink->data,
                         endless || self->aggregator->pilot ? NAN : fmin(self->progress / total, 1));
    tell_all(self, ORR_MESSAGE_REPORT);
}

static void keep_time(collector *self) {
    const orr_sink *sink = self->sink;
    int64_t now = g_get_monotonic_time();
    if (!self->halted && sink->cancel && __atomic_load_n(sink->cancel, __ATOMIC_RELAXED)) {
        self->halted = true;
        tell_all(self, ORR_MESSAGE_HALT);
    }
    if (sink->progress && now >= self->next_report) {
        self->next_report = now + REPORT_MICROSECONDS;
        report(self);
    }
    if (!self->pausing && now >= self->next_checkpoint) {
        self->pausing = true;
        tell_all(self, ORR_MESSAGE_PAUSE);
    }
    if (self->pausing && !self->jobs && !self->halted)
        take_checkpoint(self);
}

static orr_message *await_reply(collector *self) {
    if (!self->ranks)
        return orr_mailbox_take(&self->pool->replies, TICK_MICROSECONDS);
    orr_message *remote = orr_ranks_take(self->ranks);
    if (remote)
        take_reply(self, remote);
    return self->error ? NULL
                       : orr_mailbox_take(&self->pool->replies, remote ? 0 : ORR_RANKS_POLL_MICROSECONDS);
}

static orr_experiment_status status_of(const collector *self) {
    const orr_aggregator *aggregator = self->aggregator;
    if (self->error)
        return ORR_EXPERIMENT_ERROR;
    bool merged = aggregator->totals.position == orr_aggregator_end(aggregator, self->design);
    if (self->halted && (!merged || self->design->goals.length || aggregator->pilot))
        return ORR_EXPERIMENT_CANCELLED;
    return merged && !aggregator->spent ? ORR_EXPERIMENT_FINISHED : ORR_EXPERIMENT_PAUSED;
}

orr_experiment_status orr_collect(orr_experiment *experiment, orr_aggregator *aggregator, double until,
                                  orr_thread_pool *pool, orr_ranks *ranks, GError **error) {
    g_autoptr(orr_reorder_buffer) buffer = orr_reorder_buffer_new(experiment->options.spool);
    collector self = {experiment,
                      &experiment->design,
                      pool->sink,
                      aggregator,
                      pool,
                      ranks,
                      buffer,
                      until,
                      .threads = &pool->size,
                      .rank_count = 1,
                      .run_seconds = INFINITY};
    orr_aggregator_age(aggregator);
    begin_pass(&self, 0);
    self.next_report = g_get_monotonic_time() + REPORT_MICROSECONDS;
    if (ranks)
        self.threads = orr_ranks_threads(ranks, &self.rank_count);
    for (unsigned rank = 0; rank < self.rank_count; rank++)
        self.thread_count += self.threads[rank];
    self.load = g_new0(unsigned, self.rank_count);

    while (!self.error) {
        keep_time(&self);
        hand_out(&self);
        if (!self.jobs || self.error)
            break;
        orr_message *reply = await_reply(&self);
        if (reply)
            take_reply(&self, reply);
    }
    g_free(self.load);
    orr_experiment_status status = status_of(&self);
    if (self.error)
        g_propagate_error(error, self.error);
    return status;
}
