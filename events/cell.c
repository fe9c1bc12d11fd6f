/* Cells, and those who watch them: upper layers, monitors and C conditions. */
#include "core/arena.h"
#include "events/internal.h"

uint32_t orr_cell_add(orr_env *env, const char *name, const char *suffix, orr_cell_role role, double value) {
    orr_timeline *timeline = env->timeline;
    uint32_t cell = timeline->cells.length;
    g_autofree char *whole = name ? g_strconcat(name, suffix, NULL) : NULL;
    bool named = name || role != ORR_CELL_PLAIN;
    if (!orr_env_is_usable(env) || (named && !orr_name_add(timeline, env->index, ORR_NAME_CELL, whole, cell)))
        return 0;
    *orr_array_push(&timeline->cells) = value;
    *orr_array_push(&timeline->meters) = (orr_meter){.timed.since = timeline->now, .role = role};
    return cell;
}

uint32_t orr_cell_new(orr_env *env, const char *name, double value) {
    return orr_cell_add(env, name, "", ORR_CELL_PLAIN, value);
}

static G_GNUC_NO_INLINE void set_in_general(orr_timeline *timeline, uint32_t cell, double value) {
    const orr_meter *meter = &timeline->meters.at[cell];
    if (meter->role != ORR_CELL_PLAIN) {
        if (!MAY_CHANGE)
            return;
        if (orr_ramp_of(&timeline->ramps, cell))
            orr_cell_level_off(timeline, cell);
        if (ORR_UNLIKELY(timeline->tracer))
            orr_timeline_trace(timeline, (orr_trace){.kind = "set",
                                                     .target = orr_name_of(timeline, ORR_NAME_CELL, cell),
                                                     .value = value,
                                                     .unit = -1,
                                                     .before = timeline->cells.at[cell]});
        orr_gauge_set(timeline, cell, value);
    } else if (timeline->cells.at[cell] != value) {
        timeline->cells.at[cell] = value;
        if (orr_cell_is_watched(timeline, cell))
            orr_line_touch(timeline, meter->watchers);
    }
    orr_lines_flush(timeline);
}

static G_GNUC_NO_INLINE void set_observed(orr_timeline *timeline, uint32_t cell, double value) {
    orr_gauge_set(timeline, cell, value);
    orr_lines_flush(timeline);
}

void orr_cell_set(orr_timeline *timeline, uint32_t cell, double value) {
    if (ORR_UNLIKELY(timeline->meters.at[cell].role == ORR_CELL_PLAIN || timeline->question ||
                     timeline->tracer || orr_timeline_has_ramps(timeline)))
        return set_in_general(timeline, cell, value);
    if (ORR_UNLIKELY(orr_cell_is_observed(timeline, cell)))
        return set_observed(timeline, cell, value);
    orr_gauge_set(timeline, cell, value);
}

uint32_t orr_cell_watchers(orr_timeline *timeline, uint32_t cell) {
    orr_meter *meter = &timeline->meters.at[cell];
    meter->fast_key = 0;
    if (ORR_UNLIKELY(meter->bank))
        orr_bank_let_go(timeline, cell);
    if (!meter->watchers)
        meter->watchers = orr_line_new(timeline, LINE_WATCHERS, cell);
    return meter->watchers;
}

uint32_t orr_cell_watch(orr_timeline *timeline, uint32_t cell, orr_tag watcher) {
    uint32_t claim = orr_claim_new(timeline, orr_cell_watchers(timeline, cell), 0, NULL, 0, 0);
    CLAIM(claim)->tag = watcher;
    return claim;
}

void orr_cell_unwatch(orr_timeline *timeline, uint32_t watch) {
    if (watch >= timeline->claims.length || LINE(CLAIM(watch)->line)->role != LINE_WATCHERS ||
        CLAIM(watch)->task)
        return FAIL(MISUSE, "a watch was ended that had not begun");
    if (ORR_UNLIKELY(!(CLAIM(watch)->flags & CLAIM_LINKED)))
        orr_watcher_unpark(timeline, watch);
    orr_claim_free(timeline, watch);
}

void orr_cell_expect(const orr_timeline *timeline, uint32_t cell, uint32_t watch) {
    __builtin_prefetch(&timeline->cells.at[cell]);
    orr_prefetch(&timeline->meters.at[cell], sizeof(orr_meter));
    orr_prefetch(CLAIM(watch), sizeof *CLAIM(watch));
}

/* Upper layers follow a ramp by themselves, and so does a wait that has looked ahead. */
static bool needs_probes(const orr_timeline *timeline, uint32_t task) {
    return task && !*orr_wait_attachments(timeline, task);
}

/* What it changes may bring a parked watcher back to just behind it. */
static void tell_monitor(orr_timeline *timeline, uint32_t claim) {
    uint64_t order = CLAIM(claim)->order;
    orr_monitor_call(timeline, CLAIM(claim)->task);
    if (CLAIM(claim)->flags & CLAIM_LINKED && CLAIM(claim)->order == order)
        timeline->cursor = CLAIM(claim)->next;
}

static void tell_watchers(orr_timeline *timeline, uint32_t first, bool probing) {
    uint64_t newest = timeline->order;
    EACH_CLAIM_FROM(claim, first) {
        uint32_t task = CLAIM(claim)->task;
        if (CLAIM(claim)->order >= newest || CLAIM(claim)->flags & CLAIM_PAUSED || timeline->failure ||
            (probing && !needs_probes(timeline, task)))
            continue;
        if (!task)
            timeline->hooks->tell(timeline, CLAIM(claim)->tag);
        else if (TASK(task)->wait == WAIT_MONITOR)
            tell_monitor(timeline, claim);
        else
            orr_wait_ask_again(timeline, task);
    }
}

void orr_watchers_serve(orr_timeline *timeline, uint32_t index) {
    if (++timeline->instant_work >= ORR_MAX_INSTANT_WORK)
        return FAIL(RUN, "an endless instant: '%s' keeps changing while no time passes",
                    orr_line_name(timeline, index));
    tell_watchers(timeline, LINE(index)->first, false);
}

void orr_cell_probe(orr_timeline *timeline, uint32_t cell) {
    orr_timeline_hold(timeline);
    tell_watchers(timeline, LINE(timeline->meters.at[cell].watchers)->first, true);
    orr_timeline_flush(timeline);
}

void orr_timeline_catch_up(orr_timeline *timeline, const orr_timeline *original) {
    if (original->tasks.at[original->current].wait != WAIT_MONITOR)
        return;
    orr_timeline_hold(timeline);
    tell_watchers(timeline, original->cursor, false);
    orr_timeline_flush(timeline);
}

double orr_cell_read(orr_timeline *timeline, uint32_t cell) {
    if (ORR_UNLIKELY(orr_cell_role_of(timeline, cell) == ORR_CELL_PLAIN) && cell && timeline->hooks->pull)
        return timeline->hooks->pull(timeline, cell);
    if (ORR_UNLIKELY(timeline->question))
        orr_wait_note_read(timeline, cell);
    return orr_cell_value(timeline, cell);
}
