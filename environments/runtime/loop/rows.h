/* When a run records its rows. */
#pragma once

#include "environments/model/checks.h"
#include "environments/runtime/team.h"
#include "environments/runtime/ticks.h"

/* A run that was not recorded so far goes on from its first row that is not in the past. */
void orr_rows_resume(orr_run *run);
/* Records a row if one is due now. */
void orr_rows_record(orr_run *run);

/* When the next is due, or INFINITY. A row waits for an event that only rounding puts after it. */
static inline double orr_rows_next(orr_run *run) {
    double due = run->row_due, event = due < INFINITY ? orr_timeline_next(&run->timeline) : INFINITY;
    return event > due && event - due <= orr_rounding(event) && event < INFINITY ? event : due;
}

static inline bool orr_rows_are_wanted(const orr_run *run) {
    const orr_checks *checks = run->model->checks;
    return (run->team->options.row || (checks && checks->read_rows)) && !run->team->burning_in;
}

/* Whether rows have no spacing, so that each instant gets one. */
static inline bool orr_rows_follow_events(const orr_run *run) {
    return orr_rows_are_wanted(run) && run->model->facts.row_every == 0;
}
