/* The examples, on the generator of the Racket Simulation Collection, against figures computed apart. */
#include "tests/events/support.h"

int bank_main(void), harbour_main(void), pits_main(void);
/* NOLINTBEGIN(bugprone-suspicious-include): the examples themselves are what is tested */
#define main bank_main
#include "examples/bank.c"
#undef main
#define main harbour_main
#include "examples/harbour.c"
#undef main
#define main pits_main
#include "examples/soaking_pits.c"
#undef main
/* NOLINTEND(bugprone-suspicious-include) */

/* MRG32k3a (L'Ecuyer, 1999): two recurrences, each with its newest word first. */
typedef struct {
    uint64_t words[2][3];
    gsl_rng rng;
} mrg;

static const uint64_t MODULI[2] = {4294967087, 4294944443};
static const uint64_t STEPS[2][3][3] = {{{0, 1403580, 4294967087 - 810728}, {1, 0, 0}, {0, 1, 0}},
                                        {{527612, 0, 4294944443 - 1370589}, {1, 0, 0}, {0, 1, 0}}};

/* `to` = `matrix` times the first `columns` columns of `from`. */
static void multiply(const uint64_t *matrix, const uint64_t *from, size_t columns, uint64_t modulus,
                     uint64_t *to) {
    uint64_t product[9] = {0};
    for (size_t i = 0; i < 3 * columns; i++)
        for (size_t k = 0; k < 3; k++)
            product[i] =
                (product[i] + matrix[i / columns * 3 + k] * from[k * columns + i % columns] % modulus) %
                modulus;
    memcpy(to, product, 3 * columns * sizeof *to);
}

static double mrg_uniform(void *state) {
    mrg *self = state;
    for (size_t i = 0; i < 2; i++) {
        uint64_t *words = self->words[i], next = 0;
        for (size_t k = 0; k < 3; k++)
            next += STEPS[i][0][k] * words[k] % MODULI[i];
        memmove(words + 1, words, 2 * sizeof *words);
        words[0] = next % MODULI[i];
    }
    return (double)((self->words[0][0] + MODULI[0] - self->words[1][0]) % MODULI[0] + 1) /
           (double)(MODULI[0] + 1);
}

static gsl_rng *mrg_stream(mrg *self, int stream) {
    static const gsl_rng_type type = {.name = "mrg32k3a", .size = sizeof(mrg), .get_double = mrg_uniform};
    *self = (mrg){{{1062452522, 2961816100, 342112271}, {2854655037, 3321940838, 3542344109}}, {&type, self}};
    for (size_t i = 0; i < 2; i++) {
        uint64_t jump[9];
        memcpy(jump, STEPS[i], sizeof jump);
        for (int doubling = 0; doubling < 127; doubling++)
            multiply(jump, jump, 3, MODULI[i], jump);
        for (int k = 0; k < stream; k++)
            multiply(jump, self->words[i], 1, MODULI[i], self->words[i]);
    }
    return &self->rng;
}

#define assert_matches(value, figure) ck_assert_double_eq_tol(value, figure, 1e-9)

static double population_variance(orr_figures figures) {
    return figures.variance * (figures.count - 1) / figures.count;
}

typedef struct {
    orr_process first;
    double entered, left;
} first_customer;

static void follow_first(void *data, const orr_trace *trace) {
    first_customer *seen = data;
    if (g_str_equal(trace->kind, "grant") && !seen->first.index)
        *seen = (first_customer){trace->process, trace->time};
    if (g_str_equal(trace->kind, "release") && !memcmp(&trace->process, &seen->first, sizeof seen->first))
        seen->left = trace->time;
}

START_TEST(bank_of_ten) {
    mrg random;
    assert_matches(gsl_rng_uniform(mrg_stream(&random, 0)), 0.8574025375628211);
    g_autoptr(orr_env) env = orr_env_new();
    first_customer seen = {0};
    orr_env_set_tracer(env, follow_first, &seen);
    open_bank(env, (bank){mrg_stream(&random, 0), 10, INFINITY});
    run(env, INFINITY);
    assert_matches(seen.entered, 0.6153910608822503);
    assert_matches(seen.left, 8.48917994426752);
    assert_matches(orr_env_time(env), 56.11635302397275);
}

START_TEST(bank_with_two_attendants) {
    mrg random;
    g_autoptr(orr_env) env = orr_env_new();
    open_bank(env, (bank){mrg_stream(&random, 0), 1000, 2});
    run(env, INFINITY);
    orr_figures queue = figures(env, "desk.queue");
    assert_matches(queue.max, 8);
    assert_matches(queue.mean, 0.9120534884951139);
    assert_matches(queue.variance, 2.2420855874934826);
    assert_matches(orr_env_time(env), 4063.244809421098);
}

START_TEST(bank_loops) {
    static const struct {
        double attendants;
        const char *tally;
        double min, max, mean, variance;
    } loops[] = {
        {INFINITY, "peak_attendants", 6, 11, 7.525, 0.665375},
        {2, "mean_queue", 0.5792057912006373, 3.182757214703683, 1.112327992047552, 0.08869696318792064}};
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        mrg random;
        g_autoptr(orr_env) env = orr_env_new();
        start_study(env, (bank){mrg_stream(&random, 0), 1000, loops[i].attendants}, 1000);
        run(env, INFINITY);
        orr_figures found = figures(env, loops[i].tally);
        assert_matches(found.min, loops[i].min);
        assert_matches(found.max, loops[i].max);
        assert_matches(found.mean, loops[i].mean);
        assert_matches(population_variance(found), loops[i].variance);
    }
}

START_TEST(harbour_of_two_berths) {
    mrg gaps, loads;
    g_autoptr(orr_env) env = orr_env_new();
    open_harbour(env, mrg_stream(&gaps, 0), mrg_stream(&loads, 1));
    run(env, 80);
    assert_matches(figures(env, "time_in_harbour").count, 65);
    assert_matches(figures(env, "time_in_harbour").min, 0.5656279138989291);
    assert_matches(figures(env, "time_in_harbour").max, 3.89337956824111);
    assert_matches(figures(env, "berths.queue").mean, 0.245322330559698);
    assert_matches(figures(env, "berths.queue").max, 3);
}

START_TEST(coarse_furnace) {
    mrg gaps, heats;
    g_autoptr(orr_env) env = orr_env_new();
    light_furnace(env, mrg_stream(&gaps, 0), mrg_stream(&heats, 1));
    run(env, 720);
    assert_matches(figures(env, "done").count, 479);
    assert_matches(figures(env, "waited").mean, 0.1482393804317038);
    assert_matches(figures(env, "waited").max, 3.593058032365832);
    assert_matches(figures(env, "pits.busy").mean, 4.00639598743938);
}

START_TEST(the_examples_run) {
    ck_assert_int_eq(bank_main() + harbour_main() + pits_main(), 0);
}

Suite *test_suite(void) {
    return SUITE_OF("classics", bank_of_ten, bank_with_two_attendants, bank_loops, harbour_of_two_berths,
                    coarse_furnace, the_examples_run);
}
