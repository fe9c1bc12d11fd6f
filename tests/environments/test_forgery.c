/* Each number of a saved run or experiment, in turn, is set to awkward values. The run must then be refused,
 * or go on with no crash and no hang. A seeded share of these is tried; with FORGERIES set to a regular
 * expression, all whose paths match it are, and each is named first. */
#include "tests/environments/models.h"

#include "environments/api/steered.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/results.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/saved_run.h"
#include "environments/snapshot/snapshot.h"
#include "tests/environments/c_model.h"
#include "tests/environments/random_model.h"
#include <glib/gstdio.h>

enum {
    EVENTS = 60,
    ENDS = 40 /* of a long column, only so many are tried at each end */
};
#define TEXTS "/(text|type|targets|note|codes/name|kinds/code)$"

typedef struct {
    char *path;
    size_t offset, size; /* in the serialised whole */
    bool real;
} number;

typedef ORR_ARRAY(number) numbers;

/* The children of a serialised value lie within its bytes. Frames hold doubles. */
static void find_numbers(GVariant *value, const char *whole, const char *path, const char *spared,
                         numbers *found) {
    const char *type = g_variant_get_type_string(value), *letter = type + (*type == 'a');
    if (g_regex_match_simple(spared, path, 0, 0))
        return;
    if (!strchr("dtxuiyb", *letter)) {
        const char *key = NULL;
        if (*type == '{')
            g_variant_get_child(value, 0, "&s", &key);
        g_autofree char *deeper = g_strjoin("/", path, key, NULL);
        for (size_t i = 0; g_variant_is_container(value) && i < g_variant_n_children(value); i++) {
            g_autoptr(GVariant) child = g_variant_get_child_value(value, i);
            find_numbers(child, whole, deeper, spared, found);
        }
        return;
    }
    bool frames = *letter == 'y' && g_str_has_suffix(path, "/frames");
    size_t size = frames || strchr("dtx", *letter) ? 8 : strchr("ui", *letter) ? 4 : 1;
    for (size_t i = 0, count = g_variant_get_size(value) / size; i < count;
         i = i + 1 == ENDS ? MAX(count, 2 * ENDS) - ENDS : i + 1)
        *orr_array_push(found) =
            (number){g_strdup_printf("%s[%zu]", path, i),
                     (size_t)((const char *)g_variant_get_data(value) - whole) + i * size, size,
                     frames || *letter == 'd'};
}

enum { EDGES = 9 };

static void forge(char *bytes, const number *which, unsigned edge) {
    union {
        double real;
        uint64_t whole;
    } value = {0};
    memcpy(&value, bytes + which->offset, which->size);
    double real = value.real;
    uint64_t whole = value.whole;
    if (which->real)
        value.real =
            (double[EDGES]){0, -1, real + 1, real / 2, 1e300, 1e-300, INFINITY, -INFINITY, NAN}[edge];
    else
        value.whole =
            (uint64_t[EDGES]){0,         1,         whole + 1, whole - 1,
                              whole ^ 2, whole ^ 4, whole ^ 8, whole ^ 1ULL << (8 * which->size - 1),
                              UINT64_MAX}[edge];
    memcpy(bytes + which->offset, &value, which->size);
}

/* Each loads a saved form and goes on for a while, and says whether it loaded. */
typedef bool trial(orr_model *model, GVariant *saved, const void *data);

static bool try_run(orr_model *model, GVariant *saved, const void *code) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_team) team = orr_team_new_for_env(model, &(orr_env_options){.keep_rows = true}, NULL);
    bool loaded = orr_team_load(team, &saved, 1, code, &error);
    ck_assert(loaded == !error);
    if (!loaded)
        return false;
    orr_env *env = &team->runs->timeline.root;
    g_free(orr_env_blocked(env));
    for (int i = 0; i < EVENTS && orr_env_step(env, NULL) == ORR_RUN_PAUSED; i++)
        continue;
    g_autoptr(orr_memo) memo = NULL;
    for (size_t i = 0; i < model->facts.result_count; i++)
        orr_run_figures(team->runs, i, &memo);
    g_variant_unref(orr_run_save(team->runs, NULL));
    return true;
}

static bool try_experiment(orr_model *model, GVariant *saved, const void *path) {
    g_autoptr(GError) error = NULL;
    ck_assert(orr_snapshot_write(path, orr_snapshot_pack("experiment", model, saved, NULL), NULL));
    g_autoptr(orr_experiment) experiment =
        orr_experiment_restore(path, &(orr_experiment_options){.threads = 1, .alone = true}, &error);
    ck_assert(!experiment == !!error);
    const orr_experiment_facts *facts = experiment ? orr_experiment_facts_of(experiment) : NULL;
    if (!facts || facts->most_runs > 100 || !orr_experiment_run(experiment, INFINITY, NULL, NULL))
        return false;
    for (size_t i = 0; i < facts->point_count * facts->result_count; i++) {
        orr_experiment_batches(experiment, i % facts->point_count, i / facts->point_count);
        orr_experiment_details(experiment, i % facts->point_count, i / facts->point_count);
    }
    return true;
}

/* Leaves alone the numbers whose paths match `spared`. */
static void try_forgeries(orr_model *model, GVariant *tree, const char *spared, double tries, trial *try,
                          const void *data) {
    g_autoptr(GBytes) whole = g_variant_get_data_as_bytes(tree);
    g_autoptr(GVariant) saved =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, whole, true));
    ck_assert(try(model, saved, data));
    numbers all = {0};
    find_numbers(saved, g_variant_get_data(saved), "", spared, &all);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *wanted = g_getenv("FORGERIES");
    size_t size = g_bytes_get_size(whole), counts[2] = {0};
    for (uint32_t i = 0; i < all.length * EDGES; i++) {
        const number *which = &all.at[i / EDGES];
        if (wanted ? !g_regex_match_simple(wanted, which->path, 0, 0)
                   : g_rand_double(random) * all.length * EDGES > tries)
            continue;
        if (wanted)
            g_printerr("%s, edge %u\n", which->path, i % EDGES);
        char *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size);
        forge(bytes, which, i % EDGES);
        g_autoptr(GVariant) forged = g_variant_ref_sink(
            g_variant_new_from_data(G_VARIANT_TYPE_VARDICT, bytes, size, false, g_free, bytes));
        counts[try(model, forged, data)]++;
    }
    ck_assert(wanted || (counts[false] > 0 && counts[true] > 0));
    ORR_EACH(each, &all)
        g_free(each->path);
    g_free(all.at);
}

START_TEST(a_forged_run_of_a_scenario_is_refused_or_harmless) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_read(SOURCE_ROOT "/tests/environments/samples/works.yaml", &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    run_until(env, 10.25);
    ck_assert(
        orr_env_change(env, &(orr_change){.target = "alarms", .value = 5, .after = 1, .over = 1}, NULL));
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(env), NULL);
    try_forgeries(model, saved, TEXTS, 2000, try_run, NULL);
}
END_TEST

START_TEST(a_forged_run_of_a_random_model_is_refused_or_harmless) {
    for (unsigned seed = 0; seed < 8; seed++) {
        g_autofree char *text = random_model(seed, seed % 2);
        g_autoptr(orr_env) env = start_text(text);
        run_until(env, RANDOM_MODEL_DURATION / 3.0);
        for (unsigned i = 0; i < seed; i++) /* into an instant */
            orr_env_step(env, NULL);
        g_autoptr(GVariant) saved = orr_run_save(orr_run_of(env), NULL);
        try_forgeries(orr_run_of(env)->model, saved, TEXTS, 150, try_run, NULL);
    }
}
END_TEST

/* Some runs have ended or failed, and the rest are paused. Their own states are tried above. */
START_TEST(a_forged_experiment_is_refused_or_harmless) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model =
        orr_model_parse("duration: 8\nruns: 3\nbatches: 2\nwarmup: auto\nparameters: {end: 'uniform(0, 8)', "
                        "k: 1}\nsweep: {k: [1, 2]}\n"
                        "variables: {n: 0}\nstatistics: {n: {quantiles: [0.5], history: true, histogram: "
                        "{lo: 0, hi: 4, bins: 2}}}\n"
                        "processes: {p: {start: 0, steps: [loop: [wait: k, set: {n: n + 1}]]},\n"
                        "            q: {start: end, steps: [{if: k == 1, then: [stop], else: [wait: -1]}]}}",
                        &error);
    assert_no_error(error);
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, NULL, &error);
    g_autofree char *path = NULL;
    ck_assert_int_eq(orr_experiment_run(experiment, 5, NULL, &error), ORR_EXPERIMENT_PAUSED);
    ck_assert(g_close(g_file_open_tmp(NULL, &path, NULL), NULL) &&
              orr_experiment_save(experiment, path, NULL));
    g_auto(orr_snapshot) snapshot = {0};
    ck_assert(orr_snapshot_read(&snapshot, path, NULL, NULL));
    try_forgeries(model, snapshot.body, TEXTS "|/state$", 300, try_experiment, path);
    g_remove(path);
}
END_TEST

/* The frames of C code are its own business. */
START_TEST(a_forged_run_in_c_is_refused_or_harmless) {
    g_autoptr(orr_env) env = c_model_start();
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(env), NULL);
    try_forgeries(orr_run_of(env)->model, saved, TEXTS "|/frames", 1000, try_run, c_model_code());
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("forgery", a_forged_run_of_a_scenario_is_refused_or_harmless,
                    a_forged_run_of_a_random_model_is_refused_or_harmless,
                    a_forged_experiment_is_refused_or_harmless, a_forged_run_in_c_is_refused_or_harmless);
}
