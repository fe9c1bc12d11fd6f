#include "environments/experiment/recorder.h"
#include "environments/runtime/plan_events.h"
#include "environments/runtime/team.h"
#include <string.h>

enum { BLOCK_VALUES = 2048, LANE_BYTES = 48 << 10, BATCH_BYTES = 512 << 10 };

static uint32_t table_count(const orr_recorder *recorder) {
    return 1 + (uint32_t)recorder->pool->design->facts.record_count;
}

static bool is_raised(const volatile int *flag) {
    return flag && __atomic_load_n(flag, __ATOMIC_RELAXED);
}

/* Pauses the team, so that its worker can relieve it. */
static void heed(const orr_recorder *recorder, const volatile int *enough) {
    if (is_raised(enough))
        orr_worker_interrupt(recorder->worker, ORR_MESSAGE_REPORT);
}

void orr_recorder_relieve(const orr_recorder *recorder, orr_team *team) {
    const orr_sink *sink = recorder->pool->sink;
    if (is_raised(sink->enough_rows))
        team->options.row = NULL;
    for (uint32_t lane = 0; is_raised(sink->enough_traces) && lane < team->count; lane++)
        orr_env_set_tracer(&orr_team_run(team, lane)->timeline.root, NULL, NULL);
}

void orr_recorder_begin(orr_recorder *recorder, const orr_message_header *job) {
    if (job->lanes > recorder->tracks.length)
        orr_array_resize(&recorder->tracks, job->lanes);
    ORR_EACH(track, &recorder->tracks) {
        track->recorder = recorder;
        track->rows = track->rows ?: g_new0(orr_numbers, table_count(recorder));
    }
    if (!recorder->text)
        recorder->text = g_string_new(NULL);
    recorder->batch = (orr_message_header){ORR_MESSAGE_OUTPUT, .position = job->position};
    recorder->speaks = !job->pilot;
    recorder->continues = job->continues;
}

void orr_recorder_send(orr_recorder *recorder, orr_message_header header, orr_array *body) {
    header.progress = recorder->progress;
    recorder->progress = 0;
    orr_message *message = orr_message_new(header);
    if (body) {
        message->body = *body;
        *body = (orr_array){0};
    }
    orr_mailbox_put(&recorder->pool->replies, message);
}

void orr_recorder_flush(orr_recorder *recorder, uint64_t skipped) {
    orr_message_header *batch = &recorder->batch;
    batch->count += skipped;
    if (batch->count)
        orr_recorder_send(recorder, *batch, &recorder->entries);
    batch->position += batch->count;
    batch->count = 0;
}

static void put_head(orr_recorded_run *track, orr_array *entries, orr_entry_head head) {
    head.point = track->outcome.point;
    head.run = track->outcome.run;
    head.text_size = (uint32_t)track->recorder->text->len;
    orr_pack(entries, &head, sizeof head);
}

static void put_text(orr_recorder *recorder, orr_array *entries) {
    orr_pack(entries, recorder->text->str, recorder->text->len + 1);
    g_string_truncate(recorder->text, 0);
}

static void send_if_full(orr_recorded_run *track) {
    if (track->entries.length < LANE_BYTES)
        return;
    orr_recorder_flush(track->recorder, 0);
    orr_recorder_send(track->recorder,
                      (orr_message_header){ORR_MESSAGE_OUTPUT, .position = track->outcome.position},
                      &track->entries);
    track->sent = true;
}

static void put_rows(orr_recorded_run *track, uint32_t table, orr_array *entries) {
    const orr_sink *sink = track->recorder->pool->sink;
    orr_numbers *kept = &track->rows[table];
    size_t width = orr_design_row_width(track->recorder->pool->design, table);
    orr_rows rows = {track->outcome.point, track->outcome.run, kept->length / width, width, kept->at};
    if (!table && sink->format_rows)
        sink->format_rows(sink->data, &rows, track->recorder->text);
    if (table && sink->format_records)
        sink->format_records(sink->data, table - 1, &rows, track->recorder->text);
    put_head(track, entries,
             (orr_entry_head){ORR_ENTRY_ROWS, .row_count = (uint32_t)rows.count, .table = table});
    orr_pack(entries, rows.values, kept->length * sizeof(double));
    put_text(track->recorder, entries);
    kept->length = 0;
}

/* Gives the place of the values that follow the time. */
static inline double *begin_row(orr_recorded_run *track, uint32_t table, double time) {
    orr_numbers *kept = &track->rows[table];
    uint32_t start = kept->length,
             width = (uint32_t)orr_design_row_width(track->recorder->pool->design, table);
    orr_array_reserve(kept, start + width);
    kept->length += width;
    kept->at[start] = time;
    return &kept->at[start + 1];
}

static inline void end_row(orr_recorded_run *track, uint32_t table) {
    if (track->rows[table].length < BLOCK_VALUES)
        return;
    put_rows(track, table, &track->entries);
    send_if_full(track);
    if (!table)
        heed(track->recorder, track->recorder->pool->sink->enough_rows);
}

void orr_recorder_row(void *data, uint32_t lane, double time, const double *values) {
    orr_recorder *recorder = data;
    orr_recorded_run *track = &recorder->tracks.at[lane];
    const orr_design *design = recorder->pool->design;
    const orr_sweep_point *point = &design->points[track->outcome.point];
    size_t count = design->facts.series_count, own = point->model->facts.series_count;
    double *row = begin_row(track, 0, time);
    for (size_t i = 0; own < count && i < count; i++)
        row[i] = NAN;
    for (size_t i = 0; i < own; i++)
        row[point->series[i]] = values[i];
    end_row(track, 0);
}

static void put_record(void *data, size_t table, const double *row) {
    orr_recorded_run *track = data;
    const orr_design *design = track->recorder->pool->design;
    const orr_record_map *map = design->points[track->outcome.point].records[table];
    orr_catalog_convert(&design->records, map, row + 1, begin_row(track, 1 + map->table, row[0]));
    end_row(track, 1 + map->table);
}

static void put_trace(void *data, const orr_trace *trace) {
    orr_recorded_run *track = data;
    const orr_sink *sink = track->recorder->pool->sink;
    heed(track->recorder, sink->enough_traces);
    if (track->muted || (sink->wants_trace &&
                         !sink->wants_trace(sink->data, track->outcome.point, track->outcome.run, trace)))
        return;
    const char *const *words[] = ORR_TRACE_WORDS(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_len(track->recorder->text, *words[i], (gssize)strlen(*words[i]) + 1);
    put_head(track, &track->entries, (orr_entry_head){ORR_ENTRY_TRACE});
    orr_pack(&track->entries, trace, sizeof *trace);
    put_text(track->recorder, &track->entries);
    send_if_full(track);
}

void orr_recorder_starting(void *data, uint32_t lane, orr_env *root) {
    orr_recorder *recorder = data;
    orr_recorded_run *track = &recorder->tracks.at[lane];
    const orr_sink *sink = recorder->pool->sink;
    uint64_t ordinal = track->outcome.run - recorder->pool->design->facts.first_run;
    bool traced = recorder->speaks && sink->trace && !is_raised(sink->enough_traces) &&
                  ordinal < orr_sink_quota(sink, sink->traced_runs, track->outcome.point);
    orr_run_of(root)->receiver = recorder->speaks && sink->records ? put_record : NULL;
    orr_run_of(root)->receiver_data = track;
    track->muted = recorder->continues; /* a new tracer is told who holds what, and what is under way */
    orr_env_set_tracer(root, traced ? put_trace : NULL, track);
    orr_run_restate_activities(orr_run_of(root));
    track->muted = false;
}

void orr_recorder_complete(orr_recorder *recorder, uint32_t lane) {
    orr_recorded_run *track = &recorder->tracks.at[lane];
    const orr_sink *sink = recorder->pool->sink;
    if (track->sent || recorder->entries.length >= BATCH_BYTES)
        orr_recorder_flush(recorder, 0);
    orr_pack(&recorder->entries, track->entries.at, track->entries.length);
    track->entries.length = 0;
    track->sent = false;
    for (uint32_t table = 0; table < table_count(recorder); table++)
        if (track->rows[table].length)
            put_rows(track, table, &recorder->entries);
    if (recorder->speaks && sink->format_run && !track->outcome.cut) {
        orr_run_record record = orr_outcome_record(&track->outcome);
        sink->format_run(sink->data, &record, recorder->text);
    }
    put_head(track, &recorder->entries, (orr_entry_head){ORR_ENTRY_OUTCOME});
    orr_pack_state(&recorder->entries, &orr_outcome_layout, &track->outcome);
    put_text(recorder, &recorder->entries);
    recorder->batch.count++;
}

void orr_recorder_clear(orr_recorder *recorder) {
    ORR_EACH(track, &recorder->tracks) {
        orr_state_clear(&orr_outcome_layout, &track->outcome);
        for (uint32_t table = 0; table < table_count(recorder); table++)
            g_free(track->rows[table].at);
        g_free(track->rows);
        g_free(track->entries.at);
    }
    g_free(recorder->tracks.at);
    g_free(recorder->entries.at);
    if (recorder->text)
        g_string_free(recorder->text, true);
}
