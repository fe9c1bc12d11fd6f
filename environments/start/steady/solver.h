/* One solving of the equations of rest. Time is in ticks throughout. */
#pragma once

#include "environments/linear/evaluator.h"
#include "ode/methods/stepper.h"

#include <math.h>

#define ORR_RUNAWAY 1e100 /* a value that is as good as infinite */

/* Its arrays are by unknown. */
typedef struct {
    orr_evaluator evaluator;
    const orr_equations *eq;
    orr_interval *seen;  /* the range so far, on the way from the start */
    double *scale;       /* the evaluator's */
    bool *moves;         /* the others are held in a step */
    double fastest;      /* the rate of the quickest mode where a march last began or ended */
    orr_partials matrix; /* what `lu` has factored, if `is_factored` */
    orr_lu *lu;
    bool is_factored;
    bool stops_at_slides; /* and does not search for a rest elsewhere, since its caller can follow them */
} orr_settler;

/* What the searches share: solver.c. */

void orr_settler_init(orr_settler *s, const orr_equations *eq, orr_run *run);
void orr_settler_clear(orr_settler *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_settler, orr_settler_clear)

/* Whether the equations are not linear from one to the other. */
bool orr_slopes_differ(const orr_equations *eq, const orr_operating_point *a, const orr_operating_point *b);
/* Factors the matrix of an implicit step of length 1 / `shift`, unless it has just done so. */
bool orr_settler_factor(orr_settler *s, const double *slopes, double shift);

/* The path of one unknown. A turn counts once it has come back by a share of its whole range. */
typedef struct {
    orr_interval range;
    double extreme;
    int direction, turns;
} orr_track;

static inline orr_track orr_track_from(double value) {
    return (orr_track){{value, value}, value};
}

/* Whether unknown `i` has turned. */
bool orr_track_add(const orr_settler *s, uint32_t i, orr_track *track, double value);

/* Whether it goes back and forth. Waves turn a continuous variable twice on many a calm way. */
static inline bool orr_track_swings(const orr_equations *eq, uint32_t i, const orr_track *track) {
    return track->turns >= (i < eq->continuous ? 2 : 4);
}

/* Finding rest points: continuation.c. */

typedef enum {
    ORR_HEADING_UNKNOWN,
    ORR_HEADING_REST,
    ORR_HEADING_AWAY, /* something grows without end */
} orr_heading_kind;

typedef struct {
    orr_heading_kind kind;
    double ticks;     /* roughly how long plain stepping would take to get there */
    double residual;  /* the largest rate that is left, beside the terms that it is the sum of */
    bool is_neutral;  /* other rest points lie as near as one likes */
    bool is_traced;   /* the way there was followed under error control */
    bool is_doubtful; /* an error on the way could have changed its end */
} orr_heading;

/* Each of these moves `at` to where it ends, evaluated, and sets the scales for that. */

/* Newton's method. Where that fails, implicit steps that begin `caution` rungs shorter may not. */
orr_heading orr_find_nearest(orr_settler *s, orr_operating_point *at, int caution);
enum { ORR_MOST_CAUTION = 4 };
/* Follows the plant in ever longer steps, which damp every swing. */
orr_heading orr_survey_way(orr_settler *s, orr_operating_point *at);
/* A survey, and then a trace of the same way in at most so many steps. */
orr_heading orr_trace_way(orr_settler *s, orr_operating_point *at, double tolerance, double most_steps);

/* Stability at the model's own step: stability.c. */

typedef struct {
    bool is_stable;
    uint32_t doubtful_period; /* 0, or the time scale on which sampling makes the verdict uncertain */
} orr_stability;

/* Sets `blamed` for the unknowns of a loop that is unstable or never damped, or else of one in doubt. */
orr_stability orr_stability_at(orr_settler *s, const orr_operating_point *rest, bool *blamed);

/* The policy: settle.c. */

typedef enum {
    ORR_SETTLE_SHORT_CUT,
    ORR_SETTLE_BY_STEPPING,
    ORR_SETTLE_COARSELY, /* by stepping, giving up at the first doubt */
    ORR_SETTLE_NEAREST,  /* stable or not */
} orr_settling;

typedef struct {
    double ticks; /* that were stepped */
    double residual;
    bool has_slid; /* it has stopped at a slide */
} orr_settled;

/* Moves `slots` from the start to rest, or adds a problem. */
bool orr_find_rest(orr_settler *s, orr_settling how, double *slots, orr_settled *result, GError **error);
/* How far a value is from that at rest, as a share of the scale. */
double orr_offset(const orr_settler *s, uint32_t i, double value, double rest);
