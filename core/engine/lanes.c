/* Reading and changing one lane. */
#include "core/engine/lanes.h"

#include "core/random/random.h"
#include "core/stats/stats.h"

#include <string.h>

static double *value_at(const orr_engine *engine, uint32_t lane, int space, uint32_t index) {
    return orr_slot_at(engine, engine->plan->slots[space][index], lane);
}

void orr_engine_run_column(orr_engine *engine, orr_slot slot, uint32_t lane, orr_span instructions) {
    if (!instructions.count)
        return;
    orr_lane_column column = orr_column_of(engine, slot, lane);
    orr_frame frame = column.batch->frame;
    column.batch->changed = engine->tick;
    frame.rows = column.rows;
    frame.strips = 1;
    frame.columns = (orr_span){slot.member * engine->lane_count + lane, 1};
    orr_machine_1.interpret(&frame, instructions, 0, (double)engine->tick * engine->graph->dt, true);
}

static void run_members(orr_engine *engine, uint32_t lane, bool scatter) {
    for (uint32_t index = 0; index < engine->plan->parts.length; index++) {
        const orr_plan_part *part = &engine->plan->parts.at[index];
        for (uint32_t member = 0; member < part->members; member++)
            orr_engine_run_column(engine, (orr_slot){index, member}, lane,
                                  scatter ? part->shape.scatter : part->shape.start);
    }
}

void orr_engine_fail(orr_engine *engine, uint32_t lane, uint32_t owner, const char *problem) {
    const orr_graph_operator *op = &engine->graph->operators.at[owner];
    if (engine->lanes[lane].failure || engine->lanes[lane].frozen)
        return;
    orr_error_add(&engine->lanes[lane].failure, ORR_ERROR_LIMIT, op->place, "'%s': %s", op->name, problem);
    engine->failed = true;
}

const GError *orr_engine_failure(const orr_engine *engine, uint32_t lane) {
    return engine->lanes[lane].failure;
}

/* Starting. */

void orr_engine_initialise(orr_engine *engine, uint32_t lane) {
    const orr_plan *plan = engine->plan;
    g_clear_error(&engine->lanes[lane].failure);
    memset(orr_engine_memory(engine, lane, 0), 0,
           plan->memory_at[engine->graph->calls.length] * sizeof(double));
    run_members(engine, lane, false);
    for (uint32_t i = 0; i < engine->graph->lines.length; i++) {
        orr_slot initial = plan->lines[i].kept;
        initial.row++;
        orr_engine_fit_line(engine, lane, i);
        orr_engine_fill_line(engine, lane, i, *orr_slot_at(engine, initial, lane));
    }
}

/* Writes the bits of a source's key to a row. */
static void write_key(const orr_engine *engine, uint64_t run_key, uint32_t noise, double *source) {
    uint64_t key = orr_random_derive(run_key, engine->plan->noise_names[noise]);
    memcpy(source, &key, sizeof key);
}

void orr_engine_set_key(orr_engine *engine, uint32_t lane, uint64_t seed, uint64_t noise_key) {
    uint64_t run_key = orr_random_run_key(seed, noise_key);
    engine->lanes[lane].seed = seed;
    engine->lanes[lane].noise_key = noise_key;
    for (uint32_t i = 0; i < engine->graph->noises.length; i++) {
        if (engine->graph->noises.at[i].at_start)
            continue;
        orr_slot slot = engine->plan->slots[ORR_PLANT_NOISE][i];
        orr_lane_column column = orr_column_of(engine, slot, lane);
        write_key(engine, run_key, i, orr_column_at(column, slot.row));
        column.batch->clocks[engine->plan->operators[engine->graph->noises.at[i].owner].turn].noise =
            ORR_NO_NOISE;
    }
}

void orr_engine_scatter(orr_engine *engine, uint32_t lane) {
    uint64_t run_key = orr_random_run_key(engine->lanes[lane].seed, engine->lanes[lane].noise_key);
    for (uint32_t i = 0; i < engine->graph->noises.length; i++) {
        if (!engine->graph->noises.at[i].at_start)
            continue;
        double key, noise[ORR_NOISE_TURNS];
        write_key(engine, run_key, i, &key);
        engine->machine->draw_alone(&key, noise, 1, 0, 1);
        *value_at(engine, lane, ORR_PLANT_NOISE, i) = noise[0];
    }
    run_members(engine, lane, true);
}

/* Values. */

double orr_engine_signal(const orr_engine *engine, uint32_t lane, uint32_t signal) {
    const orr_lane *own = &engine->lanes[lane];
    return own->frozen ? own->signals[signal].value : *value_at(engine, lane, ORR_PLANT_SIGNAL, signal);
}

void orr_engine_set_signal(orr_engine *engine, uint32_t lane, uint32_t signal, double value) {
    orr_slot_write(engine, engine->plan->slots[ORR_PLANT_SIGNAL][signal], lane, value);
}

double orr_engine_input(const orr_engine *engine, uint32_t lane, uint32_t input) {
    return orr_engine_inputs(engine, input)[lane];
}

void orr_engine_set_input(orr_engine *engine, uint32_t lane, uint32_t input, double value) {
    double *held = &orr_engine_inputs(engine, input)[lane];
    if (orr_is_same(*held, value))
        return;
    *held = value;
    ORR_EACH(slot, &engine->plan->inputs[input])
        orr_slot_write(engine, *slot, lane, value);
}

double *orr_engine_inputs(const orr_engine *engine, uint32_t input) {
    return engine->inputs + input * orr_padded(engine->lane_count);
}

/* Copies a value in every lane between its columns and a row. Whole vectors go in one piece, since a
 * processor is slow to read a vector that has just been written in parts. */
__attribute__((always_inline)) static inline void copy_lanes(const orr_engine *engine, orr_slot slot,
                                                             double *row, bool to_columns) {
    for (uint32_t lane = 0, count; lane < engine->lane_count; lane += count) {
        orr_lane_column column = orr_column_of(engine, slot, lane);
        const orr_frame *frame = &column.batch->frame;
        double *own = orr_column_at(column, slot.row), *to = to_columns ? own : row + lane;
        const double *from = to_columns ? row + lane : own;
        size_t width = frame->width, pitch = frame->part->shape.rows;
        uint32_t left = engine->lane_count - lane;
        uint32_t strips =
            width > 1 && !column.offset ? MIN(frame->strips - column.strip, left >> engine->width_bits) : 0;
        count = strips ? strips * width : MIN(width - column.offset, left);
        if (strips)
            frame->wide->copy(to, to_columns ? pitch : 1, from, to_columns ? 1 : pitch, strips);
        else if (count == 1)
            *to = *from;
        else
            memcpy(to, from, count * sizeof *to);
        if (to_columns)
            column.batch->changed = engine->tick;
    }
}

void orr_engine_read_signals(const orr_engine *engine, uint32_t signal, double *row) {
    copy_lanes(engine, engine->plan->slots[ORR_PLANT_SIGNAL][signal], row, false);
}

void orr_engine_send_inputs(orr_engine *engine, uint32_t input) {
    ORR_EACH(slot, &engine->plan->inputs[input])
        copy_lanes(engine, *slot, orr_engine_inputs(engine, input), true);
}

double orr_engine_state(const orr_engine *engine, uint32_t lane, uint32_t state) {
    return *value_at(engine, lane, ORR_PLANT_STATE, state);
}

void orr_engine_set_state(orr_engine *engine, uint32_t lane, uint32_t state, double value) {
    orr_slot_write(engine, engine->plan->slots[ORR_PLANT_STATE][state], lane, value);
}

double *orr_engine_memory(const orr_engine *engine, uint32_t lane, uint32_t call) {
    orr_engine_catch_up((orr_engine *)engine);
    return orr_call_memory(engine, lane, call);
}

/* Watches. */

static orr_engine_band *find_watch(const orr_batch *batch, const double *signal) {
    ORR_EACH(band, &batch->watches)
        if (band->signal == signal)
            return band;
    return NULL;
}

void orr_engine_unwatch(orr_engine *engine, uint32_t lane, uint32_t signal) {
    orr_slot slot = engine->plan->slots[ORR_PLANT_SIGNAL][signal];
    orr_lane_column column = orr_column_of(engine, slot, lane);
    orr_batch *batch = column.batch;
    orr_engine_band *band = find_watch(batch, orr_column_at(column, slot.row));
    if (!band)
        return;
    *band = batch->watches.at[--batch->watches.length];
    if (!batch->watches.length) {
        orr_batch *last = engine->watched.at[--engine->watched.length];
        engine->watched.at[last->watched_at = batch->watched_at] = last;
    }
}

void orr_engine_watch(orr_engine *engine, uint32_t lane, uint32_t signal, double lo, double hi) {
    if (engine->lanes[lane].frozen)
        return;
    orr_slot slot = engine->plan->slots[ORR_PLANT_SIGNAL][signal];
    orr_lane_column column = orr_column_of(engine, slot, lane);
    orr_batch *batch = column.batch;
    if (!batch->watches.length) {
        batch->watched_at = engine->watched.length;
        *orr_array_push(&engine->watched) = batch;
    }
    const double *value = orr_column_at(column, slot.row);
    orr_engine_band *band = find_watch(batch, value) ?: orr_array_push(&batch->watches);
    bool was_nan = isnan(*value); /* If the signal is NaN now, any number trips the watch. */
    *band = (orr_engine_band){value, was_nan ? NAN : lo, hi, lane, was_nan};
}

bool orr_engine_tripped(const orr_engine *engine, uint32_t lane) {
    return engine->lanes[lane].tripped == engine->tick - 1;
}

/* Summaries. */

static const double no_moments[ORR_MOMENT_TERMS] = {
    [ORR_MOMENT_MIN] = INFINITY, [ORR_MOMENT_MAX] = -INFINITY};

/* Finds the first term of a signal's moments. The others follow, a vector apart. */
static double *moments_of(const orr_engine *engine, uint32_t lane, uint32_t signal) {
    orr_slot slot = engine->plan->slots[ORR_PLANT_SIGNAL][signal];
    orr_lane_column column = orr_column_of(engine, slot, lane);
    orr_batch_empty_log(column.batch, engine->tick);
    size_t value = column.strip * column.batch->summarised + (size_t)slot.row * column.batch->frame.width +
                   column.offset;
    size_t offset = value & (engine->machine->width - 1);
    return column.batch->moments + (value - offset) * ORR_MOMENT_TERMS + offset;
}

void orr_engine_read_moments(const orr_engine *engine, uint32_t lane, uint32_t signal, double *moments) {
    const orr_lane *own = &engine->lanes[lane];
    bool live = engine->plan->roles[signal] == ORR_SIGNAL_SUMMARISED && !own->frozen;
    const double *at = live          ? moments_of(engine, lane, signal)
                       : own->frozen ? own->signals[signal].moments
                                     : no_moments;
    for (size_t i = 0; i < ORR_MOMENT_TERMS; i++)
        moments[i] = at[live ? i << engine->width_bits : i];
}

void orr_engine_write_moments(orr_engine *engine, uint32_t lane, uint32_t signal, const double *moments) {
    if (engine->plan->roles[signal] != ORR_SIGNAL_SUMMARISED)
        return;
    double *at = moments_of(engine, lane, signal);
    for (size_t i = 0; i < ORR_MOMENT_TERMS; i++)
        at[i << engine->width_bits] = moments[i];
}

orr_figures orr_engine_figures(const orr_engine *engine, uint32_t lane, uint32_t signal) {
    double at[ORR_MOMENT_TERMS];
    orr_engine_read_moments(engine, lane, signal, at);
    orr_figures figures = orr_moments_figures(&(orr_moments){
        at[ORR_MOMENT_WEIGHT], .centre = at[ORR_MOMENT_CENTRE], .sum = at[ORR_MOMENT_SUM],
        .squares = at[ORR_MOMENT_SQUARES], .min = at[ORR_MOMENT_MIN], .max = at[ORR_MOMENT_MAX]});
    figures.final = orr_engine_signal(engine, lane, signal);
    return figures;
}

void orr_engine_reset_summaries(orr_engine *engine, uint32_t lane) {
    for (uint32_t signal = 0; signal < engine->graph->signals.length; signal++)
        orr_engine_write_moments(engine, lane, signal, no_moments);
}

void orr_engine_freeze(orr_engine *engine, uint32_t lane) {
    orr_lane *own = &engine->lanes[lane];
    if (!own->signals)
        own->signals = g_new(orr_frozen_signal, engine->graph->signals.length);
    for (uint32_t signal = 0; signal < engine->graph->signals.length; signal++) {
        own->signals[signal].value = orr_engine_signal(engine, lane, signal);
        orr_engine_read_moments(engine, lane, signal, own->signals[signal].moments);
        orr_engine_unwatch(engine, lane, signal);
    }
    own->frozen = true;
    own->tripped = INT64_MIN;
}
