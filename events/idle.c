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

bool orr_task_may_break_down(const orr_timeline *timeline, uint32_t task) {
    for (uint32_t claim = TASK(task)->holds; claim; claim = CLAIM(claim)->sibling)
        if (!(CLAIM(claim)->flags & CLAIM_OWED) &&
            has_failures(timeline, RESOURCE(orr_claim_resource(timeline, claim))))
            return true;
    return false;
}

/* The first claim of a wait that failures take out of its lines, and repairs put back; or 0. */
static uint32_t fitful_wait(const orr_timeline *timeline, uint32_t task) {
    return TASK(task)->state == TASK_WAITING && orr_task_may_break_down(timeline, task) ? TASK(task)->waits
                                                                                        : 0;
}

#define EACH_FITFUL_CLAIM(claim)                                                                             \
    for (uint32_t task = 1; task < timeline->tasks.length; task++)                                           \
        for (uint32_t claim = fitful_wait(timeline, task); claim; (claim) = CLAIM(claim)->sibling)

/* The resources in whose queues a request stands. `alone` is room for the only one. */
static size_t list_queues(const orr_timeline *timeline, uint32_t claim, uint32_t *alone,
                          const uint32_t **ids) {
    uint32_t bank = orr_claim_bank(timeline, claim);
    *alone = orr_claim_resource(timeline, claim);
    *ids = bank ? BANK(bank)->members.at : alone;
    return bank ? BANK(bank)->members.length : 1;
}

static double highest_capacity(const orr_timeline *timeline, const orr_resource_state *resource) {
    return MAX(timeline->cells.at[resource->cells + CAPACITY],
               has_shifts(timeline, resource) ? orr_schedule_peak_ahead(resource, INFINITY) : 0);
}

/* Cells. */

/* Widens the cells of a resource that its chores move while no holding comes or goes. */
static void bound_resource(const orr_timeline *timeline, const orr_resource_state *resource,
                           orr_interval *bounds) {
    bool shifts = has_shifts(timeline, resource), fails = has_failures(timeline, resource);
    double held = resource->held, capacity = timeline->cells.at[resource->cells + CAPACITY], least = capacity;
    double may_fail = resource->traits & RESOURCE_BUSY_CLOCK ? held + resource->down - resource->held_down
                                                             : resource->units.length;
    ORR_EACH(shift, &resource->shifts)
        least = shifts ? MIN(least, shift->value) : least;
    if (shifts)
        bounds[resource->cells + CAPACITY] = (orr_interval){least, highest_capacity(timeline, resource)};
    if (fails && held > 0)
        bounds[resource->cells + BUSY] = (orr_interval){0, held};
    if ((shifts || fails) && held > 0)
        bounds[resource->cells + UTILIZATION] = (orr_interval){0, held / MAX(least, 1)};
    for (uint32_t i = 0; resource->shares && i < ORR_RESOURCE_SHARES; i++) {
        double most = i == ORR_UNITS_DOWN   ? may_fail
                      : i == ORR_DOWN_SHARE ? may_fail / resource->size
                      : i == ORR_BUSY_SHARE ? held / MAX(resource->size, held)
                                            : 1;
        if (fails || (shifts && (i == ORR_IDLE_SHARE || i == ORR_OFF_SHARE)))
            bounds[resource->shares + i] = (orr_interval){0, most};
    }
}

static void bound_queues(const orr_timeline *timeline, uint32_t claim, orr_interval *bounds) {
    bool is_in_line = CLAIM(claim)->flags & CLAIM_LINKED;
    uint32_t alone;
    const uint32_t *ids;
    for (size_t i = list_queues(timeline, claim, &alone, &ids); i--;) {
        bounds[RESOURCE(ids[i])->cells + QUEUE].lo -= is_in_line;
        bounds[RESOURCE(ids[i])->cells + QUEUE].hi += !is_in_line;
    }
}

orr_interval *orr_chores_bound_cells(const orr_timeline *timeline) {
    orr_interval *bounds = g_new(orr_interval, timeline->cells.length);
    for (uint32_t cell = 0; cell < timeline->cells.length; cell++) {
        double value = timeline->cells.at[cell];
        bounds[cell] = (orr_interval){value, value, isnan(value)};
    }
    ORR_EACH(resource, &timeline->resources)
        bound_resource(timeline, resource, bounds);
    EACH_FITFUL_CLAIM(claim)
        if (LINE(CLAIM(claim)->line)->role == LINE_REQUESTS)
            bound_queues(timeline, claim, bounds);
    return bounds;
}

static bool move_a_watched_cell(const orr_timeline *timeline,
                                bool (*counts)(const orr_timeline *, uint32_t, orr_tag, void *), void *data) {
    g_autofree orr_interval *bounds = orr_chores_bound_cells(timeline);
    for (uint32_t cell = 0; cell < timeline->cells.length; cell++)
        for (uint32_t at = bounds[cell].lo < bounds[cell].hi ? LINE(timeline->meters.at[cell].watchers)->first
                                                             : 0;
             at; at = CLAIM(at)->next)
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

/* The first claim of a line that no failure takes out of it, or 0. */
static uint32_t steady_head(const orr_timeline *timeline, uint32_t line) {
    uint32_t at = LINE(line)->first;
    while (at && !(CLAIM(at)->flags & CLAIM_OWED) && orr_task_may_break_down(timeline, CLAIM(at)->task))
        at = CLAIM(at)->next;
    return at;
}

static bool may_come_first(const orr_timeline *timeline, uint32_t claim, uint32_t line) {
    uint32_t head = steady_head(timeline, line);
    return !head || !orr_claim_is_ahead(CLAIM(head), CLAIM(claim));
}

static bool may_have(const orr_timeline *timeline, uint32_t claim, const orr_resource_state *resource) {
    return may_fit(timeline, CLAIM(claim), resource) &&
           (resource->traits & RESOURCE_DISPATCHED || (may_come_first(timeline, claim, resource->queue) &&
                                                       may_come_first(timeline, claim, resource->bank_line)));
}

static bool may_be_served(const orr_timeline *timeline, uint32_t claim, const orr_resource_state *resource) {
    if (CLAIM(claim)->flags & (CLAIM_ANY | CLAIM_OWED))
        return may_have(timeline, claim, resource);
    for (uint32_t at = TASK(CLAIM(claim)->task)->waits; at; at = CLAIM(at)->sibling)
        if (!may_have(timeline, at, RESOURCE(orr_claim_resource(timeline, at))))
            return false;
    return true;
}

static bool may_serve_line(const orr_timeline *timeline, const orr_resource_state *resource, uint32_t line) {
    uint32_t last = resource->traits & RESOURCE_DISPATCHED ? 0 : steady_head(timeline, line);
    for (uint32_t at = LINE(line)->first; at; at = at == last ? 0 : CLAIM(at)->next)
        if (may_be_served(timeline, at, resource))
            return true;
    return false;
}

static bool may_serve_queue(const orr_timeline *timeline, const orr_resource_state *resource) {
    return may_serve_line(timeline, resource, resource->queue) ||
           may_serve_line(timeline, resource, resource->bank_line);
}

/* Holders that wait for a repair. */

static bool may_be_served_on_return(const orr_timeline *timeline, uint32_t claim) {
    uint32_t alone;
    const uint32_t *ids;
    for (size_t i = list_queues(timeline, claim, &alone, &ids); i--;)
        if (may_be_served(timeline, claim, RESOURCE(ids[i])))
            return true;
    return false;
}

/* Whether a claim might be met as things stand, once it is in its line and nobody holds it up. */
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

/* Those that wait behind a holder. */

/* Whether anybody might be served once a failure takes the claim out of its line. */
static bool holds_others_up(orr_timeline *timeline, uint32_t claim) {
    const orr_line *in = LINE(CLAIM(claim)->line);
    bool blocks = in->role == LINE_GETTERS
                      ? CLAIM(claim)->amount > 1 && CLAIM(claim)->flags & CLAIM_LINKED
                      : (in->role == LINE_REQUESTS || in->role == LINE_TANK) && in->first == claim;
    if (blocks && in->role == LINE_REQUESTS) {
        uint32_t alone;
        const uint32_t *ids;
        for (size_t i = list_queues(timeline, claim, &alone, &ids); i--;)
            if (may_serve_queue(timeline, RESOURCE(ids[i])))
                return true;
        return false;
    }
    for (uint32_t at = blocks ? CLAIM(claim)->next : 0; at; at = CLAIM(at)->next) {
        if (may_be_met(timeline, at))
            return true;
        if ((in->role == LINE_TANK || CLAIM(at)->amount > 1) &&
            !orr_task_may_break_down(timeline, CLAIM(at)->task))
            break;
    }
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
        if ((repairs || has_shifts(timeline, resource)) && may_serve_queue(timeline, resource))
            return true;
    }
    EACH_FITFUL_CLAIM(claim)
        if (holds_others_up(timeline, claim))
            return true;
    return move_a_watched_cell(timeline, counts, data);
}
