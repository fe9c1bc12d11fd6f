/* The aggregator merges the outcomes of an experiment's runs into totals, strictly in run order. It keeps
 * those that come behind a paused run until they can be merged. */
#pragma once

#include "environments/experiment/drift.h"
#include "environments/experiment/pool.h"

enum { ORR_BASELINES = ORR_NO_BASELINE };

/* The accumulators of one result, which are indexed by point and then by statistic. Where each point has a
 * single run there are none, as that run says it all. */
typedef struct {
    ORR_ARRAY(orr_observed) across;
    ORR_ARRAY(orr_observed) differences; /* by point, then baseline, then statistic */
    /* There are groups for each of `across`, and then for each of `differences`; see groups.h. */
    ORR_ARRAY(orr_subtotal) groups;
    /* These are the same, for runs that are grouped by their noise keys. */
    ORR_ARRAY(orr_subtotal) noise_groups;
    ORR_ARRAY(orr_drift) drifts;      /* by point, with `warmup: auto` */
    ORR_ARRAY(orr_figures) baselines; /* by the run's place in its block, then baseline */
} orr_result_totals;

typedef struct {
    orr_array run, text; /* "run 3 (gain = 1.5)", and the whole of the summary's line */
    orr_cause cause;
} orr_failure;

typedef struct {
    uint64_t position; /* This is the position of the next run to be merged. */
    uint64_t counted, failed, early, deadlocked;
    orr_work work;
    ORR_ARRAY(orr_result_totals) columns;
    ORR_ARRAY(uint64_t) baseline_runs; /* whose figures each baseline holds: 1 + run * points + point */
    ORR_ARRAY(uint64_t) group_owners;
    /* Each point has its first run here. One that has not started is `cut` at a NaN time. */
    ORR_ARRAY(orr_outcome) firsts;
    ORR_ARRAY(orr_failure) failures;
    orr_array not_a_number, deadlock; /* These are the texts that the summary gives. */
    ORR_ARRAY(orr_pool) pools;        /* by request */
    ORR_ARRAY(orr_findings) findings; /* by point, up to the last that has any */
} orr_totals;

typedef struct {
    /* The runs of each point that are now to be done, counted from the first. `precision` adds rounds. */
    uint64_t round_start, round_end;
    double warmup;     /* This is the warm-up that `auto` found, or NaN until then. */
    uint8_t unsettled; /* the pilots would need a warm-up of more than their duration */
    orr_totals totals;
    /* The remaining members are not saved. */
    GTree *pending; /* position -> orr_outcome */
    bool pilot;
    bool spent; /* paused runs have been merged for good */
} orr_aggregator;

extern const orr_layout orr_totals_layout, orr_aggregator_layout;

/* The point and the run that a position stands for. `left` is how many runs of that point follow in a row,
 * itself included, and `length` how many each point has in its block. */
typedef struct {
    uint32_t point;
    uint64_t ordinal, left, length;
} orr_run_index;

void orr_aggregator_init(orr_aggregator *aggregator, uint64_t runs);
/* Sizes the totals, new or loaded, for the design. */
bool orr_aggregator_fit(orr_aggregator *aggregator, const orr_design *design, GError **error);
void orr_aggregator_clear(orr_aggregator *aggregator);
/* The position past the present round. */
uint64_t orr_aggregator_end(const orr_aggregator *aggregator, const orr_design *design);
orr_run_index orr_aggregator_locate(const orr_aggregator *aggregator, const orr_design *design,
                                    uint64_t position);
/* Gives the position of a run of the present round, and 0 for one of an earlier round. */
uint64_t orr_aggregator_position(const orr_aggregator *aggregator, const orr_design *design, size_t point,
                                 uint64_t ordinal);
/* Makes no outcome `fresh`. */
void orr_aggregator_age(orr_aggregator *aggregator);
const orr_outcome *orr_aggregator_pending(const orr_aggregator *aggregator, uint64_t position);
/* Merges the outcome if its turn has come and it is final, or else keeps a copy. */
void orr_aggregator_add(orr_aggregator *aggregator, const orr_design *design, const orr_outcome *outcome);
/* Makes `totals` those of every run so far, pending ones included. */
void orr_aggregator_preview(const orr_aggregator *aggregator, const orr_design *design, orr_totals *totals);

/* In these three, the indices must be in range. */
orr_figures orr_totals_figures(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                               orr_statistic statistic);
double orr_totals_ci95(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                       orr_statistic statistic);
bool orr_totals_are_too_short(const orr_totals *totals, size_t point, size_t result);

/* By what factor the runs must grow to reach `precision`: at most 1 if it is reached. */
double orr_totals_shortfall(const orr_totals *totals, const orr_design *design);
/* Opens another round if the last is merged and `precision` asks for more. */
bool orr_aggregator_extend(orr_aggregator *aggregator, const orr_design *design);
/* Sets the warm-up from the totals of pilot runs. */
void orr_aggregator_cut_warmup(orr_aggregator *aggregator, const orr_design *design,
                               const orr_totals *pilots);
