/* Experiments: many runs of a model, over threads and MPI ranks, by its `runs`, `sweep`, `warmup`,
 * `batches` and `precision`. No result depends on the threads, the ranks or the grouping into lanes.
 *
 * Runs are merged and reported in run order: each sweep point in turn for a block of runs (up to 1,024),
 * then each for the next block. */
#pragma once

#include <orrery/events.h>
#include <orrery/record.h>
#include <orrery/snapshot.h>

G_BEGIN_DECLS

typedef struct orr_experiment orr_experiment;

/* All zeroes does what the model says, on every core. */
typedef struct {
    /* What to run. A restored experiment keeps what it was saved with. */
    bool has_seed; /* `seed` replaces the model's */
    uint64_t seed;
    uint64_t runs; /* at each point; replaces the model's `runs` and `precision` */
    bool has_run;  /* replays `run` alone, at each point */
    uint64_t run;
    /* How. */
    unsigned threads; /* on each rank */
    unsigned lanes;   /* the most runs that share a lane engine */
    orr_kernel kernel;
    bool alone;           /* stays on this rank */
    bool discard_paused;  /* keeps no state of runs paused at `until`, so they cannot go on or be saved */
    const orr_code *code; /* C code that paused runs refer to; it must outlive the experiment */
    const char *spool;    /* the folder for output that is waiting its turn; by default the temporary one */
    bool keeps_end; /* keeps the final state of a lone run, so that its snapshot can be continued or handed
                       over */
    /* Each sweep point gets a model of its own, even where many could share one. A restored experiment keeps
     * what it was saved with. */
    bool separate_points;
} orr_experiment_options;

/* `options` may be NULL. This compiles the sweep's models, and runs nothing. */
ORR_API orr_experiment *orr_experiment_new(orr_model *model, const orr_experiment_options *options,
                                           GError **error);
/* The same from a raw description. The values that its sweep replaces need not make a model. */
ORR_API orr_experiment *orr_experiment_compile(const orr_spec *source, const orr_experiment_options *options,
                                               GError **error);
/* Replaces the sweep of a raw description by a copy of a matrix, which has a row for each point and a column
 * for each name. The names are those that orr_scenario_set() takes. */
ORR_API void orr_sweep_set_points(orr_spec *source, const char *const *names, size_t name_count,
                                  const double *values, size_t point_count);
ORR_API void orr_experiment_free(orr_experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_experiment, orr_experiment_free)

/* Saves results and paused runs, replacing `path` atomically and durably. */
ORR_API bool orr_experiment_save(const orr_experiment *experiment, const char *path, GError **error);
ORR_API orr_experiment *orr_experiment_restore(const char *path, const orr_experiment_options *options,
                                               GError **error);

/* This process's MPI rank, or 0. Under a launcher it starts MPI, unless the host has. Every rank makes the
 * same calls with the same sink; only rank 0 is sent output, has results, and should save. */
ORR_API int orr_experiment_rank(void);

/* Known before it runs. The names are those of all points together; where a point lacks one, its values
 * are NaN. */
typedef struct {
    orr_model *model; /* of the first point */
    uint64_t seed;
    uint64_t first_run, runs, most_runs; /* at each point; `precision` may go on to `most_runs` */
    size_t point_count;                  /* 1 without a sweep */
    size_t swept_count;
    const char *const *swept;
    size_t series_count; /* a row is the time and then these */
    const char *const *series;
    size_t result_count;
    const char *const *results;
    size_t drawn_count;
    const char *const *drawn;
    double rows; /* of all `runs` at all points if none ends early; NaN if there is no telling */
    size_t record_count;
    const orr_record_table *records;
} orr_experiment_facts;

ORR_API const orr_experiment_facts *orr_experiment_facts_of(const orr_experiment *experiment);
/* The value of a swept parameter at a point, as it was written; "" if a listed point leaves it out. */
ORR_API const char *orr_experiment_setting(const orr_experiment *experiment, size_t point, size_t swept);
/* The number that this spells, or NaN if it is something else. */
ORR_API double orr_experiment_setting_value(const orr_experiment *experiment, size_t point, size_t swept);

/* Output. What a callback is given lasts until it returns. */

typedef struct {
    size_t point;
    uint64_t run;
    size_t count, width; /* a row is the time, and then each series or each field of a record */
    const double *values;
} orr_rows;

typedef struct {
    size_t point;
    uint64_t run, noise_key;
    orr_run_status status;
    double time;
    orr_work work;
    const double *drawn;        /* one for each of the facts' `drawn` */
    const orr_figures *figures; /* one for each of the facts' `results` */
    const char *failure;        /* the cause, or NULL */
} orr_run_record;

/* Every member is optional. Nothing is recorded or traced unless it has a callback. */
typedef struct {
    void *data;
    /* On the calling thread, in run order. A checkpoint is a pause, after which that order starts again with
     * the runs that go on. `text` is what the matching formatter appended. Returning false ends the
     * experiment with that error. */
    bool (*rows)(void *data, const orr_rows *rows, const char *text, size_t length, GError **error);
    bool (*run)(void *data, const orr_run_record *record, const char *text, size_t length, GError **error);
    bool (*trace)(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error);
    uint64_t recorded_runs, traced_runs; /* how many runs of each point give rows, and a trace; 0 for all */
    /* On any thread of any rank, several at once. */
    void (*format_rows)(void *data, const orr_rows *rows, GString *text);
    void (*format_run)(void *data, const orr_run_record *record, GString *text);
    bool (*wants_trace)(void *data, size_t point, uint64_t run, const orr_trace *trace);

    /* On the calling thread, about ten times a second. `fraction` is NaN if there is no telling. */
    void (*progress)(void *data, double fraction);
    /* Once this is not 0 the runs in flight pause. A signal handler may set it. */
    const volatile int *cancel;
    /* Every so many seconds of wall time the runs pause, are saved there, and go on. */
    const char *checkpoint;
    double checkpoint_every;
    /* On the calling thread, before each checkpoint and at the end, when the sink has all the output so far.
     * It should make that durable, and give a value that says how far it is, which may be floating. NULL is
     * an error. */
    GVariant *(*bookmark)(void *data, GError **error);
    bool continues; /* it has the earlier output of paused runs, so their traces need not restate holdings */

    /* As `rows` and `format_rows`, for every run's rows of one of the facts' `records`. */
    bool (*records)(void *data, size_t table, const orr_rows *rows, const char *text, size_t length,
                    GError **error);
    void (*format_records)(void *data, size_t table, const orr_rows *rows, GString *text);
    bool first_point_only; /* where `recorded_runs` or `traced_runs` is not 0, later points give none */
    /* Once one of these is not 0, this rank's runs soon stop making rows, or traces. Any thread may set it.
     */
    const volatile int *enough_rows, *enough_traces;
} orr_sink;

/* The latest that a sink gave, which a snapshot keeps; or NULL. It lasts until the experiment runs again. */
ORR_API GVariant *orr_experiment_bookmark(const orr_experiment *experiment);
/* For a sink's callbacks: the place in run order of a run that they are given, and how many runs at the start
 * of that order have ended. */
ORR_API uint64_t orr_experiment_position(const orr_experiment *experiment, size_t point, uint64_t run);
ORR_API uint64_t orr_experiment_ended(const orr_experiment *experiment);

typedef enum {
    ORR_EXPERIMENT_ERROR,    /* it could not go on; a failed run is not this, but is listed in the summary */
    ORR_EXPERIMENT_FINISHED, /* every run has ended */
    ORR_EXPERIMENT_PAUSED,   /* at `until`; results include the paused runs, as they stand */
    ORR_EXPERIMENT_CANCELLED /* results are of the runs that had ended */
} orr_experiment_status;

/* Runs each run to `until` (INFINITY for its end), or on from where it paused. `sink` may be NULL. A
 * plant or continuous variables with no `duration` and no processes need a finite `until`. */
ORR_API orr_experiment_status orr_experiment_run(orr_experiment *experiment, double until,
                                                 const orr_sink *sink, GError **error);

/* Results. They last until the experiment runs again. */

enum { ORR_MAX_LISTED_FAILURES = 100 };

typedef struct {
    uint64_t planned, counted, failed; /* runs, over all points; the rest are unfinished */
    /* For the first failed runs: "run 3 (gain = 1.5) failed: cause". Ended by NULL. */
    const char *const *failures;
    const GError *causes; /* the first few that differ, each as a problem at its place; or NULL */
    orr_work work;        /* `events`, `steps` and `ode_steps` of all runs; the rest of the first */
    double warmup;        /* the time at which statistics restarted */
    bool unsettled;       /* `warmup: auto` found the runs too short for some result's steady state */
    bool imprecise;       /* `precision` has not been reached */
    const char *blocked;  /* who was left waiting, if the first run ran dry; or NULL */
    uint64_t early;       /* counted runs that ended before the warm-up, and so have only `final` figures */
    const char *not_a_number; /* the first run, and operator or equation, that made NaN; or NULL */
    uint64_t deadlocked;      /* counted runs that ended with processes waiting for each other's holdings */
    const char *deadlock;     /* the first such run, and who holds what; or NULL */
} orr_summary;

ORR_API const orr_summary *orr_experiment_summary(const orr_experiment *experiment);
/* The first run of a point, even if it failed or is paused; NULL if it has not started. */
ORR_API const orr_run_record *orr_experiment_first(const orr_experiment *experiment, size_t point);
/* The index of a name in the facts' `results`, or result_count for none. The calls below read that, and any
 * other index that is out of range, as a result with no observations. */
ORR_API size_t orr_experiment_find(const orr_experiment *experiment, const char *name);

/* Each of these has one observation for each run or batch. */

ORR_API orr_figures orr_experiment_across(const orr_experiment *experiment, size_t point, size_t result,
                                          orr_statistic statistic);
typedef enum { ORR_FIRST_POINT, ORR_PREVIOUS_POINT, ORR_NO_BASELINE } orr_baseline;
/* A point less its baseline, paired run by run. */
ORR_API orr_figures orr_experiment_difference(const orr_experiment *experiment, size_t point,
                                              orr_baseline baseline, size_t result, orr_statistic statistic);
/* Half the width of the 95 % interval for the mean of a difference, or with ORR_NO_BASELINE of the point
 * itself. Unlike orr_figures_ci95(), it allows for runs that share a key, and after `warmup: auto` for the
 * bias of ORR_MEAN. That is NaN if the runs are too short. */
ORR_API double orr_experiment_ci95(const orr_experiment *experiment, size_t point, orr_baseline baseline,
                                   size_t result, orr_statistic statistic);
/* Whether, after `warmup: auto`, the runs are too short to show the result's steady state, or it has none. */
ORR_API bool orr_experiment_is_too_short(const orr_experiment *experiment, size_t point, size_t result);
/* The means of the `batches` of a point's first run, and half the width of their 95 % interval. That allows
 * for their correlation, and is NaN if the run is too short. */
ORR_API double orr_experiment_batches_ci95(const orr_experiment *experiment, size_t point, size_t result);
ORR_API orr_figures orr_experiment_batches(const orr_experiment *experiment, size_t point, size_t result);

/* What the model's `statistics` asked of a result, over all the counted runs of a point. */
typedef struct {
    size_t quantile_count;
    const double *probabilities, *quantiles;
    const orr_histogram *histogram; /* with the bins asked for, or else automatic ones; or NULL */
    size_t history_count;
    const double *history; /* pairs of time and value, in the first run */
    /* The 95 % interval of each quantile. Both ends are NaN if there is none, as for a single run, and an end
     * is infinite if the runs have seen too little beyond it. */
    const orr_ends *intervals;
} orr_details;

ORR_API orr_details orr_experiment_details(const orr_experiment *experiment, size_t point, size_t result);

G_END_DECLS
