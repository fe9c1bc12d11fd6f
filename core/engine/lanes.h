/* The data of an engine, which only the files of this folder see. */
#pragma once

#include "core/engine/kernel.h"
#include "core/engine/machine.h"

#define ORR_NO_NOISE UINT64_MAX

/* A stretch of fewer ticks does not repay starting every stage. */
enum { ORR_SHORTEST_STRETCH = 4 };

typedef struct {
    uint32_t lane, parameter;
    double start, from, to, over; /* `start` is a tick */
    double *value;
    const orr_plan_operator *owner;
    bool moves_lines; /* it changes a dead time by whole steps */
} orr_parameter_ramp;

typedef struct {
    const double *signal;
    double lo, hi;
    uint32_t lane;
    bool was_nan;
} orr_engine_band;

static inline bool orr_band_trips(const orr_engine_band *band, double value) {
    return !ORR_LIKELY(value >= band->lo && value <= band->hi) && !(band->was_nan && isnan(value));
}

/* The rows of a lone column that its ramps move, with their values, which are fed to its stages. */
typedef struct {
    orr_indices rows; /* This is emptied when the ramps change. */
    double *values;   /* These are the values of each such row on the ticks of a stretch. */
    /* This finds those values by row. It holds NULL for a row that no ramp moves. */
    double **by_row;
} orr_feeds;

/* A region is memory that stepping changes. One that has a clock is a ring, and moves with that clock. */
typedef struct {
    void *at;
    size_t bytes;
    const orr_clock *clock;
} orr_region;

/* A savepoint records where a lone column stood before it ran ahead of its engine, so that it can go back. */
typedef struct {
    ORR_ARRAY(orr_region) regions;
    size_t bytes; /* This is the total size of the regions that are not rings. */
    orr_array copy;
    int64_t ticks; /* The copy is good for this many ticks of running ahead. */
} orr_savepoint;

/* A batch is some strips that are stepped together, and apart from all others. */
typedef struct {
    orr_frame frame;
    const orr_machine *machine;
    const orr_native_part *native; /* NULL while it is interpreted */
    /* This is the next tick that it will run, which may be behind the engine's. */
    int64_t tick;
    orr_clock *clocks;
    /* Each strip has ORR_MOMENT_TERMS numbers here for each of its `summarised` values. */
    double *moments;
    /* This counts the values of a strip that have statistics, rounded up to whole vectors. */
    size_t summarised;
    double *log;      /* the values that it has yet to summarise */
    size_t logged;    /* This many ticks are in the log. */
    int64_t changed;  /* the first tick after the latest change from outside, or end of a ramp */
    int64_t settling; /* the ticks after a change in which its steady blocks all have a turn */
    ORR_ARRAY(orr_parameter_ramp) ramps; /* Ramps whose owners share their code are adjacent. */
    ORR_ARRAY(orr_engine_band) watches;
    /* This is its index in the engine's `watched`, while it has any watches. */
    uint32_t watched_at;
    /* The rest is used only by a lone column that runs in stages. */
    double *tracks;
    orr_bound_call *calls; /* by object */
    orr_feeds feeds;
    orr_savepoint savepoint;
} orr_batch;

typedef struct {
    double value;
    double moments[ORR_MOMENT_TERMS];
} orr_frozen_signal;

typedef struct {
    uint64_t seed, noise_key;
    int64_t tripped; /* the tick */
    GError *failure;
    bool frozen;
    /* These keep the signals as they were when the lane froze, since its columns go on moving. */
    orr_frozen_signal *signals;
} orr_lane;

struct orr_engine {
    orr_plan *plan;
    const orr_graph *graph;
    const orr_machine *machine;
    uint32_t width_bits; /* log2 of its width */
    uint32_t lane_count;
    int64_t tick;
    int64_t caught_up;  /* no batch is further behind than this */
    int64_t calm_since; /* a past tick, which each trip brings halfway to the present */
    bool failed;        /* A lane has failed since the latest advance. */
    /* These say whether a watch tripped in the latest advance, and whether that advance ended early. */
    bool tripped, alerted;
    orr_lane *lanes;
    double *inputs; /* Each input has a row here. */
    double *memory; /* This is the memory of the graph's calls, lane by lane. */
    double *call_room;
    orr_batch *batches, **part_batches;
    ORR_ARRAY(orr_batch *) watched;
    size_t batch_count;
    orr_kernel_choice kernel;
};

/* One column of a part. */
typedef struct {
    orr_batch *batch;
    uint32_t strip, offset; /* in the batch, and in the strip */
    double *rows;           /* frame.width apart */
} orr_lane_column;

/* Runs the ticks that the batch has been left behind by. */
void orr_batch_catch_up(orr_batch *batch);

/* Whether the batch can run by stretches, as it now stands. */
bool orr_batch_is_staged(orr_batch *batch);
/* Runs a staged batch for a stretch from `tick`, or else for that tick alone, and gives the next. */
int64_t orr_batch_step(orr_batch *batch, int64_t tick, int64_t end);

/* Runs a watched batch on ahead of its engine, if it is staged and that pays. Gives `end`, or the tick after
 * an earlier one on which a watch would trip. If it then stands past the engine, it must go back. */
int64_t orr_batch_run_ahead(orr_batch *batch, int64_t end);
void orr_batch_go_back(orr_batch *batch);

/* How many ticks its log holds, which is a power of 2. Its pitch is one more. */
static inline size_t orr_batch_log_ticks(const orr_batch *batch) {
    return batch->frame.width == 1 ? ORR_STRETCH_TICKS : ORR_WIDE_LOG_TICKS;
}

/* Where its next tick is logged. */
static inline double *orr_batch_log_end(const orr_batch *batch) {
    return batch->log + batch->logged * batch->frame.wide->width;
}

/* Summarises what it has logged, up to the tick before `next`. */
void orr_batch_empty_log(orr_batch *batch, int64_t next);

/* Every access to a lane's values goes through this, so that they are never seen out of date. */
static inline orr_lane_column orr_column_of(const orr_engine *engine, orr_slot slot, uint32_t lane) {
    size_t column = (size_t)slot.member * engine->lane_count + lane;
    size_t strip = column >> engine->width_bits, offset = column & (engine->machine->width - 1);
    orr_batch *batch = engine->part_batches[slot.part] + strip / ORR_BATCH_STRIPS;
    if (batch->tick != engine->tick)
        orr_batch_catch_up(batch);
    strip %= ORR_BATCH_STRIPS;
    return (orr_lane_column){batch, strip, offset,
                             batch->frame.rows +
                                 (strip * batch->frame.part->shape.rows << engine->width_bits) + offset};
}

static inline double *orr_column_at(orr_lane_column column, uint32_t row) {
    return column.rows + (size_t)row * column.batch->frame.width;
}

static inline double *orr_slot_at(const orr_engine *engine, orr_slot slot, uint32_t lane) {
    return orr_column_at(orr_column_of(engine, slot, lane), slot.row);
}

static inline bool orr_is_same(double a, double b) {
    return a == b && signbit(a) == signbit(b);
}

/* Changes a value from outside, so that the steady instructions run again. */
static inline void orr_slot_write(orr_engine *engine, orr_slot slot, uint32_t lane, double value) {
    orr_lane_column column = orr_column_of(engine, slot, lane);
    *orr_column_at(column, slot.row) = value;
    column.batch->changed = engine->tick;
}

static inline double *orr_call_memory(const orr_engine *engine, uint32_t lane, size_t call) {
    const size_t *at = engine->plan->memory_at;
    return engine->memory + lane * at[engine->graph->calls.length] + at[call];
}

/* The number of the first turn at or after `tick`. */
static inline int64_t orr_turn_number(orr_turn turn, int64_t tick) {
    int64_t since = tick - turn.phase;
    return turn.period == 1 ? since : since / turn.period + (since % turn.period > 0);
}

/* Runs instructions for one member in one lane. */
void orr_engine_run_column(orr_engine *engine, orr_slot slot, uint32_t lane, orr_span instructions);
/* Makes `tick` the next one. */
void orr_engine_retime(orr_engine *engine, int64_t tick);
void orr_engine_fail(orr_engine *engine, uint32_t lane, uint32_t owner, const char *problem);

/* Gives the ramps' parameters their values for `tick`. */
void orr_batch_ramp(orr_batch *batch, int64_t tick);
/* Lists the batch's feeds, if its ramps have changed. Fails only for lack of memory. */
bool orr_batch_find_feeds(orr_batch *batch);
/* The parameter's ramp, or NULL. */
orr_parameter_ramp *orr_engine_find_ramp(const orr_engine *engine, uint32_t lane, uint32_t parameter);
/* These read and write the ORR_MOMENT_TERMS numbers behind a signal's statistics. A signal without statistics
 * reads as empty, and ignores what is written. */
void orr_engine_read_moments(const orr_engine *engine, uint32_t lane, uint32_t signal, double *moments);
void orr_engine_write_moments(orr_engine *engine, uint32_t lane, uint32_t signal, const double *moments);

/* Whether the line's length, as the lane's coefficients now have it, is within the limit; if not, the lane
 * fails. */
bool orr_engine_check_line(orr_engine *engine, uint32_t lane, uint32_t line);
/* Brings a line to that length. */
void orr_engine_fit_line(orr_engine *engine, uint32_t lane, uint32_t line);
/* Gives a ring at least `length` rows, keeping what was pushed before turn `next`. */
bool orr_ring_reserve(orr_ring *ring, uint32_t width, size_t length, uint64_t next);
