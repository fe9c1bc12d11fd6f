#pragma once

#include "environments/experiment/aggregator.h"
#include "environments/experiment/ranks.h"

/* The quantiles, their intervals and the automatic histogram that are worked out from a request's pooled
 * details. */
typedef struct {
    double *quantiles;
    orr_ends *intervals;
    orr_histogram automatic;
} orr_digest;

struct orr_experiment {
    orr_experiment_options options;
    orr_design design;
    orr_aggregator aggregator;
    /* What the public calls read. */
    /* These are the aggregator's totals, or `preview` while runs are pending. */
    const orr_totals *shown;
    orr_totals preview;
    orr_summary summary;
    const char *failures[ORR_MAX_LISTED_FAILURES + 1];
    GError *causes;
    orr_run_record *firsts; /* Each is filled in when it is asked for. */
    orr_digest *digests;    /* by request */
    GVariant *bookmark;     /* or NULL */
    bool running;
};

/* Makes an experiment as orr_experiment_new() does, but takes the names that orr_design_init() does, and
 * leaves its aggregator to be fitted. */
orr_experiment *orr_experiment_plan(orr_model *model, const orr_experiment_options *options,
                                    const char *const *results, const char *const *drawn, GError **error);
/* Brings what the public calls read up to date. */
void orr_experiment_show(orr_experiment *experiment);
/* Asks the sink for its bookmark, if it gives any. */
bool orr_experiment_take_bookmark(orr_experiment *experiment, const orr_sink *sink, GError **error);
double orr_experiment_warmup(const orr_experiment *experiment, size_t point);

/* Hands out the aggregator's runs and gives it their outcomes, until all are at `until` or the sink cancels.
 * The aggregator is the experiment's own or that of its pilot runs. `ranks` may be NULL. */
orr_experiment_status orr_collect(orr_experiment *experiment, orr_aggregator *aggregator, double until,
                                  orr_thread_pool *pool, orr_ranks *ranks, GError **error);
