/* Making an engine, and stepping it. */
#include "core/engine/lanes.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

const orr_machine *orr_machine_pick(unsigned limit) {
#ifdef __x86_64__
    limit = limit ?: ORR_WIDEST;
    if (limit >= 8 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &orr_machine_8;
    if (limit >= 4 && __builtin_cpu_supports("avx2"))
        return &orr_machine_4;
#else
    (void)limit;
#endif
    return &orr_machine_2;
}

double *orr_rows_new(size_t doubles) {
    size_t bytes = (doubles / ORR_WIDEST + 1) * ORR_WIDEST * sizeof(double);
    double *rows = aligned_alloc(ORR_WIDEST * sizeof(double), bytes);
    if (orr_memory_can_fill(rows, bytes))
        return memset(rows, 0, bytes);
    free(rows);
    return NULL;
}

static size_t divide_up(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static size_t batch_columns(const orr_engine *engine) {
    return (size_t)ORR_BATCH_STRIPS * engine->machine->width;
}

/* Sets the first `rows` rows to their defaults. Spare columns follow the last one, to hold sane numbers. */
static void reset_rows(const orr_frame *frame, uint32_t rows) {
    const orr_part *part = frame->part;
    for (uint32_t strip = 0; strip < frame->strips; strip++)
        for (uint32_t offset = 0; offset < frame->width; offset++) {
            size_t column =
                frame->columns.first + MIN(strip * frame->width + offset, frame->columns.count - 1);
            const double *defaults = part->defaults.at + column / frame->lanes * part->shape.fixed;
            double *to = frame->rows + (size_t)strip * part->shape.rows * frame->width + offset;
            for (size_t row = 0; row < rows; row++)
                to[row * frame->width] = defaults[row];
        }
}

static bool make_batch(orr_engine *engine, orr_batch *batch, const orr_part *part, size_t first_column) {
    size_t columns = (size_t)part->members * engine->lane_count;
    batch->machine = columns == 1 ? &orr_machine_1 : engine->machine;
    uint32_t width = batch->machine->width, count = MIN(columns - first_column, batch_columns(engine));
    size_t strips = divide_up(count, width), wide = engine->machine->width;
    batch->frame = (orr_frame){
        .rows = orr_rows_new(strips * part->shape.rows * width),
        .rings = g_try_new0(orr_ring, strips * part->shape.lines + 1),
        .strips = (uint32_t)strips,
        .width = width,
        .part = part,
        .lanes = engine->lane_count,
        .columns = {(uint32_t)first_column, count},
        .wide = engine->machine,
        .engine = engine,
    };
    batch->summarised = divide_up((size_t)part->shape.summarised * width, wide) * wide;
    batch->figures = orr_rows_new(strips * batch->summarised * ORR_FIGURES);
    batch->longest_period = part->turns.at[part->turns.length - 1].turn.period;
    batch->clocks = g_try_new(orr_clock, part->turns.length);
    if (!batch->frame.rows || !batch->frame.rings || !batch->figures || !batch->clocks)
        return false;
    reset_rows(&batch->frame, part->shape.fixed);
    for (size_t i = 0; i < strips * part->shape.lines; i++)
        if (!orr_ring_reserve(&batch->frame.rings[i], width, 1, 0))
            return false;
    return true;
}

static bool make_batches(orr_engine *engine) {
    const orr_plan *plan = engine->plan;
    size_t count = 0;
    ORR_EACH(part, &plan->parts)
        count += divide_up((size_t)part->members * engine->lane_count, batch_columns(engine));
    if (count > UINT32_MAX / batch_columns(engine))
        return false;
    engine->batches = g_try_new0(orr_batch, count + 1);
    engine->watched = g_try_new(orr_batch *, count + 1);
    engine->part_batches = g_new(orr_batch *, plan->parts.length);
    if (!engine->batches || !engine->watched)
        return false;
    uint32_t first_block = 0;
    size_t logged = 0;
    ORR_EACH(part, &plan->parts) {
        engine->part_batches[part - plan->parts.at] = &engine->batches[engine->batch_count];
        for (size_t first = 0; first < (size_t)part->members * engine->lane_count;
             first += batch_columns(engine)) {
            orr_batch *batch = &engine->batches[engine->batch_count++];
            batch->first_block = first_block;
            if (!make_batch(engine, batch, part, first))
                return false;
            logged = MAX(logged, batch->frame.width == 1 ? batch->summarised : 0);
        }
        first_block += part->blocks.length;
    }
    engine->log = orr_rows_new(logged * ORR_LOGGED_TICKS);
    return engine->log;
}

orr_engine *orr_engine_new(orr_plan *plan, uint32_t lanes, const orr_engine_options *options,
                           GError **error) {
    const orr_graph *graph = plan->graph;
    orr_engine_options chosen = options ? *options : (orr_engine_options){0};
    g_autoptr(orr_engine) engine = g_new(orr_engine, 1);
    *engine = (orr_engine){
        .plan = plan,
        .graph = graph,
        .machine = orr_machine_pick(chosen.width),
        .width_bits = __builtin_ctz(orr_machine_pick(chosen.width)->width),
        .lane_count = lanes,
        .lanes = g_try_new0(orr_lane, lanes),
        .inputs = g_try_new(double, (size_t)lanes * graph->input_count + 1),
        .memory = g_try_new0(double, lanes * plan->memory_at[graph->calls.length] + 1),
        .call_room = g_new0(double, plan->call_room + 1),
    };
    if (!engine->lanes || !engine->inputs || !engine->memory || !make_batches(engine)) {
        orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                      "there is not enough memory for %u lanes of the plant", lanes);
        return NULL;
    }
    engine->kernel = orr_kernel_choose(plan, engine->machine, lanes, &chosen);
    orr_engine_restart(engine, 0);
    return g_steal_pointer(&engine);
}

static void clear_batch(orr_batch *batch) {
    orr_frame *frame = &batch->frame;
    for (size_t i = 0; frame->rings && i < (size_t)frame->strips * frame->part->shape.lines; i++)
        free(frame->rings[i].rows);
    free(frame->rows);
    free(batch->figures);
    g_free(frame->rings);
    g_free(batch->clocks);
    g_free(batch->ramps.at);
    g_free(batch->watches.at);
}

void orr_engine_free(orr_engine *engine) {
    if (!engine)
        return;
    for (size_t i = 0; i < engine->batch_count; i++)
        clear_batch(&engine->batches[i]);
    for (uint32_t i = 0; engine->lanes && i < engine->lane_count; i++) {
        g_clear_error(&engine->lanes[i].failure);
        g_free(engine->lanes[i].signals);
    }
    free(engine->log);
    void *arrays[] = {engine->lanes,   engine->inputs,  engine->memory,       engine->call_room,
                      engine->batches, engine->watched, engine->part_batches, engine};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void orr_engine_retime(orr_engine *engine, int64_t tick) {
    engine->tick = tick;
    for (orr_batch *batch = engine->batches; batch < engine->batches + engine->batch_count; batch++) {
        orr_clock *clock = batch->clocks;
        batch->changed = tick;
        ORR_EACH(each, &batch->frame.part->turns) {
            int64_t number = orr_turn_number(each->turn, tick);
            *clock++ = (orr_clock){INT64_MIN, number * each->turn.period + each->turn.phase, number - 1,
                                   ORR_NO_NOISE};
        }
    }
}

void orr_engine_restart(orr_engine *engine, int64_t tick) {
    for (orr_batch *batch = engine->batches; batch < engine->batches + engine->batch_count; batch++) {
        reset_rows(&batch->frame, batch->frame.part->shape.changing);
        batch->ramps.length = batch->watches.length = 0;
    }
    for (uint32_t i = 0; i < engine->lane_count; i++) {
        g_clear_error(&engine->lanes[i].failure);
        engine->lanes[i] = (orr_lane){.tripped = INT64_MIN, .signals = engine->lanes[i].signals};
        orr_engine_reset_summaries(engine, i);
        for (uint32_t input = 0; input < engine->graph->input_count; input++)
            orr_engine_set_input(engine, i, input, 0);
    }
    engine->failed = false;
    orr_engine_retime(engine, tick);
}

bool orr_engine_is_alerted(const orr_engine *engine) {
    return engine->alerted;
}

int64_t orr_engine_tick(const orr_engine *engine) {
    return engine->tick;
}

orr_backend orr_engine_backend(const orr_engine *engine) {
    return engine->kernel.blocks ? ORR_BACKEND_COMPILED : ORR_BACKEND_INTERPRETED;
}

/* Stepping. */

static void draw_noise(const orr_batch *batch, orr_span sources, uint64_t block) {
    const orr_frame *frame = &batch->frame;
    for (size_t strip = 0; strip < frame->strips; strip++)
        (frame->width == 1 ? frame->wide->draw_alone : frame->wide->draw)(
            frame->rows + (strip * frame->part->shape.rows + sources.first) * frame->width, sources.count,
            block);
}

/* Starts the turns that fall on `tick`, and gives the next tick that has one. */
static inline int64_t begin_turns(orr_batch *batch, int64_t tick) {
    int64_t soonest = INT64_MAX;
    orr_clock *clock = batch->clocks;
    ORR_EACH(each, &batch->frame.part->turns) {
        if (clock->next == tick) {
            clock->latest = tick;
            clock->next += each->turn.period;
            uint64_t block = ++clock->number / ORR_NOISE_TURNS;
            if (block != clock->noise && each->sources.count)
                draw_noise(batch, each->sources, clock->noise = block);
        }
        soonest = MIN(soonest, clock->next);
        clock++;
    }
    return soonest;
}

/* Steady blocks run only on their first turn after a change. Others show their signals from their last turn
 * before `shown_by`. */
static inline void run_blocks(const orr_engine *engine, const orr_batch *batch, int64_t tick,
                              int64_t shown_by) {
    const orr_frame *frame = &batch->frame;
    const orr_part *part = frame->part;
    const orr_block *steady_end = part->blocks.at + part->shape.steady,
                    *end = part->blocks.at + part->blocks.length;
    const orr_block *block = tick - batch->changed < batch->longest_period ? part->blocks.at : steady_end;
    const orr_native_block *native = engine->kernel.blocks;
    double time = (double)tick * engine->graph->dt;
    for (size_t number = batch->first_block + (block - part->blocks.at); block < end; block++, number++) {
        const orr_clock *clock = &batch->clocks[block->turn];
        if (clock->latest != tick || (block < steady_end && tick - batch->changed >= clock->next - tick))
            continue;
        if (block->served)
            orr_machine_serve(frame, block->orders);
        else if (native)
            native[number](frame->rows, frame->rings, frame->strips, clock->number, time,
                           block < steady_end || clock->next >= shown_by);
        else
            batch->machine->interpret(frame, block->orders, clock->number, time);
    }
}

/* Summarises the tick before `next`. A lone column's values were stored one by one, and are slow to read as
 * vectors at once, so they wait in the log, after `logged` other ticks. Returns how many it then holds. */
static size_t summarise(const orr_engine *engine, const orr_batch *batch, size_t logged, int64_t next,
                        int64_t end) {
    const orr_frame *frame = &batch->frame;
    size_t length = batch->summarised;
    bool move_pivots = next % ORR_LOGGED_TICKS == 0, due = move_pivots || next == end;
    if (frame->width > 1 || (due && !logged)) {
        for (size_t strip = 0; strip < frame->strips; strip++)
            frame->wide->summarise(frame->rows + strip * frame->part->shape.rows * frame->width, length, 1,
                                   batch->figures + strip * length * ORR_FIGURES, move_pivots);
        return 0;
    }
    frame->wide->copy(frame->rows, engine->log + logged++ * length, length);
    if (due)
        frame->wide->summarise(engine->log, length, logged, batch->figures, move_pivots);
    return due ? 0 : logged;
}

static bool any_trips(orr_engine *engine, const orr_batch *batch, int64_t tick) {
    bool any = false;
    ORR_EACH(band, &batch->watches) {
        double value = *band->signal;
        if (ORR_LIKELY(value >= band->lo && value <= band->hi) || (band->was_nan && isnan(value)))
            continue;
        engine->lanes[band->lane].tripped = tick;
        any = true;
    }
    return any;
}

/* Runs the ticks from `tick` to `*end`, which it brings forward to just after one that trips a watch. */
static bool run_batch(orr_engine *engine, orr_batch *batch, int64_t tick, int64_t *end) {
    bool every_tick = batch->summarised || batch->ramps.length || batch->watches.length, tripped = false;
    size_t logged = 0;
    while (tick < *end) {
        int64_t next_turn = begin_turns(batch, tick);
        run_blocks(engine, batch, tick, batch->watches.length ? tick : *end);
        if (!every_tick) {
            tick = next_turn;
            continue;
        }
        tripped = any_trips(engine, batch, tick++);
        if (tripped)
            *end = tick;
        if (batch->summarised)
            logged = summarise(engine, batch, logged, tick, *end);
        if (batch->ramps.length)
            orr_batch_ramp(batch, tick);
    }
    return tripped;
}

/* Batches are independent, so each runs a whole burst while it is in the cache. The watched ones go first,
 * in step with each other, and say where the burst ends. Returns whether one tripped. */
static bool run_burst(orr_engine *engine, int64_t end) {
    orr_batch *all_end = engine->batches + engine->batch_count;
    size_t watched = 0;
    bool tripped = false;
    for (orr_batch *batch = engine->batches; batch < all_end; batch++)
        if (batch->watches.length)
            engine->watched[watched++] = batch;
    for (int64_t tick = engine->tick, next; watched && tick < end; tick = next) {
        next = watched == 1 ? end : tick + 1;
        for (size_t i = 0; i < watched; i++)
            tripped |= run_batch(engine, engine->watched[i], tick, &next);
        if (tripped)
            end = next;
    }
    for (orr_batch *batch = engine->batches; batch < all_end; batch++)
        if (!batch->watches.length)
            run_batch(engine, batch, engine->tick, &end);
    engine->tick = end;
    return tripped;
}

int64_t orr_engine_advance(orr_engine *engine, int64_t end) {
    engine->alerted = engine->failed;
    if (engine->failed && engine->tick < end) {
        engine->failed = false;
        end = engine->tick + 1;
    }
    orr_kernel_choice *kernel = &engine->kernel;
    for (bool tripped = false; !tripped && engine->tick < end;) {
        int64_t from = engine->tick;
        if (kernel->ticks_to_review <= 0)
            orr_kernel_review(kernel, (double)end - (double)from);
        tripped = run_burst(engine, from + MIN(end - from, kernel->ticks_to_review));
        engine->alerted |= tripped || engine->failed;
        kernel->ticks_to_review -= engine->tick - from;
    }
    return engine->tick;
}
