/* Operators written in C. Put a type in a description with orr_spec_add_custom_operator(),
 * and give its `inputs`, parameters and `period` as for any other operator. The engine holds its
 * state, so lanes, forks, snapshots and the steady start work for it. In return the functions must
 * depend only on what they are given: they are called from any thread, and with trial values. */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

/* Lists of these three end with an entry that has no name; a NULL list is empty. */

typedef struct {
    const char *name;
    bool same_step; /* `output` reads it; the others are NaN there, and may close a loop */
} orr_operator_port;

typedef struct {
    const char *name;
    const char *fallback; /* a number, as it would be written; NULL if it must be given */
} orr_operator_parameter;

typedef struct {
    const char *name; /* its key in a snapshot, after the operator's */
    double initial;
    bool ages; /* held at `initial` while the plant settles */
} orr_operator_state;

/* One turn of one lane. The arrays are in the order of the type's lists. */
typedef struct {
    const double *inputs, *parameters, *states;
    const double *noise; /* standard normals, new on each turn; zero while settling */
    double time;         /* 0 while settling */
    double step;         /* the operator's own, in seconds */
    const void *data;    /* the type's */
} orr_operator_turn;

typedef struct orr_operator_type {
    const char *name; /* by which a snapshot finds it again */
    const orr_operator_port *ports;
    const orr_operator_parameter *parameters;
    const orr_operator_state *states;
    /* Names of the outputs after the first, ended by NULL. Their signals are `id.name`. */
    const char *const *more_outputs;
    unsigned noises;
    void (*output)(const orr_operator_turn *turn, double *outputs);
    /* `next` starts as a copy of the states. One that is given NaN or an infinity keeps its value. May be
     * NULL if there are no states. */
    void (*update)(const orr_operator_turn *turn, double *next);
    const void *data;
} orr_operator_type;

G_END_DECLS
