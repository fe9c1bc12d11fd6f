/* The tree of environments on one timeline. */
#include "events/internal.h"

#define NODE(index) (&timeline->nodes.at[index])

orr_env *orr_timeline_env(orr_timeline *timeline, uint32_t index) {
    if (!index)
        return &timeline->root;
    if (ORR_UNLIKELY(index >= timeline->handles.length))
        orr_array_resize(&timeline->handles, index + 1);
    orr_env **handle = &timeline->handles.at[index];
    if (ORR_UNLIKELY(!*handle))
        *handle = g_memdup2(&(orr_env){timeline, index}, sizeof(orr_env));
    return *handle;
}

static orr_env *child_or_none(orr_timeline *timeline, uint32_t index) {
    return index ? orr_timeline_env(timeline, index) : NULL;
}

bool orr_env_is_usable(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    if (NODE(env->index)->removed)
        FAIL(STALE, "the environment '%s' has been removed", orr_env_name(env));
    return !NODE(env->index)->removed && MAY_CHANGE;
}

const char *orr_env_name(const orr_env *env) {
    return orr_name_of(env->timeline, ORR_NAME_ENV, env->index);
}

orr_env *orr_env_root(const orr_env *env) {
    return &env->timeline->root;
}

orr_env *orr_env_parent(const orr_env *env) {
    return env->index ? orr_timeline_env(env->timeline, env->timeline->nodes.at[env->index].parent) : NULL;
}

orr_env *orr_env_first_child(const orr_env *env) {
    return child_or_none(env->timeline, env->timeline->nodes.at[env->index].first_child);
}

orr_env *orr_env_next_sibling(const orr_env *env) {
    return child_or_none(env->timeline, env->timeline->nodes.at[env->index].next);
}

orr_env *orr_env_child(const orr_env *env, const char *name) {
    return child_or_none(env->timeline, orr_name_find_own(env->timeline, env->index, ORR_NAME_ENV, name));
}

void orr_branch_attach(orr_timeline *timeline, uint32_t index) {
    orr_branch *parent = NODE(NODE(index)->parent);
    NODE(index)->previous = parent->last_child;
    *(parent->last_child ? &NODE(parent->last_child)->next : &parent->first_child) = index;
    parent->last_child = index;
}

orr_env *orr_env_add_child(orr_env *env, const char *name) {
    orr_timeline *timeline = env->timeline;
    uint32_t index = timeline->nodes.length;
    if (!orr_env_is_usable(env) || !orr_name_add(timeline, env->index, ORR_NAME_ENV, name, index))
        return env;
    *orr_array_push(&timeline->nodes) = (orr_branch){.parent = env->index};
    orr_branch_attach(timeline, index);
    return orr_timeline_env(timeline, index);
}

/* The events that would end them have gone. */
static void stop_ramps(orr_timeline *timeline, uint32_t env) {
    const struct orr_names *names = timeline->names;
    uint32_t number = env < names->last_of_env.length ? names->last_of_env.at[env].number : 0;
    for (; number; number = names->entries.at[number - 1].sibling) {
        const orr_name *name = &names->entries.at[number - 1];
        if (name->class == ORR_NAME_CELL && orr_ramp_of(&timeline->ramps, name->index))
            orr_cell_level_off(timeline, name->index);
    }
}

/* The depth of this recursion is bounded by the length of a full name. */
static void remove_node(orr_timeline *timeline, uint32_t index) {
    while (NODE(index)->first_child)
        remove_node(timeline, NODE(index)->first_child);
    for (uint32_t kind = NODE(index)->first_kind; kind; kind = timeline->kinds.at[kind].sibling) {
        for (uint32_t task = timeline->kinds.at[kind].first, next = 0; task; task = next) {
            next = TASK(task)->next;
            orr_task_kill(timeline, task);
        }
    }
    stop_ramps(timeline, index);
    if (timeline->hooks && timeline->hooks->removed)
        timeline->hooks->removed(timeline, index);
    orr_names_forget(timeline, index);
    orr_branch *node = NODE(index), *parent = NODE(node->parent);
    *(node->previous ? &NODE(node->previous)->next : &parent->first_child) = node->next;
    *(node->next ? &NODE(node->next)->previous : &parent->last_child) = node->previous;
    *node = (orr_branch){.parent = node->parent, .removed = true};
}

void orr_env_remove_child(orr_env *child) {
    orr_timeline *timeline = child->timeline;
    if (!child->index)
        return FAIL(MISUSE, "a root is not a child; free it with orr_env_free()");
    if (!orr_env_is_usable(child))
        return;
    orr_timeline_hold(timeline);
    remove_node(timeline, child->index);
    orr_timeline_flush(timeline);
}
