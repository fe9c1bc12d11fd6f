/* From a CSV file's cells to numbers. A file is read in each way that it could be meant; if two ways fit and
 * disagree, the table has to say which. */
#include "cell.h"
#include "check.h"
#include "csv_lines.h"
#include "tree.h"

#include <math.h>
#include <orrery/describe.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const orr_csv *csv;
    size_t count;
    double *x, *y;
    bool x_is_time;
    orr_moment start;
    size_t failed_row; /* It equals `count` if all rows were read. */
    const char *failed_cell;
} reading;

typedef void (*column_reader)(reading *self, int way);

static void clear_reading(reading *self) {
    g_free(self->x);
    g_free(self->y);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reading, clear_reading)

static const orr_csv_row *row_at(const reading *self, size_t index) {
    return orr_csv_row_at(self->csv, index);
}

static orr_place place_of(const reading *self, size_t index) {
    return (orr_place){self->csv->file, row_at(self, index)->line, 1};
}

static void read_numbers(reading *self, int way) {
    char decimal = way ? ',' : '.';
    for (size_t *i = &self->failed_row; *i < self->count; ++*i) {
        const orr_csv_row *row = row_at(self, *i);
        if (!self->x_is_time && !orr_cell_number(self->failed_cell = row->x, decimal, &self->x[*i]))
            return;
        if (row->y && !orr_cell_number(self->failed_cell = row->y, decimal, &self->y[*i]))
            return;
    }
}

/* Ways to write a date, after the three orders. Each after UNIX_SECONDS counts in a thousandth of the last.
 */
enum { SERIAL_DAYS = ORR_YEAR_FIRST + 1, UNIX_SECONDS };

static bool read_either_number(const char *text, double *value) {
    return orr_cell_number(text, '.', value) || orr_cell_number(text, ',', value);
}

static bool read_moment(const char *text, int way, orr_moment *moment) {
    double count = 0;
    if (way < SERIAL_DAYS)
        return orr_cell_moment(text, (orr_date_order)way, moment);
    if (!read_either_number(text, &count))
        return false;
    double seconds =
        way == SERIAL_DAYS ? round(count * 86400e3) / 1e3 : count / pow(1000, way - UNIX_SECONDS);
    if (seconds < 0 || seconds > 1e11)
        return false;
    orr_cell_moment(way == SERIAL_DAYS ? "1899-12-30" : "1970-01-01 00:00Z", ORR_YEAR_FIRST, moment);
    moment->seconds += (int64_t)seconds;
    moment->fraction = seconds - floor(seconds);
    return true;
}

static void read_times(reading *self, int way) {
    for (size_t *i = &self->failed_row; *i < self->count; ++*i) {
        orr_moment moment;
        if (!read_moment(self->failed_cell = row_at(self, *i)->x, way, &moment))
            return;
        if (!*i) {
            self->start = moment.dated ? moment : (orr_moment){0};
            self->start.fraction = 0;
        }
        if (moment.dated != self->start.dated)
            return;
        self->x[*i] = orr_moment_since(moment, self->start);
    }
}

/* The first cell that two readings take differently, or NULL. */
static const char *disagreement(const reading *a, const reading *b, size_t *row) {
    for (*row = 0; *row < a->count; ++*row) {
        if (a->x[*row] != b->x[*row] || a->start.seconds != b->start.seconds)
            return row_at(a, *row)->x;
        if (a->y[*row] != b->y[*row])
            return row_at(a, *row)->y;
    }
    return NULL;
}

typedef struct {
    column_reader read;
    const char *what, *doubt;
} question;

static const question decimal_mark = {
    read_numbers, "a number",
    "can have a decimal mark or a thousands separator; give the table decimal: \".\" or decimal: \",\""};
static const question date_order = {
    read_times, "a date or time",
    "can have the day or the month first; give the table dates: dmy or dates: mdy"};

/* The way that the table's option names: -1 if it has none, and -2 after a problem. */
static int chosen_way(const orr_spec *table, const char *option, GError **error) {
    const orr_key *key = orr_key_find(orr_key_find(orr_scenario_keys(), "tables")->keys, option);
    const orr_spec *given = orr_spec_get(table, option);
    g_autoptr(orr_spec) checked = given ? orr_check_value(given, key, error) : NULL;
    for (int way = 0; key->choices[way]; way++)
        if (orr_tree_says(checked, key->choices[way]))
            return way;
    return given ? -2 : -1;
}

/* As in 1.200 beside 950: whatever pads a fraction with zeros would have written 950.000. */
static bool looks_grouped(const reading *self, bool in_x) {
    bool padded = false, hundreds = false;
    for (size_t i = 0; i < self->count; i++) {
        const char *cell = (in_x ? row_at(self, i)->x : row_at(self, i)->y) ?: "";
        bool marked = strpbrk(cell, ".,");
        padded |= marked && g_str_has_suffix(cell, "0");
        hundreds |= !marked && strlen(cell + (*cell == '-')) == 3;
    }
    return padded && hundreds;
}

/* Semicolons are there to make room for decimal commas, and commas between cells leave the point for that. No
 * other delimiter tells anything. */
static int usual_way(const reading *self, size_t row, const char *cell) {
    bool has_comma = strchr(cell, ',');
    return self->csv->delimiter == (has_comma ? ';' : ',') &&
                   !looks_grouped(self, cell == row_at(self, row)->x)
               ? has_comma
               : -1;
}

static bool settle(reading *self, const question *asked, int way, GError **error) {
    g_auto(reading) other = *self;
    other.x = g_memdup2(self->x, self->count * sizeof(double));
    other.y = g_memdup2(self->y, self->count * sizeof(double));
    self->failed_row = other.failed_row = 0;
    if (way < -1)
        return false;
    asked->read(self, MAX(way, 0));
    if (way < 0)
        asked->read(&other, 1);
    size_t row = 0;
    bool both_fit = self->failed_row == self->count && other.failed_row == self->count;
    const char *cell = both_fit ? disagreement(self, &other, &row) : NULL;
    if (cell && (asked != &decimal_mark || (way = usual_way(self, row, cell)) < 0))
        return orr_error_add(error, ORR_ERROR_SCENARIO, place_of(self, row), "'%s' is ambiguous: it %s", cell,
                             asked->doubt);
    if (other.failed_row > self->failed_row || (cell && way)) {
        reading worse = *self;
        *self = other;
        other = worse;
    }
    return self->failed_row == self->count ||
           orr_error_add(error, ORR_ERROR_SCENARIO, place_of(self, self->failed_row),
                         "cannot read '%s' as %s%s", self->failed_cell, asked->what,
                         self->failed_row ? " like those before it" : "");
}

/* Any cell that only one decimal mark can read speaks for the whole file. */
static int evident_mark(const orr_csv *csv) {
    bool seen[2] = {false};
    for (unsigned i = 0; i < csv->cells->len; i++) {
        bool with_point = orr_cell_number(csv->cells->pdata[i], '.', &(double){0});
        if (with_point != orr_cell_number(csv->cells->pdata[i], ',', &(double){0}))
            seen[!with_point] = true;
    }
    return seen[0] == seen[1] ? -1 : seen[1];
}

bool orr_csv_choose_ways(orr_csv *csv, const orr_spec *table, GError **error) {
    csv->decimal = chosen_way(table, "decimal", error);
    csv->dates = chosen_way(table, "dates", error);
    csv->decimal = csv->decimal == -1 ? evident_mark(csv) : csv->decimal;
    return csv->decimal >= -1 && csv->dates >= -1;
}

bool orr_csv_read_column(const orr_csv *csv, size_t column, double *values, orr_moment *start,
                         GError **error) {
    g_autoptr(GArray) filled = g_array_new(false, false, sizeof(orr_csv_row));
    for (size_t i = 0; i < csv->rows->len; i++) {
        orr_csv_row row = {orr_csv_kept(csv, i, column), .line = orr_csv_row_at(csv, i)->line};
        if (!orr_cell_is_missing(row.x))
            g_array_append_val(filled, row);
    }
    orr_csv alone = {filled, .file = csv->file, .delimiter = csv->delimiter};
    g_auto(reading) self = {&alone, filled->len, g_new0(double, filled->len), g_new0(double, filled->len)};
    self.x_is_time = start && self.count && !read_either_number(row_at(&self, 0)->x, &(double){0});
    int dates = csv->dates < SERIAL_DAYS ? csv->dates : -1;
    if (!settle(&self, self.x_is_time ? &date_order : &decimal_mark, self.x_is_time ? dates : csv->decimal,
                error))
        return false;
    for (size_t i = 0, next = 0; i < csv->rows->len; i++)
        values[i] = orr_cell_is_missing(orr_csv_kept(csv, i, column)) ? NAN : self.x[next++];
    if (start)
        *start = self.start;
    return true;
}

static bool refuse_row(const reading *self, size_t index, const char *flaw, const char *remedy,
                       GError **error) {
    bool is_local = self->start.dated && !self->start.zoned;
    return orr_error_add(error, ORR_ERROR_SCENARIO, place_of(self, index), "'%s' %s; %s%s",
                         row_at(self, index)->x, flaw, remedy,
                         is_local ? "; if the clocks went back, give local times their offset from UTC" : "");
}

/* Two rows with one x are a jump, unless other cells or a change of the clocks could be what parts them. */
static bool is_jump(const reading *self, size_t second) {
    return self->x[second - 1] == self->x[second] && (second < 2 || self->x[second - 2] != self->x[second]) &&
           !row_at(self, second)->has_others && (!self->start.dated || self->start.zoned);
}

static bool check_row(const reading *self, size_t index, bool falling, GError **error) {
    const double *x = self->x;
    bool disordered = falling ? x[index] > x[index - 1] : x[index] < x[index - 1];
    for (size_t i = index; i-- && row_at(self, index)->y && (disordered || x[i] == x[index]);) {
        if (x[i] != x[index] || !row_at(self, i)->y)
            continue;
        if (self->y[i] == self->y[index] || is_jump(self, index))
            break;
        g_autofree char *flaw =
            g_strdup_printf("is repeated from line %u, with another y", row_at(self, i)->line);
        return refuse_row(
            self, index, flaw,
            "a table is one curve, so keep one row for each x, or name only x for a list of starts", error);
    }
    return !disordered || refuse_row(self, index, "is out of order", "sort the rows", error);
}

static int compare(const void *a, const void *b) {
    double first = ((const orr_csv_row *)a)->rank, second = ((const orr_csv_row *)b)->rank;
    return (first > second) - (first < second);
}

/* Rows may come newest first. Any other disorder may be a clock that was put back, so it is not hidden. */
static bool put_in_order(reading *self, GError **error) {
    bool has_y = self->csv->has_y, falling = self->x[0] > self->x[self->count - 1];
    for (size_t i = 1; has_y && i < self->count; i++)
        if (!check_row(self, i, falling, error))
            return false;
    for (size_t i = 0; i < self->count; i++) {
        orr_csv_row *row = &g_array_index(self->csv->rows, orr_csv_row, i);
        row->rank = has_y ? -(double)i : self->x[i];
        row->values[0] = self->x[i];
        row->values[1] = self->y[i];
    }
    if (falling || !has_y)
        g_array_sort(self->csv->rows, compare);
    for (size_t i = 0; i < self->count; i++) {
        self->x[i] = row_at(self, i)->values[0];
        self->y[i] = row_at(self, i)->values[1];
    }
    return true;
}

/* The table starts at its earliest row. */
static void write_start(reading *self, orr_spec *table) {
    int64_t earliest = (int64_t)floor(self->x[0]);
    for (size_t i = 0; earliest && i < self->count; i++)
        self->x[i] -= (double)earliest;
    self->start.seconds = MAX(self->start.seconds + earliest, 0);
    g_autofree char *start = orr_moment_text(self->start);
    orr_spec_set(table, "start", start);
}

static void drop_missing(reading *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        self->x[kept] = self->x[i];
        self->y[kept] = self->y[i];
        g_array_index(self->csv->rows, orr_csv_row, kept) = *row_at(self, i);
        kept += !self->csv->has_y || row_at(self, i)->y;
    }
    g_array_set_size(self->csv->rows, self->count = kept);
}

#define LONG_UNITS                                                                                           \
    "hours?|hrs?|min(ute)?s?|days?|weeks?|months?|years?|millis(econds)?|stunden?|minuten|tage|heures?|"     \
    "jours?"
#define TIME_UNIT                                                                                            \
    "((?<!\\pL)(?i:[hd]|[mnuµ]s|" LONG_UNITS ")|(?<=\\p{Ll})(?=\\p{Lu})(?i:" LONG_UNITS "))(?![\\pL\\d])"

/* As in "Time (h)" or "t/min", but not "Flow (m3/h)". */
static bool counts_in_time_units(const char *title) {
    return g_regex_match_simple("(^(?i:t|time|zeit) ?/ ?|(?<![/])(?<!/ )(?<!(?i:per)[ _]))" TIME_UNIT, title,
                                0, 0);
}

/* The value of `dates` under which a number would be a date of our era, or NULL. Numbers as small as a
 * spreadsheet's days, or as 20240131, are suspect only under a title like "Date". */
static const char *likely_dates(double number, const char *title) {
    static const struct {
        double from, to;
        const char *dates;
        bool needs_title;
    } ranges[] = {{3e4, 6e4, "serial", true},    {1.9e7, 2.1e7, "ymd", true}, {1.9e11, 2.1e11, "ymd", true},
                  {1.9e13, 2.1e13, "ymd", true}, {5e8, 1e9, "unix", true},    {1e9, 3e9, "unix"},
                  {1e12, 3e12, "unix_ms"},       {1e15, 3e15, "unix_us"},     {1e18, 3e18, "unix_ns"}};
    bool titled = g_regex_match_simple("dat[eau]|time|zeit|stamp|epoch|fecha", title, G_REGEX_CASELESS, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (number > ranges[i].from && number < ranges[i].to && (titled || !ranges[i].needs_title))
            return ranges[i].dates;
    return NULL;
}

/* Numbers count as they stand, unless the table says otherwise. Where the file hints otherwise, it has to
 * say. */
static bool find_kind_of_x(reading *self, const orr_spec *table, GError **error) {
    const char *cell = row_at(self, 0)->x, *title = self->csv->x_title;
    double first = 0, last = 0;
    self->x_is_time = !read_either_number(cell, &first) || orr_spec_get(table, "dates");
    if (self->x_is_time || orr_spec_get(table, "x_unit"))
        return true;
    read_either_number(row_at(self, self->count - 1)->x, &last);
    const char *dates = likely_dates(fmin(first, last), title);
    if (dates)
        return orr_error_add(
            error, ORR_ERROR_SCENARIO, place_of(self, 0),
            "'%s' is ambiguous: it can be a date or a plain number; give the table dates: %s or "
            "x_unit: 1",
            cell, dates);
    return !counts_in_time_units(title) ||
           orr_error_add(
               error, ORR_ERROR_SCENARIO, place_of(self, 0),
               "the title '%s' names a unit of time; give the table its x_unit, as in x_unit: 1h, or "
               "x_unit: 1 to take the numbers as they stand",
               title);
}

static bool read_curve(orr_csv *csv, orr_spec *table, GError **error) {
    if (!orr_csv_read_curve(csv, table, error))
        return false;
    const char *path = csv->file;
    size_t count = csv->rows->len;
    g_auto(reading) self = {csv, count, g_new0(double, count), g_new0(double, count)};
    if (!find_kind_of_x(&self, table, error) ||
        (self.x_is_time && !settle(&self, &date_order, chosen_way(table, "dates", error), error)) ||
        !settle(&self, &decimal_mark, chosen_way(table, "decimal", error), error) ||
        !put_in_order(&self, error))
        return false;
    if (self.x_is_time &&
        (orr_spec_get(table, "x_unit") || (self.start.dated && orr_spec_get(table, "start"))))
        return ORR_FAIL(error, table, "%s has dates or times, so 'x_unit' and 'start' do not apply", path);
    if (self.start.dated)
        write_start(&self, table);
    drop_missing(&self);
    if (!self.count)
        return ORR_FAIL(error, table, "the y column of %s has no values", path);
    if (!orr_spec_get(table, "per") &&
        (self.x_is_time || g_regex_match_simple(TIME_UNIT "|(?i:hourly|daily)", csv->y_title, 0, 0)))
        orr_spec_set(table, "per", ORR_UNKNOWN_PER);
    orr_spec_put(table, "x", orr_spec_new_numbers(self.x, self.count));
    if (csv->has_y)
        orr_spec_put(table, "y", orr_spec_new_numbers(self.y, self.count));
    return true;
}

bool orr_table_read_csv(orr_spec *table, GBytes *bytes, const char *path, GError **error) {
    g_auto(orr_csv) csv = {0};
    if (orr_spec_get(table, "columns") || orr_spec_get(table, "rows"))
        return ORR_FAIL(error, table, "a table takes a 'file', or else 'columns' and 'rows'");
    if (!orr_csv_open(&csv, bytes, path, error) ||
        !(orr_table_inputs(table) ? orr_csv_read_keyed(&csv, table, error)
                                  : read_curve(&csv, table, error)) ||
        !orr_csv_choose_ways(&csv, table, error))
        return false;
    orr_csv_write_data(&csv, table);
    orr_tree_remove(table, "file");
    orr_tree_remove(table, "decimal");
    orr_tree_remove(table, "dates");
    return true;
}
