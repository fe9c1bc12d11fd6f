/* A file to which runs append in passes, one for each pause or checkpoint, and which ends up in run order.
 * The journal knows which run wrote each extent of the file. */
#pragma once

#include <orrery/base.h>

/* The run that some bytes come from. */
typedef struct {
    uint64_t position; /* 0 for the header; otherwise 1 + the run's position in run order */
    bool in_order;     /* every run before it has ended */
    bool provisional;  /* the bytes are dropped if the experiment goes on */
} cli_byte_source;

typedef struct {
    GArray *extents;        /* in the order of the file; NULL while it is empty */
    uint64_t last, highest; /* the position that wrote last, and the highest that has written */
    bool header_changes;
} cli_journal;

#define CLI_JOURNAL_CHECKPOINT "(ta(ttuu))"

void cli_journal_add(cli_journal *journal, cli_byte_source source, size_t length);
/* Counts the bytes after the header. */
uint64_t cli_journal_body_length(const cli_journal *journal);
void cli_journal_clear(cli_journal *journal);

/* The calls that take a file descriptor fail with errno set. */

/* Gives a floating record of the journal, with checksums by which the file is known again; or NULL. */
GVariant *cli_journal_checkpoint(cli_journal *journal, int file);
/* Fills an empty journal if the file starts with what was checkpointed, as it then was or sorted, and gives
 * the length of that. Otherwise gives -1. */
int64_t cli_journal_restore(cli_journal *journal, GVariant *checkpoint, int file);
bool cli_journal_is_sorted(const cli_journal *journal);
/* Writes the file to another, in run order. */
bool cli_journal_sort(const cli_journal *journal, int file, int sorted);
