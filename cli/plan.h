#pragma once

#include "common/options.h"

/* Prints the timeline that lies ahead of a snapshot or a scenario, less its faults, as CSV. */
int cli_command_plan(const cli_options *options, GString *out, GError **error);
