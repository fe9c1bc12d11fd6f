/* The calls that make, request and release resources. */
#include "events/holdings.h"

bool orr_capacity_check(orr_timeline *timeline, const char *name, double capacity) {
    if (capacity >= 0 && capacity == floor(capacity))
        return true;
    FAIL(RUN, "the capacity of '%s' must be a whole number, 0 or more", name);
    return false;
}

static inline bool units_check(orr_timeline *timeline, orr_need need) {
    if (!RESOURCE_OK(need.resource))
        return false;
    if (need.units >= 1 && need.units < 0x1p53 && need.units == (double)(int64_t)need.units)
        return true;
    FAIL(RUN, "the units of '%s' must be a whole number, 1 or more", RESOURCE_NAME(need.resource.id));
    return false;
}

orr_resource orr_resource_new(orr_env *env, const char *name, double capacity) {
    static const char *const suffixes[RESOURCE_CELLS] = {".busy", ".queue", ".capacity", ".utilization"};
    orr_timeline *timeline = env->timeline;
    uint32_t id = timeline->resources.length, cells = timeline->cells.length;
    for (uint32_t i = 0; i < RESOURCE_CELLS; i++)
        if (!orr_cell_add(env, name, suffixes[i], i == UTILIZATION ? ORR_CELL_UTILIZATION : ORR_CELL_GAUGE,
                          i == CAPACITY ? capacity : 0))
            return (orr_resource){0};
    if (!orr_capacity_check(timeline, name, capacity) ||
        !orr_name_add(timeline, env->index, ORR_NAME_RESOURCE, name, id))
        return (orr_resource){0};
    *orr_array_push(&timeline->resources) =
        (orr_resource_state){.cells = cells, .usable = capacity, .size = capacity};
    RESOURCE(id)->queue = orr_line_new(timeline, LINE_REQUESTS, id);
    RESOURCE(id)->holders = orr_line_new(timeline, LINE_HOLDERS, id);
    return ORR_HANDLE_OF(orr_resource, env->timeline, ORR_NAME_RESOURCE, id);
}

orr_resource orr_resource_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_resource, env->timeline, ORR_NAME_RESOURCE,
                         orr_name_find(env->timeline, env->index, ORR_NAME_RESOURCE, name));
}

void orr_resource_resize(orr_timeline *timeline, uint32_t id) {
    orr_resource_state *resource = RESOURCE(id);
    resource->usable = timeline->cells.at[resource->cells + CAPACITY];
    resource->size = MAX(resource->size, resource->usable);
    orr_line_touch(timeline, resource->queue);
    orr_resource_stir(timeline, resource);
    if (resource->traits & RESOURCE_WEARING)
        orr_units_grow(timeline, id, resource->size);
    orr_units_recount(timeline, id);
}

void orr_resource_set_capacity(orr_env *env, orr_resource resource, double capacity) {
    orr_timeline *timeline = env->timeline;
    if (!RESOURCE_OK(resource) || !MAY_CHANGE ||
        !orr_capacity_check(timeline, RESOURCE_NAME(resource.id), capacity))
        return;
    TRACE("capacity", timeline->current, RESOURCE_NAME(resource.id), capacity, -1);
    orr_resource_state *state = RESOURCE(resource.id);
    if (!state->altered)
        state->planned = timeline->cells.at[state->cells + CAPACITY];
    state->altered = timeline->events && capacity != state->planned;
    orr_gauge_set(timeline, state->cells + CAPACITY, capacity);
    if (!timeline->events && !state->shifts.length && !state->units.length && state->held == 0)
        state->size = 0; /* the capacity that it was made with never took effect */
    orr_resource_resize(timeline, resource.id);
    orr_lines_flush(timeline);
}

static orr_variable gauge(orr_timeline *timeline, orr_resource resource, uint32_t which) {
    return ORR_HANDLE_OF(orr_variable, timeline, ORR_NAME_CELL,
                         RESOURCE_OK(resource) ? RESOURCE(resource.id)->cells + which : 0);
}

orr_variable orr_resource_busy(orr_env *env, orr_resource resource) {
    return gauge(env->timeline, resource, BUSY);
}

orr_variable orr_resource_queue(orr_env *env, orr_resource resource) {
    return gauge(env->timeline, resource, QUEUE);
}

orr_variable orr_resource_capacity(orr_env *env, orr_resource resource) {
    return gauge(env->timeline, resource, CAPACITY);
}

orr_variable orr_resource_utilization(orr_env *env, orr_resource resource) {
    return gauge(env->timeline, resource, UTILIZATION);
}

inline bool orr_wait_granted(orr_timeline *timeline, uint32_t id, double units, double priority) {
    orr_holding_grant(timeline, timeline->current, id, units, priority);
    orr_resource_publish_use(timeline, RESOURCE(id));
    return orr_wait_go_on(timeline, ORR_GRANTED);
}

__attribute__((always_inline)) static inline bool request_one(orr_timeline *timeline, uint32_t id,
                                                              double units, double priority, uint8_t flags,
                                                              double timeout) {
    const orr_resource_state *resource = RESOURCE(id);
    TRACE("request", timeline->current, RESOURCE_NAME(id), units, -1);
    if (!orr_queue_head(timeline, resource) && units <= orr_resource_spare(resource))
        return orr_wait_granted(timeline, id, units, priority);
    uint32_t claim = orr_wait_claim(timeline, resource->queue, priority, units);
    CLAIM(claim)->flags |= flags;
    if (flags & CLAIM_PREEMPT || units <= orr_resource_spare(resource))
        orr_line_touch(timeline, resource->queue);
    else
        orr_resource_publish_queue(timeline, resource);
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}

bool orr_wait_resource(orr_env *env, orr_resource resource, double timeout) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, timeout) || !RESOURCE_OK(resource))
        return true;
    return request_one(timeline, resource.id, 1, 0, 0, timeout);
}

static G_GNUC_NO_INLINE bool refuse_request(orr_timeline *timeline) {
    FAIL(RUN, "a request needs a resource, and a priority that is a number");
    return false;
}

inline bool orr_request_check(orr_timeline *timeline, uint32_t id, double units, double priority) {
    return (!isnan(priority) || refuse_request(timeline)) && units_check(timeline, (orr_need){{id}, units}) &&
           !timeline->failure;
}

void orr_resource_dispatch_by(orr_timeline *timeline, uint32_t id, uint8_t trait) {
    RESOURCE(id)->traits |= trait;
    if (ORR_UNLIKELY(RESOURCE(id)->bank))
        orr_bank_close(timeline, RESOURCE(id)->bank);
}

bool orr_wait_units(orr_env *env, uint32_t id, double units, double priority, bool ranked, double timeout) {
    orr_timeline *timeline = env->timeline;
    if (!orr_request_check(timeline, id, units, priority) || !orr_wait_allowed(timeline, timeout))
        return true;
    if (ranked) {
        orr_task_extra(timeline, timeline->current)->ranked_until = 0;
        orr_resource_dispatch_by(timeline, id, RESOURCE_RANKED);
    }
    return request_one(timeline, id, units, priority, ranked ? CLAIM_RANKED : 0, timeout);
}

static bool request_check(orr_timeline *timeline, const orr_request *request) {
    if (!request || !request->needs || !request->count || isnan(request->priority))
        return refuse_request(timeline);
    for (size_t i = 0; i < request->count; i++)
        if (!units_check(timeline, request->needs[i]))
            return false;
    return !timeline->failure;
}

/* Serving such a queue first keeps a request that need not wait out of the others' statistics. */
static bool may_grant_at_once(const orr_timeline *timeline, uint32_t claim) {
    const orr_resource_state *resource = RESOURCE(orr_claim_resource(timeline, claim));
    return orr_claim_has_room(timeline, claim, true) &&
           (resource->traits & RESOURCE_DISPATCHED || orr_queue_head(timeline, resource) == claim);
}

bool orr_wait_request(orr_env *env, const orr_request *request) {
    orr_timeline *timeline = env->timeline;
    if (!request_check(timeline, request) || !orr_wait_allowed(timeline, request->timeout))
        return true;
    const orr_need *needs = request->needs;
    if (request->preempt)
        orr_holders_line_up(timeline);
    uint8_t flags = (request->preempt ? CLAIM_PREEMPT : 0) | (request->ranked ? CLAIM_RANKED : 0);
    if (request->ranked)
        orr_task_extra(timeline, timeline->current)->ranked_until = 0;
    for (size_t i = 0; request->ranked && i < request->count; i++)
        orr_resource_dispatch_by(timeline, needs[i].resource.id, RESOURCE_RANKED);
    if (request->count == 1)
        return request_one(timeline, needs->resource.id, needs->units, request->priority, flags,
                           request->timeout);
    for (size_t i = request->count; i--;) { /* so that the chain is in the order given */
        uint32_t id = needs[i].resource.id, queue = RESOURCE(id)->queue;
        TRACE("request", timeline->current, RESOURCE_NAME(id), needs[i].units, -1);
        uint32_t claim = orr_wait_claim(timeline, queue, request->priority, needs[i].units);
        CLAIM(claim)->flags |= flags | (request->any ? CLAIM_ANY : 0);
        const orr_claim *ahead = CLAIM(CLAIM(claim)->previous);
        if (ahead->task == timeline->current && !(ahead->flags & CLAIM_OWED))
            FAIL(MISUSE, "a request names '%s' twice; ask for more units instead", RESOURCE_NAME(id));
        if (request->any && may_grant_at_once(timeline, claim))
            orr_line_touch(timeline, queue);
    }
    for (size_t i = request->count; i--;)
        orr_line_touch(timeline, RESOURCE(needs[i].resource.id)->queue);
    return orr_wait_enter(timeline, WAIT_CLAIMS, request->timeout);
}

orr_grant orr_resource_granted(orr_env *env) {
    orr_timeline *timeline = env->timeline;
    uint32_t claim = TASK(orr_task_running(timeline))->holds;
    return (orr_grant){
        ORR_HANDLE_OF(orr_resource, timeline, ORR_NAME_RESOURCE, orr_claim_resource(timeline, claim)),
        CLAIM(claim)->amount, (int)CLAIM(claim)->tag.id};
}

void orr_holding_mark(orr_timeline *timeline, uint32_t mark) {
    uint32_t claim = TASK(timeline->current)->holds;
    if (claim)
        CLAIM(claim)->tag.kind = mark;
}

double orr_resource_held(orr_env *env, orr_resource resource, orr_process process) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = RESOURCE_OK(resource) ? orr_task_find(timeline, process) : 0;
    return orr_holdings_count(timeline, task, resource.id, CLAIM_OWED, INFINITY);
}

/* The usual release, of a process's only holding, with at most a lone request to serve: its claim becomes the
 * holding. Returns false, having done nothing, in any other case. */
static inline bool serve_successor(orr_timeline *timeline, const orr_resource_state *resource, uint32_t id) {
    uint32_t claim = TASK(timeline->current)->holds, head = LINE(resource->queue)->first,
             task = CLAIM(head)->task;
    if (CLAIM(claim)->line != resource->holders || CLAIM(claim)->sibling || timeline->holding ||
        resource->traits || resource->bank)
        return false;
    double units = CLAIM(claim)->amount;
    if (head && (CLAIM(head)->amount != units || orr_resource_spare(resource) != 0 || CLAIM(head)->sibling ||
                 TASK(task)->waits != head || timeline->preemptive))
        return false;
    orr_holding_give_back(timeline, claim, units, "release", true);
    TASK(timeline->current)->holds = 0;
    orr_claim_free(timeline, claim);
    if (!head) {
        orr_resource_publish_use(timeline, resource);
        return true;
    }
    orr_claim_unlink(timeline, head);
    TASK(task)->waits = 0;
    CLAIM(head)->sibling = TASK(task)->holds;
    TASK(task)->holds = head;
    orr_holding_begin(timeline, head, id, true);
    orr_wait_end(timeline, task, ORR_GRANTED);
    orr_gauge_set(timeline, resource->cells + QUEUE, LINE(resource->queue)->length);
    return true;
}

void orr_resource_release(orr_env *env, orr_resource resource) {
    orr_timeline *timeline = env->timeline;
    if (RESOURCE_OK(resource) && MAY_CHANGE &&
        !serve_successor(timeline, RESOURCE(resource.id), resource.id) &&
        !orr_holdings_give_up(timeline, timeline->current, resource.id, INFINITY))
        FAIL(MISUSE, "cannot release '%s', which is not held", RESOURCE_NAME(resource.id));
    orr_lines_flush(timeline);
}

static bool holds_enough(orr_timeline *timeline, orr_need need, unsigned except) {
    if (!units_check(timeline, need) || !MAY_CHANGE)
        return false;
    double held = orr_holdings_count(timeline, timeline->current, need.resource.id, except, need.units);
    if (held < need.units)
        FAIL(MISUSE, "cannot release %.0f of '%s', which is not held: only %.0f are", need.units,
             RESOURCE_NAME(need.resource.id), held);
    return held >= need.units;
}

void orr_resource_release_units(orr_env *env, orr_resource resource, double units) {
    orr_timeline *timeline = env->timeline;
    if (holds_enough(timeline, (orr_need){resource, units}, 0))
        orr_holdings_give_up(timeline, timeline->current, resource.id, units);
    orr_lines_flush(timeline);
}

void orr_resource_pass(orr_env *env, orr_resource resource, double units, orr_process to) {
    orr_timeline *timeline = env->timeline;
    uint32_t giver = timeline->current, task = orr_task_find(timeline, to), id = resource.id;
    if (units == INFINITY && RESOURCE_OK(resource))
        units = MAX(orr_holdings_count(timeline, giver, id, CLAIM_OWED, INFINITY), 1);
    if (!holds_enough(timeline, (orr_need){resource, units}, CLAIM_OWED) || task == giver)
        return;
    if (!task || TASK(task)->flags & (TASK_EVENT | TASK_ENDING))
        return orr_resource_release_units(env, resource, units);
    orr_holdings_pass(timeline, giver, id, units, task);
}
