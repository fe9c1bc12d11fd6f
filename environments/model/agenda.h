/* What every run begins with: initial values, and then the first entries of its lists. */
#pragma once

#include "environments/runtime/run.h"

typedef ORR_ARRAY(const orr_formula *) orr_formula_list;

/* The runs that something applies to. */
typedef struct {
    double *numbers; /* NULL for all */
    size_t count;
} orr_lane_set;

typedef struct {
    const orr_symbol *symbol;
    bool capacity;
    const orr_formula *value;
} orr_initial;

typedef struct {
    const orr_symbol *resource;
    orr_formula_list pairs; /* a time, then a capacity */
    const orr_formula *period;
} orr_shift_plan;

typedef struct {
    uint32_t scope;
    const orr_symbol *target;
    orr_action action;
    const orr_formula *at, *value, *over;
    const char *origin;
    orr_lane_set lanes;
} orr_intervention;

typedef struct {
    const orr_symbol *process;
    orr_formula_list times;
    double *arrivals; /* or, from a table, rising times that are scheduled one at a time */
    size_t arrival_count;
    const orr_formula *count;
    int priority;
    orr_lane_set lanes;
} orr_start_plan;

typedef struct {
    uint32_t test, kind;
} orr_trigger;

/* An instance that a `start` gives. */
typedef struct {
    uint32_t kind;
    uint32_t task; /* 0 until the run is launched */
    double delay;
    bool withdrawn; /* by a hand-over */
} orr_start;
typedef ORR_ARRAY(orr_start) orr_start_list;

typedef struct orr_agenda {
    ORR_ARRAY(orr_initial) initials;
    ORR_ARRAY(orr_shift_plan) shifts;
    ORR_ARRAY(orr_intervention) interventions;
    ORR_ARRAY(orr_start_plan) starts;
    ORR_ARRAY(orr_trigger) triggers;
} orr_agenda;

/* Compiling. */

void orr_agenda_init(orr_compiler *compiler);
/* Starts a parameter, a variable or a tank's level at `value`, or else the `capacity` of a resource, store or
 * tank. A constant goes straight into the prototype. */
void orr_agenda_add_initial(orr_compiler *compiler, const orr_symbol *symbol, bool capacity,
                            const orr_formula *value);
void orr_agenda_add_shifts(orr_compiler *compiler, const orr_symbol *resource);
void orr_agenda_add_intervention(orr_compiler *compiler, uint32_t scope, const orr_spec *spec,
                                 uint32_t position);
void orr_agenda_add_starts(orr_compiler *compiler, const orr_symbol *process);
void orr_agenda_add_trigger(orr_compiler *compiler, uint32_t scope, const orr_spec *spec, uint32_t kind);

/* Running, in launch.c. */

void orr_run_set_initial(orr_run *run, const orr_initial *of, double value);
void orr_agenda_initialise(orr_run *run);
/* Draws the counts and times of the processes that start in this run, in written order. */
void orr_agenda_list_starts(orr_run *run, orr_start_list *starts);
/* Times count from now. */
void orr_agenda_launch(orr_run *run, const orr_start_list *starts);
/* For the events that launching posts. */
void orr_agenda_fire(orr_run *run, orr_tag event, double value);
bool orr_agenda_accepts(const orr_model *model, orr_tag event);
