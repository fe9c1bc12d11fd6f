/* The short cut to rest, for many runs at once. Time is in ticks. */
#pragma once

#include "environments/linear/evaluator.h"

#define ORR_RUNAWAY 1e100 /* a value that is as good as infinite */

typedef enum { ORR_HEADING_UNKNOWN, ORR_HEADING_REST, ORR_HEADING_AWAY } orr_heading_kind;

typedef struct {
    orr_heading_kind kind;
    double ticks;     /* roughly how long plain stepping would take to get there */
    double fastest;   /* the rate of the quickest mode there */
    double residual;  /* the largest rate that is left, beside the terms that it is the sum of */
    double drift;     /* how far rounding moved it on the last step, as a share of a scale */
    bool is_neutral;  /* other rest points lie as near as one likes */
    bool is_traced;   /* the way there was followed under error control */
    bool is_doubtful; /* an error on the way could have changed its end */
} orr_heading;

/* One run's way. A survey finds its end, and a trace may then check that. */
typedef struct {
    orr_evaluator *s;         /* whose scales become those of the end */
    orr_operating_point at;   /* the start, and then the end, evaluated */
    const orr_interval *seen; /* by unknown: its range before the start */
    /* The survey's first step, over the time of the quickest mode. INFINITY asks for Newton's method. */
    double boldness;
    double tolerance, most_steps; /* of the trace, which takes none if it is not wanted */
    double most_growth;           /* of the survey's steps, or 0 for the usual */
    orr_heading heading;

    double quickest; /* the time of that mode at the start */
} orr_way;

/* As a boldness: the longest step that keeps conserved sums to the last digits. */
#define ORR_CONSERVING 1e6

/* Each follows up to so many ways through the same equations. */
typedef void orr_march(orr_way *ways, uint32_t count);
orr_march orr_march_1, orr_march_2, orr_march_4, orr_march_8;
