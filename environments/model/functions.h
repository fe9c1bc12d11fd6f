/* A scenario's own `functions`, which are written out wherever they are called. */
#pragma once

#include "environments/model/names.h"

typedef struct orr_function orr_function;

void orr_functions_declare(orr_compiler *compiler, uint32_t scope);
/* Last: finds the problems of those that nothing has called. */
void orr_functions_check(orr_compiler *compiler, uint32_t scope);
/* Looks in `scope`, then in its ancestors. */
orr_function *orr_model_find_function(const orr_model *model, uint32_t scope, const char *name);
orr_ref orr_function_call(orr_function *function, orr_name_reader *caller, orr_call *call);
void orr_offer_functions(const orr_model *model, uint32_t scope, orr_nearest *nearest);
