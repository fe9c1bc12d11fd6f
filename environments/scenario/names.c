/* Finding names and constants while a description is being expanded. */
#include "expansion.h"

#include <math.h>
#include <orrery/describe.h>
#include <orrery/expression.h>
#include <string.h>

enum { MAX_LOOKUPS = 10000 }; /* This limits the work for one constant. */

char *orr_level_full_name(const orr_level *level, const char *name) {
    return orr_namespace_join(&level->space, name);
}

void orr_level_declare(orr_expansion *self, orr_level *level, orr_declared_kind kind, orr_spec *node) {
    const char *name = kind == ORR_DECLARED_OPERATOR ? orr_tree_text(node, "id") : orr_spec_key(node);
    bool is_alias = kind == ORR_DECLARED_ALIAS && orr_spec_text(node);
    orr_declared_name declared = {{&level->space, is_alias ? node : NULL}, kind, level, node};
    if (name)
        g_hash_table_insert(self->declared, orr_level_full_name(level, name),
                            g_memdup2(&declared, sizeof declared));
}

void orr_level_declare_all(orr_expansion *self, orr_level *level) {
    static const char *const sections[] = {"operators", "aliases", "variables", "continuous"};
    for (orr_declared_kind kind = 0; kind < G_N_ELEMENTS(sections); kind++)
        ORR_SPEC_EACH(node, orr_spec_get(level->spec, sections[kind]))
            orr_level_declare(self, level, kind, node);
    ORR_SPEC_EACH(node, orr_spec_get(level->spec, "unknowns"))
        orr_level_declare(self, level, ORR_DECLARED_CONTINUOUS, node);
}

void *orr_level_find(GHashTable *table, const orr_level *level, const char *name) {
    return orr_namespace_find(table, &(const orr_namespace *){(const orr_namespace *)level}, name);
}

const orr_declared_name *orr_level_resolve(const orr_expansion *self, orr_level **level, const char **name) {
    const orr_namespace *space = (const orr_namespace *)*level;
    const orr_name_binding *found = orr_namespace_resolve(self->declared, &space, name);
    *level = (orr_level *)space;
    return (const orr_declared_name *)found;
}

static bool follows(const orr_name_binding *alias, const void *expansion) {
    g_autofree char *full_name = orr_namespace_join(alias->space, orr_spec_key(alias->alias));
    const orr_driven *driven = g_hash_table_lookup(((const orr_expansion *)expansion)->driven, full_name);
    return driven && driven->follows;
}

const char *orr_level_leader(const orr_expansion *self, const orr_level *level, const char *name) {
    const orr_name_binding *port =
        orr_namespace_find_alias(self->declared, &level->space, name, follows, self);
    return port ? orr_spec_text(port->alias) : NULL;
}

typedef struct {
    const orr_level *level;
    double value;
} known_value;

/* What the lookups for one constant share. */
typedef struct {
    unsigned lookups;
    GHashTable *known; /* It has a known_value for each parameter's text, so that a chain is followed once. */
} evaluation;

typedef struct {
    const orr_level *level;
    unsigned depth;
    evaluation *shared;
    const char *defining; /* This parameter's text is being read. It is NULL for other text. */
    bool *has_unit;       /* Unless it is NULL, it is set once a parameter's text has a unit. */
} constant_scope;

const orr_level *orr_level_child_in(const orr_level *level, const char *name) {
    if (!level->by_path || !strchr(name, '.'))
        return NULL;
    g_autofree char *path = orr_level_full_name(level, name);
    *strrchr(path, '.') = '\0';
    return g_hash_table_lookup(level->by_path, path);
}

/* The text of a parameter, or NULL. Moves `*level` to where that is to be read. */
static const char *find_parameter(const orr_level **level, const char *name) {
    for (; *level; *level = (*level)->parent) {
        const orr_level *parent = (*level)->parent;
        const orr_spec *own = orr_spec_get((*level)->spec, "parameters");
        const char *text = orr_tree_text(own, name) ?: orr_element_text(*level, own, name);
        if (text)
            return text;
        g_autofree char *given = g_strconcat((*level)->name, ".", name, NULL);
        text = parent ? orr_tree_text(orr_spec_get(parent->spec, "parameters"), given) : NULL;
        if (text) {
            *level = parent;
            return text;
        }
        const orr_level *child = orr_level_child_in(*level, name);
        text = child ? orr_tree_text(orr_spec_get(child->spec, "parameters"), strrchr(name, '.') + 1) : NULL;
        if (text) {
            *level = child;
            return text;
        }
    }
    return NULL;
}

/* A word straight after a number can only be a unit, an exponent or an operator. */
static bool has_unit(const char *text) {
    return text && strpbrk(text, "smhdw") &&
           g_regex_match_simple("(?<![\\w.])[\\d.][\\d._]*+([eE][-+]?\\d+)?+ *+(?!and\\b|or\\b)[a-z]", text,
                                0, 0);
}

static bool look_up_constant(void *data, const char *name, double *value) {
    constant_scope scope = *(constant_scope *)data;
    if (++scope.shared->lookups > MAX_LOOKUPS || ++scope.depth > ORR_MAX_GENERATIONS)
        return false;
    const orr_level *reader = scope.level;
    const char *text = find_parameter(&scope.level, name);
    if (!text)
        return (*value = (double)orr_level_label(reader, name)) >= 0;
    if (text == scope.defining) { /* `n: 2 * n` reads the n further out */
        scope.level = scope.level->parent;
        text = find_parameter(&scope.level, name);
    }
    scope.defining = text;
    if (scope.has_unit)
        *scope.has_unit |= has_unit(text);
    if (!text)
        return false;
    if (!scope.shared->known)
        scope.shared->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const known_value *known = g_hash_table_lookup(scope.shared->known, text);
    if (known && known->level == scope.level) {
        *value = known->value;
        return true;
    }
    if (!orr_expression_evaluate(text, ORR_NOWHERE, look_up_constant, &scope, value, NULL))
        return false;
    g_hash_table_insert(scope.shared->known, (void *)text,
                        g_memdup2(&(known_value){scope.level, *value}, sizeof(known_value)));
    return true;
}

static bool evaluate(constant_scope scope, const char *text, double *value) {
    evaluation shared = {0};
    scope.shared = &shared;
    bool is_constant =
        text && orr_expression_evaluate(text, ORR_NOWHERE, look_up_constant, &scope, value, NULL);
    g_clear_pointer(&shared.known, g_hash_table_unref);
    return is_constant;
}

bool orr_level_has_parameter(const orr_level *level, const char *name) {
    return find_parameter(&level, name);
}

static bool look_up_any_parameter(void *level, const char *name, double *value) {
    *value = 1;
    return orr_level_has_parameter(level, name);
}

bool orr_level_is_drawn(const orr_level *level, const char *text) {
    double value = 0;
    return text && !orr_level_constant(level, text, &value) &&
           orr_expression_evaluate(text, ORR_NOWHERE, look_up_any_parameter, (void *)level, &value, NULL);
}

bool orr_level_constant(const orr_level *level, const char *text, double *value) {
    return evaluate((constant_scope){level}, text, value);
}

bool orr_level_has_unit(const orr_level *level, const char *text) {
    bool found = has_unit(text);
    evaluate((constant_scope){level, .has_unit = &found}, text, &(double){0});
    return found;
}

bool orr_level_require_constant(orr_expansion *self, const orr_level *level, const orr_spec *node,
                                double *value) {
    return orr_level_constant(level, orr_spec_text(node), value) ||
           ORR_FAIL(
               self->error, node,
               "'%s' shapes the model, so it can use only numbers and parameters that are declared and not "
               "drawn",
               orr_spec_text(node) ? orr_spec_text(node) : "this");
}

bool orr_level_read_count(orr_expansion *self, const orr_level *level, const orr_spec *node, int least,
                          double *count) {
    const orr_spec *set = orr_level_has_parameter(level, orr_spec_text(node) ?: "")
                              ? NULL
                              : orr_level_set(level, orr_spec_text(node));
    if (orr_spec_length(set)) {
        *count = (double)orr_spec_length(set);
        return true;
    }
    return !node || (orr_level_require_constant(self, level, set ?: node, count) &&
                     ((*count >= least && *count == floor(*count)) ||
                      ORR_FAIL(self->error, node, "'%s' must be a whole number, %d or more",
                               orr_spec_key(node) ?: "count", least)));
}

bool orr_is_literal(const char *text) {
    return orr_level_constant(NULL, text, &(double){0});
}

bool orr_is_in_name(char letter) {
    return g_ascii_isalnum(letter) || letter & 0x80 || letter == '_' || letter == '.';
}

const char *orr_name_in(const char *text, const char *name) {
    for (const char *at = text; at && *name && (at = strstr(at, name)); at++)
        if ((at == text || !orr_is_in_name(at[-1])) && !orr_is_in_name(at[strlen(name)]) &&
            at[strlen(name)] != '(')
            return at;
    return NULL;
}

bool orr_is_in_word(GHashTable *words, const char *text, const char *at) {
    const char *start = at, *end = at;
    while (start > text && (start[-1] == '-' || (start[-1] != '.' && orr_is_in_name(start[-1]))))
        start--;
    while (*end == '-' || (*end != '.' && orr_is_in_name(*end)))
        end++;
    g_autofree char *word = g_strndup(start, (size_t)(end - start));
    return g_hash_table_contains(words, word);
}

orr_spec *orr_reworded(const orr_spec *node, const char *name, const char *meaning, GHashTable *words) {
    const char *text = orr_spec_text(node), *rest = text;
    if (!text) {
        orr_spec *copy = orr_spec_length(node) ? orr_tree_like(node) : orr_spec_copy(node);
        ORR_SPEC_EACH(part, node)
            orr_spec_put(copy, orr_spec_key(part), orr_reworded(part, name, meaning, words));
        return copy;
    }
    g_autoptr(GString) made = g_string_new(NULL);
    for (const char *at = NULL; (at = orr_name_in(rest, name)); rest = at + strlen(name)) {
        bool is_other = (at[strlen(name)] == '[' && g_ascii_isdigit(*meaning)) ||
                        (words && orr_is_in_word(words, text, at));
        g_string_append_printf(made, "%.*s%s", (int)(at - rest), rest, is_other ? name : meaning);
    }
    return orr_tree_at(orr_spec_new_text(g_string_append(made, rest)->str), node);
}

static bool calls(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !orr_is_in_name(at[-1])) &&
            at[strlen(name) + strspn(at + strlen(name), " ")] == '(')
            return true;
    return false;
}

bool orr_has_draw(const char *text) {
    for (const orr_key *distribution = orr_distribution_keys(); distribution->name; distribution++)
        if (calls(text, distribution->name))
            return true;
    return calls(text, "empirical");
}

bool orr_mentions(const orr_spec *node, const char *name) {
    ORR_SPEC_EACH(child, node)
        if (orr_mentions(child, name))
            return true;
    return orr_name_in(orr_spec_text(node), name);
}
