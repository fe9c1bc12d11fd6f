/* Ports, what drives them, and which names a unit shows to the outside. */
#include "check.h"
#include "expansion.h"

#include <string.h>

static orr_spec *label_of(orr_level *level, const char *name) {
    return orr_spec_map(orr_spec_map(level->spec, "labels"), name);
}

static void add_alias(orr_expansion *self, orr_level *level, const char *name, orr_spec *meaning) {
    orr_spec *aliases = orr_spec_map(level->spec, "aliases");
    if (orr_spec_get(aliases, name)) {
        ORR_FAIL(self->error, meaning,
                 "'%s' is defined twice; drive a port only once, and give units ids with different numbers",
                 name);
        orr_spec_free(meaning);
    } else {
        orr_level_declare(self, level, ORR_DECLARED_ALIAS, orr_spec_put(aliases, name, meaning));
    }
}

static void note_driven(orr_expansion *self, orr_level *level, const char *name, bool follows) {
    if (follows)
        orr_spec_set(orr_spec_map(level->spec, "read_only"), name, "true");
    g_hash_table_insert(self->driven, orr_level_full_name(level, name),
                        g_memdup2(&(orr_driven){follows, level}, sizeof(orr_driven)));
}

static orr_driven *find_driven(const orr_expansion *self, const orr_level *level, const char *name) {
    g_autofree char *full_name = orr_level_full_name(level, name);
    return g_hash_table_lookup(self->driven, full_name);
}

/* A name whose subscripts are numbers becomes an alias, and any other expression an equation. A hyphen counts
 * as part of a name until settle_wires(). */
static void follow(orr_expansion *self, orr_level *level, const char *name, const orr_spec *signal) {
    const char *text = orr_spec_text(signal);
    bool is_name =
        !text || (!orr_is_literal(text) && !g_str_equal(text, "time") && orr_level_label(level, text) < 0 &&
                  g_regex_match_simple("^(?!-)([^ +*/^()<>=\\[]|\\[-?\\d+])+$", text, 0, 0));
    if (is_name || orr_level_find(self->declared, level, text) || find_driven(self, level, name))
        add_alias(self, level, name, orr_spec_copy(signal));
    else
        orr_tree_put_copy(orr_spec_map(level->spec, "equations"), name, signal);
    note_driven(self, level, name, true);
}

static bool declares_port(const orr_level *level, const char *name) {
    const orr_spec *ports = level ? orr_spec_get(level->spec, "ports") : NULL;
    return orr_spec_get(ports, name) || orr_array_of(ports, name);
}

static bool has_port(orr_expansion *self, const orr_level *level, const char *name, orr_place place) {
    const orr_spec *ports = orr_spec_get(level->spec, "ports");
    if (declares_port(level, name))
        return true;
    orr_nearest nearest = {name};
    g_autofree char *known = orr_tree_keys(ports);
    orr_tree_offer_keys(&nearest, ports);
    return orr_tree_unknown(self->error, place.file ? place : orr_spec_place(level->spec), &nearest,
                            "'%s' has no port '%s' (it has %s)", level->path, name, known);
}

/* Whether text has the form of one name, with a negative numeral as a subscript. */
static bool is_before_first_member(const char *text) {
    return text && strstr(text, "[-") &&
           g_regex_match_simple("^(?=.*\\[-\\d+])(?!-)(?:[^\\s+*/^()<>=\\[]++|(\\[(?:[^][]++|(?1))*+]))++$",
                                text, 0, 0);
}

/* The level's keys `unwired` and `indexed` list what is left for settle_wires(). */
void orr_wire_inputs(orr_expansion *self, orr_level *level, const orr_spec *inputs) {
    ORR_SPEC_EACH(signal, orr_tree_is(inputs, ORR_SPEC_MAP) ? inputs : NULL) {
        if (!has_port(self, level, orr_spec_key(signal), orr_spec_key_place(signal)))
            continue;
        if (is_before_first_member(orr_spec_text(signal))) {
            orr_tree_put_copy(orr_spec_list(level->spec, "unwired"), NULL, signal);
            continue;
        }
        bool is_array = orr_is_array(orr_spec_get(orr_spec_get(level->spec, "ports"), orr_spec_key(signal)));
        orr_key key = {"inputs", is_array && !orr_spec_text(signal) ? ORR_SHAPE_ANY : ORR_SHAPE_EXPRESSION};
        g_autoptr(orr_spec) checked = orr_check_value(signal, &key, self->error);
        if (!checked)
            continue;
        g_autofree char *port = g_strconcat(level->name, ".", orr_spec_key(signal), NULL);
        follow(self, level->parent, port, checked);
        if (orr_mentions(checked, "index"))
            orr_spec_put(orr_spec_list(level->spec, "indexed"), NULL, orr_spec_new_text(port));
        if (!orr_tree_lists(orr_spec_get(level->spec, "public"), orr_spec_key(signal)))
            orr_spec_set(label_of(level, orr_spec_key(signal)), "hidden", "true");
    }
}

static void add_source(orr_expansion *self, orr_level *level, const char *target, const orr_spec *source) {
    orr_spec *block = orr_tree_put_copy(orr_spec_list(level->spec, "operators"), NULL, source);
    g_autoptr(orr_spec) kind = orr_spec_take(block, "kind");
    orr_spec_set(block, "id", target);
    note_driven(self, level, target, false);
    if (orr_tree_says(kind, "table") || orr_tree_says(kind, "constant"))
        g_hash_table_add(self->inputs, orr_level_full_name(level, target));
    if (orr_tree_says(kind, "table")) {
        g_autoptr(orr_spec) table = orr_spec_take(block, "table");
        if (!table)
            ORR_FAIL(self->error, source, "a source of the kind table needs 'table: NAME'");
        orr_spec_set(block, "op", "expression");
        orr_tree_at(orr_tree_printf(block, "value", "%s(time)", table ? orr_spec_text(table) : "abs"), table);
    } else {
        orr_spec_set(block, "op", orr_tree_says(kind, "constant") ? "schedule" : orr_spec_text(kind));
    }
}

static void add_instrument(orr_level *level, const orr_spec *entry) {
    const orr_spec *measured = orr_spec_get(entry, "measured");
    orr_spec *unit = orr_spec_put(orr_spec_list(level->spec, "units"), NULL, orr_tree_like(measured));
    orr_tree_put_copy(unit, "id", orr_spec_get(measured, "tag"));
    if (!orr_tree_put_copy(unit, "template", orr_spec_get(measured, "sensor")))
        orr_spec_set(unit, "template", "instrument");
    orr_tree_put_copy(unit, "span", orr_spec_get(measured, "span"));
    orr_tree_put_copy(unit, "unit", orr_spec_get(entry, "unit"));
    orr_tree_put_copy(orr_spec_map(unit, "inputs"), "u", orr_spec_get(entry, "target"));
    if (orr_tree_says(orr_spec_get(measured, "installed"), "false"))
        orr_spec_set(unit, "installed", "0");
}

static void lower_exogenous(orr_expansion *self, orr_level *level, const orr_spec *entry) {
    const char *target = orr_tree_text(entry, "target");
    const orr_spec *source = orr_spec_get(entry, "source"), *from = orr_spec_get(entry, "from");
    if ((source && from) || (!source && !from && !orr_spec_get(entry, "measured")))
        ORR_FAIL(self->error, entry, "'%s' needs either a 'source' or a 'from'", target);
    else if (source)
        add_source(self, level, target, source);
    else if (from)
        follow(self, level, target, from);
    if (orr_spec_get(entry, "measured"))
        add_instrument(level, entry);
}

/* What was to be the port's alias or equation becomes an array of equations, in the same place. */
static void follow_whole(orr_expansion *self, orr_level *driver, const char *full_name,
                         const orr_spec *port) {
    const char *name = full_name + strlen(driver->path) + (driver->parent != NULL);
    orr_spec *signal = orr_spec_take(orr_spec_get(driver->spec, "aliases"), name)
                           ?: orr_spec_take(orr_spec_get(driver->spec, "equations"), name);
    g_hash_table_remove(self->declared, full_name);
    orr_tree_remove(orr_spec_get(driver->spec, "read_only"), name);
    orr_put_array(orr_spec_map(driver->spec, "equations"), name, port, signal);
    orr_spec_free(signal);
}

/* An array that nothing drives, and any entry for one of its elements, are variables. */
static void lower_array_port(orr_expansion *self, orr_level *level, const orr_spec *port,
                             const orr_spec *array) {
    g_autofree char *whole = orr_level_full_name(level, orr_spec_key(array));
    const orr_driven *driven = g_hash_table_lookup(self->driven, whole);
    if (!driven && orr_spec_get(orr_spec_get(level->spec, "variables"), orr_spec_key(port)))
        return;
    if (!driven)
        orr_level_declare(
            self, level, ORR_DECLARED_VARIABLE,
            orr_tree_put_copy(orr_spec_map(level->spec, "variables"), orr_spec_key(port), port));
    else if (port == array && driven->follows)
        follow_whole(self, driven->driver, whole, port);
    else if (port == array)
        ORR_FAIL(self->error, port, "'%s' is an array, so a source can drive only one of its elements",
                 whole);
}

static void lower_port(orr_expansion *self, orr_level *level, const orr_spec *port) {
    if (orr_is_array(port))
        return lower_array_port(self, level, port, port);
    g_autofree char *full_name = orr_level_full_name(level, orr_spec_key(port));
    if (g_hash_table_contains(self->declared, full_name) || g_hash_table_contains(self->driven, full_name))
        return;
    const orr_spec *array = orr_array_of(orr_spec_get(level->spec, "ports"), orr_spec_key(port));
    if (array)
        return lower_array_port(self, level, port, array);
    g_hash_table_add(self->inputs, g_steal_pointer(&full_name));
    orr_spec *schedule = orr_spec_add(orr_spec_list(level->spec, "operators"), NULL, "id", orr_spec_key(port),
                                      "op", "schedule", NULL);
    orr_tree_put_copy(orr_tree_at(schedule, port), "value", port);
    orr_level_declare(self, level, ORR_DECLARED_OPERATOR, schedule);
}

/* Lets a unit's tasks force the schedule that one of its ports stands for. */
static void export_force(orr_expansion *self, orr_level *level, const char *port, const char *source) {
    const orr_declared_name *found = orr_level_find(self->declared, level, source);
    g_autofree char *name = g_strconcat(port, ".force", NULL), *force = g_strconcat(source, ".force", NULL);
    if (found && orr_tree_says(orr_spec_get(found->node, "op"), "schedule"))
        add_alias(self, level, name, orr_spec_new_text(force));
}

static void lower_export(orr_expansion *self, orr_level *level, const orr_spec *export) {
    const char *inner = orr_spec_text(export) ? orr_spec_text(export) : orr_tree_text(export, "from");
    g_autofree char *meaning = g_strconcat(level->name, ".", inner, NULL);
    orr_driven *driven = find_driven(self, level->parent, orr_spec_key(export));
    if (driven && strchr(orr_spec_key(export), '.')) { /* The port then stands for its source. */
        driven->exported = true;
        export_force(self, level->parent, meaning, orr_spec_key(export));
        return add_alias(self, level->parent, meaning,
                         orr_tree_at(orr_spec_new_text(orr_spec_key(export)), level->spec));
    }
    add_alias(self, level->parent, orr_spec_key(export),
              orr_tree_at(orr_spec_new_text(meaning), level->spec));
    ORR_SPEC_EACH(field, export)
        if (!g_str_equal(orr_spec_key(field), "from") && !g_str_equal(orr_spec_key(field), "inner"))
            orr_tree_put_copy(label_of(level->parent, orr_spec_key(export)), orr_spec_key(field), field);
}

void orr_wire_level(orr_expansion *self, orr_level *level) {
    ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "exogenous"))
        lower_exogenous(self, level, entry);
    orr_level_declare_all(self, level);
    ORR_SPEC_EACH(port, orr_spec_get(level->spec, "ports"))
        lower_port(self, level, port);
    ORR_SPEC_EACH(export, level->parent ? orr_spec_get(level->spec, "exports") : NULL)
        lower_export(self, level, export);
}

void orr_wire_inner_names(orr_expansion *self, orr_level *level) {
    ORR_SPEC_EACH(export, level->parent ? orr_spec_get(level->spec, "exports") : NULL) {
        ORR_TREE_EACH(inner, orr_spec_get(export, "inner")) {
            const char *path = orr_spec_text(inner), *unit = orr_tree_text(export, "from");
            g_autofree char *head = g_strdup_printf("%s.%.*s", unit, (int)strcspn(path, "."), path);
            g_autofree char *name = g_strconcat(orr_spec_key(export), ".", path, NULL);
            g_autofree char *meaning = g_strjoin(".", level->name, unit, path, NULL);
            if (!orr_level_find(self->declared, level, head) ||
                orr_level_find(self->declared, level->parent, name))
                continue;
            add_alias(self, level->parent, name, orr_tree_at(orr_spec_new_text(meaning), level->spec));
            orr_spec_set(label_of(level->parent, name), "hidden", "true");
        }
    }
}

/* The innermost unit that a dotted name starts with, or NULL. */
static orr_level *unit_in(const orr_expansion *self, const orr_level *level, const char *name) {
    g_autofree char *path = orr_level_full_name(level, name);
    const char *own = path + strlen(path) - strlen(name);
    orr_level *unit = NULL;
    for (char *dot = NULL; !unit && (dot = strrchr(own, '.'));) {
        *dot = '\0';
        unit = g_hash_table_lookup(self->level_by_path, path);
    }
    return unit;
}

/* Whether a target that is no port is a new name, and not a port that is misspelt or out of reach. */
static bool is_new_name(orr_expansion *self, const orr_level *level, const orr_spec *entry) {
    const orr_spec *target = orr_spec_get(entry, "target");
    const char *name = orr_spec_text(target), *dot = strchr(name, '.');
    g_autofree char *unit = g_strndup(name, strcspn(name, "."));
    g_autofree char *stem = g_strndup(unit, strcspn(unit, "[")), *first = g_strconcat(stem, "[0]", NULL);
    orr_nearest nearest = {unit};
    orr_tree_offer_keys(&nearest, orr_spec_get(level->spec, "environments"));
    bool is_wire = orr_spec_get(entry, "from");
    if (!is_wire && (!dot || orr_level_find(self->declared, level, unit)))
        return true;
    if (dot && orr_level_find(self->level_by_path, level->parent, unit))
        return ORR_FAIL(self->error, target, "'%s' is not inside '%s'; drive its port from a parent of both",
                        unit, level->path);
    if (dot && orr_level_find(self->level_by_path, level, first))
        return ORR_FAIL(self->error, target, "'%s' is an array; name one of its members, such as '%s'", stem,
                        first);
    if (dot && declares_port(orr_level_find(self->level_by_path, level, nearest.best), dot + 1))
        return orr_tree_unknown(self->error, orr_spec_place(target), &nearest, "there is no unit '%s'", unit);
    return !is_wire ||
           ORR_FAIL(self->error, target,
                    "'from' needs a port, and there is no port '%s'; for a second name, use 'aliases' or "
                    "'equations'",
                    name);
}

/* The level that has the target as a port or as a new name. Returns NULL after a problem. */
static orr_level *owner_of(orr_expansion *self, orr_level *level, const orr_spec *entry) {
    const orr_spec *target = orr_spec_get(entry, "target");
    const char *name = orr_spec_text(target);
    const orr_driven *driven = find_driven(self, level, name);
    if (driven && driven->exported)
        return level;
    orr_level *unit = unit_in(self, level, name);
    g_autofree char *full_name = orr_level_full_name(level, name);
    const char *port = unit ? full_name + strlen(unit->path) + 1 : NULL;
    if (declares_port(unit, port))
        return unit;
    if (declares_port(level, name))
        return level;
    /* Any other name in a unit would drive nothing. An instrument's tag is a signal, and may start a name. */
    if (unit && (orr_spec_get(entry, "from") || !g_hash_table_contains(self->declared, unit->path))) {
        has_port(self, unit, port, orr_spec_place(target));
        return NULL;
    }
    return is_new_name(self, level, entry) ? level : NULL;
}

/* Adds the words with hyphens that the keys and ids under `node` are made of. */
static void note_hyphenated(GHashTable *words, const orr_spec *node) {
    const char *name = g_strcmp0(orr_spec_key(node), "id") == 0 ? orr_spec_text(node) : orr_spec_key(node);
    g_auto(GStrv) parts = name && strchr(name, '-') ? g_strsplit_set(name, ".[]", -1) : NULL;
    for (char **part = parts; part && *part; part++)
        if (strchr(*part, '-'))
            g_hash_table_add(words, g_strdup(*part));
    ORR_SPEC_EACH(child, node)
        note_hyphenated(words, child);
}

/* Whether text has a minus sign outside its subscripts. */
static bool subtracts(GHashTable *words, const char *text) {
    int depth = 0;
    for (const char *at = text; at && *at; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at == '-' && !depth && !orr_is_in_word(words, text, at))
            return true;
    }
    return false;
}

static void alias_to_equation(orr_expansion *self, orr_level *driver, const char *name) {
    g_autofree char *full_name = orr_level_full_name(driver, name);
    orr_spec *equations = orr_spec_map(driver->spec, "equations");
    if (orr_spec_get(equations, name)) /* The compiler reports that the name is taken. */
        return;
    g_hash_table_remove(self->declared, full_name);
    orr_spec_put(equations, name, orr_spec_take(orr_spec_get(driver->spec, "aliases"), name));
}

static bool sees_signal(const orr_expansion *self, const orr_level *level, const char *name) {
    for (const orr_level *owner = level; owner; owner = owner->parent)
        if (orr_spec_get(orr_spec_get(owner->spec, "equations"), name))
            return true;
    return orr_level_find(self->declared, level, name);
}

/* A member's inputs are worked out in its parent, where its `index` is not in sight. An input that is just
 * the name of a signal called `index` stays that signal. */
static void settle_index(orr_expansion *self, const orr_level *level, GHashTable *words) {
    const char *number = orr_tree_text(level->spec, "member");
    ORR_SPEC_EACH(port, number ? orr_spec_get(level->spec, "indexed") : NULL) {
        const char *name = orr_spec_text(port);
        if (orr_tree_says(orr_spec_get(orr_spec_get(level->parent->spec, "aliases"), name), "index") &&
            !sees_signal(self, level->parent, "index"))
            alias_to_equation(self, level->parent, name);
        orr_spec *equations = orr_spec_get(level->parent->spec, "equations");
        const orr_spec *equation = orr_spec_get(equations, name);
        if (orr_is_array(equation))
            orr_spec_put(orr_spec_get(equations, name), "value",
                         orr_reworded(orr_spec_get(equation, "value"), "index", number, words));
        else if (equation)
            orr_spec_put(equations, name, orr_reworded(equation, "index", number, words));
    }
}

/* Only once all levels are built can a hyphen in a wire be told from a minus sign. */
static void settle_wires(orr_expansion *self, const orr_level *root) {
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    note_hyphenated(words, root->spec);
    for (unsigned i = 0; i < self->levels->len; i++) {
        orr_level *level = self->levels->pdata[i];
        g_autoptr(GPtrArray) differences = g_ptr_array_new_with_free_func(g_free);
        ORR_SPEC_EACH(alias, orr_spec_get(level->spec, "aliases"))
            if (subtracts(words, orr_spec_text(alias)) && find_driven(self, level, orr_spec_key(alias)))
                g_ptr_array_add(differences, g_strdup(orr_spec_key(alias)));
        for (unsigned k = 0; k < differences->len; k++)
            alias_to_equation(self, level, differences->pdata[k]);
        ORR_SPEC_EACH(signal, orr_spec_get(level->spec, "unwired"))
            if (subtracts(words, orr_spec_text(signal)))
                ORR_FAIL(self->error, signal, "'%s' reads a member before [0]; use if(index > 0, ..., ...)",
                         orr_spec_text(signal));
        settle_index(self, level, words);
        orr_tree_remove(level->spec, "unwired");
        orr_tree_remove(level->spec, "indexed");
        orr_tree_remove(level->spec, "member");
    }
}

void orr_wire_targets(orr_expansion *self, orr_level *level) {
    ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "exogenous")) {
        const orr_spec *target = orr_spec_get(entry, "target");
        bool drives = orr_spec_get(entry, "source") || orr_spec_get(entry, "from");
        orr_level *owner = drives ? owner_of(self, level, entry) : NULL;
        if (!owner)
            continue;
        const char *name = orr_spec_text(target);
        orr_spec *label = label_of(owner, owner == level ? name : strrchr(name, '.') + 1);
        orr_tree_put_copy(label, "unit", orr_spec_get(entry, "unit"));
        orr_tree_put_copy(label, "note", orr_spec_get(entry, "note"));
        if (!orr_spec_get(label, "role"))
            orr_spec_set(label, "role", "disturbance");
    }
    if (!level->parent)
        settle_wires(self, level);
}

bool orr_wire_check_change(orr_expansion *self, const orr_level *level, const char *name, orr_place place) {
    g_autofree char *forced =
        name && g_str_has_suffix(name, ".force") ? g_strndup(name, strlen(name) - strlen(".force")) : NULL;
    name = forced ?: name;
    const char *leader = orr_level_leader(self, level, name);
    if (leader)
        orr_error_add(self->error, ORR_ERROR_SCENARIO, place,
                      "'%s' cannot be changed, as it follows '%s'; change that signal, or give "
                      "the port a source of its own",
                      name, leader);
    return !leader;
}

bool orr_wire_check_steps(orr_expansion *self, const orr_level *level, const orr_spec *node,
                          const orr_spec *locals, const orr_spec *caller) {
    const orr_spec *ramped = orr_spec_get(orr_spec_get(node, "ramp"), "target");
    locals = orr_spec_get(node, "locals") ?: locals;
    bool good = orr_wire_check_change(self, level, orr_spec_text(ramped), orr_spec_place(caller));
    ORR_SPEC_EACH(value, orr_spec_get(node, "set"))
        if (!orr_spec_get(locals, orr_spec_key(value)))
            good &= orr_wire_check_change(self, level, orr_spec_key(value), orr_spec_key_place(caller));
    ORR_SPEC_EACH(child, node)
        good = good && orr_wire_check_steps(self, level, child, locals, caller);
    return good;
}

void orr_hide_private_names(orr_level *level) {
    static const char *const sections[] = {"operators",  "aliases",   "variables",
                                           "continuous", "equations", "unknowns"};
    const orr_spec *public = orr_spec_get(level->spec, "public");
    if (!public && !level->hidden)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        ORR_SPEC_EACH(item, orr_spec_get(level->spec, sections[i])) {
            const char *name = orr_spec_key(item) ? orr_spec_key(item) : orr_tree_text(item, "id");
            if (name && (level->hidden || !orr_tree_lists(public, name)))
                orr_spec_set(label_of(level, name), "hidden", "true");
        }
    }
}
