/* The values and slopes of a plant's equations. Time is in ticks. */
#pragma once

#include "environments/linear/equations.h"
#include "ode/methods/stepper.h"

typedef struct orr_run orr_run;

/* The equations at some values of the unknowns. All three lie in one block, from `slots`. */
typedef struct {
    double *slots, *rates, *slopes; /* the last is laid out like the Jacobian */
} orr_operating_point;

/* The slots as the run has them now. The signals and the stages of dead times are left at 0. */
double *orr_equations_read(const orr_equations *eq, const orr_run *run);

static inline size_t orr_operating_point_length(const orr_equations *eq) {
    return (size_t)eq->slot_count + eq->count + eq->jacobian.length;
}

/* With a copy of the slots, unless that is NULL, and nothing evaluated. */
orr_operating_point orr_operating_point_new(const orr_equations *eq, const double *slots);
static inline void orr_operating_point_clear(orr_operating_point *at) {
    g_free(at->slots);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_operating_point, orr_operating_point_clear)

/* Its arrays are by unknown. */
typedef struct {
    const orr_equations *eq;
    orr_run *run;  /* whose cells are overwritten if a rate is in C */
    double *scale; /* what counts as a change of 100 % */
    double *scratch;
    const orr_compiled *compiled[ORR_EQUATIONS_ENTRIES]; /* once ready */
    double operations[ORR_EQUATIONS_ENTRIES]; /* interpreted since the kernels were last reviewed */
    uint32_t calls;                           /* of the interpreter for those */
    double evaluations;
    orr_partials matrix; /* what `lu` has factored, if `is_factored` */
    orr_lu *lu;
    bool is_factored;
    /* If some equations are implicit: */
    orr_row *rows;
    orr_stepper tolerances;
    orr_workspace workspace;
    orr_operating_point *at; /* that is being solved for */
} orr_evaluator;

void orr_evaluator_init(orr_evaluator *s, const orr_equations *eq, orr_run *run);
void orr_evaluator_clear(orr_evaluator *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_evaluator, orr_evaluator_clear)
bool orr_evaluator_is_halted(const orr_evaluator *s);

/* Computes the signals from the other unknowns, and their slopes and the rates of the operators. */
void orr_evaluate_operators(orr_evaluator *s, orr_operating_point *at);
/* These two are for the continuous variables, under the signals as they stand. */
void orr_evaluate_rates(orr_evaluator *s, orr_operating_point *at);
void orr_evaluate_slopes(orr_evaluator *s, orr_operating_point *at);
/* All of that, once the implicit equations are solved. False if they cannot be, or a rate is not finite; a
 * slope always is. */
bool orr_evaluate(orr_evaluator *s, orr_operating_point *at, bool with_slopes);
/* Factors minus the matrix that has these entries at the Jacobian's places, unless it has just done so. */
bool orr_evaluator_factor(orr_evaluator *s, const double *entries);
/* Fills the stages of the dead times from the history in an engine, and computes the signals. Its lines are
 * numbered as in the equations' own graph if `is_own`, and otherwise as in the run's. */
void orr_evaluate_dead_times(orr_evaluator *s, orr_operating_point *at, const orr_engine *engine,
                             uint32_t lane, bool is_own);
