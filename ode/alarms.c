#include "ode/alarms.h"

enum { BRANCHES = 4 };

static const orr_layout alarm_layout = {ORR_RECORD(orr_alarm, ORR_FIELD(orr_alarm, time, orr_f64_layout),
                                                   ORR_FIELD(orr_alarm, node, orr_u32_layout))};

const orr_layout orr_alarms_layout = {ORR_RECORD(orr_alarms, ORR_FIELD_ARRAY(orr_alarms, heap, alarm_layout),
                                                 ORR_FIELD_ARRAY(orr_alarms, places, orr_u32_layout))};

static uint32_t put(orr_alarms *alarms, uint32_t place, orr_alarm alarm) {
    alarms->heap.at[place] = alarm;
    alarms->places.at[alarm.node] = place + 1;
    return place;
}

static uint32_t earliest_child(const orr_alarms *alarms, uint32_t first) {
    const orr_alarm *heap = alarms->heap.at;
    if (first + BRANCHES <= alarms->heap.length) { /* without branches, which could not be predicted */
        uint32_t a = first + (heap[first + 1].time < heap[first].time);
        uint32_t b = first + 2 + (heap[first + 3].time < heap[first + 2].time);
        return a + (b - a) * (heap[b].time < heap[a].time);
    }
    uint32_t best = first;
    for (uint32_t child = first + 1; child < alarms->heap.length; child++)
        best = heap[child].time < heap[best].time ? child : best;
    return best;
}

/* The hole sinks all the way first: most alarms belong near the bottom, and the loop is then predictable. */
static void settle(orr_alarms *alarms, uint32_t place, orr_alarm alarm) {
    const orr_alarm *heap = alarms->heap.at;
    while (place * BRANCHES + 1 < alarms->heap.length) {
        uint32_t child = earliest_child(alarms, place * BRANCHES + 1);
        put(alarms, place, heap[child]);
        place = child;
    }
    while (place && alarm.time < heap[(place - 1) / BRANCHES].time)
        place = (put(alarms, place, heap[(place - 1) / BRANCHES]) - 1) / BRANCHES;
    put(alarms, place, alarm);
}

void orr_alarms_change(orr_alarms *alarms, uint32_t node, double time) {
    if (node >= alarms->places.length)
        orr_array_resize(&alarms->places, node + 1);
    uint32_t place = alarms->places.at[node];
    if (time < INFINITY) {
        if (!place)
            place = (orr_array_push(&alarms->heap), alarms->heap.length);
        settle(alarms, place - 1, (orr_alarm){time, node});
    } else {
        alarms->places.at[node] = 0;
        if (place <= --alarms->heap.length)
            settle(alarms, place - 1, alarms->heap.at[alarms->heap.length]);
    }
}
