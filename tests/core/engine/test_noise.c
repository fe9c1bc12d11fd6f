/* The quality of the normals. Each bound is five standard errors. */
#include "core/engine/machine.h"
#include "core/random/random.h"
#include "tests/core/engine/plants.h"
#include "tests/suite.h"

#include <gsl/gsl_cdf.h>

static void draw(const orr_machine *machine, uint64_t key, size_t count, double *normals) {
    double row;
    memcpy(&row, &key, sizeof key);
    for (size_t i = 0; i < count; i += ORR_NOISE_DEPTH(1))
        machine->draw_alone(&row, normals + i, 1, i / ORR_NOISE_TURNS, ORR_NOISE_DEPTH(1) / ORR_NOISE_TURNS);
}

static void assert_near(const char *what, double value, double expected, double standard_error) {
    ck_assert_msg(fabs(value - expected) < 5 * standard_error, "%s is %g, not %g +- %g", what, value,
                  expected, standard_error);
}

START_TEST(is_box_muller_at_every_width) {
    enum { COUNT = 1 << 14, HALF = ORR_NOISE_TURNS / 2 };
    static double narrow[COUNT], wide[COUNT];
    draw(&orr_machine_2, 42, COUNT, narrow);
    for (unsigned width = 4; width <= ORR_WIDEST; width *= 2) {
        draw(orr_machine_pick(width), 42, COUNT, wide);
        ck_assert_mem_eq(narrow, wide, sizeof wide);
    }
    orr_stream stream = orr_stream_keyed(42);
    double worst = 0;
    for (size_t pair = 0; pair < COUNT / 2; pair++) {
        uint64_t word = orr_stream_bits(&stream);
        double radius = sqrt(-2 * log(((double)(word >> 12) + 0.5) * 0x1p-52)) * (word & 1 ? -1 : 1);
        double angle = ((double)(word * UINT64_C(0xd1342543de82ef95)) * 0x1p-64 - 0.5) * M_PI_2;
        const double *first = &narrow[pair / HALF * ORR_NOISE_TURNS + pair % HALF];
        worst = fmax(worst, hypot(first[word & 2 ? HALF : 0] - radius * cos(angle),
                                  first[word & 2 ? 0 : HALF] - radius * sin(angle)));
    }
    ck_assert_double_lt(worst, 1e-9);
}
END_TEST

START_TEST(has_normal_moments_and_tails) {
    enum { STREAM = 1 << 12, STREAMS = 1 << 15, BINS_PER_SIGMA = 4, BINS = 18 * BINS_PER_SIGMA };
    static double normals[STREAM];
    double n = (double)STREAM * STREAMS, sums[4] = {0};
    uint32_t bins[BINS] = {0};
    for (uint64_t stream = 0; stream < STREAMS; stream++) {
        draw(orr_machine_pick(0), orr_random_run_key(1, stream), STREAM, normals);
        for (size_t i = 0; i < STREAM; i++) {
            double z = normals[i];
            sums[0] += z;
            sums[1] += z * z;
            sums[2] += z * z * z;
            sums[3] += z * z * z * z;
            bins[(int)(z * BINS_PER_SIGMA + BINS / 2.0)]++;
        }
    }
    const double moments[] = {0, 1, 0, 3}, variances[] = {1, 2, 15, 96};
    for (int k = 0; k < 4; k++)
        assert_near("a moment", sums[k] / n, moments[k], sqrt(variances[k] / n));
    double below = 0, above = 0;
    for (int bin = 0; bin < BINS / 2; bin++) {
        double sigma = (BINS / 2.0 - bin - 1) / BINS_PER_SIGMA, expected = n * gsl_cdf_ugaussian_Q(sigma);
        below += bins[bin];
        above += bins[BINS - 1 - bin];
        if (sigma > 5)
            continue;
        assert_near("a lower tail", below, expected, sqrt(expected));
        assert_near("an upper tail", above, expected, sqrt(expected));
    }
}
END_TEST

enum { TICKS = 1 << 15, LANES = 4, SERIES = 2 * LANES };

/* Checks the values, and their squares, for correlation. */
static void assert_independent(const double *x, const double *y, size_t count) {
    double linear = 0, square = 0;
    for (size_t i = 0; i < count; i++) {
        linear += x[i] * y[i];
        square += (x[i] * x[i] - 1) * (y[i] * y[i] - 1) / 2;
    }
    assert_near("a correlation", linear / (double)count, 0, 1 / sqrt((double)count));
    assert_near("a correlation of squares", square / (double)count, 0, 1 / sqrt((double)count));
}

START_TEST(is_independent_across_lanes_operators_and_steps) {
    static double series[SERIES * TICKS];
    g_autoptr(test_plant) plant =
        test_plant_new("n1 white_noise std=1 .u=0\nn2 white_noise std=1 .u=0\n", false);
    g_autoptr(orr_engine) engine = test_engine_new(plant, LANES, 0, INTERPRETED);
    for (size_t tick = 0; tick < TICKS; tick++) {
        orr_engine_advance(engine, (int64_t)tick + 1);
        for (size_t i = 0; i < SERIES; i++)
            series[i * TICKS + tick] = orr_engine_signal(engine, i / 2, i % 2);
    }
    for (size_t lag = 1; lag <= 2 * ORR_NOISE_TURNS; lag++)
        assert_independent(series, series + lag, G_N_ELEMENTS(series) - lag);
    for (size_t i = 0; i < SERIES; i++)
        for (size_t j = 0; j < SERIES; j++)
            for (size_t lag = i < j ? 0 : 1; lag < 3; lag++)
                assert_independent(series + i * TICKS, series + j * TICKS + lag, TICKS - lag);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("engine noise", is_box_muller_at_every_width, has_normal_moments_and_tails,
                    is_independent_across_lanes_operators_and_steps);
}
