/* Numbers as text, whatever the locale. */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

enum { CLI_NUMBER_BYTES = 32 };

/* Writes the shortest text that reads back as `value`, with no terminator, and returns its end.
 * `to` must have room for CLI_NUMBER_BYTES. */
char *cli_number_write(char *to, double value);

G_END_DECLS
