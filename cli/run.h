/* The commands that run a model. Each returns the exit status, and may set `error` to say why. */
#pragma once

#include "options.h"

enum { ORR_EXIT_USAGE = 2 };

/* These append to `out` what belongs on standard output. */
int orr_command_run(const orr_options *options, GString *out, GError **error); /* or resume */
int orr_command_check(const orr_options *options, GString *out, GError **error);
