/* Builds C into a shared object in the background, and keeps it in a private cache. */
#include "core/engine/module.h"

#include "core/engine/prelude.h"

#include <errno.h>
#include <fenv.h>
#include <glib/gstdio.h>
#include <gmodule.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

enum {
    CHECKSUM_LENGTH = 64,  /* a SHA-256, in hex, ends each cached file */
    STALE_BUILD = 60 * 60, /* seconds after which a killed program's files are removed */
    /* A kernel that has not been used for this many seconds is removed. */
    STALE_OBJECT = 30 * 86400,
    LONGEST_BUILD = 10 * 60, /* seconds after which the compiler is given up */
    /* Past this many bytes of source, a quicker build is worth a slower kernel. */
    LONG_SOURCE = 256 << 10,
    WAIT_MICROSECONDS = 1000,
};

/* Rough costs, of which only the ratios to that of interpreting matter. */
static const double look_seconds = 0.5e-3, look_op_seconds = 0.5e-6, compile_start_seconds = 60e-3,
                    compile_op_seconds = 0.3e-3;

/* These follow any flags in $CC, and so keep the bits of the interpreter. */
static const char common_flags[] = "-fno-fast-math -fno-unsafe-math-optimizations -ffp-contract=off "
                                   "-fno-math-errno -fno-trapping-math -fPIC -shared -pipe -w";

struct orr_module {
    GString *source;
    char **command; /* NULL when there is nothing more to try */
    char *key;
    char *cache; /* NULL without a usable one */
    char *build_folder;
    GPid compiler;
    pid_t builder; /* the process that started the compiler */
    gint64 deadline;
    GModule *loaded;
    void *symbol;
};

/* $CC or cc, with its flags; NULL if it is not there. */
static char **find_command(const GString *source, const char *flags) {
    const char *effort = source->len < LONG_SOURCE ? "-O2" : "-O1 -ftree-slp-vectorize";
    const char *chosen = g_getenv("CC");
    g_autofree char *line = g_strjoin(" ", chosen && *chosen ? chosen : "cc", effort, common_flags, flags,
                                      "kernel.c -o kernel.so -lm", NULL);
    g_auto(GStrv) command = NULL;
    if (!g_shell_parse_argv(line, NULL, &command, NULL))
        return NULL;
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return NULL;
    g_free(command[0]);
    command[0] = g_canonicalize_filename(program, NULL);
    return g_steal_pointer(&command);
}

/* The compiler's size and date stand for its version. The flags name the CPU's features, unless they ask for
 * those of this machine. */
static char *key_of(const orr_module *module) {
    GStatBuf compiler = {0};
    g_stat(module->command[0], &compiler);
    g_autofree char *command = g_strjoinv("\n", module->command);
    g_autofree char *recipe = g_strdup_printf("%s\n%s %jd %jd\n" ORR_CPU_FAMILY, command,
                                              strstr(command, "=native") ? g_get_host_name() : "",
                                              (intmax_t)compiler.st_size, (intmax_t)compiler.st_mtime);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (guchar *)recipe, strlen(recipe), module->source->str,
                                     (gssize)module->source->len);
}

/* Gives the folder only if nobody else can put code in it. */
static char *private_cache(bool create) {
    g_autofree char *chosen = g_build_filename(g_get_user_cache_dir(), "orrery", NULL);
    g_autofree char *folder = g_canonicalize_filename(chosen, NULL);
    GStatBuf status;
    if (create)
        g_mkdir_with_parents(folder, 0700);
    bool usable = g_stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                  !(status.st_mode & (S_IWGRP | S_IWOTH));
    return usable ? g_steal_pointer(&folder) : NULL;
}

static char *object_in(const orr_module *module, const char *folder) {
    return g_strdup_printf("%s/%s.so", folder, module->key);
}

static char *checksum_of(const orr_module *module, const char *object, size_t length) {
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (guchar *)module->key, strlen(module->key),
                                   (const guchar *)object, length);
}

/* The loader would crash on a damaged file, so it sees only those whose checksum is right. An intact one that
 * will not load (a noexec mount) or fails its probe is not worth building again. One that was linked for fast
 * math would have the CPU flush tiny numbers to 0. */
static void load(orr_module *module, const char *path) {
    g_autofree char *object = NULL;
    size_t length;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &object, &length, NULL) ||
        length <= CHECKSUM_LENGTH)
        return;
    g_autofree char *checksum = checksum_of(module, object, length - CHECKSUM_LENGTH);
    if (memcmp(checksum, object + length - CHECKSUM_LENGTH, CHECKSUM_LENGTH) != 0)
        return;
    g_utime(path, NULL);
    fenv_t arithmetic;
    void *probe;
    fegetenv(&arithmetic);
    module->loaded = g_module_open(path, G_MODULE_BIND_LOCAL);
    fesetenv(&arithmetic);
    if (module->loaded && g_module_symbol(module->loaded, "orr_probe", &probe) && orr_probe_agrees(probe))
        g_module_symbol(module->loaded, "orr_kernel", &module->symbol);
    g_clear_pointer(&module->command, g_strfreev);
}

orr_module *orr_module_new(GString *source, const char *flags) {
    orr_module *module = g_new(orr_module, 1);
    *module = (orr_module){.source = source, .command = find_command(source, flags)};
    if (!module->command)
        return module;
    module->key = key_of(module);
    module->cache = private_cache(false);
    if (module->cache) {
        g_autofree char *path = object_in(module, module->cache);
        load(module, path);
    }
    return module;
}

static void remove_build_folder(const char *folder) {
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static void sweep(const char *cache) {
    g_autoptr(GDir) files = g_dir_open(cache, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) != 0)
            continue;
        time_t age = time(NULL) - status.st_mtime;
        if (S_ISDIR(status.st_mode) && g_str_has_prefix(name, "build-") && age > STALE_BUILD)
            remove_build_folder(path);
        else if (g_str_has_suffix(name, ".so") && age > STALE_OBJECT)
            g_unlink(path);
    }
}

/* Makes a folder for one build, in the cache or else in the temporary folder. */
static char *new_build_folder(orr_module *module) {
    g_free(module->cache);
    module->cache = private_cache(true);
    g_autofree char *folder = module->cache ? g_build_filename(module->cache, "build-XXXXXX", NULL) : NULL;
    if (folder && g_mkdtemp(folder)) {
        sweep(module->cache);
        return g_steal_pointer(&folder);
    }
    g_clear_pointer(&module->cache, g_free);
    g_autofree char *temporary = g_dir_make_tmp("orrery-XXXXXX", NULL);
    return temporary ? g_canonicalize_filename(temporary, NULL) : NULL;
}

/* In a group of its own, the compiler can be stopped along with the programs that it starts. */
static void leave_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
}

/* After fork(), the compiler and its folder are the parent's alone. */
static void disown_if_forked(orr_module *module) {
    if (!module->compiler || module->builder == getpid())
        return;
    module->compiler = 0;
    g_clear_pointer(&module->build_folder, g_free);
}

static void end_build(orr_module *module) {
    disown_if_forked(module);
    if (module->compiler && waitpid(module->compiler, NULL, WNOHANG) == 0) {
        kill(-module->compiler, SIGKILL);
        while (waitpid(module->compiler, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    module->compiler = 0;
    if (module->build_folder)
        remove_build_folder(module->build_folder);
    g_clear_pointer(&module->build_folder, g_free);
    g_clear_pointer(&module->command, g_strfreev);
}

static bool write_file(const char *path, const GString *text) {
    return g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static bool start_compiler(orr_module *module) {
    g_autofree char *source = g_build_filename(module->build_folder, "kernel.c", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", module->build_folder, true);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    module->builder = getpid();
    module->deadline = g_get_monotonic_time() + (gint64)LONGEST_BUILD * G_USEC_PER_SEC;
    return write_file(source, module->source) &&
           g_spawn_async(module->build_folder, module->command, environment, flags, leave_group, NULL,
                         &module->compiler, NULL);
}

static void build(orr_module *module) {
    if (!module->command || module->compiler)
        return;
    module->build_folder = new_build_folder(module);
    if (!module->build_folder || !start_compiler(module))
        end_build(module);
}

/* Appends a checksum to what the compiler made, moves it to the cache in one step, and loads it. */
static void collect(orr_module *module) {
    g_autofree char *built = g_build_filename(module->build_folder, "kernel.so", NULL), *object = NULL;
    size_t length;
    if (!g_file_get_contents(built, &object, &length, NULL))
        return;
    g_autofree char *checksum = checksum_of(module, object, length),
                    *path = object_in(module, module->build_folder);
    g_autofree char *cached = module->cache ? object_in(module, module->cache) : NULL;
    g_autoptr(GString) intact = g_string_append(g_string_new_len(object, (gssize)length), checksum);
    if (write_file(path, intact))
        load(module, cached && g_rename(path, cached) == 0 ? cached : path);
}

bool orr_module_is_worth_a_look(double work, double ops, const orr_engine_options *options) {
    return options->backend == ORR_BACKEND_COMPILED || work > look_seconds + ops * look_op_seconds;
}

const void *orr_module_review(orr_module *module, double work, double ops, const orr_engine_options *options,
                              bool *final) {
    bool wait = options->backend == ORR_BACKEND_COMPILED;
    const int *halt = options->halt;
    disown_if_forked(module);
    if (wait || work > compile_start_seconds + ops * compile_op_seconds)
        build(module);
    while (module->compiler) {
        int status = 0; /* The status stays 0 if the host program reaps children itself. */
        if (waitpid(module->compiler, &status, WNOHANG) != 0) {
            module->compiler = 0;
            if (status == 0)
                collect(module);
        }
        if (!module->compiler || g_get_monotonic_time() > module->deadline)
            end_build(module);
        else if (wait && !(halt && g_atomic_int_get(halt)))
            g_usleep(WAIT_MICROSECONDS);
        else
            break;
    }
    *final = !module->command;
    return module->symbol;
}

void orr_module_free(orr_module *module) {
    end_build(module);
    if (module->loaded)
        g_module_close(module->loaded);
    g_string_free(module->source, true);
    g_free(module->key);
    g_free(module->cache);
    g_free(module);
}
