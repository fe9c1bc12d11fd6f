#include "tree.h"

#include <string.h>

enum { BYTES_PER_NODE = 128, NUMBERS_PER_NODE = 64 };

bool orr_tree_lists(const orr_spec *node, const char *text) {
    ORR_TREE_EACH(item, node)
        if (orr_tree_says(item, text))
            return true;
    return false;
}

orr_spec *orr_tree_at(orr_spec *node, const orr_spec *written) {
    orr_spec_locate(node, orr_spec_place(written), orr_spec_key_place(written));
    return node;
}

orr_spec *orr_tree_like(const orr_spec *container) {
    return orr_tree_at(orr_tree_is(container, ORR_SPEC_LIST) ? orr_spec_new_list() : orr_spec_new(),
                       container);
}

orr_spec *orr_tree_put_copy(orr_spec *parent, const char *key, const orr_spec *node) {
    return orr_spec_put(parent, key, orr_spec_copy(node));
}

orr_spec *orr_tree_printf(orr_spec *parent, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return orr_spec_set(parent, key, text);
}

orr_spec *orr_tree_put_parameter(orr_spec *block, const char *key, orr_spec *value) {
    g_auto(GStrv) parts = g_strsplit_set(key, "[]", 3);
    const orr_spec *list = g_strv_length(parts) == 3 && !*parts[2] ? orr_spec_get(block, parts[0]) : NULL;
    guint64 position = 0;
    if (!orr_tree_is(list, ORR_SPEC_LIST) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT, &position, NULL) ||
        position >= orr_spec_length(list))
        return orr_spec_put(block, key, value);
    orr_spec *changed = orr_tree_like(list);
    for (size_t i = 0; i < orr_spec_length(list); i++)
        orr_spec_put(changed, NULL, i == position ? value : orr_spec_copy(orr_spec_item(list, i)));
    return orr_spec_put(block, parts[0], changed);
}

void orr_tree_remove(orr_spec *map, const char *key) {
    orr_spec_free(orr_spec_take(map, key));
}

void orr_tree_clear(orr_spec *container) {
    while (orr_spec_length(container))
        orr_spec_free(orr_spec_take_item(container, orr_spec_length(container) - 1));
}

static size_t text_weight(const char *text) {
    return text ? strlen(text) / BYTES_PER_NODE : 0;
}

size_t orr_tree_weight(const orr_spec *node) {
    size_t numbers = 0;
    orr_spec_numbers(node, &numbers);
    size_t weight =
        1 + numbers / NUMBERS_PER_NODE + text_weight(orr_spec_text(node)) + text_weight(orr_spec_key(node));
    ORR_SPEC_EACH(child, node)
        weight += orr_tree_weight(child);
    return weight;
}

bool orr_tree_grow(size_t *count, size_t more, double copies, orr_place place, GError **error) {
    enum { ASKED_EVERY = 1 << 13, NODE_BYTES = 150 };
    *count += more;
    return (*count - more) / ASKED_EVERY == *count / ASKED_EVERY ||
           orr_memory_has_room((size_t)((double)*count * copies * NODE_BYTES)) ||
           orr_error_add(error, ORR_ERROR_LIMIT, place,
                         "there is not enough memory for a scenario this large");
}

static void replace(orr_spec *map, const orr_spec *entry, GError **clashes) {
    const orr_spec *old = orr_spec_get(map, orr_spec_key(entry));
    if (clashes && old && !orr_spec_equal(old, entry))
        ORR_FAIL(clashes, entry, "'%s' is also given by %s; rename one of them, or keep only one",
                 orr_spec_key(entry), orr_spec_place(old).file);
    orr_tree_put_copy(map, orr_spec_key(entry), entry);
}

/* An item that says what it is starts afresh; any other changes only the keys that it has. */
static void change_item(orr_spec *item, const orr_spec *changes) {
    if (orr_spec_get(changes, "op") || orr_spec_get(changes, "template"))
        orr_tree_clear(item);
    ORR_SPEC_EACH(entry, changes) {
        if (g_str_equal(orr_spec_key(entry), "inputs"))
            orr_tree_merge_key(item, entry, NULL);
        else
            replace(item, entry, NULL);
    }
}

static void merge_items(orr_spec *list, const orr_spec *from, bool only_append) {
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ORR_SPEC_EACH(item, only_append ? NULL : list)
        if (orr_tree_text(item, "id"))
            g_hash_table_insert(by_id, g_strdup(orr_tree_text(item, "id")), item);
    ORR_SPEC_EACH(item, from) {
        const char *id = orr_tree_text(item, "id");
        orr_spec *old = id ? g_hash_table_lookup(by_id, id) : NULL;
        if (old) {
            change_item(old, item);
            g_hash_table_remove(by_id, id);
        } else {
            orr_tree_put_copy(list, NULL, item);
        }
    }
}

void orr_tree_merge_key(orr_spec *environment, const orr_spec *section, GError **clashes) {
    const char *key = orr_spec_key(section);
    orr_spec *old = orr_spec_get(environment, key);
    bool lists = orr_tree_is(old, ORR_SPEC_LIST) && orr_tree_is(section, ORR_SPEC_LIST);
    if (lists && !g_str_equal(key, "noise_keys") && !g_str_equal(key, "sweep")) {
        merge_items(old, section, clashes != NULL);
    } else if (orr_tree_is(old, ORR_SPEC_MAP) && orr_tree_is(section, ORR_SPEC_MAP)) {
        ORR_SPEC_EACH(entry, section) {
            orr_spec *child =
                g_str_equal(key, "environments") ? orr_spec_get(old, orr_spec_key(entry)) : NULL;
            if (orr_tree_is(child, ORR_SPEC_MAP) && orr_tree_is(entry, ORR_SPEC_MAP))
                orr_tree_merge(child, entry, clashes);
            else if (g_str_equal(key, "plan") && g_str_equal(orr_spec_key(entry), "maintenance"))
                orr_tree_merge_key(old, entry, clashes);
            else
                replace(old, entry, clashes);
        }
    } else if (!old || !orr_tree_says(section, "")) {
        replace(environment, section, clashes);
    }
}

void orr_tree_merge(orr_spec *environment, const orr_spec *from, GError **clashes) {
    ORR_SPEC_EACH(section, from)
        orr_tree_merge_key(environment, section, clashes);
}

void orr_tree_respell(orr_spec *spec, GError **error) {
    /* What is not a list stays, to be reported. */
    g_autoptr(orr_spec) custom =
        orr_tree_is(orr_spec_get(spec, "custom"), ORR_SPEC_LIST) ? orr_spec_take(spec, "custom") : NULL;
    ORR_SPEC_EACH(block, custom)
        orr_tree_put_copy(orr_spec_list(spec, "operators"), NULL, block);
    if (orr_spec_get(spec, "lanes") && orr_spec_get(spec, "runs"))
        ORR_FAIL(error, orr_spec_get(spec, "lanes"), "'lanes' is another word for 'runs'; keep one");
    orr_spec_put(spec, "runs", orr_spec_take(spec, "lanes"));
}

char *orr_tree_keys(const orr_spec *map) {
    GString *keys = g_string_new(orr_spec_length(map) ? "" : "none");
    ORR_SPEC_EACH(entry, map)
        g_string_append_printf(keys, keys->len ? ", %s" : "%s", orr_spec_key(entry));
    return g_string_free(keys, false);
}

void orr_tree_offer_keys(orr_nearest *nearest, const orr_spec *map) {
    ORR_SPEC_EACH(entry, orr_tree_is(map, ORR_SPEC_MAP) ? map : NULL)
        orr_nearest_offer(nearest, orr_spec_key(entry));
}

bool orr_tree_unknown(GError **error, orr_place place, const orr_nearest *nearest, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *hint = orr_nearest_hint(nearest);
    return orr_error_add(error, ORR_ERROR_SCENARIO, place, "%s%s", cause, hint);
}
