/* The keys of operators and the sources that drive them. */
#include "keys.h"

static const orr_key operator_keys[] = {
    {"id", TEXT, "its name, which is also its output's", REQUIRED},
    {"op", TEXT, "what kind it is", REQUIRED},
    {"inputs", EXPRESSION | NAMED, "the signal for each port"},
    {"period", EXPRESSION, "its own step, a multiple of dt"},
    {"phase", EXPRESSION, "the time of its first turn", "0"},
    {"unit", TEXT, "its output's unit of measurement"},
    NOTE,
    {"*", ANY, "the parameters of its kind"},
    {NULL},
};

static const orr_key exogenous_keys[] = {
    {"target", TEXT, "a unit's port or a new name", REQUIRED},
    {"source", MAP, "what drives it",
     KEYS({"kind", TEXT, "the kind of source", REQUIRED, CHOICES("constant", "ou", "ar", "table")},
          {"table", TEXT, "for the kind table, the table of values over time"},
          {"*", ANY, "the parameters of that operator"})},
    {"from", EXPRESSION, "for a port, a signal or expression that drives it, in place of a source"},
    {"unit", TEXT, "its unit of measurement"},
    {"measured", MAP, "an instrument on it",
     KEYS({"tag", TEXT, "the name of the reading", REQUIRED}, {"sensor", TEXT, "its sensor", "instrument"},
          {"span", EXPRESSION | LIST, "its range", "[0, 100]"},
          {"installed", FLAG, "whether it is there at the start", "true"})},
    NOTE,
    {NULL},
};

static const orr_key plain[] = {
    {"operators", MAP | LIST, "the blocks of the plant", .keys = operator_keys},
    {NULL},
};

static const orr_key expanded[] = {
    {"custom", MAP | LIST, "Homeostat's word for operators", .keys = operator_keys},
    {"exogenous", MAP | LIST, "disturbances, and the wiring of ports", .keys = exogenous_keys},
    {NULL},
};

const orr_key_family orr_plant_key_family = {plain, expanded};
