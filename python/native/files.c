#include "files.h"

#include "output.h"

#include <locale.h>
#include <math.h>
#include <string.h>

/* Gives gathered tables to a sink, as their experiment would. */
typedef struct {
    const orr_sink *sink;
    const py_gathering *const *tables;
    orr_run_record run;
    GString *text;
    size_t next_row, next_event, *next_records;
} player;

/* Gives the row at `*next` and moves on, or NULL if that is not of the present run. */
static const double *take_row(const player *self, const py_matrix *matrix, size_t *next) {
    const double *row = *next < matrix->rows ? matrix->values + *next * matrix->width : NULL;
    if (!row || row[0] != (double)self->run.point || row[1] != (double)self->run.run)
        return NULL;
    ++*next;
    return row;
}

/* `record` is the number of a record, or SIZE_MAX for the series. */
static bool play_rows(const player *self, const py_matrix *matrix, size_t *next, size_t record,
                      GError **error) {
    const orr_sink *sink = self->sink;
    GString *text = self->text;
    bool good = true;
    for (const double *row; good && (row = take_row(self, matrix, next)); g_string_truncate(text, 0)) {
        orr_rows rows = {self->run.point, self->run.run, 1, matrix->width - PY_LEADING_COLUMNS,
                         row + PY_LEADING_COLUMNS};
        if (record == SIZE_MAX && sink->format_rows)
            sink->format_rows(sink->data, &rows, text);
        if (record != SIZE_MAX && sink->format_records)
            sink->format_records(sink->data, record, &rows, text);
        good = record == SIZE_MAX ? sink->rows(sink->data, &rows, text->str, text->len, error)
                                  : sink->records(sink->data, record, &rows, text->str, text->len, error);
    }
    return good;
}

static bool play_run(player *self, GError **error) {
    const orr_sink *sink = self->sink;
    const py_gathering *events = self->tables[PY_EVENTS], *records = self->tables[PY_RECORDS];
    bool good = play_rows(self, &self->tables[PY_SERIES]->series, &self->next_row, SIZE_MAX, error);
    for (size_t i = 0; good && records && i < records->record_count; i++)
        good = play_rows(self, &records->records[i], &self->next_records[i], i, error);
    for (const double *row; good && (row = take_row(self, &events->events, &self->next_event));) {
        orr_trace trace = py_gathered_event(events, row);
        good = sink->trace(sink->data, self->run.point, self->run.run, &trace, error);
    }
    sink->format_run(sink->data, &self->run, self->text);
    good = good && sink->run(sink->data, &self->run, self->text->str, self->text->len, error);
    g_string_truncate(self->text, 0);
    return good;
}

static orr_experiment_status play(py_gathering *control, const py_files *files, const orr_sink *sink,
                                  GError **error) {
    const py_gathering *runs = files->tables[PY_RUNS];
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree size_t *next_records = g_new0(size_t, runs->record_count);
    player self = {sink, files->tables, .text = text, .next_records = next_records};
    for (size_t i = 0; i < runs->runs.rows; i++) {
        control->fraction = (double)i / (double)runs->runs.rows;
        self.run = py_gathered_run(runs, runs->runs.values + i * runs->runs.width);
        if (control->cancel || !play_run(&self, error))
            return ORR_EXPERIMENT_ERROR;
    }
    GVariant *bookmark = sink->bookmark(sink->data, error);
    if (!bookmark)
        return ORR_EXPERIMENT_ERROR;
    g_variant_unref(g_variant_take_ref(bookmark));
    return files->status;
}

bool py_write(py_gathering *control, orr_experiment *experiment, double until, const py_files *files,
              GError **error) {
    const cli_options options = {.command = CLI_DO_RUN,
                                 .operand = files->title,
                                 .out = files->folder,
                                 .assignments = files->assignments,
                                 .force = files->replaces,
                                 .trace = control->traces_all,
                                 .alone = true,
                                 .until = until,
                                 .checkpoint_every = INFINITY,
                                 .series = files->with_series ? CLI_SERIES_CSV : CLI_SERIES_NONE};
    orr_sink sink = {0};
    g_autoptr(cli_output) output = cli_output_new(&options, experiment, &sink, error);
    if (!output)
        return false;
    orr_experiment_status status = files->tables[PY_RUNS] ? play(control, files, &sink, error)
                                                          : py_run(control, experiment, until, sink, error);
    if (!status)
        return false;
    g_auto(cli_results) results = cli_results_of(experiment, status, files->title);
    /* The command never sets a locale, but a Python program may have. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), outer = uselocale(plain);
    bool finished = cli_output_finish(output, &results, error);
    uselocale(outer);
    freelocale(plain);
    return finished;
}
