#include "environments/runtime/loop/rows.h"

#include "environments/model/outputs.h"
#include "environments/runtime/checks.h"
#include "environments/runtime/results.h"

static double row_time(orr_run *run) {
    double every = run->model->facts.row_every;
    bool wanted = every > 0 && orr_rows_are_wanted(run);
    return wanted ? orr_timeline_snap(&run->timeline, (double)run->next_row * every) : INFINITY;
}

/* A check that follows a response wants each tick, whatever the spacing of the rows. */
static void plan_row(orr_run *run) {
    run->row_due = run->model->checks ? fmin(row_time(run), orr_checks_next_sample(run)) : row_time(run);
}

void orr_rows_resume(orr_run *run) {
    double every = run->model->facts.row_every, now = orr_run_time(run);
    double first = every > 0 ? ceil((now - orr_rounding(now)) / every) : 0;
    if (first > (double)run->next_row && first < (double)ORR_NEVER)
        run->next_row = (uint64_t)first;
    plan_row(run);
}

void orr_rows_record(orr_run *run) {
    const orr_team *team = run->team;
    double now = orr_run_time(run);
    bool due = orr_rows_next(run) <= now;
    if (!due && !orr_rows_follow_events(run))
        return;
    const orr_checks *checks = run->model->checks;
    double time = due ? run->row_due : now;
    bool is_row = !due || !checks || row_time(run) <= time;
    if (is_row && team->options.row) {
        orr_outputs_read_row(run, team->row);
        team->options.row(team->options.data, run->lane, time, team->row);
    }
    if (checks)
        orr_checks_observe(run, time, is_row);
    run->next_row += due && is_row;
    plan_row(run);
}
