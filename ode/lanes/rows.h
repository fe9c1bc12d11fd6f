/* What the lanes and their compiled kernels both know. This file is pasted into kernels.
 *
 * A STRIP is as many lanes as a vector holds, and has a ROW for each value. A flag is a mask of all ones or
 * all zeroes. */
#pragma once

#include "core/engine/native.h"
#include "ode/methods/terms.h"

#include <stdbool.h>

/* A value that moves has two rows at which programs read it: its POINT, and the CENTRE and RADIUS of a whole
 * step. */
enum { ORR_POINT, ORR_CENTRE, ORR_RADIUS };

/* The rows of a lane, which come first. */
enum {
    ORR_LANE_TIME = ORR_POINT,
    ORR_LANE_NOW = ORR_RADIUS + 1,
    ORR_LANE_LOADED,  /* flag */
    ORR_LANE_STUCK,   /* flag */
    ORR_LANE_GOING,   /* flag: in the present pass */
    ORR_LANE_STEPPED, /* flag: every island is known beyond now */
    ORR_LANE_STOP,
    ORR_LANE_KNOWN,
    ORR_LANE_SINCE,
    ORR_LANE_STEPS,
    /* Of the trial in hand. */
    ORR_TRIAL_WANTED, /* flag */
    ORR_TRIAL_HELD_BACK,
    ORR_TRIAL_CHEAP,
    ORR_TRIAL_PASSED,
    ORR_TRIAL_STEP,
    ORR_TRIAL_END,
    ORR_TRIAL_ERROR,
    ORR_TRIAL_STIFFNESS,
    ORR_LANE_ROWS,
};

/* Those of an island are as in its stepper, but for these. */
enum {
    ORR_ISLAND_LONG, /* flag: its curves have more terms than a cubic */
    ORR_ISLAND_START,
    ORR_ISLAND_END, /* infinite where it is not active */
    ORR_ISLAND_PER_TIME,
    ORR_ISLAND_CUT_AT,
    ORR_ISLAND_NATURAL,
    ORR_ISLAND_OPENING,
    ORR_ISLAND_LIFE,
    ORR_ISLAND_PATIENCE = ORR_ISLAND_LIFE + 2,
    ORR_ISLAND_VOTES,
    ORR_ISLAND_FLOORS_LEFT,
    ORR_ISLAND_LONGEST,
    ORR_ISLAND_RETRY, /* the natural step after a rejection, or 0; a stuck lane forgets that */
    ORR_ISLAND_NEXT_PATIENCE,
    ORR_ISLAND_LIMIT, /* where a switch on the time alone flips */
    ORR_ISLAND_MAX_STEP,
    ORR_ISLAND_PERIOD,
    ORR_ISLAND_RTOL,
    ORR_ISLAND_ROWS,
};

enum {
    ORR_VARIABLE_RATE = ORR_RADIUS + 1,
    ORR_VARIABLE_START,
    ORR_VARIABLE_WEIGHT,
    ORR_VARIABLE_FLOOR,
    ORR_VARIABLE_SHARE,
    ORR_VARIABLE_PEAK,
    ORR_VARIABLE_CURVE,
    ORR_VARIABLE_TRIAL = ORR_VARIABLE_CURVE + ORR_CURVE_TERMS,
    ORR_VARIABLE_STAGES = ORR_VARIABLE_TRIAL + ORR_CURVE_TERMS,
    ORR_VARIABLE_PATH = ORR_VARIABLE_STAGES + ORR_MOST_STAGES,
    ORR_VARIABLE_ROWS = ORR_VARIABLE_PATH + ORR_PATH_FIGURES,
};

/* The rows of a subsystem or a guard. Its held arguments follow them. */
enum {
    ORR_SLOT_ACTIVE,
    ORR_SLOT_HELD,     /* a guard's value; for a subsystem, 1 where it is active */
    ORR_SLOT_RESULT,   /* of its check */
    ORR_SLOT_UNTESTED, /* flag: what the guard reads has changed */
    ORR_SLOT_PENDING,  /* flag: the guard has a wake-up ahead, or is otherwise for the network to scan */
    ORR_SLOT_ROWS,
};

enum { ORR_SIGNAL_VALUE, ORR_SIGNAL_BEFORE, ORR_SIGNAL_CHANGED, ORR_SIGNAL_ROWS };

typedef struct {
    uint32_t row;
    bool recorded, enclosed; /* it has a path; a check reads its radius */
} orr_variable_slot;

typedef struct {
    double *rows;
    size_t strips, capacity; /* the rows that a strip has room for */
    double dt;
    double *signals; /* the next values of those that are followed, in rows of `pitch` */
    size_t pitch;
    bool newcomers;      /* a lane has been loaded since the last advance */
    orr_callee *callees; /* for each program that a slot has, by its number */
    /* Takes the extremes of a curve into a path, in the columns where `wanted` is not 0. */
    void (*search)(double *path, const double *curve, unsigned terms, const double *wanted, size_t width);
} orr_lane_frame;

/* What an advance comes to. The number of passes follows these bits. */
enum { ORR_LANES_STUCK = 1, ORR_LANES_UNFINISHED = 2, ORR_LANES_PASS = 4 };

/* As orr_lanes_advance() and orr_lanes_follow(). */
typedef struct {
    uint32_t (*advance)(const orr_lane_frame *frame, double horizon, bool eager);
    bool (*follow)(const orr_lane_frame *frame, double time);
} orr_lane_kernel;
