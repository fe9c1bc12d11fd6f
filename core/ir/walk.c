/* Visiting and copying parts of the graph. */
#include "core/ir/ir.h"
#include "core/state.h"

enum { WORD_BITS = 64 };

/* The references that are still to be visited, greatest first. */
typedef ORR_ARRAY(orr_ref) heap;
typedef heap ref_list;

static void push_all(heap *pending, const orr_ref *refs, size_t count) {
    orr_array_reserve(pending, pending->length + count + 16);
    for (size_t i = 0; i < count; i++) {
        if (refs[i] == ORR_NO_REF)
            continue;
        uint32_t at = pending->length++;
        for (; at && pending->at[(at - 1) / 2] < refs[i]; at = (at - 1) / 2)
            pending->at[at] = pending->at[(at - 1) / 2];
        pending->at[at] = refs[i];
    }
}

static orr_ref pop(heap *pending) {
    orr_ref *refs = pending->at, top = refs[0], last = refs[--pending->length];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < pending->length; at = child) {
        child += refs[child + 1] > refs[child];
        if (refs[child] <= last)
            break;
        refs[at] = refs[child];
    }
    refs[at] = last;
    return top;
}

/* Operands come before their node, so on the way down all the repeats of a reference come together. */
static void descend_by_heap(const orr_ir *ir, const orr_ref *roots, size_t count, ref_list *descending) {
    heap pending = {0};
    push_all(&pending, roots, count);
    for (orr_ref last = ORR_NO_REF; pending.length;) {
        orr_ref ref = pop(&pending);
        if (ref == last)
            continue;
        *orr_array_push(descending) = last = ref;
        const orr_node *node = orr_ir_node(ir, ref);
        push_all(&pending, node->arg, node->arity);
    }
    g_free(pending.at);
}

static void mark_all(uint64_t *marks, const orr_ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (refs[i] != ORR_NO_REF)
            marks[refs[i] / WORD_BITS] |= (uint64_t)1 << refs[i] % WORD_BITS;
}

static void descend_by_marks(const orr_ir *ir, const orr_ref *roots, size_t count, ref_list *descending) {
    uint32_t words = orr_ir_length(ir) / WORD_BITS + 1;
    g_autofree uint64_t *marks = g_new0(uint64_t, words);
    mark_all(marks, roots, count);
    for (uint32_t word = words; word-- > 0;) {
        while (marks[word]) {
            uint32_t bit = WORD_BITS - 1 - (uint32_t)__builtin_clzll(marks[word]);
            marks[word] ^= (uint64_t)1 << bit;
            const orr_node *node = orr_ir_node(ir, *orr_array_push(descending) = word * WORD_BITS + bit);
            mark_all(marks, node->arg, node->arity);
        }
    }
}

GArray *orr_ir_reach(const orr_ir *ir, const orr_ref *roots, size_t count) {
    enum { WORDS_PER_ROOT = 8 }; /* A sweep over this many marks costs about as much as a turn of the heap. */
    ref_list descending = {0};
    orr_array_reserve(&descending, 16);
    bool is_dense = count * WORDS_PER_ROOT * WORD_BITS >= orr_ir_length(ir);
    (is_dense ? descend_by_marks : descend_by_heap)(ir, roots, count, &descending);
    GArray *reached = g_array_sized_new(false, false, sizeof(orr_ref), descending.length);
    g_array_set_size(reached, descending.length);
    for (uint32_t i = 0; i < descending.length; i++)
        g_array_index(reached, orr_ref, i) = descending.at[descending.length - 1 - i];
    g_free(descending.at);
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
    /* References ascend, which bounds the position from both ends. Those of an array are mostly adjacent. */
    uint32_t last = reached->len - 1, position = last - MIN(last, refs[last] - ref);
    if (refs[position] == ref)
        return position;
    for (uint32_t left = MIN(last, ref - refs[0]) - position + 1; left > 1;
         left -= left / 2) /* bsearch() costs a call for each probe */
        position += refs[position + left / 2] <= ref ? left / 2 : 0;
    g_assert(refs[position] == ref);
    return position;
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
