/* Resources: requests, holdings and pre-emption. */
#include "events/internal.h"

enum { LOW_UNITS = 64 };

static inline void publish_load(orr_timeline *timeline, uint32_t cells, double busy) {
    double capacity = timeline->cells.at[cells + CAPACITY];
    orr_gauge_set(timeline, cells + BUSY, busy);
    orr_gauge_set(timeline, cells + UTILIZATION, capacity > 0 ? busy / capacity : busy > 0);
}

static G_GNUC_NO_INLINE void publish_with_shares(orr_timeline *timeline, const orr_resource_state *resource) {
    double busy = resource->held - resource->held_down;
    publish_load(timeline, resource->cells, busy);
    orr_shares_publish(timeline, resource, busy);
}

static void publish_use(orr_timeline *timeline, const orr_resource_state *resource) {
    if (ORR_UNLIKELY(resource->shares))
        return publish_with_shares(timeline, resource);
    publish_load(timeline, resource->cells, resource->held);
}

static inline void publish_queue(orr_timeline *timeline, const orr_resource_state *resource) {
    if (ORR_UNLIKELY(resource->bank)) {
        orr_bank_stir(timeline, resource);
        return orr_bank_publish_member(timeline, resource);
    }
    orr_gauge_set(timeline, resource->cells + QUEUE, LINE(resource->queue)->length);
}

/* Holdings. */

static uint32_t take_unit(orr_resource_state *resource) {
    if (ORR_LIKELY(~resource->low_units)) {
        uint32_t unit = (uint32_t)__builtin_ctzll(~resource->low_units);
        resource->low_units |= UINT64_C(1) << unit;
        return unit;
    }
    if (resource->free_units.length)
        return resource->free_units.at[--resource->free_units.length];
    return LOW_UNITS + resource->high_units++;
}

/* Makes a claim that is in no line a holding. A caller may know that the resource is `plain`: it has no
 * traits and no bank. */
static inline void begin_holding(orr_timeline *timeline, uint32_t claim, uint32_t resource, bool plain) {
    orr_claim *holding = CLAIM(claim);
    holding->line = RESOURCE(resource)->holders;
    holding->flags = 0;
    holding->order = timeline->order++;
    RESOURCE(resource)->held += holding->amount;
    if (!plain && ORR_UNLIKELY(RESOURCE(resource)->traits & RESOURCE_FAILS))
        orr_units_take(timeline, claim, NULL);
    else
        holding->tag.id = take_unit(RESOURCE(resource));
    if (timeline->preemptive)
        orr_claim_link(timeline, claim);
    TRACE("grant", CLAIM(claim)->task, RESOURCE_NAME(resource), CLAIM(claim)->amount,
          (int)CLAIM(claim)->tag.id);
}

static void grant(orr_timeline *timeline, uint32_t task, uint32_t resource, double units, double priority) {
    begin_holding(timeline, orr_claim_new(timeline, 0, task, &TASK(task)->holds, priority, units), resource,
                  false);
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
    uint64_t bit = holding->tag.id < LOW_UNITS ? UINT64_C(1) << holding->tag.id : 0;
    if (resource->traits & RESOURCE_FAILS)
        orr_units_take(timeline, claim, from);
    else if (bit & ~resource->low_units)
        resource->low_units |= bit;
    else
        holding->tag.id = take_unit(resource);
    resource->held += holding->amount;
    if (timeline->preemptive)
        orr_claim_link(timeline, claim);
    orr_line_touch(timeline, resource->queue);
    trace_holding(timeline, claim);
}

static inline void give_back(orr_timeline *timeline, uint32_t claim, double units, const char *why,
                             bool plain) {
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
    if (ORR_LIKELY(holding->tag.id < LOW_UNITS))
        resource->low_units &= ~(UINT64_C(1) << holding->tag.id);
    else
        *orr_array_push(&resource->free_units) = holding->tag.id;
}

static void review_holder(orr_timeline *timeline, uint32_t task) {
    orr_task_note_stalls(timeline, task);
    orr_task_review(timeline, task);
}

/* Releases up to `units`, latest first, of one resource or (for 0) of all. Returns whether it held any. */
static bool release(orr_timeline *timeline, uint32_t task, uint32_t only, double units) {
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
            give_back(timeline, claim, part, "release", false);
        orr_line_touch(timeline, RESOURCE(resource)->queue);
        any = true;
        units -= part;
        if ((holding->amount -= part) == 0) {
            *link = holding->sibling;
            orr_claim_free(timeline, claim);
        }
    }
    if (ORR_UNLIKELY(TASK(task)->flags & TASK_PREEMPTED))
        review_holder(timeline, task);
    return any;
}

void orr_holdings_release(orr_timeline *timeline, uint32_t task) {
    release(timeline, task, 0, INFINITY);
}

/* Counts the units, up to `enough`, of the claims that have none of the flags `except`. */
static double count_held(const orr_timeline *timeline, uint32_t task, uint32_t resource, unsigned except,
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

/* The last holder, walking from the back, that must be counted for a request to fit; or 0 if it cannot.
 * `surplus` is then what those holders have beyond the need. */
static uint32_t last_victim(const orr_timeline *timeline, uint32_t claim, double *surplus) {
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
    give_back(timeline, claim, CLAIM(claim)->amount, "preempt", false);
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
    review_holder(timeline, task);
}

static bool fits(const orr_timeline *timeline, uint32_t claim) {
    return CLAIM(claim)->amount <= orr_resource_spare(RESOURCE(orr_claim_resource(timeline, claim)));
}

/* Spares those whom the surplus covers, the more important first. */
static void make_room(orr_timeline *timeline, uint32_t claim) {
    double surplus = 0;
    for (uint32_t at = last_victim(timeline, claim, &surplus), next = 0; at; at = next) {
        next = CLAIM(at)->next;
        double gain = gain_from(timeline, CLAIM(claim), at);
        if (gain <= surplus)
            surplus -= gain;
        else
            evict(timeline, at);
    }
}

/* Serving. */

static inline bool has_room(const orr_timeline *timeline, uint32_t claim, bool by_force) {
    double surplus = 0;
    return fits(timeline, claim) ||
           (by_force && CLAIM(claim)->flags & CLAIM_PREEMPT && last_victim(timeline, claim, &surplus));
}

bool orr_request_has_room(const orr_timeline *timeline, uint32_t claim) {
    return has_room(timeline, claim, true);
}

static bool is_next(orr_timeline *timeline, uint32_t claim) {
    uint32_t id = orr_claim_resource(timeline, claim);
    return RESOURCE(id)->traits & RESOURCE_DISPATCHED ? orr_dispatch_next(timeline, id) == claim
                                                      : orr_queue_head(timeline, RESOURCE(id)) == claim;
}

/* `head` is a claim of the same request that is known to be next. */
static inline bool can_have(orr_timeline *timeline, uint32_t claim, uint32_t head, bool by_force) {
    return has_room(timeline, claim, by_force) && (claim == head || is_next(timeline, claim));
}

static void grant_claim(orr_timeline *timeline, uint32_t claim) {
    if (ORR_UNLIKELY(!fits(timeline, claim)))
        make_room(timeline, claim);
    grant(timeline, CLAIM(claim)->task, orr_claim_resource(timeline, claim), CLAIM(claim)->amount,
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
    begin_holding(timeline, claim, orr_claim_resource(timeline, claim), false);
    if (lost.kind && lost.id != CLAIM(claim)->tag.id && timeline->hooks->regained)
        timeline->hooks->regained(timeline, task, lost.kind, lost.id, CLAIM(claim)->tag.id);
    review_holder(timeline, task);
}

bool orr_request_serve(orr_timeline *timeline, uint32_t head) {
    uint32_t task = CLAIM(head)->task, first = TASK(task)->waits;
    if (!has_room(timeline, head, true))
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
    grant(timeline, CLAIM(head)->task, chosen, CLAIM(head)->amount, CLAIM(head)->priority);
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
    publish_use(timeline, RESOURCE(resource));
    publish_queue(timeline, RESOURCE(resource));
}

/* The public calls. */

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
    grant(timeline, timeline->current, id, units, priority);
    publish_use(timeline, RESOURCE(id));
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
        publish_queue(timeline, resource);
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
    return has_room(timeline, claim, true) &&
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
    return count_held(timeline, task, resource.id, CLAIM_OWED, INFINITY);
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
    give_back(timeline, claim, units, "release", true);
    TASK(timeline->current)->holds = 0;
    orr_claim_free(timeline, claim);
    if (!head) {
        publish_use(timeline, resource);
        return true;
    }
    orr_claim_unlink(timeline, head);
    TASK(task)->waits = 0;
    CLAIM(head)->sibling = TASK(task)->holds;
    TASK(task)->holds = head;
    begin_holding(timeline, head, id, true);
    orr_wait_end(timeline, task, ORR_GRANTED);
    orr_gauge_set(timeline, resource->cells + QUEUE, LINE(resource->queue)->length);
    return true;
}

void orr_resource_release(orr_env *env, orr_resource resource) {
    orr_timeline *timeline = env->timeline;
    if (RESOURCE_OK(resource) && MAY_CHANGE &&
        !serve_successor(timeline, RESOURCE(resource.id), resource.id) &&
        !release(timeline, timeline->current, resource.id, INFINITY))
        FAIL(MISUSE, "cannot release '%s', which is not held", RESOURCE_NAME(resource.id));
    orr_lines_flush(timeline);
}

static bool holds_enough(orr_timeline *timeline, orr_need need, unsigned except) {
    if (!units_check(timeline, need) || !MAY_CHANGE)
        return false;
    double held = count_held(timeline, timeline->current, need.resource.id, except, need.units);
    if (held < need.units)
        FAIL(MISUSE, "cannot release %.0f of '%s', which is not held: only %.0f are", need.units,
             RESOURCE_NAME(need.resource.id), held);
    return held >= need.units;
}

void orr_resource_release_units(orr_env *env, orr_resource resource, double units) {
    orr_timeline *timeline = env->timeline;
    if (holds_enough(timeline, (orr_need){resource, units}, 0))
        release(timeline, timeline->current, resource.id, units);
    orr_lines_flush(timeline);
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
        holding->tag.id = units < old->amount ? take_unit(RESOURCE(id)) : old->tag.id;
    old->amount -= units;
    if (timeline->preemptive)
        orr_claim_link(timeline, made);
    TRACE("grant", task, RESOURCE_NAME(id), units, (int)holding->tag.id);
}

void orr_resource_pass(orr_env *env, orr_resource resource, double units, orr_process to) {
    orr_timeline *timeline = env->timeline;
    uint32_t giver = timeline->current, task = orr_task_find(timeline, to), id = resource.id;
    if (units == INFINITY && RESOURCE_OK(resource))
        units = MAX(count_held(timeline, giver, id, CLAIM_OWED, INFINITY), 1);
    if (!holds_enough(timeline, (orr_need){resource, units}, CLAIM_OWED) || task == giver)
        return;
    if (!task || TASK(task)->flags & (TASK_EVENT | TASK_ENDING))
        return orr_resource_release_units(env, resource, units);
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
    review_holder(timeline, giver);
    review_holder(timeline, task);
    orr_timeline_flush(timeline);
}
