/* Runs a scalar program of the IR on vectors of WIDTH doubles, with the bits of its own evaluator. Include
 * vector.h first. From here on a bool is 1 or 0, as in such a program. */
#include "core/elementary.h"
#include "core/engine/programs.h"
#include "core/ir/instruction.h"

#undef TRUTH
#undef IS
#define TRUTH(test) PICK(test, SPLAT(1.0), SPLAT(0.0))
#define IS(x) ((x) != 0)

static inline VECTOR operand_of(const orr_program *program, VECTOR *const *spaces, orr_operand operand) {
    return (operand & 15) == ORR_SPACE_CONSTANT ? SPLAT(program->constants[operand >> 4])
                                                : *ORR_OPERAND_AT(spaces, operand);
}

#define EXECUTE(name, arity, type, code)                                                                     \
    case ORR_OP_##name: {                                                                                    \
        G_GNUC_UNUSED VECTOR b = (arity) > 1 ? operand_of(program, spaces, at->b) : a,                       \
                             c = (arity) > 2 ? operand_of(program, spaces, at->c) : a;                       \
        *result = code;                                                                                      \
        break;                                                                                               \
    }

/* `spaces` has those that it loads from, its registers and its outputs. False if it indexes or draws. */
// NOLINTNEXTLINE(readability-function-size): it counts the cases that the table expands to
static inline bool run_in_lanes(const orr_program *program, VECTOR *const spaces[ORR_ALL_SPACES]) {
    for (const orr_instruction *at = program->code; at->op != ORR_INSTRUCTION_RETURN; at++) {
        VECTOR a = operand_of(program, spaces, at->a), *result = ORR_OPERAND_AT(spaces, at->to);
        switch (at->op) {
            ORR_INLINE_OPS(EXECUTE)
        case ORR_INSTRUCTION_COPY:
            *result = a;
            break;
        case ORR_OP_CHOOSE:
        case ORR_OP_FETCH:
        case ORR_OP_DRAW:
            return false;
        default: {
            VECTOR operands[] = {a, operand_of(program, spaces, at->b)};
            orr_callee callee = orr_callee_of(program, &G_PASTE(orr_machine_, WIDTH));
            callee.call_out(&callee, at - program->code, (double *)operands, (double *)(operands + 1),
                            (double *)result, WIDTH);
        }
        }
    }
    return true;
}
