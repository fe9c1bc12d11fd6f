/* One run's attempt to find rest in one set of equations. */
#pragma once

#include "core/engine/machine.h"
#include "environments/start/steady/march.h"
#include "environments/start/steady/stability.h"
#include "environments/start/steady/stepping.h"

#define WIDTH 1
#include "core/vector.h"
#include "environments/start/steady/track.inc.h"

#include <orrery/limits.h>

static const double AT_REST = 2e-10; /* of a scale */
/* Work, in evaluations of an unknown. A cycle about a stable rest point is watched for the first; after the
 * second a fine trace decides any doubt; and after the third a plant with no end in sight is given up. */
static const double CYCLE_WORK = 2e7 / ORR_LIMITS_DIVISOR, DOUBT_WORK = 1e8 / ORR_LIMITS_DIVISOR,
                    MOST_WORK = 4e8 / ORR_LIMITS_DIVISOR;
enum {
    WORK_OF_A_LOOK = 20, /* at one unknown, with its slopes and its share of the solves */
    SMALL_PLANT = 200,   /* unknowns */
};

typedef enum {
    ORR_SETTLE_SHORT_CUT,
    ORR_SETTLE_BY_STEPPING,
    ORR_SETTLE_COARSELY, /* by stepping, giving up at the first doubt */
    ORR_SETTLE_NEAREST,  /* stable or not */
} orr_settling;

/* Of one state, up to the latest window of plain stepping. */
typedef struct {
    double lo, hi;
    bool swung;
    int lively; /* windows in which it swung no less than before, since its swings last fell fast */
} orr_history;

/* Its arrays are by unknown. */
typedef struct {
    orr_evaluator s;
    orr_settling how;
    bool is_brief; /* it soon gives up, since other equations can be tried */
    bool is_over, is_found;
    bool has_run_off; /* plain stepping has, in the end */
    int growths;      /* looks ahead that saw something grow without end */
    double *start;
    double quickest; /* the time of the quickest mode there, or 0 before the first look ahead */
    orr_stepping plain;
    double window;           /* the steps that it is to take next */
    orr_operating_point end; /* of the latest look ahead */
    orr_heading heading;
    double distance; /* of plain stepping from there, as a share of the scales */
    int repeats;     /* looks in a row that had the same end as the one before */
    uint32_t neutral_looks;
    orr_stability stability; /* of the last rest point that was found */
    bool *blamed;            /* for that */
    orr_interval *seen;      /* all that plain stepping has been through */
    orr_track *tracks;       /* over its latest window */
    orr_history *histories;
    bool swings; /* a state went back and forth in that window */
    int lively;  /* the most that a state has been */
    int cycles;  /* windows in a row with swings, in which all ranges repeated */
} orr_attempt;

/* It must not be moved. If memory runs out, it is over at once. */
void orr_attempt_init(orr_attempt *t, const orr_equations *eq, orr_run *run, const double *slots,
                      orr_settling how, GError **error);
void orr_attempt_clear(orr_attempt *t);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_attempt, orr_attempt_clear)

/* Brings up to ORR_WIDEST attempts, in the same equations, to their ends. */
void orr_attempts_settle(orr_attempt *attempts, uint32_t count);
/* These set the end, the heading and the stability. The second begins from the guesses, and says if it
 * `is_found`. */
void orr_attempts_look_ahead(orr_attempt *const *attempts, uint32_t count);
void orr_attempt_search(orr_attempt *t);
/* How far a value is from that at the end, as a share of the scale; and the most of that from unknown `first`
 * on. */
double orr_attempt_offset(const orr_attempt *t, uint32_t i, double value);
double orr_attempt_distance(const orr_attempt *t, const double *slots, uint32_t first);

static inline bool orr_is_heading_for_rest(const orr_attempt *t) {
    return t->heading.kind == ORR_HEADING_REST && t->stability.is_stable;
}

/* These add problems: what is still moving, or each operator that must not rest where it does. */
bool orr_attempt_refuse(orr_attempt *t, GError **error);
void orr_attempt_check_faults(const orr_attempt *t, GError **error);
