/* Faults, maintenance tasks and degradations, which templates define and plans call for. A unit gains the
 * process or the operators of one only when something names it. */
#include "check.h"
#include "expansion.h"

#include <orrery/describe.h>
#include <string.h>

typedef struct {
    const char *word, *section, *origin;
    const char *lasts; /* This local says how long one lasts. */
} family;

static const family families[] = {
    [ORR_ACTION_FAULT] = {"fault", "fault_kinds", "fault", "over"},
    [ORR_ACTION_TASK] = {"task", "task_kinds", "maintenance", "duration"},
};
static const family degradations = {"degradation", "degradation_kinds"};

/* A unit, or a tag that stands for a signal of one. */
static orr_level *find_unit(orr_expansion *self, orr_level *level, const orr_spec *target) {
    const char *name = orr_spec_text(target);
    orr_level *from = level, *unit = orr_level_find(self->level_by_path, level, name);
    const orr_declared_name *signal =
        unit || orr_level_leader(self, level, name) ? NULL : orr_level_resolve(self, &from, &name);
    if (unit || signal)
        return unit ? unit : signal->level;
    orr_nearest nearest = {orr_spec_text(target)};
    for (; level; level = level->parent) {
        orr_tree_offer_keys(&nearest, orr_spec_get(level->spec, "environments"));
        orr_tree_offer_keys(&nearest, orr_spec_get(level->spec, "aliases"));
    }
    orr_tree_unknown(self->error, orr_spec_place(target), &nearest, "there is no unit or tag '%s'",
                     nearest.word);
    return NULL;
}

/* The unit itself or the delegate that defines `name`. What they define instead is collected in `others`. */
static orr_level *find_definer(orr_expansion *self, orr_level *unit, const family *kind, const char *name,
                               bool delegates, orr_spec *others) {
    if (orr_tree_is(orr_level_definition(unit, kind->section, name), ORR_SPEC_MAP))
        return unit;
    for (unsigned i = 0; i < unit->sources->len; i++)
        ORR_SPEC_EACH(definition, orr_spec_get(unit->sources->pdata[i], kind->section))
            orr_spec_set(others, orr_spec_key(definition), "");
    ORR_TREE_EACH(delegate, delegates ? orr_spec_get(unit->spec, "delegate") : NULL) {
        g_autofree char *path = orr_level_full_name(unit, orr_spec_text(delegate));
        orr_level *inner = g_hash_table_lookup(self->level_by_path, path);
        orr_level *found =
            inner && inner != unit ? find_definer(self, inner, kind, name, true, others) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static orr_level *find_owner(orr_expansion *self, orr_level *level, const family *kind, const orr_spec *name,
                             const orr_spec *target) {
    orr_level *unit = find_unit(self, level, target);
    g_autoptr(orr_spec) others = orr_spec_new();
    /* A valve's tag does not stand for the loop's sensor. */
    bool is_whole = orr_level_find(self->level_by_path, level, orr_spec_text(target));
    orr_level *owner = unit ? find_definer(self, unit, kind, orr_spec_text(name), is_whole, others) : NULL;
    if (owner || !unit)
        return owner;
    orr_nearest nearest = {orr_spec_text(name)};
    g_autofree char *known = orr_tree_keys(others);
    orr_tree_offer_keys(&nearest, others);
    orr_tree_unknown(self->error, orr_spec_place(name), &nearest,
                     "the %s '%s' does not apply to '%s', which has %s", kind->word, nearest.word,
                     orr_spec_text(target), known);
    return NULL;
}

/* The definition with its placeholders filled in, after laying its `adds` over the unit. */
static orr_spec *activate(orr_expansion *self, orr_level *unit, const family *kind, const char *name) {
    static const char *const built_already[] = {"environments", "processes", "triggers", "interventions",
                                                NULL};
    g_autoptr(orr_spec) filled = orr_words_copy(self, unit, orr_level_definition(unit, kind->section, name));
    const orr_key *key = orr_key_find(orr_scenario_keys(), kind->section);
    orr_spec *definition =
        orr_check_value(filled, &(orr_key){name, ORR_SHAPE_MAP, .keys = key->keys}, self->error);
    orr_expansion_charge(self, orr_tree_weight(definition), unit->spec);
    ORR_SPEC_EACH(section, orr_spec_get(definition, "adds")) {
        const char *added = orr_spec_key(section);
        if (!orr_is_plain_key(added) || g_strv_contains(built_already, added)) {
            ORR_FAIL(self->error, section, "a %s cannot add '%s'; put it in the template", kind->word, added);
            continue;
        }
        orr_tree_merge_key(unit->spec, section, NULL);
        orr_check_section(unit->spec, added, self->error);
    }
    orr_level_declare_all(self, unit);
    return definition;
}

static void append_steps(orr_spec *steps, const orr_spec *more) {
    ORR_SPEC_EACH(step, more)
        orr_tree_put_copy(steps, NULL, step);
}

/* Gives the unit a parameter that is worked out in `level`, which need not be an ancestor. */
static void declare_for(orr_level *level, orr_level *unit, const char *name, const orr_spec *value) {
    g_autofree char *full_name = orr_level_full_name(unit, name), *prefix = orr_level_full_name(level, "");
    bool is_inside = g_str_has_prefix(full_name, prefix);
    orr_tree_put_copy(orr_spec_map(level->spec, "parameters"), full_name + (is_inside ? strlen(prefix) : 0),
                      value);
    if (!is_inside)
        orr_tree_printf(orr_spec_map(unit->spec, "parameters"), name, "%s%s", prefix, full_name);
}

static void give_rates(orr_expansion *self, orr_level *level, orr_level *unit, const orr_spec *entry,
                       const orr_spec *defaults) {
    static const char *const not_parameters[] = {"target", "kind", "note", NULL};
    const char *kind = orr_tree_text(entry, "kind");
    ORR_SPEC_EACH(value, entry) {
        orr_nearest nearest = {orr_spec_key(value)};
        orr_tree_offer_keys(&nearest, defaults);
        if (!g_strv_contains(not_parameters, nearest.word) && !orr_spec_get(defaults, nearest.word))
            orr_tree_unknown(self->error, orr_spec_key_place(value), &nearest, "'%s' takes no '%s'", kind,
                             nearest.word);
    }
    ORR_SPEC_EACH(fallback, defaults) {
        const orr_spec *given = orr_spec_get(entry, orr_spec_key(fallback));
        if (!given && orr_tree_says(fallback, ""))
            ORR_FAIL(self->error, entry, "'%s' needs a '%s'", kind, orr_spec_key(fallback));
        g_autofree char *name = g_strconcat(kind, ".", orr_spec_key(fallback), NULL);
        if (given)
            declare_for(level, unit, name, given);
        else if (!orr_tree_says(fallback, ""))
            orr_tree_put_copy(orr_spec_map(unit->spec, "parameters"), name, fallback);
    }
}

static void lower_degradation(orr_expansion *self, orr_level *level, const orr_spec *entry,
                              const orr_spec *target) {
    const orr_spec *kind = orr_spec_get(entry, "kind");
    orr_level *unit = find_owner(self, level, &degradations, kind, target);
    if (!unit)
        return;
    if (orr_spec_get(unit->degradations, orr_spec_text(kind))) {
        ORR_FAIL(self->error, entry, "'%s' has '%s' twice; keep one", orr_spec_text(target),
                 orr_spec_text(kind));
        return;
    }
    if (!unit->degradations)
        unit->degradations = orr_spec_new();
    const orr_spec *definition = orr_spec_put(unit->degradations, orr_spec_text(kind),
                                              activate(self, unit, &degradations, orr_spec_text(kind)));
    give_rates(self, level, unit, entry, orr_spec_get(definition, "parameters"));
}

void orr_lower_degradations(orr_expansion *self, orr_level *level) {
    ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "degradation"))
        ORR_TREE_EACH(target, orr_spec_get(entry, "target"))
            lower_degradation(self, level, entry, target);
}

static void add_process(orr_expansion *self, orr_level *unit, const family *kind, const char *name,
                        const char *process_name) {
    g_autoptr(orr_spec) definition = activate(self, unit, kind, name);
    orr_spec *process =
        orr_spec_add(orr_spec_map(unit->spec, "processes"), process_name, "origin", kind->origin, NULL);
    ORR_SPEC_EACH(local, orr_spec_get(definition, "locals"))
        if (orr_tree_says(local, ""))
            orr_spec_set(orr_spec_map(process, "locals"), orr_spec_key(local), "0");
        else
            orr_tree_put_copy(orr_spec_map(process, "locals"), orr_spec_key(local), local);
    orr_spec *steps = orr_spec_list(process, "steps");
    ORR_SPEC_EACH(degradation, kind == &families[ORR_ACTION_TASK] ? unit->degradations : NULL)
        if (orr_tree_lists(orr_spec_get(degradation, "reset_by"), name))
            append_steps(steps, orr_spec_get(degradation, "reset"));
    append_steps(steps, orr_spec_get(definition, "steps"));
    if (++self->action_depth < ORR_MAX_NESTING)
        orr_lower_action_steps(self, unit, steps);
    else
        orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(definition),
                      "tasks call each other too deeply");
    self->action_depth--;
}

/* A task that takes no time may still be given a duration, as Homeostat's files do. */
static void pass_arguments(orr_expansion *self, orr_spec *spawn, const orr_spec *locals, const orr_spec *name,
                           const orr_spec *call) {
    const orr_spec *profile = orr_spec_get(call, "profile");
    ORR_SPEC_EACH(local, locals) {
        const char *key = orr_spec_key(local);
        const orr_spec *given = orr_spec_get(call, key);
        bool is_over = g_str_equal(key, "over");
        if (is_over && orr_tree_says(profile, "step"))
            orr_spec_set(orr_spec_map(spawn, "with"), key, "0");
        else if (given)
            orr_tree_put_copy(orr_spec_map(spawn, "with"), key, given);
        else if (orr_tree_says(local, "") || (is_over && profile && orr_tree_says(local, "0")))
            ORR_FAIL(self->error, name, "'%s' needs '%s' here", orr_spec_text(name), key);
    }
    if (orr_spec_get(call, "over") && (!orr_spec_get(locals, "over") || orr_tree_says(profile, "step")))
        ORR_FAIL(self->error, orr_spec_get(call, "over"), "'%s' takes no time here; remove 'over'",
                 orr_spec_text(name));
    if (orr_spec_get(call, "magnitude") && !orr_spec_get(locals, "magnitude"))
        ORR_FAIL(self->error, orr_spec_get(call, "magnitude"), "'%s' has no magnitude", orr_spec_text(name));
}

/* Of a unit or a tag that `level` is known to see. */
static char *full_name_of(const orr_expansion *self, const orr_level *level, const char *target) {
    const orr_level *unit = orr_level_find(self->level_by_path, level, target);
    const orr_declared_name *tag = orr_level_find(self->declared, level, target);
    return unit ? g_strdup(unit->path)
                : orr_level_full_name(tag->level, orr_spec_key(tag->node) ?: orr_tree_text(tag->node, "id"));
}

void orr_action_start(orr_expansion *self, orr_level *level, orr_spec *steps, orr_action_kind action,
                      const orr_spec *name, const orr_spec *target, const orr_spec *call) {
    enum { CALL_WEIGHT = 20 };
    const family *kind = &families[action];
    orr_level *unit = find_owner(self, level, kind, name, target);
    if (!orr_expansion_charge(self, CALL_WEIGHT + orr_tree_weight(call), name) || !unit)
        return;
    const orr_spec *definition = orr_level_definition(unit, kind->section, orr_spec_text(name));
    if (!orr_wire_check_steps(self, unit, definition, NULL, name))
        return;
    g_autofree char *process = g_strconcat(kind->word, ".", orr_spec_text(name), NULL);
    g_autofree char *full_name = orr_level_full_name(unit, process);
    if (!orr_spec_get(orr_spec_get(unit->spec, "processes"), process))
        add_process(self, unit, kind, orr_spec_text(name), process);
    /* An action takes two positions among the steps, by which streams and saved waits are known. */
    orr_spec *block = orr_spec_list(orr_spec_add(steps, NULL, "if", "1", NULL), "then");
    orr_spec *spawn = orr_spec_add(orr_plan_step(block), "spawn", "process", full_name, NULL);
    pass_arguments(self, spawn, orr_spec_get(definition, "locals"), name, call);
    g_autofree char *logged = full_name_of(self, level, orr_spec_text(target));
    orr_spec *event = orr_spec_add(spawn, "event", "kind", kind->origin, "target", logged, "text",
                                   orr_spec_text(name), "lasts", kind->lasts, NULL);
    orr_tree_put_copy(event, "id", orr_spec_get(call, "id"));
    if (!orr_has_draw(orr_tree_text(call, "duration") ?: ""))
        orr_tree_put_copy(event, "duration", orr_spec_get(call, "duration"));
}

/* The caller then waits for no time, so that it goes on after the action has begun. */
static void lower_step(orr_expansion *self, orr_level *level, orr_spec *step, orr_action_kind action) {
    const orr_key *key = orr_key_find(orr_action_step_keys(), families[action].word);
    g_autoptr(orr_spec) written = orr_spec_take(step, key->name);
    g_autoptr(orr_spec) call = orr_check_value(written, key, self->error);
    orr_spec_set(step, "if", "1");
    orr_spec *steps = orr_spec_list(step, "then");
    ORR_TREE_EACH(target, orr_spec_get(call, "target"))
        orr_action_start(self, level, steps, action, orr_spec_get(call, "name"), target, call);
    orr_spec_set(orr_plan_step(steps), "wait", "0");
}

void orr_lower_action_steps(orr_expansion *self, orr_level *level, orr_spec *node) {
    ORR_SPEC_EACH(child, node) {
        bool is_step = orr_tree_is(node, ORR_SPEC_LIST);
        if (is_step && orr_spec_get(child, "fault"))
            lower_step(self, level, child, ORR_ACTION_FAULT);
        else if (is_step && orr_spec_get(child, "task"))
            lower_step(self, level, child, ORR_ACTION_TASK);
        else
            orr_lower_action_steps(self, level, child);
    }
}
