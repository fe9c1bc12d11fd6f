/* A model's sets and their labels, which have a namespace of their own. */
#pragma once

#include "environments/model/compiler.h"

/* Declares a scope's sets. One that is only a size is worked out when it is first used. */
void orr_sets_declare(orr_compiler *compiler, uint32_t scope);
/* The set that `text` names, or one of the size that it gives; NULL after a problem. */
const orr_set *orr_compile_set(orr_compiler *compiler, uint32_t scope, const orr_spec *text);
void orr_sets_check(orr_compiler *compiler, uint32_t scope);

/* Looks in `scope`, then in its ancestors. */
const orr_set *orr_model_find_set(const orr_model *model, uint32_t scope, const char *name);
/* Finds `sugar` or `comp.sugar`. */
bool orr_model_find_label(const orr_model *model, uint32_t scope, const char *name, orr_label *label);
void orr_offer_labels(const orr_model *model, uint32_t scope, orr_nearest *nearest);
