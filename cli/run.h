/* The commands that run a model. Each returns the exit status, and may set `error` to say why. */
#pragma once

#include "common/options.h"

enum { CLI_EXIT_USAGE = 2 };

/* These append to `out` what belongs on standard output. */
int cli_command_run(const cli_options *options, GString *out, GError **error); /* or resume */
int cli_command_check(const cli_options *options, GString *out, GError **error);
