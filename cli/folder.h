/* The folder of --out. Files are written as NAME.partial, and get their names only when all are whole.
 * They are numbered: first those of the experiment's records, and then those of cli_writers. */
#pragma once

#include "journal.h"

#include <orrery/experiment.h>

typedef struct cli_folder cli_folder;

#define CLI_FOLDER_CHECKPOINT "am" CLI_JOURNAL_CHECKPOINT

/* Creates the folder if need be, and locks it. */
cli_folder *cli_folder_open(const char *path, const orr_experiment_facts *facts, GError **error);
/* Deletes what has been neither committed nor checkpointed. */
void cli_folder_free(cli_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cli_folder, cli_folder_free)

/* Starts new results. Refuses a folder that holds any, unless `force` lets these replace them. */
bool cli_folder_begin(cli_folder *folder, bool force, GError **error);
/* Makes the files so far durable, and gives a floating record of them. */
GVariant *cli_folder_checkpoint(cli_folder *folder, GError **error);
/* Whether it has the files of a checkpoint, be they whole or as a kill left them. */
bool cli_folder_holds(const cli_folder *folder, GVariant *checkpoint);
/* Instead of beginning, goes on with those files from the checkpoint. */
bool cli_folder_continue(cli_folder *folder, GVariant *checkpoint, GError **error);

/* Whether a file of that name in the folder could be replaced or deleted. */
bool cli_folder_uses(const char *name);

/* Appends to a file. */
bool cli_folder_write(cli_folder *folder, size_t file, cli_byte_source source, const void *bytes,
                      size_t length, GError **error);
uint64_t cli_folder_body_length(const cli_folder *folder, size_t file);
/* Overwrites the start of a file. */
bool cli_folder_rewrite_header(cli_folder *folder, size_t file, const GString *header, GError **error);
/* The path of a working file, which does not outlast the folder's use. */
const char *cli_folder_scratch(const cli_folder *folder);
/* Sorts and names the files that were written, and deletes earlier results that they do not replace. */
bool cli_folder_commit(cli_folder *folder, GError **error);
