/* timeline.csv: the regimes, transitions, tasks and faults of each run. They are written when it ends. */
#include "timeline.h"

#include "columns.h"
#include "csv.h"

#include <math.h>

/* A line of the trace: its time, duration, `before` and value, then its kind, target, text, id and label. */
#define LINE "(ddddaay)"
/* The time at which the file begins, and the lines of each run that has not ended, by its position. */
#define SAVED "(da(ta" LINE "))"

enum { LINE_TEXTS = 5 };

typedef struct {
    const cli_context *context;
    double since;
    GTree *lines; /* from a run's position to an array of its lines */
    bool has_regimes;
} timeline;

static int by_position(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) - (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

bool cli_has_regimes(const orr_experiment_facts *facts) {
    for (size_t i = 0; i < facts->result_count; i++)
        if (g_str_has_suffix(facts->results[i], "plan.regime"))
            return true;
    return false;
}

static void *create(const cli_context *context) {
    const orr_run_record *first = orr_experiment_first(context->experiment, 0);
    bool goes_on = context->options->command != CLI_DO_RUN && first && first->status == ORR_RUN_PAUSED;
    timeline self = {context, goes_on ? first->time : 0,
                     g_tree_new_full(by_position, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                     cli_has_regimes(context->facts)};
    return g_memdup2(&self, sizeof self);
}

static void release(void *data) {
    g_tree_unref(((timeline *)data)->lines);
    g_free(data);
}

static void add_line(const timeline *self, uint64_t position, GVariant *line) {
    void *key = GSIZE_TO_POINTER(position);
    if (!g_tree_lookup(self->lines, key))
        g_tree_insert(self->lines, key, g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref));
    g_ptr_array_add(g_tree_lookup(self->lines, key), g_variant_ref_sink(line));
}

static bool write_header(void *data, G_GNUC_UNUSED uint64_t body_bytes, GString *out,
                         G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) names = cli_columns_new("run,start,end,kind,name,targets,id");
    cli_columns_add_optional(names, ((timeline *)data)->context, true);
    cli_columns_write_header(out, names);
    return true;
}

static void add_trace(void *data, size_t point, uint64_t run, const orr_trace *trace,
                      G_GNUC_UNUSED GString *out) {
    const timeline *self = data;
    const char *texts[] = {trace->kind, trace->target, trace->text, trace->id, trace->label, NULL};
    if (orr_trace_is_activity(trace))
        add_line(
            self, orr_experiment_position(self->context->experiment, point, run),
            g_variant_new("(dddd^aay)", trace->time, trace->duration, trace->before, trace->value, texts));
}

static void replay(orr_activities *activities, GVariant *line) {
    orr_trace trace = {0};
    g_autofree const char **texts = NULL;
    g_variant_get(line, "(dddd^a&ay)", &trace.time, &trace.duration, &trace.before, &trace.value, &texts);
    if (g_strv_length((char **)texts) != LINE_TEXTS)
        return;
    const char **members[LINE_TEXTS] = {&trace.kind, &trace.target, &trace.text, &trace.id, &trace.label};
    for (size_t i = 0; i < LINE_TEXTS; i++)
        *members[i] = texts[i];
    orr_activities_add(activities, &trace);
}

typedef struct {
    const orr_experiment *experiment;
    const orr_run_record *record;
} ended_run;

static bool final_value(void *data, const char *name, double *value) {
    const ended_run *run = data;
    size_t result = orr_experiment_find(run->experiment, name);
    bool found = result < orr_experiment_facts_of(run->experiment)->result_count;
    if (found)
        *value = run->record->figures[result].final;
    return found;
}

const orr_activity *cli_timeline_of(orr_activities *activities, const orr_experiment *experiment,
                                    const orr_run_record *record, size_t *count) {
    orr_activities_end(activities, record->time, final_value, &(ended_run){experiment, record});
    return orr_activities_rows(activities, count);
}

static void write_row(GString *out, const cli_context *context, const orr_run_record *record,
                      const orr_activity *row) {
    const char *texts[] = {row->kind, row->name, row->targets, row->id};
    cli_csv_unsigned(out, record->run);
    cli_csv_numbers(out, (double[]){row->start, row->end}, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cli_csv_text(out, texts[i]);
    cli_columns_end_row(out, context, record->point, row->start);
}

static void end_run(void *data, const orr_run_record *record, GString *out) {
    const timeline *self = data;
    const cli_context *context = self->context;
    void *key = GSIZE_TO_POINTER(orr_experiment_position(context->experiment, record->point, record->run));
    const GPtrArray *lines = g_tree_lookup(self->lines, key);
    if (!lines && !self->has_regimes)
        return;
    g_autoptr(orr_activities) activities = orr_activities_new(context->facts->model, self->since);
    for (unsigned i = 0; lines && i < lines->len; i++)
        replay(activities, lines->pdata[i]);
    size_t count = 0;
    const orr_activity *rows = cli_timeline_of(activities, context->experiment, record, &count);
    for (size_t i = 0; i < count; i++)
        write_row(out, context, record, &rows[i]);
    if (record->status != ORR_RUN_PAUSED || !context->options->snapshot)
        g_tree_remove(self->lines, key);
}

static gboolean save_run(void *position, void *value, void *runs) {
    const GPtrArray *lines = value;
    g_variant_builder_add(runs, "(t@*)", (guint64)GPOINTER_TO_SIZE(position),
                          g_variant_new_array(G_VARIANT_TYPE(LINE), (GVariant **)lines->pdata, lines->len));
    return false;
}

static GVariant *save(void *data) {
    const timeline *self = data;
    g_auto(GVariantBuilder) runs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ta" LINE ")"));
    g_tree_foreach(self->lines, save_run, &runs);
    return g_variant_new(SAVED, self->since, &runs);
}

static bool restore(void *data, GVariant *saved) {
    timeline *self = data;
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(SAVED)))
        return false;
    g_autoptr(GVariantIter) runs = NULL;
    g_variant_get(saved, SAVED, &self->since, &runs);
    guint64 position = 0;
    for (GVariantIter *lines; g_variant_iter_loop(runs, "(ta" LINE ")", &position, &lines);)
        for (GVariant *line; g_variant_iter_loop(lines, "@*", &line);)
            add_line(self, position, line);
    return true;
}

const cli_writer cli_timeline_writer = {
    "timeline.csv",         .create = create,   .free = release, .header = write_header,
    .add_trace = add_trace, .end_run = end_run, .save = save,    .restore = restore,
};
