/* Adoption is the timeline's side of a hand-over. */
#include "events/saving/fields.h"

#include "events/saving/adoption.h"

struct orr_adopted {
    uint32_t task;
    bool waiting;
};

static bool is_external(const orr_timeline *timeline, uint32_t waits) {
    return CLAIM(waits)->line == EXTERNALS;
}

orr_task_status orr_task_status_of(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    bool in_handler = self->flags & TASK_IN_HANDLER, paused = self->flags & TASK_PAUSED;
    orr_task_status status = {
        .point = in_handler ? EXTRA(task)->point : self->point,
        .remaining = self->wait == WAIT_DELAY && paused ? self->due : MAX(self->due - timeline->now, 0),
        .bystander = self->wait == WAIT_MONITOR || self->flags & TASK_ENDING,
        .started = self->flags & TASK_STARTED,
        .in_handler = in_handler,
        .external = is_external(timeline, self->waits) || is_external(timeline, EXTRA(task)->waits),
        .into_frame = LINE(CLAIM(self->waits)->line)->role == LINE_GETTERS,
        .over = !in_handler && self->wait == WAIT_NOTHING};
    if (in_handler || status.over)
        status.remaining = in_handler ? EXTRA(task)->remaining : 0;
    return status;
}

void orr_timeline_suspend_externals(orr_timeline *timeline) {
    orr_banks_close(timeline); /* The other model may have other banks. */
    timeline->holding++;
    EACH_CLAIM(claim, EXTERNALS)
        if (!(CLAIM(claim)->flags & CLAIM_PAUSED) && TASK(CLAIM(claim)->task)->waits == claim)
            timeline->hooks->pause(timeline, CLAIM(claim)->tag, CLAIM(claim)->task);
}

/* Whether it has only what its model scheduled at the start. */
static bool is_untouched(const orr_timeline *timeline, uint32_t described) {
    for (uint32_t task = 1; task < timeline->tasks.length; task++) {
        uint32_t kind = TASK(task)->kind;
        if (timeline->events || TASK(task)->state != TASK_WAITING || TASK(task)->waits || TASK(task)->extra ||
            (kind >= described && *orr_name_of(timeline, ORR_NAME_KIND, kind)))
            return false;
    }
    return true;
}

static bool never(G_GNUC_UNUSED const void *data, G_GNUC_UNUSED const orr_due *due) {
    return false;
}

/* Renumbers the tasks of an untouched timeline, to leave its first `count` slots empty. */
static void vacate(orr_timeline *timeline, uint32_t count) {
    uint32_t own = timeline->tasks.length - 1;
    orr_future_purge(&timeline->future, never, NULL);
    timeline->stale_count = 0;
    orr_array_resize(&timeline->tasks, 1 + count + own);
    memmove(TASK(1 + count), TASK(1), own * sizeof(orr_task));
    memset(TASK(1), 0, count * sizeof(orr_task));
    for (uint32_t task = 1 + count; task < timeline->tasks.length; task++) {
        TASK(task)->next += TASK(task)->next ? count : 0;
        TASK(task)->previous += TASK(task)->previous ? count : 0;
        if (TASK(task)->rank)
            orr_future_add(&timeline->future, TASK(task)->due, TASK(task)->rank, task);
    }
    ORR_EACH(kind, &timeline->kinds) {
        kind->first += kind->first ? count : 0;
        kind->last += kind->last ? count : 0;
    }
    ORR_EACH(resource, &timeline->resources) {
        resource->shift_event.index += resource->shift_event.index ? count : 0;
        ORR_EACH(unit, &resource->units)
            unit->timer.index += unit->timer.index ? count : 0;
    }
}

void orr_adoption_begin(orr_adoption *adoption) {
    orr_timeline *timeline = adoption->to;
    const orr_timeline *from = adoption->from;
    orr_timeline_hold(timeline);
    timeline->fast_task = NULL;
    adoption->tasks = g_new0(struct orr_adopted, from->tasks.length);
    adoption->first_order = timeline->order;
    timeline->order += from->order;
    adoption->same_handles = is_untouched(timeline, adoption->described);
    if (adoption->same_handles)
        vacate(timeline, from->tasks.length - 1);
    if (from->preemptive)
        orr_holders_line_up(timeline);
}

bool orr_adoption_keeps_names(orr_adoption *adoption) {
    size_t count = 0;
    bool same = true;
    for (const orr_name *name = orr_names_list(adoption->from, &count); count--; name++) {
        if (name->class == ORR_NAME_STREAM)
            orr_random_named(&adoption->to->root, name->text);
        if (name->class >= ORR_NAME_STREAM && !name->forgotten)
            same &= orr_name_find(adoption->to, 0, name->class, name->text) == name->index;
    }
    return same;
}

/* The round number that a time stands for, if one lies within `slack` of it. */
static double rounded(double time, double slack) {
    double scale = 1;
    while (slack > 0 && slack * scale < 1e-5 && scale < 1e22)
        scale *= 10;
    double round = rint(time * scale) / scale + 0.0; /* never -0 */
    return fabs(round - time) <= slack ? round : time;
}

/* A wait's `due` on the other clock. */
static double moved_due(const orr_adoption *adoption, double due, bool paused_delay) {
    const orr_timeline *timeline = adoption->to;
    if (paused_delay || due == INFINITY)
        return due;
    double moved = timeline->now == adoption->from->now ? due : timeline->now + (due - adoption->from->now);
    return orr_snap(timeline, MAX(rounded(moved, adoption->slack), timeline->now));
}

static void move_task(orr_task *to, const orr_task *from) {
    ORR_TASK_FIELDS(MOVE_FIELD)
}

static void move_extra(orr_extra *to, const orr_extra *from) {
    ORR_EXTRA_FIELDS(MOVE_FIELD)
}

static void move_claim(orr_claim *to, const orr_claim *from) {
    ORR_CLAIM_FIELDS(MOVE_FIELD)
}

static void adopt_extra(orr_adoption *adoption, uint32_t task, const orr_extra *old) {
    orr_extra *extra = orr_task_extra(adoption->to, task);
    *extra = (orr_extra){.due = moved_due(adoption, old->due, old->wait == WAIT_DELAY)};
    move_extra(extra, old);
    if (adoption->same_handles)
        extra->partner = old->partner;
    if (is_external(adoption->from, old->waits)) {
        extra->wait = WAIT_NOTHING;
        extra->point |= ORR_POINT_AGAIN;
    }
}

uint32_t orr_adopt_task(orr_adoption *adoption, uint32_t task, uint32_t kind, uint32_t point, bool waiting) {
    orr_timeline *timeline = adoption->to;
    const orr_timeline *from = adoption->from;
    const orr_task *old = &from->tasks.at[task];
    if (adoption->same_handles && kind) {
        *TASK(task) = (orr_task){.generation = old->generation, .next = timeline->free_task};
        timeline->free_task = task;
    }
    uint32_t index = orr_task_new(timeline, kind, NULL);
    if (!index)
        return 0;
    adoption->tasks[task] = (struct orr_adopted){index, waiting};
    orr_task *self = TASK(index);
    move_task(self, old);
    self->point = point;
    self->check = adoption->same_handles ? old->check : self->check;
    self->flags |= (self->flags & TASK_EVENT ? 0 : old->flags & TASK_SUSPENDED) | (point ? TASK_STARTED : 0);
    if (!waiting)
        return index;
    self->flags |= old->flags & (TASK_STARTED | TASK_IN_HANDLER | TASK_PAUSED);
    self->reason = old->reason;
    self->due = moved_due(adoption, old->due, old->wait == WAIT_DELAY && old->flags & TASK_PAUSED);
    self->carry = self->due == old->due ? old->carry : 0;
    if (is_external(from, old->waits))
        self->point |= ORR_POINT_AGAIN;
    else
        self->wait = old->wait;
    if (old->extra)
        adopt_extra(adoption, index, &from->extras.at[old->extra]);
    return index;
}

static void shift_item(const orr_adoption *adoption, uint32_t from_store, double *item, size_t length) {
    const double *shifts = adoption->item_shifts ? adoption->item_shifts[from_store] : NULL;
    for (size_t i = 0; shifts && i < length; i++)
        item[i] += shifts[i];
}

size_t orr_adopt_items(orr_adoption *adoption, uint32_t from_store, uint32_t to_store) {
    const orr_store_state *store = &adoption->from->stores.at[from_store];
    size_t count = 0;
    g_autofree uint32_t *offsets = orr_store_by_age(store, &count);
    g_autofree double *item = g_new0(double, store->fields + 1);
    size_t length = store->fields + (store->order == ORR_BY_PRIORITY);
    for (size_t i = 0; i < count; i++) {
        shift_item(adoption, from_store, memcpy(item, store->items.at + offsets[i], length * sizeof *item),
                   length);
        orr_store_insert(adoption->to, to_store, item, item[store->fields]);
    }
    orr_line_touch(adoption->to, adoption->to->stores.at[to_store].getters);
    return count;
}

bool orr_adopt_capacity(orr_adoption *adoption, uint32_t from_resource, uint32_t to_resource) {
    const orr_resource_state *old = &adoption->from->resources.at[from_resource];
    orr_resource_state *resource = &adoption->to->resources.at[to_resource];
    double capacity = adoption->from->cells.at[old->cells + CAPACITY];
    double planned =
        resource->altered ? resource->planned : adoption->to->cells.at[resource->cells + CAPACITY];
    if (planned != old->planned && !old->shifts.length)
        return false;
    orr_resource_set_capacity(&adoption->to->root, (orr_resource){to_resource}, capacity);
    resource->planned = planned;
    resource->altered = capacity != planned;
    return true;
}

void orr_adopt_units(orr_adoption *adoption, uint32_t from_resource, uint32_t to_resource, bool scheduled) {
    orr_timeline *timeline = adoption->to;
    const orr_resource_state *old = &adoption->from->resources.at[from_resource];
    uint8_t traits = RESOURCE(to_resource)->traits;
    if (!(traits & RESOURCE_FAILS))
        return;
    double size = MAX(RESOURCE(to_resource)->size, scheduled ? old->units.length : 0);
    bool same_clock = !((traits ^ old->traits) & RESOURCE_BUSY_CLOCK);
    orr_units_grow(timeline, to_resource, size);
    for (uint32_t i = 0; i < MIN(old->units.length, RESOURCE(to_resource)->units.length); i++) {
        const orr_unit *unit = &old->units.at[i];
        if (!unit->down && !same_clock)
            continue;
        orr_unit_set_down(timeline, to_resource, i, unit->down);
        double left = orr_unit_left(adoption->from, old, unit);
        UNIT(to_resource, i)->left = left < 0 ? 0 : rounded(left, adoption->slack);
        orr_unit_start(timeline, to_resource, i);
        if (UNIT(to_resource, i)->holding)
            orr_task_review(timeline, CLAIM(UNIT(to_resource, i)->holding)->task);
    }
}

bool orr_tank_set_level(orr_timeline *timeline, uint32_t tank, double level) {
    const orr_place_state *place = &timeline->places.at[tank];
    if (!(level >= 0 && level <= place->capacity))
        return false;
    orr_line_touch(timeline, place->takers);
    orr_line_touch(timeline, place->givers);
    orr_cell_set(timeline, place->level, level);
    return true;
}

/* The line of `to` that stands for one of a resource, a store or a place; or 0. */
static uint32_t matching_line(const orr_adoption *adoption, uint32_t index) {
    const orr_timeline *from = adoption->from;
    const orr_line *in = &from->lines.at[index];
    bool resource = in->role == LINE_HOLDERS || in->role == LINE_REQUESTS;
    bool store = in->role == LINE_GETTERS || in->role == LINE_PUTTERS;
    const orr_place_state *place = &from->places.at[resource || store ? 0 : in->owner];
    orr_name_class class = resource ? ORR_NAME_RESOURCE : store ? ORR_NAME_STORE : place->class;
    uint32_t owner = orr_name_find(adoption->to, 0, class, orr_line_name(from, index));
    if (store && adoption->to->stores.at[owner].fields != from->stores.at[in->owner].fields)
        return 0;
    return orr_line_of(adoption->to, in->role, owner, place->givers == index);
}

/* Sets the line of a copied claim, and returns whether it has a place. */
static bool find_place(orr_adoption *adoption, orr_claim *claim, bool awaited) {
    const orr_line *in = &adoption->from->lines.at[claim->line];
    uint32_t old = claim->line;
    if (in->role == LINE_EXTERNAL || in->role == LINE_WATCHERS)
        return false;
    if (in->role == LINE_JOINERS) {
        uint32_t joined = adoption->tasks[in->owner].task;
        claim->line = joined ? orr_task_joiners(adoption->to, joined)
                             : orr_line_new(adoption->to, LINE_JOINERS, ORR_CANCELLED);
        if (!joined)
            orr_line_touch(adoption->to, claim->line);
    } else if (old && !(claim->line = matching_line(adoption, old))) {
        adoption->lacks(adoption, orr_line_name(adoption->from, old), claim->task, awaited);
        return false;
    }
    return true;
}

static void take_place(orr_adoption *adoption, uint32_t index, uint32_t old) {
    orr_timeline *timeline = adoption->to;
    orr_claim *claim = CLAIM(index);
    const orr_line *in = LINE(claim->line);
    if (in->role == LINE_PUTTERS) {
        orr_store_state *store = &timeline->stores.at[in->owner];
        const void *item = orr_frames_at(&adoption->from->frames, claim->tag.id);
        if ((claim->tag.id = orr_block_new(timeline, &store->free_block, store->fields * sizeof(double))))
            shift_item(
                adoption, adoption->from->lines.at[adoption->from->claims.at[old].line].owner,
                memcpy(orr_frames_at(&timeline->frames, claim->tag.id), item, store->fields * sizeof(double)),
                store->fields);
    }
    adoption->holdings += in->role == LINE_HOLDERS;
    adoption->places += in->role >= LINE_REQUESTS;
    if (in->role == LINE_GETTERS && claim->tag.kind & GET_BATCH)
        STORE(in->owner)->batched = true;
    if (claim->flags & CLAIM_RANKED)
        orr_resource_dispatch_by(timeline, in->owner, RESOURCE_RANKED);
    if (in->role == LINE_HOLDERS)
        orr_holding_adopt(timeline, index,
                          &adoption->from->resources.at[orr_claim_resource(adoption->from, old)]);
    else if (claim->line && !(claim->flags & CLAIM_PAUSED && in->role >= LINE_REQUESTS))
        orr_claim_link(timeline, index);
    if (in->role >= LINE_REQUESTS)
        orr_line_touch(timeline, claim->line);
}

/* Gives the first claim of the copy. */
static uint32_t adopt_chain(orr_adoption *adoption, uint32_t first, bool holds) {
    orr_timeline *timeline = adoption->to;
    uint32_t head = 0, tail = 0;
    for (uint32_t at = first; at; at = adoption->from->claims.at[at].sibling) {
        const orr_claim *old = &adoption->from->claims.at[at];
        orr_claim claim = {.order = old->order + adoption->first_order, .line = old->line, .task = old->task};
        move_claim(&claim, old);
        struct orr_adopted owner = adoption->tasks[claim.task];
        if (!find_place(adoption, &claim, !holds))
            continue;
        claim.task = owner.task;
        claim.flags &= ~(CLAIM_LINKED | (owner.waiting ? 0 : CLAIM_PAUSED | CLAIM_PRIOR));
        uint32_t index = orr_claim_new(timeline, 0, 0, NULL, 0, 0);
        *CLAIM(index) = claim;
        *(tail ? &CLAIM(tail)->sibling : &head) = index;
        tail = index;
        take_place(adoption, index, at);
    }
    return head;
}

static void adopt_claims(orr_adoption *adoption, uint32_t task) {
    orr_timeline *timeline = adoption->to;
    const orr_timeline *from = adoption->from;
    const orr_task *old = &from->tasks.at[task];
    const orr_extra *extra = &from->extras.at[old->extra];
    struct orr_adopted self = adoption->tasks[task];
    uint32_t holds = TASK(self.task)->flags & TASK_EVENT ? 0 : adopt_chain(adoption, old->holds, true);
    TASK(self.task)->holds = holds;
    orr_task_note_stalls(timeline, self.task);
    if (!self.waiting)
        return;
    uint32_t waits = adopt_chain(adoption, old->waits, false),
             aside = adopt_chain(adoption, extra->waits, false);
    TASK(self.task)->waits = waits;
    if (aside)
        EXTRA(self.task)->waits = aside;
    for (uint32_t at = from->lines.at[extra->interrupts].first; at; at = from->claims.at[at].next) {
        const orr_claim *cause = &from->claims.at[at];
        if (!cause->tag.kind || orr_task_type(timeline, self.task)->on_preempt)
            orr_task_add_cause(timeline, self.task, cause->amount, cause->tag.kind);
    }
}

/* Puts a task in the now or future list, where it keeps its order among the others. */
static void enlist(orr_adoption *adoption, uint32_t task) {
    orr_timeline *timeline = adoption->to;
    const orr_task *old = &adoption->from->tasks.at[task];
    uint32_t index = adoption->tasks[task].task;
    orr_task *self = TASK(index);
    if (self->wait == WAIT_NOTHING) {
        uint64_t order = old->waits ? adoption->from->claims.at[old->waits].order : old->rank;
        self->flags = (uint8_t)((self->flags & ~TASK_PAUSED) | (self->flags & TASK_HELD ? TASK_PAUSED : 0));
        if (self->flags & TASK_PAUSED)
            return;
        orr_task_ready(timeline, index);
        if (order)
            self->rank = (order & ((UINT64_C(1) << ORDER_BITS) - 1)) + adoption->first_order;
        timeline->ready.at[timeline->ready.length - 1].rank = (uint32_t)self->rank;
    } else if (old->state == TASK_READY) { /* its condition is about to be tested here */
        orr_timer_start(timeline, index, self->due, ORR_PRIORITY_LAST);
    } else if (old->rank) {
        self->rank = old->rank + adoption->first_order;
        orr_future_add(&timeline->future, self->due, self->rank, index);
    }
}

static void free_unused_slots(orr_adoption *adoption) {
    orr_timeline *timeline = adoption->to;
    for (uint32_t task = adoption->from->tasks.length; --task;) {
        if (adoption->tasks[task].task)
            continue;
        *TASK(task) = (orr_task){.generation = adoption->from->tasks.at[task].generation + 1,
                                 .next = timeline->free_task};
        timeline->free_task = task;
    }
}

/* Its condition has yet to be watched here, and what it was pre-empted from may have been dropped. */
static void wake_if_due(orr_timeline *timeline, uint32_t task) {
    if (TASK(task)->wait == WAIT_CONDITION && !(TASK(task)->flags & TASK_PAUSED))
        orr_wait_ask_again(timeline, task);
    orr_task_review(timeline, task);
}

void orr_adoption_end(orr_adoption *adoption) {
    orr_timeline *timeline = adoption->to;
    uint32_t count = adoption->from->tasks.length, ready = timeline->ready.length - timeline->first_ready;
    if (adoption->same_handles)
        free_unused_slots(adoption);
    for (uint32_t task = 1; task < count; task++) {
        if (adoption->tasks[task].task) {
            adopt_claims(adoption, task);
            enlist(adoption, task);
        }
    }
    uint32_t first = timeline->first_ready + ready;
    if (first < timeline->ready.length) /* each entry begins with its task */
        qsort_r(timeline->ready.at + first, timeline->ready.length - first, sizeof(orr_ready),
                orr_task_compare, timeline);
    for (uint32_t task = 1; task < count && !timeline->failure; task++)
        if (adoption->tasks[task].task)
            wake_if_due(timeline, adoption->tasks[task].task);
    g_clear_pointer(&adoption->tasks, g_free);
    orr_timeline_flush(timeline);
}
