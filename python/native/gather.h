/* Gathers what an experiment gives into matrices. */
#pragma once

#include <orrery/experiment.h>
#include <orrery/truth.h>

/* Each row starts with its point and its run. A text is its position in the gathering's `words`. */
typedef struct {
    double *values;
    size_t rows, width, capacity;
} py_matrix;

enum { PY_LEADING_COLUMNS = 2 };

/* What follows them in a row of the runs. After these come the drawn values, and each result's figures. */
typedef struct {
    uint64_t noise_key;
    double status, failure, time;
} py_run_columns;

/* The columns of events.csv from the time on, and then the process's handle. */
typedef struct {
    double time, kind, target, before, value, origin, actor, instance, unit, text, id, label, tick, duration;
    orr_process process;
} py_event_columns;

/* The timeline goes with the events. */
typedef enum { PY_RUNS, PY_SERIES, PY_EVENTS, PY_RECORDS, PY_TABLES } py_table;

/* These are of the figures of the first run, and of all runs. */
typedef struct {
    uint64_t first, all;
} py_checksums;

typedef struct {
    /* A table that is not lacking is gathered. One that is not also needed is given up, and so comes to be
     * lacking, once it is too large or slows the experiment. */
    volatile int lacks[PY_TABLES];
    bool needs[PY_TABLES];
    bool traces_all; /* as --trace does */
    /* The experiment is cancelled once there is all that the events, or the report, take from the runs. */
    bool for_events, for_report;
    bool is_repeat; /* The experiment has been run before, and gave the `expected` checksums. */
    py_checksums expected;
    /* Another thread may set the first and read the second. */
    volatile int cancel;
    volatile double fraction;

    const orr_experiment_facts *facts;
    py_matrix runs, series, events, timeline, *records;
    size_t record_count;
    GPtrArray *words;
    py_checksums checksums;

    GHashTable *positions;
    const orr_sink *sink;
    const orr_experiment *experiment;
    orr_activities *activities; /* of the run whose output is coming; NULL if it has had none */
    bool has_regimes, logs_changes;
    unsigned holdings;
    int64_t began;
    uint64_t nanoseconds[PY_TABLES]; /* This estimates what each table has cost. */
} py_gathering;

py_gathering *py_gathering_new(void);
void py_gathering_free(py_gathering *gathering);

/* Runs an experiment into any sink, with the gathering's progress, cancelling and checksums. Runs that are
 * not those expected are an error. */
orr_experiment_status py_run(py_gathering *gathering, orr_experiment *experiment, double until, orr_sink sink,
                             GError **error);
orr_experiment_status py_gather(py_gathering *gathering, orr_experiment *experiment, double until,
                                GError **error);

/* These give back what a row of the runs, or of the events, was made from. */
orr_run_record py_gathered_run(const py_gathering *gathering, const double *row);
orr_trace py_gathered_event(const py_gathering *gathering, const double *row);
