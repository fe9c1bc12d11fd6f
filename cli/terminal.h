/* Standard error: problems, notes and progress. Colour needs a terminal, and NO_COLOR to be unset. */
#pragma once

#include <orrery/base.h>
#include <stdio.h>

#define ORR_BOLD "1"
#define ORR_RED "1;31"

/* Appends text in a style, if `stream` takes colour. Control characters other than tabs and line ends
 * are replaced, so that a scenario's names cannot drive the terminal. */
void orr_terminal_append(GString *out, FILE *stream, const char *style, const char *text);

/* The columns that UTF-8 text takes. */
size_t orr_terminal_width(const char *text);

/* Each problem of the error, with its line of source and a caret where the file can be read.
 * They come in the order of their places, and those that have none come last. */
void orr_terminal_error(const GError *error);
void orr_terminal_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

typedef struct {
    int64_t started, shown; /* by g_get_monotonic_time(); `shown` is 0 while there is no bar */
    const char *advice;     /* given once if the work proves long, even without a terminal; or NULL */
} orr_progress_bar;

/* Draws a bar once the work has proved long, if standard error is a terminal. NaN: the end is unknown. */
void orr_progress_show(orr_progress_bar *bar, double fraction);
void orr_progress_hide(orr_progress_bar *bar);
