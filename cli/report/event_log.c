#include "event_log.h"

#include "../formats/writer.h"

#include <string.h>

enum { MOST_CHANGES = 50000, MOST_TEXT_BYTES = 2000000 };

/* Text is held as its index in one list. */
static const char *const change_columns[] = {"time", "kind", "target", "old", "new", "origin", "text"};
static const char *const holding_columns[] = {"time", "kind",    "resource", "units",
                                              "unit", "process", "instance"};

struct cli_event_log {
    cli_matrix changes, holdings;
    uint64_t omitted_changes, text_bytes;
    GPtrArray *texts;
    GHashTable *indices; /* from each text to its index */
};

cli_event_log *cli_event_log_new(void) {
    cli_event_log log = {{.width = G_N_ELEMENTS(change_columns)},
                         {.width = G_N_ELEMENTS(holding_columns)},
                         .texts = g_ptr_array_new_with_free_func(g_free),
                         .indices = g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&log, sizeof log);
}

void cli_event_log_free(cli_event_log *log) {
    cli_matrix_clear(&log->changes);
    cli_matrix_clear(&log->holdings);
    g_hash_table_unref(log->indices);
    g_ptr_array_unref(log->texts);
    g_free(log);
}

static double index_of(cli_event_log *log, const char *text) {
    void *index = NULL;
    if (!g_hash_table_lookup_extended(log->indices, text, NULL, &index)) {
        char *copy = g_strdup(text);
        index = GUINT_TO_POINTER(log->texts->len);
        g_hash_table_insert(log->indices, copy, index);
        g_ptr_array_add(log->texts, copy);
        log->text_bytes += strlen(text);
    }
    return GPOINTER_TO_UINT(index);
}

static void add_change(cli_event_log *log, const orr_trace *trace) {
    if (log->changes.rows >= MOST_CHANGES || log->text_bytes >= MOST_TEXT_BYTES) {
        log->omitted_changes++;
        return;
    }
    g_autofree char *remark = cli_remark_new(trace->text);
    double kind = index_of(log, trace->kind), target = index_of(log, trace->target);
    double origin = index_of(log, trace->origin), text = index_of(log, remark);
    double row[] = {trace->time, kind, target, trace->before, trace->value, origin, text};
    memcpy(cli_matrix_append(&log->changes), row, sizeof row);
}

static void add_holding(cli_event_log *log, const orr_trace *trace) {
    if (log->holdings.rows >= CLI_MAX_HOLDINGS)
        return;
    double kind = index_of(log, trace->kind), resource = index_of(log, trace->target);
    double process = index_of(log, trace->actor);
    double row[] = {
        trace->time, kind, resource, trace->value, trace->unit, process, cli_trace_instance(trace)};
    memcpy(cli_matrix_append(&log->holdings), row, sizeof row);
}

void cli_event_log_add(cli_event_log *log, const orr_trace *trace) {
    if (cli_trace_is_change(trace))
        add_change(log, trace);
    else if (cli_trace_is_holding(trace))
        add_holding(log, trace);
}

GVariant *cli_event_log_save(const cli_event_log *log) {
    return g_variant_new(
        "(@ad@adt@aay)", cli_matrix_save(&log->changes), cli_matrix_save(&log->holdings),
        log->omitted_changes,
        g_variant_new_bytestring_array((const char *const *)log->texts->pdata, log->texts->len));
}

bool cli_event_log_restore(cli_event_log *log, GVariant *saved) {
    g_autofree const char **texts = NULL;
    g_variant_get(saved, "(@ad@adt^a&ay)", NULL, NULL, &log->omitted_changes, &texts);
    for (const char **text = texts; *text; text++)
        index_of(log, *text);
    return cli_matrix_restore(&log->changes, saved, 0) && cli_matrix_restore(&log->holdings, saved, 1);
}

static void write_table(cli_payload *payload, const char *key, const cli_matrix *table,
                        const char *const *names) {
    orr_json_open(&payload->json, key, '{');
    for (size_t i = 0; i < table->width; i++)
        cli_payload_column(payload, names[i], cli_matrix_column(table, i), CLI_EXACT);
    orr_json_close(&payload->json, '}');
}

void cli_event_log_write(cli_payload *payload, const char *key, const cli_event_log *log) {
    orr_json *json = &payload->json;
    orr_json_open(json, key, '{');
    write_table(payload, "changes", &log->changes, change_columns);
    write_table(payload, "holdings", &log->holdings, holding_columns);
    cli_json_unsigned(json, "omittedChanges", log->omitted_changes);
    cli_json_unsigned(json, "holdingsAreCut", log->holdings.rows >= CLI_MAX_HOLDINGS);
    orr_json_open_row(json, "texts", '[');
    for (unsigned i = 0; i < log->texts->len; i++)
        orr_json_text(json, NULL, log->texts->pdata[i]);
    orr_json_close(json, ']');
    orr_json_close(json, '}');
}
