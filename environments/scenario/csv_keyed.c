/* Where the rows of a table with a key or a grid are in a CSV file. Their cells may all be text, so the
 * header is known by its titles. */
#include "csv_lines.h"
#include "tree.h"

typedef struct {
    orr_csv *csv;
    GError **error;
    GArray *inputs;      /* These are the columns of the key. */
    uint32_t stray_line; /* The line here was not data, which is an error if more data follows. */
    bool failed;
} layout;

static size_t filled_cells(const orr_csv_line *line) {
    size_t count = 0;
    for (unsigned i = 0; i < line->cells->len; i++)
        count += *orr_csv_cell(line, (int)i) != 0;
    return count;
}

/* A title may repeat the name of a column, but it has fewer cells. */
static const orr_csv_line *likeliest_header(const orr_csv *csv, const orr_spec *inputs) {
    const orr_csv_line *best = NULL;
    size_t best_found = 0, best_width = 0;
    for (size_t i = 0; i < csv->sample->len; i++) {
        const orr_csv_line *line = orr_csv_line_at(csv->sample, i);
        size_t found = 0, width = orr_csv_has_value(line) ? 0 : filled_cells(line);
        ORR_TREE_EACH(name, inputs)
            found += orr_csv_column(line, orr_spec_text(name) ?: "") >= 0;
        if (!inputs && orr_csv_is_comment(line))
            continue;
        if (found > best_found || (found == best_found && width > best_width)) {
            best = line;
            best_found = found;
            best_width = width;
        }
    }
    return best;
}

static bool find_header(layout *self, const orr_spec *inputs) {
    orr_csv *csv = self->csv;
    if (!(csv->header = likeliest_header(csv, inputs)))
        return ORR_CSV_FAIL(csv, 1, self->error,
                            "there is no row of titles; name the columns, and save the file as UTF-8");
    csv->width = csv->header->cells->len;
    ORR_TREE_EACH(name, inputs) {
        int column = orr_csv_column(csv->header, orr_spec_text(name) ?: "");
        g_autofree char *known = column < 0 ? orr_csv_list_titles(csv->header) : NULL;
        if (column < 0)
            return ORR_FAIL(self->error, name,
                            "%s has no column '%s', or more than one; it has the columns%s", csv->file,
                            orr_spec_text(name) ?: "", known);
        g_array_append_val(self->inputs, column);
    }
    return true;
}

static bool repeats_header(const orr_csv *csv, const orr_csv_line *line) {
    for (int i = 0; i < (int)csv->width; i++)
        if (!g_str_equal(orr_csv_cell(line, i), orr_csv_cell(csv->header, i)))
            return false;
    return true;
}

/* Whether a key of the line is blank, or is text where that of `data` is a value. */
static bool lacks_a_key(const layout *self, const orr_csv_line *line, const orr_csv_line *data) {
    for (unsigned i = 0; i < self->inputs->len; i++) {
        int column = g_array_index(self->inputs, int, i);
        const char *cell = orr_csv_cell(line, column);
        if (!*cell || g_str_equal(cell, "-") ||
            (!orr_cell_is_value(cell) && orr_cell_is_value(orr_csv_cell(data, column))))
            return true;
    }
    return false;
}

static bool is_units(const layout *self, const orr_csv_line *line) {
    const orr_csv *csv = self->csv;
    const orr_csv_line *end = orr_csv_line_at(csv->sample, csv->sample->len - 1);
    return end - csv->header >= 2 && line->line == csv->header[1].line && !orr_csv_has_value(line) &&
           lacks_a_key(self, line, csv->header + 2);
}

static bool is_footer(const layout *self, const orr_csv_line *line) {
    const orr_csv *csv = self->csv;
    int first = 0;
    while (!*orr_csv_cell(line, first))
        first++;
    if (filled_cells(line) == 1 && filled_cells(csv->header) > 1)
        return !orr_cell_is_value(orr_csv_cell(line, first));
    const orr_csv_line *usual = orr_csv_line_at(csv->sample, csv->sample->len / 2);
    return csv->rows->len && (lacks_a_key(self, line, usual) || filled_cells(line) < filled_cells(usual)) &&
           g_regex_match_simple("^(grand )?(totals?|sum(me)?)\\b", orr_csv_cell(line, first),
                                G_REGEX_CASELESS, 0);
}

static bool take_row(const orr_csv_line *line, void *data) {
    layout *self = data;
    orr_csv *csv = self->csv;
    if (line->line <= csv->header->line || repeats_header(csv, line) || orr_csv_is_comment(line) ||
        is_units(self, line))
        return true;
    if (is_footer(self, line)) {
        self->stray_line = self->stray_line ?: line->line;
        return true;
    }
    self->failed = self->stray_line
                       ? !ORR_CSV_FAIL(csv, self->stray_line, self->error,
                                       "this is not a row of the table; fill it in, or remove it")
                       : !orr_csv_add_row(csv, line, (orr_csv_row){0}, self->error);
    return !self->failed;
}

bool orr_csv_read_keyed(orr_csv *csv, const orr_spec *table, GError **error) {
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(int));
    layout self = {csv, error, inputs};
    csv->x = csv->y = -1;
    return find_header(&self, orr_table_inputs(table)) && orr_csv_visit(csv, take_row, &self, error) &&
           !self.failed &&
           (csv->rows->len ||
            ORR_CSV_FAIL(csv, csv->header->line, error, "there are no rows under the titles"));
}
