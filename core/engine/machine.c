/* The vector interpreter and the statistics, for one WIDTH and its compiler FLAGS. */
#include "core/engine/machine.h"

#include "core/engine/vector.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define PITCH (WIDTH == 1 ? frame->width : 1)
#define OPERAND(i, arity) ((i) < (arity) ? rows[(size_t)order->from[i] * PITCH] : SPLAT(0.0))
#define EXECUTE(name, arity, type, code)                                                                     \
    case ORR_OP_##name:                                                                                      \
        _Pragma("GCC unroll 4") for (size_t strip = 0; strip < strips; strip++) {                            \
            VECTOR *rows = first + strip * stride;                                                           \
            G_GNUC_UNUSED const orr_ring *rings = first_rings + strip * lines;                               \
            G_GNUC_UNUSED VECTOR a = OPERAND(0, arity), b = OPERAND(1, arity), c = OPERAND(2, arity);        \
            rows[(size_t)order->to * PITCH] = code;                                                          \
        }                                                                                                    \
        break;

INLINE void execute(const orr_frame *frame, orr_span orders, uint64_t turn, double time, size_t strips) {
    static const orr_ring no_rings[1];
    VECTOR *first = (VECTOR *)frame->rows;
    const orr_ring *first_rings = frame->rings ?: no_rings;
    size_t stride = frame->part->shape.rows, lines = frame->part->shape.lines;
    const orr_order *all = frame->part->orders.at;
    for (size_t i = orders.first; i < orders.first + orders.count; i++) {
        const orr_order copy = all[i], *order = &copy;
        size_t index = order->index;
        switch (order->op) {
            ORR_INLINE_OPS(EXECUTE)
            ORR_ENGINE_OPS(EXECUTE)
        default:
            orr_machine_serve(frame, &all[i]);
        }
    }
}

static void interpret(const orr_frame *frame, orr_span orders, uint64_t turn, double time) {
    if (WIDTH == 1)
        execute(frame, orders, turn, time, 1);
    else if (frame->strips == ORR_BATCH_COLUMNS / WIDTH)
        execute(frame, orders, turn, time, ORR_BATCH_COLUMNS / WIDTH);
    else
        execute(frame, orders, turn, time, frame->strips);
}

#if WIDTH == 1

const orr_machine orr_machine_1 = {1, FLAGS, interpret};

#else

#include "core/engine/normals.h"

/* Welford's update. It carries nothing between ticks but the summary, so bursts cannot affect it. */
static void summarise(const double *values, double *planes, size_t length) {
    const vector *value = (const vector *)values;
    size_t apart = length / WIDTH;
    for (vector *at = (vector *)planes, *end = at + apart; at < end; at++) {
        vector x = *value++, mean = at[ORR_MEAN * apart], min = at[ORR_MIN * apart],
               max = at[ORR_MAX * apart];
        mask known = x == x;
        vector count = at[ORR_COUNT * apart] + PICK(known, SPLAT(1.0), SPLAT(0.0));
        vector offset = x - mean, moved = mean + offset / count;
        at[ORR_COUNT * apart] = count;
        at[ORR_MEAN * apart] = PICK(known, moved, mean);
        at[ORR_SQUARES * apart] += PICK(known, offset * (x - moved), SPLAT(0.0));
        at[ORR_MIN * apart] = PICK(x < min, x, min);
        at[ORR_MAX * apart] = PICK(x > max, x, max);
    }
}

const orr_machine G_PASTE(orr_machine_, WIDTH) = {WIDTH, FLAGS, interpret, summarise, draw, draw_alone};

#endif
