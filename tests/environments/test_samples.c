/* The snapshots in samples/, which every later release must open, and fresh ones of their scenario.
 * With WRITE_SAMPLES set to a folder, the first test writes new ones there. */
#include "tests/environments/models.h"

#include "environments/api/steered.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/fingerprint.h"
#include "environments/snapshot/saved_run.h"
#include "tests/environments/c_model.h"
#include <glib/gstdio.h>

#define SAMPLES SOURCE_ROOT "/tests/environments/samples/"

static const double cut = 10.25;
/* A later release may step its solvers differently. */
static const double across_releases = 1e-6;

/* From its text, so that no path is saved. */
static orr_model *works(void) {
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(SAMPLES "works.yaml", &text, NULL, &error);
    orr_model *model = text ? orr_model_parse(text, &error) : NULL;
    assert_no_error(error);
    return model;
}

static orr_env *env_until(double until) {
    g_autoptr(orr_model) model = works();
    orr_env *env = orr_env_start(model, NULL, NULL);
    run_until(env, until);
    return env;
}

static orr_experiment *advanced(orr_experiment *experiment, double until, GError **error) {
    assert_no_error(*error);
    orr_experiment_run(experiment, until, NULL, error);
    assert_no_error(*error);
    return experiment;
}

static orr_experiment *experiment_until(double until, orr_experiment_options options) {
    g_autoptr(orr_model) model = works();
    g_autoptr(GError) error = NULL;
    return advanced(orr_experiment_new(model, &options, &error), until, &error);
}

static orr_experiment *resumed(const char *path, orr_experiment_options options) {
    g_autoptr(GError) error = NULL;
    return advanced(orr_experiment_restore(path, &options, &error), INFINITY, &error);
}

static void assert_near(const char *name, double found, double expected, double tolerance) {
    ck_assert_msg(fabs(found - expected) <= tolerance * fmax(1, fabs(expected)) ||
                      (isnan(found) && isnan(expected)),
                  "%s: %.17g, not %.17g", name, found, expected);
}

static void assert_closed_forms(const char *name, double final) {
    const struct {
        const char *name;
        double final;
    } known[] = {{"target", 20},
                 {"reached", 17},
                 {"loop.sp", 6},
                 {"loop.echo", 6},
                 {"stiff.fast", cos(30)},
                 {"spring.x", sin(30)},
                 {"shop.served", 14},
                 {"shop.victim_done", 14},
                 {"shop.left", 13},
                 {"shop.bought", 3},
                 {"shop.mended_done", 15},
                 {"shop.heard", 18},
                 {"shop.hot", 20 * log(2)},
                 {"yard.pumped", 12},
                 {"yard.dried", 14},
                 {"yard.woke", 19},
                 {"yard.picked", 21},
                 {"yard.filed", 13},
                 {"yard.both", 29},
                 {"dry.level", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(known[i].name, name))
            assert_near(name, final, known[i].final, across_releases);
}

static const orr_statistic compared[] = {ORR_FINAL, ORR_MEAN, ORR_VARIANCE, ORR_MIN, ORR_MAX};

static void assert_like_uncut(const orr_experiment *found, double tolerance) {
    g_autoptr(orr_experiment) uncut = experiment_until(INFINITY, (orr_experiment_options){0});
    const orr_experiment_facts *facts = orr_experiment_facts_of(found);
    ck_assert_uint_eq(orr_experiment_summary(found)->counted, 3);
    for (size_t i = 0; i < facts->result_count; i++) {
        const char *name = facts->results[i];
        size_t match = orr_experiment_find(uncut, name);
        assert_closed_forms(name, orr_experiment_across(found, 0, i, ORR_FINAL).mean);
        for (size_t k = 0; k < G_N_ELEMENTS(compared); k++)
            assert_near(name, orr_experiment_across(found, 0, i, compared[k]).mean,
                        orr_experiment_across(uncut, 0, match, compared[k]).mean, tolerance);
        orr_details details = orr_experiment_details(found, 0, i);
        for (size_t k = 0; k < details.quantile_count; k++)
            assert_near(name, details.quantiles[k], orr_experiment_details(uncut, 0, match).quantiles[k],
                        tolerance);
    }
}

static void assert_ends_as_uncut(orr_env *found, double tolerance) {
    ck_assert_int_eq(run_until(found, INFINITY), ORR_RUN_FINISHED);
    g_autoptr(orr_model) model = works();
    g_autoptr(orr_env) uncut = env_until(INFINITY);
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->result_count; i++) {
        const char *name = facts->results[i];
        orr_figures a = figures_of(found, name), b = figures_of(uncut, name);
        assert_closed_forms(name, a.final);
        for (size_t k = 0; k < G_N_ELEMENTS(compared); k++)
            assert_near(name, orr_figures_get(&a, compared[k]), orr_figures_get(&b, compared[k]), tolerance);
    }
}

static void write_samples(const char *folder) {
    g_autofree char *env_path = g_build_filename(folder, "environment.snapshot", NULL);
    g_autofree char *experiment_path = g_build_filename(folder, "experiment.snapshot", NULL);
    g_autofree char *c_path = g_build_filename(folder, "c.snapshot", NULL);
    g_autoptr(orr_env) env = env_until(cut), in_c = c_model_start();
    g_autoptr(orr_experiment) experiment = experiment_until(cut, (orr_experiment_options){0});
    ck_assert(orr_env_save(env, env_path, NULL) && orr_experiment_save(experiment, experiment_path, NULL) &&
              orr_env_save(in_c, c_path, NULL));
}

START_TEST(the_sample_environment_ends_as_an_uncut_run_does) {
    if (g_getenv("WRITE_SAMPLES"))
        write_samples(g_getenv("WRITE_SAMPLES"));
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) found = orr_env_restore(SAMPLES "environment-1.snapshot", NULL, &error);
    assert_no_error(error);
    ck_assert_double_eq(orr_env_time(found), cut);
    assert_ends_as_uncut(found, across_releases);
}
END_TEST

static double atol_of(orr_env *root, const char *child) {
    orr_solver solver;
    orr_env_solver(orr_env_child(root, child), 0, &solver);
    return solver.options.atol;
}

START_TEST(format_1_keeps_the_absolute_tolerance_that_was_its_default) {
    g_autoptr(orr_env) old = orr_env_restore(SAMPLES "environment-1.snapshot", NULL, NULL);
    g_autoptr(orr_env) fresh = env_until(cut);
    ck_assert_double_eq(atol_of(old, "stiff"), 1e-10);
    ck_assert_double_eq(atol_of(old, "spring"), 1e-12);
    ck_assert_double_eq(atol_of(fresh, "stiff"), 0);
}
END_TEST

START_TEST(the_sample_experiment_ends_as_an_uncut_one_does) {
    g_autoptr(orr_experiment) found = resumed(SAMPLES "experiment-1.snapshot", (orr_experiment_options){0});
    assert_like_uncut(found, across_releases);
}
END_TEST

static void assert_c_ends_as_uncut(orr_env *found, double tolerance) {
    g_autoptr(orr_env) uncut = c_model_start();
    run_until(uncut, INFINITY);
    run_until(found, INFINITY);
    ck_assert_double_gt(orr_env_read(found, "flag"), 1);
    assert_near("knob", orr_env_read(found, "knob"), 0.09, 1e-12);
    const char *names[] = {"pool", "kept.level", "flag", "knob"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        orr_figures a = figures_of(found, names[i]), b = figures_of(uncut, names[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(compared); k++)
            assert_near(names[i], orr_figures_get(&a, compared[k]), orr_figures_get(&b, compared[k]),
                        tolerance);
    }
}

START_TEST(the_sample_of_c_code_ends_as_an_uncut_run_does_and_a_fresh_one_bit_for_bit) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) found = orr_env_restore(SAMPLES "c-1.snapshot", c_model_code(), &error);
    assert_no_error(error);
    assert_c_ends_as_uncut(found, across_releases);
    g_autoptr(orr_env) paused = c_model_start();
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(paused), NULL);
    g_autoptr(orr_team) team = orr_team_new_for_env(orr_run_of(paused)->model, &(orr_env_options){0}, NULL);
    ck_assert(orr_team_load(team, &saved, 1, c_model_code(), NULL));
    assert_c_ends_as_uncut(&team->runs->timeline.root, 0);
}
END_TEST

START_TEST(a_fresh_snapshot_goes_on_bit_for_bit_on_another_back_end_and_in_other_company) {
    const orr_experiment_options ways[] = {{.kernel = ORR_KERNEL_INTERPRETED, .lanes = 1, .threads = 2},
                                           {.kernel = ORR_KERNEL_COMPILED, .lanes = 3, .threads = 1}};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "snapshot", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(orr_experiment) paused = experiment_until(cut, ways[i]);
        ck_assert(orr_experiment_save(paused, path, NULL));
        g_autoptr(orr_experiment) found = resumed(path, ways[1 - i]);
        assert_like_uncut(found, 0);
    }
    g_remove(path);
    g_rmdir(folder);
}
END_TEST

START_TEST(a_saved_run_goes_on_bit_for_bit_at_every_vector_width) {
    g_autoptr(orr_env) paused = env_until(cut);
    orr_model *model = orr_run_of(paused)->model;
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(paused), NULL);
    for (unsigned width = 2; width <= 8; width *= 2) {
        g_autoptr(orr_team) team = orr_team_new_for_env(model, &(orr_env_options){0}, NULL);
        orr_engine_free(team->engine);
        team->engine = team->runs->engine =
            orr_engine_new(model->plant->plan, 2 * width,
                           &(orr_engine_options){ORR_BACKEND_INTERPRETED, .width = width}, NULL);
        ck_assert(orr_team_load(team, &saved, 1, NULL, NULL));
        assert_ends_as_uncut(&team->runs->timeline.root, 0);
    }
}
END_TEST

/* A wrong `shape` stands in for a release that divides the variables otherwise. */
START_TEST(solvers_of_another_shape_start_afresh_from_the_saved_values) {
    g_autoptr(orr_env) paused = env_until(cut);
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(paused), NULL);
    g_autoptr(GVariant) other = rewritten(saved, "'shape': <[^>]*>", "'shape': <[uint64 0]>");
    g_autoptr(orr_team) team = orr_team_new_for_env(orr_run_of(paused)->model, &(orr_env_options){0}, NULL);
    ck_assert(orr_team_load(team, &other, 1, NULL, NULL));
    orr_solver solver;
    orr_env_solver(orr_env_child(&team->runs->timeline.root, "spring"), 0, &solver);
    ck_assert(solver.changed);
    assert_ends_as_uncut(&team->runs->timeline.root, across_releases);
}
END_TEST

static orr_env *loaded_into(const char *text, orr_env *paused, GError **error) {
    g_autoptr(GVariant) saved = orr_run_save(orr_run_of(paused), NULL);
    g_autoptr(orr_model) model = orr_model_parse(text, NULL);
    g_autoptr(orr_team) team = orr_team_new_for_env(model, &(orr_env_options){0}, NULL);
    return orr_team_load(team, &saved, 1, NULL, error) ? &g_steal_pointer(&team)->runs->timeline.root : NULL;
}

#define SHOP                                                                                                 \
    "duration: 20\nresources: {desk: {capacity: 1}}\nstores: {rack: {}}\ntanks: {silo: {initial: 3}}\n"      \
    "interventions: [{at: 2, target: b, value: 8, profile: ramp, over: 8}]\n"                                \
    "processes: {p: {start: [0, 1], steps: [loop: [request: desk, wait: exponential(1), release: desk,\n"    \
    "  set: {a: a + 1}, put: {store: rack, value: a}, put: {tank: silo, amount: 1}]]}}\n"

/* Writing things in another order, and more of them, stands in for a compiler that numbers them so. */
START_TEST(cells_and_streams_are_found_by_name) {
    const char then[] =
        SHOP "variables: {a: 0, b: 0}\ncontinuous: {x: {initial: 0, rate: b}, y: {initial: 1, rate: -y}}";
    g_autoptr(orr_env) paused = start_text(then);
    run_until(paused, 6);
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_env) moved =
        loaded_into(SHOP "parameters: {drawn: 'uniform(0, 1)'}\nvariables: {c: 7, b: 0, a: 0}\n"
                         "continuous: {y: {initial: 1, rate: -y}, x: {initial: 0, rate: b}}",
                    paused, &error);
    assert_no_error(error);
    ck_assert(
        !loaded_into(SHOP "variables: {b: 0, a: 0}\ncontinuous: {x: {initial: 0, rate: b}}", paused, &error));
    assert_error_says(error, "has no variable 'y'");
    run_until(paused, INFINITY);
    run_until(moved, INFINITY);
    ck_assert(orr_env_read(moved, "c") == 7 && orr_env_read(moved, "b") == 8);
    assert_near("y", orr_env_read(moved, "y"), exp(-20), 1e-8);
    const char *names[] = {"a", "b", "x", "desk.busy", "desk.queue", "rack.size", "silo.level"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_near(names[i], figures_of(moved, names[i]).mean, figures_of(paused, names[i]).mean, 1e-8);
}
END_TEST

START_TEST(a_different_numbering_is_noticed_and_named) {
    const char *cases[][3] = {
        {"triggers: [{when: time > 1, do: [stop]}, {when: time > 2, do: [stop]}]",
         "triggers: [{when: time > 2, do: [stop]}, {when: time > 1, do: [stop]}]", "'trigger time > 1 at"},
        {"processes: {p: {start: 0, steps: [stop]}, q: {start: 0, steps: [stop]}}",
         "processes: {q: {start: 0, steps: [stop]}, p: {start: 0, steps: [stop]}}", "'start of p at"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(orr_model) then = orr_model_parse(cases[i][0], NULL);
        g_autoptr(orr_model) now = orr_model_parse(cases[i][1], NULL);
        g_auto(GStrv) lines = orr_fingerprint_of(then);
        const char *const *fingerprint = (const char *const *)lines;
        g_autofree char *difference = orr_fingerprint_difference(now, fingerprint);
        ck_assert_ptr_null(orr_fingerprint_difference(then, fingerprint));
        ck_assert_msg(difference && strstr(difference, cases[i][2]), "%s", difference ? difference : "none");
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("samples", the_sample_environment_ends_as_an_uncut_run_does,
                    format_1_keeps_the_absolute_tolerance_that_was_its_default,
                    the_sample_experiment_ends_as_an_uncut_one_does,
                    the_sample_of_c_code_ends_as_an_uncut_run_does_and_a_fresh_one_bit_for_bit,
                    a_fresh_snapshot_goes_on_bit_for_bit_on_another_back_end_and_in_other_company,
                    a_saved_run_goes_on_bit_for_bit_at_every_vector_width,
                    solvers_of_another_shape_start_afresh_from_the_saved_values,
                    cells_and_streams_are_found_by_name, a_different_numbering_is_noticed_and_named);
}
