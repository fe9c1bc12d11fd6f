#pragma once

#include "core/state.h"
#include <orrery/random.h>

extern const orr_layout orr_stream_layout;

/* Keys. A place that draws has the key orr_random_derive(run key, orr_random_hash(full name)). */

/* A key unrelated to `key` and to that of any other `branch`: a name's hash, the number of a nested
 * environment, or the salt of a re-keyed fork. */
static inline uint64_t orr_random_derive(uint64_t key, uint64_t branch) {
    return orr_random_scramble(orr_random_scramble(branch + ORR_RANDOM_STRIDE, 0) ^ key, key);
}

static inline uint64_t orr_random_run_key(uint64_t seed, uint64_t noise_key) {
    return orr_random_derive(orr_random_derive(ORR_RANDOM_STRIDE, seed), noise_key);
}

uint64_t orr_random_hash(const char *name);
