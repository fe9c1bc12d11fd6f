/* Carries out the model's launch plan in a run. */
#pragma once

#include "environments/model/launch_plan.h"
#include "environments/runtime/run.h"

/* An instance that a `start` gives. */
typedef struct {
    uint32_t kind;
    uint32_t task; /* 0 until the run is launched */
    double delay;
    bool withdrawn; /* A hand-over has supplied this instance instead. */
} orr_start;
typedef ORR_ARRAY(orr_start) orr_start_list;

/* Sets the initial values that differ between runs. */
void orr_launch_set_initials(orr_run *run);
/* Draws the counts and times of the processes that start in this run, in written order. */
void orr_launch_list_starts(orr_run *run, orr_start_list *starts);
/* Times count from now. */
void orr_launch(orr_run *run, const orr_start_list *starts);

/* Carries out an event that launching has posted. */
void orr_launch_fire(orr_run *run, orr_tag event, double value);
/* Whether launching could have posted an event that has been loaded. */
bool orr_launch_accepts(const orr_model *model, orr_tag event);
