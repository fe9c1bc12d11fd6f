/* What compiling makes of a model's continuous variables, equations and work. */
#pragma once

#include "environments/model/continuous/continuous.h"
#include "ode/lanes/lanes.h"

/* Declared variables of one island whose rates are one right-hand side, or one use of C code. */
typedef struct {
    uint32_t scope;
    uint32_t beside; /* the subsystem of an earlier block in its island, or 0 */
    const orr_rhs *rhs;
    const orr_rhs *whole; /* the same without partial sums, if it has any; or NULL */
    const orr_rates_type *code;
    ORR_ARRAY(uint32_t) cells, reads;
    ORR_ARRAY(const orr_formula *) constants;
} orr_rate_block;

typedef struct {
    const orr_rhs *rates, *until; /* either may be NULL */
    ORR_ARRAY(uint32_t) locals;   /* that are its variables */
} orr_work_plan;

/* Equations that are worked out together, and the variables whose rates read them: see families.c. */
typedef struct orr_family {
    ORR_ARRAY(const orr_symbol *) equations, variables; /* an equation's `index` is its place here */
    const orr_formula *formula;
    const orr_two_sided *sides; /* of the same, if a slide could blend them; or NULL */
    const orr_rhs *rhs;         /* of the recorded equations, which come first; or NULL */
    uint32_t traced, number;    /* how many those are; its place among the families with a right-hand side */
    ORR_ARRAY(bool) never_negative; /* of each recorded equation */
} orr_family;

typedef struct {
    orr_solver_options options;
    bool own; /* not just its parent's */
} orr_solver_choice;

/* A declared variable that the plant reads. */
typedef struct {
    orr_link variable;
    uint32_t input;
} orr_sampled;

/* A call of delay(): see calls.c. */
typedef struct {
    uint32_t variable;
    orr_ref source;
    orr_symbol *equation; /* or that, if it names one */
    const orr_rhs *recorder, *player;
} orr_delay_plan;

/* What a hidden cell has during a slide. The last two are of a comparison: see orr_network_find_slide(). */
typedef enum { ORR_BLEND_VALUE, ORR_BLEND_SLIDE, ORR_BLEND_WEIGHT, ORR_BLEND_KINDS } orr_blend_kind;

/* An expression that a slide could blend, and that something other than a rate reads: see blends.c. */
typedef struct {
    orr_symbol *symbol; /* a hidden equation with a cell, whose `index` is its place among the blends */
    const orr_formula *formula;
    const orr_two_sided *sides;
    orr_blend_kind kind;
} orr_blend_plan;

/* Some terms of a long sum, which are traced: see sums.c. */
typedef struct {
    uint32_t cell, scope;
    const orr_rhs *rhs;
} orr_partial_sum;

struct orr_continuous_model {
    orr_rhs_set rhs_set;
    ORR_ARRAY(orr_solver_choice) solvers; /* by scope */
    ORR_ARRAY(orr_continuous_variable) variables;
    ORR_ARRAY(const orr_formula *) initials; /* by variable */
    ORR_ARRAY(orr_rate_block) blocks;
    ORR_ARRAY(orr_family *) families;
    uint32_t traces; /* the families with a right-hand side */
    ORR_ARRAY(orr_work_plan) works;
    ORR_ARRAY(orr_delay_plan) delays;
    GHashTable *delay_symbols; /* by their sources and dead times; or NULL */
    uint32_t deriving;         /* how deep the calls of der() in hand are nested */
    ORR_ARRAY(orr_sampled) samples;
    ORR_ARRAY(orr_blend_plan) blends;
    ORR_ARRAY(struct orr_test *) branches; /* see orr_blend_branch() */
    GHashTable
        *observed; /* from a value and a kind of blend to 1 + how it is read; NULL once all is compiled */
    ORR_ARRAY(orr_partial_sum) sums; /* Their cells are adjacent. */
    orr_rhs_code *code;              /* or NULL if no rate is an expression */
    orr_program *rates;              /* of every variable, over cells; only if some have a `guess` */
};

bool orr_scopes_solve_alike(const orr_model *model, uint32_t first, uint32_t second);
/* Makes a symbol, which has that cell, the next variable. */
orr_continuous_variable *orr_continuous_add(orr_compiler *compiler, orr_symbol *symbol, uint32_t cell,
                                            orr_variable_kind kind);
/* Compiles a variable's `rate`, or an unknown's `zero`, unless that has been done. */
orr_ref orr_continuous_rate(orr_compiler *compiler, orr_symbol *symbol);
void orr_unknown_compile_bounds(orr_compiler *compiler, const orr_symbol *symbol);
void orr_calls_finish(orr_compiler *compiler);
void orr_families_compile(orr_compiler *compiler);
/* For orr_extension.observe. */
orr_ref orr_blend_observe(orr_compiler *compiler, const orr_symbol *symbol, orr_ref value);
/* The same for a part of what is `named`; but for a comparison, the load of a hidden cell. */
orr_ref orr_blend_part(orr_compiler *compiler, const orr_symbol *named, orr_ref value, orr_blend_kind kind);
/* A value as it is blended inside a tick, on which the signals change, and each variable that `follows`. */
orr_ref orr_blend_in_tick(orr_compiler *compiler, const orr_symbol *named, orr_ref value,
                          const bool *follows);
/* Has the plant do that for the blends that it reads. */
void orr_blends_join_plant(orr_compiler *compiler, const bool *follows);
/* Returns whether a slide could change what a watched condition reads. */
bool orr_blends_finish(orr_compiler *compiler);

/* What the sums of one reader are split by. */
typedef struct {
    orr_compiler *compiler;
    const uint32_t *groups; /* by variable: its island */
    uint32_t own;           /* the reader's, or ORR_NO_INDEX */
    uint32_t scope;
    GHashTable *made; /* from 1 + a sum to 1 + the load of its trace; all readers share it */
} orr_sum_splitter;

/* Rewrites values so that their long sums read traces. Returns whether any has changed. */
bool orr_sums_split(const orr_sum_splitter *splitter, orr_ref *values, size_t count);
/* Gives the families that have recorded equations their right-hand sides. */
void orr_families_trace(orr_sum_splitter *splitter);
