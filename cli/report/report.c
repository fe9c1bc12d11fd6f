#include "report.h"

#include "../formats/verdicts.h"
#include "bands.h"
#include "event_log.h"
#include "figures.h"
#include "hand_over.h"
#include "page_resources.h"
#include "structure.h"
#include "trend.h"

#include <math.h>
#include <string.h>

#define REPORT_STATE "(adad" CLI_BANDS_STATE CLI_EVENT_LOG_STATE "sbaay)"

typedef struct {
    const cli_context *context;
    /* What was run. A folder that is continued keeps what its first command said. */
    char *file, **assignments;
    gboolean resumed;
    cli_trend trend; /* this and the log are of the first run at the first point */
    cli_event_log *log;
    cli_bands *bands;
    cli_matrix run_figures;
} report;

static void *create(const cli_context *context) {
    const cli_options *options = context->options;
    report self = {context,
                   g_filename_display_basename(options->operand),
                   options->assignments ? g_strdupv(options->assignments) : g_new0(char *, 1),
                   options->command == CLI_DO_RESUME,
                   cli_trend_new(context->facts->series_count),
                   cli_event_log_new(),
                   cli_bands_new(context->facts),
                   cli_run_figures_new(context->facts)};
    return g_memdup2(&self, sizeof self);
}

static void free_report(void *data) {
    report *self = data;
    g_free(self->file);
    g_strfreev(self->assignments);
    cli_matrix_clear(&self->trend.spans);
    cli_event_log_free(self->log);
    cli_bands_free(self->bands);
    cli_matrix_clear(&self->run_figures);
    g_free(self);
}

static GVariant *save(void *data) {
    const report *self = data;
    return g_variant_new("(@ad@ad@*@*sb^aay)", cli_matrix_save(&self->trend.spans),
                         cli_matrix_save(&self->run_figures), cli_bands_save(self->bands),
                         cli_event_log_save(self->log), self->file, self->resumed, self->assignments);
}

static bool restore(void *data, GVariant *saved) {
    report *self = data;
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(REPORT_STATE)))
        return false;
    g_autoptr(GVariant) bands = NULL, log = NULL;
    g_free(self->file);
    g_strfreev(self->assignments);
    g_variant_get(saved, "(@ad@ad@*@*sb^aay)", NULL, NULL, &bands, &log, &self->file, &self->resumed,
                  &self->assignments);
    return cli_matrix_restore(&self->trend.spans, saved, 0) &&
           cli_matrix_restore(&self->run_figures, saved, 1) && cli_bands_restore(self->bands, bands) &&
           cli_event_log_restore(self->log, log);
}

static bool is_first(const report *self, size_t point, uint64_t run) {
    return point == 0 && run == self->context->facts->first_run;
}

static void add_rows(void *data, const orr_rows *rows, G_GNUC_UNUSED GString *out) {
    report *self = data;
    cli_bands_add_rows(self->bands, rows);
    for (size_t i = 0; is_first(self, rows->point, rows->run) && i < rows->count; i++)
        cli_trend_add(&self->trend, rows->values + i * rows->width);
}

static void add_run(void *data, const orr_run_record *record) {
    report *self = data;
    cli_bands_add_run(self->bands, record);
    cli_run_figures_add(&self->run_figures, self->context->facts, record);
}

static void add_trace(void *data, size_t point, uint64_t run, const orr_trace *trace,
                      G_GNUC_UNUSED GString *out) {
    report *self = data;
    if (is_first(self, point, run))
        cli_event_log_add(self->log, trace);
}

/* The date of time 0 as the files give it, without its zone, in seconds from 1970. */
static double epoch_of(GDateTime *start) {
    double microseconds = (double)(g_date_time_get_utc_offset(start) + g_date_time_get_microsecond(start));
    return (double)g_date_time_to_unix(start) + microseconds / G_USEC_PER_SEC;
}

static void write_names(orr_json *json, const char *key, const char *const *names, size_t count) {
    orr_json_open_row(json, key, '[');
    for (size_t i = 0; i < count; i++)
        orr_json_text(json, NULL, names[i]);
    orr_json_close(json, ']');
}

static void write_overview(orr_json *json, const report *self, const cli_results *results) {
    const orr_experiment_facts *facts = results->facts;
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    g_autofree char *caveats = cli_results_caveats(results);
    g_autofree char *seed =
        g_strdup_printf("%" G_GUINT64_FORMAT, facts->seed); /* JavaScript would round it */
    orr_json_text(json, "file", self->file);
    cli_json_texts(json, "assignments", (const char *const *)self->assignments);
    cli_json_unsigned(json, "resumed", self->resumed);
    orr_json_text(json, "seed", seed);
    orr_json_text(json, "version", orr_version());
    cli_json_unsigned(json, "firstRun", facts->first_run);
    cli_json_unsigned(json, "runs", results->summary->planned / facts->point_count);
    cli_json_unsigned(json, "pointCount", facts->point_count);
    orr_json_text(json, "status", first ? cli_status_name(first->status) : "was interrupted");
    cli_json_number(json, "end", first ? first->time : 0);
    cli_json_number(json, "warmup", results->summary->warmup);
    cli_json_unsigned(json, "inSeconds", self->context->start || cli_results_in_seconds(results));
    cli_json_number(json, "epoch", self->context->start ? epoch_of(self->context->start) : NAN);
    orr_json_text(json, "caveats", caveats);
    cli_json_unsigned(json, "failed", results->summary->failed);
    orr_json_text(json, "failure", results->summary->failed ? results->summary->failures[0] : NULL);
    write_names(json, "swept", facts->swept, facts->swept_count);
    write_names(json, "series", facts->series, facts->series_count);
}

static void append_data(GString *out, const report *self, const cli_results *results) {
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    g_autoptr(GByteArray) block = g_byte_array_new();
    cli_payload payload = {{out}, block};
    g_string_append(out, "<script id=\"data\" type=\"application/json\">\n");
    orr_json_open(&payload.json, NULL, '{');
    write_overview(&payload.json, self, results);
    cli_verdicts_write_json(&payload.json, results);
    cli_figures_write(&payload, results, &self->run_figures);
    cli_trend_write(&payload, "trend", &self->trend, results->summary->warmup, first ? first->time : 0);
    cli_bands_write(&payload, "bands", self->bands);
    cli_event_log_write(&payload, "log", self->log);
    cli_structure_write(&payload, "model", results->facts->model);
    cli_hand_over_write(&payload, "handOver", results);
    orr_json_close(&payload.json, '}');
    g_string_append(out, "</script>\n<script id=\"block\" type=\"application/octet-stream\">");
    cli_payload_append_block(&payload, out);
    g_string_append(out, "</script>\n");
}

static GBytes *page_file(const char *name) {
    g_autofree char *path = g_strconcat("/", name, NULL);
    return g_resource_lookup_data(cli_page_get_resource(), path, 0, NULL);
}

static void append_file(GString *out, const char *name) {
    g_autoptr(GBytes) text = page_file(name);
    g_string_append(out, g_bytes_get_data(text, NULL));
}

/* A page cannot import from itself, so the modules are joined: each one once, after those that it imports.
 * An import must be on one line, and top-level names must differ between modules. */
static void append_module(GString *out, const char *name, GHashTable *appended) {
    if (!g_hash_table_add(appended, g_strdup(name)))
        return;
    g_autoptr(GBytes) text = page_file(name);
    g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(text, NULL), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "import "))
            append_module(out, g_strdelimit(strrchr(*line, '/') + 1, "\"", '\0'), appended);
        else
            g_string_append_c(g_string_append(out, *line), '\n');
    }
}

static void finish(void *data, const cli_results *results, GString *out) {
    g_autoptr(GHashTable) appended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    append_file(out, "head.html");
    append_file(g_string_append(out, "<style>\n"), "page.css");
    append_data(g_string_append(out, "</style>\n<body>\n"), data, results);
    append_module(g_string_append(out, "<script type=\"module\">\n"), "page.js", appended);
    g_string_append(out, "</script>\n");
}

const cli_writer cli_report_writer = {
    "report.html",          .create = create, .free = free_report, .add_rows = add_rows, .add_run = add_run,
    .add_trace = add_trace, .finish = finish, .save = save,        .restore = restore,
};
