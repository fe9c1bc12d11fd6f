/* The vector interpreter and the statistics, for one WIDTH and its compiler FLAGS. */
#include "core/engine/machine.h"

#include "core/elementary.h"
#include "core/vector.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wshadow" /* the macros of vector.h nest */

#ifdef ORR_ROLLED
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
/* Keeps GCC from working out ahead what follows from a value, for which there are too few registers. */
#define OPAQUE(value)                                                                                        \
    ({                                                                                                       \
        __auto_type same = (value);                                                                          \
        __asm__("" : "+r"(same) : "r"(instruction));                                                         \
        same;                                                                                                \
    })
#define EACH_STRIP _Pragma("GCC unroll 4") for (size_t strip = 0; strip < strips; strip++)
#define ROW(row) first[strip][(size_t)(row)*pitch]
#define OPERAND(i, arity) ((i) < (arity) ? ROW(instruction->from[i]) : SPLAT(0.0))
#define FORM(name, arity, code, unstored)                                                                    \
    case ORR_FORM(ORR_OP_##name, false, unstored):                                                           \
        EACH_STRIP latest[strip] = OPERAND(0, arity);                                                        \
        __attribute__((fallthrough));                                                                        \
    case ORR_FORM(ORR_OP_##name, true, unstored):                                                            \
        EACH_STRIP {                                                                                         \
            G_GNUC_UNUSED const VECTOR *noise =                                                              \
                (VECTOR *)OPAQUE(frame)->noise + strip * OPAQUE(shape)->sources * ORR_NOISE_TURNS;           \
            G_GNUC_UNUSED size_t index = instruction->index;                                                 \
            G_GNUC_UNUSED VECTOR a = latest[strip], b = OPERAND(1, arity), c = OPERAND(2, arity),            \
                                 d = OPERAND(3, arity);                                                      \
            latest[strip] = code;                                                                            \
            if (!(unstored))                                                                                 \
                ROW(instruction->to) = latest[strip];                                                        \
        }                                                                                                    \
        break;
#define EXECUTE(name, arity, type, code) FORM(name, arity, code, false) FORM(name, arity, code, true)
#define RING(index) (&OPAQUE(frame)->rings[strip * OPAQUE(shape)->lines + (index)])

/* The latest result stays in registers, since loads and stores are what limits an interpreter. */
// NOLINTNEXTLINE(readability-function-size): it counts the cases that the tables expand to
INLINE void execute(const orr_frame *frame, orr_span instructions, uint64_t turn, double time, size_t show,
                    size_t strips) {
    const orr_part_shape *shape = &frame->part->shape;
    const orr_lane_instruction *instruction = frame->part->instructions.at + instructions.first;
    VECTOR *first[ORR_BATCH_STRIPS], latest[ORR_BATCH_STRIPS] = {0};
    size_t pitch = WIDTH == 1 ? frame->width : 1;
    EACH_STRIP first[strip] = OPAQUE((VECTOR *)frame->rows + strip * shape->rows);
    for (const orr_lane_instruction *end = instruction + instructions.count; instruction < end;
         instruction++) {
        switch (instruction->forms[show]) {
            ORR_INLINE_OPS(EXECUTE)
            ORR_ENGINE_OPS(EXECUTE)
        case ORR_CALLOUT_FORM:
            orr_machine_call_out(frame, (orr_span){instruction - frame->part->instructions.at, 1});
            /* Clearing it spares the compiler from saving it across the call. */
            EACH_STRIP latest[strip] = SPLAT(0.0);
            break;
        default:
            __builtin_unreachable();
        }
    }
}

static void interpret(const orr_frame *frame, orr_span instructions, uint64_t turn, double time, bool show) {
    if (WIDTH == 1 || frame->strips == 1)
        execute(frame, instructions, turn, time, show, 1);
    else if (frame->strips == 2)
        execute(frame, instructions, turn, time, show, 2);
    else if (frame->strips == 3)
        execute(frame, instructions, turn, time, show, 3);
    else
        execute(frame, instructions, turn, time, show, ORR_BATCH_STRIPS);
}

#if WIDTH == 1

const orr_machine orr_machine_1 = {1, FLAGS, interpret};

#else

#include "core/engine/normals.inc.h"

static void copy(double *to, size_t to_pitch, const double *from, size_t from_pitch, size_t count) {
    typedef vector loose __attribute__((aligned(sizeof(double))));
    for (size_t i = 0; i < count; i++)
        ((loose *)to)[i * to_pitch] = ((const loose *)from)[i * from_pitch];
}

typedef struct {
    vector weight, centre, squares, min, max, sum;
} vector_moments;
G_STATIC_ASSERT(sizeof(vector_moments) == ORR_MOMENT_TERMS * sizeof(vector));

/* This is orr_moments_add() with a weight of 1, for `count` ticks of a vector of signals. The `plain` form is
 * right only where there is a centre already, and no value is NaN. */
INLINE vector_moments add_to_moments(vector_moments s, const vector *values, size_t count, bool plain) {
    for (size_t i = 0; i < count; i++) {
        vector x = values[i], deviation = x - s.centre;
        if (!plain) {
            mask known = x <= INFINITY; /* Only NaN fails this test. */
            s.centre = PICK(s.weight == 0, x, s.centre);
            deviation = PICK(known, x - s.centre, SPLAT(0.0));
            s.weight += PICK(known, SPLAT(1.0), SPLAT(0.0));
        }
        s.sum += deviation;
        s.squares += deviation * deviation;
        s.min = LOWER(x, s.min);
        s.max = HIGHER(x, s.max);
    }
    if (plain)
        s.weight += (double)count;
    return s;
}

INLINE void recentre(vector_moments *s) {
    vector moved = s->centre + s->sum / s->weight, step = PICK(s->weight == 0, SPLAT(0.0), moved - s->centre);
    /* This is what rounding keeps out of the centre. */
    vector left = s->sum - step * s->weight;
    s->squares -= step * (s->sum + left);
    s->centre = moved;
    s->sum = left;
}

static void summarise(const double *log, size_t pitch, size_t length, int64_t next, size_t logged,
                      double *moments) {
    for (size_t done = 0, count; done < logged; done += count) {
        size_t to_recentre = ORR_RECENTRE_TICKS - ((uint64_t)next - logged + done) % ORR_RECENTRE_TICKS;
        count = MIN(to_recentre, logged - done);
        for (size_t i = 0; i < length / WIDTH; i++) {
            const vector *values = (const vector *)log + i * pitch + done;
            vector_moments *so_far = (vector_moments *)moments + i,
                           s = add_to_moments(*so_far, values, count, true);
            if (ORR_UNLIKELY(ANY(EITHER(so_far->weight == 0, s.sum != s.sum))))
                s = add_to_moments(*so_far, values, count, false);
            if (count == to_recentre)
                recentre(&s);
            *so_far = s;
        }
    }
}

/* SLEEF's vector functions have the bits of its scalar ones, and are quicker even for one value. */
#undef CALL1
#if defined(__x86_64__) && (WIDTH > 2 || defined(ORR_SLEEF_2))
#undef ORR_SLEEF
#define ORR_SLEEF G_PASTE(ORR_SLEEF_, WIDTH)
#define CALL1(f, a) f(a)
#define CALL2(f, a, b) f(a, b)
#else
#define CALL1(f, a) COLUMNWISE(f(a[column]))
#define CALL2(f, a, b) COLUMNWISE(f(a[column], b[column]))
#endif

#define APPLY(name, arity, type, code)                                                                       \
    case ORR_OP_##name:                                                                                      \
        return code;

INLINE vector library_op(orr_op op, vector a, vector b) {
    switch (op) {
        ORR_LIBRARY_OPS(APPLY)
    default:
        g_assert_not_reached();
    }
}

static void apply(orr_op op, const double *a, const double *b, double *results, size_t count) {
    if (count == 1)
        *results = library_op(op, SPLAT(*a), SPLAT(*b))[0];
    else
        *(vector *)results = library_op(op, *(const vector *)a, *(const vector *)b);
}

const orr_machine G_PASTE(orr_machine_, WIDTH) = {WIDTH,     FLAGS, interpret,  copy,
                                                  summarise, draw,  draw_alone, apply};

#endif
