/* Making, running, reading and forking environments. Unless it says otherwise, a call here acts on
 * the whole tree that its environment belongs to. */
#pragma once

#include <orrery/model.h>
#include <orrery/statistics.h>

G_BEGIN_DECLS

/* How the plant is stepped. Results are the same to the bit. */
typedef enum { ORR_KERNEL_AUTO, ORR_KERNEL_INTERPRETED, ORR_KERNEL_COMPILED } orr_kernel;

/* All zeroes gives the model's first run. */
typedef struct {
    bool has_seed; /* `seed` replaces the model's */
    uint64_t seed;
    uint64_t run; /* picks the noise, the drawn parameters and the interventions with `lanes` */
    orr_kernel kernel;
    bool keep_rows;             /* for orr_env_take_rows() */
    const volatile int *cancel; /* once this is not 0, the start is given up */
} orr_env_options;

/* An empty environment, at time 0 and not running. */
ORR_API orr_env *orr_env_new(void);
/* A run of `model`, at time 0, with its `init` done. `options` may be NULL. */
ORR_API orr_env *orr_env_start(orr_model *model, const orr_env_options *options, GError **error);
/* A separate simulation with its own clock and new random keys, taken from those of `outer`. With
 * no model it is empty. */
ORR_API orr_env *orr_env_nest(orr_env *outer, orr_model *model, GError **error);
/* Frees a root and its tree. Freeing one that is running fails its run and frees nothing. */
ORR_API void orr_env_free(orr_env *env);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_env, orr_env_free)

/* Why a run returned. Only a failure is zero. */
typedef enum {
    ORR_RUN_FAILED,
    ORR_RUN_PAUSED,   /* at `until`, or after its one step */
    ORR_RUN_FINISHED, /* at the model's duration */
    ORR_RUN_STOPPED,  /* by the model */
    ORR_RUN_DRY,      /* with no end in time, and nothing left to happen */
} orr_run_status;

/* Executes all that is before `until` and nothing at it, and leaves the clock there. It never goes
 * past the model's duration; INFINITY runs to that, or with none until the run stops or runs dry. */
ORR_API orr_run_status orr_env_run(orr_env *env, double until, GError **error);
/* Runs up to and including the next event. */
ORR_API orr_run_status orr_env_step(orr_env *env, GError **error);

/* A copy of the whole tree that goes on identically, on any thread; returns its root. In a fork made
 * by a process, that process never goes on. It fails only for lack of memory. */
ORR_API orr_env *orr_env_fork(const orr_env *env, GError **error);
/* Gives every stream a new future, so that a look-ahead cannot see the true one. */
ORR_API void orr_env_rekey(orr_env *env, uint64_t key);

/* The value now of anything that an expression could name from `env`. An unknown name fails the run. */
ORR_API double orr_env_read(orr_env *env, const char *name);

typedef enum { ORR_SET, ORR_SHIFT, ORR_SCALE } orr_action;

typedef struct {
    const char *target; /* a variable, a continuous variable, a schedule or `operator.parameter` */
    double value;
    orr_action action;
    double over;  /* the length of a ramp, or 0 for a step */
    double after; /* the delay, or 0 for now */
} orr_change;

ORR_API bool orr_env_change(orr_env *env, const orr_change *change, GError **error);

/* The statistics so far of a variable, a tally, `R.queue` and the like, or a recorded signal or
 * continuous variable. False if there is none of that name. */
ORR_API bool orr_env_figures(orr_env *env, const char *name, orr_figures *figures);
ORR_API void orr_env_restart_statistics(orr_env *env);

/* The rows recorded so far, which the environment then forgets: for each, the time and a value of
 * each of the model's series. Free them with g_free(). */
ORR_API double *orr_env_take_rows(orr_env *env, size_t *row_count);

typedef struct {
    uint64_t events, steps, ode_steps;
    uint64_t settle_steps;                  /* plant evaluations for the start, coarse and fine together */
    uint64_t coarse_steps;                  /* of those, the ones by the coarse environment */
    uint64_t coarse_events;                 /* run by a coarse model */
    double coarse_time, residual;           /* how long that ran, and the relative distance left to rest */
    uint64_t moved_states, moved_processes; /* by the hand-over */
    bool compiled; /* the compiled kernel has stepped it; unlike the rest, this may vary */
} orr_work;

ORR_API orr_work orr_env_work(const orr_env *env);

G_END_DECLS
