/* Finding keys in their tables. */
#pragma once

#include <orrery/spec.h>

/* The entry for `name`, or else the one named "*", or NULL. */
const orr_key *orr_key_find(const orr_key *keys, const char *name);
/* Whether a key of an environment stays in the plain description. */
bool orr_is_plain_key(const char *name);
/* The steps that expansion turns into plain ones. */
const orr_key *orr_action_step_keys(void);
