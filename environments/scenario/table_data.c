#include "table_data.h"

#include "cell.h"

#include <math.h>
#include <string.h>

orr_spec *orr_table_new_text(const char *text, orr_place place) {
    g_autoptr(GString) inert = g_string_new(text);
    g_string_replace(inert, "${", "$ {", 0);
    orr_spec *node = orr_spec_new_text(inert->str);
    orr_spec_locate(node, place, place);
    return node;
}

void orr_table_add_flaw(orr_spec *column, orr_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    orr_tree_remove(column, "values");
    orr_spec_put(column, "flaw", orr_table_new_text(text, place));
}

orr_text_column orr_text_column_begin(void) {
    return (orr_text_column){orr_spec_new_list(), g_hash_table_new(g_str_hash, g_str_equal),
                             g_array_new(false, false, sizeof(double))};
}

void orr_text_column_add(orr_text_column *self, const char *text, orr_place place) {
    if (!g_hash_table_contains(self->numbers, text)) {
        g_hash_table_insert(self->numbers, (char *)text, GSIZE_TO_POINTER(orr_spec_length(self->texts)));
        orr_spec_put(self->texts, NULL, orr_table_new_text(text, place));
    }
    double number = (double)GPOINTER_TO_SIZE(g_hash_table_lookup(self->numbers, text));
    g_array_append_val(self->values, number);
}

void orr_text_column_end(orr_text_column *self, orr_spec *column) {
    orr_spec_put(column, "texts", self->texts);
    orr_spec_put(column, "values",
                 orr_spec_new_numbers((double *)(void *)self->values->data, self->values->len));
    g_hash_table_unref(self->numbers);
    g_array_unref(self->values);
}

/* NULL after a problem. */
static orr_spec *require_column(orr_expansion *self, const orr_spec *table, const orr_spec *name) {
    int index = orr_table_find_column(table, orr_spec_text(name));
    if (index >= 0)
        return orr_spec_item(orr_spec_get(table, "data"), (size_t)index);
    g_autofree char *known = orr_table_list_columns(table);
    ORR_FAIL(self->error, name, "the table '%s' has no column '%s', or more than one; it has the columns %s",
             orr_spec_key(table), orr_spec_text(name) ?: "[...]", known);
    return NULL;
}

/* Written rows. */

/* A program in C may give a row as numbers. NULL after a problem. */
static orr_spec *spell_row(orr_expansion *self, const orr_spec *row, size_t width) {
    size_t count = 0;
    const double *numbers = orr_spec_numbers(row, &count);
    g_autoptr(orr_spec) cells = orr_tree_at(orr_spec_new_list(), row);
    for (size_t i = 0; i < count; i++)
        orr_spec_put(cells, NULL, orr_spec_new_number(numbers[i]));
    ORR_SPEC_EACH(cell, orr_tree_is(row, ORR_SPEC_LIST) ? row : NULL)
        orr_tree_put_copy(cells, NULL, orr_spec_text(cell) ? cell : NULL);
    if (orr_spec_length(cells) == width && orr_spec_length(row) <= width)
        return g_steal_pointer(&cells);
    ORR_FAIL(self->error, row, "a row is a list of %zu values, one for each of the table's columns", width);
    return NULL;
}

/* Gives a curve the list of its x or its y: the column that it names, or else that at `fallback`. */
static bool pick_axis(orr_expansion *self, orr_spec *table, const orr_spec *rows, const char *axis,
                      int fallback) {
    const orr_spec *name = orr_spec_get(table, axis);
    if (name && !require_column(self, table, name))
        return false;
    int index = name ? orr_table_find_column(table, orr_spec_text(name)) : fallback;
    if (index < 0)
        return true;
    orr_spec_set(orr_spec_item(orr_spec_get(table, "data"), (size_t)index), "is", axis);
    orr_spec *list = orr_spec_put(table, axis, orr_tree_like(rows));
    ORR_SPEC_EACH(row, rows)
        orr_tree_put_copy(list, NULL, orr_spec_item(row, (size_t)index));
    return true;
}

static bool pick_curve(orr_expansion *self, const orr_level *level, orr_spec *table, const orr_spec *rows) {
    const orr_spec *first = orr_spec_item(rows, 0);
    int other = orr_table_find_column(table, orr_tree_text(table, "x")) != 1;
    bool is_pair =
        orr_spec_length(first) == 2 &&
        orr_level_constant(level, orr_spec_text(orr_spec_item(first, (size_t)other)), &(double){0});
    return pick_axis(self, table, rows, "x", 0) && pick_axis(self, table, rows, "y", is_pair ? other : -1);
}

static bool read_rows(orr_expansion *self, const orr_level *level, orr_spec *table) {
    g_autoptr(orr_spec) titles = orr_spec_take(table, "columns"), written = orr_spec_take(table, "rows");
    if (!orr_tree_is(written, ORR_SPEC_LIST) || !orr_spec_length(written) || !orr_spec_length(titles))
        return ORR_FAIL(self->error, table, "'columns' needs a title or more, and a list of 'rows'");
    g_autoptr(orr_spec) rows = orr_tree_like(written);
    g_autofree double *lines = g_new(double, orr_spec_length(written));
    ORR_SPEC_EACH(row, written) {
        lines[orr_spec_length(rows)] = orr_spec_place(row).line;
        if (!orr_spec_put(rows, NULL, spell_row(self, row, orr_spec_length(titles))))
            return false;
    }
    orr_spec_put(table, "lines", orr_tree_at(orr_spec_new_numbers(lines, orr_spec_length(rows)), written));
    orr_spec *data = orr_spec_put(table, "data", orr_spec_new_list());
    ORR_SPEC_EACH(title, titles)
        orr_tree_put_copy(orr_spec_put(data, NULL, orr_spec_new()), "title", title);
    if (!orr_table_inputs(table) && !pick_curve(self, level, table, rows))
        return false;
    for (size_t i = 0; i < orr_spec_length(data); i++) {
        if (orr_spec_get(orr_spec_item(data, i), "is"))
            continue;
        orr_text_column texts = orr_text_column_begin();
        ORR_SPEC_EACH(row, rows)
            orr_text_column_add(&texts, orr_spec_text(orr_spec_item(row, i)),
                                orr_spec_place(orr_spec_item(row, i)));
        orr_text_column_end(&texts, orr_spec_item(data, i));
    }
    return true;
}

/* Texts. */

typedef struct {
    const orr_level *level;
    bool is_written; /* Its cells are expressions; those of a file are at most durations. */
    const orr_spec *texts;
    double *numbers; /* There is one for each text. */
} translation;

static bool read_constant(const translation *self, const char *text, double *value) {
    bool is_duration = g_ascii_isdigit(*text) && g_regex_match_simple("^([\\d.]+ *[a-z]+ *)+$", text, 0, 0);
    *value = NAN;
    return ((self->is_written || is_duration) && orr_level_constant(self->level, text, value)) ||
           orr_cell_time_of_day(text, value) || orr_cell_is_missing(text);
}

/* Gives the first text that is neither a label of `set`, which may be NULL, nor a constant. */
static const orr_spec *translate(const translation *self, const orr_spec *set) {
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    ORR_SPEC_EACH(label, set)
        g_ptr_array_add(labels, (char *)(orr_spec_text(label) ?: ""));
    double *number = self->numbers;
    ORR_SPEC_EACH(text, self->texts) {
        const char *cell = orr_spec_text(text) ?: "";
        *number = set ? orr_find_title((const char *const *)labels->pdata, labels->len, cell) : -1;
        if (*number < 0 && !read_constant(self, cell, number))
            return text;
        number++;
    }
    return NULL;
}

/* The set that has the column's name, or else the only one that has all its texts; or NULL. */
static const orr_spec *find_set(const translation *self, const char *title) {
    const orr_spec *fitting = NULL;
    size_t fits = 0;
    bool needs_labels = translate(self, NULL);
    const translation strictly = {self->level, false, self->texts, self->numbers};
    for (const orr_level *level = self->level; level; level = level->parent) {
        ORR_SPEC_EACH(set, orr_spec_get(level->spec, "sets")) {
            if (!orr_tree_is(set, ORR_SPEC_LIST) || orr_level_set(self->level, orr_spec_key(set)) != set)
                continue;
            if (orr_find_title(&title, 1, orr_spec_key(set)) == 0)
                return set;
            if (needs_labels && !translate(&strictly, set))
                fitting = set, fits++;
        }
    }
    return fits == 1 ? fitting : NULL;
}

static void add_unknown_text(orr_spec *column, const orr_spec *text, const orr_spec *set) {
    orr_nearest nearest = {orr_spec_text(text) ?: ""};
    ORR_SPEC_EACH(label, set)
        orr_nearest_offer(&nearest, orr_spec_text(label) ?: "");
    g_autofree char *hint = orr_nearest_hint(&nearest);
    if (set)
        orr_table_add_flaw(column, orr_spec_place(text), "'%s' is not a label of the set '%s'%s",
                           nearest.word, orr_spec_key(set), hint);
    else
        orr_table_add_flaw(column, orr_spec_place(text),
                           "'%s' is not a fixed number; if it is a label, declare it in a set called '%s'",
                           nearest.word, orr_tree_text(column, "title") ?: "");
}

static void lower_texts(const orr_level *level, orr_spec *column, bool is_written) {
    const orr_spec *texts = orr_spec_get(column, "texts");
    size_t count = 0, text_count = orr_spec_length(texts);
    g_autofree double *numbers = g_new(double, text_count);
    translation self = {level, is_written, texts, numbers};
    const orr_spec *set = find_set(&self, orr_tree_text(column, "title") ?: ""),
                   *unknown = translate(&self, set);
    if (unknown) {
        add_unknown_text(column, unknown, set);
        return;
    }
    const double *codes = orr_spec_numbers(orr_spec_get(column, "values"), &count);
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = codes[i] >= 0 && codes[i] < (double)text_count ? numbers[(size_t)codes[i]] : NAN;
    orr_spec_put(column, "values", orr_spec_new_numbers(values, count));
    orr_tree_remove(column, "texts");
    if (set)
        orr_spec_set(column, "set", orr_spec_key(set));
}

bool orr_table_lower_data(orr_expansion *self, const orr_level *level, orr_spec *table) {
    bool is_written = orr_spec_get(table, "columns");
    if (is_written && !read_rows(self, level, table))
        return false;
    ORR_SPEC_EACH(column, orr_spec_get(table, "data"))
        if (orr_spec_get(column, "texts") && !orr_spec_get(column, "flaw"))
            lower_texts(level, column, is_written);
    return true;
}

/* Checking. */

static bool mark_column(orr_expansion *self, orr_spec *table, const orr_spec *name, const char *role) {
    orr_spec *column = require_column(self, table, name);
    const orr_spec *flaw = orr_spec_get(column, "flaw");
    if (flaw)
        return ORR_FAIL(self->error, flaw, "%s", orr_spec_text(flaw) ?: "");
    if (orr_spec_get(column, "is"))
        return ORR_FAIL(self->error, name, "the column '%s' is named twice", orr_spec_text(name));
    return column && orr_spec_set(column, "is", role);
}

static bool mark_columns(orr_expansion *self, orr_spec *table) {
    static const char *const for_curves[] = {"x", "x_unit", "start", "repeat"};
    const orr_spec *inputs = orr_table_inputs(table), *y = orr_spec_get(table, "y");
    const orr_spec *misfit = orr_spec_get(table, "key")
                                 ? orr_spec_get(table, "grid") ?: orr_spec_get(table, "interpolation")
                                 : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(for_curves); i++)
        misfit = misfit ?: orr_spec_get(table, for_curves[i]);
    if (misfit)
        return ORR_FAIL(self->error, misfit, "a table that has a %s takes no '%s'", orr_spec_key(inputs),
                        orr_spec_key(misfit));
    if (!orr_spec_get(table, "data"))
        return ORR_FAIL(self->error, table, "a table that has a %s takes a 'file', or 'columns' and 'rows'",
                        orr_spec_key(inputs));
    if (orr_tree_is(inputs, ORR_SPEC_LIST) && orr_spec_length(inputs) - 1 >= ORR_MAX_TABLE_INPUTS)
        return orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(inputs),
                             "'%s' names 1 to %d columns", orr_spec_key(inputs), ORR_MAX_TABLE_INPUTS);
    ORR_SPEC_EACH(column, orr_spec_get(table, "data"))
        orr_tree_remove(column, "is");
    ORR_TREE_EACH(name, inputs)
        if (!mark_column(self, table, name, "input"))
            return false;
    return !y || mark_column(self, table, y, "y");
}

bool orr_table_check_data(orr_expansion *self, orr_spec *table) {
    bool is_curve = !orr_table_inputs(table);
    size_t rows = 0;
    orr_spec_numbers(orr_spec_get(table, is_curve ? "x" : "lines"), &rows);
    if (!is_curve && !mark_columns(self, table))
        return false;
    ORR_SPEC_EACH(column, orr_spec_get(table, "data")) {
        size_t count = 0;
        const char *axis = is_curve ? orr_tree_text(column, "is") : NULL;
        orr_spec_numbers(axis ? orr_spec_get(table, axis) : orr_spec_get(column, "values"), &count);
        if (!orr_tree_text(column, "title") || (!orr_tree_text(column, "flaw") && (!rows || count != rows)))
            return ORR_FAIL(self->error, table,
                            "each column of 'data' needs a title, and a value for each row");
    }
    return true;
}
