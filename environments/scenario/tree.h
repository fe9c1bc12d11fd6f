/* Small operations on descriptions, shared by the files of this folder. */
#pragma once

#include <orrery/limits.h>
#include <orrery/spec.h>

#define ORR_FAIL(error, node, ...) orr_error_add(error, ORR_ERROR_SCENARIO, orr_spec_place(node), __VA_ARGS__)

/* Each item of a list, or the node itself if it is not one. */
#define ORR_TREE_EACH(item, node)                                                                            \
    for (const orr_spec *item = orr_tree_is(node, ORR_SPEC_LIST) ? orr_spec_item(node, 0) : (node); item;    \
         item = item == (node) ? NULL : orr_spec_next(item))

static inline bool orr_tree_is(const orr_spec *node, orr_spec_kind kind) {
    return node && orr_spec_kind_of(node) == kind;
}

/* The text under `key`, or NULL. */
static inline const char *orr_tree_text(const orr_spec *map, const char *key) {
    return orr_spec_text(orr_spec_get(map, key));
}

static inline bool orr_tree_says(const orr_spec *node, const char *text) {
    return g_strcmp0(orr_spec_text(node), text) == 0;
}

/* Whether `text` is the node or one of its items. */
bool orr_tree_lists(const orr_spec *node, const char *text);

/* Gives `node` the place of `written`, and returns it. */
orr_spec *orr_tree_at(orr_spec *node, const orr_spec *written);
/* An empty map or list like `container`, at its place. */
orr_spec *orr_tree_like(const orr_spec *container);
/* Puts a copy of `node`, if there is one, as orr_spec_put() does. */
orr_spec *orr_tree_put_copy(orr_spec *parent, const char *key, const orr_spec *node);
orr_spec *orr_tree_printf(orr_spec *parent, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* orr_spec_put() for an operator, where `key` may also be an item of a list that it has: "weights[1]". */
orr_spec *orr_tree_put_parameter(orr_spec *block, const char *key, orr_spec *value);
void orr_tree_remove(orr_spec *map, const char *key);
void orr_tree_clear(orr_spec *container);

/* The nodes of a tree, with long text and columns counting as several: what ORR_MAX_SPEC_NODES limits. */
size_t orr_tree_weight(const orr_spec *node);
/* What is read is copied this often before expansion asks about memory again. */
enum { ORR_READ_COPIES = 3 };
/* Adds to a count of nodes: false, with a problem, if memory would not hold `copies` more of each. */
bool orr_tree_grow(size_t *count, size_t more, double copies, orr_place place, GError **error);

/* Lays one key of an environment over `environment`. Named entries replace those of the same name, list items
 * change the one with their `id` or are appended, and children are merged in turn. With `clashes`, replacing
 * anything by something different is an error. */
void orr_tree_merge_key(orr_spec *environment, const orr_spec *section, GError **clashes);
void orr_tree_merge(orr_spec *environment, const orr_spec *from, GError **clashes);
/* Turns Homeostat's `custom` and `lanes` into `operators` and `runs`. */
void orr_tree_respell(orr_spec *spec, GError **error);

/* "a, b, c", or "none". Use g_free(). */
char *orr_tree_keys(const orr_spec *map);
void orr_tree_offer_keys(orr_nearest *nearest, const orr_spec *map);
/* Adds a problem that ends with the nearest name, if one was found. Returns false. */
bool orr_tree_unknown(GError **error, orr_place place, const orr_nearest *nearest, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
