/* Chores are changes of shift, failures and repairs. They go on for ever, so a run with nothing else to do
 * has run dry, unless one of them may yet let a process go on. */
#include "events/internal.h"

bool orr_timeline_is_dry(orr_timeline *timeline) {
    if (orr_timeline_next(timeline) == INFINITY)
        return true;
    size_t pending = orr_future_length(&timeline->future) - timeline->stale_count;
    if (timeline->ready.length || pending > timeline->event_count ||
        orr_rank_priority(orr_future_first(&timeline->future, timeline->tasks.at, sizeof(orr_task))->rank) !=
            ORR_PRIORITY_FIRST)
        return false;
    ORR_EACH(resource, &timeline->resources) {
        pending -= orr_event_is_pending(&timeline->root, resource->shift_event);
        ORR_EACH(unit, &resource->units)
            pending -= orr_event_is_pending(&timeline->root, unit->timer);
    }
    return !pending;
}

bool orr_timeline_has_work(const orr_timeline *timeline) {
    for (uint32_t at = LINE(EXTERNALS)->first; at; at = CLAIM(at)->next)
        if (CLAIM(at)->tag.kind == ORR_EXTERNAL_WORK && !(CLAIM(at)->flags & CLAIM_PAUSED))
            return true;
    return false;
}

static bool has_shifts(const orr_timeline *timeline, const orr_resource_state *resource) {
    return orr_event_is_pending((orr_env *)&timeline->root, resource->shift_event);
}

static bool has_failures(const orr_timeline *timeline, const orr_resource_state *resource) {
    ORR_EACH(unit, &resource->units)
        if (orr_event_is_pending((orr_env *)&timeline->root, unit->timer) &&
            (unit->down || unit->holding || !(resource->traits & RESOURCE_BUSY_CLOCK)))
            return true;
    return false;
}

static double highest_capacity(const orr_timeline *timeline, const orr_resource_state *resource) {
    return MAX(timeline->cells.at[resource->cells + CAPACITY],
               has_shifts(timeline, resource) ? orr_schedule_peak_ahead(resource, INFINITY) : 0);
}

/* Cells. */

typedef struct {
    uint32_t cell;
    orr_interval range;
} moving_cell;

enum { MOST_MOVING_CELLS = RESOURCE_CELLS + ORR_RESOURCE_SHARES };

/* Lists the cells of a resource that its chores move while no holding comes or goes, and gives how many. */
static size_t list_moving_cells(const orr_timeline *timeline, const orr_resource_state *resource,
                                moving_cell *list) {
    bool shifts = has_shifts(timeline, resource), fails = has_failures(timeline, resource);
    double held = resource->held, capacity = timeline->cells.at[resource->cells + CAPACITY], least = capacity;
    double may_fail = resource->traits & RESOURCE_BUSY_CLOCK ? held + resource->down - resource->held_down
                                                             : resource->units.length;
    size_t count = 0;
    ORR_EACH(shift, &resource->shifts)
        least = shifts ? MIN(least, shift->value) : least;
    if (shifts)
        list[count++] =
            (moving_cell){resource->cells + CAPACITY, {least, highest_capacity(timeline, resource)}};
    if (fails && held > 0)
        list[count++] = (moving_cell){resource->cells + BUSY, {0, held}};
    if ((shifts || fails) && held > 0)
        list[count++] = (moving_cell){resource->cells + UTILIZATION, {0, held / MAX(least, 1)}};
    for (uint32_t i = 0; resource->shares && i < ORR_RESOURCE_SHARES; i++) {
        double most = i == ORR_UNITS_DOWN   ? may_fail
                      : i == ORR_DOWN_SHARE ? may_fail / resource->size
                      : i == ORR_BUSY_SHARE ? held / MAX(resource->size, held)
                                            : 1;
        if (fails || (shifts && (i == ORR_IDLE_SHARE || i == ORR_OFF_SHARE)))
            list[count++] = (moving_cell){resource->shares + i, {0, most}};
    }
    return count;
}

orr_interval *orr_chores_bound_cells(const orr_timeline *timeline) {
    orr_interval *bounds = g_new(orr_interval, timeline->cells.length);
    for (uint32_t cell = 0; cell < timeline->cells.length; cell++) {
        double value = timeline->cells.at[cell];
        bounds[cell] = (orr_interval){value, value, isnan(value)};
    }
    moving_cell list[MOST_MOVING_CELLS];
    ORR_EACH(resource, &timeline->resources)
        for (size_t i = list_moving_cells(timeline, resource, list); i--;)
            bounds[list[i].cell] = list[i].range;
    return bounds;
}

static bool moves_a_watched_cell(const orr_timeline *timeline, const orr_resource_state *resource,
                                 bool (*counts)(const orr_timeline *, uint32_t, orr_tag, void *),
                                 void *data) {
    moving_cell list[MOST_MOVING_CELLS];
    for (size_t i = list_moving_cells(timeline, resource, list); i--;)
        for (uint32_t at = LINE(timeline->meters.at[list[i].cell].watchers)->first; at; at = CLAIM(at)->next)
            if (counts(timeline, CLAIM(at)->task, CLAIM(at)->tag, data))
                return true;
    return false;
}

/* Requests. */

/* Whether it would fit with every unit up and on shift. */
static bool may_fit(const orr_timeline *timeline, const orr_claim *claim,
                    const orr_resource_state *resource) {
    double room = highest_capacity(timeline, resource) - resource->held;
    for (uint32_t at = claim->flags & CLAIM_PREEMPT ? LINE(resource->holders)->last : 0;
         at && CLAIM(at)->priority < claim->priority; at = CLAIM(at)->previous)
        room += CLAIM(at)->task == claim->task ? 0 : CLAIM(at)->amount;
    return claim->amount <= room;
}

static bool may_have(const orr_timeline *timeline, uint32_t claim, const orr_resource_state *resource) {
    uint32_t head = orr_queue_head(timeline, resource);
    return may_fit(timeline, CLAIM(claim), resource) && (resource->traits & RESOURCE_DISPATCHED || !head ||
                                                         !orr_claim_is_ahead(CLAIM(head), CLAIM(claim)));
}

static bool may_be_served(const orr_timeline *timeline, uint32_t claim, const orr_resource_state *resource) {
    if (CLAIM(claim)->flags & (CLAIM_ANY | CLAIM_OWED))
        return may_have(timeline, claim, resource);
    for (uint32_t at = TASK(CLAIM(claim)->task)->waits; at; at = CLAIM(at)->sibling)
        if (!may_have(timeline, at, RESOURCE(orr_claim_resource(timeline, at))))
            return false;
    return true;
}

static bool may_serve_queue(const orr_timeline *timeline, const orr_resource_state *resource) {
    for (uint32_t at = orr_queue_head(timeline, resource); at;
         at = resource->traits & RESOURCE_DISPATCHED ? CLAIM(at)->next : 0)
        if (may_be_served(timeline, at, resource))
            return true;
    return false;
}

/* Holders that wait for a repair. */

static bool may_be_served_on_return(const orr_timeline *timeline, uint32_t claim) {
    const orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
    if (CLAIM(claim)->line != resource->bank_line)
        return may_be_served(timeline, claim, resource);
    ORR_EACH(id, &BANK(resource->bank)->members)
        if (may_have(timeline, claim, RESOURCE(*id)))
            return true;
    return false;
}

/* Whether a paused claim might be met as things stand, once it is back in its line. */
static bool may_be_met(orr_timeline *timeline, uint32_t index) {
    const orr_claim *claim = CLAIM(index);
    uint32_t id = LINE(claim->line)->owner;
    switch (LINE(claim->line)->role) {
    case LINE_JOINERS:
    case LINE_LISTENERS:
        return false;
    case LINE_WATCHERS:
        return TASK(claim->task)->wait == WAIT_CONDITION;
    case LINE_EXTERNAL:
        return orr_wait_earliest_end(timeline, claim->task) < INFINITY;
    case LINE_REQUESTS:
        return may_be_served_on_return(timeline, index);
    case LINE_GETTERS:
        return (double)(orr_store_length(timeline, id) + LINE(STORE(id)->putters)->length) >=
               MAX(claim->amount, 1);
    case LINE_PUTTERS:
        return (double)orr_store_length(timeline, id) < STORE(id)->capacity ||
               LINE(STORE(id)->getters)->first;
    case LINE_TANK:
        return orr_tank_allows(timeline, id, claim->amount);
    case LINE_RENDEZVOUS:
        return LINE(claim->line == PLACE(id)->takers ? PLACE(id)->givers : PLACE(id)->takers)->first;
    default:
        return true;
    }
}

static bool may_go_on_after_repair(orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    if ((self->flags & (TASK_PAUSED | TASK_SUSPENDED)) != TASK_PAUSED)
        return false;
    for (uint32_t claim = self->holds; claim; claim = CLAIM(claim)->sibling) {
        const orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
        if ((CLAIM(claim)->flags & (CLAIM_OWED | CLAIM_PAUSED)) == CLAIM_OWED &&
            !may_have(timeline, claim, resource))
            return false;
    }
    if (self->wait == WAIT_NOTHING || self->due < INFINITY)
        return true;
    for (uint32_t claim = self->waits; claim; claim = CLAIM(claim)->sibling)
        if (CLAIM(claim)->flags & CLAIM_DONE || may_be_met(timeline, claim))
            return true;
    return false;
}

bool orr_chores_may_wake(orr_timeline *timeline,
                         bool (*counts)(const orr_timeline *, uint32_t, orr_tag, void *), void *data) {
    ORR_EACH(resource, &timeline->resources) {
        bool repairs = false;
        ORR_EACH(unit, &resource->units) {
            if (!unit->down || !orr_event_is_pending(&timeline->root, unit->timer))
                continue;
            repairs = true;
            if (unit->holding && may_go_on_after_repair(timeline, CLAIM(unit->holding)->task))
                return true;
        }
        if (((repairs || has_shifts(timeline, resource)) && may_serve_queue(timeline, resource)) ||
            moves_a_watched_cell(timeline, resource, counts, data))
            return true;
    }
    return false;
}
