/* A formula is an expression that has been compiled to a program; runtime/values.h evaluates it. */
#pragma once

#include "core/ir/program.h"

typedef struct orr_formula {
    const orr_program *program;
    /* The cells of the signals and continuous variables that it reads, and then those of the variables. */
    const uint32_t *pulls;
    uint32_t pull_count, variable_count;
    orr_place place;
    orr_ref value; /* in the model's IR */
} orr_formula;

typedef ORR_ARRAY(const orr_formula *) orr_formula_list;

/* An array that is indexed during a run. It is the data of an ORR_OP_FETCH, which evaluates only the element
 * that its index names. */
typedef struct {
    orr_formula_list elements;
    ORR_ARRAY(orr_ref) operands;       /* The first is a place for the index; the rest are unalike targets. */
    const struct orr_symbol **symbols; /* what the elements stand for, once a step has needed that */
} orr_formula_array;
