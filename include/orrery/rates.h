/* Rates and conditions written in C, and the choices that a solver takes. */
#pragma once

#include <gsl/gsl_odeiv2.h>
#include <orrery/base.h>

G_BEGIN_DECLS

/* All that a callback may depend on. The solver calls it at trial points ahead of the clock, so it must
 * not read or change an environment. */
typedef struct {
    double time;
    const double *y;         /* its own variables */
    const double *reads;     /* the values named by `reads`, at that time */
    const double *constants; /* as they were given */
    void *data;              /* that of its type */
} orr_point;

/* It must outlive every model and run that uses it. */
typedef struct orr_rates_type {
    const char *name;   /* for errors, and its key in a snapshot */
    unsigned states;    /* how many variables it owns */
    unsigned feeds;     /* how many other continuous variables it adds to the rates of */
    unsigned reads;     /* how many variables, continuous variables and signals it reads */
    unsigned constants; /* how many numbers it is given */
    /* Writes dy/dt for each of its own variables, then what it adds to each one that it feeds. */
    void (*rates)(const orr_point *at, double *rates);
    /* If not 0, a promise that the rate of y[i] depends on no y[j] with |i - j| > band, which makes stiff
     * systems cheaper. It is ignored with `feeds`. */
    unsigned band;
    /* Work ends as soon as this is zero or more. */
    double (*until)(const orr_point *at);
    /* A promise that `until` is a sum of constant multiples of the time, `y` and continuous `reads`, plus a
     * constant. Then no crossing is missed, however brief. */
    bool linear;
    /* How far apart in time `rates`, and an `until` that is not linear, are probed for something brief. With
     * 0, `until` is probed eight times in each step, and `rates` every second or every 1 % of the time,
     * whichever is longer. */
    double spacing;
    /* For the callbacks. Forks and threads share it and snapshots leave it out, so it must not hold state. */
    void *data;
} orr_rates_type;

typedef enum {
    ORR_METHOD_AUTO, /* explicit of order 8, or implicit of order 13 while the system is stiff */
    ORR_METHOD_RK2,
    ORR_METHOD_RK4,
    ORR_METHOD_RKF45,
    ORR_METHOD_RKCK,
    ORR_METHOD_RK8PD,
    ORR_METHOD_RK1IMP,
    ORR_METHOD_RK2IMP,
    ORR_METHOD_RK4IMP,
    ORR_METHOD_BSIMP,
    ORR_METHOD_MSADAMS,
    ORR_METHOD_MSBDF,
    ORR_METHODS,
} orr_method;

/* The names that a scenario uses, by orr_method, ended by NULL. */
ORR_API extern const char *const orr_method_names[ORR_METHODS + 1];

typedef struct orr_custom_method orr_custom_method;

typedef struct {
    orr_method method;
    double rtol;
    double atol;                     /* or 0 to hold each variable to `rtol` on its own scale */
    double step;                     /* a fixed step, or 0 to choose each by the tolerances */
    double max_step;                 /* or 0 for no limit */
    const orr_custom_method *custom; /* used in place of `method`; or NULL */
} orr_solver_options;

/* A GSL step type and control of the program's own choice. It must outlive every run that uses it. */
struct orr_custom_method {
    const char *name;                 /* its key in a snapshot */
    const gsl_odeiv2_step_type *step; /* its reset must forget all of its past */
    /* Makes a control for one solver, which Orrery frees. It is called again at each restart. If it is NULL
     * or returns NULL, the control is Orrery's. */
    gsl_odeiv2_control *(*control)(const orr_solver_options *options, size_t dimension, void *data);
    void *data;
};

#define ORR_SOLVER_DEFAULTS                                                                                  \
    { ORR_METHOD_AUTO, 1e-8, 0, 0, 0, NULL }

G_END_DECLS
