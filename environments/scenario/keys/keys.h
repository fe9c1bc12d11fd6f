/* What the tables of keys are written with. An entry named "*" stands for every key that its table does not
 * list. */
#pragma once

#include "lookup.h"

#define TEXT ORR_SHAPE_TEXT
#define EXPRESSION ORR_SHAPE_EXPRESSION
#define FLAG ORR_SHAPE_FLAG
#define MAP ORR_SHAPE_MAP
#define STEPS ORR_SHAPE_STEPS
#define ANY ORR_SHAPE_ANY
#define NAMED ORR_SHAPE_NAMED
#define LIST ORR_SHAPE_LIST
#define OR_LIST ORR_SHAPE_OR_LIST

#define REQUIRED .required = true
#define KEYS(...)                                                                                            \
    .keys = (const orr_key[]) {                                                                              \
        __VA_ARGS__, {                                                                                       \
            NULL                                                                                             \
        }                                                                                                    \
    }
#define CHOICES(...)                                                                                         \
    .choices = (const char *const[]) {                                                                       \
        __VA_ARGS__, NULL                                                                                    \
    }
#define NOTE                                                                                                 \
    { "note", TEXT, "a remark for the reader" }
#define LANES                                                                                                \
    { "lanes", EXPRESSION | OR_LIST, "the runs that it applies to, from 0", "all" }
#define ORIGIN                                                                                               \
    { "origin", TEXT, "what the event log gives as the cause of its changes" }
#define DRAWS_BY                                                                                             \
    {                                                                                                        \
        "draws_by", TEXT, "which of a run's keys its draws go by", "noise_key",                              \
            CHOICES("noise_key", "parameter_key")                                                            \
    }
#define OVER                                                                                                 \
    {                                                                                                        \
        "over", EXPRESSION | OR_LIST | MAP, "makes an array: a set, or {index: size or set}",                \
            KEYS({"*", EXPRESSION, "the size or the set that this index runs over"})                         \
    }
#define LABEL                                                                                                \
    {"unit", TEXT, "its unit of measurement"}, NOTE,                                                         \
        {"role", TEXT, "true, measured, setpoint, controller_output..."},                                    \
        {"loop", TEXT, "the control loop that it belongs to"}, {                                             \
        "hidden", FLAG, "whether it is left out of the default output", "false"                              \
    }

/* The keys that one family gives an environment. Each table ends with {NULL}. */
typedef struct {
    const orr_key *plain;    /* These stay in the plain description. */
    const orr_key *expanded; /* Expansion removes these. A family may have none. */
} orr_key_family;

extern const orr_key_family orr_run_key_family;
extern const orr_key_family orr_start_key_family;
extern const orr_key_family orr_value_key_family;
extern const orr_key_family orr_continuous_key_family;
extern const orr_key_family orr_process_key_family;
extern const orr_key_family orr_plant_key_family;
extern const orr_key_family orr_table_key_family;
extern const orr_key_family orr_template_key_family;
extern const orr_key_family orr_plan_key_family;

/* For a section whose entries are expressions, or arrays of them. */
extern const orr_key orr_defined_array_keys[];
/* For tables that hold an environment. Read it through orr_scenario_keys(), which fills it. */
extern orr_key orr_environment_keys[];
