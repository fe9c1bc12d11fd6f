/* Running processes that are written as steps. */
#pragma once

#include "environments/model/steps/code.h"

typedef struct orr_run orr_run;

/* Makes a newly compiled model's processes runnable, by giving each step the function for its opcode. */
void orr_steps_link(orr_model *model);

/* Gives a new process its priority and its locals, but for those that `given` (which may be NULL) marks. */
void orr_script_initialise(const orr_script *script, orr_run *run, orr_process process, const bool *given);
/* A handle as the number that expressions see. */
double orr_handle_number(orr_process process);

/* Fails the run if it has a deadlock that none of its steps can break. */
void orr_steps_refuse_deadlock(orr_timeline *timeline);
/* The timeline's hooks `gates` and `fixed_rank`. */
const orr_gates *orr_steps_gates(const orr_timeline *timeline, uint32_t task);
double orr_steps_fixed_rank(const orr_timeline *timeline, uint32_t task);

/* The timeline's hooks of these names. */
bool orr_steps_foresee(orr_timeline *timeline, uint32_t task, const double *item);
void orr_steps_regained(orr_timeline *timeline, uint32_t task, uint32_t mark, uint32_t old_unit,
                        uint32_t unit);
