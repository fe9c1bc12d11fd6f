/* Callouts, the instructions that leave the vector code: library ops, tables and C functions. */
#include "core/engine/lanes.h"

#include <string.h>

/* Operands often recur, so the instruction remembers its latest in `memory`. */
static inline void run_library(const orr_frame *frame, const orr_lane_instruction *instruction,
                               const double *a, const double *b, double *results, double *memory,
                               size_t count) {
    size_t bytes = count * sizeof(double);
    double *last_a = memory, *last_b = last_a + frame->width, *last_results = last_b + frame->width;
    if (memcmp(a, last_a, bytes) != 0 || memcmp(b, last_b, bytes) != 0) {
        memcpy(last_a, a, bytes);
        memcpy(last_b, b, bytes);
        frame->wide->apply(instruction->op, a, b, last_results, count);
    }
    memcpy(results, last_results, bytes);
}

static inline void run_call(const orr_frame *frame, const orr_graph_call *call, const double *arguments,
                            double *results, uint32_t lane) {
    const orr_engine *engine = frame->engine;
    if (!engine->lanes[lane].frozen)
        call->function(call, arguments, results,
                       orr_call_memory(engine, lane, call - engine->graph->calls.at));
}

/* Makes a column's arguments and results adjacent for the call. */
static void run_column(const orr_frame *frame, const orr_graph_call *call,
                       const orr_lane_instruction *instruction, double *rows, uint32_t lane) {
    double *arguments = frame->engine->call_room, *results = arguments + call->argument_count;
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = rows[(instruction->from[0] + i) * frame->width];
    run_call(frame, call, arguments, results, lane);
    for (size_t i = 0; i < call->result_count; i++)
        rows[(instruction->to + i) * frame->width] = results[i];
}

G_GNUC_NO_INLINE static void run_objects(const orr_frame *frame, const orr_lane_instruction *instruction) {
    const orr_plan_part *part = frame->part;
    size_t width = frame->width;
    uint32_t member = part->members > 1 ? frame->columns.first / frame->lanes : 0;
    uint32_t lane = frame->columns.first - member * frame->lanes;
    for (size_t i = 0; i < frame->columns.count; i++) {
        size_t offset = i & (width - 1);
        double *rows = frame->rows + (i - offset) * part->shape.rows + offset;
        const void *object = part->objects.at[member * part->shape.objects + instruction->index];
        if (instruction->op == ORR_OP_CALL)
            run_column(frame, object, instruction, rows, lane);
        else
            rows[instruction->to * width] =
                orr_table_apply(object, instruction->from[2], rows[instruction->from[0] * width],
                                rows[instruction->from[1] * width]);
        if (++lane == frame->lanes) {
            lane = 0;
            member++;
        }
    }
}

void orr_machine_call_out_alone(const void *lone, uint32_t position, const double *a, const double *b,
                                double *results, size_t count) {
    const orr_frame *frame = lone;
    const orr_plan_part *part = frame->part;
    const orr_lane_instruction *instruction = &part->instructions.at[position];
    size_t object = (size_t)frame->columns.first * part->shape.objects + instruction->index;
    if (instruction->op == ORR_OP_CALL)
        run_call(frame, part->objects.at[object], a, results, 0);
    else if (instruction->op == ORR_OP_TABLE)
        *results = orr_table_apply(part->objects.at[object], instruction->from[2], *a, *b);
    else if (count == 1)
        run_library(frame, instruction, a, b, results, frame->rows + instruction->index, 1);
    else
        frame->wide->apply(instruction->op, a, b, results, count);
}

static void run_instruction(const orr_frame *frame, uint32_t position) {
    const orr_lane_instruction *instruction = &frame->part->instructions.at[position];
    size_t width = frame->width, stride = frame->part->shape.rows * width;
    double *a = frame->rows + instruction->from[0] * width,
           *b = frame->rows + instruction->from[instruction->arity > 1] * width;
    double *results = frame->rows + instruction->to * width,
           *memory = frame->rows + instruction->index * width;
    if (width == 1)
        orr_machine_call_out_alone(frame, position, a, b, results, 1);
    else if (instruction->op == ORR_OP_CALL || instruction->op == ORR_OP_TABLE)
        run_objects(frame, instruction);
    else
        for (size_t at = 0; at < frame->strips * stride; at += stride)
            run_library(frame, instruction, a + at, b + at, results + at, memory + at,
                        frame->columns.count == 1 ? 1 : width);
}

void orr_machine_call_out(const orr_frame *frame, orr_span instructions) {
    for (uint32_t i = 0; i < instructions.count; i++)
        run_instruction(frame, instructions.first + i);
}
