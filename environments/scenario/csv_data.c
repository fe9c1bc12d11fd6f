/* The columns of a CSV file, as nodes of a description. */
#include "csv_lines.h"
#include "tree.h"

#include <math.h>

static orr_place place_of(const orr_csv *csv, size_t row) {
    return (orr_place){csv->file, orr_csv_row_at(csv, row)->line, 1};
}

static bool has_a_value(const orr_csv *csv, size_t column) {
    for (size_t row = 0; row < csv->rows->len; row++)
        if (orr_cell_is_value(orr_csv_kept(csv, row, column)))
            return true;
    return false;
}

static void write_texts(const orr_csv *csv, size_t index, orr_spec *column) {
    orr_text_column texts = orr_text_column_begin();
    for (size_t row = 0; row < csv->rows->len && orr_spec_length(texts.texts) <= ORR_MAX_TABLE_LABELS; row++)
        orr_text_column_add(&texts, orr_csv_kept(csv, row, index), place_of(csv, row));
    bool too_many = orr_spec_length(texts.texts) > ORR_MAX_TABLE_LABELS;
    orr_text_column_end(&texts, column);
    if (!too_many)
        return;
    orr_tree_remove(column, "texts");
    orr_table_add_flaw(column, place_of(csv, 0), "it has more than %d different texts", ORR_MAX_TABLE_LABELS);
}

static void write_values(const orr_csv *csv, size_t index, orr_spec *column) {
    g_autofree double *values = g_new(double, csv->rows->len);
    g_autoptr(GError) error = NULL;
    orr_moment start = {0};
    if (!orr_csv_read_column(csv, index, values, &start, &error)) {
        const orr_problem *problem = orr_error_problems(error, &(size_t){0});
        orr_table_add_flaw(column, problem->place, "%s", problem->text);
        return;
    }
    orr_spec_put(column, "values", orr_spec_new_numbers(values, csv->rows->len));
    g_autofree char *date = start.dated ? orr_moment_text(start) : NULL;
    if (date)
        orr_spec_set(column, "start", date);
}

void orr_csv_write_data(const orr_csv *csv, orr_spec *table) {
    if (!csv->header)
        return;
    orr_place top = {csv->file, csv->header->line, 1};
    orr_spec *data = orr_spec_put(table, "data", orr_spec_new_list());
    for (int i = 0; i < (int)csv->header->cells->len; i++) {
        if (!*orr_csv_cell(csv->header, i))
            continue;
        orr_spec *column = orr_spec_put(data, NULL, orr_spec_new());
        orr_spec_put(column, "title", orr_table_new_text(orr_csv_cell(csv->header, i), top));
        if (i == csv->x || i == csv->y)
            orr_spec_set(column, "is", i == csv->x ? "x" : "y");
        else if (!csv->width)
            orr_table_add_flaw(column, top, "of a file this large only x and y are read; leave out y");
        else
            (has_a_value(csv, (size_t)i) ? write_values : write_texts)(csv, (size_t)i, column);
    }
    size_t count = csv->width ? csv->rows->len : 0;
    g_autofree double *lines = g_new(double, count);
    for (size_t row = 0; row < count; row++)
        lines[row] = place_of(csv, row).line;
    if (count)
        orr_spec_locate(orr_spec_put(table, "lines", orr_spec_new_numbers(lines, count)), top, top);
}

static bool is_all_numbers(const orr_csv *csv, size_t column) {
    for (size_t row = 0; row < csv->rows->len; row++) {
        const char *cell = orr_csv_kept(csv, row, column);
        if (*cell && !orr_cell_number(cell, '.', &(double){0}) && !orr_cell_number(cell, ',', &(double){0}))
            return false;
    }
    return true;
}

/* Such a cell keeps its text, and so a seed keeps all its digits. */
static bool is_spelt_plainly(const char *cell, double value) {
    char *end = NULL;
    return g_ascii_isdigit(cell[*cell == '-']) && g_ascii_strtod(cell, &end) == value && !*end;
}

static bool append_column(const orr_csv *csv, size_t column, orr_spec *rows, GError **error) {
    g_autofree double *values = is_all_numbers(csv, column) ? g_new(double, csv->rows->len) : NULL;
    if (values && !orr_csv_read_column(csv, column, values, NULL, error))
        return false;
    orr_spec *row = orr_spec_item(rows, 0);
    orr_spec_put(row, NULL, orr_table_new_text(orr_csv_cell(csv->header, (int)column), orr_spec_place(row)));
    for (size_t i = 0; (row = orr_spec_next(row)); i++) {
        const char *cell = orr_csv_kept(csv, i, column);
        orr_spec_put(row, NULL,
                     values && !isnan(values[i]) && !is_spelt_plainly(cell, values[i])
                         ? orr_tree_at(orr_spec_new_number(values[i]), row)
                         : orr_table_new_text(cell, orr_spec_place(row)));
    }
    return true;
}

orr_spec *orr_csv_read_rows(GBytes *bytes, const char *path, GError **error) {
    g_auto(orr_csv) csv = {0};
    if (!orr_csv_open(&csv, bytes, path, error) || !orr_csv_read_keyed(&csv, NULL, error) ||
        !orr_csv_choose_ways(&csv, NULL, error))
        return NULL;
    g_autoptr(orr_spec) rows = orr_spec_new_list();
    for (size_t i = 0; i <= csv.rows->len; i++) {
        orr_place place = i ? place_of(&csv, i - 1) : (orr_place){csv.file, csv.header->line, 1};
        orr_spec_locate(orr_spec_put(rows, NULL, orr_spec_new_list()), place, place);
    }
    for (size_t column = 0; column < csv.width; column++)
        if (*orr_csv_cell(csv.header, (int)column) && !append_column(&csv, column, rows, error))
            return NULL;
    return g_steal_pointer(&rows);
}
