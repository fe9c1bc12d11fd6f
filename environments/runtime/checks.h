/* Carries out the checks of `expect` as a run goes. Reading for them changes nothing. */
#pragma once

#include "environments/model/checks.h"
#include "environments/runtime/run.h"

/* These three are only for a model that has checks. */

/* Gives the checks the present instant, which is that of a row, or of a tick that they asked for, or both. */
void orr_checks_observe(orr_run *run, double time, bool is_row);
/* The time of the next tick while a response is being followed, or else infinity. */
double orr_checks_next_sample(const orr_run *run);
/* Called before a step or a ramp moves the goal of `target`, as that may begin or end a response. */
void orr_checks_note_change(orr_run *run, const orr_symbol *target, double before, double goal);

/* What one run, or many together, showed for one check. All zeroes is what no run showed. */
typedef struct {
    uint64_t runs, failed, pending, run;
    double least, greatest, value, count, before, after;
} orr_finding;

/* The findings of each check of a model. */
typedef struct {
    ORR_ARRAY(orr_finding) all;
} orr_findings;

extern const orr_layout orr_findings_layout;

void orr_findings_read(orr_findings *findings, const orr_run *run);
/* `more` is of runs that come later in run order. */
void orr_findings_merge(orr_findings *totals, const orr_findings *more);

orr_finding orr_check_finding(const orr_run *run, size_t index);
orr_verdict orr_finding_verdict(const orr_model *model, size_t check, const orr_finding *finding);
