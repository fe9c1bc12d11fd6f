#include "transcript.h"

const char hybrid_scenario[] =
    "duration: 300\n"
    "runs: 11\n"
    "warmup: 20\n"
    "batches: 4\n"
    "statistics: {waited: {quantiles: [0.9]}, load: {quantiles: [0.5], histogram: {lo: 0, hi: 2}}}\n"
    "sweep: {gap: [4, 6, 9]}\n"
    "parameters: {gap: 5, gain: 'uniform(1, 2)', life: 'uniform(50, 900)'}\n"
    "variables: {load: 0}\n"
    "interventions: [{at: 30, target: level.tau, value: 12, origin: fouling}]\n"
    "resources: {desk: {capacity: 1}}\n"
    "operators:\n"
    "  - {id: wander, op: ou, std: 0.3, tau: 20}\n"
    "  - {id: level, op: first_order, K: gain, tau: 10, inputs: {u: load}}\n"
    "continuous: {total: {initial: 0, rate: level + wander - total / 50}}\n"
    "processes:\n"
    "  source: {start: 0, steps: [loop: [wait: exponential(gap), spawn: customer]]}\n"
    "  closer: {start: 0, steps: [wait: life, stop]}\n"
    "  customer:\n"
    "    locals: {arrived: time}\n"
    "    steps:\n"
    "      - request: desk\n"
    "      - tally: {waited: time - arrived}\n"
    "      - set: {load: 1}\n"
    "      - wait: exponential(3)\n"
    "      - set: {load: 0}\n";

static void add_figures(GString *text, orr_figures figures) {
    for (orr_statistic i = 0; i < ORR_STATISTICS; i++) {
        double value = orr_figures_get(&figures, i);
        g_string_append_printf(text, " %a", isnan(value) ? NAN : value);
    }
}

static void format_rows(G_GNUC_UNUSED void *data, const orr_rows *rows, GString *text) {
    for (size_t row = 0; row < rows->count; row++) {
        g_string_append_printf(text, "row %zu %" G_GUINT64_FORMAT, rows->point, rows->run);
        for (size_t i = 0; i < rows->width; i++)
            g_string_append_printf(text, " %a", rows->values[row * rows->width + i]);
        g_string_append_c(text, '\n');
    }
}

static bool write_rows(void *data, G_GNUC_UNUSED const orr_rows *rows, const char *text, size_t length,
                       G_GNUC_UNUSED GError **error) {
    return g_string_append_len(data, text, (gssize)length);
}

static void format_run(G_GNUC_UNUSED void *data, const orr_run_record *record, GString *text) {
    g_string_append_printf(text, "run %zu %" G_GUINT64_FORMAT " %d %a %" G_GUINT64_FORMAT, record->point,
                           record->run, record->status, record->time, record->work.settle_steps);
}

static bool write_run(void *data, const orr_run_record *record, const char *text, G_GNUC_UNUSED size_t length,
                      G_GNUC_UNUSED GError **error) {
    g_string_append(data, text);
    add_figures(data, record->figures[0]);
    return g_string_append_c((GString *)data, '\n');
}

static bool write_trace(void *data, size_t point, uint64_t run, const orr_trace *trace,
                        G_GNUC_UNUSED GError **error) {
    g_string_append_printf(data, "trace %zu %" G_GUINT64_FORMAT " %a %s %s %s %s\n", point, run, trace->time,
                           trace->kind, trace->actor, trace->target, trace->origin);
    return true;
}

orr_sink transcript_sink(GString *text) {
    return (orr_sink){text, write_rows, write_run, write_trace, 9, 4, format_rows, format_run};
}

void transcript_add_results(GString *text, const orr_experiment *experiment) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    const orr_summary *summary = orr_experiment_summary(experiment);
    g_string_append_printf(text, "counted %" G_GUINT64_FORMAT " after %a\n", summary->counted,
                           summary->warmup);
    g_string_append_printf(text, "events %" G_GUINT64_FORMAT ", steps %" G_GUINT64_FORMAT "\n",
                           summary->work.events, summary->work.steps);
    for (size_t point = 0; point < facts->point_count; point++) {
        for (size_t result = 0; result < facts->result_count; result++) {
            add_figures(text, orr_experiment_first(experiment, point)->figures[result]);
            add_figures(text, orr_experiment_batches(experiment, point, result));
            orr_details details = orr_experiment_details(experiment, point, result);
            if (details.histogram)
                g_string_append_printf(text, " %a %a", details.quantiles[0], details.histogram->bins.at[0]);
            for (orr_statistic i = 0; i < ORR_STATISTICS; i++) {
                add_figures(text, orr_experiment_across(experiment, point, result, i));
                add_figures(text, orr_experiment_difference(experiment, point, ORR_FIRST_POINT, result, i));
                add_figures(text,
                            orr_experiment_difference(experiment, point, ORR_PREVIOUS_POINT, result, i));
            }
            g_string_append_c(text, '\n');
        }
    }
}

char *transcript_of(const char *scenario, orr_experiment_options options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, &options, &error) : NULL;
    orr_sink sink = transcript_sink(text);
    if (!experiment || orr_experiment_run(experiment, INFINITY, &sink, &error) == ORR_EXPERIMENT_ERROR)
        return g_strdup(error->message);
    if (orr_experiment_first(experiment, 0))
        transcript_add_results(text, experiment);
    return g_string_free(g_steal_pointer(&text), false);
}
