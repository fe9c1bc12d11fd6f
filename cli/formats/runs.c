/* runs.csv: a row for each run. */
#include "columns.h"
#include "csv.h"

#include <math.h>

typedef struct {
    const orr_experiment_facts *facts;
    char **settings; /* for each point, the cells of its swept parameters */
} runs_file;

static char **format_settings(const orr_experiment *experiment) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    char **settings = g_new0(char *, facts->point_count + 1);
    for (size_t point = 0; point < facts->point_count; point++) {
        GString *text = g_string_new(NULL);
        for (size_t i = 0; i < facts->swept_count; i++) {
            const char *setting = orr_experiment_setting(experiment, point, i);
            double value = orr_experiment_setting_value(experiment, point, i);
            if (isnan(value))
                cli_csv_text(text, setting);
            else
                cli_csv_number(text, value);
        }
        settings[point] = g_string_free(text, false);
    }
    return settings;
}

static void *create(const cli_context *context) {
    return g_memdup2(&(runs_file){context->facts, format_settings(context->experiment)}, sizeof(runs_file));
}

static void free_file(void *self) {
    g_strfreev(((runs_file *)self)->settings);
    g_free(self);
}

static bool write_header(void *self, G_GNUC_UNUSED uint64_t body_bytes, GString *out,
                         G_GNUC_UNUSED GError **error) {
    const orr_experiment_facts *facts = ((runs_file *)self)->facts;
    g_autoptr(GPtrArray) names = cli_columns_new("run,point,noise_key,status,time");
    cli_columns_add(names, facts->swept, facts->swept_count);
    cli_columns_add(names, facts->drawn, facts->drawn_count);
    for (size_t i = 0; i < facts->result_count; i++)
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            g_ptr_array_add(names, g_strjoin(".", facts->results[i], orr_statistic_name(statistic), NULL));
    g_ptr_array_add(names, g_strdup("failure"));
    cli_columns_write_header(out, names);
    return true;
}

static void format_run(void *data, const orr_run_record *record, GString *text) {
    const runs_file *self = data;
    cli_csv_unsigned(text, record->run);
    cli_csv_unsigned(text, record->point);
    cli_csv_unsigned(text, record->noise_key);
    cli_csv_text(text, cli_status_name(record->status));
    cli_csv_number(text, record->time);
    g_string_append(text, self->settings[record->point]);
    cli_csv_numbers(text, record->drawn, self->facts->drawn_count);
    for (size_t i = 0; i < self->facts->result_count; i++)
        for (orr_statistic statistic = 0; statistic < ORR_STATISTICS; statistic++)
            cli_csv_number(text, record->failure ? NAN : orr_figures_get(&record->figures[i], statistic));
    cli_csv_text(text, record->failure);
    cli_csv_end_row(text);
}

const cli_writer cli_runs_writer = {
    "runs.csv", .create = create, .free = free_file, .header = write_header, .format_run = format_run,
};
