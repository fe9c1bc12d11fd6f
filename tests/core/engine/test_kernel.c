/* The compiled kernel: its bits, its cache, and how it does without. Each test has a cache of its own. */
#include "tests/core/engine/plants.h"
#include "tests/suite.h"

#include <glib/gstdio.h>
#include <pthread.h>

static char *home, *cache;

static void remove_tree(const char *path) {
    g_autoptr(GDir) files = g_dir_open(path, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        remove_tree(child);
    }
    g_remove(path);
}

/* GLib reads the variable once, so the folder is the same for all tests, and emptied between them. */
static void make_home(void) {
    home = g_dir_make_tmp("orrery-test-XXXXXX", NULL);
    cache = g_build_filename(home, "orrery", NULL);
    g_setenv("XDG_CACHE_HOME", home, true);
}

static void remove_home(void) {
    remove_tree(home);
    g_free(home);
    g_free(cache);
}

static void clean_up(void) {
    remove_tree(cache);
    g_unsetenv("CC");
}

/* The path of the only file in the cache, or NULL if it is empty. */
static char *cached_file(void) {
    g_autoptr(GDir) files = g_dir_open(cache, 0, NULL);
    const char *name = files ? g_dir_read_name(files) : NULL;
    char *path = name ? g_build_filename(cache, name, NULL) : NULL;
    ck_assert(!name || !g_dir_read_name(files));
    return path;
}

static const char small_plant[] = "secret ou std=1 tau=5\ny lag tau=3 .u=secret\n";

/* Runs a fresh plan, checks it against the interpreter, and says what ran it. */
static orr_backend run(const char *text, uint32_t lanes, orr_engine_options options) {
    g_autoptr(test_plant) plant = test_plant_new(text, true);
    g_autoptr(orr_engine) engine = test_engine_new(plant, lanes, 0, options);
    g_autoptr(orr_engine) reference = test_engine_new(plant, 1, lanes - 1, INTERPRETED);
    orr_engine_advance(engine, 200);
    orr_engine_advance(reference, 200);
    assert_same_lanes(plant, engine, lanes - 1, reference, 0);
    return orr_engine_backend(engine);
}

#define RUN_SMALL(backend) run(small_plant, 1, (orr_engine_options){ORR_BACKEND_##backend})

START_TEST(has_the_bits_of_the_interpreter) {
    g_autofree char *text = test_random_plant(400 + _i);
    orr_engine_options options = {ORR_BACKEND_COMPILED, .width = 2U << _i % 3};
    ck_assert_int_eq(run(text, _i % 2 ? 9 : 1, options), ORR_BACKEND_COMPILED);
}
END_TEST

/* Costly functions inside a feedback loop, between loops and on a slow turn, with a test that crosses them;
 * a slow setpoint; and operators that exchange no signal with the rest.
 */
static const char costly_operators[] =
    "inside lag tau=3 .u=cos(inside)+exp(-abs(inside))+g0_0\n"
    "between lag tau=4 .u=if(inside>7,tanh(inside),log(abs(g1_0)))\n"
    "looked table x=0;1;3 y=1;0;4 .u=between\n"
    "slow white_noise std=1 period=3 phase=1 .u=exp(looked)\n"
    "after lag tau=2 .u=abs(slow)^looked+outside+target\n"
    "target schedule value=2 period=90 phase=7\n"
    "apart ou std=3 tau=200\nlate delay theta=700 .u=apart\n"
    "like0 ou std=3 tau=90\nlike1 ou std=3 tau=90\nlike2 ou std=3 tau=90\nlike3 ou std=3 tau=90\n";

static uint32_t random_signal(const test_plant *plant, GRand *random) {
    uint32_t signal = g_rand_int(random) % plant->graph->signals.length / 3 * 3; /* planned to be watched */
    return plant->graph->signals.at[signal].hidden ? 0 : signal;
}

/* Now and then an input, a step, a ramp, a new key or a watch, which is wider or narrower. */
static void meddle(const test_plant *plant, orr_engine *engine, uint32_t seed, uint32_t *watched) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint32_t parameter = g_rand_int(random) % plant->graph->parameters.length;
    double value = g_rand_double_range(random, 0.5, 9), size = 1 << g_rand_int_range(random, 0, 10);
    if (seed % 5 == 0)
        orr_engine_set_input(engine, 0, 0, value);
    if (seed % 31 == 0)
        orr_engine_set_key(engine, 0, 1, seed);
    if (orr_graph_check_parameter(plant->graph, parameter, value, true, NULL) && seed % 3 == 0)
        orr_engine_ramp_parameter(engine, 0, parameter, value, size - 1);
    if (seed % 4 && !orr_engine_tripped(engine, 0))
        return;
    for (int i = 0; i < 2; i++) {
        orr_engine_unwatch(engine, 0, watched[i]);
        watched[i] = random_signal(plant, random);
        double now = orr_engine_signal(engine, 0, watched[i]);
        if (isfinite(now) && g_rand_int(random) % 4)
            orr_engine_watch(engine, 0, watched[i], now - size, now + size);
    }
}

static void assert_same_saves(const orr_engine *a, const orr_engine *b) {
    g_autoptr(GVariant) first = g_variant_ref_sink(orr_engine_save_lane(a, 0)),
                        second = g_variant_ref_sink(orr_engine_save_lane(b, 0));
    g_autofree char *text = g_variant_print(first, false), *other = g_variant_print(second, false);
    g_autoptr(GString) x = g_string_new(text), y = g_string_new(other);
    g_string_replace(x, "-nan", "nan", 0);
    g_string_replace(y, "-nan", "nan", 0);
    ck_assert(g_string_equal(x, y));
}

START_TEST(stretches_have_them_too) {
    g_autofree char *piece = test_random_piece(500 + _i, 8),
                    *text = g_strconcat(piece, costly_operators, NULL);
    g_autoptr(test_plant) plant = test_plant_new(text, _i % 2);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(orr_engine) staged =
        test_engine_new(plant, 1, 0, (orr_engine_options){ORR_BACKEND_COMPILED, .width = 2U << _i % 3});
    g_autoptr(orr_engine) reference = test_engine_new(plant, 1, 0, INTERPRETED);
    orr_engine *engines[] = {staged, reference};
    uint32_t watched[2][2] = {0};
    for (int i = 0; i < 2; i++) {
        orr_engine_restart(engines[i], -450);
        orr_engine_initialise(engines[i], 0);
    }
    while (orr_engine_tick(staged) < 60000) {
        int64_t end = orr_engine_tick(staged) + g_rand_int_range(random, 1, 2 << g_rand_int(random) % 10);
        ck_assert_int_eq(orr_engine_advance(staged, end), orr_engine_advance(reference, end));
        ck_assert(orr_engine_tripped(staged, 0) == orr_engine_tripped(reference, 0));
        uint32_t seed = g_rand_int(random);
        for (int i = 0; i < 2; i++)
            meddle(plant, engines[i], seed, watched[i]);
        if (seed % 7 < 3)
            assert_same_lanes(plant, staged, 0, reference, 0);
    }
    assert_same_saves(staged, reference);
    ck_assert_int_eq(orr_engine_backend(staged), ORR_BACKEND_COMPILED);
}
END_TEST

static void *copy_lane(void *data) {
    orr_engine **pair = data;
    orr_engine_copy_lane(pair[0], 0, pair[1], 0, NULL);
    return NULL;
}

/* A store to the original, even of the value that it holds, is a race that ThreadSanitizer reports. */
START_TEST(threads_may_copy_an_engine_at_rest) {
    g_autoptr(test_plant) plant =
        test_plant_new("u ou std=1 tau=5\npipe variable_delay capacity=9 max_delay=30 .u=u\n", true);
    g_autoptr(orr_engine) original = test_engine_new(plant, 1, 0, (orr_engine_options){ORR_BACKEND_COMPILED});
    orr_engine_advance(original, 100);
    orr_engine_catch_up(original);
    pthread_t threads[3];
    orr_engine *pairs[G_N_ELEMENTS(threads)][2];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        pairs[i][0] = test_engine_new(plant, 1, 1, INTERPRETED);
        pairs[i][1] = original;
        pthread_create(&threads[i], NULL, copy_lane, pairs[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_same_saves(original, pairs[i][0]);
        orr_engine_free(pairs[i][0]);
    }
}
END_TEST

START_TEST(a_long_kernel_has_them_too) {
    g_autoptr(GString) text = g_string_new("y0 ou std=1 tau=5\n");
    for (int i = 1; i < 150; i++)
        g_string_append_printf(text, "y%d pid Kc=0.5 Ti=9 lo=-5 .pv=y%d .sp=y%d\n", i, i - 1, i / 2);
    ck_assert_int_eq(run(text->str, 1, (orr_engine_options){ORR_BACKEND_COMPILED}), ORR_BACKEND_COMPILED);
}
END_TEST

START_TEST(is_cached_only_when_it_pays_and_then_used_at_once) {
    ck_assert_int_eq(RUN_SMALL(AUTO), ORR_BACKEND_INTERPRETED);
    ck_assert(!g_file_test(cache, G_FILE_TEST_EXISTS));
    ck_assert_int_eq(RUN_SMALL(COMPILED), ORR_BACKEND_COMPILED);
    ck_assert_int_eq(RUN_SMALL(AUTO), ORR_BACKEND_COMPILED);
    ck_assert_int_eq(RUN_SMALL(INTERPRETED), ORR_BACKEND_INTERPRETED);
    const char *renamed = "other ou std=2 tau=50\nz lag tau=30 .u=other\n";
    ck_assert_int_eq(run(renamed, 1, (orr_engine_options){0}), ORR_BACKEND_COMPILED);
}
END_TEST

START_TEST(takes_over_in_the_middle_of_a_run) {
    g_autoptr(test_plant) plant = test_plant_new(small_plant, true);
    g_autoptr(orr_engine) engine = test_engine_new(plant, 1, 0, (orr_engine_options){.lane_ticks = 1e12});
    g_autoptr(orr_engine) reference = test_engine_new(plant, 1, 0, INTERPRETED);
    int64_t tick = orr_engine_advance(engine, 1);
    ck_assert_int_eq(orr_engine_backend(engine), ORR_BACKEND_INTERPRETED);
    while (orr_engine_backend(engine) == ORR_BACKEND_INTERPRETED) {
        g_usleep(20000);
        tick = orr_engine_advance(engine, tick + 100000);
    }
    orr_engine_advance(reference, tick);
    assert_same_lanes(plant, engine, 0, reference, 0);
}
END_TEST

START_TEST(a_damaged_file_is_built_again) {
    RUN_SMALL(COMPILED);
    g_autofree char *path = cached_file(), *object = NULL;
    size_t length;
    ck_assert(g_file_get_contents(path, &object, &length, NULL));
    ck_assert(g_file_set_contents(path, object, (gssize)length / 3, NULL));
    ck_assert_int_eq(RUN_SMALL(AUTO), ORR_BACKEND_INTERPRETED);
    ck_assert_int_eq(RUN_SMALL(COMPILED), ORR_BACKEND_COMPILED);
}
END_TEST

START_TEST(a_missing_or_failing_compiler_costs_only_speed) {
    const char *compilers[] = {"no-such-compiler", "false", "true", "'"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        g_setenv("CC", compilers[i], true);
        ck_assert_int_eq(RUN_SMALL(COMPILED), ORR_BACKEND_INTERPRETED);
        ck_assert_ptr_null(cached_file());
    }
}
END_TEST

START_TEST(a_compiler_for_fast_math_changes_no_result) {
    static const char plant[] = "x ou std=1 tau=5\ny lag tau=3 .u=exp(x)/3\n";
    const orr_engine_options options = {ORR_BACKEND_COMPILED};
    g_setenv("CC", "cc -Ofast -ffast-math -march=native", true);
    ck_assert_int_eq(run(plant, 1, options), ORR_BACKEND_COMPILED);
    g_setenv("CC", "sh -c 'cc \"$@\" -ffast-math' cc", true);
    run(plant, 1, options);
    g_setenv("CC", "sh -c 'cc \"$@\" -fsingle-precision-constant -ffinite-math-only' cc", true);
    ck_assert_int_eq(run(plant, 1, options), ORR_BACKEND_INTERPRETED);
    volatile double tiny = 1e-310;
    ck_assert(tiny * 2 > 0);
}
END_TEST

START_TEST(an_unusable_or_shared_cache_is_left_alone) {
    ck_assert(g_file_set_contents(cache, "not a folder", -1, NULL));
    ck_assert_int_eq(RUN_SMALL(COMPILED), ORR_BACKEND_COMPILED);
    ck_assert(g_remove(cache) == 0 && g_mkdir(cache, 0700) == 0 && g_chmod(cache, 0777) == 0);
    ck_assert_int_eq(RUN_SMALL(COMPILED), ORR_BACKEND_COMPILED);
    ck_assert_ptr_null(cached_file());
}
END_TEST

START_TEST(nothing_waits_for_a_slow_compiler_or_leaves_its_files) {
    g_setenv("CC", "sh -c 'sleep 100'", true);
    gint64 begun = g_get_monotonic_time();
    ck_assert_int_eq(run(small_plant, 1, (orr_engine_options){.lane_ticks = 1e12}), ORR_BACKEND_INTERPRETED);
    ck_assert_int_lt(g_get_monotonic_time() - begun, 50L * G_USEC_PER_SEC);
    ck_assert(g_file_test(cache, G_FILE_TEST_IS_DIR));
    ck_assert_ptr_null(cached_file());
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("engine kernel");
    TCase *tests = tcase_create("kernel");
    tcase_set_timeout(tests, 120);
    tcase_add_unchecked_fixture(tests, make_home, remove_home);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_loop_test(tests, has_the_bits_of_the_interpreter, 0, 6);
    tcase_add_loop_test(tests, stretches_have_them_too, 0, 6);
    tcase_add_test(tests, threads_may_copy_an_engine_at_rest);
    tcase_add_test(tests, a_long_kernel_has_them_too);
    tcase_add_test(tests, is_cached_only_when_it_pays_and_then_used_at_once);
    tcase_add_test(tests, takes_over_in_the_middle_of_a_run);
    tcase_add_test(tests, a_compiler_for_fast_math_changes_no_result);
    tcase_add_test(tests, a_damaged_file_is_built_again);
    tcase_add_test(tests, a_missing_or_failing_compiler_costs_only_speed);
    tcase_add_test(tests, an_unusable_or_shared_cache_is_left_alone);
    tcase_add_test(tests, nothing_waits_for_a_slow_compiler_or_leaves_its_files);
    suite_add_tcase(suite, tests);
    return suite;
}
