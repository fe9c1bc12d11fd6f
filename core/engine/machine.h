/* The engine's vector code, which is built once for each width. */
#pragma once

#include "core/engine/plan.h"

/* A STRIP is all the rows of as many columns as a vector holds. A BATCH is some strips that are stepped
 * together: enough to hide latency, and few enough to stay in the first cache. */
enum { ORR_BATCH_STRIPS = 4, ORR_WIDEST = 8 };

enum { ORR_GOOD_BURST = 256 }; /* ticks that repay bringing a batch into the cache */

typedef struct orr_machine orr_machine;

/* Some adjacent strips of a part. */
typedef struct {
    double *rows;
    orr_ring *rings;
    double *noise; /* for each strip and source, ORR_NOISE_DEPTH() rows */
    uint32_t strips, width;
    const orr_plan_part *part;
    uint32_t lanes;
    orr_span columns;        /* those in use; column = member * lanes + lane */
    const orr_machine *wide; /* the widest in use, whatever the width here */
    orr_engine *engine;
} orr_frame;

/* The figures of a summary. Deviations are taken from a pivot, which starts as the first value and is moved
 * to the mean after every ORR_PIVOT_TICKS-th tick: that is as stable as Welford's update, with no division
 * on the other ticks. EXCESS is the sum of the deviations, and SQUARES that of their squares. */
enum { ORR_SAMPLES, ORR_PIVOT, ORR_SQUARES, ORR_LEAST, ORR_GREATEST, ORR_EXCESS, ORR_FIGURES };
enum { ORR_PIVOT_TICKS = 16 };

struct orr_machine {
    uint32_t width;
    const char *flags; /* that let a compiler use it */
    /* The machine of width 1 can also run one column of a wider strip, if the instructions touch no line. */
    void (*interpret)(const orr_frame *frame, orr_span instructions, uint64_t turn, double time, bool show);
    /* Adds `length` values to a log, as its first tick. Lengths are multiples of the width. */
    void (*log)(const double *values, size_t length, double *log);
    /* Adds values to their figures, of which those of one vector are adjacent: the `length` of one `tick`, or
     * those of the `logged` ticks up to it. */
    void (*summarise)(const double *values, size_t length, int64_t tick, double *figures);
    void (*summarise_log)(const double *log, size_t length, int64_t tick, size_t logged, double *figures);
    /* Give `count` sources the noise of turns ORR_NOISE_TURNS * block onwards: in a strip of the machine's
     * width, or for some blocks in a strip of one column. The numbers are the same. */
    void (*draw)(const double *keys, double *noise, uint32_t count, uint64_t block);
    void (*draw_alone)(const double *keys, double *noise, uint32_t count, uint64_t block, uint32_t blocks);
    /* A library op on `count` values: 1, or the machine's width. */
    void (*apply)(orr_op op, const double *a, const double *b, double *results, size_t count);
};

/* The first has only `interpret`, and the last two exist only on x86-64. */
extern const orr_machine orr_machine_1, orr_machine_2, orr_machine_4, orr_machine_8;

/* The widest that the CPU has, up to `limit` if that is not 0, and at least 2. */
const orr_machine *orr_machine_pick(unsigned limit);

/* Zeroed and aligned for any vector, or NULL. Release it with free(). */
double *orr_rows_new(size_t doubles);

/* The length of a row that holds whole vectors of any width. */
static inline size_t orr_padded(size_t lanes) {
    return (lanes + ORR_WIDEST - 1) / ORR_WIDEST * ORR_WIDEST;
}

/* Runs library ops, tables and calls. */
void orr_machine_serve(const orr_frame *frame, orr_span instructions);
/* The same for one instruction of a frame of width 1: the `serve` of an orr_stretch. */
void orr_machine_serve_alone(const void *lone, uint32_t position, const double *a, const double *b,
                             double *results, size_t count);
