/* However a random model is split, stepped, paused, copied or saved, it gives the same bits. The index
 * of a test is its seed. */
#include "tests/environments/models.h"
#include "tests/environments/random_model.h"
#include "tests/environments/record_text.h"

#include <glib/gstdio.h>

enum { RUNS = 3 };

static orr_model *model_of(unsigned seed, bool split) {
    g_autofree char *text = random_model(seed, split);
    g_autoptr(GError) error = NULL;
    orr_model *model = orr_model_parse(text, &error);
    ck_assert_msg(model, "seed %u: %s", seed, error ? error->message : "");
    return model;
}

typedef struct {
    orr_env *env;
    GString *records;
} recorded_run;

static void recorded_run_clear(recorded_run *self) {
    orr_env_free(self->env);
    g_string_free(self->records, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recorded_run, recorded_run_clear)

/* Takes `env`. */
static recorded_run record(orr_env *env) {
    GString *records = g_string_new(NULL);
    orr_env_set_record_receiver(env, append_record, records);
    return (recorded_run){env, records};
}

static recorded_run start(orr_model *model, orr_env_options options) {
    g_autoptr(GError) error = NULL;
    orr_env *env = orr_env_start(model, &options, &error);
    assert_no_error(error);
    return record(env);
}

static void assert_same_figures(const char *name, const orr_figures *a, const orr_figures *b) {
    for (orr_statistic each = 0; each < ORR_STATISTICS; each++) {
        double x = orr_figures_get(a, each), y = orr_figures_get(b, each);
        ck_assert_msg(x == y || (isnan(x) && isnan(y)), "%s.%s: %.17g, not %.17g", name,
                      orr_statistic_name(each), y, x);
    }
}

/* Runs both to the end. */
static void assert_same(const orr_model *model, recorded_run expected, recorded_run found) {
    ck_assert_int_eq(run_until(expected.env, INFINITY), ORR_RUN_FINISHED);
    ck_assert_int_eq(run_until(found.env, INFINITY), ORR_RUN_FINISHED);
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->result_count; i++) {
        const char *name = facts->results[i];
        orr_figures a = figures_of(expected.env, name), b = figures_of(found.env, name);
        assert_same_figures(name, &a, &b);
    }
    ck_assert(g_string_equal(found.records, expected.records));
    ck_assert_uint_gt(orr_env_work(found.env).events, RANDOM_MODEL_DURATION);
    ck_assert_uint_eq(orr_env_work(found.env).events, orr_env_work(expected.env).events);
}

static const orr_env_options interpreted = {.kernel = ORR_KERNEL_INTERPRETED};

START_TEST(children_give_the_flat_result) {
    g_autoptr(orr_model) flat = model_of(_i, false);
    g_autoptr(orr_model) split = model_of(_i, true);
    g_auto(recorded_run) expected = start(flat, interpreted);
    g_auto(recorded_run) found = start(split, interpreted);
    assert_same(flat, expected, found);
}
END_TEST

START_TEST(the_compiled_kernel_gives_the_interpreted_result) {
    g_autoptr(orr_model) model = model_of(_i, true);
    g_auto(recorded_run) expected = start(model, interpreted);
    g_auto(recorded_run) found = start(model, (orr_env_options){.kernel = ORR_KERNEL_COMPILED});
    assert_same(model, expected, found);
    ck_assert(orr_env_work(found.env).compiled);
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
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(orr_model) model = model_of(_i, true);
    g_auto(recorded_run) expected = start(model, interpreted);
    g_auto(recorded_run) found =
        start(model, (orr_env_options){.kernel = ORR_KERNEL_INTERPRETED, .keep_rows = true});
    orr_env_set_tracer(found.env, ignore_trace, NULL);
    while (orr_env_time(found.env) < RANDOM_MODEL_DURATION)
        disturb(found.env, model, random);
    assert_same(model, expected, found);
}
END_TEST

static orr_env *through_a_snapshot(const orr_env *env) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) saved = orr_env_save_bytes(env, &error);
    orr_env *restored = saved ? orr_env_restore_bytes(saved, NULL, &error) : NULL;
    assert_no_error(error);
    return restored;
}

START_TEST(a_chain_of_forks_and_snapshots_ends_where_the_original_does) {
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(orr_model) model = model_of(_i, true);
    g_auto(recorded_run) expected = start(model, interpreted);
    g_auto(recorded_run) found = record(orr_env_fork(expected.env, NULL));
    for (int link = 0; orr_env_time(found.env) < RANDOM_MODEL_DURATION; link++) {
        g_autoptr(orr_env) previous = found.env;
        found.env = link % 8 ? orr_env_fork(previous, NULL) : through_a_snapshot(previous);
        orr_env_set_record_receiver(found.env, append_record, found.records);
        disturb(found.env, model, random);
    }
    assert_same(model, expected, found);
}
END_TEST

static void *run_to_end(void *env) {
    orr_env_run(env, INFINITY, NULL);
    return env;
}

START_TEST(forks_go_on_alike_on_other_threads_until_they_are_rekeyed) {
    g_autoptr(orr_model) model = model_of(_i, true);
    g_auto(recorded_run) original = start(model, interpreted);
    run_until(original.env, 10.5);
    g_string_truncate(original.records, 0);
    g_auto(recorded_run) twin = record(orr_env_fork(original.env, NULL));
    g_autoptr(orr_env) stranger = orr_env_fork(original.env, NULL);
    orr_env_rekey(stranger, 1);
    GThread *threads[] = {g_thread_new(NULL, run_to_end, twin.env), g_thread_new(NULL, run_to_end, stranger)};
    run_until(original.env, INFINITY);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    assert_same(model, original, twin);
    ck_assert_double_ne(orr_env_read(stranger, "a.wind"), orr_env_read(original.env, "a.wind"));
    ck_assert_double_ne(figures_of(stranger, "a.stay").mean, figures_of(original.env, "a.stay").mean);
}
END_TEST

typedef struct {
    orr_model *model;
    GString *records[RUNS];
} company;

static bool take_records(void *data, G_GNUC_UNUSED size_t table, const orr_rows *rows,
                         G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t length,
                         G_GNUC_UNUSED GError **error) {
    append_records(((company *)data)->records[rows->run], rows);
    return true;
}

static bool compare_with_lone_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                                  G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    const company *self = data;
    if (record->status == ORR_RUN_PAUSED)
        return true;
    g_auto(recorded_run) alone =
        start(self->model, (orr_env_options){.run = record->run, .kernel = ORR_KERNEL_INTERPRETED});
    run_until(alone.env, INFINITY);
    const orr_model_facts *facts = orr_model_facts_of(self->model);
    for (size_t i = 0; i < facts->result_count; i++) {
        orr_figures expected = figures_of(alone.env, facts->results[i]);
        assert_same_figures(facts->results[i], &expected, &record->figures[i]);
    }
    ck_assert(g_string_equal(self->records[record->run], alone.records));
    return true;
}

/* Takes `experiment`. */
static orr_experiment *pause_and_restore(orr_experiment *experiment, double until, const orr_sink *sink) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert_int_eq(orr_experiment_run(experiment, until, sink, NULL), ORR_EXPERIMENT_PAUSED);
    orr_experiment_options options = {.threads = 1, .lanes = 2, .kernel = ORR_KERNEL_INTERPRETED};
    orr_experiment *restored =
        orr_experiment_save(experiment, path, &error) ? orr_experiment_restore(path, &options, &error) : NULL;
    assert_no_error(error);
    g_unlink(path);
    orr_experiment_free(experiment);
    return restored;
}

START_TEST(a_run_is_the_same_alone_as_in_company) {
    g_autoptr(orr_model) model = model_of(_i, true);
    company self = {model};
    for (size_t run = 0; run < RUNS; run++)
        self.records[run] = g_string_new(NULL);
    orr_sink sink = {.data = &self, .run = compare_with_lone_run, .records = take_records};
    orr_experiment_options options = {.runs = RUNS, .threads = 1 + _i % 2, .kernel = ORR_KERNEL_INTERPRETED};
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, NULL);
    if (_i % 3 == 0)
        experiment = pause_and_restore(experiment, 20 + _i % 40 / 2.0, &sink);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, &sink, NULL), ORR_EXPERIMENT_FINISHED);
    ck_assert_uint_eq(orr_experiment_summary(experiment)->counted, RUNS);
    for (size_t run = 0; run < RUNS; run++)
        g_string_free(self.records[run], true);
}
END_TEST

/* $RANDOM_MODELS tries more of them. */
Suite *test_suite(void) {
    int count = (int)g_ascii_strtoll(g_getenv("RANDOM_MODELS") ?: "30", NULL, 10);
    Suite *suite = suite_create("invariants");
    TCase *tests = tcase_create("invariants");
    tcase_set_timeout(tests, 300);
    tcase_add_loop_test(tests, children_give_the_flat_result, 0, count);
    tcase_add_loop_test(tests, the_compiled_kernel_gives_the_interpreted_result, 0, count / 10);
    tcase_add_loop_test(tests, pausing_stepping_reading_recording_and_tracing_change_nothing, 0, count);
    tcase_add_loop_test(tests, a_chain_of_forks_and_snapshots_ends_where_the_original_does, 0, count);
    tcase_add_loop_test(tests, forks_go_on_alike_on_other_threads_until_they_are_rekeyed, 0, count / 10);
    tcase_add_loop_test(tests, a_run_is_the_same_alone_as_in_company, 0, count);
    suite_add_tcase(suite, tests);
    return suite;
}
