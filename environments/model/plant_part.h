/* The plant of a model: the operators of all its scopes as one graph, and its ties to cells. */
#pragma once

#include "core/engine/engine.h"
#include "core/operators/diagram.h"
#include "environments/model/compiler.h"

typedef struct {
    uint32_t parameter;
    const orr_formula *value;
} orr_run_setting;

typedef struct {
    uint32_t scope;
    const orr_spec *spec;
    ORR_ARRAY(orr_ref) reads; /* its inputs and parameters that are not constant, in the model's IR */
    bool samples;             /* it reads a continuous variable */
} orr_plant_operator;

typedef struct {
    orr_symbol *symbol; /* It is NULL if another name hides it. */
    bool live;          /* it follows an expression of signals or variables */
    bool per_run;       /* Its initial value differs between runs. */
    bool set;           /* The scenario changes it, at `set_at`. */
    orr_place set_at;
} orr_plant_setting;

struct orr_plant_part {
    orr_diagram *diagram;
    orr_graph *graph;
    orr_plan *plan;
    ORR_ARRAY(orr_plant_operator) operators;
    ORR_ARRAY(orr_plant_setting) settings; /* one for each parameter of the graph */
    ORR_ARRAY(const orr_symbol *) exposed; /* the settings that have cells */
    GHashTable *input_of_cell;
    ORR_ARRAY(uint32_t) input_cells;         /* the cell that feeds each ORR_PLANT_INPUT */
    ORR_ARRAY(uint32_t) signal_cells;        /* the cell of each signal that is not hidden */
    ORR_ARRAY(orr_run_setting) run_settings; /* the parameters that are given for each run */
    uint32_t
        sampling; /* the ticks on which it reads continuous variables are multiples of this; 0 for none */
};

/* Compiling, in this order. The model's finest `dt` must be known. */
void orr_plant_declare(orr_compiler *compiler, uint32_t scope);
void orr_plant_wire(orr_compiler *compiler);
/* Says that a call gives the values of some cells within a tick: see orr_diagram_renew(). The `loads` of
 * those, and its arguments, are in the model's IR. */
void orr_plant_renew(orr_compiler *compiler, const orr_ref *loads, orr_graph_call call);
/* Once `recorded` is set on the symbols, if there was no problem. */
void orr_plant_lower(orr_compiler *compiler);

/* Notes that the scenario changes an operator's parameter. */
void orr_plant_will_set(orr_compiler *compiler, const orr_symbol *setting, orr_place place);
/* Gives an operator's parameter a cell, so that expressions can read it. */
void orr_plant_expose(orr_compiler *compiler, orr_symbol *setting);

/* The ticks on which a cell's signal can change are multiples of this; 0 if the cell is no signal's. */
uint32_t orr_signal_period(const orr_model *model, uint32_t cell);
