/* A graph, arranged for vectors.
 *
 * Operators that exchange no signal can be stepped apart, and those with the same shape can share code.
 * So a plan is a list of PARTS, each with code that runs for several MEMBERS: twenty like loops are one
 * part with twenty members. In an engine a part has a COLUMN for each member and lane, and a ROW for each
 * value, so that a vector holds one row of adjacent columns, whether they are lanes or loops. A part with one
 * member on one lane is a LONE column, for which see stages.h. */
#pragma once

#include "core/engine/engine.h"
#include "core/engine/native.h"
#include "core/operators/graph.h"

#include <pthread.h>

enum { ORR_OPERANDS = 4, ORR_BLOCK_INSTRUCTIONS = 256 };

/* What the engine adds to the IR's table. Besides the operands a to d, these read the strip's `noise`,
 * the instruction's `index` and the RING() that it names, the number of the `turn` and the `time`: those from
 * TIME on. */
#define ORR_ENGINE_OPS(X)                                                                                    \
    X(COPY, 1, REAL, a)                                                                                      \
    X(ADD_PRODUCT, 3, REAL, a + (b) * (c)) /* rounded twice */                                               \
    X(PRODUCT_ADD, 3, REAL, (a) * (b) + c)                                                                   \
    X(PRODUCTS, 4, REAL, (a) * (b) + (c) * (d))                                                              \
    X(CLIP, 3, REAL,                                                                                         \
      PICK(RARELY(a <= b), PICK(b < c, b, c), PICK(RARELY(a >= c), c, a))) /* b and c are not NaN */         \
    X(SMALLER, 2, BOOL, TRUTH(CALL1(fabs, a) < b))                                                           \
    X(FINITE_OR, 2, REAL, PICK(IS_FINITE(a), a, b))                                                          \
    X(TIME, 0, REAL, SPLAT(time))                                                                            \
    X(NOISE, 0, REAL, NORMAL(noise, index, turn))                                                            \
    X(ADD_NOISE, 2, REAL, a + (b)*NORMAL(noise, index, turn))                                                \
    X(TAP, 1, REAL, RING_TAP(RING(index), turn, a))                                                          \
    X(GATHER, 1, REAL, RING_GATHER(RING(index), turn, a))                                                    \
    X(PUSH, 1, REAL, RING_PUSH(RING(index), turn, a))

enum {
    ORR_OP_CALL = ORR_OP_DRAW + 1,
    ORR_ENGINE_OPS(ORR_OP_ENUMERATOR) ORR_INSTRUCTION_KINDS,
};

/* Who may read a result. */
enum {
    ORR_FOR_INSTRUCTIONS, /* only later instructions of the same tick */
    ORR_FOR_SHOW,         /* also whoever reads a signal, between bursts or in a watch */
    ORR_FOR_LATER_TICKS,
};

/* How the interpreter runs an op. If `chained`, the first operand is the result of the instruction before; if
 * `unstored`, nothing reads the result but the next instruction, in that way. */
#define ORR_FORM(op, chained, unstored) ((op) << 2 | (chained) << 1 | (unstored))
#define ORR_CALLOUT_FORM ORR_FORM(ORR_OP_CALL, false, false)
G_STATIC_ASSERT(ORR_FORM(ORR_INSTRUCTION_KINDS - 1, 1, 1) <= UINT8_MAX);

/* One instruction. A TABLE has its use in from[2]. A CALL has from[1] arguments in the rows from from[0], and
 * from[2] results in those from `to`. The `index` of both is among the member's objects. That of a library op
 * is the first of three rows that remember its latest operands and result, which often recur. */
typedef struct {
    uint8_t op;
    uint8_t arity : 4, use : 4;
    uint8_t forms[2]; /* ORR_FORM(), on a tick that need not show its signals, and on one that must */
    uint32_t to, from[ORR_OPERANDS], index;
} orr_lane_instruction;

/* Instructions that run together, on one turn. */
typedef struct {
    orr_span instructions;
    uint32_t turn;
    /* If this is not 0 they are callouts, which leave the vector code, so no kernel has them. */
    uint32_t callout;
} orr_basic_block;

typedef struct {
    orr_turn turn;
    orr_span sources; /* These are the sources of noise that draw on this turn. */
} orr_part_turn;

typedef struct {
    uint32_t summarised; /* the first rows hold the signals that have statistics, */
    uint32_t logged;     /* and after them, up to this, the others that a stretch logs; */
    uint32_t changing;   /* those below this are reset for each run, */
    uint32_t fixed;      /* and those from this on are temporaries */
    uint32_t keys;       /* the row of the first source's key */
    uint32_t rows, lines, sources, objects;
    uint32_t steady; /* the first blocks give the same results until something is changed from outside */
    orr_span start, scatter; /* instructions that run for one column */
} orr_part_shape;

typedef struct {
    orr_part_shape shape;
    ORR_ARRAY(orr_lane_instruction) instructions;
    ORR_ARRAY(orr_basic_block) blocks; /* Together these make one tick. */
    ORR_ARRAY(orr_part_turn) turns;
    uint32_t members;
    ORR_ARRAY(double) defaults;      /* for each member, its fixed rows */
    ORR_ARRAY(const void *) objects; /* for each member, its tables and calls */
} orr_plan_part;

/* Where a value lives. */
typedef struct {
    uint32_t part, member, row;
} orr_slot;

typedef ORR_ARRAY(uint32_t) orr_indices;

typedef struct {
    orr_slot kept;    /* the row of how many values it keeps; the next is that of its initial value */
    uint32_t length;  /* the row of how many it should keep */
    uint32_t ring;    /* among those of its part */
    orr_indices ages; /* the rows that its TAPs read */
} orr_plan_line;

typedef struct {
    orr_indices signals, lines, noises, steps;
    uint32_t turn;   /* among those of its part */
    uint32_t ready;  /* the step after which its states can be updated */
    orr_span derive; /* the instructions that compute its coefficients */
} orr_plan_operator;

struct orr_plan {
    const orr_graph *graph;
    ORR_ARRAY(orr_plan_part) parts;
    orr_slot *slots[ORR_PLANT_SPACES]; /* Inputs and the time have no entry here. */
    ORR_ARRAY(orr_slot) * inputs;      /* each has a slot in every member that reads it */
    orr_plan_operator *operators;
    orr_plan_line *lines;
    orr_signal_role *roles; /* by signal */
    uint64_t *noise_names;  /* The name of each source of noise is kept as its hash. */
    size_t *memory_at;      /* where each call's memory starts in a lane's; the last is their sum */
    size_t call_room;       /* the most arguments and results of any call */
    /* This guards `kernels`, which is all that changes. It is not a GMutex, which ThreadSanitizer cannot see.
     * */
    pthread_mutex_t lock;
    GSList *kernels;
};

/* How many instructions the steady blocks have. */
static inline uint32_t orr_part_steady_instructions(const orr_plan_part *part) {
    return part->shape.steady < part->blocks.length ? part->blocks.at[part->shape.steady].instructions.first
                                                    : part->shape.start.first;
}

/* The places that an instruction touches: rows, and from the part's `rows` on, its rings. */
typedef struct {
    orr_span reads[ORR_OPERANDS], writes[2];
} orr_footprint;

orr_footprint orr_instruction_footprint(const orr_plan_part *part, const orr_lane_instruction *instruction);

#define ORR_EACH_PLACE(place, spans)                                                                         \
    for (const orr_span *span = (spans); span < (spans) + G_N_ELEMENTS(spans); span++)                       \
        for (uint32_t place = span->first; place < span->first + span->count; place++)

/* Lowering. */

/* Until it has a row, a temporary is this bit and the position of the instruction that computes it. */
#define ORR_TEMPORARY 0x80000000U
#define ORR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Chooses the instruction for a node. Its operands are IR references, and a noise's number is its index. */
orr_lane_instruction orr_select_instruction(const orr_graph *graph, const orr_node *node, bool ticking);

bool orr_op_is_callout(uint8_t op);
/* Sorts the part's tick into blocks, and gives its temporaries rows. `turns` has the turn of each
 * instruction. */
void orr_part_schedule(orr_plan_part *part, const uint32_t *turns);

typedef struct orr_lowerer orr_lowerer;

orr_lowerer *orr_lowerer_new(orr_plan *plan);
void orr_lowerer_free(orr_lowerer *lowerer);

/* Sorts the operators, adds them to `part` as its next member, and gives their values slots there. `number`
 * is the part's, or UINT32_MAX for a trial that is lowered only to learn its shape. */
void orr_lower_member(orr_lowerer *lowerer, orr_indices *operators, orr_plan_part *part, uint32_t number);
