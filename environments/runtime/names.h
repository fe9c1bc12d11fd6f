/* What a name means in a run, where C code may have added to what the model declares. */
#pragma once

#include "environments/runtime/run.h"

/* What a name means from an environment: a symbol, or else the `cell` of something made during the run. */
const orr_symbol *orr_run_find(orr_env *env, const char *name, uint32_t *cell, GError **error);
/* As orr_model_find(), with an error that offers the nearest name. */
const orr_symbol *orr_model_require(const orr_model *model, uint32_t scope, const char *name, GError **error);
/* Its own scope in the model, or for one that C code made, its nearest ancestor's. */
uint32_t orr_run_scope_of(orr_env *env);

/* Every type of code starts with its name. */
static inline const char *orr_code_name(const void *code) {
    return *(const char *const *)code;
}

/* The entry of a list of an orr_code that has this name, or NULL. */
const void *orr_code_find(const void *const *list, const char *name);
