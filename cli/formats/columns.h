/* The names of columns, and the optional columns with which series and events both end. */
#pragma once

#include "writer.h"

/* A list that owns its names. It starts with those of `first`, which are separated by commas. */
GPtrArray *cli_columns_new(const char *first);
void cli_columns_add(GPtrArray *names, const char *const *more, size_t count);
/* Adds `point` in a sweep, and `datetime` if the file is `dated` and time 0 has a date. */
void cli_columns_add_optional(GPtrArray *names, const cli_context *context, bool dated);
/* A name that an earlier column has gains underscores until no column has it. */
void cli_columns_make_distinct(GPtrArray *names);

/* Appends the first line of a CSV file, with the names made distinct. */
void cli_columns_write_header(GString *out, GPtrArray *names);
/* Appends the optional cells of a CSV row, and ends it. */
void cli_columns_end_row(GString *out, const cli_context *context, size_t point, double time);
