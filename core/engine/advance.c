/* Advancing an engine. Batches are independent. Those with watches say where a burst ends; any other is left
 * behind until it is looked at, or has enough ticks to run to repay bringing it into the cache. */
#include "core/engine/lanes.h"

/* A batch runs ahead of its engine by a number of ticks in this range. */
enum { NEAREST_AHEAD = 12, FURTHEST_AHEAD = 1024 };

/* A delay line is read one row to a tick, so each row that has left the cache would be waited for in turn. */
static void prefetch_lines(const orr_batch *batch) {
    const orr_frame *frame = &batch->frame;
    for (const orr_ring *ring = frame->rings;
         ring < frame->rings + (size_t)frame->strips * frame->part->shape.lines; ring++)
        for (size_t at = 0; ring->mask < ORR_GOOD_BURST && at < (ring->mask + 1) * frame->width;
             at += ORR_WIDEST)
            __builtin_prefetch(ring->rows + at);
}

/* With nothing to do it writes nothing, so that threads may share an engine at rest. */
void orr_engine_catch_up(orr_engine *engine) {
    if (engine->caught_up == engine->tick)
        return;
    for (orr_batch *batch = engine->batches; batch < engine->batches + engine->batch_count; batch++) {
        if (engine->tick - batch->tick >= ORR_GOOD_BURST)
            prefetch_lines(batch);
        orr_batch_catch_up(batch);
        orr_batch_empty_log(batch, engine->tick);
    }
    engine->caught_up = engine->tick;
}

static void test_watches(orr_engine *engine, const orr_batch *batch) {
    ORR_EACH(band, &batch->watches) {
        if (!orr_band_trips(band, *band->signal))
            continue;
        engine->lanes[band->lane].tripped = engine->tick - 1;
        engine->tripped = true;
    }
}

/* The watched batches that are not ahead go in step with each other, until a watch trips. */
static void run_in_step(orr_engine *engine, int64_t end) {
    while (engine->tick < end && !engine->tripped) {
        engine->tick++;
        ORR_EACH(watched, &engine->watched) {
            if ((*watched)->tick >= engine->tick)
                continue;
            orr_batch_catch_up(*watched);
            test_watches(engine, *watched);
        }
    }
}

/* A trip wastes what was run ahead, so that is only a share of the usual time between trips. */
static void run_watched(orr_engine *engine, int64_t end) {
    int64_t reach = MIN((engine->tick - engine->calm_since) / 4, FURTHEST_AHEAD);
    size_t ahead = 0;
    end = MIN(end, engine->tick + MAX(reach, NEAREST_AHEAD));
    for (uint32_t i = 0; reach >= NEAREST_AHEAD && i < engine->watched.length; i++) {
        end = orr_batch_run_ahead(engine->watched.at[i], end);
        ahead += engine->watched.at[i]->tick > engine->tick;
    }
    if (ahead == engine->watched.length)
        engine->tick = end;
    run_in_step(engine, end);
    ORR_EACH(watched, &engine->watched) {
        if ((*watched)->tick == engine->tick)
            continue;
        orr_batch_go_back(*watched);
        orr_batch_catch_up(*watched);
        test_watches(engine, *watched);
    }
    if (engine->tripped)
        engine->calm_since += (engine->tick - engine->calm_since) / 2;
}

static void run_burst(orr_engine *engine, int64_t end) {
    if (!engine->watched.length)
        engine->tick = end;
    while (engine->tick < end && !engine->tripped)
        run_watched(engine, end);
    if (engine->tick - engine->caught_up >= ORR_GOOD_BURST)
        orr_engine_catch_up(engine);
}

static void review_kernel(orr_engine *engine, int64_t end) {
    orr_kernel_review(&engine->kernel, (double)end - (double)engine->tick);
    for (orr_batch *batch = engine->batches;
         engine->kernel.parts && batch < engine->batches + engine->batch_count; batch++)
        batch->native = &engine->kernel.parts[batch->frame.part - engine->plan->parts.at];
}

int64_t orr_engine_advance(orr_engine *engine, int64_t end) {
    bool had_failed = engine->failed;
    if (had_failed && engine->tick < end) {
        engine->failed = false;
        end = engine->tick + 1;
    }
    orr_kernel_choice *kernel = &engine->kernel;
    for (engine->tripped = false; !engine->tripped && engine->tick < end;) {
        int64_t from = engine->tick;
        if (kernel->ticks_to_review <= 0)
            review_kernel(engine, end);
        run_burst(engine, from + MIN(end - from, kernel->ticks_to_review));
        kernel->ticks_to_review -= engine->tick - from;
    }
    engine->alerted = had_failed || engine->failed || engine->tripped;
    return engine->tick;
}
