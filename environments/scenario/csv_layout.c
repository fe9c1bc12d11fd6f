/* Where the data is in a CSV file: its delimiter, its header, and the rows around them that are not data. */
#include "cell.h"
#include "table.h"
#include "tree.h"

#include <csv.h>
#include <string.h>

enum {
    SAMPLE_ROWS = 200,
    NO_COLUMN = -1,
    CELL_BLOCK_BYTES = 1 << 16, /* libcsv grows its buffer by this much. */
    ROW_BYTES = 200,            /* A row may need this much more on its way to a model. */
};

typedef struct {
    GPtrArray *cells;          /* They are trimmed, and empty ones at the end are dropped. */
    uint32_t line, first_line; /* A quoted cell may span several lines. */
} row;

/* Returns whether to go on. */
typedef bool (*row_visitor)(const row *next, void *data);

typedef struct {
    row row;
    row_visitor visit;
    void *data;
    bool stopped;
    uint32_t last_line; /* The latest whole row ended here. */
} splitter;

static const char *cell_at(const row *line, int column) {
    return line && column >= 0 && (unsigned)column < line->cells->len ? line->cells->pdata[column] : "";
}

static void end_cell(void *text, size_t length, void *data) {
    splitter *self = data;
    char *cell = g_strndup(text ? text : "", length);
    for (char *space = cell; (space = strstr(space, "\u00a0"));)
        memmove(space + 1, space + 2, strlen(space + 1)), *space = ' ';
    g_ptr_array_add(self->row.cells, g_strstrip(cell));
}

static void end_row(G_GNUC_UNUSED int terminator, void *data) {
    splitter *self = data;
    GPtrArray *cells = self->row.cells;
    while (cells->len && !*cell_at(&self->row, (int)cells->len - 1))
        g_ptr_array_set_size(cells, (int)cells->len - 1);
    self->row.first_line = self->last_line + 1;
    if (cells->len && !self->stopped)
        self->stopped = !self->visit(&self->row, self->data);
    g_ptr_array_set_size(cells, 0);
    self->last_line = self->row.line;
}

static int is_space(unsigned char letter) {
    return letter == ' ';
}

/* Whether a cell starts with a quote in a line that starts a row. */
static bool has_quoted_cell(const char *line, size_t length, char delimiter) {
    bool at_start = true;
    for (size_t i = 0; i < length; i++) {
        if (at_start && line[i] == '"')
            return true;
        at_start = line[i] == delimiter || (at_start && line[i] == ' ');
    }
    return false;
}

/* Visits the rows that are not empty. Returns the line of a row whose quotes do not pair up, or 0. In a row
 * with no quoted cell, a quote is only an inch mark. */
static uint32_t split(const char *text, char delimiter, row_visitor visit, void *data) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    splitter self = {{cells, 0}, visit, data};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, CELL_BLOCK_BYTES);
    for (size_t length = 0; *text && !self.stopped && !csv_error(&parser); text += length) {
        length = strcspn(text, "\r\n");
        length += text[length] == '\r';
        length += text[length] == '\n';
        bool strict = self.last_line < self.row.line++ || has_quoted_cell(text, length, delimiter);
        csv_set_opts(&parser, CSV_REPALL_NL | (strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
        csv_parse(&parser, text, length, end_cell, end_row, &self);
    }
    bool is_open = csv_error(&parser) || csv_fini(&parser, end_cell, end_row, &self) != 0;
    csv_free(&parser);
    return is_open ? self.last_line + 1 : 0;
}

static void clear_row(void *kept) {
    g_ptr_array_unref(((row *)kept)->cells);
}

static void *copy_cell(const void *cell, G_GNUC_UNUSED void *data) {
    return g_strdup(cell);
}

static bool keep_row(const row *next, void *sample) {
    row copy = {g_ptr_array_copy(next->cells, copy_cell, NULL), next->line};
    return g_array_append_val(sample, copy)->len < SAMPLE_ROWS;
}

static GArray *sample_of(const char *text, char delimiter, uint32_t *open_line) {
    GArray *sample = g_array_new(false, false, sizeof(row));
    g_array_set_clear_func(sample, clear_row);
    *open_line = split(text, delimiter, keep_row, sample);
    return sample;
}

static const row *row_at(const GArray *sample, size_t index) {
    return index < sample->len ? &g_array_index(sample, row, index) : NULL;
}

static bool is_value(const char *cell) {
    double number = 0;
    orr_moment moment;
    return orr_cell_number(cell, '.', &number) || orr_cell_number(cell, ',', &number) ||
           orr_cell_moment(cell, ORR_DAY_FIRST, &moment) || orr_cell_moment(cell, ORR_MONTH_FIRST, &moment) ||
           orr_cell_moment(cell, ORR_YEAR_FIRST, &moment);
}

static bool has_value(const row *candidate) {
    for (unsigned i = 0; i < candidate->cells->len; i++)
        if (is_value(cell_at(candidate, (int)i)))
            return true;
    return false;
}

/* What was meant as a value, and so is no title or total: a spreadsheet's error, or digits with no words. */
static bool is_spoilt(const char *cell) {
    return g_regex_match_simple("^(#[A-Z/0]+[!?]|[-+]?(inf(inity)?|∞)|(?=.*\\p{N})[^#\\p{L}]+)$", cell,
                                G_REGEX_CASELESS, 0);
}

/* As in "about 12" or "12 kg". */
static bool holds_number(const char *cell) {
    return g_regex_match_simple("(^| )-?\\d[\\d.,]*( |$)", cell, 0, 0);
}

/* How many rows of data, or headers, come apart into cells. Under a header of one cell, a comma that only
 * ever has digits after it is a decimal mark. */
static size_t rows_split_by(const char *text, char delimiter) {
    g_autoptr(GArray) sample = sample_of(text, delimiter, &(uint32_t){0});
    size_t count = 0;
    bool one_column = delimiter == ',' && sample->len && !has_value(row_at(sample, 0));
    for (size_t i = 0; i < sample->len; i++) {
        const row *next = row_at(sample, i);
        const char *second = cell_at(next, 1);
        one_column &= next->cells->len <= 2 && strspn(second, "0123456789") == strlen(second);
        bool is_header = !row_at(sample, i + 1) || has_value(row_at(sample, i + 1));
        count += next->cells->len > 1 && (has_value(next) || is_header);
    }
    return one_column ? 0 : count;
}

/* A decimal comma also splits its row, so a comma wins only where it does much better. 0 for one column. */
static char find_delimiter(const char *text) {
    char best = 0;
    size_t best_count = 0;
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        size_t count = rows_split_by(text, *candidate);
        if (count > (*candidate == ',' ? 2 * best_count : best_count)) {
            best = *candidate;
            best_count = count;
        }
    }
    return best;
}

/* A spreadsheet may end each row with one. */
static char delimiter_of_one_column(const char *text) {
    size_t end = strcspn(text, "\r\n");
    return end && strchr(",\t|", text[end - 1]) ? text[end - 1] : ';';
}

typedef struct {
    orr_csv *csv;
    GError **error;
    const row *header;
    char delimiter;
    int x, x_time, y; /* The column x_time completes the dates in x. */
    int tag;          /* This column says whose reading each row is. */
    const char *first_tag;
    uint32_t first_line;
    uint32_t stray_line; /* The row here was not data, which is an error if more data follows. */
    const char *stray;
    bool failed;
} layout;

static const char stray_quote[] =
    "a quote in this row does not close where its cell ends; close it, or remove it";

#define fail_at(self, line, ...)                                                                             \
    ((self)->failed = true,                                                                                  \
     orr_error_add((self)->error, ORR_ERROR_SCENARIO, (orr_place){(self)->csv->file, line, 1}, __VA_ARGS__))

/* Without case, spaces or punctuation, except what tells T1.2 from T12, and Na+ from Na. */
static char *folded(const char *name) {
    g_autofree char *lower = g_utf8_casefold(name, -1);
    g_autofree char *normal = g_utf8_normalize(lower, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *letters = g_string_new(NULL);
    bool parted = false;
    for (const char *at = normal; at && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool counts = g_unichar_isalnum(letter) || g_unichar_type(letter) == G_UNICODE_MATH_SYMBOL;
        if (parted && g_ascii_isdigit(*at) && letters->len && g_ascii_isdigit(letters->str[letters->len - 1]))
            g_string_append_c(letters, '.');
        if (counts)
            g_string_append_unichar(letters, letter);
        parted = !counts;
    }
    return g_string_free(letters, false);
}

/* The exact name, or else the only one that is alike, also without a unit in brackets after it. */
static int named_column(const row *header, const char *name) {
    g_autofree char *wanted = folded(name);
    for (int pass = 0; pass < 3; pass++) {
        int found = NO_COLUMN, count = 0;
        for (int i = 0; i < (int)header->cells->len; i++) {
            const char *cell = cell_at(header, i);
            g_autofree char *title = g_strndup(cell, pass == 2 ? strcspn(cell, "([") : strlen(cell));
            g_autofree char *alike = folded(title);
            if (pass ? *wanted && g_str_equal(alike, wanted) : g_str_equal(cell, name))
                found = i, count++;
        }
        if (count)
            return count == 1 ? found : NO_COLUMN;
    }
    return NO_COLUMN;
}

static int numbered_column(const char *name) {
    guint64 number = 0;
    return g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &number, NULL) ? (int)number - 1 : NO_COLUMN;
}

static int first_column(const row *data) {
    int column = 0;
    while (!*cell_at(data, column))
        column++;
    return column;
}

static char *column_list(const row *header) {
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; header && i < header->cells->len; i++)
        g_string_append_printf(list, i ? ", '%s'" : ": '%s'", cell_at(header, (int)i));
    return g_string_free(list, false);
}

/* A title may be a number or a date too, but it stands alone. */
static size_t first_data_row(const GArray *sample, bool one_column) {
    size_t index = 0;
    for (const row *next = NULL; (next = row_at(sample, index)); index++) {
        int column = first_column(next);
        if (is_value(cell_at(next, column)) && (one_column || (int)next->cells->len > column + 1))
            break;
    }
    for (const char *above = NULL; one_column && index > 1 && index < sample->len; index--)
        if (!is_spoilt(above = cell_at(row_at(sample, index - 1), 0)) && !holds_number(above))
            return index;
    /* Rows with a value between a header and the data are data too, with a gap or a mistake in them. */
    size_t earlier = index;
    while (earlier && has_value(row_at(sample, earlier - 1)))
        earlier--;
    return earlier && row_at(sample, earlier - 1)->cells->len > 1 ? earlier : index;
}

/* The last row before the data is its header, unless the table names columns that an earlier row has. */
static bool find_header(layout *self, const GArray *sample, const orr_spec *const names[3]) {
    size_t data = first_data_row(sample, !self->csv->delimiter);
    self->header = data && data < sample->len ? row_at(sample, data - 1) : NULL;
    self->first_line = data < sample->len ? row_at(sample, data)->line : 0;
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
            *columns[k] = named_column(row_at(sample, i), name);
            all_found &= *columns[k] != NO_COLUMN;
            if (*columns[k] == NO_COLUMN && (!missing || row_at(sample, i) == self->header))
                missing = names[k];
        }
        bool is_title = self->csv->delimiter && row_at(sample, i)->cells->len == 1;
        if (any_named && all_found && !is_title) {
            self->header = row_at(sample, i);
            self->first_line = self->header->line + 1;
        }
        if (!any_named || (all_found && !is_title))
            return true;
    }
    if (!missing)
        return true;
    g_autofree char *known = column_list(self->header ? self->header : row_at(sample, 0));
    return ORR_FAIL(self->error, missing, "%s has no column '%s', or more than one; it has the columns%s",
                    self->csv->file, orr_spec_text(missing), known);
}

/* A number that is also the title of another column could mean either. */
static bool is_clear(layout *self, const orr_spec *name) {
    int numbered = orr_spec_text(name) ? numbered_column(orr_spec_text(name)) : NO_COLUMN;
    for (int i = 0; numbered != NO_COLUMN && self->header && i < (int)self->header->cells->len; i++)
        if (i != numbered && orr_tree_says(name, cell_at(self->header, i)))
            return ORR_FAIL(
                self->error, name,
                "%s is both a position and a title in %s; put a title in brackets, as in \"(%s)\"",
                orr_spec_text(name), self->csv->file, orr_spec_text(name));
    return true;
}

/* The one column after x that has values, or NO_COLUMN. */
static int only_other_column(const layout *self, const GArray *sample) {
    int found = NO_COLUMN;
    for (size_t i = sample->len; i-- && row_at(sample, i)->line >= self->first_line;) {
        for (int column = self->x + 1; column < (int)row_at(sample, i)->cells->len; column++) {
            if (column == found || !is_value(cell_at(row_at(sample, i), column)))
                continue;
            if (found != NO_COLUMN)
                return NO_COLUMN;
            found = column;
        }
    }
    return found;
}

static bool choose_columns(layout *self, const GArray *sample) {
    const row *data = NULL;
    int leftmost = G_MAXINT; /* The first row may have a gap, so look for the leftmost value. */
    for (size_t i = sample->len; i-- && row_at(sample, i)->line >= self->first_line;) {
        data = row_at(sample, i);
        if (is_value(cell_at(data, first_column(data))))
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
    if (self->y == NO_COLUMN && width > 1) {
        g_autofree char *known = column_list(self->header);
        return fail_at(self, (self->header ? self->header : data)->line,
                       "say with the table's x and y which of %d columns to read%s", width, known);
    }
    if (self->y == self->x)
        return fail_at(self, data->line, "y is the first column, so the table has to name its x too");

    return true;
}

static bool is_missing(const char *cell) {
    static const char *const words[] = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

/* Not a spreadsheet's error, such as #DIV/0!, #N/A or ####, in a row of data. */
static bool is_comment(const row *next) {
    const char *first = cell_at(next, 0);
    return *first == '#' && !is_spoilt(first) &&
           !(has_value(next) && g_regex_match_simple("^#(N/A|#+)$", first, 0, 0));
}

static int find_tag_column(const layout *self) {
    for (int i = 0; self->header && self->csv->has_y && i < (int)self->header->cells->len; i++) {
        g_autofree char *title = folded(cell_at(self->header, i));
        if (g_regex_match_simple(
                "^(tag|sensor|signal|series|channel|variable|metric|parameter|point)(name|id)?$", title, 0,
                0))
            return i;
    }
    return NO_COLUMN;
}

/* A historian's long form has a row for each reading of each tag, and their times need not coincide. */
static bool has_one_tag(layout *self, const row *next) {
    const char *tag = cell_at(next, self->tag);
    if (!*tag || is_value(tag) || is_missing(tag))
        return true;
    if (!self->first_tag)
        self->first_tag = g_string_chunk_insert(self->csv->texts, tag);
    return g_str_equal(tag, self->first_tag) ||
           fail_at(
               self, next->line,
               "the column '%s' has both '%s' and '%s', but a table is one curve; keep the rows of one, or "
               "give each a column",
               cell_at(self->header, self->tag), self->first_tag, tag);
}

/* Two stray quotes, such as ditto marks, make one cell of the rows between them. */
static bool has_swallowed_a_row(const layout *self, const row *next) {
    for (int i = 0; next->first_line < next->line && i < (int)next->cells->len; i++) {
        const char *line = strpbrk(cell_at(next, i), "\r\n") ?: cell_at(next, i);
        g_auto(GStrv) cells = g_strsplit(line, (char[]){self->delimiter, 0}, -1);
        if ((int)g_strv_length(cells) > MAX(MAX(self->x, i), 1) && is_value(g_strstrip(cells[self->x])))
            return true;
    }
    return false;
}

static bool has_other_cells(const layout *self, const row *next) {
    for (int i = 0; i < (int)next->cells->len; i++)
        if (i != self->x && i != self->x_time && i != self->y && *cell_at(next, i))
            return true;
    return false;
}

static void extend_title(const orr_csv *csv, const char **title, const char *cell) {
    g_autofree char *longer = g_strjoin(*title && *cell ? " " : "", *title ? *title : "", cell, NULL);
    *title = g_string_chunk_insert(csv->texts, longer);
}

/* Text is left out above the data (units), below it (totals), and where it is a comment or the header again.
 */
static bool take_row(const row *next, void *data) {
    layout *self = data;
    orr_csv *csv = self->csv;
    const char *x = cell_at(next, self->x), *y = cell_at(next, self->y);
    bool is_header = self->header && *x && g_str_equal(x, cell_at(self->header, self->x));
    if (next->line < self->first_line || is_header || is_comment(next) || (is_missing(x) && is_missing(y)))
        return true;
    if (!g_ascii_isdigit(*x) && !is_value(x) && !is_spoilt(x)) {
        if (self->header && next->line == self->header->line + 1) {
            extend_title(csv, &csv->x_title, x);
            extend_title(csv, &csv->y_title, y);
        }
        if (!self->stray_line && (csv->rows->len || is_value(y) || (!csv->has_y && holds_number(x)))) {
            self->stray_line = next->line;
            self->stray = g_string_chunk_insert(csv->texts, x);
        }
        return true;
    }
    if (self->stray_line)
        return fail_at(self, self->stray_line, "cannot read '%s' as a number or a time", self->stray);
    if (self->header && next->cells->len > self->header->cells->len && self->header->cells->len > 1 &&
        csv->delimiter == ',')
        return fail_at(self, next->line,
                       "this row has more cells than the header; quote numbers that hold a comma");
    if (has_swallowed_a_row(self, next))
        return fail_at(self, next->first_line, "%s", stray_quote);
    if (!has_one_tag(self, next))
        return false;
    if (!(csv->rows->len & (csv->rows->len - 1)) && !orr_memory_has_room((size_t)csv->rows->len * ROW_BYTES))
        return fail_at(self, next->line, "there is not enough memory for this many rows");

    g_autofree char *joined =
        self->x_time == NO_COLUMN ? NULL : g_strconcat(x, " ", cell_at(next, self->x_time), NULL);
    orr_csv_row kept = {g_string_chunk_insert(csv->texts, joined ? joined : x),
                        is_missing(y) ? NULL : g_string_chunk_insert(csv->texts, y), next->line,
                        has_other_cells(self, next)};
    g_array_append_val(csv->rows, kept);
    return true;
}

bool orr_csv_read(orr_csv *csv, const orr_spec *table, GBytes *bytes, const char *path, GError **error) {
    size_t length = 0;
    const char *data = g_bytes_get_data(bytes, &length);
    g_autofree char *whole = g_utf8_make_valid(data ? data : "", (gssize)length);
    const char *text = whole + (g_str_has_prefix(whole, "\ufeff") ? strlen("\ufeff") : 0);
    *csv = (orr_csv){g_array_new(false, false, sizeof(orr_csv_row)), g_string_chunk_new(1 << 16),
                     g_intern_string(path), .delimiter = find_delimiter(text)};
    char delimiter = csv->delimiter ? csv->delimiter : delimiter_of_one_column(text);
    uint32_t open_line = 0;
    g_autoptr(GArray) sample = sample_of(text, delimiter, &open_line);
    const orr_spec *x = orr_spec_get(table, "x");
    const orr_spec *const names[] = {orr_spec_length(x) ? orr_spec_item(x, 0) : x, orr_spec_item(x, 1),
                                     orr_spec_get(table, "y")};
    layout self = {csv, error, .delimiter = delimiter};
    if (open_line)
        return fail_at(&self, open_line, "%s", stray_quote);
    if (!find_header(&self, sample, names) || !is_clear(&self, names[0]) || !is_clear(&self, names[2]) ||
        !choose_columns(&self, sample))
        return false;
    csv->has_y = self.y != NO_COLUMN;
    self.tag = find_tag_column(&self);
    extend_title(csv, &csv->x_title, cell_at(self.header, self.x));
    extend_title(csv, &csv->y_title, cell_at(self.header, self.y));
    open_line = split(text, delimiter, take_row, &self);
    if (open_line)
        fail_at(&self, open_line, "%s", stray_quote);
    if (!self.failed && !csv->rows->len)
        fail_at(&self, self.first_line, "the columns that the table reads have no data");
    return !self.failed;
}

void orr_csv_clear(orr_csv *csv) {
    g_clear_pointer(&csv->rows, g_array_unref);
    g_clear_pointer(&csv->texts, g_string_chunk_free);
}
