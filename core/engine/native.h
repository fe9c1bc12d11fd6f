/* What the engine and its compiled kernels both know. This file is pasted into kernels. */
#ifndef ORR_NATIVE_H
#define ORR_NATIVE_H

#include <stddef.h>
#include <stdint.h>

enum {
    ORR_NOISE_TURNS = 16,   /* noise is made for a block of this many turns at a time */
    ORR_STRETCH_TICKS = 64, /* a stretch never passes a multiple of this */
    /* The pitch is odd, so that vectors do not fall on the same cache sets. */
    ORR_LOG_PITCH = ORR_STRETCH_TICKS + 1,
};

/* The turns of noise that each source holds, in a strip of that width. */
#define ORR_NOISE_DEPTH(width) ((width) == 1 ? ORR_STRETCH_TICKS : ORR_NOISE_TURNS)

/* The storage of a delay line. What a strip pushed on turn n is row `n & mask` of `rows`. */
typedef struct {
    double *rows;
    uint64_t mask;
    /* The most ages that a steady tap reads: 1; 2, if each column's is that of the first or the last, as
     * where a strip holds lanes of two members; or else more. */
    int ages;
} orr_ring;

/* The row of an age. Adding 2^52 leaves a whole number in the low bits, and is defined for any double. */
static inline uint64_t orr_ring_slot(const orr_ring *ring, uint64_t turn, double age) {
    union {
        double real;
        uint64_t bits;
    } whole = {age + 0x1p52};
    return (turn - whole.bits) & ring->mask;
}

/* Where a batch stands in one of its part's turns. */
typedef struct {
    int64_t latest, next; /* These are the ticks of its latest turn and of its next. */
    uint64_t number;      /* This is the number of its latest turn. */
    uint64_t noise;       /* the latest block of noise that its sources were given */
    /* In a stretch, these are the number of its first turn, and a bit for each tick on which it has one. */
    uint64_t first, due;
} orr_clock;

/* One of a graph's calls, with the memory of one lane. */
struct orr_graph_call;
typedef struct {
    void (*function)(const struct orr_graph_call *call, const double *arguments, double *results,
                     double *memory);
    const struct orr_graph_call *call;
    double *memory;
} orr_bound_call;

/* Some ticks of a lone column. */
typedef struct {
    int64_t tick;
    size_t count;
    double dt;
    const orr_clock *clocks;
    double *const
        *feeds; /* NULL, or during a ramp, by row: its value on each tick, or NULL if that is fixed */
    const orr_bound_call *calls; /* by object */
    const void *frame;
    /* Runs the callout at `position`, on one value of each operand or on a vector of them. */
    void (*call_out)(const void *frame, uint32_t position, const double *a, const double *b, double *results,
                     size_t count);
} orr_stretch;

/* What the code of a stage uses beside the ops, on its tick `t`. A wide one asks for each row that no stage
 * changes with FED(). A narrow one lists them, and may keep them in registers until it must `stop`, which is
 * after every tick if a ramp moves one. */
#define TRACK(number) (*(VECTOR *)&tracks[(number)*ORR_STRETCH_TICKS + t])
#define FED(row) (__builtin_expect(feeds && feeds[row], 0) ? *(VECTOR *)&feeds[row][t] : SPLAT(rows[row]))
#define FIND_FED(...)                                                                                        \
    static const uint32_t read[] = {__VA_ARGS__};                                                            \
    uint32_t fed[sizeof read / sizeof *read + 1], fed_count = 0;                                             \
    for (size_t i = 0; feeds && i < sizeof read / sizeof *read; i++)                                         \
        if (feeds[read[i]])                                                                                  \
    fed[fed_count++] = read[i]
#define FEED_ROWS()                                                                                          \
    for (size_t i = 0; i < fed_count; i++, stop = t + 1)                                                     \
    rows[fed[i]] = feeds[fed[i]][t]
#define CALL(object, from, to)                                                                               \
    calls[object].function(calls[object].call, rows + (from), rows + (to), calls[object].memory)
#define STAGE_CALL_OUT(position, x, y, ...)                                                                  \
    ({                                                                                                       \
        VECTOR a = x, b = y, result;                                                                         \
        stretch->call_out(stretch->frame, position, (double *)&a, (double *)&b, (double *)&result, WIDTH);   \
        result;                                                                                              \
    })

/* The code of a block. Without `show`, it stores only the signals that later blocks or statistics need. */
typedef void orr_native_block(double *rows, const orr_ring *rings, const double *noise, size_t strips,
                              uint64_t turn, double time, int show);
/* The code of a stage. It stores only what later ticks need, and logs the signals that are summarised or may
 * be watched. */
typedef void orr_native_stage(const orr_stretch *stretch, double *rows, const orr_ring *rings,
                              const double *noise, double *tracks, double *log);

typedef struct {
    orr_native_block *const *blocks; /* A block of callouts has NULL here. */
    orr_native_stage *const *stages; /* ends with NULL */
    size_t tracks;
} orr_native_part;

/* A program of the IR, as its compiled code sees it. */
typedef struct orr_callee {
    const double *constants;
    /* Runs the instruction at `position`, which calls out of the kernel, on one value of each operand or on a
     * vector. */
    void (*call_out)(const struct orr_callee *callee, uint32_t position, const double *a, const double *b,
                     double *results, size_t count);
    const void *program, *machine;
} orr_callee;

typedef void orr_native_scalar(const orr_callee *callee, const double *const *spaces, double *outputs);

#endif
