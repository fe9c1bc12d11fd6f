/* Waiting lines. A change touches a line, and touched lines are served in turn once the change is whole,
 * so that no chain of consequences recurses. */
#include "events/internal.h"

/* How far apart the marks in a line are. */
enum { LONGEST_WALK = 12 };

uint32_t orr_line_new(orr_timeline *timeline, uint8_t role, uint32_t owner) {
    uint32_t index = timeline->free_line ? timeline->free_line : timeline->lines.length;
    if (timeline->free_line)
        timeline->free_line = LINE(index)->owner;
    else
        orr_array_push(&timeline->lines);
    *LINE(index) = (orr_line){.role = role, .owner = owner};
    return index;
}

void orr_line_free(orr_timeline *timeline, uint32_t index) {
    *LINE(index) = (orr_line){.owner = timeline->free_line};
    timeline->free_line = index;
}

uint32_t orr_line_of(const orr_timeline *timeline, uint8_t role, uint32_t owner, bool giver) {
    uint32_t index = 0;
    if ((role == LINE_HOLDERS || role == LINE_REQUESTS) && owner < timeline->resources.length)
        index = role == LINE_HOLDERS ? RESOURCE(owner)->holders
                : giver              ? RESOURCE(owner)->bank_line
                                     : RESOURCE(owner)->queue;
    else if ((role == LINE_GETTERS || role == LINE_PUTTERS) && owner < timeline->stores.length)
        index =
            role == LINE_GETTERS ? timeline->stores.at[owner].getters : timeline->stores.at[owner].putters;
    else if (owner < timeline->places.length)
        index = giver ? timeline->places.at[owner].givers : timeline->places.at[owner].takers;
    return LINE(index)->role == role ? index : 0;
}

void orr_line_touch(orr_timeline *timeline, uint32_t index) {
    if (!LINE(index)->touched)
        *orr_array_push(&timeline->touched) = index;
    LINE(index)->touched = true;
}

void orr_lines_serve(orr_timeline *timeline) {
    static void (*const serve[LINE_ROLES])(orr_timeline *, uint32_t) = {
        [LINE_WATCHERS] = orr_watchers_serve,    [LINE_JOINERS] = orr_joiners_serve,
        [LINE_REQUESTS] = orr_requests_serve,    [LINE_GETTERS] = orr_store_serve,
        [LINE_PUTTERS] = orr_store_serve,        [LINE_TANK] = orr_tank_serve,
        [LINE_RENDEZVOUS] = orr_rendezvous_serve};
    timeline->holding++;
    timeline->round++;
    while (timeline->first_touched < timeline->touched.length) {
        uint32_t index = timeline->touched.at[timeline->first_touched++];
        LINE(index)->touched = false;
        if (serve[LINE(index)->role] && !timeline->failure)
            serve[LINE(index)->role](timeline, index);
    }
    timeline->first_touched = timeline->touched.length = 0;
    timeline->holding--;
}

/* Of indices cast to pointers; `data` is the timeline. */
static int compare_claims(const void *a, const void *b, void *data) {
    const orr_timeline *timeline = data;
    const orr_claim *first = CLAIM(GPOINTER_TO_UINT(a)), *second = CLAIM(GPOINTER_TO_UINT(b));
    if (first->line != second->line)
        return first->line < second->line ? -1 : 1;
    int order = orr_claim_is_ahead(second, first) - orr_claim_is_ahead(first, second);
    return order ? order : (first > second) - (first < second);
}

static int in_line_order(const void *a, const void *b, void *data) {
    return compare_claims(GUINT_TO_POINTER(*(const uint32_t *)a), GUINT_TO_POINTER(*(const uint32_t *)b),
                          data);
}

void orr_claims_sort(const orr_timeline *timeline, uint32_t *claims, size_t count) {
    if (count)
        qsort_r(claims, count, sizeof *claims, in_line_order, (void *)timeline);
}

/* The last mark that is ahead of this one in its line, or 0. */
static uint32_t mark_ahead(orr_timeline *timeline, uint32_t index) {
    if (!timeline->marks)
        timeline->marks = g_tree_new_with_data(compare_claims, timeline);
    GTreeNode *behind = g_tree_upper_bound(timeline->marks, GUINT_TO_POINTER(index));
    GTreeNode *node = behind ? g_tree_node_previous(behind) : g_tree_node_last(timeline->marks);
    uint32_t ahead = node ? GPOINTER_TO_UINT(g_tree_node_key(node)) : 0;
    return CLAIM(ahead)->line == CLAIM(index)->line ? ahead : 0;
}

/* A long walk leaves marks, which keep later ones short. The getters in indexes must stay an unbroken run
 * from the head of their line. */
uint32_t orr_claim_place(orr_timeline *timeline, uint32_t index) {
    const orr_line *in = LINE(CLAIM(index)->line);
    for (uint32_t last = 0; in->role == LINE_GETTERS && (last = STORE(in->owner)->screened) &&
                            orr_claim_is_ahead(CLAIM(index), CLAIM(last));)
        orr_getter_unscreen(timeline, last);
    uint32_t previous = in->length > LONGEST_WALK ? mark_ahead(timeline, index) : 0;
    uint32_t next = previous ? CLAIM(previous)->next : in->first;
    for (uint32_t steps = 1; !orr_claim_is_ahead(CLAIM(index), CLAIM(next)); steps++) {
        if (steps % LONGEST_WALK == 0 && !(CLAIM(next)->indexed & INDEXED_AS_MARK)) {
            g_tree_insert(timeline->marks, GUINT_TO_POINTER(next), NULL);
            CLAIM(next)->indexed |= INDEXED_AS_MARK;
        }
        previous = next;
        next = CLAIM(next)->next;
    }
    return previous;
}

void orr_claim_unindex(orr_timeline *timeline, uint32_t index) {
    if (CLAIM(index)->indexed & INDEXED_AS_MARK)
        g_tree_remove(timeline->marks, GUINT_TO_POINTER(index));
    if (CLAIM(index)->indexed & INDEXED_BY_KEY)
        orr_getter_unscreen(timeline, index);
    CLAIM(index)->indexed = 0;
}

uint32_t orr_claim_grow(orr_timeline *timeline) {
    uint32_t index = timeline->claims.length;
    if (index > ORR_MAX_EVENTS || !orr_array_may_grow(&timeline->claims))
        FAIL(LIMIT, "%u requests, holdings and interrupts are open; does a queue grow without bound?",
             index - 1);
    *orr_array_push(&timeline->claims) = (orr_claim){0};
    return index;
}
