#include "environments/runtime/checks.h"

#include "environments/runtime/plan_events.h"
#include "environments/runtime/results.h"
#include "environments/runtime/team.h"
#include "environments/runtime/ticks.h"
#include "environments/runtime/values.h"

static const double default_band = 0.01; /* a share of the new setpoint */

#define STATE(member, layout) ORR_FIELD(orr_probe_state, member, layout)
const orr_layout orr_probe_state_layout = {
    ORR_RECORD(orr_probe_state, ORR_FIELD_AS("first", orr_probe_state, windows[0], orr_observed_layout),
               ORR_FIELD_AS("second", orr_probe_state, windows[1], orr_observed_layout),
               STATE(announced, orr_u8_layout), STATE(following, orr_u8_layout), STATE(inside, orr_u8_layout),
               STATE(began, orr_f64_layout), STATE(entered, orr_f64_layout), STATE(goal, orr_f64_layout),
               STATE(responses, orr_f64_layout), STATE(slowest, orr_f64_layout))};

#define FOUND(member, layout) ORR_FIELD(orr_finding, member, layout)
static const orr_layout finding_layout = {
    ORR_RECORD(orr_finding, FOUND(runs, orr_u64_layout), FOUND(failed, orr_u64_layout),
               FOUND(pending, orr_u64_layout), FOUND(run, orr_u64_layout), FOUND(least, orr_f64_layout),
               FOUND(greatest, orr_f64_layout), FOUND(value, orr_f64_layout), FOUND(count, orr_f64_layout),
               FOUND(before, orr_f64_layout), FOUND(after, orr_f64_layout))};

const orr_layout orr_findings_layout = {
    ORR_RECORD(orr_findings, ORR_FIELD_ARRAY(orr_findings, all, finding_layout))};

static bool applies(const orr_run *run, const orr_check *check) {
    return isnan(check->lane) || check->lane == (double)run->keys.number;
}

static const orr_check *check_of(const orr_run *run, const orr_check_probe *probe) {
    return &run->model->checks->all.at[probe->check];
}

static orr_probe_state *state_of(orr_run *run, const orr_check_probe *probe) {
    const orr_checks *checks = run->model->checks;
    if (run->probes.length != checks->probes.length)
        orr_array_resize(&run->probes, checks->probes.length);
    return &run->probes.at[probe - checks->probes.at];
}

/* Rounding alone does not put one time before another. */
static bool is_before(double time, double other) {
    return time + orr_rounding(time) < other;
}

/* Rows. */

static double read_probe(orr_run *run, const orr_check_probe *probe, orr_memo **memo) {
    double value = orr_row_value(run, probe->signal, memo);
    if (check_of(run, probe)->kind != ORR_CHECK_SATURATION || isnan(value))
        return value;
    return value <= orr_formula_value(run, probe->limits[0], NULL) ||
           value >= orr_formula_value(run, probe->limits[1], NULL);
}

static void observe_row(orr_run *run, double time) {
    g_autoptr(orr_memo) memo = NULL;
    ORR_EACH(probe, &run->model->checks->probes) {
        const orr_check *check = check_of(run, probe);
        for (size_t i = 0; !probe->setpoint && applies(run, check) && i < G_N_ELEMENTS(check->windows); i++)
            if (!is_before(time, check->windows[i].from) && is_before(time, check->windows[i].to))
                orr_observed_add(&state_of(run, probe)->windows[i], read_probe(run, probe, &memo));
    }
}

/* Responses. */

static void judge(orr_probe_state *state, double settling_time) {
    state->responses++;
    state->slowest = fmax(state->slowest, settling_time);
    state->following = false;
}

/* A response that is cut short has not settled, and counts only if it is already too late. */
static void abandon(const orr_check *check, orr_probe_state *state, double now) {
    double deadline = state->began + check->blank.at_most;
    if (state->following && is_before(deadline, state->inside ? state->entered : now))
        judge(state, INFINITY);
    state->following = state->announced = false;
}

static void follow(orr_run *run, orr_probe_state *state, double goal) {
    state->following = true;
    state->inside = false;
    state->began = orr_run_time(run);
    state->goal = goal;
    run->row_due = MIN(run->row_due, orr_checks_next_sample(run));
}

static void note_transition(orr_run *run, const orr_check *check, orr_probe_state *state, bool is_meant) {
    abandon(check, state, orr_run_time(run));
    state->announced = is_meant;
    state->began = orr_run_time(run);
    if (is_meant && check->names_loop)
        follow(run, state, NAN);
}

static void note_setpoint(orr_run *run, const orr_check *check, orr_probe_state *state, double goal) {
    bool is_meant = !check->regime || (state->announced && state->began == orr_run_time(run));
    abandon(check, state, orr_run_time(run));
    state->announced = is_meant;
    if (is_meant)
        follow(run, state, goal);
}

void orr_checks_note_change(orr_run *run, const orr_symbol *target, double before, double goal) {
    ORR_EACH(probe, &run->model->checks->probes) {
        const orr_check *check = check_of(run, probe);
        if (!probe->setpoint || !applies(run, check) || run->team->burning_in)
            continue;
        orr_probe_state *state = state_of(run, probe);
        if (target == check->regime)
            note_transition(run, check, state, before == check->from && goal == check->to);
        else if (target == (probe->setpoint->setting ?: probe->setpoint) && goal != before)
            note_setpoint(run, check, state, goal);
    }
}

double orr_checks_next_sample(const orr_run *run) {
    ORR_EACH(state, &run->probes)
        if (state->following && run->engine)
            return orr_run_next_tick(run) * run->model->facts.dt;
    return INFINITY;
}

static void observe_tick(orr_run *run, double time) {
    g_autoptr(orr_memo) memo = NULL;
    ORR_EACH(probe, &run->model->checks->probes) {
        const orr_check *check = check_of(run, probe);
        orr_probe_state *state = state_of(run, probe);
        state->following &= probe->setpoint != NULL;
        if (!state->following)
            continue;
        double goal = isnan(state->goal) ? orr_row_value(run, probe->setpoint, &memo) : state->goal;
        double band = isnan(check->band) ? default_band * fabs(goal) : check->band;
        state->entered = state->inside ? state->entered : time;
        state->inside = fabs(orr_row_value(run, probe->signal, &memo) - goal) <= band;
        if (state->inside && !is_before(time, state->entered + check->hold))
            judge(state, state->entered - state->began);
    }
}

void orr_checks_observe(orr_run *run, double time, bool is_row) {
    if (is_row)
        observe_row(run, time);
    if (run->engine && !is_before((orr_run_next_tick(run) - 1) * run->model->facts.dt, time))
        observe_tick(run, time);
}

/* Verdicts. */

static orr_probe_state seen_by(const orr_run *run, uint32_t probe) {
    return probe < run->probes.length ? run->probes.at[probe] : (orr_probe_state){0};
}

static double figure_of(orr_figures rows, orr_statistic statistic) {
    if (statistic == ORR_VARIANCE) /* It is that of these rows, not of a population behind them. */
        return rows.count == 1 ? 0 : sqrt(rows.variance * (rows.count - 1) / rows.count);
    if (statistic == ORR_COUNT)
        return rows.count;
    return statistic == ORR_MEAN ? rows.mean : statistic == ORR_MIN ? rows.min : rows.max;
}

/* Returns whether later rows could change it. */
static bool weigh_rows(const orr_run *run, const orr_check *check, orr_finding *found) {
    orr_probe_state state = seen_by(run, check->first_probe);
    orr_figures first = orr_observed_figures(&state.windows[0]);
    orr_figures second = orr_observed_figures(&state.windows[1]);
    found->count = first.count + second.count;
    if (check->kind == ORR_CHECK_SHIFT) {
        found->before = first.mean;
        found->after = second.mean;
        found->value = check->absolute ? fabs(second.mean - first.mean) : second.mean - first.mean;
    } else {
        found->value = figure_of(first, check->statistic);
    }
    return is_before(orr_run_time(run), fmax(check->windows[0].to, check->windows[1].to));
}

/* Returns whether later responses could change the verdict. */
static bool weigh_responses(const orr_run *run, const orr_check *check, orr_finding *found) {
    for (uint32_t i = 0; i < check->probe_count; i++) {
        orr_probe_state state = seen_by(run, check->first_probe + i);
        abandon(check, &state, orr_run_time(run));
        found->count += state.responses;
        found->value = state.responses ? fmax(found->value, state.slowest) : found->value;
    }
    if (found->value > check->blank.at_most && !is_before(check->blank.at_most, found->value))
        found->value = check->blank.at_most;
    return !(found->value > check->blank.at_most);
}

orr_finding orr_check_finding(const orr_run *run, size_t index) {
    const orr_checks *checks = run->model->checks;
    if (!checks || index >= checks->all.length || !applies(run, &checks->all.at[index]))
        return (orr_finding){0};
    const orr_check *check = &checks->all.at[index];
    orr_finding found = {.runs = 1, .run = run->keys.number, .value = NAN, .before = NAN, .after = NAN};
    bool is_open = (check->kind == ORR_CHECK_SETTLES ? weigh_responses : weigh_rows)(run, check, &found);
    found.least = found.greatest = found.value;
    found.pending = is_open && orr_run_status_of(run) == ORR_RUN_PAUSED;
    found.failed =
        !found.pending && !(found.value >= check->blank.at_least && found.value <= check->blank.at_most);
    return found;
}

void orr_findings_read(orr_findings *findings, const orr_run *run) {
    findings->all.length = 0;
    for (uint32_t i = 0; run->model->checks && i < run->model->checks->all.length; i++)
        *orr_array_push(&findings->all) = orr_check_finding(run, i);
}

static void merge(orr_finding *total, const orr_finding *more) {
    if (!total->runs || !more->runs) {
        *total = total->runs ? *total : *more;
        return;
    }
    orr_finding merged = more->failed && !total->failed ? *more : *total;
    merged.runs = total->runs + more->runs;
    merged.failed = total->failed + more->failed;
    merged.pending = total->pending + more->pending;
    merged.least = fmin(total->least, more->least);
    merged.greatest = fmax(total->greatest, more->greatest);
    *total = merged;
}

void orr_findings_merge(orr_findings *totals, const orr_findings *more) {
    orr_array_resize(&totals->all, MAX(totals->all.length, more->all.length));
    for (uint32_t i = 0; i < more->all.length; i++)
        merge(&totals->all.at[i], &more->all.at[i]);
}

orr_verdict orr_finding_verdict(const orr_model *model, size_t check, const orr_finding *finding) {
    orr_verdict verdict = {0};
    if (model->checks && check < model->checks->all.length)
        verdict = model->checks->all.at[check].blank;
    orr_finding none = {.least = NAN, .greatest = NAN, .value = NAN, .before = NAN, .after = NAN};
    const orr_finding *found = finding->runs ? finding : &none;
    verdict.status = found->failed    ? ORR_CHECK_FAIL
                     : found->pending ? ORR_CHECK_PENDING
                     : found->runs    ? ORR_CHECK_PASS
                                      : ORR_CHECK_SKIPPED;
    verdict.runs = found->runs;
    verdict.failed = found->failed;
    verdict.least = found->least;
    verdict.greatest = found->greatest;
    verdict.run = found->run;
    verdict.value = found->value;
    verdict.count = found->count;
    verdict.before = found->before;
    verdict.after = found->after;
    return verdict;
}
