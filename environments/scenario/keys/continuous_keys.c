/* The keys of continuous variables, equations and their solver. */
#include "keys.h"

#include <orrery/rates.h>

static const orr_key solver_keys[] = {
    {"method", TEXT, "one of GSL's method names, or auto, which notices stiffness", "auto",
     .choices = orr_method_names},
    {"rtol", EXPRESSION, "relative tolerance", "1e-8"},
    {"atol", EXPRESSION, "absolute tolerance; with 0, each variable is held to rtol on its own scale", "0"},
    {"step", EXPRESSION, "a fixed step"},
    {"max_step", EXPRESSION, "the longest step"},
    {NULL},
};

static const orr_key plain[] = {
    {"continuous", MAP | NAMED, "variables that follow a differential equation",
     KEYS(OVER, {"initial", EXPRESSION, "its value at time 0"},
          {"guess", EXPRESSION, "or where a steady start begins to look for it"},
          {"rate", EXPRESSION, "its derivative"},
          {"reads", TEXT | LIST, "for a rate in C: the names that it reads"},
          {"constants", EXPRESSION | LIST, "for a rate in C: values that it is given"})},
    {"unknowns", MAP | NAMED, "values that implicit equations fix at every instant",
     KEYS(OVER, {"zero", EXPRESSION, "what the unknowns together keep at 0", REQUIRED},
          {"guess", EXPRESSION, "where the search for it begins", "0"},
          {"lo", EXPRESSION, "the least that it may be"}, {"hi", EXPRESSION, "the greatest that it may be"})},
    {"equations", EXPRESSION | MAP | NAMED, "expressions that hold at every instant",
     .keys = orr_defined_array_keys},
    {"solver", MAP, "how continuous variables are integrated", .keys = solver_keys},
    {NULL},
};

const orr_key_family orr_continuous_key_family = {plain};
