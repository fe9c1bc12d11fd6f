/* A file to which runs append in passes, one for each pause or checkpoint, and which ends up in run order.
 * The journal knows which stretch of the file is whose. */
#pragma once

#include <orrery/base.h>

/* Whose some bytes are. */
typedef struct {
    uint64_t place;   /* 0 for the header; otherwise 1 + the run's position in run order */
    bool leads;       /* every run before it has ended */
    bool provisional; /* they are dropped if the experiment goes on */
} orr_author;

typedef struct {
    GArray *extents;     /* in the order of the file; NULL while it is empty */
    uint64_t last, most; /* the latest place that wrote, and the highest */
    bool header_changes;
} orr_journal;

#define ORR_JOURNAL_MARK "(ta(ttuu))"

void orr_journal_add(orr_journal *journal, orr_author author, size_t length);
/* The bytes after the header. */
uint64_t orr_journal_body_length(const orr_journal *journal);
void orr_journal_clear(orr_journal *journal);

/* Those that take a file fail with errno set. */

/* A floating record of the journal, with checksums by which the file is known again; or NULL. */
GVariant *orr_journal_mark(orr_journal *journal, int file);
/* Fills an empty journal if the file starts with what was marked, as it then was or sorted, and gives the
 * length of that. Otherwise gives -1. */
int64_t orr_journal_restore(orr_journal *journal, GVariant *mark, int file);
bool orr_journal_is_sorted(const orr_journal *journal);
/* Writes the file to another, in run order. */
bool orr_journal_sort(const orr_journal *journal, int file, int sorted);
