/* At most one time for each of a set of numbered nodes, and the earliest of them. All zeroes is an empty one.
 */
#pragma once

#include "core/state.h"
#include <math.h>

typedef struct {
    double time;
    uint64_t node;
} orr_alarm;

/* A tournament. The second half has the nodes' alarms, and element i of the first is the earlier of 2i and 2i
 * + 1. Unlike a heap's, its updates have no branch to mispredict, and no load that waits for another. */
typedef ORR_ARRAY(orr_alarm) orr_alarms;

void orr_alarms_change(orr_alarms *alarms, uint32_t node, double time);

/* INFINITY takes the node's alarm away. */
static inline void orr_alarms_set(orr_alarms *alarms, uint32_t node, double time) {
    uint32_t nodes = alarms->length / 2;
    if (time != (node < nodes ? alarms->at[nodes + node].time : INFINITY))
        orr_alarms_change(alarms, node, time);
}

/* Prefetches what a change of the node's alarm will read, but for the rounds that all share. */
static inline __attribute__((always_inline)) void orr_alarms_expect(const orr_alarms *alarms, uint32_t node) {
    for (uint32_t place = alarms->length / 2 + node; place > 256; place /= 2)
        __builtin_prefetch(&alarms->at[place ^ 1]);
}

/* Nearly always the node that comes second: the best loser of the winner's last rounds. */
static inline uint32_t orr_alarms_runner_up(const orr_alarms *alarms) {
    size_t place = alarms->length / 2 + alarms->at[1].node;
    const orr_alarm *best = NULL;
    for (place >>= MAX((int)g_bit_storage(place) - 6, 0); place > 1; place /= 2)
        best = best && best->time <= alarms->at[place ^ 1].time ? best : &alarms->at[place ^ 1];
    return best ? (uint32_t)best->node : 0;
}

static inline orr_alarm orr_alarms_first(const orr_alarms *alarms) {
    return alarms->length ? alarms->at[1] : (orr_alarm){INFINITY, 0};
}
