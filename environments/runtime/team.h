/* A team is a set of runs of one model that advance together, and share one lane engine. */
#pragma once

#include "environments/runtime/run.h"
#include "environments/runtime/team_options.h"
#include "ode/methods/stepper.h"
#include "ode/rhs/rhs.h"

struct orr_team {
    orr_model *model;
    orr_team_options options;
    orr_engine *engine;             /* NULL without a plant */
    struct orr_lanes *solver_lanes; /* NULL if they would be of no use: see continuous/lanes.h */
    uint32_t loaded;                /* How many runs are in those lanes. */
    bool loading;                   /* Runs may be put in those lanes now. */
    orr_rhs_kernel kernels[ORR_RHS_ENTRIES];
    orr_workspace workspace; /* The solvers of all its runs share this. */
    int64_t cancelled_at;    /* The monotonic time at which this advance saw a cancellation, or 0. */
    bool advancing;
    bool single_step; /* this advance ends with the first event */
    uint64_t events_before_step;
    const orr_model *awaited; /* This advance ends once its test holds: see orr_condition_await(). */
    bool awaited_holds;
    bool coasting; /* The advance to `coasted_to` has been left open: see orr_team_coast(). */
    double coasted_to;
    bool owned_by_env; /* it is freed with its only run's root */
    bool burning_in;
    int64_t longest_burst; /* After this many ticks, a cancellation is noticed. */
    int64_t *needed;       /* Each lane's run must next be visited before this tick. */
    double *row;           /* It has room for one row. */
    uint32_t lanes, count;
    orr_run runs[];
};

static inline orr_run *orr_team_run(const orr_team *team, uint32_t lane) {
    return (orr_run *)&team->runs[lane];
}

static inline bool orr_team_revives(const orr_team *team) {
    return team->options.steered && !team->options.ends_are_final;
}

orr_engine_options orr_team_engine_options(const orr_team_options *options);
/* Whether a run's start should be given up; if so, `error` says that. */
bool orr_run_is_halted(const orr_run *run, GError **error);
