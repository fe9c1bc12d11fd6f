/* The steady start of seeded random tanks and reactions, against closed forms and conserved sums. */
#include "tests/core/operators/plant_rows.h"

enum { MOST_STATES = 6 };

static double between(GRand *random, double lo, double hi) {
    return lo * pow(hi / lo, g_rand_double(random));
}

typedef enum { ORIFICE, GUARDED_ORIFICE, PUMP, WEIR, OVERFLOW, VALVE, OUTLETS } outlet;

/* Writes the outflow of tank `i`, and gives the level at which that is `flow`; or without one, the highest.
 */
static double append_outlet(GString *text, GRand *random, int i, double flow) {
    double k = between(random, 0.3, 3), brim = between(random, 0.5, 5);
    switch ((outlet)g_rand_int_range(random, 0, OUTLETS)) {
    case ORIFICE:
        g_string_append_printf(text, "%.17g * sqrt(h%d)", k, i);
        return flow * flow / (k * k);
    case GUARDED_ORIFICE:
        g_string_append_printf(text, "%.17g * sqrt(max(h%d, 0))", k, i);
        return flow * flow / (k * k);
    case PUMP:
        g_string_append_printf(text, "min(%.17g * h%d, 3)", k, i);
        return flow / k;
    case WEIR:
        g_string_append_printf(text, "%.17g * max(h%d - %.17g, 0)^1.5", k, i, brim);
        return brim + pow(flow / k, 2.0 / 3);
    case OVERFLOW:
        g_string_append_printf(text, "0.2 * h%d + if(h%d > %.17g, 20, 0)", i, i, brim);
        return fmin(5 * flow, brim);
    default:
        g_string_append_printf(text, "clip(%.17g * (h%d - %.17g), 0, 4)", k, i, brim);
        return brim + flow / k;
    }
}

/* With no feed, each tank keeps what it can of its own contents and of those above it. */
START_TEST(a_cascade_of_tanks_rests_at_its_levels) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) outlets = g_string_new(NULL), tanks = g_string_new(NULL);
        int count = g_rand_int_range(random, 1, MOST_STATES);
        double feed = seed % 2, volume = 0, levels[MOST_STATES];
        for (int i = 0; i < count; i++) {
            double area = between(random, 0.01, 1000),
                   guess = g_rand_boolean(random) * between(random, 0.1, 20);
            g_string_append_printf(outlets, "\n  q%d: ", i + 1);
            levels[i] = append_outlet(outlets, random, i, feed);
            volume += guess * area;
            levels[i] = feed ? levels[i] : fmin(levels[i], volume / area);
            volume -= levels[i] * area;
            g_string_append_printf(tanks, "\n  h%d: {guess: %.17g, rate: (q%d - q%d) / %.17g}", i, guess, i,
                                   i + 1, area);
        }
        g_auto(plant_rows) run =
            run_plant("duration: 1e-15\noutput: {every: 1}\nequations:\n  q0: %g%s\ncontinuous:%s", feed,
                      outlets->str, tanks->str);
        for (int i = 0; i < count; i++) {
            g_autofree char *name = g_strdup_printf("h%d", i);
            ck_assert_msg(fabs(value_at(&run, name, 0) - levels[i]) < 1e-7, "seed %u: %s is %.12g, not %.12g",
                          seed, name, value_at(&run, name, 0), levels[i]);
        }
    }
}

static char *random_reaction(GRand *random, int from, int to, double fastest) {
    double k = between(random, 1, fastest), ratio = between(random, 0.2, 5);
    switch (g_rand_int_range(random, 0, 3)) {
    case 0:
        return g_strdup_printf("%g * (x%d - %g * x%d)", k, from, ratio, to);
    case 1:
        return g_strdup_printf("%g * (x%d^2 - %g * x%d)", k, from, ratio, to);
    default:
        return g_strdup_printf("%g * x%d / (0.1 + x%d)", k, from, from);
    }
}

START_TEST(a_closed_network_keeps_its_sum) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new("equations:\n");
        int count = g_rand_int_range(random, 2, MOST_STATES), from[2 * MOST_STATES], to[2 * MOST_STATES];
        for (int r = 0; r < 2 * count; r++) {
            from[r] = g_rand_int_range(random, 0, count);
            to[r] = (from[r] + g_rand_int_range(random, 1, count)) % count;
            g_autofree char *flux = random_reaction(random, from[r], to[r], pow(10, 1 + 3 * (seed % 4)));
            g_string_append_printf(text, "  r%d: %s\n", r, flux);
        }
        g_string_append(text, "continuous:\n");
        for (int i = 0; i < count; i++) {
            g_string_append_printf(text, "  x%d: {guess: %d, rate: 0", i, i);
            for (int r = 0; r < 2 * count; r++)
                if (from[r] == i || to[r] == i)
                    g_string_append_printf(text, " %c r%d", from[r] == i ? '-' : '+', r);
            g_string_append(text, "}\n");
        }
        g_auto(plant_rows) run = run_plant("duration: 1e-20\noutput: {every: 1}\n%s", text->str);
        double excess = 0;
        for (int i = 0; i < count; i++) {
            g_autofree char *name = g_strdup_printf("x%d", i);
            ck_assert_double_gt(value_at(&run, name, 0), -1e-9);
            excess += value_at(&run, name, 0) - i;
        }
        ck_assert_msg(fabs(excess) < 1e-6, "seed %u gains %g:\n%s", seed, excess, text->str);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("steady start on random flows", a_cascade_of_tanks_rests_at_its_levels,
                    a_closed_network_keeps_its_sum);
}
