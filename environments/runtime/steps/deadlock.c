/* Failing a run whose processes wait in a circle that nothing in the model can break. A model that breaks its
 * circles by itself, say with a watchdog that kills, may hold one for a while. */
#include "environments/runtime/steps/activation.h"

typedef struct {
    const orr_timeline *timeline;
    const GArray *tasks;
    bool *trapped; /* for each kind, whether it has one of the tasks */
} circles;

static bool may_name_trapped(const circles *self, const orr_step *step) {
    return !step->target.symbol || step->target.choice || self->trapped[step->target.symbol->index];
}

static bool may_name_awaited(const circles *self, const orr_step *step) {
    for (unsigned i = 0; i < self->tasks->len; i++)
        if (step->target.choice || orr_task_awaits(self->timeline, g_array_index(self->tasks, uint32_t, i),
                                                   step->target.symbol->index))
            return true;
    return false;
}

/* `trapped` says whether the step's own process may be in a circle, where only its handlers can run. */
static bool may_break(const circles *self, const orr_step *step, bool trapped) {
    switch (step->op) {
    case ORR_DO_KILL:
        return may_name_trapped(self, step);
    case ORR_DO_SET_CAPACITY:
        return may_name_awaited(self, step);
    case ORR_DO_EXIT:
    case ORR_DO_RELEASE_ONE:
    case ORR_DO_RELEASE_HELD:
    case ORR_DO_PASS:
    case ORR_DO_SET_REMAINING:
        return trapped && step->in_handler;
    default:
        return false;
    }
}

/* C code may do anything. */
static bool may_be_broken(const circles *self) {
    const orr_timeline *timeline = self->timeline;
    for (uint32_t kind = 1; kind < orr_kind_count(timeline); kind++) {
        const orr_script *script = orr_script_of(timeline, kind);
        if (!script && *orr_name_of(timeline, ORR_NAME_KIND, kind) && orr_kind_next(timeline, kind, 0))
            return true;
        for (uint32_t i = 0; script && i < script->steps.length; i++)
            if (may_break(self, script->steps.at[i], self->trapped[kind]))
                return true;
    }
    return false;
}

void orr_steps_refuse_deadlock(orr_timeline *timeline) {
    g_autoptr(GArray) tasks = timeline->failure ? NULL : orr_deadlock_find(timeline, false);
    if (!tasks)
        return;
    g_autofree bool *trapped = g_new0(bool, orr_kind_count(timeline));
    for (unsigned i = 0; i < tasks->len; i++)
        trapped[orr_task_kind(timeline, g_array_index(tasks, uint32_t, i))] = true;
    if (may_be_broken(&(circles){timeline, tasks, trapped}))
        return;
    uint32_t first = g_array_index(tasks, uint32_t, 0);
    const orr_step *wait =
        orr_script_wait(timeline, orr_task_kind(timeline, first), orr_task_point(timeline, first));
    g_autofree char *text = orr_deadlock_describe(timeline, tasks);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autofree char *list = g_strjoinv("; ", lines);
    orr_timeline_fail(timeline, ORR_ERROR_RUN, wait ? wait->place : ORR_NOWHERE,
                      "there is a deadlock, as processes wait in a circle for each other's holdings: %s",
                      list);
}
