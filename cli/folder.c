#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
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
} entry;

struct orr_folder {
    int lock;
    entry files[ORR_FILE_COUNT];
};

bool orr_io_error(GError **error, const char *verb, const char *path) {
    return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

bool orr_folder_uses(const char *name) {
    for (size_t i = 0; i < ORR_FILE_COUNT; i++)
        if (g_str_equal(name, names[i]))
            return true;
    return g_str_has_suffix(name, ".partial");
}

static bool is_vacant(const char *path, GError **error) {
    return access(path, F_OK) != 0 ||
           orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                         "%s already exists; choose another --out, or replace those results with --force",
                         path);
}

static bool claim(orr_folder *folder, const char *path, bool force, GError **error) {
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK) != 0 ||
        (folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return orr_io_error(error, "write in the folder", path);
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "another run is writing in %s; choose another --out", path);
    for (entry *file = folder->files; file < folder->files + ORR_FILE_COUNT; file++) {
        if (force)
            unlink(file->partial);
        else if (!is_vacant(file->path, error) || !is_vacant(file->partial, error))
            return false;
    }
    return true;
}

orr_folder *orr_folder_open(const char *path, bool force, GError **error) {
    g_autoptr(orr_folder) folder = g_new0(orr_folder, 1);
    folder->lock = -1;
    for (size_t i = 0; i < ORR_FILE_COUNT; i++) {
        folder->files[i].path = g_build_filename(path, names[i], NULL);
        folder->files[i].partial = g_strconcat(folder->files[i].path, ".partial", NULL);
    }
    return claim(folder, path, force, error) ? g_steal_pointer(&folder) : NULL;
}

void orr_folder_free(orr_folder *folder) {
    for (entry *file = folder->files; file < folder->files + ORR_FILE_COUNT; file++) {
        if (file->stream) {
            fclose(file->stream);
            unlink(file->partial);
        }
        g_free(file->path);
        g_free(file->partial);
    }
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder);
}

const char *orr_folder_reserve(orr_folder *folder, orr_file file, GError **error) {
    entry *chosen = &folder->files[file];
    if (chosen->stream || (chosen->stream = fopen(chosen->partial, "wxe")))
        return chosen->partial;
    orr_io_error(error, "create", chosen->partial);
    return NULL;
}

bool orr_folder_write(orr_folder *folder, orr_file file, const char *text, size_t length, GError **error) {
    if (!orr_folder_reserve(folder, file, error))
        return false;
    if (fwrite(text, 1, length, folder->files[file].stream) < length)
        return orr_io_error(error, "write", folder->files[file].path);
    return true;
}

bool orr_folder_commit(orr_folder *folder, GError **error) {
    entry *end = folder->files + ORR_FILE_COUNT;
    for (entry *file = folder->files; file < end; file++)
        if (file->stream && (fflush(file->stream) != 0 || fdatasync(fileno(file->stream)) != 0))
            return orr_io_error(error, "write", file->path);
    for (entry *file = folder->files; file < end; file++)
        if (file->stream ? rename(file->partial, file->path) != 0
                         : unlink(file->path) != 0 && errno != ENOENT)
            return orr_io_error(error, "replace", file->path);
    return true;
}
