/* Checking a description against tables of keys. */
#pragma once

#include "keys/lookup.h"

/* A copy of an environment without what is wrong in it, with flags spelt true or false and distribution maps
 * turned into expressions. Text with a ${placeholder} passes, to be checked when that is filled in. */
orr_spec *orr_check_environment(const orr_spec *environment, GError **error);
/* The same for a value of `key` that has been filled in; NULL if it is wrong as a whole. */
orr_spec *orr_check_value(const orr_spec *value, const orr_key *key, GError **error);

/* Checks one known key of an environment again, in place. */
void orr_check_section(orr_spec *environment, const char *name, GError **error);
