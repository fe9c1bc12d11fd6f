/* The folder of --out. Files are written as NAME.partial, and get their names only when all are whole. */
#pragma once

#include "journal.h"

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

#define ORR_FOLDER_MARK "am" ORR_JOURNAL_MARK

/* Creates it if need be, and locks it. */
orr_folder *orr_folder_open(const char *path, GError **error);
/* Deletes what has been neither committed nor marked. */
void orr_folder_free(orr_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_folder, orr_folder_free)

/* Starts new results. Refuses a folder that holds any, unless `force` lets these replace them. */
bool orr_folder_begin(orr_folder *folder, bool force, GError **error);
/* Makes the files so far durable, and gives a floating record of them. */
GVariant *orr_folder_mark(orr_folder *folder, GError **error);
/* Whether it has the files that were marked, be they whole or as a kill left them. */
bool orr_folder_holds(const orr_folder *folder, GVariant *mark);
/* Instead of beginning, goes on with those files from the mark. */
bool orr_folder_continue(orr_folder *folder, GVariant *mark, GError **error);

/* Whether a file of that name in the folder would be replaced or deleted. */
bool orr_folder_uses(const char *name);

/* Appends to a file. */
bool orr_folder_write(orr_folder *folder, orr_file file, orr_author author, const void *bytes, size_t length,
                      GError **error);
uint64_t orr_folder_body_length(const orr_folder *folder, orr_file file);
/* Overwrites the start of a file. */
bool orr_folder_amend(orr_folder *folder, orr_file file, GBytes *header, GError **error);
/* The path of a working file, which does not outlast the folder's use. */
const char *orr_folder_scratch(const orr_folder *folder);
/* Sorts and names the files that were written, and deletes earlier results that they do not replace. */
bool orr_folder_commit(orr_folder *folder, GError **error);

/* Reports that `verb` failed on `path`, by errno. */
bool orr_io_error(GError **error, const char *verb, const char *path);
