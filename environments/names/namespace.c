#include "environments/names/namespace.h"

#include <orrery/limits.h>

char *orr_namespace_join(const orr_namespace *space, const char *name) {
    return g_strconcat(space->path, *space->path ? "." : "", name, NULL);
}

static void *find_other(GHashTable *table, const orr_namespace **space, const char *name,
                        const void *skipped) {
    for (; name && *space; *space = (*space)->parent) {
        g_autofree char *joined = *(*space)->path ? orr_namespace_join(*space, name) : NULL;
        void *found = g_hash_table_lookup(table, joined ? joined : name);
        if (found && found != skipped)
            return found;
    }
    return NULL;
}

void *orr_namespace_find(GHashTable *table, const orr_namespace **space, const char *name) {
    return find_other(table, space, name, NULL);
}

/* The binding that an alias names, which is never the alias itself: `x: x` means the x further out. */
static const orr_name_binding *follow(GHashTable *bindings, const orr_name_binding *alias) {
    return find_other(bindings, &(const orr_namespace *){alias->space}, orr_spec_text(alias->alias), alias);
}

const orr_name_binding *orr_namespace_resolve(GHashTable *bindings, const orr_namespace **space,
                                              const char **name) {
    const orr_name_binding *found = orr_namespace_find(bindings, &(const orr_namespace *){*space}, *name);
    for (unsigned hops = 1; found && found->alias; hops++) {
        *space = found->space;
        *name = orr_spec_text(found->alias);
        found = hops < ORR_MAX_NESTING ? follow(bindings, found) : NULL;
    }
    return found;
}

const orr_name_binding *
orr_namespace_find_alias(GHashTable *bindings, const orr_namespace *space, const char *name,
                         bool (*test)(const orr_name_binding *alias, const void *data), const void *data) {
    const orr_name_binding *found = orr_namespace_find(bindings, &space, name);
    for (unsigned hops = 1; found && found->alias && hops < ORR_MAX_NESTING; hops++) {
        if (test(found, data))
            return found;
        found = follow(bindings, found);
    }
    return NULL;
}
