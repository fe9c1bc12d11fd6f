/* Delay lines. The columns of a strip share a ring, but each keeps its own number of values, so that what a
 * lane can read never depends on its neighbours. */
#include "core/engine/lanes.h"

#include <orrery/limits.h>
#include <stdlib.h>
#include <string.h>

bool orr_ring_reserve(orr_ring *ring, uint32_t width, size_t length, uint64_t next) {
    if (ring->rows && length <= ring->mask + 1)
        return true;
    uint64_t mask = (UINT64_C(1) << g_bit_storage(length - 1)) - 1;
    double *rows = orr_rows_new((mask + 1) * width);
    if (!rows)
        return false;
    for (uint64_t turn = next - ring->mask - 1; ring->rows && turn != next; turn++)
        memcpy(rows + (turn & mask) * width, ring->rows + (turn & ring->mask) * width,
               width * sizeof(double));
    free(ring->rows);
    ring->rows = rows;
    ring->mask = mask;
    return true;
}

/* One lane's line. */
typedef struct {
    const orr_plan_line *plan;
    orr_lane_column column;
    orr_ring *ring;
    uint64_t next; /* the number of the next turn */
    double *kept;
} history;

static history history_of(const orr_engine *engine, uint32_t lane, uint32_t line) {
    const orr_plan_line *plan = &engine->plan->lines[line];
    orr_lane_column column = orr_column_of(engine, plan->kept, lane);
    const orr_frame *frame = &column.batch->frame;
    return (history){
        .plan = plan,
        .column = column,
        .ring = &frame->rings[column.strip * frame->part->shape.lines + plan->ring],
        .next =
            column.batch->clocks[engine->plan->operators[engine->graph->lines.at[line].owner].turn].number +
            1,
        .kept = orr_column_at(column, plan->kept.row),
    };
}

static double *at_age(const history *line, uint64_t age) {
    return line->ring->rows + ((line->next - age) & line->ring->mask) * line->column.batch->frame.width +
           line->column.offset;
}

static void fill(const history *line, uint64_t from_age, uint64_t to_age, double value) {
    for (uint64_t age = from_age; age <= to_age; age++)
        *at_age(line, age) = value;
}

/* For orr_ring.ages. */
static int count_ages(const history *line) {
    int count = 1;
    const orr_frame *frame = &line->column.batch->frame;
    uint32_t used = MIN(frame->width, frame->columns.count - line->column.strip * frame->width);
    ORR_EACH(row, &line->plan->ages) {
        const double *ages = orr_column_at(line->column, *row) - line->column.offset;
        for (uint32_t i = 1; i < used; i++)
            if (ages[i] != ages[0])
                count = MAX(count, used == frame->width && ages[i] == ages[used - 1] ? 2 : 3);
    }
    return count;
}

bool orr_engine_check_line(orr_engine *engine, uint32_t lane, uint32_t line) {
    history own = history_of(engine, lane, line);
    double length = *orr_column_at(own.column, own.plan->length);
    const char *problem = NULL;
    if (!(length >= 1 && length <= ORR_MAX_DELAY_STEPS))
        problem = "its dead time is past the limit on steps; shorten it, or lengthen the period";
    else if (!orr_ring_reserve(own.ring, own.column.batch->frame.width, (size_t)length, own.next))
        problem = "there is not enough memory for its dead time";
    if (problem)
        orr_engine_fail(engine, lane, engine->graph->lines.at[line].owner, problem);
    return !problem;
}

void orr_engine_fit_line(orr_engine *engine, uint32_t lane, uint32_t line) {
    history own = history_of(engine, lane, line);
    double length = *orr_column_at(own.column, own.plan->length);
    if (length != *own.kept && orr_engine_check_line(engine, lane, line)) {
        uint64_t oldest = (uint64_t)*own.kept;
        fill(&own, oldest + 1, (uint64_t)length, *at_age(&own, oldest));
        *own.kept = length;
    }
    own.ring->ages = count_ages(&own);
}

uint32_t orr_engine_line_length(const orr_engine *engine, uint32_t lane, uint32_t line) {
    return (uint32_t)*history_of(engine, lane, line).kept;
}

double orr_engine_line(const orr_engine *engine, uint32_t lane, uint32_t line, uint32_t age) {
    history own = history_of(engine, lane, line);
    return *at_age(&own, age);
}

void orr_engine_set_line(orr_engine *engine, uint32_t lane, uint32_t line, uint32_t age, double value) {
    history own = history_of(engine, lane, line);
    *at_age(&own, age) = value;
}

void orr_engine_fill_line(orr_engine *engine, uint32_t lane, uint32_t line, double value) {
    history own = history_of(engine, lane, line);
    fill(&own, 1, (uint64_t)*own.kept, value);
}
