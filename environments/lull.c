#include "environments/lull.h"

#include <orrery/limits.h>

const orr_layout orr_lull_layout = {ORR_RECORD(orr_lull, ORR_FIELD(orr_lull, events, orr_u64_layout),
                                               ORR_FIELD(orr_lull, ode_steps, orr_u64_layout),
                                               ORR_FIELD(orr_lull, since, orr_f64_layout))};

static bool awaits_a_signal(const orr_run *run) {
    ORR_EACH(band, &run->conditions.bands)
        if (band->watchers > band->followers)
            return true;
    return false;
}

static void give_up(orr_run *run, int limit, const char *unit) {
    g_autofree char *blocked = orr_env_blocked(&run->timeline.root);
    orr_timeline_fail(&run->timeline, ORR_ERROR_LIMIT, ORR_NOWHERE,
                      "nothing has happened for %d %s, since time %g; give the run a duration if it is to "
                      "wait longer. Still waiting: %s",
                      limit, unit, run->lull.since, blocked ? g_strdelimit(blocked, "\n", ';') : "triggers");
}

double orr_lull_endure(orr_run *run) {
    if (!awaits_a_signal(run) && (run->solver_due == INFINITY || !orr_continuous_is_awaited(run))) {
        run->status = ORR_RUN_DRY;
        return INFINITY;
    }
    uint64_t ode_steps = orr_continuous_steps(run);
    if (run->lull.events != run->timeline.events)
        run->lull = (orr_lull){run->timeline.events, ode_steps, orr_run_time(run)};
    double end = run->engine ? run->lull.since + ORR_MAX_IDLE_TICKS * run->model->facts.dt : INFINITY;
    if (orr_run_time(run) >= end)
        give_up(run, ORR_MAX_IDLE_TICKS, "ticks");
    else if (ode_steps - run->lull.ode_steps > ORR_MAX_IDLE_SOLVER_STEPS)
        give_up(run, ORR_MAX_IDLE_SOLVER_STEPS, "steps of the solver");
    return end;
}
