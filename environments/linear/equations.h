/* A plant's operators and continuous variables as one system of equations, for settling and linearising.
 * A signal is a function of the unknowns before it. Every other unknown has a rate, per tick, which is 0 at
 * rest: that of a state is its change in a turn, spread over its period.
 *
 * Programs read one array of slots: the unknowns, and then the parameters, coefficients and held cells. */
#pragma once

#include "core/digraph.h"
#include "core/engine/engine.h"
#include "core/engine/programs.h"
#include "core/operators/graph.h"
#include "core/sparse.h"
#include "environments/model/model.h"

/* A dead time stands as so many lags in a row, which hold as much as it does and have nearly its phase. */
enum { ORR_DELAY_STAGES = 6 };

/* Padé's approximation of a dead time, of degrees 5 and 6, in an observer form whose last stage is the output
 * and whose stages all rest at the feed. The dead time times the rate of stage k is `before` * (stage k - 1 -
 * output) + `feed` * (feed - output). */
typedef struct {
    double before, feed;
} orr_pade_gains;

orr_pade_gains orr_pade_stage(uint32_t k);

typedef enum {
    ORR_UNKNOWN_SIGNAL,
    ORR_UNKNOWN_AGE,  /* at which a line is read */
    ORR_UNKNOWN_LINE, /* what is pushed into a line */
    ORR_UNKNOWN_STAGE,
    ORR_UNKNOWN_STATE,
    ORR_UNKNOWN_CONTINUOUS,
} orr_unknown_kind;

typedef struct {
    orr_unknown_kind kind;
    orr_turn turn;
    const char *name, *owner; /* the second is that of its operator, or its own */
    orr_place place;
    uint32_t index;  /* in the graph, of its signal, line or state; or of the continuous variable */
    uint32_t target; /* the same in the running graph, or ORR_NO_INDEX */
    uint32_t cell;   /* or ORR_NO_INDEX */
    orr_span row;    /* in the Jacobian; it begins with the diagonal */
    /* Of an operator: its value or rate, and then its row; or the arguments of its call. */
    orr_program *program;
    const orr_graph_call *call;
    uint32_t result; /* of the call */
    bool rate_in_c;
    bool is_implicit; /* a continuous one whose rate is a residual, which is kept at 0 and has no shift */
    uint32_t pade;    /* from 1, its place among the continuous ones that stand for a delay(); or 0 */
} orr_unknown;

typedef struct {
    uint32_t slot, source;
} orr_given;

typedef ORR_ARRAY(orr_given) orr_givens;

/* Unknowns that depend on each other. */
typedef struct {
    uint32_t *of;    /* the loop of each unknown */
    uint32_t *order; /* the unknowns, loop by loop, each after those that it reads */
} orr_loops;

static inline void orr_loops_clear(orr_loops *loops) {
    g_free(loops->of);
    g_free(loops->order);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_loops, orr_loops_clear)

/* The programs of the continuous variables. */
typedef enum { ORR_EQUATIONS_RATES, ORR_EQUATIONS_SLOPES, ORR_EQUATIONS_ENTRIES } orr_equations_entry;

typedef struct {
    orr_graph *graph; /* lowered for settling; NULL without a plant */
    orr_plan *plan;
    double dt;
    ORR_ARRAY(orr_unknown) unknowns;
    uint32_t stages, states, continuous, count; /* where those kinds begin, and where all end */
    uint32_t first_coefficient, slot_count;
    orr_givens parameters, cells; /* those that anything reads */
    orr_givens inputs;            /* of the plant */
    orr_givens held;              /* the signals that continuous variables read */
    orr_partials jacobian;        /* its places, row by row */
    orr_pattern *pattern;
    orr_elimination *order; /* for lanes; NULL if they would not fit the cache */
    orr_loops loops;
    uint32_t registers; /* the most that a program needs */
    uint32_t widest;    /* of the outputs of an unknown's program and call together */
    uint32_t longest_period;
    bool is_linear, has_c_rates, has_c_code, has_implicit;
    orr_program_set *kernels[ORR_EQUATIONS_ENTRIES]; /* The rates repay one long before the slopes do. */
    /* Each of these may be NULL. */
    orr_program *entries[ORR_EQUATIONS_ENTRIES];
    orr_program *comparisons; /* those that depend on what moves */
    orr_program *coefficients, *faults;
} orr_equations;

/* A comparison along which the solution slides, or may. */
typedef struct {
    orr_ref comparison; /* in the model's IR */
    uint32_t pivot;     /* the cell of the variable that keeps to it, and so is implicit; or 0 */
} orr_equations_slide;

typedef ORR_ARRAY(orr_equations_slide) orr_equations_slides;

typedef struct {
    double coarse_dt; /* or 0 for the model's own step */
    double time;      /* at which the clock stands still */
    /* Whether a state or a continuous variable, of that operator or its own, stays as it is. */
    bool (*holds)(const orr_model *model, const char *name, const char *owner);
    bool holds_initials; /* so do the variables that have no `guess` */
    /* The last continuous unknowns. An input stands in for its symbol wherever that is read, and has no rate.
     * The rate of an output is the value of its symbol. */
    const orr_symbol *const *inputs, *const *outputs;
    uint32_t input_count, output_count;
    /* Each has an unknown after the variables, for its weight, and then so has each blend that the plant
     * reads. These are implicit, unless the solution is to `approach` the slides with that time constant. */
    orr_equations_slides slides;
    double approach;
} orr_equations_request;

/* NULL if the plant cannot be lowered at that step. */
orr_equations *orr_equations_new(const orr_model *model, const orr_equations_request *request);
void orr_equations_free(orr_equations *equations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_equations, orr_equations_free)

/* Among the unknowns from `first` on, through the slopes that are not 0; or through all, if that is NULL. */
orr_loops orr_equations_loops(const orr_equations *eq, const double *slopes, uint32_t first);

/* The places of an unknown's slopes. */
#define ORR_EACH_SLOPE(k, unknown)                                                                           \
    for (uint32_t k = (unknown)->row.first; k < (unknown)->row.first + (unknown)->row.count; k++)
