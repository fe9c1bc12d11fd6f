#include "folder.h"

#include "common/io_error.h"
#include "formats/records.h"
#include "writers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *path, *partial;
    FILE *stream; /* NULL until it is first written */
    cli_journal journal;
    bool checkpointed; /* it is kept after a failure, since a snapshot may refer to it */
} entry;

struct cli_folder {
    char *path, *scratch;
    int lock;
    size_t count, record_count;
    entry files[];
};

#define EACH_FILE(file, folder)                                                                              \
    for (entry *file = (folder)->files; file < (folder)->files + (folder)->count; file++)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

bool cli_folder_uses(const char *name) {
    for (size_t i = 0; i < CLI_WRITER_COUNT; i++)
        if (g_str_equal(name, cli_writers[i]->file))
            return true;
    return g_str_has_suffix(name, ".partial") || g_str_has_suffix(name, ".csv");
}

static bool claim(cli_folder *folder, const char *path, GError **error) {
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK) != 0 ||
        (folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return cli_io_error(error, "write in the folder", path);
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "another run is writing in %s; choose another --out", path);
    folder->scratch = g_build_filename(path, "scratch.partial", NULL);
    unlink(folder->scratch);
    return true;
}

cli_folder *cli_folder_open(const char *path, const orr_experiment_facts *facts, GError **error) {
    size_t records = facts->record_count, count = records + CLI_WRITER_COUNT;
    g_autoptr(cli_folder) folder = g_malloc0(sizeof(cli_folder) + count * sizeof(entry));
    *folder = (cli_folder){g_strdup(path), .lock = -1, .count = count, .record_count = records};
    for (size_t i = 0; i < count; i++) {
        const cli_writer *writer = i < records ? NULL : cli_writers[i - records];
        g_autofree char *name =
            writer ? g_strdup(writer->file) : g_strconcat(facts->records[i].name, ".csv", NULL);
        folder->files[i].path = g_build_filename(path, name, NULL);
        folder->files[i].partial = g_strconcat(folder->files[i].path, ".partial", NULL);
        folder->files[i].journal.header_changes = writer && writer->header_changes;
    }
    return claim(folder, path, error) ? g_steal_pointer(&folder) : NULL;
}

void cli_folder_free(cli_folder *folder) {
    EACH_FILE(file, folder) {
        if (file->stream && !file->checkpointed)
            unlink(file->partial);
        g_clear_pointer(&file->stream, fclose);
        cli_journal_clear(&file->journal);
        g_free(file->path);
        g_free(file->partial);
    }
    if (folder->scratch)
        unlink(folder->scratch);
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->scratch);
    g_free(folder->path);
    g_free(folder);
}

const char *cli_folder_scratch(const cli_folder *folder) {
    return folder->scratch;
}

/* Beginning and continuing. */

static bool is_vacant(const char *path, GError **error) {
    return access(path, F_OK) != 0 ||
           orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                         "%s already exists; choose another --out, or replace those results with --force",
                         path);
}

/* A record may have the name of any file, such as one of the scenario's tables. */
static bool may_replace_record(const char *path, GError **error) {
    char start[sizeof CLI_RECORD_START] = "";
    g_autoptr(FILE) old = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    return access(path, F_OK) != 0 ||
           (old && fgets(start, sizeof start, old) && strcmp(start, CLI_RECORD_START) == 0) ||
           orr_error_add(
               error, ORR_ERROR_IO, ORR_NOWHERE,
               "%s is not an earlier result, so a record will not replace it; rename the record, or "
               "choose another --out",
               path);
}

bool cli_folder_begin(cli_folder *folder, bool force, GError **error) {
    for (size_t i = 0; i < folder->record_count; i++)
        if (!may_replace_record(folder->files[i].path, error))
            return false;
    EACH_FILE(file, folder) {
        if (force)
            unlink(file->partial);
        else if (!is_vacant(file->path, error) || !is_vacant(file->partial, error))
            return false;
    }
    return true;
}

/* Gives the path of the file that a checkpoint describes, or NULL. A whole file that has more is of a later
 * stage, and is left alone. The journal must be cleared either way. */
static const char *find_checkpointed(const entry *file, GVariant *checkpoint, cli_journal *journal,
                                     off_t *length) {
    const char *paths[] = {file->partial, file->path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(FILE) stream = fopen(paths[i], "re");
        struct stat status;
        cli_journal_clear(journal);
        if (!stream || fstat(fileno(stream), &status) != 0)
            continue;
        *length = cli_journal_restore(journal, checkpoint, fileno(stream));
        if (*length == status.st_size || (*length >= 0 && *length < status.st_size && paths[i] != file->path))
            return paths[i];
    }
    return NULL;
}

/* Gives NULL if that file was not written. */
static GVariant *checkpoint_of(GVariant *checkpoints, size_t file) {
    g_autoptr(GVariant) maybe = g_variant_get_child_value(checkpoints, file);
    return g_variant_get_maybe(maybe);
}

bool cli_folder_holds(const cli_folder *folder, GVariant *checkpoint) {
    bool holds = g_variant_n_children(checkpoint) == folder->count;
    for (size_t i = 0; holds && i < folder->count; i++) {
        g_autoptr(GVariant) own = checkpoint_of(checkpoint, i);
        cli_journal journal = {0};
        holds = !own || find_checkpointed(&folder->files[i], own, &journal, &(off_t){0});
        cli_journal_clear(&journal);
    }
    return holds;
}

static bool continue_file(entry *file, GVariant *checkpoint, GError **error) {
    off_t length = 0;
    const char *found = find_checkpointed(file, checkpoint, &file->journal, &length);
    file->checkpointed = true;
    return (found && rename(found, file->partial) == 0 && truncate(file->partial, length) == 0 &&
            (file->stream = fopen(file->partial, "r+e")) && fseek(file->stream, 0, SEEK_END) == 0) ||
           cli_io_error(error, "go on with", file->path);
}

bool cli_folder_continue(cli_folder *folder, GVariant *checkpoint, GError **error) {
    for (size_t i = 0; i < folder->count; i++) {
        g_autoptr(GVariant) own = checkpoint_of(checkpoint, i);
        if (!own)
            unlink(folder->files[i].partial);
        else if (!continue_file(&folder->files[i], own, error))
            return false;
    }
    return true;
}

/* Writing. */

/* The new file gets the permissions of `model`, if that exists and the file system has any. */
static FILE *create_like(const char *path, const char *model) {
    FILE *stream = fopen(path, "w+xe");
    struct stat old;
    if (stream && stat(model, &old) == 0)
        (void)fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
    return stream;
}

bool cli_folder_write(cli_folder *folder, size_t file, cli_byte_source source, const void *bytes,
                      size_t length, GError **error) {
    entry *chosen = &folder->files[file];
    if (!chosen->stream && !(chosen->stream = create_like(chosen->partial, chosen->path)))
        return cli_io_error(error, "create", chosen->partial);
    cli_journal_add(&chosen->journal, source, length);
    return fwrite(bytes, 1, length, chosen->stream) == length || cli_io_error(error, "write", chosen->path);
}

uint64_t cli_folder_body_length(const cli_folder *folder, size_t file) {
    return folder->files[file].stream ? cli_journal_body_length(&folder->files[file].journal) : 0;
}

bool cli_folder_rewrite_header(cli_folder *folder, size_t file, const GString *header, GError **error) {
    const entry *chosen = &folder->files[file];
    errno = EBADF;
    return (chosen->stream && fflush(chosen->stream) == 0 &&
            pwrite(fileno(chosen->stream), header->str, header->len, 0) == (ssize_t)header->len) ||
           cli_io_error(error, "write", chosen->path);
}

/* Some file systems cannot sync a folder, and do not need to. */
static bool sync_names(const cli_folder *folder, GError **error) {
    return fsync(folder->lock) == 0 || errno == EINVAL || cli_io_error(error, "write", folder->path);
}

static bool sync_files(cli_folder *folder, GError **error) {
    EACH_FILE(file, folder)
    if (file->stream && (fflush(file->stream) != 0 || fdatasync(fileno(file->stream)) != 0))
        return cli_io_error(error, "write", file->path);
    return true;
}

GVariant *cli_folder_checkpoint(cli_folder *folder, GError **error) {
    if (!sync_files(folder, error) || !sync_names(folder, error))
        return NULL;
    g_auto(GVariantBuilder) checkpoints = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(CLI_FOLDER_CHECKPOINT));
    EACH_FILE(file, folder) {
        GVariant *checkpoint =
            file->stream ? cli_journal_checkpoint(&file->journal, fileno(file->stream)) : NULL;
        if (file->stream && !checkpoint) {
            cli_io_error(error, "read", file->partial);
            return NULL;
        }
        file->checkpointed = checkpoint;
        g_variant_builder_add(&checkpoints, "m@" CLI_JOURNAL_CHECKPOINT, checkpoint);
    }
    return g_variant_builder_end(&checkpoints);
}

/* A kill leaves the file as it was or sorted, and its checkpoint fits both. */
static bool sort_file(const cli_folder *folder, const entry *file, GError **error) {
    g_autoptr(FILE) sorted = create_like(folder->scratch, file->partial);
    return (sorted && cli_journal_sort(&file->journal, fileno(file->stream), fileno(sorted)) &&
            fdatasync(fileno(sorted)) == 0 && rename(folder->scratch, file->partial) == 0) ||
           cli_io_error(error, "sort", file->partial);
}

bool cli_folder_commit(cli_folder *folder, GError **error) {
    if (!sync_files(folder, error))
        return false;
    EACH_FILE(file, folder)
    if (file->stream && !cli_journal_is_sorted(&file->journal) && !sort_file(folder, file, error))
        return false;
    EACH_FILE(file, folder)
    if (file->stream ? rename(file->partial, file->path) != 0 : unlink(file->path) != 0 && errno != ENOENT)
        return cli_io_error(error, "replace", file->path);
    return sync_names(folder, error);
}
