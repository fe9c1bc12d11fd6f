/* Which names an expression reads, found from its text, since nothing is compiled yet. */
#include "expansion.h"

#include <string.h>

typedef struct {
    const orr_level *level;
    const char *text;
} expression;

typedef struct {
    GArray *definitions; /* It has one expression for each member of an array, or none. */
    bool changes, reached;
} entry;

struct orr_reach {
    GHashTable *entries; /* The keys are full names without their subscripts. */
    size_t longest;      /* No key is longer than this. */
    GPtrArray *pending;  /* These entries are reached, but their definitions are not read yet. */
};

static void free_entry(void *data) {
    g_array_unref(((entry *)data)->definitions);
    g_free(data);
}

static char *key_of(const orr_level *level, const char *name) {
    char *key = orr_level_full_name(level, name), *kept = key;
    int depth = 0;
    for (const char *at = key; *at; at++) {
        depth += *at == '[';
        if (depth <= 0)
            *kept++ = *at;
        depth -= *at == ']';
    }
    *kept = '\0';
    return key;
}

static void define(orr_reach *self, const orr_level *level, const char *name, const char *text,
                   bool changes) {
    g_autofree char *key = key_of(level, name);
    entry *found = g_hash_table_lookup(self->entries, key);
    self->longest = MAX(self->longest, strlen(key));
    if (!found) {
        found = g_memdup2(&(entry){g_array_new(false, false, sizeof(expression)), changes}, sizeof(entry));
        g_hash_table_insert(self->entries, g_steal_pointer(&key), found);
    }
    if (text)
        g_array_append_vals(found->definitions, &(expression){level, text}, 1);
}

/* An array is defined by every text in its entry. */
static void define_by(orr_reach *self, const orr_level *level, const char *name, const orr_spec *node,
                      bool changes) {
    define(self, level, name, orr_spec_text(node), changes);
    ORR_SPEC_EACH(part, node)
        define_by(self, level, name, part, changes);
}

static void define_all(orr_reach *self, const orr_expansion *expansion, const orr_level *level) {
    static const struct {
        const char *key;
        bool is_defined, changes;
    } sections[] = {{"parameters", true},       {"aliases", true, true},     {"equations", true, true},
                    {"variables", false, true}, {"continuous", false, true}, {"resources", false, true},
                    {"stores", false, true},    {"tanks", false, true},      {"unknowns", false, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        ORR_SPEC_EACH(node, orr_spec_get(level->spec, sections[i].key))
            if (orr_spec_key(node))
                define_by(self, level, orr_spec_key(node), sections[i].is_defined ? node : NULL,
                          sections[i].changes);
    ORR_SPEC_EACH(body, orr_spec_get(level->spec, "functions")) {
        g_autofree char *name = g_strndup(orr_spec_key(body) ?: "", strcspn(orr_spec_key(body) ?: "", " ("));
        define(self, level, name, orr_spec_text(body), false);
    }
    ORR_SPEC_EACH(block, orr_spec_get(level->spec, "operators")) {
        const char *id = orr_tree_text(block, "id") ?: "";
        g_autofree char *full_name = orr_level_full_name(level, id);
        bool is_input = g_hash_table_contains(expansion->inputs, full_name);
        define(self, level, id, is_input ? orr_tree_text(block, "value") : NULL, true);
    }
}

orr_reach *orr_reach_new(const orr_expansion *expansion) {
    orr_reach *self = g_new(orr_reach, 1);
    *self =
        (orr_reach){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry), 0, g_ptr_array_new()};
    define(self, expansion->levels->pdata[0], "time", NULL, true);
    for (unsigned i = 0; i < expansion->levels->len; i++)
        define_all(self, expansion, expansion->levels->pdata[i]);
    return self;
}

void orr_reach_free(orr_reach *self) {
    g_hash_table_unref(self->entries);
    g_ptr_array_unref(self->pending);
    g_free(self);
}

/* A definition that names itself, as `reader`, means what that name is further out. */
static const entry *read_name(orr_reach *self, const orr_level *level, const char *name,
                              const entry *reader) {
    for (; level; level = level->parent) {
        g_autofree char *key = key_of(level, name);
        entry *found = g_hash_table_lookup(self->entries, key);
        if (!found || found == reader)
            continue;
        if (!found->reached)
            g_ptr_array_add(self->pending, found);
        found->reached = true;
        return found;
    }
    return NULL;
}

/* A name may end at any '-' or '.', so each such start of the word is tried. The longest says if it changes.
 */
static bool read_word(orr_reach *self, const orr_level *level, const char *word, const entry *reader) {
    g_autoptr(GString) name = g_string_new(NULL);
    const entry *longest = NULL;
    int depth = 0;
    for (; name->len <= self->longest; word++) {
        bool ends = !*word || (!depth && !orr_is_in_name(*word) && *word != '-' && *word != '[');
        if (ends || (!depth && (*word == '-' || *word == '.')))
            longest = read_name(self, level, name->str, reader) ?: longest;
        if (ends)
            break;
        depth += *word == '[';
        if (!depth)
            g_string_append_c(name, *word);
        depth -= *word == ']';
    }
    return longest && longest->changes;
}

static bool read_text(orr_reach *self, const orr_level *level, const char *text, const entry *reader) {
    bool changes = false;
    for (const char *at = text; at && *at; at++)
        if (orr_is_in_name(*at) && (at == text || (!orr_is_in_name(at[-1]) && at[-1] != ']')))
            changes |= read_word(self, level, at, reader);
    return changes;
}

bool orr_reach_add(orr_reach *self, const orr_level *level, const char *text) {
    bool changes = read_text(self, level, text, NULL);
    while (self->pending->len) {
        const entry *next = g_ptr_array_steal_index(self->pending, self->pending->len - 1);
        for (unsigned i = 0; i < next->definitions->len; i++) {
            expression definition = g_array_index(next->definitions, expression, i);
            read_text(self, definition.level, definition.text, next);
        }
    }
    return changes;
}

bool orr_reach_has(const orr_reach *self, const orr_level *level, const char *name) {
    g_autofree char *key = key_of(level, name);
    const entry *found = g_hash_table_lookup(self->entries, key);
    return found && found->reached;
}
