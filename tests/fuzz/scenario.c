/* Scenarios: read, expanded, compiled, run, saved, linearised and restored. With $FUZZ_SNAPSHOTS, what is
 * saved goes to that folder, as seeds for the target `snapshot`. */
#include "fuzz.h"

#include <math.h>

static char *snapshot_path(const char *kind) {
    static unsigned count;
    const char *folder = g_getenv("FUZZ_SNAPSHOTS");
    return folder ? g_strdup_printf("%s/%s-%u", folder, kind, count++) : g_strdup("saved");
}

/* Whatever is saved must load, and go on with the same bits as the run that was saved and then linearised. */
static void run_env(orr_model *model, double pause, unsigned choice) {
    GError *error = NULL;
    g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.keep_rows = true}, &error);
    if (!fuzz_outcome(env, &error) || !fuzz_outcome(orr_env_run(env, pause, &error), &error))
        return;
    g_autofree char *path = snapshot_path("environment");
    g_autoptr(orr_env) restored =
        orr_env_save(env, path, &error) ? orr_env_restore(path, NULL, &error) : NULL;
    g_assert_no_error(error);
    fuzz_linearize(env, choice);
    g_autofree char *wanted = fuzz_results_at(env, 2 * pause), *found = fuzz_results_at(restored, 2 * pause);
    if (wanted && found && !g_str_equal(wanted, found))
        g_error("the run gave\n%s\nand its snapshot\n%s", wanted, found);
    if (found)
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
        run_env(model, pause, g_str_hash(text));
    if (size % 2 == 0 || g_getenv("FUZZ_SNAPSHOTS"))
        run_experiment(model, pause);
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t room, GRand *random) {
    return (ONE_IN(2) ? fuzz_mutate_scenario(data, size, room, random) : 0)
               ?: fuzz_mutate_text(data, size, room, random);
}

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* libFuzzer would choose this for half of its mutations, and the inputs would only grow. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *merged, size_t room, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    return ONE_IN(8) ? fuzz_merge_scenarios(first, first_size, second, second_size, merged, room, random) : 0;
}
