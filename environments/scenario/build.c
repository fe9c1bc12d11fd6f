/* Building the tree of environments from bodies, templates and arrays. */
#include "expansion.h"

#include <string.h>

static void build_children(orr_expansion *self, orr_level *level);

bool orr_expansion_charge(orr_expansion *self, size_t weight, const orr_spec *cause) {
    const double margin = 0.05; /* This share allows for tables that double, and for later passes. */
    if (self->weight > ORR_MAX_SPEC_NODES)
        return false;
    if (self->weight + weight > ORR_MAX_SPEC_NODES)
        orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(cause),
                      "templates and arrays expand past the limit of %d nodes", ORR_MAX_SPEC_NODES);
    else if (orr_tree_grow(&self->weight, weight, margin, orr_spec_place(cause), self->error))
        return true;
    self->weight = ORR_MAX_SPEC_NODES + 1;
    return false;
}

void orr_level_free(orr_level *level) {
    g_free(level->path);
    g_ptr_array_unref(level->sources);
    orr_spec_free(level->words);
    orr_spec_free(level->degradations);
    orr_spec_free(level->conditions);
    g_free(level);
}

const orr_spec *orr_level_definition(const orr_level *level, const char *section, const char *name) {
    const orr_spec *found = NULL;
    for (unsigned i = level->sources ? level->sources->len : 0; i-- && !found;)
        found = orr_spec_get(orr_spec_get(level->sources->pdata[i], section), name);
    return found;
}

static orr_spec *take_and_keep(orr_expansion *self, orr_level *level, const char *key) {
    orr_spec *section = orr_spec_take(level->spec, key);
    if (section)
        g_ptr_array_add(self->kept, section);
    return section;
}

static bool is_recursive(orr_expansion *self, const orr_level *level, const orr_spec *template,
                         const orr_spec *name) {
    for (; level; level = level->parent)
        if (g_ptr_array_find(level->sources, template, NULL))
            return !ORR_FAIL(self->error, name, "template '%s' is recursive: it contains or extends itself",
                             orr_spec_text(name));
    return false;
}

static void lay_over(orr_expansion *self, orr_level *level, const orr_spec *body) {
    static const char *const not_copied[] = {"templates", "fault_kinds", "task_kinds", "degradation_kinds",
                                             "extends",   "count",       "members",    NULL};
    ORR_SPEC_EACH(section, body)
        if (!g_strv_contains(not_copied, orr_spec_key(section)) &&
            orr_expansion_charge(self, orr_tree_weight(section), level->spec))
            orr_tree_merge_key(level->spec, section, NULL);
}

/* Lays what `body` extends, and then `body` itself, over the level's keys. */
static bool add_source(orr_expansion *self, orr_level *level, const orr_spec *body) {
    unsigned first = level->sources->len;
    g_ptr_array_add(level->sources, (void *)body);
    for (const orr_spec *name = NULL; (name = orr_spec_get(body, "extends"));) {
        body = orr_template_find(level, name, body, self->error);
        if (!body)
            return false;
        if (level->sources->len - first > ORR_MAX_NESTING)
            return orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(name),
                                 "more than %d templates extend each other here", ORR_MAX_NESTING);
        if (g_ptr_array_find(level->sources, body, NULL))
            return ORR_FAIL(self->error, name, "template '%s' is recursive: it extends itself",
                            orr_spec_text(name));
        g_ptr_array_insert(level->sources, (int)first, (void *)body);
    }
    for (unsigned i = first; i < level->sources->len; i++)
        lay_over(self, level, level->sources->pdata[i]);
    return self->weight <= ORR_MAX_SPEC_NODES;
}

static void note_condition(const orr_level *level, const orr_spec *text) {
    if (level->conditions && orr_spec_text(text))
        orr_tree_put_copy(level->conditions, NULL, text);
}

/* A condition that reads a drawn value is a problem, unless the part says that its `otherwise` then serves.
 */
static bool holds(orr_expansion *self, const orr_level *level, const orr_spec *part) {
    g_autoptr(orr_spec) when = orr_words_copy(self, level, orr_spec_get(part, "when"));
    double truth = 1;
    note_condition(level, when);
    if (orr_tree_says(orr_spec_get(part, "otherwise_if_drawn"), "true") &&
        orr_level_is_drawn(level, orr_spec_text(when)))
        return false;
    if (!orr_tree_is(when, ORR_SPEC_MAP))
        return orr_level_require_constant(self, level, when, &truth) && truth != 0;
    ORR_SPEC_EACH(wanted, when) {
        orr_nearest nearest = {orr_spec_key(wanted)};
        const char *word = orr_tree_text(level->words, nearest.word);
        note_condition(level, orr_spec_get(level->words, nearest.word));
        if (!word) {
            orr_tree_offer_keys(&nearest, level->words);
            orr_tree_unknown(self->error, orr_spec_key_place(wanted), &nearest, "unknown option '%s'",
                             nearest.word);
        }
        if (!word || !orr_tree_lists(wanted, word))
            return false;
    }
    return true;
}

void orr_level_add_parts(orr_expansion *self, orr_level *level) {
    for (const orr_spec *parts = NULL; (parts = take_and_keep(self, level, "parts"));)
        ORR_SPEC_EACH(part, parts) {
            const orr_spec *keys = orr_spec_get(part, holds(self, level, part) ? "adds" : "otherwise");
            if (keys)
                add_source(self, level, keys);
        }
}

static void fill_level(orr_expansion *self, orr_level *level, orr_spec *arguments, const orr_spec *inputs) {
    orr_arguments_apply(self, level, arguments);
    orr_words_apply(self, level);
    orr_tree_respell(level->spec, self->error);
    orr_wire_inputs(self, level, inputs);
    orr_wire_level(self, level);
    build_children(self, level);
    orr_wire_targets(self, level);
}

static orr_level *new_level(orr_expansion *self, orr_level *parent, const char *name, const orr_spec *at) {
    orr_level *level = g_new(orr_level, 1);
    *level = (orr_level){.parent = parent,
                         .path = parent ? orr_level_full_name(parent, name) : g_strdup(""),
                         .spec = orr_tree_at(orr_spec_new(), at),
                         .sources = g_ptr_array_new(),
                         .words = orr_spec_new(),
                         .by_path = self->level_by_path,
                         .conditions = self->probe ? orr_spec_new_list() : NULL};
    level->space = (orr_namespace){parent ? &parent->space : NULL, level->path};
    level->name = level->path + strlen(level->path) - strlen(name);
    if (parent) {
        const orr_spec *public = orr_spec_get(parent->spec, "public");
        level->depth = parent->depth + 1;
        level->hidden = parent->hidden || (public && !orr_tree_lists(public, name));
        orr_spec_put(orr_spec_map(parent->spec, "environments"), name, level->spec);
    }
    g_ptr_array_add(self->levels, level);
    g_hash_table_insert(self->level_by_path, level->path, level);
    return level;
}

/* NULL after a problem. */
static orr_level *new_child(orr_expansion *self, orr_level *parent, const char *name, const orr_spec *at) {
    enum { LEVEL_WEIGHT = 10 };
    g_autofree char *path = orr_level_full_name(parent, name);
    if (g_hash_table_contains(self->level_by_path, path))
        ORR_FAIL(self->error, at, "there are two units or children called '%s'; rename one", path);
    else if (parent->depth >= ORR_MAX_GENERATIONS || strlen(path) > ORR_MAX_NAME_BYTES)
        orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(at),
                      "children are nested too deeply, or their names are too long");
    else if (orr_expansion_charge(self, LEVEL_WEIGHT, at))
        return new_level(self, parent, name, at);
    return NULL;
}

/* The first member's index is written as a label, as in `place.left`, so that the compiler knows the set. */
static void label_first_index(orr_level *level, const char *count) {
    const orr_spec *set = orr_level_set(level->parent, count);
    orr_spec *parameters = orr_spec_get(level->spec, "parameters");
    if (!orr_spec_length(set) || orr_level_has_parameter(level->parent, count) ||
        orr_level_set(level, count) != set || !orr_tree_says(orr_spec_get(parameters, "index"), "0"))
        return;
    g_autofree char *label = g_strconcat(count, ".", orr_spec_text(orr_spec_item(set, 0)), NULL);
    orr_spec_set(parameters, "index", label);
}

/* `numbered` is the entry, with numbers as the keys of its `members`. */
static void build_member(orr_expansion *self, orr_level *parent, const orr_spec *entry,
                         const orr_spec *numbered, bool is_unit, const char *index, const char *count) {
    g_autoptr(orr_spec) arguments = orr_arguments_of(self, parent, numbered, is_unit, index);
    g_autoptr(orr_spec) id =
        is_unit ? orr_spec_take(arguments, "id") : orr_spec_new_text(orr_spec_key(entry));
    g_autoptr(orr_spec) template = orr_spec_take(arguments, "template");
    g_autoptr(orr_spec) inputs = orr_spec_take(arguments, "inputs");
    if (!orr_spec_text(id) || (is_unit && !template)) {
        ORR_FAIL(self->error, entry, "a unit needs an id and a template");
        return;
    }
    if (template && !orr_spec_place(template).file)
        orr_tree_at(template, parent->spec);
    const orr_spec *body = is_unit ? orr_template_find(parent, template, NULL, self->error) : entry;
    if (!body || (is_unit && is_recursive(self, parent, body, template)))
        return;
    g_autofree char *name = index ? g_strdup_printf("%s[%s]", orr_spec_text(id), index) : NULL;
    orr_level *level = new_child(self, parent, name ? name : orr_spec_text(id), entry);
    if (!level || !add_source(self, level, body))
        return;
    if (index)
        orr_spec_set(orr_spec_map(level->spec, "parameters"), "index", index);
    fill_level(self, level, arguments, inputs);
    label_first_index(level, count);
    if (index) /* Wiring takes this key away once it has settled the member's inputs. */
        orr_spec_set(level->spec, "member", index);
}

/* A copy of an entry that is counted by a set, with positions for the labels in its `members`; or NULL. */
static orr_spec *number_members(const orr_level *parent, const orr_spec *entry, const char *count) {
    const orr_spec *set = orr_level_set(parent, count);
    if (!orr_spec_length(set) || !orr_spec_get(entry, "members"))
        return NULL;
    orr_spec *copy = orr_spec_copy(entry), *members = orr_spec_put(copy, "members", orr_spec_new());
    ORR_SPEC_EACH(member, orr_spec_get(entry, "members")) {
        g_autofree char *label = g_strconcat(count, ".", orr_spec_key(member), NULL);
        int64_t position = orr_level_label(parent, label);
        g_autofree char *key =
            position < 0 ? g_strdup(orr_spec_key(member)) : g_strdup_printf("%" G_GINT64_FORMAT, position);
        if (orr_spec_get(members, key))
            orr_tree_merge(orr_spec_get(members, key), member, NULL);
        else
            orr_tree_put_copy(members, key, member);
    }
    return copy;
}

static void check_members(orr_expansion *self, const orr_spec *members, double count) {
    ORR_SPEC_EACH(member, members) {
        guint64 index = 0;
        if (!g_ascii_string_to_unsigned(orr_spec_key(member), 10, 0, G_MAXUINT, &index, NULL) ||
            (double)index >= count)
            ORR_FAIL(self->error, member, "there is no member [%s]: they count from 0, and 'count' is %.0f",
                     orr_spec_key(member), count);
    }
}

/* The `count` that makes an entry an array; not one that its template has a parameter for. */
static const orr_spec *array_size(const orr_level *parent, const orr_spec *entry) {
    const orr_spec *count = orr_spec_get(entry, "count"), *name = orr_spec_get(entry, "template"),
                   *body = NULL;
    for (unsigned depth = 0; count && name && depth < ORR_MAX_NESTING; depth++) {
        body = orr_template_find(parent, name, body, NULL);
        if (orr_spec_get(orr_spec_get(body, "parameters"), "count"))
            return NULL;
        name = orr_spec_get(body, "extends");
    }
    return count;
}

static void build_entry(orr_expansion *self, orr_level *parent, const orr_spec *entry, bool is_unit) {
    g_autoptr(orr_spec) size = orr_words_copy(self, parent, array_size(parent, entry));
    double count = 0;
    if (!orr_tree_is(entry, ORR_SPEC_MAP)) {
        ORR_FAIL(self->error, entry, "a placeholder cannot stand for whole units or children; use 'parts'");
        return;
    }
    if (!orr_level_read_count(self, parent, size, 0, &count))
        return;
    g_autoptr(orr_spec) numbered = number_members(parent, entry, orr_spec_text(size));
    check_members(self, orr_spec_get(numbered ?: entry, "members"), count);
    if (!size)
        build_member(self, parent, entry, entry, is_unit, NULL, NULL);
    for (unsigned i = 0; i < count; i++) {
        char index[16];
        g_snprintf(index, sizeof index, "%u", i);
        size_t before = self->weight;
        build_member(self, parent, entry, numbered ?: entry, is_unit, index, i ? NULL : orr_spec_text(size));
        /* The first member shows whether the rest can fit; one that cost nothing has failed. */
        double rest = i ? 0 : (double)(self->weight - before) * (count - 1);
        if (self->weight == before ||
            !orr_expansion_charge(self, rest > ORR_MAX_SPEC_NODES ? ORR_MAX_SPEC_NODES : 0, size))
            return;
    }
}

static void build_children(orr_expansion *self, orr_level *level) {
    const orr_spec *children = take_and_keep(self, level, "environments");
    const orr_spec *units = take_and_keep(self, level, "units");
    if (orr_spec_text(children))
        build_entry(self, level, children, false);
    ORR_SPEC_EACH(child, children)
        build_entry(self, level, child, false);
    ORR_TREE_EACH(unit, units)
        build_entry(self, level, unit, true);
}

orr_level *orr_build_root(orr_expansion *self, const orr_spec *body) {
    static const char *const for_children[] = {"count", "members", "exports"};
    for (size_t i = 0; i < G_N_ELEMENTS(for_children); i++)
        if (orr_spec_get(body, for_children[i]))
            ORR_FAIL(self->error, orr_spec_get(body, for_children[i]),
                     "'%s' belongs in a child or a unit, not at the top of a scenario", for_children[i]);
    orr_level *root = new_level(self, NULL, "", body);
    if (add_source(self, root, body))
        fill_level(self, root, NULL, NULL);
    return root;
}
