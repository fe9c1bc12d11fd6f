#include "core/state.h"
#include <math.h>
#include <orrery/spec.h>
#include <string.h>

enum { INDEXED_FROM = 12 }; /* children from which a map keeps a hash table */

/* A scenario is copied several times on its way to a model, so copies share their text and numbers. */
struct orr_spec {
    uint8_t kind, code_kind;
    uint32_t position; /* among its parent's children */
    orr_spec *parent;
    GRefString *key, *text;
    ORR_ARRAY(orr_spec *) children;
    GHashTable *by_key;
    GBytes *numbers;
    const void *code;
    orr_place place, key_place;
};

static orr_spec *new_node(orr_spec_kind kind, const char *text) {
    return g_memdup2(&(orr_spec){kind, .text = text ? g_ref_string_new(text) : NULL}, sizeof(orr_spec));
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

void orr_spec_free(orr_spec *spec) {
    if (!spec)
        return;
    ORR_EACH(child, &spec->children)
        orr_spec_free(*child);
    g_free(spec->children.at);
    g_clear_pointer(&spec->by_key, g_hash_table_unref);
    g_clear_pointer(&spec->numbers, g_bytes_unref);
    g_clear_pointer(&spec->key, g_ref_string_release);
    g_clear_pointer(&spec->text, g_ref_string_release);
    g_free(spec);
}

static void index_child(orr_spec *map, orr_spec *child) {
    if (map->by_key) {
        g_hash_table_replace(map->by_key, child->key, child);
    } else if (map->kind == ORR_SPEC_MAP && map->children.length >= INDEXED_FROM) {
        map->by_key = g_hash_table_new(g_str_hash, g_str_equal);
        ORR_EACH(each, &map->children)
            g_hash_table_insert(map->by_key, (*each)->key, *each);
    }
}

static void append(orr_spec *parent, orr_spec *child) {
    child->parent = parent;
    child->position = parent->children.length;
    *orr_array_push(&parent->children) = child;
    index_child(parent, child);
}

orr_spec *orr_spec_copy(const orr_spec *spec) {
    if (!spec)
        return NULL;
    orr_spec *copy = g_new(orr_spec, 1);
    *copy = (orr_spec){spec->kind,
                       spec->code_kind,
                       .key = spec->key ? g_ref_string_acquire(spec->key) : NULL,
                       .text = spec->text ? g_ref_string_acquire(spec->text) : NULL,
                       .numbers = spec->numbers ? g_bytes_ref(spec->numbers) : NULL,
                       .code = spec->code,
                       .place = spec->place,
                       .key_place = spec->key_place};
    orr_array_reserve(&copy->children, spec->children.length);
    ORR_EACH(child, &spec->children)
        append(copy, orr_spec_copy(*child));
    return copy;
}

static void set_key(orr_spec *spec, const char *key) {
    if (g_strcmp0(spec->key, key) == 0)
        return;
    GRefString *copy = key ? g_ref_string_new(key) : NULL; /* first, since `key` may point into the old one */
    g_clear_pointer(&spec->key, g_ref_string_release);
    spec->key = copy;
}

orr_spec *orr_spec_put(orr_spec *parent, const char *key, orr_spec *child) {
    if (!parent || !child) {
        orr_spec_free(child);
        return NULL;
    }
    /* A child that does not suit its parent changes the parent's kind, so that checking reports it. */
    if (parent->kind != ORR_SPEC_LIST && !parent->children.length) {
        parent->kind = key ? ORR_SPEC_MAP : ORR_SPEC_LIST;
        g_clear_pointer(&parent->by_key, g_hash_table_unref);
    }
    set_key(child, parent->kind != ORR_SPEC_MAP ? NULL : key ? key : "");
    orr_spec *replaced = orr_spec_get(parent, child->key);
    if (!replaced) {
        append(parent, child);
        return child;
    }
    child->parent = parent;
    child->position = replaced->position;
    parent->children.at[child->position] = child;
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
    parent->children.length--;
    for (size_t i = index; i < parent->children.length; i++) {
        parent->children.at[i] = parent->children.at[i + 1];
        parent->children.at[i]->position--;
    }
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
    return spec ? spec->children.length : 0;
}

orr_spec *orr_spec_item(const orr_spec *spec, size_t index) {
    return index < orr_spec_length(spec) ? spec->children.at[index] : NULL;
}

orr_spec *orr_spec_next(const orr_spec *spec) {
    return spec ? orr_spec_item(spec->parent, spec->position + 1) : NULL;
}

orr_spec *orr_spec_get(const orr_spec *map, const char *key) {
    if (!map || !key || map->kind != ORR_SPEC_MAP)
        return NULL;
    if (map->by_key)
        return g_hash_table_lookup(map->by_key, key);
    ORR_EACH(child, &map->children)
        if (*(*child)->key == *key && g_str_equal((*child)->key, key))
            return *child;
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
        if (!orr_spec_equal(child, a->kind == ORR_SPEC_MAP ? orr_spec_get(b, child->key)
                                                           : orr_spec_item(b, child->position)))
            return false;
    return true;
}
