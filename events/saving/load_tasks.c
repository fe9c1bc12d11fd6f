/* Loading the processes and events of a saved image, and their places in lines. */
#include "events/saving/loader.h"

static bool is_sound_wait(uint8_t wait, double due, bool paused) {
    return wait < WAIT_KINDS && due > -INFINITY && (!paused || wait != WAIT_DELAY || due >= 0);
}

static bool is_sound_task(const orr_timeline *timeline, const orr_saved_task *saved) {
    const orr_type *type = timeline->kinds.at[saved->kind].type;
    bool paused = saved->flags & TASK_PAUSED;
    REQUIRE(is_sound_wait(saved->wait, saved->due, paused) && fabs(saved->carry) <= FLT_MAX);
    REQUIRE(saved->order < timeline->order && saved->priority == (int16_t)saved->priority &&
            saved->due_priority == (int16_t)saved->due_priority);
    bool has_condition = type->body && (saved->wait == WAIT_CONDITION || saved->wait == WAIT_CLAIMS);
    REQUIRE(!saved->ready || (saved->order && (saved->wait == WAIT_NOTHING || has_condition)));
    REQUIRE(!saved->order || (!paused && saved->wait != WAIT_MONITOR));
    REQUIRE(!saved->order || saved->ready || (saved->due >= timeline->now && saved->due < INFINITY));
    if (type->fire)
        return (saved->flags & ~(TASK_STARTED | TASK_ENDING)) == TASK_EVENT && saved->wait != WAIT_CONDITION;
    return !(saved->flags & TASK_EVENT) && saved->wait != WAIT_MONITOR;
}

static void load_fields(orr_task *to, const orr_saved_task *from) {
    ORR_TASK_FIELDS(LOAD_FIELD)
    to->state = from->ready ? TASK_READY : TASK_WAITING;
    to->flags &= ~(TASK_PREEMPTED | TASK_INTERRUPTED); /* loading its claims sets these */
}

static bool load_task(orr_loader *self, orr_timeline *timeline, const orr_saved_task *saved,
                      size_t *frames_used) {
    REQUIRE(IN(saved->slot, timeline->tasks) && !TASK(saved->slot)->kind && IN(saved->kind, timeline->kinds));
    REQUIRE(is_sound_task(timeline, saved));
    const orr_type *type = timeline->kinds.at[saved->kind].type;
    REQUIRE(type->size <= self->image.frames.length - *frames_used);
    timeline->free_task = saved->slot;
    REQUIRE(orr_task_new(timeline, saved->kind, type->size ? self->image.frames.at + *frames_used : NULL));
    *frames_used += type->size;
    orr_task *task = TASK(saved->slot);
    load_fields(task, saved);
    task->rank = saved->order;
    if (saved->ready) {
        *orr_array_push(&timeline->ready) = (orr_ready){saved->slot, (uint32_t)task->rank};
    } else if (saved->order) {
        task->rank |= (uint64_t)(ORR_PRIORITY_FIRST - saved->due_priority) << ORDER_BITS;
        orr_future_add(&timeline->future, task->due, task->rank, saved->slot);
    }
    if (task->flags & TASK_IN_HANDLER)
        orr_task_extra(timeline, saved->slot);
    return true;
}

static bool is_task(const orr_timeline *timeline, uint32_t task) {
    return IN(task, timeline->tasks) && TASK(task)->state != TASK_FREE;
}

bool orr_load_tasks(orr_loader *self, orr_timeline *timeline) {
    const orr_image *image = &self->image;
    size_t frames_used = 0;
    orr_array_resize(&timeline->tasks, (size_t)image->tasks.length + image->free_tasks.length + 1);
    ORR_EACH(saved, &image->tasks) {
        REQUIRE(load_task(self, timeline, saved, &frames_used));
    }
    if (timeline->ready.length) /* each entry begins with its task */
        qsort_r(timeline->ready.at, timeline->ready.length, sizeof(orr_ready), orr_task_compare, timeline);
    uint32_t *link = &timeline->free_task;
    ORR_EACH(handle, &image->free_tasks) {
        REQUIRE(IN(handle->index, timeline->tasks) && !TASK(handle->index)->kind);
        *TASK(handle->index) = (orr_task){.generation = handle->generation, .kind = 1};
        *link = handle->index;
        link = &TASK(handle->index)->next;
    }
    *link = 0;
    ORR_EACH(saved, &image->extras) {
        const orr_extra *extra = &saved->extra;
        REQUIRE(is_task(timeline, saved->task) && extra->wait != WAIT_MONITOR);
        REQUIRE(is_sound_wait(extra->wait, extra->due, true));
        *orr_task_extra(timeline, saved->task) = *extra;
    }
    ORR_EACH(saved, &image->tasks) {
        REQUIRE(!(saved->flags & TASK_IN_HANDLER) ||
                orr_type_handler(orr_task_type(timeline, saved->slot), EXTRA(saved->slot)->preempted));
    }
    return true;
}

/* Claims. */

/* 0 if there is no such line. */
static uint32_t find_line(orr_timeline *timeline, const orr_saved_claim *saved) {
    uint32_t owner = saved->owner;
    switch (saved->role) {
    case LINE_MONITORS:
        return MONITORS;
    case LINE_EXTERNAL:
        return EXTERNALS;
    case LINE_WATCHERS:
        return owner < timeline->cells.length ? orr_cell_watchers(timeline, owner) : 0;
    case LINE_JOINERS:
        return is_task(timeline, owner) ? orr_task_joiners(timeline, owner) : 0;
    case LINE_INTERRUPTS:
        return is_task(timeline, owner) ? orr_task_interrupts(timeline, owner) : 0;
    default:
        return orr_line_of(timeline, saved->role, owner, saved->giver);
    }
}

static bool is_sound_get(const orr_timeline *timeline, const orr_saved_claim *saved) {
    const orr_claim *claim = &saved->claim;
    bool batch = claim->tag.kind & GET_BATCH;
    REQUIRE(!batch || (is_count(claim->amount) && claim->amount > 1 && claim->amount <= ORR_MAX_ITEMS));
    size_t kept = batch && !(claim->tag.kind & GET_FIRST_ONLY) ? (size_t)claim->amount : 1;
    return !claim->tag.id || ((claim->tag.id - 1) % sizeof(double) == 0 &&
                              claim->tag.id - 1 + kept * STORE(saved->owner)->fields * sizeof(double) <=
                                  orr_task_type(timeline, claim->task)->size);
}

static bool is_sound_wait_claim(const orr_timeline *timeline, const orr_saved_claim *saved) {
    const orr_claim *claim = &saved->claim;
    const orr_task *task = TASK(claim->task);
    bool aside = saved->chain == CHAIN_SET_ASIDE, paused = aside || task->flags & TASK_PAUSED;
    REQUIRE((!aside || task->flags & TASK_IN_HANDLER) && !(claim->flags & CLAIM_OWED));
    REQUIRE(paused == !!(claim->flags & CLAIM_PAUSED));
    uint8_t wait = aside ? EXTRA(claim->task)->wait : task->wait, role = saved->role;
    uint32_t other = aside ? EXTRA(claim->task)->waits : task->waits;
    uint8_t joins = role == LINE_GETTERS && claim->tag.kind & GET_FILTERED ? LINE_WATCHERS : role;
    uint8_t next = LINE(CLAIM(other)->line)->role;
    bool attached = next == LINE_EXTERNAL && (role == LINE_WATCHERS || role == LINE_EXTERNAL) && !paused;
    REQUIRE(!other || (wait != WAIT_MONITOR &&
                       (attached || (next == joins && (joins == LINE_REQUESTS || joins == LINE_WATCHERS)))));
    if (role == LINE_REQUESTS && (saved->giver || (other && orr_claim_bank(timeline, other))))
        REQUIRE(!other && (claim->flags & ~CLAIM_PAUSED) == CLAIM_ANY &&
                orr_bank_is_open(timeline, RESOURCE(saved->owner)->bank));
    if (role == LINE_EXTERNAL && claim->tag.kind == ORR_EXTERNAL_ALARM)
        return wait == WAIT_CONDITION || wait == WAIT_CLAIMS;
    if (role == LINE_MONITORS || role == LINE_WATCHERS)
        return wait == WAIT_MONITOR ||
               (role == LINE_WATCHERS && (wait == WAIT_CONDITION || wait == WAIT_CLAIMS));
    REQUIRE(wait == WAIT_CLAIMS && role != LINE_HOLDERS && role != LINE_INTERRUPTS);
    REQUIRE(!(task->flags & TASK_EVENT) || role == LINE_JOINERS || role == LINE_LISTENERS);
    return role != LINE_GETTERS || is_sound_get(timeline, saved);
}

static bool is_sound_claim(const orr_timeline *timeline, const orr_saved_claim *saved) {
    const orr_claim *claim = &saved->claim;
    uint8_t role = saved->role;
    REQUIRE(!isnan(claim->priority) && claim->order < timeline->order && !(claim->flags & CLAIM_LINKED));
    REQUIRE((role == LINE_FREE) == !!(claim->flags & CLAIM_DONE) && (role || claim->flags & CLAIM_PAUSED));
    REQUIRE((role != LINE_HOLDERS && role != LINE_REQUESTS) || (is_count(claim->amount) && claim->amount));
    REQUIRE((role != LINE_HOLDERS && role != LINE_REQUESTS && role != LINE_TANK) || isfinite(claim->amount));
    REQUIRE(is_task(timeline, claim->task) && saved->chain <= CHAIN_SET_ASIDE);
    bool event = TASK(claim->task)->flags & TASK_EVENT;
    if (saved->chain == CHAIN_NONE)
        return !event && role == LINE_INTERRUPTS && saved->owner == claim->task && !claim->flags &&
               (!claim->tag.kind || orr_task_type(timeline, claim->task)->on_preempt);
    if (saved->chain != CHAIN_HOLDS)
        return is_sound_wait_claim(timeline, saved);
    if (role == LINE_HOLDERS)
        return !event && !(claim->flags & ~(TASK(claim->task)->flags & TASK_IN_HANDLER ? CLAIM_PRIOR : 0));
    return !event && role == LINE_REQUESTS && !saved->giver && (claim->flags & ~CLAIM_PAUSED) == CLAIM_OWED;
}

/* Gives what the claim stands for to its resource, store or task. */
static bool account_for(orr_loader *self, orr_timeline *timeline, const orr_saved_claim *saved,
                        uint32_t index) {
    orr_claim *claim = CLAIM(index);
    if (saved->role == LINE_HOLDERS) {
        orr_resource_state *resource = &timeline->resources.at[saved->owner];
        resource->held += claim->amount;
        resource->low_units |= claim->tag.id < 64 ? UINT64_C(1) << claim->tag.id : 0;
        REQUIRE(!(resource->traits & RESOURCE_FAILS) || orr_units_restore(timeline, index));
    } else if (saved->role == LINE_PUTTERS) {
        orr_store_state *store = &timeline->stores.at[saved->owner];
        size_t size = store->fields * sizeof(double);
        REQUIRE(store->fields <= self->image.offered.length);
        REQUIRE(claim->tag.id = orr_block_new(timeline, &store->free_block, size));
        self->image.offered.length -= store->fields;
        memcpy(orr_frames_at(&timeline->frames, claim->tag.id),
               self->image.offered.at + self->image.offered.length, size);
    } else if (saved->role == LINE_INTERRUPTS) {
        TASK(claim->task)->flags |= TASK_INTERRUPTED;
    } else if (saved->role == LINE_GETTERS) {
        STORE(saved->owner)->batched |= !!(claim->tag.kind & GET_BATCH);
    }
    return true;
}

static bool load_claim(orr_loader *self, orr_timeline *timeline, const orr_saved_claim *saved,
                       uint32_t index) {
    uint32_t in = find_line(timeline, saved), task = saved->claim.task;
    REQUIRE((in || saved->role == LINE_FREE) && is_sound_claim(timeline, saved));
    *CLAIM(index) = saved->claim;
    CLAIM(index)->line = in;
    REQUIRE(account_for(self, timeline, saved, index));
    uint32_t none = 0, *chains[] = {&none, &TASK(task)->waits, &TASK(task)->holds, &EXTRA(task)->waits};
    CLAIM(index)->sibling = *chains[saved->chain];
    *chains[saved->chain] = index;
    return true;
}

bool orr_load_claims(orr_loader *self, orr_timeline *timeline) {
    uint32_t count = self->image.claims.length, linked = 0;
    timeline->preemptive = true;
    orr_array_resize(&timeline->claims, (size_t)count + 1);
    for (uint32_t index = count; index; index--)
        REQUIRE(load_claim(self, timeline, &self->image.claims.at[index - 1], index));
    g_autofree uint32_t *in_lines = g_new(uint32_t, count + 1);
    for (uint32_t index = 1; index <= count; index++) {
        uint8_t role = LINE(CLAIM(index)->line)->role;
        if (role && !(CLAIM(index)->flags & CLAIM_PAUSED && role >= LINE_REQUESTS))
            in_lines[linked++] = index;
    }
    orr_claims_sort(timeline, in_lines, linked);
    for (uint32_t i = 0; i < linked; i++)
        orr_claim_link(timeline, in_lines[i]);
    ORR_EACH(bank, &timeline->banks)
        bank->length = LINE(bank->line)->length;
    for (uint32_t task = 1; task < timeline->tasks.length; task++)
        orr_task_note_stalls(timeline, task);
    return true;
}

/* What the upper layer must agree to. */

static bool accepts(orr_timeline *timeline, orr_loaded loaded) {
    return timeline->hooks->accepts(timeline, &loaded);
}

static bool accepts_attachments(orr_timeline *timeline, uint32_t task, uint32_t point, uint32_t first) {
    for (uint32_t at = CLAIM(first)->sibling; at; at = CLAIM(at)->sibling)
        REQUIRE(CLAIM(at)->line != EXTERNALS || CLAIM(at)->tag.kind == ORR_EXTERNAL_ALARM ||
                accepts(timeline, (orr_loaded){ORR_LOADED_ATTACHED, task, point, CLAIM(at)->tag}));
    return true;
}

static bool accepts_wait(orr_timeline *timeline, uint32_t task, uint32_t point, uint8_t wait,
                         uint32_t first) {
    const orr_claim *claim = CLAIM(first);
    const orr_line *in = LINE(claim->line);
    bool chooses = in->role == LINE_GETTERS && claim->tag.kind & (GET_FILTERED | GET_RANKED);
    orr_tag question = {.id = chooses ? timeline->stores.at[in->owner].fields : 0};
    REQUIRE(wait != WAIT_CLAIMS || in->role != LINE_WATCHERS);
    REQUIRE(!point || accepts(timeline, (orr_loaded){ORR_LOADED_POINT, task, point}));
    REQUIRE(in->role != LINE_EXTERNAL || (!claim->sibling && claim->tag.kind != ORR_EXTERNAL_ALARM));
    if (chooses || claim->flags & CLAIM_RANKED || wait == WAIT_CONDITION)
        return accepts(timeline, (orr_loaded){ORR_LOADED_QUESTION, task, point, question}) &&
               accepts_attachments(timeline, task, point, first);
    return in->role != LINE_EXTERNAL ||
           accepts(timeline,
                   (orr_loaded){ORR_LOADED_WAIT, task, point, claim->tag, claim->flags & CLAIM_PAUSED});
}

static bool has_no_handles(const orr_loader *self, orr_timeline *timeline, uint32_t task) {
    const orr_type *type = orr_task_type(timeline, task);
    return orr_type_is_own(type) || accepts(timeline, (orr_loaded){ORR_LOADED_MOVED, task}) ||
           orr_error_add(
               self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
               "this release numbers the snapshot's variables differently, and the frames of '%s' may "
               "hold their handles",
               type->name);
}

bool orr_load_ask_upper_layer(orr_loader *self, orr_timeline *timeline) {
    for (uint32_t task = 1; task < timeline->tasks.length; task++) {
        if (!is_task(timeline, task))
            continue;
        const orr_post *post =
            orr_task_type(timeline, task) == &orr_post_type ? orr_task_frame(timeline, task) : NULL;
        const orr_extra *aside = TASK(task)->flags & TASK_IN_HANDLER ? EXTRA(task) : NULL;
        REQUIRE(!self->renumbered || has_no_handles(self, timeline, task));
        REQUIRE(!post || accepts(timeline, (orr_loaded){ORR_LOADED_POST, .tag = post->tag}));
        REQUIRE(accepts_wait(timeline, task, TASK(task)->point, TASK(task)->wait, TASK(task)->waits));
        REQUIRE(!aside || accepts_wait(timeline, task, aside->point, aside->wait, aside->waits));
    }
    return true;
}
