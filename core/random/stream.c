#include "core/random/random.h"

const orr_layout orr_stream_layout = {ORR_RECORD(orr_stream, ORR_FIELD(orr_stream, key, orr_u64_layout),
                                                 ORR_FIELD(orr_stream, counter, orr_u64_layout))};

uint64_t orr_random_hash(const char *name) {
    uint64_t hash = 0;
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        hash = orr_random_scramble(hash + ORR_RANDOM_STRIDE, *byte);
    return hash;
}

static void seed_stream(void *stream, unsigned long seed) {
    *(orr_stream *)stream = orr_stream_keyed(orr_random_run_key(seed, 0));
}

static unsigned long next_word(void *stream) {
    return orr_stream_bits(stream) >> 32;
}

static double next_unit(void *stream) {
    return orr_stream_unit(stream);
}

gsl_rng orr_stream_gsl(orr_stream *stream) {
    static const gsl_rng_type type = {"orrery",    UINT32_MAX, 0,        sizeof(orr_stream),
                                      seed_stream, next_word,  next_unit};
    return (gsl_rng){&type, stream};
}
