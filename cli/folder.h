/* The folder of --out. Files are written as NAME.partial, and get their names only when all are whole. */
#pragma once

#include <orrery/base.h>

typedef enum {
    ORR_FILE_SERIES_CSV,
    ORR_FILE_SERIES_HDF5,
    ORR_FILE_RUNS,
    ORR_FILE_EVENTS,
    ORR_FILE_TRUTH,
    ORR_FILE_REPORT,
    ORR_FILE_SUMMARY, /* last, so that whoever waits for it finds the others */
    ORR_FILE_COUNT
} orr_file;

typedef struct orr_folder orr_folder;

/* Creates it if need be. Refuses one that holds results, unless `force` lets these replace them. */
orr_folder *orr_folder_open(const char *path, bool force, GError **error);
/* Deletes what has not been committed. */
void orr_folder_free(orr_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_folder, orr_folder_free)

/* Whether a file of that name in the folder would be replaced or deleted. */
bool orr_folder_uses(const char *name);

/* Appends to a file. */
bool orr_folder_write(orr_folder *folder, orr_file file, const char *text, size_t length, GError **error);
/* The path at which another library should write a file, and close it before the commit. */
const char *orr_folder_reserve(orr_folder *folder, orr_file file, GError **error);
/* Names the files that were written, and deletes earlier results that they do not replace. */
bool orr_folder_commit(orr_folder *folder, GError **error);

/* Reports that `verb` failed on `path`, by errno. */
bool orr_io_error(GError **error, const char *verb, const char *path);
