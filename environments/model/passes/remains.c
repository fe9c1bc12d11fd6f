/* Finds the further problems of a description that has failed its checks. */
#include "environments/model/passes/passes.h"

#include <orrery/limits.h>
#include <string.h>

/* Adds `step` to the count of each name that a node declares, even one written as `name = 1` or `name:1`. */
static void count_names(GHashTable *counts, const orr_spec *node, int step, unsigned depth) {
    ORR_SPEC_EACH(child, depth < ORR_MAX_NESTING ? node : NULL) {
        const char *key = g_strcmp0(orr_spec_key(child), "id") ? orr_spec_key(child) : orr_spec_text(child);
        char *name = key ? g_strndup(key, strcspn(key, " =:")) : NULL;
        if (name)
            g_hash_table_replace(counts, name,
                                 GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, name)) + step));
        count_names(counts, child, step, depth + 1);
    }
}

/* Whether a problem only says that a name is unknown, or its owner, whose declaration was rejected. */
static bool is_an_echo(GHashTable *rejected, const char *text) {
    g_auto(GStrv) quoted = g_strsplit(text, "'", 3);
    if (!g_str_has_prefix(text, "unknown ") || !quoted[1])
        return false;
    for (char *name = quoted[1], *end = strchr(name, '\0'); end; end = strrchr(name, '.')) {
        *end = '\0';
        if (GPOINTER_TO_INT(g_hash_table_lookup(rejected, name)) > 0)
            return true;
    }
    return false;
}

void orr_compile_remains(orr_model *model, GError **error) {
    g_autoptr(GHashTable) rejected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    count_names(rejected, model->source, 1, 0);
    count_names(rejected, model->description, -1, 0);
    size_t earlier = 0, count = 0;
    orr_error_problems(*error, &earlier);
    g_autoptr(GError) all = g_error_copy(*error);
    orr_compile_model(&(orr_compiler){model, &all});
    const orr_problem *problems = orr_error_problems(all, &count);
    for (size_t i = earlier; i < count; i++)
        if (!is_an_echo(rejected, problems[i].text))
            orr_error_add(error, ORR_ERROR_SCENARIO, problems[i].place, "%s", problems[i].text);
}
