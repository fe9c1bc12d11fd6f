/* The units that tasks hold: releasing, pre-empting and passing them. */
#include "events/holdings.h"

void orr_resource_publish_with_shares(orr_timeline *timeline, const orr_resource_state *resource) {
    double busy = resource->held - resource->held_down;
    orr_resource_publish_load(timeline, resource->cells, busy);
    orr_shares_publish(timeline, resource, busy);
}

static void trace_holding(orr_timeline *timeline, uint32_t claim) {
    const orr_claim *holding = CLAIM(claim);
    TRACE("hold", holding->task, RESOURCE_NAME(orr_claim_resource(timeline, claim)), holding->amount,
          (int)holding->tag.id);
}

void orr_holders_trace(orr_timeline *timeline) {
    for (uint32_t task = 1; timeline->tracer && task < timeline->tasks.length; task++)
        for (uint32_t claim = TASK(task)->holds; claim; claim = CLAIM(claim)->sibling)
            if (LINE(CLAIM(claim)->line)->role == LINE_HOLDERS)
                trace_holding(timeline, claim);
}

void orr_holding_adopt(orr_timeline *timeline, uint32_t claim, const orr_resource_state *from) {
    orr_claim *holding = CLAIM(claim);
    orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
    uint64_t bit = holding->tag.id < ORR_LOW_UNITS ? UINT64_C(1) << holding->tag.id : 0;
    if (resource->traits & RESOURCE_FAILS)
        orr_units_take(timeline, claim, from);
    else if (bit & ~resource->low_units)
        resource->low_units |= bit;
    else
        holding->tag.id = orr_resource_take_unit(resource);
    resource->held += holding->amount;
    if (timeline->preemptive)
        orr_claim_link(timeline, claim);
    orr_line_touch(timeline, resource->queue);
    trace_holding(timeline, claim);
}

void orr_holder_review(orr_timeline *timeline, uint32_t task) {
    orr_task_note_stalls(timeline, task);
    orr_task_review(timeline, task);
}

bool orr_holdings_give_up(orr_timeline *timeline, uint32_t task, uint32_t only, double units) {
    bool any = false;
    for (uint32_t *link = &TASK(task)->holds, claim = 0; units > 0 && (claim = *link);) {
        orr_claim *holding = CLAIM(claim);
        uint32_t resource = orr_claim_resource(timeline, claim);
        if (only && resource != only) {
            link = &holding->sibling;
            continue;
        }
        double part = MIN(units, holding->amount);
        if (ORR_LIKELY(!(holding->flags & CLAIM_OWED)))
            orr_holding_give_back(timeline, claim, part, "release", false);
        orr_line_touch(timeline, RESOURCE(resource)->queue);
        any = true;
        units -= part;
        if ((holding->amount -= part) == 0) {
            *link = holding->sibling;
            orr_claim_free(timeline, claim);
        }
    }
    if (ORR_UNLIKELY(TASK(task)->flags & TASK_PREEMPTED))
        orr_holder_review(timeline, task);
    return any;
}

void orr_holdings_release(orr_timeline *timeline, uint32_t task) {
    orr_holdings_give_up(timeline, task, 0, INFINITY);
}

double orr_holdings_count(const orr_timeline *timeline, uint32_t task, uint32_t resource, unsigned except,
                          double enough) {
    double units = 0;
    for (uint32_t claim = TASK(task)->holds; claim && units < enough; claim = CLAIM(claim)->sibling)
        if (orr_claim_resource(timeline, claim) == resource && !(CLAIM(claim)->flags & except))
            units += CLAIM(claim)->amount;
    return units;
}

/* Pre-emption. */

void orr_holders_line_up(orr_timeline *timeline) {
    for (uint32_t claim = 1; !timeline->preemptive && claim < timeline->claims.length; claim++)
        if (LINE(CLAIM(claim)->line)->role == LINE_HOLDERS)
            orr_claim_link(timeline, claim);
    timeline->preemptive = true;
}

/* The units that a request would gain by evicting a holding. Those that are down are of no use to it. */
static double gain_from(const orr_timeline *timeline, const orr_claim *request, uint32_t holding) {
    if (CLAIM(holding)->task == request->task)
        return 0;
    return CLAIM(holding)->amount - (CLAIM(holding)->failed ? orr_units_down(timeline, holding) : 0);
}

uint32_t orr_request_last_victim(const orr_timeline *timeline, uint32_t claim, double *surplus) {
    const orr_claim *request = CLAIM(claim);
    const orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
    *surplus = orr_resource_spare(resource) - request->amount;
    for (uint32_t at = LINE(resource->holders)->last; at && CLAIM(at)->priority < request->priority;
         at = CLAIM(at)->previous) {
        double gain = gain_from(timeline, request, at);
        if (gain > 0 && (*surplus += gain) >= 0)
            return at;
    }
    return 0;
}

static void evict(orr_timeline *timeline, uint32_t claim) {
    uint32_t task = CLAIM(claim)->task;
    orr_holding_give_back(timeline, claim, CLAIM(claim)->amount, "preempt", false);
    orr_claim_unlink(timeline, claim);
    CLAIM(claim)->line = RESOURCE(orr_claim_resource(timeline, claim))->queue;
    if (CLAIM(claim)->flags & CLAIM_PRIOR) { /* it queues once its handler is done */
        CLAIM(claim)->flags = CLAIM_OWED | CLAIM_PAUSED;
    } else {
        CLAIM(claim)->flags = CLAIM_OWED;
        orr_claim_link(timeline, claim);
    }
    if (orr_task_type(timeline, task)->on_preempt)
        orr_task_add_cause(timeline, task, CLAIM(claim)->amount, true);
    orr_holder_review(timeline, task);
}

/* Spares those whom the surplus covers, the more important first. */
void orr_request_make_room(orr_timeline *timeline, uint32_t claim) {
    double surplus = 0;
    for (uint32_t at = orr_request_last_victim(timeline, claim, &surplus), next = 0; at; at = next) {
        next = CLAIM(at)->next;
        double gain = gain_from(timeline, CLAIM(claim), at);
        if (gain <= surplus)
            surplus -= gain;
        else
            evict(timeline, at);
    }
}

/* Passing holdings. */

/* The claim of a task's request that so many units of the resource meet, or 0. */
static uint32_t request_met(const orr_timeline *timeline, uint32_t task, uint32_t id, double units) {
    uint32_t first = TASK(task)->waits;
    bool needs_all = CLAIM(first)->sibling && !(CLAIM(first)->flags & CLAIM_ANY);
    for (uint32_t claim = needs_all ? 0 : first; claim; claim = CLAIM(claim)->sibling)
        if ((CLAIM(claim)->line == RESOURCE(id)->queue ||
             (RESOURCE(id)->bank && CLAIM(claim)->line == RESOURCE(id)->bank_line)) &&
            CLAIM(claim)->amount <= units)
            return claim;
    return 0;
}

/* Makes part or all of a holding a new one of `task`. The old one is left to the caller to free. */
static void pass_units(orr_timeline *timeline, uint32_t claim, double units, uint32_t task, double priority) {
    uint32_t id = orr_claim_resource(timeline, claim);
    uint32_t made = orr_claim_new(timeline, 0, task, &TASK(task)->holds, priority, units);
    orr_claim *old = CLAIM(claim), *holding = CLAIM(made);
    holding->line = old->line;
    TRACE("release", old->task, RESOURCE_NAME(id), units, (int)old->tag.id);
    if (RESOURCE(id)->traits & RESOURCE_FAILS)
        orr_units_move(timeline, claim, units, made);
    else
        holding->tag.id = units < old->amount ? orr_resource_take_unit(RESOURCE(id)) : old->tag.id;
    old->amount -= units;
    if (timeline->preemptive)
        orr_claim_link(timeline, made);
    TRACE("grant", task, RESOURCE_NAME(id), units, (int)holding->tag.id);
}

void orr_holdings_pass(orr_timeline *timeline, uint32_t giver, uint32_t id, double units, uint32_t task) {
    uint32_t met = request_met(timeline, task, id, units);
    timeline->holding++;
    for (uint32_t claim = TASK(giver)->holds, before = 0, next = 0; units > 0; claim = next) {
        next = CLAIM(claim)->sibling;
        if (CLAIM(claim)->line == RESOURCE(id)->holders) {
            double part = MIN(units, CLAIM(claim)->amount);
            pass_units(timeline, claim, part, task, CLAIM(met ?: claim)->priority);
            units -= part;
        }
        if (CLAIM(claim)->amount > 0) {
            before = claim;
            continue;
        }
        *(before ? &CLAIM(before)->sibling : &TASK(giver)->holds) = next;
        orr_claim_free(timeline, claim);
    }
    orr_line_touch(timeline, RESOURCE(id)->queue);
    if (met)
        orr_wait_end(timeline, task, ORR_GRANTED);
    orr_holder_review(timeline, giver);
    orr_holder_review(timeline, task);
    orr_timeline_flush(timeline);
}
