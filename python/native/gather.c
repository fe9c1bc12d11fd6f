#include "gather.h"

#include "formats/timeline.h"
#include "formats/writer.h"
#include "output.h"

#include <math.h>
#include <orrery/limits.h>
#include <string.h>

#define COLUMNS(type) (sizeof(type) / sizeof(double))

enum { TIMELINE_COLUMNS = 6 };

/* A table that is not needed may have this many values, and may take this long, and this share of the time.
 */
enum { MOST_UNNEEDED_VALUES = 1 << 25, FREE_NANOSECONDS = 3000000 };
static const double time_shares[PY_TABLES] = {[PY_SERIES] = 0.03, [PY_EVENTS] = 0.01};
/* About what it costs to stop for a row, to record a value, to trace a line, and to keep that. */
enum { ROW_NANOSECONDS = 60, VALUE_NANOSECONDS = 15, TRACED_NANOSECONDS = 40, KEPT_NANOSECONDS = 400 };

/* A sink has one pointer for all its callbacks, and the command's output takes that. */
static _Thread_local py_gathering *current;

py_gathering *py_gathering_new(void) {
    py_gathering self = {.fraction = NAN,
                         .words = g_ptr_array_new_with_free_func(g_free),
                         .positions = g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&self, sizeof self);
}

static void empty(py_matrix *matrix) {
    g_clear_pointer(&matrix->values, g_free);
    matrix->rows = matrix->capacity = 0;
}

static void empty_table(py_gathering *self, py_table table) {
    for (size_t i = 0; table == PY_RECORDS && i < self->record_count; i++)
        empty(&self->records[i]);
    if (table == PY_EVENTS)
        empty(&self->timeline);
    if (table != PY_RECORDS)
        empty(table == PY_RUNS ? &self->runs : table == PY_SERIES ? &self->series : &self->events);
}

void py_gathering_free(py_gathering *gathering) {
    for (py_table table = 0; table < PY_TABLES; table++)
        empty_table(gathering, table);
    g_free(gathering->records);
    orr_activities_free(gathering->activities);
    g_hash_table_unref(gathering->positions);
    g_ptr_array_unref(gathering->words);
    g_free(gathering);
}

/* Giving up. */

/* Gives whether the table is lacking now. */
static bool give_up_if(py_gathering *self, py_table table, bool is_too_much) {
    if (is_too_much && !self->needs[table])
        g_atomic_int_set(&self->lacks[table], true);
    return g_atomic_int_get(&self->lacks[table]);
}

/* On any thread. */
static void charge(py_gathering *self, py_table table, uint64_t nanoseconds) {
    uint64_t spent = __atomic_add_fetch(&self->nanoseconds[table], nanoseconds, __ATOMIC_RELAXED);
    if (spent > FREE_NANOSECONDS) {
        double elapsed = 1e3 * (double)(g_get_monotonic_time() - self->began);
        give_up_if(self, table, (double)(spent - FREE_NANOSECONDS) > time_shares[table] * elapsed);
    }
}

static void charge_rows(void *data, const orr_rows *rows, G_GNUC_UNUSED GString *text) {
    charge(data, PY_SERIES, rows->count * (ROW_NANOSECONDS + rows->width * VALUE_NANOSECONDS));
}

static bool wants_event(void *data, size_t point, uint64_t run, const orr_trace *trace) {
    enum { CHARGED_AT = 1 << 14 }; /* Threads would contend if each line were charged at once. */
    static _Thread_local uint64_t owed;
    py_gathering *self = data;
    bool wanted = self->traces_all || cli_trace_is_change(trace) ||
                  (point == 0 && run == self->facts->first_run &&
                   g_atomic_int_get(&self->holdings) < CLI_MAX_HOLDINGS && cli_trace_is_holding(trace));
    owed += wanted ? KEPT_NANOSECONDS : TRACED_NANOSECONDS;
    if (owed >= CHARGED_AT) {
        charge(self, PY_EVENTS, owed);
        owed = 0;
    }
    return wanted;
}

/* Matrices. */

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

static const char *word_at(const py_gathering *self, double position) {
    return isnan(position) ? "" : self->words->pdata[(size_t)position];
}

static bool reserve(py_matrix *matrix, size_t rows) {
    enum { WORTH_ASKING = 16 << 20 };
    if (rows <= matrix->capacity)
        return true;
    size_t capacity = rows + matrix->capacity / 2, row_bytes = matrix->width * sizeof(double);
    size_t growth = (capacity - matrix->capacity) * row_bytes;
    double *grown = growth < WORTH_ASKING || orr_memory_has_room(growth)
                        ? g_try_realloc_n(matrix->values, capacity, row_bytes)
                        : NULL;
    if (grown)
        *matrix = (py_matrix){grown, matrix->rows, matrix->width, capacity};
    return grown;
}

/* A row that is narrower than the matrix leaves the rest to the caller. A lacking table takes nothing. */
static bool add_rows(py_gathering *self, py_table table, py_matrix *matrix, const orr_rows *rows,
                     GError **error) {
    size_t total = matrix->rows + rows->count;
    if (give_up_if(self, table, total * matrix->width > MOST_UNNEEDED_VALUES))
        return true;
    if (!reserve(matrix, total))
        return give_up_if(self, table, true) ||
               orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                             "there is no memory for more than %zu rows; record less, or write them to files",
                             matrix->rows);
    for (size_t i = 0; i < rows->count; i++) {
        double *row = matrix->values + matrix->rows++ * matrix->width;
        row[0] = (double)rows->point;
        row[1] = (double)rows->run;
        memcpy(row + PY_LEADING_COLUMNS, rows->values + i * rows->width, rows->width * sizeof *row);
    }
    return true;
}

static bool take_series(void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                        G_GNUC_UNUSED size_t length, GError **error) {
    return add_rows(data, PY_SERIES, &((py_gathering *)data)->series, rows, error);
}

static bool take_records(void *data, size_t table, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                         G_GNUC_UNUSED size_t length, GError **error) {
    return add_rows(data, PY_RECORDS, &((py_gathering *)data)->records[table], rows, error);
}

/* Events, and the timeline. */

static orr_activities *activities_of(py_gathering *self) {
    return self->activities = self->activities ?: orr_activities_new(self->facts->model, 0);
}

static bool take_event(void *data, size_t point, uint64_t run, const orr_trace *trace, GError **error) {
    py_gathering *self = data;
    if (!self->traces_all && !cli_trace_is_change(trace) &&
        g_atomic_int_add(&self->holdings, 1) >= CLI_MAX_HOLDINGS)
        return true;
    self->cancel |= self->for_events && !self->logs_changes && self->holdings == CLI_MAX_HOLDINGS;
    if (orr_trace_is_activity(trace))
        orr_activities_add(activities_of(self), trace);
    const py_event_columns cells = {trace->time,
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
                                    trace->duration,
                                    trace->process};
    return add_rows(self, PY_EVENTS, &self->events, &(orr_rows){point, run, 1, COLUMNS(cells), &cells.time},
                    error);
}

orr_trace py_gathered_event(const py_gathering *gathering, const double *row) {
    py_event_columns cells;
    memcpy(&cells, row + PY_LEADING_COLUMNS, sizeof cells);
    return (orr_trace){.time = cells.time,
                       .kind = word_at(gathering, cells.kind),
                       .actor = word_at(gathering, cells.actor),
                       .process = cells.process,
                       .target = word_at(gathering, cells.target),
                       .value = cells.value,
                       .unit = isnan(cells.unit) ? -1 : (int)cells.unit,
                       .text = word_at(gathering, cells.text),
                       .before = cells.before,
                       .origin = word_at(gathering, cells.origin),
                       .id = word_at(gathering, cells.id),
                       .label = word_at(gathering, cells.label),
                       .tick = cells.tick,
                       .duration = cells.duration};
}

static bool end_timeline(py_gathering *self, const orr_run_record *record, GError **error) {
    if (!self->activities && !self->has_regimes)
        return true;
    size_t count = 0;
    const orr_activity *rows = cli_timeline_of(activities_of(self), self->experiment, record, &count);
    g_autoptr(orr_activities) ended = g_steal_pointer(&self->activities);
    for (const orr_activity *row = rows; ended && row < rows + count; row++) {
        const double cells[TIMELINE_COLUMNS] = {row->start,
                                                row->end,
                                                word_position(self, row->kind),
                                                word_position(self, row->name),
                                                word_position(self, row->targets),
                                                word_position(self, row->id)};
        if (!add_rows(self, PY_EVENTS, &self->timeline,
                      &(orr_rows){record->point, record->run, 1, TIMELINE_COLUMNS, cells}, error))
            return false;
    }
    return true;
}

/* Runs. */

static bool has_all_that_is_wanted(const py_gathering *self, const orr_run_record *record) {
    uint64_t runs = record->run - self->facts->first_run + 1;
    return self->for_report ? runs == MIN(CLI_MAX_BAND_RUNS, self->facts->most_runs)
                            : self->for_events && !self->logs_changes;
}

static bool take_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                     G_GNUC_UNUSED size_t length, GError **error) {
    py_gathering *self = data;
    const orr_experiment_facts *facts = self->facts;
    if (has_all_that_is_wanted(self, record))
        self->cancel = true;
    if (!self->lacks[PY_EVENTS] && !end_timeline(self, record, error))
        return false;
    if (self->lacks[PY_RUNS])
        return true;
    if (!add_rows(self, PY_RUNS, &self->runs, &(orr_rows){record->point, record->run, 1, 0, &record->time},
                  error))
        return false;
    if (self->lacks[PY_RUNS])
        return true;
    py_run_columns cells = {record->noise_key, record->status, word_position(self, record->failure),
                            record->time};
    double *cell = self->runs.values + (self->runs.rows - 1) * self->runs.width + PY_LEADING_COLUMNS;
    cell = mempcpy(cell, &cells, sizeof cells);
    for (size_t i = 0; i < facts->drawn_count; i++)
        *cell++ = record->drawn[i];
    for (size_t i = 0; i < facts->result_count; i++)
        cell = mempcpy(cell, &record->figures[i], sizeof(orr_figures));
    return true;
}

orr_run_record py_gathered_run(const py_gathering *gathering, const double *row) {
    py_run_columns cells;
    memcpy(&cells, row + PY_LEADING_COLUMNS, sizeof cells);
    const double *drawn = row + PY_LEADING_COLUMNS + COLUMNS(cells);
    return (orr_run_record){.point = (size_t)row[0],
                            .run = (uint64_t)row[1],
                            .noise_key = cells.noise_key,
                            .status = (orr_run_status)cells.status,
                            .time = cells.time,
                            .drawn = drawn,
                            .figures = (const orr_figures *)(drawn + gathering->facts->drawn_count),
                            .failure = isnan(cells.failure) ? NULL : word_at(gathering, cells.failure)};
}

/* The experiment. */

static void note_progress(G_GNUC_UNUSED void *data, double fraction) {
    current->fraction = fraction;
}

static void add_to_checksum(py_gathering *self, const orr_run_record *record) {
    const uint64_t prime = 0x100000001b3; /* FNV's */
    for (size_t i = 0; i < self->facts->result_count; i++) {
        double sum =
            record->figures[i].final + (isnan(record->figures[i].mean) ? 0 : record->figures[i].mean);
        uint64_t bits = 0;
        if (!isnan(sum))
            memcpy(&bits, &sum, sizeof bits);
        self->checksums.all = (self->checksums.all ^ bits) * prime;
    }
    if (record->point == 0 && record->run == self->facts->first_run)
        self->checksums.first = self->checksums.all;
}

static bool note_run(void *data, const orr_run_record *record, const char *text, size_t length,
                     GError **error) {
    add_to_checksum(current, record);
    return current->sink->run(data, record, text, length, error);
}

orr_experiment_status py_run(py_gathering *gathering, orr_experiment *experiment, double until, orr_sink sink,
                             GError **error) {
    const orr_sink given = sink;
    current = gathering;
    gathering->facts = orr_experiment_facts_of(experiment);
    gathering->sink = &given;
    sink.run = note_run;
    sink.progress = note_progress;
    sink.cancel = &gathering->cancel;
    orr_experiment_status status = orr_experiment_run(experiment, until, &sink, error);
    gathering->sink = NULL;
    const py_checksums *expected = &gathering->expected, *found = &gathering->checksums;
    bool is_whole = !gathering->cancel;
    if (!status || !gathering->is_repeat ||
        (is_whole ? found->all == expected->all : !found->first || found->first == expected->first))
        return status;
    orr_error_add(
        error, ORR_ERROR_RUN, ORR_NOWHERE,
        "the experiment had to be run again, and gave other results, as it does if the snapshot that it "
        "starts from has changed; name the tables that you want in `keep`");
    return ORR_EXPERIMENT_ERROR;
}

/* A table that is sure to be too large is not begun. */
static void prepare(py_gathering *self, const orr_experiment *experiment, double until) {
    const orr_experiment_facts *facts = self->facts = orr_experiment_facts_of(experiment);
    self->experiment = experiment;
    self->has_regimes = cli_has_regimes(facts);
    self->logs_changes = self->traces_all || cli_logs_changes(orr_model_description(facts->model));
    self->runs.width = PY_LEADING_COLUMNS + COLUMNS(py_run_columns) + facts->drawn_count +
                       facts->result_count * COLUMNS(orr_figures);
    self->series.width = PY_LEADING_COLUMNS + 1 + facts->series_count;
    self->events.width = PY_LEADING_COLUMNS + COLUMNS(py_event_columns);
    self->timeline.width = PY_LEADING_COLUMNS + TIMELINE_COLUMNS;
    self->record_count = facts->record_count;
    self->records = g_new0(py_matrix, facts->record_count);
    for (size_t i = 0; i < facts->record_count; i++)
        self->records[i].width = PY_LEADING_COLUMNS + 1 + facts->records[i].field_count;
    double rows = facts->rows * fmin(1, until / orr_model_facts_of(facts->model)->duration);
    give_up_if(self, PY_SERIES, rows * (double)self->series.width > MOST_UNNEEDED_VALUES);
    give_up_if(self, PY_RUNS, facts->runs * facts->point_count * self->runs.width > MOST_UNNEEDED_VALUES);
    self->began = g_get_monotonic_time();
}

orr_experiment_status py_gather(py_gathering *gathering, orr_experiment *experiment, double until,
                                GError **error) {
    prepare(gathering, experiment, until);
    orr_sink sink = {gathering};
    sink.run = take_run;
    sink.rows = gathering->lacks[PY_SERIES] ? NULL : take_series;
    sink.format_rows = charge_rows;
    sink.enough_rows = &gathering->lacks[PY_SERIES];
    sink.records = gathering->lacks[PY_RECORDS] ? NULL : take_records;
    sink.trace = take_event;
    sink.wants_trace = wants_event;
    sink.enough_traces = &gathering->lacks[PY_EVENTS];
    sink.recorded_runs = gathering->for_report ? CLI_MAX_BAND_RUNS : 0;
    sink.traced_runs = gathering->for_report || !gathering->logs_changes;
    sink.first_point_only = true;
    orr_experiment_status status = py_run(gathering, experiment, until, sink, error);
    for (py_table table = 0; table < PY_TABLES; table++)
        if (gathering->lacks[table])
            empty_table(gathering, table);
    return status;
}
