/* An experiment's results: totals merged strictly in run order, and the runs that are waiting their turn
 * behind one that is paused. */
#pragma once

#include "environments/experiment/drift.h"

enum { ORR_BASELINES = ORR_NO_BASELINE };

static inline double orr_figures_at(const orr_figures *figures, orr_statistic statistic) {
    return (double[]){figures->final,    figures->count, figures->mean,
                      figures->variance, figures->min,   figures->max}[statistic];
}

/* Of one result. Accumulators are by point, then statistic. */
typedef struct {
    ORR_ARRAY(orr_observed) across;
    ORR_ARRAY(orr_observed) differences; /* by point, then baseline, then statistic */
    ORR_ARRAY(orr_mark) groups;          /* for each of `across`, then each of `differences`; see groups.h */
    ORR_ARRAY(orr_mark) noise_groups;    /* likewise */
    ORR_ARRAY(orr_drift) drifts;         /* by point, with `warmup: auto` */
    ORR_ARRAY(orr_figures) baselines;    /* by the run's place in its block, then baseline */
} orr_ledger_column;

typedef struct {
    orr_array run, text; /* "run 3 (gain = 1.5)", and the whole of the summary's line */
    orr_cause cause;
} orr_failure;

typedef struct {
    uint64_t position; /* of the next run to be merged */
    uint64_t counted, failed, early;
    orr_work work;
    ORR_ARRAY(orr_ledger_column) columns;
    ORR_ARRAY(uint64_t) baseline_runs; /* whose figures each baseline holds: 1 + run * points + point */
    ORR_ARRAY(uint64_t) group_owners;
    ORR_ARRAY(orr_outcome) firsts; /* of each point; one that has not started is `cut` at a NaN time */
    ORR_ARRAY(orr_failure) failures;
    orr_array not_a_number;    /* text: as in the summary */
    ORR_ARRAY(orr_kept) pools; /* by request */
} orr_totals;

typedef struct {
    /* The runs of each point that are now to be done, counted from the first. `precision` adds rounds. */
    uint64_t round_start, round_end;
    double warmup;     /* what `auto` found; NaN until then */
    uint8_t unsettled; /* the pilots would need a warm-up of more than their duration */
    orr_totals totals;
    /* Not in the layout. */
    GTree *pending; /* position -> orr_outcome */
    bool pilot;
    bool spent; /* paused runs have been merged for good */
} orr_ledger;

extern const orr_layout orr_totals_layout, orr_ledger_layout;

/* Where a position is. `left` is how many runs of that point follow in a row, itself included. */
typedef struct {
    uint32_t point;
    uint64_t ordinal, left;
} orr_ledger_slot;

void orr_ledger_init(orr_ledger *ledger, uint64_t runs);
/* Sizes the totals, new or loaded, for the study. */
bool orr_ledger_fit(orr_ledger *ledger, const orr_study *study, GError **error);
void orr_ledger_clear(orr_ledger *ledger);
/* The position past the present round. */
uint64_t orr_ledger_end(const orr_ledger *ledger, const orr_study *study);
orr_ledger_slot orr_ledger_locate(const orr_ledger *ledger, const orr_study *study, uint64_t position);
/* The reverse, for a run of the present round. */
uint64_t orr_ledger_position(const orr_ledger *ledger, const orr_study *study, size_t point,
                             uint64_t ordinal);
/* Makes no outcome `fresh`. */
void orr_ledger_age(orr_ledger *ledger);
const orr_outcome *orr_ledger_pending(const orr_ledger *ledger, uint64_t position);
/* Merges the outcome if its turn has come and it is final, or else keeps a copy. */
void orr_ledger_enter(orr_ledger *ledger, const orr_study *study, const orr_outcome *outcome);
/* Makes `totals` those of every run so far, pending ones included. */
void orr_ledger_preview(const orr_ledger *ledger, const orr_study *study, orr_totals *totals);

/* Of indices that are in range. */
orr_figures orr_totals_figures(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                               orr_statistic statistic);
double orr_totals_ci95(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                       orr_statistic statistic);
bool orr_totals_are_too_short(const orr_totals *totals, size_t point, size_t result);

/* By what factor the runs must grow to reach `precision`: at most 1 if it is reached. */
double orr_totals_shortfall(const orr_totals *totals, const orr_study *study);
/* Opens another round if the last is merged and `precision` asks for more. */
bool orr_ledger_extend(orr_ledger *ledger, const orr_study *study);
/* Sets the warm-up from the totals of pilot runs. */
void orr_ledger_cut_warmup(orr_ledger *ledger, const orr_study *study, const orr_totals *pilots);
