/* `orrery run` and `orrery resume`. */
#pragma once

#include "common/options.h"

enum { CLI_EXIT_USAGE = 2, CLI_EXIT_UNEXPECTED = 3 };

/* Appends what goes to standard output, and gives the exit status. */
int cli_command_run(const cli_options *options, GString *out, GError **error);
