/* What is known of the plant while it settles, shared by settle.c and refusal.c. */
#pragma once

#include "environments/steady/stepping.h"

typedef struct {
    orr_solver *s;
    orr_settling how;
    orr_stepping plain;
    orr_estimate end; /* of the latest look ahead */
    orr_heading heading;
    int repeats;             /* looks in a row that had the same end as the one before */
    orr_stability stability; /* of the last rest point that was found */
    bool *blamed;            /* for that, by unknown */
    orr_track *tracks;       /* over the latest window of plain stepping */
    orr_interval *earlier;   /* their ranges in the window before */
    bool swings;             /* a state went back and forth in that window */
    int lively; /* windows in which one did so no less than before, since swings last fell fast */
    int cycles; /* those of them in which all ranges repeated */
} orr_attempt;

static inline bool orr_is_heading_for_rest(const orr_attempt *t) {
    return t->heading.kind == ORR_HEADING_REST && t->stability.is_stable;
}

/* These add a problem, and return false. The first names what is still moving. */
bool orr_attempt_refuse(orr_attempt *t, GError **error);
bool orr_fault_refuse(const orr_model *model, const orr_graph_fault *fault, GError **error);
