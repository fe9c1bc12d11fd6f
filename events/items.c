/* How a store keeps its items, which are known by their offsets in `items`. A plain queue or stack has them
 * oldest first. A priority store has a heap, and so has any store while it has indexes, since a heap can give
 * up an item from anywhere. */
#include "events/internal.h"

static bool ranks_before(const orr_store_state *store, size_t a, size_t b) {
    const double *first = store->items.at + a + store->fields, *second = store->items.at + b + store->fields;
    return first[ITEM_PRIORITY] > second[ITEM_PRIORITY] ||
           (first[ITEM_PRIORITY] == second[ITEM_PRIORITY] && first[ITEM_ORDER] < second[ITEM_ORDER]);
}

bool orr_item_precedes(const orr_store_state *store, size_t a, size_t b) {
    return orr_store_has_heap(store) ? ranks_before(store, a, b) : store->order == ORR_FIFO ? a < b : a > b;
}

static uint32_t entries_of(const orr_store_state *store, size_t at) {
    return (uint32_t)store->items.at[at + store->fields + ITEM_ENTRIES];
}

static void note_offset(orr_timeline *timeline, const orr_store_state *store, size_t at) {
    for (uint32_t entry = entries_of(store, at); entry; entry = ENTRY(entry)->sibling)
        ENTRY(entry)->owner = (uint32_t)at;
}

static void swap_items(orr_timeline *timeline, orr_store_state *store, size_t a, size_t b) {
    for (double *items = store->items.at, *end = items + store->width; items < end; items++) {
        double kept = items[a];
        items[a] = items[b];
        items[b] = kept;
    }
    if (store->item_indexes) {
        note_offset(timeline, store, a);
        note_offset(timeline, store, b);
    }
}

static void restore_heap(orr_timeline *timeline, orr_store_state *store, size_t at) {
    size_t width = store->width, length = store->items.length;
    for (size_t parent = 0; at && ranks_before(store, at, parent = (at / width - 1) / 2 * width); at = parent)
        swap_items(timeline, store, at, parent);
    for (size_t child = 0; (child = 2 * at + width) < length; at = child) {
        if (child + width < length && ranks_before(store, child + width, child))
            child += width;
        if (!ranks_before(store, child, at))
            break;
        swap_items(timeline, store, at, child);
    }
}

/* Gives an item that has just come its place in the order of leaving. */
static void stamp(orr_store_state *store, double *item, double priority, uint64_t arrival) {
    item[store->fields + ITEM_ORDER] = (double)arrival;
    item[store->fields + ITEM_PRIORITY] = store->order == ORR_BY_PRIORITY ? priority
                                          : store->order == ORR_LIFO      ? (double)arrival
                                                                          : 0;
}

void orr_items_heap_last(orr_timeline *timeline, uint32_t id, double priority) {
    orr_store_state *store = STORE(id);
    size_t at = store->items.length - store->width;
    stamp(store, store->items.at + at, priority, store->arrivals++);
    if (store->item_indexes)
        orr_item_index(timeline, id, at);
    restore_heap(timeline, store, at);
}

/* Items that lie in the order of leaving are a heap already. */
void orr_items_widen(orr_store_state *store) {
    size_t count = (store->items.length - store->first) / store->width, width = store->fields + ITEM_EXTRAS;
    double *items = g_new0(double, count *width);
    for (size_t i = 0; i < count; i++) {
        double *item = items + (store->order == ORR_LIFO ? count - 1 - i : i) * width;
        memcpy(item, store->items.at + store->first + i * store->width, store->width * sizeof *item);
        if (!orr_store_has_heap(store))
            stamp(store, item, 0, store->arrivals++);
    }
    g_free(store->items.at);
    store->items.at = items;
    store->items.length = store->items.capacity = (uint32_t)(count * width);
    store->width = (uint32_t)width;
    store->first = 0;
}

/* A gap is closed from the side at which the search began, so it costs no more than the search did. */
void orr_items_remove(orr_timeline *timeline, uint32_t id, size_t at) {
    orr_store_state *store = STORE(id);
    double *items = store->items.at;
    if (store->order == ORR_FIFO && !orr_store_has_heap(store)) {
        memmove(items + store->first + store->width, items + store->first,
                (at - store->first) * sizeof *items);
        store->first += store->width;
        return;
    }
    size_t last = store->items.length -= store->width;
    if (!orr_store_has_heap(store)) {
        memmove(items + at, items + at + store->width, (last - at) * sizeof *items);
    } else if (at < last) {
        swap_items(timeline, store, at, last);
        restore_heap(timeline, store, at);
    }
    if (store->item_indexes)
        orr_item_unindex(timeline, id, last);
    if (store->item_indexes && !last)
        orr_items_drop_indexes(timeline, id);
}

static int by_offset(const void *a, const void *b) {
    uint32_t first = ((const orr_pick *)a)->at, second = ((const orr_pick *)b)->at;
    return (first > second) - (first < second);
}

/* An entry follows its item as others leave. With none, all the gaps are closed in one pass. */
void orr_items_remove_picks(orr_timeline *timeline, uint32_t id, orr_pick *picks, size_t count) {
    orr_store_state *store = STORE(id);
    if (store->item_indexes) {
        for (size_t i = 0; i < count; i++)
            picks[i].at = entries_of(store, picks[i].at);
        for (size_t i = 0; i < count; i++)
            orr_items_remove(timeline, id, ENTRY(picks[i].at)->owner);
        return;
    }
    qsort(picks, count, sizeof *picks, by_offset);
    size_t end = store->items.length, removed = 0;
    store->items.length = store->first;
    for (size_t at = store->first; at < end; at += store->width) {
        if (removed < count && picks[removed].at == at) {
            removed++;
            continue;
        }
        memmove(store->items.at + store->items.length, store->items.at + at, store->width * sizeof(double));
        store->items.length += store->width;
        if (orr_store_has_heap(store))
            restore_heap(timeline, store, store->items.length - store->width);
    }
}

static int by_age(const void *a, const void *b, void *data) {
    const orr_store_state *store = data;
    const double *orders = store->items.at + store->fields + ITEM_ORDER;
    double first = orders[*(const uint32_t *)a], second = orders[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

void orr_items_sort_by_age(const orr_store_state *store, uint32_t *offsets, size_t count) {
    if (orr_store_has_heap(store) && count)
        qsort_r(offsets, count, sizeof *offsets, by_age, (void *)store);
}

uint32_t *orr_store_by_age(const orr_store_state *store, size_t *count) {
    *count = (store->items.length - store->first) / store->width;
    uint32_t *offsets = g_new(uint32_t, *count);
    for (uint32_t i = 0; i < *count; i++)
        offsets[i] = store->first + i * store->width;
    orr_items_sort_by_age(store, offsets, *count);
    return offsets;
}
