/* Settling a scenario's text in each of the three ways. */
#pragma once

#include "tests/core/operators/plant_rows.h"

static const char *const inits[] = {"steady", "{coarse: none}", "{coarse: {dt: 20}}"};

static inline plant_rows settled(int init, const char *body) {
    return run_plant("duration: 3\ninit: %s\n%s", inits[init], body);
}

static inline void assert_rests_at(const plant_rows *run, const char *name, double expected) {
    for (size_t row = 0; row < run->count; row++)
        assert_value(run, name, row, expected, 1e-9);
}

static inline void assert_unsteady(int init, const char *body, const char *part) {
    g_autofree char *text = g_strdup_printf("duration: 3\ninit: %s\n%s", inits[init], body);
    assert_refused(text, part);
}
