/* Grants the requests that wait for a resource. */
#include "events/holdings.h"

bool orr_request_has_room(const orr_timeline *timeline, uint32_t claim) {
    return orr_claim_has_room(timeline, claim, true);
}

static bool is_next(orr_timeline *timeline, uint32_t claim) {
    uint32_t id = orr_claim_resource(timeline, claim);
    return RESOURCE(id)->traits & RESOURCE_DISPATCHED ? orr_dispatch_next(timeline, id) == claim
                                                      : orr_queue_head(timeline, RESOURCE(id)) == claim;
}

/* `head` is a claim of the same request that is known to be next. */
static inline bool can_have(orr_timeline *timeline, uint32_t claim, uint32_t head, bool by_force) {
    return orr_claim_has_room(timeline, claim, by_force) && (claim == head || is_next(timeline, claim));
}

static void grant_claim(orr_timeline *timeline, uint32_t claim) {
    if (ORR_UNLIKELY(!orr_claim_fits(timeline, claim)))
        orr_request_make_room(timeline, claim);
    orr_holding_grant(timeline, CLAIM(claim)->task, orr_claim_resource(timeline, claim), CLAIM(claim)->amount,
                      CLAIM(claim)->priority);
}

static bool grant_any(orr_timeline *timeline, uint32_t first, uint32_t head, bool by_force) {
    for (uint32_t claim = first; claim; claim = CLAIM(claim)->sibling) {
        if (can_have(timeline, claim, head, by_force)) {
            grant_claim(timeline, claim);
            return true;
        }
    }
    return false;
}

static bool grant_all(orr_timeline *timeline, uint32_t first, uint32_t head) {
    for (uint32_t claim = first; claim; claim = CLAIM(claim)->sibling)
        if (claim != head && !can_have(timeline, claim, head, true))
            return false;
    for (uint32_t claim = first; claim; claim = CLAIM(claim)->sibling)
        grant_claim(timeline, claim);
    return true;
}

static G_GNUC_NO_INLINE void regain(orr_timeline *timeline, uint32_t claim) {
    uint32_t task = CLAIM(claim)->task;
    orr_tag lost = CLAIM(claim)->tag;
    orr_claim_unlink(timeline, claim);
    orr_holding_begin(timeline, claim, orr_claim_resource(timeline, claim), false);
    if (lost.kind && lost.id != CLAIM(claim)->tag.id && timeline->hooks->regained)
        timeline->hooks->regained(timeline, task, lost.kind, lost.id, CLAIM(claim)->tag.id);
    orr_holder_review(timeline, task);
}

bool orr_request_serve(orr_timeline *timeline, uint32_t head) {
    uint32_t task = CLAIM(head)->task, first = TASK(task)->waits;
    if (!orr_claim_has_room(timeline, head, true))
        return false;
    if (ORR_UNLIKELY(CLAIM(head)->flags & CLAIM_OWED)) {
        regain(timeline, head);
        return true;
    }
    bool granted = CLAIM(head)->flags & CLAIM_ANY
                       ? grant_any(timeline, first, head, false) || grant_any(timeline, first, head, true)
                       : grant_all(timeline, first, head);
    if (granted)
        orr_wait_end(timeline, task, ORR_GRANTED);
    return granted;
}

/* A member serves the head of its bank's line by the first member that can, which need not be itself. */
static G_GNUC_NO_INLINE bool serve_from_bank(orr_timeline *timeline, uint32_t id, uint32_t head) {
    uint32_t chosen =
        CLAIM(head)->amount <= orr_resource_spare(RESOURCE(id)) ? orr_bank_choose(timeline, head) : 0;
    if (!chosen)
        return false;
    orr_holding_grant(timeline, CLAIM(head)->task, chosen, CLAIM(head)->amount, CLAIM(head)->priority);
    orr_line_touch(timeline, RESOURCE(chosen)->queue);
    orr_wait_end(timeline, CLAIM(head)->task, ORR_GRANTED);
    return true;
}

void orr_requests_serve(orr_timeline *timeline, uint32_t index) {
    uint32_t resource = LINE(index)->owner;
    if (ORR_UNLIKELY(index == RESOURCE(resource)->bank_line))
        return orr_bank_serve(timeline, RESOURCE(resource)->bank);
    LINE(index)->touched = true; /* this loop sees its own changes */
    if (ORR_UNLIKELY(RESOURCE(resource)->traits & RESOURCE_DISPATCHED)) {
        orr_dispatch(timeline, resource);
    } else {
        for (uint32_t head = 0;
             (head = orr_queue_head(timeline, RESOURCE(resource))) &&
             (ORR_LIKELY(CLAIM(head)->line == index) ? orr_request_serve(timeline, head)
                                                     : serve_from_bank(timeline, resource, head));)
            continue;
        LINE(index)->touched = false;
    }
    orr_resource_publish_use(timeline, RESOURCE(resource));
    orr_resource_publish_queue(timeline, RESOURCE(resource));
}
