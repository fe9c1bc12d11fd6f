/* A recorded equation is stepwise if it reads only variables, readings and parameters. Unless one of those
 * ramps, it changes only at events, and its statistics need no solver. */
#pragma once

#include "environments/model/compiler.h"
#include "environments/model/model.h"

/* Stepwise equations that read the same cells, and so are worked out together. */
typedef struct {
    const orr_program *program;
    const uint32_t *cells;
    uint32_t cell_count;
    uint32_t first, count; /* among the model's `equations` */
} orr_stepwise_group;

typedef struct orr_stepwise_plan {
    ORR_ARRAY(orr_stepwise_group) groups;
    ORR_ARRAY(const orr_symbol *) equations;
    /* By a traced family's number: 1 + where its equations begin, or 0 if they are not here. */
    uint32_t *places;
    uint32_t families; /* how many of those are here */
} orr_stepwise_plan;

/* Once the families are compiled. A model with no such equation gets no plan. */
void orr_stepwise_compile(orr_compiler *compiler);
