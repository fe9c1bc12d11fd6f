/* A thread that takes jobs, and runs each as a series of teams. */
#include "environments/experiment/recorder.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/saved_run.h"
#include "environments/start/start.h"
#include <errno.h>

struct orr_worker {
    orr_thread_pool *pool;
    pthread_t thread;
    orr_recorder recorder;
    orr_message_header job;
    orr_team *team; /* The team is reused while jobs are alike. */
    ORR_ARRAY(orr_run_keys) keys;
    uint32_t count; /* This many of the team's lanes have runs. */
    double share;   /* This share of their progress has been reported. */
    int requests;   /* a bit for each orr_message_kind; set by other threads */
    int halted;     /* whether those include one of HALTING */
};

enum {
    ENDING = 1 << ORR_MESSAGE_END,
    HALTING = 1 << ORR_MESSAGE_HALT | ENDING,
    PAUSING = 1 << ORR_MESSAGE_PAUSE | HALTING
};

static int requests_of(orr_worker *worker) {
    return __atomic_load_n(&worker->requests, __ATOMIC_RELAXED);
}

void orr_worker_interrupt(orr_worker *worker, orr_message_kind request) {
    if (request == ORR_MESSAGE_PROCEED)
        __atomic_fetch_and(&worker->requests, HALTING, __ATOMIC_RELAXED);
    else
        __atomic_fetch_or(&worker->requests, 1 << request, __ATOMIC_RELAXED);
    if (1 << request & HALTING)
        g_atomic_int_set(&worker->halted, true);
}

/* The other points of the job have the same model and keys. */
static const orr_sweep_point *point_of(const orr_worker *worker) {
    return &worker->pool->design->points[worker->job.point];
}

static orr_outcome *outcome_of(orr_worker *worker, uint32_t lane) {
    return &worker->recorder.tracks.at[lane].outcome;
}

static bool take_job(orr_worker *worker, const orr_message_header *job, GError **error) {
    orr_message_header last = worker->job;
    worker->job = *job;
    orr_recorder_begin(&worker->recorder, job);
    if (worker->team && worker->team->model == point_of(worker)->model && last.lanes == job->lanes &&
        last.pilot == job->pilot && last.recorded == job->recorded)
        return true;
    const orr_thread_pool *pool = worker->pool;
    orr_model *model = point_of(worker)->model;
    double ticks = model->facts.dt > 0 ? fmin(job->until, model->facts.duration) / model->facts.dt : 0;
    uint64_t runs = pool->design->facts.runs * (point_of(worker)->alike_end - point_of(worker)->leader);
    orr_team_options options = {
        .kernel = pool->options->kernel,
        .lane_ticks = isfinite(ticks) ? ticks * (double)runs : 0,
        .warmup = job->warmup,
        .row = job->recorded ? orr_recorder_row : NULL,
        .starting = orr_recorder_starting,
        .data = &worker->recorder,
        .steered = point_of(worker)->endless,
        .cancel = &worker->requests,
        .halt = &worker->halted,
    };
    g_clear_pointer(&worker->team, orr_team_free);
    worker->team = orr_team_new(model, job->lanes, &options, error);
    orr_array_resize(&worker->keys, job->lanes);
    return worker->team;
}

/* Pilot runs have seeds of their own: a cut chosen on the runs that it then trims would bias them.
 * Returns false if it was halted, which leaves the runs as if they had never been started. */
static bool start_runs(orr_worker *worker, uint64_t done) {
    const orr_message_header *job = &worker->job;
    const orr_sweep_point *point = point_of(worker);
    const orr_sweep *sweep = &worker->pool->design->sweep;
    for (uint32_t lane = 0; lane < worker->count; lane++) {
        orr_outcome *outcome = outcome_of(worker, lane);
        outcome->position = job->position + done + lane;
        uint64_t within = job->run - job->block_start + done + lane;
        outcome->run = job->block_start + within % job->block_length;
        outcome->point = job->point + (uint32_t)(within / job->block_length);
        outcome->subtotals.length = 0;
        outcome->sliced = true;
        worker->keys.at[lane] =
            job->pilot ? orr_run_keys_of(point->model, orr_random_derive(point->seed, outcome->run), 0)
                       : orr_run_keys_of(point->model, point->seed, outcome->run);
        if (point->model->swept_count)
            worker->keys.at[lane].swept = &sweep->values[orr_sweep_index(sweep, outcome->point, 0)];
    }
    orr_team_start(worker->team, worker->keys.at, worker->count);
    bool halted = g_atomic_int_get(&worker->halted);
    for (uint32_t lane = 0; halted && lane < worker->count; lane++)
        worker->recorder.tracks.at[lane].entries.length = 0;
    return !halted;
}

static bool load_runs(orr_worker *worker, char **cursor, GError **error) {
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (uint32_t lane = 0; lane < worker->count; lane++) {
        orr_outcome *saved = orr_unpack_state(cursor, &orr_outcome_layout);
        g_ptr_array_add(states, orr_outcome_state(saved));
        saved->state.length = 0;
        orr_state_copy(&orr_outcome_layout, outcome_of(worker, lane), saved);
    }
    return orr_team_load(worker->team, (GVariant *const *)states->pdata, worker->count,
                         worker->pool->options->code, error);
}

static bool is_paused(const orr_run *run) {
    return orr_run_status_of(run) == ORR_RUN_PAUSED;
}

/* The time of the runs that have not ended, or NaN if all have. */
static double team_time(const orr_worker *worker) {
    for (uint32_t lane = 0; lane < worker->count; lane++)
        if (is_paused(orr_team_run(worker->team, lane)))
            return orr_run_time(orr_team_run(worker->team, lane));
    return NAN;
}

static void read_run(orr_worker *worker, uint32_t lane, bool cut) {
    const orr_design *design = worker->pool->design;
    orr_run *run = orr_team_run(worker->team, lane);
    orr_outcome *outcome = outcome_of(worker, lane);
    orr_outcome_read(outcome, design, run, outcome->run == design->facts.first_run && !worker->job.pilot);
    g_autofree char *not_a_number =
        point_of(worker)->domain_check && !is_paused(run) && outcome->status != ORR_RUN_FAILED
            ? orr_domain_check_run(point_of(worker)->domain_check, run,
                                   outcome->early ? 0 : worker->job.warmup)
            : NULL;
    orr_text_set(&outcome->not_a_number, not_a_number);
    outcome->cut = cut && is_paused(run);
    outcome->state.length = outcome->end.length = 0;
    bool keeps_end = worker->pool->options->keeps_end &&
                     design->facts.most_runs * design->facts.point_count == 1 && !is_paused(run) &&
                     outcome->status != ORR_RUN_FAILED && !worker->job.pilot;
    bool goes_on = is_paused(run) && !worker->job.pilot && (cut || !worker->pool->options->discard_paused);
    g_autoptr(GError) error = NULL;
    if ((goes_on || keeps_end) &&
        !orr_outcome_save_run(goes_on ? &outcome->state : &outcome->end, run, &error))
        orr_thread_pool_reply_error(worker->pool, error);
}

static void note_progress(orr_worker *worker, double share) {
    worker->recorder.progress += (share - worker->share) * worker->count;
    worker->share = share;
}

static void report(orr_worker *worker) {
    double share = team_time(worker) / fmin(worker->job.until, point_of(worker)->model->facts.duration);
    if (share > 0)
        note_progress(worker, MIN(share, 1));
    orr_recorder_send(&worker->recorder, (orr_message_header){ORR_MESSAGE_PROGRESS}, NULL);
}

/* Answers requests on the way. Returns false if it was told to pause. */
static bool advance(orr_worker *worker, double until) {
    for (;;) {
        orr_team_advance(worker->team, until);
        if (!requests_of(worker) || isnan(team_time(worker)))
            return true;
        if (__atomic_fetch_and(&worker->requests, PAUSING, __ATOMIC_RELAXED) & PAUSING)
            return false;
        orr_recorder_relieve(&worker->recorder, worker->team);
        report(worker);
    }
}

/* Gives the time at which the lane's present slice ends, or infinity if it has no slices. */
static double slice_end(orr_worker *worker, uint32_t lane) {
    const orr_design *design = worker->pool->design;
    const orr_sweep_point *point = point_of(worker);
    const orr_outcome *outcome = outcome_of(worker, lane);
    bool batched = point->batches && outcome->run == design->facts.first_run;
    size_t slices = worker->job.pilot ? ORR_PILOT_SLICES
                    : batched         ? point->batches * orr_batch_slices(point, outcome->sliced)
                    : isnan(point->warmup) && outcome->sliced ? ORR_RUN_SLICES
                                                              : 0;
    size_t done =
        slices && design->facts.result_count ? orr_outcome_slices(outcome, design, 0).count : slices;
    double duration = point->model->facts.duration;
    return done < slices
               ? duration - (duration - worker->job.warmup) * (double)(slices - done - 1) / (double)slices
               : INFINITY;
}

/* A run that has ended closes all its slices, even if the others pause first. */
static bool advance_by_slices(orr_worker *worker) {
    for (;;) {
        double stop = worker->job.until;
        for (uint32_t lane = 0; lane < worker->count; lane++)
            stop = fmin(stop, slice_end(worker, lane));
        bool arrived = advance(worker, stop);
        for (uint32_t lane = 0; lane < worker->count; lane++) {
            orr_run *run = orr_team_run(worker->team, lane);
            double reached = !is_paused(run) ? INFINITY : arrived ? stop : -INFINITY;
            while (slice_end(worker, lane) <= fmin(reached, G_MAXDOUBLE))
                orr_outcome_end_slice(outcome_of(worker, lane), worker->pool->design, run);
        }
        if (!arrived || stop >= worker->job.until || isnan(team_time(worker)))
            return arrived;
    }
}

static bool run_job(orr_worker *worker, orr_message *message, GError **error) {
    const orr_message_header *job = &message->header;
    char *saved = message->body.at;
    uint64_t done = 0;
    if (!take_job(worker, job, error))
        return false;
    int64_t began = g_get_monotonic_time();
    for (; done < job->count && !(requests_of(worker) & PAUSING); done += worker->count) {
        worker->count = (uint32_t)MIN(job->lanes, job->count - done);
        worker->share = 0;
        orr_recorder_relieve(&worker->recorder, worker->team);
        if (!saved && !start_runs(worker, done))
            break;
        if (saved && !load_runs(worker, &saved, error))
            return false;
        bool cut = !advance_by_slices(worker);
        if (requests_of(worker) & ENDING)
            return true;
        note_progress(worker, 1);
        for (uint32_t lane = 0; lane < worker->count; lane++) {
            read_run(worker, lane, cut);
            orr_recorder_complete(&worker->recorder, lane);
        }
    }
    orr_recorder_flush(&worker->recorder, job->count - done);
    double seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    orr_recorder_send(&worker->recorder,
                      (orr_message_header){ORR_MESSAGE_DONE, .count = job->count, .seconds = seconds}, NULL);
    return true;
}

static void *work(void *data) {
    orr_worker *worker = data;
    for (;;) {
        g_autoptr(orr_message) message = orr_mailbox_take(&worker->pool->jobs, -1);
        g_autoptr(GError) error = NULL;
        if (!message)
            break;
        if (!run_job(worker, message, &error))
            orr_thread_pool_reply_error(worker->pool, error);
    }
    g_clear_pointer(&worker->team, orr_team_free);
    orr_recorder_clear(&worker->recorder);
    g_free(worker->keys.at);
    return NULL;
}

orr_worker *orr_worker_start(orr_thread_pool *pool) {
    enum { CACHE_LINE = 128 }; /* Workers must not share a cache line. */
    orr_worker *worker = g_aligned_alloc0(1, (sizeof *worker / CACHE_LINE + 1) * CACHE_LINE, CACHE_LINE);
    worker->pool = worker->recorder.pool = pool;
    worker->recorder.worker = worker;
    int failure = pthread_create(&worker->thread, NULL, work, worker);
    if (failure) {
        g_clear_pointer(&worker, g_aligned_free);
        errno = failure;
    }
    return worker;
}

void orr_worker_join(orr_worker *worker) {
    pthread_join(worker->thread, NULL);
    g_aligned_free(worker);
}
