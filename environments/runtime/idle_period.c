#include "environments/runtime/idle_period.h"

#include <orrery/limits.h>

/* A chore costs about as much as a step of the solver. */
enum { MOST_IDLE_CHORES = 2 * ORR_MAX_IDLE_SOLVER_STEPS };

const orr_layout orr_idle_period_layout = {ORR_RECORD(
    orr_idle_period, ORR_FIELD(orr_idle_period, events, orr_u64_layout),
    ORR_FIELD(orr_idle_period, chores, orr_u64_layout), ORR_FIELD(orr_idle_period, ode_steps, orr_u64_layout),
    ORR_FIELD(orr_idle_period, since, orr_f64_layout))};

static bool awaits_a_signal(const orr_run *run) {
    ORR_EACH(band, &run->conditions.bands)
        if (band->watchers > band->followers)
            return true;
    return false;
}

/* Conditions are judged apart. What rates or equations read matters only if something waits on the solver. */
static bool may_be_woken(G_GNUC_UNUSED const orr_timeline *timeline, uint32_t task, orr_tag watcher,
                         void *solver_matters) {
    return task || (watcher.kind == ORR_WATCHER_CONTINUOUS && *(bool *)solver_matters);
}

static bool awaits_a_chore(orr_run *run) {
    if (orr_timeline_next(&run->timeline) == INFINITY)
        return false;
    bool solver_matters = orr_conditions_use_solver(run) || orr_timeline_has_work(&run->timeline);
    return orr_conditions_await_chores(run) ||
           orr_chores_may_wake(&run->timeline, may_be_woken, &solver_matters);
}

static void give_up(orr_run *run, int limit, const char *unit) {
    g_autofree char *blocked = orr_env_blocked(&run->timeline.root);
    orr_timeline_fail(&run->timeline, ORR_ERROR_LIMIT, ORR_NOWHERE,
                      "nothing has happened for %d %s, since time %g; give the run a duration if it is to "
                      "wait longer. Still waiting: %s",
                      limit, unit, run->idle_period.since,
                      blocked ? g_strdelimit(blocked, "\n", ';') : "triggers");
}

double orr_idle_period_extend(orr_run *run) {
    if (!awaits_a_signal(run) && (run->solver_due == INFINITY || !orr_continuous_is_awaited(run)) &&
        !awaits_a_chore(run)) {
        run->status = ORR_RUN_DRY;
        return INFINITY;
    }
    uint64_t ode_steps = orr_continuous_steps(run), chores = run->timeline.chores;
    if (run->idle_period.events != run->timeline.events - chores)
        run->idle_period =
            (orr_idle_period){run->timeline.events - chores, chores, ode_steps, orr_run_time(run)};
    double end = run->engine ? run->idle_period.since + ORR_MAX_IDLE_TICKS * run->model->facts.dt : INFINITY;
    if (orr_run_time(run) >= end)
        give_up(run, ORR_MAX_IDLE_TICKS, "ticks");
    else if (ode_steps - run->idle_period.ode_steps > ORR_MAX_IDLE_SOLVER_STEPS)
        give_up(run, ORR_MAX_IDLE_SOLVER_STEPS, "steps of the solver");
    else if (chores - run->idle_period.chores > MOST_IDLE_CHORES)
        give_up(run, MOST_IDLE_CHORES, "failures, repairs and shifts");
    return end;
}
