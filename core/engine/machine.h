/* The engine's vector code, which is built once for each width. */
#pragma once

#include "core/engine/plan.h"

/* A STRIP is all the rows of as many columns as a vector holds. A BATCH is some strips that are stepped
 * together: enough to hide latency, and few enough to stay in the first cache. */
enum { ORR_BATCH_STRIPS = 4, ORR_WIDEST = 8 };

/* A burst of this many ticks repays bringing a batch into the cache. */
enum { ORR_GOOD_BURST = 256 };

typedef struct orr_machine orr_machine;

/* Some adjacent strips of a part. */
typedef struct {
    double *rows;
    orr_ring *rings;
    double *noise; /* for each strip and source, ORR_NOISE_DEPTH() rows */
    uint32_t strips, width;
    const orr_plan_part *part;
    uint32_t lanes;
    /* These are the columns in use. A column's number is member * lanes + lane. */
    orr_span columns;
    /* This is the widest machine that the engine uses, whatever the frame's own width. */
    const orr_machine *wide;
    orr_engine *engine;
} orr_frame;

/* The members of an orr_moments, in the order in which vectors and snapshots hold them. Every lane moves its
 * centre to the mean after the same ticks, one in ORR_RECENTRE_TICKS, so that the other ticks need no
 * division and no branch by lane. */
enum {
    ORR_MOMENT_WEIGHT,
    ORR_MOMENT_CENTRE,
    ORR_MOMENT_SQUARES,
    ORR_MOMENT_MIN,
    ORR_MOMENT_MAX,
    ORR_MOMENT_SUM,
    ORR_MOMENT_TERMS
};
enum { ORR_RECENTRE_TICKS = 16 };
/* A strip's signals wait in a log for this many ticks to be summarised. More would crowd the cache. */
enum { ORR_WIDE_LOG_TICKS = 8 };

struct orr_machine {
    uint32_t width;
    const char *flags; /* A compiler needs these flags to use that width. */
    /* The machine of width 1 can also run one column of a wider strip, if the instructions touch no line. */
    void (*interpret)(const orr_frame *frame, orr_span instructions, uint64_t turn, double time, bool show);
    /* Copies `count` vectors, which need not be aligned. A pitch is the distance between two, in vectors. */
    void (*copy)(double *to, size_t to_pitch, const double *from, size_t from_pitch, size_t count);
    /* Adds a log of `length` values, in whole vectors, to their moments. The `logged` ticks of one vector are
     * adjacent, and end before `next`. So are its moments. */
    void (*summarise)(const double *log, size_t pitch, size_t length, int64_t next, size_t logged,
                      double *moments);
    /* Give `count` sources the noise of turns ORR_NOISE_TURNS * block onwards: in a strip of the machine's
     * width, or for some blocks in a strip of one column. The numbers are the same. */
    void (*draw)(const double *keys, double *noise, uint32_t count, uint64_t block);
    void (*draw_alone)(const double *keys, double *noise, uint32_t count, uint64_t block, uint32_t blocks);
    /* Applies a library op to `count` values, which is 1 or the machine's width. */
    void (*apply)(orr_op op, const double *a, const double *b, double *results, size_t count);
};

/* The machine of width 1 has only `interpret`, and those of widths 4 and 8 exist only on x86-64. */
extern const orr_machine orr_machine_1, orr_machine_2, orr_machine_4, orr_machine_8;

/* Gives the widest machine that the CPU can run, up to `limit` if that is not 0. Its width is at least 2. */
const orr_machine *orr_machine_pick(unsigned limit);

/* Allocates zeroed doubles that are aligned for any vector, or gives NULL. Release them with free(). */
double *orr_rows_new(size_t doubles);

/* The length of a row that holds whole vectors of any width. */
static inline size_t orr_padded(size_t lanes) {
    return (lanes + ORR_WIDEST - 1) / ORR_WIDEST * ORR_WIDEST;
}

/* Runs callouts, the instructions that leave the vector code: library ops, tables and C functions. */
void orr_machine_call_out(const orr_frame *frame, orr_span instructions);
/* Runs one callout for a frame of width 1. This is the `call_out` of an orr_stretch. */
void orr_machine_call_out_alone(const void *lone, uint32_t position, const double *a, const double *b,
                                double *results, size_t count);
