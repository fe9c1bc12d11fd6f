/* Standard error: problems, notes and progress. Colour needs a terminal, and NO_COLOR to be unset. */
#pragma once

#include <orrery/base.h>
#include <stdio.h>

#define CLI_BOLD "1"
#define CLI_RED "1;31"

/* Appends text in a style, if `stream` takes colour. Control characters other than tabs and line ends
 * are replaced, so that a scenario's names cannot drive the terminal. */
void cli_terminal_append(GString *out, FILE *stream, const char *style, const char *text);

/* The columns that UTF-8 text takes. */
size_t cli_terminal_width(const char *text);

/* Prints each problem of the error, with its line of source and a caret where the file can be read.
 * They come in the order of their places, and those that have none come last. */
void cli_terminal_error(const GError *error);
void cli_terminal_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

typedef struct {
    int64_t started, shown; /* by g_get_monotonic_time(); `shown` is 0 while there is no bar */
    const char *advice;     /* given once if the work proves long, even without a terminal; or NULL */
} cli_progress_bar;

/* Draws a bar once the work has proved long, if standard error is a terminal.
 * `fraction` is NaN if the end is unknown. */
void cli_progress_show(cli_progress_bar *bar, double fraction);
void cli_progress_hide(cli_progress_bar *bar);
