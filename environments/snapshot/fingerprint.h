/* A saved run refers to triggers, interventions and starts by their places in the model's lists. The
 * fingerprint has a line for each, so that a compiler which lists them otherwise cannot misread the run. */
#pragma once

#include "environments/model/model.h"

GStrv orr_fingerprint_of(const orr_model *model);
/* Says where a saved fingerprint first differs from the model's; NULL if it does not. Free it with g_free().
 */
char *orr_fingerprint_difference(const orr_model *model, const char *const *then);
