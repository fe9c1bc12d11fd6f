/* For a program that reads, sets and runs in a tight loop, as a controller or a learner does. */
#pragma once

#include <orrery/plant.h>

G_BEGIN_DECLS

/* A name of a model's root that has been looked up once, to be read or to be set. It lasts as long as the
 * model, and serves every environment and plant of that model. */
typedef struct orr_getter orr_getter;
typedef struct orr_setter orr_setter;

/* For anything that an expression could name. */
ORR_API const orr_getter *orr_model_getter(const orr_model *model, const char *name, GError **error);
/* For anything that an orr_change could. */
ORR_API const orr_setter *orr_model_setter(const orr_model *model, const char *name, GError **error);

ORR_API orr_model *orr_env_model(const orr_env *env);
ORR_API orr_model *orr_plant_model(const orr_plant *plant);

/* As orr_env_read(), and as orr_env_change() for a step now. A handle of another model fails the run. */
ORR_API double orr_env_get(orr_env *env, const orr_getter *getter);
ORR_API bool orr_env_set(orr_env *env, const orr_setter *setter, double value, GError **error);

/* The same with a value for each lane. A lane that has ended is not set, and neither is one whose value is
 * refused; the error says which that is. */
ORR_API bool orr_plant_get(orr_plant *plant, const orr_getter *getter, double *values, GError **error);
ORR_API bool orr_plant_set(orr_plant *plant, const orr_setter *setter, const double *values, GError **error);

/* As orr_env_run(), but it pauses at the end of the first instant at which `condition` holds, which may be
 * now, and then sets `*met`. A crossing is located as for a step's `until`. The condition may read the root's
 * names, but no operator's parameter, table or function of the model's own. */
ORR_API orr_run_status orr_env_run_until(orr_env *env, const char *condition, double until, bool *met,
                                         GError **error);

/* As orr_plant_run(), but it pauses after the first instant at which `condition` holds in any lane: with
 * operators at the next tick, and otherwise just past that instant. If it holds now, no lane moves. `met`
 * gets, for each lane, the time at which it came to hold, or NaN if it has not. Each lane is run ahead alone
 * to find that, so `until` or the model's duration must be finite. */
ORR_API bool orr_plant_run_until(orr_plant *plant, const char *condition, double until, double *met,
                                 GError **error);

/* Once `*cancel` is not 0, a call that runs it soon pauses. A signal handler or another thread may set that.
 * NULL is for none, which is what a fork has. */
ORR_API void orr_env_set_cancel(orr_env *env, const volatile int *cancel);
ORR_API void orr_plant_set_cancel(orr_plant *plant, const volatile int *cancel);

G_END_DECLS
