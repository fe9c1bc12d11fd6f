/* What every run begins with: initial values, and then the first entries of its lists. */
#pragma once

#include "environments/model/compiler.h"

/* The runs that something applies to. */
typedef struct {
    double *numbers; /* NULL means every run. */
    size_t count;
} orr_lane_set;

typedef struct {
    const orr_symbol *symbol;
    bool capacity;
    const orr_formula *value;
} orr_initial;

typedef struct {
    const orr_symbol *resource;
    orr_formula_list pairs; /* Times and capacities alternate. */
    const orr_formula *period;
} orr_shift_plan;

typedef struct {
    uint32_t scope;
    const orr_symbol *target;
    orr_action action;
    const orr_formula *at, *value, *over;
    const char *origin;
    const char *id; /* The log shows it, if there is one. */
    orr_lane_set lanes;
} orr_intervention;

typedef struct {
    const orr_symbol *process;
    orr_formula_list times;
    double *arrivals; /* A table gives rising times instead, which are scheduled one at a time. */
    size_t arrival_count;
    /* For each local, the column that it takes its value from, or NULL. It is NULL itself if none does. */
    const double **columns;
    size_t local_count;
    uint32_t *rows; /* Each arrival has one in those columns. */
    const orr_formula *count;
    int priority;
    orr_lane_set lanes;
} orr_start_plan;

typedef struct {
    uint32_t test, kind;
} orr_trigger;

typedef struct orr_launch_plan {
    ORR_ARRAY(orr_initial) initials;
    ORR_ARRAY(orr_shift_plan) shifts;
    ORR_ARRAY(orr_intervention) interventions;
    ORR_ARRAY(orr_start_plan) starts;
    ORR_ARRAY(orr_trigger) triggers;
} orr_launch_plan;

void orr_launch_plan_init(orr_compiler *compiler);
/* Starts a parameter, a variable or a tank's level at `value`, or else the `capacity` of a resource, store or
 * tank. A constant goes straight into the prototype. */
void orr_launch_plan_add_initial(orr_compiler *compiler, const orr_symbol *symbol, bool capacity,
                                 const orr_formula *value);
void orr_launch_plan_add_shifts(orr_compiler *compiler, const orr_symbol *resource);
/* Gives what `target` names, which it changes or starts; or NULL after a problem. */
const orr_symbol *orr_launch_plan_add_intervention(orr_compiler *compiler, uint32_t scope,
                                                   const orr_spec *spec, const char *target,
                                                   uint32_t position);
void orr_launch_plan_add_starts(orr_compiler *compiler, const orr_symbol *process);

/* Gives the symbol its initial value in a run, or in the prototype. */
void orr_initial_apply(const orr_initial *of, orr_timeline *timeline, double value);
