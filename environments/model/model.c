#include "environments/runtime/team.h"

#include <orrery/scenario.h>
#include <string.h>

void *orr_model_own(orr_model *model, void *thing, GDestroyNotify destroy) {
    *orr_array_push(&model->owned) = (orr_owned){thing, destroy};
    return thing;
}

static orr_model *empty_model(void) {
    orr_model *model = g_new0(orr_model, 1);
    g_atomic_ref_count_init(&model->references);
    model->ir = orr_model_own(model, orr_ir_new(), (GDestroyNotify)orr_ir_free);
    model->names = orr_model_own(model, g_string_chunk_new(256), (GDestroyNotify)g_string_chunk_free);
    GHashTable **tables[] = {&model->by_name, &model->aliases, &model->labels, &model->arrays};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = orr_model_own(model, g_hash_table_new(g_str_hash, g_str_equal),
                                   (GDestroyNotify)g_hash_table_unref);
    model->prototype = g_new0(orr_run, 1);
    model->prototype->model = model;
    orr_timeline_init(&model->prototype->timeline, &orr_run_hooks);
    return model;
}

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

/* Compiles what survived the checks, for the sake of its other problems. */
static void compile_remains(orr_model *model, GError **error) {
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

/* Takes `source`. */
static orr_model *compile_source(orr_spec *source, GError **error) {
    if (!source)
        return NULL;
    g_autoptr(GError) problems = NULL;
    g_autoptr(orr_model) model = empty_model();
    model->source = source;
    model->description = orr_scenario_expand(source, &problems);
    if (!problems)
        orr_compile_model(&(orr_compiler){model, &problems});
    else if (!g_error_matches(problems, ORR_ERROR, ORR_ERROR_LIMIT))
        compile_remains(model, &problems);
    orr_error_merge(error, problems);
    return problems ? NULL : g_steal_pointer(&model);
}

orr_model *orr_model_new(const orr_spec *spec, GError **error) {
    if (!spec)
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "a model needs a description");
    return compile_source(orr_spec_copy(spec), error);
}

orr_model *orr_model_read(const char *path, GError **error) {
    return compile_source(orr_scenario_read(path, error), error);
}

orr_model *orr_model_parse(const char *text, GError **error) {
    return compile_source(orr_scenario_parse(text, "scenario", error), error);
}

orr_model *orr_model_ref(orr_model *model) {
    g_atomic_ref_count_inc(&model->references);
    return model;
}

void orr_model_unref(orr_model *model) {
    if (!model || !g_atomic_ref_count_dec(&model->references))
        return;
    orr_state_clear(&orr_run_layout, model->prototype);
    for (uint32_t i = model->owned.length; i-- > 0;)
        model->owned.at[i].destroy(model->owned.at[i].thing);
    ORR_EACH(test, &model->tests)
        orr_test_clear(test);
    void *blocks[] = {model->prototype,
                      model->owned.at,
                      model->tests.at,
                      model->scopes.at,
                      model->symbols.at,
                      model->by_cell.at,
                      model->tables.at,
                      model->noise_keys.listed.at,
                      model->parameter_keys.listed.at};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
    orr_program_cache_clear(&model->program_cache);
    orr_spec_free(model->description);
    orr_spec_free(model->source);
    g_free(model);
}

const orr_spec *orr_model_source(const orr_model *model) {
    return model->source;
}

const orr_spec *orr_model_description(const orr_model *model) {
    return model->description;
}

const orr_model_facts *orr_model_facts_of(const orr_model *model) {
    return &model->facts;
}
