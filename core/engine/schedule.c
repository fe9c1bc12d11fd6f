/* Readies a part's instructions to run: sorts a tick into few blocks, and gives temporaries their rows. */
#include "core/engine/plan.h"

#include <string.h>

bool orr_op_is_callout(uint8_t op) {
#define CASE(name, ...) case ORR_OP_##name:
    switch (op) {
        ORR_LIBRARY_OPS(CASE)
    case ORR_OP_TABLE:
    case ORR_OP_CALL:
        return true;
    default:
        return false;
    }
#undef CASE
}

/* Instructions run by round, then by kind (their turn, and whether they are callouts), then as they were
 * written. So a rank is round << 32 | kind, and an instruction's is the least of its kind that is not below
 * what it must follow. Steady instructions have the rounds before all others. */
#define FIRST_UNSTEADY (UINT64_C(1) << 63)

typedef struct {
    /* For each instruction, these hold its own rank and the least rank of those that read its result. */
    uint64_t *instructions, *done;
    /* The greatest so far, by place. */
    uint64_t *written, *read;
} ranks;

orr_footprint orr_instruction_footprint(const orr_plan_part *part, const orr_lane_instruction *instruction) {
    uint32_t ring = part->shape.rows + instruction->index;
    if (instruction->op == ORR_OP_CALL)
        return (orr_footprint){{{instruction->from[0], instruction->from[1]}},
                               {{instruction->to, instruction->from[2]}}};
    orr_footprint touched = {
        .reads[1] = {ring, instruction->op == ORR_OP_TAP || instruction->op == ORR_OP_GATHER},
        .writes = {{instruction->to, instruction->to != ORR_TEMPORARY},
                   {ring, instruction->op == ORR_OP_PUSH}},
    };
    for (int i = 0; i < instruction->arity; i++)
        touched.reads[i] = (orr_span){instruction->from[i], 1};
    return touched;
}

/* Finds the instructions that read only what a tick does not change, and what other steady instructions made
 * earlier in the same turn or in one that comes on every tick. */
static bool *find_steady(const orr_plan_part *part, const uint32_t *turns) {
    enum { UNWRITTEN, NOT_YET, WAS_READ, WRITTEN /* plus the instruction's position */ };
    uint32_t count = part->shape.start.first;
    bool *steady = g_new(bool, count);
    g_autofree uint32_t *rows = g_new0(uint32_t, part->shape.fixed + part->shape.lines);
    for (uint32_t i = 0; i < count; i++) {
        orr_footprint touched = orr_instruction_footprint(part, &part->instructions.at[i]);
        ORR_EACH_PLACE(place, touched.writes)
            rows[place] = NOT_YET;
    }
    for (uint32_t i = 0; i < count; i++) {
        const orr_lane_instruction *instruction = &part->instructions.at[i];
        orr_footprint touched = orr_instruction_footprint(part, instruction);
        steady[i] = instruction->op != ORR_OP_CALL && instruction->op < ORR_OP_TIME;
        ORR_EACH_PLACE(place, touched.reads) {
            uint32_t maker = place & ORR_TEMPORARY ? WRITTEN + (place & ~ORR_TEMPORARY) : rows[place];
            if (maker >= WRITTEN) {
                uint32_t turn = turns[maker - WRITTEN];
                steady[i] &=
                    steady[maker - WRITTEN] && (turn == turns[i] || part->turns.at[turn].turn.period == 1);
            } else if (maker != UNWRITTEN) {
                steady[i] = false;
                rows[place] = WAS_READ;
            }
        }
        ORR_EACH_PLACE(place, touched.writes) {
            steady[i] &= rows[place] == NOT_YET;
            rows[place] = WRITTEN + i;
        }
    }
    return steady;
}

static void rank_instruction(const orr_plan_part *part, ranks *so_far, uint32_t position, uint32_t kind,
                             uint64_t after) {
    orr_footprint touched = orr_instruction_footprint(part, &part->instructions.at[position]);
    ORR_EACH_PLACE(place, touched.reads)
        after =
            MAX(after, place & ORR_TEMPORARY ? so_far->done[place & ~ORR_TEMPORARY] : so_far->written[place]);
    ORR_EACH_PLACE(place, touched.writes)
        after = MAX(after, MAX(so_far->written[place], so_far->read[place]));
    uint64_t rank = so_far->instructions[position] = ((after >> 32) + (kind < (uint32_t)after)) << 32 | kind;
    /* What waits for a slow result goes in the next round, so that the processor has other work meanwhile. */
    uint8_t op = part->instructions.at[position].op;
    uint64_t done = so_far->done[position] = rank + ((uint64_t)(op == ORR_OP_EXP || op == ORR_OP_LOG) << 32);
    ORR_EACH_PLACE(place, touched.reads) {
        if (!(place & ORR_TEMPORARY))
            so_far->read[place] = MAX(so_far->read[place], rank);
    }
    ORR_EACH_PLACE(place, touched.writes)
        so_far->written[place] = done;
}

static int compare_ranks(const void *left, const void *right, void *data) {
    const uint64_t *rank = data;
    return ORR_COMPARE(rank[*(const uint32_t *)left], rank[*(const uint32_t *)right]);
}

/* Adds the instruction at `position` to the last block, or to a new one. */
static void extend_blocks(orr_plan_part *part, uint32_t position, uint32_t turn, bool steady) {
    uint32_t callout = orr_op_is_callout(part->instructions.at[position].op);
    bool joins = part->blocks.length > (steady ? 0 : part->shape.steady);
    orr_basic_block *block = joins ? &part->blocks.at[part->blocks.length - 1] : NULL;
    if (!block || block->turn != turn || block->callout != callout ||
        block->instructions.count == ORR_BLOCK_INSTRUCTIONS) {
        block = orr_array_push(&part->blocks);
        *block = (orr_basic_block){{position, 0}, turn, callout};
        part->shape.steady += steady;
    }
    block->instructions.count++;
}

static void make_blocks(orr_plan_part *part, const uint32_t *turns) {
    uint32_t count = part->shape.start.first, places = part->shape.fixed + part->shape.lines;
    g_autofree uint64_t *rank = g_new0(uint64_t, 2 * ((size_t)count + places));
    ranks so_far = {rank, rank + count, rank + 2 * (size_t)count, rank + 2 * (size_t)count + places};
    g_autofree uint32_t *sorted = g_new(uint32_t, count), *moved_to = g_new(uint32_t, count);
    g_autofree orr_lane_instruction *written = g_memdup2(part->instructions.at, count * sizeof *written);
    g_autofree bool *steady = find_steady(part, turns);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t kind = 2 * turns[i] + orr_op_is_callout(written[i].op);
        sorted[i] = i;
        rank_instruction(part, &so_far, i, kind, steady[i] ? 0 : FIRST_UNSTEADY);
    }
    g_qsort_with_data(sorted, (int)count, sizeof *sorted, compare_ranks, rank);
    for (uint32_t i = 0; i < count; i++) {
        orr_lane_instruction *instruction = &part->instructions.at[i];
        *instruction = written[sorted[i]];
        moved_to[sorted[i]] = i;
        for (int k = 0; k < instruction->arity; k++)
            if (instruction->from[k] & ORR_TEMPORARY)
                instruction->from[k] = ORR_TEMPORARY | moved_to[instruction->from[k] & ~ORR_TEMPORARY];
        extend_blocks(part, i, turns[sorted[i]], steady[sorted[i]]);
    }
}

/* Counts, for each instruction, the operands that read its result before anything else writes that row. */
static uint32_t *count_reads(const orr_plan_part *part) {
    uint32_t *reads = g_new0(uint32_t, part->instructions.length);
    g_autofree uint32_t *makers = g_new0(uint32_t, part->shape.fixed); /* as temporaries, or 0 */
    ORR_EACH(instruction, &part->instructions) {
        uint32_t position = instruction - part->instructions.at;
        if (position == part->shape.start.first)
            memset(makers, 0, part->shape.fixed * sizeof *makers);
        for (int i = 0; i < instruction->arity; i++) {
            uint32_t maker =
                instruction->from[i] & ORR_TEMPORARY ? instruction->from[i] : makers[instruction->from[i]];
            if (maker)
                reads[maker & ~ORR_TEMPORARY]++;
        }
        if (instruction->to != ORR_TEMPORARY)
            makers[instruction->to] = ORR_TEMPORARY | position;
    }
    return reads;
}

/* Gives the temporaries rows, reusing each as soon as it is dead, to keep the working set small. Those of
 * steady instructions must last from tick to tick. */
static void assign_temporaries(orr_plan_part *part, const uint32_t *reads) {
    orr_lane_instruction *instructions = part->instructions.at;
    g_autofree uint32_t *uses = g_memdup2(reads, part->instructions.length * sizeof *reads);
    g_autofree uint32_t *spare = g_new(uint32_t, part->instructions.length);
    uint32_t spares = 0, lasting = orr_part_steady_instructions(part);
    ORR_EACH(instruction, &part->instructions) {
        for (int i = 0; i < instruction->arity; i++) {
            if (!(instruction->from[i] & ORR_TEMPORARY))
                continue;
            uint32_t maker = instruction->from[i] & ~ORR_TEMPORARY;
            instruction->from[i] = instructions[maker].to;
            if (--uses[maker] == 0 && maker >= lasting && instructions[maker].to >= part->shape.fixed)
                spare[spares++] = instructions[maker].to;
        }
        if (instruction->to != ORR_TEMPORARY)
            continue;
        instruction->to = spares ? spare[--spares] : part->shape.rows++;
        if (!uses[instruction - instructions])
            spare[spares++] = instruction->to;
    }
}

static void swap(uint32_t *rows, int i, int k) {
    uint32_t kept = rows[i];
    rows[i] = rows[k];
    rows[k] = kept;
}

/* Makes `row` the first operand, where that changes no bit. */
static void lead_with(orr_lane_instruction *instruction, uint32_t row) {
    uint32_t *from = instruction->from;
    uint8_t op = instruction->op;
    if (op == ORR_OP_PRODUCTS && (from[2] == row || from[3] == row)) {
        swap(from, 0, 2);
        swap(from, 1, 3);
    } else if (op == ORR_OP_ADD_PRODUCT && (from[1] == row || from[2] == row)) {
        swap(from, 0, 2);
        op = instruction->op = ORR_OP_PRODUCT_ADD;
    }
    bool commutes = op == ORR_OP_ADD || op == ORR_OP_MUL || op == ORR_OP_AND || op == ORR_OP_OR ||
                    op == ORR_OP_PRODUCT_ADD || op == ORR_OP_PRODUCTS;
    if (commutes && from[1] == row)
        swap(from, 0, 1);
}

/* Lets each instruction of a span take its first operand straight from the one before, where it can. */
static void chain_instructions(orr_plan_part *part, orr_span span, const uint32_t *reads) {
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        orr_lane_instruction *instruction = &part->instructions.at[i],
                             *before = instruction - (i > span.first);
        bool callout = orr_op_is_callout(instruction->op),
             chained = i > span.first && instruction->arity && !callout && !orr_op_is_callout(before->op);
        if (chained)
            lead_with(instruction, before->to);
        chained = chained && instruction->from[0] == before->to;
        instruction->forms[false] = instruction->forms[true] =
            callout ? ORR_CALLOUT_FORM : ORR_FORM(instruction->op, chained, instruction->op == ORR_OP_PUSH);
        if (chained && reads[i - 1] == 1) {
            before->forms[false] |= ORR_FORM(0, false, before->use != ORR_FOR_LATER_TICKS);
            before->forms[true] |= ORR_FORM(0, false, before->to >= part->shape.fixed);
        }
    }
}

void orr_part_schedule(orr_plan_part *part, const uint32_t *turns) {
    part->shape.rows = part->shape.fixed;
    make_blocks(part, turns);
    g_autofree uint32_t *reads = count_reads(part);
    assign_temporaries(part, reads);
    part->shape.rows |= 1; /* An odd number of rows keeps strips off the same cache sets. */
    ORR_EACH(block, &part->blocks)
        chain_instructions(part, block->instructions, reads);
    chain_instructions(part, part->shape.start, reads);
    chain_instructions(part, part->shape.scatter, reads);
    for (uint32_t i = part->shape.scatter.first + part->shape.scatter.count; i < part->instructions.length;
         i++)
        /* Any of these may begin an operator's coefficients, so none is chained to the one before. */
        chain_instructions(part, (orr_span){i, 1}, reads);
}
