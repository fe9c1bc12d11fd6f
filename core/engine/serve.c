/* The orders that call out of the vector code: library ops, tables and C functions. */
#include "core/engine/lanes.h"

#include <string.h>

/* Operands often recur, so the order remembers its latest in `memory`. */
static inline void serve_library(const orr_frame *frame, const orr_order *order, const double *a,
                                 const double *b, double *results, double *memory, size_t count) {
    size_t bytes = count * sizeof(double);
    double *last_a = memory, *last_b = last_a + frame->width, *last_results = last_b + frame->width;
    if (memcmp(a, last_a, bytes) != 0 || memcmp(b, last_b, bytes) != 0) {
        memcpy(last_a, a, bytes);
        memcpy(last_b, b, bytes);
        frame->wide->apply(order->op, a, b, last_results, count);
    }
    memcpy(results, last_results, bytes);
}

static inline void serve_call(const orr_frame *frame, const orr_graph_call *call, const double *arguments,
                              double *results, uint32_t lane) {
    const orr_engine *engine = frame->engine;
    if (!engine->lanes[lane].frozen)
        call->function(call, arguments, results,
                       orr_call_memory(engine, lane, call - engine->graph->calls.at));
}

/* Makes a column's arguments and results adjacent for the call. */
static void serve_column(const orr_frame *frame, const orr_graph_call *call, const orr_order *order,
                         double *rows, uint32_t lane) {
    double *arguments = frame->engine->call_room, *results = arguments + call->argument_count;
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = rows[(order->from[0] + i) * frame->width];
    serve_call(frame, call, arguments, results, lane);
    for (size_t i = 0; i < call->result_count; i++)
        rows[(order->to + i) * frame->width] = results[i];
}

G_GNUC_NO_INLINE static void serve_objects(const orr_frame *frame, const orr_order *order) {
    const orr_plan_part *part = frame->part;
    size_t width = frame->width;
    uint32_t member = part->members > 1 ? frame->columns.first / frame->lanes : 0;
    uint32_t lane = frame->columns.first - member * frame->lanes;
    for (size_t i = 0; i < frame->columns.count; i++) {
        size_t offset = i & (width - 1);
        double *rows = frame->rows + (i - offset) * part->shape.rows + offset;
        const void *object = part->objects.at[member * part->shape.objects + order->index];
        if (order->op == ORR_OP_CALL)
            serve_column(frame, object, order, rows, lane);
        else
            rows[order->to * width] = orr_table_apply(object, order->from[2], rows[order->from[0] * width],
                                                      rows[order->from[1] * width]);
        if (++lane == frame->lanes) {
            lane = 0;
            member++;
        }
    }
}

void orr_machine_serve_alone(const void *lone, uint32_t position, const double *a, const double *b,
                             double *results, size_t count) {
    const orr_frame *frame = lone;
    const orr_plan_part *part = frame->part;
    const orr_order *order = &part->orders.at[position];
    size_t object = (size_t)frame->columns.first * part->shape.objects + order->index;
    if (order->op == ORR_OP_CALL)
        serve_call(frame, part->objects.at[object], a, results, 0);
    else if (order->op == ORR_OP_TABLE)
        *results = orr_table_apply(part->objects.at[object], order->from[2], *a, *b);
    else if (count == 1)
        serve_library(frame, order, a, b, results, frame->rows + order->index, 1);
    else
        frame->wide->apply(order->op, a, b, results, count);
}

static void serve_order(const orr_frame *frame, uint32_t position) {
    const orr_order *order = &frame->part->orders.at[position];
    size_t width = frame->width, stride = frame->part->shape.rows * width;
    double *a = frame->rows + order->from[0] * width,
           *b = frame->rows + order->from[order->arity > 1] * width;
    double *results = frame->rows + order->to * width, *memory = frame->rows + order->index * width;
    if (width == 1)
        orr_machine_serve_alone(frame, position, a, b, results, 1);
    else if (order->op == ORR_OP_CALL || order->op == ORR_OP_TABLE)
        serve_objects(frame, order);
    else
        for (size_t at = 0; at < frame->strips * stride; at += stride)
            serve_library(frame, order, a + at, b + at, results + at, memory + at,
                          frame->columns.count == 1 ? 1 : width);
}

void orr_machine_serve(const orr_frame *frame, orr_span orders) {
    for (uint32_t i = 0; i < orders.count; i++)
        serve_order(frame, orders.first + i);
}
