/* Gathers what an experiment gives into matrices, which NumPy can use where they lie. */
#pragma once

#include "common/results.h"

#include <orrery/expect.h>

/* Each row starts with its point and its run. A text is its position in the gathering's `words`. */
typedef struct {
    double *values;
    size_t rows, width, capacity;
} py_matrix;

typedef struct {
    bool wants_runs, wants_series, wants_events, wants_records;
    bool traces_all; /* as --trace does */
    /* Another thread may set the first and read the second. */
    volatile int cancel;
    volatile double fraction;

    const orr_experiment_facts *facts;
    py_matrix runs;   /* noise key, status, failure, time, the drawn values, and each result's statistics */
    py_matrix series; /* the time, and each series */
    py_matrix events; /* the columns of events.csv from the time on */
    py_matrix *records;
    size_t record_count;
    GPtrArray *words;
    GHashTable *positions;
} py_gathering;

py_gathering *py_gathering_new(void);
void py_gathering_free(py_gathering *gathering);

orr_experiment_status py_gather(py_gathering *gathering, orr_experiment *experiment, double until,
                                GError **error);

typedef struct {
    char *folder, *title, **assignments;
    bool with_series, replaces;
} py_files;

/* Writes what --out does, and gathers nothing. */
orr_experiment_status py_write(py_gathering *gathering, orr_experiment *experiment, double until,
                               const py_files *files, GError **error);

/* For each result and then each point, the value and the margin of each of cli_shown_statistics. */
void py_estimates(const cli_results *results, orr_baseline baseline, double *values);
/* For each point, the number that each swept name has. */
void py_settings(const orr_experiment *experiment, double *values);
void py_statuses(const orr_plant *plant, uint32_t lanes, uint8_t *statuses);
/* The table that the command prints. Use g_free(). */
char *py_table(const cli_results *results);
