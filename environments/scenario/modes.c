/* The names of a controller's modes, which become parameters of a scenario that uses them. */
#include "expansion.h"

#include <string.h>

static const char *const modes[] = {"MAN", "AUTO", "CAS"}; /* They are in the order of their numbers. */

/* The number of the mode that the first `length` letters name, in any case, or -1. */
static int mode_number(const char *text, size_t length) {
    for (size_t mode = 0; mode < G_N_ELEMENTS(modes); mode++)
        if (length == strlen(modes[mode]) && g_ascii_strncasecmp(text, modes[mode], length) == 0)
            return (int)mode;
    return -1;
}

static bool is_a_label(const orr_expansion *self, const char *name) {
    for (unsigned i = 0; i < self->levels->len; i++)
        ORR_SPEC_EACH(set, orr_spec_get(((const orr_level *)self->levels->pdata[i])->spec, "sets"))
            if (orr_tree_lists(set, name))
                return true;
    return false;
}

static bool is_taken(const orr_expansion *self, const orr_level *level, const char *name) {
    for (const orr_level *owner = level; owner; owner = owner->parent)
        ORR_SPEC_EACH(section, owner->spec)
            if (!g_str_equal(orr_spec_key(section), "regimes") &&
                (orr_spec_get(section, name) ||
                 (orr_tree_is(section, ORR_SPEC_LIST) && orr_tree_lists(section, name))))
                return true;
    return orr_level_find(self->declared, level, name) || is_a_label(self, name);
}

bool orr_is_mode(const orr_expansion *self, const orr_level *level, const char *text) {
    return text && mode_number(text, strlen(text)) >= 0 && !is_taken(self, level, text);
}

/* Capitals count anywhere. Other spellings count only in a value, since `auto` is also a word of its own. */
static void collect_spellings(const orr_spec *node, bool is_value, orr_spec *spellings) {
    static const char *const value_keys[] = {"value", "to", "mode", "set", "parameters", "variables", NULL};
    for (const char *at = orr_spec_text(node); at && *at;) {
        size_t length = 0;
        while (orr_is_in_name(at[length]))
            length++;
        int mode = at[length] == '(' ? -1 : mode_number(at, length);
        if (mode >= 0 && (is_value || g_str_has_prefix(at, modes[mode]))) {
            g_autofree char *spelling = g_strndup(at, length);
            orr_spec_set_number(spellings, spelling, mode);
        }
        at += MAX(length, 1);
    }
    ORR_SPEC_EACH(child, node)
        collect_spellings(child, is_value || g_strv_contains(value_keys, orr_spec_key(child) ?: ""),
                          spellings);
}

void orr_declare_modes(orr_expansion *self, orr_spec *root) {
    g_autoptr(orr_spec) spellings = orr_spec_new();
    collect_spellings(root, false, spellings);
    for (size_t mode = 0; mode < G_N_ELEMENTS(modes); mode++)
        ORR_SPEC_EACH(spelling, spellings)
            if (g_ascii_strcasecmp(orr_spec_key(spelling), modes[mode]) == 0 &&
                !is_taken(self, self->levels->pdata[0], orr_spec_key(spelling)))
                orr_tree_put_copy(orr_spec_map(root, "parameters"), orr_spec_key(spelling), spelling);
}
