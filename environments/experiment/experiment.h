#pragma once

#include "environments/experiment/ledger.h"
#include "environments/experiment/ranks.h"

/* What is worked out from a request's pool. */
typedef struct {
    double *quantiles;
    orr_histogram automatic;
} orr_digest;

struct orr_experiment {
    orr_experiment_options options;
    orr_study study;
    orr_ledger ledger;
    /* What the public calls read. */
    const orr_totals *shown; /* the ledger's, or `preview` while runs are pending */
    orr_totals preview;
    orr_summary summary;
    const char *failures[ORR_MAX_LISTED_FAILURES + 1];
    GError *causes;
    orr_run_record *firsts;
    orr_digest *digests; /* by request */
    GVariant *bookmark;  /* or NULL */
    bool running;
};

/* As orr_experiment_new(), with the names of orr_study_init(), but its ledger is not yet fitted. */
orr_experiment *orr_experiment_plan(orr_model *model, const orr_experiment_options *options,
                                    const char *const *results, const char *const *drawn, GError **error);
/* Brings what the public calls read up to date. */
void orr_experiment_show(orr_experiment *experiment);
/* Asks the sink for its bookmark, if it gives any. */
bool orr_experiment_mark(orr_experiment *experiment, const orr_sink *sink, GError **error);
double orr_experiment_warmup(const orr_experiment *experiment, size_t point);

/* Hands out the ledger's runs and enters their outcomes, until all are at `until` or the sink cancels. The
 * ledger is the experiment's own or its pilots'. `ranks` may be NULL. */
orr_experiment_status orr_collect(orr_experiment *experiment, orr_ledger *ledger, double until,
                                  orr_crew *crew, orr_ranks *ranks, GError **error);
