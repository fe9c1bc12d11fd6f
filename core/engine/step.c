/* Stepping an engine. Batches are independent, so one without a watch is left behind until it is looked at,
 * or has enough ticks to run to repay bringing it into the cache. */
#include "core/engine/lanes.h"

enum {
    SHORTEST_STRETCH = 4, /* ticks that repay starting every stage */
};

/* Gives a turn's sources their noise from one turn to another, which only a lone column may have in different
 * blocks. */
static void draw_noise(const orr_frame *frame, orr_clock *clock, orr_span sources, uint64_t from,
                       uint64_t to) {
    const orr_part_shape *shape = &frame->part->shape;
    uint64_t first = from / ORR_NOISE_TURNS + (from / ORR_NOISE_TURNS == clock->noise);
    clock->noise = to / ORR_NOISE_TURNS;
    for (size_t strip = 0, width = frame->width; strip < frame->strips; strip++) {
        const double *keys = frame->rows + (strip * shape->rows + shape->keys + sources.first) * width;
        double *noise =
            frame->noise + (strip * shape->sources + sources.first) * ORR_NOISE_DEPTH(width) * width;
        if (width == 1)
            frame->wide->draw_alone(keys, noise, sources.count, first, clock->noise + 1 - first);
        else
            frame->wide->draw(keys, noise, sources.count, first);
    }
}

/* Starts the turns that fall on `tick`, and gives the next tick that has one. */
static inline int64_t begin_turns(orr_batch *batch, int64_t tick) {
    int64_t soonest = INT64_MAX;
    orr_clock *clock = batch->clocks;
    ORR_EACH(each, &batch->frame.part->turns) {
        if (clock->next == tick) {
            clock->latest = tick;
            clock->next += each->turn.period;
            if (++clock->number / ORR_NOISE_TURNS != clock->noise)
                draw_noise(&batch->frame, clock, each->sources, clock->number, clock->number);
        }
        soonest = MIN(soonest, clock->next);
        clock++;
    }
    return soonest;
}

/* Steady blocks run only on their first turn after a change. Others show their signals from their last turn
 * before `end`. */
static inline void run_blocks(const orr_batch *batch, int64_t tick, int64_t end) {
    const orr_frame *frame = &batch->frame;
    const orr_part *part = frame->part;
    double time = (double)tick * frame->engine->graph->dt;
    for (size_t i = tick - batch->changed < batch->settling ? 0 : part->shape.steady; i < part->blocks.length;
         i++) {
        const orr_block *block = &part->blocks.at[i];
        const orr_clock *clock = &batch->clocks[block->turn];
        bool steady = i < part->shape.steady;
        if (clock->latest != tick || (steady && tick - batch->changed >= clock->next - tick))
            continue;
        bool show = steady || clock->next >= end;
        if (block->served)
            orr_machine_serve(frame, block->orders);
        else if (batch->native)
            batch->native->blocks[i](frame->rows, frame->rings, frame->noise, frame->strips, clock->number,
                                     time, show);
        else
            batch->machine->interpret(frame, block->orders, clock->number, time, show);
    }
}

void orr_batch_empty_log(orr_batch *batch, int64_t next) {
    if (batch->logged)
        batch->frame.wide->summarise_log(batch->log, batch->summarised, next - 1, batch->logged,
                                         batch->figures);
    batch->logged = 0;
}

/* Where a lone column's next tick goes. */
static double *log_end(const orr_batch *batch) {
    return batch->log + batch->logged * batch->frame.wide->width;
}

/* Counts the ticks before `next` that have just been logged. */
static void extend_log(orr_batch *batch, size_t count, int64_t next) {
    batch->logged += count;
    if (next % ORR_STRETCH_TICKS == 0)
        orr_batch_empty_log(batch, next);
}

/* A lone column's values were stored one by one, and are slow to read as vectors at once, so they wait in its
 * log. */
static void summarise_tick(orr_batch *batch, int64_t tick) {
    const orr_frame *frame = &batch->frame;
    size_t length = batch->summarised;
    if (frame->width == 1) {
        frame->wide->log(frame->rows, length, log_end(batch));
        extend_log(batch, 1, tick + 1);
        return;
    }
    for (size_t strip = 0; strip < frame->strips; strip++)
        frame->wide->summarise(frame->rows + strip * frame->part->shape.rows * frame->width, length, tick,
                               batch->figures + strip * length * ORR_FIGURES);
}

/* The step: takes the turns that fall on `tick`, works out their outputs and next states, adds the signals to
 * their statistics, and moves the ramps on. Gives the next tick that the batch needs. */
static inline int64_t run_tick(orr_batch *batch, int64_t tick, int64_t end) {
    int64_t next_turn = begin_turns(batch, tick);
    run_blocks(batch, tick, end);
    if (batch->summarised)
        summarise_tick(batch, tick);
    if (batch->ramps.length)
        orr_batch_ramp(batch, tick + 1);
    return batch->summarised || batch->ramps.length ? tick + 1 : next_turn;
}

/* Stretches: see stages.h. */

/* How many ticks from `tick` can run as a stretch, or 0. The burst's last is left to show the signals. */
static size_t stretch_length(orr_batch *batch, int64_t tick, int64_t end) {
    int64_t count = MIN(end - 1 - tick, ORR_STRETCH_TICKS - (tick & (ORR_STRETCH_TICKS - 1)));
    if (count < SHORTEST_STRETCH || batch->ramps.length || tick - batch->changed < batch->settling)
        return 0;
    if (!batch->tracks)
        batch->tracks = orr_rows_new(batch->native->tracks * ORR_STRETCH_TICKS);
    return batch->tracks ? count : 0;
}

/* Takes the turns that fall on `count` ticks from `tick`. */
static void begin_stretch(orr_batch *batch, int64_t tick, size_t count) {
    orr_clock *clock = batch->clocks;
    ORR_EACH(each, &batch->frame.part->turns) {
        uint64_t period = each->turn.period, turns = period == 1 ? count : 0;
        clock->first = clock->number + 1;
        clock->due = 0;
        for (uint64_t at = clock->next - tick; period > 1 && at < count; at += period, turns++)
            clock->due |= UINT64_C(1) << at;
        clock->next += (int64_t)(turns * period);
        clock->number += turns;
        if (turns)
            draw_noise(&batch->frame, clock, each->sources, clock->first, clock->number);
        clock++;
    }
}

static int64_t run_stretch(orr_batch *batch, int64_t tick, size_t count) {
    const orr_frame *frame = &batch->frame;
    orr_stretch stretch = {tick,          count, frame->engine->graph->dt,
                           batch->clocks, frame, orr_machine_serve_alone};
    int64_t next = tick + (int64_t)count;
    begin_stretch(batch, tick, count);
    for (orr_native_stage *const *stage = batch->native->stages; *stage; stage++)
        (*stage)(&stretch, frame->rows, frame->rings, frame->noise, batch->tracks, log_end(batch));
    if (batch->summarised)
        extend_log(batch, count, next);
    return next;
}

/* Bursts. */

void orr_batch_catch_up(orr_batch *batch) {
    int64_t tick = batch->tick, end = batch->tick = batch->frame.engine->tick;
    bool staged = batch->native && batch->native->stages[0];
    while (tick < end) {
        size_t count = staged ? stretch_length(batch, tick, end) : 0;
        tick = count ? run_stretch(batch, tick, count) : run_tick(batch, tick, end);
    }
}

void orr_engine_catch_up(orr_engine *engine) {
    for (size_t i = 0; engine->caught_up != engine->tick && i < engine->batch_count; i++) {
        orr_batch_catch_up(&engine->batches[i]);
        orr_batch_empty_log(&engine->batches[i], engine->tick);
    }
    engine->caught_up = engine->tick;
}

static void test_watches(orr_engine *engine, const orr_batch *batch, int64_t tick) {
    ORR_EACH(band, &batch->watches) {
        double value = *band->signal;
        if (ORR_LIKELY(value >= band->lo && value <= band->hi) || (band->was_nan && isnan(value)))
            continue;
        engine->lanes[band->lane].tripped = tick;
        engine->tripped = true;
    }
}

/* The watched batches go in step with each other, and say where the burst ends. */
static void run_burst(orr_engine *engine, int64_t end) {
    if (!engine->watched.length)
        engine->tick = end;
    while (engine->tick < end && !engine->tripped) {
        int64_t tick = engine->tick++;
        ORR_EACH(watched, &engine->watched) {
            (*watched)->tick = tick + 1;
            run_tick(*watched, tick, tick + 1);
            test_watches(engine, *watched, tick);
        }
    }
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
