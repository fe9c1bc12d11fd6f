/* What the functions that carry out steps share. */
#pragma once

#include "environments/runtime/run.h"
#include "environments/runtime/steps/steps.h"
#include "environments/runtime/values.h"

/* One turn of a process: from when it starts or resumes until it next waits. */
struct orr_activation {
    orr_run *run;
    orr_env *env;
    double *locals;
    uint32_t *point;
    orr_process spawned; /* by the latest step */
    bool looped;         /* since it last waited */
};

#define ORR_STEP_DECLARE(NAME, name) orr_step_function orr_do_##name;
ORR_STEP_OPS(ORR_STEP_DECLARE)

/* The function of an orr_failure_plan. */
void orr_failures_draw(orr_env *env, void *payload);

/* The reverse of orr_handle_number(): none if the process has ended. */
orr_process orr_handle_process(orr_activation *turn, double number);

/* orr_formula_read(), but a tiny program, which cannot fail, is evaluated in line. */
static inline double orr_turn_compute(const orr_activation *turn, const orr_formula *formula,
                                      const orr_program *program) {
    if (program->form == ORR_FORM_DRAW)
        return orr_program_draw(program, turn->run->timeline.streams.at);
    if (ORR_UNLIKELY(program->form == ORR_FORM_CODE || orr_timeline_has_ramps(&turn->run->timeline)))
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
    return orr_turn_compute(turn, step->value, &step->program);
}

static inline double orr_turn_option(const orr_activation *turn, const orr_formula *formula,
                                     double fallback) {
    return ORR_UNLIKELY(formula) ? orr_turn_value(turn, formula) : fallback;
}

/* A bad index fails the run, and gives the first candidate. */
const orr_symbol *orr_turn_choose(const orr_activation *turn, const orr_target *target);

static inline const orr_symbol *orr_turn_symbol(const orr_activation *turn, const orr_target *target) {
    const orr_target_choice *choice = target->choice;
    if (ORR_LIKELY(!choice))
        return target->symbol;
    double index = turn->locals[choice->slot];
    return index >= 0 && index < choice->count && index == (uint32_t)index ? choice->symbols[(uint32_t)index]
                                                                           : orr_turn_choose(turn, target);
}

static inline uint32_t orr_turn_index(const orr_activation *turn, const orr_target *target) {
    return orr_turn_symbol(turn, target)->index;
}

static inline double orr_turn_timeout(const orr_activation *turn, const orr_step *step) {
    return orr_turn_option(turn, step->timeout, INFINITY);
}

/* The result of a step that begins a wait with one of the orr_wait_*() calls. */
#define ORR_STEP_AWAIT(step, turn, begin) (*(turn)->point = (step)->number, (begin) ? NULL : (step)->next)
