/* What is known of the plant while it settles, shared by settle.c and refusal.c. */
#pragma once

#include "environments/start/steady/stepping.h"

/* Of one state, up to the latest window of plain stepping. */
typedef struct {
    orr_interval range;
    bool swung;
    int lively; /* windows in which it swung no less than before, since its swings last fell fast */
} orr_history;

typedef struct {
    orr_settler *s;
    orr_settling how;
    orr_stepping plain;
    orr_operating_point end; /* of the latest look ahead */
    orr_heading heading;
    int repeats;             /* looks in a row that had the same end as the one before */
    orr_stability stability; /* of the last rest point that was found */
    bool *blamed;            /* for that, by unknown */
    orr_track *tracks;       /* over the latest window of plain stepping */
    orr_history *histories;
    bool swings; /* a state went back and forth in that window */
    int lively;  /* the most that a state has been */
    int cycles;  /* windows in a row with swings, in which all ranges repeated */
} orr_attempt;

static inline bool orr_is_heading_for_rest(const orr_attempt *t) {
    return t->heading.kind == ORR_HEADING_REST && t->stability.is_stable;
}

/* These add a problem, and return false. The first names what is still moving. */
bool orr_attempt_refuse(orr_attempt *t, GError **error);
bool orr_fault_refuse(const orr_model *model, const orr_graph_fault *fault, GError **error);
