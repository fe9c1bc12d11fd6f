/* An index finds the entry whose turn comes first among those with keys in a range, in logarithmic time. It
 * is a treap (Seidel and Aragon, 1996) by key and then turn, in which each entry knows the first of its
 * subtree. */
#include "events/internal.h"

uint32_t orr_index_new(orr_timeline *timeline, const orr_gate *gate, uint32_t next) {
    uint32_t index = timeline->free_index ?: MAX(timeline->indexes.length, 1);
    if (!timeline->free_index)
        orr_array_resize(&timeline->indexes, index + 1);
    timeline->free_index = INDEX(index)->next;
    *INDEX(index) = (orr_index){.gate = gate, .next = next};
    return index;
}

void orr_index_free(orr_timeline *timeline, uint32_t index) {
    *INDEX(index) = (orr_index){.next = timeline->free_index};
    timeline->free_index = index;
}

/* No entry comes last. */
static inline bool goes_before(const orr_index_entry *all, uint32_t a, uint32_t b) {
    if (!a || !b)
        return a;
    if (all[a].priority != all[b].priority)
        return all[a].priority > all[b].priority;
    return all[a].order != all[b].order ? all[a].order < all[b].order : a < b;
}

/* The side of `of` on which `entry` belongs. A key that is NaN is above all others. */
static inline int side_for(const orr_index_entry *all, uint32_t entry, uint32_t of) {
    double a = all[entry].key, b = all[of].key;
    if (a < b || a > b)
        return a > b;
    return isnan(a) != isnan(b) ? isnan(a) != 0 : goes_before(all, of, entry);
}

static inline uint64_t height_of(uint32_t entry) {
    return orr_random_scramble(1, entry);
}

static uint32_t sum_up(orr_index_entry *all, uint32_t at) {
    orr_index_entry *self = &all[at];
    self->first = at;
    self->size = 1;
    for (int side = 0; side < 2; side++) {
        const orr_index_entry *child = &all[self->children[side]];
        self->size += child->size;
        self->first = goes_before(all, child->first, self->first) ? child->first : self->first;
    }
    return at;
}

/* These three give the new root of a subtree. */

static uint32_t insert(orr_index_entry *all, uint32_t root, uint32_t entry) {
    if (!root)
        return sum_up(all, entry);
    int side = side_for(all, entry, root);
    uint32_t child = all[root].children[side] = insert(all, all[root].children[side], entry);
    if (child != entry || height_of(entry) < height_of(root)) {
        all[root].size++;
        all[root].first = goes_before(all, entry, all[root].first) ? entry : all[root].first;
        return root;
    }
    all[root].children[side] = all[entry].children[!side];
    all[entry].children[!side] = sum_up(all, root);
    return sum_up(all, entry);
}

static uint32_t merge(orr_index_entry *all, uint32_t low, uint32_t high) {
    if (!low || !high)
        return low | high;
    if (height_of(low) > height_of(high)) {
        all[low].children[1] = merge(all, all[low].children[1], high);
        return sum_up(all, low);
    }
    all[high].children[0] = merge(all, low, all[high].children[0]);
    return sum_up(all, high);
}

static uint32_t erase(orr_index_entry *all, uint32_t root, uint32_t entry) {
    if (root == entry)
        return merge(all, all[root].children[0], all[root].children[1]);
    int side = side_for(all, entry, root);
    all[root].children[side] = erase(all, all[root].children[side], entry);
    all[root].size--;
    return all[root].first == entry ? sum_up(all, root) : root;
}

uint32_t orr_index_add(orr_timeline *timeline, uint32_t index, orr_index_entry entry) {
    uint32_t number = timeline->free_entry ?: MAX(timeline->entries.length, 1);
    if (!timeline->free_entry) {
        if (!orr_array_may_grow(&timeline->entries))
            FAIL(LIMIT, "%u items and waits are open; does a store or a queue grow without bound?", number);
        orr_array_resize(&timeline->entries, number + 1);
    }
    timeline->free_entry = ENTRY(number)->sibling;
    entry.index = index;
    *ENTRY(number) = entry;
    INDEX(index)->root = insert(timeline->entries.at, INDEX(index)->root, number);
    return number;
}

uint32_t orr_index_remove(orr_timeline *timeline, uint32_t entry) {
    orr_index *index = INDEX(ENTRY(entry)->index);
    uint32_t sibling = ENTRY(entry)->sibling;
    index->root = erase(timeline->entries.at, index->root, entry);
    *ENTRY(entry) = (orr_index_entry){.sibling = timeline->free_entry};
    timeline->free_entry = entry;
    return sibling;
}

void orr_claim_set_entries(orr_timeline *timeline, uint32_t claim, uint32_t first) {
    if (claim >= timeline->claim_entries.length)
        orr_array_resize(&timeline->claim_entries, timeline->claims.length);
    timeline->claim_entries.at[claim] = first;
}

/* Searching. */

typedef enum { MEETS_NONE, MEETS_SOME, MEETS_ALL } overlap;

/* How the keys from `low` to `high` meet a query's bounds. */
static inline overlap overlap_of(const orr_query *query, double low, double high) {
    overlap least = MEETS_ALL;
    for (const orr_key_bound *bound = query->bounds; bound < query->bounds + query->count; bound++) {
        unsigned spanned = 2 * orr_relation(high, bound->value) - orr_relation(low, bound->value);
        if (!(spanned & bound->relations))
            return MEETS_NONE;
        least = spanned & ~bound->relations ? MEETS_SOME : least;
    }
    return least;
}

/* The keys of the subtree lie from `low` to `high`. */
static uint32_t search(orr_timeline *timeline, uint32_t root, double low, double high, const orr_query *query,
                       uint32_t best) {
    const orr_index_entry *all = timeline->entries.at, *self = &all[root];
    overlap meets = goes_before(all, self->first, best) ? overlap_of(query, low, high) : MEETS_NONE;
    if (meets == MEETS_NONE)
        return best;
    if (meets == MEETS_ALL && !query->accepts)
        return self->first;
    const double ends[] = {low, self->key, high};
    int side =
        self->children[0] && goes_before(all, all[self->children[1]].first, all[self->children[0]].first);
    best = search(timeline, self->children[side], ends[side], ends[side + 1], query, best);
    if (goes_before(all, root, best) && overlap_of(query, self->key, self->key) &&
        (!query->accepts || query->accepts(timeline, self->owner, query->data)))
        best = root;
    return search(timeline, self->children[!side], ends[!side], ends[!side + 1], query, best);
}

uint32_t orr_index_first(orr_timeline *timeline, uint32_t index, const orr_query *query, uint32_t best) {
    return INDEX(index)->root ? search(timeline, INDEX(index)->root, -INFINITY, NAN, query, best) : best;
}

static uint32_t count(const orr_index_entry *all, uint32_t root, double low, double high,
                      const orr_query *query) {
    overlap meets = root ? overlap_of(query, low, high) : MEETS_NONE;
    if (meets != MEETS_SOME)
        return meets == MEETS_ALL ? all[root].size : 0;
    double key = all[root].key;
    return count(all, all[root].children[0], low, key, query) + (overlap_of(query, key, key) == MEETS_ALL) +
           count(all, all[root].children[1], key, high, query);
}

uint32_t orr_index_count(const orr_timeline *timeline, uint32_t index, const orr_query *query) {
    return count(timeline->entries.at, INDEX(index)->root, -INFINITY, NAN, query);
}
