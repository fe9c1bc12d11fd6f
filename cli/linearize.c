#include "linearize.h"

#include "formats/json_values.h"
#include "operand.h"
#include "terminal.h"

#include <orrery/linear.h>

enum { MOST_POLES = 20 };           /* in the plain output */
static const double AT_REST = 1e-6; /* of a rate, beside its terms */

static GStrv split_names(const char *list) {
    GStrv names = g_strsplit(list ?: "", ",", -1);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

static orr_env *open_run(const cli_options *options, GError **error) {
    if (orr_file_is_snapshot(options->operand)) {
        if (options->assignments || options->seed.given || options->run.given) {
            orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                          "--set, --seed and --run cannot change the past of a snapshot");
            return NULL;
        }
        return orr_env_restore(options->operand, NULL, error);
    }
    g_autoptr(orr_spec) source = cli_read_scenario(options, error);
    g_autoptr(orr_model) model = source ? orr_model_new(source, error) : NULL;
    orr_env_options chosen = {options->seed.given, options->seed.value, options->run.value, options->kernel};
    return model ? orr_env_start(model, &chosen, error) : NULL;
}

static void write_matrix(orr_json *json, const char *key, const double *values, size_t rows, size_t columns) {
    orr_json_open(json, key, '[');
    for (size_t row = 0; row < rows; row++)
        cli_json_numbers(json, NULL, values + row * columns, columns);
    orr_json_close(json, ']');
}

static void write_json(GString *out, const orr_linear_model *model, double time) {
    size_t states = model->state_count, inputs = model->input_count, outputs = model->output_count;
    orr_json json = {out};
    orr_json_open(&json, NULL, '{');
    cli_json_number(&json, "time", time);
    cli_json_texts(&json, "states", (const char *const *)model->states);
    cli_json_texts(&json, "inputs", (const char *const *)model->inputs);
    cli_json_texts(&json, "outputs", (const char *const *)model->outputs);
    write_matrix(&json, "A", model->a, states, states);
    write_matrix(&json, "B", model->b, states, inputs);
    write_matrix(&json, "C", model->c, outputs, states);
    write_matrix(&json, "D", model->d, outputs, inputs);
    cli_json_numbers(&json, "x", model->x, states);
    cli_json_numbers(&json, "u", model->u, inputs);
    cli_json_numbers(&json, "y", model->y, outputs);
    cli_json_numbers(&json, "rates", model->rates, states);
    write_matrix(&json, "poles", model->poles, states, 2);
    write_matrix(&json, "gains", model->gains, outputs, inputs);
    orr_json_close(&json, '}');
}

static void append_length(GString *out, double seconds) {
    bool in_minutes = seconds >= 120 && seconds < 86400;
    g_string_append_printf(out, "%.4g %s",
                           seconds / (in_minutes      ? 60
                                      : seconds < 120 ? 1
                                                      : 3600),
                           in_minutes      ? "min"
                           : seconds < 120 ? "s"
                                           : "h");
}

static void write_pole(GString *out, double real, double imaginary) {
    g_autofree char *pole =
        imaginary ? g_strdup_printf("%.5g ± %.5gi", real, imaginary) : g_strdup_printf("%.5g", real);
    g_string_append_printf(out, "  %s%*s", pole, MAX(2, 28 - (int)cli_terminal_width(pole)), "");
    g_string_append(out, real > 0    ? "unstable, time constant "
                         : real < 0  ? "time constant "
                         : imaginary ? "undamped"
                                     : "an integrator");
    if (real)
        append_length(out, 1 / fabs(real));
    if (imaginary)
        append_length(g_string_append(out, ", period "), 2 * G_PI / imaginary);
    g_string_append_c(out, '\n');
}

static void write_poles(GString *out, const orr_linear_model *model) {
    size_t shown = 0;
    g_string_append(out, model->state_count ? "\nPoles, per second:\n" : "");
    for (; shown < MIN(model->state_count, MOST_POLES); shown++)
        if (model->poles[2 * shown + 1] >= 0)
            write_pole(out, model->poles[2 * shown], model->poles[2 * shown + 1]);
    if (shown < model->state_count)
        g_string_append_printf(out, "  and %zu more\n", model->state_count - shown);
}

static void write_cell(GString *out, const char *text, size_t width) {
    cli_terminal_append(out, stdout, NULL, text);
    g_string_append_printf(out, "%*s", (int)(width - MIN(width, cli_terminal_width(text))), "");
}

static void write_gains(GString *out, const orr_linear_model *model) {
    size_t width = sizeof "-1.2345e-100 ";
    for (size_t i = 0; i < model->input_count + model->output_count; i++)
        width = MAX(width,
                    2 + cli_terminal_width(i < model->input_count ? model->inputs[i]
                                                                  : model->outputs[i - model->input_count]));
    write_cell(g_string_append(out, "\nSteady gains, from the input of each column:\n  "), "", width);
    for (size_t j = 0; j < model->input_count; j++)
        write_cell(out, model->inputs[j], j + 1 < model->input_count ? width : 0);
    for (size_t i = 0; i < model->output_count; i++) {
        write_cell(g_string_append(out, "\n  "), model->outputs[i], width);
        for (size_t j = 0; j < model->input_count; j++) {
            g_autofree char *gain = g_strdup_printf("%.5g", model->gains[i * model->input_count + j] + 0.0);
            write_cell(out, gain, j + 1 < model->input_count ? width : 0);
        }
    }
    g_string_append_c(out, '\n');
}

static const char *first_moving(const orr_linear_model *model) {
    for (size_t i = 0; i < model->state_count; i++) {
        double terms = 0;
        for (size_t j = 0; j < model->state_count; j++)
            terms += fabs(model->a[i * model->state_count + j] * model->x[j]);
        if (fabs(model->rates[i]) > AT_REST * terms)
            return model->states[i];
    }
    return NULL;
}

static void write_text(GString *out, const orr_linear_model *model, double time) {
    g_string_append_printf(out, "A linear model with %zu state%s, at ", model->state_count,
                           model->state_count == 1 ? "" : "s");
    append_length(out, time);
    g_string_append(out, ". --json gives A, B, C and D.\n");
    if (first_moving(model)) {
        cli_terminal_append(g_string_append(out, "The plant is not at rest there: "), stdout, NULL,
                            first_moving(model));
        g_string_append(out, " is moving.\n");
    }
    if (model->sampled_states)
        g_string_append(out, "Sampled states count as continuous ones, without the delay of holding.\n");
    if (model->dead_times)
        g_string_append(out, "Each dead time is a Padé approximation with six states.\n");
    write_poles(out, model);
    if (model->input_count && model->output_count)
        write_gains(out, model);
}

int cli_command_linearize(const cli_options *options, GString *out, GError **error) {
    g_autoptr(orr_env) env = open_run(options, error);
    if (!env || (isfinite(options->until) && !orr_env_run(env, options->until, error)))
        return EXIT_FAILURE;
    g_auto(GStrv) inputs = split_names(options->inputs), outputs = split_names(options->outputs);
    g_autoptr(orr_linear_model) model =
        orr_env_linearize(env, (const char *const *)inputs, (const char *const *)outputs, error);
    if (model)
        (options->json ? write_json : write_text)(out, model, orr_env_time(env));
    return model ? EXIT_SUCCESS : EXIT_FAILURE;
}
