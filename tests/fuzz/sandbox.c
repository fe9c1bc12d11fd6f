/* libFuzzer's entry points, and the walls around an input. The linker sends the library's calls of NAME to
 * __wrap_NAME. */
#include "fuzz.h"

#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

__typeof__(g_io_channel_new_file) __real_g_io_channel_new_file;
__typeof__(g_file_set_contents_full) __real_g_file_set_contents_full;
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];

GIOChannel *__wrap_g_io_channel_new_file(const char *path, const char *mode, GError **error) {
    const char *slash = strrchr(path, '/');
    return __real_g_io_channel_new_file(slash ? slash + 1 : path, mode, error);
}

/* Snapshots are saved without waiting for the disk. */
gboolean __wrap_g_file_set_contents_full(const char *path, const char *bytes, gssize size,
                                         G_GNUC_UNUSED GFileSetContentsFlags flags, int mode,
                                         GError **error) {
    unlink(path);
    return __real_g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, mode, error);
}

/* There is no compiler. */
char *__wrap_g_find_program_in_path(G_GNUC_UNUSED const char *program) {
    return NULL;
}

/* Hides what an input covered, but for one counter without which libFuzzer will not start. */
__attribute__((no_sanitize("address", "coverage"))) static void forget_coverage(void) {
    for (volatile uint8_t *counter = __start___sancov_cntrs; counter < __stop___sancov_cntrs; counter++)
        *counter = counter == __start___sancov_cntrs;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void fuzz_write(const char *name, const void *bytes, size_t size) {
    g_assert_true(g_file_set_contents_full(name, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

bool fuzz_outcome(bool succeeded, GError **error) {
    if (succeeded == (*error != NULL) || (*error && !*(*error)->message))
        g_error("a call %s, and its error is: %s", succeeded ? "succeeded" : "failed",
                *error ? (*error)->message : "unset");
    if (*error && g_getenv("FUZZ_VERBOSE"))
        g_printerr("%s\n", (*error)->message);
    g_clear_error(error);
    return succeeded;
}

/* libFuzzer keeps the input after an abort, but not after GLib's trap. */
static void abort_on_message(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                             G_GNUC_UNUSED void *data) {
    if (!(level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)))
        return;
    g_printerr("ERROR: %s\n", message);
    abort();
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *count, G_GNUC_UNUSED char ***arguments) {
    if (!g_file_test(".fuzz-scratch", G_FILE_TEST_EXISTS))
        g_error("run this in the scratch folder that ./dev fuzz makes");
    g_log_set_default_handler(abort_on_message, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_malloc0(size + 1);
    memcpy(text, data, size);
    fuzz_refuel();
    fuzz_input(text, size);
    if (g_getenv("FUZZ_BLIND"))
        forget_coverage();
    return 0;
}

__attribute__((weak)) size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, GRand *random) {
    return fuzz_mutate_text(data, size, room, random);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    return fuzz_mutate(data, size, room, random);
}
