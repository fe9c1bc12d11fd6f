/* Snapshots of environments and experiments. Each input is sealed again, so that it is the loader's checks
 * that are tried and not the checksum; docs/snapshots.md gives the offsets. */
#include "fuzz.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

enum { CHECKSUM_AT = 12, LENGTH_AT = 16, CONTENT_AT = 24 };

static void write_sealed(const char *bytes, size_t size) {
    g_autofree uint8_t *file = g_memdup2(bytes, size + 1);
    if (size >= CONTENT_AT) {
        memcpy(file + CHECKSUM_AT, &(uint32_t){crc32_z(0, file + CONTENT_AT, size - CONTENT_AT)},
               sizeof(uint32_t));
        memcpy(file + LENGTH_AT, &(uint64_t){size - CONTENT_AT}, sizeof(uint64_t));
    }
    fuzz_write("input", file, size);
}

void fuzz_input(const char *text, size_t size) {
    write_sealed(text, size);
    GError *error = NULL;
    if (memmem(text, MIN(size, 3 * CONTENT_AT), "environment", strlen("environment"))) {
        g_autoptr(orr_env) env = orr_env_restore("input", NULL, &error);
        if (fuzz_outcome(env, &error)) {
            fuzz_linearize(env, crc32_z(0, (const uint8_t *)text, size));
            fuzz_finish_env(env);
        }
    } else {
        const orr_what_if longer = {(const char *[]){"duration=40", NULL}};
        g_autoptr(orr_experiment) experiment =
            size % 4 ? orr_experiment_restore("input", &fuzz_experiment_options, &error)
                     : orr_experiment_branch("input", &fuzz_experiment_options, &longer, &error);
        if (fuzz_outcome(experiment, &error))
            fuzz_run_experiment(experiment, INFINITY);
    }
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, GRand *random) {
    size_t content =
        size > CONTENT_AT && g_rand_int_range(random, 0, 20)
            ? fuzz_mutate_variant(data + CONTENT_AT, size - CONTENT_AT, room - CONTENT_AT, random)
            : 0;
    return content ? CONTENT_AT + content : LLVMFuzzerMutate(data, size, room);
}
