/* The inside of a team, for the files that start, advance, copy and save its runs. */
#pragma once

#include "environments/runtime/run.h"
#include "ode/methods/stepper.h"

#include <float.h>

struct orr_team {
    orr_model *model;
    orr_team_options options;
    orr_engine *engine;               /* NULL without a plant */
    struct orr_lanes *solver_lanes;   /* NULL if they would be of no use: see continuous/lanes.h */
    uint32_t loaded;                  /* runs that are in those */
    bool loading;                     /* runs may be put there now */
    const struct orr_compiled *rates; /* NULL while they are interpreted */
    double steps_to_review;
    orr_workspace workspace; /* of all their solvers */
    int64_t cancelled_at;    /* on the monotonic clock: when this advance first saw that, or 0 */
    bool advancing;
    bool owned_by_env; /* it is freed with its only run's root */
    bool burning_in;
    int64_t longest_burst; /* in ticks, so that a cancellation is soon noticed */
    int64_t *needed;       /* by lane: the tick before which its run must next be visited */
    double *row;           /* room for one */
    uint32_t lanes, count;
    orr_run runs[];
};

/* The state of a run, all but its lane of the plant. */
extern const orr_layout orr_run_layout;
extern const orr_hooks orr_run_hooks;

orr_engine_options orr_team_engine_options(const orr_team_options *options);
/* Makes the lane a copy of the model's prototype, with its keys and initial values. */
void orr_run_reset(orr_run *run, const orr_run_keys *keys, double start);
/* Restarts the team's engine for `count` runs from `start`, and freezes its other lanes. */
void orr_team_restart(orr_team *team, uint32_t count, double start);
/* Makes the next unused lane of a team a copy of a run of the same model. */
bool orr_run_copy(orr_run *to, const orr_run *from, GError **error);
/* About what a copy takes. */
size_t orr_run_bytes(const orr_run *run);
/* Whether there is memory for copies of them. */
bool orr_runs_may_copy(const orr_run *runs, uint32_t count, GError **error);
/* Makes the lane what orr_run_save() saved. After a failure it is fit only to be reset or freed. */
bool orr_run_load(orr_run *run, GVariant *saved, const orr_code *code, GError **error);
/* The timeline's hook for that. */
bool orr_run_accepts(orr_timeline *timeline, const orr_loaded *loaded);
/* Advances a team of one through its next event. */
void orr_run_step(orr_run *run);
/* A team that a program steers through the public API. */
orr_team *orr_team_new_steered(orr_model *model, uint32_t lanes, const orr_env_options *options,
                               GError **error);
/* The same for one run, whose root owns the team. */
orr_team *orr_team_new_for_env(orr_model *model, const orr_env_options *options, GError **error);

static inline bool orr_run_is_live(const orr_run *run) {
    return run->status == ORR_RUN_PAUSED && !run->timeline.stopped && !run->timeline.failure;
}

/* How far apart two times may be, and still be the same but for rounding. */
static inline double orr_rounding(double time) {
    return isfinite(time) ? 4 * DBL_EPSILON * fabs(time) : 0;
}

#define ORR_NEVER (INT64_C(1) << 62) /* as a tick or a row */

/* The first tick at or after a time. */
int64_t orr_tick_at(const orr_model *model, double time);

/* For the hooks and the layout. */
extern const orr_layout orr_pending_layout;
void orr_change_fire(orr_run *run, uint32_t id);
/* The name of each pending change's target, as `aay`. Loading them also checks the changes. */
GVariant *orr_changes_save_targets(const orr_run *run);
bool orr_changes_load_targets(orr_run *run, const char *const *names);
