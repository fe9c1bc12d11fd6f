/* Quicker ways to write and read the long lists of a snapshot. */
#pragma once

#include <glib.h>

/* As g_variant_builder_add() of "{s@*}", without reading a format. */
static inline void orr_variant_add_entry(GVariantBuilder *dictionary, const char *key, GVariant *value) {
    g_variant_builder_add_value(dictionary, g_variant_new_dict_entry(g_variant_new_string(key), value));
}

/* As g_variant_lookup_value(), for an array whose items differ in size. GLib 2.74 checks all the earlier
 * items of untrusted data at each access, so the whole array is checked here once. */
static inline GVariant *orr_variant_lookup_list(GVariant *dictionary, const char *key, const char *type) {
    g_autoptr(GVariant) list = g_variant_lookup_value(dictionary, key, G_VARIANT_TYPE(type));
    if (!list || !g_variant_is_normal_form(list))
        return NULL;
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(list);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, true));
}
