/* Tables as columns of numbers on the run's clock. */
#include "cell.h"
#include "expansion.h"
#include "table_data.h"

#include <math.h>

static bool read_date(orr_expansion *self, const orr_spec *node, orr_moment *moment) {
    const char *text = orr_spec_text(node);
    orr_moment other;
    if (!text)
        return false;
    bool day_first = orr_cell_moment(text, ORR_DAY_FIRST, moment);
    bool month_first = orr_cell_moment(text, ORR_MONTH_FIRST, &other);
    if (day_first && month_first && moment->seconds != other.seconds)
        return ORR_FAIL(self->error, node, "'%s' can have the day or the month first; write it as 2024-01-31",
                        text);
    if (month_first)
        *moment = other;
    return ((day_first || month_first) && moment->dated) ||
           ORR_FAIL(
               self->error, node,
               "cannot read '%s' as a date; write it as 2024-01-31 08:00, with any offset from UTC as +01:00",
               text);
}

static orr_spec *tables_of(const orr_expansion *self, size_t level) {
    return orr_spec_get(((orr_level *)self->levels->pdata[level])->spec, "tables");
}

/* Time 0 is `output.start`, or else the earliest start of any table. */
static orr_moment find_zero(orr_expansion *self) {
    orr_spec *output = orr_spec_get(((orr_level *)self->levels->pdata[0])->spec, "output");
    orr_moment zero = {0}, start = {0};
    if (read_date(self, orr_spec_get(output, "start"), &start)) {
        g_autofree char *text = orr_moment_text(start);
        orr_spec_set(output, "start", text);
        return start;
    }
    for (size_t i = 0; i < self->levels->len; i++)
        ORR_SPEC_EACH(table, tables_of(self, i))
            if (read_date(self, orr_spec_get(table, "start"), &start) &&
                (!zero.dated || orr_moment_since(start, zero) < 0))
                zero = start;
    return zero;
}

/* A written list of constants, or with `column` 0 or 1, those at that place in a list of pairs. */
static orr_spec *new_column(orr_expansion *self, const orr_level *level, const orr_spec *list, int column) {
    if (orr_tree_is(list, ORR_SPEC_NUMBERS) && column < 0)
        return orr_spec_copy(list);
    if (!orr_tree_is(list, ORR_SPEC_LIST)) {
        ORR_FAIL(self->error, list, "without a 'file', '%s' must be a list", orr_spec_key(list));
        return NULL;
    }
    g_autofree double *values = g_new(double, orr_spec_length(list));
    size_t count = 0;
    ORR_SPEC_EACH(item, list) {
        if (column >= 0 && orr_spec_length(item) != 2) {
            ORR_FAIL(self->error, item,
                     "a row is a pair, as in [0, 1.5]; for more, give the table 'columns'");
            return NULL;
        }
        const orr_spec *cell = column < 0 ? item : orr_spec_item(item, (size_t)column);
        double *value = &values[count++];
        if (!orr_cell_time_of_day(orr_spec_text(cell), value) &&
            !orr_level_require_constant(self, level, cell, value))
            return NULL;
    }
    return orr_tree_at(orr_spec_new_numbers(values, count), list);
}

/* The least bare rate that could be meant per `x_unit`: with less, not one run in a hundred sees an arrival.
 */
static double least_rate_per_unit(const orr_level *level, const orr_spec *table) {
    const double fewest_arrivals = 0.01;
    double unit = 0, duration = 0;
    while (level->parent && !orr_spec_get(level->spec, "duration"))
        level = level->parent;
    return orr_level_constant(level, orr_tree_text(table, "x_unit"), &unit) &&
                   orr_level_constant(level, orr_tree_text(level->spec, "duration"), &duration) &&
                   duration > 0
               ? fewest_arrivals * unit / duration
               : 0;
}

static bool has_times_of_day(const orr_spec *table, const orr_spec *rows) {
    ORR_SPEC_EACH(item, rows ?: orr_spec_get(table, "x"))
        if (orr_cell_time_of_day(orr_spec_text(rows ? orr_spec_item(item, 0) : item), &(double){0}))
            return true;
    return false;
}

/* Whether x is in units of time and some y has none, so that it could count per second or per that unit. */
static bool has_bare_rates(const orr_level *level, const orr_spec *table, const orr_spec *rows) {
    const orr_spec *y = orr_spec_get(table, "y");
    bool timed = orr_spec_get(table, "start") || has_times_of_day(table, rows),
         bare = orr_tree_is(y, ORR_SPEC_NUMBERS);
    double value = 1, least = least_rate_per_unit(level, table);
    timed |= orr_level_constant(level, orr_tree_text(table, "x_unit"), &value) && value != 1;
    ORR_SPEC_EACH(item, rows ?: orr_spec_get(table, "x"))
        timed = timed || orr_level_has_unit(level, orr_spec_text(rows ? orr_spec_item(item, 0) : item));
    ORR_SPEC_EACH(item, timed ? rows ?: y : NULL) {
        const char *text = orr_spec_text(rows ? orr_spec_item(item, 1) : item);
        bare = bare || (orr_level_constant(level, text, &value) && fabs(value) > least &&
                        !orr_level_has_unit(level, text));
    }
    return timed && bare;
}

static bool has_no_file_keys(orr_expansion *self, const orr_spec *table) {
    const orr_spec *for_files = orr_spec_get(table, "decimal") ?: orr_spec_get(table, "dates");
    return !for_files ||
           ORR_FAIL(self->error, for_files, "'%s' applies only as a file is read; write it beside 'file'",
                    orr_spec_key(for_files));
}

static bool write_curve(orr_expansion *self, const orr_level *level, orr_spec *table) {
    g_autoptr(orr_spec) rows = orr_spec_take(table, "rows");
    const orr_spec *x = orr_spec_get(table, "x"), *y = orr_spec_get(table, "y");
    if (rows ? x || y : !x)
        return ORR_FAIL(self->error, table, "a table takes a 'file', or 'rows', or lists 'x' and 'y'");
    if (orr_spec_get(table, "x_unit") && has_times_of_day(table, rows))
        return ORR_FAIL(self->error, table, "this table's x has times of day, so 'x_unit' does not apply");
    if (!orr_spec_get(table, "per") && (rows || y) && has_bare_rates(level, table, rows))
        orr_spec_set(table, "per", ORR_UNKNOWN_PER);
    if (!(x = orr_spec_put(table, "x", new_column(self, level, rows ? rows : x, rows ? 0 : -1))) ||
        ((rows || y) &&
         !(y = orr_spec_put(table, "y", new_column(self, level, rows ? rows : y, rows ? 1 : -1)))))
        return false;
    size_t x_count = 0, y_count = 0;
    orr_spec_numbers(x, &x_count);
    orr_spec_numbers(y, &y_count);
    return (x_count && (!y || x_count == y_count)) ||
           ORR_FAIL(self->error, table, "a table needs a row or more, and as many values in 'y' as in 'x'");
}

static bool read_span(orr_expansion *self, const orr_level *level, const orr_spec *node, double *span) {
    return !node || (orr_level_require_constant(self, level, node, span) &&
                     ((*span > 0 && *span < INFINITY) ||
                      ORR_FAIL(self->error, node, "'%s' must be above 0", orr_spec_key(node))));
}

/* Each number of a column becomes number * unit / per + shift. */
static bool convert(orr_expansion *self, orr_spec *table, const char *column, double unit, double per,
                    double shift) {
    size_t count = 0;
    const double *written = orr_spec_numbers(orr_spec_get(table, column), &count);
    if (!count || (unit == per && shift == 0))
        return true;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i] = written[i] * unit / per + shift) && !isnan(written[i]))
            return ORR_FAIL(self->error, table, "in seconds, this table's %s is too large for a number",
                            orr_tree_text(table, "title") ?: column);
    return orr_spec_put(table, column, orr_spec_new_numbers(values, count));
}

/* `per` is 0 if the table has none. It applies to y, or where there is no y, to every column of numbers. */
static bool move_data(orr_expansion *self, orr_spec *table, double per, orr_moment zero) {
    const orr_spec *y = orr_spec_get(table, "y");
    ORR_SPEC_EACH(column, orr_spec_get(table, "data")) {
        g_autoptr(orr_spec) date = orr_spec_take(column, "start");
        orr_moment start = zero;
        bool is_rate = per && !date && !orr_spec_get(column, "set") &&
                       (y ? orr_tree_says(orr_spec_get(column, "is"), "y") : !orr_spec_get(column, "is"));
        if (date && !zero.dated)
            orr_table_add_flaw(column, orr_spec_place(table), "its dates need a time 0; add output.start");
        if (is_rate)
            orr_spec_set(column, "rate", "true");
        if ((date && !read_date(self, date, &start)) ||
            !convert(self, column, "values", 1, is_rate ? per : 1, orr_moment_since(start, zero)))
            return false;
    }
    return true;
}

static bool move_to_clock(orr_expansion *self, const orr_level *level, orr_spec *table, orr_moment zero) {
    g_autoptr(orr_spec) x_unit = orr_spec_take(table, "x_unit");
    g_autoptr(orr_spec) date = orr_spec_take(table, "start");
    g_autoptr(orr_spec) y_per =
        orr_tree_says(orr_spec_get(table, "per"), ORR_UNKNOWN_PER) ? NULL : orr_spec_take(table, "per");
    double unit = 1, per = 1;
    orr_moment start = zero;
    return read_span(self, level, x_unit, &unit) && read_span(self, level, y_per, &per) &&
           (!date || read_date(self, date, &start)) &&
           convert(self, table, "x", unit, 1, orr_moment_since(start, zero)) &&
           convert(self, table, "y", 1, per, 0) && move_data(self, table, y_per ? per : 0, zero);
}

/* A coarse model runs up to the same time 0. */
static void share_zero(orr_expansion *self, orr_moment zero) {
    orr_spec *init = orr_spec_get(((orr_level *)self->levels->pdata[0])->spec, "init");
    orr_spec *coarse = orr_spec_get(orr_spec_get(init, "coarse"), "model");
    g_autofree char *text = zero.dated && orr_tree_is(coarse, ORR_SPEC_MAP) ? orr_moment_text(zero) : NULL;
    if (text)
        orr_spec_set(orr_spec_put(coarse, "output", orr_spec_new()), "start", text);
}

static bool lower_table(orr_expansion *self, const orr_level *level, orr_spec *table, orr_moment zero) {
    return !orr_spec_get(table, "file") && has_no_file_keys(self, table) &&
           orr_table_lower_data(self, level, table) &&
           (orr_table_inputs(table) || write_curve(self, level, table)) &&
           orr_table_check_data(self, table) && move_to_clock(self, level, table, zero);
}

void orr_lower_tables(orr_expansion *self) {
    orr_moment zero = find_zero(self);
    share_zero(self, zero);
    for (size_t i = 0; i < self->levels->len; i++)
        ORR_SPEC_EACH(table, tables_of(self, i))
            if (!orr_tree_is(table, ORR_SPEC_MAP) || !lower_table(self, self->levels->pdata[i], table, zero))
                table = orr_spec_add(tables_of(self, i), orr_spec_key(table), "broken", "true", NULL);
}
