/* At most one time for each of a set of numbered nodes, earliest first. All zeroes is an empty one. */
#pragma once

#include "core/state.h"
#include <math.h>

typedef struct {
    double time;
    uint32_t node;
} orr_alarm;

typedef struct {
    ORR_ARRAY(orr_alarm) heap;
    ORR_ARRAY(uint32_t) places; /* by node: 1 + its place in the heap, or 0 */
} orr_alarms;

extern const orr_layout orr_alarms_layout;

void orr_alarms_change(orr_alarms *alarms, uint32_t node, double time);

/* INFINITY takes the node's alarm away. */
static inline void orr_alarms_set(orr_alarms *alarms, uint32_t node, double time) {
    if (time < INFINITY || (node < alarms->places.length && alarms->places.at[node]))
        orr_alarms_change(alarms, node, time);
}

static inline orr_alarm orr_alarms_first(const orr_alarms *alarms) {
    return alarms->heap.length ? alarms->heap.at[0] : (orr_alarm){INFINITY, 0};
}
