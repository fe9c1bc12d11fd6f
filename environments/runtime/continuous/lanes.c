#include "environments/runtime/continuous/lanes.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/ticks.h"

enum { LONGEST_PAUSE = 256 }; /* commits between tries, for a run that has gained nothing from its lane */
/* Loading and storing an island or a guard, in steps that the lane takes in the network's place. */
static const double transfer_cost = 0.1;

bool orr_model_suits_lanes(const orr_model *model, uint32_t runs) {
    const orr_rhs_code *code = model->continuous ? model->continuous->code : NULL;
    return code && orr_rhs_code_suits_lanes(code) && (runs > 1 || model->plant);
}

void orr_team_make_lanes(orr_team *team) {
    if (team->solver_lanes || !orr_model_suits_lanes(team->model, team->lanes))
        return;
    orr_engine_options options = orr_team_engine_options(&team->options);
    team->solver_lanes =
        orr_lanes_new(team->model->continuous->code, team->lanes, team->model->facts.dt, &options);
}

/* The rates are reviewed at once, and their partials when they have first been used. */
void orr_team_review_rates(orr_team *team) {
    for (unsigned entry = 0; entry < ORR_RHS_ENTRIES; entry++) {
        orr_rhs_kernel *kernel = &team->kernels[entry];
        if (ORR_LIKELY(kernel->interpreted + (entry == ORR_ENTRY_RATES) <= kernel->next_review) ||
            !team->model->continuous->code)
            continue;
        orr_engine_options options = orr_team_engine_options(&team->options);
        orr_rhs_code_review(team->model->continuous->code, entry, &options, kernel);
    }
}

static void pause_entries(orr_run *run) {
    run->lane_use.pause = MIN(2 * run->lane_use.pause + 1, LONGEST_PAUSE);
    run->lane_use.commits_to_go = run->lane_use.pause;
}

bool orr_run_enter_lane(orr_run *run) {
    orr_lanes *lanes = run->team->solver_lanes;
    if (run->lane_use.commits_to_go || !run->continuous.flow.length || !orr_lanes_are_of_use(lanes))
        return false;
    orr_work_tidy(run);
    if (!orr_lanes_load(lanes, run->lane, &orr_flow_of(run)->network, &run->solver_due)) {
        pause_entries(run);
        return false;
    }
    run->lane_use.loaded = true;
    run->team->loaded++;
    orr_coupling_rearm(run);
    return true;
}

/* A stay that took fewer steps than its cost adds to a debt, and one that took more pays that off. */
static void weigh_stay(orr_run *run, const orr_network *network, double steps) {
    enum { MOST_CREDIT = 16 };
    double cost = transfer_cost * (network->islands.length + network->guards.length);
    run->lane_use.credit = MIN(run->lane_use.credit + steps - cost, MOST_CREDIT * cost);
    if (run->lane_use.credit > 0) {
        run->lane_use.pause = 0;
    } else if (run->lane_use.credit < -MOST_CREDIT * cost) {
        run->lane_use.credit = -MOST_CREDIT * cost / 2;
        pause_entries(run);
    }
}

void orr_run_leave_lane(orr_run *run) {
    orr_lanes *lanes = run->team->solver_lanes;
    run->lane_use.loaded = false;
    run->team->loaded--;
    orr_network *network = &orr_flow_to_change(run)->network;
    if (orr_lanes_time(lanes, run->lane) > orr_run_time(run))
        orr_timeline_set_time(&run->timeline, orr_lanes_time(lanes, run->lane));
    weigh_stay(run, network, (double)orr_lanes_store(lanes, run->lane, network));
    run->solver_due = MIN(run->solver_due, orr_alarms_first(&network->alarms).time);
    run->team->needed[run->lane] = INT64_MIN;
    run->work.compiled |= orr_lanes_are_compiled(lanes);
    orr_coupling_rearm(run);
}

static void store_stuck(orr_team *team) {
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        if (run->lane_use.loaded && orr_lanes_is_stuck(team->solver_lanes, run->lane)) {
            orr_run_leave_lane(run);
            run->lane_use.commits_to_go += !run->lane_use.commits_to_go;
        }
    }
}

bool orr_team_step_lanes(orr_team *team, double horizon, bool eager) {
    if (!team->loaded)
        return true;
    orr_lanes_progress progress = orr_lanes_advance(team->solver_lanes, horizon, eager);
    if (progress.stuck)
        store_stuck(team);
    return progress.finished && !progress.stuck;
}

/* The first multiple of `period` from a tick on. */
static int64_t next_multiple(int64_t tick, int64_t period) {
    return period == 1 ? tick : !period ? ORR_NEVER : tick + (period - tick % period) % period;
}

int64_t orr_team_sample_lanes(orr_team *team, int64_t end) {
    const orr_model *model = team->model;
    orr_lanes *lanes = team->solver_lanes;
    int64_t tick = orr_engine_tick(team->engine), sampling = model->plant->sampling;
    if (next_multiple(tick, sampling) == tick) {
        ORR_EACH(sample, &model->continuous->samples) {
            orr_lanes_sample(lanes, &sample->variable, (double)tick * model->facts.dt,
                             orr_engine_inputs(team->engine, sample->input));
            orr_engine_send_inputs(team->engine, sample->input);
        }
    }
    uint32_t count, period;
    orr_lanes_signals(lanes, &count, &period);
    end = MIN(end, MIN(next_multiple(tick + 1, sampling), next_multiple(tick, period) + 1));
    for (uint32_t lane = 0; end > tick + 1 && lane < team->count; lane++)
        if (team->runs[lane].lane_use.loaded)
            end = MIN(end, MAX(orr_tick_at(model, orr_lanes_known_until(lanes, lane)), tick + 1));
    return end;
}

bool orr_team_follow_lanes(orr_team *team) {
    const orr_model *model = team->model;
    orr_lanes *lanes = team->solver_lanes;
    int64_t tick = orr_engine_tick(team->engine) - 1;
    uint32_t count, period;
    const uint32_t *cells = orr_lanes_signals(lanes, &count, &period);
    if (next_multiple(tick, period) != tick)
        return false;
    for (uint32_t i = 0; i < count; i++)
        orr_engine_read_signals(team->engine, model->by_cell.at[cells[i]]->index,
                                orr_lanes_signal_row(lanes, i));
    if (!orr_lanes_follow(lanes, (double)tick * model->facts.dt))
        return false;
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        if (run->lane_use.loaded && orr_lanes_is_stuck(lanes, run->lane)) {
            orr_run_leave_lane(run);
            team->needed[run->lane] = tick;
        }
    }
    return true;
}
