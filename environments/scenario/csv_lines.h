/* What the readers of CSV files share. */
#pragma once

#include "cell.h"
#include "table.h"

typedef struct {
    GPtrArray *cells;          /* They are trimmed, and empty ones at the end are dropped. */
    uint32_t line, first_line; /* A quoted cell may span several lines. */
} orr_csv_line;

/* One row of data. */
typedef struct {
    const char *x, *y; /* These are the cells of a curve. A missing y is NULL. */
    uint32_t line, first_cell;
    bool has_others;        /* The row has cells besides those. */
    double rank, values[2]; /* While rows are sorted, these are its place, and its x and y. */
} orr_csv_row;

typedef struct {
    GArray *rows; /* Each is an orr_csv_row. */
    GStringChunk *texts;
    const char *file;
    const char *x_title, *y_title; /* They include what a row of units adds. */
    char delimiter; /* It is 0 for a single column, whose lines may still end in `splits_at`. */
    char splits_at;
    bool has_y;
    int x, y;           /* These are the columns of a curve, or -1. */
    int decimal, dates; /* Each numbers the choices of that key, or is -1 while in doubt. */
    const orr_csv_line *header;
    size_t width; /* This many `cells` are kept of each row. */
    GPtrArray *cells;
    GArray *sample; /* It has the first lines that are not empty. */
    char *whole;
    const char *text;
} orr_csv;

#define ORR_CSV_FAIL(csv, line, error, ...)                                                                  \
    orr_error_add(error, ORR_ERROR_SCENARIO, (orr_place){(csv)->file, line, 1}, __VA_ARGS__)

static inline const orr_csv_row *orr_csv_row_at(const orr_csv *csv, size_t row) {
    return &g_array_index(csv->rows, orr_csv_row, row);
}

static inline const char *orr_csv_kept(const orr_csv *csv, size_t row, size_t column) {
    return csv->cells->pdata[orr_csv_row_at(csv, row)->first_cell + column];
}

/* csv_lines.c */

/* Finds the delimiter and takes the sample. Clear `csv` afterwards, also on failure. */
bool orr_csv_open(orr_csv *csv, GBytes *bytes, const char *path, GError **error);
void orr_csv_clear(orr_csv *csv);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_csv, orr_csv_clear)
/* Returns whether to go on. */
typedef bool (*orr_csv_visitor)(const orr_csv_line *next, void *data);
/* Visits the lines that are not empty. */
bool orr_csv_visit(const orr_csv *csv, orr_csv_visitor visit, void *data, GError **error);
bool orr_csv_add_row(orr_csv *csv, const orr_csv_line *line, orr_csv_row row, GError **error);
bool orr_csv_refuse_quote(const orr_csv *csv, uint32_t line, GError **error);

/* What is not there gives NULL, "" or -1. */
const orr_csv_line *orr_csv_line_at(const GArray *sample, size_t index);
const char *orr_csv_cell(const orr_csv_line *line, int column);
int orr_csv_column(const orr_csv_line *header, const char *name);
/* As in ": 'a', 'b'". */
char *orr_csv_list_titles(const orr_csv_line *header);
bool orr_csv_has_value(const orr_csv_line *candidate);
bool orr_csv_is_comment(const orr_csv_line *next);

/* csv_layout.c and csv_keyed.c each find the header and the rows of data. */

bool orr_csv_read_curve(orr_csv *csv, const orr_spec *table, GError **error);
/* With no table, any header will do. */
bool orr_csv_read_keyed(orr_csv *csv, const orr_spec *table, GError **error);

/* csv_columns.c */

/* Sets `decimal` and `dates`, from the table's keys or from the cells. */
bool orr_csv_choose_ways(orr_csv *csv, const orr_spec *table, GError **error);
/* Gives a number for each row, or NaN. With `start`, they may be times, or dates that count from it. */
bool orr_csv_read_column(const orr_csv *csv, size_t column, double *values, orr_moment *start,
                         GError **error);

/* csv_data.c */

/* Gives the table its `data` and `lines`. */
void orr_csv_write_data(const orr_csv *csv, orr_spec *table);
