#include "columns.h"

#include "table.h"
#include "verdict_table.h"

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

void py_statuses(const orr_plant *plant, uint8_t *statuses) {
    for (uint32_t lane = 0; lane < orr_plant_lanes(plant); lane++)
        statuses[lane] = (uint8_t)orr_plant_status(plant, lane);
}

bool py_figures(orr_plant *plant, const char *name, orr_figures *figures) {
    for (uint32_t lane = 0; lane < orr_plant_lanes(plant); lane++)
        if (!orr_plant_figures(plant, lane, name, &figures[lane]))
            return false;
    return true;
}

static void add_quantity(const orr_quantity *each, void *texts) {
    const char *own[] = {each->name, each->kind, each->role, each->level, each->unit, each->loop, each->note};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_ptr_array_add(texts, g_strdup(own[i] ?: ""));
    g_ptr_array_add(texts, g_strjoinv("\n", (char **)each->causes));
}

GPtrArray *py_quantities(const orr_model *model) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    orr_model_each_quantity(model, add_quantity, texts);
    return texts;
}

char *py_printed_table(const cli_results *results) {
    GString *text = g_string_new(NULL);
    cli_results_write_table(text, results);
    cli_verdicts_write_table(text, results);
    return g_string_free(text, false);
}
