/* Cells, and those who watch them: upper layers, monitors and C conditions. */
#include "core/arena.h"
#include "events/kernel.h"

uint32_t orr_cell_add(orr_env *env, const char *name, const char *suffix, orr_cell_role role, double value) {
    orr_timeline *line = env->line;
    uint32_t cell = line->cells.length;
    g_autofree char *whole = name ? g_strconcat(name, suffix, NULL) : NULL;
    bool named = name || role != ORR_CELL_PLAIN;
    if (!orr_env_is_usable(env) || (named && !orr_name_add(line, env->index, ORR_NAME_CELL, whole, cell)))
        return 0;
    *orr_array_push(&line->cells) = value;
    *orr_array_push(&line->meters) = (orr_meter){.timed.since = line->now, .role = role};
    return cell;
}

uint32_t orr_cell_new(orr_env *env, const char *name, double value) {
    return orr_cell_add(env, name, "", ORR_CELL_PLAIN, value);
}

void orr_cell_set(orr_timeline *line, uint32_t cell, double value) {
    const orr_meter *meter = &line->meters.at[cell];
    if (meter->role != ORR_CELL_PLAIN) {
        if (!MAY_CHANGE)
            return;
        if (orr_incline_of(&line->inclines, cell))
            orr_cell_level_off(line, cell);
        if (ORR_UNLIKELY(line->tracer))
            orr_timeline_trace(line, (orr_trace){.kind = "set",
                                                 .target = orr_name_of(line, ORR_NAME_CELL, cell),
                                                 .value = value,
                                                 .unit = -1,
                                                 .before = line->cells.at[cell]});
        orr_gauge_set(line, cell, value);
    } else if (line->cells.at[cell] != value) {
        line->cells.at[cell] = value;
        if (LINE(meter->watchers)->first)
            orr_line_touch(line, meter->watchers);
    }
    orr_settle(line);
}

uint32_t orr_cell_watchers(orr_timeline *line, uint32_t cell) {
    orr_meter *meter = &line->meters.at[cell];
    meter->pass = 0;
    if (!meter->watchers)
        meter->watchers = orr_line_new(line, LINE_WATCHERS, cell);
    return meter->watchers;
}

uint32_t orr_cell_watch(orr_timeline *line, uint32_t cell, orr_tag watcher) {
    uint32_t claim = orr_claim_new(line, orr_cell_watchers(line, cell), 0, NULL, 0, 0);
    CLAIM(claim)->tag = watcher;
    return claim;
}

void orr_cell_unwatch(orr_timeline *line, uint32_t watch) {
    if (watch < line->claims.length && LINE(CLAIM(watch)->line)->role == LINE_WATCHERS && !CLAIM(watch)->task)
        orr_claim_free(line, watch);
    else
        FAIL(MISUSE, "a watch was ended that had not begun");
}

void orr_cell_expect(const orr_timeline *line, uint32_t cell, uint32_t watch) {
    __builtin_prefetch(&line->cells.at[cell]);
    orr_prefetch(&line->meters.at[cell], sizeof(orr_meter));
    orr_prefetch(CLAIM(watch), sizeof *CLAIM(watch));
}

static void tell_watchers(orr_timeline *line, uint32_t first, bool only_tasks) {
    uint64_t newest = line->order;
    EACH_CLAIM_FROM(claim, first) {
        uint32_t task = CLAIM(claim)->task;
        if (CLAIM(claim)->order >= newest || CLAIM(claim)->flags & CLAIM_PAUSED || line->failure ||
            (only_tasks && !task))
            continue;
        if (!task)
            line->hooks->tell(line, CLAIM(claim)->tag);
        else if (TASK(task)->wait == WAIT_MONITOR)
            orr_monitor_call(line, task);
        else if (TASK(task)->wait == WAIT_CLAIMS)
            orr_line_touch(line, CLAIM(TASK(task)->waits)->line); /* a filtered get */
        else if (orr_condition_test(line, task))
            orr_wait_end(line, task, ORR_SATISFIED);
    }
}

void orr_watchers_serve(orr_timeline *line, uint32_t index) {
    if (++line->instant_work >= ORR_MAX_INSTANT_WORK)
        return FAIL(RUN, "an endless instant: '%s' keeps changing while no time passes",
                    orr_line_name(line, index));
    tell_watchers(line, LINE(index)->first, false);
}

void orr_cell_probe(orr_timeline *line, uint32_t cell) {
    orr_timeline_hold(line);
    tell_watchers(line, LINE(line->meters.at[cell].watchers)->first, true);
    orr_timeline_flush(line);
}

bool orr_condition_holds_at(orr_timeline *line, uint32_t task, double time) {
    static const double no_item = NAN;
    double now = line->now;
    line->now = time;
    line->tracking = true;
    bool holds = orr_task_ask(line, task, &no_item);
    line->tracking = false;
    line->now = now;
    return holds;
}

void orr_timeline_catch_up(orr_timeline *line, const orr_timeline *original) {
    if (original->tasks.at[original->current].wait != WAIT_MONITOR)
        return;
    orr_timeline_hold(line);
    tell_watchers(line, original->cursor, false);
    orr_timeline_flush(line);
}

bool orr_condition_test(orr_timeline *line, uint32_t task) {
    line->ramp_read = 0;
    bool holds = orr_condition_holds_at(line, task, line->now);
    if (!holds && line->ramp_read && line->hooks->foresee)
        line->hooks->foresee(line, line->ramp_read, task);
    return holds;
}

/* Has the task that is being asked watch a cell. The claim of a get stays first in its chain. */
static void watch_read(orr_timeline *line, uint32_t cell) {
    uint32_t watchers = orr_cell_watchers(line, cell), task = line->current;
    if (orr_incline_of(&line->inclines, cell))
        line->ramp_read = cell;
    if (LINE(watchers)->reader == task)
        return;
    LINE(watchers)->reader = task;
    uint32_t claim = orr_claim_new(line, watchers, task, NULL, 0, 0);
    uint32_t *link = line->tracking ? &TASK(task)->waits : &CLAIM(TASK(task)->waits)->sibling;
    CLAIM(claim)->sibling = *link;
    *link = claim;
}

double orr_cell_read(orr_timeline *line, uint32_t cell) {
    if (ORR_UNLIKELY(orr_cell_role_of(line, cell) == ORR_CELL_PLAIN) && cell && line->hooks->pull)
        return line->hooks->pull(line, cell);
    if (ORR_UNLIKELY(line->question))
        watch_read(line, cell);
    return orr_cell_value(line, cell);
}
