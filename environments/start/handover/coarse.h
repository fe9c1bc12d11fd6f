/* A compiled `init.coarse`: the cheaper model, and the rules by which its state is handed over. */
#pragma once

#include "environments/start/handover/transfer.h"

#include <pthread.h>

typedef struct {
    orr_state_slot target;
    const orr_formula *value; /* in the coarse model */
} orr_state_mapping;

typedef struct orr_coarse {
    orr_model *model;
    orr_place place;
    const orr_spec *state; /* of a saved run, which takes the place of running the model; or NULL */
    double length;         /* NaN if a pilot run must find it */
    bool keeps;            /* what is handed over is not settled again */
    ORR_ARRAY(orr_state_mapping) mappings;
    GHashTable *dropped, *mapped, *targets;
    const orr_process_rule **rules; /* by kind of the coarse model */
    /* The pilot run's answer, which serves every run unless parameters are drawn. */
    pthread_mutex_t pilot_lock;
    bool piloted;
    double found_length;
    GError *pilot_error;
} orr_coarse;

/* Compiles the map `spec`, and takes the coarse model. The fine model owns the result. */
orr_coarse *orr_coarse_new(orr_compiler *compiler, const orr_spec *spec, orr_model *model);
