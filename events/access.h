/* The calls through which upper layers read a timeline's private part, in line because they are on hot paths.
 * Include timeline.h instead. */
#pragma once

G_GNUC_BEGIN_IGNORE_DEPRECATIONS

/* The timeline. */

static inline double orr_timeline_now(const orr_timeline *timeline) {
    return timeline->now;
}

/* The task that is being executed, or 0. */
static inline uint32_t orr_timeline_current(const orr_timeline *timeline) {
    return timeline->current;
}

static inline uint32_t orr_timeline_process_count(const orr_timeline *timeline) {
    return timeline->process_count;
}

/* The sequence number of the next thing to be scheduled, queued or watched. It breaks ties. */
static inline uint64_t orr_timeline_order(const orr_timeline *timeline) {
    return timeline->order;
}

/* After a load, an upper layer sets the old number before it begins each watch again. */
static inline void orr_timeline_set_order(orr_timeline *timeline, uint64_t order) {
    timeline->order = order;
}

/* Ends that, given the number that was loaded. It leaves room, as another release may watch more. */
static inline void orr_timeline_restore_order(orr_timeline *timeline, uint64_t loaded) {
    timeline->order = loaded + timeline->claims.length;
}

/* Adds to the count of events and loop turns since time last passed, and gives the total. */
static inline uint64_t orr_timeline_count_turns(orr_timeline *timeline, uint64_t turns) {
    return timeline->instant_work += turns;
}

/* Whether a process's condition or filter is being tested. */
static inline bool orr_timeline_is_asking(const orr_timeline *timeline) {
    return timeline->question && !timeline->ranking;
}

/* Whether it is a condition. */
static inline bool orr_timeline_asks_condition(const orr_timeline *timeline) {
    return timeline->tracking;
}

/* Between these two, which nest, nobody is told or served. */

static inline void orr_timeline_hold(orr_timeline *timeline) {
    timeline->holding++;
}

static inline void orr_timeline_flush(orr_timeline *timeline) {
    if (!--timeline->holding && timeline->touched.length)
        orr_lines_serve(timeline);
}

/* Cells. */

static inline const orr_ramps *orr_timeline_ramps(const orr_timeline *timeline) {
    return &timeline->ramps;
}

static inline bool orr_timeline_has_ramps(const orr_timeline *timeline) {
    return timeline->ramps.live.length;
}

/* The cell of a variable is out of date while it ramps. */
static inline double orr_cell_value(const orr_timeline *timeline, uint32_t cell) {
    const orr_ramp *ramp = orr_ramp_of(&timeline->ramps, cell);
    return ramp ? orr_ramp_at(ramp, timeline->now) : timeline->cells.at[cell];
}

static inline orr_cell_role orr_cell_role_of(const orr_timeline *timeline, uint32_t cell) {
    return timeline->meters.at[cell].role;
}

static inline void orr_cell_prefetch_watchers(const orr_timeline *timeline, uint32_t cell) {
    orr_prefetch(&timeline->lines.at[timeline->meters.at[cell].watchers], sizeof(orr_line));
}

/* Environments, by index. Each count in this file includes number 0. */

static inline uint32_t orr_tree_count(const orr_timeline *timeline) {
    return timeline->nodes.length;
}

static inline uint32_t orr_tree_parent(const orr_timeline *timeline, uint32_t env) {
    return timeline->nodes.at[env].parent;
}

static inline bool orr_tree_is_removed(const orr_timeline *timeline, uint32_t env) {
    return timeline->nodes.at[env].removed;
}

/* Kinds. */

static inline uint32_t orr_kind_count(const orr_timeline *timeline) {
    return timeline->kinds.length;
}

static inline const orr_type *orr_kind_type(const orr_timeline *timeline, uint32_t kind) {
    return timeline->kinds.at[kind].type;
}

static inline uint32_t orr_kind_env(const orr_timeline *timeline, uint32_t kind) {
    return timeline->kinds.at[kind].env;
}

/* Tasks. */

static inline uint32_t orr_task_count(const orr_timeline *timeline) {
    return timeline->tasks.length;
}

static inline orr_process orr_task_handle(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = &timeline->tasks.at[task];
    return (orr_process){task, self->generation, self->check};
}

static inline uint32_t orr_task_kind(const orr_timeline *timeline, uint32_t task) {
    return timeline->tasks.at[task].kind;
}

static inline const orr_type *orr_task_type(const orr_timeline *timeline, uint32_t task) {
    return orr_kind_type(timeline, orr_task_kind(timeline, task));
}

static inline void *orr_task_frame(const orr_timeline *timeline, uint32_t task) {
    return orr_frames_at(&timeline->frames, timeline->tasks.at[task].frame);
}

static inline uint32_t orr_task_point(const orr_timeline *timeline, uint32_t task) {
    return timeline->tasks.at[task].point;
}

/* For a task that is in a handler: the resume point of the wait that it has left. */
static inline uint32_t orr_task_point_set_aside(const orr_timeline *timeline, uint32_t task) {
    return timeline->extras.at[timeline->tasks.at[task].extra].point;
}

/* When its timer is due, or INFINITY. */
static inline double orr_task_due(const orr_timeline *timeline, uint32_t task) {
    return timeline->tasks.at[task].due;
}

/* Ends an external wait of the running process that was over before it began. */
static inline void orr_wait_skip(orr_timeline *timeline) {
    timeline->tasks.at[timeline->current].reason = ORR_SATISFIED;
}

/* Each of these three reads what the one before it has fetched. */

static inline void orr_task_prefetch(const orr_timeline *timeline, uint32_t task) {
    orr_prefetch(&timeline->tasks.at[task], sizeof(orr_task));
}

static inline void orr_task_prefetch_kind(const orr_timeline *timeline, uint32_t task) {
    orr_prefetch(&timeline->kinds.at[orr_task_kind(timeline, task)], sizeof(orr_kind));
}

static inline void orr_task_prefetch_env(const orr_timeline *timeline, uint32_t task) {
    uint32_t env = orr_kind_env(timeline, orr_task_kind(timeline, task));
    if (env < timeline->handles.length)
        __builtin_prefetch(timeline->handles.at[env]);
}

/* The now list. */

static inline uint32_t orr_ready_count(const orr_timeline *timeline) {
    return timeline->ready.length - timeline->first_ready;
}

/* The tag of the wait that an entry's task is still in, or zeroes. */
static inline orr_tag orr_ready_wait(const orr_timeline *timeline, uint32_t position) {
    uint32_t task = timeline->ready.at[timeline->first_ready + position].task;
    return timeline->claims.at[timeline->tasks.at[task].waits].tag;
}

G_GNUC_END_IGNORE_DEPRECATIONS
