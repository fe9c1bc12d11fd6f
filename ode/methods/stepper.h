/* Steps one system of equations. Every method leaves a curve for each variable, accurate to the tolerance
 * over the whole step, and all that the next step depends on is declared state. */
#pragma once

#include "core/ir/program.h"
#include "core/math.h"
#include "core/sparse_quads.h"
#include "ode/methods/curve.h"
#include "ode/methods/row.h"
#include <gsl/gsl_odeiv2.h>
#include <orrery/rates.h>

typedef struct orr_trial orr_trial;

typedef struct {
    void (*rates)(void *data, double time, const double *y, double *rates);
    /* Appends the entries, all finite. It is quickest if they are at the same places each time. */
    void (*jacobian)(void *data, double time, const double *y, orr_partials *entries);
    void *data;
    bool algebraic;    /* `rates` gives the values themselves, which are only to be traced */
    bool driven;       /* the rates read other systems' curves, so past steps cannot be replayed */
    bool kinked;       /* the Jacobian may hold only within a tolerance of the step's start */
    double limit;      /* the step may go no further */
    double grain;      /* only so many algebraic steps in a row are shorter, since noise can deny them the
                          tolerance */
    double smooth_for; /* a step this short needs no call of `resolved` */
    /* The fraction of a trial over which no pulse can hide between its points; or NULL. */
    double (*resolved)(const orr_trial *trial, bool finely);
    /* Adds to each of `noise` how much of that rate may be rounding; or NULL. */
    void (*rounding)(void *data, double time, const double *y, double *noise);
    double period, dt;   /* its sampled inputs change only on multiples of `period` ticks; 0 if it has none */
    unsigned depth;      /* 0, or how many clocks lie over its own: see step_within_tick() in stepper.c */
    const orr_row *rows; /* by variable; NULL unless some are unknowns */
    /* While `loose`, the rates work out their own comparisons, as a search for the unknowns needs; or NULL.
     */
    void (*loosen)(void *data, bool loose);
    bool autonomous; /* until the next cut, the rates depend on nothing but the variables */
    bool rootless;   /* the rates are known to have no root or other fractional power */
} orr_system;

typedef struct {
    orr_pattern *pattern;
    orr_quad_lu *lu; /* or NULL, if it is too dense */
    bool is_implicit;
    orr_lu *unknowns; /* of such a system, the factors for its unknowns alone; or NULL */
} orr_newton_matrix;

/* Ranges of the time, and of the arguments and variables of some code, within which it has no pulse. */
typedef struct {
    const void *code; /* or NULL if there is no such box */
    orr_interval *sides;
    uint8_t patience; /* steps to go before another is tried for */
} orr_calm_box;

/* Memory that a step needs only while it is taken. All zeroes is an empty one. */
typedef struct {
    ORR_ARRAY(double) y, stages, knots, iterates, beside;
    ORR_ARRAY(orr_curve) curves;
    ORR_ARRAY(orr_quad) modes;
    orr_partials jacobian, other_jacobian;
    ORR_ARRAY(orr_newton_matrix) matrices; /* see newton.c */
    ORR_ARRAY(orr_calm_box) calm_boxes;    /* by subsystem: see islands/pulses.c */
} orr_workspace;

void orr_workspace_clear(orr_workspace *work);

typedef enum {
    ORR_FAULT_NONE,
    ORR_FAULT_NOT_FINITE,
    ORR_FAULT_TOO_FAST, /* no step is short enough */
    ORR_FAULT_CRAWLING, /* steps stay tiny and get nowhere */
    ORR_FAULT_FIXED_STEP,
    ORR_FAULT_TOO_LARGE,
    /* These are faults of the unknowns together. */
    ORR_FAULT_NO_SOLUTION,
    ORR_FAULT_SINGULAR,
    ORR_FAULT_EXPLICIT_ONLY,
    ORR_FAULTS,
} orr_fault;

/* One call of GSL's evolver. A method's history is private, so a copy repeats the calls since the last reset.
 */
typedef struct {
    double time, step, limit;
} orr_gsl_call;

/* What has been learnt about how to step. All zeroes knows nothing. */
typedef struct {
    double natural;   /* the step that the tolerances would allow next */
    double life[2];   /* the last two spans between cuts */
    uint8_t patience; /* short steps to go before the low-order pair is tried again */
    bool stiff;
    double gsl_step; /* what GSL's control proposes; several of its steps may make up one of the stepper's */
    double opening;  /* the most to try after a cut, or 0: see next_opening() */
} orr_stride;

/* What a variable's tolerance goes by, besides its present size. */
typedef struct {
    double peak;  /* the greatest size that it has had */
    double floor; /* see floors.c */
    double depth; /* it needs no accuracy below its peak times this power of the share; 0 if it always does.
                     Not saved */
} orr_scale;

typedef struct {
    double start, end, per_time; /* the present step, and 1 over its length or 0 once it is cut */
    ORR_ARRAY(orr_curve) curves;
    ORR_ARRAY(orr_scale) scales; /* as many as the curves */
    orr_stride stride;
    double cut_at;
    double longest;      /* the longest step of a high order since the floors were reviewed */
    double contraction;  /* of Newton's method in the last implicit step */
    uint8_t votes;       /* how many recent steps favour changing `stride.stiff` */
    uint8_t floors_left; /* steps until the floors are reviewed, or 0 if there are none */
    uint8_t fault;       /* an orr_fault: why there is no going past `end` */
    uint32_t culprit, crawls;
    orr_solver_options options;
    ORR_ARRAY(double) origin;
    ORR_ARRAY(orr_gsl_call) calls;
    struct orr_gsl *gsl; /* made on demand; not state */
} orr_stepper;

extern const orr_layout orr_solver_options_layout, orr_stride_layout, orr_stepper_layout;

static inline bool orr_options_use_gsl(const orr_solver_options *options) {
    return options->method != ORR_METHOD_AUTO || options->custom;
}

/* Whether the method may be a multistep one. */
static inline bool orr_options_have_history(const orr_solver_options *options) {
    return options->method >= ORR_METHOD_MSADAMS || options->custom;
}

static inline bool orr_stepper_uses_gsl(const orr_stepper *stepper, const orr_system *system) {
    return orr_options_use_gsl(&stepper->options) && !system->algebraic && !system->rows;
}

static inline void orr_stepper_add(orr_stepper *stepper, const orr_curve *curve, double peak) {
    *orr_array_push(&stepper->curves) = *curve;
    *orr_array_push(&stepper->scales) = (orr_scale){peak};
}

/* How much of a variable's peak counts as nothing. An `atol` that is given says that instead. */
static inline double orr_stepper_share(const orr_stepper *stepper, uint32_t index) {
    double share = stepper->options.atol ? 0 : ORR_SHARE_OF_PEAK * stepper->options.rtol;
    return stepper->scales.at[index].depth > 1 ? orr_pow(share, stepper->scales.at[index].depth) : share;
}

/* The part of a variable's tolerance that depends on neither its size nor its peak. It is never 0. */
static inline double orr_stepper_floor(const orr_stepper *stepper, uint32_t index) {
    return stepper->options.atol + stepper->scales.at[index].floor + ORR_SMALLEST;
}

static inline double orr_stepper_absolute(const orr_stepper *stepper, uint32_t index) {
    const orr_scale *scale = &stepper->scales.at[index];
    return orr_stepper_floor(stepper, index) +
           (scale->depth ? orr_stepper_share(stepper, index) * scale->peak : 0);
}

/* How far a variable of that size can move and still count as being at rest. */
static inline double orr_stepper_resolution(const orr_stepper *stepper, uint32_t index, double size) {
    return stepper->options.atol + ORR_SMALLEST +
           orr_stepper_share(stepper, index) * stepper->scales.at[index].peak + stepper->options.rtol * size;
}

static inline double orr_stepper_fraction(const orr_stepper *stepper, double time) {
    return (time - stepper->start) * stepper->per_time;
}

static inline double orr_stepper_value(const orr_stepper *stepper, uint32_t index, double time) {
    return orr_curve_at(&stepper->curves.at[index], orr_stepper_fraction(stepper, time));
}

/* The variable's path from one time to another. */
static inline orr_curve orr_stepper_part(const orr_stepper *stepper, uint32_t index, double from, double to) {
    if (from == stepper->start && to == stepper->end)
        return stepper->curves.at[index];
    return orr_curve_part(&stepper->curves.at[index], orr_stepper_fraction(stepper, from),
                          (to - from) * stepper->per_time);
}

/* Whether a run could use these; if not, `*why` says what is wrong. */
bool orr_solver_options_check(const orr_solver_options *options, const char **why);
/* Forgets all but its memory and options, and leaves it cut at `now` with no variables. */
void orr_stepper_reset(orr_stepper *stepper, double now);
/* Drops what lies after `now`. The curves become constants, which the caller may change, add to or
 * remove, as it may the options and the system, before the next step. */
void orr_stepper_cut(orr_stepper *stepper, double now);
/* Call this when the system's variables have changed. */
void orr_stepper_drop_floors(orr_stepper *stepper);
/* Makes `step` the size that it will try next, as far as the clock can resolve that. */
void orr_stepper_set_step(orr_stepper *stepper, double step);
/* Before a step, gives a peak to each variable that a root may drain, if it is about to leave 0 for the first
 * time: see rises.c. Returns whether there were any. */
bool orr_stepper_foresee_peaks(orr_stepper *stepper, const orr_system *system, orr_workspace *work,
                               double now);
/* Takes one step from `now`. If none is possible it leaves a very short one, with `fault` set. Returns how
 * many steps of GSL's method that was, or else 1. */
uint32_t orr_stepper_advance(orr_stepper *stepper, const orr_system *system, orr_workspace *work, double now);

/* Moves the unknowns in `y` to where their equations hold, or else gives a fault. Unless it is to do that
 * `exactly`, it leaves those that are there to within the tolerance. */
orr_fault orr_unknowns_solve(orr_stepper *stepper, const orr_system *system, orr_workspace *work, double time,
                             double *y, bool exactly);
/* Adds to a list of names for a message, which has `count` already. */
void orr_unknowns_name(GString *names, uint32_t count, const char *name);
/* The message for a fault of the stepper's unknowns. */
char *orr_unknowns_explain(const orr_stepper *stepper, const char *names, uint32_t count, double time);

/* From 0.5 to 1.5, in no pattern that a model could share. */
static inline double orr_irregular(uint32_t i) {
    double multiple = i * 0.6180339887498949; /* of the golden ratio */
    return multiple - floor(multiple) + 0.5;
}

/* GSL's objects, for a stepper that uses GSL. They last until the stepper next changes, and work while
 * `system` and `work` do. NULL if the system is too large. */
const gsl_odeiv2_driver *orr_stepper_driver(orr_stepper *stepper, const orr_system *system,
                                            orr_workspace *work);
