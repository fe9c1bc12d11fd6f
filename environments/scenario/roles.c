/* The roles and loops of operators that have no label of their own, from how they are wired. */
#include "roles.h"

#include "expansion.h"

#include <string.h>

bool orr_is_observation(const orr_spec *block) {
    static const char *const kinds[] = {"lag",   "bias", "white_noise", "clip", "quantize",
                                        "delay", "gate", "sample_hold", NULL};
    return g_strv_contains(kinds, orr_tree_text(block, "op") ?: "");
}

/* What a port reads, if that is one declared name. */
static const orr_declared_name *input_of(const orr_expansion *self, orr_level *level, const orr_spec *block,
                                         const char *port) {
    const char *name = orr_tree_text(orr_spec_get(block, "inputs"), port);
    return orr_level_resolve(self, &level, &name);
}

/* The label that a name has, which for a driven port is in its unit; or NULL. */
static orr_spec *find_label(const orr_level *level, const char *name) {
    orr_spec *own = orr_spec_get(orr_spec_get(level->spec, "labels"), name);
    const orr_level *unit = own ? NULL : orr_level_child_in(level, name);
    return unit ? orr_spec_get(orr_spec_get(unit->spec, "labels"), strrchr(name, '.') + 1) : own;
}

/* Gives a label's key a value, unless it has one or the name is hidden. */
static void suggest(orr_level *level, const orr_spec *node, const char *key, const char *value) {
    const char *name = orr_spec_key(node) ?: orr_tree_text(node, "id");
    const orr_spec *public = orr_spec_get(level->spec, "public");
    if (!name || level->hidden || (public && !orr_tree_lists(public, name)))
        return;
    orr_spec *label = find_label(level, name) ?: orr_spec_map(orr_spec_map(level->spec, "labels"), name);
    if (!orr_spec_get(label, key) && !orr_tree_says(orr_spec_get(label, "hidden"), "true"))
        orr_spec_set(label, key, value);
}

static void join_loop(const orr_declared_name *signal, const char *role, const char *loop) {
    if (!signal)
        return;
    suggest(signal->level, signal->node, "loop", loop);
    if (role)
        suggest(signal->level, signal->node, "role", role);
}

static void label_loop(const orr_expansion *self, orr_level *level, orr_spec *pid) {
    static const char *const roles[][2] = {
        {"sp", "setpoint"}, {"rsp", "setpoint"}, {"mode", "mode"}, {"man_out", "manual_output"}};
    g_autofree char *loop = orr_level_full_name(level, orr_tree_text(pid, "id") ?: "");
    join_loop(&(orr_declared_name){.level = level, .node = pid}, "controller_output", loop);
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        const orr_declared_name *input = input_of(self, level, pid, roles[i][0]);
        /* In a cascade, the master's output stays in its own loop. */
        if (input && !orr_tree_says(orr_spec_get(input->node, "op"), "pid"))
            join_loop(input, roles[i][1], loop);
    }
    const orr_declared_name *signal = input_of(self, level, pid, "pv");
    for (unsigned hops = 0; signal && orr_is_observation(signal->node); hops++) {
        join_loop(signal, NULL, loop);
        signal = hops < ORR_MAX_NESTING ? input_of(self, signal->level, signal->node, "u") : NULL;
    }
    join_loop(signal, "true", loop);
}

static void label_internal_input(const orr_expansion *self, orr_level *level, orr_spec *block) {
    const orr_declared_name *input = orr_is_observation(block) ? input_of(self, level, block, "u") : NULL;
    if (input && orr_is_observation(input->node))
        suggest(input->level, input->node, "role", "internal");
}

static void label_operator(const orr_expansion *self, orr_level *level, orr_spec *block) {
    if (orr_is_observation(block))
        suggest(level, block, "role", "measured");
    else if (orr_tree_says(orr_spec_get(block, "op"), "pid") &&
             !orr_spec_get(find_label(level, orr_tree_text(block, "id") ?: ""), "loop"))
        label_loop(self, level, block);
}

static void each_operator(const orr_expansion *self,
                          void (*pass)(const orr_expansion *, orr_level *, orr_spec *)) {
    for (unsigned i = 0; i < self->levels->len; i++) {
        orr_level *level = self->levels->pdata[i];
        ORR_SPEC_EACH(block, orr_spec_get(level->spec, "operators"))
            pass(self, level, block);
    }
}

void orr_label_roles(const orr_expansion *self) {
    each_operator(self, label_internal_input);
    each_operator(self, label_operator);
}
