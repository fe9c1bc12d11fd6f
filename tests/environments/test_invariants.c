/* However a random model is split, stepped, paused, copied or saved, it gives the same bits. */
#include "tests/environments/models.h"
#include "tests/environments/random_model.h"

#include <glib/gstdio.h>

enum { SEEDS = 21, COMPILED_SEEDS = 3 };

static orr_model *model_of(unsigned seed, bool split) {
    g_autofree char *text = random_model(seed, split);
    g_autoptr(GError) error = NULL;
    orr_model *model = orr_model_parse(text, &error);
    ck_assert_msg(model, "seed %u: %s", seed, error ? error->message : "");
    return model;
}

static orr_env *start(orr_model *model, orr_env_options options) {
    g_autoptr(GError) error = NULL;
    orr_env *env = orr_env_start(model, &options, &error);
    assert_no_error(error);
    return env;
}

static void assert_same_figures(const char *name, const orr_figures *a, const orr_figures *b) {
    for (orr_statistic each = 0; each < ORR_STATISTICS; each++) {
        double x = orr_figures_get(a, each), y = orr_figures_get(b, each);
        ck_assert_msg(x == y || (isnan(x) && isnan(y)), "%s.%s: %.17g, not %.17g", name,
                      orr_statistic_name(each), y, x);
    }
}

/* Runs both to the end. */
static void assert_same(const orr_model *model, orr_env *expected, orr_env *found) {
    ck_assert_int_eq(run_until(expected, INFINITY), ORR_RUN_FINISHED);
    ck_assert_int_eq(run_until(found, INFINITY), ORR_RUN_FINISHED);
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->result_count; i++) {
        orr_figures a = figures_of(expected, facts->results[i]), b = figures_of(found, facts->results[i]);
        assert_same_figures(facts->results[i], &a, &b);
    }
    ck_assert_uint_gt(orr_env_work(found).events, RANDOM_MODEL_DURATION);
    ck_assert_uint_eq(orr_env_work(found).events, orr_env_work(expected).events);
}

static const orr_env_options interpreted = {.kernel = ORR_KERNEL_INTERPRETED};

START_TEST(children_give_the_flat_result) {
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(orr_model) flat = model_of(seed, false);
        g_autoptr(orr_model) split = model_of(seed, true);
        g_autoptr(orr_env) expected = start(flat, interpreted);
        g_autoptr(orr_env) found = start(split, interpreted);
        assert_same(flat, expected, found);
    }
}
END_TEST

START_TEST(the_compiled_kernel_gives_the_interpreted_result) {
    for (unsigned seed = 0; seed < COMPILED_SEEDS; seed++) {
        g_autoptr(orr_model) model = model_of(seed, true);
        g_autoptr(orr_env) expected = start(model, interpreted);
        g_autoptr(orr_env) found = start(model, (orr_env_options){.kernel = ORR_KERNEL_COMPILED});
        assert_same(model, expected, found);
        ck_assert(orr_env_work(found).compiled);
    }
}
END_TEST

static void ignore_trace(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const orr_trace *trace) {
}

static void disturb(orr_env *env, const orr_model *model, GRand *random) {
    double until = orr_env_time(env) + g_rand_double_range(random, 0, 3);
    run_until(env, g_rand_boolean(random) ? ceil(until) : until);
    for (int steps = g_rand_int_range(random, 0, 4); steps > 0; steps--)
        ck_assert(orr_env_step(env, NULL));
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->series_count; i++) {
        orr_env_read(env, facts->series[i]);
        figures_of(env, facts->series[i]);
    }
}

START_TEST(pausing_stepping_reading_recording_and_tracing_change_nothing) {
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(orr_model) model = model_of(seed, true);
        g_autoptr(orr_env) expected = start(model, interpreted);
        g_autoptr(orr_env) found =
            start(model, (orr_env_options){.kernel = ORR_KERNEL_INTERPRETED, .keep_rows = true});
        orr_env_set_tracer(found, ignore_trace, NULL);
        while (orr_env_time(found) < RANDOM_MODEL_DURATION)
            disturb(found, model, random);
        assert_same(model, expected, found);
    }
}
END_TEST

static orr_env *through_a_file(const orr_env *env, const char *path) {
    g_autoptr(GError) error = NULL;
    orr_env *restored = orr_env_save(env, path, &error) ? orr_env_restore(path, NULL, &error) : NULL;
    assert_no_error(error);
    g_remove(path);
    return restored;
}

START_TEST(a_chain_of_forks_and_snapshots_ends_where_the_original_does) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "snapshot", NULL);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(orr_model) model = model_of(seed, true);
        g_autoptr(orr_env) expected = start(model, interpreted);
        g_autoptr(orr_env) found = orr_env_fork(expected, NULL);
        for (int link = 0; orr_env_time(found) < RANDOM_MODEL_DURATION; link++) {
            g_autoptr(orr_env) previous = found;
            found = link % 8 ? orr_env_fork(previous, NULL) : through_a_file(previous, path);
            disturb(found, model, random);
        }
        assert_same(model, expected, found);
    }
    g_rmdir(folder);
}
END_TEST

static void *run_to_end(void *env) {
    orr_env_run(env, INFINITY, NULL);
    return env;
}

START_TEST(forks_go_on_alike_on_other_threads_until_they_are_rekeyed) {
    g_autoptr(orr_model) model = model_of(1, true);
    g_autoptr(orr_env) original = start(model, interpreted);
    run_until(original, 10.5);
    g_autoptr(orr_env) twin = orr_env_fork(original, NULL);
    g_autoptr(orr_env) stranger = orr_env_fork(original, NULL);
    orr_env_rekey(stranger, 1);
    GThread *threads[] = {g_thread_new(NULL, run_to_end, twin), g_thread_new(NULL, run_to_end, stranger)};
    run_until(original, INFINITY);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    assert_same(model, original, twin);
    ck_assert_double_ne(orr_env_read(stranger, "a.wind"), orr_env_read(original, "a.wind"));
    ck_assert_double_ne(figures_of(stranger, "a.stay").mean, figures_of(original, "a.stay").mean);
}
END_TEST

static bool compare_with_lone_run(void *model, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                                  G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    g_autoptr(orr_env) alone =
        start(model, (orr_env_options){.run = record->run, .kernel = ORR_KERNEL_INTERPRETED});
    run_until(alone, INFINITY);
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->result_count; i++) {
        orr_figures expected = figures_of(alone, facts->results[i]);
        assert_same_figures(facts->results[i], &expected, &record->figures[i]);
    }
    return true;
}

START_TEST(a_run_is_the_same_alone_as_in_company) {
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(orr_model) model = model_of(seed, true);
        orr_experiment_options options = {.threads = 1 + seed % 2, .kernel = ORR_KERNEL_INTERPRETED};
        g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, NULL);
        orr_sink sink = {.data = model, .run = compare_with_lone_run};
        ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, &sink, NULL), ORR_EXPERIMENT_FINISHED);
        ck_assert_uint_eq(orr_experiment_summary(experiment)->counted, 3);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF(
        "invariants", children_give_the_flat_result, the_compiled_kernel_gives_the_interpreted_result,
        pausing_stepping_reading_recording_and_tracing_change_nothing,
        a_chain_of_forks_and_snapshots_ends_where_the_original_does,
        forks_go_on_alike_on_other_threads_until_they_are_rekeyed, a_run_is_the_same_alone_as_in_company);
}
