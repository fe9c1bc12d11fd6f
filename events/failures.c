/* When the units of a resource fail, and when they are repaired.
 *
 * The timer of a unit that wears only while it is held is left running when it is given back. It then comes
 * too soon and is set again, which happens far less often than grants do. */
#include "events/internal.h"

typedef struct {
    uint32_t resource, unit;
} unit_timer;

/* Within this of each other, the end of a unit's life and the end of a job are one time. */
static double tolerance(const orr_timeline *timeline) {
    return 4 * ROUNDING * fabs(timeline->now);
}

static bool clock_runs(const orr_resource_state *resource, const orr_unit *unit) {
    return unit->down || unit->holding || !(resource->traits & RESOURCE_BUSY_CLOCK);
}

double orr_unit_left(const orr_timeline *timeline, const orr_resource_state *resource, const orr_unit *unit) {
    return clock_runs(resource, unit) ? unit->since + unit->left - timeline->now : unit->left;
}

static void set_timer_at(orr_timeline *timeline, uint32_t id, uint32_t number, double due) {
    orr_env *env = orr_timeline_env(timeline, orr_kind_env(timeline, RESOURCE(id)->failure_kind));
    uint32_t task = orr_task_new(timeline, orr_kind_of(env, &orr_unit_timer_type), &(unit_timer){id, number});
    if (task)
        orr_task_schedule(timeline, task, due, ORR_PRIORITY_FIRST);
    UNIT(id, number)->timer = orr_event_handle(timeline, task);
}

static void set_timer(orr_timeline *timeline, uint32_t id, uint32_t number) {
    const orr_resource_state *resource = RESOURCE(id);
    const orr_unit *unit = UNIT(id, number);
    double due = unit->since + unit->left;
    uint32_t env = orr_kind_env(timeline, resource->failure_kind);
    if (unit->timer.index || !(due < INFINITY) || !clock_runs(resource, unit) ||
        !(resource->traits & RESOURCE_WEARING) || orr_tree_is_removed(timeline, env))
        return;
    set_timer_at(timeline, id, number, orr_snap(timeline, MAX(due, timeline->now)));
}

static double draw_span(orr_timeline *timeline, uint32_t id, uint32_t number) {
    const orr_kind *kind = &timeline->kinds.at[RESOURCE(id)->failure_kind];
    orr_breakdown asked = {ORR_HANDLE_OF(orr_resource, timeline, ORR_NAME_RESOURCE, id), (int)number,
                           UNIT(id, number)->down, NAN};
    kind->type->fire(orr_timeline_env(timeline, kind->env), &asked);
    if (asked.lasts >= 0)
        return asked.lasts;
    FAIL(RUN, "the time that a unit of '%s' is %s must be a number, 0 or more", RESOURCE_NAME(id),
         asked.down ? "down" : "up");
    return INFINITY;
}

void orr_unit_start(orr_timeline *timeline, uint32_t id, uint32_t unit) {
    if (isnan(UNIT(id, unit)->left) && RESOURCE(id)->traits & RESOURCE_WEARING) {
        double left = draw_span(timeline, id, unit);
        UNIT(id, unit)->left = left;
    }
    UNIT(id, unit)->since = timeline->now;
    if (UNIT(id, unit)->timer.index)
        orr_event_cancel(&timeline->root, UNIT(id, unit)->timer);
    UNIT(id, unit)->timer = (orr_event){0};
    set_timer(timeline, id, unit);
}

void orr_unit_use(orr_timeline *timeline, uint32_t id, uint32_t unit, bool taken) {
    orr_unit *self = UNIT(id, unit);
    if (self->down || !(RESOURCE(id)->traits & RESOURCE_BUSY_CLOCK))
        return;
    if (!taken)
        self->left -= timeline->now - self->since;
    self->since = timeline->now;
    if (taken)
        set_timer(timeline, id, unit);
}

/* A job that ends as its unit fails is done, so its process pauses only at its next wait. */
static bool is_finishing(const orr_timeline *timeline, uint32_t task) {
    const orr_task *self = TASK(task);
    if (self->state == TASK_READY)
        return self->wait == WAIT_NOTHING && self->reason == ORR_SATISFIED;
    return self->state == TASK_WAITING && self->rank && orr_wait_is_for_clock(self->wait) &&
           self->due <= timeline->now + tolerance(timeline);
}

/* A failure waits for work that only the solver's rounding makes end after it. Gives the time until which. */
static double time_to_fail(orr_timeline *timeline, const orr_unit *unit) {
    uint32_t holder = CLAIM(unit->holding)->task;
    if (unit->down || CLAIM(TASK(holder)->waits)->line != EXTERNALS || TASK(holder)->flags & TASK_PAUSED)
        return timeline->now;
    double latest = unit->since + unit->left + 4 * tolerance(timeline),
           end = orr_wait_earliest_end(timeline, holder);
    return end <= latest ? end : timeline->now;
}

static void fail_or_repair(orr_env *env, void *payload) {
    orr_timeline *timeline = env->timeline;
    uint32_t id = ((const unit_timer *)payload)->resource, number = ((const unit_timer *)payload)->unit;
    timeline->chores++;
    if (id >= timeline->resources.length || number >= RESOURCE(id)->units.length)
        return;
    UNIT(id, number)->timer = (orr_event){0};
    if (orr_unit_left(timeline, RESOURCE(id), UNIT(id, number)) > tolerance(timeline))
        return set_timer(timeline, id, number);
    double time = time_to_fail(timeline, UNIT(id, number));
    if (time > timeline->now)
        return set_timer_at(timeline, id, number, time);
    bool down = !UNIT(id, number)->down;
    uint32_t holder = CLAIM(UNIT(id, number)->holding)->task;
    TRACE(down ? "fail" : "repair", holder, RESOURCE_NAME(id), 1, (int)number);
    orr_timeline_hold(timeline);
    orr_unit_set_down(timeline, id, number, down);
    UNIT(id, number)->left = NAN;
    orr_unit_start(timeline, id, number);
    if (holder && !is_finishing(timeline, holder))
        orr_task_review(timeline, holder);
    orr_timeline_flush(timeline);
}

const orr_type orr_unit_timer_type = {"(failures)", sizeof(unit_timer), fail_or_repair, .version = 1};

/* Setting failures up. */

const orr_type *orr_resource_failure_type(const orr_timeline *timeline, uint32_t id) {
    return orr_kind_type(timeline, RESOURCE(id)->failure_kind);
}

void orr_resource_plan_failures(orr_env *env, orr_resource resource, const orr_type *type,
                                orr_failure_clock clock) {
    orr_timeline *timeline = env->timeline;
    if (!RESOURCE_OK(resource) || !MAY_CHANGE)
        return;
    if (!type || !type->fire || type->size != sizeof(orr_breakdown) || clock > ORR_BUSY_TIME)
        return FAIL(MISUSE,
                    "the failures of '%s' need a clock, and an event whose payload is an orr_breakdown",
                    RESOURCE_NAME(resource.id));
    if (RESOURCE(resource.id)->held > 0 || RESOURCE(resource.id)->failure_kind)
        return FAIL(MISUSE, "'%s' can be given failures only once, and while no unit is held",
                    RESOURCE_NAME(resource.id));
    uint32_t kind = orr_kind_of(env, type);
    if (!kind || !orr_resource_share(env, resource, ORR_UNITS_DOWN).id)
        return;
    RESOURCE(resource.id)->failure_kind = kind;
    RESOURCE(resource.id)->traits |= RESOURCE_FAILS | (clock == ORR_BUSY_TIME ? RESOURCE_BUSY_CLOCK : 0);
}

/* It may have units already, from a hand-over. */
static void begin(orr_timeline *timeline, uint32_t id) {
    if ((RESOURCE(id)->traits & (RESOURCE_FAILS | RESOURCE_WEARING)) != RESOURCE_FAILS)
        return;
    RESOURCE(id)->traits |= RESOURCE_WEARING;
    for (uint32_t unit = 0; unit < RESOURCE(id)->units.length; unit++)
        orr_unit_start(timeline, id, unit);
    orr_resource_resize(timeline, id);
    orr_lines_flush(timeline);
}

void orr_failures_begin(orr_timeline *timeline) {
    for (uint32_t id = 1; id < timeline->resources.length; id++)
        begin(timeline, id);
}

void orr_resource_set_failures(orr_env *env, orr_resource resource, const orr_type *type,
                               orr_failure_clock clock) {
    orr_resource_plan_failures(env, resource, type, clock);
    if (!env->timeline->failure)
        begin(env->timeline, resource.id);
}
