#include "report.h"

#include "page_resources.h"

#include <math.h>

/* A list stops growing once it has passed its share of the page. With the trends' 2.8 MB at most, and
 * one item too many in each list, these come to under 5 MB. */
enum {
    RESULTS_BYTES = 800000,
    LIST_BYTES = 150000, /* each of the four others */
    LONGEST_TEXT = 600,
    MOST_POINTS = 256,
    MOST_BINS = 1000,
};

struct orr_report {
    orr_trends *trends;
    orr_json changes, holdings; /* open lists */
};

static orr_json new_list(void) {
    orr_json list = {g_string_new(NULL), LONGEST_TEXT};
    orr_json_open(&list, NULL, '[');
    return list;
}

orr_report *orr_report_new(const orr_experiment *experiment) {
    orr_report report = {orr_trends_new(experiment), new_list(), new_list()};
    return g_memdup2(&report, sizeof report);
}

void orr_report_free(orr_report *report) {
    orr_trends_free(report->trends);
    g_string_free(report->changes.text, true);
    g_string_free(report->holdings.text, true);
    g_free(report);
}

GVariant *orr_report_mark(const orr_report *report) {
    return g_variant_new("(^ay^ay@*)", report->changes.text->str, report->holdings.text->str,
                         orr_trends_mark(report->trends));
}

bool orr_report_restore(orr_report *report, GVariant *mark) {
    const char *changes = NULL, *holdings = NULL;
    g_autoptr(GVariant) trends = NULL;
    g_variant_get(mark, "(^&ay^&ay@*)", &changes, &holdings, &trends);
    g_string_assign(report->changes.text, changes);
    g_string_assign(report->holdings.text, holdings);
    return *changes == '[' && *holdings == '[' && orr_trends_restore(report->trends, trends);
}

void orr_report_add_rows(orr_report *report, const orr_rows *rows) {
    orr_trends_add(report->trends, rows);
}

/* A list that is cut short ends with null. */
void orr_report_add_trace(orr_report *report, const orr_trace *trace) {
    orr_json *list = orr_trace_is_holding(trace)  ? &report->holdings
                     : orr_trace_is_change(trace) ? &report->changes
                                                  : NULL;
    if (!list || list->text->len > LIST_BYTES)
        return;
    orr_json_open_row(list, NULL, '[');
    orr_json_number(list, NULL, trace->time);
    orr_json_text(list, NULL, trace->kind);
    orr_json_text(list, NULL, trace->target);
    orr_json_number(list, NULL, trace->value);
    orr_json_number(list, NULL, list == &report->changes ? trace->before : orr_trace_instance(trace));
    orr_json_text(list, NULL, list == &report->changes ? trace->origin : trace->actor);
    orr_json_text(list, NULL, trace->text);
    orr_json_close(list, ']');
    if (list->text->len > LIST_BYTES)
        orr_json_text(list, NULL, NULL);
}

static void open_named(orr_json *json, const orr_results *results, const char *name) {
    const orr_label *label = orr_results_label(results, name);
    orr_json_open_row(json, NULL, '{');
    orr_json_text(json, "name", name);
    orr_json_text(json, "unit", label->unit);
    orr_json_text(json, "note", label->note);
}

static void write_estimate(orr_json *json, const char *key, orr_estimate estimate) {
    orr_json_numbers(json, key, (double[]){estimate.value, estimate.margin}, 2);
}

static void write_result(orr_json *json, const orr_results *results, size_t result) {
    open_named(json, results, results->facts->results[result]);
    orr_json_open(json, "points", '[');
    for (size_t point = 0; point < MIN(results->facts->point_count, MOST_POINTS); point++) {
        orr_json_open(json, NULL, '{');
        for (const orr_statistic *s = orr_shown_statistics; s < orr_shown_statistics + ORR_FIGURE_COLUMNS;
             s++)
            write_estimate(json, orr_statistic_name(*s), orr_results_estimate(results, point, result, *s));
        write_estimate(json, "difference", orr_results_difference(results, point, result, ORR_MEAN));
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
    const orr_histogram *histogram = orr_experiment_details(results->experiment, 0, result).histogram;
    if (histogram && histogram->bins.length <= MOST_BINS)
        orr_json_histogram(json, "histogram", histogram);
    orr_json_close(json, '}');
}

static void write_results(orr_json *json, const orr_results *results) {
    const orr_experiment_facts *facts = results->facts;
    orr_json_open(json, "results", '[');
    size_t count = results->summary->counted ? facts->result_count : 0;
    for (size_t i = 0, end = json->text->len + RESULTS_BYTES; i < count && json->text->len < end; i++)
        write_result(json, results, i);
    orr_json_close(json, ']');
    orr_json_open(json, "points", '[');
    size_t points = facts->swept_count && count ? MIN(facts->point_count, MOST_POINTS) : 0;
    for (size_t i = 0, end = json->text->len + LIST_BYTES; i < points && json->text->len < end; i++) {
        g_autofree char *name = orr_results_point_name(results, i);
        orr_json_open_row(json, NULL, '[');
        orr_json_text(json, NULL, name);
        /* The parameter that changes fastest is the horizontal axis. */
        orr_json_number(
            json, NULL,
            orr_setting_value(orr_experiment_setting(results->experiment, i, facts->swept_count - 1)));
        orr_json_close(json, ']');
    }
    orr_json_close(json, ']');
}

static void write_trends(orr_json *json, const orr_trends *trends, const orr_results *results) {
    orr_json_open(json, "trends", '[');
    for (size_t i = 0; i < MIN(results->facts->series_count, ORR_MOST_TRENDS); i++) {
        open_named(json, results, results->facts->series[i]);
        orr_trends_write(json, trends, i);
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
            orr_json_unsigned(json, parts[i], orr_spec_length(orr_spec_get(environment, parts[i])));
    orr_json_close(json, '}');
    const orr_spec *children = orr_spec_get(environment, "environments");
    orr_json_unsigned(json, "childCount", orr_spec_length(children));
    orr_json_open(json, "children", '[');
    for (const orr_spec *child = orr_spec_item(children, 0); child && json->text->len < end;
         child = orr_spec_next(child))
        write_environment(json, NULL, child, end);
    orr_json_close(json, ']');
    orr_json_close(json, '}');
}

static void write_overview(orr_json *json, const orr_results *results) {
    g_autofree char *headline = orr_results_headline(results), *start = orr_results_start(results);
    g_autofree char *caveats = orr_results_caveats(results);
    const orr_run_record *first = orr_experiment_first(results->experiment, 0);
    orr_json_text(json, "title", results->title);
    orr_json_text(json, "version", orr_version());
    orr_json_text(json, "headline", headline);
    orr_json_text(json, "start", start);
    orr_json_text(json, "caveats", caveats);
    orr_json_text(json, "failure", results->summary->failed ? results->summary->failures[0] : NULL);
    orr_json_number(json, "time", first ? first->time : 0);
    orr_json_unsigned(json, "inSeconds", orr_results_in_seconds(results));
    orr_json_number(json, "warmup", results->summary->warmup);
    orr_json_unsigned(json, "resultCount", results->facts->result_count);
    orr_json_unsigned(json, "seriesCount", results->facts->series_count);
    orr_json_unsigned(json, "pointCount", results->facts->point_count);
}

static void append_resource(GString *out, const char *before, const char *path) {
    g_autoptr(GBytes) text = g_resource_lookup_data(orr_page_get_resource(), path, 0, NULL);
    g_string_append(g_string_append(out, before), g_bytes_get_data(text, NULL));
}

void orr_report_write(GString *out, orr_report *report, const orr_results *results) {
    append_resource(out, "", "/head.html");
    append_resource(out, "<style>\n", "/page.css");
    g_string_append(out, "</style>\n<body>\n<script>\nconst data = ");
    orr_json *json = &(orr_json){out, LONGEST_TEXT};
    orr_json_open(json, NULL, '{');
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
