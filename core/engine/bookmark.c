/* Taking a lone column back to an earlier tick, after it has run past one on which a watch tripped. */
#include "core/engine/lanes.h"

#include <string.h>

static void add_region(orr_bookmark *mark, void *at, size_t bytes, const orr_clock *clock) {
    *orr_array_push(&mark->regions) = (orr_region){at, bytes, clock};
    mark->bytes += bytes;
}

/* The clocks come first, so that they are back before they say where the rings were. */
static void find_regions(orr_batch *batch) {
    const orr_frame *frame = &batch->frame;
    const orr_part *part = frame->part;
    orr_bookmark *mark = &batch->bookmark;
    add_region(mark, batch->clocks, part->turns.length * sizeof(orr_clock), NULL);
    add_region(mark, frame->rows, part->shape.rows * sizeof(double), NULL);
    add_region(mark, batch->figures, batch->summarised * ORR_FIGURES * sizeof(double), NULL);
    ORR_EACH(block, &part->blocks)
        for (uint32_t i = 0; i < block->orders.count; i++) {
            const orr_order *order = &part->orders.at[block->orders.first + i];
            const orr_graph_call *call = order->op == ORR_OP_CALL ? part->objects.at[order->index] : NULL;
            if (order->op == ORR_OP_PUSH)
                add_region(mark, &frame->rings[order->index], 0, &batch->clocks[block->turn]);
            if (call)
                add_region(mark, orr_call_memory(frame->engine, 0, call - frame->engine->graph->calls.at),
                           call->memory_length * sizeof(double), NULL);
        }
}

size_t orr_batch_mark_size(orr_batch *batch) {
    if (!batch->bookmark.regions.length)
        find_regions(batch);
    return batch->bookmark.bytes;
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

/* Of a ring, only the slots that the ticks to come can overwrite. */
static void transfer_ring(orr_bookmark *mark, const orr_ring *ring, uint64_t turn, bool back) {
    size_t size = ring->mask + 1, first = turn & ring->mask, count = MIN((size_t)mark->ticks, size);
    size_t unwrapped = MIN(count, size - first);
    transfer(&mark->copy, ring->rows + first, unwrapped * sizeof(double), back);
    transfer(&mark->copy, ring->rows, (count - unwrapped) * sizeof(double), back);
}

static void transfer_all(orr_batch *batch, bool back) {
    orr_bookmark *mark = &batch->bookmark;
    mark->copy.length = 0;
    transfer(&mark->copy, &batch->tick, sizeof batch->tick, back);
    transfer(&mark->copy, &batch->changed, sizeof batch->changed, back);
    transfer(&mark->copy, &batch->ramps.length, sizeof batch->ramps.length, back);
    transfer(&mark->copy, batch->ramps.at, batch->ramps.length * sizeof(orr_ramp), back);
    ORR_EACH(region, &mark->regions) {
        if (region->clock)
            transfer_ring(mark, region->at, region->clock->number + 1, back);
        else
            transfer(&mark->copy, region->at, region->bytes, back);
    }
}

void orr_batch_mark(orr_batch *batch, int64_t ticks) {
    orr_batch_empty_log(batch, batch->tick);
    batch->bookmark.ticks = ticks;
    transfer_all(batch, false);
}

void orr_batch_go_back(orr_batch *batch) {
    transfer_all(batch, true);
    batch->logged = batch->feeds.by_row.length = 0;
    for (uint32_t turn = 0; turn < batch->frame.part->turns.length; turn++)
        batch->clocks[turn].noise = ORR_NO_NOISE;
}
