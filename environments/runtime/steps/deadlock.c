/* Failing a run whose processes wait in a circle that nothing in the model can break. A model that breaks its
 * circles by itself, say with a watchdog that kills, may hold one for a while. */
#include "environments/runtime/steps/activation.h"

typedef struct {
    orr_timeline *timeline;
    GArray *tasks;
    uint32_t *trapped; /* for each kind, how many of the tasks it has */
} circles;

static circles find_circles(orr_timeline *timeline, orr_circles which) {
    circles self = {timeline, orr_deadlock_find(timeline, which)};
    self.trapped = self.tasks ? g_new0(uint32_t, orr_kind_count(timeline)) : NULL;
    for (unsigned i = 0; self.tasks && i < self.tasks->len; i++)
        self.trapped[orr_task_kind(timeline, g_array_index(self.tasks, uint32_t, i))]++;
    return self;
}

static void clear_circles(circles *self) {
    g_clear_pointer(&self->tasks, g_array_unref);
    g_clear_pointer(&self->trapped, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(circles, clear_circles)

static bool may_name_trapped(const circles *self, const orr_step *step) {
    return !step->target.symbol || step->target.choice || self->trapped[step->target.symbol->index];
}

static bool may_name_awaited(const circles *self, const orr_target *target) {
    for (unsigned i = 0; i < self->tasks->len; i++)
        if (target->choice ||
            orr_task_awaits(self->timeline, g_array_index(self->tasks, uint32_t, i), target->symbol->index))
            return true;
    return false;
}

/* Whether every instance that a process will ever have is in a circle. */
static bool is_all_trapped(const circles *self, uint32_t kind) {
    const orr_script *script = orr_script_of(self->timeline, kind);
    if (!self->trapped[kind] || script->spawned || !orr_spec_text(orr_spec_get(script->spec, "start")))
        return false;
    uint32_t count = 0;
    for (uint32_t task = 0; (task = orr_kind_next(self->timeline, kind, task));)
        count++;
    return count == self->trapped[kind];
}

static bool may_preempt(const circles *self, const orr_step *step, uint32_t kind) {
    return (step->op == ORR_DO_REQUEST_ALL || step->op == ORR_DO_REQUEST_ANY) && step->data &&
           (step->in_handler || !is_all_trapped(self, kind));
}

/* `kind` is the step's own process. In a circle, only its handlers can run. */
static bool may_break(const circles *self, const orr_step *step, uint32_t kind) {
    switch (step->op) {
    case ORR_DO_STOP: /* which leaves the circle, but spares the run */
        return orr_run_of(&self->timeline->root)->status != ORR_RUN_FINISHED &&
               (step->in_handler || !is_all_trapped(self, kind));
    case ORR_DO_KILL:
        return may_name_trapped(self, step);
    case ORR_DO_SET_CAPACITY:
        return may_name_awaited(self, &step->target);
    case ORR_DO_REQUEST_ALL:
    case ORR_DO_REQUEST_ANY:
        ORR_EACH(pair, &step->pairs)
            if (may_preempt(self, step, kind) && may_name_awaited(self, &pair->target))
                return true;
        return false;
    case ORR_DO_EXIT:
    case ORR_DO_RELEASE_ONE:
    case ORR_DO_RELEASE_HELD:
    case ORR_DO_PASS:
    case ORR_DO_SET_REMAINING:
        return self->trapped[kind] && step->in_handler;
    default:
        return false;
    }
}

/* A request that is paused leaves its line, and so lets those behind it be served. */
static bool may_reorder(const circles *self, const orr_step *step, uint32_t kind) {
    return may_preempt(self, step, kind) ||
           ((step->op == ORR_DO_INTERRUPT || step->op == ORR_DO_SUSPEND) &&
            (step->value || step->target.symbol) && may_name_trapped(self, step));
}

static bool any_may_break_down(const circles *self) {
    for (unsigned i = 0; i < self->tasks->len; i++)
        if (orr_task_may_break_down(self->timeline, g_array_index(self->tasks, uint32_t, i)))
            return true;
    return false;
}

/* C code may do anything. */
static bool any_step(const circles *self, bool (*may)(const circles *, const orr_step *, uint32_t kind)) {
    const orr_timeline *timeline = self->timeline;
    for (uint32_t kind = 1; kind < orr_kind_count(timeline); kind++) {
        const orr_script *script = orr_script_of(timeline, kind);
        if (!script && *orr_name_of(timeline, ORR_NAME_KIND, kind) && orr_kind_next(timeline, kind, 0))
            return true;
        for (uint32_t i = 0; script && i < script->steps.length; i++)
            if (may(self, script->steps.at[i], kind))
                return true;
    }
    return false;
}

void orr_steps_refuse_deadlock(orr_timeline *timeline) {
    if (timeline->failure)
        return;
    g_auto(circles) found = find_circles(timeline, ORR_CIRCLES_LASTING);
    if (found.tasks && (any_may_break_down(&found) || any_step(&found, may_reorder))) {
        clear_circles(&found);
        found = find_circles(timeline, ORR_CIRCLES_IN_ANY_ORDER);
    }
    if (!found.tasks || any_step(&found, may_break))
        return;
    uint32_t first = g_array_index(found.tasks, uint32_t, 0);
    const orr_step *wait =
        orr_script_wait(timeline, orr_task_kind(timeline, first), orr_task_point(timeline, first));
    g_autofree char *text = orr_deadlock_describe(timeline, found.tasks);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autofree char *list = g_strjoinv("; ", lines);
    orr_timeline_fail(timeline, ORR_ERROR_RUN, wait ? wait->place : ORR_NOWHERE,
                      "there is a deadlock, as processes wait in a circle for each other's holdings: %s",
                      list);
}
