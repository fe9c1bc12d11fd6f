/* Compiles continuous variables, equations, located conditions and work. */
#pragma once

#include "environments/model/compiler.h"
#include "environments/model/model.h"

/* These are called in this order. Problems go to the compiler's error. */

/* Pass 1, for every scope, parents first: declares the names under `continuous`, each with a cell. The
 * model owns `model->continuous`. */
void orr_continuous_declare(orr_compiler *compiler, uint32_t scope);
/* Pass 2, for every scope: its `solver`, rates and initial values. */
void orr_continuous_compile(orr_compiler *compiler, uint32_t scope);

/* delay() and der(). */
extern const struct orr_extension orr_continuous_extension;

/* Whether an expression reads the time or a continuous variable, so that a condition needs a guard. */
bool orr_continuous_moves(const orr_compiler *compiler, orr_ref ref);
/* A condition over cells and locals, for orr_guard_add(). `source` gives its text and place. */
uint32_t orr_guard_compile(orr_compiler *compiler, orr_ref condition, const orr_spec *source);
/* The condition of an `if` or `while` step, as a test that gets a guard if a slide could pass through it. It
 * is NULL if none could. */
const struct orr_test *orr_blend_branch(orr_compiler *compiler, const orr_formula *truth,
                                        const orr_spec *source);

typedef struct {
    orr_ref target; /* the load of a local, or of the cell of a continuous variable whose rate it adds to */
    orr_ref rate;
    const orr_spec *source; /* the rate as written, under its target's name */
} orr_work_rate;
/* A `work` step, for orr_work_begin(). `until` is a condition, or ORR_NO_REF with `source` NULL. */
uint32_t orr_work_compile(orr_compiler *compiler, const orr_work_rate *rates, size_t count, orr_ref until,
                          const orr_spec *source);
/* Says that the latest guards and works, which lie in `code`, wake a process that runs it. */
void orr_continuous_lead_to(orr_compiler *compiler, orr_extent code);
/* Gives each unknown an equation that reads it. */
void orr_unknowns_match(orr_compiler *compiler);
/* Then, if there was no problem, and before the plant is lowered: has it solve for those that it both moves
 * and reads, and likewise work out blends. */
void orr_unknowns_join_plant(orr_compiler *compiler);
/* Last, once all steps are compiled and `recorded` is set on the symbols, if there was no problem. */
void orr_continuous_finish(orr_compiler *compiler);

/* For the steady start: the declared variables. Rates are in the model's IR, over cells, with equations
 * written out; orr_ir_partial() gives their Jacobian. A rate in C has ORR_NO_REF. */
typedef enum {
    ORR_VARIABLE_INTEGRATED,
    ORR_VARIABLE_UNKNOWN, /* its `rate` is the residual of the equation that it is matched with */
    ORR_VARIABLE_DELAYED, /* the value of a call of delay(); it has no `rate` */
} orr_variable_kind;

typedef struct {
    const orr_symbol *symbol; /* whose `index` is its place in this list */
    bool guessed;             /* it is integrated, and has a `guess`, not an `initial` */
    orr_ref rate;
    orr_variable_kind kind;
    const orr_formula *lo, *hi;            /* of an unknown; either may be NULL */
    const orr_formula *source, *dead_time; /* of a delay */
    bool compiling, derived;               /* its rate is being compiled; der() reads that */
} orr_continuous_variable;
const orr_continuous_variable *orr_continuous_variables(const orr_model *model, size_t *count);
