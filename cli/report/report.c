#include "../formats/writer.h"
#include "page_resources.h"
#include "trends.h"

#include <math.h>

/* A list stops growing once it has passed its share of the page. With the trends' 2.8 MB at most, and
 * one item too many in each list, these come to under 5 MB. */
enum {
    RESULTS_BYTES = 800000,
    LIST_BYTES = 150000, /* each of the four others */
    MOST_POINTS = 256,
    MOST_BINS = 1000,
};

typedef struct {
    char *title;
    uint64_t first_run;
    cli_trends *trends;
    orr_json changes, holdings; /* open lists */
} cli_report;

static orr_json new_list(void) {
    orr_json list = {g_string_new(NULL)};
    orr_json_open(&list, NULL, '[');
    return list;
}

static void *create(const cli_context *context) {
    cli_report report = {g_filename_display_basename(context->options->operand), context->facts->first_run,
                         cli_trends_new(context->experiment), new_list(), new_list()};
    return g_memdup2(&report, sizeof report);
}

static void free_report(void *self) {
    cli_report *report = self;
    g_free(report->title);
    cli_trends_free(report->trends);
    g_string_free(report->changes.text, true);
    g_string_free(report->holdings.text, true);
    g_free(report);
}

static GVariant *save(void *self) {
    const cli_report *report = self;
    return g_variant_new("(s^ay^ay@*)", report->title, report->changes.text->str, report->holdings.text->str,
                         cli_trends_mark(report->trends));
}

static bool restore(void *self, GVariant *checkpoint) {
    cli_report *report = self;
    const char *changes = NULL, *holdings = NULL;
    g_autoptr(GVariant) trends = NULL;
    if (!g_variant_is_of_type(checkpoint, G_VARIANT_TYPE("(sayay" CLI_TRENDS_MARK ")")))
        return false;
    g_free(report->title);
    g_variant_get(checkpoint, "(s^&ay^&ay@*)", &report->title, &changes, &holdings, &trends);
    g_string_assign(report->changes.text, changes);
    g_string_assign(report->holdings.text, holdings);
    return *changes == '[' && *holdings == '[' && cli_trends_restore(report->trends, trends);
}

static void add_rows(void *self, const orr_rows *rows, G_GNUC_UNUSED GString *out) {
    cli_trends_add(((cli_report *)self)->trends, rows);
}

/* A list that is cut short ends with null. */
static void add_trace(void *self, size_t point, uint64_t run, const orr_trace *trace,
                      G_GNUC_UNUSED GString *out) {
    cli_report *report = self;
    if (point != 0 || run != report->first_run)
        return;
    orr_json *list = cli_trace_is_holding(trace)  ? &report->holdings
                     : cli_trace_is_change(trace) ? &report->changes
                                                  : NULL;
    if (!list || list->text->len > LIST_BYTES)
        return;
    orr_json_open_row(list, NULL, '[');
    cli_json_number(list, NULL, trace->time);
    orr_json_text(list, NULL, trace->kind);
    orr_json_text(list, NULL, trace->target);
    cli_json_number(list, NULL, trace->value);
    cli_json_number(list, NULL, list == &report->changes ? trace->before : cli_trace_instance(trace));
    orr_json_text(list, NULL, list == &report->changes ? trace->origin : trace->actor);
    orr_json_text(list, NULL, trace->text);
    orr_json_close(list, ']');
    if (list->text->len > LIST_BYTES)
        orr_json_text(list, NULL, NULL);
}

static void open_named(orr_json *json, const cli_results *results, const char *name) {
    const cli_label *label = cli_results_label(results, name);
    orr_json_open_row(json, NULL, '{');
    orr_json_text(json, "name", name);
    orr_json_text(json, "unit", label->unit);
    g_autofree char *note = g_strndup(label->note, 600);
    orr_json_text(json, "note", note);
}

static void write_estimate(orr_json *json, const char *key, cli_estimate estimate) {
    cli_json_numbers(json, key, (double[]){estimate.value, estimate.margin}, 2);
}

static void write_result(orr_json *json, const cli_results *results, size_t result) {
    open_named(json, results, results->facts->results[result]);
    orr_json_open(json, "points", '[');
    for (size_t point = 0; point < MIN(results->facts->point_count, MOST_POINTS); point++) {
        orr_json_open(json, NULL, '{');
        for (const orr_statistic *s = cli_shown_statistics; s < cli_shown_statistics + CLI_FIGURE_COLUMNS;
             s++)
            write_estimate(json, orr_statistic_name(*s), cli_results_estimate(results, point, result, *s));
        write_estimate(json, "difference", cli_results_difference(results, point, result, ORR_MEAN));
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
    const orr_histogram *histogram = orr_experiment_details(results->experiment, 0, result).histogram;
    if (histogram && histogram->bins.length <= MOST_BINS)
        cli_json_histogram(json, "histogram", histogram);
    orr_json_close(json, '}');
}

static void write_results(orr_json *json, const cli_results *results) {
    const orr_experiment_facts *facts = results->facts;
    orr_json_open(json, "results", '[');
    size_t count = results->summary->counted ? facts->result_count : 0;
    for (size_t i = 0, end = json->text->len + RESULTS_BYTES; i < count && json->text->len < end; i++)
        write_result(json, results, i);
    orr_json_close(json, ']');
    orr_json_open(json, "points", '[');
    size_t points = facts->swept_count && count ? MIN(facts->point_count, MOST_POINTS) : 0;
    for (size_t i = 0, end = json->text->len + LIST_BYTES; i < points && json->text->len < end; i++) {
        g_autofree char *name = cli_results_point_name(results, i);
        orr_json_open_row(json, NULL, '[');
        orr_json_text(json, NULL, name);
        /* The parameter that changes fastest is the horizontal axis. */
        cli_json_number(
            json, NULL,
            cli_setting_value(orr_experiment_setting(results->experiment, i, facts->swept_count - 1)));
        orr_json_close(json, ']');
    }
    orr_json_close(json, ']');
}

static void write_trends(orr_json *json, const cli_trends *trends, const cli_results *results) {
    orr_json_open(json, "trends", '[');
    for (size_t i = 0; i < MIN(results->facts->series_count, CLI_MOST_TRENDS); i++) {
        open_named(json, results, results->facts->series[i]);
        cli_trends_write(json, trends, i);
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
}

static void write_environment(orr_json *json, const char *key, const orr_spec *environment, size_t end) {
    static const char *const parts[] = {"processes", "resources", "stores",     "tanks",
                                        "variables", "operators", "continuous", "triggers"};
    orr_json_open_row(json, key, '{');
    orr_json_text(json, "name", orr_spec_key(environment));
    orr_json_text(json, "note", orr_spec_text(orr_spec_get(environment, "note")));
    orr_json_text(json, "dt", orr_spec_text(orr_spec_get(environment, "dt")));
    orr_json_open(json, "parts", '{');
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (orr_spec_length(orr_spec_get(environment, parts[i])))
            cli_json_unsigned(json, parts[i], orr_spec_length(orr_spec_get(environment, parts[i])));
    orr_json_close(json, '}');
    const orr_spec *children = orr_spec_get(environment, "environments");
    cli_json_unsigned(json, "childCount", orr_spec_length(children));
    orr_json_open(json, "children", '[');
    for (const orr_spec *child = orr_spec_item(children, 0); child && json->text->len < end;
         child = orr_spec_next(child))
        write_environment(json, NULL, child, end);
    orr_json_close(json, ']');
    orr_json_close(json, '}');
}

static void write_overview(orr_json *json, const cli_results *results) {
    g_autofree char *headline = cli_results_headline(results), *start = cli_results_start(results);
    g_autofree char *caveats = cli_results_caveats(results);
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    orr_json_text(json, "version", orr_version());
    orr_json_text(json, "headline", headline);
    orr_json_text(json, "start", start);
    orr_json_text(json, "caveats", caveats);
    orr_json_text(json, "failure", results->summary->failed ? results->summary->failures[0] : NULL);
    cli_json_number(json, "time", first ? first->time : 0);
    cli_json_unsigned(json, "inSeconds", cli_results_in_seconds(results));
    cli_json_number(json, "warmup", results->summary->warmup);
    cli_json_unsigned(json, "resultCount", results->facts->result_count);
    cli_json_unsigned(json, "seriesCount", results->facts->series_count);
    cli_json_unsigned(json, "pointCount", results->facts->point_count);
}

static void append_resource(GString *out, const char *before, const char *path) {
    g_autoptr(GBytes) text = g_resource_lookup_data(cli_page_get_resource(), path, 0, NULL);
    g_string_append(g_string_append(out, before), g_bytes_get_data(text, NULL));
}

static void finish(void *self, const cli_results *results, GString *out) {
    const cli_report *report = self;
    append_resource(out, "", "/head.html");
    append_resource(out, "<style>\n", "/page.css");
    g_string_append(out, "</style>\n<body>\n<script>\nconst data = ");
    orr_json *json = &(orr_json){out};
    orr_json_open(json, NULL, '{');
    orr_json_text(json, "title", report->title);
    write_overview(json, results);
    write_results(json, results);
    write_trends(json, report->trends, results);
    write_environment(json, "tree", orr_model_description(results->facts->model), out->len + LIST_BYTES);
    orr_json_close(json, '}');
    g_string_append_printf(out, "const changes = %s];\nconst holdings = %s];\n", report->changes.text->str,
                           report->holdings.text->str);
    append_resource(out, "</script>\n<script>\n", "/charts.js");
    append_resource(out, "\n", "/page.js");
    g_string_append(out, "</script>\n");
}

const cli_writer cli_report_writer = {"report.html",        .create = create,       .free = free_report,
                                      .add_rows = add_rows, .add_trace = add_trace, .finish = finish,
                                      .save = save,         .restore = restore};
