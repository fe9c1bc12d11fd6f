/* Scalar code for some nodes of an IR. A program is immutable, needs the IR no longer, and may be
 * shared by threads. */
#pragma once

#include "core/arena.h"
#include "core/ir/ir.h"

/* After the caller's spaces come the evaluator's own. */
enum { ORR_SPACE_CONSTANT = ORR_SPACES, ORR_SPACE_REGISTER, ORR_SPACE_OUTPUT, ORR_ALL_SPACES };

/* What a program reads. Set the spaces that it loads from, and `streams` if it draws. */
typedef struct orr_inputs {
    const double *space[ORR_ALL_SPACES];
    orr_stream *streams;
    const char *fault; /* set, and never cleared, when a bad index or draw gives NaN: says why */
    double (*fetch)(struct orr_inputs *inputs, const void *array, double index); /* if it has a FETCH */
} orr_inputs;

/* Whether `index` is a whole number below `count`; if not, that is a fault. */
static inline bool orr_inputs_check_index(orr_inputs *inputs, double index, uint32_t count) {
    if (index >= 0 && index < count && index == (uint32_t)index)
        return true;
    inputs->fault = "an index is not that of any element";
    return false;
}

typedef uint32_t orr_operand; /* index << 4 | space */
#define ORR_OPERAND(space, index) ((orr_operand)(index) << 4 | (space))
#define ORR_OPERAND_AT(spaces, operand) ((spaces)[(operand)&15] + ((operand) >> 4))

typedef struct orr_instruction orr_instruction;

/* Most expressions in a model are tiny, and skip the evaluator. */
typedef enum {
    ORR_FORM_CODE,
    ORR_FORM_OPERAND,    /* the only output is a constant or a load: `a` */
    ORR_FORM_SUM,        /* or a + b */
    ORR_FORM_DIFFERENCE, /* or a - b */
    ORR_FORM_DRAW,       /* or a draw that cannot fail, from stream `a`, with the first `b` constants */
} orr_form;

typedef struct {
    const double *constants;
    const orr_instruction *code;
    uint32_t registers, outputs;
    orr_form form;
    orr_operand a, b;
    uint32_t length; /* in instructions */
    double (*draw)(orr_stream *stream, const double *parameters, size_t count);
} orr_program;

/* One allocation. A bool output is 1 or 0. */
orr_program *orr_program_new(const orr_ir *ir, const orr_ref *outputs, size_t count);
void orr_program_free(orr_program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_program, orr_program_free)

/* Keeps the programs of one IR, each only once, among whatever else its owner puts in the arena. All zeroes
 * is an empty one. */
typedef struct {
    orr_arena arena;
    GHashTable *programs; /* by their outputs */
} orr_program_cache;

const orr_program *orr_program_cache_get(orr_program_cache *program_cache, const orr_ir *ir,
                                         const orr_ref *outputs, size_t count);
void orr_program_cache_clear(orr_program_cache *program_cache);

/* `outputs` must not overlap what the program reads. */
void orr_program_run(const orr_program *program, orr_inputs *inputs, double *outputs);
double orr_program_compute(const orr_program *program, orr_inputs *inputs);

static inline double orr_program_draw(const orr_program *program, orr_stream *streams) {
    return program->draw(&streams[program->a], program->constants, program->b);
}

/* The value of a program with one output. */
static inline double orr_program_value(const orr_program *program, orr_inputs *inputs) {
    if (program->form == ORR_FORM_DRAW)
        return orr_program_draw(program, inputs->streams);
    if (program->form == ORR_FORM_CODE)
        return orr_program_compute(program, inputs);
    inputs->space[ORR_SPACE_CONSTANT] = program->constants;
    double a = *ORR_OPERAND_AT(inputs->space, program->a);
    if (program->form == ORR_FORM_OPERAND)
        return a;
    double b = *ORR_OPERAND_AT(inputs->space, program->b);
    return program->form == ORR_FORM_SUM ? a + b : a - b;
}

/* The numbers from `lo` to `hi`, and NaN too if `nan`. One that holds only NaN has NaN for its ends.
 * A condition is [1, 1] if it always holds, [0, 0] if it never does, and [0, 1] if that is unknown. */
typedef struct {
    double lo, hi;
    bool nan;
} orr_interval;

/* Encloses every result that orr_program_run() can give while each load stays in its interval. A space
 * whose entry in `bounds` is NULL is read from `inputs`, as exact values. Nothing is drawn. Points give
 * points, with the same bits. */
void orr_program_bound(const orr_program *program, const orr_inputs *inputs,
                       const orr_interval *const bounds[ORR_SPACES], orr_interval *outputs);
/* The same, but sums and functions, which can absorb a small operand, are widened by their rounding. The
 * widths then show how much of each result is noise. */
void orr_program_bound_rounding(const orr_program *program, const orr_inputs *inputs,
                                const orr_interval *const bounds[ORR_SPACES], orr_interval *outputs);
