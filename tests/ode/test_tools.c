/* Curves, the sparse solver, grouping and alarms, on seeded random input. */
#include "ode/islands/partition.h"
#include "ode/methods/curve.h"
#include "ode/network/alarms.h"
#include "tests/suite.h"

START_TEST(all_roots_are_found) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 500; trial++) {
        unsigned count = (unsigned)trial % ORR_CURVE_ROOTS + 1;
        double planted[ORR_CURVE_ROOTS], turns[ORR_CURVE_ROOTS], roots[ORR_CURVE_ROOTS];
        orr_curve curve = {{1}};
        for (unsigned k = 0; k < count; k++) {
            planted[k] = (k + g_rand_double_range(random, 0.01, 0.99)) / count;
            for (int j = ORR_CURVE_TERMS - 1; j >= 0; j--)
                curve.term[j] = (j ? curve.term[j - 1] : 0) - planted[k] * curve.term[j];
        }
        ck_assert_uint_eq(orr_curve_roots(&curve, turns, orr_curve_turns(&curve, turns), roots), count);
        for (unsigned k = 0; k < count; k++)
            ck_assert_double_eq_tol(roots[k], planted[k], 1e-9);
    }
}

START_TEST(a_path_has_exact_moments_and_inner_extremes) {
    orr_curve arch = {{1e6, 4, -4}}, first = orr_curve_part(&arch, 0, 0.3),
              second = orr_curve_part(&arch, 0.3, 0.7);
    orr_path path = ORR_NO_PATH;
    orr_path_add(&path, &first, 3);
    orr_path_add(&path, &second, 7);
    orr_figures figures = orr_path_figures(&path, 0);
    ck_assert_double_eq_tol(figures.mean, 1e6 + 2.0 / 3, 1e-9);
    ck_assert_double_eq_tol(figures.variance, 4.0 / 45, 1e-9);
    ck_assert_double_eq_tol(figures.max, 1e6 + 1, 1e-9);
}

/* By the transitive closure: groups never depend on each other both ways, and unlike ones join only if they
 * must. */
START_TEST(groups_hold_every_cycle) {
    enum { COUNT = 24, EDGES = 34 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 100; trial++) {
        orr_dependency edges[EDGES];
        uint32_t group[COUNT], reaches[COUNT] = {0}, by_group[COUNT] = {0};
        for (int e = 0; e < EDGES; e++)
            edges[e] = (orr_dependency){g_rand_int(random) % COUNT, g_rand_int(random) % COUNT,
                                        trial % 2 && g_rand_boolean(random)};
        orr_groups_find(COUNT, edges, EDGES, group);
        for (int pass = 0; pass < COUNT * EDGES; pass++) {
            orr_dependency edge = edges[pass % EDGES];
            reaches[edge.reader] |= 1U << edge.source | reaches[edge.source];
            by_group[group[edge.reader]] |= 1U << group[edge.source] | by_group[group[edge.source]];
        }
        for (uint32_t pair = 0; pair < COUNT * COUNT; pair++) {
            uint32_t a = pair / COUNT, b = pair % COUNT;
            bool cycle = a == b || (reaches[a] >> b & reaches[b] >> a & 1);
            if (a != b && (by_group[a] >> b & by_group[b] >> a & 1))
                ck_abort_msg("groups %u and %u form a cycle", a, b);
            if (trial % 2 == 0 && cycle != (group[a] == group[b]))
                ck_abort_msg("%u and %u are wrongly grouped", a, b);
        }
    }
}

/* As a column's compositions read its holdups. */
START_TEST(what_reads_all_of_a_chain_joins_it) {
    enum { LINKS = 20 };
    orr_dependency edges[2 * LINKS];
    uint32_t group[LINKS + 1];
    for (uint32_t i = 0; i < LINKS; i++) {
        edges[i] = (orr_dependency){i, i ? i - 1 : 0, true};
        edges[LINKS + i] = (orr_dependency){LINKS, i, true};
    }
    orr_groups_find(LINKS + 1, edges, G_N_ELEMENTS(edges), group);
    for (uint32_t i = 0; i <= LINKS; i++)
        ck_assert_uint_eq(group[i], 0);
}

/* As the compositions of coupled columns read the holdups of each. A lone variable stays apart. */
START_TEST(a_large_reader_joins_its_many_sources) {
    enum { SOURCES = 10, LONE = 2 * SOURCES };
    orr_dependency edges[3 * SOURCES];
    uint32_t group[LONE + 1];
    for (uint32_t i = 0; i < SOURCES; i++) {
        edges[i] = (orr_dependency){SOURCES + i, SOURCES + (i + 1) % SOURCES, true};
        edges[SOURCES + i] = (orr_dependency){SOURCES + i, i, true};
        edges[2 * SOURCES + i] = (orr_dependency){LONE, i, true};
    }
    orr_groups_find(LONE + 1, edges, (size_t)2 * SOURCES, group);
    for (uint32_t i = 0; i <= LONE; i++)
        ck_assert_uint_eq(group[i], i < LONE ? 0 : LONE);
    orr_groups_find(LONE + 1, edges + (size_t)2 * SOURCES, SOURCES, group);
    for (uint32_t i = 0; i <= LONE; i++)
        ck_assert_uint_eq(group[i], i);
    /* Together they might be too many for a dense method. */
    for (uint32_t i = 0; i < 2 * SOURCES; i++)
        edges[i].by_gsl = true;
    orr_groups_find(LONE, edges, (size_t)2 * SOURCES, group);
    for (uint32_t i = 0; i < LONE; i++)
        ck_assert_uint_eq(group[i], MIN(i, SOURCES));
}

START_TEST(alarms_ring_in_order) {
    enum { NODES = 50 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    orr_alarms alarms = {0};
    double times[NODES];
    for (int i = 0; i < NODES; i++)
        times[i] = INFINITY;
    for (int turn = 0; turn < 3000; turn++) {
        uint32_t node = turn % 4 ? g_rand_int(random) % NODES : orr_alarms_first(&alarms).node;
        orr_alarms_set(&alarms, node, times[node] = turn % 3 ? g_rand_double(random) : INFINITY);
        double least = INFINITY;
        for (int i = 0; i < NODES; i++)
            least = fmin(least, times[i]);
        ck_assert(orr_alarms_first(&alarms).time == least);
    }
    g_free(alarms.at);
}

Suite *test_suite(void) {
    return SUITE_OF("ode tools", all_roots_are_found, a_path_has_exact_moments_and_inner_extremes,
                    groups_hold_every_cycle, what_reads_all_of_a_chain_joins_it,
                    a_large_reader_joins_its_many_sources, alarms_ring_in_order);
}
