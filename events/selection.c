/* Choosing the items that a get with a rank or a count takes. */
#include "events/internal.h"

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
    g_autofree uint32_t *offsets = orr_store_by_age(STORE(id), &length);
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
