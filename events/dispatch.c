/* Whose turn it is at a resource with ranks or overtaking. Its line stays in order of priority and arrival,
 * and is searched each time, since a rank may change at any moment.
 *
 * A request for several resources has one rank in each round of serving. So all lines agree on the order of
 * any two requests, and the best of those that can be served is next in each of its lines. */
#include "events/internal.h"

static double rank_of(orr_timeline *timeline, uint32_t claim) {
    uint32_t task = CLAIM(claim)->task;
    if (!(CLAIM(claim)->flags & CLAIM_RANKED))
        return 0;
    if (EXTRA(task)->ranked_until < timeline->round) {
        orr_task_extra(timeline, task)->ranked_until = timeline->round;
        double rank = orr_task_rank(timeline, task, NULL);
        EXTRA(task)->rank = rank;
    }
    return EXTRA(task)->rank;
}

void orr_wait_fix_rank(orr_timeline *timeline) {
    orr_task_extra(timeline, timeline->current)->ranked_until = UINT64_MAX;
}

/* The better of two peers, of which `best` is the earlier, or 0. */
static uint32_t better(orr_timeline *timeline, uint32_t best, uint32_t claim) {
    if (!best)
        return claim;
    double to_beat = rank_of(timeline, best);
    return rank_of(timeline, claim) > to_beat ? claim : best;
}

/* Where nobody overtakes. No rank is worked out unless one of the leading peers has room. */
static uint32_t next_in_turn(orr_timeline *timeline, const orr_resource_state *resource) {
    uint32_t first = LINE(resource->queue)->first, best = 0, at = first;
    if (!(resource->traits & RESOURCE_RANKED))
        return first;
    while (at && orr_claims_are_peers(CLAIM(first), CLAIM(at)) && !orr_request_has_room(timeline, at))
        at = CLAIM(at)->next;
    if (!at || !orr_claims_are_peers(CLAIM(first), CLAIM(at)))
        return 0;
    for (at = first; at && orr_claims_are_peers(CLAIM(first), CLAIM(at)); at = CLAIM(at)->next)
        best = better(timeline, best, at);
    return best;
}

/* The first claim of the request that a claim is part of, if that needs all of its claims at once; or 0. */
static uint32_t needed_with(const orr_timeline *timeline, uint32_t claim) {
    return CLAIM(claim)->flags & (CLAIM_ANY | CLAIM_OWED) ? 0 : TASK(CLAIM(claim)->task)->waits;
}

static bool can_be_served(orr_timeline *timeline, uint32_t claim) {
    if (!orr_request_has_room(timeline, claim))
        return false;
    for (uint32_t at = needed_with(timeline, claim); at; at = CLAIM(at)->sibling) {
        const orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, at));
        if (at != claim &&
            (!orr_request_has_room(timeline, at) ||
             (!(resource->traits & RESOURCE_OVERTAKES) && next_in_turn(timeline, resource) != at)))
            return false;
    }
    return true;
}

uint32_t orr_dispatch_next(orr_timeline *timeline, uint32_t id) {
    const orr_resource_state *resource = RESOURCE(id);
    if (orr_resource_spare(resource) < 1 && !timeline->preemptive)
        return 0;
    if (!(resource->traits & RESOURCE_OVERTAKES))
        return next_in_turn(timeline, resource);
    uint32_t best = 0;
    for (uint32_t at = LINE(resource->queue)->first; at; at = CLAIM(at)->next) {
        if (best && (!(resource->traits & RESOURCE_RANKED) || !orr_claims_are_peers(CLAIM(best), CLAIM(at))))
            break;
        if (can_be_served(timeline, at))
            best = better(timeline, best, at);
    }
    return best;
}

/* A request that could be served but is not must wait for a better one in another of its lines. Those lines
 * are served first, and then this one again. */
void orr_dispatch(orr_timeline *timeline, uint32_t id) {
    uint32_t next = 0, queue = RESOURCE(id)->queue;
    while ((next = orr_dispatch_next(timeline, id)) && orr_request_serve(timeline, next))
        timeline->round++;
    bool yields = next && RESOURCE(id)->traits & RESOURCE_OVERTAKES;
    for (uint32_t at = yields ? needed_with(timeline, next) : 0; at; at = CLAIM(at)->sibling)
        orr_line_touch(timeline, CLAIM(at)->line);
    LINE(queue)->touched = false;
    if (yields)
        orr_line_touch(timeline, queue);
}

void orr_resource_set_overtaking(orr_env *env, orr_resource resource, bool overtaking) {
    orr_timeline *timeline = env->timeline;
    if (!RESOURCE_OK(resource) || !MAY_CHANGE)
        return;
    orr_resource_state *state = RESOURCE(resource.id);
    state->traits &= (uint8_t)~RESOURCE_OVERTAKES;
    if (overtaking)
        orr_resource_dispatch_by(timeline, resource.id, RESOURCE_OVERTAKES);
    orr_line_touch(timeline, state->queue);
    orr_lines_flush(timeline);
}
