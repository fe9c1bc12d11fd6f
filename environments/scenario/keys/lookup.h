/* Finding keys in their tables. */
#pragma once

#include <orrery/spec.h>

/* The entry for `name`, or else the one named "*", or NULL. */
const orr_key *orr_key_find(const orr_key *keys, const char *name);
/* Whether an entry with these keys may be an array. */
static inline bool orr_keys_make_arrays(const orr_key *keys) {
    const orr_key *over = orr_key_find(keys, "over");
    return over && over->shape & ORR_SHAPE_MAP && *over->name != '*';
}
/* Whether, in an array, the key may have a list or a map of values, one for each element. */
static inline bool orr_key_may_spread(const orr_key *key) {
    return key->shape == ORR_SHAPE_EXPRESSION;
}
/* Whether a key of an environment stays in the plain description. */
bool orr_is_plain_key(const char *name);
/* The steps that expansion turns into plain ones. */
const orr_key *orr_action_step_keys(void);
