/* What --out writes, as the runs go by and when they are done. */
#pragma once

#include "common/options.h"
#include "common/results.h"

typedef struct cli_output cli_output;

/* Claims the folder, and sets the callbacks and data of `sink` that lead to its files. If those are the
 * experiment's own, as its bookmark describes them, it goes on with them. */
cli_output *cli_output_new(const cli_options *options, const orr_experiment *experiment, orr_sink *sink,
                           GError **error);
/* Only the root rank calls this. */
bool cli_output_finish(cli_output *output, const cli_results *results, GError **error);
void cli_output_free(cli_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cli_output, cli_output_free)

/* Whether anything in a description logs changes, without which only the first run need be traced. */
bool cli_logs_changes(const orr_spec *spec);
