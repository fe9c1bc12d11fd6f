/* pass_instant() holds the five phases of one instant of one run. The rest finds the instants that a run
 * needs. Stretches of events alone are left to the timeline, stretches of ticks alone to the engine, and the
 * solvers' steps between them to the lanes of continuous/lanes.h. */
#include "environments/runtime/loop/loop.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/lanes.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/idle_period.h"
#include "environments/runtime/loop/rows.h"
#include "environments/runtime/results.h"
#include "environments/runtime/steps/steps.h"

#define EACH_LIVE_RUN(run, team)                                                                             \
    for (orr_run *run = (team)->runs; run < (team)->runs + (team)->count; run++)                             \
        if (orr_run_is_live(run))

enum { LONGEST_LANE_BURST = 256 };      /* After this many ticks, a cancellation is noticed. */
static const int64_t ended = INT64_MAX; /* A run that needs no more ticks gives this one. */

static double time_of(const orr_model *model, int64_t tick) {
    return (double)tick * model->facts.dt;
}

static bool is_cancelled(const orr_team *team) {
    return team->options.cancel && __atomic_load_n(team->options.cancel, __ATOMIC_RELAXED);
}

/* A team with a plant pauses on a tick, so that its runs can go on together, unless that takes too long to
 * reach. */
static bool must_pause(orr_team *team) {
    enum { PATIENCE = G_USEC_PER_SEC / 4 };
    if (ORR_LIKELY(!is_cancelled(team)))
        return false;
    team->cancelled_at = team->cancelled_at ?: g_get_monotonic_time();
    return !team->engine || g_get_monotonic_time() - team->cancelled_at > PATIENCE;
}

/* One run. */

/* Whether the run has taken the single step, or met the condition, that it is being advanced for. */
static bool has_arrived(const orr_run *run) {
    const orr_team *team = run->team;
    return team->awaited_holds || (team->single_step && run->timeline.events != team->events_before_step);
}

/* The next tick on which the plant reads a continuous variable, or which a monitor must see. */
static double sampling_time(const orr_run *run) {
    if (!run->engine || run->lane_use.loaded)
        return INFINITY;
    int64_t period = orr_timeline_is_monitored(&run->timeline) ? 1 : run->model->plant->sampling;
    if (!period)
        return INFINITY;
    int64_t tick = orr_engine_tick(run->engine);
    return time_of(run->model, period == 1 ? tick : tick + (period - tick % period) % period);
}

static bool has_an_end(const orr_run *run, double until) {
    const orr_team *team = run->team;
    return run->model->facts.duration < INFINITY || team->burning_in ||
           (team->options.steered && until < INFINITY);
}

/* Whether the run has no end in time, and no event to come. */
static bool is_idle(orr_run *run, double event, double until) {
    return !has_an_end(run, until) &&
           (event == INFINITY || (!run->in_instant && orr_timeline_is_dry(&run->timeline)));
}

/* The next time at which there is more to do than run events. In an idle period, this may end the run. */
static double next_duty(orr_run *run, double event, double until) {
    double duty = MIN(run->solver_due, run->warmup), row = orr_rows_next(run), sampling = sampling_time(run);
    double patience = is_idle(run, event, until) ? orr_idle_period_extend(run) : INFINITY;
    return MIN(MIN(duty, row), MIN(sampling, patience));
}

/* A lane passes over the instants at which only a step ends or the plant samples, and knows no ramps. */
static bool may_use_lane(const orr_run *run, double until) {
    return has_an_end(run, until) && !orr_timeline_is_monitored(&run->timeline) &&
           !orr_rows_follow_events(run) && !orr_timeline_has_ramps(&run->timeline);
}

/* The solver steps ahead only between instants, so that a pause inside one changes nothing. Before `horizon`,
 * it may leave that to the run's lane. */
static double next_event(orr_run *run, double horizon, double until) {
    double now = orr_run_time(run);
    if (run->in_instant)
        return now;
    bool lanes = run->team->loading && may_use_lane(run, until);
    if (!lanes)
        orr_continuous_unload(run);
    if (run->lane_use.loaded || !(orr_timeline_next(&run->timeline) > now && run->solver_due > now))
        return orr_timeline_next(&run->timeline);
    if (!(lanes && now < horizon && orr_run_enter_lane(run)))
        run->solver_due = orr_continuous_commit(run);
    run->timeline.attention = false;
    return orr_timeline_next(&run->timeline);
}

static void bring_to(orr_run *run, double time) {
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

/* Gives the run what the plant did on the tick that has just run. */
static void take_outputs(orr_run *run, bool stirred) {
    orr_coupling_check(run);
    orr_outputs_weigh_tick(run);
    if (stirred)
        orr_coupling_publish(run);
}

/* Monitors may schedule events for now, after which they run again. */
static void run_monitors(orr_run *run, bool ticked) {
    while (orr_run_is_live(run)) {
        orr_timeline_monitor(&run->timeline, ticked);
        ticked = false;
        if (!orr_timeline_run_due(&run->timeline, false))
            break;
    }
}

/* The engine steps the plant of all the runs of a team at once, so a tick is passed in two halves. */
typedef enum {
    NO_TICK,
    EVENTS_DONE, /* It is no tick, and the timeline has run its events at the end of a stretch. */
    BEFORE_TICK,
    AFTER_TICK,
    AFTER_WATCHED_TICK, /* A signal that the run watches has left its band. */
} occasion;

/* Takes a run through the instant at `time`. If the run ends or pauses on the way, it stays `in_instant`, and
 * a later call goes on with what is left. */
__attribute__((always_inline)) static inline void pass_instant(orr_run *run, double time, occasion how) {
    bool ticked = how == AFTER_TICK || how == AFTER_WATCHED_TICK, single_step = run->team->single_step;

    /* 1. Continuous variables are brought to this time. */
    bring_to(run, time);

    /* 2. The events that are due run. */
    if ((how == NO_TICK || how == BEFORE_TICK) && orr_timeline_run_due(&run->timeline, single_step) &&
        single_step)
        return;

    /* 3. On a tick, the operators step. A row is recorded if one is due. */
    if (how == BEFORE_TICK)
        return;
    if (ticked)
        take_outputs(run, how == AFTER_WATCHED_TICK);
    if (orr_run_is_live(run))
        orr_rows_record(run);

    /* 4. Whatever waited on a signal runs. */
    orr_timeline_run_due(&run->timeline, false);

    /* 5. Monitors run, and the clock is free to advance. */
    run_monitors(run, ticked);
    run->in_instant = !orr_run_is_live(run);
}

/* Runs the instants before `horizon`, none of which is a tick, and finds when the run is next due. Returns
 * true if it must first wait for its lane to step. */
static bool run_before(orr_run *run, double horizon, double until) {
    double last_event = MIN(horizon, until - orr_rounding(until));
    while (orr_run_is_live(run) && !has_arrived(run)) {
        double event = next_event(run, horizon, until), duty = next_duty(run, event, until), known = INFINITY;
        run->due = MIN(event, duty);
        if (run->lane_use.loaded) {
            orr_lanes_stop_at(run->team->solver_lanes, run->lane, run->due);
            known = orr_lanes_known_until(run->team->solver_lanes, run->lane);
            if (known < MIN(run->due, horizon))
                return true;
        }
        if (run->due >= (event <= duty ? last_event : horizon) || !orr_run_is_live(run) ||
            must_pause(run->team))
            break;
        bool stretch = event < MIN(duty, known) && !run->in_instant && !orr_rows_follow_events(run) &&
                       !run->team->single_step;
        if (stretch) {
            orr_timeline_run(&run->timeline, MIN(MIN(duty, known), last_event));
            run->in_instant = true;
        }
        pass_instant(run, run->due, stretch ? EVENTS_DONE : NO_TICK);
    }
    return false;
}

/* A team. */

static void retire_if_ended(orr_run *run) {
    if (orr_run_is_live(run))
        return;
    orr_continuous_unload(run);
    if (run->timeline.stopped)
        run->status = ORR_RUN_STOPPED;
    if (run->engine && (!orr_team_revives(run->team) || run->timeline.failure))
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

/* Brings the run up to phase 3 of the engine's next tick, as far as its lane has got, and gives the tick that
 * the burst must not reach. Sets `*waits` if that was not all the way. */
static int64_t approach(orr_run *run, int64_t tick, double until, bool *waits) {
    if (!orr_run_is_live(run))
        return ended;
    double time = time_of(run->model, tick);
    count_steps(run);
    bool behind =
        run_before(run, time, until) || (orr_run_is_live(run) && run->due < time && is_cancelled(run->team));
    if (orr_run_is_live(run) && run->due <= time && !behind && !has_arrived(run))
        pass_instant(run, time, BEFORE_TICK);
    if (!orr_run_is_live(run) || has_arrived(run)) {
        retire_if_ended(run);
        return ended;
    }
    orr_coupling_feed(run);
    *waits |= behind;
    return run->in_instant && !behind ? tick + 1 : MAX(orr_tick_at(run->model, run->due), tick + !behind);
}

/* Brings every run up to phase 3 of the engine's next tick, unless the team must pause. Gives the tick that
 * the burst must not reach, and says whether any run is in an instant. */
static int64_t approach_all(orr_team *team, double until, bool *in_instant) {
    int64_t tick = orr_engine_tick(team->engine), end = ended;
    for (bool waits = true; waits;) {
        waits = !orr_team_step_lanes(team, time_of(team->model, tick), false);
        end = ended;
        for (uint32_t lane = 0; lane < team->count; lane++) {
            if (team->needed[lane] <= tick) {
                team->needed[lane] = approach(&team->runs[lane], tick, until, &waits);
                *in_instant |= team->runs[lane].in_instant;
            }
            end = MIN(end, team->needed[lane]);
        }
        if (waits && must_pause(team))
            return ended;
    }
    return end;
}

/* Phases 4 and 5 of the tick that has just run, in the runs that it concerns. */
static void follow_tick(orr_team *team) {
    int64_t tick = orr_engine_tick(team->engine) - 1;
    EACH_LIVE_RUN(run, team) {
        bool stirred = orr_engine_tripped(team->engine, run->lane) || team->needed[run->lane] == tick;
        if (run->in_instant || stirred || orr_engine_failure(team->engine, run->lane)) {
            count_steps(run);
            pass_instant(run, time_of(team->model, tick), stirred ? AFTER_WATCHED_TICK : AFTER_TICK);
            retire_if_ended(run);
        }
    }
}

/* Steps the plant, and the lanes with it, until some run needs more. Returns false if no run is left to. */
static bool burst(orr_team *team, int64_t last, double until) {
    bool concerns = false;
    int64_t end = approach_all(team, until, &concerns);
    if (end == ended)
        return false;
    int64_t longest = team->loaded ? LONGEST_LANE_BURST : team->longest_burst;
    end = MIN(MIN(end, last), orr_engine_tick(team->engine) + MIN(longest, team->longest_burst));
    int64_t tick;
    do {
        tick = orr_engine_advance(team->engine, team->loaded ? orr_team_sample_lanes(team, end) : end);
        concerns |= team->loaded && orr_team_follow_lanes(team);
        concerns |= orr_engine_is_alerted(team->engine);
    } while (!concerns && tick < end && orr_team_step_lanes(team, time_of(team->model, tick), false));
    if (concerns)
        follow_tick(team);
    return true;
}

/* Runs all that comes before a time, where no tick does. */
static void run_all_before(orr_team *team, double until) {
    for (bool waits = true; waits && !must_pause(team);) {
        waits = !orr_team_step_lanes(team, until, true);
        EACH_LIVE_RUN(run, team) {
            bool arrived = run->lane_use.loaded && run->due < until &&
                           orr_lanes_known_until(team->solver_lanes, run->lane) >= run->due;
            if (arrived || team->needed[run->lane] != ended) {
                count_steps(run);
                waits |= run_before(run, until, until);
                retire_if_ended(run);
                team->needed[run->lane] = ended;
            }
        }
    }
}

static void resume(orr_run *run) {
    if (orr_team_revives(run->team) && run->status != ORR_RUN_FINISHED) {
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

static void set_clock(orr_run *run, double until) {
    orr_timeline_set_time(&run->timeline,
                          MAX(MIN(until, orr_timeline_next(&run->timeline)), orr_run_time(run)));
}

static void come_to_rest(orr_run *run, double until) {
    count_steps(run);
    orr_continuous_unload(run);
    run_before(run, until, until);
    retire_if_ended(run);
    if (!orr_run_is_live(run) || has_arrived(run) || run->due < until - orr_rounding(until) ||
        until == INFINITY)
        return;
    set_clock(run, until);
    if (until >= run->model->facts.duration) {
        run->status = ORR_RUN_FINISHED;
        orr_steps_refuse_deadlock(&run->timeline);
    }
}

static void set_advancing(orr_team *team, bool advancing) {
    team->advancing = advancing;
    team->cancelled_at = 0;
    if (team->engine)
        orr_engine_catch_up(team->engine);
    for (orr_run *run = team->runs; run < team->runs + team->count; run++) {
        if (advancing)
            resume(run);
        else
            run->timeline.running = false;
    }
}

/* Lanes pass over single steps, and know only the model's own conditions. */
static void begin_advance(orr_team *team) {
    bool suits_lanes = !team->single_step && !team->awaited;
    set_advancing(team, true);
    if (suits_lanes)
        orr_team_make_lanes(team);
    team->loading = team->solver_lanes && suits_lanes;
}

/* Gives `until`, or the time of the first tick before it that was not run. */
static double run_ticks_before(orr_team *team, double until) {
    int64_t last = orr_tick_at(team->model, until);
    while (orr_engine_tick(team->engine) < last && !is_cancelled(team) && burst(team, last, until)) {
    }
    return orr_engine_tick(team->engine) < last ? time_of(team->model, orr_engine_tick(team->engine)) : until;
}

static void end_advance(orr_team *team, double until) {
    if (team->loading)
        run_all_before(team, until);
    team->loading = team->coasting = false;
    EACH_LIVE_RUN(run, team)
        come_to_rest(run, until);
    set_advancing(team, false);
}

static double end_of(orr_team *team, double until) {
    return orr_timeline_snap(&team->runs->timeline, MIN(until, team->model->facts.duration));
}

void orr_team_advance(orr_team *team, double until) {
    if (!team->count)
        return;
    until = end_of(team, until);
    orr_team_rest(team);
    begin_advance(team);
    end_advance(team, team->engine ? run_ticks_before(team, until) : until);
}

/* Runs what comes between the last tick and the next, in the runs that have any such thing. */
static void run_up_to_tick(orr_team *team, double time) {
    int64_t tick = orr_engine_tick(team->engine);
    for (bool waits = true; waits && !is_cancelled(team);) {
        waits = !orr_team_step_lanes(team, time, false);
        for (uint32_t lane = 0; lane < team->count; lane++) {
            if (team->needed[lane] > tick || !orr_run_is_live(&team->runs[lane]))
                continue;
            count_steps(&team->runs[lane]);
            waits |= run_before(&team->runs[lane], time, time);
            retire_if_ended(&team->runs[lane]);
        }
    }
}

void orr_team_coast(orr_team *team, double until) {
    until = end_of(team, until);
    if (!team->engine || until >= team->model->facts.duration ||
        until != time_of(team->model, orr_tick_at(team->model, until)))
        return orr_team_advance(team, until);
    if (!team->coasting)
        begin_advance(team);
    team->advancing = team->coasting = true;
    team->coasted_to = run_ticks_before(team, until);
    run_up_to_tick(team, team->coasted_to);
    team->advancing = false;
    if (team->coasted_to < until || is_cancelled(team))
        orr_team_rest(team);
}

void orr_team_rest(orr_team *team) {
    if (!team->coasting)
        return;
    team->advancing = true;
    end_advance(team, team->coasted_to);
}

void orr_run_catch_up(orr_run *run) {
    if (run->team->coasting && orr_run_is_live(run))
        set_clock(run, run->team->coasted_to);
}

void orr_run_step(orr_run *run) {
    run->team->single_step = true;
    run->team->events_before_step = run->timeline.events;
    orr_team_advance(run->team, INFINITY);
    run->team->single_step = false;
}
