#include "hand_over.h"

#include "matrix.h"
#include "structure.h"

#include <math.h>

enum {
    SAMPLES = 256,
    MOST_SERIES = 100,
    /* The replay may take twice the steps and events that the stage took, within these bounds. */
    LEAST_WORK = 20000,
    MOST_WORK = 2000000,
};

/* A stage that had no length of its own is replayed over a time that doubles from the first of these to the
 * second, until no series moves by more than a small share of its range in the latter half. */
static const double shortest_replay = 0x1p-10, longest_replay = 0x1p40, settled_share = 0.005;

static void remove_keys(orr_spec *map, const char *const *keys) {
    for (; map && *keys; keys++)
        orr_spec_free(orr_spec_take(map, *keys));
}

#define REMOVE_KEYS(map, ...) remove_keys(map, (const char *const[]){__VA_ARGS__, NULL})

/* Nothing happens while a plant settles. With `one_step`, children lose any step of their own. */
static void remove_events(orr_spec *environment, bool one_step) {
    REMOVE_KEYS(environment, "interventions", "triggers");
    ORR_SPEC_EACH(process, orr_spec_get(environment, "processes"))
        REMOVE_KEYS(process, "start", "count");
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments")) {
        if (one_step)
            REMOVE_KEYS(child, "dt");
        remove_events(child, one_step);
    }
}

/* A plant that `settles` starts from its guesses. `dt` replaces its step, unless that is NULL. */
static orr_model *replay_model(const orr_spec *description, bool settles, const char *dt, GError **error) {
    g_autoptr(orr_spec) copy = orr_spec_copy(description);
    REMOVE_KEYS(copy, "duration", "warmup", "batches", "precision", "sweep");
    REMOVE_KEYS(orr_spec_get(copy, "output"), "every");
    if (settles) {
        remove_events(copy, dt);
        orr_spec_set(copy, "init", "none");
    }
    if (dt)
        orr_spec_set(copy, "dt", dt);
    return orr_model_new(copy, error);
}

static bool has_settled(const cli_matrix *samples) {
    bool moved = false;
    for (size_t s = 1; s < samples->width; s++) {
        double low = 0, high = 0, late_low = 0, late_high = 0;
        cli_column_range(cli_matrix_column(samples, s), &low, &high);
        cli_column_range((cli_column){cli_matrix_row(samples, SAMPLES / 2) + s, SAMPLES / 2, samples->width},
                         &late_low, &late_high);
        if (high - low <= 1e-6 * fabs(high)) /* this is within the solver's error */
            continue;
        if (late_high - late_low > settled_share * (high - low))
            return false;
        moved = true;
    }
    return moved;
}

/* Fills rows with the time and the value of each series. Gives whether it got to the end. */
static bool replay(orr_env *env, const char *const *series, const orr_work *stage, cli_matrix *samples,
                   GError **error) {
    uint64_t allowed = CLAMP(2 * (stage->coarse_steps + stage->coarse_events), LEAST_WORK, MOST_WORK);
    double length = stage->coarse_time > 0 ? stage->coarse_time : shortest_replay;
    for (;;) {
        double time = length * (double)samples->rows / SAMPLES;
        orr_work work = orr_env_work(env);
        if (work.steps + work.events > allowed || work.ode_steps > MOST_WORK / 10 ||
            orr_env_run(env, time, error) != ORR_RUN_PAUSED)
            return false;
        double *row = cli_matrix_append(samples);
        row[0] = time;
        for (size_t s = 1; s < samples->width; s++)
            row[s] = orr_env_read(env, series[s - 1]);
        if (samples->rows <= SAMPLES)
            continue;
        if (stage->coarse_time > 0 || length >= longest_replay || has_settled(samples))
            return true;
        length *= 2;
        samples->rows = SAMPLES / 2 + 1;
        for (size_t k = 0; k < samples->rows; k++)
            cli_matrix_copy_row(samples, k, 2 * k);
    }
}

static void write_replay(cli_payload *payload, orr_model *model, const cli_results *results, GError **error) {
    const orr_model_facts *facts = orr_model_facts_of(model);
    orr_env_options options = {.has_seed = true,
                               .seed = results->facts->seed,
                               .run = results->facts->first_run,
                               .kernel = ORR_KERNEL_INTERPRETED};
    g_autoptr(orr_env) env = orr_env_start(model, &options, error);
    cli_matrix samples = {.width = 1 + MIN(facts->series_count, MOST_SERIES)};
    orr_json *json = &payload->json;
    orr_json_open(json, "replay", '{');
    cli_json_unsigned(json, "complete",
                      env && replay(env, facts->series, &results->summary->work, &samples, error));
    cli_json_number(json, "dt", facts->dt);
    cli_json_unsigned(json, "seriesCount", facts->series_count);
    cli_payload_column(payload, "times", cli_matrix_column(&samples, 0), CLI_EXACT);
    orr_json_open(json, "series", '{');
    for (size_t s = 1; s < samples.width; s++)
        cli_payload_column(payload, facts->series[s - 1], cli_matrix_column(&samples, s), CLI_ROUNDED);
    orr_json_close(json, '}');
    orr_json_close(json, '}');
    cli_matrix_clear(&samples);
}

static void write_settings(cli_payload *payload, const orr_spec *coarse, const orr_work *work) {
    ORR_SPEC_EACH(setting, coarse)
        if (!g_str_equal(orr_spec_key(setting), "model"))
            cli_spec_write(payload, orr_spec_key(setting), setting);
    cli_json_number(&payload->json, "length", work->coarse_time);
    cli_json_unsigned(&payload->json, "steps", work->coarse_steps);
    cli_json_unsigned(&payload->json, "events", work->coarse_events);
    cli_json_unsigned(&payload->json, "fineSteps", work->settle_steps - work->coarse_steps);
    cli_json_number(&payload->json, "residual", work->residual);
    cli_json_unsigned(&payload->json, "movedStates", work->moved_states);
    cli_json_unsigned(&payload->json, "movedProcesses", work->moved_processes);
}

void cli_hand_over_write(cli_payload *payload, const char *key, const cli_results *results) {
    const orr_spec *fine = orr_model_description(results->facts->model);
    const orr_spec *coarse = orr_spec_get(orr_spec_get(fine, "init"), "coarse");
    const orr_work *work = &results->summary->work;
    if (!orr_spec_length(coarse) || !(work->coarse_steps || work->coarse_events || work->moved_states))
        return;
    orr_json_open(&payload->json, key, '{');
    write_settings(payload, coarse, work);
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = NULL;
    if (orr_spec_get(coarse, "model")) {
        g_autoptr(orr_spec) description = orr_spec_copy(orr_spec_get(coarse, "model"));
        REMOVE_KEYS(description, "output");
        model = replay_model(description, work->coarse_time == 0, NULL, &error);
        if (model)
            cli_structure_write(payload, "model", model);
    } else {
        /* The stage rounds periods up to its step. A model cannot, so one that has them keeps its own. */
        model = replay_model(fine, true, orr_spec_text(orr_spec_get(coarse, "dt")), NULL)
                    ?: replay_model(fine, true, NULL, &error);
    }
    if (model)
        write_replay(payload, model, results, &error);
    cli_payload_remark(payload, "error", error ? error->message : NULL);
    orr_json_close(&payload->json, '}');
}
