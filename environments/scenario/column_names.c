/* Matching a name with a title, as people vary them. */
#include "table.h"

#include <string.h>

char *orr_fold_title(const char *name) {
    g_autofree char *lower = g_utf8_casefold(name, -1);
    g_autofree char *normal = g_utf8_normalize(lower, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *letters = g_string_new(NULL);
    bool parted = false;
    for (const char *at = normal; at && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool counts = g_unichar_isalnum(letter) || g_unichar_type(letter) == G_UNICODE_MATH_SYMBOL;
        if (parted && g_ascii_isdigit(*at) && letters->len && g_ascii_isdigit(letters->str[letters->len - 1]))
            g_string_append_c(letters, '.');
        if (counts)
            g_string_append_unichar(letters, letter);
        parted = !counts;
    }
    return g_string_free(letters, false);
}

static bool is_alike(const char *title, const char *wanted, bool drops_unit) {
    g_autofree char *bare = g_strndup(title, drops_unit ? strcspn(title, "([") : strlen(title));
    g_autofree char *folded = orr_fold_title(bare);
    return *wanted && g_str_equal(folded, wanted);
}

int orr_find_title(const char *const *titles, size_t count, const char *name) {
    g_autofree char *wanted = orr_fold_title(name);
    for (int pass = 0; pass < 3; pass++) {
        int found = -1, matches = 0;
        for (size_t i = 0; i < count; i++)
            if (pass ? is_alike(titles[i], wanted, pass == 2) : g_str_equal(titles[i], name))
                found = (int)i, matches++;
        if (matches)
            return matches == 1 ? found : -1;
    }
    return -1;
}

int orr_table_find_column(const orr_spec *table, const char *name) {
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    ORR_SPEC_EACH(column, orr_spec_get(table, "data"))
        g_ptr_array_add(titles, (char *)(orr_spec_text(orr_spec_get(column, "title")) ?: ""));
    return name ? orr_find_title((const char *const *)titles->pdata, titles->len, name) : -1;
}

char *orr_table_list_columns(const orr_spec *table) {
    GString *list = g_string_new(NULL);
    ORR_SPEC_EACH(column, orr_spec_get(table, "data"))
        g_string_append_printf(list, list->len ? ", '%s'" : "'%s'",
                               orr_spec_text(orr_spec_get(column, "title")) ?: "");
    return g_string_free(list, false);
}
