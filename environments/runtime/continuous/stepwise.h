/* The statistics of stepwise equations (see model/continuous/stepwise.h), which are kept like those of
 * variables. Once a cell that one of them reads ramps, or a load finds that the output names others, the
 * solver traces them all for the rest of the run. */
#pragma once

#include "core/stats/stats.h"
#include "environments/model/continuous/stepwise.h"

typedef struct orr_run orr_run;

typedef struct {
    orr_timed timed;
    double held;
    uint64_t name; /* a hash of the equation's */
} orr_stepwise_path;

typedef struct {
    /* In the order of the model's plan while `untraced`. After that they are closed, and in order of name. */
    ORR_ARRAY(orr_stepwise_path) paths;
    ORR_ARRAY(double) values;  /* room to work a group out */
    ORR_ARRAY(uint8_t) faulty; /* by group: it reads an index or a key that names nothing */
    bool untraced;
} orr_stepwise;

extern const orr_layout orr_stepwise_layout;

/* Before the run's traces are made. */
void orr_stepwise_start(orr_run *run);
/* The same after a load. */
void orr_stepwise_rejoin(orr_run *run);

/* The timeline's hooks. */
void orr_stepwise_notice(orr_run *run, uint32_t group);
void orr_stepwise_refuse_faults(orr_run *run);

/* Gives the statistics of a recorded equation up to now, or up to when the solver took it over. False if
 * the solver has had it all along. */
bool orr_stepwise_timed(const orr_run *run, const orr_symbol *equation, orr_timed *closed);
void orr_stepwise_restart_statistics(orr_run *run);
