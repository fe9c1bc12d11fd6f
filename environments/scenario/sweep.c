#include "sweep.h"

#include "table.h"
#include "tree.h"
#include <math.h>
#include <orrery/experiment.h>
#include <orrery/expression.h>
#include <orrery/scenario.h>
#include <string.h>

static bool read_numeral(const char *text, double *value) {
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return *text && !*end && !text[strspn(text, "0123456789+-.eE")];
}

static double value_of(const char *setting) {
    double value = NAN;
    return read_numeral(setting, &value) ||
                   orr_expression_evaluate(setting, ORR_NOWHERE, NULL, NULL, &value, NULL)
               ? value
               : NAN;
}

static void add_name(orr_sweep *self, const char *name, orr_place place) {
    g_ptr_array_add(self->names, (char *)name);
    g_array_append_val(self->places, place);
}

static bool make_room(orr_sweep *self, size_t points, GError **error) {
    if (points > ORR_MAX_SWEEP_POINTS || points * self->names->len > ORR_MAX_SWEEP_NODES)
        return orr_error_add(error, ORR_ERROR_LIMIT, orr_spec_place(self->spec),
                             "a sweep has at most %d points, and %d values in all", ORR_MAX_SWEEP_POINTS,
                             ORR_MAX_SWEEP_NODES);
    if (!points)
        return ORR_FAIL(error, self->spec, "this sweep has no points");
    self->point_count = points;
    self->settings = g_new0(const char *, points * self->names->len);
    self->values = g_new(double, points * self->names->len);
    self->rows = orr_tree_is(self->spec, ORR_SPEC_LIST) ? g_new(const orr_spec *, points) : NULL;
    return true;
}

static bool put_setting(orr_sweep *self, size_t point, size_t name, const orr_spec *value, GError **error) {
    const char *text = orr_spec_text(value);
    if (!text || !*text)
        return ORR_FAIL(error, value, "'%s' needs a value here%s", (char *)self->names->pdata[name],
                        text ? "" : "; put quotes around a list or a map");
    self->settings[orr_sweep_index(self, point, name)] = text;
    self->values[orr_sweep_index(self, point, name)] = value_of(text);
    return true;
}

/* The last name changes fastest. */
static bool read_crossed(orr_sweep *self, GError **error) {
    size_t points = 1;
    ORR_SPEC_EACH(values, self->spec) {
        if (!orr_tree_is(values, ORR_SPEC_LIST) || !orr_spec_length(values))
            return ORR_FAIL(error, values, "the sweep of '%s' needs a list of values, such as [1, 2, 3]",
                            orr_spec_key(values));
        points = MIN(points * orr_spec_length(values), (size_t)ORR_MAX_SWEEP_POINTS + 1);
        add_name(self, orr_spec_key(values), orr_spec_key_place(values));
    }
    bool good = make_room(self, points, error);
    for (size_t name = 0, stride = points; good && name < self->names->len; name++) {
        const orr_spec *values = orr_spec_item(self->spec, name);
        stride /= orr_spec_length(values);
        for (size_t i = 0; good && i < orr_spec_length(values); i++)
            good = put_setting(self, i * stride, name, orr_spec_item(values, i), error);
        for (size_t point = 0; good && point < points; point++) {
            size_t first = orr_sweep_index(self, point / stride % orr_spec_length(values) * stride, name);
            self->settings[orr_sweep_index(self, point, name)] = self->settings[first];
            self->values[orr_sweep_index(self, point, name)] = self->values[first];
        }
    }
    return good;
}

static bool read_maps(orr_sweep *self, const orr_spec *scenario, GError **error) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    ORR_SPEC_EACH(row, self->spec) {
        if (!orr_tree_is(row, ORR_SPEC_MAP))
            return ORR_FAIL(error, row, "each point of a listed sweep is a map, as in [{s: 20, S: 40}]");
        ORR_SPEC_EACH(value, row)
            if (g_hash_table_add(known, (char *)orr_spec_key(value)))
                add_name(self, orr_spec_key(value), orr_spec_key_place(value));
    }
    bool good = make_room(self, orr_spec_length(self->spec), error);
    for (size_t point = 0; good && point < self->point_count; point++) {
        self->rows[point] = orr_spec_item(self->spec, point);
        for (size_t name = 0; good && name < self->names->len; name++) {
            const char *key = self->names->pdata[name];
            const orr_spec *value = orr_spec_get(self->rows[point], key),
                           *standing = orr_spec_get(orr_spec_get(scenario, "parameters"), key);
            self->settings[orr_sweep_index(self, point, name)] = "";
            self->values[orr_sweep_index(self, point, name)] = NAN;
            if (value || orr_spec_text(standing))
                good = put_setting(self, point, name, value ?: standing, error);
        }
    }
    return good;
}

static size_t cells_in(const orr_spec *row) {
    size_t count = 0;
    orr_spec_numbers(row, &count);
    return orr_tree_is(row, ORR_SPEC_LIST) ? orr_spec_length(row) : count;
}

/* `*point` is that of its first row, and becomes the one after its last. */
static bool read_row(orr_sweep *self, const orr_spec *row, size_t *point, GError **error) {
    size_t count = 0, width = self->names->len, first = *point * width;
    const double *numbers = orr_spec_numbers(row, &count);
    for (size_t i = 0; i < count; i++)
        self->values[first + i] = numbers[i];
    for (size_t name = 0; !count && name < width; name++)
        if (!put_setting(self, *point, name, orr_spec_item(row, name), error))
            return false;
    for (size_t left = cells_in(row) / width; left; left--)
        self->rows[(*point)++] = row;
    return true;
}

static bool read_rows(orr_sweep *self, GError **error) {
    const orr_spec *header = orr_spec_item(self->spec, 0);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    ORR_SPEC_EACH(title, header) {
        if (!orr_spec_text(title) || !g_hash_table_add(known, (char *)orr_spec_text(title)))
            return ORR_FAIL(error, header, "the first row of a sweep must name each column once");
        add_name(self, orr_spec_text(title), orr_spec_place(title));
    }
    size_t width = self->names->len, points = 0, point = 0;
    for (const orr_spec *row = orr_spec_next(header); width && row; row = orr_spec_next(row)) {
        size_t cells = cells_in(row);
        if (!cells || (orr_tree_is(row, ORR_SPEC_LIST) ? cells != width : cells % width))
            return ORR_FAIL(error, row, "each row of this sweep needs %zu value(s), one for each name",
                            width);
        points += cells / width;
    }
    bool good = make_room(self, points, error);
    for (const orr_spec *row = orr_spec_next(header); good && row; row = orr_spec_next(row))
        good = read_row(self, row, &point, error);
    return good;
}

bool orr_sweep_read(orr_sweep *sweep, const orr_spec *scenario, GError **error) {
    const orr_spec *spec = orr_spec_get(scenario, "sweep");
    *sweep = (orr_sweep){spec, g_ptr_array_new(), g_array_new(false, false, sizeof(orr_place)), 1,
                         .texts = g_string_chunk_new(1 << 12)};
    if (!spec || orr_tree_says(spec, ""))
        return true;
    if (orr_tree_is(spec, ORR_SPEC_MAP))
        return read_crossed(sweep, error);
    if (!orr_tree_is(spec, ORR_SPEC_LIST))
        return ORR_FAIL(error, spec, "'sweep' takes a map of lists, a list of points, or a CSV file");
    return orr_tree_is(orr_spec_item(spec, 0), ORR_SPEC_LIST) ? read_rows(sweep, error)
                                                              : read_maps(sweep, scenario, error);
}

void orr_sweep_clear(orr_sweep *sweep) {
    g_clear_pointer(&sweep->names, g_ptr_array_unref);
    g_clear_pointer(&sweep->places, g_array_unref);
    g_clear_pointer(&sweep->texts, g_string_chunk_free);
    g_free(sweep->settings);
    g_free(sweep->values);
    g_free(sweep->rows);
}

const char *orr_sweep_setting(const orr_sweep *sweep, size_t point, size_t name) {
    static GMutex mutex;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    size_t index = orr_sweep_index(sweep, point, name);
    if (!sweep->settings[index]) {
        g_autoptr(orr_spec) number = orr_spec_new_number(sweep->values[index]);
        sweep->settings[index] = g_string_chunk_insert(sweep->texts, orr_spec_text(number));
    }
    return sweep->settings[index];
}

bool orr_sweep_apply(const orr_sweep *sweep, size_t point, const char *const *instead, orr_spec *raw,
                     GError **error) {
    for (size_t i = 0; i < sweep->names->len; i++) {
        const char *setting = instead && instead[i] ? instead[i] : orr_sweep_setting(sweep, point, i);
        g_autofree char *assignment = g_strconcat(sweep->names->pdata[i], "=", setting, NULL);
        g_autoptr(GError) problem = NULL;
        if (*setting && !orr_scenario_set(raw, assignment, &problem))
            return orr_error_add(error, ORR_ERROR_SCENARIO, g_array_index(sweep->places, orr_place, i), "%s",
                                 problem->message);
    }
    return true;
}

/* The points of one node are on consecutive lines. */
static orr_place place_of(const orr_sweep *sweep, size_t point) {
    if (!sweep->rows)
        return orr_spec_key_place(sweep->spec);
    orr_place place = orr_spec_place(sweep->rows[point]);
    for (size_t earlier = point; place.file && earlier-- && sweep->rows[earlier] == sweep->rows[point];)
        place.line++;
    return place;
}

void orr_sweep_blame(const orr_sweep *sweep, size_t point, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < sweep->names->len; i++) {
        const char *setting = orr_sweep_setting(sweep, point, i);
        if (*setting)
            g_string_append_printf(text, "%s%s=%s", text->len ? ", " : "", (char *)sweep->names->pdata[i],
                                   setting);
    }
    orr_error_add(error, ORR_ERROR_SCENARIO, place_of(sweep, point), "that is at the sweep point %s",
                  text->len ? text->str : "that changes nothing");
}

static orr_spec *without_column(const orr_spec *row, size_t column, size_t width) {
    size_t count = 0, kept = 0;
    const double *numbers = orr_spec_numbers(row, &count);
    if (!count) {
        orr_spec *copy = orr_spec_copy(row);
        orr_spec_free(orr_spec_take_item(copy, column));
        return copy;
    }
    g_autofree double *rest = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (i % width != column)
            rest[kept++] = numbers[i];
    return orr_tree_at(orr_spec_new_numbers(rest, kept), row);
}

void orr_sweep_drop(orr_spec *raw, const char *name) {
    orr_spec *sweep = orr_spec_get(raw, "sweep");
    orr_tree_remove(sweep, name);
    if (!orr_tree_is(sweep, ORR_SPEC_LIST))
        return;
    const orr_spec *header = orr_spec_item(sweep, 0);
    size_t column = 0, width = orr_tree_is(header, ORR_SPEC_LIST) ? orr_spec_length(header) : 0, left = 0;
    while (column < width && !orr_tree_says(orr_spec_item(header, column), name))
        column++;
    bool found = column < width;
    g_autoptr(orr_spec) rest = orr_tree_like(sweep);
    ORR_SPEC_EACH(row, sweep) {
        orr_spec *kept = column < width ? without_column(row, column, width) : orr_spec_copy(row);
        found |= orr_spec_get(kept, name) != NULL;
        orr_tree_remove(kept, name);
        left += orr_spec_length(kept);
        orr_spec_put(rest, NULL, kept);
    }
    if (found && left)
        orr_spec_put(raw, "sweep", g_steal_pointer(&rest));
    else if (found)
        orr_tree_remove(raw, "sweep");
}

/* False if a cell is no number, or is a large whole one such as a seed, which must keep its digits. */
static bool read_numbers(const orr_spec *row, double *values) {
    ORR_SPEC_EACH(cell, row)
        if (!read_numeral(orr_spec_text(cell), values) || !(fabs(*values++) < 0x1p53))
            return false;
    return true;
}

/* Rows of numbers on consecutive lines take one node together. */
static void put_compactly(orr_spec *sweep, const orr_spec *rows, size_t width) {
    g_autofree double *values = g_new(double, orr_spec_length(rows) * width);
    for (const orr_spec *first = orr_spec_item(rows, 0), *row = first; row; first = row) {
        size_t count = 0;
        for (; row && width && orr_spec_place(row).line == orr_spec_place(first).line + count &&
               read_numbers(row, values + count * width);
             row = orr_spec_next(row))
            count++;
        orr_spec_put(sweep, NULL,
                     count ? orr_tree_at(orr_spec_new_numbers(values, count * width), first)
                           : orr_spec_copy(row));
        row = count ? row : orr_spec_next(row);
    }
}

static bool can_set(const orr_spec *raw, const char *name) {
    g_autoptr(orr_spec) copy = orr_spec_copy(raw);
    g_autofree char *assignment = g_strconcat(name, "=1", NULL);
    return orr_scenario_set(copy, assignment, NULL);
}

/* Gives the name that a column sets, or NULL for one of notes. Any other title that the scenario lacks may be
 * a misspelling, so it stays, to be reported. */
static const char *name_for(const orr_spec *raw, const char *title) {
    if (orr_spec_get(orr_spec_get(raw, "parameters"), title) || can_set(raw, title))
        return title;
    const char *found = NULL;
    ORR_SPEC_EACH(parameter, orr_spec_get(raw, "parameters"))
        if (g_ascii_strcasecmp(orr_spec_key(parameter) ?: "", title) == 0)
            found = found ? title : orr_spec_key(parameter);
    bool is_note =
        g_regex_match_simple("^(name|label|id|case|scenario|point|description|(note|remark|comment)s?)$",
                             title, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return found ?: is_note ? NULL : title;
}

bool orr_sweep_read_csv(orr_spec *raw, GBytes *bytes, const char *path, GError **error) {
    g_autoptr(orr_spec) rows = orr_csv_read_rows(bytes, path, error);
    if (!rows)
        return false;
    g_autoptr(orr_spec) titles = orr_spec_take_item(rows, 0);
    orr_spec *sweep = orr_tree_at(orr_spec_new_list(), orr_spec_get(raw, "sweep"));
    orr_spec *header = orr_spec_put(sweep, NULL, orr_tree_like(titles));
    ORR_SPEC_EACH(title, titles) {
        const char *name = name_for(raw, orr_spec_text(title));
        if (name)
            orr_tree_at(orr_spec_set(header, NULL, name), title);
        ORR_SPEC_EACH(row, name ? NULL : rows)
            orr_spec_free(orr_spec_take_item(row, orr_spec_length(header)));
    }
    put_compactly(sweep, rows, orr_spec_length(header));
    orr_spec_put(raw, "sweep", sweep);
    return true;
}

void orr_sweep_set_points(orr_spec *source, const char *const *names, size_t name_count, const double *values,
                          size_t point_count) {
    orr_spec *sweep = orr_spec_put(source, "sweep", orr_spec_new_list());
    orr_spec *header = orr_spec_put(sweep, NULL, orr_spec_new_list());
    for (size_t i = 0; i < name_count; i++)
        orr_spec_set(header, NULL, names[i]);
    if (point_count)
        orr_spec_put(sweep, NULL, orr_spec_new_numbers(values, name_count * point_count));
}
