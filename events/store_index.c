/* A store's indexes: of its items, for a filter that looks for one, and of its getters, for an item that
 * comes. */
#include "events/internal.h"

/* While a cell ramps, a filter that reads it must be asked about each item, to find when it will want it. */
const orr_gates *orr_filter_gates(const orr_timeline *timeline, uint32_t task) {
    const orr_gates *gates = timeline->hooks->gates ? timeline->hooks->gates(timeline, task) : NULL;
    return gates && gates->length && !(gates->reads_cells && orr_timeline_has_ramps(timeline)) ? gates : NULL;
}

static double subject_of(const orr_timeline *timeline, const orr_gate *gate, const double *item) {
    return gate ? orr_gate_value(timeline, gate->subject, item) : 0;
}

static double key_of(const orr_timeline *timeline, const orr_gate *gate, uint32_t task) {
    return orr_gate_value(timeline, gate->key, orr_task_frame(timeline, task));
}

/* Items. There is an index for each subject that filters compare, and for filters with no gate one in which
 * all keys are 0. */

static void enter_item(orr_timeline *timeline, uint32_t id, uint32_t index, size_t at) {
    double *item = STORE(id)->items.at + at, *more = item + STORE(id)->fields;
    more[ITEM_ENTRIES] =
        orr_index_add(timeline, index,
                      (orr_index_entry){subject_of(timeline, INDEX(index)->gate, item), more[ITEM_PRIORITY],
                                        more[ITEM_ORDER], (uint32_t)at, (uint32_t)more[ITEM_ENTRIES]});
}

void orr_item_index(orr_timeline *timeline, uint32_t id, size_t at) {
    STORE(id)->items.at[at + STORE(id)->fields + ITEM_ENTRIES] = 0;
    for (uint32_t index = STORE(id)->item_indexes; index; index = INDEX(index)->next)
        enter_item(timeline, id, index, at);
}

void orr_item_unindex(orr_timeline *timeline, uint32_t id, size_t at) {
    for (uint32_t entry = (uint32_t)STORE(id)->items.at[at + STORE(id)->fields + ITEM_ENTRIES]; entry;)
        entry = orr_index_remove(timeline, entry);
}

static void drop_indexes(orr_timeline *timeline, uint32_t *list) {
    for (uint32_t index = 0; (index = *list);) {
        *list = INDEX(index)->next;
        orr_index_free(timeline, index);
    }
}

void orr_items_drop_indexes(orr_timeline *timeline, uint32_t id) {
    drop_indexes(timeline, &STORE(id)->item_indexes);
    STORE(id)->width = orr_store_plain_width(STORE(id));
}

static bool have_one_subject(const orr_gate *a, const orr_gate *b) {
    return a && b ? a->subject == b->subject : a == b;
}

static uint32_t item_index_for(orr_timeline *timeline, uint32_t id, const orr_gate *gate) {
    orr_store_state *store = STORE(id);
    for (uint32_t index = store->item_indexes; index; index = INDEX(index)->next)
        if (have_one_subject(INDEX(index)->gate, gate))
            return index;
    if (!store->item_indexes)
        orr_items_widen(store);
    store->item_indexes = orr_index_new(timeline, gate, store->item_indexes);
    for (size_t at = 0; at < store->items.length; at += store->width)
        enter_item(timeline, id, store->item_indexes, at);
    return store->item_indexes;
}

uint32_t orr_items_narrow(orr_timeline *timeline, uint32_t id, uint32_t task, const orr_gates *gates,
                          orr_query *query) {
    query->count = 0;
    if (!gates)
        return item_index_for(timeline, id, NULL);
    uint32_t best = 0, fewest = UINT32_MAX;
    for (const orr_gate *gate = gates->at, *end = gate + gates->length; gate < end && fewest > 1; gate++) {
        orr_query own = {.accepts = query->accepts, .data = query->data};
        for (const orr_gate *other = gates->at; other < end; other++)
            if (have_one_subject(gate, other))
                own.bounds[own.count++] = (orr_key_bound){key_of(timeline, other, task), other->relations};
        uint32_t index = item_index_for(timeline, id, gate);
        uint32_t left = own.count == gates->length ? 0 : orr_index_count(timeline, index, &own);
        if (left < fewest) {
            best = index;
            fewest = left;
            *query = own;
        }
    }
    return best;
}

/* Getters. Those from the head of the line to `screened` have each declined an item, and are in an index:
 * that of a gate which shut the item out, or else one with no gate. A key that moves is the same for all the
 * getters of its index. */

static bool are_alike(const orr_gate *a, const orr_gate *b) {
    return have_one_subject(a, b) && (!a || (a->relations == b->relations &&
                                             (a->moving_key || b->moving_key ? a->key == b->key : true)));
}

static void enter_getter(orr_timeline *timeline, uint32_t id, uint32_t getter, const orr_gate *gate) {
    orr_store_state *store = STORE(id);
    uint32_t index = store->getter_indexes;
    while (index && !are_alike(INDEX(index)->gate, gate))
        index = INDEX(index)->next;
    if (!index)
        index = store->getter_indexes = orr_index_new(timeline, gate, store->getter_indexes);
    double key = gate && !gate->moving_key ? key_of(timeline, gate, CLAIM(getter)->task) : 0;
    orr_index_entry entry = {key, .order = (double)CLAIM(getter)->order, .owner = getter};
    orr_claim_set_entries(timeline, getter, orr_index_add(timeline, index, entry));
    CLAIM(getter)->indexed |= INDEXED_BY_KEY;
    store->screened = getter;
}

static const orr_gate *shut_gate(const orr_timeline *timeline, const orr_gates *gates, uint32_t task,
                                 const double *item) {
    for (const orr_gate *gate = gates->at; gate < gates->at + gates->length; gate++)
        if (!(gate->own_key && gate->moving_key) &&
            !(gate->relations & orr_relation(subject_of(timeline, gate, item), key_of(timeline, gate, task))))
            return gate;
    return NULL;
}

void orr_getter_screen(orr_timeline *timeline, uint32_t getter, const double *item) {
    uint32_t in = CLAIM(getter)->line, id = LINE(in)->owner, task = CLAIM(getter)->task;
    const orr_gates *gates =
        CLAIM(getter)->indexed & INDEXED_BY_KEY ? NULL : orr_filter_gates(timeline, task);
    const orr_gate *gate = gates ? shut_gate(timeline, gates, task, item) : NULL;
    if (!gate)
        return;
    STORE(id)->screens_watchers |= gates->reads_cells;
    uint32_t ahead = STORE(id)->screened ? CLAIM(STORE(id)->screened)->next : LINE(in)->first;
    for (; ahead != getter; ahead = CLAIM(ahead)->next)
        enter_getter(timeline, id, ahead, NULL);
    enter_getter(timeline, id, getter, gate);
}

void orr_getter_unscreen(orr_timeline *timeline, uint32_t getter) {
    orr_store_state *store = STORE(LINE(CLAIM(getter)->line)->owner);
    orr_index_remove(timeline, timeline->claim_entries.at[getter]);
    CLAIM(getter)->indexed &= ~INDEXED_BY_KEY;
    if (store->screened != getter || (store->screened = CLAIM(getter)->previous))
        return;
    drop_indexes(timeline, &store->getter_indexes);
    store->screens_watchers = false;
}

static bool wants(orr_timeline *timeline, uint32_t getter, void *item) {
    return orr_getter_wants(timeline, getter, item);
}

/* Those with no gate are asked last, and so only if a walk of the line would come to them. */
uint32_t orr_getters_first_for(orr_timeline *timeline, uint32_t id, const double *item) {
    if (STORE(id)->screens_watchers && orr_timeline_has_ramps(timeline))
        return LINE(STORE(id)->getters)->first;
    uint32_t best = 0, ungated = 0;
    orr_query query = {.accepts = wants, .data = (void *)item};
    for (uint32_t index = STORE(id)->getter_indexes; index; index = INDEX(index)->next) {
        const orr_gate *gate = INDEX(index)->gate;
        if (!gate) {
            ungated = index;
            continue;
        }
        double subject = subject_of(timeline, gate, item);
        query.bounds[0] = (orr_key_bound){subject, orr_relations_mirrored(gate->relations)};
        query.count = !gate->moving_key;
        if (query.count || gate->relations & orr_relation(subject, orr_gate_value(timeline, gate->key, NULL)))
            best = orr_index_first(timeline, index, &query, best);
    }
    query.count = 0;
    best = ungated ? orr_index_first(timeline, ungated, &query, best) : best;
    return best ? ENTRY(best)->owner : CLAIM(STORE(id)->screened)->next;
}
