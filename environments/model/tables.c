#include "environments/model/tables.h"

#include "core/ir/table_index.h"
#include "environments/model/expression.h"
#include "environments/model/sets.h"
#include "environments/scenario/table.h"
#include "environments/scenario/tree.h"
#include <string.h>

/* A table's symbol has these entries of model->tables, from its index on. */
enum { ITSELF, UNKNOWN_COLUMN, HAS, FIRST_COLUMN };

typedef struct {
    orr_compiler *compiler;
    const orr_symbol *symbol;
    const orr_spec *spec;
    const orr_table_index *index;
    double period;
} declaration;

static const double *numbers_of(const orr_spec *map, const char *key) {
    return orr_spec_numbers(orr_spec_get(map, key), &(size_t){0});
}

static const orr_spec *column_named(const orr_spec *table, const char *name) {
    int found = orr_table_find_column(table, name);
    return found < 0 ? NULL : orr_spec_item(orr_spec_get(table, "data"), (size_t)found);
}

static const double *values_of(const orr_spec *table, const orr_spec *column) {
    const char *axis = orr_table_inputs(table) ? NULL : orr_tree_text(column, "is");
    return axis ? numbers_of(table, axis) : numbers_of(column, "values");
}

static char *flaw_text(const orr_spec *column) {
    orr_place place = orr_spec_place(orr_spec_get(column, "flaw"));
    const char *text = orr_tree_text(column, "flaw");
    return place.file ? g_strdup_printf("%s:%u: %s", place.file, place.line, text) : g_strdup(text);
}

static orr_table *keep(const declaration *self, orr_table *table) {
    return orr_model_own(self->compiler->model, table, (GDestroyNotify)orr_table_free);
}

/* It takes `flaw`. */
static orr_table *unreadable(const declaration *self, char *flaw) {
    orr_table *table = keep(self, orr_table_new((double[]){0}, NULL, 1, false, 0));
    table->flaw = orr_model_own(self->compiler->model, flaw, g_free);
    return table;
}

/* A row with no value is left out. */
static orr_table *make_curve(const declaration *self, const double *values, bool stepped) {
    size_t count = 0, kept = 0;
    const double *all = orr_spec_numbers(orr_spec_get(self->spec, "x"), &count);
    g_autofree double *x = g_new(double, count), *y = values ? g_new(double, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        x[kept] = all[i];
        if (values)
            y[kept] = values[i];
        kept += !values || !isnan(values[i]) || values == numbers_of(self->spec, "y");
    }
    stepped |= orr_spec_says(self->spec, "interpolation", "step");
    return kept ? keep(self, orr_table_new(x, y, kept, stepped, self->period))
                : unreadable(self, g_strdup("it has no values"));
}

static orr_table *make_column(const declaration *self, const orr_spec *column, orr_table *itself) {
    if (orr_tree_text(column, "flaw"))
        return unreadable(self, flaw_text(column));
    if (!self->index && orr_spec_says(column, "is", "y"))
        return itself;
    if (!self->index && orr_spec_get(column, "is"))
        return unreadable(self, g_strdup("it is the table's x"));
    const double *values = values_of(self->spec, column);
    if (!self->index) {
        orr_table *curve = make_curve(self, values, orr_spec_get(column, "set"));
        curve->title = orr_tree_text(column, "title");
        curve->lacks_per = !orr_spec_get(column, "rate");
        return curve;
    }
    size_t rows = 0;
    const double *lines = orr_spec_numbers(orr_spec_get(self->spec, "lines"), &rows);
    for (size_t i = 0; orr_spec_get(self->spec, "grid") && i < rows; i++)
        if (!isfinite(values[i]))
            return unreadable(self, g_strdup_printf("a grid needs every value, but line %.0f has no %s",
                                                    lines[i], orr_tree_text(column, "title")));
    return keep(self, orr_table_index_column(self->index, orr_tree_text(column, "title"), values));
}

static bool make_index(declaration *self) {
    const orr_spec *names = orr_table_inputs(self->spec), *lines = orr_spec_get(self->spec, "lines");
    g_autofree orr_table_input *inputs = g_new(orr_table_input, orr_spec_length(names) + 1);
    orr_index_source source = {self->symbol->name, ORR_BY_KEY, inputs, .place = orr_spec_place(lines)};
    if (orr_spec_get(self->spec, "grid"))
        source.kind = orr_spec_says(self->spec, "interpolation", "step") ? ORR_BY_STEPS : ORR_BY_LINES;
    source.lines = orr_spec_numbers(lines, &source.rows);
    ORR_EACH_LISTED(name, names) {
        const orr_spec *column = column_named(self->spec, orr_spec_text(name));
        const char *set = orr_tree_text(column, "set");
        inputs[source.input_count++] = (orr_table_input){
            orr_tree_text(column, "title"),
            set ? orr_model_find_set(self->compiler->model, self->symbol->scope, set) : NULL,
            numbers_of(column, "values")};
    }
    orr_table_index *index = orr_table_index_new(&source, self->compiler->error);
    if (index)
        self->index = orr_model_own(self->compiler->model, index, (GDestroyNotify)orr_table_index_free);
    return index;
}

static bool read_period(declaration *self) {
    size_t count = 0;
    const double *x = orr_spec_numbers(orr_spec_get(self->spec, "x"), &count);
    const orr_spec *repeat = orr_spec_get(self->spec, "repeat");
    return !orr_compile_constant(self->compiler, self->symbol->scope, repeat, &self->period) ||
           (self->period > 0 && self->period < INFINITY && self->period >= x[count - 1] - x[0]) ||
           orr_reject(self->compiler, repeat, "'repeat' must be at least the span of x, %g",
                      x[count - 1] - x[0]);
}

/* Expansion has divided y by any `per` that is known, and removed the key. */
static orr_table *make_itself(const declaration *self) {
    if (self->index) {
        const orr_spec *y = column_named(self->spec, orr_tree_text(self->spec, "y"));
        return y ? make_column(self, y, NULL)
                 : unreadable(self, g_strdup_printf("it has no y; name a column, as in %s.COLUMN(...)",
                                                    orr_spec_key(self->spec)));
    }
    orr_table *curve = make_curve(self, numbers_of(self->spec, "y"), false);
    curve->lacks_per = orr_spec_get(self->spec, "per");
    return curve;
}

static void add_entries(declaration *self) {
    orr_model *model = self->compiler->model;
    bool is_sound = !orr_spec_get(self->spec, "broken") &&
                    (orr_table_inputs(self->spec) ? make_index(self) : read_period(self));
    g_autofree char *titles = orr_table_list_columns(self->spec);
    orr_table *unknown = unreadable(
        self, !is_sound ? g_strdup("")
              : *titles ? g_strconcat("the table has no such column, or more than one; it has ", titles, NULL)
                        : g_strdup("the table's columns have no titles"));
    orr_table *itself = is_sound ? make_itself(self) : unknown;
    bool has_keys = is_sound && orr_spec_get(self->spec, "key");
    *orr_array_push(&model->tables) = itself;
    *orr_array_push(&model->tables) = unknown;
    *orr_array_push(&model->tables) =
        has_keys ? keep(self, orr_table_index_column(self->index, "has", NULL)) : NULL;
    ORR_SPEC_EACH(column, orr_spec_get(self->spec, "data"))
        *orr_array_push(&model->tables) = is_sound ? make_column(self, column, itself) : unknown;
}

void orr_tables_declare(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "tables")) {
        orr_symbol *symbol = orr_declare(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_TABLE, spec);
        if (!symbol)
            continue;
        symbol->index = compiler->model->tables.length;
        add_entries(&(declaration){compiler, symbol, spec});
    }
}

/* One that is still being declared has no entries. */
static const orr_symbol *table_symbol(const orr_model *model, uint32_t scope, const char *name) {
    const orr_symbol *symbol = orr_model_find(model, scope, name);
    return symbol && symbol->kind == ORR_SYMBOL_TABLE && symbol->index < model->tables.length ? symbol : NULL;
}

static const orr_table *find(const orr_model *model, uint32_t scope, const char *name,
                             const orr_symbol **owner) {
    const char *dot = strrchr(name, '.');
    if ((*owner = table_symbol(model, scope, name)))
        return model->tables.at[(*owner)->index + ITSELF];
    g_autofree char *stem = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    if (!stem || !(*owner = table_symbol(model, scope, stem)))
        return NULL;
    orr_table *const *entries = model->tables.at + (*owner)->index;
    if (entries[HAS] && g_str_equal(dot, ".has"))
        return entries[HAS];
    int column = orr_table_find_column((*owner)->spec, dot + 1);
    return entries[column < 0 ? UNKNOWN_COLUMN : FIRST_COLUMN + column];
}

const orr_table *orr_model_find_table(const orr_model *model, uint32_t scope, const char *name) {
    return find(model, scope, name, &(const orr_symbol *){NULL});
}

const orr_table *orr_compile_curve(orr_compiler *compiler, uint32_t scope, const orr_spec *map,
                                   const orr_symbol **owner) {
    const orr_spec *text = orr_spec_get(map, "table");
    orr_nearest nearest = {orr_spec_text(text) ?: ""};
    const orr_table *table = find(compiler->model, scope, nearest.word, owner);
    if (!table) {
        orr_offer_names(compiler->model, scope, ORR_KIND(TABLE), &nearest);
        orr_tree_unknown(compiler->error, orr_spec_place(text), &nearest, "there is no table '%s'",
                         nearest.word);
    } else if (orr_table_inputs((*owner)->spec)) {
        orr_reject(compiler, text, "'%s' has a key or a grid, but a table with times as its x is needed here",
                   nearest.word);
    } else if (!table->flaw) {
        return table;
    } else if (*table->flaw) {
        orr_reject(compiler, text, "'%s' cannot be read: %s", nearest.word, table->flaw);
    }
    return NULL;
}

const double *orr_compile_column(orr_compiler *compiler, const orr_symbol *table, const orr_spec *user) {
    const orr_spec *column = column_named(table->spec, orr_spec_key(user));
    if (!orr_tree_text(column, "flaw"))
        return column ? values_of(table->spec, column) : NULL;
    g_autofree char *flaw = flaw_text(column);
    orr_reject(compiler, user, "'%s.%s' cannot be read: %s", table->name, orr_spec_key(user), flaw);
    return NULL;
}
