/* The main loop. At each time t that a run needs:
 *
 *   1. continuous variables are brought to t;          begin_instant()
 *   2. the events due at t run;
 *   3. if t is a tick, the plant steps; if it is an output time, a row is recorded;
 *   4. whatever waited on a signal runs;               end_instant()
 *   5. monitors run, and the clock advances.
 *
 * Stretches of events alone are left to the timeline, and stretches of ticks alone to the engine. */
#include "environments/coupling.h"
#include "environments/lull.h"
#include "environments/outputs.h"
#include "environments/plant_part.h"
#include "environments/rows.h"

#define EACH_LIVE_RUN(run, team)                                                                             \
    for (orr_run *run = (team)->runs; run < (team)->runs + (team)->count; run++)                             \
        if (orr_run_is_live(run))

static const int64_t ended = INT64_MAX; /* as a tick */

static double time_of(const orr_model *model, int64_t tick) {
    return (double)tick * model->facts.dt;
}

int64_t orr_tick_at(const orr_model *model, double time) {
    double tick = ceil((time - orr_rounding(time)) / model->facts.dt);
    return fabs(tick) < (double)ORR_NEVER ? (int64_t)tick : ORR_NEVER;
}

static bool is_cancelled(const orr_team *team) {
    return team->options.cancel && __atomic_load_n(team->options.cancel, __ATOMIC_RELAXED);
}

/* One run. */

/* The next tick on which the plant reads a continuous variable, or which a monitor must see. */
static double sampling_time(const orr_run *run) {
    if (!run->engine)
        return INFINITY;
    int64_t period = orr_timeline_is_monitored(&run->timeline) ? 1 : run->model->plant->sampling;
    if (!period)
        return INFINITY;
    int64_t tick = orr_engine_tick(run->engine);
    return time_of(run->model, period == 1 ? tick : tick + (period - tick % period) % period);
}

/* Whether the run has no end in time, and no event to come. */
static bool is_in_a_lull(orr_run *run, double event, double until) {
    const orr_team *team = run->team;
    if (run->model->facts.duration < INFINITY || team->burning_in ||
        (team->options.steered && until < INFINITY))
        return false;
    return event == INFINITY || (!run->in_instant && orr_timeline_is_dry(&run->timeline));
}

/* The next time at which there is more to do than run events. In a lull, this may end the run. */
static double next_duty(orr_run *run, double event, double until) {
    double duty = MIN(run->solver_due, run->warmup), row = orr_rows_next(run), sampling = sampling_time(run);
    double patience = is_in_a_lull(run, event, until) ? orr_lull_endure(run) : INFINITY;
    return MIN(MIN(duty, row), MIN(sampling, patience));
}

/* The solver steps ahead only between instants, so that a pause inside one changes nothing. */
static double next_event(orr_run *run) {
    double now = orr_run_time(run);
    if (run->in_instant)
        return now;
    if (orr_timeline_next(&run->timeline) > now && run->solver_due > now) {
        run->solver_due = orr_continuous_commit(run);
        run->timeline.attention = false;
    }
    return orr_timeline_next(&run->timeline);
}

static void enter(orr_run *run, double time) {
    run->team->needed[run->lane] = INT64_MIN;
    if (run->in_instant)
        return;
    run->in_instant = true;
    orr_timeline_set_time(&run->timeline, time);
    if (run->warmup <= time) {
        orr_run_restart_statistics(run);
        run->warmup = INFINITY;
    }
    if (run->solver_due <= time) {
        run->solver_due = INFINITY;
        orr_continuous_arrive(run);
    }
}

static void begin_instant(orr_run *run, double time) {
    enter(run, time);
    orr_timeline_run_due(&run->timeline, false);
}

static void end_instant(orr_run *run, bool ticked) {
    if (ticked && orr_engine_tripped(run->engine, run->lane))
        orr_coupling_publish(run);
    if (orr_run_is_live(run))
        orr_rows_record(run);
    orr_timeline_run_due(&run->timeline, false);
    do {
        if (!orr_run_is_live(run))
            return;
        orr_timeline_monitor(&run->timeline, ticked);
        ticked = false;
    } while (orr_timeline_run_due(&run->timeline, false));
    run->in_instant = !orr_run_is_live(run);
}

/* Runs the instants before `horizon`, none of which is a tick, and finds when the run is next due. */
static void run_before(orr_run *run, double horizon, double until) {
    double last_event = MIN(horizon, until - orr_rounding(until));
    while (orr_run_is_live(run)) {
        double event = next_event(run), duty = next_duty(run, event, until);
        run->due = MIN(event, duty);
        if (run->due >= (event <= duty ? last_event : horizon) || !orr_run_is_live(run) ||
            (is_cancelled(run->team) && !run->engine))
            return;
        if (event < duty && !run->in_instant && !orr_rows_follow_events(run)) {
            orr_timeline_run(&run->timeline, MIN(duty, last_event));
            run->in_instant = true;
        } else {
            begin_instant(run, run->due);
        }
        end_instant(run, false);
    }
}

/* A team. */

static void retire_if_ended(orr_run *run) {
    if (orr_run_is_live(run))
        return;
    if (run->timeline.stopped)
        run->status = ORR_RUN_STOPPED;
    if (run->engine && (!run->team->options.steered || run->timeline.failure))
        orr_engine_freeze(run->engine, run->lane);
}

/* A run is not visited while the plant steps without it, so its count of steps lags. */
static void count_steps(orr_run *run) {
    if (!run->engine)
        return;
    int64_t tick = orr_engine_tick(run->engine);
    run->work.steps += (uint64_t)(tick - run->counted_tick);
    run->work.compiled |= orr_engine_backend(run->engine) == ORR_BACKEND_COMPILED;
    run->counted_tick = tick;
}

/* Brings the run up to phase 3 of the engine's next tick, and gives the tick that the burst must not reach.
 */
static int64_t approach(orr_run *run, int64_t tick, double until) {
    if (!orr_run_is_live(run))
        return ended;
    double time = time_of(run->model, tick);
    count_steps(run);
    run_before(run, time, until);
    if (orr_run_is_live(run) && run->due <= time)
        begin_instant(run, time);
    if (!orr_run_is_live(run)) {
        retire_if_ended(run);
        return ended;
    }
    orr_coupling_feed(run);
    return run->in_instant ? tick + 1 : MAX(orr_tick_at(run->model, run->due), tick + 1);
}

/* Phases 4 and 5 of the tick that has just run, in the runs that it concerns. */
static void follow_tick(orr_team *team) {
    double time = time_of(team->model, orr_engine_tick(team->engine) - 1);
    EACH_LIVE_RUN(run, team) {
        if (run->in_instant || orr_engine_tripped(team->engine, run->lane) ||
            orr_engine_failure(team->engine, run->lane)) {
            count_steps(run);
            enter(run, time);
            orr_coupling_check(run);
            orr_outputs_weigh_tick(run);
            end_instant(run, true);
            retire_if_ended(run);
        }
    }
}

/* Steps the plant until some run needs it. Returns false if no run is left to. */
static bool burst(orr_team *team, int64_t last, double until) {
    int64_t first = orr_engine_tick(team->engine), end = ended;
    bool in_instant = false;
    for (uint32_t lane = 0; lane < team->count; lane++) {
        if (team->needed[lane] <= first) {
            team->needed[lane] = approach(&team->runs[lane], first, until);
            in_instant |= team->runs[lane].in_instant;
        }
        end = MIN(end, team->needed[lane]);
    }
    if (end == ended)
        return false;
    last = MIN(last, first + team->longest_burst);
    orr_engine_advance(team->engine, MIN(end, last));
    if (in_instant || orr_engine_is_alerted(team->engine))
        follow_tick(team);
    return true;
}

static void resume(orr_run *run) {
    if (run->team->options.steered && run->status != ORR_RUN_FINISHED) {
        run->status = ORR_RUN_PAUSED;
        run->timeline.stopped = false;
    }
    run->timeline.running = true;
    run->team->needed[run->lane] = INT64_MIN;
    run->counted_tick = run->engine ? orr_engine_tick(run->engine) : 0;
    run->timeline.cancel = run->engine ? NULL : run->team->options.cancel;
    orr_rows_resume(run);
    retire_if_ended(run);
}

static void come_to_rest(orr_run *run, double until) {
    count_steps(run);
    run_before(run, until, until);
    retire_if_ended(run);
    if (!orr_run_is_live(run) || run->due < until - orr_rounding(until) || until == INFINITY)
        return;
    orr_timeline_set_time(&run->timeline,
                          MAX(MIN(until, orr_timeline_next(&run->timeline)), orr_run_time(run)));
    if (until >= run->model->facts.duration)
        run->status = ORR_RUN_FINISHED;
}

static void set_advancing(orr_team *team, bool advancing) {
    team->advancing = advancing;
    if (team->engine)
        orr_engine_catch_up(team->engine);
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        if (advancing)
            resume(run);
        else
            run->timeline.running = false;
    }
}

void orr_team_advance(orr_team *team, double until) {
    if (!team->count)
        return;
    until = orr_timeline_snap(&team->runs->timeline, MIN(until, team->model->facts.duration));
    set_advancing(team, true);
    if (team->engine) {
        int64_t last = orr_tick_at(team->model, until);
        while (orr_engine_tick(team->engine) < last && !is_cancelled(team) && burst(team, last, until)) {
        }
        if (orr_engine_tick(team->engine) < last)
            until = time_of(team->model, orr_engine_tick(team->engine));
    }
    EACH_LIVE_RUN(run, team)
        come_to_rest(run, until);
    set_advancing(team, false);
}

static void step(orr_run *run) {
    orr_team *team = run->team;
    double end = team->model->facts.duration;
    uint64_t before = run->timeline.events;
    while (orr_run_is_live(run) && run->timeline.events == before) {
        double event = next_event(run), duty = next_duty(run, event, INFINITY), time = MIN(event, duty);
        double tick = team->engine ? time_of(team->model, orr_engine_tick(team->engine)) : INFINITY;
        time = MIN(time, tick);
        if (time >= end || !orr_run_is_live(run)) {
            come_to_rest(run, end);
            return;
        }
        enter(run, time);
        if (orr_timeline_run_due(&run->timeline, true))
            return;
        if (time == tick)
            burst(team, orr_engine_tick(team->engine) + 1, end);
        else
            end_instant(run, false);
    }
}

void orr_run_step(orr_run *run) {
    set_advancing(run->team, true);
    step(run);
    retire_if_ended(run);
    set_advancing(run->team, false);
}
