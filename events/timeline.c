/* A timeline's life: its declared state, its clock, its streams and its failure. */
#include "events/kernel.h"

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
               SPAN(orr_resource_state, busy, shift_event),
               ORR_FIELD(orr_resource_state, shift_event, PLAIN(orr_event)))};

static const orr_layout store_layout = {ORR_RECORD(orr_store_state, SPAN(orr_store_state, getters, items),
                                                   ORR_FIELD_ARRAY(orr_store_state, items, orr_f64_layout))};

static void finish_copy(void *to, const void *from) {
    orr_timeline *line = to;
    const orr_timeline *source = from;
    line->root = (orr_env){line, 0};
    line->hooks = source->hooks;
    line->running = false;
    line->current = line->holding = 0;
    line->untroubled = NULL;
    orr_names_share(&line->names, source->names);
    g_clear_error(&line->failure);
    line->failure = source->failure ? g_error_copy(source->failure) : NULL;
    g_clear_pointer(&line->index, g_tree_unref);
    for (uint32_t i = 0; source->index && i < line->claims.length; i++)
        CLAIM(i)->indexed = false;
    if (source->current)
        orr_tasks_strand(line);
}

static void finish_clear(void *state) {
    orr_timeline *line = state;
    orr_names_share(&line->names, NULL);
    g_clear_error(&line->failure);
    g_clear_pointer(&line->index, g_tree_unref);
    g_clear_pointer(&line->no_frame, g_free);
    ORR_EACH(handle, &line->handles) {
        g_free(*handle);
    }
    g_clear_pointer(&line->handles.at, g_free);
    line->handles.length = line->handles.capacity = 0;
}

const orr_layout orr_timeline_layout = {
    ORR_RECORD(orr_timeline, POOL(cells), POOL(streams), SPAN(orr_timeline, key, running),
               SPAN(orr_timeline, now, future), ORR_FIELD(orr_timeline, future, orr_future_layout),
               POOL(ready), POOL(tasks), POOL(extras), POOL(kinds), POOL(claims), POOL(lines), POOL(touched),
               POOL(meters), POOL(places), POOL(nodes), ORR_FIELD_ARRAY(orr_timeline, details, detail_layout),
               ORR_FIELD(orr_timeline, inclines, orr_inclines_layout),
               ORR_FIELD_ARRAY(orr_timeline, resources, resource_layout),
               ORR_FIELD_ARRAY(orr_timeline, stores, store_layout),
               ORR_FIELD_ARRAY(orr_timeline, frames.chunks, chunk_layout)),
    .copy = finish_copy, .clear = finish_clear};

void orr_timeline_init(orr_timeline *line, const orr_hooks *hooks) {
    line->hooks = hooks;
    line->root = (orr_env){line, 0};
    line->names = orr_names_new();
    line->order = 1;
    orr_timeline_set_grid(line, 0, INFINITY);
    orr_array_resize(&line->cells, 1);
    orr_array_resize(&line->meters, 1);
    orr_array_resize(&line->details, 1);
    orr_array_resize(&line->streams, 1);
    orr_array_resize(&line->tasks, 1);
    orr_array_resize(&line->extras, 1);
    orr_array_resize(&line->kinds, 1);
    orr_array_resize(&line->claims, 1);
    orr_array_resize(&line->lines, 1);
    orr_array_resize(&line->resources, 1);
    orr_array_resize(&line->stores, 1);
    orr_array_resize(&line->places, 1);
    orr_array_resize(&line->nodes, 1);
    orr_line_new(line, LINE_MONITORS, 0);
    orr_line_new(line, LINE_EXTERNAL, 0);
}

/* Time. */

void orr_timeline_set_grid(orr_timeline *line, double tick, double end) {
    line->tick = tick;
    line->per_tick = tick > 0 ? 1 / tick : 0;
    line->end = end;
    line->snap_from = isfinite(end) ? end - 2 * ROUNDING * fabs(end) : INFINITY;
}

double orr_timeline_snap(const orr_timeline *line, double time) {
    double snapped = orr_snap(line, time);
    return fabs(snapped - time) <= ROUNDING * MAX(fabs(time), fabs(line->now)) ? snapped : time;
}

void orr_timeline_set_time(orr_timeline *line, double time) {
    bool back = time < line->now;
    if (time != line->now && !line->failure)
        line->instant_work = 0;
    line->now = line->cells.at[0] = time;
    if (back)
        orr_timeline_restart_statistics(line);
}

static G_GNUC_NO_INLINE double refuse_time(orr_timeline *line) {
    FAIL(MISUSE, "a C condition cannot read the time, which would need polling; give it a time-out");
    return line->now;
}

double orr_env_time(orr_env *env) {
    return ORR_UNLIKELY(env->line->tracking) ? refuse_time(env->line) : env->line->now;
}

bool orr_env_is_running(const orr_env *env) {
    return env->line->running;
}

void orr_env_stop(orr_env *env) {
    env->line->stopped = true;
    env->line->check_at = 0;
}

/* Streams. */

orr_random orr_random_named(orr_env *env, const char *name) {
    orr_timeline *line = env->line;
    uint32_t id = orr_name_find_own(line, env->index, ORR_NAME_STREAM, name);
    if (!id && orr_name_add(line, env->index, ORR_NAME_STREAM, name, line->streams.length)) {
        id = line->streams.length;
        uint64_t hash = orr_random_hash(orr_name_of(line, ORR_NAME_STREAM, id));
        *orr_array_push(&line->streams) = orr_stream_keyed(orr_random_derive(line->key, hash));
    }
    return ORR_HANDLE_OF(orr_random, line, ORR_NAME_STREAM, id);
}

static G_GNUC_NO_INLINE orr_stream *stream_in_general(orr_timeline *line, orr_random random) {
    return &line->streams.at[HANDLE_OK(random, ORR_NAME_STREAM, line->streams) ? random.id : 0];
}

orr_stream *orr_env_stream(orr_env *env, orr_random random) {
    orr_timeline *line = env->line;
    bool fits = orr_handle_fits(line, ORR_NAME_STREAM, random.id, random.check, 0);
    return ORR_LIKELY(fits) ? &line->streams.at[random.id] : stream_in_general(line, random);
}

/* Failure. */

G_GNUC_PRINTF(5, 0)
static void fail(orr_timeline *line, uint32_t env, orr_error_code code, orr_place place, const char *format,
                 va_list arguments) {
    if (line->failure)
        return;
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    g_autoptr(GString) text = g_string_new(NULL);
    if (line->running || line->events || line->now != 0)
        g_string_printf(text, "at time %s", g_ascii_formatd(time, sizeof time, "%.15g", line->now));
    const orr_task *task = TASK(line->current);
    if (line->current && *orr_name_of(line, ORR_NAME_KIND, task->kind))
        g_string_append_printf(text, ", in %s '%s'", task->flags & TASK_EVENT ? "event" : "process",
                               orr_kind_name(line, task->kind));
    else if (env)
        g_string_append_printf(text, "%sin environment '%s'", text->len ? ", " : "",
                               orr_name_of(line, ORR_NAME_ENV, env));
    g_string_append(text, text->len ? ": " : "");
    g_string_append_vprintf(text, format, arguments);
    orr_error_add(&line->failure, code, place, "%s", text->str);
    line->untroubled = NULL;
    line->check_at = 0;
    line->instant_work = ORR_MAX_INSTANT_WORK; /* so that the running process returns at its next wait */
}

void orr_timeline_fail(orr_timeline *line, orr_error_code code, orr_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(line, 0, code, place, format, arguments);
    va_end(arguments);
}

void orr_env_fail(orr_env *env, orr_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(env->line, env->index, code, ORR_NOWHERE, format, arguments);
    va_end(arguments);
}

const GError *orr_env_failure(const orr_env *env) {
    return env->line->failure;
}

bool orr_change_refuse(orr_timeline *line) {
    FAIL(MISUSE, "a condition or a filter changed the model; it may only read it");
    return false;
}

bool orr_timeline_spin(orr_timeline *line) {
    if (ORR_LIKELY(++line->instant_work < ORR_MAX_INSTANT_WORK))
        return false;
    FAIL(RUN, "an endless instant: no time has passed in %d events and loop turns; does a loop lack a wait?",
         ORR_MAX_INSTANT_WORK);
    return true;
}

/* Tracing. */

void orr_env_set_tracer(orr_env *env, orr_tracer *tracer, void *data) {
    env->line->untroubled = NULL;
    env->line->tracer = tracer;
    env->line->tracer_data = data;
    orr_holders_trace(env->line);
}

static void emit(orr_timeline *line, uint32_t task, orr_trace trace) {
    const char **texts[] = {&trace.kind, &trace.target, &trace.text, &trace.origin};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : "";
    trace.time = line->now;
    trace.actor = task ? orr_name_of(line, ORR_NAME_KIND, TASK(task)->kind) : "";
    trace.process = orr_task_handle(line, TASK(task)->flags & TASK_EVENT ? 0 : task);
    line->tracer(line->tracer_data, &trace);
}

void orr_trace_emit(orr_timeline *line, const char *kind, uint32_t task, const char *target, double value,
                    int unit) {
    emit(line, task,
         (orr_trace){.kind = kind, .target = target, .value = value, .unit = unit, .before = NAN});
}

void orr_timeline_trace(orr_timeline *line, orr_trace trace) {
    if (line->tracer)
        emit(line, line->current, trace);
}

void orr_env_log(orr_env *env, const char *kind, const char *target, double value, const char *text) {
    orr_timeline_trace(env->line, (orr_trace){.kind = kind,
                                              .target = target,
                                              .value = value,
                                              .unit = -1,
                                              .text = text,
                                              .before = NAN,
                                              .origin = "log"});
}
