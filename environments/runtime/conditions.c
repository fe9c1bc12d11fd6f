#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/values.h"

static const orr_layout watcher_layout = {ORR_RECORD(
    orr_condition_watcher, ORR_FIELD(orr_condition_watcher, serial, orr_u64_layout),
    ORR_FIELD(orr_condition_watcher, order, orr_u64_layout),
    ORR_FIELD(orr_condition_watcher, holds, orr_u8_layout), ORR_FIELD_SPAN(orr_condition_watcher, live, item),
    ORR_FIELD_SPAN(orr_condition_watcher, test, watches),
    ORR_FIELD_UNSAVED_ARRAY(orr_condition_watcher, watches, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_condition_watcher, item, orr_f64_layout))};

static const orr_layout band_layout = {sizeof(orr_band)};

const orr_layout orr_conditions_layout = {
    ORR_RECORD(orr_conditions, ORR_FIELD_ARRAY_AS("lookouts", orr_conditions, watchers, watcher_layout),
               ORR_FIELD(orr_conditions, serial, orr_u64_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_conditions, spare, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_conditions, bands, band_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_conditions, risen, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_conditions, deferred, orr_u32_layout))};

static orr_condition_watcher *watcher_at(const orr_run *run, uint32_t id) {
    return &run->conditions.watchers.at[id];
}

/* Whether it is the condition that the program runs until. */
static bool is_awaited(const orr_condition_watcher *watcher) {
    return watcher->test == ORR_NO_INDEX;
}

static const orr_test *test_of(const orr_run *run, const orr_condition_watcher *watcher) {
    return is_awaited(watcher) ? run->team->awaited->tests.at : &run->model->tests.at[watcher->test];
}

static const double *locals_of(const orr_run *run, uint32_t task) {
    return task ? orr_task_frame(&run->timeline, task) : NULL;
}

/* The same, with a filter's item in its place. */
static const double *locals_for(const orr_run *run, const orr_condition_watcher *watcher) {
    double *locals = (double *)locals_of(run, watcher->task);
    if (watcher->item.length)
        memcpy(locals + test_of(run, watcher)->item_slot, watcher->item.at,
               watcher->item.length * sizeof *locals);
    return locals;
}

static void narrow(orr_run *run, const orr_edge *edge, const double *locals) {
    double value = orr_run_pull(run, edge->cell);
    double level = edge->level ? orr_formula_value(run, edge->level, locals) : value;
    if (value < level)
        orr_coupling_narrow(run, edge->cell, -INFINITY, nextafter(level, -INFINITY));
    else if (value > level)
        orr_coupling_narrow(run, edge->cell, nextafter(level, INFINITY), INFINITY);
    else if (value == level)
        orr_coupling_narrow(run, edge->cell, value, value);
}

/* Tests a condition that has no guard, and says how far its signals may move before it must be again. */
static bool retest(orr_run *run, const orr_condition_watcher *watcher) {
    const orr_test *test = test_of(run, watcher);
    const double *locals = locals_for(run, watcher);
    ORR_EACH(edge, &test->edges)
        narrow(run, edge, locals);
    return orr_formula_value(run, test->truth, locals) != 0;
}

static uint32_t add_guard(orr_run *run, uint32_t id) {
    const orr_condition_watcher *watcher = watcher_at(run, id);
    uint32_t guard = test_of(run, watcher)->guard;
    if (!is_awaited(watcher))
        return orr_guard_add(run, guard, locals_for(run, watcher), id);
    orr_use use = orr_use_of_rhs(run->team->awaited->continuous->rhs_set.rhs_list.at[guard], NULL);
    return orr_network_add_guard(&orr_flow_to_change(run)->network, &use, 0, ORR_GUARD_CONDITION, id);
}

static void follow_ramps(orr_run *run, uint32_t id) {
    orr_condition_watcher *watcher = watcher_at(run, id);
    const orr_test *test = test_of(run, watcher);
    bool ramping = false;
    ORR_EACH(cell, &test->cells)
        ramping |= orr_ramp_of(orr_timeline_ramps(&run->timeline), *cell) != NULL;
    if (ramping && watcher->guard == ORR_NO_INDEX) {
        watcher->guard = add_guard(run, id);
    } else if (!ramping && watcher->guard != ORR_NO_INDEX) {
        orr_guard_remove(run, watcher->guard);
        watcher->guard = ORR_NO_INDEX;
    }
}

static void start_watching(orr_run *run, uint32_t id) {
    orr_condition_watcher *watcher = watcher_at(run, id);
    const orr_test *test = test_of(run, watcher);
    watcher->order = orr_timeline_order(&run->timeline);
    if (test->guard != ORR_NO_INDEX && !test->cells.length) {
        watcher->guard = add_guard(run, id);
        watcher->holds = orr_guard_holds(run, watcher->guard);
        return;
    }
    ORR_EACH(cell, &test->cells) {
        orr_coupling_count_watcher(run, *cell, 1, false);
        *orr_array_push(&watcher->watches) =
            orr_cell_watch(&run->timeline, *cell, (orr_tag){ORR_WATCHER_CONDITION, id});
    }
    follow_ramps(run, id);
    watcher->holds = retest(run, watcher);
}

void orr_condition_pause(orr_run *run, uint32_t id) {
    orr_condition_watcher *watcher = watcher_at(run, id);
    for (uint32_t i = 0; i < watcher->watches.length; i++) {
        orr_cell_unwatch(&run->timeline, watcher->watches.at[i]);
        orr_coupling_count_watcher(run, test_of(run, watcher)->cells.at[i], -1, false);
    }
    watcher->watches.length = 0;
    if (watcher->guard != ORR_NO_INDEX)
        orr_guard_remove(run, watcher->guard);
    watcher->guard = ORR_NO_INDEX;
}

void orr_condition_withdraw(orr_run *run, uint32_t id) {
    orr_condition_pause(run, id);
    watcher_at(run, id)->live = false;
    *orr_array_push(&run->conditions.spare) = id;
}

static uint32_t add_watcher(orr_run *run, uint32_t test, uint32_t task, uint32_t kind, const double *item) {
    orr_conditions *all = &run->conditions;
    uint32_t id = all->spare.length ? all->spare.at[--all->spare.length] : all->watchers.length;
    if (id == all->watchers.length)
        orr_array_resize(&all->watchers, id + 1);
    orr_condition_watcher *watcher = watcher_at(run, id);
    *watcher = (orr_condition_watcher){
        test, task, kind, ORR_NO_INDEX, watcher->watches, all->serial++, .live = true, .item = watcher->item};
    watcher->item.length = 0;
    for (uint32_t i = 0; item && i < test_of(run, watcher)->fields; i++)
        *orr_array_push(&watcher->item) = item[i];
    start_watching(run, id);
    return id;
}

void orr_trigger_arm(orr_run *run, uint32_t test, uint32_t kind) {
    add_watcher(run, test, 0, kind, NULL);
}

uint32_t orr_condition_await(orr_run *run, const orr_model *side) {
    run->team->awaited = side;
    uint32_t id = add_watcher(run, ORR_NO_INDEX, 0, 0, NULL);
    run->team->awaited_holds = watcher_at(run, id)->holds;
    return id;
}

void orr_condition_end_await(orr_run *run, uint32_t id) {
    orr_condition_withdraw(run, id);
    watcher_at(run, id)->test = 0;
    run->team->awaited = NULL;
    run->team->awaited_holds = false;
}

void orr_triggers_disarm(orr_run *run, uint32_t env) {
    for (uint32_t id = 0; id < run->conditions.watchers.length; id++) {
        const orr_condition_watcher *watcher = watcher_at(run, id);
        if (watcher->live && !watcher->task && !is_awaited(watcher) &&
            orr_kind_env(&run->timeline, watcher->kind) == env)
            orr_condition_withdraw(run, id);
    }
}

static bool is_watching(const orr_condition_watcher *watcher) {
    return watcher->watches.length || watcher->guard != ORR_NO_INDEX;
}

/* Whether it reads a schedule with a change that has yet to take effect. If so, it will hear of that. */
static bool awaits_schedule(orr_run *run, const orr_test *test) {
    bool pending = false;
    for (uint32_t i = 0; run->effective_ticks.length && i < test->truth->pull_count; i++) {
        uint32_t cell = test->truth->pulls[i];
        if (!run->model->by_cell.at[cell]->setting)
            continue;
        double given = orr_run_read(run, cell), output = run->timeline.cells.at[cell];
        if (given != output && !(isnan(given) && isnan(output))) {
            pending = true;
            orr_coupling_narrow(run, cell, output, output);
        }
    }
    return pending;
}

/* Conditions follow the plant's outputs, but a process goes on only if it would itself read its condition as
 * true. If a change to a schedule has yet to take effect and it would not, this keeps the watcher for later.
 */
static bool defer(orr_run *run, uint32_t id) {
    const orr_condition_watcher *watcher = watcher_at(run, id);
    const orr_test *test = test_of(run, watcher);
    if (!awaits_schedule(run, test) || orr_formula_read(run, test->truth, locals_for(run, watcher)) != 0)
        return false;
    *orr_array_push(&run->conditions.deferred) = id;
    return true;
}

/* On the surface of a slide, only a guard sees through rounding. */
static bool needs_guard(orr_run *run, const orr_test *test) {
    return test->guard != ORR_NO_INDEX && orr_run_slides(run) && !awaits_schedule(run, test);
}

/* The formula is read in any case, since only it reports a bad index or key. */
bool orr_run_test(orr_run *run, const orr_test *test, const double *locals) {
    bool holds = fabs(orr_formula_read(run, test->truth, locals)) > 0;
    if (!needs_guard(run, test))
        return holds;
    uint32_t guard = orr_guard_add(run, test->guard, locals, 0);
    holds = orr_guard_holds(run, guard);
    orr_guard_remove(run, guard);
    return holds;
}

bool orr_run_until(orr_run *run, uint32_t condition, double timeout) {
    uint32_t task = orr_env_process(&run->timeline.root).index;
    const orr_test *test = &run->model->tests.at[condition];
    if (orr_formula_read(run, test->truth, locals_of(run, task)) != 0 && !needs_guard(run, test))
        return false;
    uint32_t id = add_watcher(run, condition, task, 0, NULL);
    if (!watcher_at(run, id)->holds || defer(run, id))
        return orr_wait_external(&run->timeline.root, (orr_tag){ORR_WAIT_UNTIL, id}, timeout);
    orr_condition_withdraw(run, id);
    return false;
}

void orr_condition_watch_item(orr_run *run, uint32_t test, uint32_t task, const double *item) {
    if (run->conditions.dormant)
        return;
    uint32_t id = add_watcher(run, test, task, 0, item);
    orr_wait_attach(&run->timeline, task, (orr_tag){ORR_WAIT_UNTIL, id});
    if (watcher_at(run, id)->holds)
        defer(run, id);
}

/* Tells the process that waits for it how its condition stands. */
static void inform(orr_run *run, uint32_t id) {
    const orr_condition_watcher *watcher = watcher_at(run, id);
    bool holds = watcher->holds && !defer(run, id);
    if (!watcher->item.length)
        orr_wait_satisfy(&run->timeline, watcher->task, holds);
    else if (holds)
        orr_wait_ask_again(&run->timeline, watcher->task);
}

static void wake(orr_run *run, uint32_t id) {
    if (watcher_at(run, id)->task)
        inform(run, id);
    else
        orr_kind_start(&run->timeline, watcher_at(run, id)->kind, NULL);
}

void orr_condition_flip(orr_run *run, uint32_t owner, bool holds) {
    orr_condition_watcher *watcher = watcher_at(run, owner);
    bool held = watcher->holds, rose = holds && !held;
    watcher->holds = holds;
    if (is_awaited(watcher)) {
        run->team->awaited_holds = holds;
        run->timeline.attention = true;
    } else if (rose && run->conditions.gathering) {
        *orr_array_push(&run->conditions.risen) = owner;
    } else if (rose) {
        wake(run, owner);
    } else if (held && watcher->task && !run->conditions.gathering) {
        inform(run, owner);
    }
}

void orr_condition_expect(const orr_run *run, uint32_t owner, int depth) {
    const orr_condition_watcher *watcher = watcher_at(run, owner);
    if (depth == 1) {
        orr_prefetch(watcher, sizeof *watcher);
    } else if (depth == 2) {
        orr_prefetch(test_of(run, watcher) - !!watcher->test,
                     3 * sizeof(orr_test)); /* One of these three is needed next. */
        orr_task_prefetch(&run->timeline, watcher->task);
    } else if (depth == 3) {
        orr_task_prefetch_kind(&run->timeline, watcher->task);
    } else if (watcher->task) {
        __builtin_prefetch(locals_of(run, watcher->task));
        orr_prefetch(orr_task_type(&run->timeline, watcher->task), 2 * sizeof(orr_type));
    }
}

void orr_conditions_gather(orr_run *run) {
    run->conditions.risen.length = 0;
    run->conditions.gathering = true;
}

static int by_serial(const void *a, const void *b, void *run) {
    uint64_t first = watcher_at(run, *(const uint32_t *)a)->serial,
             second = watcher_at(run, *(const uint32_t *)b)->serial;
    return (first > second) - (first < second);
}

void orr_conditions_release(orr_run *run) {
    orr_conditions *all = &run->conditions;
    all->gathering = false;
    ORR_EACH(id, &all->deferred)
        if (watcher_at(run, *id)->task)
            *orr_array_push(&all->risen) = *id;
    all->deferred.length = 0;
    if (all->risen.length > 1)
        qsort_r(all->risen.at, all->risen.length, sizeof *all->risen.at, by_serial, run);
    orr_timeline_hold(&run->timeline);
    ORR_EACH(id, &all->risen) /* a monitor may have ended or paused a wait meanwhile */
        if (is_watching(watcher_at(run, *id)) && (id == all->risen.at || id[-1] != *id))
            wake(run, *id);
    orr_timeline_flush(&run->timeline);
}

void orr_conditions_reconsider(orr_run *run) {
    const orr_timeline *timeline = &run->timeline;
    if (!run->conditions.watchers.length)
        return;
    for (uint32_t i = 0; i < orr_ready_count(timeline); i++) {
        orr_tag wait = orr_ready_wait(timeline, i);
        if (wait.kind == ORR_WAIT_UNTIL && wait.id < run->conditions.watchers.length)
            *orr_array_push(&run->conditions.deferred) = wait.id;
    }
    if (run->conditions.gathering)
        return;
    orr_conditions_gather(run);
    orr_conditions_release(run);
}

/* So many tests cost about as much as to park a watcher and bring it back. */
enum { MISSES_TO_PARK = 8 };

static G_GNUC_NO_INLINE void park(orr_run *run, orr_condition_watcher *watcher) {
    const orr_gates *gates = &test_of(run, watcher)->gates;
    watcher->misses = 0;
    if (gates->length && watcher->guard == ORR_NO_INDEX && !watcher->item.length && !is_awaited(watcher))
        watcher->next_gate =
            (uint8_t)orr_watcher_park(&run->timeline, watcher->watches.at, watcher->watches.length, gates,
                                      locals_of(run, watcher->task), watcher->next_gate);
}

void orr_condition_notice(orr_run *run, uint32_t id) {
    if (!watcher_at(run, id)->watches.length)
        return;
    follow_ramps(run, id);
    bool holds = retest(run, watcher_at(run, id));
    if (holds || watcher_at(run, id)->holds) {
        watcher_at(run, id)->misses = 0;
        orr_condition_flip(run, id, holds);
    } else if (++watcher_at(run, id)->misses == MISSES_TO_PARK) {
        park(run, watcher_at(run, id));
    }
}

void orr_condition_resume(orr_run *run, uint32_t id) {
    start_watching(run, id);
    bool holds = watcher_at(run, id)->holds;
    watcher_at(run, id)->holds = false;
    orr_condition_flip(run, id, holds);
}

/* `*cells` is NULL, or as an earlier call left it. A trigger's condition must be able to turn false too. */
static bool chores_may_turn(orr_run *run, const orr_condition_watcher *watcher, orr_interval **cells) {
    *cells = *cells ?: orr_chores_bound_cells(&run->timeline);
    orr_interval truth;
    orr_program_bound(test_of(run, watcher)->truth->program,
                      &(orr_inputs){{run->timeline.cells.at, locals_for(run, watcher)}},
                      (const orr_interval *[ORR_SPACES]){[ORR_SPACE_CELL] = *cells}, &truth);
    return truth.hi != 0 && (watcher->task || truth.lo == 0);
}

bool orr_conditions_use_solver(const orr_run *run) {
    ORR_EACH(watcher, &run->conditions.watchers)
        if (watcher->live && watcher->guard != ORR_NO_INDEX)
            return true;
    return false;
}

bool orr_conditions_await_chores(orr_run *run) {
    g_autofree orr_interval *cells = NULL;
    ORR_EACH(watcher, &run->conditions.watchers)
        if (watcher->watches.length && chores_may_turn(run, watcher, &cells))
            return true;
    return false;
}

double orr_condition_earliest_end(orr_run *run, uint32_t id) {
    const orr_condition_watcher *watcher = watcher_at(run, id);
    const orr_test *test = test_of(run, watcher);
    bool moves = test->truth->pull_count || (test->guard != ORR_NO_INDEX && !test->cells.length);
    ORR_EACH(cell, &test->cells)
        moves |= orr_ramp_of(orr_timeline_ramps(&run->timeline), *cell) != NULL;
    if (moves || is_watching(watcher))
        return moves || watcher->holds ? orr_run_time(run) : INFINITY;
    g_autofree orr_interval *cells = NULL;
    return chores_may_turn(run, watcher, &cells) ? orr_run_time(run) : INFINITY;
}

char *orr_condition_describe(const orr_run *run, uint32_t id) {
    return g_strdup_printf("until '%s'", orr_spec_text(test_of(run, watcher_at(run, id))->source));
}

/* Loading. */

bool orr_condition_reclaim(orr_run *run, uint32_t id, uint32_t test, uint32_t task, uint32_t kind,
                           bool paused) {
    if (id >= run->conditions.watchers.length || watcher_at(run, id)->live || test == ORR_NO_INDEX)
        return false;
    orr_condition_watcher *watcher = watcher_at(run, id);
    if (watcher->item.length != run->model->tests.at[test].fields)
        return false;
    *watcher = (orr_condition_watcher){test,
                                       task,
                                       kind,
                                       .item = watcher->item,
                                       .serial = watcher->serial,
                                       .order = paused ? 0 : MAX(watcher->order, 1),
                                       .holds = watcher->holds,
                                       .live = true};
    return true;
}

void orr_conditions_rejoin(orr_run *run) {
    for (uint32_t id = 0; id < run->conditions.watchers.length; id++) {
        orr_condition_watcher *watcher = watcher_at(run, id);
        bool held = watcher->holds;
        watcher->guard = ORR_NO_INDEX;
        if (!watcher->live)
            *orr_array_push(&run->conditions.spare) = id;
        else if (watcher->order) {
            orr_timeline_set_order(&run->timeline, watcher->order);
            start_watching(run, id);
        }
        watcher->holds = held;
        if (held && watcher->task && is_watching(watcher))
            defer(run, id);
    }
}
