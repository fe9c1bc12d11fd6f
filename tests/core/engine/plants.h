/* Plants for the engine's tests, built without an environment. */
#pragma once

#include "core/engine/engine.h"
#include "core/operators/diagram.h"

typedef struct {
    orr_diagram *diagram; /* it owns the tables */
    orr_graph *graph;
    orr_plan *plan;
} test_plant;

/* Each line is `ID OP KEY=VALUE... .PORT=VALUE...`, without spaces in a value; a value with `;` is a list.
 * `outside` is input 0. Every signal is summarised, or else every third is planned to be watched. */
test_plant *test_plant_new(const char *text, bool summarised);
void test_plant_free(test_plant *plant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_plant, test_plant_free)

uint32_t test_signal(const test_plant *plant, const char *name);
uint32_t test_parameter(const test_plant *plant, const char *name);

/* Lane i is started with noise key `first_key` + i. */
orr_engine *test_engine_new(const test_plant *plant, uint32_t lanes, uint64_t first_key,
                            orr_engine_options options);
#define INTERPRETED ((orr_engine_options){ORR_BACKEND_INTERPRETED})

/* A seeded plant with every kind of order, mixed periods, and some groups repeated. */
char *test_random_plant(uint32_t seed);
/* The same, but the groups all differ, and are joined. */
char *test_random_piece(uint32_t seed, int groups);

/* Fails unless the lanes have the same bits in every signal, summary and state. NaNs are all alike. */
void assert_same_lanes(const test_plant *plant, const orr_engine *a, uint32_t lane_a, const orr_engine *b,
                       uint32_t lane_b);
bool same_bits(double a, double b);
