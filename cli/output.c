#include "output.h"

#include "folder.h"
#include "formats/records.h"
#include "terminal.h"
#include "writers.h"

#include <math.h>

/* The bookmark has --series, --trace, the count of holdings, the folder's checkpoint and each writer's state.
 */
#define BOOKMARK "(ubu" CLI_FOLDER_CHECKPOINT "amv)"

/* A writer in use. `index` is the number of its file in the folder. */
typedef struct {
    const cli_writer *writer;
    size_t index;
    void *state;
} open_writer;

struct cli_output {
    cli_context context;
    open_writer writers[CLI_WRITER_COUNT];
    size_t writer_count;
    unsigned offered_holdings; /* counted by whichever thread has the first run */
    /* The rest is used only on the root rank. */
    unsigned received_holdings;
    cli_folder *folder;
    GString *text;
};

#define EACH_WRITER(each, self)                                                                              \
    for (const open_writer *each = (self)->writers; each < (self)->writers + (self)->writer_count; each++)

static const cli_byte_source no_run;

static cli_byte_source source_of(const cli_output *self, size_t point, uint64_t run) {
    uint64_t position = orr_experiment_position(self->context.experiment, point, run);
    return (cli_byte_source){1 + position, position <= orr_experiment_ended(self->context.experiment)};
}

/* Moves whatever has been appended to `text` into a file. */
static bool flush(cli_output *self, size_t file, cli_byte_source source, GError **error) {
    bool done = !self->text->len ||
                cli_folder_write(self->folder, file, source, self->text->str, self->text->len, error);
    g_string_truncate(self->text, 0);
    return done;
}

/* Rows and runs. */

static void format_rows(void *data, const orr_rows *rows, GString *text) {
    EACH_WRITER(each, (cli_output *)data) {
        if (each->writer->format_rows)
            each->writer->format_rows(each->state, rows, text);
    }
}

/* Each run's thread formats its rows. A lone run has enough to do, so the thread that writes takes over. */
static bool formats_late(const cli_output *self) {
    return self->context.facts->most_runs * self->context.facts->point_count == 1;
}

static bool write_rows(void *data, const orr_rows *rows, const char *text, size_t length, GError **error) {
    cli_output *self = data;
    cli_byte_source source = source_of(self, rows->point, rows->run);
    EACH_WRITER(each, self) {
        if (each->writer->add_rows)
            each->writer->add_rows(each->state, rows, self->text);
        if (each->writer->format_rows && formats_late(self))
            each->writer->format_rows(each->state, rows, self->text);
        else if (each->writer->format_rows &&
                 !cli_folder_write(self->folder, each->index, source, text, length, error))
            return false;
        if (!flush(self, each->index, source, error))
            return false;
    }
    return true;
}

static void format_records(void *data, size_t table, const orr_rows *rows, GString *text) {
    cli_record_format(&((cli_output *)data)->context, table, rows, text);
}

static bool write_records(void *data, size_t table, const orr_rows *rows, const char *text, size_t length,
                          GError **error) {
    cli_output *self = data;
    cli_byte_source source = source_of(self, rows->point, rows->run);
    if (!formats_late(self))
        return cli_folder_write(self->folder, table, source, text, length, error);
    format_records(self, table, rows, self->text);
    return flush(self, table, source, error);
}

static void format_run(void *data, const orr_run_record *record, GString *text) {
    EACH_WRITER(each, (cli_output *)data) {
        if (each->writer->format_run)
            each->writer->format_run(each->state, record, text);
    }
}

/* A paused run that is saved gets another line when it goes on. */
static bool write_run(void *data, const orr_run_record *record, const char *text, size_t length,
                      GError **error) {
    cli_output *self = data;
    cli_byte_source source = source_of(self, record->point, record->run);
    source.provisional = record->status == ORR_RUN_PAUSED && self->context.options->snapshot;
    EACH_WRITER(each, self) {
        if (each->writer->add_run)
            each->writer->add_run(each->state, record);
        if (each->writer->end_run)
            each->writer->end_run(each->state, record, self->text);
        if (!flush(self, each->index, source, error))
            return false;
        if (each->writer->format_run &&
            !cli_folder_write(self->folder, each->index, source, text, length, error))
            return false;
    }
    return true;
}

/* Traces. */

bool cli_logs_changes(const orr_spec *spec) {
    static const char *const keys[] = {"interventions", "operators", "origin", "log", NULL};
    ORR_SPEC_EACH(child, spec) {
        if ((orr_spec_key(child) && g_strv_contains(keys, orr_spec_key(child))) || cli_logs_changes(child))
            return true;
    }
    return false;
}

static bool is_always_logged(const cli_output *self, const orr_trace *trace) {
    return self->context.options->trace || cli_trace_is_change(trace);
}

/* The first run may go on in another process, so this only spares the writer what it would surely drop. */
static bool wants_trace(void *data, size_t point, uint64_t run, const orr_trace *trace) {
    cli_output *self = data;
    if (is_always_logged(self, trace))
        return true;
    if (point != 0 || run != self->context.facts->first_run || self->offered_holdings > CLI_MAX_HOLDINGS ||
        !cli_trace_is_holding(trace))
        return false;
    self->offered_holdings++;
    return true;
}

static bool write_trace(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error) {
    cli_output *self = data;
    if (!is_always_logged(self, trace) && self->received_holdings++ >= CLI_MAX_HOLDINGS)
        return true;
    EACH_WRITER(each, self) {
        if (each->writer->add_trace)
            each->writer->add_trace(each->state, point, run, trace, self->text);
        if (self->text->len && !flush(self, each->index, source_of(self, point, run), error))
            return false;
    }
    return true;
}

/* Beginning, saving and continuing. */

static void warn_of_size(const cli_context *context) {
    const double gigabyte = 1e9, per_value = context->options->series == CLI_SERIES_CSV ? 16 : sizeof(double);
    double duration = orr_model_facts_of(context->facts->model)->duration;
    double rows = context->facts->rows * fmin(1, context->options->until / duration);
    double bytes = rows * (double)(context->facts->series_count + 2) * per_value;
    if (bytes >= gigabyte)
        cli_terminal_note(
            "the series will have up to %.3g rows and take about %.1f GB. To thin it, use "
            "--set output.every=TIME, --set 'output.signals=[NAME, ...]', --run K or --series none.",
            rows, bytes / gigabyte);
}

static bool begin_files(cli_output *self, GError **error) {
    if (self->context.options->series != CLI_SERIES_NONE)
        warn_of_size(&self->context);
    for (size_t table = 0; table < self->context.facts->record_count; table++) {
        cli_record_header(&self->context, table, self->text);
        if (!flush(self, table, no_run, error))
            return false;
    }
    EACH_WRITER(each, self) {
        if (each->writer->header && !(each->writer->header(each->state, 0, self->text, error) &&
                                      flush(self, each->index, no_run, error)))
            return false;
    }
    return true;
}

static bool update_header(cli_output *self, const open_writer *open, GError **error) {
    g_autoptr(GString) header = g_string_new(NULL);
    return open->writer->header(open->state, cli_folder_body_length(self->folder, open->index), header,
                                error) &&
           cli_folder_rewrite_header(self->folder, open->index, header, error);
}

static GVariant *give_bookmark(void *data, GError **error) {
    cli_output *self = data;
    g_auto(GVariantBuilder) states = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("amv"));
    EACH_WRITER(each, self) {
        if (each->writer->header_changes && !update_header(self, each, error))
            return NULL;
        g_variant_builder_add(&states, "mv", each->writer->save ? each->writer->save(each->state) : NULL);
    }
    GVariant *files = cli_folder_checkpoint(self->folder, error);
    return files ? g_variant_new("(ubu@*amv)", self->context.options->series, self->context.options->trace,
                                 self->received_holdings, files, &states)
                 : NULL;
}

/* Whether the folder has the earlier output of this experiment. */
static bool has_earlier_output(const cli_output *self, GVariant *bookmark) {
    if (!bookmark || !g_variant_is_of_type(bookmark, G_VARIANT_TYPE(BOOKMARK)))
        return false;
    g_autoptr(GVariant) files = NULL;
    g_variant_get(bookmark, "(ubu@*@*)", NULL, NULL, NULL, &files, NULL);
    return cli_folder_holds(self->folder, files);
}

static bool restore_writers(const cli_output *self, GVariant *states) {
    bool sound = g_variant_n_children(states) == self->writer_count;
    for (size_t i = 0; sound && i < self->writer_count; i++) {
        const open_writer *open = &self->writers[i];
        g_autoptr(GVariant) saved = NULL;
        g_variant_get_child(states, i, "mv", &saved);
        sound = !open->writer->restore || (saved && open->writer->restore(open->state, saved));
    }
    return sound;
}

static bool continue_files(cli_output *self, GVariant *bookmark, GError **error) {
    const cli_options *options = self->context.options;
    g_autoptr(GVariant) files = NULL, states = NULL;
    unsigned series = 0;
    gboolean trace = false;
    g_variant_get(bookmark, "(ubu@*@*)", &series, &trace, &self->received_holdings, &files, &states);
    if (series != options->series || trace != options->trace)
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "%s was written with --series %s and %s --trace; give the same to go on with it",
                             options->out, cli_series_formats[MIN(series, CLI_SERIES_NONE)],
                             trace ? "with" : "without");
    if (!restore_writers(self, states))
        return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                             "the snapshot's record of %s is malformed; choose another --out", options->out);
    return cli_folder_continue(self->folder, files, error);
}

static bool open_files(cli_output *self, orr_sink *sink, GError **error) {
    const cli_options *options = self->context.options;
    GVariant *bookmark = orr_experiment_bookmark(self->context.experiment);
    self->folder = cli_folder_open(options->out, self->context.facts, error);
    if (!self->folder)
        return false;
    self->context.scratch = cli_folder_scratch(self->folder);
    sink->continues = has_earlier_output(self, bookmark);
    if (sink->continues)
        return continue_files(self, bookmark, error);
    if (cli_folder_begin(self->folder, options->force, error))
        return begin_files(self, error);
    if (options->command == CLI_DO_RESUME)
        orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                      "those results do not end where %s was saved, so --force would delete them, and write "
                      "only the rows from there on",
                      options->operand);
    return false;
}

static GDateTime *start_of(const orr_model *model) {
    const char *text =
        orr_spec_text(orr_spec_get(orr_spec_get(orr_model_description(model), "output"), "start"));
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return text ? g_date_time_new_from_iso8601(text, utc) : NULL;
}

static void open_writers(cli_output *self) {
    for (size_t i = 0; i < CLI_WRITER_COUNT; i++) {
        const cli_writer *writer = cli_writers[i];
        if (!writer->series || g_str_equal(writer->series, cli_series_formats[self->context.options->series]))
            self->writers[self->writer_count++] =
                (open_writer){writer, self->context.facts->record_count + i,
                              writer->create ? writer->create(&self->context) : &self->context};
    }
}

cli_output *cli_output_new(const cli_options *options, const orr_experiment *experiment, orr_sink *sink,
                           GError **error) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    g_autoptr(cli_output) self = g_new(cli_output, 1);
    *self = (cli_output){{options, experiment, facts, start_of(facts->model)}, .text = g_string_new(NULL)};
    open_writers(self);
    sink->data = self;
    sink->rows = write_rows;
    EACH_WRITER(each, self) {
        if (each->writer->format_rows && !formats_late(self))
            sink->format_rows = format_rows;
    }
    sink->recorded_runs = options->series == CLI_SERIES_NONE ? CLI_MAX_BAND_RUNS : 0;
    sink->first_point_only = true;
    sink->records = write_records;
    sink->format_records = formats_late(self) ? NULL : format_records;
    sink->run = write_run;
    sink->format_run = format_run;
    sink->trace = write_trace;
    sink->wants_trace = wants_trace;
    sink->traced_runs = options->trace || cli_logs_changes(orr_model_description(facts->model)) ? 0 : 1;
    sink->bookmark = give_bookmark;
    return !cli_is_root_rank(options) || open_files(self, sink, error) ? g_steal_pointer(&self) : NULL;
}

bool cli_output_finish(cli_output *output, const cli_results *results, GError **error) {
    if (output->received_holdings > CLI_MAX_HOLDINGS)
        cli_terminal_note("events.csv has the first %d grants and releases; --trace logs them all",
                          CLI_MAX_HOLDINGS);
    EACH_WRITER(each, output) {
        if (each->writer->finish)
            each->writer->finish(each->state, results, output->text);
        if (!flush(output, each->index, no_run, error))
            return false;
    }
    return cli_folder_commit(output->folder, error);
}

void cli_output_free(cli_output *output) {
    EACH_WRITER(each, output) {
        if (each->writer->free)
            each->writer->free(each->state);
    }
    g_clear_pointer(&output->folder, cli_folder_free);
    g_clear_pointer(&output->context.start, g_date_time_unref);
    g_string_free(output->text, true);
    g_free(output);
}
