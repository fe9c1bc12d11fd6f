/* Compiled steps, and what runs them. A written step becomes one or more of these, linked by where each
 * goes on, so loops and branches need no jumps. */
#pragma once

#include "environments/runtime/run.h"

typedef struct orr_step orr_step;

/* One turn of a process. */
typedef struct {
    orr_run *run;
    orr_env *env;
    double *locals;
    uint32_t *point;
    orr_process spawned; /* by the latest step */
    bool looped;         /* since it last waited */
} orr_activation;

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

/* Each function uses the members that it needs. A formula that was not written is NULL. */
struct orr_step {
    orr_step_function *run;
    const orr_step *next, *otherwise;
    uint32_t number;   /* of the written step, in pre-order from 1: its resume point */
    uint32_t slot;     /* in the frame */
    orr_program quick; /* a copy of that of `value`, unless it pulls a cell */
    orr_target target;
    const orr_formula *value, *timeout, *priority;
    ORR_ARRAY(orr_pair) pairs;
    const void *data;
    const char *origin; /* of its changes, for the event log; or NULL */
    orr_place place;
};

typedef struct {
    orr_type type; /* first, as the timeline points to it */
    const orr_spec *spec;
    const orr_step *first, *handler;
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
/* Gives a new process its priority and its locals, but for those that `given` (which may be NULL) marks. */
void orr_script_initialise(const orr_script *script, orr_run *run, orr_process process, const bool *given);

/* A handle as the number that expressions see, and back: none if the process has ended. */
double orr_handle_number(orr_process process);
orr_process orr_handle_process(orr_activation *turn, double number);

/* orr_formula_read(), but a tiny program, which cannot fail, is evaluated in line. */
static inline double orr_turn_compute(const orr_activation *turn, const orr_formula *formula,
                                      const orr_program *program) {
    if (program->form == ORR_FORM_DRAW)
        return orr_program_draw(program, turn->run->timeline.streams.at);
    if (ORR_UNLIKELY(program->form == ORR_FORM_CODE || turn->run->timeline.ramps.live.length))
        return orr_formula_read(turn->run, formula, turn->locals);
    orr_inputs inputs;
    inputs.space[ORR_SPACE_CELL] = turn->run->timeline.cells.at;
    inputs.space[ORR_SPACE_LOCAL] = turn->locals;
    return orr_program_value(program, &inputs);
}

static inline double orr_turn_value(const orr_activation *turn, const orr_formula *formula) {
    return formula->pull_count ? orr_formula_read(turn->run, formula, turn->locals)
                               : orr_turn_compute(turn, formula, formula->program);
}

static inline double orr_step_value(const orr_step *step, const orr_activation *turn) {
    return orr_turn_compute(turn, step->value, &step->quick);
}

static inline double orr_turn_option(const orr_activation *turn, const orr_formula *formula,
                                     double fallback) {
    return ORR_UNLIKELY(formula) ? orr_formula_read(turn->run, formula, turn->locals) : fallback;
}

/* A bad index fails the run, and gives the first candidate. */
const orr_symbol *orr_turn_choose(const orr_activation *turn, const orr_target *target);

static inline const orr_symbol *orr_turn_symbol(const orr_activation *turn, const orr_target *target) {
    return ORR_UNLIKELY(target->choice) ? orr_turn_choose(turn, target) : target->symbol;
}

static inline uint32_t orr_turn_index(const orr_activation *turn, const orr_target *target) {
    return orr_turn_symbol(turn, target)->index;
}

static inline double orr_turn_timeout(const orr_activation *turn, const orr_step *step) {
    return orr_turn_option(turn, step->timeout, INFINITY);
}

/* The result of a step that begins a wait with one of the orr_wait_*() calls. */
#define ORR_STEP_AWAIT(step, turn, begin) (*(turn)->point = (step)->number, (begin) ? NULL : (step)->next)
