#include "environments/runtime/loop/hooks.h"

#include "environments/model/steps/code.h"
#include "environments/model/steps/steps.h"
#include "environments/runtime/changes.h"
#include "environments/runtime/loop/launch.h"
#include "environments/runtime/steps/steps.h"
#include "environments/runtime/team.h"
#include "environments/runtime/values.h"

static void tell(orr_timeline *timeline, orr_tag watcher) {
    static void (*const notices[])(orr_run *, uint32_t) = {[ORR_WATCHER_CONTINUOUS] = orr_continuous_notice,
                                                           [ORR_WATCHER_CONDITION] = orr_condition_notice,
                                                           [ORR_WATCHER_STEPWISE] = orr_stepwise_notice};
    notices[watcher.kind]((orr_run *)timeline, watcher.id);
}

static void fire(orr_timeline *timeline, orr_tag event, double value) {
    if (event.kind == ORR_POSTED_CHANGE)
        orr_change_fire((orr_run *)timeline, event.id);
    else
        orr_launch_fire((orr_run *)timeline, event, value);
}

static void pause_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_pause : orr_condition_pause)((orr_run *)timeline, wait.id);
}

static void resume_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_resume : orr_condition_resume)((orr_run *)timeline, wait.id);
}

static void withdraw_wait(orr_timeline *timeline, orr_tag wait, G_GNUC_UNUSED uint32_t task) {
    (wait.kind == ORR_WAIT_WORK ? orr_work_withdraw : orr_condition_withdraw)((orr_run *)timeline, wait.id);
}

static double earliest_end(orr_timeline *timeline, orr_tag wait) {
    return (wait.kind == ORR_WAIT_WORK ? orr_work_earliest_end
                                       : orr_condition_earliest_end)((orr_run *)timeline, wait.id);
}

static char *describe_wait(const orr_timeline *timeline, orr_tag wait) {
    return (wait.kind == ORR_WAIT_WORK ? orr_work_describe
                                       : orr_condition_describe)((const orr_run *)timeline, wait.id);
}

static void removed(orr_timeline *timeline, uint32_t env) {
    orr_run *run = (orr_run *)timeline;
    if (env < run->model->scopes.length) {
        if (orr_spec_length(orr_scope_key(run->model, env, "operators")))
            orr_timeline_fail(timeline, ORR_ERROR_MISUSE, ORR_NOWHERE,
                              "'%s' cannot be removed, as its operators are part of the compiled plant",
                              run->model->scopes.at[env].name);
        orr_triggers_disarm(run, env);
    }
    orr_continuous_forget(run, env);
}

static double pull(orr_timeline *timeline, uint32_t cell) {
    orr_run *run = (orr_run *)timeline;
    const orr_symbol *symbol = cell < run->model->by_cell.length ? run->model->by_cell.at[cell] : NULL;
    if (!symbol || symbol->kind != ORR_SYMBOL_PARAMETER)
        orr_run_refuse_tracking(run, symbol ? symbol->name : orr_name_of(timeline, ORR_NAME_CELL, cell));
    return orr_run_read(run, cell);
}

static bool assign(orr_timeline *timeline, uint32_t cell, double value) {
    return orr_continuous_assign((orr_run *)timeline, cell, value);
}

static bool accepts(orr_timeline *timeline, const orr_loaded *loaded) {
    orr_run *run = (orr_run *)timeline;
    uint32_t kind = orr_task_kind(timeline, loaded->task), id = loaded->tag.id;
    switch (loaded->what) {
    case ORR_LOADED_POST:
        return loaded->tag.kind == ORR_POSTED_CHANGE ? id && id < run->changes.length
                                                     : orr_launch_accepts(run->model, loaded->tag);
    case ORR_LOADED_MOVED:
        return orr_script_of(timeline, kind);
    case ORR_LOADED_POINT:
        return orr_steps_can_resume(timeline, kind, loaded->point);
    case ORR_LOADED_QUESTION:
        return orr_steps_can_filter(timeline, kind, loaded->point, id);
    case ORR_LOADED_ATTACHED:
        return loaded->tag.kind == ORR_WAIT_UNTIL &&
               orr_condition_reclaim(run, id, orr_steps_filter(timeline, kind, loaded->point), loaded->task,
                                     0, false);
    default: {
        bool work = loaded->tag.kind == ORR_WAIT_WORK;
        uint32_t awaited = orr_steps_awaited(timeline, kind, loaded->point, work);
        return work ? orr_work_reclaim(run, id, awaited, loaded->task, loaded->paused)
                    : orr_condition_reclaim(run, id, awaited, loaded->task, 0, loaded->paused);
    }
    }
}

/* Whoever steers a run may yet break a deadlock. */
static void audit(orr_timeline *timeline) {
    if (!((orr_run *)timeline)->team->options.steered)
        orr_steps_refuse_deadlock(timeline);
}

static void resolve_doubts(orr_timeline *timeline) {
    orr_stepwise_refuse_faults((orr_run *)timeline);
}

const orr_hooks orr_run_hooks = {tell,
                                 fire,
                                 pause_wait,
                                 resume_wait,
                                 withdraw_wait,
                                 describe_wait,
                                 accepts,
                                 removed,
                                 pull,
                                 assign,
                                 orr_steps_foresee,
                                 orr_steps_regained,
                                 audit,
                                 earliest_end,
                                 orr_steps_fixed_rank,
                                 orr_steps_gates,
                                 resolve_doubts};
