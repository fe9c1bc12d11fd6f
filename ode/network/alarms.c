#include "ode/network/alarms.h"

static void replay(orr_alarm *tree, size_t place, orr_alarm winner) {
    for (tree[place] = winner; place > 1; tree[place /= 2] = winner) {
        orr_alarm rival = tree[place ^ 1];
        winner.node ^= (winner.node ^ rival.node) & -(uint64_t)(rival.time < winner.time);
        winner.time = MIN(rival.time, winner.time);
    }
}

static G_GNUC_NO_INLINE void grow(orr_alarms *alarms, uint32_t node) {
    uint32_t old = alarms->length / 2, nodes = 1U << g_bit_storage(node);
    orr_array_resize(alarms, 2 * (size_t)nodes);
    orr_alarm *tree = alarms->at;
    for (uint32_t i = 0; i < nodes; i++)
        tree[nodes + i] = i < old ? tree[old + i] : (orr_alarm){INFINITY, i};
    for (size_t i = nodes - 1; i > 0; i--)
        tree[i] = tree[2 * i + (tree[2 * i + 1].time < tree[2 * i].time)];
}

void orr_alarms_change(orr_alarms *alarms, uint32_t node, double time) {
    if (ORR_UNLIKELY(node >= alarms->length / 2))
        grow(alarms, node);
    replay(alarms->at, alarms->length / 2 + node, (orr_alarm){time, node});
}
