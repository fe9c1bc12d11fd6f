#include "output.h"

#include "csv.h"
#include "folder.h"
#include "hdf5_series.h"
#include "report/report.h"
#include "summary.h"
#include "terminal.h"

#include <math.h>
#include <string.h>

enum {
    MOST_HOLDINGS = 200000, /* records of resources in the log, without --trace */
    RUNS_FOR_TRENDS = 256,  /* that are recorded when only the report reads their rows */
};

struct orr_output {
    const orr_options *options;
    const orr_experiment_facts *facts;
    char **settings;  /* each point's cells in runs.csv */
    GDateTime *start; /* of time 0, or NULL */
    int holdings;     /* counted by whichever thread has the first run */
    /* On rank 0 only. */
    orr_folder *folder;
    orr_hdf5_series *hdf5;
    orr_report *report;
    GString *text;
};

static bool write_text(orr_output *self, orr_file file, GError **error) {
    bool done = orr_folder_write(self->folder, file, self->text->str, self->text->len, error);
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
    return write_text(self, file, error);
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

static bool begin_series(orr_output *self, GError **error) {
    if (self->options->series == ORR_SERIES_NONE)
        return true;
    warn_of_size(self);
    g_autoptr(GPtrArray) names = new_names("run,time");
    add_names(names, self->facts->series, self->facts->series_count);
    name_last_columns(self, names, self->options->series == ORR_SERIES_CSV);
    if (ORR_HAVE_HDF5 && self->options->series == ORR_SERIES_HDF5) {
        const char *path = orr_folder_reserve(self->folder, ORR_FILE_SERIES_HDF5, error);
        return path && (self->hdf5 = orr_hdf5_series_new(path, make_distinct(names), error));
    }
    return write_header(self, ORR_FILE_SERIES_CSV, names, error);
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
    for (size_t i = 0; ORR_HAVE_HDF5 && self->hdf5 && i < rows->count; i++) {
        double *row = orr_hdf5_series_add(self->hdf5, error);
        if (!row)
            return false;
        row[0] = (double)rows->run;
        memcpy(row + 1, rows->values + i * rows->width, rows->width * sizeof *row);
        if (self->facts->swept_count)
            row[1 + rows->width] = (double)rows->point;
    }
    if (self->options->series != ORR_SERIES_CSV)
        return true;
    if (!formats_late(self))
        return orr_folder_write(self->folder, ORR_FILE_SERIES_CSV, text, length, error);
    format_rows(self, rows, self->text);
    return write_text(self, ORR_FILE_SERIES_CSV, error);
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

static bool write_run(void *data, G_GNUC_UNUSED const orr_run_record *record, const char *text, size_t length,
                      GError **error) {
    return orr_folder_write(((orr_output *)data)->folder, ORR_FILE_RUNS, text, length, error);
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

static bool wants_trace(void *data, size_t point, uint64_t run, const orr_trace *trace) {
    orr_output *self = data;
    if (self->options->trace || orr_trace_is_change(trace))
        return true;
    if (point != 0 || run != self->facts->first_run || self->holdings > MOST_HOLDINGS ||
        !orr_trace_is_holding(trace))
        return false;
    return self->holdings++ < MOST_HOLDINGS;
}

static bool write_trace(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error) {
    orr_output *self = data;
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
    return write_text(self, ORR_FILE_EVENTS, error);
}

/* The whole. */

static GDateTime *start_of(const orr_model *model) {
    const char *text =
        orr_spec_text(orr_spec_get(orr_spec_get(orr_model_description(model), "output"), "start"));
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    return text ? g_date_time_new_from_iso8601(text, utc) : NULL;
}

orr_output *orr_output_new(const orr_options *options, const orr_experiment *experiment, orr_sink *sink,
                           GError **error) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    g_autoptr(orr_output) self = g_new(orr_output, 1);
    *self = (orr_output){options,
                         facts,
                         format_settings(experiment),
                         start_of(facts->model),
                         .text = g_string_new(NULL),
                         .report = orr_report_new(facts)};
    sink->data = self;
    sink->rows = write_rows;
    sink->format_rows = options->series == ORR_SERIES_CSV && !formats_late(self) ? format_rows : NULL;
    sink->recorded_runs = options->series == ORR_SERIES_NONE ? RUNS_FOR_TRENDS : 0;
    sink->run = write_run;
    sink->format_run = format_run;
    sink->trace = write_trace;
    sink->wants_trace = wants_trace;
    sink->traced_runs = options->trace || logs_changes(orr_model_description(facts->model)) ? 0 : 1;
    bool ready = !orr_options_lead(options) ||
                 ((self->folder = orr_folder_open(options->out, options->force, error)) &&
                  begin_series(self, error) && begin_runs(self, error) && begin_events(self, error));
    return ready ? g_steal_pointer(&self) : NULL;
}

bool orr_output_finish(orr_output *output, const orr_results *results, GError **error) {
    if (output->holdings > MOST_HOLDINGS)
        orr_terminal_note("events.csv has the first %d grants and releases; --trace logs them all",
                          MOST_HOLDINGS);
    if (ORR_HAVE_HDF5 && output->hdf5 && !orr_hdf5_series_close(g_steal_pointer(&output->hdf5), error))
        return false;
    orr_truth_write(output->text, output->facts->model);
    if (!write_text(output, ORR_FILE_TRUTH, error))
        return false;
    orr_report_write(output->text, output->report, results);
    if (!write_text(output, ORR_FILE_REPORT, error))
        return false;
    orr_summary_write(output->text, results);
    return write_text(output, ORR_FILE_SUMMARY, error) && orr_folder_commit(output->folder, error);
}

void orr_output_free(orr_output *output) {
    if (ORR_HAVE_HDF5 && output->hdf5)
        orr_hdf5_series_close(output->hdf5, NULL);
    g_clear_pointer(&output->folder, orr_folder_free);
    g_clear_pointer(&output->start, g_date_time_unref);
    g_strfreev(output->settings);
    orr_report_free(output->report);
    g_string_free(output->text, true);
    g_free(output);
}
