/* Finding processes that wait in a circle for each other's holdings.
 *
 * All that wait with no time-out, for units or for the end of a process, are first taken to be stuck, and all
 * others to give back what they hold. Whoever could then be served is not stuck after all, and gives back in
 * turn (Holt's reduction, 1972). Of those that are left, some only wait behind a circle, and the rest are on
 * one. */
#include "events/internal.h"

#include "core/digraph.h"

/* One resource, as the reduction sees it. */
typedef struct {
    double most, free;   /* its highest capacity to come, and what the stuck leave of that */
    uint32_t first, end; /* its part of `needs`, from the first that may be stuck */
    bool listed;         /* it is in `changed` */
    bool strict;         /* nobody passes another in its line */
} supply;

typedef struct {
    const orr_timeline *timeline;
    orr_circles which;
    bool *stuck; /* by task */
    supply *supplies;
    double *ranks;               /* by claim, for the needs in lines that have ranks */
    ORR_ARRAY(uint32_t) needs;   /* the claims that the stuck wait for, in the order of their lines */
    ORR_ARRAY(uint32_t) changed; /* the resources whose needs are to be tried again */
    ORR_ARRAY(uint32_t) freed;   /* the tasks that are no longer stuck, and have yet to give back */
} reduction;

static uint32_t next_owed(const orr_timeline *timeline, uint32_t claim) {
    while (claim && (CLAIM(claim)->flags & (CLAIM_OWED | CLAIM_PAUSED)) != CLAIM_OWED)
        claim = CLAIM(claim)->sibling;
    return claim;
}

/* A task needs the holdings that it has lost, or else the claims of a request with no time-out. */
static uint32_t first_need(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    if (self->state != TASK_WAITING || self->flags & (TASK_EVENT | TASK_ENDING | TASK_SUSPENDED))
        return 0;
    uint32_t owed = self->flags & TASK_PREEMPTED ? next_owed(timeline, self->holds) : 0;
    bool requests = LINE(CLAIM(self->waits)->line)->role == LINE_REQUESTS && self->due == INFINITY &&
                    !orr_claim_bank(timeline, self->waits);
    return owed || !requests ? owed : self->waits;
}

static uint32_t next_need(const orr_timeline *timeline, uint32_t claim) {
    return CLAIM(claim)->flags & CLAIM_OWED ? next_owed(timeline, CLAIM(claim)->sibling)
                                            : CLAIM(claim)->sibling;
}

/* The task whose end it waits for with no time-out, if it has no needs; or 0. */
static uint32_t joined_by(const orr_timeline *timeline, uint32_t task) {
    const orr_line *in = LINE(CLAIM(TASK(task)->waits)->line);
    bool joins = TASK(task)->state == TASK_WAITING && in->role == LINE_JOINERS && !in->touched &&
                 TASK(task)->due == INFINITY &&
                 !(TASK(task)->flags & (TASK_EVENT | TASK_ENDING | TASK_SUSPENDED));
    return joins && !first_need(timeline, task) ? in->owner : 0;
}

#define EACH_NEED(claim, task)                                                                               \
    for (uint32_t claim = first_need(timeline, task); claim; (claim) = next_need(timeline, claim))
#define EACH_HOLDING(claim, task)                                                                            \
    for (uint32_t claim = TASK(task)->holds; claim; (claim) = CLAIM(claim)->sibling)                         \
        if (!(CLAIM(claim)->flags & CLAIM_OWED))

/* The bank whose members it waits for with no time-out, or 0. The reduction leaves such requests out. */
static uint32_t bank_awaited(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    return LINE(CLAIM(self->waits)->line)->role == LINE_REQUESTS && self->due == INFINITY
               ? orr_claim_bank(timeline, self->waits)
               : 0;
}

bool orr_task_awaits(const orr_timeline *timeline, uint32_t task, uint32_t resource) {
    if (RESOURCE(resource)->bank && RESOURCE(resource)->bank == bank_awaited(timeline, task))
        return true;
    EACH_NEED(claim, task)
        if (orr_claim_resource(timeline, claim) == resource)
            return true;
    return false;
}

/* The reduction. */

static void note_change(reduction *self, uint32_t id) {
    if (!self->supplies[id].listed)
        *orr_array_push(&self->changed) = id;
    self->supplies[id].listed = true;
}

static bool lacks_units(const reduction *self, uint32_t claim) {
    const orr_timeline *timeline = self->timeline;
    const orr_claim *need = CLAIM(claim);
    uint32_t id = orr_claim_resource(timeline, claim);
    double room = self->supplies[id].free;
    for (uint32_t at = need->flags & CLAIM_PREEMPT ? LINE(RESOURCE(id)->holders)->last : 0;
         at && CLAIM(at)->priority < need->priority && room < need->amount; at = CLAIM(at)->previous)
        room += self->stuck[CLAIM(at)->task] && CLAIM(at)->task != need->task ? CLAIM(at)->amount : 0;
    return need->amount > room;
}

/* The first stuck task of a line in which nobody passes another; or 0. */
static uint32_t stuck_head(reduction *self, uint32_t id) {
    const orr_timeline *timeline = self->timeline;
    supply *of = &self->supplies[id];
    while (of->first < of->end && !self->stuck[CLAIM(self->needs.at[of->first])->task])
        of->first++;
    return of->strict && of->first < of->end ? CLAIM(self->needs.at[of->first])->task : 0;
}

/* A need for more than there ever is waits for nobody's holding. */
static bool is_blocked(reduction *self, uint32_t claim) {
    const orr_timeline *timeline = self->timeline;
    uint32_t id = orr_claim_resource(timeline, claim), head = stuck_head(self, id);
    return CLAIM(claim)->amount <= self->supplies[id].most &&
           (lacks_units(self, claim) || (head && head != CLAIM(claim)->task));
}

static void give_back(reduction *self, uint32_t task) {
    const orr_timeline *timeline = self->timeline;
    EACH_NEED(claim, task)
        note_change(self, orr_claim_resource(timeline, claim));
    EACH_HOLDING(claim, task) {
        self->supplies[orr_claim_resource(timeline, claim)].free += CLAIM(claim)->amount;
        note_change(self, orr_claim_resource(timeline, claim));
    }
}

/* Frees a task, and in turn those that wait for its end. */
static void set_free(reduction *self, uint32_t task) {
    const orr_timeline *timeline = self->timeline;
    self->stuck[task] = false;
    for (*orr_array_push(&self->freed) = task; self->freed.length;) {
        task = self->freed.at[--self->freed.length];
        give_back(self, task);
        for (uint32_t at = LINE(EXTRA(task)->joiners)->first; at; at = CLAIM(at)->next) {
            uint32_t joiner = CLAIM(at)->task;
            if (self->stuck[joiner] && joined_by(timeline, joiner) == task) {
                self->stuck[joiner] = false;
                *orr_array_push(&self->freed) = joiner;
            }
        }
    }
}

static void try_to_free(reduction *self, uint32_t task) {
    const orr_timeline *timeline = self->timeline;
    bool some = false, all = true;
    EACH_NEED(claim, task) {
        bool blocked = is_blocked(self, claim);
        some |= blocked;
        all &= blocked;
    }
    if (!(CLAIM(first_need(timeline, task))->flags & CLAIM_ANY ? all : some))
        set_free(self, task);
}

static void reduce(reduction *self) {
    const orr_timeline *timeline = self->timeline;
    for (uint32_t task = 1; task < timeline->tasks.length; task++)
        if (self->stuck[task] && joined_by(timeline, task) && !self->stuck[joined_by(timeline, task)])
            set_free(self, task);
    for (uint32_t next = 0; next < self->changed.length; next++) {
        uint32_t id = self->changed.at[next];
        supply *of = &self->supplies[id];
        of->listed = false;
        for (uint32_t i = of->first; i < of->end; i++) {
            uint32_t task = CLAIM(self->needs.at[i])->task;
            if (self->stuck[task])
                try_to_free(self, task);
            if (stuck_head(self, id) == task)
                break;
        }
    }
}

/* The order of the lines. */

/* Whether a need waits only for its turn. */
static bool has_room(const orr_timeline *timeline, uint32_t claim) {
    if (CLAIM(claim)->flags & (CLAIM_ANY | CLAIM_OWED))
        return orr_request_has_room(timeline, claim);
    EACH_NEED(part, CLAIM(claim)->task)
        if (!orr_request_has_room(timeline, part))
            return false;
    return true;
}

static int by_rank(const void *a, const void *b, void *data) {
    const reduction *self = data;
    const orr_timeline *timeline = self->timeline;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    if (!orr_claims_are_peers(CLAIM(first), CLAIM(second)))
        return orr_claim_is_ahead(CLAIM(first), CLAIM(second)) ? -1 : 1;
    return (self->ranks[first] < self->ranks[second]) - (self->ranks[first] > self->ranks[second]);
}

static double fixed_rank(const orr_timeline *timeline, uint32_t claim) {
    if (!(CLAIM(claim)->flags & CLAIM_RANKED))
        return 0;
    return timeline->hooks->fixed_rank ? timeline->hooks->fixed_rank(timeline, CLAIM(claim)->task) : NAN;
}

/* Puts a line's needs in the order of their ranks, and says whether that order counts. A rank that may change
 * is not worked out, as it may draw; but whoever has room and still waits has evidently been outranked. */
static bool order_by_rank(reduction *self, const supply *of) {
    uint32_t *needs = self->needs.at + of->first, count = of->end - of->first;
    bool fixed = true, outranked = false;
    self->ranks = self->ranks ?: g_new(double, self->timeline->claims.length);
    for (uint32_t i = 0; i < count && fixed; i++)
        fixed = !isnan(self->ranks[needs[i]] = fixed_rank(self->timeline, needs[i]));
    for (uint32_t i = 0; i < count && !fixed; i++) {
        bool waits_its_turn = has_room(self->timeline, needs[i]);
        self->ranks[needs[i]] = waits_its_turn ? -1 : 0;
        outranked |= waits_its_turn;
    }
    g_qsort_with_data(needs, (int)count, sizeof *needs, by_rank, self);
    return fixed || (outranked && self->which == ORR_CIRCLES_PRESENT);
}

static void order_lines(reduction *self) {
    const orr_timeline *timeline = self->timeline;
    ORR_EACH(id, &self->changed)
        self->supplies[*id].strict =
            self->which != ORR_CIRCLES_IN_ANY_ORDER && !(RESOURCE(*id)->traits & RESOURCE_OVERTAKES) &&
            (!(RESOURCE(*id)->traits & RESOURCE_RANKED) || order_by_rank(self, &self->supplies[*id]));
}

static void take_stock(reduction *self) {
    const orr_timeline *timeline = self->timeline;
    double end = self->which == ORR_CIRCLES_PRESENT ? timeline->end : INFINITY;
    for (uint32_t id = 1; id < timeline->resources.length; id++) {
        const orr_resource_state *resource = RESOURCE(id);
        double scheduled = resource->shift_event.index ? orr_schedule_peak_ahead(resource, end) : 0;
        self->supplies[id].most = self->supplies[id].free =
            MAX(timeline->cells.at[resource->cells + CAPACITY], scheduled);
    }
    for (uint32_t task = 1; task < timeline->tasks.length; task++) {
        if (!(self->stuck[task] = first_need(timeline, task) || joined_by(timeline, task)))
            continue;
        EACH_NEED(claim, task)
            *orr_array_push(&self->needs) = claim;
        EACH_HOLDING(claim, task)
            self->supplies[orr_claim_resource(timeline, claim)].free -= CLAIM(claim)->amount;
    }
    orr_claims_sort(timeline, self->needs.at, self->needs.length);
    for (uint32_t i = 0; i < self->needs.length; i++) {
        uint32_t id = orr_claim_resource(timeline, self->needs.at[i]);
        self->supplies[id].first = self->supplies[id].end ? self->supplies[id].first : i;
        self->supplies[id].end = i + 1;
        note_change(self, id);
    }
}

/* The circles. */

/* The nodes are the tasks, and then the resources. */
static orr_digraph wait_for_graph(reduction *self) {
    const orr_timeline *timeline = self->timeline;
    uint32_t tasks = timeline->tasks.length;
    orr_digraph graph = orr_digraph_new(tasks + timeline->resources.length);
    for (uint32_t task = 1; task < tasks; task++) {
        if (!self->stuck[task])
            continue;
        if (joined_by(timeline, task))
            orr_digraph_link(&graph, task, joined_by(timeline, task));
        EACH_NEED(claim, task) {
            uint32_t id = orr_claim_resource(timeline, claim);
            if (is_blocked(self, claim))
                orr_digraph_link(&graph, task, lacks_units(self, claim) ? tasks + id : stuck_head(self, id));
        }
        EACH_HOLDING(claim, task)
            orr_digraph_link(&graph, tasks + orr_claim_resource(timeline, claim), task);
    }
    return graph;
}

static GArray *tasks_in_circles(reduction *self) {
    g_auto(orr_digraph) graph = wait_for_graph(self);
    g_autofree uint32_t *component = g_new(uint32_t, graph.count), *order = g_new(uint32_t, graph.count);
    uint32_t components = orr_digraph_components(&graph, component, order),
             tasks = self->timeline->tasks.length;
    g_autofree uint32_t *sizes = g_new0(uint32_t, components);
    for (uint32_t node = 0; node < (self->which == ORR_CIRCLES_PRESENT ? graph.count : tasks); node++)
        sizes[component[node]]++;
    GArray *found = NULL;
    for (uint32_t task = 1; task < tasks; task++) {
        if (sizes[component[task]] < 2)
            continue;
        found = found ?: g_array_new(false, false, sizeof task);
        g_array_append_val(found, task);
    }
    return found;
}

static bool may_be_stuck(const orr_timeline *timeline, uint32_t task) {
    return first_need(timeline, task) || joined_by(timeline, task) || bank_awaited(timeline, task);
}

static bool any_holder_waits(const orr_timeline *timeline) {
    for (uint32_t task = 1; task < timeline->tasks.length && timeline->resources.length > 1; task++)
        if (TASK(task)->holds && may_be_stuck(timeline, task))
            return true;
    return false;
}

/* Requests in a bank's line are not stuck if some member will come free, and has no others to serve. */
static bool may_banks_be_stuck(const orr_timeline *timeline) {
    if (!timeline->banks.length)
        return false;
    g_autofree bool *doubtful = g_new0(bool, timeline->resources.length);
    g_autofree bool *awaited = g_new0(bool, timeline->banks.length);
    for (uint32_t task = 1; task < timeline->tasks.length; task++) {
        awaited[bank_awaited(timeline, task)] = true;
        EACH_NEED(claim, task)
            doubtful[orr_claim_resource(timeline, claim)] = true;
        EACH_HOLDING(claim, task)
            doubtful[orr_claim_resource(timeline, claim)] |= may_be_stuck(timeline, task);
    }
    for (uint32_t id = 1; id < timeline->resources.length; id++)
        awaited[RESOURCE(id)->bank] &= doubtful[id];
    return memchr(awaited + 1, true, timeline->banks.length - 1);
}

GArray *orr_deadlock_find(const orr_timeline *timeline, orr_circles which) {
    if (!any_holder_waits(timeline))
        return NULL;
    if (may_banks_be_stuck(timeline)) {
        orr_timeline copy = {0};
        orr_state_copy(&orr_timeline_layout, &copy, timeline);
        orr_banks_close(&copy);
        GArray *found = orr_deadlock_find(&copy, which);
        orr_state_clear(&orr_timeline_layout, &copy);
        return found;
    }
    g_autofree bool *stuck = g_new0(bool, timeline->tasks.length);
    g_autofree supply *supplies = g_new0(supply, timeline->resources.length);
    reduction self = {timeline, which, stuck, supplies};
    take_stock(&self);
    order_lines(&self);
    reduce(&self);
    GArray *found = memchr(stuck, true, timeline->tasks.length) ? tasks_in_circles(&self) : NULL;
    g_free(self.ranks);
    g_free(self.needs.at);
    g_free(self.changed.at);
    g_free(self.freed.at);
    return found;
}

char *orr_env_deadlock(const orr_env *env) {
    g_autoptr(GArray) tasks = orr_deadlock_find(env->timeline, ORR_CIRCLES_PRESENT);
    return tasks ? orr_deadlock_describe(env->timeline, tasks) : NULL;
}
