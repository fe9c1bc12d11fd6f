/* Compiled steps, which runtime/steps/ runs. A written step becomes one or more of these, linked by where
 * each goes on, so loops and branches need no jumps. */
#pragma once

#include "environments/model/formula.h"
#include "environments/model/model.h"
#include "environments/model/steps/ops.h"
#include "events/timeline.h"

#define ORR_NO_SLOT UINT32_MAX

typedef struct orr_step orr_step;

typedef struct orr_activation orr_activation;

/* Gives the step to go on with, or NULL to wait or to end. */
typedef const orr_step *orr_step_function(const orr_step *step, orr_activation *turn);

/* Picks a symbol as a step runs. Where the index is simply a local, `symbols` has the candidates that it
 * names outright. */
typedef struct {
    const orr_formula *number;
    const orr_symbol *const *symbols;
    uint32_t slot, count;
} orr_target_choice;

/* What a name with indices stands for. */
typedef struct {
    const orr_symbol *symbol;        /* with a choice, the first candidate */
    const orr_target_choice *choice; /* NULL if it is always the same */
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

/* The steps of one process as they stand in a script: its own, or those that one `call` has put in place. */
typedef struct orr_procedure {
    const struct orr_procedure *caller; /* NULL for the script's own */
    const char *name;                   /* within its scope */
    const orr_spec *spec;
    uint32_t first_slot, local_count;
    const orr_step *entry;       /* for a call, the step that gives its locals their values */
    const orr_step *handlers[2]; /* `on_interrupt` and `on_preempt`; where one is NULL, the caller's runs */
} orr_procedure;

static inline bool orr_procedure_has_local(const orr_procedure *procedure, uint32_t slot) {
    return slot >= procedure->first_slot && slot - procedure->first_slot < procedure->local_count;
}

/* Each opcode uses the members that it needs. A formula that was not written is NULL. */
struct orr_step {
    orr_step_function *run; /* the function for `op`, once the model is linked */
    const orr_step *next, *otherwise;
    uint32_t number;     /* of the written step, in pre-order from 1 and through calls: its resume point */
    uint32_t slot;       /* in the frame */
    orr_program program; /* a copy of that of `value`, unless it pulls a cell */
    orr_target target;
    const orr_formula *value, *timeout, *priority;
    ORR_ARRAY(orr_pair) pairs;
    const void *data;
    const char *origin; /* of its changes, for the event log; or NULL */
    orr_place place;
    orr_step_op op;
    bool in_handler;
    const orr_formula *rank, *count;
    const orr_procedure *procedure;
    const orr_spec *event; /* what a spawn tells the event log; or NULL */
};

typedef struct {
    orr_type type; /* first, as the timeline points to it */
    const orr_spec *spec;
    const orr_step *first;
    ORR_ARRAY(const orr_procedure *) procedures; /* its own, and then those of its calls */
    ORR_ARRAY(orr_step *) steps;                 /* all of them, in the order in which they were emitted */
    ORR_ARRAY(const orr_step *) waits;           /* by resume point; NULL for steps that do not wait */
    ORR_ARRAY(const orr_formula *) defaults;     /* of its locals; the slot after them is its handle */
    const orr_step **resumes;                    /* the `next` of each wait */
    int priority;
    bool spawned;      /* something other than its `start` starts instances */
    bool preemptible;  /* some procedure has `on_preempt` */
    bool uses_handles; /* it acts on, or waits for, single instances */
} orr_script;

/* NULL for a process that is written in C. */
const orr_script *orr_script_of(const orr_timeline *timeline, uint32_t kind);
/* The step that waits at a resume point; NULL if none does, or if the process is written in C. */
const orr_step *orr_script_wait(const orr_timeline *timeline, uint32_t kind, uint32_t point);
