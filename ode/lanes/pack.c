/* Runs need unlike numbers of steps, and a strip costs as much for one lane as for all. So as lanes finish,
 * those of the last strips take their columns. Beside a plant they stay put, since its signals come by lane.
 */
#include "ode/lanes/layout.h"

void orr_lanes_count_subsystems(const orr_lanes *lanes, orr_island_slot *slot, uint32_t column,
                                uint32_t count) {
    uint32_t strip = column >> lanes->width_bits, end = MIN((strip + 1) << lanes->width_bits, lanes->count);
    if (slot->column_subsystems[column] == count)
        return;
    slot->column_subsystems[column] = slot->strip_subsystems[strip] = count;
    for (uint32_t other = strip << lanes->width_bits; other < end; other++)
        slot->strip_subsystems[strip] = MAX(slot->strip_subsystems[strip], slot->column_subsystems[other]);
}

static bool is_going(const orr_lanes *lanes, uint32_t column, double horizon) {
    const double *rows = orr_column_rows(lanes, column);
    return rows[ORR_LANE_KNOWN << lanes->width_bits] < MIN(rows[ORR_LANE_STOP << lanes->width_bits], horizon);
}

static void exchange(orr_lanes *lanes, uint32_t first, uint32_t second) {
    double *a = orr_column_rows(lanes, first), *b = orr_column_rows(lanes, second);
    size_t width = 1U << lanes->width_bits;
    for (size_t at = 0; at < lanes->row_count * width; at += width) {
        double kept = a[at];
        a[at] = b[at];
        b[at] = kept;
    }
    ORR_EACH(island, &lanes->islands) {
        uint32_t subsystems = (*island)->column_subsystems[first];
        orr_lanes_count_subsystems(lanes, *island, first, (*island)->column_subsystems[second]);
        orr_lanes_count_subsystems(lanes, *island, second, subsystems);
    }
    uint32_t lane = lanes->lane_in[first];
    lanes->column_of[lanes->lane_in[first] = lanes->lane_in[second]] = first;
    lanes->column_of[lanes->lane_in[second] = lane] = second;
}

void orr_lanes_pack(orr_lanes *lanes, double horizon) {
    uint32_t going = 0, idle = 0, width = 1U << lanes->width_bits;
    for (uint32_t column = 0; column < lanes->count; column++)
        going += is_going(lanes, column, horizon);
    for (uint32_t column = (going + width - 1) / width * width; column < lanes->count; column++) {
        if (!is_going(lanes, column, horizon))
            continue;
        while (is_going(lanes, idle, horizon))
            idle++;
        exchange(lanes, idle, column);
    }
}
