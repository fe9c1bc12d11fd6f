/* YAML text to a description. */
#pragma once

#include <orrery/spec.h>

/* `name` goes into places; with NULL, nodes stand wherever they are put later. A null reads as empty text.
 * Mistakes that leave the meaning plain (a repeated key, a call split at its comma) are added to `error`,
 * and a tree still comes back; for others the result is NULL. */
orr_spec *orr_yaml_read(const char *bytes, size_t length, const char *name, GError **error);
