/* A plant, lowered to IR. All that an engine needs to step it is here; it knows no operator.
 *
 * One tick k, for one lane:
 *   1. Each of `steps` whose turn it is runs, in order, and stores signals.
 *   2. Each state's `next` and each line's `push` whose turn it is is evaluated, all from the same
 *      values, and only then stored.
 * An operator reads another through load(SIGNAL), which is a leaf: the order of `steps`, not that
 * of the IR, puts the store before the load. A signal keeps its value between turns.
 *
 * To initialise a lane: set parameters and inputs; evaluate `coefficients`; set each state to its
 * `initial` and fill each line with its `initial`; zero the memory; then run every step once,
 * whatever its turn, with all noise zero and the time of the first tick.
 *
 * To start the random sources, after that or after a steady start: set each state that has a
 * `scatter` to it, all from the same values, then run the steps marked `scattered`, with all noise
 * zero. */
#pragma once

#include "core/ir/ir.h"
#include "core/state.h"

/* What a load reads. Everything but the time differs by lane. */
enum {
    ORR_PLANT_SIGNAL,
    ORR_PLANT_STATE,
    ORR_PLANT_PARAMETER,
    ORR_PLANT_COEFFICIENT,
    ORR_PLANT_INPUT, /* from outside the plant: a variable, a run's parameter, a continuous variable */
    ORR_PLANT_NOISE, /* a standard normal, new on each turn */
    ORR_PLANT_TIME,  /* index 0: k * dt */
    ORR_PLANT_SPACES,
};

/* The ticks k with k mod period == phase, also when k is negative. */
typedef struct {
    uint32_t period, phase;
} orr_turn;

static inline bool orr_turn_is_at(orr_turn turn, int64_t tick) {
    return (tick - (int64_t)turn.phase) % (int64_t)turn.period == 0;
}

static inline uint32_t orr_common_period(uint32_t a, uint32_t b) {
    return b ? orr_common_period(b, a % b) : a;
}

typedef struct {
    uint32_t first, count;
} orr_span;

typedef struct {
    const char *name; /* in full; every other name here starts with it and a dot */
    const char *type; /* "pid" */
    orr_place place;
    orr_turn turn;
    orr_span parameters, coefficients, states;
    uint32_t signal; /* the output that has its name */
} orr_graph_operator;

typedef struct {
    const char *name;
    uint32_t owner;  /* an operator */
    bool hidden;     /* a working value of its owner, which is stored before each use: not state */
    bool may_be_nan; /* false where NaN is ruled out */
} orr_graph_signal;

typedef struct {
    const char *name;
    uint32_t owner;
    double value;       /* what it starts as; 0 if it is given for each run, or live */
    double lo, hi;      /* see orr_graph_check_parameter() */
    bool may_be_nan;    /* likewise */
    const char *frozen; /* why it cannot be set during a run, or NULL */
    const char *remedy; /* how to widen its range, or NULL */
} orr_graph_parameter;

/* Derived from its owner's parameters, so evaluated only when one of those changes. It loads nothing
 * else but its owner's earlier coefficients. */
typedef struct {
    uint32_t owner;
    orr_ref value;
} orr_graph_coefficient;

typedef struct {
    const char *name;
    uint32_t owner;  /* whose turn it takes */
    orr_ref initial; /* loads only parameters, coefficients and inputs */
    orr_ref next;
    /* The state belongs to a random source, and so starts from its stationary distribution, as `scatter`. */
    bool scatters;
    orr_ref scatter; /* loads no signal, and only noise that is `at_start` */
} orr_graph_state;

/* The history of a value. Age 1 is what was pushed on the owner's previous turn. */
typedef struct {
    const char *name;
    uint32_t owner;
    orr_ref initial; /* Like a state's, this loads only parameters, coefficients and inputs. */
    orr_ref push;
    /* The greatest age that is read: a constant or the load of a coefficient, whole and at least 1. A
     * lane's line behaves as if it kept exactly that many values: when the length grows, the ages that
     * are new repeat the oldest value. Above ORR_MAX_DELAY_STEPS the lane fails. */
    orr_ref length;
} orr_graph_line;

typedef struct {
    const char *name; /* The name is the key of its stream. */
    uint32_t owner;
    bool at_start; /* drawn once, for a `scatter`; otherwise on each of the owner's turns */
} orr_graph_noise;

/* C code, run for one lane at a time. It is pure but for `memory`, which is the lane's own, and which
 * the engine only zeroes, copies and saves. The function is safe whatever the memory holds. */
typedef struct orr_graph_call {
    const char *name; /* its memory's key in a snapshot */
    void (*function)(const struct orr_graph_call *call, const double *arguments, double *results,
                     double *memory);
    const void *context;
    const orr_ref *arguments; /* all real */
    uint32_t argument_count, result_count;
    uint32_t memory_length; /* in doubles; may be 0 */
    bool updates;           /* it moves the state on: skip it when initialising or scattering */
    /* Optional: fills its memory from that of the same call in a model where it has another length. */
    void (*adopt)(const struct orr_graph_call *call, double *memory, const double *other, uint32_t length);
} orr_graph_call;

typedef enum {
    ORR_STEP_VALUE, /* signal = value */
    ORR_STEP_TAP,   /* signal = lines[source] at age `value`, which is whole and from 1 to the length */
    ORR_STEP_CALL,  /* signal, signal + 1, ... = the results of calls[source] */
} orr_graph_step_kind;

typedef struct {
    orr_graph_step_kind kind;
    uint32_t owner; /* whose turn it takes */
    uint32_t signal, source;
    orr_ref value;  /* real. A tap's age is a constant, the load of a coefficient, or anything else */
    bool scattered; /* it shows the state of a random source */
} orr_graph_step;

/* Only in a graph for settling: what must not be true at rest. */
typedef struct {
    uint32_t owner;
    orr_ref fault;       /* real: 1 or 0 */
    const char *meaning; /* to follow the owner's name */
} orr_graph_fault;

typedef struct orr_graph {
    double dt;
    orr_ir *ir;
    uint32_t input_count;
    ORR_ARRAY(orr_graph_operator) operators;
    ORR_ARRAY(orr_graph_signal) signals; /* the hidden ones come last */
    ORR_ARRAY(orr_graph_parameter) parameters;
    ORR_ARRAY(orr_graph_coefficient) coefficients;
    ORR_ARRAY(orr_graph_state) states;
    ORR_ARRAY(orr_graph_line) lines;
    ORR_ARRAY(orr_graph_noise) noises;
    ORR_ARRAY(orr_graph_call) calls;
    ORR_ARRAY(orr_graph_step) steps;
    ORR_ARRAY(orr_graph_fault) faults;
    GPtrArray *owned; /* the names and argument lists */
} orr_graph;

void orr_graph_free(orr_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_graph, orr_graph_free)

static inline orr_turn orr_graph_turn(const orr_graph *graph, uint32_t owner) {
    return graph->operators.at[owner].turn;
}

/* How many signals a step stores. */
static inline uint32_t orr_graph_results(const orr_graph *graph, const orr_graph_step *step) {
    return step->kind == ORR_STEP_CALL ? graph->calls.at[step->source].result_count : 1;
}

/* Whether a parameter may take a value that was drawn for a run, or (`running`) that an event sets or
 * ramps it to. If not, adds a problem at the operator's place. The IR is safe for every value that
 * passes, and for those between two that do. */
bool orr_graph_check_parameter(const orr_graph *graph, uint32_t parameter, double value, bool running,
                               GError **error);
