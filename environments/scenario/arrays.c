/* What expansion needs to know of sets and arrays. They stay in the plain description, and the compiler
 * makes their elements. An entry that is named like one element takes that element's place. */
#include "expansion.h"

#include <string.h>

const orr_spec *orr_level_set(const orr_level *level, const char *name) {
    for (; level && name; level = level->parent) {
        const orr_level *child = orr_level_child_in(level, name);
        const orr_spec *set =
            orr_spec_get(orr_spec_get((child ?: level)->spec, "sets"), child ? strrchr(name, '.') + 1 : name);
        if (set)
            return set;
    }
    return NULL;
}

static int64_t position_in(const orr_spec *set, const char *label) {
    int64_t position = 0;
    ORR_SPEC_EACH(item, set) {
        if (orr_tree_says(item, label))
            return position;
        position++;
    }
    return -1;
}

int64_t orr_level_label(const orr_level *level, const char *name) {
    const char *dot = strrchr(name, '.');
    g_autofree char *owner = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    if (dot)
        return position_in(orr_level_set(level, owner), dot + 1);
    int64_t found = -1;
    for (; level && found < 0; level = level->parent) {
        ORR_SPEC_EACH(set, orr_spec_get(level->spec, "sets")) {
            int64_t position = position_in(set, name);
            if (position >= 0 && found >= 0 && position != found)
                return -1;
            found = MAX(found, position);
        }
    }
    return found;
}

orr_spec *orr_array_of(const orr_spec *section, const char *name) {
    const char *open = name && g_str_has_suffix(name, "]") ? strchr(strrchr(name, '.') ?: name, '[') : NULL;
    g_autofree char *stem = open ? g_strndup(name, (size_t)(open - name)) : NULL;
    orr_spec *entry = orr_spec_get(section, stem);
    return orr_is_array(entry) ? entry : NULL;
}

orr_spec *orr_element_entry(orr_spec *section, const char *name) {
    return orr_array_of(section, name) ? orr_spec_map(section, name) : NULL;
}

orr_spec *orr_put_array(orr_spec *section, const char *name, const orr_spec *like, const orr_spec *value) {
    orr_spec *array = orr_tree_at(orr_spec_new(), value ?: like);
    orr_tree_put_copy(array, "over", orr_spec_get(like, "over"));
    orr_tree_put_copy(array, "value", value);
    return orr_spec_put(section, name, array);
}

const char *orr_element_text(const orr_level *level, const orr_spec *section, const char *name) {
    const orr_spec *array = orr_array_of(section, name), *over = orr_spec_get(array, "over");
    if (!array)
        return NULL;
    const orr_spec *value = orr_spec_get(array, "value");
    g_autoptr(GString) labelled = g_string_new(orr_spec_key(array));
    const char *at = name + labelled->len;
    for (const orr_spec *along = orr_spec_item(over, 0) ?: over; along;
         along = along == over ? NULL : orr_spec_next(along)) {
        const orr_spec *set = orr_level_set(level, orr_spec_text(along));
        char *end = NULL;
        guint64 position = *at == '[' ? g_ascii_strtoull(at + 1, &end, 10) : 0;
        const char *label = orr_spec_text(orr_spec_item(set, position));
        if (!end || *end != ']' || (orr_spec_length(set) && !label))
            return NULL;
        g_string_append_printf(labelled, "[%.*s]", label ? (int)strlen(label) : (int)(end - at - 1),
                               label ?: at + 1);
        if (orr_tree_is(value, ORR_SPEC_LIST))
            value = orr_spec_item(value, position);
        else if (orr_tree_is(value, ORR_SPEC_MAP))
            value = orr_spec_get(value, label) ?: orr_spec_get(value, "else");
        at = end + 1;
    }
    return *at ? NULL : orr_tree_text(section, labelled->str) ?: orr_spec_text(value);
}
