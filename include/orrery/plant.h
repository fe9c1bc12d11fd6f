/* Many runs of one model, stepped together, for programs that need no environment. Lane i is the
 * model's run i, to the bit: it has that run's noise, drawn parameters and interventions. A plant belongs to
 * one thread at a time. */
#pragma once

#include <orrery/env.h>

G_BEGIN_DECLS

typedef struct orr_plant orr_plant;

/* At time 0, with the model's `init` done. `options` may be NULL; its `run` is that of lane 0. */
ORR_API orr_plant *orr_plant_new(orr_model *model, uint32_t lanes, const orr_env_options *options,
                                 GError **error);
/* A copy that goes on identically, on any thread. It starts with no rows. */
ORR_API orr_plant *orr_plant_fork(const orr_plant *plant, GError **error);
ORR_API void orr_plant_free(orr_plant *plant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_plant, orr_plant_free)

/* Runs every tick before `until`, and none past the model's duration. If a lane has failed, the error
 * says which and why; the others have still run. */
ORR_API bool orr_plant_run(orr_plant *plant, double until, GError **error);
ORR_API uint32_t orr_plant_lanes(const orr_plant *plant);
ORR_API double orr_plant_time(const orr_plant *plant);
/* ORR_RUN_PAUSED while the lane can go on. One that has stopped or failed stays as it was then. */
ORR_API orr_run_status orr_plant_status(const orr_plant *plant, uint32_t lane);
/* ORR_KERNEL_INTERPRETED or ORR_KERNEL_COMPILED: what ran the latest tick. */
ORR_API orr_kernel orr_plant_kernel(const orr_plant *plant);

/* Schedules a change on the `count` lanes listed, or on all if `lanes` is NULL. */
ORR_API bool orr_plant_change(orr_plant *plant, const orr_change *change, const uint32_t *lanes, size_t count,
                              GError **error);

/* Looks for a value as orr_env_read() does. This is a search, so an unknown name or lane is no mistake, and
 * gives NaN. */
ORR_API double orr_plant_read(orr_plant *plant, uint32_t lane, const char *name);
/* As orr_env_figures(). */
ORR_API bool orr_plant_figures(orr_plant *plant, uint32_t lane, const char *name, orr_figures *figures);
/* As orr_env_take_rows(), for one lane. Rows are kept only if the options say `keep_rows`. */
ORR_API double *orr_plant_take_rows(orr_plant *plant, uint32_t lane, size_t *row_count);

G_END_DECLS
