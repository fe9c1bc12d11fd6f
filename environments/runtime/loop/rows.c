#include "environments/runtime/loop/rows.h"

#include "environments/model/outputs.h"
#include "environments/runtime/results.h"

static void plan_row(orr_run *run) {
    double every = run->model->facts.row_every;
    bool wanted = run->team->options.row && !run->team->burning_in && every > 0;
    run->row_due = wanted ? orr_timeline_snap(&run->timeline, (double)run->next_row * every) : INFINITY;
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
    orr_outputs_read_row(run, team->row);
    team->options.row(team->options.data, run->lane, due ? run->row_due : now, team->row);
    run->next_row += due;
    plan_row(run);
}
