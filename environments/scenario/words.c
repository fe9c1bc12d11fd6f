/* The ${placeholders} of templates and arrays. */
#include "check.h"
#include "expansion.h"

#include <orrery/describe.h>
#include <string.h>

static bool has_gaps(const char *text) {
    return text && (strstr(text, "${") || (strchr(text, '[') && strstr(text, "index")));
}

static bool tree_has_gaps(const orr_spec *node) {
    ORR_SPEC_EACH(child, node)
        if (has_gaps(orr_spec_key(child)) || tree_has_gaps(child))
            return true;
    return has_gaps(orr_spec_text(node));
}

/* `span.0` is the first item of the list `span`. */
static const orr_spec *find_word(const orr_level *level, const char *name) {
    for (const orr_level *owner = level; owner; owner = owner->parent)
        if (orr_spec_get(owner->words, name))
            return orr_spec_get(owner->words, name);
    const char *dot = strrchr(name, '.');
    guint64 position = 0;
    if (!dot || !g_ascii_string_to_unsigned(dot + 1, 10, 0, G_MAXUINT, &position, NULL))
        return NULL;
    g_autofree char *list = g_strndup(name, (size_t)(dot - name));
    return strchr(list, '.') ? NULL : orr_spec_item(find_word(level, list), position);
}

static orr_spec *new_constant(const orr_level *level, const char *text) {
    double value = 0;
    return orr_level_constant(level, text, &value) ? orr_spec_new_number(value + 0.0) : NULL;
}

static orr_spec *value_of(orr_expansion *self, const orr_level *level, const char *inside,
                          const orr_spec *at) {
    const orr_spec *word = find_word(level, inside);
    if (self->weight > ORR_MAX_SPEC_NODES || !orr_expansion_charge(self, orr_tree_weight(word), at))
        return NULL;
    orr_spec *value = word ? orr_spec_copy(word) : new_constant(level, inside);
    if (value)
        return value;
    g_autofree char *stem = g_strndup(inside, strcspn(inside, "."));
    const orr_spec *list = find_word(level, stem);
    if (list) {
        ORR_FAIL(self->error, orr_spec_place(list).file ? list : at,
                 "'%s' must be a list with an item for ${%s}", stem, inside);
        return NULL;
    }
    orr_nearest nearest = {inside};
    for (; level; level = level->parent)
        orr_tree_offer_keys(&nearest, level->words);
    orr_tree_unknown(self->error, orr_spec_place(at), &nearest,
                     "${%s} is neither an option, an item of one, nor a constant", inside);
    return NULL;
}

static bool is_verbatim(const orr_level *level) {
    while (level && !orr_spec_get(level->spec, "verbatim"))
        level = level->parent;
    return level && orr_tree_says(orr_spec_get(level->spec, "verbatim"), "true");
}

/* Whether an operator beside the placeholder would take only a part of its value, as in 2 * 1+2 or -3^2. A
 * placeholder that touches a name or another placeholder is part of a word, and so may be one beside a
 * hyphen. */
static bool needs_brackets(const char *value, const char *start, const char *opening, const char *after) {
    if (!strpbrk(value, "+-*/^<>= ") || !g_regex_match_simple("^[^*/^<>=!].*[^-+*/^<>= ]$", value, 0, 0))
        return false;
    if ((opening > start && (orr_is_in_name(opening[-1]) || opening[-1] == '}')) || orr_is_in_name(*after) ||
        (*after && strchr("$[(", *after)))
        return false;
    const char *from = opening - start > 16 ? opening - 16 : start;
    g_autofree char *before = g_strndup(from, (size_t)(opening - from)), *next = g_strndup(after, 16);
    bool may_be_name = !strpbrk(value, "+*/^<>= ") && *value != '-';
    return g_regex_match_simple(may_be_name ? "([*/^] *|[ (]- *|- +|^-)$" : "([-+*/^<>=]|\\b(and|or|not)) *$",
                                before, G_REGEX_RAW, 0) ||
           g_regex_match_simple(may_be_name ? "^ *[*/^]" : "^ *([-+*/^<>=]|!=|(and|or)\\b)", next,
                                G_REGEX_RAW, 0);
}

static char *fill_text(orr_expansion *self, const orr_level *level, const char *text, const orr_spec *at) {
    GString *filled = g_string_new(NULL);
    for (const char *start = text; *text;) {
        size_t opening = g_str_has_prefix(text, "${") ? 2 : *text == '[';
        size_t length = opening ? strcspn(text + opening, opening == 2 ? "$}" : "$[]") : 0;
        if (!opening || text[opening + length] != (opening == 2 ? '}' : ']')) {
            g_string_append_c(filled, *text++);
            continue;
        }
        g_autofree char *inside = g_strndup(text + opening, length);
        g_autoptr(orr_spec) value = NULL;
        if (opening == 2) {
            value = value_of(self, level, inside, at);
            if (value && !orr_spec_text(value))
                ORR_FAIL(self->error, at, "${%s} is a list or a map, so it cannot be part of text", inside);
            const char *word = orr_spec_text(value) ?: "0";
            bool enclosed =
                needs_brackets(word, start, text, text + opening + length + 1) && !is_verbatim(level);
            g_string_append_printf(filled, enclosed ? "(%s)" : "%s", word);
        } else {
            value = strstr(inside, "index") ? new_constant(level, inside) : NULL;
            g_string_append_printf(filled, "[%s]", value ? orr_spec_text(value) : inside);
        }
        text += opening + length + 1;
    }
    return g_string_free(filled, false);
}

static orr_spec *fill_leaf(orr_expansion *self, const orr_level *level, const orr_spec *node) {
    const char *text = orr_spec_text(node);
    if (g_str_has_prefix(text, "${") && strchr(text, '}') == text + strlen(text) - 1) {
        g_autofree char *inside = g_strndup(text + 2, strlen(text) - 3);
        orr_spec *value = value_of(self, level, inside, node);
        if (value && !orr_spec_place(value).file)
            orr_tree_at(value, node);
        return value ? value : orr_tree_at(orr_spec_new_text("0"), node);
    }
    g_autofree char *filled = fill_text(self, level, text, node);
    return orr_tree_at(orr_spec_new_text(filled), node);
}

orr_spec *orr_words_copy(orr_expansion *self, const orr_level *level, const orr_spec *node) {
    bool is_coarse_model = g_strcmp0(orr_spec_key(node), "coarse") == 0 && orr_spec_get(node, "model");
    if (is_coarse_model) /* A coarse model is expanded by itself. */
        return orr_spec_copy(node);
    if (!orr_spec_length(node))
        return has_gaps(orr_spec_text(node)) ? fill_leaf(self, level, node) : orr_spec_copy(node);
    orr_spec *copy = orr_tree_like(node);
    ORR_SPEC_EACH(child, node) {
        const char *key = orr_spec_key(child);
        g_autofree char *filled_key = has_gaps(key) ? fill_text(self, level, key, child) : NULL;
        orr_spec_put(copy, filled_key ? filled_key : key, orr_words_copy(self, level, child));
    }
    return copy;
}

/* "TIC-101" has the letters T and the number 101. Any other id leaves `letters` to the options. */
static void add_name_words(orr_level *level) {
    const char *dash = strchr(level->name, '-');
    orr_spec_set(level->words, "id", level->name);
    orr_spec_set(level->words, "path", level->path);
    orr_spec_set(level->words, "number", dash ? dash + 1 : level->name);
    if (dash && dash - level->name > 2 && g_str_has_prefix(dash - 2, "IC-"))
        orr_tree_printf(level->words, "letters", "%.*s", (int)(dash - level->name - 2), level->name);
}

static void check_option(orr_expansion *self, const orr_level *level, const orr_spec *value) {
    const char *name = orr_spec_key(value);
    const orr_spec *allowed = orr_spec_get(orr_spec_get(level->spec, "choices"), name);
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    ORR_SPEC_EACH(choice, allowed)
        g_ptr_array_add(choices, (void *)orr_spec_text(choice));
    g_ptr_array_add(choices, NULL);
    orr_key key = {name, ORR_SHAPE_TEXT, .choices = (const char *const *)choices->pdata};
    if (allowed)
        orr_spec_free(orr_check_value(value, &key, self->error));
}

/* Checks again what was only a placeholder before, or was laid over something else. */
static void fill_section(orr_expansion *self, orr_level *level, const char *name) {
    const orr_spec *section = orr_spec_get(level->spec, name);
    bool gaps = tree_has_gaps(section);
    if (gaps)
        orr_spec_put(level->spec, name, orr_words_copy(self, level, section));
    if (gaps || level->sources->len > 1)
        orr_check_section(level->spec, name, self->error);
}

static bool is_plain_number(const char *text) {
    return text && *text && orr_is_literal(text) &&
           !g_regex_match_simple("[*/^(]|.(?<![\\d.][eE])[-+]", text, 0, 0);
}

/* A number is one value wherever it is written in: arithmetic is worked out, and a draw becomes a parameter.
 */
static orr_spec *one_value(orr_level *level, const char *name, const orr_spec *value) {
    const char *text = orr_spec_text(value);
    if (orr_tree_is(value, ORR_SPEC_LIST)) {
        orr_spec *list = orr_tree_like(value);
        ORR_SPEC_EACH(item, value) {
            g_autofree char *item_name = g_strdup_printf("%s.%zu", name, orr_spec_length(list));
            orr_spec_put(list, NULL, one_value(level, item_name, item));
        }
        return list;
    }
    if (text && orr_has_draw(text)) {
        g_autofree char *parameter = g_strconcat("option.", name, NULL);
        g_autofree char *full_name = orr_level_full_name(level, parameter);
        orr_tree_put_copy(orr_spec_map(level->spec, "parameters"), parameter, value);
        return orr_tree_at(orr_spec_new_text(full_name), value);
    }
    orr_spec *number = is_plain_number(text) ? NULL : new_constant(NULL, text);
    return number ? orr_tree_at(number, value) : orr_spec_copy(value);
}

static void define_option(orr_expansion *self, orr_level *level, const orr_spec *option) {
    const char *name = orr_spec_key(option);
    const orr_spec *word = orr_spec_put(level->words, name, orr_words_copy(self, level, option));
    const orr_spec *fallback = orr_level_definition(level, "options", name);
    check_option(self, level, word);
    if (is_plain_number(orr_spec_text(orr_spec_item(fallback, 0) ?: fallback)) && !is_verbatim(level))
        orr_spec_put(level->words, name, one_value(level, name, word));
}

void orr_words_define(orr_expansion *self, orr_level *level) {
    if (level->parent)
        add_name_words(level);
    ORR_SPEC_EACH(option, orr_spec_get(level->spec, "options"))
        if (!orr_spec_get(level->words, orr_spec_key(option)))
            define_option(self, level, option);
    /* What copies a port's value was not itself set from outside, so it takes the place of its placeholder.
     */
    ORR_SPEC_EACH(port, orr_spec_get(level->spec, "ports"))
        orr_spec_locate(orr_spec_put(level->words, orr_spec_key(port), orr_words_copy(self, level, port)),
                        ORR_NOWHERE, ORR_NOWHERE);
    g_autoptr(orr_spec) dt = orr_words_copy(self, level, orr_spec_get(level->spec, "dt"));
    if (dt) /* The step becomes a number, since inner parameters may hide those that it reads. */
        orr_spec_put(level->words, "dt", new_constant(level, orr_spec_text(dt)) ?: g_steal_pointer(&dt));
    else if (!level->parent)
        orr_spec_set(level->words, "dt", "1");
    fill_section(self, level, "parameters");
}

void orr_words_apply(orr_expansion *self, orr_level *level) {
    static const char *const filled_elsewhere[] = {"options", "units", "environments", NULL};
    for (size_t i = orr_spec_length(level->spec); i--;) {
        g_autofree char *name = g_strdup(orr_spec_key(orr_spec_item(level->spec, i)));
        if (!g_strv_contains(filled_elsewhere, name))
            fill_section(self, level, name);
    }
}
