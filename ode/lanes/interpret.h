/* The vector interpreter of a slot's programs. A part of stepping.c. */
#pragma once

#include "core/elementary.h"
#include "core/ir/instruction.h"

/* Strips that go through each phase of a step together, so that each hides the latency of the others. */
typedef struct {
    VECTOR *at[ORR_BATCH_STRIPS];
    size_t count;
} strip_list;

#define EACH_STRIP(strip, list)                                                                              \
    for (size_t strip##_place = 0; strip##_place < (WIDTH == 1 ? 1 : (list)->count); strip##_place++)        \
        for (VECTOR *strip = (list)->at[strip##_place], *strip##_once = strip; strip##_once;                 \
             strip##_once = NULL)

#define EXECUTE(name, arity, type, code)                                                                     \
    case ORR_OP_##name:                                                                                      \
        EACH_STRIP(strip, strips) {                                                                          \
            G_GNUC_UNUSED VECTOR a = strip[at.a], b = strip[at.b], c = strip[at.c];                          \
            strip[at.to] = code;                                                                             \
        }                                                                                                    \
        break;

// NOLINTNEXTLINE(readability-function-size): it counts the cases that the table expands to
static G_GNUC_NO_INLINE void interpret(const orr_call *call, const strip_list *strips) {
    for (const orr_row_instruction *next = call->code;; next++) {
        orr_row_instruction at = *next;
        switch (at.op) {
            ORR_INLINE_OPS(EXECUTE)
        case ORR_INSTRUCTION_COPY:
            EACH_STRIP(strip, strips)
            strip[at.to] = strip[at.a];
            break;
        case ORR_INSTRUCTION_RETURN:
            return;
        default:
            EACH_STRIP(strip, strips)
            call->callee.serve(&call->callee, next - call->code, (double *)&strip[at.a],
                               (double *)&strip[at.b], (double *)&strip[at.to], WIDTH);
        }
    }
}

UNROLLED void run(const orr_call *call, const strip_list *strips) {
    if (call->native)
        call->native(&call->callee, call->rows, (double *const *)strips->at, strips->count);
    else
        interpret(call, strips);
}
