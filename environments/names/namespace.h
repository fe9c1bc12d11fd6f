/* How a name is resolved in a tree of environments, both while a description is expanded and in its model. A
 * name is looked for in its own environment and then in each ancestor, and an alias leads on from where it is
 * declared. Every table here is keyed by full name. */
#pragma once

#include <orrery/spec.h>

typedef struct orr_namespace {
    const struct orr_namespace *parent;
    const char *path; /* its full name; "" for the root */
} orr_namespace;

/* What a name is declared as. It is a member of the record that its owner keeps of the name. */
typedef struct {
    const orr_namespace *space;
    const orr_spec *alias; /* the text of the name that it stands for; NULL if it is no alias */
} orr_name_binding;

/* The full name of `name` in a namespace. Free it with g_free(). */
char *orr_namespace_join(const orr_namespace *space, const char *name);
/* The nearest entry of any table for `name`, or NULL. It moves `*space` to where that was seen. */
void *orr_namespace_find(GHashTable *table, const orr_namespace **space, const char *name);

/* What `*name` stands for once every alias is followed; NULL if that is nothing, or if they go in a circle.
 * It moves `*space` and `*name` to the last alias's namespace and text. */
const orr_name_binding *orr_namespace_resolve(GHashTable *bindings, const orr_namespace **space,
                                              const char **name);
/* The first alias that passes a test on the way from `name` to what it stands for; or NULL. */
const orr_name_binding *
orr_namespace_find_alias(GHashTable *bindings, const orr_namespace *space, const char *name,
                         bool (*test)(const orr_name_binding *alias, const void *data), const void *data);
