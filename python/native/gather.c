#include "gather.h"

#include "output.h"
#include "table.h"
#include "verdict_table.h"

#include <locale.h>
#include <math.h>
#include <orrery/limits.h>
#include <string.h>

enum { LEADING_COLUMNS = 2, RUN_COLUMNS = 4, EVENT_COLUMNS = 14 };

/* A sink has one pointer for all its callbacks, and the command's output takes that. */
static _Thread_local py_gathering *current;

py_gathering *py_gathering_new(void) {
    py_gathering self = {.fraction = NAN,
                         .words = g_ptr_array_new_with_free_func(g_free),
                         .positions = g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&self, sizeof self);
}

void py_gathering_free(py_gathering *gathering) {
    g_free(gathering->runs.values);
    g_free(gathering->series.values);
    g_free(gathering->events.values);
    for (size_t i = 0; i < gathering->record_count; i++)
        g_free(gathering->records[i].values);
    g_free(gathering->records);
    g_hash_table_unref(gathering->positions);
    g_ptr_array_unref(gathering->words);
    g_free(gathering);
}

/* NULL and "" are NaN. */
static double word_position(py_gathering *self, const char *word) {
    if (!word || !*word)
        return NAN;
    void *position = NULL;
    if (!g_hash_table_lookup_extended(self->positions, word, NULL, &position)) {
        position = GUINT_TO_POINTER(self->words->len);
        g_ptr_array_add(self->words, g_strdup(word));
        g_hash_table_insert(self->positions, self->words->pdata[self->words->len - 1], position);
    }
    return GPOINTER_TO_UINT(position);
}

/* Gives what follows the leading columns, or NULL. */
static double *add_row(py_matrix *matrix, size_t point, uint64_t run, GError **error) {
    if (matrix->rows == matrix->capacity) {
        size_t capacity = matrix->capacity + matrix->capacity / 2 + 1,
               row_bytes = matrix->width * sizeof(double);
        size_t growth = (capacity - matrix->capacity) * row_bytes;
        enum { WORTH_ASKING = 16 << 20 };
        double *grown = growth < WORTH_ASKING || orr_memory_has_room(growth)
                            ? g_try_realloc_n(matrix->values, capacity, row_bytes)
                            : NULL;
        if (!grown) {
            orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                          "there is no memory for more than %zu rows; record less, or write them to files",
                          matrix->rows);
            return NULL;
        }
        matrix->values = grown;
        matrix->capacity = capacity;
    }
    double *row = matrix->values + matrix->rows++ * matrix->width;
    row[0] = (double)point;
    row[1] = (double)run;
    return row + LEADING_COLUMNS;
}

static bool add_rows(py_matrix *matrix, const orr_rows *rows, GError **error) {
    for (size_t i = 0; i < rows->count; i++) {
        double *row = add_row(matrix, rows->point, rows->run, error);
        if (!row)
            return false;
        memcpy(row, rows->values + i * rows->width, rows->width * sizeof *row);
    }
    return true;
}

static bool take_series(void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                        G_GNUC_UNUSED size_t length, GError **error) {
    return add_rows(&((py_gathering *)data)->series, rows, error);
}

static bool take_records(void *data, size_t table, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                         G_GNUC_UNUSED size_t length, GError **error) {
    return add_rows(&((py_gathering *)data)->records[table], rows, error);
}

static bool take_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                     G_GNUC_UNUSED size_t length, GError **error) {
    py_gathering *self = data;
    double *cell = add_row(&self->runs, record->point, record->run, error);
    if (!cell)
        return false;
    *cell++ = (double)record->noise_key;
    *cell++ = word_position(self, cli_status_name(record->status));
    *cell++ = word_position(self, record->failure);
    *cell++ = record->time;
    for (size_t i = 0; i < self->facts->drawn_count; i++)
        *cell++ = record->drawn[i];
    for (size_t i = 0; i < self->facts->result_count; i++)
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            *cell++ = record->failure ? NAN : orr_figures_get(&record->figures[i], statistic);
    return true;
}

static bool wants_event(void *data, size_t point, uint64_t run, const orr_trace *trace) {
    const py_gathering *self = data;
    return self->traces_all || cli_trace_is_change(trace) ||
           (point == 0 && run == self->facts->first_run && cli_trace_is_holding(trace));
}

static bool take_event(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error) {
    py_gathering *self = data;
    const double cells[EVENT_COLUMNS] = {trace->time,
                                         word_position(self, trace->kind),
                                         word_position(self, trace->target),
                                         trace->before,
                                         trace->value,
                                         word_position(self, trace->origin),
                                         word_position(self, trace->actor),
                                         cli_trace_instance(trace),
                                         trace->unit < 0 ? NAN : (double)trace->unit,
                                         word_position(self, trace->text),
                                         word_position(self, trace->id),
                                         word_position(self, trace->label),
                                         trace->tick,
                                         trace->duration};
    return add_rows(&self->events, &(orr_rows){point, run, 1, EVENT_COLUMNS, cells}, error);
}

static void note_progress(G_GNUC_UNUSED void *data, double fraction) {
    current->fraction = fraction;
}

static orr_sink new_sink(py_gathering *self) {
    current = self;
    return (orr_sink){self, .progress = note_progress, .cancel = &self->cancel};
}

orr_experiment_status py_gather(py_gathering *gathering, orr_experiment *experiment, double until,
                                GError **error) {
    const orr_experiment_facts *facts = gathering->facts = orr_experiment_facts_of(experiment);
    gathering->runs.width =
        LEADING_COLUMNS + RUN_COLUMNS + facts->drawn_count + facts->result_count * ORR_STATISTICS;
    gathering->series.width = LEADING_COLUMNS + 1 + facts->series_count;
    gathering->events.width = LEADING_COLUMNS + EVENT_COLUMNS;
    gathering->record_count = facts->record_count;
    gathering->records = g_new0(py_matrix, facts->record_count);
    for (size_t i = 0; i < facts->record_count; i++)
        gathering->records[i].width = LEADING_COLUMNS + 1 + facts->records[i].field_count;
    orr_sink sink = new_sink(gathering);
    sink.run = gathering->wants_runs ? take_run : NULL;
    sink.rows = gathering->wants_series ? take_series : NULL;
    sink.records = gathering->wants_records ? take_records : NULL;
    sink.trace = gathering->wants_events ? take_event : NULL;
    sink.wants_trace = wants_event;
    return orr_experiment_run(experiment, until, &sink, error);
}

orr_experiment_status py_write(py_gathering *gathering, orr_experiment *experiment, double until,
                               const py_files *files, GError **error) {
    const cli_options options = {.command = CLI_DO_RUN,
                                 .operand = files->title,
                                 .out = files->folder,
                                 .assignments = files->assignments,
                                 .force = files->replaces,
                                 .trace = gathering->traces_all,
                                 .alone = true,
                                 .until = until,
                                 .checkpoint_every = INFINITY,
                                 .series = files->with_series ? CLI_SERIES_CSV : CLI_SERIES_NONE};
    orr_sink sink = new_sink(gathering);
    g_autoptr(cli_output) output = cli_output_new(&options, experiment, &sink, error);
    orr_experiment_status status =
        output ? orr_experiment_run(experiment, until, &sink, error) : ORR_EXPERIMENT_ERROR;
    if (!status)
        return status;
    g_auto(cli_results) results = cli_results_of(experiment, status, files->title);
    /* The command never sets a locale, but a Python program may have. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), outer = uselocale(plain);
    bool finished = cli_output_finish(output, &results, error);
    uselocale(outer);
    freelocale(plain);
    return finished ? status : ORR_EXPERIMENT_ERROR;
}

void py_estimates(const cli_results *results, orr_baseline baseline, double *values) {
    for (size_t result = 0; result < results->facts->result_count; result++) {
        for (size_t point = 0; point < results->facts->point_count; point++) {
            for (size_t i = 0; i < CLI_FIGURE_COLUMNS; i++) {
                cli_estimate estimate =
                    baseline == ORR_NO_BASELINE
                        ? cli_results_estimate(results, point, result, cli_shown_statistics[i])
                        : cli_results_difference(results, point, baseline, result, cli_shown_statistics[i]);
                *values++ = estimate.value;
                *values++ = estimate.margin;
            }
        }
    }
}

void py_settings(const orr_experiment *experiment, double *values) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    for (size_t point = 0; point < facts->point_count; point++)
        for (size_t swept = 0; swept < facts->swept_count; swept++)
            *values++ = orr_experiment_setting_value(experiment, point, swept);
}

void py_statuses(const orr_plant *plant, uint32_t lanes, uint8_t *statuses) {
    for (uint32_t lane = 0; lane < lanes; lane++)
        statuses[lane] = (uint8_t)orr_plant_status(plant, lane);
}

char *py_table(const cli_results *results) {
    GString *text = g_string_new(NULL);
    cli_results_write_table(text, results);
    cli_verdicts_write_table(text, results);
    return g_string_free(text, false);
}
