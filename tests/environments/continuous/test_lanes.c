/* A run has the same bits whether its variables are stepped by their own solvers or in lanes, of any width
 * and in any company. */
#include "mixed_model.h"
#include "tests/environments/models.h"
#include "tests/environments/record_text.h"

#include <glib/gstdio.h>

enum { RUNS = 11 };

static void describe(GString *text, const orr_model_facts *facts, const orr_figures *figures, orr_work work) {
    g_string_append_printf(text, "%" G_GUINT64_FORMAT " events, %" G_GUINT64_FORMAT " steps\n", work.events,
                           work.ode_steps);
    for (size_t i = 0; i < facts->result_count; i++) {
        g_string_append(text, facts->results[i]);
        for (orr_statistic each = 0; each < ORR_STATISTICS; each++) {
            double value = orr_figures_get(&figures[i], each);
            g_string_append_printf(text, " %a", isnan(value) ? NAN : value + 0);
        }
        g_string_append_c(text, '\n');
    }
}

static void describe_env(GString *text, const orr_model *model, orr_env *env, const GError *failure) {
    const orr_model_facts *facts = orr_model_facts_of(model);
    g_autofree orr_figures *figures = g_new(orr_figures, facts->result_count);
    for (size_t i = 0; i < facts->result_count; i++)
        figures[i] = figures_of(env, facts->results[i]);
    if (failure)
        g_string_append(text, "failed\n");
    else
        describe(text, facts, figures, orr_env_work(env));
}

ORR_EVENT(onlooker, int) {
    ++*self;
}

/* A run that has a monitor never enters a lane. */
static GString *without_lanes(orr_model *model) {
    GString *text = g_string_new(NULL);
    for (uint64_t run = 0; run < RUNS; run++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env =
            orr_env_start(model, &(orr_env_options){.run = run, .kernel = ORR_KERNEL_INTERPRETED}, NULL);
        orr_env_add_monitor(env, &onlooker, &(int){0});
        orr_env_set_record_receiver(env, append_record, text);
        orr_env_run(env, INFINITY, &error);
        describe_env(text, model, env, error);
    }
    return text;
}

typedef struct {
    const orr_model_facts *facts;
    GString *text;
} listener;

static bool take_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                     G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    const listener *self = data;
    if (record->failure)
        g_string_append(self->text, "failed\n");
    else
        describe(self->text, self->facts, record->figures, record->work);
    return true;
}

static bool take_rows(G_GNUC_UNUSED void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                      G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    return rows->count;
}

static bool take_records(void *data, G_GNUC_UNUSED size_t table, const orr_rows *rows,
                         G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t length,
                         G_GNUC_UNUSED GError **error) {
    append_records(((listener *)data)->text, rows);
    return true;
}

static GString *as_experiment(orr_model *model, orr_experiment_options options, bool with_rows) {
    listener self = {orr_model_facts_of(model), g_string_new(NULL)};
    g_autoptr(GError) error = NULL;
    options.runs = RUNS;
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, &error);
    orr_sink sink = {&self, with_rows ? take_rows : NULL, take_run, .records = take_records};
    orr_experiment_run(experiment, INFINITY, &sink, &error);
    assert_no_error(error);
    return self.text;
}

/* Each run pauses on a tick and between two, and goes on as a fork and then from a file. */
static GString *with_breaks(orr_model *model) {
    GString *text = g_string_new(NULL);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    for (uint64_t run = 0; run < RUNS; run++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.run = run}, NULL);
        const double ends[] = {20 + (double)run, 50.37 + (double)run, INFINITY};
        orr_env_set_record_receiver(env, append_record, text);
        for (size_t i = 0; orr_env_run(env, ends[i], &error) == ORR_RUN_PAUSED; i++) {
            g_autoptr(orr_env) old = env;
            env = i && run % 4 == 0 && orr_env_save(old, path, &error) ? orr_env_restore(path, NULL, &error)
                                                                       : orr_env_fork(old, &error);
            assert_no_error(error);
            orr_env_set_record_receiver(env, append_record, text);
        }
        describe_env(text, model, env, error);
    }
    g_unlink(path);
    return text;
}

/* Takes `got`. */
static void assert_same(const GString *wanted, GString *got, const char *way, const char *scenario) {
    size_t line = 0;
    for (size_t i = 0; wanted->str[i] == got->str[i] && wanted->str[i]; i++)
        line = wanted->str[i] == '\n' ? i + 1 : line;
    ck_assert_msg(g_string_equal(wanted, got), "%s gave\n%.170s\nand not\n%.170s\nfor\n%s", way,
                  got->str + line, wanted->str + line, scenario);
    g_string_free(got, true);
}

static void compare(guint32 seed, orr_kernel kernel) {
    g_autofree char *scenario = mixed_model(seed);
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
    assert_no_error(error);
    g_autoptr(GString) wanted = without_lanes(model);
    ck_assert_msg(strstr(wanted->str, "steps"), "every run failed, of\n%s", scenario);
    static const unsigned lanes[] = {1, 2, 3, RUNS};
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++) {
        g_autofree char *way = g_strdup_printf("%u lanes", lanes[i]);
        orr_experiment_options options = {.lanes = lanes[i], .threads = 1 + (i == 1), .kernel = kernel};
        assert_same(wanted, as_experiment(model, options, (seed + i) % 4 == 0), way, scenario);
    }
    assert_same(wanted, with_breaks(model), "breaks", scenario);
}

START_TEST(interpreted_lanes_agree_with_the_solvers) {
    compare((guint32)_i, ORR_KERNEL_INTERPRETED);
}

START_TEST(compiled_lanes_agree_with_the_solvers) {
    compare(1000000 + (guint32)_i, ORR_KERNEL_COMPILED);
}

/* $MIXED_MODELS tries more of them. */
Suite *test_suite(void) {
    int count = (int)g_ascii_strtoll(g_getenv("MIXED_MODELS") ?: "60", NULL, 10);
    Suite *suite = suite_create("lanes of continuous variables");
    TCase *tests = tcase_create("random mixed models");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, interpreted_lanes_agree_with_the_solvers, 0, count);
    tcase_add_loop_test(tests, compiled_lanes_agree_with_the_solvers, 0, count / 20);
    suite_add_tcase(suite, tests);
    return suite;
}
