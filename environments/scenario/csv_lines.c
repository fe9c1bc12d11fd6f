/* A CSV file as lines of cells: its delimiter and its quotes. */
#include "csv_lines.h"

#include "tree.h"

#include <csv.h>
#include <string.h>

enum {
    SAMPLE_ROWS = 200,
    CELL_BLOCK_BYTES = 1 << 16, /* libcsv grows its buffer by this much. */
    ROW_BYTES = 200,            /* A row may need this much more on its way to a model, */
    CELL_BYTES = 100,           /* and each further cell this much. */
};

typedef struct {
    orr_csv_line row;
    orr_csv_visitor visit;
    void *data;
    bool stopped;
    uint32_t last_line; /* The latest whole row ended here. */
} splitter;

const char *orr_csv_cell(const orr_csv_line *line, int column) {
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
    while (cells->len && !*orr_csv_cell(&self->row, (int)cells->len - 1))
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
static uint32_t split(const char *text, char delimiter, orr_csv_visitor visit, void *data) {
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
    g_ptr_array_unref(((orr_csv_line *)kept)->cells);
}

static void *copy_cell(const void *cell, G_GNUC_UNUSED void *data) {
    return g_strdup(cell);
}

static bool keep_row(const orr_csv_line *next, void *sample) {
    orr_csv_line copy = {g_ptr_array_copy(next->cells, copy_cell, NULL), next->line};
    return g_array_append_val(sample, copy)->len < SAMPLE_ROWS;
}

static GArray *sample_of(const char *text, char delimiter, uint32_t *open_line) {
    GArray *sample = g_array_new(false, false, sizeof(orr_csv_line));
    g_array_set_clear_func(sample, clear_row);
    *open_line = split(text, delimiter, keep_row, sample);
    return sample;
}

const orr_csv_line *orr_csv_line_at(const GArray *sample, size_t index) {
    return index < sample->len ? &g_array_index(sample, orr_csv_line, index) : NULL;
}

bool orr_csv_has_value(const orr_csv_line *candidate) {
    for (unsigned i = 0; i < candidate->cells->len; i++)
        if (orr_cell_is_value(orr_csv_cell(candidate, (int)i)))
            return true;
    return false;
}

/* How many rows of data, or headers, come apart into cells. Under a header of one cell, a comma that only
 * ever has digits after it is a decimal mark. */
static size_t rows_split_by(const char *text, char delimiter) {
    g_autoptr(GArray) sample = sample_of(text, delimiter, &(uint32_t){0});
    size_t count = 0;
    bool one_column = delimiter == ',' && sample->len && !orr_csv_has_value(orr_csv_line_at(sample, 0));
    for (size_t i = 0; i < sample->len; i++) {
        const orr_csv_line *next = orr_csv_line_at(sample, i);
        const char *second = orr_csv_cell(next, 1);
        one_column &= next->cells->len <= 2 && strspn(second, "0123456789") == strlen(second);
        bool is_header = !orr_csv_line_at(sample, i + 1) || orr_csv_has_value(orr_csv_line_at(sample, i + 1));
        count += next->cells->len > 1 && (orr_csv_has_value(next) || is_header);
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

/* Not a spreadsheet's error, such as #DIV/0!, #N/A or ####, in a row of data. */
bool orr_csv_is_comment(const orr_csv_line *next) {
    const char *first = orr_csv_cell(next, 0);
    return *first == '#' && !orr_cell_is_spoilt(first) &&
           !(orr_csv_has_value(next) && g_regex_match_simple("^#(N/A|#+)$", first, 0, 0));
}

char *orr_csv_list_titles(const orr_csv_line *header) {
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; header && i < header->cells->len; i++)
        g_string_append_printf(list, i ? ", '%s'" : ": '%s'", orr_csv_cell(header, (int)i));
    return g_string_free(list, false);
}

bool orr_csv_refuse_quote(const orr_csv *csv, uint32_t line, GError **error) {
    return ORR_CSV_FAIL(csv, line, error,
                        "a quote in this row does not close where its cell ends; close it, or remove it");
}

bool orr_csv_open(orr_csv *csv, GBytes *bytes, const char *path, GError **error) {
    size_t length = 0;
    const char *data = g_bytes_get_data(bytes, &length);
    char *whole = g_utf8_make_valid(data ? data : "", (gssize)length);
    const char *text = whole + (g_str_has_prefix(whole, "\ufeff") ? strlen("\ufeff") : 0);
    *csv = (orr_csv){g_array_new(false, false, sizeof(orr_csv_row)),
                     g_string_chunk_new(1 << 16),
                     g_intern_string(path),
                     .delimiter = find_delimiter(text),
                     .cells = g_ptr_array_new(),
                     .whole = whole,
                     .text = text};
    csv->splits_at = csv->delimiter ? csv->delimiter : delimiter_of_one_column(text);
    uint32_t open_line = 0;
    csv->sample = sample_of(text, csv->splits_at, &open_line);
    return !open_line || orr_csv_refuse_quote(csv, open_line, error);
}

bool orr_csv_visit(const orr_csv *csv, orr_csv_visitor visit, void *data, GError **error) {
    uint32_t open_line = split(csv->text, csv->splits_at, visit, data);
    return !open_line || orr_csv_refuse_quote(csv, open_line, error);
}

bool orr_csv_add_row(orr_csv *csv, const orr_csv_line *line, orr_csv_row row, GError **error) {
    unsigned count = csv->rows->len, titles = csv->header ? csv->header->cells->len : 0;
    if (titles > 1 && line->cells->len > titles && csv->delimiter == ',')
        return ORR_CSV_FAIL(csv, line->line, error,
                            "this row has more cells than the header; quote numbers that hold a comma");
    if (!(count & (count - 1)) && !orr_memory_has_room(count * (ROW_BYTES + CELL_BYTES * csv->width)))
        return ORR_CSV_FAIL(csv, line->line, error, "there is not enough memory for this many rows");
    row.line = line->line;
    row.first_cell = csv->cells->len;
    g_array_append_val(csv->rows, row);
    for (size_t i = 0; i < csv->width; i++)
        g_ptr_array_add(csv->cells, g_string_chunk_insert(csv->texts, orr_csv_cell(line, (int)i)));
    return true;
}

int orr_csv_column(const orr_csv_line *header, const char *name) {
    return orr_find_title((const char *const *)header->cells->pdata, header->cells->len, name);
}

void orr_csv_clear(orr_csv *csv) {
    g_clear_pointer(&csv->rows, g_array_unref);
    g_clear_pointer(&csv->sample, g_array_unref);
    g_clear_pointer(&csv->cells, g_ptr_array_unref);
    g_clear_pointer(&csv->texts, g_string_chunk_free);
    g_clear_pointer(&csv->whole, g_free);
}
