#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const names[ORR_FILE_COUNT] = {
    [ORR_FILE_SERIES_CSV] = "series.csv", [ORR_FILE_SERIES_HDF5] = "series.h5",
    [ORR_FILE_RUNS] = "runs.csv",         [ORR_FILE_EVENTS] = "events.csv",
    [ORR_FILE_TRUTH] = "truth.json",      [ORR_FILE_REPORT] = "report.html",
    [ORR_FILE_SUMMARY] = "summary.json",
};

typedef struct {
    char *path, *partial;
    FILE *stream; /* NULL until it is first written */
    orr_journal journal;
    bool marked; /* a snapshot may count on it */
} entry;

struct orr_folder {
    char *path, *scratch;
    int lock;
    entry files[ORR_FILE_COUNT];
};

#define EACH_FILE(file, folder)                                                                              \
    for (entry *file = (folder)->files; file < (folder)->files + ORR_FILE_COUNT; file++)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

bool orr_io_error(GError **error, const char *verb, const char *path) {
    return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

bool orr_folder_uses(const char *name) {
    for (size_t i = 0; i < ORR_FILE_COUNT; i++)
        if (g_str_equal(name, names[i]))
            return true;
    return g_str_has_suffix(name, ".partial");
}

static bool claim(orr_folder *folder, const char *path, GError **error) {
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK) != 0 ||
        (folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return orr_io_error(error, "write in the folder", path);
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "another run is writing in %s; choose another --out", path);
    folder->scratch = g_build_filename(path, "scratch.partial", NULL);
    unlink(folder->scratch);
    return true;
}

orr_folder *orr_folder_open(const char *path, GError **error) {
    g_autoptr(orr_folder) folder = g_new(orr_folder, 1);
    *folder = (orr_folder){g_strdup(path), .lock = -1};
    for (size_t i = 0; i < ORR_FILE_COUNT; i++) {
        folder->files[i].path = g_build_filename(path, names[i], NULL);
        folder->files[i].partial = g_strconcat(folder->files[i].path, ".partial", NULL);
    }
    folder->files[ORR_FILE_SERIES_HDF5].journal.header_changes = true;
    return claim(folder, path, error) ? g_steal_pointer(&folder) : NULL;
}

void orr_folder_free(orr_folder *folder) {
    EACH_FILE(file, folder) {
        if (file->stream && !file->marked)
            unlink(file->partial);
        g_clear_pointer(&file->stream, fclose);
        orr_journal_clear(&file->journal);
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

const char *orr_folder_scratch(const orr_folder *folder) {
    return folder->scratch;
}

/* Beginning and continuing. */

static bool is_vacant(const char *path, GError **error) {
    return access(path, F_OK) != 0 ||
           orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                         "%s already exists; choose another --out, or replace those results with --force",
                         path);
}

bool orr_folder_begin(orr_folder *folder, bool force, GError **error) {
    EACH_FILE(file, folder) {
        if (force)
            unlink(file->partial);
        else if (!is_vacant(file->path, error) || !is_vacant(file->partial, error))
            return false;
    }
    return true;
}

/* Where the file that was marked is, or NULL. A whole file that has more is of a later stage, and is left
 * alone. The journal must be cleared either way. */
static const char *find_marked(const entry *file, GVariant *mark, orr_journal *journal, off_t *length) {
    const char *paths[] = {file->partial, file->path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(FILE) stream = fopen(paths[i], "re");
        struct stat status;
        orr_journal_clear(journal);
        if (!stream || fstat(fileno(stream), &status) != 0)
            continue;
        *length = orr_journal_restore(journal, mark, fileno(stream));
        if (*length == status.st_size || (*length >= 0 && *length < status.st_size && paths[i] != file->path))
            return paths[i];
    }
    return NULL;
}

/* NULL if that file was not written. */
static GVariant *mark_of(GVariant *marks, size_t file) {
    g_autoptr(GVariant) maybe = g_variant_get_child_value(marks, file);
    return g_variant_get_maybe(maybe);
}

bool orr_folder_holds(const orr_folder *folder, GVariant *mark) {
    bool holds = g_variant_n_children(mark) == ORR_FILE_COUNT;
    for (size_t i = 0; holds && i < ORR_FILE_COUNT; i++) {
        g_autoptr(GVariant) own = mark_of(mark, i);
        orr_journal journal = {0};
        holds = !own || find_marked(&folder->files[i], own, &journal, &(off_t){0});
        orr_journal_clear(&journal);
    }
    return holds;
}

static bool continue_file(entry *file, GVariant *mark, GError **error) {
    off_t length = 0;
    const char *found = find_marked(file, mark, &file->journal, &length);
    file->marked = true;
    return (found && rename(found, file->partial) == 0 && truncate(file->partial, length) == 0 &&
            (file->stream = fopen(file->partial, "r+e")) && fseek(file->stream, 0, SEEK_END) == 0) ||
           orr_io_error(error, "go on with", file->path);
}

bool orr_folder_continue(orr_folder *folder, GVariant *mark, GError **error) {
    for (size_t i = 0; i < ORR_FILE_COUNT; i++) {
        g_autoptr(GVariant) own = mark_of(mark, i);
        if (!own)
            unlink(folder->files[i].partial);
        else if (!continue_file(&folder->files[i], own, error))
            return false;
    }
    return true;
}

/* Writing. */

/* With the permissions of `model`, if that exists and the file system has any. */
static FILE *create_like(const char *path, const char *model) {
    FILE *stream = fopen(path, "w+xe");
    struct stat old;
    if (stream && stat(model, &old) == 0)
        (void)fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
    return stream;
}

bool orr_folder_write(orr_folder *folder, orr_file file, orr_author author, const void *bytes, size_t length,
                      GError **error) {
    entry *chosen = &folder->files[file];
    if (!chosen->stream && !(chosen->stream = create_like(chosen->partial, chosen->path)))
        return orr_io_error(error, "create", chosen->partial);
    orr_journal_add(&chosen->journal, author, length);
    return fwrite(bytes, 1, length, chosen->stream) == length || orr_io_error(error, "write", chosen->path);
}

uint64_t orr_folder_body_length(const orr_folder *folder, orr_file file) {
    return folder->files[file].stream ? orr_journal_body_length(&folder->files[file].journal) : 0;
}

bool orr_folder_amend(orr_folder *folder, orr_file file, GBytes *header, GError **error) {
    const entry *chosen = &folder->files[file];
    size_t length = 0;
    const void *bytes = g_bytes_get_data(header, &length);
    errno = EBADF;
    return (chosen->stream && fflush(chosen->stream) == 0 &&
            pwrite(fileno(chosen->stream), bytes, length, 0) == (ssize_t)length) ||
           orr_io_error(error, "write", chosen->path);
}

/* Some file systems cannot sync a folder, and do not need to. */
static bool sync_names(const orr_folder *folder, GError **error) {
    return fsync(folder->lock) == 0 || errno == EINVAL || orr_io_error(error, "write", folder->path);
}

static bool sync_files(orr_folder *folder, GError **error) {
    EACH_FILE(file, folder)
    if (file->stream && (fflush(file->stream) != 0 || fdatasync(fileno(file->stream)) != 0))
        return orr_io_error(error, "write", file->path);
    return true;
}

GVariant *orr_folder_mark(orr_folder *folder, GError **error) {
    if (!sync_files(folder, error) || !sync_names(folder, error))
        return NULL;
    g_auto(GVariantBuilder) marks = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(ORR_FOLDER_MARK));
    EACH_FILE(file, folder) {
        GVariant *mark = file->stream ? orr_journal_mark(&file->journal, fileno(file->stream)) : NULL;
        if (file->stream && !mark) {
            orr_io_error(error, "read", file->partial);
            return NULL;
        }
        file->marked = mark;
        g_variant_builder_add(&marks, "m@" ORR_JOURNAL_MARK, mark);
    }
    return g_variant_builder_end(&marks);
}

/* A kill leaves the file as it was or sorted, and its mark fits both. */
static bool sort_file(const orr_folder *folder, const entry *file, GError **error) {
    g_autoptr(FILE) sorted = create_like(folder->scratch, file->partial);
    return (sorted && orr_journal_sort(&file->journal, fileno(file->stream), fileno(sorted)) &&
            fdatasync(fileno(sorted)) == 0 && rename(folder->scratch, file->partial) == 0) ||
           orr_io_error(error, "sort", file->partial);
}

bool orr_folder_commit(orr_folder *folder, GError **error) {
    if (!sync_files(folder, error))
        return false;
    EACH_FILE(file, folder)
    if (file->stream && !orr_journal_is_sorted(&file->journal) && !sort_file(folder, file, error))
        return false;
    EACH_FILE(file, folder)
    if (file->stream ? rename(file->partial, file->path) != 0 : unlink(file->path) != 0 && errno != ENOENT)
        return orr_io_error(error, "replace", file->path);
    return sync_names(folder, error);
}
