/* Plain stepping of the plant while it settles, by the engine and the solver that run a model. */
#pragma once

#include "environments/linear/evaluator.h"

/* The solver's tolerance: enough to come to rest to nine digits, and enough to show where the way leads. */
#define ORR_EXACT_STEPPING 1e-10
#define ORR_ROUGH_STEPPING 1e-6

typedef struct {
    orr_evaluator *s;
    orr_operating_point at; /* its states and continuous variables are those of now */
    orr_engine *engine;
    orr_stepper stepper;
    orr_workspace workspace;
    double time;      /* in ticks */
    double steps;     /* the same, or without operators those of the solver */
    double work;      /* about how many unknowns have been evaluated */
    double most_work; /* at which the solver stalls */
    uint32_t calls;   /* of the rates, in the solver's present step */
    bool is_stalled;  /* it can go no further */
} orr_stepping;

/* From the unknowns in `slots`. Dead times hold what the run's do, or if `is_at_rest` their feeds. */
bool orr_stepping_init(orr_stepping *p, orr_evaluator *s, const double *slots, bool is_at_rest,
                       GError **error);
void orr_stepping_clear(orr_stepping *p);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_stepping, orr_stepping_clear)

/* Takes so many ticks. Without operators, it takes one step of the solver if `ticks` is 0. */
void orr_stepping_advance(orr_stepping *p, int64_t ticks);
/* Brings all the unknowns in `at` up to date. */
void orr_stepping_read(orr_stepping *p);
/* Whether a small push from rest dies away within some multiples of the period. */
bool orr_push_fades(orr_evaluator *s, const orr_operating_point *rest, uint32_t period, double most_work);
