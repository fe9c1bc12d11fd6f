/* What the files of this folder share: a run's network, and the work and variables that have joined it. */
#pragma once

#include "environments/model/continuous/dynamics.h"
#include "environments/runtime/team.h"
#include <orrery/continuous.h>

/* A process's work. While it is paused it has no subsystem and no guard. */
typedef struct {
    uint32_t task; /* 0 if the record is spare */
    uint32_t plan; /* of work written as a step */
    uint32_t subsystem, guard;
    uint64_t order; /* the timeline's, when it last joined the network */
    /* Of work in C. */
    uint32_t code;             /* its number, or 0 */
    uint32_t offset;           /* of its variables in the frame */
    ORR_ARRAY(uint32_t) cells; /* what it reads, then what it feeds */
    ORR_ARRAY(double) constants;
} orr_job;

/* Variables that C code has made. */
typedef struct {
    uint32_t env, code;
    uint64_t order;            /* as in a job */
    ORR_ARRAY(uint32_t) cells; /* its own, what it reads, and what it feeds */
    ORR_ARRAY(double) constants;
} orr_addition;

/* How a process's last work on its own was stepped, which is a good start for its next. */
typedef struct {
    orr_stride stride;
    uint32_t generation;
} orr_warm_start;

typedef struct {
    orr_solver_choice solver;
    ORR_ARRAY(char) method; /* the name of a custom method, with no NUL; a load finds it again by this */
    bool used;              /* a subsystem has been made in it, or below it */
    ORR_ARRAY(uint32_t) subsystems; /* that end with it */
} orr_flow_env;

typedef struct {
    const orr_rates_type *type;
    ORR_ARRAY(char) name; /* with no NUL; a load finds the type again by it */
} orr_flow_code;

/* Blocks are its first subsystems, in order; then come two for each delay, the partial sums, and the families
 * that are not stepwise. Lanes rely on every run having these in the same places. */
typedef struct orr_flow {
    orr_network network;
    ORR_ARRAY(uint32_t) traces; /* the subsystem of each traced family, or 0 */
    ORR_ARRAY(orr_addition) additions;
    ORR_ARRAY(orr_job) jobs;
    /* Work that has just ended keeps its place in the solver for the instant, as a loop will often begin it
     * again. */
    uint32_t idle, idle_generation; /* a job or 0; that of its task */
    ORR_ARRAY(uint32_t) spare_jobs;
    ORR_ARRAY(orr_warm_start) warm_starts; /* by task */
    ORR_ARRAY(orr_flow_env) envs;
    ORR_ARRAY(orr_flow_code) codes;
    /* Not state: what orr_env_solver() last showed. */
    orr_assembly shown;
    double *shown_values;
} orr_flow;

extern const orr_network_hooks orr_flow_hooks;

orr_flow *orr_flow_new(orr_run *run);
/* Makes the subsystems that the model declares, from the values in their cells. */
void orr_flow_build(orr_run *run);
/* Makes those of the recorded equations that are stepwise, or of those that are not. */
void orr_flow_add_traces(orr_run *run, bool stepwise);

/* The run's flow, ready for calls on its network; it is made on first use. */
static inline orr_flow *orr_flow_of(orr_run *run) {
    orr_continuous_unload(run);
    orr_flow *flow = run->continuous.flow.length ? run->continuous.flow.at : orr_flow_new(run);
    flow->network.hooks = &orr_flow_hooks;
    flow->network.host = run;
    flow->network.kernels = run->team ? run->team->kernels : NULL;
    flow->network.work = run->team ? &run->team->workspace : NULL;
    flow->network.dt = run->model->facts.dt;
    flow->network.cells = &run->timeline.cells.at;
    flow->network.ramps = orr_timeline_ramps(&run->timeline);
    return flow;
}

/* For a call that leaves the network with something to commit. */
static inline orr_flow *orr_flow_to_change(orr_run *run) {
    run->timeline.attention = true;
    return orr_flow_of(run);
}

const orr_solver_options *orr_flow_options(const orr_run *run, uint32_t env);
orr_flow_env *orr_flow_env_of(orr_flow *flow, uint32_t env);
/* orr_subsystem_add() for an environment. */
uint32_t orr_flow_add_subsystem(orr_run *run, uint32_t env, uint32_t count, const double *values,
                                const uint32_t *cells, uint32_t beside);
/* 1 + its place among the `codes`. */
uint32_t orr_flow_code_of(orr_flow *flow, const orr_rates_type *type);
/* Makes its subsystem, which starts from the values in its cells. */
void orr_flow_add(orr_run *run, const orr_addition *addition);
/* Whether a use of C code is complete and names the right things; if not, fails the run. */
bool orr_flow_check_use(orr_run *run, const orr_rates_use *use);

/* Before C code feeds a variable, which may close a circle: has rates do without partial sums. */
void orr_flow_make_sums_whole(orr_run *run);

/* Blends: blends.c. The first two are the network's hooks. */

double orr_flow_blend(orr_network *network, uint32_t cell, double time, bool extends);
void orr_flow_note_slide(orr_network *network, uint32_t pivot);
bool orr_run_slides(const orr_run *run);
/* The value now of the cell of a blend. */
double orr_blend_value(orr_run *run, const orr_blend_plan *blend);

/* The guard of a job has come to hold. */
void orr_work_finish(orr_run *run, uint32_t id);
/* It is about to: prefetches what lies `depth` pointers from the job. */
void orr_work_expect(const orr_run *run, uint32_t id, int depth);
/* Has a job that was loaded join the network, unless it is paused. False if it does not fit its frame. */
bool orr_work_rejoin(orr_run *run, uint32_t id);
