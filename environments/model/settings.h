/* The keys that concern a whole tree: its duration, steps, seed, start and the keys of its runs. */
#pragma once

#include "environments/model/compiler.h"

/* What makes one run differ from another. */
typedef struct {
    uint64_t seed;
    uint64_t number;        /* It picks the interventions that have `lanes`. */
    uint64_t noise_key;     /* It keys every stream that the next does not. */
    uint64_t parameter_key; /* It keys the streams of drawn parameters. */
    const double *swept;    /* It has a value for each of the model's `swept_cells`, and is not saved. */
} orr_run_keys;

/* Those of run `number`, by the model's `noise_keys` and `parameter_keys`. */
orr_run_keys orr_run_keys_of(const orr_model *model, uint64_t seed, uint64_t number);

/* Needs only the parameters to have been declared. */
void orr_settings_compile(orr_compiler *compiler);
/* Whether the model starts from rest. */
bool orr_settings_start_steady(const orr_model *model);
