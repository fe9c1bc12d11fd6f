#include "core/random/random.h"
#include "tests/suite.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

static orr_stream stream_of(uint64_t run, const char *name) {
    return orr_stream_keyed(orr_random_derive(orr_random_run_key(1, run), orr_random_hash(name)));
}

static double exponential_cdf(double x, const double *a) {
    return gsl_cdf_exponential_P(x, a[0]);
}
static double uniform_cdf(double x, const double *a) {
    return gsl_cdf_flat_P(x, a[0], a[1]);
}
static double normal_cdf(double x, const double *a) {
    return gsl_cdf_gaussian_P(x - a[0], a[1]);
}
static double lognormal_cdf(double x, const double *a) {
    return gsl_cdf_lognormal_P(x, log(a[0]), a[1]);
}
static double lognormal_mean_cdf(double x, const double *a) {
    return gsl_cdf_lognormal_P(x, log(a[0] * a[0] / hypot(a[0], a[1])),
                               sqrt(2 * log(hypot(a[0], a[1]) / a[0])));
}
static double loguniform_cdf(double x, const double *a) {
    return log(x / a[0]) / log(a[1] / a[0]);
}
static double erlang_cdf(double x, const double *a) {
    return gsl_cdf_gamma_P(x, a[0], a[1] / a[0]);
}
static double gamma_cdf(double x, const double *a) {
    return gsl_cdf_gamma_P(x, a[0], a[1]);
}
static double weibull_cdf(double x, const double *a) {
    return gsl_cdf_weibull_P(x, a[1], a[0]);
}
static double pareto_cdf(double x, const double *a) {
    return gsl_cdf_pareto_P(x, a[0], a[1]);
}
static double beta_cdf(double x, const double *a) {
    return gsl_cdf_beta_P(x, a[0], a[1]);
}
static double poisson_cdf(double x, const double *a) {
    return gsl_cdf_poisson_P((unsigned)x, a[0]);
}
static double binomial_cdf(double x, const double *a) {
    return gsl_cdf_binomial_P((unsigned)x, a[1], (unsigned)a[0]);
}
static double bernoulli_cdf(double x, const double *a) {
    return x < 1 ? 1 - a[0] : 1;
}
static double geometric_cdf(double x, const double *a) {
    return gsl_cdf_geometric_P((unsigned)x, a[0]);
}
static double integer_cdf(double x, const double *a) {
    return (floor(x) - a[0] + 1) / (a[1] - a[0] + 1);
}
static double choice_cdf(double x, const double *a) {
    return ((x >= a[0]) + (x >= a[1]) + (x >= a[2])) / 3.0;
}
static double discrete_cdf(double x, const double *a) {
    return x < a[2] ? a[1] / (a[1] + a[3]) : 1;
}

static double triangular_cdf(double x, const double *a) {
    double width = a[2] - a[0];
    return x < a[1] ? pow(x - a[0], 2) / (width * (a[1] - a[0]))
                    : 1 - pow(a[2] - x, 2) / (width * (a[2] - a[1]));
}

static double pert_cdf(double x, const double *a) {
    double width = a[2] - a[0];
    return gsl_cdf_beta_P((x - a[0]) / width, 1 + 4 * (a[1] - a[0]) / width, 1 + 4 * (a[2] - a[1]) / width);
}

static const struct {
    const char *name;
    double (*cdf)(double x, const double *arguments);
    size_t count;
    double good[4], bad[4];
} cases[] = {
    {"exponential", exponential_cdf, 1, {2.5}, {-1}},
    {"uniform", uniform_cdf, 2, {-1, 3}, {3, -1}},
    {"normal", normal_cdf, 2, {5, 2}, {5, -2}},
    {"lognormal", lognormal_cdf, 2, {3, 0.5}, {0, 0.5}},
    {"lognormal_mean", lognormal_mean_cdf, 2, {3, 2}, {3, -2}},
    {"loguniform", loguniform_cdf, 2, {0.1, 50}, {5, 1}},
    {"triangular", triangular_cdf, 3, {1, 2, 6}, {1, 7, 6}},
    {"pert", pert_cdf, 3, {1, 2, 6}, {1, 0, 6}},
    {"erlang", erlang_cdf, 2, {3, 12}, {2.5, 12}},
    {"gamma", gamma_cdf, 2, {2.5, 3}, {0, 3}},
    {"gamma", gamma_cdf, 2, {0.3, 3}, {1, -1}},
    {"weibull", weibull_cdf, 2, {1.5, 10}, {-1, 10}},
    {"pareto", pareto_cdf, 2, {4, 2}, {4, 0}},
    {"beta", beta_cdf, 2, {2, 5}, {2, 0}},
    {"beta", beta_cdf, 2, {0.4, 0.7}, {INFINITY, 1}},
    {"poisson", poisson_cdf, 1, {3}, {-3}},
    {"poisson", poisson_cdf, 1, {400}, {1e12}},
    {"binomial", binomial_cdf, 2, {100, 0.3}, {100, 1.3}},
    {"bernoulli", bernoulli_cdf, 1, {0.2}, {2}},
    {"geometric", geometric_cdf, 1, {0.25}, {0}},
    {"integer", integer_cdf, 2, {-2, 4}, {0.5, 4}},
    {"choice", choice_cdf, 3, {9, 1, 4}, {9, NAN, 4}},
    {"discrete", discrete_cdf, 4, {1, 3, 8, 1}, {1, 0, 8, 0}},
};

START_TEST(draws_follow_their_distributions) {
    enum { DRAWS = 20000 };
    g_autofree double *draws = g_new(double, DRAWS);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const orr_distribution *distribution = orr_distribution_find(cases[i].name);
        orr_stream stream = stream_of(i, "draws");
        for (size_t k = 0; k < DRAWS; k++)
            draws[k] = distribution->draw(&stream, cases[i].good, cases[i].count);
        gsl_sort(draws, 1, DRAWS);
        double distance = 0;
        for (size_t k = 0; k < DRAWS; k++)
            if (k + 1 == DRAWS || draws[k] < draws[k + 1])
                distance =
                    fmax(distance, fabs(cases[i].cdf(draws[k], cases[i].good) - (double)(k + 1) / DRAWS));
        /* Kolmogorov's 99.9 % point. */
        ck_assert_msg(distance < 1.95 / sqrt(DRAWS), "%s is off by %g", cases[i].name, distance);
        ck_assert_double_eq_tol(gsl_stats_mean(draws, 1, DRAWS),
                                distribution->mean(cases[i].good, cases[i].count),
                                4 * gsl_stats_sd(draws, 1, DRAWS) / sqrt(DRAWS));
    }
}

START_TEST(truncated_draws_follow_their_distributions) {
    enum { DRAWS = 5000 };
    const size_t ranges[][2] = {{1000, 3500}, {0, 50}, {DRAWS - 50, DRAWS - 1}, {2000, 2250}};
    double draws[DRAWS];
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * G_N_ELEMENTS(ranges); i++) {
        size_t c = i / G_N_ELEMENTS(ranges);
        const orr_distribution *plain = orr_distribution_find(cases[c].name);
        if (!orr_distribution_truncated(plain))
            continue;
        orr_stream stream = stream_of(i, "truncated");
        for (size_t k = 0; k < DRAWS; k++)
            draws[k] = plain->draw(&stream, cases[c].good, cases[c].count);
        gsl_sort(draws, 1, DRAWS);
        const size_t *ranks = ranges[i % G_N_ELEMENTS(ranges)];
        double low = draws[ranks[0]], high = draws[ranks[1]], distance = 0;
        double below = low == 0 && draws[0] == 0 ? 0 : cases[c].cdf(nextafter(low, -INFINITY), cases[c].good);
        double within = cases[c].cdf(high, cases[c].good) - below;
        for (size_t k = 0; k < DRAWS; k++)
            draws[k] = orr_draw_truncated(&stream, cases[c].name, cases[c].good, cases[c].count, low, high);
        gsl_sort(draws, 1, DRAWS);
        ck_assert_msg(draws[0] >= low && draws[DRAWS - 1] <= high, "%s leaves its range", cases[c].name);
        for (size_t k = 0; k < DRAWS && low < high; k++)
            if (k + 1 == DRAWS || draws[k] < draws[k + 1])
                distance = fmax(distance, fabs((cases[c].cdf(draws[k], cases[c].good) - below) / within -
                                               (double)(k + 1) / DRAWS));
        ck_assert_msg(distance < 1.95 / sqrt(DRAWS), "%s is off by %g from %g", cases[c].name, distance, low);
    }
}

/* So far out, the excess over the bound is exponential, with the hazard rate there. */
START_TEST(truncated_draws_are_quick_far_in_a_tail) {
    enum { DRAWS = 10000, MOST_NUMBERS = 300 };
    const struct {
        const char *name;
        size_t count;
        double arguments[2], low, excess;
    } tails[] = {{"normal", 2, {0, 1}, 1e4, 1e-4},     {"exponential", 1, {2}, 1e6, 2},
                 {"gamma", 2, {0.5, 3}, 1e6, 3},       {"weibull", 2, {2, 1}, 1e3, 5e-4},
                 {"geometric", 1, {0.25}, 1e6, 3},     {"poisson", 1, {1e6}, 2e6, 1},
                 {"pareto", 2, {3, 1}, 1e100, 0.5e100}};
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        orr_stream stream = stream_of(i, "tails"), limit = stream;
        double sum = 0;
        for (size_t k = 0; k < DRAWS; k++)
            sum += orr_draw_truncated(&stream, tails[i].name, tails[i].arguments, tails[i].count,
                                      tails[i].low, INFINITY) -
                   tails[i].low;
        ck_assert_double_eq_tol(sum / DRAWS / tails[i].excess, 1, 4 * sqrt(3.0 / DRAWS));
        for (size_t k = 0; k < (size_t)DRAWS * MOST_NUMBERS && limit.counter != stream.counter; k++)
            orr_stream_bits(&limit);
        ck_assert(limit.counter == stream.counter);
    }
    orr_stream stream = stream_of(0, "empty");
    ck_assert_double_eq(orr_draw_truncated(&stream, "normal", (double[]){2, 5e-324}, 2, 0, 1), 1);
    ck_assert_double_eq(orr_draw_truncated(&stream, "normal", (double[]){2, 1e-200}, 2, 3, 4), 3);
    ck_assert_double_nan(orr_draw_truncated(&stream, "uniform", (double[]){0, 1}, 2, 2, 3));
    ck_assert_double_nan(orr_draw_truncated(&stream, "normal", (double[]){0, 1}, 2, 1, -1));
    ck_assert_double_nan(orr_draw_truncated(&stream, "poisson", (double[]){3}, 1, 1.2, 1.8));
}

/* Each is standardised by its own mean and standard deviation; a loguniform draw by those of its logarithm.
 */
START_TEST(draws_keep_their_spread_at_extreme_arguments) {
    enum { DRAWS = 100000 };
    const struct {
        const char *name;
        double arguments[3], mean, sd;
    } extremes[] = {{"binomial", {2e9, 0.5}, 1e9, sqrt(5e8)},
                    {"binomial", {9e8, 0.9}, 8.1e8, 9000},
                    {"binomial", {1e7, 0.5}, 5e6, sqrt(2.5e6)},
                    {"binomial", {2e9, 2e-9}, 4, 2},
                    {"binomial", {2e9, 1 - 2e-9}, 2e9 - 4, 2},
                    {"poisson", {2e9}, 2e9, sqrt(2e9)},
                    {"geometric", {1e-18}, 1e18, 1e18},
                    {"integer", {-0x1p53, 0x1p53}, 0, 0x1p53 / sqrt(3)},
                    {"erlang", {1e15, 1}, 1, sqrt(1e-15)},
                    {"gamma", {1e20, 1e-20}, 1, 1e-10},
                    {"beta", {1e18, 1e18}, 0.5, sqrt(1 / 8e18)},
                    {"beta", {1e-200, 3e-200}, 0.25, sqrt(3) / 4},
                    {"beta", {1, 1e200}, 1e-200, 1e-200},
                    {"weibull", {1e9, 1}, 1 - 0.5772156649e-9, G_PI / sqrt(6) * 1e-9},
                    {"pareto", {1e9, 1}, 1 + 1e-9, 1e-9},
                    {"lognormal", {1e300, 1e-9}, 1e300, 1e291},
                    {"loguniform", {1e-300, 1e300}, 0, log(1e300) / sqrt(3)},
                    {"triangular", {-1e200, 0, 1e200}, 0, 1e200 / sqrt(6)},
                    {"triangular", {-1e-200, 0, 1e-200}, 0, 1e-200 / sqrt(6)},
                    {"pert", {-1e300, 0, 1e300}, 0, 1e300 / sqrt(7)}};
    g_autofree double *scores = g_new(double, DRAWS);
    for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++) {
        const orr_distribution *distribution = orr_distribution_find(extremes[i].name);
        orr_stream stream = stream_of(i, "extremes");
        for (size_t k = 0; k < DRAWS; k++) {
            double draw = distribution->draw(&stream, extremes[i].arguments, distribution->arity);
            draw = g_str_equal(extremes[i].name, "loguniform") ? log(draw) : draw;
            scores[k] = (draw - extremes[i].mean) / extremes[i].sd;
        }
        double mean = gsl_stats_mean(scores, 1, DRAWS), variance = gsl_stats_variance(scores, 1, DRAWS);
        double spread = sqrt((gsl_stats_kurtosis(scores, 1, DRAWS) + 2) / DRAWS);
        ck_assert_msg(fabs(mean) < 4 / sqrt(DRAWS) && fabs(variance - 1) < fmin(4 * spread, 0.04),
                      "%s, case %zu: mean %g, variance %g", extremes[i].name, i, mean, variance);
    }
}

START_TEST(bad_arguments_are_refused) {
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const orr_distribution *distribution = orr_distribution_find(cases[i].name);
        size_t count = cases[i].count;
        ck_assert(orr_distribution_accepts(distribution, cases[i].good, count));
        ck_assert_msg(!orr_distribution_accepts(distribution, cases[i].bad, count), "%s", cases[i].name);
        ck_assert(!orr_distribution_accepts(distribution, cases[i].good, 0));
        for (size_t k = 0; k < count; k++) {
            g_autofree double *arguments = g_memdup2(cases[i].good, sizeof cases[i].good);
            arguments[k] = NAN;
            ck_assert_msg(!orr_distribution_accepts(distribution, arguments, count), "%s", cases[i].name);
        }
    }
    ck_assert_ptr_null(orr_distribution_find("gaussian"));
}

/* Chi-squared over bins finer than the layers, and the count beyond the base layer. */
static void check_ziggurat(double (*draw)(orr_stream *), double (*cdf)(double, double), double far) {
    enum { DRAWS = 4000000, BINS = 1000 };
    double counts[BINS] = {0}, beyond = 0, chi_squared = 0, expected = (double)DRAWS / BINS;
    orr_stream stream = stream_of(0, "ziggurat");
    for (size_t k = 0; k < DRAWS; k++) {
        double x = draw(&stream);
        counts[(size_t)(cdf(x, 1) * BINS)]++;
        beyond += x > far;
    }
    for (size_t i = 0; i < BINS; i++)
        chi_squared += pow(counts[i] - expected, 2) / expected;
    ck_assert_double_lt(chi_squared, gsl_cdf_chisq_Pinv(0.999, BINS - 1));
    double tail = DRAWS * (1 - cdf(far, 1));
    ck_assert_double_eq_tol(beyond, tail, 4 * sqrt(tail));
}

START_TEST(ziggurats_are_exact_in_wedges_and_tails) {
    check_ziggurat(orr_stream_exponential, gsl_cdf_exponential_P, 8.5);
    check_ziggurat(orr_stream_normal, gsl_cdf_gaussian_P, 3.8);
    const orr_ziggurat *both[] = {&orr_exponential_ziggurat, &orr_normal_ziggurat};
    for (size_t i = 0; i < 2; i++) {
        double top = both[i]->edge[ORR_ZIGGURAT_LAYERS - 1] * (1 - both[i]->height[ORR_ZIGGURAT_LAYERS - 1]);
        ck_assert_double_eq_tol(top, both[i]->edge[0] * both[i]->height[1], 1e-11);
    }
}

START_TEST(neighbouring_runs_and_names_are_unrelated) {
    enum { RUNS = 50000 };
    g_autofree double *a = g_new(double, RUNS), *b = g_new(double, RUNS), *second = g_new(double, RUNS);
    for (size_t run = 0; run < RUNS; run++) {
        orr_stream one = stream_of(run, "reactor[0].feed"), other = stream_of(run, "reactor[1].feed");
        a[run] = orr_stream_unit(&one);
        second[run] = orr_stream_unit(&one);
        b[run] = orr_stream_unit(&other);
    }
    double bound = 4 / sqrt(RUNS);
    ck_assert_double_eq_tol(gsl_stats_lag1_autocorrelation(a, 1, RUNS), 0, bound);
    ck_assert_double_eq_tol(gsl_stats_correlation(a, 1, b, 1, RUNS), 0, bound);
    ck_assert_double_eq_tol(gsl_stats_correlation(a, 1, second, 1, RUNS), 0, bound);
    ck_assert_double_eq_tol(gsl_stats_mean(a, 1, RUNS), 0.5, bound / sqrt(12));
    ck_assert_uint_ne(orr_random_run_key(1, 2), orr_random_run_key(2, 1));
}

START_TEST(a_stream_is_also_a_gsl_generator) {
    orr_stream stream = stream_of(0, "gsl"), copy = stream;
    gsl_rng rng = orr_stream_gsl(&stream);
    ck_assert_double_eq(gsl_rng_uniform(&rng), orr_stream_unit(&copy));
    ck_assert_uint_eq(gsl_rng_get(&rng), orr_stream_bits(&copy) >> 32);
    ck_assert_uint_eq(stream.counter, copy.counter);
}

START_TEST(samplers_follow_their_tables) {
    enum { DRAWS = 40000 };
    g_autoptr(GError) error = NULL;
    const double x[] = {0, 10, 20}, y[] = {1, 3, 0};
    g_autoptr(orr_sampler) values = orr_sampler_new_empirical(x, y, 3, ORR_NOWHERE, &error);
    g_autoptr(orr_sampler) arrivals = orr_sampler_new_arrivals(x, y, 3, true, ORR_NOWHERE, &error);
    assert_no_error(error);
    orr_stream stream = stream_of(0, "table");
    double sum = 0, arrived = 0;
    for (size_t k = 0; k < DRAWS; k++)
        sum += orr_sampler_draw(values, &stream, 0);
    ck_assert_double_eq_tol(sum / DRAWS, 7.5, 4 * sqrt(18.75 / DRAWS));
    for (size_t day = 0; day < 1000; day++)
        for (double now = 0; (now += orr_sampler_draw(arrivals, &stream, now)) < INFINITY;)
            arrived++;
    ck_assert_double_eq_tol(arrived, 35000, 4 * sqrt(35000));
    ck_assert_ptr_null(orr_sampler_new_arrivals(y, x, 3, true, ORR_NOWHERE, &error));
    assert_error_says(error, "in order");
}

START_TEST(drawing_ahead_changes_no_number) {
    orr_stream stream = stream_of(0, "ahead");
    for (int i = 0; i < 10000; i++) {
        orr_stream restored = {stream.key, stream.counter};
        double (*draw)(orr_stream *) = i % 5 ? orr_stream_exponential : orr_stream_normal;
        ck_assert(draw(&stream) == draw(&restored) && stream.counter == restored.counter);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("random", draws_follow_their_distributions, draws_keep_their_spread_at_extreme_arguments,
                    truncated_draws_follow_their_distributions, truncated_draws_are_quick_far_in_a_tail,
                    bad_arguments_are_refused, ziggurats_are_exact_in_wedges_and_tails,
                    neighbouring_runs_and_names_are_unrelated, a_stream_is_also_a_gsl_generator,
                    samplers_follow_their_tables, drawing_ahead_changes_no_number);
}
