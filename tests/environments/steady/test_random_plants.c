/* The short cut against the engine's own plain stepping, on seeded random plants, stable and not. */
#include "tests/core/operators/plant_rows.h"

enum { PLANTS = 60, ROWS = 60 };

static double between(GRand *random, double lo, double hi) {
    return lo * pow(hi / lo, g_rand_double(random));
}

static int some_period(GRand *random) {
    static const int periods[] = {1, 1, 1, 1, 2, 3, 5, 10};
    return periods[g_rand_int_range(random, 0, G_N_ELEMENTS(periods))];
}

/* Loops that disturb each other, some with a flow loop inside, and some around a tank. */
static char *random_loops(GRand *random, int loops) {
    GString *text = g_string_new("operators:\n");
    for (int i = 0; i < loops; i++) {
        double tau = between(random, 3, 60);
        bool cascade = g_rand_boolean(random);
        g_string_append_printf(text,
                               "- {id: c%d, op: pid, Kc: %g, Ti: %g, Td: %g, scan: %d, may_saturate: true, "
                               "inputs: {pv: m%d, sp: %g}}\n",
                               i, between(random, 0.3, 5), tau * between(random, 0.5, 3),
                               g_rand_boolean(random) ? tau / 8 : 0, some_period(random), i,
                               between(random, 30, 70));
        if (cascade)
            g_string_append_printf(
                text, "- {id: s%d, op: pid, Kc: %g, Ti: 4, may_saturate: true, inputs: {pv: v%d, sp: c%d}}\n",
                i, between(random, 0.3, 3), i, i);
        g_string_append_printf(text, "- {id: v%d, op: lag, tau: %g, inputs: {u: %c%d}}\n", i,
                               between(random, 0.5, 5), cascade ? 's' : 'c', i);
        int other = g_rand_int_range(random, 0, loops);
        double coupling = g_rand_double_range(random, -0.3, 0.3);
        if (g_rand_int_range(random, 0, 4) == 0)
            g_string_append_printf(
                text,
                "- {id: y%d, op: integrator, k: %g, lo: 0, hi: 100, inputs: {u: v%d - 40 + %g * y%d}}\n", i,
                1 / tau, i, coupling, other);
        else
            g_string_append_printf(
                text, "- {id: y%d, op: fopdt, K: %g, tau: %g, theta: %g, inputs: {u: v%d + %g * y%d}}\n", i,
                between(random, 0.7, 2), tau, tau * between(random, 0.02, 0.6), i, coupling, other);
        g_string_append_printf(text, "- {id: m%d, op: sample_hold, period: %d, phase: 1, inputs: {u: y%d}}\n",
                               i, some_period(random), i);
    }
    return g_string_free(text, false);
}

/* The most that any signal moves over the last rows. */
static double final_motion(const plant_rows *run) {
    const orr_model_facts *facts = orr_model_facts_of(run->model);
    double motion = 0;
    for (size_t column = 0; column < facts->series_count; column++)
        for (size_t row = ROWS - 12; row < ROWS; row++)
            motion = fmax(motion, fabs(value_at(run, facts->series[column], row) -
                                       value_at(run, facts->series[column], ROWS - 1)));
    return motion;
}

START_TEST(the_short_cut_ends_where_stepping_does) {
    int stable = 0, unstable = 0;
    for (uint32_t seed = 0; seed < PLANTS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *plant = random_loops(random, 1 + (int)seed % 3);
        g_auto(plant_rows) stepped =
            run_plant("duration: %d\ninit: none\noutput: {every: 1009}\n%s", ROWS * 1009, plant);
        g_autofree char *text =
            g_strconcat("duration: 1\ninit: ", seed % 2 ? "steady\n" : "{coarse: {dt: 7}}\n", plant, NULL);
        g_autoptr(GError) error = NULL;
        g_auto(plant_rows) settled = try_model(orr_model_parse(text, &error), 0, &error);
        if (final_motion(&stepped) < 1e-10) {
            ck_assert_msg(!error, "seed %u: %s\n%s", seed, error ? error->message : "", plant);
            const orr_model_facts *facts = orr_model_facts_of(stepped.model);
            for (size_t i = 0; i < facts->series_count; i++)
                assert_value(&settled, facts->series[i], 0, value_at(&stepped, facts->series[i], ROWS - 1),
                             1e-9);
            stable++;
        } else if (final_motion(&stepped) > 1) {
            ck_assert_msg(g_error_matches(error, ORR_ERROR, ORR_ERROR_UNSTEADY),
                          "seed %u was not refused:\n%s", seed, plant);
            unstable++;
        }
    }
    ck_assert_int_ge(stable, PLANTS / 5);
    ck_assert_int_ge(unstable, PLANTS / 5);
}

Suite *test_suite(void) {
    return SUITE_OF("steady start on random plants", the_short_cut_ends_where_stepping_does);
}
