/* Building a timeline from a saved image, of which nothing is trusted. */
#include "events/image.h"

typedef struct {
    orr_image image;
    const orr_timeline *prototype;
    const orr_type *const *types;
    size_t type_count;
    bool renumbered; /* so that the handles in frames would be wrong */
    GError **error;
} loader;

/* Each step returns false for an image that is damaged, and may say more in `error`. */
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return false;                                                                                    \
    } while (0)
#define IN(index, pool) ((index) && (index) < (pool).length)

static bool is_text(orr_saved_text text) {
    return text.length && !text.at[text.length - 1] && g_utf8_validate(text.at, text.length - 1, NULL);
}

static bool is_count(double number) {
    return number >= 0 && number == floor(number);
}

static bool has_role(const orr_timeline *line, uint32_t cell, orr_cell_role role) {
    return IN(cell, line->cells) && line->meters.at[cell].role == role;
}

/* Things with names. */

static bool renumber(loader *self, orr_timeline *line) {
    ORR_EACH(name, &self->image.names) {
        REQUIRE(is_text(name->text) && name->class < ORR_NAME_CLASSES);
    }
    self->renumbered = !orr_image_is_numbered_as(&self->image, self->prototype);
    return !self->renumbered || orr_image_renumber(&self->image, line, self->prototype, self->error);
}

static bool load_clock_and_cells(loader *self, orr_timeline *line) {
    const orr_timeline *prototype = self->prototype;
    REQUIRE(isfinite(line->now) && line->order && line->order >> ORDER_BITS == 0);
    REQUIRE(line->cells.length >= prototype->cells.length && line->meters.length == line->cells.length &&
            line->streams.length >= prototype->streams.length && line->details.length);
    REQUIRE(!line->details.at->histogram.bins.length && !line->meters.at->detail);
    for (uint32_t cell = 0; cell < line->cells.length; cell++) {
        const orr_meter *meter = &line->meters.at[cell];
        REQUIRE(meter->role <= ORR_CELL_UTILIZATION && meter->detail < line->details.length);
        REQUIRE(cell >= prototype->cells.length || meter->role == prototype->meters.at[cell].role);
        REQUIRE(meter->role != ORR_CELL_UTILIZATION ||
                (has_role(line, cell - UTILIZATION + BUSY, ORR_CELL_GAUGE) &&
                 has_role(line, cell - UTILIZATION + CAPACITY, ORR_CELL_GAUGE)));
    }
    REQUIRE(orr_inclines_restore(line));
    line->cells.at[0] = line->now;
    orr_timeline_set_grid(line, prototype->tick, prototype->end);
    return true;
}

static bool load_tree(loader *self, orr_timeline *line) {
    REQUIRE(line->nodes.length >= self->prototype->nodes.length);
    g_autofree uint32_t *depths = g_new0(uint32_t, line->nodes.length);
    *line->nodes.at = (orr_branch){0};
    for (uint32_t i = 1; i < line->nodes.length; i++) {
        const orr_branch *node = &line->nodes.at[i];
        REQUIRE(node->parent < i);
        REQUIRE((depths[i] = depths[node->parent] + 1) <= ORR_MAX_NAME_BYTES);
        if (!node->removed)
            orr_branch_attach(line, i);
    }
    return true;
}

static bool load_resources(loader *self, orr_timeline *line) {
    REQUIRE(line->resources.length >= self->prototype->resources.length);
    for (uint32_t id = 1; id < line->resources.length; id++) {
        orr_resource_state *resource = &line->resources.at[id];
        if (id < self->prototype->resources.length)
            resource->cells = self->prototype->resources.at[id].cells;
        REQUIRE(resource->cells < line->cells.length &&
                has_role(line, resource->cells + UTILIZATION, ORR_CELL_UTILIZATION));
        REQUIRE(is_count(line->cells.at[resource->cells + CAPACITY]));
        REQUIRE(isfinite(resource->origin) && resource->period >= 0 && isfinite(resource->period));
        ORR_EACH(shift, &resource->shifts) {
            REQUIRE(isfinite(shift->time) && is_count(shift->value));
        }
        resource->queue = orr_line_new(line, LINE_REQUESTS, id);
        resource->holders = orr_line_new(line, LINE_HOLDERS, id);
    }
    return true;
}

static bool load_stores(loader *self, orr_timeline *line) {
    const orr_timeline *prototype = self->prototype;
    size_t used = 0;
    REQUIRE(line->stores.length >= prototype->stores.length);
    for (uint32_t id = 1; id < line->stores.length; id++) {
        orr_store_state *store = &line->stores.at[id];
        if (id < prototype->stores.length) {
            store->size = prototype->stores.at[id].size;
            REQUIRE(store->fields == prototype->stores.at[id].fields);
        }
        REQUIRE(has_role(line, store->size, ORR_CELL_GAUGE) && store->order <= ORR_BY_PRIORITY);
        REQUIRE(store->fields && store->fields <= ORR_MAX_FIELDS && is_count(store->capacity));
        orr_store_open(line, id);
        double count = line->cells.at[store->size];
        REQUIRE(is_count(count) && count * (store->fields + 1) <= (double)(self->image.items.length - used));
        orr_meter meter = line->meters.at[store->size];
        line->meters.at[store->size].detail = 0;
        line->cells.at[store->size] = 0;
        for (size_t i = 0; i < (size_t)count; i++, used += store->fields + 1)
            orr_store_insert(line, id, self->image.items.at + used,
                             self->image.items.at[used + store->fields]);
        line->meters.at[store->size] = meter;
    }
    return true;
}

static uint8_t role_of_place(uint8_t class) {
    return class == ORR_NAME_TANK ? LINE_TANK : class == ORR_NAME_SIGNAL ? LINE_LISTENERS : LINE_RENDEZVOUS;
}

static bool load_places(loader *self, orr_timeline *line) {
    REQUIRE(line->places.length >= self->prototype->places.length);
    line->places.at->class = 0;
    for (uint32_t id = 1; id < line->places.length; id++) {
        orr_place_state *place = &line->places.at[id];
        if (id < self->prototype->places.length)
            place->level = self->prototype->places.at[id].level;
        REQUIRE(place->class >= ORR_NAME_TANK && place->class < ORR_NAME_CLASSES);
        REQUIRE(place->class != ORR_NAME_TANK ||
                (has_role(line, place->level, ORR_CELL_GAUGE) && place->capacity >= 0));
        place->takers = orr_line_new(line, role_of_place(place->class), id);
        place->givers = orr_line_new(line, role_of_place(place->class), id);
    }
    return true;
}

static bool load_names(loader *self, orr_timeline *line) {
    const uint32_t counts[ORR_NAME_CLASSES] = {
        line->nodes.length,  self->image.kinds.length + 1, line->streams.length,
        line->cells.length,  line->resources.length,       line->stores.length,
        line->places.length, line->places.length,          line->places.length};
    size_t count = 0;
    const orr_name *declared = orr_names_list(self->prototype, &count);
    ORR_EACH(saved, &self->image.names) {
        orr_name name = {saved->text.at, .index = saved->index, .env = saved->env, .class = saved->class,
                         .forgotten = saved->forgotten};
        REQUIRE((self->renumbered && orr_name_is_compiled(name.class)) ||
                (name.env < line->nodes.length && name.index && name.index < counts[name.class] &&
                 orr_name_insert(line, &name)));
    }
    for (; count--; declared++) {
        orr_name name = *declared;
        name.forgotten = line->nodes.at[name.env].removed;
        REQUIRE(!(self->renumbered && orr_name_is_compiled(name.class)) || orr_name_insert(line, &name));
        if (!g_str_equal(name.text, orr_name_of(line, name.class, name.index)))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the snapshot does not match the model: it lacks the %s '%s'",
                                 orr_name_class_word(name.class), name.text);
    }
    return true;
}

/* Tasks. */

static const orr_type *find_type(const loader *self, uint32_t kind, const char *name) {
    if (kind < self->prototype->kinds.length)
        return self->prototype->kinds.at[kind].type;
    for (size_t i = 0; i < self->type_count; i++)
        if (g_str_equal(self->types[i]->name, name))
            return self->types[i];
    if (g_str_equal(name, orr_post_type.name))
        return &orr_post_type;
    return g_str_equal(name, orr_shift_type.name) ? &orr_shift_type : NULL;
}

static bool load_kinds(loader *self, orr_timeline *line) {
    REQUIRE(self->image.kinds.length + 1 >= self->prototype->kinds.length);
    ORR_EACH(saved, &self->image.kinds) {
        REQUIRE(is_text(saved->type) && is_text(saved->code) && saved->env < line->nodes.length);
        const orr_type *type = find_type(self, line->kinds.length, saved->type.at);
        if (!type || !g_str_equal(type->name, saved->type.at))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the snapshot needs the C code of '%s'; give its type to the loader",
                                 saved->type.at);
        g_autofree char *code = orr_type_fingerprint(type);
        if (!g_str_equal(code, saved->code.at))
            return orr_error_add(self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                                 "the code of '%s' no longer matches the snapshot: it was %s, and is %s",
                                 type->name, saved->code.at, code);
        orr_branch *node = &line->nodes.at[saved->env];
        uint32_t check = orr_name_check(line, ORR_NAME_KIND, line->kinds.length);
        *orr_array_push(&line->kinds) =
            (orr_kind){.type = type, .env = saved->env, .sibling = node->first_kind, .check = check};
        node->first_kind = node->removed ? 0 : line->kinds.length - 1;
    }
    return true;
}

static bool is_sound_wait(uint8_t wait, double due, bool paused) {
    return wait < WAIT_KINDS && due > -INFINITY && (!paused || wait != WAIT_DELAY || due >= 0);
}

static bool is_sound_task(const orr_timeline *line, const orr_saved_task *saved) {
    const orr_type *type = line->kinds.at[saved->kind].type;
    bool paused = saved->flags & TASK_PAUSED;
    REQUIRE(is_sound_wait(saved->wait, saved->due, paused) && fabs(saved->carry) <= FLT_MAX);
    REQUIRE(saved->order < line->order && saved->priority == (int16_t)saved->priority &&
            saved->due_priority == (int16_t)saved->due_priority);
    REQUIRE(!saved->ready || (saved->order && saved->wait == WAIT_NOTHING));
    REQUIRE(!saved->order || (!paused && saved->wait != WAIT_MONITOR));
    REQUIRE(!saved->order || saved->ready || (saved->due >= line->now && saved->due < INFINITY));
    if (type->fire)
        return (saved->flags & ~(TASK_STARTED | TASK_ENDING)) == TASK_EVENT && saved->wait != WAIT_CONDITION;
    return !(saved->flags & TASK_EVENT) && saved->wait != WAIT_MONITOR &&
           (type->on_interrupt || !(saved->flags & TASK_IN_HANDLER));
}

static bool load_task(loader *self, orr_timeline *line, const orr_saved_task *saved, size_t *frames_used) {
    REQUIRE(IN(saved->slot, line->tasks) && !TASK(saved->slot)->kind && IN(saved->kind, line->kinds));
    REQUIRE(is_sound_task(line, saved));
    const orr_type *type = line->kinds.at[saved->kind].type;
    REQUIRE(type->size <= self->image.frames.length - *frames_used);
    line->free_task = saved->slot;
    REQUIRE(orr_task_new(line, saved->kind, type->size ? self->image.frames.at + *frames_used : NULL));
    *frames_used += type->size;
    orr_task *task = TASK(saved->slot);
    task->generation = saved->generation;
    task->check = (uint16_t)saved->check;
    task->point = saved->point;
    task->due = saved->due;
    task->carry = (float)saved->carry;
    task->priority = (int16_t)saved->priority;
    task->state = saved->ready ? TASK_READY : TASK_WAITING;
    task->wait = saved->wait;
    task->reason = saved->reason;
    task->flags = saved->flags & ~(TASK_PREEMPTED | TASK_INTERRUPTED); /* its claims will say */
    task->rank = saved->order;
    if (saved->ready) {
        *orr_array_push(&line->ready) = (orr_ready){saved->slot, (uint32_t)task->rank};
    } else if (saved->order) {
        task->rank |= (uint64_t)(ORR_PRIORITY_FIRST - saved->due_priority) << ORDER_BITS;
        orr_future_add(&line->future, task->due, task->rank, saved->slot);
    }
    if (task->flags & TASK_IN_HANDLER)
        orr_task_extra(line, saved->slot);
    return true;
}

static bool is_task(const orr_timeline *line, uint32_t task) {
    return IN(task, line->tasks) && TASK(task)->state != TASK_FREE;
}

static bool load_tasks(loader *self, orr_timeline *line) {
    const orr_image *image = &self->image;
    size_t frames_used = 0;
    orr_array_resize(&line->tasks, (size_t)image->tasks.length + image->free_tasks.length + 1);
    ORR_EACH(saved, &image->tasks) {
        REQUIRE(load_task(self, line, saved, &frames_used));
    }
    if (line->ready.length) /* each entry begins with its task */
        qsort_r(line->ready.at, line->ready.length, sizeof(orr_ready), orr_task_compare, line);
    uint32_t *link = &line->free_task;
    ORR_EACH(handle, &image->free_tasks) {
        REQUIRE(IN(handle->index, line->tasks) && !TASK(handle->index)->kind);
        *TASK(handle->index) = (orr_task){.generation = handle->generation, .kind = 1};
        *link = handle->index;
        link = &TASK(handle->index)->next;
    }
    *link = 0;
    ORR_EACH(saved, &image->extras) {
        const orr_extra *extra = &saved->extra;
        REQUIRE(is_task(line, saved->task) && extra->wait != WAIT_MONITOR);
        REQUIRE(is_sound_wait(extra->wait, extra->due, true));
        *orr_task_extra(line, saved->task) = *extra;
    }
    return true;
}

/* Claims. */

/* 0 if there is no such line. */
static uint32_t find_line(orr_timeline *line, const orr_saved_claim *saved) {
    uint32_t owner = saved->owner;
    switch (saved->role) {
    case LINE_MONITORS:
        return MONITORS;
    case LINE_EXTERNAL:
        return EXTERNALS;
    case LINE_WATCHERS:
        return owner < line->cells.length ? orr_cell_watchers(line, owner) : 0;
    case LINE_JOINERS:
        return is_task(line, owner) ? orr_task_joiners(line, owner) : 0;
    case LINE_INTERRUPTS:
        return is_task(line, owner) ? orr_task_interrupts(line, owner) : 0;
    default:
        return orr_line_of(line, saved->role, owner, saved->giver);
    }
}

static bool is_sound_wait_claim(const orr_timeline *line, const orr_saved_claim *saved) {
    const orr_claim *claim = &saved->claim;
    const orr_task *task = TASK(claim->task);
    bool aside = saved->chain == CHAIN_SET_ASIDE, paused = aside || task->flags & TASK_PAUSED;
    REQUIRE((!aside || task->flags & TASK_IN_HANDLER) && !(claim->flags & CLAIM_OWED));
    REQUIRE(paused == !!(claim->flags & CLAIM_PAUSED));
    uint8_t wait = aside ? EXTRA(claim->task)->wait : task->wait, role = saved->role;
    uint32_t other = aside ? EXTRA(claim->task)->waits : task->waits;
    uint8_t joins = role == LINE_GETTERS && claim->tag.kind ? LINE_WATCHERS : role;
    REQUIRE(!other || (LINE(CLAIM(other)->line)->role == joins && wait != WAIT_MONITOR &&
                       (joins == LINE_REQUESTS || joins == LINE_WATCHERS)));
    if (role == LINE_MONITORS || role == LINE_WATCHERS)
        return wait == WAIT_MONITOR ||
               (role == LINE_WATCHERS && (wait == WAIT_CONDITION || wait == WAIT_CLAIMS));
    REQUIRE(wait == WAIT_CLAIMS && role != LINE_HOLDERS && role != LINE_INTERRUPTS);
    REQUIRE(!(task->flags & TASK_EVENT) || role == LINE_JOINERS || role == LINE_LISTENERS);
    if (role == LINE_GETTERS && claim->tag.id)
        return (claim->tag.id - 1) % sizeof(double) == 0 &&
               claim->tag.id - 1 + line->stores.at[saved->owner].fields * sizeof(double) <=
                   orr_task_type(line, claim->task)->size;
    return true;
}

static bool is_sound_claim(const orr_timeline *line, const orr_saved_claim *saved) {
    const orr_claim *claim = &saved->claim;
    uint8_t role = saved->role;
    REQUIRE(!isnan(claim->priority) && claim->order < line->order && !(claim->flags & CLAIM_LINKED));
    REQUIRE((role == LINE_FREE) == !!(claim->flags & CLAIM_DONE) && (role || claim->flags & CLAIM_PAUSED));
    REQUIRE((role != LINE_HOLDERS && role != LINE_REQUESTS) || (is_count(claim->amount) && claim->amount));
    REQUIRE((role != LINE_HOLDERS && role != LINE_REQUESTS && role != LINE_TANK) || isfinite(claim->amount));
    REQUIRE(is_task(line, claim->task) && saved->chain <= CHAIN_SET_ASIDE);
    bool event = TASK(claim->task)->flags & TASK_EVENT;
    if (saved->chain == CHAIN_NONE)
        return !event && role == LINE_INTERRUPTS && saved->owner == claim->task && !claim->flags;
    if (saved->chain != CHAIN_HOLDS)
        return is_sound_wait_claim(line, saved);
    if (role == LINE_HOLDERS)
        return !event && !claim->flags;
    return !event && role == LINE_REQUESTS && (claim->flags & ~CLAIM_PAUSED) == CLAIM_OWED;
}

/* Gives what the claim stands for to its resource, store or task. */
static bool account_for(loader *self, orr_timeline *line, const orr_saved_claim *saved, orr_claim *claim) {
    if (saved->role == LINE_HOLDERS) {
        orr_resource_state *resource = &line->resources.at[saved->owner];
        resource->busy += claim->amount;
        resource->low_units |= claim->tag.id < 64 ? UINT64_C(1) << claim->tag.id : 0;
    } else if (saved->role == LINE_PUTTERS) {
        orr_store_state *store = &line->stores.at[saved->owner];
        size_t size = store->fields * sizeof(double);
        REQUIRE(store->fields <= self->image.offered.length);
        REQUIRE(claim->tag.id = orr_block_new(line, &store->free_block, size));
        self->image.offered.length -= store->fields;
        memcpy(orr_frames_at(&line->frames, claim->tag.id),
               self->image.offered.at + self->image.offered.length, size);
    } else if (saved->role == LINE_INTERRUPTS) {
        TASK(claim->task)->flags |= TASK_INTERRUPTED;
    } else if (claim->flags == CLAIM_OWED) {
        orr_task_extra(line, claim->task)->owed++;
        TASK(claim->task)->flags |= TASK_PREEMPTED;
    }
    return true;
}

static bool load_claim(loader *self, orr_timeline *line, const orr_saved_claim *saved, uint32_t index) {
    uint32_t in = find_line(line, saved), task = saved->claim.task;
    REQUIRE((in || saved->role == LINE_FREE) && is_sound_claim(line, saved));
    *CLAIM(index) = saved->claim;
    CLAIM(index)->line = in;
    REQUIRE(account_for(self, line, saved, CLAIM(index)));
    uint32_t none = 0, *chains[] = {&none, &TASK(task)->waits, &TASK(task)->holds, &EXTRA(task)->waits};
    CLAIM(index)->sibling = *chains[saved->chain];
    *chains[saved->chain] = index;
    return true;
}

static int in_line_order(const void *a, const void *b, void *line) {
    return orr_claim_compare(GUINT_TO_POINTER(*(const uint32_t *)a), GUINT_TO_POINTER(*(const uint32_t *)b),
                             line);
}

static bool load_claims(loader *self, orr_timeline *line) {
    uint32_t count = self->image.claims.length, linked = 0;
    line->preemptive = true;
    orr_array_resize(&line->claims, (size_t)count + 1);
    for (uint32_t index = count; index; index--)
        REQUIRE(load_claim(self, line, &self->image.claims.at[index - 1], index));
    g_autofree uint32_t *in_lines = g_new(uint32_t, count + 1);
    for (uint32_t index = 1; index <= count; index++) {
        uint8_t role = LINE(CLAIM(index)->line)->role;
        if (role && !(CLAIM(index)->flags & CLAIM_PAUSED && role >= LINE_REQUESTS))
            in_lines[linked++] = index;
    }
    qsort_r(in_lines, linked, sizeof *in_lines, in_line_order, line);
    for (uint32_t i = 0; i < linked; i++)
        orr_claim_link(line, in_lines[i]);
    return true;
}

/* What the upper layer must agree to. */

static bool accepts(orr_timeline *line, orr_loaded loaded) {
    return line->hooks->accepts(line, &loaded);
}

static bool accepts_wait(orr_timeline *line, uint32_t task, uint32_t point, uint8_t wait, uint32_t first) {
    const orr_claim *claim = CLAIM(first);
    const orr_line *in = LINE(claim->line);
    bool filtered = in->role == LINE_GETTERS && claim->tag.kind;
    orr_tag question = {.id = filtered ? line->stores.at[in->owner].fields : 0};
    REQUIRE(wait != WAIT_CLAIMS || in->role != LINE_WATCHERS);
    REQUIRE(!point || accepts(line, (orr_loaded){ORR_LOADED_POINT, task, point}));
    if (filtered || wait == WAIT_CONDITION)
        return accepts(line, (orr_loaded){ORR_LOADED_QUESTION, task, point, question});
    return in->role != LINE_EXTERNAL ||
           accepts(line, (orr_loaded){ORR_LOADED_WAIT, task, point, claim->tag, claim->flags & CLAIM_PAUSED});
}

static bool has_no_handles(const loader *self, orr_timeline *line, uint32_t task) {
    const orr_type *type = orr_task_type(line, task);
    return type == &orr_post_type || type == &orr_shift_type ||
           accepts(line, (orr_loaded){ORR_LOADED_MOVED, task}) ||
           orr_error_add(
               self->error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
               "this release numbers the snapshot's variables differently, and the frames of '%s' may "
               "hold their handles",
               type->name);
}

static bool ask_upper_layer(loader *self, orr_timeline *line) {
    for (uint32_t task = 1; task < line->tasks.length; task++) {
        if (!is_task(line, task))
            continue;
        const orr_post *post =
            orr_task_type(line, task) == &orr_post_type ? orr_task_frame(line, task) : NULL;
        const orr_extra *aside = TASK(task)->flags & TASK_IN_HANDLER ? EXTRA(task) : NULL;
        REQUIRE(!self->renumbered || has_no_handles(self, line, task));
        REQUIRE(!post || accepts(line, (orr_loaded){ORR_LOADED_POST, .tag = post->tag}));
        REQUIRE(accepts_wait(line, task, TASK(task)->point, TASK(task)->wait, TASK(task)->waits));
        REQUIRE(!aside || accepts_wait(line, task, aside->point, aside->wait, aside->waits));
    }
    return true;
}

static bool build(loader *self, orr_timeline *line) {
    static const struct {
        const char *part;
        bool (*load)(loader *self, orr_timeline *line);
    } steps[] = {{"names", renumber},           {"cells", load_clock_and_cells}, {"nodes", load_tree},
                 {"resources", load_resources}, {"stores", load_stores},         {"places", load_places},
                 {"names", load_names},         {"kinds", load_kinds},           {"tasks", load_tasks},
                 {"claims", load_claims},       {"tasks", ask_upper_layer}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i].load(self, line) && !line->failure)
            continue;
        orr_error_merge(self->error, line->failure);
        return !*self->error && orr_state_refuse(steps[i].part, self->error);
    }
    return true;
}

bool orr_timeline_load(orr_timeline *line, GVariant *saved, const orr_type *const *types, size_t type_count,
                       GError **error) {
    g_autoptr(GError) problem = NULL;
    orr_timeline prototype = *line;
    loader self = {.prototype = &prototype, .types = types, .type_count = type_count, .error = &problem};
    orr_timeline_init(&self.image.line, line->hooks);
    bool loaded = orr_state_load(&orr_image_layout, &self.image, saved, &problem);
    *line = self.image.line;
    line->root.line = line;
    loaded = loaded && build(&self, line);
    orr_error_merge(error, problem);
    orr_image_clear_lists(&self.image);
    orr_state_clear(&orr_timeline_layout, &prototype);
    return loaded;
}
