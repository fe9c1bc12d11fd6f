/* The saved form of a description. */
#pragma once

#include <orrery/snapshot.h>

/* A floating value. */
GVariant *orr_spec_save(const orr_spec *spec);
/* From the entry `key` of a dictionary. `code` may be NULL. */
orr_spec *orr_spec_load(GVariant *whole, const char *key, const orr_code *code, GError **error);
