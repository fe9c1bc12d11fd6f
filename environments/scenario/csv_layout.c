/* Where a curve is in a CSV file: its header, and the rows around them that are not data. */
#include "cell.h"
#include "csv_lines.h"
#include "tree.h"

#include <string.h>

enum { NO_COLUMN = -1 };

/* As in "about 12" or "12 kg". */
static bool holds_number(const char *cell) {
    return g_regex_match_simple("(^| )-?\\d[\\d.,]*( |$)", cell, 0, 0);
}

typedef struct {
    orr_csv *csv;
    GError **error;
    const orr_csv_line *header;
    int x, x_time, y; /* The column x_time completes the dates in x. */
    int tag;          /* This column says whose reading each row is. */
    const char *first_tag;
    uint32_t first_line;
    uint32_t stray_line; /* The row here was not data, which is an error if more data follows. */
    const char *stray;
    bool failed;
} layout;

#define fail_at(self, line, ...)                                                                             \
    ((self)->failed = true, ORR_CSV_FAIL((self)->csv, line, (self)->error, __VA_ARGS__))

static int numbered_column(const char *name) {
    guint64 number = 0;
    return g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &number, NULL) ? (int)number - 1 : NO_COLUMN;
}

static int first_column(const orr_csv_line *data) {
    int column = 0;
    while (!*orr_csv_cell(data, column))
        column++;
    return column;
}

/* A title may be a number or a date too, but it stands alone. */
static size_t first_data_row(const GArray *sample, bool one_column) {
    size_t index = 0;
    for (const orr_csv_line *next = NULL; (next = orr_csv_line_at(sample, index)); index++) {
        int column = first_column(next);
        if (orr_cell_is_value(orr_csv_cell(next, column)) &&
            (one_column || (int)next->cells->len > column + 1))
            break;
    }
    for (const char *above = NULL; one_column && index > 1 && index < sample->len; index--)
        if (!orr_cell_is_spoilt(above = orr_csv_cell(orr_csv_line_at(sample, index - 1), 0)) &&
            !holds_number(above))
            return index;
    /* Rows with a value between a header and the data are data too, with a gap or a mistake in them. */
    size_t earlier = index;
    while (earlier && orr_csv_has_value(orr_csv_line_at(sample, earlier - 1)))
        earlier--;
    return earlier && orr_csv_line_at(sample, earlier - 1)->cells->len > 1 ? earlier : index;
}

/* The last row before the data is its header, unless the table names columns that an earlier row has. */
static bool find_header(layout *self, const GArray *sample, const orr_spec *const names[3]) {
    size_t data = first_data_row(sample, !self->csv->delimiter);
    self->header = data && data < sample->len ? orr_csv_line_at(sample, data - 1) : NULL;
    self->first_line = data < sample->len ? orr_csv_line_at(sample, data)->line : 0;
    int *const columns[] = {&self->x, &self->x_time, &self->y};
    const orr_spec *missing = NULL;
    for (size_t i = 0; i < sample->len; i++) {
        bool any_named = false, all_found = true;
        for (size_t k = 0; k < 3; k++) {
            const char *name = orr_spec_text(names[k]);
            *columns[k] = name ? numbered_column(name) : NO_COLUMN;
            if (!name || *columns[k] != NO_COLUMN)
                continue;
            any_named = true;
            *columns[k] = orr_csv_column(orr_csv_line_at(sample, i), name);
            all_found &= *columns[k] != NO_COLUMN;
            if (*columns[k] == NO_COLUMN && (!missing || orr_csv_line_at(sample, i) == self->header))
                missing = names[k];
        }
        bool is_title = self->csv->delimiter && orr_csv_line_at(sample, i)->cells->len == 1;
        if (any_named && all_found && !is_title) {
            self->header = orr_csv_line_at(sample, i);
            self->first_line = self->header->line + 1;
        }
        if (!any_named || (all_found && !is_title))
            return true;
    }
    if (!missing)
        return true;
    g_autofree char *known = orr_csv_list_titles(self->header ? self->header : orr_csv_line_at(sample, 0));
    return ORR_FAIL(self->error, missing, "%s has no column '%s', or more than one; it has the columns%s",
                    self->csv->file, orr_spec_text(missing), known);
}

/* A number that is also the title of another column could mean either. */
static bool is_clear(layout *self, const orr_spec *name) {
    int numbered = orr_spec_text(name) ? numbered_column(orr_spec_text(name)) : NO_COLUMN;
    for (int i = 0; numbered != NO_COLUMN && self->header && i < (int)self->header->cells->len; i++)
        if (i != numbered && orr_tree_says(name, orr_csv_cell(self->header, i)))
            return ORR_FAIL(
                self->error, name,
                "%s is both a position and a title in %s; put a title in brackets, as in \"(%s)\"",
                orr_spec_text(name), self->csv->file, orr_spec_text(name));
    return true;
}

/* The one column after x that has values, or NO_COLUMN. */
static int only_other_column(const layout *self, const GArray *sample) {
    int found = NO_COLUMN;
    for (size_t i = sample->len; i-- && orr_csv_line_at(sample, i)->line >= self->first_line;) {
        for (int column = self->x + 1; column < (int)orr_csv_line_at(sample, i)->cells->len; column++) {
            if (column == found || !orr_cell_is_value(orr_csv_cell(orr_csv_line_at(sample, i), column)))
                continue;
            if (found != NO_COLUMN)
                return NO_COLUMN;
            found = column;
        }
    }
    return found;
}

static bool choose_columns(layout *self, const GArray *sample) {
    const orr_csv_line *data = NULL;
    int leftmost = G_MAXINT; /* The first row may have a gap, so look for the leftmost value. */
    for (size_t i = sample->len; i-- && orr_csv_line_at(sample, i)->line >= self->first_line;) {
        data = orr_csv_line_at(sample, i);
        if (orr_cell_is_value(orr_csv_cell(data, first_column(data))))
            leftmost = MIN(leftmost, first_column(data));
    }
    if (!data || !self->first_line)
        return fail_at(self, 1,
                       "there are no rows of numbers or dates; save the file as UTF-8, and name the columns "
                       "with x and y");
    if (self->x != NO_COLUMN)
        return true;
    self->x = MIN(leftmost, first_column(data));
    int width = (int)MAX(data->cells->len, self->header ? self->header->cells->len : 0) - self->x;
    if (self->y == NO_COLUMN)
        self->y = only_other_column(self, sample);
    bool lists_times = g_regex_match_simple("time|date|arriv|start|release|hour|minute|^(day|at|when)\\b",
                                            orr_csv_cell(self->header, self->x), G_REGEX_CASELESS, 0);
    if (self->y == NO_COLUMN && width > 1 && !lists_times) {
        g_autofree char *known = orr_csv_list_titles(self->header);
        return fail_at(self, (self->header ? self->header : data)->line,
                       "say with the table's x and y, or its key or grid, which of %d columns to read%s",
                       width, known);
    }
    if (self->y == self->x)
        return fail_at(self, data->line, "y is the first column, so the table has to name its x too");

    return true;
}

static int find_tag_column(const layout *self) {
    for (int i = 0; self->header && self->csv->has_y && i < (int)self->header->cells->len; i++) {
        g_autofree char *title = orr_fold_title(orr_csv_cell(self->header, i));
        if (g_regex_match_simple(
                "^(tag|sensor|signal|series|channel|variable|metric|parameter|point)(name|id)?$", title, 0,
                0))
            return i;
    }
    return NO_COLUMN;
}

/* A historian's long form has a row for each reading of each tag, and their times need not coincide. */
static bool has_one_tag(layout *self, const orr_csv_line *next) {
    const char *tag = orr_csv_cell(next, self->tag);
    if (!*tag || orr_cell_is_value(tag) || orr_cell_is_missing(tag))
        return true;
    if (!self->first_tag)
        self->first_tag = g_string_chunk_insert(self->csv->texts, tag);
    return g_str_equal(tag, self->first_tag) ||
           fail_at(
               self, next->line,
               "the column '%s' has both '%s' and '%s', but a table is one curve; keep the rows of one, or "
               "give each a column",
               orr_csv_cell(self->header, self->tag), self->first_tag, tag);
}

/* Two stray quotes, such as ditto marks, make one cell of the rows between them. */
static bool has_swallowed_a_row(const layout *self, const orr_csv_line *next) {
    for (int i = 0; next->first_line < next->line && i < (int)next->cells->len; i++) {
        const char *line = strpbrk(orr_csv_cell(next, i), "\r\n") ?: orr_csv_cell(next, i);
        g_auto(GStrv) cells = g_strsplit(line, (char[]){self->csv->splits_at, 0}, -1);
        if ((int)g_strv_length(cells) > MAX(MAX(self->x, i), 1) &&
            orr_cell_is_value(g_strstrip(cells[self->x])))
            return true;
    }
    return false;
}

static bool has_other_cells(const layout *self, const orr_csv_line *next) {
    for (int i = 0; i < (int)next->cells->len; i++)
        if (i != self->x && i != self->x_time && i != self->y && *orr_csv_cell(next, i))
            return true;
    return false;
}

static void extend_title(const orr_csv *csv, const char **title, const char *cell) {
    g_autofree char *longer = g_strjoin(*title && *cell ? " " : "", *title ? *title : "", cell, NULL);
    *title = g_string_chunk_insert(csv->texts, longer);
}

/* Text is left out above the data (units), below it (totals), and where it is a comment or the header again.
 */
static bool take_row(const orr_csv_line *next, void *data) {
    layout *self = data;
    orr_csv *csv = self->csv;
    const char *x = orr_csv_cell(next, self->x), *y = orr_csv_cell(next, self->y);
    bool is_header = self->header && *x && g_str_equal(x, orr_csv_cell(self->header, self->x));
    if (next->line < self->first_line || is_header || orr_csv_is_comment(next) ||
        (orr_cell_is_missing(x) && orr_cell_is_missing(y)))
        return true;
    if (!g_ascii_isdigit(*x) && !orr_cell_is_value(x) && !orr_cell_is_spoilt(x)) {
        if (self->header && next->line == self->header->line + 1) {
            extend_title(csv, &csv->x_title, x);
            extend_title(csv, &csv->y_title, y);
        }
        if (!self->stray_line &&
            (csv->rows->len || orr_cell_is_value(y) || (!csv->has_y && holds_number(x)))) {
            self->stray_line = next->line;
            self->stray = g_string_chunk_insert(csv->texts, x);
        }
        return true;
    }
    if (self->stray_line)
        return fail_at(self, self->stray_line, "cannot read '%s' as a number or a time", self->stray);
    if (!has_one_tag(self, next))
        return false;
    g_autofree char *joined =
        self->x_time == NO_COLUMN ? NULL : g_strconcat(x, " ", orr_csv_cell(next, self->x_time), NULL);
    orr_csv_row kept = {g_string_chunk_insert(csv->texts, joined ? joined : x),
                        orr_cell_is_missing(y) ? NULL : g_string_chunk_insert(csv->texts, y),
                        .has_others = has_other_cells(self, next)};
    self->failed =
        !(has_swallowed_a_row(self, next) ? orr_csv_refuse_quote(csv, next->first_line, self->error)
                                          : orr_csv_add_row(csv, next, kept, self->error));
    return !self->failed;
}

/* One curve out of a historian's large export should not cost the memory of them all. */
static bool keeps_other_columns(const layout *self, const orr_spec *table) {
    enum { SMALL_FILE_BYTES = 1 << 20 };
    return self->header && self->header->cells->len > 1U + self->csv->has_y &&
           (!orr_spec_get(table, "y") || strlen(self->csv->text) <= SMALL_FILE_BYTES);
}

bool orr_csv_read_curve(orr_csv *csv, const orr_spec *table, GError **error) {
    const orr_spec *x = orr_spec_get(table, "x");
    const orr_spec *const names[] = {orr_spec_length(x) ? orr_spec_item(x, 0) : x, orr_spec_item(x, 1),
                                     orr_spec_get(table, "y")};
    layout self = {csv, error};
    if (!find_header(&self, csv->sample, names) || !is_clear(&self, names[0]) || !is_clear(&self, names[2]) ||
        !choose_columns(&self, csv->sample))
        return false;
    csv->has_y = self.y != NO_COLUMN;
    csv->header = self.header;
    csv->x = self.x;
    csv->y = self.y;
    csv->width = keeps_other_columns(&self, table) ? self.header->cells->len : 0;
    self.tag = find_tag_column(&self);
    extend_title(csv, &csv->x_title, orr_csv_cell(self.header, self.x));
    extend_title(csv, &csv->y_title, orr_csv_cell(self.header, self.y));
    if (!orr_csv_visit(csv, take_row, &self, error) || self.failed)
        return false;
    return csv->rows->len || fail_at(&self, self.first_line, "the columns that the table reads have no data");
}
