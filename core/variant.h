/* Reading long lists from a snapshot. */
#pragma once

#include <glib.h>

/* As g_variant_lookup_value(), for an array whose items differ in size. GLib 2.74 checks all the earlier
 * items of untrusted data at each access, so the whole array is checked here once. */
static inline GVariant *orr_variant_lookup_list(GVariant *dictionary, const char *key, const char *type) {
    g_autoptr(GVariant) list = g_variant_lookup_value(dictionary, key, G_VARIANT_TYPE(type));
    if (!list || !g_variant_is_normal_form(list))
        return NULL;
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(list);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, true));
}
