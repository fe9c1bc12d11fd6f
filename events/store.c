/* Stores of items. */
#include "events/internal.h"

#define NAME(id) orr_name_of(timeline, ORR_NAME_STORE, id)

enum { LONG_LINE = 16 /* getters, from which those that decline an item are indexed */ };

/* Items, by their offsets in `items`. */

static inline void copy_numbers(double *to, const double *from, size_t count) {
    if (ORR_LIKELY(count == 1))
        *to = *from;
    else
        memcpy(to, from, count * sizeof *to);
}

static G_GNUC_NO_INLINE bool make_room(orr_timeline *timeline, uint32_t id) {
    orr_store_state *store = STORE(id);
    size_t used = store->items.length - store->first;
    if (used >= ORR_MAX_ITEMS * (size_t)MIN(store->width, 4) ||
        (store->first < used && !orr_memory_allows_growth(store->items.length * sizeof(double)))) {
        FAIL(LIMIT, "the store '%s' holds %zu items; does it grow without bound?", NAME(id),
             used / store->width);
        return false;
    }
    if (store->first >= used && store->first) {
        memmove(store->items.at, store->items.at + store->first, used * sizeof(double));
        store->items.length = (uint32_t)used;
        store->first = 0;
    }
    orr_array_reserve(&store->items, MAX(store->items.length + store->width, 256));
    return true;
}

void orr_store_insert(orr_timeline *timeline, uint32_t id, const double *item, double priority) {
    orr_store_state *store = STORE(id);
    if (ORR_UNLIKELY(store->items.length + store->width > store->items.capacity) && !make_room(timeline, id))
        return;
    size_t at = store->items.length;
    store->items.length += store->width;
    copy_numbers(store->items.at + at, item, store->fields);
    if (ORR_UNLIKELY(orr_store_has_heap(store)))
        orr_items_heap_last(timeline, id, priority);
    orr_gauge_set(timeline, store->size, timeline->cells.at[store->size] + 1);
}

static inline void take(orr_timeline *timeline, uint32_t id, size_t at, uint32_t task, double *into) {
    orr_store_state *store = STORE(id);
    TRACE("get", task, NAME(id), store->items.at[at], -1);
    if (into)
        copy_numbers(into, store->items.at + at, store->fields);
    if (ORR_LIKELY(store->order == ORR_FIFO && at == store->first && !store->item_indexes))
        store->first += store->width;
    else
        orr_items_remove(timeline, id, at);
    orr_gauge_set(timeline, store->size, timeline->cells.at[store->size] - 1);
    if (ORR_UNLIKELY(LINE(store->putters)->first))
        orr_line_touch(timeline, store->putters);
}

/* Matching. No waiting getter wants an item that is in the store, unless it is in or behind a batch. */

static const double *item_of(const orr_timeline *timeline, uint32_t putter) {
    return orr_frames_at(&timeline->frames, CLAIM(putter)->tag.id);
}

static double *destination_of(const orr_timeline *timeline, uint32_t getter) {
    uint32_t offset = CLAIM(getter)->tag.id;
    return offset ? (void *)((char *)orr_task_frame(timeline, CLAIM(getter)->task) + offset - 1) : NULL;
}

static void hand_over(orr_timeline *timeline, uint32_t id, const double *item, uint32_t from, uint32_t to,
                      double *into) {
    TRACE("put", from, NAME(id), *item, -1);
    TRACE("get", to, NAME(id), *item, -1);
    if (into)
        copy_numbers(into, item, STORE(id)->fields);
}

/* A filter that declines the item may want it later, which serving the line will find out. */
G_GNUC_NO_INLINE bool orr_getter_wants(orr_timeline *timeline, uint32_t getter, const double *item) {
    orr_reading_begin(timeline);
    bool wanted = orr_task_ask(timeline, CLAIM(getter)->task, item);
    if (!wanted && orr_reading_moves(timeline))
        orr_line_touch(timeline, CLAIM(getter)->line);
    return wanted;
}

/* An item that comes to a batch goes into the store, from which the line is then served. */
static bool offer(orr_timeline *timeline, uint32_t id, const double *item, uint32_t putter) {
    uint32_t first = ORR_UNLIKELY(STORE(id)->screened) ? orr_getters_first_for(timeline, id, item)
                                                       : LINE(STORE(id)->getters)->first;
    for (uint32_t claim = first; claim; claim = CLAIM(claim)->next) {
        uint32_t task = CLAIM(claim)->task, how = CLAIM(claim)->tag.kind;
        if (ORR_UNLIKELY(how) && how & GET_BATCH) {
            orr_line_touch(timeline, STORE(id)->getters);
            return false;
        }
        if (!(how & GET_FILTERED) || orr_getter_wants(timeline, claim, item)) {
            hand_over(timeline, id, item, putter, task, destination_of(timeline, claim));
            orr_wait_end(timeline, task, ORR_GRANTED);
            return true;
        }
        if (LINE(STORE(id)->getters)->length >= LONG_LINE)
            orr_getter_screen(timeline, claim, item);
    }
    return false;
}

static inline bool has_room(const orr_timeline *timeline, const orr_store_state *store) {
    return timeline->cells.at[store->size] < store->capacity;
}

static inline void admit(orr_timeline *timeline, uint32_t id, const double *item, double priority,
                         uint32_t task) {
    if (LINE(STORE(id)->getters)->first && offer(timeline, id, item, task))
        return;
    TRACE("put", task, NAME(id), *item, -1);
    orr_store_insert(timeline, id, item, priority);
}

static inline bool try_put(orr_timeline *timeline, uint32_t id, const double *item, double priority) {
    const orr_store_state *store = STORE(id);
    if (ORR_UNLIKELY(!has_room(timeline, store) || LINE(store->putters)->first))
        return store->capacity == 0 && offer(timeline, id, item, timeline->current);
    admit(timeline, id, item, priority, timeline->current);
    return true;
}

static G_GNUC_NO_INLINE bool take_from_putter(orr_timeline *timeline, uint32_t id, uint32_t task,
                                              double *into, unsigned how) {
    uint32_t claim = orr_putter_select(timeline, STORE(id)->putters, task, how);
    if (claim) {
        hand_over(timeline, id, item_of(timeline, claim), CLAIM(claim)->task, task, into);
        orr_wait_end(timeline, CLAIM(claim)->task, ORR_GRANTED);
    }
    return claim;
}

static inline bool try_get(orr_timeline *timeline, uint32_t id, uint32_t task, double *into, bool filtered) {
    const orr_store_state *store = STORE(id);
    if (store->first == store->items.length)
        return store->capacity == 0 &&
               take_from_putter(timeline, id, task, into, filtered ? GET_FILTERED : 0);
    size_t at =
        store->order == ORR_LIFO && !store->item_indexes ? store->items.length - store->width : store->first;
    if (ORR_UNLIKELY(filtered) && (at = orr_items_find(timeline, id, task)) == NO_ITEM)
        return false;
    take(timeline, id, at, task, into);
    return true;
}

/* Where item number `i` of a get goes. */
static double *place_of(const orr_timeline *timeline, uint32_t getter, size_t i) {
    double *into = destination_of(timeline, getter);
    if (!into || (i && CLAIM(getter)->tag.kind & GET_FIRST_ONLY))
        return NULL;
    return into + i * STORE(LINE(CLAIM(getter)->line)->owner)->fields;
}

static bool take_best(orr_timeline *timeline, uint32_t id, uint32_t getter, size_t count) {
    uint32_t task = CLAIM(getter)->task;
    orr_pick one;
    g_autofree orr_pick *many = count > 1 ? g_new(orr_pick, count) : NULL;
    if (!orr_items_select(timeline, getter, many ?: &one, count))
        return false;
    if (!many) {
        take(timeline, id, one.at, task, place_of(timeline, getter, 0));
        return true;
    }
    orr_store_state *store = STORE(id);
    for (size_t i = 0; i < count; i++) {
        TRACE("get", task, NAME(id), store->items.at[many[i].at], -1);
        double *into = place_of(timeline, getter, i);
        if (into)
            copy_numbers(into, store->items.at + many[i].at, store->fields);
    }
    orr_items_remove_picks(timeline, id, many, count);
    orr_gauge_set(timeline, store->size, timeline->cells.at[store->size] - (double)count);
    orr_line_touch(timeline, store->putters);
    return true;
}

/* For a get with a rank or a count. */
static bool take_chosen(orr_timeline *timeline, uint32_t id, uint32_t getter) {
    uint32_t task = CLAIM(getter)->task, how = CLAIM(getter)->tag.kind;
    size_t count = how & GET_BATCH ? (size_t)CLAIM(getter)->amount : 1;
    if (orr_store_length(timeline, id) < count)
        return count == 1 && STORE(id)->capacity == 0 &&
               take_from_putter(timeline, id, task, destination_of(timeline, getter), how);
    if (how & (GET_FILTERED | GET_RANKED))
        return take_best(timeline, id, getter, count);
    for (size_t i = 0; i < count; i++)
        try_get(timeline, id, task, place_of(timeline, getter, i), false);
    return true;
}

/* What it predicts is out of date once an item comes or goes, so it watches the size. A batch may already
 * want some of the items. */
static void foresee_items(orr_timeline *timeline, uint32_t id, uint32_t task, bool batch) {
    const orr_store_state *store = STORE(id);
    orr_wait_watch(timeline, task, store->size);
    size_t count = 0;
    g_autofree uint32_t *offsets = orr_store_by_age(store, &count);
    for (size_t i = 0; i < count; i++)
        if (!batch || !orr_task_ask(timeline, task, store->items.at + offsets[i]))
            orr_wait_predict(timeline, task, store->items.at + offsets[i]);
    for (uint32_t claim = LINE(store->putters)->first; claim && store->capacity == 0;
         claim = CLAIM(claim)->next)
        orr_wait_predict(timeline, task, item_of(timeline, claim));
}

/* Tries a get in the line that has a filter, a rank or a count. */
static G_GNUC_NO_INLINE bool try_choice(orr_timeline *timeline, uint32_t id, uint32_t getter) {
    uint32_t task = CLAIM(getter)->task, how = CLAIM(getter)->tag.kind;
    orr_wait_detach(timeline, task);
    orr_reading_begin(timeline);
    if (how == GET_FILTERED ? try_get(timeline, id, task, destination_of(timeline, getter), true)
                            : take_chosen(timeline, id, getter))
        return true;
    if (orr_reading_moves(timeline))
        foresee_items(timeline, id, task, how & GET_BATCH);
    return false;
}

/* Whether a batch waits that a new get must not pass. */
static G_GNUC_NO_INLINE bool has_batch_waiting(const orr_timeline *timeline, uint32_t id) {
    for (uint32_t claim = LINE(STORE(id)->getters)->first; claim; claim = CLAIM(claim)->next)
        if ((CLAIM(claim)->tag.kind & (GET_BATCH | GET_FILTERED)) == GET_BATCH)
            return true;
    return false;
}

static inline bool is_held_up(const orr_timeline *timeline, uint32_t id) {
    return ORR_UNLIKELY(STORE(id)->batched) && has_batch_waiting(timeline, id);
}

void orr_stores_ask_again(orr_timeline *timeline) {
    for (uint32_t id = 1; id < timeline->stores.length; id++)
        orr_line_touch(timeline, STORE(id)->getters);
    orr_lines_flush(timeline);
}

/* The gates of a filter that gives the same answers for every getter of its step, and to which a question
 * that finds nothing makes no difference; or NULL. */
static const orr_gates *shared_filter(const orr_timeline *timeline, uint32_t getter) {
    uint32_t task = CLAIM(getter)->task;
    const orr_gates *gates =
        CLAIM(getter)->tag.kind == GET_FILTERED ? orr_filter_gates(timeline, task) : NULL;
    return gates && !gates->reads_frame && (CLAIM(getter)->sibling || !gates->reads_cells) &&
                   !*orr_wait_attachments(timeline, task)
               ? gates
               : NULL;
}

/* A filter that has found nothing is not asked again until an item leaves, which may change what it reads. */
static inline void serve_getters(orr_timeline *timeline, uint32_t id) {
    const orr_gates *refused = NULL;
    EACH_CLAIM(claim, STORE(id)->getters) {
        uint32_t task = CLAIM(claim)->task;
        const orr_gates *shared =
            ORR_UNLIKELY(STORE(id)->item_indexes) ? shared_filter(timeline, claim) : NULL;
        if (shared && shared == refused)
            continue;
        if (CLAIM(claim)->tag.kind ? try_choice(timeline, id, claim)
                                   : try_get(timeline, id, task, destination_of(timeline, claim), false)) {
            orr_wait_end(timeline, task, ORR_GRANTED);
            refused = NULL;
        } else if (CLAIM(claim)->tag.kind & GET_FILTERED) {
            refused = shared ?: refused;
        } else {
            break;
        }
    }
}

void orr_store_serve(orr_timeline *timeline, uint32_t index) {
    uint32_t id = LINE(index)->owner, putters = STORE(id)->putters;
    STORE(id)->fast_key = 0;
    if (index != putters || STORE(id)->capacity == 0)
        serve_getters(timeline, id);
    for (uint32_t claim = 0; (claim = LINE(putters)->first) && has_room(timeline, STORE(id));) {
        admit(timeline, id, item_of(timeline, claim), CLAIM(claim)->priority, CLAIM(claim)->task);
        orr_wait_end(timeline, CLAIM(claim)->task, ORR_GRANTED);
    }
}

void orr_store_open(orr_timeline *timeline, uint32_t id) {
    STORE(id)->width = orr_store_plain_width(STORE(id));
    STORE(id)->getters = orr_line_new(timeline, LINE_GETTERS, id);
    STORE(id)->putters = orr_line_new(timeline, LINE_PUTTERS, id);
}

void orr_store_set_capacity(orr_timeline *timeline, uint32_t id, double capacity) {
    if (orr_capacity_check(timeline, NAME(id), capacity))
        STORE(id)->capacity = capacity;
}

/* The public calls. */

orr_store orr_store_new(orr_env *env, const char *name, double capacity, orr_order order, size_t fields) {
    orr_timeline *timeline = env->timeline;
    uint32_t id = timeline->stores.length, size = orr_cell_add(env, name, ".size", ORR_CELL_GAUGE, 0);
    if (!size || !orr_capacity_check(timeline, name, capacity))
        return (orr_store){0};
    if (fields < 1 || fields > ORR_MAX_FIELDS || order > ORR_BY_PRIORITY) {
        FAIL(MISUSE, "the store '%s' needs an order, and from 1 to %d fields", name, ORR_MAX_FIELDS);
        return (orr_store){0};
    }
    if (!orr_name_add(timeline, env->index, ORR_NAME_STORE, name, id))
        return (orr_store){0};
    *orr_array_push(&timeline->stores) =
        (orr_store_state){.size = size, .fields = (uint32_t)fields, .order = order, .capacity = capacity};
    orr_store_open(timeline, id);
    return ORR_HANDLE_OF(orr_store, env->timeline, ORR_NAME_STORE, id);
}

orr_store orr_store_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_store, env->timeline, ORR_NAME_STORE,
                         orr_name_find(env->timeline, env->index, ORR_NAME_STORE, name));
}

uint32_t orr_store_fields(const orr_timeline *timeline, uint32_t id) {
    return timeline->stores.at[id].fields;
}

size_t orr_store_length(const orr_timeline *timeline, uint32_t id) {
    return (size_t)timeline->cells.at[timeline->stores.at[id].size];
}

static inline bool is_store(orr_timeline *timeline, orr_store store) {
    return HANDLE_OK(store, ORR_NAME_STORE, timeline->stores);
}

static inline bool put_check(orr_timeline *timeline, orr_store store, const double *item, double priority) {
    if (!is_store(timeline, store))
        return false;
    if (ORR_LIKELY(item && !isnan(priority)))
        return true;
    FAIL(RUN, "a put into '%s' needs an item, and a priority that is a number", NAME(store.id));
    return false;
}

orr_variable orr_store_size(orr_env *env, orr_store store) {
    orr_timeline *timeline = env->timeline;
    return ORR_HANDLE_OF(orr_variable, env->timeline, ORR_NAME_CELL,
                         is_store(timeline, store) ? STORE(store.id)->size : 0);
}

bool orr_store_try_put(orr_env *env, orr_store store, const double *item, double priority) {
    orr_timeline *timeline = env->timeline;
    bool done = MAY_CHANGE && put_check(timeline, store, item, priority) &&
                try_put(timeline, store.id, item, priority);
    orr_lines_flush(timeline);
    return done;
}

bool orr_store_try_get(orr_env *env, orr_store store, double *into) {
    orr_timeline *timeline = env->timeline;
    bool done = MAY_CHANGE && is_store(timeline, store) && !is_held_up(timeline, store.id) &&
                try_get(timeline, store.id, timeline->current, into, false);
    orr_lines_flush(timeline);
    return done;
}

/* Ends a wait that need not wait, and enables the fast paths below for the next one if they are right for it.
 */
static inline bool go_on(orr_timeline *timeline, orr_store store) {
    orr_store_state *state = STORE(store.id);
    bool usual = state->width == 1 && state->order == ORR_FIFO && !LINE(state->getters)->first &&
                 !LINE(state->putters)->first;
    state->fast_key = usual ? FAST_KEY(store) : 0;
    return orr_wait_go_on(timeline, ORR_GRANTED);
}

static inline void join(orr_timeline *timeline, uint32_t in, double priority, double amount, orr_tag tag) {
    STORE(LINE(in)->owner)->fast_key = 0;
    uint32_t claim = orr_wait_claim(timeline, in, priority, amount);
    CLAIM(claim)->tag = tag;
}

static G_GNUC_NO_INLINE bool put_in_general(orr_timeline *timeline, orr_store store, const double *item,
                                            double priority, double timeout) {
    if (!orr_wait_allowed(timeline, timeout) || !put_check(timeline, store, item, priority))
        return true;
    if (ORR_LIKELY(try_put(timeline, store.id, item, priority)))
        return go_on(timeline, store);
    size_t size = STORE(store.id)->fields * sizeof *item;
    uint32_t block = orr_block_new(timeline, &STORE(store.id)->free_block, size);
    if (!block)
        return true;
    memcpy(orr_frames_at(&timeline->frames, block), item, size);
    join(timeline, STORE(store.id)->putters, priority, 0, (orr_tag){.id = block});
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}

/* `how` is a set of GET_FILTERED and the rest. */
__attribute__((always_inline)) static inline bool get(orr_timeline *timeline, orr_store store, double *into,
                                                      unsigned how, double count, double timeout) {
    size_t offset = (uintptr_t)into - (uintptr_t)orr_task_frame(timeline, timeline->current);
    size_t size = orr_task_type(timeline, timeline->current)->size;
    size_t kept = (how & (GET_BATCH | GET_FIRST_ONLY)) == GET_BATCH ? (size_t)count : 1;
    if (into && (offset > size || offset + kept * STORE(store.id)->fields * sizeof *into > size)) {
        FAIL(MISUSE, "an item from '%s' must be got into the frame, which must have room for it",
             NAME(store.id));
        return true;
    }
    TASK(timeline->current)->point = timeline->point;
    bool may_try = !is_held_up(timeline, store.id);
    if (!how && may_try && try_get(timeline, store.id, timeline->current, into, false))
        return go_on(timeline, store);
    join(timeline, STORE(store.id)->getters, 0, count, (orr_tag){how, into ? (uint32_t)offset + 1 : 0});
    if (how & GET_BATCH)
        STORE(store.id)->batched = true;
    if (!how || !may_try || !try_choice(timeline, store.id, TASK(timeline->current)->waits))
        return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
    orr_wait_withdraw(timeline, timeline->current);
    return go_on(timeline, store);
}

static G_GNUC_NO_INLINE bool get_in_general(orr_timeline *timeline, orr_store store, double *into,
                                            bool filtered, double timeout) {
    return !orr_wait_allowed(timeline, timeout) || !is_store(timeline, store) ||
           get(timeline, store, into, filtered ? GET_FILTERED : 0, 0, timeout);
}

bool orr_wait_get_with(orr_env *env, orr_store store, const orr_get *options) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, options ? options->timeout : 0) || !is_store(timeline, store))
        return true;
    double count = options ? options->count : NAN, most = CLAMP(STORE(store.id)->capacity, 1, ORR_MAX_ITEMS);
    if (!options || !(count >= 0 && count <= most && count == floor(count))) {
        FAIL(RUN, "the count of items to get from '%s' must be a whole number from 0 to %.0f", NAME(store.id),
             most);
        return true;
    }
    if (count == 0)
        return orr_wait_go_on(timeline, ORR_GRANTED);
    unsigned how = (options->filtered ? GET_FILTERED : 0) | (options->ranked ? GET_RANKED : 0) |
                   (count > 1 ? GET_BATCH | (options->first_only ? GET_FIRST_ONLY : 0) : 0);
    return get(timeline, store, options->into, how, count, options->timeout);
}

/* The store, if its fast key is this handle's and the call needs no closer look; or else NULL. */
static inline orr_store_state *usual_store(const orr_timeline *timeline, orr_store store, double timeout) {
    if (ORR_UNLIKELY(!timeline->fast_task || store.id >= timeline->stores.length || !(timeout >= 0) ||
                     timeline->instant_work >= ORR_MAX_INSTANT_WORK - 1))
        return NULL;
    orr_store_state *state = STORE(store.id);
    return ORR_UNLIKELY(state->fast_key != FAST_KEY(store) || orr_cell_is_observed(timeline, state->size))
               ? NULL
               : state;
}

static inline bool go_on_resized(orr_timeline *timeline, uint32_t size, double change) {
    double held = timeline->cells.at[size];
    timeline->cells.at[size] = held + change;
    timeline->instant_work++;
    timeline->fast_task->reason = ORR_GRANTED;
    orr_timed_add(&timeline->meters.at[size].timed, held, timeline->now);
    return false;
}

bool orr_wait_put(orr_env *env, orr_store store, const double *item, double priority, double timeout) {
    orr_timeline *timeline = env->timeline;
    orr_store_state *usual = usual_store(timeline, store, timeout);
    if (ORR_UNLIKELY(!usual || !item || isnan(priority) || !has_room(timeline, usual) ||
                     usual->items.length == usual->items.capacity))
        return put_in_general(timeline, store, item, priority, timeout);
    usual->items.at[usual->items.length++] = *item;
    return go_on_resized(timeline, usual->size, 1);
}

bool orr_wait_get(orr_env *env, orr_store store, double *into, bool filtered, double timeout) {
    orr_timeline *timeline = env->timeline;
    orr_store_state *usual = usual_store(timeline, store, timeout);
    if (ORR_UNLIKELY(!usual || !into || filtered || usual->first == usual->items.length))
        return get_in_general(timeline, store, into, filtered, timeout);
    *into = usual->items.at[usual->first++];
    return go_on_resized(timeline, usual->size, -1);
}
