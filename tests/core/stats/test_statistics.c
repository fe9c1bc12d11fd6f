#include "core/stats/stats.h"
#include "tests/suite.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <orrery/random.h>

START_TEST(nothing_has_no_statistics) {
    orr_observed observed = {0};
    orr_observed_add(&observed, NAN);
    orr_figures none = orr_observed_figures(&observed);
    ck_assert(none.count == 0 && isnan(none.final) && isnan(none.mean) && isnan(none.min) && isnan(none.max));
    orr_observed_add(&observed, -3);
    orr_figures one = orr_observed_figures(&observed);
    ck_assert(one.count == 1 && one.mean == -3 && one.max == -3 && isnan(one.variance) &&
              isnan(orr_figures_ci95(&one)));
    orr_observed_add(&observed, INFINITY);
    ck_assert(orr_observed_figures(&observed).mean == INFINITY);
}

START_TEST(constant_data_is_exact) {
    orr_observed observed = {0};
    orr_timed timed = {0};
    for (int i = 1; i <= 1000; i++) {
        orr_observed_add(&observed, 0.1);
        orr_timed_add(&timed, 0.1, i * i * 0.7);
    }
    orr_figures tally = orr_observed_figures(&observed), level = orr_timed_figures(&timed, 0.1, 1e7);
    ck_assert(tally.mean == 0.1 && tally.variance == 0 && level.mean == 0.1 && level.variance == 0);
}

START_TEST(tallies_are_stable_and_merge) {
    enum { COUNT = 100000 };
    g_autofree double *small = g_new(double, COUNT);
    orr_stream stream = orr_stream_keyed(1);
    orr_observed whole = {0}, parts[2] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        double value = 1e9 + orr_stream_normal(&stream) + 1e-4 * (double)i;
        small[i] = value - 1e9;
        orr_observed_add(&whole, value);
        orr_observed_add(&parts[i > COUNT / 3], value);
    }
    orr_moments_merge(&parts[0].moments, &parts[1].moments);
    const orr_figures both[] = {orr_observed_figures(&whole), orr_observed_figures(&parts[0])};
    for (size_t i = 0; i < 2; i++) {
        ck_assert_double_eq_tol(both[i].mean, 1e9 + gsl_stats_mean(small, 1, COUNT), 2e-7);
        ck_assert_double_eq_tol(both[i].variance, gsl_stats_variance(small, 1, COUNT), 1e-11);
        ck_assert(both[i].count == COUNT && whole.last == 1e9 + small[COUNT - 1]);
        ck_assert(both[i].min == 1e9 + gsl_stats_min(small, 1, COUNT));
    }
}

START_TEST(levels_are_weighted_by_time) {
    orr_timed timed = {0};
    orr_timed_restart(&timed, 10);
    orr_timed_add(&timed, 3, 12);
    orr_timed_add(&timed, 99, 12);
    orr_timed_add(&timed, 2, 16);
    orr_figures figures = orr_timed_figures(&timed, 0, 20);
    ck_assert_double_eq_tol(figures.mean, 1.4, 1e-15);
    ck_assert_double_eq_tol(figures.variance, 1.44, 1e-15);
    ck_assert(figures.max == 3 && figures.min == 0 && figures.final == 0 && figures.count == 3);
    ck_assert(orr_timed_figures(&timed, -5, 16).min == 2);
}

START_TEST(a_brief_spike_does_not_swamp_the_rest) {
    orr_timed timed = {0};
    orr_timed_add(&timed, 1e9, 1e-12);
    orr_figures figures = orr_timed_figures(&timed, 0.1, 1e6);
    ck_assert_double_eq_tol(figures.mean, 0.1 + 1e-9, 1e-15);
    ck_assert_double_eq_tol(figures.variance, 1, 1e-9);
}

START_TEST(small_sketches_are_exact) {
    orr_sketch sketch = {0};
    ck_assert_double_nan(orr_sketch_quantile(&sketch, 0.5));
    for (int i = 0; i < 100000; i++)
        orr_sketch_add(&sketch, 1 + (i * 37) % 100, 1);
    for (int percent = 1; percent <= 100; percent++)
        ck_assert_double_eq(orr_sketch_quantile(&sketch, percent / 100.0), percent);
    orr_sketch_add(&sketch, -1, 100001);
    ck_assert_double_eq(orr_sketch_quantile(&sketch, 0.5), -1);

    orr_histogram histogram = {0};
    orr_histogram_init_from(&histogram, &sketch, 12);
    ck_assert(histogram.low == -10 && histogram.high == 110 && histogram.bins.length == 12);
    ck_assert(histogram.bins.at[1] == 9000 && histogram.bins.at[2] == 10000 && histogram.above == 0);
    orr_histogram_clear(&histogram);
    orr_sketch_clear(&sketch);
}

/* Waits in a queue: nothing for 30 %, and exponential for the rest. */
START_TEST(large_sketches_keep_ranks) {
    orr_sketch sketch = {0}, rising = {0};
    orr_stream stream = orr_stream_keyed(2);
    enum { COUNT = 500000 };
    g_autofree double *waits = g_new(double, COUNT);
    for (int i = 0; i < COUNT; i++) {
        waits[i] = orr_stream_unit(&stream) < 0.3 ? 0 : orr_stream_exponential(&stream);
        orr_sketch_add(&sketch, waits[i], 1);
        orr_sketch_add(&rising, i, 1);
    }
    ck_assert_double_eq(orr_sketch_quantile(&sketch, 0.29), 0);
    const double ranks[] = {0.31, 0.5, 0.9, 0.99, 0.999};
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        double p = ranks[i], bound = 0.004 * sqrt(p * (1 - p));
        double quantile = orr_sketch_quantile(&sketch, p), below = 0;
        for (int k = 0; k < COUNT; k++)
            below += waits[k] <= quantile;
        ck_assert_double_eq_tol(below / COUNT, p, bound);
        ck_assert_double_eq_tol(orr_sketch_quantile(&rising, p) / COUNT, p, bound);
    }
    ck_assert_double_eq(orr_sketch_quantile(&rising, 1), COUNT - 1);
    orr_sketch_clear(&sketch);
    orr_sketch_clear(&rising);
}

START_TEST(histograms_include_their_lower_edges) {
    g_autoptr(GError) error = NULL;
    orr_histogram histogram = {0};
    ck_assert(orr_histogram_init(&histogram, 0, 10, 5, ORR_NOWHERE, &error));
    const double values[] = {-0.1, 0, 2, 3.9, 9.999, 10, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        orr_histogram_add(&histogram, values[i], 2);
    ck_assert(histogram.below == 2 && histogram.above == 2);
    ck_assert_mem_eq(histogram.bins.at, ((double[]){2, 4, 0, 0, 2}), 5 * sizeof(double));
    ck_assert(!orr_histogram_init(&histogram, 1, 1, 5, ORR_NOWHERE, &error));
    assert_error_says(error, "lower one first");
    orr_histogram_clear(&histogram);
}

START_TEST(intervals_are_students) {
    for (int count = 2; count < 1200; count++) {
        double half = orr_figures_ci95(&(orr_figures){.count = count, .variance = count});
        ck_assert_double_eq_tol(gsl_cdf_tdist_P(half, count - 1), 0.975, 1e-9);
    }
}

START_TEST(mser_finds_the_end_of_a_transient) {
    double series[200], flat[200];
    orr_stream stream = orr_stream_keyed(3);
    for (size_t i = 0; i < 200; i++) {
        series[i] = (i < 30 ? 20 : 0) + orr_stream_normal(&stream);
        flat[i] = i % 3 ? 7 : NAN;
    }
    size_t cut = orr_mser_cut(series, 200);
    ck_assert(cut >= 30 && cut < 45);
    ck_assert_uint_eq(orr_mser_cut(flat, 200), 0);
    ck_assert_uint_eq(orr_mser_cut(series, 0), 0);
}

Suite *test_suite(void) {
    return SUITE_OF("statistics", nothing_has_no_statistics, constant_data_is_exact,
                    tallies_are_stable_and_merge, levels_are_weighted_by_time,
                    a_brief_spike_does_not_swamp_the_rest, small_sketches_are_exact,
                    large_sketches_keep_ranks, histograms_include_their_lower_edges, intervals_are_students,
                    mser_finds_the_end_of_a_transient);
}
