#include <math.h>
#include <orrery/spec.h>
#include <string.h>

enum { INDEXED_FROM = 12 }; /* children from which a map keeps a hash table */

struct orr_spec {
    orr_spec_kind kind;
    orr_code_kind code_kind;
    uint32_t position; /* among its parent's children */
    orr_spec *parent;
    char *key, *text;
    GPtrArray *children;
    GHashTable *by_key;
    GBytes *numbers;
    const void *code;
    orr_place place, key_place;
};

static orr_spec *new_node(orr_spec_kind kind, const char *text) {
    orr_spec *spec = g_new0(orr_spec, 1);
    spec->kind = kind;
    spec->text = g_strdup(text);
    return spec;
}

orr_spec *orr_spec_new(void) {
    return new_node(ORR_SPEC_MAP, NULL);
}

orr_spec *orr_spec_new_list(void) {
    return new_node(ORR_SPEC_LIST, NULL);
}

orr_spec *orr_spec_new_text(const char *text) {
    return new_node(ORR_SPEC_TEXT, text ? text : "");
}

orr_spec *orr_spec_new_number(double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    return orr_spec_new_text(isnan(value) ? "nan" : text);
}

orr_spec *orr_spec_new_numbers(const double *values, size_t count) {
    orr_spec *spec = new_node(ORR_SPEC_NUMBERS, NULL);
    spec->numbers = g_bytes_new(values, count * sizeof *values);
    return spec;
}

orr_spec *orr_spec_new_code(orr_code_kind kind, const char *name, const void *code) {
    orr_spec *spec = new_node(ORR_SPEC_CODE, name ? name : "");
    spec->code_kind = kind;
    spec->code = code;
    return spec;
}

orr_spec *orr_spec_copy(const orr_spec *spec) {
    if (!spec)
        return NULL;
    orr_spec *copy = new_node(spec->kind, spec->text);
    copy->code_kind = spec->code_kind;
    copy->code = spec->code;
    copy->numbers = spec->numbers ? g_bytes_ref(spec->numbers) : NULL;
    orr_spec_locate(copy, spec->place, spec->key_place);
    ORR_SPEC_EACH(child, spec)
        orr_spec_put(copy, child->key, orr_spec_copy(child));
    return copy;
}

void orr_spec_free(orr_spec *spec) {
    if (!spec)
        return;
    for (size_t i = 0; i < orr_spec_length(spec); i++)
        orr_spec_free(spec->children->pdata[i]);
    g_clear_pointer(&spec->children, g_ptr_array_unref);
    g_clear_pointer(&spec->by_key, g_hash_table_unref);
    g_bytes_unref(spec->numbers);
    g_free(spec->key);
    g_free(spec->text);
    g_free(spec);
}

static void index_child(orr_spec *map, orr_spec *child) {
    if (map->by_key) {
        g_hash_table_replace(map->by_key, child->key, child);
    } else if (map->children->len >= INDEXED_FROM) {
        map->by_key = g_hash_table_new(g_str_hash, g_str_equal);
        ORR_SPEC_EACH(each, map)
            g_hash_table_insert(map->by_key, each->key, each);
    }
}

/* A child that does not suit its parent changes the parent's kind, so that checking reports it. */
static void make_container(orr_spec *parent, const char *key) {
    if (!parent->children)
        parent->children = g_ptr_array_new();
    if (parent->kind != ORR_SPEC_LIST && !parent->children->len)
        parent->kind = key ? ORR_SPEC_MAP : ORR_SPEC_LIST;
}

orr_spec *orr_spec_put(orr_spec *parent, const char *key, orr_spec *child) {
    if (!parent || !child) {
        orr_spec_free(child);
        return NULL;
    }
    make_container(parent, key);
    char *own_key = parent->kind == ORR_SPEC_MAP ? g_strdup(key ? key : "") : NULL;
    g_free(child->key);
    child->key = own_key;
    child->parent = parent;
    orr_spec *replaced = orr_spec_get(parent, own_key);
    child->position = replaced ? replaced->position : parent->children->len;
    if (replaced)
        parent->children->pdata[child->position] = child;
    else
        g_ptr_array_add(parent->children, child);
    if (own_key)
        index_child(parent, child);
    orr_spec_free(replaced);
    return child;
}

orr_spec *orr_spec_set(orr_spec *parent, const char *key, const char *text) {
    return orr_spec_put(parent, key, orr_spec_new_text(text));
}

orr_spec *orr_spec_set_number(orr_spec *parent, const char *key, double value) {
    return orr_spec_put(parent, key, orr_spec_new_number(value));
}

orr_spec *orr_spec_map(orr_spec *parent, const char *key) {
    orr_spec *found = orr_spec_get(parent, key);
    return found ? found : orr_spec_put(parent, key, orr_spec_new());
}

orr_spec *orr_spec_list(orr_spec *parent, const char *key) {
    orr_spec *found = orr_spec_get(parent, key);
    return found ? found : orr_spec_put(parent, key, orr_spec_new_list());
}

orr_spec *orr_spec_add(orr_spec *parent, const char *key, ...) {
    orr_spec *map = orr_spec_new();
    va_list pairs;
    va_start(pairs, key);
    for (const char *name = NULL, *text = NULL;
         (name = va_arg(pairs, const char *)) && (text = va_arg(pairs, const char *));)
        orr_spec_set(map, name, text);
    va_end(pairs);
    return parent ? orr_spec_put(parent, key, map) : map;
}

orr_spec *orr_spec_take_item(orr_spec *parent, size_t index) {
    orr_spec *child = orr_spec_item(parent, index);
    if (!child)
        return NULL;
    g_ptr_array_remove_index(parent->children, child->position);
    for (size_t i = index; i < parent->children->len; i++)
        orr_spec_item(parent, i)->position--;
    if (parent->by_key)
        g_hash_table_remove(parent->by_key, child->key);
    child->parent = NULL;
    return child;
}

orr_spec *orr_spec_take(orr_spec *parent, const char *key) {
    const orr_spec *child = orr_spec_get(parent, key);
    return child ? orr_spec_take_item(parent, child->position) : NULL;
}

void orr_spec_locate(orr_spec *spec, orr_place place, orr_place key_place) {
    if (!spec)
        return;
    spec->place = place;
    spec->key_place = key_place;
}

orr_spec_kind orr_spec_kind_of(const orr_spec *spec) {
    return spec ? spec->kind : ORR_SPEC_MAP;
}

size_t orr_spec_length(const orr_spec *spec) {
    return spec && spec->children ? spec->children->len : 0;
}

orr_spec *orr_spec_item(const orr_spec *spec, size_t index) {
    return index < orr_spec_length(spec) ? spec->children->pdata[index] : NULL;
}

orr_spec *orr_spec_next(const orr_spec *spec) {
    return spec ? orr_spec_item(spec->parent, spec->position + 1) : NULL;
}

orr_spec *orr_spec_get(const orr_spec *map, const char *key) {
    if (!map || !key || map->kind != ORR_SPEC_MAP)
        return NULL;
    if (map->by_key)
        return g_hash_table_lookup(map->by_key, key);
    ORR_SPEC_EACH(child, map)
        if (g_str_equal(child->key, key))
            return child;
    return NULL;
}

const char *orr_spec_key(const orr_spec *spec) {
    return spec ? spec->key : NULL;
}

const char *orr_spec_text(const orr_spec *spec) {
    return spec ? spec->text : NULL;
}

const double *orr_spec_numbers(const orr_spec *spec, size_t *count) {
    size_t bytes = 0;
    const double *values = spec && spec->numbers ? g_bytes_get_data(spec->numbers, &bytes) : NULL;
    *count = bytes / sizeof *values;
    return values;
}

const void *orr_spec_code(const orr_spec *spec, orr_code_kind kind) {
    return spec && spec->code_kind == kind ? spec->code : NULL;
}

/* A node that was made rather than written stands where its nearest written ancestor does. */
orr_place orr_spec_place(const orr_spec *spec) {
    while (spec && !spec->place.file)
        spec = spec->parent;
    return spec ? spec->place : ORR_NOWHERE;
}

orr_place orr_spec_key_place(const orr_spec *spec) {
    return spec && spec->key_place.file ? spec->key_place : orr_spec_place(spec);
}

bool orr_spec_equal(const orr_spec *a, const orr_spec *b) {
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->code != b->code || g_strcmp0(a->text, b->text) != 0 ||
        orr_spec_length(a) != orr_spec_length(b) || (a->numbers && !g_bytes_equal(a->numbers, b->numbers)))
        return false;
    ORR_SPEC_EACH(child, a)
        if (!orr_spec_equal(child,
                            child->key ? orr_spec_get(b, child->key) : orr_spec_item(b, child->position)))
            return false;
    return true;
}
