/* Taking and giving back units of a resource. What every request and release does is in line. */
#pragma once

#include "events/internal.h"

enum { ORR_LOW_UNITS = 64 }; /* the unit numbers that are kept as bits */

/* Stalls or frees a task whose holdings have changed. */
void orr_holder_review(orr_timeline *timeline, uint32_t task);
/* Releases up to `units`, latest first, of one resource or (for 0) of all. Returns whether it held any. */
bool orr_holdings_give_up(orr_timeline *timeline, uint32_t task, uint32_t only, double units);
/* Counts the units, up to `enough`, of the claims that have none of the flags `except`. */
double orr_holdings_count(const orr_timeline *timeline, uint32_t task, uint32_t resource, unsigned except,
                          double enough);
/* The last holder, walking from the back, that must be counted for a request to fit; or 0 if it cannot.
 * `surplus` is then what those holders have beyond the need. */
uint32_t orr_request_last_victim(const orr_timeline *timeline, uint32_t claim, double *surplus);
/* Evicts holders until a request fits. */
void orr_request_make_room(orr_timeline *timeline, uint32_t claim);
/* Makes units that the giver holds another task's. They may meet its request. */
void orr_holdings_pass(orr_timeline *timeline, uint32_t giver, uint32_t id, double units, uint32_t task);
void orr_resource_publish_with_shares(orr_timeline *timeline, const orr_resource_state *resource);

static inline void orr_resource_publish_load(orr_timeline *timeline, uint32_t cells, double busy) {
    double capacity = timeline->cells.at[cells + CAPACITY];
    orr_gauge_set(timeline, cells + BUSY, busy);
    orr_gauge_set(timeline, cells + UTILIZATION, capacity > 0 ? busy / capacity : busy > 0);
}

static inline void orr_resource_publish_use(orr_timeline *timeline, const orr_resource_state *resource) {
    if (ORR_UNLIKELY(resource->shares))
        return orr_resource_publish_with_shares(timeline, resource);
    orr_resource_publish_load(timeline, resource->cells, resource->held);
}

static inline void orr_resource_publish_queue(orr_timeline *timeline, const orr_resource_state *resource) {
    if (ORR_UNLIKELY(resource->bank)) {
        orr_bank_stir(timeline, resource);
        return orr_bank_publish_member(timeline, resource);
    }
    orr_gauge_set(timeline, resource->cells + QUEUE, LINE(resource->queue)->length);
}

static inline uint32_t orr_resource_take_unit(orr_resource_state *resource) {
    if (ORR_LIKELY(~resource->low_units)) {
        uint32_t unit = (uint32_t)__builtin_ctzll(~resource->low_units);
        resource->low_units |= UINT64_C(1) << unit;
        return unit;
    }
    if (resource->free_units.length)
        return resource->free_units.at[--resource->free_units.length];
    return ORR_LOW_UNITS + resource->high_units++;
}

/* Makes a claim that is in no line a holding. A caller may know that the resource is `plain`: it has no
 * traits and no bank. */
static inline void orr_holding_begin(orr_timeline *timeline, uint32_t claim, uint32_t resource, bool plain) {
    orr_claim *holding = CLAIM(claim);
    holding->line = RESOURCE(resource)->holders;
    holding->flags = 0;
    holding->order = timeline->order++;
    RESOURCE(resource)->held += holding->amount;
    if (!plain && ORR_UNLIKELY(RESOURCE(resource)->traits & RESOURCE_FAILS))
        orr_units_take(timeline, claim, NULL);
    else
        holding->tag.id = orr_resource_take_unit(RESOURCE(resource));
    if (timeline->preemptive)
        orr_claim_link(timeline, claim);
    TRACE("grant", CLAIM(claim)->task, RESOURCE_NAME(resource), CLAIM(claim)->amount,
          (int)CLAIM(claim)->tag.id);
}

static inline void orr_holding_grant(orr_timeline *timeline, uint32_t task, uint32_t resource, double units,
                                     double priority) {
    orr_holding_begin(timeline, orr_claim_new(timeline, 0, task, &TASK(task)->holds, priority, units),
                      resource, false);
}

static inline void orr_holding_give_back(orr_timeline *timeline, uint32_t claim, double units,
                                         const char *why, bool plain) {
    const orr_claim *holding = CLAIM(claim);
    orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
    TRACE(why, holding->task, RESOURCE_NAME(orr_claim_resource(timeline, claim)), units,
          (int)holding->tag.id);
    resource->held -= units;
    if (!plain)
        orr_resource_stir(timeline, resource);
    if (!plain && ORR_UNLIKELY(resource->traits & RESOURCE_FAILS))
        return orr_units_move(timeline, claim, units, 0);
    if (units < holding->amount)
        return;
    if (ORR_LIKELY(holding->tag.id < ORR_LOW_UNITS))
        resource->low_units &= ~(UINT64_C(1) << holding->tag.id);
    else
        *orr_array_push(&resource->free_units) = holding->tag.id;
}

static inline bool orr_claim_fits(const orr_timeline *timeline, uint32_t claim) {
    return CLAIM(claim)->amount <= orr_resource_spare(RESOURCE(orr_claim_resource(timeline, claim)));
}

/* Whether a claim in a queue fits, or `by_force` would once it has pre-empted whom it may. */
static inline bool orr_claim_has_room(const orr_timeline *timeline, uint32_t claim, bool by_force) {
    double surplus = 0;
    return orr_claim_fits(timeline, claim) || (by_force && CLAIM(claim)->flags & CLAIM_PREEMPT &&
                                               orr_request_last_victim(timeline, claim, &surplus));
}
