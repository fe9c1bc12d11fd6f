/* All that an experiment keeps of one run. Results and drawn parameters are in the design's order. */
#pragma once

#include "environments/experiment/design.h"
#include "environments/runtime/checks.h"

/* A result's total: up to the end of a slice of time, or over a group of runs. */
typedef struct {
    double sum, weight;
} orr_subtotal;

extern const orr_layout orr_subtotal_layout;

/* A run's subtotals are taken at the ends of equal slices of the time after the warm-up. A pilot has
 * ORR_PILOT_SLICES, each run after `warmup: auto` has ORR_RUN_SLICES, and one with `batches` has at least
 * ORR_BATCH_SLICES. */
enum { ORR_PILOT_RUNS = 5, ORR_PILOT_SLICES = 200, ORR_RUN_SLICES = 16, ORR_BATCH_SLICES = 320 };

/* The subtotals of one result. */
typedef struct {
    const orr_subtotal *subtotals;
    size_t count, stride;
} orr_slices;

/* These give the total and the mean of the slices from `first` up to `end`. The mean is NaN if they are
 * empty. */
orr_subtotal orr_slices_total(orr_slices slices, size_t first, size_t end);
double orr_slices_mean(orr_slices slices, size_t first, size_t end);

/* The details that an entry of `statistics` keeps of one run, or pools over many. */
typedef struct {
    orr_sketch sketch;
    orr_histogram histogram;
    orr_numbers history; /* Only a point's first run has a history. */
} orr_run_details;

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
    uint8_t cut;    /* The run was paused short of where it was to go. */
    bool early;     /* it ended before the warm-up did */
    /* This is false only from a snapshot of format 1, which has a subtotal for each batch and no others. */
    bool sliced;
    double time;
    orr_work work;
    orr_numbers drawn;
    ORR_ARRAY(orr_figures) figures;
    /* This text says why the run failed, or who is blocked in a first run that has no events left. */
    orr_array note;
    orr_array not_a_number; /* This text names the first operator that made NaN from numbers. */
    orr_array
        deadlock; /* This text says who holds what, if the run ended with processes that wait in a circle. */
    orr_cause cause;                    /* This is the cause of a failure, with its place kept apart. */
    orr_array state;                    /* A paused run is kept here, as a serialised variant. */
    ORR_ARRAY(orr_subtotal) subtotals;  /* by slice, then result */
    ORR_ARRAY(orr_run_details) details; /* by the point's requests */
    orr_findings findings;
    /* The remaining members are not saved. */
    orr_array end; /* The final state of a lone run is kept here, with `keeps_end`. */
    bool fresh;    /* it is pending, and came since the experiment last began to run */
} orr_outcome;

extern const orr_layout orr_cause_layout, orr_run_details_layout, orr_outcome_layout;
extern const orr_figures orr_no_figures;

/* Reads a run into `outcome`, all but its position, point, state and subtotals. */
void orr_outcome_read(orr_outcome *outcome, const orr_design *design, orr_run *run, bool first);
/* Ends a slice, by adding the subtotal of each result. */
void orr_outcome_end_slice(orr_outcome *outcome, const orr_design *design, orr_run *run);
orr_slices orr_outcome_slices(const orr_outcome *outcome, const orr_design *design, size_t result);
/* How many slices make each batch of a point's first run. */
size_t orr_batch_slices(const orr_sweep_point *point, bool sliced);

/* Saves a run as an outcome's `state` or `end`. */
bool orr_outcome_save_run(orr_array *bytes, const orr_run *run, GError **error);
GVariant *orr_outcome_state(const orr_outcome *outcome);
/* Gives a loaded outcome the design's number of results and drawn parameters. */
void orr_outcome_fit(orr_outcome *outcome, const orr_design *design);
/* Gives a view of the outcome for the public interface. */
orr_run_record orr_outcome_record(const orr_outcome *outcome);

void orr_text_set(orr_array *text, const char *value);
/* Gives NULL if the text is empty, or was loaded without its end. */
const char *orr_text_get(const orr_array *text);
