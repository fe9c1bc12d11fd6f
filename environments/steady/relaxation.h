/* The short cut's working state, shared by relax.c, stride.c and transit.c. */
#pragma once

#include "environments/steady/settler.h"

#include <float.h>

/* A change is rounding if it is this small beside the terms that it came from. An integrator outside any
 * loop also collects the rounding of everything upstream. */
#define ORR_ROUNDING (16 * DBL_EPSILON)
#define ORR_BALANCE 1e-12

typedef struct {
    double ticks, value;
} orr_parcel;

/* What is on its way through a dead time or a hold. */
typedef struct {
    ORR_ARRAY(orr_parcel) parcels;
    uint32_t oldest;
    double ticks; /* in all */
} orr_transit;

typedef struct {
    double before;   /* the value before the step in hand */
    double change;   /* per turn, before the step, without what is rounding */
    double slope;    /* of that against its own value, for a state */
    double size;     /* of the terms that the value or the change came from */
    double step;     /* for a signal, as its slopes foresee it */
    double foreseen; /* the change after the step, likewise */
    double weight;   /* where in the step others see it: 1 is the end */
    double velocity; /* per tick, over the last step */
    double lo, hi;   /* its range so far */
    double end;      /* where the survey left it, while tracing */
    double start;    /* where the way began */
    double extreme;  /* the furthest that its present swing has gone */
    int reversals;   /* of its velocity, in a row */
    int turns;       /* reversals since the last step that was not linear */
    int overshoots;  /* of a kink; each halves the error that it is allowed */
    int bent_swings; /* those so far that had a step far from linear */
    int swing_began; /* at that step */
    int last_bent;   /* in the course of its `loop`: the last step on which that was far from linear */
    bool falling;
    bool balanced;
    /* For a node in transit: the value that goes in at the start of the step and over it, and the ticks that
     * come out, or 0. */
    double input, entering, leaving;
} orr_course;

typedef struct {
    orr_settler *s;
    const orr_steady_node *nodes;
    orr_unknowns all;
    double *slots;
    orr_course *courses;   /* of the part's nodes */
    orr_transit *transits; /* likewise */
    double bend;           /* the most that a traced step may, as a share of a state's range */
    double liveliness;     /* the share of a traced step by which it leans towards an explicit one */
    bool tracing;
    int steps;
    int linear_steps; /* in a row */
} orr_relaxation;

static inline orr_course *orr_course_of(const orr_relaxation *r, uint32_t i) {
    return &r->courses[i - r->s->part.first];
}

static inline double *orr_row_of(const orr_relaxation *r, uint32_t i) {
    return r->s->linear + r->nodes[i].reads.first;
}

/* While tracing, a tap is delayed by its age, and a held signal by its staleness. */
static inline bool orr_in_transit(const orr_relaxation *r, uint32_t i) {
    return r->tracing && (r->nodes[i].kind == ORR_NODE_TAP || r->nodes[i].staleness > 0) &&
           isfinite(orr_row_of(r, i)[0] + r->slots[i]);
}

/* Dead times and holds: transit.c. */

/* Loads them from `stepped`. */
void orr_transits_load(orr_relaxation *r);
/* Makes each tap the lag that holds as much as is in transit. */
void orr_transits_pool(orr_relaxation *r);
/* What goes into the node now. */
double orr_transit_input(const orr_relaxation *r, uint32_t i);
/* Sets the node's row, so that over a step it shows the mean of what comes out. */
void orr_transit_aim(orr_relaxation *r, uint32_t i, uint32_t row, double ticks);
/* After a step that stands. */
void orr_transits_move(orr_relaxation *r, double ticks);

/* One step: stride.c. */

typedef struct {
    double movement, bend; /* both relative */
    int bent_swings;       /* the most that a node has had */
} orr_stride;

/* Computes the signals, and linearises every node. */
void orr_relaxation_evaluate(orr_relaxation *r);
/* Takes the changes in hand for the next step. Returns whether any is more than rounding. */
bool orr_stride_begin(orr_relaxation *r);
/* False if the step was too long, and has been undone. */
bool orr_stride_try(orr_relaxation *r, double ticks);
/* Takes note of a step that stands. */
orr_stride orr_stride_review(orr_relaxation *r, double ticks);
