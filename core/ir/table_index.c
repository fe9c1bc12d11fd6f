#include "core/ir/table_index.h"

#include <gsl/gsl_sort.h>

typedef struct {
    orr_table_input input; /* Its values last only while the index is made. */
    /* For a key, one level of a tree: each x is a key, and y is its node in the next. For a
     * grid, each x is a grid line, and y is the weight of the odd one of the two lines around it. */
    orr_table *points;
    orr_table *offsets[2]; /* These give the first row on the even line, and on the odd one. */
} axis;

struct orr_table_index {
    const char *name;
    char *parameters;
    orr_index_kind kind;
    size_t count, rows;
    uint32_t *order; /* The source's rows, sorted by their inputs. */
    axis axes[];
};

static double input_at(const orr_table_index *self, size_t input, size_t rank) {
    return self->axes[input].input.values[self->order[rank]];
}

static int compare_rows(const void *a, const void *b, void *data) {
    const orr_table_index *self = data;
    for (const axis *each = self->axes; each < self->axes + self->count; each++) {
        double first = each->input.values[*(const uint32_t *)a],
               second = each->input.values[*(const uint32_t *)b];
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

/* Puts "op = 2" before the text. */
static void prepend_input(GString *text, const orr_table_input *input, double value) {
    bool is_label =
        input->set && input->set->labels && value >= 0 && value < input->set->size && value == floor(value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", value);
    if (g_ascii_strtod(digits, NULL) != value)
        g_ascii_dtostr(digits, sizeof digits, value);
    g_autofree char *phrase =
        g_strdup_printf("%s = %s%s", input->title, is_label ? input->set->labels[(size_t)value] : digits,
                        text->len ? ", " : "");
    g_string_prepend(text, phrase);
}

static orr_place place_of(const orr_index_source *source, size_t row) {
    return (orr_place){source->place.file, (uint32_t)source->lines[row], 1};
}

static bool sort_rows(orr_table_index *self, const orr_index_source *source, GError **error) {
    for (uint32_t row = 0; row < self->rows; row++) {
        self->order[row] = row;
        for (size_t i = 0; i < self->count; i++)
            if (!isfinite(source->inputs[i].values[row]))
                return orr_error_add(error, ORR_ERROR_SCENARIO, place_of(source, row),
                                     "this row has no %s; give each row its own", source->inputs[i].title);
    }
    g_qsort_with_data(self->order, (int)self->rows, sizeof *self->order, compare_rows, self);
    for (size_t rank = 1; rank < self->rows; rank++) {
        if (compare_rows(&self->order[rank - 1], &self->order[rank], self))
            continue;
        g_autoptr(GString) key = g_string_new(NULL);
        for (size_t i = self->count; i--;)
            prepend_input(key, &self->axes[i].input, input_at(self, i, rank));
        return orr_error_add(error, ORR_ERROR_SCENARIO, place_of(source, self->order[rank]),
                             "%s is repeated from line %u; the table '%s' can have only one such row",
                             key->str, place_of(source, self->order[rank - 1]).line, self->name);
    }
    return true;
}

/* Keys. */

static void build_tree(orr_table_index *self) {
    g_autofree double *node = g_new0(double, self->rows), *keys = g_new(double, self->rows),
                      *numbers = g_new(double, self->rows);
    for (size_t i = 0; i < self->count; i++) {
        size_t count = 0;
        uint32_t *children = g_new0(uint32_t, self->rows + 1);
        for (size_t rank = 0; rank < self->rows; rank++) {
            uint32_t *end = &children[(size_t)node[rank] + 1];
            if (!*end || keys[count - 1] != input_at(self, i, rank)) {
                keys[count] = input_at(self, i, rank);
                numbers[count] = (double)count;
                *end = (uint32_t)++count;
            }
            node[rank] = (double)count - 1;
        }
        orr_table *level = self->axes[i].points = orr_table_new(keys, numbers, count, true, 0);
        level->index = self;
        level->children = children;
    }
}

/* Puts the keys that lead to a node of the first `levels` before the text. */
static void prepend_path(GString *text, const orr_table_index *self, size_t levels, size_t node) {
    while (levels--) {
        const axis *level = &self->axes[levels];
        prepend_input(text, &level->input, level->points->x[node]);
        size_t parent = 0;
        while (level->points->children[parent + 1] <= node)
            parent++;
        node = parent;
    }
}

const char *orr_table_fault(const orr_table *table, orr_table_use use, double a, double b) {
    static GPrivate latest = G_PRIVATE_INIT(g_free);
    const orr_table_index *self = table->index;
    if (use != ORR_TABLE_NEED || isnan(a))
        return NULL;
    size_t level = 0;
    while (level + 1 < self->count && self->axes[level].points != table)
        level++;
    g_autoptr(GString) key = g_string_new(NULL);
    prepend_input(key, &self->axes[level].input, b);
    prepend_path(key, self, level, (size_t)a);
    bool has_row = !isnan(orr_table_apply(self->axes[level].points, use, a, b));
    g_private_replace(&latest, g_strdup_printf("the table '%s' has no %s for %s", self->name,
                                               has_row ? table->title : "row", key->str));
    return g_private_get(&latest);
}

/* The same as orr_ir_table(), but it notes a fault that folding would hide. */
static orr_ref checked(orr_ir *ir, const orr_table *table, orr_table_use use, orr_ref a, orr_ref b,
                       const char **fault) {
    orr_ref result = orr_ir_table(ir, table, use, a, b);
    double value = 0, first = 0, second = 0;
    if (orr_ir_is_constant(ir, result, &value) && isnan(value) && orr_ir_is_constant(ir, a, &first) &&
        orr_ir_is_constant(ir, b, &second))
        *fault = orr_table_fault(table, use, first, second) ?: *fault;
    return result;
}

/* A search that starts from NaN finds nothing, and that is no fault. */
static orr_ref by_key(orr_ir *ir, const orr_table *column, const orr_ref *keys, orr_ref node,
                      const char **fault) {
    const orr_table_index *self = column->index;
    for (size_t i = 0; i < self->count; i++)
        node = checked(ir, i + 1 < self->count ? self->axes[i].points : column,
                       column->has_y ? ORR_TABLE_NEED : ORR_TABLE_FIND, node, keys[i], fault);
    return column->has_y ? node : orr_ir_binary(ir, ORR_OP_EQ, node, orr_ir_constant(ir, 1));
}

/* Grids. */

static size_t find_lines(const orr_table_index *self, size_t input, double *lines) {
    size_t count = 0;
    for (size_t rank = 0; rank < self->rows; rank++)
        lines[rank] = input_at(self, input, rank);
    gsl_sort(lines, 1, self->rows);
    for (size_t rank = 0; rank < self->rows; rank++)
        if (!count || lines[rank] != lines[count - 1])
            lines[count++] = lines[rank];
    return count;
}

/* A line is swapped for the next of its parity just where its weight is 0. So the value has only corners,
 * which are those of the weight, and its bounds shrink to a point even across a line. */
static void build_grid(orr_table_index *self) {
    g_autofree double *lines = g_new(double, self->rows), *y = g_new(double, self->rows);
    double stride = 1;
    for (size_t input = self->count; input--;) {
        axis *each = &self->axes[input];
        size_t count = find_lines(self, input, lines);
        bool stepped = self->kind == ORR_BY_STEPS;
        for (size_t i = 0; i < count; i++)
            y[i] = stepped ? (double)i * stride : (double)(i % 2);
        each->points = orr_table_new(lines, y, count, stepped, 0);
        for (size_t parity = 0; !stepped && parity < 2; parity++) {
            for (size_t i = 0; i < count; i++) {
                size_t below = MIN(i, MAX(count, 2) - 2);
                y[i] = (double)MIN(below + (below % 2 != parity), count - 1) * stride;
            }
            each->offsets[parity] = orr_table_new(lines, y, count, false, 0);
        }
        stride *= (double)count;
    }
}

static bool is_whole_grid(const orr_table_index *self, const orr_index_source *source, GError **error) {
    for (size_t rank = 0;; rank++) {
        size_t rest = rank;
        bool is_there = rank < self->rows;
        for (size_t i = self->count; i--; rest /= self->axes[i].points->count)
            is_there = is_there &&
                       input_at(self, i, rank) == self->axes[i].points->x[rest % self->axes[i].points->count];
        if (rest)
            return true;
        if (is_there)
            continue;
        g_autoptr(GString) point = g_string_new(NULL);
        for (size_t i = self->count; i--; rank /= self->axes[i].points->count)
            prepend_input(point, &self->axes[i].input,
                          self->axes[i].points->x[rank % self->axes[i].points->count]);
        return orr_error_add(error, ORR_ERROR_SCENARIO, source->place,
                             "the table '%s' has no row for %s; a grid needs every combination of its inputs",
                             self->name, point->str);
    }
}

static orr_ref on_grid(orr_ir *ir, const orr_table *column, const orr_ref *inputs, size_t input,
                       orr_ref row) {
    const orr_table_index *self = column->index;
    if (input == self->count)
        return orr_ir_table(ir, column, ORR_TABLE_CELL, row, row);
    const axis *each = &self->axes[input];
    orr_ref x = inputs[input], y = orr_ir_table(ir, each->points, ORR_TABLE_VALUE, x, x), shares[2];
    if (self->kind == ORR_BY_STEPS)
        return on_grid(ir, column, inputs, input + 1, orr_ir_add(ir, row, y));
    for (size_t parity = 0; parity < 2; parity++) {
        orr_ref offset = orr_ir_table(ir, each->offsets[parity], ORR_TABLE_CELL, x, x);
        orr_ref value = on_grid(ir, column, inputs, input + 1, orr_ir_add(ir, row, offset));
        shares[parity] = orr_ir_mul(ir, parity ? y : orr_ir_sub(ir, orr_ir_constant(ir, 1), y), value);
    }
    return orr_ir_add(ir, shares[0], shares[1]);
}

orr_ref orr_table_look_up(orr_ir *ir, const orr_table *column, const orr_ref *inputs, orr_ref guard,
                          const char **fault) {
    orr_ref zero = orr_ir_constant(ir, 0);
    if (!column->index)
        return orr_ir_table(ir, column, ORR_TABLE_VALUE, *inputs, *inputs);
    if (column->index->kind != ORR_BY_KEY)
        return on_grid(ir, column, inputs, 0, zero);
    const char *unguarded = NULL;
    orr_ref value = by_key(ir, column, inputs, zero, &unguarded);
    if (!column->has_y || (!unguarded && orr_ir_is_constant(ir, value, NULL)))
        return value;
    return by_key(ir, column, inputs, orr_ir_select(ir, guard, zero, orr_ir_constant(ir, NAN)), fault);
}

orr_table_index *orr_table_index_new(const orr_index_source *source, GError **error) {
    orr_table_index *self = g_malloc0(sizeof *self + source->input_count * sizeof(axis));
    GString *parameters = g_string_new(NULL);
    for (size_t i = 0; i < source->input_count; i++) {
        self->axes[i].input = source->inputs[i];
        g_string_append_printf(parameters, i ? ", %s" : "%s", source->inputs[i].title);
    }
    *self =
        (orr_table_index){source->name, g_string_free(parameters, false), source->kind, source->input_count,
                          source->rows, g_new(uint32_t, source->rows)};
    if (sort_rows(self, source, error)) {
        (self->kind == ORR_BY_KEY ? build_tree : build_grid)(self);
        if (self->kind == ORR_BY_KEY || is_whole_grid(self, source, error))
            return self;
    }
    orr_table_index_free(self);
    return NULL;
}

void orr_table_index_free(orr_table_index *index) {
    for (axis *each = index->axes; each < index->axes + index->count; each++) {
        orr_table_free(each->points);
        orr_table_free(each->offsets[0]);
        orr_table_free(each->offsets[1]);
    }
    g_free(index->parameters);
    g_free(index->order);
    g_free(index);
}

size_t orr_table_arity(const orr_table *table) {
    return table->index ? table->index->count : 1;
}

const char *orr_table_look_up_flaw(const orr_table *table) {
    if (table->flaw || table->index)
        return table->flaw;
    if (!table->has_y)
        return "it has no y";
    return table->sorted ? NULL : "its x is not in rising order";
}

const char *orr_table_parameters(const orr_table *table) {
    return table->index ? table->index->parameters : "x";
}

const orr_set *orr_table_set(const orr_table *table, size_t input) {
    return table->index ? table->index->axes[input].input.set : NULL;
}

/* A keyed column stands in for the last level of the tree. */
orr_table *orr_table_index_column(const orr_table_index *index, const char *title, const double *values) {
    const orr_table *leaves = index->kind == ORR_BY_KEY ? index->axes[index->count - 1].points : NULL;
    size_t rows = index->rows;
    g_autofree double *x = g_new(double, rows), *y = values ? g_new(double, rows) : NULL;
    for (size_t rank = 0; rank < rows; rank++) {
        x[rank] = leaves ? leaves->x[rank] : (double)rank - 0.5; /* A row then lies well within its piece. */
        if (values)
            y[rank] = values[index->order[rank]];
    }
    orr_table *column = orr_table_new(x, y, rows, leaves, 0);
    column->index = index;
    column->title = title;
    column->children = leaves ? g_memdup2(leaves->children, (rows + 1) * sizeof *leaves->children) : NULL;
    return column;
}
