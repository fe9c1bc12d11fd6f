/* Changing one value of a description by its dotted name. */
#include "check.h"
#include "expansion.h"
#include "sweep.h"
#include "yaml_reader.h"

#include <orrery/describe.h>
#include <orrery/scenario.h>
#include <string.h>

/* What follows "owner." in `name`, or NULL. */
static const char *after(const char *name, const char *owner) {
    return owner && g_str_has_prefix(name, owner) && name[strlen(owner)] == '.' ? name + strlen(owner) + 1
                                                                                : NULL;
}

static bool put(orr_spec *map, const char *key, const orr_spec *value) {
    return orr_tree_is(map, ORR_SPEC_MAP) && orr_tree_put_copy(map, key, value);
}

bool orr_override_start(orr_spec *section, const char *name, const orr_spec *value) {
    const orr_spec *array = orr_array_of(section, name);
    orr_spec *entry = orr_spec_get(section, name) ?: orr_element_entry(section, name);
    bool is_guessed = orr_spec_get(entry, "guess") || g_strcmp0(orr_spec_key(section), "unknowns") == 0 ||
                      (orr_spec_get(array, "guess") && !orr_spec_get(entry, "initial"));
    return put(entry, is_guessed ? "guess" : "initial", value);
}

static bool set_start(orr_spec *section, const char *name, const orr_spec *value, orr_nearest *nearest) {
    orr_tree_offer_keys(nearest, section);
    return orr_override_start(section, name, value);
}

static bool set_named(orr_spec *environment, const char *name, const orr_spec *value, orr_nearest *nearest) {
    static const char *const sections[] = {"parameters", "options", "ports", "variables"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        orr_spec *section = orr_spec_get(environment, sections[i]);
        bool has_arrays = !g_str_equal(sections[i], "options");
        if (has_arrays && orr_is_array(orr_spec_get(section, name)) && !orr_is_array(value))
            return put(orr_spec_get(section, name), "value", value);
        if (orr_spec_get(section, name) || (has_arrays && orr_array_of(section, name)))
            return put(section, name, value);
        orr_tree_offer_keys(nearest, section);
    }
    return set_start(orr_spec_get(environment, "continuous"), name, value, nearest) ||
           set_start(orr_spec_get(environment, "unknowns"), name, value, nearest);
}

/* An operator or an exogenous source, whose own name stands for its value or its mean. A source may be called
 * "wind.base" beside an operator "wind", so a whole name wins over a parameter. */
static bool set_block(orr_spec *environment, const char *name, const orr_spec *value, orr_nearest *nearest) {
    static const char *const sections[] = {"operators", "custom", "exogenous"};
    orr_spec *owner = NULL;
    const char *parameter = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        ORR_SPEC_EACH(item, orr_spec_get(environment, sections[i])) {
            bool is_source = orr_spec_get(item, "target");
            orr_spec *block = is_source ? orr_spec_get(item, "source") : item;
            const char *id = orr_tree_text(item, is_source ? "target" : "id"), *rest = after(name, id);
            if (g_strcmp0(id, name) == 0)
                return put(block, orr_spec_get(block, "std") ? "mean" : "value", value);
            if (rest && !strchr(rest, '.') && !parameter) {
                owner = block;
                parameter = rest;
            }
            if (id)
                orr_nearest_offer(nearest, id);
        }
    }
    return orr_tree_is(owner, ORR_SPEC_MAP) && orr_tree_put_parameter(owner, parameter, orr_spec_copy(value));
}

static bool set_holder(orr_spec *environment, const char *name, const orr_spec *value) {
    static const char *const sections[] = {"resources", "stores",     "tanks",
                                           "processes", "continuous", "unknowns"};
    const char *dot = strrchr(name, '.');
    g_autofree char *element = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        orr_element_entry(orr_spec_get(environment, sections[i]), element);
        ORR_SPEC_EACH(holder, orr_spec_get(environment, sections[i]))
            if (after(name, orr_spec_key(holder)))
                return put(holder, after(name, orr_spec_key(holder)), value);
    }
    return false;
}

/* "id[2].rest" goes into the entry's `members`. */
static bool set_member(orr_spec *entry, const char *id, const char *name, const orr_spec *value) {
    const char *end = id && g_str_has_prefix(name, id) ? strstr(name + strlen(id), "].") : NULL;
    if (!end || name[strlen(id)] != '[' || !orr_spec_get(entry, "count"))
        return false;
    g_autofree char *index = g_strndup(name + strlen(id) + 1, (size_t)(end - name) - strlen(id) - 1);
    return put(orr_spec_map(orr_spec_map(entry, "members"), index), end + 2, value);
}

static bool set_in_child(orr_spec *environment, const char *name, const orr_spec *value,
                         orr_nearest *nearest) {
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments")) {
        const char *rest = after(name, orr_spec_key(child));
        if (rest && orr_tree_is(child, ORR_SPEC_MAP)) {
            *nearest = (orr_nearest){rest};
            return orr_override(child, rest, value, nearest);
        }
        if (set_member(child, orr_spec_key(child), name, value))
            return true;
    }
    ORR_SPEC_EACH(unit, orr_spec_get(environment, "units")) {
        const char *id = orr_tree_text(unit, "id");
        if (after(name, id) ? put(unit, after(name, id), value) : set_member(unit, id, name, value))
            return true;
    }
    return false;
}

/* A path of keys, such as solver.rtol. A name of the user's must be there already. */
static bool set_key(orr_spec *map, const orr_key *keys, const char *name, const orr_spec *value,
                    orr_nearest *nearest) {
    for (const orr_key *key = keys; key && key->name; key++) {
        const char *rest = after(name, key->name);
        if (g_str_equal(name, key->name))
            return put(map, name, value);
        orr_nearest_offer(nearest, key->name);
        if (!rest || key->shape & ORR_SHAPE_LIST)
            continue;
        *nearest = (orr_nearest){rest};
        orr_spec *section = orr_spec_get(map, key->name);
        if (key->shape & ORR_SHAPE_NAMED) {
            orr_tree_offer_keys(nearest, section);
            ORR_SPEC_EACH(entry, section)
                if (after(rest, orr_spec_key(entry)))
                    return put(entry, after(rest, orr_spec_key(entry)), value);
            return orr_spec_get(section, rest) && put(section, rest, value);
        }
        g_autoptr(orr_spec) inner =
            orr_tree_is(section, ORR_SPEC_MAP) ? orr_spec_copy(section) : orr_spec_new();
        return set_key(inner, key->keys, rest, value, nearest) && put(map, key->name, inner);
    }
    return orr_key_find(keys, name) && put(map, name, value);
}

static const char *past_aliases(const orr_spec *environment, const char *name) {
    const orr_spec *aliases = orr_spec_get(environment, "aliases");
    for (unsigned hops = 0; hops < ORR_MAX_NESTING && orr_tree_text(aliases, name); hops++)
        name = orr_tree_text(aliases, name);
    return name;
}

static bool set_declared(orr_spec *environment, const char *name, const orr_spec *value,
                         orr_nearest *nearest) {
    name = past_aliases(environment, name);
    /* A port may have a source of its own. */
    if (orr_spec_get(orr_spec_get(environment, "ports"), name))
        set_block(environment, name, value, nearest);
    return set_named(environment, name, value, nearest) || set_block(environment, name, value, nearest) ||
           set_holder(environment, name, value) || set_in_child(environment, name, value, nearest);
}

/* Whether two targets are the same, given that a schedule stands for its value and a source for its mean. */
static bool mean_the_same(const char *a, const char *b) {
    const char *rest = after(a, b) ?: after(b, a);
    return rest ? g_str_equal(rest, "value") || g_str_equal(rest, "mean") : g_str_equal(a, b);
}

/* The starting regime has the last word on the values that it names. */
static bool set_in_regime(orr_spec *environment, const char *name, const orr_spec *value) {
    orr_spec *regime = orr_spec_get(orr_spec_get(environment, "regimes"),
                                    orr_starting_regime(orr_spec_get(environment, "plan")));
    bool found = false;
    ORR_SPEC_EACH(target, orr_tree_is(regime, ORR_SPEC_MAP) ? regime : NULL)
        if (mean_the_same(orr_spec_key(target), name)) {
            target = orr_tree_put_copy(regime, orr_spec_key(target), value);
            found = true;
        }
    return found;
}

/* The signal or the table that a port follows, so that it has no value of its own; or NULL. */
static const orr_spec *leader_of(const orr_spec *environment, const char *name) {
    const orr_spec *leader = NULL;
    name = past_aliases(environment, name);
    ORR_SPEC_EACH(entry, orr_spec_get(environment, "exogenous"))
        if (!leader && orr_tree_says(orr_spec_get(entry, "target"), name))
            leader = orr_spec_get(entry, "from") ?: orr_spec_get(orr_spec_get(entry, "source"), "table");
    ORR_SPEC_EACH(unit, orr_spec_get(environment, "units"))
        leader = leader ?: orr_spec_get(orr_spec_get(unit, "inputs"), after(name, orr_tree_text(unit, "id")));
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments"))
        if (!leader && after(name, orr_spec_key(child)))
            leader = leader_of(child, after(name, orr_spec_key(child)));
    const char *open = g_str_has_suffix(name, "]") ? strrchr(name, '[') : NULL;
    g_autofree char *array = open && !leader ? g_strndup(name, (size_t)(open - name)) : NULL;
    return array ? leader_of(environment, array) : leader;
}

bool orr_override(orr_spec *environment, const char *name, const orr_spec *value, orr_nearest *nearest) {
    if (leader_of(environment, name))
        return false;
    bool in_regime = set_in_regime(environment, name, value);
    if (set_declared(environment, name, value, nearest) || in_regime) {
        /* Otherwise a coarse model would warm up another case than the one that is run. */
        orr_spec *coarse = orr_spec_get(orr_spec_get(environment, "init"), "coarse");
        if (orr_spec_get(coarse, "model") && !orr_spec_get(coarse, "state"))
            set_declared(orr_spec_get(coarse, "model"), name, value, &(orr_nearest){name});
        return true;
    }
    if (g_str_equal(name, "runs") || g_str_equal(name, "lanes"))
        orr_tree_remove(environment, g_str_equal(name, "runs") ? "lanes" : "runs");
    bool named_a_child = nearest->word != name;
    return !named_a_child && set_key(environment, orr_scenario_keys(), name, value, nearest);
}

bool orr_was_set(const orr_spec *value) {
    return g_str_has_prefix(orr_spec_place(value).file ?: "", ORR_SET_PREFIX);
}

static orr_spec *read_value(const char *name, const char *text, GError **error) {
    g_autofree char *source = g_strconcat(ORR_SET_PREFIX, name, NULL);
    if (*text == '[' || *text == '{')
        return orr_yaml_read(text, strlen(text), source, error);
    orr_spec *value = orr_spec_new_text(text);
    orr_spec_locate(value, (orr_place){g_intern_string(source), 1, 1}, ORR_NOWHERE);
    return value;
}

static bool has_label(const orr_spec *node, const char *set, const char *label) {
    ORR_SPEC_EACH(child, node)
        if (has_label(child, set, label))
            return true;
    const orr_spec *labels = orr_spec_get(orr_spec_get(node, "sets"), set);
    return labels && orr_tree_lists(labels, label);
}

/* Shortens each "[comp.salt]" in a name to "[salt]", which is how entries name an element. */
static void shorten_labels(const orr_spec *raw, char *name) {
    for (char *at = name; (at = strchr(at, '['));) {
        at++;
        g_autofree char *set = g_strndup(at, strcspn(at, "[]"));
        char *dot = strrchr(set, '.');
        if (!dot)
            continue;
        *dot = '\0';
        const char *rest = at + strlen(set) + 1, *owner_end = strrchr(set, '.');
        if (has_label(raw, owner_end ? owner_end + 1 : set, dot + 1))
            memmove(at, rest, strlen(rest) + 1);
    }
}

bool orr_scenario_set(orr_spec *raw, const char *assignment, GError **error) {
    g_auto(GStrv) sides = g_strsplit(assignment, "=", 2);
    if (!sides[0] || !sides[1] || !*g_strstrip(sides[0]) || !*g_strstrip(sides[1]))
        return ORR_FAIL(error, NULL, "cannot read '%s'; write NAME=VALUE", assignment);
    shorten_labels(raw, sides[0]);
    g_autoptr(GError) problems = NULL;
    g_autoptr(orr_spec) value = read_value(sides[0], sides[1], &problems);
    if (problems)
        return ORR_FAIL(error, NULL, "%s", problems->message);
    const orr_spec *leader = leader_of(raw, sides[0]);
    if (leader)
        return ORR_FAIL(error, leader, "cannot set '%s': it follows '%s'", sides[0],
                        orr_spec_text(leader) ?: "");
    orr_sweep_drop(raw, sides[0]);
    orr_nearest nearest = {sides[0]};
    return orr_override(raw, sides[0], value, &nearest) ||
           orr_tree_unknown(error, ORR_NOWHERE, &nearest,
                            "cannot set '%s': the scenario has no such parameter, variable, port or key",
                            sides[0]);
}
