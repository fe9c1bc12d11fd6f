/* Tables in a description.
 *
 * Once it is read, a curve has the numbers `x` and `y`. A table whose columns have titles also has `lines`, a
 * number for each row, and `data`, a list with a map for each column:
 *
 *   title   as it was written
 *   values  a number for each row, or NaN. A curve's x and y have none here
 *   is      "x", "y" or "input", if it is one of those
 *   flaw    why it cannot be read, which matters only if it is used
 *   set     the set whose labels the values stand for
 *   rate    it has been divided by `per`
 *   texts   before expansion, the texts that the values number
 *   start   before expansion, the date from which the values count
 *
 * A table whose problems have been reported has only `broken`. */
#pragma once

#include <orrery/spec.h>

/* The `per` of a table whose y cannot be a rate until the scenario says what time it counts in. */
#define ORR_UNKNOWN_PER "unknown"

/* Replaces the table's `file`, and the keys that say how to read it, by what it holds. Dates become seconds
 * since a `start`. */
bool orr_table_read_csv(orr_spec *table, GBytes *bytes, const char *path, GError **error);
/* A list that has the list of a file's titles, and then a list of texts for each row. Numbers are respelt
 * plainly. */
orr_spec *orr_csv_read_rows(GBytes *bytes, const char *path, GError **error);

/* Its `key` or its `grid`; NULL for a curve. */
static inline const orr_spec *orr_table_inputs(const orr_spec *table) {
    return orr_spec_get(table, "key") ?: orr_spec_get(table, "grid");
}

/* column_names.c */

/* Without case, spaces or punctuation, except what tells T1.2 from T12, and Na+ from Na. */
char *orr_fold_title(const char *name);
/* The exact name, or else the only one that is alike, also without a unit in brackets after it; or -1. */
int orr_find_title(const char *const *titles, size_t count, const char *name);
/* The same among the table's `data`. */
int orr_table_find_column(const orr_spec *table, const char *name);
char *orr_table_list_columns(const orr_spec *table);

/* table_data.c */

/* Makes the values of a column from its texts, one for each row. */
typedef struct {
    orr_spec *texts;
    GHashTable *numbers;
    GArray *values;
} orr_text_column;

orr_text_column orr_text_column_begin(void);
/* `text` must last until the end. */
void orr_text_column_add(orr_text_column *self, const char *text, orr_place place);
void orr_text_column_end(orr_text_column *self, orr_spec *column);
/* Text from a file, in which nothing is a placeholder. */
orr_spec *orr_table_new_text(const char *text, orr_place place);
void orr_table_add_flaw(orr_spec *column, orr_place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
