/* A timeline's life: its declared state, its clock, its streams and its failure. */
#include "events/internal.h"

#define PLAIN(type) ((const orr_layout){sizeof(type)})
#define SPAN ORR_FIELD_SPAN
#define POOL(member) ORR_FIELD_ARRAY(orr_timeline, member, PLAIN(*((orr_timeline *)0)->member.at))

static const orr_layout chunk_layout = {ORR_RECORD(orr_chunk, {"words", 0, &orr_u64_layout, 0})};

static const orr_layout detail_layout = {ORR_RECORD(orr_detail, SPAN(orr_detail, quantiles, sketch),
                                                    ORR_FIELD(orr_detail, sketch, orr_sketch_layout),
                                                    ORR_FIELD(orr_detail, histogram, orr_histogram_layout),
                                                    ORR_FIELD_ARRAY(orr_detail, history, PLAIN(orr_sample)))};

static const orr_layout resource_layout = {
    ORR_RECORD(orr_resource_state, SPAN(orr_resource_state, queue, free_units),
               ORR_FIELD_ARRAY(orr_resource_state, free_units, orr_u32_layout),
               ORR_FIELD_ARRAY(orr_resource_state, shifts, PLAIN(orr_sample)),
               ORR_FIELD_ARRAY(orr_resource_state, units, PLAIN(orr_unit)),
               ORR_FIELD_ARRAY(orr_resource_state, available, orr_u8_layout))};

static const orr_layout bank_layout = {ORR_RECORD(orr_bank, SPAN(orr_bank, line, members),
                                                  ORR_FIELD_ARRAY(orr_bank, members, orr_u32_layout),
                                                  ORR_FIELD_ARRAY(orr_bank, stirred, orr_u64_layout),
                                                  ORR_FIELD_ARRAY(orr_bank, followers, PLAIN(orr_follower)),
                                                  ORR_FIELD_ARRAY(orr_bank, others, orr_u32_layout))};

static const orr_layout store_layout = {ORR_RECORD(orr_store_state, SPAN(orr_store_state, getters, items),
                                                   ORR_FIELD_ARRAY(orr_store_state, items, orr_f64_layout))};

static void finish_copy(void *to, const void *from) {
    orr_timeline *timeline = to;
    const orr_timeline *source = from;
    timeline->root = (orr_env){timeline, 0};
    timeline->hooks = source->hooks;
    timeline->running = false;
    timeline->current = timeline->holding = 0;
    timeline->fast_task = NULL;
    orr_names_share(&timeline->names, source->names);
    g_clear_error(&timeline->failure);
    timeline->failure = source->failure ? g_error_copy(source->failure) : NULL;
    g_clear_pointer(&timeline->marks, g_tree_unref);
    for (uint32_t i = 0; source->marks && i < timeline->claims.length; i++)
        CLAIM(i)->indexed &= ~INDEXED_AS_MARK;
    if (source->current)
        orr_tasks_orphan(timeline);
}

static void finish_clear(void *state) {
    orr_timeline *timeline = state;
    orr_names_share(&timeline->names, NULL);
    g_clear_error(&timeline->failure);
    g_clear_pointer(&timeline->marks, g_tree_unref);
    g_clear_pointer(&timeline->no_frame, g_free);
    ORR_EACH(handle, &timeline->handles) {
        g_free(*handle);
    }
    g_clear_pointer(&timeline->handles.at, g_free);
    timeline->handles.length = timeline->handles.capacity = 0;
}

const orr_layout orr_timeline_layout = {
    ORR_RECORD(orr_timeline, POOL(cells), POOL(streams), SPAN(orr_timeline, key, running),
               SPAN(orr_timeline, now, future), ORR_FIELD(orr_timeline, future, orr_future_layout),
               POOL(ready), POOL(tasks), POOL(extras), POOL(kinds), POOL(claims), POOL(lines), POOL(touched),
               POOL(indexes), POOL(entries), POOL(claim_entries), POOL(meters), POOL(places), POOL(nodes),
               ORR_FIELD_ARRAY(orr_timeline, details, detail_layout),
               ORR_FIELD_AS("inclines", orr_timeline, ramps, orr_ramps_layout),
               ORR_FIELD_ARRAY(orr_timeline, resources, resource_layout),
               ORR_FIELD_ARRAY(orr_timeline, banks, bank_layout),
               ORR_FIELD_ARRAY(orr_timeline, stores, store_layout),
               ORR_FIELD_ARRAY(orr_timeline, frames.chunks, chunk_layout)),
    .copy = finish_copy, .clear = finish_clear};

void orr_timeline_init(orr_timeline *timeline, const orr_hooks *hooks) {
    timeline->hooks = hooks;
    timeline->root = (orr_env){timeline, 0};
    timeline->names = orr_names_new();
    timeline->order = 1;
    orr_timeline_set_grid(timeline, 0, INFINITY);
    orr_array_resize(&timeline->cells, 1);
    orr_array_resize(&timeline->meters, 1);
    orr_array_resize(&timeline->details, 1);
    orr_array_resize(&timeline->streams, 1);
    orr_array_resize(&timeline->tasks, 1);
    orr_array_resize(&timeline->extras, 1);
    orr_array_resize(&timeline->kinds, 1);
    orr_array_resize(&timeline->claims, 1);
    orr_array_resize(&timeline->lines, 1);
    orr_array_resize(&timeline->resources, 1);
    orr_array_resize(&timeline->stores, 1);
    orr_array_resize(&timeline->places, 1);
    orr_array_resize(&timeline->nodes, 1);
    orr_line_new(timeline, LINE_MONITORS, 0);
    orr_line_new(timeline, LINE_EXTERNAL, 0);
}

/* Time. */

void orr_timeline_set_grid(orr_timeline *timeline, double tick, double end) {
    timeline->tick = tick;
    timeline->per_tick = tick > 0 ? 1 / tick : 0;
    timeline->end = end;
    timeline->snap_from = isfinite(end) ? end - 2 * ROUNDING * fabs(end) : INFINITY;
}

double orr_timeline_snap(const orr_timeline *timeline, double time) {
    double snapped = orr_snap(timeline, time);
    return fabs(snapped - time) <= ROUNDING * MAX(fabs(time), fabs(timeline->now)) ? snapped : time;
}

void orr_timeline_set_time(orr_timeline *timeline, double time) {
    bool back = time < timeline->now;
    if (ORR_UNLIKELY(timeline->doubts) && time > timeline->now)
        timeline->hooks->departing(timeline);
    if (time != timeline->now && !timeline->failure)
        timeline->instant_work = 0;
    timeline->now = timeline->cells.at[0] = time;
    if (back)
        orr_timeline_restart_statistics(timeline);
}

void orr_timeline_count_doubt(orr_timeline *timeline, int change) {
    timeline->doubts += (uint32_t)change;
    timeline->attention |= change > 0;
}

static G_GNUC_NO_INLINE double time_for_answer(orr_timeline *timeline) {
    if (timeline->tracking)
        FAIL(MISUSE, "a C condition cannot read the time, which would need polling; give it a time-out");
    else
        orr_wait_note_read(timeline, 0);
    return timeline->now;
}

double orr_env_time(orr_env *env) {
    return ORR_UNLIKELY(env->timeline->question) ? time_for_answer(env->timeline) : env->timeline->now;
}

bool orr_env_is_running(const orr_env *env) {
    return env->timeline->running;
}

void orr_env_stop(orr_env *env) {
    env->timeline->stopped = true;
    env->timeline->check_at = 0;
}

/* Streams. */

orr_random orr_random_named(orr_env *env, const char *name) {
    orr_timeline *timeline = env->timeline;
    uint32_t id = orr_name_find_own(timeline, env->index, ORR_NAME_STREAM, name);
    if (!id && orr_name_add(timeline, env->index, ORR_NAME_STREAM, name, timeline->streams.length)) {
        id = timeline->streams.length;
        uint64_t hash = orr_random_hash(orr_name_of(timeline, ORR_NAME_STREAM, id));
        *orr_array_push(&timeline->streams) = orr_stream_keyed(orr_random_derive(timeline->key, hash));
    }
    return ORR_HANDLE_OF(orr_random, timeline, ORR_NAME_STREAM, id);
}

static G_GNUC_NO_INLINE orr_stream *stream_in_general(orr_timeline *timeline, orr_random random) {
    return &timeline->streams.at[HANDLE_OK(random, ORR_NAME_STREAM, timeline->streams) ? random.id : 0];
}

orr_stream *orr_env_stream(orr_env *env, orr_random random) {
    orr_timeline *timeline = env->timeline;
    bool fits = orr_handle_fits(timeline, ORR_NAME_STREAM, random.id, random.check, 0);
    return ORR_LIKELY(fits) ? &timeline->streams.at[random.id] : stream_in_general(timeline, random);
}

/* Failure. */

G_GNUC_PRINTF(5, 0)
static void fail(orr_timeline *timeline, uint32_t env, orr_error_code code, orr_place place,
                 const char *format, va_list arguments) {
    if (timeline->failure)
        return;
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    g_autoptr(GString) text = g_string_new(NULL);
    if (timeline->running || timeline->events || timeline->now != 0)
        g_string_printf(text, "at time %s", g_ascii_formatd(time, sizeof time, "%.15g", timeline->now));
    const orr_task *task = TASK(timeline->current);
    if (timeline->current && *orr_name_of(timeline, ORR_NAME_KIND, task->kind))
        g_string_append_printf(text, ", in %s '%s'", task->flags & TASK_EVENT ? "event" : "process",
                               orr_kind_name(timeline, task->kind));
    else if (env)
        g_string_append_printf(text, "%sin environment '%s'", text->len ? ", " : "",
                               orr_name_of(timeline, ORR_NAME_ENV, env));
    g_string_append(text, text->len ? ": " : "");
    g_string_append_vprintf(text, format, arguments);
    orr_error_add(&timeline->failure, code, place, "%s", text->str);
    timeline->fast_task = NULL;
    timeline->check_at = 0;
    timeline->instant_work = ORR_MAX_INSTANT_WORK; /* so that the running process returns at its next wait */
}

void orr_timeline_fail(orr_timeline *timeline, orr_error_code code, orr_place place, const char *format,
                       ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(timeline, 0, code, place, format, arguments);
    va_end(arguments);
}

void orr_task_fail(orr_timeline *timeline, uint32_t task, orr_error_code code, orr_place place,
                   const char *message) {
    uint32_t current = timeline->current;
    timeline->current = task;
    orr_timeline_fail(timeline, code, place, "%s", message);
    timeline->current = current;
}

void orr_env_fail(orr_env *env, orr_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(env->timeline, env->index, code, ORR_NOWHERE, format, arguments);
    va_end(arguments);
}

const GError *orr_env_failure(const orr_env *env) {
    return env->timeline->failure;
}

bool orr_change_refuse(orr_timeline *timeline) {
    FAIL(MISUSE, "a condition or a filter changed the model; it may only read it");
    return false;
}

bool orr_timeline_spin(orr_timeline *timeline) {
    if (ORR_LIKELY(++timeline->instant_work < ORR_MAX_INSTANT_WORK))
        return false;
    FAIL(RUN, "an endless instant: no time has passed in %d events and loop turns; does a loop lack a wait?",
         ORR_MAX_INSTANT_WORK);
    return true;
}

/* Tracing. */

void orr_env_set_tracer(orr_env *env, orr_tracer *tracer, void *data) {
    env->timeline->fast_task = NULL;
    env->timeline->tracer = tracer;
    env->timeline->tracer_data = data;
    orr_holders_trace(env->timeline);
}

static void emit(orr_timeline *timeline, uint32_t task, orr_trace trace) {
    if (!trace.label) /* It is neither an event nor a change. */
        trace.tick = trace.duration = NAN;
    const char **texts[] = {&trace.kind, &trace.target, &trace.text, &trace.origin, &trace.id, &trace.label};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : "";
    trace.time = timeline->now;
    trace.actor = task ? orr_name_of(timeline, ORR_NAME_KIND, TASK(task)->kind) : "";
    trace.id = *trace.label && !*trace.id ? trace.actor : trace.id;
    trace.process = orr_task_handle(timeline, TASK(task)->flags & TASK_EVENT ? 0 : task);
    timeline->tracer(timeline->tracer_data, &trace);
}

void orr_trace_emit(orr_timeline *timeline, const char *kind, uint32_t task, const char *target, double value,
                    int unit) {
    emit(timeline, task,
         (orr_trace){.kind = kind, .target = target, .value = value, .unit = unit, .before = NAN});
}

void orr_timeline_trace(orr_timeline *timeline, orr_trace trace) {
    if (timeline->tracer)
        emit(timeline, timeline->current, trace);
}

void orr_env_log(orr_env *env, const char *kind, const char *target, double value, const char *text) {
    orr_timeline_trace(env->timeline, (orr_trace){.kind = kind,
                                                  .target = target,
                                                  .value = value,
                                                  .unit = -1,
                                                  .text = text,
                                                  .before = NAN,
                                                  .origin = "log"});
}
