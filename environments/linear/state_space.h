/* From a plant's equations to its state-space matrices, and what follows from those. */
#pragma once

#include "environments/linear/evaluator.h"
#include <orrery/linear.h>

/* Of a run that is of no further use, for the inputs and outputs in `request`. */
orr_linear_model *orr_state_space_new(orr_run *run, const orr_equations_request *request, GError **error);
/* Fills in the poles and the gains. */
bool orr_state_space_analyse(orr_linear_model *model, GError **error);
