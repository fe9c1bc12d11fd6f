/* The values that a unit, or a member of an array, is given. */
#include "check.h"
#include "expansion.h"

#include <orrery/describe.h>
#include <string.h>

static const orr_key expression = {"value", ORR_SHAPE_EXPRESSION};

/* Declares `name` for the level from its parent, where the names in `value` mean what its writer saw. */
static void declare_from_parent(orr_level *level, const char *name, const orr_spec *value) {
    g_autofree char *given = g_strconcat(level->name, ".", name, NULL);
    orr_tree_put_copy(orr_spec_map(level->parent->spec, "parameters"), given, value);
}

/* The level's options, ports or parameters, whichever has `name`; or NULL. */
static orr_spec *section_with(const orr_level *level, const char *name) {
    static const char *const sections[] = {"options", "ports", "parameters"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (orr_spec_get(orr_spec_get(level->spec, sections[i]), name) ||
            (i && orr_array_of(orr_spec_get(level->spec, sections[i]), name)))
            return orr_spec_get(level->spec, sections[i]);
    return NULL;
}

/* Whether a value needs no name of its writer's: it has only numbers, and labels that only the level has. */
static bool is_self_contained(const orr_level *level, const orr_spec *node) {
    ORR_SPEC_EACH(part, node)
        if (!is_self_contained(level, part))
            return false;
    const char *text = orr_spec_text(node);
    return !text || orr_is_literal(text) ||
           (orr_level_label(level, text) >= 0 && orr_level_label(level->parent, text) < 0 &&
            !orr_level_has_parameter(level->parent, text));
}

/* A value with names in it becomes an array of the parent's. Its sizes may read the level's words. */
static void give_array(orr_expansion *self, orr_level *level, orr_spec *array, const orr_spec *value,
                       bool has_words) {
    g_autoptr(orr_spec) checked = orr_check_value(value, &(orr_key){"value", ORR_SHAPE_ANY}, self->error);
    if (is_self_contained(level, checked)) {
        orr_tree_put_copy(array, "value", checked);
    } else if (has_words) {
        g_autoptr(orr_spec) like = orr_words_copy(self, level, array);
        g_autofree char *given = g_strconcat(level->name, ".", orr_spec_key(array), "_default", NULL);
        orr_put_array(orr_spec_map(level->parent->spec, "parameters"), given, like, checked);
        orr_tree_at(orr_spec_set(array, "value", given + strlen(level->name) + 1), value);
    }
}

/* Gives a value to an option, a port or a parameter, if there is one of that name. */
static bool give(orr_expansion *self, orr_level *level, const orr_spec *value, bool has_words) {
    const char *name = orr_spec_key(value);
    orr_spec *section = section_with(level, name);
    if (!section || orr_tree_says(value, "")) /* YAML's null leaves the default */
        return section;
    if (g_str_equal(orr_spec_key(section), "options"))
        return orr_tree_put_copy(section, name, value);
    if (orr_is_array(orr_spec_get(section, name))) {
        give_array(self, level, orr_spec_get(section, name), value, has_words);
        return true;
    }
    g_autoptr(orr_spec) checked = orr_check_value(value, &expression, self->error);
    if (!checked || is_self_contained(level, checked)) {
        orr_tree_put_copy(section, name, checked);
    } else if (g_str_equal(orr_spec_key(section), "ports")) {
        g_autofree char *parameter = g_strconcat(name, "_default", NULL);
        declare_from_parent(level, parameter, checked);
        orr_tree_at(orr_spec_set(section, name, parameter), value);
    } else {
        declare_from_parent(level, name, checked);
        orr_tree_remove(section, name);
    }
    /* The value also reaches the port's source and the starting regime. */
    if (g_str_equal(orr_spec_key(section), "ports")) {
        g_autoptr(orr_spec) given = orr_spec_copy(orr_spec_get(section, name));
        if (given)
            orr_override(level->spec, name, given, &(orr_nearest){name});
    }
    return true;
}

static void give_period(orr_expansion *self, orr_level *level, const orr_spec *value) {
    g_autoptr(orr_spec) period = orr_check_value(value, &expression, self->error);
    if (period && orr_level_require_constant(self, level, period, &(double){0}))
        orr_tree_put_copy(level->spec, "dt", period);
}

static void give_inner(orr_expansion *self, orr_level *level, const orr_spec *value) {
    const char *name = orr_spec_key(value);
    orr_nearest nearest = {name};
    if (!orr_override(level->spec, name, value, &nearest))
        orr_tree_unknown(self->error, orr_spec_key_place(value), &nearest,
                         "'%s' has no parameter, port or option '%s'", level->path, name);
}

/* An inner path can put anything anywhere. */
static void check_again(orr_expansion *self, orr_spec *spec) {
    g_autoptr(orr_spec) checked = orr_check_environment(spec, self->error);
    orr_tree_clear(spec);
    orr_tree_merge(spec, checked, NULL);
}

/* Whether an argument is an expression that the level reads: an inner path, `period`, or a numeric option. */
static bool is_read_inside(const orr_level *level, const char *key) {
    const orr_spec *option = orr_spec_get(orr_spec_get(level->spec, "options"), key);
    if (option)
        return orr_is_literal(orr_spec_text(orr_spec_item(option, 0) ?: option));
    return !section_with(level, key) && !g_str_equal(key, "note");
}

/* In those, the level's parameters would hide their writer's. */
static void unhide_parameters(orr_level *level, orr_spec *arguments) {
    ORR_SPEC_EACH(argument, arguments) {
        if (!is_read_inside(level, orr_spec_key(argument)))
            continue;
        ORR_SPEC_EACH(own, orr_spec_get(level->spec, "parameters")) {
            const char *name = orr_spec_key(own);
            if (!orr_mentions(argument, name) || !orr_level_has_parameter(level->parent, name))
                continue;
            g_autofree char *outer = g_strconcat("outer_", name, NULL);
            g_autoptr(orr_spec) meaning = orr_tree_at(orr_spec_new_text(name), argument);
            declare_from_parent(level, outer, meaning);
            argument =
                orr_spec_put(arguments, orr_spec_key(argument), orr_reworded(argument, name, outer, NULL));
        }
    }
}

/* Conditions may read the arguments, and arguments win over what conditions add: so they are given twice. */
void orr_arguments_apply(orr_expansion *self, orr_level *level, orr_spec *arguments) {
    g_autoptr(GHashTable) inner = g_hash_table_new(NULL, NULL);
    unhide_parameters(level, arguments);
    ORR_SPEC_EACH(value, arguments) {
        if (give(self, level, value, false))
            continue;
        if (g_str_equal(orr_spec_key(value), "period"))
            give_period(self, level, value);
        else
            g_hash_table_add(inner, value);
    }
    orr_words_define(self, level);
    orr_level_add_parts(self, level);
    ORR_SPEC_EACH(value, arguments)
        if (!give(self, level, value, true) && g_hash_table_contains(inner, value))
            give_inner(self, level, value);
    if (g_hash_table_size(inner))
        check_again(self, level->spec);
}

orr_spec *orr_arguments_of(orr_expansion *self, orr_level *parent, const orr_spec *entry, bool is_unit,
                           const char *index) {
    g_autoptr(orr_spec) written = orr_tree_like(entry);
    ORR_SPEC_EACH(value, is_unit ? entry : NULL)
        if (!g_str_equal(orr_spec_key(value), "members") &&
            !(index && g_str_equal(orr_spec_key(value), "count")))
            orr_tree_put_copy(written, orr_spec_key(value), value);
    orr_tree_merge(written, orr_spec_get(orr_spec_get(entry, "members"), index), NULL);
    g_autoptr(orr_spec) member = orr_spec_new();
    if (index)
        orr_spec_add(member, "parameters", "index", index, NULL);
    orr_level view = {parent->space, .parent = parent, .path = parent->path, .name = "", .spec = member};
    orr_spec *arguments = orr_words_copy(self, &view, written);
    /* They are worked out in the parent, where the member's `index` is not in sight. Inputs wait until
     * all the signals are known. */
    ORR_SPEC_EACH(argument, index ? arguments : NULL)
        if (!g_str_equal(orr_spec_key(argument), "inputs"))
            argument =
                orr_spec_put(arguments, orr_spec_key(argument), orr_reworded(argument, "index", index, NULL));
    return arguments;
}
