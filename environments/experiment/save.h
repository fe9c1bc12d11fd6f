/* The saved form of an experiment. */
#pragma once

#include "environments/experiment/experiment.h"
#include "environments/snapshot/snapshot.h"

/* From the body of an experiment's snapshot, which also says what to run. The caller shows its results. */
orr_experiment *orr_experiment_load(GVariant *body, orr_model *model, orr_experiment_options options,
                                    GError **error);
