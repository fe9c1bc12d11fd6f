/* Scenarios: read, expanded, compiled, run, saved and restored. With $FUZZ_SNAPSHOTS, what is saved goes to
 * that folder, as seeds for the target `snapshot`. */
#include "fuzz.h"

#include <math.h>

static char *snapshot_path(const char *kind) {
    static unsigned count;
    const char *folder = g_getenv("FUZZ_SNAPSHOTS");
    return folder ? g_strdup_printf("%s/%s-%u", folder, kind, count++) : g_strdup("saved");
}

/* Whatever is saved must load. */
static void run_env(orr_model *model, double pause) {
    GError *error = NULL;
    g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.keep_rows = true}, &error);
    if (!fuzz_outcome(env, &error) || !fuzz_outcome(orr_env_run(env, pause, &error), &error))
        return;
    g_autofree char *path = snapshot_path("environment");
    g_autoptr(orr_env) restored =
        orr_env_save(env, path, &error) ? orr_env_restore(path, NULL, &error) : NULL;
    g_assert_no_error(error);
    fuzz_finish_env(restored);
}

static void run_experiment(orr_model *model, double pause) {
    GError *error = NULL;
    orr_experiment_options options = fuzz_experiment_options;
    options.runs = 2;
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, &error);
    if (!fuzz_outcome(experiment, &error) || !fuzz_run_experiment(experiment, pause))
        return;
    g_autofree char *path = snapshot_path("experiment");
    g_autoptr(orr_experiment) restored =
        orr_experiment_save(experiment, path, &error) ? orr_experiment_restore(path, &options, &error) : NULL;
    g_assert_no_error(error);
    fuzz_run_experiment(restored, INFINITY);
}

void fuzz_input(const char *text, size_t size) {
    fuzz_write("input.yaml", text, size);
    GError *error = NULL;
    g_autoptr(orr_model) model = orr_model_read("input.yaml", &error);
    if (!fuzz_outcome(model, &error))
        return;
    const orr_model_facts *facts = orr_model_facts_of(model);
    double pause = fmin(facts->duration * 0.45, facts->dt > 0 ? 10.5 * facts->dt : 7.25);
    if (size % 2 || g_getenv("FUZZ_SNAPSHOTS"))
        run_env(model, pause);
    if (size % 2 == 0 || g_getenv("FUZZ_SNAPSHOTS"))
        run_experiment(model, pause);
}
