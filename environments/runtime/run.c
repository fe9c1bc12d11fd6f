#include "environments/runtime/run.h"

#include "environments/runtime/changes.h"
#include "environments/runtime/idle_period.h"

static const orr_layout keys_layout = {ORR_RECORD(orr_run_keys, ORR_FIELD(orr_run_keys, seed, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, number, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, noise_key, orr_u64_layout),
                                                  ORR_FIELD(orr_run_keys, parameter_key, orr_u64_layout))};

static const orr_layout effective_tick_layout = {
    ORR_RECORD(orr_effective_tick, ORR_FIELD(orr_effective_tick, tick, orr_f64_layout),
               ORR_FIELD(orr_effective_tick, set, orr_u8_layout))};

static const orr_layout ongoing_layout = {ORR_RECORD(
    orr_ongoing, ORR_FIELD(orr_ongoing, end, orr_f64_layout), ORR_FIELD(orr_ongoing, before, orr_f64_layout),
    ORR_FIELD(orr_ongoing, value, orr_f64_layout), ORR_FIELD_ARRAY(orr_ongoing, texts, orr_u8_layout))};

const orr_layout orr_work_layout = {ORR_RECORD(
    orr_work, ORR_FIELD(orr_work, events, orr_u64_layout), ORR_FIELD(orr_work, ode_steps, orr_u64_layout),
    ORR_FIELD(orr_work, steps, orr_u64_layout), ORR_FIELD(orr_work, settle_steps, orr_u64_layout),
    ORR_FIELD(orr_work, coarse_steps, orr_u64_layout), ORR_FIELD(orr_work, coarse_events, orr_u64_layout),
    ORR_FIELD(orr_work, coarse_time, orr_f64_layout), ORR_FIELD(orr_work, residual, orr_f64_layout),
    ORR_FIELD(orr_work, moved_states, orr_u64_layout), ORR_FIELD(orr_work, moved_processes, orr_u64_layout))};

const orr_layout orr_run_layout = {ORR_RECORD(
    orr_run, ORR_FIELD_UNSAVED(orr_run, timeline, orr_timeline_layout),
    ORR_FIELD(orr_run, continuous, orr_continuous_layout),
    ORR_FIELD(orr_run, conditions, orr_conditions_layout), ORR_FIELD(orr_run, stepwise, orr_stepwise_layout),
    ORR_FIELD_ARRAY(orr_run, changes, orr_pending_layout), ORR_FIELD_ARRAY(orr_run, ramps, orr_u32_layout),
    ORR_FIELD_ARRAY_AS("landings", orr_run, effective_ticks, effective_tick_layout),
    ORR_FIELD_ARRAY(orr_run, populations, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_run, probes, orr_probe_state_layout),
    ORR_FIELD_ARRAY(orr_run, activities, ongoing_layout), ORR_FIELD(orr_run, keys, keys_layout),
    ORR_FIELD(orr_run, work, orr_work_layout), ORR_FIELD(orr_run, origin, orr_f64_layout),
    ORR_FIELD(orr_run, solver_due, orr_f64_layout), ORR_FIELD(orr_run, next_row, orr_u64_layout),
    ORR_FIELD_AS("lull", orr_run, idle_period, orr_idle_period_layout),
    ORR_FIELD(orr_run, warmup, orr_f64_layout), ORR_FIELD(orr_run, in_instant, orr_u8_layout),
    ORR_FIELD(orr_run, status, orr_u8_layout))};

void orr_run_refuse_tracking(orr_run *run, const char *name) {
    if (orr_timeline_is_asking(&run->timeline))
        orr_env_fail(&run->timeline.root, ORR_ERROR_MISUSE, "%s is not told when '%s' changes; %s",
                     orr_timeline_asks_condition(&run->timeline) ? "ORR_UNTIL" : "ORR_GET_IF", name,
                     orr_timeline_asks_condition(&run->timeline)
                         ? "use ORR_WORK with an `until`, or a trigger"
                         : "read it into the frame before the get");
}

void orr_run_fail_with(orr_run *run, const GError *error) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    if (count)
        orr_timeline_fail(&run->timeline, (orr_error_code)error->code, problems->place, "%s", problems->text);
}

orr_run_status orr_run_status_of(const orr_run *run) {
    return run->timeline.failure ? ORR_RUN_FAILED : run->status;
}

const GError *orr_run_failure(const orr_run *run) {
    return run->timeline.failure;
}

double orr_run_time(const orr_run *run) {
    return orr_timeline_now(&run->timeline);
}

orr_work orr_run_work(const orr_run *run) {
    orr_work work = run->work;
    work.events = run->timeline.events;
    work.ode_steps = orr_continuous_steps(run);
    return work;
}

void orr_run_rekey(orr_run *run, uint64_t key) {
    run->keys.seed = orr_random_derive(run->keys.seed, key);
    orr_timeline_rekey(&run->timeline, orr_random_run_key(run->keys.seed, run->keys.noise_key));
    if (run->engine)
        orr_engine_set_key(run->engine, run->lane, run->keys.seed, run->keys.noise_key);
}
