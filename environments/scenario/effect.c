/* A value is known by its place. It is swapped for a probe, which is then looked for in what the expanded
 * model uses. */
#include "effect.h"

#include "expansion.h"
#include <string.h>

typedef struct {
    const char *file; /* The places of its values have this interned file name. */
    orr_place place;
    char *obstacle;
} setting;

struct orr_effects {
    GArray *unproven; /* These settings have shown no effect yet. */
};

static void clear_setting(void *data) {
    g_free(((setting *)data)->obstacle);
}

static void add_setting(orr_effects *self, const char *file, orr_place place) {
    for (unsigned i = 0; i < self->unproven->len; i++)
        if (g_str_equal(g_array_index(self->unproven, setting, i).file, file))
            return;
    g_array_append_vals(self->unproven, &(setting){g_intern_string(file), place}, 1);
}

static void add_settings(orr_effects *self, const orr_spec *node, const orr_spec *sweep) {
    ORR_SPEC_EACH(child, node == sweep ? NULL : node) {
        if (orr_was_set(child) && child != sweep)
            add_setting(self, orr_spec_place(child).file, ORR_NOWHERE);
        else
            add_settings(self, child, sweep);
    }
}

orr_effects *orr_effects_new(const orr_spec *raw, const orr_sweep *sweep) {
    orr_effects *self = g_new(orr_effects, 1);
    self->unproven = g_array_new(false, false, sizeof(setting));
    g_array_set_clear_func(self->unproven, clear_setting);
    for (unsigned i = 0; i < sweep->names->len; i++) {
        g_autofree char *file = g_strconcat(ORR_SET_PREFIX, sweep->names->pdata[i], NULL);
        add_setting(self, file, g_array_index(sweep->places, orr_place, i));
    }
    add_settings(self, raw, orr_spec_get(raw, "sweep"));
    return self;
}

void orr_effects_free(orr_effects *self) {
    g_array_unref(self->unproven);
    g_free(self);
}

/* Following the probe. */

static bool is_probed(const char *text) {
    return text && strstr(text, ORR_PROBE);
}

static bool holds_probe(const orr_spec *node) {
    ORR_SPEC_EACH(part, node)
        if (holds_probe(part))
            return true;
    return is_probed(orr_spec_text(node));
}

static void obstruct(orr_expansion_probe *probe, char *obstacle) {
    g_free(probe->obstacle);
    probe->obstacle = obstacle;
}

/* Why a key of a resource or a process is never read, or NULL. */
static const char *overruled(const orr_level *level, const char *section, const orr_spec *owner,
                             const char *key) {
    const orr_spec *first_shift = orr_spec_item(orr_spec_get(owner, "schedule"), 0);
    double start = 1;
    orr_level_constant(level, orr_spec_text(orr_spec_item(first_shift, 0)), &start);
    if (g_str_equal(section, "resources") && g_str_equal(key, "capacity") && start == 0)
        return "its schedule gives the capacity at all times; set the schedule";
    if (g_str_equal(section, "processes") && g_str_equal(key, "count") && !orr_spec_get(owner, "start"))
        return "it has no 'start', so only spawn makes its instances";
    return NULL;
}

typedef struct {
    orr_expansion_probe *probe;
    orr_reach *reach;
    const orr_level *level;
    const char *section;
    bool has_code; /* Code in C can read any parameter. */
} search;

static void search_in(search *self, const orr_spec *node, unsigned depth) {
    self->has_code |= orr_tree_is(node, ORR_SPEC_CODE);
    self->probe->has_effect |= is_probed(orr_spec_text(node)) || is_probed(orr_spec_key(node));
    bool is_prose =
        g_str_equal(self->section, "labels") || (depth != 1 && g_strcmp0(orr_spec_key(node), "note") == 0);
    if (!is_prose)
        orr_reach_add(self->reach, self->level, orr_spec_text(node));
    ORR_SPEC_EACH(child, node) {
        const char *key = orr_spec_key(child) ?: "";
        /* A key may read names too, as in `set: {tank[n].level: 0}`. */
        orr_reach_add(self->reach, self->level, strchr(key, '['));
        const char *obstacle = depth == 1 ? overruled(self->level, self->section, node, key) : NULL;
        bool is_coarse_model = g_str_equal(self->section, "init") && g_str_equal(key, "model");
        if (obstacle && is_probed(orr_spec_text(child)))
            obstruct(self->probe, g_strdup(obstacle));
        if (!obstacle && !is_coarse_model) /* A coarse model is expanded and searched by itself. */
            search_in(self, child, depth + 1);
    }
}

static void search_level(search *self) {
    static const char *const not_uses[] = {"parameters", "environments", NULL};
    ORR_SPEC_EACH(section, self->level->spec) {
        self->section = orr_spec_key(section);
        if (!g_strv_contains(not_uses, self->section))
            search_in(self, section, 0);
    }
    self->section = "parts";
    search_in(self, self->level->conditions, 0);
    self->probe->has_effect |= is_probed(self->level->name);
}

void orr_follow_probe(orr_expansion *expansion) {
    g_autoptr(orr_reach) reach = orr_reach_new(expansion);
    search self = {expansion->probe, reach};
    for (unsigned i = 0; i < expansion->levels->len; i++) {
        self.level = expansion->levels->pdata[i];
        search_level(&self);
    }
    for (unsigned i = 0; i < expansion->levels->len; i++) {
        const orr_level *level = expansion->levels->pdata[i];
        ORR_SPEC_EACH(parameter, orr_spec_get(level->spec, "parameters")) {
            if (!holds_probe(parameter))
                continue;
            g_autofree char *name = orr_level_full_name(level, orr_spec_key(parameter));
            self.probe->has_effect |= self.has_code || orr_reach_has(reach, level, orr_spec_key(parameter));
            if (!self.probe->obstacle)
                obstruct(self.probe,
                         g_strdup_printf("nothing that the model uses reads the parameter '%s'", name));
        }
    }
}

/* Trying each setting. */

/* Returns whether it found a value to swap. */
static bool plant_probe(orr_spec *node, const char *file) {
    bool planted = false;
    ORR_SPEC_EACH(child, node) {
        if (g_strcmp0(orr_spec_place(child).file, file) != 0) {
            planted |= plant_probe(child, file);
            continue;
        }
        orr_spec *probe = orr_tree_at(orr_spec_new_text(ORR_PROBE), child);
        if (!orr_spec_key(child)) /* In a list, the probe only has to stand beside the other items. */
            return orr_spec_put(node, NULL, probe);
        child = orr_spec_put(node, orr_spec_key(child), probe);
        planted = true;
    }
    return planted;
}

void orr_effects_try(orr_effects *self, const orr_spec *point) {
    for (unsigned i = self->unproven->len; i--;) {
        setting *tried = &g_array_index(self->unproven, setting, i);
        g_autoptr(orr_spec) probed = orr_spec_copy(point);
        orr_expansion_probe probe = {0};
        if (plant_probe(probed, tried->file))
            orr_expand_probed(probed, &probe);
        else
            obstruct(&probe, g_strdup("the sweep replaces it, under another name"));
        clear_setting(tried);
        tried->obstacle = probe.obstacle;
        if (probe.has_effect)
            g_array_remove_index(self->unproven, i);
    }
}

bool orr_effects_report(const orr_effects *self, GError **error) {
    for (unsigned i = 0; i < self->unproven->len; i++) {
        const setting *idle = &g_array_index(self->unproven, setting, i);
        orr_error_add(error, ORR_ERROR_SCENARIO, idle->place, "%s '%s' has no effect: %s",
                      idle->place.file ? "sweeping" : "setting", idle->file + strlen(ORR_SET_PREFIX),
                      idle->obstacle ?: "nothing in the model uses it, or another value takes its place");
    }
    return !self->unproven->len;
}
