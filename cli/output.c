#include "output.h"

#include "csv.h"
#include "folder.h"
#include "hdf5_header.h"
#include "report/report.h"
#include "summary.h"
#include "terminal.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HOLDINGS = 200000, /* records of resources in the log, without --trace */
    RUNS_FOR_TRENDS = 256,  /* that are recorded when only the report reads their rows */
};

/* --series, --trace, the title, the holdings that were logged, the folder and the report. */
#define BOOKMARK "(ubsu" ORR_FOLDER_MARK ORR_REPORT_MARK ")"

struct orr_output {
    const orr_options *options;
    const orr_experiment *experiment;
    const orr_experiment_facts *facts;
    char **settings;  /* each point's cells in runs.csv */
    GDateTime *start; /* of time 0, or NULL */
    unsigned offered; /* holdings, counted by whichever thread has the first run */
    /* On rank 0 only. */
    unsigned holdings; /* those that came */
    char *title;
    orr_folder *folder;
    orr_report *report;
    GString *text;
};

static const orr_author no_run;

static orr_author author_of(const orr_output *self, size_t point, uint64_t run) {
    uint64_t position = orr_experiment_position(self->experiment, point, run);
    return (orr_author){1 + position, position <= orr_experiment_ended(self->experiment)};
}

static bool write_text(orr_output *self, orr_file file, orr_author author, GError **error) {
    bool done = orr_folder_write(self->folder, file, author, self->text->str, self->text->len, error);
    g_string_truncate(self->text, 0);
    return done;
}

/* Series and events end with the same optional columns. */

static void name_last_columns(const orr_output *self, GPtrArray *names, bool dated) {
    if (self->facts->swept_count)
        g_ptr_array_add(names, g_strdup("point"));
    if (self->start && dated)
        g_ptr_array_add(names, g_strdup("datetime"));
}

static void end_row(const orr_output *self, GString *text, size_t point, double time) {
    if (self->facts->swept_count)
        orr_csv_unsigned(text, point);
    if (self->start)
        orr_csv_date(text, self->start, time);
    orr_csv_end_row(text);
}

static void add_names(GPtrArray *names, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(names, g_strdup(more[i]));
}

static GPtrArray *new_names(const char *first_few) {
    g_auto(GStrv) words = g_strsplit(first_few, ",", -1);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    add_names(names, (const char *const *)words, g_strv_length(words));
    return names;
}

/* A name that an earlier column has gains underscores until no column has it. */
static GPtrArray *make_distinct(GPtrArray *names) {
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < names->len; i++)
        if (!g_hash_table_contains(owners, names->pdata[i]))
            g_hash_table_add(owners, names->pdata[i]);
    for (unsigned i = 0; i < names->len; i++) {
        for (char *owner;
             (owner = g_hash_table_lookup(owners, names->pdata[i])) && owner != names->pdata[i];) {
            g_free(names->pdata[i]);
            names->pdata[i] = g_strconcat(owner, "_", NULL);
        }
        g_hash_table_add(owners, names->pdata[i]);
    }
    return names;
}

static bool write_header(orr_output *self, orr_file file, GPtrArray *names, GError **error) {
    make_distinct(names);
    for (unsigned i = 0; i < names->len; i++)
        orr_csv_text(self->text, names->pdata[i]);
    orr_csv_end_row(self->text);
    return write_text(self, file, no_run, error);
}

/* The series. */

static void warn_of_size(const orr_output *self) {
    const double gigabyte = 1e9, per_value = self->options->series == ORR_SERIES_CSV ? 16 : sizeof(double);
    double duration = orr_model_facts_of(self->facts->model)->duration;
    double rows = self->facts->rows * fmin(1, self->options->until / duration);
    double bytes = rows * (double)(self->facts->series_count + 2) * per_value;
    if (bytes >= gigabyte)
        orr_terminal_note(
            "the series will have up to %.3g rows and take about %.1f GB. To thin it, use "
            "--set output.every=TIME, --set 'output.signals=[NAME, ...]', --run K or --series none.",
            rows, bytes / gigabyte);
}

static GPtrArray *series_names(const orr_output *self) {
    GPtrArray *names = new_names("run,time");
    add_names(names, self->facts->series, self->facts->series_count);
    name_last_columns(self, names, self->options->series == ORR_SERIES_CSV);
    return names;
}

/* For the rows that series.h5 has so far. */
static GBytes *hdf5_header(const orr_output *self, GError **error) {
    g_autoptr(GPtrArray) names = make_distinct(series_names(self));
    uint64_t rows =
        orr_folder_body_length(self->folder, ORR_FILE_SERIES_HDF5) / (names->len * sizeof(double));
    return ORR_HAVE_HDF5 ? orr_hdf5_header(names, rows, orr_folder_scratch(self->folder), error) : NULL;
}

static bool begin_series(orr_output *self, GError **error) {
    if (self->options->series == ORR_SERIES_NONE)
        return true;
    warn_of_size(self);
    if (self->options->series == ORR_SERIES_CSV) {
        g_autoptr(GPtrArray) names = series_names(self);
        return write_header(self, ORR_FILE_SERIES_CSV, names, error);
    }
    g_autoptr(GBytes) header = hdf5_header(self, error);
    return header && orr_folder_write(self->folder, ORR_FILE_SERIES_HDF5, no_run,
                                      g_bytes_get_data(header, NULL), g_bytes_get_size(header), error);
}

static void pack_rows(const orr_output *self, const orr_rows *rows, GString *bytes) {
    size_t width = 1 + rows->width + (self->facts->swept_count > 0);
    double *row = (double *)g_string_set_size(bytes, rows->count * width * sizeof *row)->str;
    for (size_t i = 0; i < rows->count; i++, row += width) {
        row[0] = (double)rows->run;
        memcpy(row + 1, rows->values + i * rows->width, rows->width * sizeof *row);
        if (self->facts->swept_count)
            row[1 + rows->width] = (double)rows->point;
    }
}

static void format_rows(void *data, const orr_rows *rows, GString *text) {
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->values + i * rows->width;
        orr_csv_unsigned(text, rows->run);
        orr_csv_numbers(text, row, rows->width);
        end_row(data, text, rows->point, row[0]);
    }
}

/* Each run's thread formats its rows. A lone run has enough to do, so the thread that writes takes over. */
static bool formats_late(const orr_output *self) {
    return self->facts->most_runs * self->facts->point_count == 1;
}

static bool write_rows(void *data, const orr_rows *rows, const char *text, size_t length, GError **error) {
    orr_output *self = data;
    orr_report_add_rows(self->report, rows);
    orr_author author = author_of(self, rows->point, rows->run);
    if (self->options->series == ORR_SERIES_NONE)
        return true;
    if (self->options->series == ORR_SERIES_HDF5) {
        pack_rows(self, rows, self->text);
        return write_text(self, ORR_FILE_SERIES_HDF5, author, error);
    }
    if (!formats_late(self))
        return orr_folder_write(self->folder, ORR_FILE_SERIES_CSV, author, text, length, error);
    format_rows(self, rows, self->text);
    return write_text(self, ORR_FILE_SERIES_CSV, author, error);
}

/* The runs. */

static bool begin_runs(orr_output *self, GError **error) {
    const orr_experiment_facts *facts = self->facts;
    g_autoptr(GPtrArray) names = new_names("run,point,noise_key,status,time");
    add_names(names, facts->swept, facts->swept_count);
    add_names(names, facts->drawn, facts->drawn_count);
    for (size_t i = 0; i < facts->result_count; i++)
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            g_ptr_array_add(names, g_strjoin(".", facts->results[i], orr_statistic_name(statistic), NULL));
    g_ptr_array_add(names, g_strdup("failure"));
    return write_header(self, ORR_FILE_RUNS, names, error);
}

static char **format_settings(const orr_experiment *experiment) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    char **settings = g_new0(char *, facts->point_count + 1);
    for (size_t point = 0; point < facts->point_count; point++) {
        GString *text = g_string_new(NULL);
        for (size_t i = 0; i < facts->swept_count; i++) {
            const char *setting = orr_experiment_setting(experiment, point, i);
            double value = orr_setting_value(setting);
            if (isnan(value))
                orr_csv_text(text, setting);
            else
                orr_csv_number(text, value);
        }
        settings[point] = g_string_free(text, false);
    }
    return settings;
}

static void format_run(void *data, const orr_run_record *record, GString *text) {
    const orr_output *self = data;
    orr_csv_unsigned(text, record->run);
    orr_csv_unsigned(text, record->point);
    orr_csv_unsigned(text, record->noise_key);
    orr_csv_text(text, orr_status_name(record->status));
    orr_csv_number(text, record->time);
    g_string_append(text, self->settings[record->point]);
    orr_csv_numbers(text, record->drawn, self->facts->drawn_count);
    for (size_t i = 0; i < self->facts->result_count; i++)
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            orr_csv_number(text, record->failure ? NAN : orr_figures_get(&record->figures[i], statistic));
    orr_csv_text(text, record->failure);
    orr_csv_end_row(text);
}

/* A paused run that is saved gets another line when it goes on. */
static bool write_run(void *data, const orr_run_record *record, const char *text, size_t length,
                      GError **error) {
    const orr_output *self = data;
    orr_author author = author_of(self, record->point, record->run);
    author.provisional = record->status == ORR_RUN_PAUSED && self->options->snapshot;
    return orr_folder_write(self->folder, ORR_FILE_RUNS, author, text, length, error);
}

/* The events. */

static bool begin_events(orr_output *self, GError **error) {
    g_autoptr(GPtrArray) names = new_names("run,time,kind,target,old,new,origin,process,instance,unit,text");
    name_last_columns(self, names, true);
    return write_header(self, ORR_FILE_EVENTS, names, error);
}

/* Whether anything in a description logs changes, without which only the first run need be traced. */
static bool logs_changes(const orr_spec *spec) {
    static const char *const keys[] = {"interventions", "operators", "origin", "log", NULL};
    ORR_SPEC_EACH(child, spec) {
        if ((orr_spec_key(child) && g_strv_contains(keys, orr_spec_key(child))) || logs_changes(child))
            return true;
    }
    return false;
}

static bool is_always_logged(const orr_output *self, const orr_trace *trace) {
    return self->options->trace || orr_trace_is_change(trace);
}

/* The first run may go on in another process, so this only spares the writer what it would surely drop. */
static bool wants_trace(void *data, size_t point, uint64_t run, const orr_trace *trace) {
    orr_output *self = data;
    if (is_always_logged(self, trace))
        return true;
    if (point != 0 || run != self->facts->first_run || self->offered > MOST_HOLDINGS ||
        !orr_trace_is_holding(trace))
        return false;
    self->offered++;
    return true;
}

static bool write_trace(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error) {
    orr_output *self = data;
    if (!is_always_logged(self, trace) && self->holdings++ >= MOST_HOLDINGS)
        return true;
    if (point == 0 && run == self->facts->first_run)
        orr_report_add_trace(self->report, trace);
    orr_csv_unsigned(self->text, run);
    orr_csv_number(self->text, trace->time);
    orr_csv_text(self->text, trace->kind);
    orr_csv_text(self->text, trace->target);
    orr_csv_numbers(self->text, (double[]){trace->before, trace->value}, 2);
    orr_csv_text(self->text, trace->origin);
    orr_csv_text(self->text, trace->actor);
    orr_csv_numbers(self->text,
                    (double[]){orr_trace_instance(trace), trace->unit < 0 ? NAN : (double)trace->unit}, 2);
    orr_csv_text(self->text, trace->text);
    end_row(self, self->text, point, trace->time);
    return write_text(self, ORR_FILE_EVENTS, author_of(self, point, run), error);
}

/* The whole. */

static GDateTime *start_of(const orr_model *model) {
    const char *text =
        orr_spec_text(orr_spec_get(orr_spec_get(orr_model_description(model), "output"), "start"));
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return text ? g_date_time_new_from_iso8601(text, utc) : NULL;
}

static GVariant *give_bookmark(void *data, GError **error) {
    const orr_output *self = data;
    if (self->options->series == ORR_SERIES_HDF5) {
        g_autoptr(GBytes) header = hdf5_header(self, error);
        if (!header || !orr_folder_amend(self->folder, ORR_FILE_SERIES_HDF5, header, error))
            return NULL;
    }
    GVariant *files = orr_folder_mark(self->folder, error);
    return files ? g_variant_new("(ubsu@*@*)", self->options->series, self->options->trace, self->title,
                                 self->holdings, files, orr_report_mark(self->report))
                 : NULL;
}

/* Whether the folder has the earlier output of this experiment. */
static bool has_earlier_output(const orr_output *self, GVariant *bookmark) {
    if (!bookmark || !g_variant_is_of_type(bookmark, G_VARIANT_TYPE(BOOKMARK)))
        return false;
    g_autoptr(GVariant) files = NULL;
    g_variant_get(bookmark, "(ubsu@*@*)", NULL, NULL, NULL, NULL, &files, NULL);
    return orr_folder_holds(self->folder, files);
}

static bool continue_files(orr_output *self, GVariant *bookmark, GError **error) {
    g_autoptr(GVariant) files = NULL, report = NULL;
    unsigned series = 0;
    gboolean trace = false;
    g_free(self->title);
    g_variant_get(bookmark, "(ubsu@*@*)", &series, &trace, &self->title, &self->holdings, &files, &report);
    if (series != self->options->series || trace != self->options->trace)
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "%s was written with --series %s and %s --trace; give the same to go on with it",
                             self->options->out, orr_series_formats[MIN(series, ORR_SERIES_NONE)],
                             trace ? "with" : "without");
    if (!orr_report_restore(self->report, report))
        return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                             "the snapshot's record of %s is malformed; choose another --out",
                             self->options->out);
    return orr_folder_continue(self->folder, files, error);
}

static bool open_files(orr_output *self, orr_sink *sink, GError **error) {
    GVariant *bookmark = orr_experiment_bookmark(self->experiment);
    self->folder = orr_folder_open(self->options->out, error);
    if (!self->folder)
        return false;
    sink->continues = has_earlier_output(self, bookmark);
    if (sink->continues)
        return continue_files(self, bookmark, error);
    if (orr_folder_begin(self->folder, self->options->force, error))
        return begin_series(self, error) && begin_runs(self, error) && begin_events(self, error);
    if (self->options->command == ORR_DO_RESUME)
        orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                      "those results do not end where %s was saved, so --force would delete them, and write "
                      "only the rows from there on",
                      self->options->subject);
    return false;
}

orr_output *orr_output_new(const orr_options *options, const orr_experiment *experiment, orr_sink *sink,
                           GError **error) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    g_autoptr(orr_output) self = g_new(orr_output, 1);
    *self = (orr_output){options,
                         experiment,
                         facts,
                         format_settings(experiment),
                         start_of(facts->model),
                         .text = g_string_new(NULL),
                         .title = g_filename_display_basename(options->subject),
                         .report = orr_report_new(experiment)};
    sink->data = self;
    sink->rows = write_rows;
    sink->format_rows = options->series == ORR_SERIES_CSV && !formats_late(self) ? format_rows : NULL;
    sink->recorded_runs = options->series == ORR_SERIES_NONE ? RUNS_FOR_TRENDS : 0;
    sink->run = write_run;
    sink->format_run = format_run;
    sink->trace = write_trace;
    sink->wants_trace = wants_trace;
    sink->traced_runs = options->trace || logs_changes(orr_model_description(facts->model)) ? 0 : 1;
    sink->bookmark = give_bookmark;
    return !orr_options_lead(options) || open_files(self, sink, error) ? g_steal_pointer(&self) : NULL;
}

bool orr_output_finish(orr_output *output, const orr_results *results, GError **error) {
    if (output->holdings > MOST_HOLDINGS)
        orr_terminal_note("events.csv has the first %d grants and releases; --trace logs them all",
                          MOST_HOLDINGS);
    orr_truth_write(output->text, output->facts->model);
    if (!write_text(output, ORR_FILE_TRUTH, no_run, error))
        return false;
    orr_results titled = *results;
    titled.title = output->title;
    orr_report_write(output->text, output->report, &titled);
    if (!write_text(output, ORR_FILE_REPORT, no_run, error))
        return false;
    orr_summary_write(output->text, results);
    return write_text(output, ORR_FILE_SUMMARY, no_run, error) && orr_folder_commit(output->folder, error);
}

void orr_output_free(orr_output *output) {
    g_free(output->title);
    g_clear_pointer(&output->folder, orr_folder_free);
    g_clear_pointer(&output->start, g_date_time_unref);
    g_strfreev(output->settings);
    orr_report_free(output->report);
    g_string_free(output->text, true);
    g_free(output);
}
