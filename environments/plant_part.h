/* The plant of a model: the operators of all its scopes as one graph, and its ties to cells. */
#pragma once

#include "core/engine/engine.h"
#include "core/operators/diagram.h"
#include "environments/model.h"

typedef struct {
    uint32_t parameter;
    const orr_formula *value;
} orr_run_setting;

struct orr_plant_part {
    orr_diagram *diagram;
    orr_graph *graph;
    orr_plan *plan;
    ORR_ARRAY(uint32_t) input_cells;         /* the cell that feeds each ORR_PLANT_INPUT */
    ORR_ARRAY(uint32_t) signal_cells;        /* the cell of each signal that is not hidden */
    ORR_ARRAY(orr_run_setting) run_settings; /* the parameters that are given for each run */
    uint32_t
        sampling; /* the ticks on which it reads continuous variables are multiples of this; 0 for none */
};
