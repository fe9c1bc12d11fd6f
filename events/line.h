/* Waiting lines and their claims. Include internal.h instead. */
#pragma once

uint32_t orr_line_new(orr_timeline *timeline, uint8_t role, uint32_t owner);
void orr_line_free(orr_timeline *timeline, uint32_t index);
/* The line of a resource, a store or a place that has a role, or 0. `giver` picks a place's second, or a
 * resource's bank's. */
uint32_t orr_line_of(const orr_timeline *timeline, uint8_t role, uint32_t owner, bool giver);
/* Has it served at the next flush. */
void orr_line_touch(orr_timeline *timeline, uint32_t index);
/* Puts claims in order of their lines, and of their places in those. */
void orr_claims_sort(const orr_timeline *timeline, uint32_t *claims, size_t count);
uint32_t orr_claim_grow(orr_timeline *timeline);
/* The claim that this one, which does not belong at the end of its line, is to follow; or 0. */
uint32_t orr_claim_place(orr_timeline *timeline, uint32_t index);
void orr_claim_unindex(orr_timeline *timeline, uint32_t index);

static inline bool orr_claim_is_ahead(const orr_claim *a, const orr_claim *b) {
    if (ORR_UNLIKELY(a->priority > b->priority || a->priority < b->priority))
        return a->priority > b->priority;
    if (ORR_UNLIKELY((a->flags ^ b->flags) & CLAIM_OWED))
        return a->flags & CLAIM_OWED;
    return a->order < b->order;
}

/* Whether those behind a claim may have been waiting for it to leave. */
static inline bool orr_claim_holds_up(const orr_line *in, const orr_claim *claim) {
    return in->role == LINE_REQUESTS || in->role == LINE_TANK ||
           (in->role == LINE_GETTERS && claim->tag.kind & GET_BATCH);
}

static inline void orr_claim_link(orr_timeline *timeline, uint32_t index) {
    orr_claim *claim = CLAIM(index);
    orr_line *in = LINE(claim->line);
    uint32_t previous = in->last;
    if (previous && ORR_UNLIKELY(orr_claim_is_ahead(claim, CLAIM(previous))))
        previous = orr_claim_place(timeline, index);
    uint32_t *from_ahead = previous ? &CLAIM(previous)->next : &in->first, next = *from_ahead;
    *from_ahead = index;
    *(next ? &CLAIM(next)->previous : &in->last) = index;
    claim->next = next;
    claim->previous = previous;
    claim->flags |= CLAIM_LINKED;
    in->length++;
}

static inline void orr_claim_unlink(orr_timeline *timeline, uint32_t index) {
    orr_claim *claim = CLAIM(index);
    orr_line *in = LINE(claim->line);
    if (!(claim->flags & CLAIM_LINKED))
        return;
    if (ORR_UNLIKELY(claim->indexed))
        orr_claim_unindex(timeline, index);
    if (ORR_UNLIKELY(timeline->cursor == index))
        timeline->cursor = claim->next;
    *(claim->previous ? &CLAIM(claim->previous)->next : &in->first) = claim->next;
    *(claim->next ? &CLAIM(claim->next)->previous : &in->last) = claim->previous;
    claim->flags &= ~CLAIM_LINKED;
    in->length--;
}

/* A claim that comes last of its priority in a line, and first in `*chain` unless that is NULL. */
static inline uint32_t orr_claim_new(orr_timeline *timeline, uint32_t in, uint32_t task, uint32_t *chain,
                                     double priority, double amount) {
    uint32_t index = ORR_UNLIKELY(!timeline->free_claim) ? orr_claim_grow(timeline) : timeline->free_claim;
    orr_claim *claim = CLAIM(index);
    timeline->free_claim = claim->sibling;
    *claim = (orr_claim){.priority = priority,
                         .order = timeline->order++,
                         .amount = amount,
                         .line = in,
                         .task = task,
                         .sibling = chain ? *chain : 0};
    if (chain)
        *chain = index;
    if (in)
        orr_claim_link(timeline, index);
    return index;
}

/* Leaves its line, if it is in it, but not its chain. */
static inline void orr_claim_free(orr_timeline *timeline, uint32_t index) {
    orr_claim *claim = CLAIM(index);
    orr_claim_unlink(timeline, index);
    claim->line = claim->task = claim->flags = 0;
    claim->sibling = timeline->free_claim;
    timeline->free_claim = index;
}

static inline void orr_lines_flush(orr_timeline *timeline) {
    if (ORR_UNLIKELY(timeline->touched.length) && !timeline->holding)
        orr_lines_serve(timeline);
}

/* Walks a line whose claims may come and go meanwhile. Walks do not nest. */
#define EACH_CLAIM(claim, in) EACH_CLAIM_FROM(claim, LINE(in)->first)
#define EACH_CLAIM_FROM(claim, start)                                                                        \
    for (uint32_t claim = start; claim && (timeline->cursor = CLAIM(claim)->next, true);                     \
         claim = timeline->cursor)

/* How each role's lines are served. */
void orr_watchers_serve(orr_timeline *timeline, uint32_t index);
void orr_joiners_serve(orr_timeline *timeline, uint32_t index);
void orr_requests_serve(orr_timeline *timeline, uint32_t index);
void orr_store_serve(orr_timeline *timeline, uint32_t index);
void orr_tank_serve(orr_timeline *timeline, uint32_t index);
void orr_rendezvous_serve(orr_timeline *timeline, uint32_t index);
