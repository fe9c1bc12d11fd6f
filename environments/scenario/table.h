/* Tables from CSV files. */
#pragma once

#include <orrery/spec.h>

/* The `per` of a table whose y cannot be a rate until the scenario says what time it counts in. */
#define ORR_UNKNOWN_PER "unknown"

/* Replaces the table's `file`, and the keys that say how to read it, by columns of numbers. Dates become
 * seconds since the table's `start`. */
bool orr_table_read_csv(orr_spec *table, GBytes *bytes, const char *path, GError **error);

/* The cells of the x and y columns in one row of data. */
typedef struct {
    const char *x, *y; /* A missing y is NULL. */
    uint32_t line;
    bool has_others; /* The row has cells that the table does not read. */
} orr_csv_row;

typedef struct {
    GArray *rows; /* Each is an orr_csv_row. */
    GStringChunk *texts;
    const char *file;
    const char *x_title, *y_title; /* They include what a row of units adds. */
    char delimiter;
    bool has_y;
} orr_csv;

/* Finds the delimiter, the header and the rows of data. Clear `csv` afterwards, also on failure. */
bool orr_csv_read(orr_csv *csv, const orr_spec *table, GBytes *bytes, const char *path, GError **error);
void orr_csv_clear(orr_csv *csv);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_csv, orr_csv_clear)
