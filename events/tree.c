/* The tree of environments on one timeline. */
#include "events/kernel.h"

#define NODE(index) (&line->nodes.at[index])

orr_env *orr_timeline_env(orr_timeline *line, uint32_t index) {
    if (!index)
        return &line->root;
    if (ORR_UNLIKELY(index >= line->handles.length))
        orr_array_resize(&line->handles, index + 1);
    orr_env **handle = &line->handles.at[index];
    if (ORR_UNLIKELY(!*handle))
        *handle = g_memdup2(&(orr_env){line, index}, sizeof(orr_env));
    return *handle;
}

static orr_env *child_or_none(orr_timeline *line, uint32_t index) {
    return index ? orr_timeline_env(line, index) : NULL;
}

bool orr_env_is_usable(orr_env *env) {
    orr_timeline *line = env->line;
    if (NODE(env->index)->removed)
        FAIL(STALE, "the environment '%s' has been removed", orr_env_name(env));
    return !NODE(env->index)->removed && MAY_CHANGE;
}

const char *orr_env_name(const orr_env *env) {
    return orr_name_of(env->line, ORR_NAME_ENV, env->index);
}

orr_env *orr_env_root(const orr_env *env) {
    return &env->line->root;
}

orr_env *orr_env_parent(const orr_env *env) {
    return env->index ? orr_timeline_env(env->line, env->line->nodes.at[env->index].parent) : NULL;
}

orr_env *orr_env_first_child(const orr_env *env) {
    return child_or_none(env->line, env->line->nodes.at[env->index].first_child);
}

orr_env *orr_env_next_sibling(const orr_env *env) {
    return child_or_none(env->line, env->line->nodes.at[env->index].next);
}

orr_env *orr_env_child(const orr_env *env, const char *name) {
    return child_or_none(env->line, orr_name_find_own(env->line, env->index, ORR_NAME_ENV, name));
}

void orr_branch_attach(orr_timeline *line, uint32_t index) {
    orr_branch *parent = NODE(NODE(index)->parent);
    NODE(index)->previous = parent->last_child;
    *(parent->last_child ? &NODE(parent->last_child)->next : &parent->first_child) = index;
    parent->last_child = index;
}

orr_env *orr_env_add_child(orr_env *env, const char *name) {
    orr_timeline *line = env->line;
    uint32_t index = line->nodes.length;
    if (!orr_env_is_usable(env) || !orr_name_add(line, env->index, ORR_NAME_ENV, name, index))
        return env;
    *orr_array_push(&line->nodes) = (orr_branch){.parent = env->index};
    orr_branch_attach(line, index);
    return orr_timeline_env(line, index);
}

/* The events that would end them have gone. */
static void stop_ramps(orr_timeline *line, uint32_t env) {
    const struct orr_names *names = line->names;
    uint32_t number = env < names->last_of_env.length ? names->last_of_env.at[env].number : 0;
    for (; number; number = names->entries.at[number - 1].sibling) {
        const orr_name *name = &names->entries.at[number - 1];
        if (name->class == ORR_NAME_CELL && orr_incline_of(&line->inclines, name->index))
            orr_cell_level_off(line, name->index);
    }
}

/* The depth of this recursion is bounded by the length of a full name. */
static void remove_node(orr_timeline *line, uint32_t index) {
    while (NODE(index)->first_child)
        remove_node(line, NODE(index)->first_child);
    for (uint32_t kind = NODE(index)->first_kind; kind; kind = line->kinds.at[kind].sibling) {
        for (uint32_t task = line->kinds.at[kind].first, next = 0; task; task = next) {
            next = TASK(task)->next;
            orr_task_kill(line, task);
        }
    }
    stop_ramps(line, index);
    if (line->hooks && line->hooks->removed)
        line->hooks->removed(line, index);
    orr_names_forget(line, index);
    orr_branch *node = NODE(index), *parent = NODE(node->parent);
    *(node->previous ? &NODE(node->previous)->next : &parent->first_child) = node->next;
    *(node->next ? &NODE(node->next)->previous : &parent->last_child) = node->previous;
    *node = (orr_branch){.parent = node->parent, .removed = true};
}

void orr_env_remove_child(orr_env *child) {
    orr_timeline *line = child->line;
    if (!child->index)
        return FAIL(MISUSE, "a root is not a child; free it with orr_env_free()");
    if (!orr_env_is_usable(child))
        return;
    orr_timeline_hold(line);
    remove_node(line, child->index);
    orr_timeline_flush(line);
}
