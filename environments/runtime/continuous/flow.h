/* What the files of this folder share: the compiled continuous part of a model, and that of a run. */
#pragma once

#include "environments/runtime/team.h"
#include "ode/lanes/lanes.h"
#include <orrery/continuous.h>

/* Declared variables of one island whose rates are one right-hand side, or one use of C code. */
typedef struct {
    uint32_t scope;
    uint32_t beside; /* the part of an earlier block in its island, or 0 */
    const orr_rhs *rhs;
    const orr_rates_type *code;
    ORR_ARRAY(uint32_t) cells, reads;
    ORR_ARRAY(const orr_formula *) constants;
} orr_rate_block;

typedef struct {
    const orr_rhs *rates, *until; /* either may be NULL */
    ORR_ARRAY(uint32_t) locals;   /* that are its variables */
} orr_work_plan;

/* Equations that are worked out together, and the variables whose rates read them: see families.c. */
typedef struct orr_family {
    ORR_ARRAY(const orr_symbol *) equations, variables; /* an equation's `index` is its place here */
    const orr_formula *formula;
    const orr_rhs *rhs;      /* of the recorded equations, which come first; or NULL */
    uint32_t traced, number; /* how many those are; its place among the families with a right-hand side */
} orr_family;

typedef struct {
    orr_solver_options options;
    bool own; /* not just its parent's */
} orr_solver_choice;

/* A declared variable that the plant reads. */
typedef struct {
    orr_link variable;
    uint32_t input;
} orr_sampled;

struct orr_continuous_model {
    orr_rhs_set rhs_set;
    ORR_ARRAY(orr_solver_choice) solvers; /* by scope */
    ORR_ARRAY(orr_continuous_variable) variables;
    ORR_ARRAY(const orr_formula *) initials; /* by variable */
    ORR_ARRAY(orr_rate_block) blocks;
    ORR_ARRAY(orr_family *) families;
    uint32_t traces; /* the families with a right-hand side */
    ORR_ARRAY(orr_work_plan) works;
    ORR_ARRAY(orr_sampled) samples;
    orr_rhs_code *code; /* or NULL if no rate is an expression */
    orr_program *rates; /* of every variable, over cells; only if some have a `guess` */
};

bool orr_scopes_solve_alike(const orr_model *model, uint32_t first, uint32_t second);
void orr_families_compile(orr_compiler *compiler);

/* A process's work. While it is paused it has no part and no guard. */
typedef struct {
    uint32_t task; /* 0 if the record is spare */
    uint32_t plan; /* of work written as a step */
    uint32_t part, guard;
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
} orr_habit;

typedef struct {
    orr_solver_choice solver;
    bool used;                 /* a part has been made in it, or below it */
    ORR_ARRAY(uint32_t) parts; /* that end with it */
} orr_flow_env;

typedef struct {
    const orr_rates_type *type;
    ORR_ARRAY(char) name; /* with no NUL; a load finds the type again by it */
} orr_flow_code;

/* Blocks are its first parts, in order, and families the next. */
typedef struct orr_flow {
    orr_network network;
    ORR_ARRAY(orr_addition) additions;
    ORR_ARRAY(orr_job) jobs;
    /* Work that has just ended keeps its place in the solver for the instant, as a loop will often begin it
     * again. */
    uint32_t idle, idle_generation; /* a job or 0; that of its task */
    ORR_ARRAY(uint32_t) spare_jobs;
    ORR_ARRAY(orr_habit) habits; /* by task */
    ORR_ARRAY(orr_flow_env) envs;
    ORR_ARRAY(orr_flow_code) codes;
    /* Not state: what orr_env_solver() last showed. */
    orr_assembly shown;
    double *shown_values;
} orr_flow;

extern const orr_network_hooks orr_flow_hooks;

orr_flow *orr_flow_new(orr_run *run);

/* The run's flow, ready for calls on its network; it is made on first use. */
static inline orr_flow *orr_flow_of(orr_run *run) {
    orr_continuous_unload(run);
    orr_flow *flow = run->continuous.flow.length ? run->continuous.flow.at : orr_flow_new(run);
    flow->network.hooks = &orr_flow_hooks;
    flow->network.host = run;
    flow->network.compiled = run->team ? run->team->rates : NULL;
    flow->network.work = run->team ? &run->team->workspace : NULL;
    flow->network.dt = run->model->facts.dt;
    flow->network.cells = &run->timeline.cells.at;
    flow->network.ramps = &run->timeline.ramps;
    return flow;
}

/* For a call that leaves the network with something to commit. */
static inline orr_flow *orr_flow_to_change(orr_run *run) {
    run->timeline.attention = true;
    return orr_flow_of(run);
}

const orr_solver_options *orr_flow_options(const orr_run *run, uint32_t env);
orr_flow_env *orr_flow_env_of(orr_flow *flow, uint32_t env);
/* orr_part_add() for an environment. */
uint32_t orr_flow_add_part(orr_run *run, uint32_t env, uint32_t count, const double *values,
                           const uint32_t *cells, uint32_t beside);
/* 1 + its place among the `codes`. */
uint32_t orr_flow_code_of(orr_flow *flow, const orr_rates_type *type);
/* Makes its part, which starts from the values in its cells. */
void orr_flow_add(orr_run *run, const orr_addition *addition);
/* Whether a use of C code is complete and names the right things; if not, fails the run. */
bool orr_flow_check_use(orr_run *run, const orr_rates_use *use);

/* The guard of a job has come to hold. */
void orr_work_finish(orr_run *run, uint32_t id);
/* It is about to: prefetches what lies `depth` pointers from the job. */
void orr_work_expect(const orr_run *run, uint32_t id, int depth);
/* Has a job that was loaded join the network, unless it is paused. False if it does not fit its frame. */
bool orr_work_rejoin(orr_run *run, uint32_t id);
