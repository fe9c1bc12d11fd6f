/* What --out writes, as the runs go by and when they are done. */
#pragma once

#include "options.h"
#include "results.h"

typedef struct orr_output orr_output;

/* Claims the folder, and sets the callbacks and data of `sink` that lead to its files. If those are the
 * experiment's own, as its bookmark describes them, it goes on with them. */
orr_output *orr_output_new(const orr_options *options, const orr_experiment *experiment, orr_sink *sink,
                           GError **error);
/* On rank 0 only. */
bool orr_output_finish(orr_output *output, const orr_results *results, GError **error);
void orr_output_free(orr_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_output, orr_output_free)
