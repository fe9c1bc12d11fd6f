/* Whether runs are long enough to show a steady state, judged by their slices of time, and how much wider
 * than Student's an interval for it must be. docs/experiments.md has the coverage that these rules give. */
#pragma once

#include "core/stats/stats.h"
#include "environments/experiment/outcome.h"

/* The sums of von Neumann's ratio (1941), which may be pooled over runs. */
typedef struct {
    double pairs, jumps, squares;
} orr_serial;

/* What the runs of one point show of one result, after `warmup: auto`. */
typedef struct {
    orr_serial serial;
    double spread; /* the greatest standard deviation of a run's slices */
    orr_observed
        trend; /* half of the first half's mean less the second's: what a transient adds to the mean */
    orr_observed ratio; /* the jackknife's estimate of the bias of a sum over a random count */
} orr_drift;

extern const orr_layout orr_drift_layout;

void orr_drift_add(orr_drift *drift, orr_slices run);
/* `margin` is Student's for the mean over those runs, or NaN for a single run. */
bool orr_drift_is_too_short(const orr_drift *drift, double margin);
/* For runs that are not too short, each of these widens Student's margin. */
double orr_drift_widen(const orr_drift *drift, double margin);
double orr_drift_widen_difference(const orr_drift *drift, const orr_drift *base, double margin);

/* Widens Student's margin for the batch means of one run, or gives NaN if the run is too short. */
double orr_batches_widen(orr_slices run, double margin);

/* Gives the warm-up that pilot runs need, in slices. It may be more slices than they have. */
double orr_warmup_needed(orr_slices pooled);
