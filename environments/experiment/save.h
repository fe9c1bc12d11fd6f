/* The saved form of an experiment. */
#pragma once

#include "environments/experiment/experiment.h"
#include "environments/snapshot/snapshot.h"

/* From the body of an experiment's snapshot, which also says what to run. The caller shows its results.
 * With `new_results` those are the model's own, and the caller must read every run's figures again. */
orr_experiment *orr_experiment_load(GVariant *body, orr_model *model, orr_experiment_options options,
                                    bool new_results, GError **error);
