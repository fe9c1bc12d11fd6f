/* Ports and sources that feed a rate. As operators they would hold between ticks, so they become variables,
 * whose steps and ramps are exact, or equations. */
#include "expansion.h"

#include <string.h>

typedef struct {
    orr_expansion *expansion;
    orr_reach *fed;  /* Rates read these names. It is NULL until a rate is met. */
    orr_reach *kept; /* These stay operators, since a task forces them or a rate in C lists them. */
} survey;

static void note_use(const survey *self, orr_reach **reach, const orr_level *level, const char *text) {
    if (!*reach)
        *reach = orr_reach_new(self->expansion);
    orr_reach_add(*reach, level, text);
}

/* An array may have a list of rates. */
static void note_rates(survey *self, const orr_level *level, const orr_spec *node) {
    note_use(self, &self->fed, level, orr_spec_text(node));
    ORR_SPEC_EACH(part, node)
        note_rates(self, level, part);
}

static void survey_steps(survey *self, const orr_level *level, const orr_spec *node) {
    ORR_SPEC_EACH(rate, orr_spec_get(orr_spec_get(node, "work"), "rates"))
        note_use(self, &self->fed, level, orr_spec_text(rate));
    const char *target = orr_spec_text(node) ? orr_spec_key(node) : NULL;
    if (target && g_str_has_suffix(target, ".force"))
        note_use(self, &self->kept, level, target);
    ORR_SPEC_EACH(child, node)
        survey_steps(self, level, child);
}

static void survey_level(survey *self, const orr_level *level) {
    ORR_SPEC_EACH(variable, orr_spec_get(level->spec, "continuous")) {
        note_rates(self, level, orr_spec_get(variable, "rate"));
        ORR_SPEC_EACH(name, orr_spec_get(variable, "reads"))
            note_use(self, &self->kept, level, orr_spec_text(name));
    }
    ORR_SPEC_EACH(unknown, orr_spec_get(level->spec, "unknowns"))
        note_rates(self, level, orr_spec_get(unknown, "zero"));
    survey_steps(self, level, orr_spec_get(level->spec, "processes"));
    survey_steps(self, level, orr_spec_get(level->spec, "triggers"));
}

/* The root's `dt` is the plant's step, and asks for nothing else. */
static bool is_sampled(const orr_level *level) {
    const orr_spec *said = orr_spec_get(level->spec, "sampled");
    if (said)
        return orr_tree_says(said, "true");
    return level->parent && (orr_spec_get(level->spec, "dt") || is_sampled(level->parent));
}

/* Whether an operator has no key, such as a period, that only an operator can have. */
static bool is_bare(const orr_spec *block) {
    static const char *const keys[] = {"id", "op", "value", "unit", "note", NULL};
    ORR_SPEC_EACH(entry, block)
        if (!g_strv_contains(keys, orr_spec_key(entry)))
            return false;
    return orr_tree_says(orr_spec_get(block, "op"), "schedule") ||
           orr_tree_says(orr_spec_get(block, "op"), "expression");
}

static bool becomes_exact(const survey *self, const orr_level *level, const orr_spec *block) {
    const char *id = orr_tree_text(block, "id") ?: "";
    g_autofree char *full_name = orr_level_full_name(level, id);
    g_autofree char *path =
        g_strndup(full_name, (size_t)((strrchr(full_name, '.') ?: full_name) - full_name));
    /* A driven port is sampled as its unit is. */
    const orr_level *owner = g_hash_table_lookup(self->expansion->level_by_path, path);
    return g_hash_table_contains(self->expansion->inputs, full_name) && !is_sampled(owner ?: level) &&
           orr_reach_has(self->fed, level, id) && !(self->kept && orr_reach_has(self->kept, level, id)) &&
           is_bare(block) && !orr_spec_get(orr_spec_get(level->spec, "variables"), id) &&
           !orr_spec_get(orr_spec_get(level->spec, "equations"), id);
}

/* `id.value` goes on naming it. */
static void replace(const survey *self, orr_level *level, const orr_spec *block) {
    const char *id = orr_tree_text(block, "id"), *value = orr_tree_text(block, "value") ?: "0";
    const char *section = orr_reach_add(self->fed, level, value) ? "equations" : "variables";
    orr_tree_at(orr_spec_set(orr_spec_map(level->spec, section), id, value),
                orr_spec_get(block, "value") ?: block);
    g_autofree char *setting = g_strconcat(id, ".value", NULL);
    orr_spec_set(orr_spec_map(level->spec, "aliases"), setting, id);
    orr_spec_add(orr_spec_map(level->spec, "labels"), setting, "hidden", "true", NULL);
    ORR_SPEC_EACH(entry, block)
        if (g_str_equal(orr_spec_key(entry), "unit") || g_str_equal(orr_spec_key(entry), "note"))
            orr_tree_put_copy(orr_spec_map(orr_spec_map(level->spec, "labels"), id), orr_spec_key(entry),
                              entry);
}

/* Ports and sources give a scenario a row for each step, even when they leave it no plant. */
static void keep_row_spacing(const orr_expansion *expansion) {
    orr_spec *root = ((orr_level *)expansion->levels->pdata[0])->spec;
    for (unsigned i = 0; i < expansion->levels->len; i++)
        if (orr_spec_length(orr_spec_get(((orr_level *)expansion->levels->pdata[i])->spec, "operators")))
            return;
    if (!orr_spec_get(orr_spec_get(root, "output"), "every"))
        orr_spec_set(orr_spec_map(root, "output"), "every", orr_tree_text(root, "dt") ?: "1");
}

void orr_lower_exact_inputs(orr_expansion *expansion) {
    survey self = {expansion};
    for (unsigned i = 0; g_hash_table_size(expansion->inputs) && i < expansion->levels->len; i++)
        survey_level(&self, expansion->levels->pdata[i]);
    for (unsigned i = 0; self.fed && i < expansion->levels->len; i++) {
        orr_level *level = expansion->levels->pdata[i];
        orr_spec *operators = orr_spec_get(level->spec, "operators");
        for (size_t k = 0; k < orr_spec_length(operators);) {
            if (!becomes_exact(&self, level, orr_spec_item(operators, k))) {
                k++;
                continue;
            }
            orr_spec *block = orr_spec_take_item(operators, k);
            g_ptr_array_add(expansion->kept, block);
            replace(&self, level, block);
        }
    }
    if (self.fed)
        keep_row_spacing(expansion);
    g_clear_pointer(&self.fed, orr_reach_free);
    g_clear_pointer(&self.kept, orr_reach_free);
}
