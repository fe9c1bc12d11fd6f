#include "check.h"

#include "distribution_map.h"
#include "tree.h"
#include <orrery/describe.h>
#include <string.h>

enum {
    WRAPPERS = ORR_SHAPE_NAMED | ORR_SHAPE_LIST | ORR_SHAPE_OR_LIST,
    SCALARS = ORR_SHAPE_TEXT | ORR_SHAPE_EXPRESSION | ORR_SHAPE_FLAG,
};

typedef struct {
    GError **error;
    unsigned depth;
    bool gaps;    /* The placeholders in these keys are not filled in yet. */
    bool overlay; /* These keys are laid over others, so an item with an `id` may be partial. */
} checker;

static const orr_key anything = {"*", ORR_SHAPE_ANY};

static orr_spec *check(checker self, const orr_spec *node, const orr_key *key, unsigned shape);

static const char *name_of(const orr_spec *node, const orr_key *key) {
    return orr_spec_key(node) ? orr_spec_key(node) : key->name;
}

static const char *wanted(unsigned shape) {
    if (shape & ORR_SHAPE_NAMED)
        return "a map of names, as in {name: ...}";
    if (shape & ORR_SHAPE_LIST)
        return "a list, as in [a, b] or lines that start with '- '";
    if (shape & ORR_SHAPE_STEPS)
        return "a list of steps";
    if (shape & ORR_SHAPE_EXPRESSION)
        return "a number or an expression";
    if (shape & ORR_SHAPE_FLAG)
        return "true or false";
    return shape & ORR_SHAPE_MAP ? "a map, as in {key: value}" : "text";
}

static orr_spec *refuse_shape(checker self, const orr_spec *node, const orr_key *key, unsigned shape) {
    bool is_item = !orr_spec_key(node) && key->shape & (ORR_SHAPE_LIST | ORR_SHAPE_OR_LIST);
    ORR_FAIL(self.error, node, "%s'%s' must be %s", is_item ? "each item of " : "", name_of(node, key),
             wanted(shape));
    return NULL;
}

/* What YAML makes of the rest of some text after a comma, or of a colon with no space after it. */
static const char *stray_hint(const orr_spec *entry) {
    if (!orr_tree_says(entry, "") || !orr_spec_key(entry))
        return "";
    return strchr(orr_spec_key(entry), ':') ? "; put a space after the colon"
                                            : "; if it belongs to the text before a comma, quote that text";
}

static void refuse_key(checker self, const orr_spec *entry, const orr_key *keys) {
    orr_nearest nearest = {orr_spec_key(entry)};
    g_autoptr(GString) known = g_string_new(NULL);
    for (const orr_key *key = keys; key->name; key++) {
        orr_nearest_offer(&nearest, key->name);
        g_string_append_printf(known, key == keys ? "; the keys here are %s" : ", %s", key->name);
    }
    const char *help = keys == orr_scenario_keys() ? "; 'orrery describe keys' lists them" : known->str;
    if (strchr(nearest.word, ':'))
        nearest.best = NULL;
    if (*stray_hint(entry))
        help = stray_hint(entry);
    orr_tree_unknown(self.error, orr_spec_key_place(entry), &nearest, "unknown key '%s'%s", nearest.word,
                     nearest.best ? "" : help);
}

/* A key that was misspelt or given wrongly has been reported already. */
static bool has_required(checker self, const orr_spec *checked, const orr_spec *written,
                         const orr_key *keys) {
    bool complete = true;
    for (; keys && keys->name; keys++) {
        if (!keys->required || orr_spec_get(checked, keys->name))
            continue;
        complete = false;
        orr_nearest nearest = {keys->name};
        orr_tree_offer_keys(&nearest, written);
        if (orr_spec_get(written, keys->name) || (nearest.best && !orr_spec_get(checked, nearest.best)))
            continue;
        ORR_FAIL(self.error, written, "'%s' is missing (%s)", keys->name, keys->summary);
    }
    return complete;
}

/* The compiler checks such a value, since it knows the sets. */
static bool is_spread(const orr_spec *entry, const orr_key *key) {
    return orr_key_may_spread(key) && !orr_spec_text(entry);
}

static orr_spec *check_map(checker self, const orr_spec *map, const orr_key *keys) {
    g_autoptr(orr_spec) result = orr_tree_like(map);
    self.gaps |= keys == orr_scenario_keys();
    bool partial = self.overlay && orr_spec_get(map, "id");
    bool is_array = orr_spec_get(map, "over") && orr_keys_make_arrays(keys);
    ORR_SPEC_EACH(entry, map) {
        const char *name = orr_spec_key(entry);
        const orr_key *key = keys ? orr_key_find(keys, name) : &anything;
        if (!key) {
            refuse_key(self, entry, keys);
            continue;
        }
        checker inner = self;
        inner.overlay |= keys && (g_str_equal(name, "adds") || g_str_equal(name, "otherwise") ||
                                  orr_spec_get(map, "extends"));
        bool unset = orr_tree_says(entry, "") && key->shape & SCALARS && !key->required && *key->name != '*';
        if (!unset)
            orr_spec_put(
                result, name,
                check(inner, entry, key, is_array && is_spread(entry, key) ? ORR_SHAPE_ANY : key->shape));
    }
    return partial || has_required(self, result, map, keys) ? g_steal_pointer(&result) : NULL;
}

static orr_spec *check_each(checker self, const orr_spec *container, const orr_key *key, unsigned shape) {
    orr_spec *result = orr_tree_like(container);
    ORR_SPEC_EACH(child, container)
        orr_spec_put(result, orr_spec_key(child), check(self, child, key, shape));
    return result;
}

static orr_spec *check_flag(checker self, const orr_spec *node, const orr_key *key) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(orr_spec_text(node), words[i]) == 0)
            return orr_tree_at(orr_spec_new_text(words[i % 2]), node);
    return refuse_shape(self, node, key, ORR_SHAPE_FLAG);
}

static orr_spec *check_choice(checker self, const orr_spec *node, const orr_key *key) {
    orr_nearest nearest = {orr_spec_text(node)};
    if (g_strv_contains(key->choices, nearest.word))
        return orr_spec_copy(node);
    for (const char *const *choice = key->choices; *choice; choice++)
        orr_nearest_offer(&nearest, *choice);
    g_autofree char *choices = g_strjoinv("', '", (char **)key->choices);
    orr_tree_unknown(self.error, orr_spec_place(node), &nearest, "'%s' cannot be '%s': it takes '%s'%s",
                     name_of(node, key), nearest.word, choices, key->keys ? " or a map" : "");
    return NULL;
}

static orr_spec *check_text(checker self, const orr_spec *node, const orr_key *key, unsigned shape) {
    const char *text = orr_spec_text(node);
    if ((self.gaps && strstr(text, "${")) || shape == ORR_SHAPE_ANY)
        return orr_spec_copy(node);
    if (!*text && shape & (ORR_SHAPE_LIST | ORR_SHAPE_STEPS) && !(shape & ORR_SHAPE_NAMED))
        return orr_tree_at(orr_spec_new_list(), node);
    bool is_value = shape & ORR_SHAPE_EXPRESSION && orr_keys_make_arrays(key->keys);
    if (!*text && (shape & ORR_SHAPE_NAMED || (shape & ORR_SHAPE_MAP && !is_value))) {
        g_autoptr(orr_spec) empty = orr_tree_at(orr_spec_new(), node);
        return check(self, empty, key, shape);
    }
    if (!*text) {
        orr_error_add(self.error, ORR_ERROR_SCENARIO, orr_spec_key_place(node), "'%s' has no value%s",
                      name_of(node, key), stray_hint(node));
        return NULL;
    }
    if (shape & (ORR_SHAPE_NAMED | ORR_SHAPE_LIST) || !(shape & SCALARS))
        return refuse_shape(self, node, key, shape);
    if (shape & ORR_SHAPE_FLAG)
        return check_flag(self, node, key);
    return key->choices ? check_choice(self, node, key) : orr_spec_copy(node);
}

static orr_spec *check_container(checker self, const orr_spec *node, const orr_key *key, unsigned shape) {
    bool is_list = orr_tree_is(node, ORR_SPEC_LIST);
    if (!is_list && shape & ORR_SHAPE_NAMED)
        return check_each(self, node, key, shape & ~ORR_SHAPE_NAMED);
    if (is_list && shape & (ORR_SHAPE_LIST | ORR_SHAPE_OR_LIST) && !(shape & ORR_SHAPE_NAMED))
        return check_each(self, node, key, shape & ~WRAPPERS);
    if (shape & (ORR_SHAPE_NAMED | ORR_SHAPE_LIST))
        return refuse_shape(self, node, key, shape);
    if (shape & (ORR_SHAPE_EXPRESSION | ORR_SHAPE_ANY) && orr_is_distribution_map(node))
        return orr_distribution_map_text(node, self.error);
    if (shape & ORR_SHAPE_ANY || (is_list && shape & ORR_SHAPE_STEPS))
        return check_each(self, node, &anything, ORR_SHAPE_ANY);
    if (shape & ORR_SHAPE_EXPRESSION && orr_keys_make_arrays(key->keys) && !orr_spec_get(node, "over")) {
        ORR_FAIL(self.error, node, "'%s' must be %s, or an array as in {over: SET, value: ...}",
                 name_of(node, key), wanted(shape));
        return NULL;
    }
    if (!is_list && shape & ORR_SHAPE_MAP)
        return check_map(self, node, key->keys);
    return refuse_shape(self, node, key, shape);
}

static orr_spec *check(checker self, const orr_spec *node, const orr_key *key, unsigned shape) {
    if (++self.depth > ORR_MAX_NESTING) {
        orr_error_add(self.error, ORR_ERROR_LIMIT, orr_spec_place(node), "this is nested too deeply");
        return NULL;
    }
    switch (orr_spec_kind_of(node)) {
    case ORR_SPEC_TEXT:
        return check_text(self, node, key, shape);
    case ORR_SPEC_NUMBERS:
        if (shape & ORR_SHAPE_ANY || (shape & ORR_SHAPE_EXPRESSION && shape & ORR_SHAPE_OR_LIST))
            return orr_spec_copy(node);
        return refuse_shape(self, node, key, shape);
    case ORR_SPEC_CODE:
        if (shape & (ORR_SHAPE_NAMED | ORR_SHAPE_LIST) || shape == ORR_SHAPE_MAP)
            return refuse_shape(self, node, key, shape);
        return orr_spec_copy(node);
    default:
        return check_container(self, node, key, shape);
    }
}

orr_spec *orr_check_value(const orr_spec *value, const orr_key *key, GError **error) {
    return check((checker){error}, value, key, key->shape);
}

void orr_check_section(orr_spec *environment, const char *name, GError **error) {
    const orr_spec *section = orr_spec_get(environment, name);
    const orr_key *key = orr_key_find(orr_scenario_keys(), name);
    if (section && !orr_spec_put(environment, key->name, orr_check_value(section, key, error)))
        orr_tree_remove(environment, key->name);
}

orr_spec *orr_check_environment(const orr_spec *environment, GError **error) {
    if (orr_tree_is(environment, ORR_SPEC_MAP))
        return check_map((checker){error}, environment, orr_scenario_keys());
    ORR_FAIL(error, environment, "a scenario is a map of keys, such as 'duration: 1h'");
    return orr_spec_new();
}
