/* All that an experiment keeps of one run. Results and drawn parameters are in the study's order. */
#pragma once

#include "environments/experiment/study.h"
#include "environments/runtime/run.h"

/* A result's total: up to the end of a slice of time, or over a group of runs. */
typedef struct {
    double sum, weight;
} orr_mark;

extern const orr_layout orr_mark_layout;

/* Runs are marked at the ends of equal slices of the time after the warm-up: so many in a pilot, in each run
 * after `warmup: auto`, and at least in a run that has `batches`. */
enum { ORR_PILOT_RUNS = 5, ORR_PILOT_SLICES = 200, ORR_RUN_SLICES = 16, ORR_BATCH_SLICES = 320 };

/* The marks of one result. */
typedef struct {
    const orr_mark *marks;
    size_t count, stride;
} orr_slices;

/* Of the slices from `first` up to `end`. The mean is NaN if they have nothing. */
orr_mark orr_slices_total(orr_slices slices, size_t first, size_t end);
double orr_slices_mean(orr_slices slices, size_t first, size_t end);

/* What a request keeps of one run, or of many. */
typedef struct {
    orr_sketch sketch;
    orr_histogram histogram;
    orr_numbers history; /* of a point's first run */
} orr_kept;

/* An orr_problem that can be saved and sent. */
typedef struct {
    orr_array file, text;
    uint32_t line, column;
} orr_cause;

typedef struct {
    uint64_t position; /* in run order, over all points */
    uint64_t run, noise_key;
    uint32_t point;
    uint8_t status; /* an orr_run_status */
    uint8_t cut;    /* paused short of where it was to go */
    bool early;     /* it ended before the warm-up did */
    bool sliced; /* false only from a snapshot of format 1, which has a mark for each batch and no others */
    double time;
    orr_work work;
    orr_numbers drawn;
    ORR_ARRAY(orr_figures) figures;
    orr_array note;            /* text: why it failed, or who is blocked in a first run that is dry */
    orr_array not_a_number;    /* text: the first operator that made NaN from numbers */
    orr_cause cause;           /* of a failure, with its place apart */
    orr_array state;           /* of a paused run: a serialised variant */
    ORR_ARRAY(orr_mark) marks; /* by slice, then result */
    ORR_ARRAY(orr_kept) kept;  /* by the point's requests */
    /* Not in the layout. */
    bool fresh; /* it is pending, and came since the experiment last began to run */
} orr_outcome;

extern const orr_layout orr_cause_layout, orr_kept_layout, orr_outcome_layout;
extern const orr_figures orr_no_figures;

/* Reads a run into `outcome`, all but its position, point, state and marks. */
void orr_outcome_read(orr_outcome *outcome, const orr_study *study, orr_run *run, bool first);
/* Adds a slice. */
void orr_outcome_mark(orr_outcome *outcome, const orr_study *study, orr_run *run);
orr_slices orr_outcome_slices(const orr_outcome *outcome, const orr_study *study, size_t result);
/* How many slices make each batch of a point's first run. */
size_t orr_batch_slices(const orr_sweep_point *point, bool sliced);

bool orr_outcome_save_state(orr_outcome *outcome, const orr_run *run, GError **error);
GVariant *orr_outcome_state(const orr_outcome *outcome);
/* Gives a loaded outcome the study's number of results and drawn parameters. */
void orr_outcome_fit(orr_outcome *outcome, const orr_study *study);
/* A view of it for the public interface. */
orr_run_record orr_outcome_record(const orr_outcome *outcome);

void orr_text_set(orr_array *text, const char *value);
/* NULL if it is empty, or was loaded without its end. */
const char *orr_text_get(const orr_array *text);
