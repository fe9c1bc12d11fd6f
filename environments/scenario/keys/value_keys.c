/* The keys of parameters, variables, ports and their names. */
#include "keys.h"

static const orr_key plain[] = {
    {"parameters", EXPRESSION | NAMED, "values fixed for a run; a distribution is drawn once per run"},
    {"variables", EXPRESSION | NAMED, "values that events change, with their initial values"},
    {"tallies", TEXT | OR_LIST, "tallies that this environment's children share"},
    {"aliases", TEXT | NAMED, "second names for things"},
    {"read_only", FLAG | NAMED, "aliases through which nothing may be changed"},
    {"labels", MAP | NAMED, "what values mean", KEYS(LABEL)},
    {NULL},
};

static const orr_key expanded[] = {
    {"ports", EXPRESSION | NAMED, "inputs; one that nothing drives holds this value"},
    {"sampled", FLAG, "whether ports and sources hold between ticks even where they feed a rate",
     "true with its own period, or else its parent's"},
    {NULL},
};

const orr_key_family orr_value_key_family = {plain, expanded};
