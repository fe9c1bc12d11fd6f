#include "columns.h"

#include "csv.h"

GPtrArray *cli_columns_new(const char *first) {
    g_auto(GStrv) words = g_strsplit(first, ",", -1);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    cli_columns_add(names, (const char *const *)words, g_strv_length(words));
    return names;
}

void cli_columns_add(GPtrArray *names, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(names, g_strdup(more[i]));
}

void cli_columns_add_optional(GPtrArray *names, const cli_context *context, bool dated) {
    if (context->facts->swept_count)
        g_ptr_array_add(names, g_strdup("point"));
    if (context->start && dated)
        g_ptr_array_add(names, g_strdup("datetime"));
}

void cli_columns_make_distinct(GPtrArray *names) {
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < names->len; i++)
        if (!g_hash_table_contains(owners, names->pdata[i]))
            g_hash_table_add(owners, names->pdata[i]);
    for (unsigned i = 0; i < names->len; i++) {
        for (char *owner;
             (owner = g_hash_table_lookup(owners, names->pdata[i])) && owner != names->pdata[i];) {
            g_free(names->pdata[i]);
            names->pdata[i] = g_strconcat(owner, "_", NULL);
        }
        g_hash_table_add(owners, names->pdata[i]);
    }
}

void cli_columns_write_header(GString *out, GPtrArray *names) {
    cli_columns_make_distinct(names);
    for (unsigned i = 0; i < names->len; i++)
        cli_csv_text(out, names->pdata[i]);
    cli_csv_end_row(out);
}

void cli_columns_end_row(GString *out, const cli_context *context, size_t point, double time) {
    if (context->facts->swept_count)
        cli_csv_unsigned(out, point);
    if (context->start)
        cli_csv_date(out, context->start, time);
    cli_csv_end_row(out);
}
