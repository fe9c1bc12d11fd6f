/* Stepping one batch: tick by tick, or for a lone column by stretches. */
#include "core/engine/lanes.h"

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

static inline void run_block(const orr_batch *batch, size_t number, double time, bool show) {
    const orr_frame *frame = &batch->frame;
    const orr_basic_block *block = &frame->part->blocks.at[number];
    uint64_t turn = batch->clocks[block->turn].number;
    if (block->callout)
        orr_machine_call_out(frame, block->instructions);
    else if (batch->native)
        batch->native->blocks[number](frame->rows, frame->rings, frame->noise, frame->strips, turn, time,
                                      show);
    else
        batch->machine->interpret(frame, block->instructions, turn, time, show);
}

/* Steady blocks run only during a ramp, and on their first turn after a change. Others show their signals
 * from their last turn before `end`. */
static inline void run_blocks(const orr_batch *batch, int64_t tick, int64_t end) {
    const orr_plan_part *part = batch->frame.part;
    double time = (double)tick * batch->frame.engine->graph->dt;
    int64_t unchanged = batch->ramps.length ? 0 : tick - batch->changed;
    for (size_t i = unchanged < batch->settling ? 0 : part->shape.steady; i < part->blocks.length; i++) {
        const orr_clock *clock = &batch->clocks[part->blocks.at[i].turn];
        bool steady = i < part->shape.steady;
        if (clock->latest == tick && (!steady || unchanged < clock->next - tick))
            run_block(batch, i, time, steady || clock->next >= end);
    }
}

void orr_batch_empty_log(orr_batch *batch, int64_t next) {
    if (!batch->logged)
        return;
    batch->frame.wide->summarise(batch->log, orr_batch_log_ticks(batch) + 1,
                                 batch->frame.strips * batch->summarised, next, batch->logged,
                                 batch->moments);
    batch->logged = 0;
}

/* Counts the ticks before `next` that have just been logged. */
static void extend_log(orr_batch *batch, size_t count, int64_t next) {
    batch->logged += count;
    if (!((uint64_t)next & (orr_batch_log_ticks(batch) - 1)))
        orr_batch_empty_log(batch, next);
}

/* Values wait in the log, so that their moments are read and written only once for several ticks. */
static void log_tick(orr_batch *batch, int64_t tick) {
    const orr_frame *frame = &batch->frame;
    size_t pitch = orr_batch_log_ticks(batch) + 1, vectors = batch->summarised >> frame->engine->width_bits;
    for (size_t strip = 0; strip < frame->strips; strip++)
        frame->wide->copy(orr_batch_log_end(batch) + strip * batch->summarised * pitch, pitch,
                          frame->rows + strip * frame->part->shape.rows * frame->width, 1, vectors);
    extend_log(batch, 1, tick + 1);
}

/* The step: takes the turns that fall on `tick`, works out their outputs and next states, adds the signals to
 * their statistics, and moves the ramps on. Gives the next tick that the batch needs. */
static inline int64_t run_tick(orr_batch *batch, int64_t tick, int64_t end) {
    int64_t next_turn = begin_turns(batch, tick);
    run_blocks(batch, tick, end);
    if (batch->summarised)
        log_tick(batch, tick);
    if (batch->ramps.length)
        orr_batch_ramp(batch, tick + 1);
    return batch->summarised || batch->ramps.length ? tick + 1 : next_turn;
}

/* Stretches: see stages.h. */

static void bind_calls(orr_batch *batch) {
    const orr_plan_part *part = batch->frame.part;
    const orr_engine *engine = batch->frame.engine;
    batch->calls = g_new0(orr_bound_call, part->shape.objects + 1);
    for (const orr_lane_instruction *instruction = part->instructions.at;
         instruction < part->instructions.at + part->shape.start.first; instruction++) {
        const orr_graph_call *call =
            instruction->op == ORR_OP_CALL ? part->objects.at[instruction->index] : NULL;
        if (call)
            batch->calls[instruction->index] = (orr_bound_call){
                call->function, call, orr_call_memory(engine, 0, call - engine->graph->calls.at)};
    }
}

/* A frozen lane must skip its calls, and a ramp that moves a dead time must fit its lines between ticks. */
bool orr_batch_is_staged(orr_batch *batch) {
    if (!batch->native || !batch->native->stages[0] || batch->frame.engine->lanes->frozen)
        return false;
    ORR_EACH(ramp, &batch->ramps)
        if (ramp->moves_lines)
            return false;
    if (!batch->calls)
        bind_calls(batch);
    if (!batch->tracks)
        batch->tracks = orr_rows_new(batch->native->tracks * ORR_STRETCH_TICKS);
    return batch->tracks && (!batch->ramps.length || orr_batch_find_feeds(batch));
}

/* How many ticks from `tick` can run as a stretch, or 0. It leaves out the last before `end`, which shows the
 * signals, and any on which a steady block first follows a change. */
static size_t stretch_length(const orr_batch *batch, int64_t tick, int64_t end) {
    const orr_plan_part *part = batch->frame.part;
    int64_t count = MIN(end - 1 - tick, ORR_STRETCH_TICKS - (tick & (ORR_STRETCH_TICKS - 1)));
    for (size_t i = 0; tick - batch->changed < batch->settling && i < part->shape.steady; i++) {
        uint32_t turn = part->blocks.at[i].turn;
        if (batch->clocks[turn].next - batch->changed < part->turns.at[turn].turn.period)
            count = MIN(count, batch->clocks[turn].next - tick);
    }
    return count < ORR_SHORTEST_STRETCH ? 0 : count;
}

/* Takes the turns that fall on `count` ticks from `tick`. */
static void begin_stretch(orr_batch *batch, int64_t tick, size_t count) {
    orr_clock *clock = batch->clocks;
    ORR_EACH(each, &batch->frame.part->turns) {
        uint64_t period = each->turn.period, turns = period == 1 ? count : 0;
        clock->first = clock->number + 1;
        clock->due = period == 1 ? UINT64_MAX : 0;
        for (uint64_t at = clock->next - tick; period > 1 && at < count; at += period, turns++)
            clock->due |= UINT64_C(1) << at;
        clock->next += (int64_t)(turns * period);
        clock->number += turns;
        if (turns)
            draw_noise(&batch->frame, clock, each->sources, clock->first, clock->number);
        clock++;
    }
}

/* Takes the ramps and the steady blocks through a stretch by themselves, and notes what the stages will read.
 */
static void fill_feeds(orr_batch *batch, int64_t tick, size_t count) {
    const orr_plan_part *part = batch->frame.part;
    const orr_feeds *feeds = &batch->feeds;
    for (size_t t = 0; t < count; t++) {
        if (t)
            orr_batch_ramp(batch, tick + (int64_t)t);
        for (size_t i = 0; i < part->shape.steady; i++)
            if (batch->clocks[part->blocks.at[i].turn].due >> t & 1)
                run_block(batch, i, 0, true);
        for (size_t i = 0; i < feeds->rows.length; i++)
            feeds->values[i * ORR_STRETCH_TICKS + t] = batch->frame.rows[feeds->rows.at[i]];
    }
}

/* Gives the next tick. */
static int64_t run_stretch(orr_batch *batch, int64_t tick, size_t count) {
    const orr_frame *frame = &batch->frame;
    int64_t next = tick + (int64_t)count;
    bool ramps = batch->ramps.length;
    begin_stretch(batch, tick, count);
    if (ramps)
        fill_feeds(batch, tick, count);
    orr_stretch stretch = {
        tick,         count, frame->engine->graph->dt,  batch->clocks, ramps ? batch->feeds.by_row : NULL,
        batch->calls, frame, orr_machine_call_out_alone};
    for (orr_native_stage *const *stage = batch->native->stages; *stage; stage++)
        (*stage)(&stretch, frame->rows, frame->rings, frame->noise, batch->tracks, orr_batch_log_end(batch));
    if (batch->summarised)
        extend_log(batch, count, next);
    if (ramps)
        orr_batch_ramp(batch, next);
    return next;
}

int64_t orr_batch_step(orr_batch *batch, int64_t tick, int64_t end) {
    size_t count = stretch_length(batch, tick, end);
    return count ? run_stretch(batch, tick, count) : run_tick(batch, tick, end);
}

void orr_batch_catch_up(orr_batch *batch) {
    int64_t tick = batch->tick, end = batch->tick = batch->frame.engine->tick;
    bool staged = end - tick > ORR_SHORTEST_STRETCH && orr_batch_is_staged(batch);
    while (tick < end && !staged) {
        uint32_t ramps = batch->ramps.length;
        tick = run_tick(batch, tick, end);
        staged = batch->ramps.length != ramps && orr_batch_is_staged(batch);
    }
    while (tick < end)
        tick = orr_batch_step(batch, tick, end);
}
