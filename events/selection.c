/* Choosing the items that a get with a filter, a rank or a count takes. */
#include "events/internal.h"

enum {
    LONG_SEARCH = 32 /* items, which take about as long to ask about as one takes to pass through an index */
};

typedef struct {
    uint32_t id, task;
    ORR_ARRAY(uint32_t) offsets;
} inquiry;

static bool is_wanted(orr_timeline *timeline, uint32_t at, void *data) {
    const inquiry *self = data;
    return orr_task_ask(timeline, self->task, STORE(self->id)->items.at + at);
}

static bool gather(G_GNUC_UNUSED orr_timeline *timeline, uint32_t at, void *data) {
    *orr_array_push(&((inquiry *)data)->offsets) = at;
    return false;
}

/* Gives the first entry that the query accepts. A filter watches its cells from its first question on, so it
 * gets one even if the index leaves it none. */
static uint32_t look_up(orr_timeline *timeline, const orr_gates *gates, orr_query *query) {
    const inquiry *self = query->data;
    if (gates && gates->reads_cells && !CLAIM(TASK(self->task)->waits)->sibling)
        is_wanted(timeline, STORE(self->id)->first, query->data);
    return orr_index_first(timeline, orr_items_narrow(timeline, self->id, self->task, gates, query), query,
                           0);
}

static size_t find_in_index(orr_timeline *timeline, inquiry *self, const orr_gates *gates) {
    uint32_t entry = look_up(timeline, gates, &(orr_query){.accepts = is_wanted, .data = self});
    return entry ? ENTRY(entry)->owner : NO_ITEM;
}

size_t orr_items_find(orr_timeline *timeline, uint32_t id, uint32_t task) {
    const orr_store_state *store = STORE(id);
    inquiry self = {id, task};
    if (store->item_indexes)
        return find_in_index(timeline, &self, orr_filter_gates(timeline, task));
    size_t best = NO_ITEM, width = store->width, far = store->first + LONG_SEARCH * width;
    for (size_t i = store->first; i < store->items.length; i += width) {
        const orr_gates *gates = i == far ? orr_filter_gates(timeline, task) : NULL;
        if (gates)
            return find_in_index(timeline, &self, gates);
        size_t at = store->order == ORR_LIFO ? store->items.length - width - i : i;
        if ((best == NO_ITEM || orr_item_precedes(store, at, best)) && is_wanted(timeline, at, &self)) {
            best = at;
            if (store->order != ORR_BY_PRIORITY || !at)
                break;
        }
    }
    return best;
}

/* The offsets of the items that a get may want, oldest first. */
static uint32_t *candidates_for(orr_timeline *timeline, uint32_t id, uint32_t task, size_t *count) {
    const orr_gates *gates =
        orr_store_length(timeline, id) > LONG_SEARCH ? orr_filter_gates(timeline, task) : NULL;
    if (!gates)
        return orr_store_by_age(STORE(id), count);
    inquiry self = {id, task};
    look_up(timeline, gates, &(orr_query){.accepts = gather, .data = &self});
    orr_items_sort_by_age(STORE(id), self.offsets.at, *count = self.offsets.length);
    return self.offsets.at;
}

/* Whether the get wants an item, and if so its rank. */
static bool appraise(orr_timeline *timeline, uint32_t task, unsigned how, const double *item, double *rank) {
    if (how & GET_FILTERED && !orr_task_ask(timeline, task, item))
        return false;
    *rank = how & GET_RANKED ? orr_task_rank(timeline, task, item) : 0;
    return true;
}

static int best_first(const void *a, const void *b, void *store) {
    const orr_pick *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank > second->rank ? -1 : 1;
    return orr_item_precedes(store, second->at, first->at) - orr_item_precedes(store, first->at, second->at);
}

/* Items are asked about oldest first, since the order of a heap does not last through a snapshot. */
bool orr_items_select(orr_timeline *timeline, uint32_t getter, orr_pick *picks, size_t count) {
    uint32_t id = LINE(CLAIM(getter)->line)->owner, task = CLAIM(getter)->task, how = CLAIM(getter)->tag.kind;
    size_t length = 0, wanted = 0;
    g_autofree uint32_t *offsets = candidates_for(timeline, id, task, &length);
    g_autofree orr_pick *all = count > 1 ? g_new(orr_pick, length) : NULL;
    for (size_t i = 0; i < length; i++) {
        orr_pick pick = {.at = offsets[i]};
        if (!appraise(timeline, task, how, STORE(id)->items.at + pick.at, &pick.rank))
            continue;
        if (all)
            all[wanted] = pick;
        else if (!wanted || best_first(&pick, picks, STORE(id)) < 0)
            *picks = pick;
        wanted++;
    }
    if (all && wanted >= count) {
        qsort_r(all, wanted, sizeof *all, best_first, STORE(id));
        memcpy(picks, all, count * sizeof *picks);
    }
    return wanted >= count;
}

uint32_t orr_putter_select(orr_timeline *timeline, uint32_t putters, uint32_t task, unsigned how) {
    orr_pick best = {0};
    for (uint32_t at = LINE(putters)->first; at && (!best.at || how & GET_RANKED); at = CLAIM(at)->next) {
        orr_pick pick = {.at = at};
        if (appraise(timeline, task, how, orr_frames_at(&timeline->frames, CLAIM(at)->tag.id), &pick.rank) &&
            (!best.at || pick.rank > best.rank))
            best = pick;
    }
    return best.at;
}
