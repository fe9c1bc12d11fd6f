/* Compiled steps, which runtime/steps/ runs. A written step becomes one or more of these, linked by where
 * each goes on, so loops and branches need no jumps. */
#pragma once

#include "environments/model/model.h"
#include "environments/model/steps/ops.h"
#include "events/timeline.h"

#define ORR_NO_SLOT UINT32_MAX

typedef struct orr_step orr_step;

typedef struct orr_activation orr_activation;

/* Gives the step to go on with, or NULL to wait or to end. */
typedef const orr_step *orr_step_function(const orr_step *step, orr_activation *turn);

/* What a name with indices stands for. */
typedef struct {
    const orr_symbol *symbol;  /* with a choice, the first candidate */
    const orr_formula *choice; /* of a symbol's number; NULL if it is always the same */
} orr_target;

/* A value and where it goes: to a symbol, or else to a slot. */
typedef struct {
    orr_target target;
    uint32_t slot;
    const orr_formula *value;
} orr_pair;

/* The `data` of ORR_DO_LOG. */
typedef struct {
    const char *kind, *target, *text;
} orr_log_line;

/* Each opcode uses the members that it needs. A formula that was not written is NULL. */
struct orr_step {
    orr_step_function *run; /* the function for `op`, once the model is linked */
    const orr_step *next, *otherwise;
    uint32_t number;     /* of the written step, in pre-order from 1: its resume point */
    uint32_t slot;       /* in the frame */
    orr_program program; /* a copy of that of `value`, unless it pulls a cell */
    orr_target target;
    const orr_formula *value, *timeout, *priority;
    ORR_ARRAY(orr_pair) pairs;
    const void *data;
    const char *origin; /* of its changes, for the event log; or NULL */
    orr_place place;
    orr_step_op op;
};

typedef struct {
    orr_type type; /* first, as the timeline points to it */
    const orr_spec *spec;
    const orr_step *first, *handler;
    ORR_ARRAY(orr_step *) steps;             /* all of them, in the order in which they were emitted */
    ORR_ARRAY(const orr_step *) waits;       /* by resume point; NULL for steps that do not wait */
    ORR_ARRAY(const orr_formula *) defaults; /* of its locals; the slot after them is its handle */
    const orr_step **resumes;                /* the `next` of each wait */
    int priority;
    bool spawned;      /* something other than its `start` starts instances */
    bool uses_handles; /* it acts on, or waits for, single instances */
} orr_script;

/* NULL for a process that is written in C. */
const orr_script *orr_script_of(const orr_timeline *timeline, uint32_t kind);
/* The step that waits at a resume point; NULL if none does, or if the process is written in C. */
const orr_step *orr_script_wait(const orr_timeline *timeline, uint32_t kind, uint32_t point);
