/* Making an engine. */
#include "core/engine/lanes.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

const orr_machine *orr_machine_pick(unsigned limit) {
#ifdef __x86_64__
    limit = limit ?: ORR_WIDEST;
    if (limit >= 8 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &orr_machine_8;
    if (limit >= 4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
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
    const orr_plan_part *part = frame->part;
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

static bool make_batch(orr_engine *engine, orr_batch *batch, const orr_plan_part *part, size_t first_column) {
    size_t columns = (size_t)part->members * engine->lane_count;
    batch->machine = columns == 1 ? &orr_machine_1 : engine->machine;
    uint32_t width = batch->machine->width, count = MIN(columns - first_column, batch_columns(engine));
    size_t strips = divide_up(count, width), wide = engine->machine->width;
    batch->frame = (orr_frame){
        .rows = orr_rows_new(strips * part->shape.rows * width),
        .rings = g_try_new0(orr_ring, strips * part->shape.lines + 1),
        .noise = orr_rows_new(strips * part->shape.sources * ORR_NOISE_DEPTH(width) * width),
        .strips = (uint32_t)strips,
        .width = width,
        .part = part,
        .lanes = engine->lane_count,
        .columns = {(uint32_t)first_column, count},
        .wide = engine->machine,
        .engine = engine,
    };
    batch->summarised = divide_up((size_t)part->shape.summarised * width, wide) * wide;
    batch->moments = orr_rows_new(strips * batch->summarised * ORR_MOMENT_TERMS);
    for (uint32_t i = 0; i < part->shape.steady; i++)
        batch->settling = MAX(batch->settling, part->turns.at[part->blocks.at[i].turn].turn.period);
    size_t logged = width == 1 ? divide_up(part->shape.logged, wide) * wide : strips * batch->summarised;
    batch->log = orr_rows_new(logged * (orr_batch_log_ticks(batch) + 1));
    batch->clocks = g_try_new(orr_clock, part->turns.length);
    if (!batch->frame.rows || !batch->frame.rings || !batch->frame.noise || !batch->moments || !batch->log ||
        !batch->clocks)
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
    engine->part_batches = g_new(orr_batch *, plan->parts.length);
    if (!engine->batches)
        return false;
    ORR_EACH(part, &plan->parts) {
        engine->part_batches[part - plan->parts.at] = &engine->batches[engine->batch_count];
        for (size_t first = 0; first < (size_t)part->members * engine->lane_count;
             first += batch_columns(engine)) {
            if (!make_batch(engine, &engine->batches[engine->batch_count++], part, first))
                return false;
        }
    }
    return true;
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
        .inputs = orr_rows_new(orr_padded(lanes) * graph->input_count),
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
    free(frame->noise);
    free(batch->moments);
    free(batch->log);
    free(batch->tracks);
    free(batch->feeds.values);
    void *arrays[] = {frame->rings,
                      batch->calls,
                      batch->clocks,
                      batch->ramps.at,
                      batch->watches.at,
                      batch->feeds.rows.at,
                      (void *)batch->feeds.by_row,
                      batch->savepoint.regions.at,
                      batch->savepoint.copy.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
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
    free(engine->inputs);
    void *arrays[] = {engine->lanes,   engine->memory,     engine->call_room,
                      engine->batches, engine->watched.at, engine->part_batches,
                      engine};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void orr_engine_retime(orr_engine *engine, int64_t tick) {
    engine->tick = engine->caught_up = engine->calm_since = tick;
    for (orr_batch *batch = engine->batches; batch < engine->batches + engine->batch_count; batch++) {
        orr_clock *clock = batch->clocks;
        batch->logged = 0;
        batch->tick = batch->changed = tick;
        ORR_EACH(each, &batch->frame.part->turns) {
            int64_t number = orr_turn_number(each->turn, tick);
            *clock++ = (orr_clock){INT64_MIN, number * each->turn.period + each->turn.phase, number - 1,
                                   ORR_NO_NOISE};
        }
    }
}

void orr_engine_restart(orr_engine *engine, int64_t tick) {
    orr_engine_retime(engine, tick);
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
    engine->watched.length = 0;
}

bool orr_engine_is_alerted(const orr_engine *engine) {
    return engine->alerted;
}

int64_t orr_engine_tick(const orr_engine *engine) {
    return engine->tick;
}

orr_backend orr_engine_backend(const orr_engine *engine) {
    return engine->kernel.parts ? ORR_BACKEND_COMPILED : ORR_BACKEND_INTERPRETED;
}
