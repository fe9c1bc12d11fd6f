/* Running a watched lone column ahead by stretches, and taking it back if it went past a trip. */
#include "core/engine/lanes.h"

#include <string.h>

/* This many bytes can be copied in a fraction of the time that a stretch saves on one tick. */
enum { BYTES_A_TICK = 1024 };

static void add_region(orr_savepoint *saved, void *at, size_t bytes, const orr_clock *clock) {
    *orr_array_push(&saved->regions) = (orr_region){at, bytes, clock};
    saved->bytes += bytes;
}

/* The clocks come first, so that they are back before they say where the rings were. */
static void find_regions(orr_batch *batch) {
    const orr_frame *frame = &batch->frame;
    const orr_plan_part *part = frame->part;
    orr_savepoint *saved = &batch->savepoint;
    add_region(saved, batch->clocks, part->turns.length * sizeof(orr_clock), NULL);
    add_region(saved, frame->rows, part->shape.rows * sizeof(double), NULL);
    add_region(saved, batch->moments, batch->summarised * ORR_MOMENT_TERMS * sizeof(double), NULL);
    ORR_EACH(block, &part->blocks)
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const orr_lane_instruction *instruction = &part->instructions.at[block->instructions.first + i];
            if (instruction->op == ORR_OP_PUSH)
                add_region(saved, &frame->rings[instruction->index], 0, &batch->clocks[block->turn]);
            const orr_bound_call *bound =
                instruction->op == ORR_OP_CALL ? &batch->calls[instruction->index] : NULL;
            if (bound)
                add_region(saved, bound->memory, bound->call->memory_length * sizeof(double), NULL);
        }
}

/* Adds to the copy, or takes the next part of it back. */
static void transfer(orr_array *copy, void *at, size_t bytes, bool back) {
    if (!bytes)
        return;
    orr_array_reserve(copy, copy->length + bytes);
    char *kept = copy->at + copy->length;
    memcpy(back ? at : kept, back ? kept : at, bytes);
    copy->length += bytes;
}

/* Saves or restores only the slots of a ring that the ticks to come can overwrite. */
static void transfer_ring(orr_savepoint *saved, const orr_ring *ring, uint64_t turn, bool back) {
    size_t size = ring->mask + 1, first = turn & ring->mask, count = MIN((size_t)saved->ticks, size);
    size_t unwrapped = MIN(count, size - first);
    transfer(&saved->copy, ring->rows + first, unwrapped * sizeof(double), back);
    transfer(&saved->copy, ring->rows, (count - unwrapped) * sizeof(double), back);
}

static void transfer_all(orr_batch *batch, bool back) {
    orr_savepoint *saved = &batch->savepoint;
    saved->copy.length = 0;
    transfer(&saved->copy, &batch->tick, sizeof batch->tick, back);
    transfer(&saved->copy, &batch->changed, sizeof batch->changed, back);
    transfer(&saved->copy, &batch->ramps.length, sizeof batch->ramps.length, back);
    transfer(&saved->copy, batch->ramps.at, batch->ramps.length * sizeof(orr_parameter_ramp), back);
    ORR_EACH(region, &saved->regions) {
        if (region->clock)
            transfer_ring(saved, region->at, region->clock->number + 1, back);
        else
            transfer(&saved->copy, region->at, region->bytes, back);
    }
}

void orr_batch_go_back(orr_batch *batch) {
    transfer_all(batch, true);
    batch->logged = batch->feeds.rows.length = 0;
    for (uint32_t turn = 0; turn < batch->frame.part->turns.length; turn++)
        batch->clocks[turn].noise = ORR_NO_NOISE;
}

/* Remembers where it stands, if it can then run that many ticks by stretches and that repays the copy. */
static bool set_savepoint(orr_batch *batch, int64_t ticks) {
    if (ticks <= ORR_SHORTEST_STRETCH || !orr_batch_is_staged(batch))
        return false;
    ORR_EACH(band, &batch->watches)
        if (band->signal >= batch->frame.rows + batch->frame.part->shape.logged)
            return false;
    if (!batch->savepoint.regions.length)
        find_regions(batch);
    if (batch->savepoint.bytes > (size_t)ticks * BYTES_A_TICK)
        return false;
    orr_batch_empty_log(batch, batch->tick);
    batch->savepoint.ticks = ticks;
    transfer_all(batch, false);
    return true;
}

/* How many of the latest ticks went by before a watch tripped. A stretch leaves its values in the `log`, and
 * a single tick in the rows. */
static int64_t count_calm(const orr_batch *batch, const double *log, int64_t ticks) {
    int64_t width = batch->frame.wide->width, calm = ticks;
    ORR_EACH(band, &batch->watches) {
        int64_t row = band->signal - batch->frame.rows;
        const double *values =
            ticks > 1 ? log + row / width * width * ORR_LOG_PITCH + row % width : band->signal;
        for (int64_t t = 0; t < calm; t++)
            if (orr_band_trips(band, values[t * width]))
                calm = t;
    }
    return calm;
}

int64_t orr_batch_run_ahead(orr_batch *batch, int64_t end) {
    if (!set_savepoint(batch, end - batch->tick))
        return end;
    while (batch->tick < end) {
        const double *log = orr_batch_log_end(batch);
        int64_t tick = batch->tick;
        batch->tick = orr_batch_step(batch, tick, end);
        tick += count_calm(batch, log, batch->tick - tick);
        if (tick < batch->tick) {
            /* This puts the batch past the engine, wherever that stops. */
            batch->tick = INT64_MAX;
            return tick + 1;
        }
    }
    return end;
}
