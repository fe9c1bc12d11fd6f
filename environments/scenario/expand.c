/* From a raw description to a plain one. */
#include "check.h"
#include "expansion.h"
#include "files.h"

#include <orrery/scenario.h>

static orr_spec *expand(const orr_spec *checked, GError **error, size_t *weight, orr_expansion_probe *probe,
                        GError **warnings);

static void finish_level(orr_expansion *self, orr_level *level) {
    orr_hide_private_names(level);
    orr_spec *coarse = orr_spec_get(orr_spec_get(level->spec, "init"), "coarse");
    if (orr_tree_is(orr_spec_get(coarse, "model"), ORR_SPEC_MAP))
        orr_spec_put(
            coarse, "model",
            expand(orr_spec_get(coarse, "model"), self->error, &self->weight, self->probe, self->warnings));
    for (size_t i = orr_spec_length(level->spec); i--;)
        if (!orr_is_plain_key(orr_spec_key(orr_spec_item(level->spec, i))))
            orr_spec_free(orr_spec_take_item(level->spec, i));
}

static void lower_events(orr_expansion *self, orr_level *level) {
    orr_lower_action_steps(self, level, orr_spec_get(level->spec, "processes"));
    orr_lower_action_steps(self, level, orr_spec_get(level->spec, "triggers"));
    orr_lower_plans(self, level);
}

static void each_level(orr_expansion *self, void (*pass)(orr_expansion *, orr_level *)) {
    for (unsigned i = 0; i < self->levels->len; i++)
        pass(self, self->levels->pdata[i]);
}

static orr_spec *expand(const orr_spec *checked, GError **error, size_t *weight, orr_expansion_probe *probe,
                        GError **warnings) {
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)orr_level_free);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)orr_spec_free);
    g_autoptr(GHashTable) level_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) process_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) driven = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    orr_expansion self = {error, levels, level_by_path, declared, process_names, driven,
                          kept,  inputs, probe,         *weight,  warnings};

    orr_level *root = orr_build_root(&self, checked);
    if (self.weight <= ORR_MAX_SPEC_NODES) {
        each_level(&self, orr_lower_family);
        each_level(&self, orr_lower_degradations);
        each_level(&self, orr_wire_inner_names);
        each_level(&self, orr_lower_notices);
        /* Children go first, so that a parent's starting regime wins. */
        for (unsigned i = levels->len; i--;)
            lower_events(&self, levels->pdata[i]);
        each_level(&self, orr_share_plan_draws);
        orr_label_roles(&self);
        if (warnings)
            orr_find_warnings(&self);
        orr_lower_tables(&self);
        orr_lower_exact_inputs(&self);
        each_level(&self, finish_level);
        if (probe)
            orr_follow_probe(&self);
        orr_declare_modes(&self, root->spec);
    }
    *weight = self.weight;
    if (self.weight <= ORR_MAX_SPEC_NODES)
        return root->spec;
    orr_spec_free(root->spec);
    return orr_spec_new();
}

/* A description that was built in C may still name files. */
static bool names_files(const orr_spec *node, unsigned depth) {
    ORR_SPEC_EACH(child, depth < ORR_MAX_NESTING ? node : NULL) {
        const char *key = orr_spec_key(child) ? orr_spec_key(child) : "";
        bool is_path = g_str_equal(key, "file") || g_str_equal(key, "model") || g_str_equal(key, "sweep") ||
                       g_strcmp0(orr_spec_key(node), "tables") == 0;
        if (g_str_equal(key, "include") || (is_path && orr_spec_text(child)) || names_files(child, depth + 1))
            return true;
    }
    return false;
}

static orr_spec *expand_raw(const orr_spec *raw, orr_expansion_probe *probe, GError **warnings,
                            GError **error) {
    g_autoptr(orr_spec) inlined =
        names_files(raw, 0) || orr_has_word_choices(raw) ? orr_spec_copy(raw) : NULL;
    orr_files_inline(inlined, error);
    orr_choose_words(inlined, error);
    g_autoptr(orr_spec) checked = orr_check_environment(inlined ? inlined : raw, error);
    return expand(checked, error, &(size_t){0}, probe, warnings);
}

orr_spec *orr_scenario_expand(const orr_spec *raw, GError **error) {
    return expand_raw(raw, NULL, NULL, error);
}

GError *orr_scenario_warnings(const orr_spec *raw) {
    g_autoptr(GError) problems = NULL;
    g_autoptr(GError) warnings = NULL;
    orr_spec_free(expand_raw(raw, NULL, &warnings, &problems));
    return problems ? NULL : g_steal_pointer(&warnings);
}

/* The probe is no value, so whatever needs its value to shape the model has a problem. */
void orr_expand_probed(const orr_spec *raw, orr_expansion_probe *probe) {
    g_autoptr(GError) problem = NULL;
    orr_spec_free(expand_raw(raw, probe, NULL, &problem));
    probe->has_effect |= problem != NULL;
}
