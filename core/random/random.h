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

/* The distributions that expressions can call. */
typedef struct {
    const char *name;
    const char *parameters; /* "mean, sd" */
    const char *summary;
    const char *domain; /* for a message: "sd >= 0" */
    unsigned arity;     /* 0 for a list of one or more */
    double (*draw)(orr_stream *stream, const double *arguments, size_t count);
    double (*mean)(const double *arguments, size_t count); /* of arguments that are accepted */
} orr_distribution;

/* The table, which is also ended by an entry with no name. Its first entries are these. */
enum { ORR_EXPONENTIAL, ORR_UNIFORM };
const orr_distribution *orr_distributions(size_t *count);
const orr_distribution *orr_distribution_find(const char *name); /* or NULL */
/* The same, with a least and a greatest value after its arguments, and no `mean`; NULL if there is none. */
const orr_distribution *orr_distribution_truncated(const orr_distribution *plain);
bool orr_distribution_accepts(const orr_distribution *distribution, const double *arguments, size_t count);
