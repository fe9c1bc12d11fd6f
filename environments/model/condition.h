/* A compiled condition, which a process can wait for and a trigger can fire on. */
#pragma once

#include "environments/model/formula.h"
#include "events/gate.h"
#include <orrery/spec.h>

/* A signal can only change the answer by crossing `level`; with no level, by changing at all. */
typedef struct {
    uint32_t cell;
    const orr_formula *level;
} orr_edge;

typedef struct orr_test {
    const orr_formula *truth;
    const orr_spec *source;
    /* It may be ORR_NO_INDEX. A test with `cells` uses it only while one of them ramps. */
    uint32_t guard;
    ORR_ARRAY(uint32_t) cells;
    ORR_ARRAY(orr_edge) edges;
    uint32_t item_slot, fields; /* A filter sees its item in `fields` locals from `item_slot`. */
    orr_gates gates;
} orr_test;
