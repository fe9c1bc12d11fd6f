/* Continuous variables and continuous work from C, and an environment's solver.
 *
 *     static void heat(const orr_point *at, double *rates) {
 *         rates[0] = at->constants[0] * (1500 - at->y[0]);
 *     }
 *     static double hot(const orr_point *at) { return at->y[0] - 900; }
 *     static const orr_rates_type heating = {"heating", .states = 1, .constants = 1,
 *                                            .rates = heat, .until = hot, .linear = true};
 *     ...
 *     ORR_WORK(&heating, &self->temp, .constants = &self->k);
 *
 * A mistake in these calls fails the run. */
#pragma once

#include <orrery/process.h>
#include <orrery/rates.h>
#include <orrery/variable.h>

G_BEGIN_DECLS

/* One use of a type. Each array has as many elements as the type says, and is copied. */
typedef struct {
    const orr_rates_type *type;
    double *y;
    const orr_variable *reads; /* variables, continuous variables or signals, from orr_variable_find() */
    const orr_variable *feeds; /* continuous variables */
    const double *constants;
} orr_rates_use;

/* Puts the process on the continuous list until the type's `until` holds, going on at once if it does
 * already. The arguments initialise an orr_rates_use, whose `y` must point into the frame; it is brought up
 * to date when the work ends or pauses. A type with no `rates` only waits for its `until`. */
#define ORR_WORK(...) ORR_WORK_WITHIN(INFINITY, __VA_ARGS__)
#define ORR_WORK_WITHIN(timeout, ...)                                                                        \
    ORR_AWAIT(__extension__({                                                                                \
        const orr_rates_use orr_use_ = {__VA_ARGS__};                                                        \
        orr_wait_work(env, &orr_use_, timeout);                                                              \
    }))
ORR_API bool orr_wait_work(orr_env *env, const orr_rates_use *use, double timeout);

/* Makes continuous variables with the given names, starting from `use->y`, and returns the first. They move
 * until their environment is removed. Find, read and set them as any other variable. */
ORR_API orr_variable orr_continuous_new(orr_env *env, const char *const *names, const orr_rates_use *use);

/* An environment that has been given no options has its parent's. */
ORR_API orr_solver_options orr_env_solver_options(orr_env *env);
ORR_API void orr_env_set_solver_options(orr_env *env, orr_solver_options options);

/* The state of one solver. The pointers last until the next call on the tree. */
typedef struct {
    orr_solver_options options; /* the tightest of the environments that share it */
    /* These five are the objects that take the steps. They are NULL under `auto`, which does not use GSL. */
    const gsl_odeiv2_step_type *type;
    const gsl_odeiv2_step *stepper;
    const gsl_odeiv2_control *control; /* NULL with a fixed step */
    const gsl_odeiv2_evolve *evolver;
    const gsl_odeiv2_system *system;
    double step; /* the size that it will try next; 0 before the first */
    size_t dimension;
    const double *y, *dydt; /* now */
    bool changed;           /* in this instant, so that it is about to restart */
    bool stiff;             /* the method in use is implicit */
} orr_solver;

/* Variables that do not depend on each other have solvers of their own. Returns how many the environment's
 * variables and working processes are in, and fills in `*solver` if `which` is less. It changes nothing. */
ORR_API size_t orr_env_solver(orr_env *env, size_t which, orr_solver *solver);
/* Restarts one of those solvers with the size of step that it is to try first. */
ORR_API void orr_env_set_solver_step(orr_env *env, size_t which, double step);
/* Assigns all the variables of one of them, in the order of its `y`. */
ORR_API void orr_env_set_solver_y(orr_env *env, size_t which, const double *y);

/* Moves the clock of the tree forward without integrating: continuous variables keep their values. It fails
 * if the tree is running or has ended, or if an event, a tick, a row, the end of the warm-up or the duration
 * comes before `time`, or a condition on the time would come to hold. */
ORR_API bool orr_env_set_time(orr_env *env, double time, GError **error);

G_END_DECLS
