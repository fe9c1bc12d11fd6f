/* What every run begins with: initial values, and then the first entries of its lists. */
#pragma once

#include "environments/run.h"

typedef struct orr_agenda orr_agenda;

/* Compiling. */

void orr_agenda_init(orr_compiler *compiler);
/* Starts a parameter, a variable or a tank's level at `value`, or else the `capacity` of a resource, store or
 * tank. A constant goes straight into the prototype. */
void orr_agenda_add_initial(orr_compiler *compiler, const orr_symbol *symbol, bool capacity,
                            const orr_formula *value);
void orr_agenda_add_shifts(orr_compiler *compiler, const orr_symbol *resource);
void orr_agenda_add_intervention(orr_compiler *compiler, uint32_t scope, const orr_spec *spec,
                                 uint32_t position);
void orr_agenda_add_starts(orr_compiler *compiler, const orr_symbol *process);
void orr_agenda_add_trigger(orr_compiler *compiler, uint32_t scope, const orr_spec *spec, uint32_t kind);

/* Running. */

void orr_agenda_initialise(orr_run *run);
/* Times count from now. `moved` is NULL, or says for each kind of process whether it was handed over, and
 * so does not start again. */
void orr_agenda_launch(orr_run *run, const bool *moved);
/* For the events that launching posts. */
void orr_agenda_fire(orr_run *run, orr_tag event, double value);
bool orr_agenda_accepts(const orr_model *model, orr_tag event);
