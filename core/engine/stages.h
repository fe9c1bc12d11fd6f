/* A lone column's tick, cut up so that each piece can run for a stretch of ticks before the next begins.
 *
 * One column cannot fill a vector, and a whole tick has too many values for the registers. But only the
 * instructions of a feedback loop need to take turns tick by tick. So loops go, a few at a time, into NARROW
 * stages, which keep their states in registers; and the costly instructions between loops go into WIDE ones,
 * where a vector holds successive ticks. A value passes to a later stage in a TRACK, which has a place for
 * each tick. */
#pragma once

#include "core/engine/plan.h"

/* A value is what an instruction gives on this tick, or what it had given before. */
#define ORR_VALUE(position, before) ((position)*2 + (before))
#define ORR_UNSTAGED UINT32_MAX

typedef struct {
    /* The stage is ORR_UNSTAGED if the instruction is steady, or if its result is only there to be shown. */
    uint32_t stage;
    uint32_t turn;
    uint32_t operands[ORR_OPERANDS]; /* values, or ORR_UNSTAGED for a row that no stage changes */
    uint32_t tracks[2];              /* for each of its values, one more than its track, or 0 */
    bool slow;                       /* its turn does not come on every tick */
    bool carried;                    /* the next tick reads it */
    bool in_rows;                    /* it is held between turns or shared with a call, so it needs its row */
} orr_staged_instruction;

typedef struct {
    bool wide;
    orr_indices instructions; /* These are the instructions' positions, in rising order. */
} orr_stage;

typedef struct {
    orr_staged_instruction *instructions; /* by position */
    ORR_ARRAY(orr_stage) stages;
    uint32_t tracks;
} orr_staging;

/* There are no stages if the part is better run tick by tick. */
orr_staging orr_staging_new(const orr_plan_part *part);
void orr_staging_clear(orr_staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_staging, orr_staging_clear)
