/* From the file that the command line names to what it is to work on. */
#pragma once

#include "common/options.h"

#include <math.h>
#include <orrery/experiment.h>

static inline bool cli_discards_paused(const cli_options *options) {
    return !options->snapshot && isfinite(options->until);
}

/* With the settings of --set. */
orr_spec *cli_read_scenario(const cli_options *options, GError **error);
orr_experiment *cli_plan_experiment(orr_spec *source, const cli_options *options, GError **error);
orr_experiment *cli_read_experiment(const cli_options *options, GError **error);
orr_experiment *cli_restore_experiment(const cli_options *options, GError **error);
