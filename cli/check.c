#include "check.h"

#include "formats/json_values.h"
#include "operand.h"
#include "terminal.h"

#include <orrery/scenario.h>

static void write_problems(orr_json *json, const char *key, const GError *error) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    orr_json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        orr_json_open_row(json, NULL, '{');
        orr_json_text(json, "file", problems[i].place.file);
        cli_json_number(json, "line", problems[i].place.line ? (double)problems[i].place.line : NAN);
        cli_json_number(json, "column", problems[i].place.line ? (double)problems[i].place.column : NAN);
        orr_json_text(json, "message", problems[i].text);
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
}

static void write_json(GString *out, const char *file, const GError *errors, const GError *warnings) {
    orr_json json = {out};
    orr_json_open(&json, NULL, '{');
    orr_json_text(&json, "file", file);
    orr_json_literal(&json, "ok", errors ? "false" : "true");
    write_problems(&json, "errors", errors);
    write_problems(&json, "warnings", warnings);
    orr_json_close(&json, '}');
}

static void write_text(GString *out, const char *file, const GError *warnings) {
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(warnings, &count);
    for (size_t i = 0; i < count; i++) {
        orr_place at = problems[i].place;
        g_autofree char *line =
            g_strdup_printf("%s:%u:%u: warning: %s\n", at.file ?: file, at.line, at.column, problems[i].text);
        cli_terminal_append(out, stdout, NULL, line);
    }
    cli_terminal_append(out, stdout, NULL, file);
    g_string_append(out, count ? ": no errors found\n" : ": no problems found\n");
}

int cli_command_check(const cli_options *options, GString *out, GError **error) {
    g_autoptr(GError) errors = NULL;
    g_autoptr(orr_spec) source = cli_read_scenario(options, &errors);
    g_autoptr(orr_experiment) experiment = cli_plan_experiment(source, options, &errors);
    g_autoptr(GError) warnings = experiment ? orr_scenario_warnings(source) : NULL;
    if (options->json)
        write_json(out, options->operand, errors, warnings);
    else if (experiment)
        write_text(out, options->operand, warnings);
    else
        orr_error_merge(error, errors);
    return experiment ? EXIT_SUCCESS : EXIT_FAILURE;
}
