/* The control loops of a model. Each `pid` is one. */
#pragma once

#include "environments/model/model.h"

typedef struct {
    const char *name;
    orr_symbol *controller;
    orr_symbol *setpoint, *regulated; /* Each is NULL unless it is one named value. */
} orr_loop;

/* An array of orr_loop, once the labels have been collected. */
GArray *orr_model_loops(const orr_model *model);
