/* Numbers as text, whatever the locale. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

enum { ORR_NUMBER_BYTES = 32 };

/* Writes the shortest text that reads back as `value`, with no terminator, and returns its end.
 * `to` must have room for ORR_NUMBER_BYTES. */
char *orr_number_write(char *to, double value);

G_END_DECLS
