/* Declaring arrays: their dimensions, and what each element has of the declaration. */
#include "environments/model/arrays.h"

#include "environments/model/sets.h"
#include "environments/scenario/keys/lookup.h"

#include <orrery/describe.h>
#include <string.h>

enum { ELEMENT_BYTES = 1000 };

void orr_refuse_elements(orr_compiler *compiler, const orr_spec *cause) {
    orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(cause),
                  "all arrays together may have at most %d elements", ORR_MAX_ELEMENTS);
}

/* Dimensions. */

/* A parent that declares `child.name` gives its value, but its sets and sizes are the child's. */
static uint32_t owner_of(const orr_model *model, uint32_t scope, const char *name) {
    const char *dot = strrchr(name, '.');
    g_autofree char *path = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    uint32_t child = path ? orr_name_find(model->timeline, scope, ORR_NAME_ENV, path) : 0;
    return child ?: scope;
}

static bool compile_dimension(orr_compiler *compiler, uint32_t scope, const orr_spec *over,
                              const orr_spec *item, orr_dimension *made) {
    const orr_set *set = orr_compile_set(compiler, scope, item);
    bool is_named = item != over && orr_spec_key(item);
    if (set && !is_named && !set->name)
        return orr_reject(compiler, item, "a size needs a name for its index, as in over: {i: %s}",
                          orr_spec_text(item));
    *made = (orr_dimension){is_named ? orr_spec_key(item) : set ? set->name : NULL, set};
    return set;
}

static bool compile_dimensions(orr_compiler *compiler, uint32_t scope, const orr_spec *over,
                               orr_dimensions *made) {
    orr_dimension *all = orr_model_take(compiler->model, orr_dimension, orr_spec_length(over) + 1);
    made->at = all;
    ORR_EACH_LISTED(item, over) {
        if (made->rank == ORR_MAX_INDICES)
            return orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(item),
                                 "an array may have at most %d indices", ORR_MAX_INDICES);
        if (!compile_dimension(compiler, scope, over, item, &all[made->rank]))
            return false;
        for (uint32_t i = 0; i < made->rank; i++)
            if (g_str_equal(all[i].index, all[made->rank].index))
                return orr_reject(compiler, item,
                                  "the index '%s' comes twice; name each, as in {i: %s, j: %s}", all[i].index,
                                  all[i].index, all[i].index);
        made->rank++;
    }
    if (!made->rank)
        return orr_reject(compiler, over, "'over' is a set, or {index: size or set}");
    uint64_t count = 1;
    for (uint32_t i = made->rank; i-- > 0 && count <= ORR_MAX_ELEMENTS; count *= all[i].set->size)
        all[i].stride = (uint32_t)count;
    if (compiler->elements + count > ORR_MAX_ELEMENTS) {
        orr_refuse_elements(compiler, over);
        return false;
    }
    compiler->elements += made->count = (uint32_t)count;
    return orr_compiler_has_room(compiler, count * ELEMENT_BYTES);
}

/* Values by element. */

static bool is_spread(const orr_spec *node) {
    return node && orr_spec_kind_of(node) != ORR_SPEC_TEXT && orr_spec_kind_of(node) != ORR_SPEC_CODE;
}

static bool check_labels(orr_compiler *compiler, const orr_spec *map, const orr_dimensions *array,
                         const orr_set *set) {
    if (!set->labels)
        return orr_reject(compiler, map, "'%s' has no labels here, so give a list or one value", array->name);
    ORR_SPEC_EACH(entry, map) {
        g_autofree char *subscript = g_strdup_printf("[%s]", orr_spec_key(entry)), *problem = NULL;
        orr_dimensions row = {array->name, &(orr_dimension){.set = set}, 1};
        if (orr_set_position(set, orr_spec_key(entry)) < 0 && !g_str_equal(orr_spec_key(entry), "else")) {
            orr_read_subscripts(&row, &(const char *){subscript}, &(uint32_t){0}, &problem);
            return orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry), "%s",
                                 problem ?: "values in a map go by their labels");
        }
    }
    for (uint32_t i = 0; !orr_spec_get(map, "else") && i < set->size; i++)
        if (!orr_spec_get(map, set->labels[i]))
            return orr_reject(compiler, map, "'%s' has no value for '%s'; give one, or one for 'else'",
                              array->name, set->labels[i]);
    return true;
}

static bool check_spread(orr_compiler *compiler, const orr_spec *node, const orr_dimensions *array,
                         uint32_t dimension) {
    if (!is_spread(node))
        return true;
    if (dimension == array->rank)
        return orr_reject(compiler, node, "a number or an expression is needed here, for one element of '%s'",
                          array->name);
    const orr_set *set = array->at[dimension].set;
    size_t count = orr_spec_length(node);
    bool are_numbers = orr_spec_kind_of(node) == ORR_SPEC_NUMBERS;
    if (are_numbers)
        orr_spec_numbers(node, &count);
    if (orr_spec_kind_of(node) == ORR_SPEC_MAP ? !check_labels(compiler, node, array, set)
                                               : count != set->size)
        return orr_spec_kind_of(node) != ORR_SPEC_MAP &&
               orr_reject(compiler, node, "'%s' needs %u value%s here, and this list has %zu", array->name,
                          set->size, set->size == 1 ? "" : "s", count);
    ORR_SPEC_EACH(part, node)
        if (!check_spread(compiler, part, array, dimension + 1))
            return false;
    return true;
}

/* A copy of one element's part of a value. */
static orr_spec *pick(const orr_spec *node, const orr_dimensions *array, uint32_t element) {
    for (const orr_dimension *along = array->at; is_spread(node); along++) {
        uint32_t position = orr_dimension_position(along, element);
        const double *numbers = orr_spec_numbers(node, &(size_t){0});
        if (numbers)
            return orr_spec_new_number(numbers[position]);
        node = orr_spec_kind_of(node) == ORR_SPEC_LIST
                   ? orr_spec_item(node, position)
                   : orr_spec_get(node, along->set->labels[position]) ?: orr_spec_get(node, "else");
    }
    return orr_spec_copy(node);
}

typedef struct {
    orr_compiler *compiler;
    orr_symbol_array *array;
    orr_symbol_kind kind;
    const orr_spec *spec;
    ORR_ARRAY(const orr_spec *) spread; /* These keys differ between elements. */
    const orr_spec **singles;           /* By element, the entry that has its name. It may be NULL. */
    orr_spec *copies;                   /* The model owns this list of the elements' own declarations. */
} declaration;

static const char *section_of(orr_symbol_kind kind) {
    static const char *const sections[ORR_SYMBOL_KINDS] = {
        [ORR_SYMBOL_PARAMETER] = "parameters", [ORR_SYMBOL_VARIABLE] = "variables",
        [ORR_SYMBOL_EQUATION] = "equations",   [ORR_SYMBOL_RESOURCE] = "resources",
        [ORR_SYMBOL_STORE] = "stores",         [ORR_SYMBOL_CONTINUOUS] = "continuous"};
    return sections[kind];
}

/* Whether a declaration of this kind is its value, rather than a map of keys. */
static bool is_a_value(orr_symbol_kind kind) {
    return (ORR_KIND(PARAMETER) | ORR_KIND(VARIABLE) | ORR_KIND(EQUATION)) & 1U << kind;
}

static bool find_spread(declaration *self) {
    const char *section = section_of(self->kind);
    const orr_key *keys = section ? orr_key_find(orr_scenario_keys(), section)->keys : NULL;
    ORR_SPEC_EACH(entry, self->spec) {
        const orr_key *key = orr_key_find(keys, orr_spec_key(entry));
        if (!is_spread(entry) || g_str_equal(orr_spec_key(entry), "over") ||
            (key && !orr_key_may_spread(key)))
            continue;
        if (!check_spread(self->compiler, entry, &self->array->dimensions, 0))
            return false;
        *orr_array_push(&self->spread) = entry;
    }
    return true;
}

static bool is_listed(const declaration *self, const orr_spec *entry) {
    ORR_EACH(each, &self->spread)
        if (*each == entry)
            return true;
    return false;
}

static const orr_spec *keep(declaration *self, orr_spec *own) {
    if (!self->copies)
        self->copies =
            orr_model_own(self->compiler->model, orr_spec_new_list(), (GDestroyNotify)orr_spec_free);
    orr_spec_locate(self->copies, orr_spec_place(self->spec), ORR_NOWHERE);
    return orr_spec_put(self->copies, NULL, own);
}

/* An element has a declaration of its own only if it differs from the others. */
static const orr_spec *declaration_of(declaration *self, uint32_t element, const orr_spec *single) {
    const orr_dimensions *array = &self->array->dimensions;
    const orr_spec *value = orr_spec_get(self->spec, "value");
    if (is_a_value(self->kind) && (single || orr_spec_text(value)))
        return single ?: value;
    if (is_a_value(self->kind))
        return keep(self, pick(value, array, element) ?: orr_spec_new_text("0"));
    if (!single && !self->spread.length)
        return self->spec;
    orr_spec *own = orr_spec_new();
    orr_spec_locate(own, orr_spec_place(self->spec), orr_spec_key_place(self->spec));
    ORR_SPEC_EACH(entry, self->spec)
        orr_spec_put(own, orr_spec_key(entry),
                     is_listed(self, entry) ? pick(entry, array, element) : orr_spec_copy(entry));
    ORR_SPEC_EACH(entry, single) {
        if (g_str_equal(orr_spec_key(entry), "initial") || g_str_equal(orr_spec_key(entry), "guess"))
            orr_spec_free(orr_spec_take(own, *orr_spec_key(entry) == 'i' ? "guess" : "initial"));
        orr_spec_put(own, orr_spec_key(entry), orr_spec_copy(entry));
    }
    return keep(self, own);
}

/* Entries that are named like one element. */

/* Where the subscripts that end a name begin; NULL if it ends with none. */
static const char *last_subscripts(const char *name) {
    const char *dot = name && g_str_has_suffix(name, "]") ? strrchr(name, '.') : NULL;
    return name && g_str_has_suffix(name, "]") ? strchr(dot ?: name, '[') : NULL;
}

static const char *name_of(const orr_spec *entry) {
    return orr_spec_key(entry) ?: orr_spec_text(orr_spec_get(entry, "id"));
}

static void note_singles(orr_compiler *compiler, uint32_t scope) {
    static const char *const sections[] = {"parameters", "variables", "equations", "continuous", "unknowns",
                                           "resources",  "stores",    "aliases",   "operators"};
    const orr_model *model = compiler->model;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        ORR_SPEC_EACH(entry, orr_scope_key(model, scope, sections[i])) {
            const char *name = name_of(entry), *open = last_subscripts(name);
            g_autofree char *stem = open ? g_strndup(name, (size_t)(open - name)) : NULL;
            if (!stem)
                continue;
            const char *head = orr_full_name(compiler, scope, stem);
            GPtrArray *list = g_hash_table_lookup(compiler->singles, head);
            if (!list)
                g_hash_table_insert(compiler->singles, (char *)head, list = g_ptr_array_new());
            g_ptr_array_add(list, entry);
        }
    }
}

static GHashTable *singles_of(orr_compiler *compiler) {
    if (compiler->singles)
        return compiler->singles;
    compiler->singles =
        orr_model_own(compiler->model,
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
                      (GDestroyNotify)g_hash_table_unref);
    for (uint32_t scope = 0; scope < compiler->model->scopes.length; scope++)
        note_singles(compiler, scope);
    return compiler->singles;
}

/* The entry with `over` that stands beside one named like its element, or NULL. */
static const orr_spec *neighbour_of(const orr_model *model, uint32_t scope, const orr_spec *single) {
    const char *name = orr_spec_key(single), *open = last_subscripts(name);
    g_autofree char *stem = open ? g_strndup(name, (size_t)(open - name)) : NULL;
    ORR_SPEC_EACH(section, stem ? model->scopes.at[scope].spec : NULL)
        if (orr_spec_get(section, name) == single && orr_spec_get(orr_spec_get(section, stem), "over"))
            return orr_spec_get(section, stem);
    return NULL;
}

static void find_singles(declaration *self) {
    const orr_dimensions *array = &self->array->dimensions;
    const GPtrArray *list = g_hash_table_lookup(singles_of(self->compiler), array->name);
    self->singles = list ? g_new0(const orr_spec *, array->count) : NULL;
    for (unsigned i = 0; list && i < list->len; i++) {
        const orr_spec *single = list->pdata[i];
        const char *written = last_subscripts(name_of(single));
        uint32_t element = 0;
        g_autofree char *problem = NULL;
        g_autoptr(GString) proper = g_string_new(NULL);
        if (orr_read_subscripts(array, &(const char *){written}, &element, &problem))
            orr_append_subscripts(proper, array, element);
        bool is_neighbour = neighbour_of(self->compiler->model, self->array->head->scope, single);
        if (!problem && !is_neighbour && !g_str_equal(proper->str, written))
            problem = g_strdup_printf("write this element as %s%s", array->name, proper->str);
        if (problem)
            orr_error_add(self->compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(single), "%s",
                          problem);
        else if (!is_neighbour)
            self->singles[element] = self->spec; /* This marks one that the array does not declare. */
        else if (self->singles[element] != self->spec)
            self->singles[element] = single;
    }
}

static void declare_elements(declaration *self, const char *name) {
    orr_symbol_array *array = self->array;
    g_autoptr(GString) own = g_string_new(name);
    size_t stem = own->len;
    for (uint32_t i = 0; i < array->dimensions.count; i++) {
        const orr_spec *single = self->singles ? self->singles[i] : NULL;
        if (single == self->spec)
            continue;
        orr_append_subscripts(g_string_truncate(own, stem), &array->dimensions, i);
        const orr_spec *spec = declaration_of(self, i, single);
        orr_symbol *symbol = array->elements[i] =
            orr_declare(self->compiler, array->head->scope, own->str, self->kind, spec);
        if (!symbol)
            return;
        symbol->of = array;
        symbol->position = i;
    }
}

orr_symbol *orr_declare_entry(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                              const orr_spec *spec) {
    orr_model *model = compiler->model;
    const orr_spec *over = orr_spec_get(spec, "over");
    if (!over)
        return neighbour_of(model, scope, spec) ? NULL : orr_declare(compiler, scope, name, kind, spec);
    orr_symbol *head =
        orr_declare(compiler, scope, name, kind == ORR_SYMBOL_TALLY ? kind : ORR_SYMBOL_ARRAY, spec);
    if (!head)
        return NULL;
    declaration self = {compiler, orr_model_take(model, orr_symbol_array, 1), kind, spec};
    *self.array = (orr_symbol_array){{head->name}, head};
    if (compile_dimensions(compiler, owner_of(model, scope, name), over, &self.array->dimensions) &&
        find_spread(&self)) {
        self.array->elements = orr_model_take(model, orr_symbol *, self.array->dimensions.count);
        head->array = self.array;
        find_singles(&self);
        declare_elements(&self, name);
    }
    g_free(self.spread.at);
    g_free(self.singles);
    return head->array ? head : NULL;
}

orr_symbol *orr_find_entry(const orr_compiler *compiler, uint32_t scope, const char *name,
                           const orr_spec *spec) {
    orr_symbol *symbol = orr_model_find(compiler->model, scope, name);
    return symbol && symbol->spec == spec && !symbol->of ? symbol : NULL;
}

void orr_declare_parameters(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    for (int arrays = 0; arrays < 2; arrays++)
        for (uint32_t scope = 0; scope < model->scopes.length; scope++)
            ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "parameters"))
                if (arrays == (orr_spec_get(spec, "over") != NULL))
                    orr_declare_entry(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_PARAMETER, spec);
}

static orr_symbol *element_from(orr_compiler *compiler, const orr_symbol_array *array, uint32_t position) {
    while (array && position < array->dimensions.count && !array->elements[position])
        position++;
    bool ended = !array || position == array->dimensions.count || orr_error_is_full(*compiler->error);
    compiler->element = ended ? NULL : array->elements[position];
    return ended ? NULL : array->elements[position];
}

orr_symbol *orr_first_element(orr_compiler *compiler, orr_symbol *entry) {
    return entry && entry->kind == ORR_SYMBOL_ARRAY ? element_from(compiler, entry->array, 0) : entry;
}

orr_symbol *orr_next_element(orr_compiler *compiler, const orr_symbol *symbol) {
    return element_from(compiler, symbol->of ?: symbol->array, symbol->of ? symbol->position + 1 : 0);
}
