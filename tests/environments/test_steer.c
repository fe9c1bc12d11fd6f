/* Running until a condition, and reading and setting by handles, alone and in lanes. */
#include "tests/environments/continuous/mixed_model.h"
#include "tests/environments/models.h"
#include "tests/environments/random_model.h"

enum { LANES = 5, SEEDS = 12, BEFORE_ANY_STOP = 20 };

static orr_model *model_of(const char *text) {
    g_autoptr(GError) error = NULL;
    orr_model *model = orr_model_parse(text, &error);
    assert_no_error(error);
    return model;
}

static bool meets(orr_env *env, const char *condition, double until) {
    g_autoptr(GError) error = NULL;
    bool met = false;
    orr_env_run_until(env, condition, until, &met, &error);
    assert_no_error(error);
    return met;
}

static void assert_same(const char *name, double found, double expected) {
    ck_assert_msg(found == expected || (isnan(found) && isnan(expected)), "%s: %.17g, not %.17g", name, found,
                  expected);
}

START_TEST(a_brief_crossing_is_located) {
    g_autoptr(orr_env) env =
        start_text("{duration: 10, equations: {gap: 5 - h},"
                   " continuous: {h: {initial: 0, rate: v}, v: {initial: 10, rate: -10}}}");
    ck_assert(!meets(env, "h > 4", 0.25));
    ck_assert_double_eq(orr_env_time(env), 0.25);
    ck_assert(meets(env, "gap < 0.0005", INFINITY));
    ck_assert_double_eq_tol(orr_env_time(env), 0.99, 1e-6);
    double then = orr_env_time(env);
    ck_assert(meets(env, "gap < 0.0005", INFINITY));
    ck_assert_double_eq(orr_env_time(env), then);
    ck_assert(meets(env, "time >= 3 and v < 0", INFINITY));
    ck_assert_double_eq_tol(orr_env_time(env), 3, 1e-9);
    ck_assert(!meets(env, "h > 6", INFINITY));
    ck_assert_double_eq(orr_env_time(env), 10);
}
END_TEST

START_TEST(events_signals_and_ramps_end_the_wait) {
    g_autoptr(orr_env) env = start_text(
        "{duration: 100, dt: 1, init: none, variables: {n: 0, blip: 0, r: 0},"
        " operators: [{id: one, op: schedule, value: 1}, {id: y, op: lag, tau: 40, inputs: {u: one}}],"
        " processes: {p: {start: 0, steps: [loop: [wait: 0.3, set: {blip: 1}, set: {blip: 0, n: n + 1}]]}}}");
    ck_assert(meets(env, "n >= 5 or blip > 0", INFINITY));
    ck_assert_double_eq_tol(orr_env_time(env), 1.5, 1e-12);
    ck_assert(orr_env_change(env, &(orr_change){"r", 10, .over = 20}, NULL));
    ck_assert(meets(env, "r >= 1.1", INFINITY));
    ck_assert_double_eq_tol(orr_env_time(env), 3.7, 1e-9);
    ck_assert(orr_env_change(env, &(orr_change){"one", 50}, NULL));
    g_autoptr(orr_env) polled = orr_env_fork(env, NULL);
    while (orr_env_read(polled, "y") <= 20)
        run_until(polled, floor(orr_env_time(polled)) + 1);
    ck_assert(meets(env, "y > 20", INFINITY));
    ck_assert_double_eq(orr_env_time(env), orr_env_time(polled) - 1);
    ck_assert_double_eq(orr_env_read(env, "y"), orr_env_read(polled, "y"));
}
END_TEST

START_TEST(waiting_for_conditions_changes_no_result) {
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autofree char *text = seed % 2 ? random_model(seed, true) : mixed_model(seed);
        g_autoptr(orr_env) expected = run_text(text);
        g_autoptr(orr_env) found = start_text(text);
        const orr_model_facts *facts = orr_model_facts_of(orr_env_model(found));
        for (size_t i = 0; i < facts->series_count; i++) {
            if (!orr_model_getter(orr_env_model(found), facts->series[i], NULL))
                continue;
            g_autofree char *moved = g_strdup_printf("abs(%s - %.3f) > 0.3", facts->series[i],
                                                     orr_env_read(found, facts->series[i]));
            meets(found, moved, fmin(orr_env_time(found) + 2, BEFORE_ANY_STOP));
        }
        g_autoptr(GBytes) saved = orr_env_save_bytes(found, NULL);
        g_autoptr(orr_env) restored = orr_env_restore_bytes(saved, NULL, NULL);
        ck_assert_ptr_nonnull(restored);
        run_until(restored, INFINITY);
        for (size_t i = 0; i < facts->result_count; i++)
            assert_same(facts->results[i], figures_of(restored, facts->results[i]).mean,
                        figures_of(expected, facts->results[i]).mean);
    }
}
END_TEST

static void assert_lanes_read_alike(orr_plant *plant, orr_env *const *alone) {
    const orr_model_facts *facts = orr_model_facts_of(orr_plant_model(plant));
    for (size_t i = 0; i < facts->series_count; i++) {
        const orr_getter *reading = orr_model_getter(orr_plant_model(plant), facts->series[i], NULL);
        double values[LANES];
        ck_assert(!reading || orr_plant_get(plant, reading, values, NULL));
        for (int lane = 0; reading && lane < LANES; lane++)
            assert_same(facts->series[i], values[lane], orr_env_get(alone[lane], reading));
    }
}

/* Nudges one name after another. */
static void steer_alike(orr_plant *plant, orr_env *const *alone, GRand *random) {
    const orr_model *model = orr_plant_model(plant);
    const orr_model_facts *facts = orr_model_facts_of(model);
    const char *name = facts->series[g_rand_int_range(random, 0, (int)facts->series_count)];
    const orr_setter *target = orr_model_setter(model, name, NULL);
    double values[LANES];
    for (int lane = 0; target && lane < LANES; lane++) {
        values[lane] = orr_env_read(alone[lane], name) * g_rand_double_range(random, 0.99, 1.01);
        ck_assert(orr_plant_status(plant, lane) != ORR_RUN_PAUSED ||
                  orr_env_set(alone[lane], target, values[lane], NULL));
    }
    ck_assert(!target || orr_plant_set(plant, target, values, NULL));
}

static void compare_lanes(const char *text, GRand *random) {
    g_autoptr(orr_model) model = model_of(text);
    const orr_model_facts *facts = orr_model_facts_of(model);
    g_autoptr(orr_plant) plant =
        orr_plant_new(model, LANES, &(orr_env_options){.kernel = ORR_KERNEL_INTERPRETED}, NULL);
    orr_env *alone[LANES];
    bool stopped[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++)
        alone[lane] =
            orr_env_start(model, &(orr_env_options){.run = lane, .kernel = ORR_KERNEL_INTERPRETED}, NULL);
    for (double until = 0; until < facts->duration;) {
        double ticks = g_rand_int_range(random, 0, 20) ? g_rand_int_range(random, 1, 4) : 0.5;
        until = (floor(until / (facts->dt ?: 1) + 0.75) + ticks) * (facts->dt ?: 1);
        ck_assert(orr_plant_run(plant, until, NULL));
        for (int lane = 0; lane < LANES; lane++) {
            stopped[lane] = stopped[lane] || run_until(alone[lane], until) == ORR_RUN_STOPPED;
            ck_assert(stopped[lane] == (orr_plant_status(plant, lane) == ORR_RUN_STOPPED));
        }
        if (g_rand_boolean(random))
            assert_lanes_read_alike(plant, alone);
        steer_alike(plant, alone, random);
    }
    for (int lane = 0; lane < LANES; lane++) {
        orr_figures figures;
        for (size_t i = 0; i < facts->result_count; i++) {
            ck_assert(orr_plant_figures(plant, lane, facts->results[i], &figures));
            assert_same(facts->results[i], figures.mean, figures_of(alone[lane], facts->results[i]).mean);
        }
        orr_env_free(alone[lane]);
    }
}

START_TEST(steered_lanes_are_the_runs_steered_alone) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    compare_lanes("{duration: 300, dt: 1, init: none, parameters: {k: 'uniform(0.1, 0.2)'},"
                  " continuous: {x: {initial: 1, rate: 0.01 * pid - k * x^2}},"
                  " operators: [{id: sp, op: schedule, value: 2},"
                  "             {id: pid, op: pid, Kc: 5, Ti: 20, inputs: {pv: x, sp: sp}}]}",
                  random);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autofree char *text = seed % 2 ? random_model(seed, true) : mixed_model(seed);
        compare_lanes(text, random);
    }
}
END_TEST

START_TEST(a_lane_that_stops_stays_stopped) {
    g_autoptr(orr_model) model =
        model_of("{duration: 9, variables: {limit: 5}, continuous: {x: {initial: 0, rate: 1}},"
                 " triggers: [{when: x >= limit, do: [stop]}]}");
    g_autoptr(orr_plant) plant = orr_plant_new(model, 2, NULL, NULL);
    ck_assert(orr_plant_set(plant, orr_model_setter(model, "limit", NULL), (double[]){2, 20}, NULL));
    ck_assert(orr_plant_run(plant, 3, NULL) && orr_plant_run(plant, 4, NULL));
    ck_assert_int_eq(orr_plant_status(plant, 0), ORR_RUN_STOPPED);
    ck_assert_int_eq(orr_plant_status(plant, 1), ORR_RUN_PAUSED);
    ck_assert_double_eq_tol(orr_plant_read(plant, 0, "x"), 2, 1e-9);
    ck_assert_double_eq_tol(orr_plant_read(plant, 1, "x"), 4, 1e-9);
}
END_TEST

START_TEST(mistakes_are_reported) {
    const char text[] =
        "{duration: 9, parameters: {p: 1}, variables: {level: 0}, resources: {desk: {capacity: 1}}}";
    g_autoptr(orr_env) env = start_text(text);
    g_autoptr(orr_model) other = model_of(text);
    g_autoptr(GError) error = NULL;
    bool met = true;
    ck_assert(!orr_env_run_until(env, "levle > 1", 5, &met, &error) && !met);
    ck_assert(!orr_env_run_until(env, "level + 1", 5, &met, &error));
    ck_assert(!orr_model_getter(other, "desk", &error) && !orr_model_setter(other, "p", &error));
    ck_assert(!orr_env_set(env, orr_model_setter(orr_env_model(env), "level", NULL), NAN, &error));
    ck_assert(!orr_env_start(other, &(orr_env_options){.cancel = &(int){1}}, &error));
    ck_assert_ptr_null(orr_env_failure(env));
    ck_assert(!orr_env_set(env, orr_model_setter(other, "level", NULL), 1, &error));
    static const char *const parts[] = {
        "did you mean 'level'", "not a condition", "has no value", "cannot be set", "NaN",
        "interrupted",          "another model"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_error_says(error, parts[i]);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("steer", a_brief_crossing_is_located, events_signals_and_ramps_end_the_wait,
                    waiting_for_conditions_changes_no_result, steered_lanes_are_the_runs_steered_alone,
                    a_lane_that_stops_stays_stopped, mistakes_are_reported);
}
