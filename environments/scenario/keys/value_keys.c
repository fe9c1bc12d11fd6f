/* The keys of sets, functions, parameters, variables, ports and their names. */
#include "keys.h"

const orr_key orr_defined_array_keys[] = {
    OVER,
    {"value", EXPRESSION, "that of every element, or a list of them, or a map by label", REQUIRED},
    {NULL},
};

static const orr_key changing_array_keys[] = {
    OVER,
    {"value", EXPRESSION, "that of every element, or a list of them, or a map by label", "0"},
    {NULL},
};

static const orr_key plain[] = {
    {"sets", EXPRESSION | OR_LIST | NAMED, "what arrays run over: lists of labels, or sizes"},
    {"functions", EXPRESSION | NAMED, "expressions with arguments, as in \"f(x, y)\": x * y"},
    {"parameters", EXPRESSION | MAP | NAMED, "values fixed for a run; a distribution is drawn once per run",
     .keys = orr_defined_array_keys},
    {"variables", EXPRESSION | MAP | NAMED, "values that events change, with their initial values",
     .keys = changing_array_keys},
    {"tallies", TEXT | MAP | OR_LIST, "tallies that this environment's children share",
     KEYS({"*", MAP, "one tally, or one for each label, which its own name pools", KEYS(OVER)})},
    {"aliases", TEXT | NAMED, "second names for things"},
    {"read_only", FLAG | NAMED, "aliases through which nothing may be changed"},
    {"labels", MAP | NAMED, "what values mean", KEYS(LABEL)},
    {NULL},
};

static const orr_key expanded[] = {
    {"ports", EXPRESSION | MAP | NAMED, "inputs; one that nothing drives holds this value",
     .keys = changing_array_keys},
    {"sampled", FLAG, "whether ports and sources hold between ticks even where they feed a rate",
     "true with its own period, or else its parent's"},
    {NULL},
};

const orr_key_family orr_value_key_family = {plain, expanded};
