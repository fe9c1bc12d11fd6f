/* `orrery check`. */
#pragma once

#include "common/options.h"

/* Appends what goes to standard output, and gives the exit status. */
int cli_command_check(const cli_options *options, GString *out, GError **error);
