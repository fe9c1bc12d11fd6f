/* Visiting and copying parts of the graph. */
#include "core/ir/ir.h"
#include <stdlib.h>

static int compare_refs(const void *a, const void *b) {
    orr_ref x = *(const orr_ref *)a, y = *(const orr_ref *)b;
    return (x > y) - (x < y);
}

static void add_unseen(GArray *reached, GHashTable *seen, const orr_ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (refs[i] != ORR_NO_REF && g_hash_table_add(seen, GUINT_TO_POINTER(refs[i])))
            g_array_append_val(reached, refs[i]);
}

GArray *orr_ir_reach(const orr_ir *ir, const orr_ref *roots, size_t count) {
    GArray *reached = g_array_sized_new(false, false, sizeof(orr_ref), 8);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_unseen(reached, seen, roots, count);
    for (unsigned i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(ir, g_array_index(reached, orr_ref, i));
        add_unseen(reached, seen, node->arg, node->arity);
    }
    g_array_sort(reached, compare_refs);
    return reached;
}

GArray *orr_ir_find(const orr_ir *ir, const orr_ref *roots, size_t count, orr_op op) {
    GArray *reached = orr_ir_reach(ir, roots, count);
    unsigned kept = 0;
    for (unsigned i = 0; i < reached->len; i++)
        if (orr_ir_node(ir, g_array_index(reached, orr_ref, i))->op == op)
            g_array_index(reached, orr_ref, kept++) = g_array_index(reached, orr_ref, i);
    return g_array_set_size(reached, kept);
}

uint32_t orr_ir_position(const GArray *reached, orr_ref ref) {
    const orr_ref *refs = (const orr_ref *)(void *)reached->data;
    const orr_ref *found = bsearch(&ref, refs, reached->len, sizeof ref, compare_refs);
    g_assert(found);
    return (uint32_t)(found - refs);
}

void orr_ir_fold(const orr_ir *ir, const orr_ref *roots, size_t count, orr_ir_folder fold, void *data,
                 orr_ref *results) {
    g_autoptr(GArray) reached = orr_ir_reach(ir, roots, count);
    g_autoptr(GArray) args = g_array_sized_new(false, false, sizeof(orr_ref), 4);
    g_autofree orr_ref *folded = g_new(orr_ref, reached->len);
    for (unsigned i = 0; i < reached->len; i++) {
        orr_ref ref = g_array_index(reached, orr_ref, i);
        const orr_node *node = orr_ir_node(ir, ref);
        g_array_set_size(args, node->arity);
        for (uint32_t k = 0; k < node->arity; k++)
            g_array_index(args, orr_ref, k) = folded[orr_ir_position(reached, node->arg[k])];
        folded[i] = fold(data, ref, (const orr_ref *)(void *)args->data);
    }
    for (size_t i = 0; i < count; i++)
        results[i] = roots[i] == ORR_NO_REF ? ORR_NO_REF : folded[orr_ir_position(reached, roots[i])];
}

typedef struct {
    orr_ir *to;
    const orr_ir *from;
    orr_ir_mapper map;
    void *data;
} import;

static orr_ref import_node(void *data, orr_ref ref, const orr_ref *args) {
    const import *self = data;
    const orr_node *node = orr_ir_node(self->from, ref);
    orr_ref replacement = self->map ? self->map(self->data, node, args) : ORR_NO_REF;
    return replacement == ORR_NO_REF ? orr_ir_rebuild(self->to, node, args) : replacement;
}

void orr_ir_import(orr_ir *to, const orr_ir *from, const orr_ref *roots, size_t count, orr_ir_mapper map,
                   void *data, orr_ref *results) {
    orr_ir_fold(from, roots, count, import_node, &(import){to, from, map, data}, results);
}
